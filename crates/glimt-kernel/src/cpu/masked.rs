//! Moves particles into and out of a region.

use fearless_simd::prelude::*;

use super::code::{STRIP, Slot};
use super::isa::{Token, for_each_tier};
use crate::{Isa, LINE, Lanes, Word};

/// Room that [`Scanner::scan`] needs after the last index.
pub(super) const INDEX_SLACK: usize = 64;

/// The loops over masks for one instruction set.
#[derive(Clone, Copy)]
pub(super) struct Scanner {
    /// Counts the set lanes among the first `len`. If there are at most `limit`, writes their indices,
    /// and repeats the last to fill a line.
    pub scan: unsafe fn(mask: *const u32, len: usize, limit: usize, indices: *mut u32) -> usize,
    /// Copies `from` to `to` where the mask is set.
    pub blend: unsafe fn(mask: *const u32, from: *const u32, to: *mut u32, len: usize),
}

impl Scanner {
    pub fn new(isa: Isa) -> Self {
        fn of<S: Token>() -> Scanner {
            Scanner { scan: scan::<S>, blend: blend::<S> }
        }
        for_each_tier!(of)[isa.tier()]()
    }
}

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
                let mut words = [0u64; STRIP / 64];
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
                    for extra in 0..LINE {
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
                for at in (0..len.next_multiple_of(LINE)).step_by(Lanes::<S>::LEN) {
                    let (then, otherwise) = (Lanes::load(simd, from.add(at)), Lanes::load(simd, to.add(at)));
                    let change = Word::and(Word::xor(then, otherwise), Lanes::load(simd, mask.add(at)));
                    Word::xor(otherwise, change).store(to.add(at));
                }
            },
        );
    }
}

/// Moves words between pairs of columns: `move_one(from, to, index, lane)` for each of `indices`, whose
/// number is a multiple of four. Taking several columns at once saves loading the indices for each.
#[inline(always)]
pub(super) fn for_each_word(
    indices: &[u32],
    pairs: &[(Slot, Slot)],
    column: impl Fn(Slot) -> *mut u32,
    move_one: impl Fn(*mut u32, *mut u32, usize, usize),
) {
    #[inline(always)]
    fn some<const N: usize>(
        indices: &[u32],
        columns: [[*mut u32; 2]; N],
        move_one: impl Fn(*mut u32, *mut u32, usize, usize),
    ) {
        for (chunk, indices) in indices.as_chunks::<4>().0.iter().enumerate() {
            for (lane, &index) in indices.iter().enumerate() {
                columns.iter().for_each(|&[from, to]| move_one(from, to, index as usize, chunk * 4 + lane));
            }
        }
    }
    let columns = |(from, to)| [column(from), column(to)];
    let mut pairs = pairs;
    loop {
        match *pairs {
            [] => return,
            [a] => return some(indices, [columns(a)], &move_one),
            [a, b] => return some(indices, [columns(a), columns(b)], &move_one),
            [a, b, c, d] => return some(indices, [columns(a), columns(b), columns(c), columns(d)], &move_one),
            [a, b, c, ref rest @ ..] => {
                some(indices, [columns(a), columns(b), columns(c)], &move_one);
                pairs = rest;
            }
        }
    }
}
