//! Maps endless space onto a table of cells.
//!
//! A cell's key is `x + row * y + layer * z`, wrapped round the table. So the cells beside each other along x are
//! consecutive, every cell has its neighbours at the same offsets, and nothing is out of bounds. Particles that
//! are far apart may share a key, which only costs a distance test.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;
use glam::Vec3;
use glimt_kernel::{Eight, Uint};

use crate::quad::{Floats, Vectors, splat, splat_vector};
use crate::{Bounds, Records};

/// Points that the shape of the table is chosen from.
const SAMPLE: usize = 256;

/// Cells are this much wider than the reach, so that rounding cannot put a neighbour two cells away.
const SLACK: f32 = 1.001;

/// The offsets in y and z of the rows of cells round a point. The first five find each pair once.
pub(crate) const ROWS: [[i32; 2]; 9] = [[0, 0], [1, 0], [-1, 1], [0, 1], [1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grid {
    per_metre: Vec3,
    /// The width of a cell in y and z.
    side: f32,
    row: u32,
    layer: u32,
    /// How many keys there are. It is a power of two.
    pub len: usize,
    /// The most cells along x that a search covers.
    pub widest: u32,
}

/// The keys from `first` up to `end` in each of [`ROWS`], for eight points. `end` can be past the table.
#[derive(Default)]
pub(crate) struct Spans {
    pub first: [[u32; 8]; 9],
    pub end: [[u32; 8]; 9],
}

/// The size of the box that holds all but the strays.
fn extent(points: &Records) -> [f32; 3] {
    [0, 1, 2].map(|axis| {
        let mut values = [0.0; SAMPLE];
        let len = values.iter_mut().zip(points.sample(SAMPLE)).map(|(value, row)| *value = row[0].0[axis]).count();
        let mut at = |rank: usize| *values[..len.max(1)].select_nth_unstable_by(rank, f32::total_cmp).1;
        (at(len.saturating_sub(1 + len / 64)) - at(len / 64)) * 1.1
    })
}

/// The number of the cell along one axis, from a coordinate in cells.
#[inline(always)]
fn whole<S: Simd>(cells: Floats<S>) -> Uint<Eight<S>> {
    truncated(cells.clamp(-1e9, 1e9).floor())
}

#[inline(always)]
fn truncated<S: Simd>(value: Floats<S>) -> Uint<Eight<S>> {
    Uint(Eight(value.0.float().to_int::<i32x8<S>>().bitcast()))
}

impl Grid {
    /// For searches of up to `reach` among these points, with cells that are cut in `slices` along x.
    pub fn fit(points: &Records, reach: f32, slices: u32) -> Self {
        let side = reach.clamp(1e-18, 1e18) * SLACK;
        let (per_metre, widest) = (Vec3::new(slices as f32, 1.0, 1.0) / side, 2 * slices + 3);
        let budget = (2 * points.len()).next_power_of_two().max(1024) as u64;
        let least = [2 * u64::from(widest) + 1, 3, 4];
        let needed = Vec3::from(extent(points)) * per_metre;
        let mut cells = [0, 1, 2].map(|axis| (needed[axis] as u64).min(1 << 20) + least[axis]);
        // Whatever does not fit is folded onto the rest: a little along z, and then along the longest sides.
        while cells.iter().product::<u64>() > 4 * budget || 4 * (cells[0] | 1) * (cells[1] | 1) > budget {
            let axes = if cells.iter().product::<u64>() > 4 * budget { 3 } else { 2 };
            let longest = (0..axes).max_by_key(|&axis| cells[axis] * 64 / least[axis]).expect("there are axes");
            cells[longest] -= cells[longest].div_ceil(8);
            cells[longest] = cells[longest].max(least[longest]);
        }
        // Odd strides reach every key.
        let (row, layer) = (cells[0] | 1, (cells[0] | 1) * (cells[1] | 1));
        let len = (layer * cells[2]).next_power_of_two().min(budget) as usize;
        Self { per_metre, side, row: row as u32, layer: layer as u32, len, widest }
    }

    /// What to add to a key for the cell before it along x, in one of [`ROWS`].
    #[inline(always)]
    pub fn offset(&self, row: usize) -> u32 {
        let [y, z] = ROWS[row];
        self.row.wrapping_mul(y as u32).wrapping_add(self.layer.wrapping_mul(z as u32)).wrapping_sub(1)
    }

    #[inline(always)]
    fn in_cells<S: Simd>(&self, simd: S, points: Vectors<S>) -> Vectors<S> {
        points.times(splat_vector(simd, self.per_metre))
    }

    #[inline(always)]
    pub fn keys<S: Simd>(&self, simd: S, points: Vectors<S>) -> [u32; 8] {
        let at = self.in_cells(simd, points);
        ((whole(at.x) + whole(at.y) * self.row + whole(at.z) * self.layer) & (self.len as u32 - 1)).0.0.to_array()
    }

    /// The cells within `reach` of each point. Each row is cut to the chord of the ball.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, points: Vectors<S>, reach: f32) -> Spans {
        let at = self.in_cells(simd, points);
        let (cell, within) = (whole(at.x), at.x - at.x.floor());
        // Rounding can move a key by a whole cell far out, but no span is wider than the widest.
        let (key, rounding) =
            (cell + whole(at.y) * self.row + whole(at.z) * self.layer, at.x.abs() * (4.0 * f32::EPSILON) + 1e-4);
        let (across_y, across_z) = (self.gaps_squared(simd, at.y), self.gaps_squared(simd, at.z));
        let (mut spans, most) = (Spans::default(), (self.widest / 2) as f32);
        unrolled!(row in [0, 1, 2, 3, 4, 5, 6, 7, 8] {
            let [y, z] = ROWS[row];
            let room = reach * reach * 1.0001 - across_y[(y + 1) as usize] - across_z[(z + 1) as usize];
            let chord = (room.max(0.0).sqrt() * self.per_metre.x + rounding).min(most);
            let (before, after) = (truncated(chord - within + 1.0), truncated(chord + within));
            let first = (key + self.offset(row).wrapping_add(1) - before) & (self.len as u32 - 1);
            let count = (before + after + 1) & Uint(room.ge(0.0).0);
            (spans.first[row], spans.end[row]) = (first.0.0.to_array(), (first.0.0 + count.0.0.min(self.widest)).to_array());
        });
        spans
    }

    /// The squared distances to the cell before, the own cell and the next, less what rounding could add.
    #[inline(always)]
    fn gaps_squared<S: Simd>(&self, simd: S, cells: Floats<S>) -> [Floats<S>; 3] {
        let (within, rounding) = (cells - cells.floor(), cells.abs() * (4.0 * f32::EPSILON) + 1e-6);
        let (before, after) =
            ((within - rounding).max(0.0) * self.side, (1.0 - within - rounding).max(0.0) * self.side);
        [before * before, splat(simd, 0.0), after * after]
    }

    /// The cube of cells that holds a point.
    pub fn cube_of(&self, point: Vec3) -> Bounds {
        let corner = (point * self.per_metre.y).floor();
        [corner * self.side, (corner + 1.0) * self.side]
    }
}
