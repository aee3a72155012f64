//! Answers programs' questions about a mesh, one particle at a time.

use std::sync::Arc;

use glam::Vec3;
use glimt_kernel::{Isa, Lookup, Rows, with_simd};
use glimt_spatial::mesh::{Faces, Nearest, Sweep, Volume};

use super::walls::{NO_WALL, WALLS};
use crate::effect::ScaledMesh;

#[derive(Clone, Debug)]
pub(crate) enum Question {
    /// From a start, travel, radius and noise to a mask, time and normal.
    Sweep(Faces),
    /// From a point, reach and noise to the distance and normal of each wall.
    Walls(Faces),
    /// From a point and reach to a distance, direction and normal.
    Nearest,
    /// From two draws to a point and normal.
    OnSurface,
    /// From two draws and a margin to a point.
    InVolume(Arc<Volume>),
    /// From a point to a mask.
    Contains(Arc<Volume>),
}

#[derive(Debug)]
pub(crate) struct MeshLookup {
    pub mesh: Arc<ScaledMesh>,
    pub question: Question,
}

pub(crate) const YES: f32 = f32::from_bits(u32::MAX);

fn vector(words: &[f32]) -> Vec3 {
    Vec3::from_slice(words)
}

/// Runs `answer` on each row that differs from the one before. Its results start as zeros.
#[inline(always)]
pub(crate) fn each_row<const IN: usize, const OUT: usize>(
    rows: Rows,
    mut answer: impl FnMut([f32; IN], &mut [f32; OUT]) -> bool,
) {
    let columns: [&[u32]; IN] = std::array::from_fn(|column| &rows.arguments[column][..rows.len]);
    let (mut last, mut results, mut has_any) = (None, [0.0; OUT], false);
    for row in 0..rows.len {
        let mut arguments = [0; IN];
        arguments.iter_mut().zip(&columns).for_each(|(argument, column)| *argument = column[row]);
        if last != Some(arguments) {
            (last, results) = (Some(arguments), [0.0; OUT]);
            has_any = answer(arguments.map(f32::from_bits), &mut results);
        }
        if has_any {
            rows.results.iter_mut().zip(results).for_each(|(column, result)| column[row] = result.to_bits());
        }
    }
}

impl Lookup for MeshLookup {
    fn name(&self) -> &'static str {
        match self.question {
            Question::Sweep(_) => "sweep_mesh",
            Question::Walls(_) => "walls_of_mesh",
            Question::Nearest => "nearest_on_mesh",
            Question::OnSurface => "sample_mesh_surface",
            Question::InVolume(_) => "sample_mesh_volume",
            Question::Contains(_) => "mesh_contains",
        }
    }

    fn run(&self, isa: Isa, rows: Rows) {
        let faces =
            if let Question::Sweep(faces) | Question::Walls(faces) = self.question { faces } else { Faces::Both };
        let sweeper = &mut self.mesh.index.sweeper(faces);
        match &self.question {
            Question::Sweep(_) => with_simd!(isa, simd => each_row(rows, #[inline(always)] |row: [f32; 8], results| {
                let sweep = Sweep { start: vector(&row), travel: vector(&row[3..]), radius: row[6], noise: row[7] };
                let Some(hit) = sweeper.sweep(simd, sweep) else { return false };
                *results = [YES, hit.time, hit.normal.x, hit.normal.y, hit.normal.z];
                true
            })),
            Question::Walls(_) => {
                with_simd!(isa, simd => each_row(rows, #[inline(always)] |row: [f32; 5], results: &mut [f32; 4 * WALLS]| {
                    let walls = sweeper.walls::<_, WALLS>(simd, vector(&row), (row[3], row[4]));
                    let walls = walls.map(|wall| wall.unwrap_or(Nearest { distance: NO_WALL, ..Nearest::default() }));
                    let walls = walls.map(|Nearest { distance, direction, .. }| [distance, direction.x, direction.y, direction.z]);
                    results.copy_from_slice(walls.as_flattened());
                    true
                }))
            }
            Question::Nearest => with_simd!(isa, simd => each_row(rows, #[inline(always)] |row: [f32; 4], results| {
                let noise = 1e-7 * vector(&row).abs().element_sum();
                let nearest = sweeper.nearest(simd, vector(&row), (row[3], noise), &[]);
                let Nearest { distance, direction, normal } = nearest.unwrap_or(Nearest { distance: 1e20, ..Nearest::default() });
                *results = [distance, direction.x, direction.y, direction.z, normal.x, normal.y, normal.z];
                true
            })),
            Question::OnSurface => each_row(rows, |draws: [f32; 2], results| {
                let (point, normal) = self.mesh.index.sample(draws.map(f32::to_bits));
                *results = [point.x, point.y, point.z, normal.x, normal.y, normal.z];
                true
            }),
            Question::InVolume(volume) => {
                with_simd!(isa, simd => each_row(rows, #[inline(always)] |[low, high, margin], results| {
                    *results = volume.sample(simd, sweeper, [low.to_bits(), high.to_bits()], margin).to_array();
                    true
                }))
            }
            Question::Contains(volume) => {
                with_simd!(isa, simd => each_row(rows, #[inline(always)] |point: [f32; 3], results| {
                    *results = [YES];
                    volume.contains(simd, sweeper, point.into())
                }))
            }
        }
    }
}
