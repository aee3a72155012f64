//! What is worked out for each instance before a step: controllers, then the fields that they drive.

use glimt_doc::{Error, Fault, path};
use glimt_kernel::expression::Value;
use glimt_kernel::{Float, Graph, trace};

use super::blueprint::Lowering;
use super::fields::Driven;
use super::layout::uniform;
use super::names::ordered;
use super::scope::{Scope, Site};
use crate::effect::Constant;

/// A kind of controller, written once over traced values like a [`Module`](crate::extend::Module).
pub trait Control: 'static {
    /// The `type` that names it in a file.
    fn kind() -> &'static str
    where
        Self: Sized;

    /// Gives its outputs at the end of a step. Read fields through the [`Scope`], so that other controllers can drive them.
    fn run(&self, scope: &Scope, tick: &mut Tick);
}

/// One step of one controller.
pub struct Tick<'a> {
    scope: &'a Scope<'a>,
    outputs: Vec<(String, Value)>,
    kept: Vec<(usize, Float)>,
}

impl Tick<'_> {
    /// The seconds in the step. Outputs are also asked for between steps, with 0, and nothing is kept of that.
    pub fn dt(&self) -> Float {
        Float::uniform(uniform::ELAPSED)
    }

    /// Gives an output. The first is what the controller's name alone means.
    pub fn output(&mut self, name: &str, value: Value) {
        self.outputs.push((name.into(), value));
    }

    fn slot(&self, name: &str) -> usize {
        let (tables, key) = (&mut *self.scope.tables.borrow_mut(), format!("{name} {:08x}", self.scope.site.salt));
        let slot = tables.kept.get(&key).copied().unwrap_or_else(|| tables.scratch(1).slot);
        *tables.kept.entry(key).or_insert(slot)
    }

    /// A number as it was [kept](Self::keep) in the last step, or 0 in the first.
    pub fn kept(&self, name: &str) -> Float {
        Float::uniform(self.slot(name))
    }

    /// Keeps a number for the next step.
    pub fn keep(&mut self, name: &str, value: Float) {
        let slot = self.slot(name);
        self.kept.retain(|kept| kept.0 != slot);
        self.kept.push((slot, value));
    }

    /// The sum of a `rate` over time, less whole periods. A change of rate makes no jump, and rounding does not add up.
    pub fn integral(&mut self, name: &str, rate: Float, period: Option<Float>) -> Float {
        // Kahan's summation.
        let (before, lost) = (self.kept(name), format!("{name} rounding"));
        let gain = rate * self.dt() - self.kept(&lost);
        let sum = before + gain;
        self.keep(&lost, (sum - before) - gain);
        let sum = period.map_or(sum, |period| sum - (sum / period).floor() * period);
        self.keep(name, sum);
        sum
    }
}

/// A program that reads an instance's uniforms and writes others.
pub(crate) struct Stage<P = Graph> {
    pub program: P,
    /// Where each of its results goes.
    pub slots: Vec<usize>,
    /// How many of those are given between steps too.
    pub outputs: usize,
    /// Programs over particles read them.
    pub is_read: bool,
}

impl Stage {
    /// Nothing if there are no results.
    pub fn trace(is_read: bool, results: impl FnOnce() -> [Vec<(usize, Float)>; 2]) -> Option<Self> {
        let (program, (slots, outputs)) = trace(|| {
            let [outputs, kept] = results();
            let all = outputs.iter().chain(&kept);
            all.clone().enumerate().for_each(|(index, result)| result.1.store(index));
            (all.map(|result| result.0).collect::<Vec<_>>(), outputs.len())
        });
        (!slots.is_empty()).then_some(Self { program, slots, outputs, is_read })
    }
}

impl Lowering<'_> {
    /// Declares the parameters, and traces the controllers.
    pub(super) fn controllers(&self, controls: &[Box<dyn Control>]) -> Result<Option<Stage>, Error> {
        let stage = Stage::trace(true, || {
            let (top, entries) = (self.top_scope(true), &self.effect.controllers);
            self.effect.parameters.iter().for_each(|(name, &value)| declare_parameter(&top, name, value));
            let names: Vec<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
            for (index, name) in names.iter().enumerate() {
                let is_taken = names[..index].contains(name) || self.effect.parameters.contains_key(*name);
                top.check_new_name(&format!("controllers/{index}/name"), name, is_taken);
            }
            let sites = Site::default().items("controllers", entries.iter().map(|entry| (&*entry.name, &*entry.kind)));
            let order = ordered(&names, |index| top.names_in(&sites[index].path));
            let order = order.map_err(|(first, message)| top.reject(&sites[first].path, Fault::Cycle, message));
            let [mut outputs, mut kept] = [Vec::new(), Vec::new()];
            for index in order.into_iter().flatten() {
                let scope = &top.at(sites[index].clone());
                let mut tick = Tick { scope, outputs: Vec::new(), kept: Vec::new() };
                controls[index].run(scope, &mut tick);
                kept.extend(tick.kept);
                let tables = &mut *self.tables.borrow_mut();
                for (number, (output, value)) in tick.outputs.into_iter().enumerate() {
                    let slot = tables.scratch(value.kind().parts()).slot;
                    outputs.extend((slot..).zip(value.parts()));
                    for name in [format!("{}.{output}", names[index])]
                        .into_iter()
                        .chain((number == 0).then(|| names[index].into()))
                    {
                        tables.vocabulary.shared.insert(name.clone(), (value.kind(), slot));
                        tables.vocabulary.fresh.insert(name, value);
                    }
                }
            }
            [outputs, kept]
        });
        self.tables.borrow_mut().vocabulary.fresh.clear();
        self.tables.borrow().error.first().map_or(Ok(stage), Err)
    }

    /// Traces the driven fields that anything has asked the uniforms of.
    pub(super) fn driven_fields(&self) -> Option<Stage> {
        let driven = self.tables.borrow().driven.clone();
        let results = |Driven { site, name, value, is_switch, field }: Driven| {
            let scope = self.top_scope(true).at(site);
            let parts = match is_switch {
                true => Value::Condition(scope.condition(&name).unwrap_or(true.into())).parts(),
                false => scope.numbers(&name, &value),
            };
            (field.slot..).zip(parts)
        };
        Stage::trace(true, || [driven.into_iter().flat_map(results).collect(), Vec::new()])
    }
}

fn declare_parameter(top: &Scope, name: &str, value: Constant) {
    let field = path::join("parameters", path::escape(name));
    top.check_new_name(&field, name, false);
    if top.is_driven(&field) {
        top.reject(
            &field,
            Fault::WrongType,
            "a parameter is a plain value; an \"expression\" controller can work one out",
        );
    }
    let tables = &mut *top.tables.borrow_mut();
    let slot = tables.field(field, &value.numbers());
    tables.vocabulary.shared.insert(name.into(), (value.kind(), slot));
}
