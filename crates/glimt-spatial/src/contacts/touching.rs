//! Turns the pairs that the index gives into springs and impacts.

use std::ops::Range;

use fearless_simd::prelude::*;
use glimt_kernel::{Eight, Float, Uint, prefetch};

use super::impacts::Impact;
use super::law::{self, GIVEN};
use super::memory::Memory;
use super::pairs::Pairs;
use super::springs::{AHEAD, BLOCK, Batch, Grips, Springs};
use super::{KIND_SHIFT, Step, record};
use crate::Records;
use crate::quad::{Floats, floats, gather, masked, read, read_vector, resize, set_bits, splat, split, uints, vectors};

pub(super) struct Finder<'a> {
    pub step: &'a Step<'a>,
    pub sorted: &'a Records,
    pub memory: &'a Memory,
    /// The rows of the part, and how many there are in all.
    pub spheres: Range<usize>,
    pub rows: u32,
}

/// What one loop over a batch hands to the next.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Measured {
    offset: [[f32; 8]; 3],
    velocity: [[f32; 8]; 3],
    tags: [[u32; 8]; 2],
    strains: [[f32; 2]; 8],
}

impl Finder<'_> {
    #[inline(always)]
    pub fn find<S: Simd>(&self, simd: S, pairs: &Pairs, springs: &mut Springs) {
        fn empty<T>(list: &mut Vec<T>, room: usize) {
            list.clear();
            list.reserve(room);
        }
        // More than a packed pile needs, so that settling allocates nothing.
        let room = self.spheres.len().next_power_of_two() + 8;
        springs.batches.reserve(room.saturating_sub(springs.batches.len()));
        empty(&mut springs.grips, if self.step.has_friction { room } else { 0 });
        empty(&mut springs.crossing, 2 * room);
        empty(&mut springs.impacts, 2 * room);
        let (firsts, seconds) = (pairs.first.as_chunks::<8>().0, pairs.second.as_chunks::<8>().0);
        let (mut block, count) = ([Measured::default(); BLOCK], pairs.len.div_ceil(8));
        resize(&mut springs.batches, count);
        resize(&mut springs.grips, if self.step.has_friction { count } else { 0 });
        (springs.own_batches, springs.copies) = (count, 0);
        for (batches, start) in springs.batches.chunks_mut(BLOCK).zip((0..).step_by(BLOCK)) {
            for ((batch, measured), index) in batches.iter_mut().zip(&mut block).zip(start..) {
                let (mut first, mut second, len) = (firsts[index], seconds[index], pairs.len - 8 * index);
                if len < 8 {
                    // Spare lanes join the last sphere to itself.
                    let last = first[len - 1];
                    first[len..].fill(last);
                    second[len..].fill(last);
                }
                let outside = self.measure(simd, [uints(simd, &first), uints(simd, &second)], batch, measured);
                springs.crossing.extend(set_bits(outside).map(|lane| (8 * index + lane) as u32));
            }
            for (measured, index) in block.iter_mut().take(batches.len()).zip(start..) {
                let (tags, grips) =
                    ([uints(simd, &measured.tags[0]), uints(simd, &measured.tags[1])], springs.grips.get_mut(index));
                let stretch = grips.map(
                    #[inline(always)]
                    |Grips { friction, stretch }| {
                        *friction = floats(self.friction(simd, tags));
                        (stretch, self.rescale())
                    },
                );
                self.memory.recall(simd, tags, &mut measured.strains, stretch);
            }
            for (batch, measured) in batches.iter_mut().zip(&block) {
                self.settle(simd, batch, measured, &mut springs.impacts);
            }
        }
    }

    /// Keeps a force the same when the stiffness changes.
    fn rescale(&self) -> f32 {
        self.memory.stiffness / self.step.stiffness
    }

    /// Returns a bit for each pair whose second sphere is in another part.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        [first, second]: [Uint<Eight<S>>; 2],
        batch: &mut Batch,
        measured: &mut Measured,
    ) -> u32 {
        let (first, second) = (first.0.0.min(self.rows - 1), second.0.0.min(second.0.0 - self.rows).min(self.rows - 1));
        (batch.first, batch.second) = (first.to_array(), second.to_array());
        // SAFETY: both are limited to the last row.
        let gather = inlined!(|rows, quad| split(unsafe {
            gather(simd, (self.sorted.rows_from(0), record::WIDTH), rows, quad)
        }));
        let ((from, own_radius), (to, other_radius)) =
            (gather(&batch.first, record::PLACE), gather(&batch.second, record::PLACE));
        let (own, other) = (gather(&batch.first, record::MOTION), gather(&batch.second, record::MOTION));
        let is_pair = !Uint(Eight(first)).equals(Uint(Eight(second)));
        (batch.reach, batch.diameter) =
            (floats(masked(is_pair, own_radius + other_radius)), floats(own_radius.min(other_radius) * 2.0));
        (measured.offset, measured.velocity) = (vectors(to - from), vectors(other.0 - own.0));
        measured.tags = [own.1.0.0.to_array(), other.1.0.0.to_array()];
        for row in [batch.first[0], batch.second[7]] {
            prefetch(self.sorted.rows_from(0), (row as usize + AHEAD) * record::WIDTH, 2 * record::WIDTH);
        }
        prefetch(std::slice::from_ref(batch), 2 * BLOCK, 1);
        self.memory.expect(measured.tags[0][0]);
        self.memory.expect(measured.tags[0][7]);
        !(second - self.spheres.start as u32).simd_lt(self.spheres.len() as u32).to_bitmask() as u32 & 255
    }

    /// Sets each spring as it was in the last step or else at rest, and lists the impacts.
    #[inline(always)]
    fn settle<S: Simd>(&self, simd: S, batch: &mut Batch, measured: &Measured, impacts: &mut Vec<Impact>) {
        let (step, reach) = (self.step, read(simd, &batch.reach, 0));
        let (offset, velocity) = (read_vector(simd, &measured.offset), read_vector(simd, &measured.velocity));
        let strains = measured.strains.as_flattened();
        let (given, resisted) = read(simd, strains, 0).0.float().deinterleave(read(simd, strains, 8).0.float());
        let (given, resisted, overlap) =
            (Float(Eight::of_float(given)), Float(Eight::of_float(resisted)), reach - offset.length());
        let (was_loaded, mut new) = (resisted.gt(0.0), overlap.max(0.0));
        // A spring that there was no room to note is taken to have settled, under at most the load of the others.
        // As a new one it would never hold.
        let diameter = read(simd, &batch.diameter, 0);
        let may_have_held = !was_loaded & overlap.gt(diameter * 0.003) & overlap.lt(diameter * 0.1);
        if may_have_held.may_be_set() {
            let mut given = floats(new);
            for lane in set_bits(may_have_held.0.bits()) {
                let [own, other] = measured.tags.map(|tags| self.memory.load_if_full(tags[lane]));
                given[lane] -= (given[lane] * (1.0 - GIVEN)).min(own.max(other) * self.rescale());
            }
            new = read(simd, &given, 0);
        }
        let is_fast = !was_loaded & velocity.dot(velocity).gt(step.resting_speed * step.resting_speed);
        if is_fast.may_be_set() {
            let times = (splat(simd, step.dt), splat(simd, step.h), splat(simd, step.resting_speed));
            let (strikes, time, leeway) = law::onset((offset, velocity, reach), times);
            let strikes = is_fast & strikes;
            new = new + masked(strikes, leeway);
            // Two in free flight may be turned into each other after all. That is left for an impact in the next step.
            let contacts = inlined!(|tags: &[u32; 8]| read(simd, &self.memory.contacts(uints(simd, tags)), 0));
            let is_free = (contacts(&measured.tags[0]) + contacts(&measured.tags[1])).le(0.0);
            new = (is_fast & is_free & overlap.lt(0.0)).select(reach, new);
            for lane in set_bits(strikes.0.bits()) {
                impacts.push(Impact { time: floats(time)[lane], spheres: [batch.first[lane], batch.second[lane]] });
            }
        }
        let resumed = law::resumed(overlap, given, resisted, splat(simd, self.rescale()));
        batch.given = floats(was_loaded.select(resumed, new));
    }

    #[inline(always)]
    fn friction<S: Simd>(&self, simd: S, [own, other]: [Uint<Eight<S>>; 2]) -> Floats<S> {
        let mut friction = splat(simd, 0.0);
        for (kind, number) in self.step.kinds.iter().zip(0u32..) {
            let is_either = (own >> KIND_SHIFT).equals(number) | (other >> KIND_SHIFT).equals(number);
            friction = friction.max(masked(is_either, splat(simd, kind.friction)));
        }
        friction
    }
}
