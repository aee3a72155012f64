//! Copies of whole columns, and a digest of all particles.

use super::handles::InstanceId;
use super::read::Chunk;
use super::world::World;
use crate::effect::Parameter;

/// The particles of a group as arrays, each in rising order of id.
pub struct Columns<'a> {
    chunks: Vec<Chunk<'a>>,
    ids: Vec<u64>,
    /// The row of each particle, in the order of the chunks.
    rows: Vec<u32>,
}

impl Columns<'_> {
    /// Those that every group has, besides ids and positions.
    pub const NAMES: [&'static str; 8] = ["velocity", "color", "age", "scale", "mass", "angle", "frame", "spin"];

    fn gather<T: Copy + Default>(&self, value: impl Fn(&Chunk, usize) -> T) -> Vec<T> {
        let (mut column, mut rows) = (vec![T::default(); self.ids.len()], self.rows.iter());
        for chunk in &self.chunks {
            (0..chunk.len()).zip(&mut rows).for_each(|(index, &row)| column[row as usize] = value(chunk, index));
        }
        column
    }

    /// Their ids.
    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    /// In the world, in metres.
    pub fn positions(&self) -> Vec<[f64; 3]> {
        self.gather(|chunk, index| chunk.position(index).into())
    }

    /// One of [`Self::NAMES`] as a [`ParticleState`](crate::ParticleState) has it, or anything that [`Chunk::named`] finds. Returns its
    /// numbers, and how many of those each particle has. A group without particles has any.
    pub fn get(&self, name: &str) -> Option<(Vec<f32>, usize)> {
        let has = |name: &str| self.chunks.iter().all(|chunk| chunk.named(name).is_some());
        let named = |name: &str| self.gather(|chunk, index| chunk.named(name).map_or(0.0, |column| column[index]));
        Some(match (name, Parameter::ALL.into_iter().find(|parameter| parameter.name() == name)) {
            ("velocity", _) => {
                (self.gather(|chunk, index| chunk.velocities().map(|axis| axis[index])).into_flattened(), 3)
            }
            ("color", _) => (self.gather(|chunk, index| chunk.color(index)).into_flattened(), 4),
            ("age", _) => (self.gather(|chunk, index| chunk.ages()[index]), 1),
            (_, Some(own)) => (
                self.gather(|chunk, index| chunk.parameter(own).map_or(own.default_value(), |column| column[index])),
                1,
            ),
            _ if has(name) => (named(name), 1),
            _ => return None,
        })
    }
}

impl World {
    /// The particles of an instance's group, to copy as arrays.
    pub fn columns(&self, instance: InstanceId, group: usize) -> Columns<'_> {
        let chunks: Vec<_> = self.chunks(instance, group).collect();
        let mut order: Vec<_> =
            chunks.iter().flat_map(|chunk| (0..chunk.len()).map(|index| chunk.id(index))).zip(0u32..).collect();
        order.sort_unstable_by_key(|particle| particle.0);
        let mut rows = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(particle, row)| rows[particle.1 as usize] = row);
        Columns { chunks, ids: order.into_iter().map(|particle| particle.0).collect(), rows }
    }

    /// A digest of every bit of every particle, whatever their order. Compare it between machines to see that they agree.
    pub fn state_hash(&self) -> u64 {
        let groups = self.instances.iter().flat_map(|(instance, &(effect, _))| {
            (0..self.effects[effect].groups.len()).map(move |group| (instance, group))
        });
        let particles =
            groups.flat_map(|(instance, group)| self.particles(instance, group).map(move |particle| (group, particle)));
        let digests = particles.map(|(group, own)| {
            let floats = own
                .velocity
                .to_array()
                .into_iter()
                .chain(own.color)
                .chain([own.scale, own.mass, own.angle, own.frame, own.spin, own.age]);
            let words = floats
                .map(|float| float.to_bits().into())
                .chain(own.position.to_array().map(f64::to_bits))
                .chain([own.id, group as u64]);
            words.fold(0, |digest: u64, word| (digest ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
        });
        digests.fold(0, u64::wrapping_add)
    }
}
