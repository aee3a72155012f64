//! The forces between pairs that may touch in this step.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4, u32x8};
use glimt_kernel::{Eight, Uint, prefetch};

use super::Step;
use super::impacts::Impact;
use super::law;
use super::memory::{Load, NOBODY, Notes, is_ahead};
use super::motion::Part;
use crate::Quad;
use crate::quad::{
    floats, gather, join, masked, read, read_vector, resize, splat, split, to_rows, total, uints, vectors,
};

/// Eight springs. Spare lanes have no reach.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Batch {
    /// The rows of the spheres.
    pub first: [u32; 8],
    pub second: [u32; 8],
    /// The sum of their radii.
    pub reach: [f32; 8],
    /// That of the smaller.
    pub diameter: [f32; 8],
    pub given: [f32; 8],
    pub resisted: [f32; 8],
}

/// What the same springs have where there is friction.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Grips {
    pub friction: [f32; 8],
    pub stretch: [[f32; 8]; 3],
}

/// The springs on the spheres of one part.
#[derive(Clone, Debug, Default)]
pub(super) struct Springs {
    pub batches: Vec<Batch>,
    pub grips: Vec<Grips>,
    /// How many batches belong to this part. The rest are copies of springs that reach in from others.
    pub own_batches: usize,
    pub copies: usize,
    /// Those of its own that reach out.
    pub crossing: Vec<u32>,
    pub impacts: Vec<Impact>,
}

/// The forces on the second spheres of a part's springs, summed for each of its spheres. The last quad of each list is
/// for those of other parts.
#[derive(Clone, Debug, Default)]
pub(super) struct Sums {
    pub first_row: u32,
    pub as_first: Vec<Quad>,
    pub as_second: Vec<Quad>,
}

/// Batches that go through one loop before the next.
pub(super) const BLOCK: usize = 16;

/// How many rows ahead memory is asked for. The processor does not see these uneven walks as streams.
pub(super) const AHEAD: usize = 96;

/// What one loop over a batch hands to the next.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Between {
    /// The offset and the softness, and then the force and whether there is any.
    vector: [[f32; 8]; 3],
    number: [f32; 8],
    velocity: [[f32; 8]; 3],
    /// Of both spheres among the sums, in halves of quads, since an address can scale by at most eight bytes.
    places: [[u32; 8]; 2],
    /// All ones where the first sphere is that of the spring before.
    continues: [u32; 8],
}

impl Batch {
    #[inline(always)]
    fn resist<S: Simd>(&mut self, simd: S, step: &Step, between: &mut Between, grips: Option<&mut Grips>) {
        let (mut offset, reach, softness) =
            (read_vector(simd, &between.vector), read(simd, &self.reach, 0), read(simd, &between.number, 0));
        let square = offset.dot(offset);
        let (mut distance, coincide) = (square.sqrt(), square.le(reach * reach * 1e-12));
        let (given, resisted) = law::press(
            reach - distance,
            read(simd, &self.given, 0),
            read(simd, &self.diameter, 0),
            splat(simd, step.h),
        );
        if coincide.may_be_set() {
            offset = coincide.select(law::any_direction(uints(simd, &self.first), uints(simd, &self.second)), offset);
            distance = coincide.select(splat(simd, 1.0), distance);
        }
        (self.given, self.resisted) = (floats(given), floats(resisted));
        let per_metre = (2.0 * step.stiffness) / (softness * distance);
        let force = match grips {
            None => offset * (resisted * per_metre),
            Some(grips) => {
                let (normal, grip) = (offset * (1.0 / distance), resisted * read(simd, &grips.friction, 0));
                let (stretch, held) = law::rub(
                    (normal, read_vector(simd, &between.velocity)),
                    read_vector(simd, &grips.stretch),
                    grip,
                    splat(simd, step.h),
                );
                grips.stretch = vectors(stretch);
                (normal * resisted - held) * (per_metre * distance)
            }
        };
        (between.vector, between.number) = (vectors(force), floats(masked(resisted.gt(0.0), splat(simd, 1.0))));
    }
}

impl Springs {
    /// Adds a copy of another part's spring.
    fn adopt(&mut self, from: &Self, spring: usize) {
        let ((batch, lane), (to_batch, to_lane)) =
            ((spring / 8, spring % 8), (self.own_batches + self.copies / 8, self.copies % 8));
        self.copies += 1;
        resize(&mut self.batches, to_batch + 1);
        let (from_words, to) = (&from.batches[batch], &mut self.batches[to_batch]);
        // Spare lanes must start outside the part too, or they would overwrite a sphere's sum.
        to.first[to_lane..].fill(from_words.first[lane]);
        to.second[to_lane] = from_words.second[lane];
        (to.reach[to_lane], to.diameter[to_lane]) = (from_words.reach[lane], from_words.diameter[lane]);
        to.given[to_lane] = from_words.given[lane];
        if let Some(from) = from.grips.get(batch) {
            resize(&mut self.grips, to_batch + 1);
            self.grips[to_batch].friction[to_lane] = from.friction[lane];
            (0..3).for_each(|axis| self.grips[to_batch].stretch[axis][to_lane] = from.stretch[axis][lane]);
        }
    }

    /// Adds each spring's force to the sums of its spheres, with a count of their contacts in the last word.
    ///
    /// The three loops are apart so that each has a chain of dependent instructions that the processor can overlap.
    #[inline(always)]
    pub fn push<S: Simd, const FRICTION: bool>(&mut self, simd: S, step: &Step, probes: &[Quad], sums: &mut Sums) {
        let (mut block, mut running, mut previous) =
            ([Between::default(); BLOCK], f32x4::splat(simd, 0.0), u32x8::splat(simd, NOBODY));
        let outside = sums.as_first.len().min(sums.as_second.len()) as u32 - 1;
        let (first_row, as_first, as_second) =
            (sums.first_row, sums.as_first.as_mut_ptr(), sums.as_second.as_mut_ptr());
        for (number, batches) in self.batches.chunks_mut(BLOCK).enumerate() {
            for (batch, between) in batches.iter().zip(&mut block) {
                // SAFETY: springs join rows that there are, and probes have a second quad where there is friction.
                let gather = inlined!(|rows, quad| split(unsafe {
                    gather(simd, (probes, 1 + usize::from(FRICTION)), rows, quad)
                }));
                let ((from, own_softness), (to, other_softness)) = (gather(&batch.first, 0), gather(&batch.second, 0));
                (between.vector, between.number) =
                    (vectors(to - from), floats((own_softness + other_softness).max(1e-20)));
                if FRICTION {
                    between.velocity = vectors(gather(&batch.second, 1).0 - gather(&batch.first, 1).0);
                }
                let (first, second) = (uints(simd, &batch.first).0.0, uints(simd, &batch.second).0.0);
                between.places =
                    [first, second].map(inlined!(|rows: u32x8<S>| ((rows - first_row).min(outside) << 1).to_array()));
                between.continues =
                    previous.slide::<7>(first).simd_eq(first).to_vector().bitcast::<u32x8<S>>().to_array();
                previous = first;
            }
            for (index, (batch, between)) in batches.iter_mut().zip(&mut block).enumerate() {
                prefetch(std::slice::from_ref(batch), 2 * BLOCK, 1);
                prefetch(probes, (batch.second[7] as usize + AHEAD) * (1 + usize::from(FRICTION)), 1);
                batch.resist(simd, step, between, FRICTION.then(|| &mut self.grips[number * BLOCK + index]));
            }
            for between in &block[..batches.len()] {
                let rows = to_rows(join(read_vector(simd, &between.vector), read(simd, &between.number, 0)));
                // The springs of one first sphere are consecutive, so their sum can stay in a register.
                unrolled!(lane in [0, 1, 2, 3, 4, 5, 6, 7] {
                    let (force, [first, second]) = (f32x4::load_array(simd, rows[lane].0), &between.places);
                    running = (running.bitcast::<u32x4<S>>() & between.continues[lane]).bitcast::<f32x4<S>>() + force;
                    // SAFETY: a place is at most `outside`.
                    unsafe {
                        running.store_array(&mut (*as_first.byte_add(8 * first[lane] as usize)).0);
                        let sum = &mut (*as_second.byte_add(8 * second[lane] as usize)).0;
                        (f32x4::load_array_ref(simd, sum) + force).store_array(sum);
                    }
                });
            }
        }
    }

    /// Notes the loaded springs for the next step, and measures their load.
    #[inline(always)]
    pub fn note<S: Simd, const FRICTION: bool>(&self, simd: S, (first, rows): (usize, usize), notes: Notes) -> Load {
        notes.partners.fill([NOBODY; 8]);
        let last = notes.partners.len().min(notes.strains.len()).checked_sub(1).expect("a part has spheres") as u32;
        let (partners, strains) = (notes.partners.as_flattened_mut(), notes.strains.as_flattened_mut());
        let (mut count, mut sum, mut greatest) = (splat(simd, 0.0), splat(simd, 0.0), splat(simd, 0.0));
        let (mut owner, mut place, mut behind) = (NOBODY, 0, 0);
        for (index, batch) in self.batches[..self.own_batches].iter().enumerate() {
            let (resisted, loaded) = (read(simd, &batch.resisted, 0), read(simd, &batch.resisted, 0).gt(0.0).0.bits());
            if loaded == 0 {
                continue;
            }
            behind |= loaded & !is_ahead(uints(simd, &batch.first), uints(simd, &batch.second), rows).0.bits();
            // Spheres that are still parting from a birth inside each other carry no weight.
            let counts = (resisted * 3.0).gt(read(simd, &batch.given, 0).max(0.0));
            let strain = masked(counts, resisted / read(simd, &batch.diameter, 0).max(1e-12));
            (count, sum, greatest) = (count + masked(counts, splat(simd, 1.0)), sum + strain, greatest.max(strain));
            let starts = (Uint(Eight((uints(simd, &batch.first) - first as u32).0.0.min(last))) << 3).0.0.to_array();
            let (tags, mut pairs) = ((uints(simd, &batch.second) + 1).0.0.to_array(), [[0.0; 2]; 8]);
            let (low, high) = read(simd, &batch.given, 0).0.float().interleave(resisted.0.float());
            low.store_slice(pairs[..4].as_flattened_mut());
            high.store_slice(pairs[4..].as_flattened_mut());
            prefetch(std::slice::from_ref(batch), 2 * BLOCK, 1);
            prefetch(strains, starts[0] as usize + 8 * AHEAD, 24);
            // One that is not loaded is overwritten by the next, or else reads as not loaded.
            unrolled!(lane in [0, 1, 2, 3, 4, 5, 6, 7] {
                place = std::hint::select_unpredictable(starts[lane] == owner, place.min(starts[lane] + 7), starts[lane]);
                owner = starts[lane];
                // SAFETY: the place is among the eight of a sphere up to the last.
                unsafe {
                    *partners.get_unchecked_mut(place as usize) = tags[lane];
                    *strains.get_unchecked_mut(place as usize) = pairs[lane];
                }
                if FRICTION {
                    let stretch = &self.grips[index].stretch;
                    notes.stretches.as_flattened_mut()[place as usize] = [stretch[0][lane], stretch[1][lane], stretch[2][lane]];
                }
                place += loaded >> lane & 1;
            });
        }
        let greatest_strain = floats(greatest).into_iter().fold(0.0, f32::max);
        Load { springs: total(count), total_strain: total(sum), greatest_strain, any_behind: behind != 0 }
    }
}

/// Gives each part a copy of the springs that reach into it. Both work out the same force, and each applies its half.
pub(super) fn share_across_borders(parts: &mut [Part], part_len: usize) {
    for from in 0..parts.len() {
        let springs = std::mem::take(&mut parts[from].springs);
        for &spring in &springs.crossing {
            let to = springs.batches[spring as usize / 8].second[spring as usize % 8] as usize / part_len;
            parts[to].springs.adopt(&springs, spring as usize);
        }
        parts[from].springs = springs;
    }
}
