//! What contacts keep from one step to the next.

use fearless_simd::prelude::*;
use glimt_kernel::{Eight, Mask, Uint, prefetch};

use super::broad::Broad;
use super::law::{FIRMNESS, SHEAR};
use super::motion::Part;
use super::springs::AHEAD;
use super::{KIND_SHIFT, Spheres, Step};
use crate::quad::{resize, uints};

const MOST_SUBSTEPS: u32 = 32;

/// What springs may resist as a share of a diameter, on average and at most. Overlaps settle at 5/3 of that.
pub(super) const MEAN_STRAIN: f32 = 0.0053;
pub(super) const GREATEST_STRAIN: f32 = 0.055;

/// Substeps are dropped after this many steps that could have done without them. Following each sway of a deep pile
/// would feed it.
pub(super) const PATIENCE: u32 = 36;

/// With more pairs than this for each sphere, paths are swept less far.
const BUSY: f32 = 10.0;

/// The spheres that press on one, by the low bits of their tags. Any beyond eight are forgotten.
pub(super) type Partners = [u32; 8];

const PLACE_BITS: u32 = (1 << KIND_SHIFT) - 1;

/// Stands for no partner.
pub(super) const NOBODY: u32 = u32::MAX;

/// The springs that were loaded at the end of the last step, and how hard the solver has to work.
#[derive(Clone, Debug)]
pub struct Memory {
    /// By the low bits of a tag, so the first is that of a new sphere.
    partners: Vec<Partners>,
    /// What each of those springs had given way to, and what it resisted.
    strains: Vec<[[f32; 2]; 8]>,
    stretches: Vec<[[f32; 3]; 8]>,
    /// Some spring is noted under the sphere that is not [ahead](is_ahead).
    any_behind: bool,
    /// How many each sphere touched.
    contacts: Vec<f32>,
    pub(super) stiffness: f32,
    substeps: u32,
    calm_steps: u32,
    /// The most substeps that any of those needed.
    calm_need: f32,
    /// The most radii that a path adds to its ball.
    pub(super) travel_limit: f32,
    pub(super) cell_radius: f32,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            partners: Vec::new(),
            strains: Vec::new(),
            stretches: Vec::new(),
            any_behind: false,
            contacts: Vec::new(),
            stiffness: 0.0,
            substeps: 1,
            calm_steps: 0,
            calm_need: 0.0,
            travel_limit: 1e9,
            cell_radius: 0.0,
        }
    }
}

/// One part's share of the memory, to be filled in.
#[derive(Default)]
pub(super) struct Notes<'a> {
    pub partners: &'a mut [Partners],
    pub strains: &'a mut [[[f32; 2]; 8]],
    pub stretches: &'a mut [[[f32; 3]; 8]],
    pub contacts: &'a mut [f32],
}

/// How loaded the springs of a part are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    pub springs: f32,
    pub total_strain: f32,
    pub greatest_strain: f32,
    pub any_behind: bool,
}

/// Whether the way from one row to another is the shorter one round all the rows. In sorted cells it nearly always
/// is for a spring, which tells which sphere has the note.
#[inline(always)]
pub(super) fn is_ahead<S: Simd>(from: Uint<Eight<S>>, to: Uint<Eight<S>>, rows: usize) -> Mask<Eight<S>> {
    let forward = (to - from).0.0;
    Mask(Eight(forward.min(forward + rows as u32).simd_lt(rows as u32 / 2).to_vector().bitcast()))
}

fn stretches<T>(list: &mut [T], len: usize) -> impl Iterator<Item = &mut [T]> {
    list.get_mut(1..).unwrap_or_default().chunks_mut(len).chain(std::iter::repeat_with(Default::default))
}

impl Memory {
    /// Forgets everything, and keeps its room.
    pub fn clear(&mut self) {
        let Self { mut partners, strains, stretches, mut contacts, .. } = std::mem::take(self);
        partners.clear();
        contacts.clear();
        *self = Self { partners, strains, stretches, contacts, ..Self::default() };
    }

    /// Becomes like another, and keeps its room.
    pub fn copy_from(&mut self, other: &Self) {
        let Self { mut partners, mut strains, mut stretches, mut contacts, .. } = std::mem::take(self);
        partners.clone_from(&other.partners);
        strains.clone_from(&other.strains);
        stretches.clone_from(&other.stretches);
        contacts.clone_from(&other.contacts);
        *self = Self { partners, strains, stretches, contacts, ..*other };
    }

    /// What a copy takes up.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.partners[..])
            + size_of_val(&self.strains[..])
            + size_of_val(&self.stretches[..])
            + size_of_val(&self.contacts[..])
    }

    /// How many substeps the next step will take.
    pub fn substeps(&self) -> u32 {
        self.substeps
    }

    pub(super) fn plan<'a>(&self, Spheres { kinds, dt, lead, .. }: Spheres<'a>, acceleration: f32) -> Step<'a> {
        let (h, has_friction) = (dt / self.substeps as f32, kinds.iter().any(|kind| kind.friction > 0.0));
        let stiffness = FIRMNESS / (h * h) / if has_friction { 1.0 + 2.0 * SHEAR } else { 1.0 };
        let resting_speed = 2.0 * acceleration * dt;
        Step { kinds, dt, lead, substeps: self.substeps, h, stiffness, has_friction, resting_speed }
    }

    /// Where the notes of some spheres are. Those of one that is not known are empty.
    #[inline(always)]
    fn places<S: Simd>(&self, tags: Uint<Eight<S>>) -> Uint<Eight<S>> {
        let places = (tags & PLACE_BITS).0.0;
        Uint(Eight(
            places & places.simd_lt(self.partners.len() as u32).to_vector().bitcast::<fearless_simd::u32x8<S>>(),
        ))
    }

    #[inline(always)]
    pub(super) fn contacts<S: Simd>(&self, tags: Uint<Eight<S>>) -> [f32; 8] {
        let (places, mut contacts) = (self.places(tags).0.0.to_array(), [0.0; 8]);
        unrolled!(lane in [0, 1, 2, 3, 4, 5, 6, 7] { contacts[lane] = self.contacts.get(places[lane] as usize).copied().unwrap_or(0.0) });
        contacts
    }

    /// The most that a sphere's springs resisted if it may have had more than were noted, and otherwise 0. So too if it
    /// was still parting from a birth inside others.
    #[inline(always)]
    pub(super) fn load_if_full(&self, tag: u32) -> f32 {
        let place = (tag & PLACE_BITS) as usize;
        if matches!(self.partners.get(place), None | Some([.., NOBODY])) {
            return 0.0;
        }
        let strains = &self.strains[place];
        let [given, resisted] = [0, 1].map(|kind| strains.iter().map(|strain| strain[kind]).fold(0.0, f32::max));
        if given < resisted { resisted } else { 0.0 }
    }

    /// Asks for the notes that will be wanted soon after those of a sphere.
    #[inline(always)]
    pub(super) fn expect(&self, tag: u32) {
        let place = (tag & PLACE_BITS) as usize;
        prefetch(&self.partners, place + AHEAD, 2);
        prefetch(&self.strains, place + AHEAD, 2);
    }

    /// Finds what the springs between some spheres had given way to and resisted, or zeros. Their stretch is scaled and
    /// stored if it is asked for.
    #[inline(always)]
    pub(super) fn recall<S: Simd>(
        &self,
        simd: S,
        [first, second]: [Uint<Eight<S>>; 2],
        strains: &mut [[f32; 2]; 8],
        stretch: Option<(&mut [[f32; 8]; 3], f32)>,
    ) {
        if self.partners.is_empty() {
            return strains.fill([0.0; 2]);
        }
        let (first, second) = (self.places(first), self.places(second));
        let ahead = is_ahead(first, second, self.partners.len() - 1);
        let (owners, others) = (ahead.select(first, second).0.0.to_array(), ahead.select(second, first).0.0.to_array());
        // SAFETY: places are below the length.
        let find = inlined!(|owner: u32, other: u32| unsafe {
            uints(simd, self.partners.get_unchecked(owner as usize)).equals(other).0.bits()
        });
        let (mut springs, mut reversed) = ([0; 8], !ahead.0.bits());
        unrolled!(lane in [0, 1, 2, 3, 4, 5, 6, 7] {
            let (mut owner, mut bits) = (owners[lane], find(owners[lane], others[lane]));
            if self.any_behind && bits == 0 {
                (owner, bits, reversed) = (others[lane], find(others[lane], owners[lane]), reversed ^ 1 << lane);
            }
            springs[lane] = std::hint::select_unpredictable(bits != 0, 8 * owner as usize + bits.trailing_zeros() as usize, 0);
            // SAFETY: there are eight strains for each sphere that has partners.
            strains[lane] = unsafe { *self.strains.as_flattened().get_unchecked(springs[lane]) };
        });
        if let Some((stretch, scale)) = stretch.filter(|_| !self.stretches.is_empty()) {
            for (lane, &spring) in springs.iter().enumerate() {
                let scale = std::hint::select_unpredictable(reversed >> lane & 1 == 1, -scale, scale);
                (0..3).for_each(|axis| stretch[axis][lane] = self.stretches.as_flattened()[spring][axis] * scale);
            }
        }
    }

    /// Makes room for the notes of `spheres`, and gives each part's.
    pub(super) fn rewrite(
        &mut self,
        step: &Step,
        spheres: usize,
        part_len: usize,
    ) -> impl Iterator<Item = Notes<'_>> + Send {
        let len = if spheres == 0 { 0 } else { spheres + 1 };
        self.stiffness = step.stiffness;
        resize(&mut self.partners, len);
        resize(&mut self.strains, len);
        resize(&mut self.contacts, len);
        resize(&mut self.stretches, if step.has_friction { len } else { 0 });
        self.partners.iter_mut().take(1).for_each(|of_new| *of_new = [NOBODY; 8]);
        let springs = stretches(&mut self.strains, part_len).zip(stretches(&mut self.stretches, part_len));
        let spheres = stretches(&mut self.partners, part_len).zip(stretches(&mut self.contacts, part_len));
        spheres.zip(springs).map(|((partners, contacts), (strains, stretches))| Notes {
            partners,
            strains,
            stretches,
            contacts,
        })
    }

    /// Fits the substeps to the load, and the sweeps to the `pairs` that each sphere had.
    pub(super) fn adapt(&mut self, parts: &[Part], pairs: f32, broad: &Broad) {
        self.cell_radius = broad.cell_radius;
        self.any_behind = parts.iter().any(|part| part.load.any_behind);
        let sum = |of: fn(&Part) -> f32| parts.iter().map(of).sum::<f32>();
        let mean = sum(|part| part.load.total_strain) / sum(|part| part.load.springs).max(1.0);
        let greatest = parts.iter().map(|part| part.load.greatest_strain).fold(0.0, f32::max);
        // Strain falls with the square of the substeps.
        let needed = self.substeps as f32 * (mean / MEAN_STRAIN).max(greatest / GREATEST_STRAIN).sqrt();
        let is_calm = needed < 0.95 * (self.substeps - 1) as f32;
        (self.calm_steps, self.calm_need) =
            if is_calm { (self.calm_steps + 1, self.calm_need.max(needed)) } else { (0, 0.0) };
        if needed > self.substeps as f32 {
            self.substeps = (needed.ceil() as u32).min(2 * self.substeps).min(MOST_SUBSTEPS);
        } else if self.calm_steps >= PATIENCE {
            self.substeps = ((self.calm_need / 0.95).ceil() as u32).clamp(1, self.substeps - 1);
            (self.calm_steps, self.calm_need) = (0, 0.0);
        }

        if pairs > BUSY {
            self.travel_limit = (self.travel_limit.min(broad.mean_travel) * 0.7).max(0.25);
        } else if pairs < 0.7 * BUSY {
            self.travel_limit = (self.travel_limit * 1.2).min(1e9);
        }
    }
}
