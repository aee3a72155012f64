//! The loop that runs a unit over a block.

use fearless_simd::prelude::*;

use super::isa::{Token, for_each_tier};
use crate::ir::op::{MAX_OPERANDS, Unit};
use crate::{LINE, Lanes, Sink, Source, Type};

/// What an instruction works on.
pub(crate) struct Frame {
    /// The address of each slot's column.
    pub slots: *mut *mut u32,
    pub scalars: *const u32,
}

/// Runs over `len` particles, rounded up to whole vectors. `operands` holds a slot or scalar index for
/// each argument, then a slot for each result.
pub(crate) type Loop = unsafe fn(frame: &Frame, operands: *const u32, len: usize);

/// An operation's loops for one choice of uniform arguments.
#[doc(hidden)]
pub struct Variant {
    /// A bit for each argument that is read from the scalars.
    pub(crate) uniform: u64,
    pub(crate) loops: [Loop; 3],
}

impl Variant {
    /// The loops of `U` that take the arguments in `UNIFORM` as scalars.
    pub const fn new<U: Unit, const UNIFORM: u64>() -> Self {
        Self { uniform: UNIFORM, loops: for_each_tier!(run, U, UNIFORM) }
    }
}

/// Walks the operands at one offset in the block. Once inlined, `next` is a constant at every use.
struct Cursor<'a, S, const UNIFORM: u64> {
    simd: S,
    columns: &'a [*mut u32; MAX_OPERANDS],
    scalars: &'a [u32; MAX_OPERANDS],
    offset: usize,
    next: usize,
}

impl<S: Simd, const UNIFORM: u64> Source<Lanes<S>> for Cursor<'_, S, UNIFORM> {
    #[inline(always)]
    fn take(&mut self, _: Type) -> Lanes<S> {
        let index = self.next;
        self.next += 1;
        if UNIFORM >> index & 1 == 1 {
            return Lanes(S::u32s::splat(self.simd, self.scalars[index]));
        }
        // SAFETY: `run` keeps the offset inside the column.
        unsafe { Lanes::load(self.simd, self.columns[index].add(self.offset)) }
    }
}

impl<S: Simd, const UNIFORM: u64> Sink<Lanes<S>> for Cursor<'_, S, UNIFORM> {
    #[inline(always)]
    fn put(&mut self, word: Lanes<S>) {
        // SAFETY: `run` keeps the offset inside the column.
        unsafe { word.store(self.columns[self.next].add(self.offset)) };
        self.next += 1;
    }
}

/// A loop over operands that is certain to be unrolled, so that each stays in a register.
macro_rules! unrolled {
    ($index:ident < $len:expr => $body:block) => {
        unrolled!($index, $len, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19
            20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
            40 41 42 43 44 45 46 47)
    };
    ($index:ident, $len:expr, $body:block, $($number:literal)+) => {{
        const { assert!([$($number),+].len() == MAX_OPERANDS) };
        $(if const { $number < $len } {
            let $index: usize = $number;
            $body
        })+
    }};
}

/// # Safety
/// The processor has `S`, the operands index the frame, and each column holds `len` words rounded up
/// to a line.
unsafe fn run<S: Token, U: Unit, const UNIFORM: u64>(frame: &Frame, operands: *const u32, len: usize) {
    // SAFETY: see above.
    let simd = unsafe { S::assume() };
    simd.vectorize(
        #[inline(always)]
        move || {
            let mut columns = [std::ptr::null_mut(); MAX_OPERANDS];
            let mut scalars = [0; MAX_OPERANDS];
            unrolled!(index < U::INPUTS + U::OUTPUTS => {
                // SAFETY: see above.
                unsafe {
                    let operand = *operands.add(index) as usize;
                    match UNIFORM >> index & 1 {
                        1 => scalars[index] = *frame.scalars.add(operand),
                        _ => columns[index] = *frame.slots.add(operand),
                    }
                }
            });
            let (columns, scalars) = (&columns, &scalars);
            let mut offset = 0;
            while offset < len {
                for offset in (offset..).step_by(Lanes::<S>::LEN).take(LINE / Lanes::<S>::LEN) {
                    let cursor = |next| Cursor::<S, UNIFORM> { simd, columns, scalars, offset, next };
                    U::compute(&mut cursor(0), &mut cursor(U::INPUTS));
                }
                offset += LINE;
            }
        },
    );
}
