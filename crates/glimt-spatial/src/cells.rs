//! Points in the order of their cells, by a counting sort.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::prelude::*;
use fearless_simd::u32x4;
use glimt_kernel::with_simd;

use crate::grid::{Grid, Spans};
use crate::quad::{STRETCH, resize, split};
use crate::{Bounds, Records, Team};

#[derive(Debug, Default)]
pub(crate) struct Cells {
    pub grid: Grid,
    /// The index of each sorted point. The first few come again at the end, so that a span never wraps.
    pub order: Vec<u32>,
    /// The place of each point in the order.
    pub ranks: Vec<u32>,
    keys: Vec<u32>,
    /// The place of the first point of each key, up to the end of the widest span.
    starts: Vec<u32>,
}

impl Cells {
    /// Sorts points for searches of up to `reach`. More `slices` suit more neighbours.
    pub fn build(&mut self, team: Team, points: &Records, reach: f32, slices: u32) {
        let (grid, len) = (Grid::fit(points, reach, slices), points.len());
        self.grid = grid;
        resize(&mut self.keys, len.next_multiple_of(8));
        team.share(len, self.keys.chunks_mut(STRETCH).zip((0..).step_by(STRETCH)), |_, (keys, first)| {
            with_simd!(team.isa, simd => {
                for (keys, first) in keys.as_chunks_mut().0.iter_mut().zip((first..).step_by(8)) {
                    *keys = grid.keys(simd, split(points.read(simd, first, 0)).0);
                }
            });
        });
        with_simd!(team.isa, simd => self.count(simd, len));

        resize(&mut self.order, len);
        // SAFETY: the types have one layout, as the assertion shows, and the list is borrowed for this alone.
        let order = unsafe { &*(std::ptr::from_mut(&mut self.order[..]) as *const [AtomicU32]) };
        const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
        let tasks = self.ranks.chunks_mut(STRETCH).zip(self.keys.chunks(STRETCH)).zip((0..).step_by(STRETCH));
        team.share(len, tasks, |_, ((ranks, keys), first)| {
            for ((rank, &key), index) in ranks.iter_mut().zip(keys).zip(first..) {
                *rank += self.starts[key as usize];
                order[*rank as usize].store(index, Relaxed);
            }
        });
        let repeated = self.starts[grid.widest as usize] as usize;
        resize(&mut self.order, len + repeated);
        self.order.copy_within(..repeated, len);
    }

    /// Finds the starts, and the place of each point within its cell.
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, len: usize) {
        let (keys, widest) = (self.grid.len, self.grid.widest as usize);
        self.starts.clear();
        resize(&mut self.starts, keys + widest + 1);
        resize(&mut self.ranks, len);
        let (starts, wrapped) = self.starts.split_at_mut(keys);
        for (rank, &key) in self.ranks.iter_mut().zip(&self.keys) {
            *rank = starts[key as usize];
            starts[key as usize] += 1;
        }
        let mut before = u32x4::splat(simd, 0);
        for counts in starts.as_chunks_mut::<4>().0 {
            let own = u32x4::load_array_ref(simd, counts);
            let pairs = own + own.shift_elements_right::<1>(0);
            let sums = pairs + pairs.shift_elements_right::<2>(0);
            (before + (sums - own)).store_array(counts);
            before += sums[3];
        }
        wrapped.iter_mut().zip(starts).for_each(|(again, start)| *again = *start + len as u32);
    }

    /// The places of the points in one row of one lane's spans.
    #[inline(always)]
    pub fn span(&self, spans: &Spans, row: usize, lane: usize) -> Range<u32> {
        // SAFETY: a grid's spans start within its table and are no wider than its widest, and only this grid is asked.
        unsafe {
            *self.starts.get_unchecked(spans.first[row][lane] as usize)
                ..*self.starts.get_unchecked(spans.end[row][lane] as usize)
        }
    }

    /// The places of the points in the three cells about a key, in one of [`ROWS`](crate::grid::ROWS).
    #[inline(always)]
    pub fn three_cells(&self, key: u32, offset: u32) -> Range<u32> {
        let first = key.wrapping_add(offset) as usize & (self.grid.len - 1);
        // SAFETY: the starts go on for more than three keys past the table.
        unsafe { *self.starts.get_unchecked(first)..*self.starts.get_unchecked(first + 3) }
    }

    /// Adds the cubes that hold any of these points.
    pub fn outline(&self, points: &Records, cubes: &mut Vec<Bounds>) {
        let mut own: Vec<_> = (0..points.len()).map(|index| self.grid.cube_of(points.row(index)[0].vector())).collect();
        own.sort_unstable_by_key(|cube| cube[0].to_array().map(f32::to_bits));
        own.dedup();
        cubes.append(&mut own);
    }
}
