//! Sorted points at 16 bits a coordinate, so that a search tests sixteen at once.
//!
//! Coordinates wrap round, which keeps the differences between near points right. The test accepts every point
//! within the radius, and about one in twenty more.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u16x16, u32x8};
use glimt_kernel::with_simd;

use crate::quad::{Floats, STRETCH, grow, split};
use crate::{Records, Team};

/// Points in one test.
pub(crate) const WINDOW: u32 = 16;

/// The most steps in the radius. The square of twice as many fits 16 bits.
const MOST_STEPS: f32 = 127.0;

#[derive(Debug, Default)]
pub(crate) struct CoarsePoints {
    columns: [Vec<u16>; 3],
    /// A power of two, so that the place of a point within a turn is exact however far out it is.
    turns_per_metre: f32,
    /// A multiple of 2^16.
    steps_per_turn: f32,
    /// The greatest squared distance that is accepted, in steps.
    limit: u16,
}

/// A ball to test points against.
#[derive(Clone, Copy)]
pub(crate) struct Ball<'a, S: Simd> {
    columns: [&'a [u16]; 3],
    centre: [u16x16<S>; 3],
    limit: u16x16<S>,
}

impl CoarsePoints {
    pub fn fill(&mut self, team: Team, points: &Records, radius: f32) {
        let radius = radius.clamp(1e-18, 1e18);
        let most = MOST_STEPS / radius / 65_536.0;
        // The first five bits of the greatest scale are kept.
        self.turns_per_metre = f32::from_bits(most.to_bits() & 0x7f80_0000) / 16.0;
        self.steps_per_turn = (most / self.turns_per_metre).floor() * 65_536.0;
        // Each of the three differences can be a step off.
        let steps = radius * self.turns_per_metre * self.steps_per_turn + 2.1;
        self.limit = (steps * steps) as u16;

        let mut columns = std::mem::take(&mut self.columns);
        columns.iter_mut().for_each(|column| grow(column, points.len().next_multiple_of(8) + WINDOW as usize));
        let [x, y, z] = columns.each_mut().map(|column| column[..points.len().next_multiple_of(8)].chunks_mut(STRETCH));
        team.share(points.len(), x.zip(y).zip(z).zip((0..).step_by(STRETCH)), |_, (((x, y), z), first)| {
            with_simd!(team.isa, simd => {
                let outputs = x.as_chunks_mut().0.iter_mut().zip(y.as_chunks_mut().0).zip(z.as_chunks_mut().0);
                for (((x, y), z), first) in outputs.zip((first..).step_by(8)) {
                    [*x, *y, *z] = self.of(simd, points, first);
                }
            });
        });
        self.columns = columns;
    }

    /// The coordinates of eight points.
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, points: &Records, first: usize) -> [[u16; 8]; 3] {
        let steps = inlined!(|metres: Floats<S>| {
            let turns = metres * self.turns_per_metre;
            let steps = ((turns - turns.floor()) * self.steps_per_turn).max(0.0).0.float();
            let (low, high) = steps.to_int::<i32x8<S>>().bitcast::<u32x8<S>>().bitcast::<u16x16<S>>().split();
            low.unzip_low(high).to_array()
        });
        let at = split(points.read(simd, first, 0)).0;
        [steps(at.x), steps(at.y), steps(at.z)]
    }

    #[inline(always)]
    pub fn ball<S: Simd>(&self, simd: S, [x, y, z]: &[[u16; 8]; 3], lane: usize) -> Ball<'_, S> {
        let centre = [u16x16::splat(simd, x[lane]), u16x16::splat(simd, y[lane]), u16x16::splat(simd, z[lane])];
        let [x, y, z] = &self.columns;
        Ball { columns: [x, y, z], centre, limit: u16x16::splat(simd, self.limit) }
    }
}

impl<S: Simd> Ball<'_, S> {
    /// A bit for each of the sixteen points from `first` that may be inside.
    ///
    /// # Safety
    /// `first` is at most the number of points.
    #[inline(always)]
    pub unsafe fn test(&self, simd: S, first: u32) -> u32 {
        let square = inlined!(|axis: usize| {
            // SAFETY: the columns have room for a window more.
            let points = unsafe { self.columns[axis].get_unchecked(first as usize..first as usize + WINDOW as usize) };
            let difference = u16x16::from_slice(simd, points) - self.centre[axis];
            difference * difference
        });
        square(0).saturating_add(square(1)).saturating_add(square(2)).simd_le(self.limit).to_bitmask() as u32
    }
}
