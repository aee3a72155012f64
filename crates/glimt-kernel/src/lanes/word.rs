//! The primitive operations, listed once.

use crate::{Op, Type};

/// Hands the list to `$consumer`. An entry is the signature, the WGSL, and the sets of arguments
/// (as bits) that get a loop of their own when they are the same for every particle.
///
/// Each gives the same bits on every processor, which rules out fused multiply-add and estimates.
macro_rules! primitives {
    ($consumer:ident) => {
        $consumer! {
            add(a: Float, b: Float) -> Float = "$0 + $1", [1, 2];
            sub(a: Float, b: Float) -> Float = "$0 - $1", [1, 2];
            mul(a: Float, b: Float) -> Float = "$0 * $1", [1, 2];
            div(a: Float, b: Float) -> Float = "$0 / $1", [1, 2];
            min(a: Float, b: Float) -> Float = "select($1, $0, $0 < $1)", [1, 2];
            max(a: Float, b: Float) -> Float = "select($1, $0, $0 > $1)", [1, 2];
            neg(a: Float) -> Float = "-$0", [];
            abs(a: Float) -> Float = "abs($0)", [];
            sqrt(a: Float) -> Float = "sqrt($0)", [];
            floor(a: Float) -> Float = "floor($0)", [];
            less(a: Float, b: Float) -> Mask = "$0 < $1", [1, 2];
            at_most(a: Float, b: Float) -> Mask = "$0 <= $1", [1, 2];
            select(mask: Mask, a: Float, b: Float) -> Float = "select($2, $1, $0)", [2, 4, 6];
            both(a: Mask, b: Mask) -> Mask = "$0 & $1", [1, 2];
            either(a: Mask, b: Mask) -> Mask = "$0 | $1", [1, 2];
            not(a: Mask) -> Mask = "!$0", [];
            uint_add(a: Uint, b: Uint) -> Uint = "$0 + $1", [1, 2];
            uint_sub(a: Uint, b: Uint) -> Uint = "$0 - $1", [1, 2];
            uint_mul(a: Uint, b: Uint) -> Uint = "$0 * $1", [1, 2];
            uint_equal(a: Uint, b: Uint) -> Mask = "$0 == $1", [1, 2];
            uint_select(mask: Mask, a: Uint, b: Uint) -> Uint = "select($2, $1, $0)", [2, 4, 6];
            and(a: Uint, b: Uint) -> Uint = "$0 & $1", [1, 2];
            or(a: Uint, b: Uint) -> Uint = "$0 | $1", [1, 2];
            xor(a: Uint, b: Uint) -> Uint = "$0 ^ $1", [1, 2];
            shift_left(a: Uint, constant: Uint) -> Uint = "$0 << $1", [2];
            shift_right(a: Uint, constant: Uint) -> Uint = "$0 >> $1", [2];
            to_uint(a: Float) -> Uint = "u32(clamp($0, 0.0, 2147483520.0))", [];
            to_float(a: Uint) -> Float = "f32(bitcast<i32>($0))", [];
            to_bits(a: Float) -> Uint = "bitcast<u32>($0)", [];
            from_bits(a: Uint) -> Float = "bitcast<f32>($0)", [];
        }
    };
}
pub(crate) use primitives;

/// The largest float that fits an `i32`, where `to_uint` saturates.
pub(crate) const MAX_CONVERTIBLE: f32 = 2_147_483_520.0;

macro_rules! declare {
    ($($name:ident($($arg:ident: $ty:ident),+) -> $out:ident = $wgsl:literal, $uniform:tt;)+) => {
        $(#[doc = concat!("In WGSL, `", $wgsl, "`.")] fn $name($($arg: Self),+) -> Self;)+
    };
}

/// 32 bits for each of some particles: one number, a SIMD register, or a value being traced.
///
/// Write code with the typed wrappers such as [`Float`](crate::Float), not with these functions.
pub trait Word: Copy {
    /// Whether operations are recorded instead of computed.
    const TRACED: bool = false;

    /// A constant on the same lanes as `self`.
    fn constant(self, ty: Type, bits: u32) -> Self;

    /// False only if the mask is clear in every lane.
    fn may_be_set(_mask: Self) -> bool {
        true
    }

    /// Records a call of `op`. Only used where [`Self::TRACED`] holds.
    fn record(op: &'static Op, _arguments: &[Self]) -> Vec<Self> {
        unreachable!("{} is computed, not recorded", op.name())
    }

    primitives!(declare);
}
