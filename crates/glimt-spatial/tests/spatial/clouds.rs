//! Points that are spread in the ways that trouble an index.

use glam::Vec3;
use glimt_kernel::math::hash_word;
use glimt_kernel::{Isa, SingleThread};
use glimt_spatial::{Quad, Records, Team};
use proptest::prelude::*;

pub struct Draws(pub u32);

impl Draws {
    pub fn share(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(1);
        (hash_word(hash_word(self.0)) >> 8) as f32 / 16_777_216.0
    }

    /// From -1 to 1 on each axis.
    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.share(), self.share(), self.share()) * 2.0 - 1.0
    }
}

/// About one point to a cubic metre where they are spread evenly.
pub fn cloud(most: usize) -> impl Strategy<Value = Vec<Vec3>> {
    (0..9, prop_oneof![1..20usize, 20..most], any::<u32>()).prop_map(|(kind, len, seed)| {
        let (draws, size) = (&mut Draws(seed), (len as f32).cbrt() / 2.0);
        let point = |index: usize| match (kind, draws.vector() * size) {
            (0, _) if index == 0 => Vec3::new(1e6, -1e6, 3.0),
            (1, at) => at + 1e5,
            (2, at) => at + Vec3::splat(900.0) * (index % 3) as f32,
            (3, at) => at * Vec3::new(size, 0.0, size),
            (4, at) => at.z * size * size * Vec3::AXES[seed as usize % 3],
            (5, at) => at * (6.0 * draws.share() - 2.0).exp(),
            (6, at) => at.round(),
            (7, at) => at * 6.0,
            (_, at) => at,
        };
        (0..len).map(point).collect()
    })
}

pub fn records<const WIDTH: usize>(rows: impl ExactSizeIterator<Item = [Quad; WIDTH]>) -> Records {
    let mut records = Records::default();
    records.reset(rows.len(), WIDTH);
    records.rows_mut().as_chunks_mut().0.iter_mut().zip(rows).for_each(|(to, row)| *to = row);
    records
}

pub fn teams() -> impl Iterator<Item = Team<'static>> {
    Isa::available().map(|isa| Team { threads: &SingleThread, isa })
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}
