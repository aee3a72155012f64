//! Reading particles.

use glam::{DVec3, Vec3};
use glimt_kernel::Float;

use super::handles::InstanceId;
use super::world::World;
use crate::backend::Counts;
use crate::effect::{ColorSpace, Parameter};
use crate::lower::color::{FULL, linear_to_srgb};
use crate::lower::layout::column;

/// One particle at the end of the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleState {
    /// Tells it from the others of its group and instance, and decides its random draws. It is below 2^53.
    pub id: u64,
    /// In the world, in metres.
    pub position: DVec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// From 0 to 1, in sRGB with straight opacity.
    pub color: [f32; 4],
    /// Multiplies the group's radius.
    pub scale: f32,
    /// Its mass.
    pub mass: f32,
    /// In radians.
    pub angle: f32,
    /// Its cell of the atlas.
    pub frame: f32,
    /// In radians a second.
    pub spin: f32,
    /// Seconds since its birth.
    pub age: f32,
}

/// The counts of one group of one instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GroupStats {
    /// Particles alive now.
    pub alive: usize,
    /// Births so far.
    pub born: u64,
    /// Births that found the group full.
    pub dropped: u64,
    /// Bytes of state for each particle.
    pub bytes_per_particle: usize,
    /// Bytes in the pages that it holds now, spare room included.
    pub bytes: usize,
}

/// Where a group keeps what not every group has.
#[derive(Clone, Copy)]
struct Optional {
    color: Option<usize>,
    id: [Option<usize>; 2],
    parameters: [Option<usize>; 5],
}

/// Up to a few hundred particles of one group, as columns, straight from the simulation's memory.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    words: &'a [u32],
    stride: usize,
    len: usize,
    origin: DVec3,
    color_space: ColorSpace,
    optional: Optional,
    names: &'a [String],
}

/// The four channels of a packed colour, from 0 to 1.
pub(super) fn unpack_color(low: u32, high: u32) -> [f32; 4] {
    [low & 0xffff, low >> 16, high & 0xffff, high >> 16].map(|level| level as f32 / FULL)
}

impl<'a> Chunk<'a> {
    /// How many particles.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn words(&self, column: usize) -> &'a [u32] {
        &self.words[column * self.stride..][..self.len]
    }

    fn floats(&self, column: usize) -> &'a [f32] {
        bytemuck::cast_slice(self.words(column))
    }

    /// x, y and z, relative to [`World::origin`].
    pub fn positions(&self) -> [&'a [f32]; 3] {
        [0, 1, 2].map(|axis| self.floats(column::POSITION + axis))
    }

    /// x, y and z.
    pub fn velocities(&self) -> [&'a [f32]; 3] {
        [0, 1, 2].map(|axis| self.floats(column::VELOCITY + axis))
    }

    /// Seconds since birth.
    pub fn ages(&self) -> &'a [f32] {
        self.floats(column::AGE)
    }

    /// A parameter, if the group has it.
    pub fn parameter(&self, parameter: Parameter) -> Option<&'a [f32]> {
        self.optional.parameters[parameter as usize].map(|column| self.floats(column))
    }

    /// An attribute, or a part of one such as `home.x`. Or a number that a `pair_rule` sets, or a module
    /// [names](crate::extend::Particle::set_named), if there is one.
    pub fn named(&self, name: &str) -> Option<&'a [f32]> {
        self.names
            .iter()
            .position(|known| known.strip_prefix(column::NAMED) == Some(name))
            .map(|column| self.floats(column))
    }

    /// The low and the high halves of the ids. A half that is not kept is 0.
    pub fn ids(&self) -> [Option<&'a [u32]>; 2] {
        self.optional.id.map(|column| column.map(|column| self.words(column)))
    }

    /// The id of the particle at an index below [`Self::len`].
    pub fn id(&self, index: usize) -> u64 {
        let [low, high] = self.ids().map(|half| half.map_or(0, |half| u64::from(half[index])));
        high << 32 | low
    }

    /// The colours, if the group has any: red and green, then blue and opacity, at 16 bits each from the
    /// low end, in the group's colour space.
    pub fn colors(&self) -> Option<[&'a [u32]; 2]> {
        self.optional.color.map(|column| [self.words(column), self.words(column + 1)])
    }

    pub(super) fn position(&self, index: usize) -> DVec3 {
        self.origin + Vec3::from(self.positions().map(|axis| axis[index])).as_dvec3()
    }

    pub(super) fn color(&self, index: usize) -> [f32; 4] {
        let mut color = self.colors().map_or([1.0; 4], |[low, high]| unpack_color(low[index], high[index]));
        if self.color_space == ColorSpace::Linear && self.optional.color.is_some() {
            color[..3]
                .iter_mut()
                .for_each(|channel| *channel = f32::from_bits(linear_to_srgb(Float(channel.to_bits())).0));
        }
        color
    }

    /// Everything about the particle at an index below [`Self::len`].
    pub fn get(&self, index: usize) -> ParticleState {
        let vector = |columns: [&[f32]; 3]| Vec3::from(columns.map(|column| column[index]));
        let [scale, mass, angle, frame, spin] = Parameter::ALL
            .map(|parameter| self.parameter(parameter).map_or(parameter.default_value(), |column| column[index]));
        let (position, velocity, color) = (self.position(index), vector(self.velocities()), self.color(index));
        ParticleState {
            id: self.id(index),
            position,
            velocity,
            color,
            scale,
            mass,
            angle,
            frame,
            spin,
            age: self.ages()[index],
        }
    }
}

impl World {
    /// The particles of an instance's group, which goes by its index in the effect, as columns.
    pub fn chunks(&self, instance: InstanceId, group: usize) -> impl Iterator<Item = Chunk<'_>> {
        let found = self.find(instance).filter(|(runtime, _)| group < runtime.groups.len());
        found.into_iter().flat_map(move |(runtime, row)| {
            let (plan, state) = (&runtime.compiled.plan, &runtime.readable()[group]);
            let find = |name| plan.tables.find_column(group, name);
            let optional = Optional {
                color: find(column::COLOR[0]),
                id: column::ID.map(find),
                parameters: Parameter::ALL.map(|parameter| find(parameter.name())),
            };
            state.populations[row as usize].pages.iter().map(move |&page| Chunk {
                words: state.pool.words_of(page),
                stride: state.pool.layout.stride,
                len: state.pool.len_of(page),
                origin: runtime.instances[row as usize].origin - self.shift,
                color_space: plan.effect.groups[group].color_space,
                optional,
                names: &plan.tables.columns[group],
            })
        })
    }

    /// The same one at a time, in no particular order.
    pub fn particles(&self, instance: InstanceId, group: usize) -> impl Iterator<Item = ParticleState> {
        self.chunks(instance, group).flat_map(|chunk| (0..chunk.len()).map(move |index| chunk.get(index)))
    }

    /// The same in rising order of id. `particles` is overwritten, and its memory reused.
    pub fn particles_by_id(&self, instance: InstanceId, group: usize, particles: &mut Vec<ParticleState>) {
        particles.clear();
        particles.extend(self.particles(instance, group));
        particles.sort_unstable_by_key(|particle| particle.id);
    }

    /// One particle, if it is alive. This looks through the whole group, so for many use [`Self::particles_by_id`].
    pub fn particle(&self, instance: InstanceId, group: usize, id: u64) -> Option<ParticleState> {
        let find = |chunk: Chunk| (0..chunk.len()).find(|&index| chunk.id(index) == id).map(|index| chunk.get(index));
        self.chunks(instance, group).find_map(find)
    }

    /// The counts of an instance's group.
    pub fn stats(&self, instance: InstanceId, group: usize) -> Option<GroupStats> {
        let (runtime, row) = self.find(instance)?;
        let state = runtime.groups.get(group)?;
        let (population, layout) = (&state.populations[row as usize], state.pool.layout);
        let remote = runtime.remote.as_ref().map(|remote| remote.resident.counts(row, group));
        let Counts { alive, born, dropped } = remote.unwrap_or_default();
        let held = remote.map_or(population.pages.len() * layout.words(), |_| {
            runtime.compiled.groups[group].capacity * layout.columns
        });
        Some(GroupStats {
            alive: population.len(&state.pool) + alive,
            born: population.born + born,
            dropped: population.dropped + dropped,
            bytes_per_particle: layout.columns * 4,
            bytes: held * 4,
        })
    }
}
