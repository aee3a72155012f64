//! What the names in expressions mean.

use std::collections::BTreeMap;

use glimt_doc::Fault;
use glimt_kernel::expression::{CONSTANTS, Kind, Names, Value};
use glimt_kernel::{Float, Uint, math};

use super::layout::uniform;
use super::scope::{Scope, salted};
use crate::effect::Parameter;

const OF_AN_INSTANCE: [&str; 3] = ["time", "dt", "viewer_distance"];
/// Besides its parameters and attributes.
const OF_A_PARTICLE: [&str; 8] = ["position", "velocity", "speed", "speed_squared", "age", "life", "lifetime", "color"];
const OF_A_CONTACT: [&str; 2] = ["impact", "normal"];

/// The names that an effect adds, and which of the others it uses.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    /// The first uniform of each parameter and of each controller's output.
    pub shared: BTreeMap<String, (Kind, usize)>,
    /// The outputs themselves, while the controllers are being traced.
    pub fresh: BTreeMap<String, Value>,
    /// Those of each group, each after the ones that it starts from.
    pub attributes: Vec<Vec<(String, Kind)>>,
    pub reads_time: bool,
    pub reads_viewer: bool,
}

fn built_in_of_particles() -> impl Iterator<Item = &'static str> {
    OF_A_PARTICLE.into_iter().chain(Parameter::ALL.map(Parameter::name))
}

impl Scope<'_> {
    /// What a name means in expressions here.
    pub fn named(&self, name: &str) -> Option<Value> {
        let shared = {
            let Vocabulary { shared, fresh, .. } = &self.tables.borrow().vocabulary;
            let stored = |&(kind, slot): &(Kind, usize)| kind.value(|part| Float::uniform(slot + part));
            fresh.get(name).copied().or_else(|| shared.get(name).map(stored))
        };
        match name {
            "time" => Some(Value::Number(self.time())),
            "dt" => Some(Value::Number(self.step().into())),
            "viewer_distance" => Some(Value::Number(self.viewer_distance())),
            _ => shared.or_else(|| self.subject.as_ref()?.value(self, name)),
        }
    }

    /// Every name that means something here.
    pub fn names(&self) -> Vec<String> {
        let Vocabulary { shared, attributes, .. } = &self.tables.borrow().vocabulary;
        let own = self.subject.iter().flat_map(|particle| {
            built_in_of_particles().map(String::from).chain(attributes[particle.group].iter().map(|own| own.0.clone()))
        });
        own.chain(OF_AN_INSTANCE.map(String::from)).chain(shared.keys().cloned()).collect()
    }

    /// A draw in 0..1 that stays the same for this instance, part and label.
    pub fn random(&self, label: &str) -> Float {
        math::random(math::hash(Uint::uniform(uniform::SEED)), salted(self.site.salt, label).into())
    }

    /// The names in the expressions of a field and of its parts.
    pub(super) fn names_in(&self, field: &str) -> Vec<String> {
        self.formulas(field).iter().flat_map(|expression| expression.names()).map(String::from).collect()
    }

    pub(super) fn viewer_distance(&self) -> Float {
        self.tables.borrow_mut().vocabulary.reads_viewer = true;
        Float::uniform(uniform::VIEWER_DISTANCE)
    }

    pub(super) fn is_of_particles(&self, name: &str) -> bool {
        built_in_of_particles().chain(OF_A_CONTACT).any(|own| own == name)
            || self.effect.groups.iter().any(|group| group.attributes.contains_key(name))
    }

    /// Refuses a name that an author gives in `field`, if expressions could not spell it or it means something else.
    pub(crate) fn check_new_name(&self, field: &str, name: &str, is_taken: bool) {
        let is_word = name.starts_with(char::is_alphabetic)
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let built_in = || built_in_of_particles().chain(OF_A_CONTACT).chain(OF_AN_INSTANCE).chain(CONSTANTS);
        if !is_word {
            self.reject(field, Fault::Syntax, format!("{name:.40?} is not a name of letters, digits and underscores"));
        } else if is_taken || built_in().any(|own| own == name) {
            self.reject(field, Fault::Duplicate, format!("{name:?} already means something else in expressions"));
        }
    }
}

/// The names in the expression of one field.
pub(super) struct Meaning<'a> {
    pub scope: &'a Scope<'a>,
    pub field: &'a str,
}

impl Names for Meaning<'_> {
    fn value(&self, name: &str) -> Option<Value> {
        self.scope.named(name)
    }

    fn known(&self) -> Vec<String> {
        self.scope.names()
    }

    fn why_not(&self, name: &str) -> Option<String> {
        match self.scope.is_of_particles(name) {
            true if OF_A_CONTACT.contains(&name) => Some(format!("there is only a contact's {name} in \"on_contact\"")),
            true if self.scope.subject.is_none() => {
                Some(format!("{name:.40} belongs to a particle, but this field is the same for all of an instance"))
            }
            _ => None,
        }
    }

    fn draw(&self, label: &str) -> Option<Float> {
        let label = format!("{} {label}", self.field);
        Some(match &self.scope.subject {
            Some(particle) => particle.random(self.scope, &label),
            None => self.scope.random(&label),
        })
    }
}

/// An order of named things in which each comes after those that it `uses`, or else a cycle among them, in words.
pub(super) fn ordered(names: &[&str], uses: impl Fn(usize) -> Vec<String>) -> Result<Vec<usize>, (usize, String)> {
    let index_of = |used: &String| names.iter().position(|&name| used.split('.').next() == Some(name));
    let needs: Vec<Vec<_>> = (0..names.len()).map(|index| uses(index).iter().filter_map(index_of).collect()).collect();
    let (mut order, mut is_placed) = (Vec::new(), vec![false; names.len()]);
    let mut chain = Vec::new();
    while let Some(last) = chain.last().copied().or_else(|| is_placed.iter().position(|&placed| !placed)) {
        chain.extend(chain.is_empty().then_some(last));
        match needs[last].iter().find(|&&needed| !is_placed[needed]) {
            Some(needed) if chain.contains(needed) => {
                let cycle = chain.iter().skip_while(|&link| link != needed).chain([needed]).map(|&link| names[link]);
                return Err((*needed, format!("it depends on itself: {}", cycle.collect::<Vec<_>>().join(" uses "))));
            }
            Some(&needed) => chain.push(needed),
            None => {
                is_placed[last] = true;
                order.extend(chain.pop());
            }
        }
    }
    Ok(order)
}
