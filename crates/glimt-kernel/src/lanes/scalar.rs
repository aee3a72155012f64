//! One lane. It folds constants, and defines the result that every instruction set must give.

use super::word::{MAX_CONVERTIBLE, Word};
use crate::Type;

fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

fn mask(set: bool) -> u32 {
    if set { u32::MAX } else { 0 }
}

macro_rules! define {
    ($($name:ident($($arg:ident),+) = $value:expr;)+) => {
        $(#[inline] fn $name($($arg: Self),+) -> Self { $value })+
    };
}

impl Word for u32 {
    #[inline]
    fn constant(self, _: Type, bits: u32) -> Self {
        bits
    }

    #[inline]
    fn may_be_set(mask: Self) -> bool {
        mask != 0
    }

    define! {
        add(a, b) = (float(a) + float(b)).to_bits();
        sub(a, b) = (float(a) - float(b)).to_bits();
        mul(a, b) = (float(a) * float(b)).to_bits();
        div(a, b) = (float(a) / float(b)).to_bits();
        min(a, b) = if float(a) < float(b) { a } else { b };
        max(a, b) = if float(a) > float(b) { a } else { b };
        neg(a) = (-float(a)).to_bits();
        abs(a) = float(a).abs().to_bits();
        sqrt(a) = float(a).sqrt().to_bits();
        floor(a) = float(a).floor().to_bits();
        less(a, b) = mask(float(a) < float(b));
        at_most(a, b) = mask(float(a) <= float(b));
        select(mask, a, b) = if mask != 0 { a } else { b };
        both(a, b) = a & b;
        either(a, b) = a | b;
        not(a) = !a;
        uint_add(a, b) = a.wrapping_add(b);
        uint_sub(a, b) = a.wrapping_sub(b);
        uint_mul(a, b) = a.wrapping_mul(b);
        uint_equal(a, b) = mask(a == b);
        uint_select(mask, a, b) = if mask != 0 { a } else { b };
        and(a, b) = a & b;
        or(a, b) = a | b;
        xor(a, b) = a ^ b;
        shift_left(a, by) = a.wrapping_shl(by);
        shift_right(a, by) = a.wrapping_shr(by);
        to_uint(a) = (float(a) as u32).clamp(0, MAX_CONVERTIBLE as u32);
        to_float(a) = (a as i32 as f32).to_bits();
        to_bits(a) = a;
        from_bits(a) = a;
    }
}
