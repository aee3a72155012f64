//! Lists each particle's neighbours.
//!
//! Testing a window of points and listing those that pass are loops of their own. Together their chain of dependent
//! instructions is so long that the processor can overlap only two windows.

use std::ops::Range;

use glimt_kernel::Simd;
use glimt_kernel::math::hash_word;

use crate::cells::Cells;
use crate::coarse::{Ball, CoarsePoints, WINDOW};
use crate::quad::{Places, grow, set_bits, split};
use crate::{Neighbourhood, Records};

/// Particles whose neighbours are listed together.
pub(crate) const TILE: usize = 64;

/// A list is worked off once it is this long.
const LONG: usize = 64 * TILE;

/// A sample of a crowd has at least this many points.
const LEAST_SAMPLE: u32 = 128;

/// The neighbours of some particles of a tile, each one's padded to a multiple of eight.
#[derive(Debug, Default)]
pub(crate) struct List {
    /// Their places. Padding has the place after the last.
    pub others: Vec<u32>,
    /// The particle in the tile that each eight of those belong to.
    pub owners: Vec<u8>,
    /// The particles that have only a sample, and how many points each of that stands for.
    pub weights: Vec<(usize, f32)>,
}

impl List {
    pub fn make_room(&mut self, near: Neighbourhood) {
        let room = LONG + 2 * (near.crowd.max(LEAST_SAMPLE) + 20 * WINDOW) as usize;
        grow(&mut self.others, room);
        grow(&mut self.owners, room / 8 + 16);
        self.weights.reserve(TILE);
    }
}

pub(crate) struct Search<'a> {
    pub cells: &'a Cells,
    pub coarse: &'a CoarsePoints,
    pub targets: &'a Records,
    /// The targets are the sorted points, and so must leave themselves out.
    pub among_own: bool,
    pub near: Neighbourhood,
}

/// The nine rows of points round one target.
#[derive(Clone, Copy, Default)]
struct Rows {
    first: [u32; 9],
    count: [u32; 9],
    /// The result of testing the first window of each.
    bits: [u16; 9],
    /// A bit for each row that is longer.
    longer: u32,
}

/// The bits of a window from `first` that are not the target itself.
#[inline(always)]
fn without(own: u32, first: u32) -> u32 {
    !(1 << own.wrapping_sub(first).min(WINDOW))
}

impl Search<'_> {
    /// Lists the neighbours of the targets from `next` on, until the tile ends or the list is long, and returns its
    /// length. A few of them are a little too far away.
    #[inline(always)]
    pub fn list<S: Simd>(&self, simd: S, list: &mut List, tile: Range<usize>, next: &mut usize) -> usize {
        let (mut others, mut target, mut batch) = (Places::new(&mut list.others), *next, [Rows::default(); 8]);
        while target < tile.end && others.len < LONG {
            let spans = self.cells.grid.spans(simd, split(self.targets.read(simd, target, 0)).0, self.near.radius);
            let centres = self.coarse.of(simd, self.targets, target);
            for (lane, rows) in batch.iter_mut().enumerate() {
                let (ball, mut longer) = (self.coarse.ball(simd, &centres, lane), 0);
                unrolled!(row in [8, 7, 6, 5, 4, 3, 2, 1, 0] {
                    let Range { start, end } = self.cells.span(&spans, row, lane);
                    // SAFETY: spans are among the points.
                    (rows.first[row], rows.count[row], rows.bits[row]) = (start, end - start, unsafe { ball.test(simd, start) } as u16);
                    longer = 2 * longer + u32::from(end - start > WINDOW);
                });
                rows.longer = longer;
            }
            for (lane, rows) in batch.iter().enumerate().take(tile.end - target) {
                // Where its row wraps, a particle meets its own repeat.
                let own = target + if target < rows.first[0] as usize { self.cells.ranks.len() } else { 0 };
                let (start, own, owner) =
                    (others.len, if self.among_own { own as u32 } else { u32::MAX }, target - tile.start);
                let ball = self.coarse.ball(simd, &centres, lane);
                match rows.count.iter().sum::<u32>() {
                    crowd if crowd <= self.near.crowd => rows.list_all(simd, &ball, (own, crowd), &mut others),
                    crowd => list
                        .weights
                        .push((owner, self.list_sample(simd, &ball, (rows, crowd), (target, own), &mut others))),
                }
                others.pad(self.cells.order.len() as u32);
                list.owners[start / 8..][..16].fill(owner as u8);
                if others.len > start + 128 {
                    list.owners[start / 8..others.len / 8].fill(owner as u8);
                }
                target += 1;
                if others.len >= LONG {
                    break;
                }
            }
        }
        *next = target;
        others.len
    }

    /// Tests evenly spread windows, the fewer the larger the crowd. Returns how many points each tested one stands for.
    #[inline(always)]
    fn list_sample<S: Simd>(
        &self,
        simd: S,
        ball: &Ball<S>,
        (rows, crowd): (&Rows, u32),
        (target, own): (usize, u32),
        list: &mut Places,
    ) -> f32 {
        let most = u64::from(self.near.crowd);
        let windows = crowd.div_ceil(((most * most / u64::from(crowd)) as u32).max(LEAST_SAMPLE));
        let (mut skip, mut tested) = (hash_word(target as u32) % windows * WINDOW, 0);
        for (&first, &count) in rows.first.iter().zip(&rows.count) {
            while skip < count {
                assert!(list.has_room(WINDOW as usize));
                // SAFETY: checked above, and the window starts in the row.
                unsafe {
                    push(
                        simd,
                        list,
                        (first + skip, count - skip),
                        ball.test(simd, first + skip) & without(own, first + skip),
                    )
                };
                (tested, skip) = (tested + WINDOW.min(count - skip), skip + windows * WINDOW);
            }
            skip -= count.next_multiple_of(WINDOW);
        }
        crowd as f32 / tested.max(1) as f32
    }
}

impl Rows {
    #[inline(always)]
    fn list_all<S: Simd>(&self, simd: S, ball: &Ball<S>, (own, crowd): (u32, u32), list: &mut Places) {
        assert!(list.has_room(crowd as usize));
        unrolled!(row in [0, 1, 2, 3, 4, 5, 6, 7, 8] {
            let bits = u32::from(self.bits[row]) & if row == 0 { without(own, self.first[0]) } else { u32::MAX };
            // SAFETY: there is room for the whole crowd.
            unsafe { push(simd, list, (self.first[row], self.count[row]), bits) };
        });
        for row in set_bits(self.longer & 511) {
            let (mut first, end) = (self.first[row] + WINDOW, self.first[row] + self.count[row]);
            while first < end {
                // SAFETY: as above, and the window starts in the row.
                unsafe { push(simd, list, (first, end - first), ball.test(simd, first) & without(own, first)) };
                first += WINDOW;
            }
        }
    }
}

/// Lists those of a window's bits that are among the first `count`.
///
/// # Safety
/// The list has room for them.
#[inline(always)]
unsafe fn push<S: Simd>(simd: S, list: &mut Places, (first, count): (u32, u32), bits: u32) {
    // SAFETY: see above.
    unsafe { list.push_sixteen(simd, first, bits & ((1 << count.min(WINDOW)) - 1)) };
}
