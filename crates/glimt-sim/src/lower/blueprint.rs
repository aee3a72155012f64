//! Everything about an effect that does not depend on the processor.

use std::cell::RefCell;

use glimt_doc::{Error, Fault, path};
use glimt_kernel::expression::Expression;
use glimt_kernel::{Column, Graph, trace};
use serde_json::Value;

use super::birth::{Origin, trace_birth};
use super::control::Stage;
use super::draw::trace_draw;
use super::emitters::EmitterPlan;
use super::fields::{Formula, mistaken};
use super::frame::{Frame, Root};
use super::given::{GivenColumn, file_columns, trace_given};
use super::layout::{column, uniform};
use super::meetings::Meetings;
use super::module::Module;
use super::particle::Particle;
use super::scope::{Scope, Site};
use super::tables::Tables;
use crate::Registry;
use crate::backend::Feed;
use crate::effect::{Effect, MAX_CAPACITY, Parameter, Space};

/// The most values that an effect's graphs may have together. The examples have a few thousand.
const MAX_SIZE: usize = 1_000_000;
/// The most steps that a prewarm may take.
const MAX_PREWARM: f64 = 250_000.0;

pub(crate) struct GroupGraphs {
    pub step: Graph,
    pub draw: Graph,
    pub given: Graph,
    /// In the order in which they are served when room is short.
    pub sources: Vec<(Feed, Graph)>,
}

/// What stays of a blueprint once its graphs are compiled.
pub(crate) struct Plan {
    /// With the defaults of its modules filled in.
    pub effect: Effect,
    pub document: Value,
    pub tables: Tables,
    pub emitters: Vec<EmitterPlan>,
    /// The uniform of the share of births that the level of detail leaves.
    pub lod_slot: Option<usize>,
    /// The salt of each group, which tells it apart across a reload.
    pub salts: Vec<u32>,
    pub meetings: Meetings,
    /// The columns that groups have only because hosts gave particles with such values.
    pub given_columns: Vec<GivenColumn>,
}

pub(crate) struct Blueprint {
    pub plan: Plan,
    pub groups: Vec<GroupGraphs>,
    /// The programs that the meetings name by their index.
    pub others: Vec<(Blocks, Graph)>,
    /// They run in turn for each instance, before its step.
    pub stages: Vec<Stage>,
}

/// What a program runs over.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Blocks {
    /// One lane for an instance.
    Single,
    Pairs,
    /// The pages of a group.
    Pages(usize),
}

impl Blueprint {
    pub fn new(effect: &Effect, registry: &Registry, given_columns: &[GivenColumn]) -> Result<Self, Error> {
        let mut effect = effect.validated(registry)?;
        check_sizes(&effect)?;
        let top = Site::default().placed(Space::Parent, effect.transform);
        let sites = top.items("groups", effect.groups.iter().map(|group| (group.name.as_str(), "")));
        let mut groups = Vec::new();
        for (group, site) in effect.groups.iter_mut().zip(sites) {
            let site = site.placed(Space::Parent, group.transform);
            let sites = site.items("modifiers", group.modifiers.iter().map(|entry| (&*entry.name, &*entry.kind)));
            let mut modules = Vec::new();
            for (entry, site) in group.modifiers.iter_mut().zip(sites) {
                let module;
                (module, *entry) = registry.read(entry).ok_or_else(|| unreadable(&site.path))?;
                modules.extend(entry.active.then(|| (site.placed(entry.space, entry.transform), module)));
            }
            groups.push((site, modules));
        }
        let mut controls = Vec::new();
        for (index, entry) in effect.controllers.iter_mut().enumerate() {
            let control;
            (control, *entry) =
                registry.read_controller(entry).ok_or_else(|| unreadable(&path::join("controllers", index)))?;
            controls.push(control);
        }
        let (document, salts) = (effect.plain_value(), groups.iter().map(|(site, _)| site.salt).collect::<Vec<_>>());
        let mut tables = Tables { limits: registry.schema().limits(&document)?, ..first_tables(&effect)? };
        for (group, &salt) in salts.iter().enumerate() {
            let of_hosts = given_columns.iter().filter(|given| given.group_salt == salt).map(|given| given.name);
            for name in file_columns(&effect, group)?.into_iter().chain(of_hosts) {
                tables.column(group, name);
            }
        }
        let mut lowering =
            Lowering { effect: &effect, groups, tables: RefCell::new(tables), others: Vec::new(), size: 0 };
        let controllers = lowering.controllers(&controls)?;
        lowering.declare_attributes()?;
        let (emitters, lod_slot) = (lowering.emitters(), effect.lod.map(|_| lowering.tables.get_mut().scratch(1).slot));
        let (groups, meetings) = lowering.all_graphs(&emitters)?;
        let rates = lowering.rates(&emitters, lod_slot);
        let stages = [controllers, lowering.driven_fields(), rates].into_iter().flatten().collect();
        let (tables, others, given_columns) = (lowering.tables.into_inner(), lowering.others, given_columns.to_vec());
        tables.error.first().map_or_else(|| check_formulas(&tables, &document), Err)?;
        let plan = Plan { effect, document, tables, emitters, lod_slot, salts, meetings, given_columns };
        Ok(Self { plan, groups, others, stages })
    }
}

fn unreadable(path: &str) -> Error {
    Error::new(Fault::WrongType, path, "its type does not accept these fields")
}

/// Refuses an expression that nothing has read, unless its part is switched off.
fn check_formulas(tables: &Tables, document: &Value) -> Result<(), Error> {
    let is_off = |at: &str| {
        at.match_indices('/')
            .any(|(end, _)| document.pointer(&format!("/{}/active", &at[..end])) == Some(&false.into()))
    };
    match tables.formulas.iter().find(|(at, formula)| !formula.is_used && !is_off(at)) {
        Some((at, _)) => Err(Error::new(
            Fault::Unsupported,
            at,
            "this field is not read while the effect runs, so it cannot be an expression",
        )),
        None => Ok(()),
    }
}

fn check_sizes(effect: &Effect) -> Result<(), Error> {
    if effect.prewarm * effect.steps_per_second > MAX_PREWARM {
        return Err(Error::new(Fault::TooLarge, "prewarm", format!("a prewarm takes at most {MAX_PREWARM} steps")));
    }
    let mut capacity = 0;
    for (index, group) in effect.groups.iter().enumerate() {
        if !group.name.is_empty() && effect.groups[..index].iter().any(|earlier| earlier.name == group.name) {
            let message = format!("an earlier group is also called {:?}", group.name);
            return Err(Error::new(Fault::Duplicate, format!("groups/{index}/name"), message));
        }
        capacity += group.capacity;
        if capacity > MAX_CAPACITY {
            let message = format!("the groups' capacities add up to more than {MAX_CAPACITY}");
            return Err(Error::new(Fault::TooLarge, format!("groups/{index}/capacity"), message));
        }
    }
    Ok(())
}

fn first_tables(effect: &Effect) -> Result<Tables, Error> {
    let columns = effect.groups.iter().map(|group| {
        let color = column::COLOR.into_iter().filter(|_| group.color.is_some());
        let parameters = Parameter::ALL.into_iter().filter(|&parameter| group.interpolator(parameter).is_some());
        let names =
            column::NAMES.into_iter().chain(color).chain(parameters.map(Parameter::name)).chain([column::ID[0]]);
        names.map(String::from).collect()
    });
    let colliding = vec![false; effect.groups.len()];
    let mut tables =
        Tables { uniforms: vec![0; uniform::RESERVED], columns: columns.collect(), colliding, ..Tables::default() };
    tables.vocabulary.attributes = vec![Vec::new(); effect.groups.len()];
    for (at, text) in &effect.expressions {
        let expression = Expression::parse(text).map_err(|mistake| mistaken(at, &mistake))?.into();
        tables.formulas.insert(at.clone(), Formula { expression, is_used: false });
    }
    Ok(tables)
}

type GroupModules = Vec<(Site, Box<dyn Module>)>;

pub(super) struct Lowering<'a> {
    pub effect: &'a Effect,
    pub groups: Vec<(Site, GroupModules)>,
    pub tables: RefCell<Tables>,
    others: Vec<(Blocks, Graph)>,
    size: usize,
}

impl Lowering<'_> {
    /// The scope of the effect itself. Only a whole step sees the instance move from its previous pose.
    pub fn top_scope(&self, whole_step: bool) -> Scope<'_> {
        let (now, before) = (Frame::pose(uniform::POSE), Frame::pose(uniform::PREVIOUS_POSE));
        let velocity = (now.origin - before.origin) * self.effect.steps_per_second as f32;
        let root =
            Root { now, before: if whole_step { before } else { now }, velocity, moves: whole_step, share: None };
        Scope { effect: self.effect, tables: &self.tables, site: Site::default(), root, subject: None }
    }

    /// That of a group. A local one never sees the instance move.
    pub fn scope(&self, group: usize, whole_step: bool) -> Scope<'_> {
        let mut scope = self.top_scope(whole_step).at(self.groups[group].0.clone());
        if self.effect.groups[group].local {
            scope.root = Root { moves: whole_step, ..Root::fixed(scope.root.now) };
        }
        scope
    }

    /// Traces until the columns are settled: a program may find one that earlier programs should have had.
    fn all_graphs(&mut self, emitters: &[EmitterPlan]) -> Result<(Vec<GroupGraphs>, Meetings), Error> {
        loop {
            let before = self.tables.borrow().columns.clone();
            (self.size, self.others) = (0, Vec::new());
            let meetings = self.meetings()?;
            let graphs = self.graphs(emitters)?;
            let Tables { columns, links, .. } = self.tables.get_mut();
            for link in links.iter() {
                if !columns[link.target].iter().any(|name| name == column::ID[1]) {
                    columns[link.target].push(column::ID[1].into());
                }
            }
            if *columns == before {
                return Ok((graphs, meetings));
            }
        }
    }

    fn graph(
        &mut self,
        group: usize,
        whole_step: bool,
        code: impl FnOnce(&Scope, &GroupModules),
    ) -> Result<Graph, Error> {
        let (graph, ()) = trace(|| code(&self.scope(group, whole_step), &self.groups[group].1));
        self.checked(group, graph)
    }

    /// Adds a program that is not one of a group's own, and returns its index.
    pub fn add_other(&mut self, group: usize, blocks: Blocks, graph: Graph) -> Result<usize, Error> {
        let graph = self.checked(group, graph)?;
        self.others.push((blocks, graph));
        Ok(self.others.len() - 1)
    }

    /// Calls a hook of one of a group's modules while tracing.
    pub fn ask<R>(&self, (group, module): (usize, usize), hook: impl FnOnce(&dyn Module, &Scope) -> R) -> (Graph, R) {
        let (site, module) = &self.groups[group].1[module];
        trace(|| hook(module.as_ref(), &self.scope(group, true).at(site.clone())))
    }

    fn checked(&mut self, group: usize, graph: Graph) -> Result<Graph, Error> {
        self.size += graph.size();
        if self.size > MAX_SIZE {
            let message =
                format!("the effect needs more than {MAX_SIZE} operations; use fewer emitters or obstacles in a group");
            return Err(Error::new(Fault::TooLarge, &self.groups[group].0.path, message));
        }
        self.tables.get_mut().error.first().map_or(Ok(graph), Err)
    }

    fn graphs(&mut self, emitters: &[EmitterPlan]) -> Result<Vec<GroupGraphs>, Error> {
        let mut groups = Vec::new();
        for group in 0..self.groups.len() {
            let step = self.graph(group, true, |scope, modules| {
                let mut particle = Particle::load(scope.clone(), group, Column::State);
                let dead = particle.step(modules, scope.step().into());
                particle.finish(dead);
            })?;
            let draw = self.graph(group, false, |scope, modules| trace_draw(scope, group, modules))?;
            let given = self.graph(group, false, |scope, modules| trace_given(scope, group, modules))?;
            groups.push(GroupGraphs { step, draw, given, sources: Vec::new() });
        }
        for (index, plan) in emitters.iter().enumerate() {
            for &group in &plan.groups {
                let origin = Origin::Emitter(&plan.site, &plan.emitter.launch);
                let graph = self.graph(group, false, |scope, modules| trace_birth(scope, group, modules, &origin))?;
                groups[group].sources.push((Feed::Emitter(index), graph));
            }
        }
        // A birth can have actions, which add to the links.
        let mut index = 0;
        while let Some(link) = self.tables.get_mut().links.get(index).cloned() {
            let (group, origin) = (link.target, Origin::Link(&link));
            let graph = self.graph(group, false, |scope, modules| trace_birth(scope, group, modules, &origin))?;
            groups[group].sources.push((Feed::Link(index), graph));
            index += 1;
        }
        for group in &mut groups {
            group.sources.sort_by_key(|(kind, _)| matches!(kind, Feed::Emitter(_)));
        }
        Ok(groups)
    }
}
