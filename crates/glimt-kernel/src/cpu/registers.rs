//! The primitives on SIMD registers.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};

use crate::lanes::word::MAX_CONVERTIBLE;
use crate::{Float, Type, Word};

/// x86's `min` and `max` return the second operand on NaN and on equal zeros, as ours must.
const NATIVE_MIN_MAX: bool = cfg!(target_arch = "x86_64");

macro_rules! define {
    ($($name:ident($($arg:ident),+) = $value:expr;)+) => {
        $(#[inline(always)] fn $name($($arg: Self),+) -> Self { $value })+
    };
}

macro_rules! register {
    ($(#[$meta:meta])* $name:ident: $uints:ty, $floats:ty, $ints:ty, $masks:ty) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        pub struct $name<S: Simd>(pub $uints);

        impl<S: Simd> $name<S> {
            /// How many lanes.
            pub const LEN: usize = <$uints>::LEN;

            /// The same number in every lane.
            #[inline(always)]
            pub fn splat(simd: S, value: f32) -> Float<Self> {
                Float(Self(<$uints>::splat(simd, value.to_bits())))
            }

            /// The first [`Self::LEN`] numbers of a slice.
            #[inline(always)]
            pub fn read(simd: S, from: &[f32]) -> Float<Self> {
                Float(Self::of_float(<$floats>::from_slice(simd, &from[..Self::LEN])))
            }

            /// Overwrites the first [`Self::LEN`] numbers of a slice.
            #[inline(always)]
            pub fn write(self, to: &mut [f32]) {
                self.float().store_slice(&mut to[..Self::LEN]);
            }

            /// # Safety
            /// `from` has room for [`Self::LEN`] words.
            #[inline(always)]
            pub unsafe fn load(simd: S, from: *const u32) -> Self {
                // SAFETY: see above.
                Self(<$uints>::from_slice(simd, unsafe { std::slice::from_raw_parts(from, Self::LEN) }))
            }

            /// # Safety
            /// `to` has room for [`Self::LEN`] words.
            #[inline(always)]
            pub unsafe fn store(self, to: *mut u32) {
                // SAFETY: see above.
                self.0.store_slice(unsafe { std::slice::from_raw_parts_mut(to, Self::LEN) });
            }

            /// A bit for each lane of a mask, from the lowest.
            #[inline(always)]
            pub fn bits(self) -> u32 {
                self.mask().to_bitmask() as u32
            }

            /// The lanes as floats.
            #[inline(always)]
            pub fn float(self) -> $floats {
                self.0.bitcast()
            }

            /// The inverse of [`Self::float`].
            #[inline(always)]
            pub fn of_float(value: $floats) -> Self {
                Self(value.bitcast())
            }

            #[inline(always)]
            pub(crate) fn mask(self) -> $masks {
                <$masks>::from_vector(self.0.bitcast())
            }

            #[inline(always)]
            fn of_mask(mask: $masks) -> Self {
                Self(mask.to_vector().bitcast())
            }
        }

        impl<S: Simd> Word for $name<S> {
            #[inline(always)]
            fn constant(self, _: Type, bits: u32) -> Self {
                Self(<$uints>::splat(self.0.token(), bits))
            }

            #[inline(always)]
            fn may_be_set(mask: Self) -> bool {
                mask.mask().any_true()
            }

            define! {
                add(a, b) = Self::of_float(a.float() + b.float());
                sub(a, b) = Self::of_float(a.float() - b.float());
                mul(a, b) = Self::of_float(a.float() * b.float());
                div(a, b) = Self::of_float(a.float() / b.float());
                min(a, b) = match NATIVE_MIN_MAX {
                    true => Self::of_float(a.float().min(b.float())),
                    false => Self::select(Self::less(a, b), a, b),
                };
                max(a, b) = match NATIVE_MIN_MAX {
                    true => Self::of_float(a.float().max(b.float())),
                    false => Self::select(Self::less(b, a), a, b),
                };
                neg(a) = Self::of_float(-a.float());
                abs(a) = Self::of_float(a.float().abs());
                sqrt(a) = Self::of_float(a.float().sqrt());
                floor(a) = Self::of_float(a.float().floor());
                less(a, b) = Self::of_mask(a.float().simd_lt(b.float()));
                at_most(a, b) = Self::of_mask(a.float().simd_le(b.float()));
                select(mask, a, b) = Self::of_float(mask.mask().select(a.float(), b.float()));
                both(a, b) = Self(a.0 & b.0);
                either(a, b) = Self(a.0 | b.0);
                not(a) = Self(!a.0);
                uint_add(a, b) = Self(a.0 + b.0);
                uint_sub(a, b) = Self(a.0 - b.0);
                uint_mul(a, b) = Self(a.0 * b.0);
                uint_equal(a, b) = Self::of_mask(a.0.simd_eq(b.0));
                uint_select(mask, a, b) = Self::select(mask, a, b);
                and(a, b) = Self(a.0 & b.0);
                or(a, b) = Self(a.0 | b.0);
                xor(a, b) = Self(a.0 ^ b.0);
                shift_left(a, by) = Self(a.0 << (by.0[0] & 31));
                shift_right(a, by) = Self(a.0 >> (by.0[0] & 31));
                to_uint(a) = {
                    let positive = Self::max(a, a.constant(Type::Float, 0));
                    let limited = Self::min(positive, a.constant(Type::Float, MAX_CONVERTIBLE.to_bits()));
                    Self(limited.float().to_int::<$ints>().bitcast())
                };
                to_float(a) = Self::of_float(a.0.bitcast::<$ints>().to_float());
                to_bits(a) = a;
                from_bits(a) = a;
            }
        }
    };
}

register! {
    /// A [`Word`] as wide as the instruction set allows.
    Lanes: S::u32s, S::f32s, S::i32s, S::mask32s
}

register! {
    /// A [`Word`] of eight lanes on every instruction set, for sums across lanes that must not depend on it.
    Eight: u32x8<S>, f32x8<S>, i32x8<S>, mask32x8<S>
}
