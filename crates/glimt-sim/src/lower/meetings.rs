//! Everything that is worked out between particles before a step.
//!
//! A program *loads* the words that a spatial index needs from each particle. The results go to columns of their
//! own, which the step then reads like any other.

use glimt_doc::Error;
use glimt_kernel::{Bundle, Column, Float, Traced, Vec3, trace};

use super::blueprint::{Blocks, Lowering};
use super::bodies::System;
use super::pair::Sums;
use super::particle::{Particle, sum_column};
use super::scope::Scope;
use super::solids::SolidPlan;
use super::step::Modules;
use crate::effect::Parameter;

/// The name of the sum that a far field arrives in.
const FAR_FIELD: &str = "the far field";

/// The inverse-square pull of some groups' masses.
#[derive(Clone, Debug)]
pub struct FarField {
    /// Their indices, from [`Scope::group`]. Without any, the module's own.
    pub groups: Vec<usize>,
    /// The pull of a mass fades within about this many metres.
    pub softening: Float,
    /// About the median relative error. With 0 every pair is summed.
    pub accuracy: Float,
}

impl Particle<'_> {
    /// The acceleration that the module's [`FarField`] would give under a gravitational constant of 1. It is 0 in
    /// the part of a step that a particle is born in.
    pub fn far_field(&self, scope: &Scope) -> Vec3 {
        self.sum(scope, FAR_FIELD)
    }
}

/// A program that gives a record for each particle of a group.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The group.
    pub group: usize,
    /// The index of the program.
    pub program: usize,
    /// Quads in a record.
    pub width: usize,
}

/// A far field.
#[derive(Clone, Debug)]
pub struct Field {
    /// The group that feels it.
    pub group: usize,
    /// The columns that it goes to.
    pub columns: [usize; 3],
    /// Positions and masses, in the order of the groups. The group itself is among them, if only without mass.
    pub loads: Vec<Load>,
    /// The groups that have mass.
    pub sources: Vec<usize>,
    /// The program that gives the softening and the accuracy.
    pub settings: usize,
}

/// All that an effect works out between particles, in the order in which it does so.
#[derive(Clone, Default)]
pub struct Meetings {
    /// Over neighbours.
    pub sums: Vec<Sums>,
    /// Of gravity.
    pub fields: Vec<Field>,
    /// Of contacts.
    pub systems: Vec<System>,
    pub(crate) solids: Vec<SolidPlan>,
    /// For each group, the position and size of each particle, for hosts' queries.
    pub spheres: Vec<Load>,
    /// Each local group, and the program that takes it along.
    pub carriers: Vec<(usize, usize)>,
}

impl Meetings {
    /// The fields, in runs that share one tree, as those of groups that attract each other do.
    pub fn trees(&self) -> impl Iterator<Item = &[Field]> {
        self.fields.chunk_by(|a, b| {
            a.sources == b.sources && a.loads.len() == a.sources.len() && b.loads.len() == a.loads.len()
        })
    }
}

/// Stores words to the state columns from the first on.
pub(super) fn store_all(words: impl IntoIterator<Item = Traced>) {
    words.into_iter().enumerate().for_each(|(column, word)| word.store(column));
}

impl Lowering<'_> {
    /// The group and the index of every module.
    pub(super) fn modules(&self) -> Vec<(usize, usize)> {
        let of_group = |group: usize| (0..self.groups[group].1.len()).map(move |module| (group, module));
        (0..self.groups.len()).flat_map(of_group).collect()
    }

    pub(super) fn meetings(&mut self) -> Result<Meetings, Error> {
        let mut meetings = Meetings { systems: self.systems()?, carriers: self.carriers()?, ..Meetings::default() };
        for module in self.modules() {
            meetings.sums.extend(self.sums(module)?);
            meetings.fields.extend(self.field(module)?);
            meetings.solids.extend(self.solid(module)?);
        }
        for group in 0..self.groups.len() {
            meetings.spheres.push(self.load(group, |particle, _| (particle.position, particle.size()).to_words())?);
        }
        Ok(meetings)
    }

    /// Traces the words of a record, from a particle at the start of a step.
    pub(super) fn load(
        &mut self,
        group: usize,
        words: impl FnOnce(&mut Particle, &Modules) -> Vec<Traced>,
    ) -> Result<Load, Error> {
        let (graph, width) = trace(|| {
            let mut particle = Particle::load(self.scope(group, true), group, Column::Input);
            particle.begin_step(particle.scope.step().into());
            particle.settle_life();
            particle.present = false.into();
            let mut words = words(&mut particle, &self.groups[group].1);
            let width = words.len().div_ceil(4);
            words.resize(4 * width, Float::from(0.0).0);
            store_all(words);
            width
        });
        Ok(Load { group, program: self.add_other(group, Blocks::Pages(group), graph)?, width })
    }

    fn field(&mut self, module: (usize, usize)) -> Result<Option<Field>, Error> {
        let group = module.0;
        let (settings, asked) = self.ask(module, |module, scope| {
            let FarField { groups, softening, accuracy } = module.far_field(scope)?;
            store_all([softening.0, accuracy.0]);
            Some((
                groups,
                [0, 1, 2].map(|axis| self.tables.borrow_mut().column(group, &sum_column(scope, FAR_FIELD, axis))),
            ))
        });
        let Some((named, columns)) = asked else { return Ok(None) };
        let has_mass = |other: &usize| if named.is_empty() { *other == group } else { named.contains(other) };
        let sources: Vec<_> = (0..self.groups.len()).filter(has_mass).collect();
        let mut loads = Vec::new();
        for member in (0..self.groups.len()).filter(|member| has_mass(member) || *member == group) {
            loads.push(self.load(member, |particle, _| {
                let mass =
                    if has_mass(&member) { particle.parameter(Parameter::Mass).clamp(0.0, 1e18) } else { 0.0.into() };
                (particle.sampled_position(), mass).to_words()
            })?);
        }
        Ok(Some(Field { group, columns, loads, sources, settings: self.add_other(group, Blocks::Single, settings)? }))
    }
}
