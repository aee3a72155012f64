//! Moves particles into and out of a region.

use fearless_simd::prelude::*;

use super::isa::{Token, for_each_tier};
use super::simd::Lanes;
use crate::{Isa, Word};

/// Room that [`Scanner::scan`] needs after the last index.
pub(super) const INDEX_SLACK: usize = 64;

/// The loops over masks for one instruction set.
#[derive(Clone, Copy)]
pub(super) struct Scanner {
    /// Counts the set lanes among the first `len`. If there are at most `limit`, writes their indices,
    /// and repeats the last to fill a vector.
    pub scan: unsafe fn(mask: *const u32, len: usize, limit: usize, indices: *mut u32) -> usize,
    /// Copies `from` to `to` where the mask is set.
    pub blend: unsafe fn(mask: *const u32, from: *const u32, to: *mut u32, len: usize),
    pub lanes: usize,
}

impl Scanner {
    pub fn new(isa: Isa) -> Self {
        fn of<S: Token>() -> Scanner {
            Scanner { scan: scan::<S>, blend: blend::<S>, lanes: Lanes::<S>::LEN }
        }
        for_each_tier!(of)[isa.tier()]()
    }
}

/// The longest block, in lanes.
pub(super) const MAX_BLOCK: usize = 2048;

/// # Safety
/// The processor has `S`, `mask` holds `len` words rounded up to a line, and `indices` holds
/// `len + INDEX_SLACK`.
unsafe fn scan<S: Token>(mask: *const u32, len: usize, limit: usize, indices: *mut u32) -> usize {
    // SAFETY: see above.
    unsafe {
        let simd = S::assume();
        simd.vectorize(
            #[inline(always)]
            move || {
                let lanes = Lanes::<S>::LEN;
                let mut words = [0u64; MAX_BLOCK / 64];
                let words = &mut words[..len.div_ceil(64)];
                let mut count = 0;
                for (word, start) in words.iter_mut().zip((0..).step_by(64)) {
                    let bits = |offset| Lanes::load(simd, mask.add(start + offset)).mask().to_bitmask() << offset;
                    let left = len - start;
                    if left >= 64 {
                        for vector in 0..64 / lanes {
                            *word |= bits(vector * lanes);
                        }
                    } else {
                        for vector in 0..left.div_ceil(lanes) {
                            *word |= bits(vector * lanes);
                        }
                        *word &= (1 << left) - 1;
                    }
                    count += word.count_ones() as usize;
                }
                if count > 0 && count <= limit {
                    write_indices(words, indices);
                    let last = *indices.add(count - 1);
                    for extra in 0..lanes {
                        *indices.add(count + extra) = last;
                    }
                }
                count
            },
        )
    }
}

/// Writes four at a time whether or not there are that many, as a branch for each bit would be
/// mispredicted (Langdale and Lemire, "Parsing gigabytes of JSON per second").
#[inline(always)]
unsafe fn write_indices(words: &[u64], mut indices: *mut u32) {
    for (&(mut word), start) in words.iter().zip((0..).step_by(64)) {
        // SAFETY: at most four are written past the last, into the slack.
        unsafe {
            let mut next = indices;
            indices = indices.add(word.count_ones() as usize);
            loop {
                for _ in 0..4 {
                    *next = start + word.trailing_zeros();
                    next = next.add(1);
                    word &= word.wrapping_sub(1);
                }
                if word == 0 {
                    break;
                }
            }
        }
    }
}

/// # Safety
/// The processor has `S`, and each column holds `len` words rounded up to a line.
unsafe fn blend<S: Token>(mask: *const u32, from: *const u32, to: *mut u32, len: usize) {
    // SAFETY: see above.
    unsafe {
        let simd = S::assume();
        simd.vectorize(
            #[inline(always)]
            move || {
                for at in (0..len).step_by(Lanes::<S>::LEN) {
                    let (then, otherwise) = (Lanes::load(simd, from.add(at)), Lanes::load(simd, to.add(at)));
                    Word::select(Lanes::load(simd, mask.add(at)), then, otherwise).store(to.add(at));
                }
            },
        );
    }
}

/// Packs the lanes at `indices`, whose number is a multiple of four.
///
/// # Safety
/// Every index lies in `from`, and `to` has room for them all.
#[inline(always)]
pub(super) unsafe fn gather(indices: &[u32], from: *const u32, to: *mut u32) {
    for (chunk, indices) in indices.as_chunks::<4>().0.iter().enumerate() {
        for (lane, &index) in indices.iter().enumerate() {
            // SAFETY: see above.
            unsafe { *to.add(chunk * 4 + lane) = *from.add(index as usize) };
        }
    }
}

/// The inverse of [`gather`].
///
/// # Safety
/// Every index lies in `to`, and `from` has a word for each.
#[inline(always)]
pub(super) unsafe fn scatter(indices: &[u32], from: *const u32, to: *mut u32) {
    for (chunk, indices) in indices.as_chunks::<4>().0.iter().enumerate() {
        for (lane, &index) in indices.iter().enumerate() {
            // SAFETY: see above.
            unsafe { *to.add(index as usize) = *from.add(chunk * 4 + lane) };
        }
    }
}
