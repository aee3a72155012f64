//! Typed values with operators.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use crate::{Traced, Type, Word};

/// An `f32` for each particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Float<W = Traced>(pub W);

/// A `u32` for each particle. Arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uint<W = Traced>(pub W);

/// A `bool` for each particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mask<W = Traced>(pub W);

/// A value of the type `T`, or a literal that stands for one.
pub trait Operand<T> {
    /// The value on the same lanes as `other`.
    fn beside(self, other: T) -> T;
}

impl<T> Operand<T> for T {
    #[inline(always)]
    fn beside(self, _: T) -> T {
        self
    }
}

impl<W: Word> Operand<Float<W>> for f32 {
    #[inline(always)]
    fn beside(self, other: Float<W>) -> Float<W> {
        Float(other.0.constant(Type::Float, self.to_bits()))
    }
}

impl<W: Word> Operand<Uint<W>> for u32 {
    #[inline(always)]
    fn beside(self, other: Uint<W>) -> Uint<W> {
        Uint(other.0.constant(Type::Uint, self))
    }
}

macro_rules! operators {
    ($ty:ident: $($operator:ident $method:ident $primitive:ident),+) => {
        $(impl<W: Word, R: Operand<Self>> $operator<R> for $ty<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: R) -> Self {
                Self(W::$primitive(self.0, other.beside(self).0))
            }
        })+
    };
}
operators!(Float: Add add add, Sub sub sub, Mul mul mul, Div div div);
operators!(Uint: Add add uint_add, Sub sub uint_sub, Mul mul uint_mul);

macro_rules! bitwise {
    ($ty:ident: $($operator:ident<$right:ty> $method:ident $primitive:ident),+) => {$(
        impl<W: Word> $operator<$right> for $ty<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: $right) -> Self {
                Self(W::$primitive(self.0, other.beside(self).0))
            }
        }
    )+};
}
bitwise!(Uint: BitAnd<Self> bitand and, BitOr<Self> bitor or, BitXor<Self> bitxor xor);
bitwise!(Uint: BitAnd<u32> bitand and, BitOr<u32> bitor or, BitXor<u32> bitxor xor);
bitwise!(Uint: Shl<u32> shl shift_left, Shr<u32> shr shift_right);
bitwise!(Mask: BitAnd<Self> bitand both, BitOr<Self> bitor either);

macro_rules! literal_first {
    ($($operator:ident $method:ident),+) => {$(
        impl<W: Word> $operator<Float<W>> for f32 {
            type Output = Float<W>;

            #[inline(always)]
            fn $method(self, other: Float<W>) -> Float<W> {
                self.beside(other).$method(other)
            }
        }
    )+};
}
literal_first!(Sub sub, Div div);

impl<W: Word> Neg for Float<W> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(W::neg(self.0))
    }
}

impl<W: Word> Not for Mask<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(W::not(self.0))
    }
}

/// Defines methods that are always inlined, as they must be to inherit the caller's instruction set.
macro_rules! methods {
    ($(#[doc = $doc:literal] fn $name:ident($($parameters:tt)*) -> $out:ty $body:block)+) => {
        $(#[doc = $doc] #[inline(always)] pub fn $name($($parameters)*) -> $out $body)+
    };
}
pub(crate) use methods;

impl<W: Word> Float<W> {
    methods! {
        /// The constant `value` on the same lanes.
        fn constant(self, value: f32) -> Self { value.beside(self) }
        /// The magnitude.
        fn abs(self) -> Self { Self(W::abs(self.0)) }
        /// The square root.
        fn sqrt(self) -> Self { Self(W::sqrt(self.0)) }
        /// The whole number at or below.
        fn floor(self) -> Self { Self(W::floor(self.0)) }
        /// The lesser, or `other` if either is NaN.
        fn min(self, other: impl Operand<Self>) -> Self { Self(W::min(self.0, other.beside(self).0)) }
        /// The greater, or `other` if either is NaN.
        fn max(self, other: impl Operand<Self>) -> Self { Self(W::max(self.0, other.beside(self).0)) }
        /// Limited to a range. NaN becomes `low`.
        fn clamp(self, low: impl Operand<Self>, high: impl Operand<Self>) -> Self { self.max(low).min(high) }
        /// From `self` at `t` = 0 to `other` at 1.
        fn lerp(self, other: Self, t: Self) -> Self { (other - self) * t + self }
        /// `self < other`.
        fn lt(self, other: impl Operand<Self>) -> Mask<W> { Mask(W::less(self.0, other.beside(self).0)) }
        /// `self <= other`.
        fn le(self, other: impl Operand<Self>) -> Mask<W> { Mask(W::at_most(self.0, other.beside(self).0)) }
        /// `self > other`.
        fn gt(self, other: impl Operand<Self>) -> Mask<W> { other.beside(self).lt(self) }
        /// `self >= other`.
        fn ge(self, other: impl Operand<Self>) -> Mask<W> { other.beside(self).le(self) }
        /// -1 below zero, otherwise 1.
        fn sign(self) -> Self { self.lt(0.0).select(self.constant(-1.0), self.constant(1.0)) }
        /// Rounded towards zero and limited to 0..2^31. NaN becomes 0.
        fn to_uint(self) -> Uint<W> { Uint(W::to_uint(self.0)) }
        /// The IEEE 754 encoding.
        fn to_bits(self) -> Uint<W> { Uint(W::to_bits(self.0)) }
    }
}

impl<W: Word> Uint<W> {
    methods! {
        /// `self == other`.
        fn equals(self, other: impl Operand<Self>) -> Mask<W> {
            Mask(W::uint_equal(self.0, other.beside(self).0))
        }
        /// The nearest float. Values from 2^31 count as negative.
        fn to_float(self) -> Float<W> { Float(W::to_float(self.0)) }
        /// The float that these bits encode.
        fn bits_as_float(self) -> Float<W> { Float(W::from_bits(self.0)) }
    }
}

/// Something that [`Mask::select`] can choose between.
pub trait Select<W> {
    /// `self` where the mask is set, and `otherwise` elsewhere.
    fn select_where(self, mask: Mask<W>, otherwise: Self) -> Self;
}

impl<W: Word> Select<W> for Float<W> {
    #[inline(always)]
    fn select_where(self, mask: Mask<W>, otherwise: Self) -> Self {
        Self(W::select(mask.0, self.0, otherwise.0))
    }
}

impl<W: Word> Select<W> for Uint<W> {
    #[inline(always)]
    fn select_where(self, mask: Mask<W>, otherwise: Self) -> Self {
        Self(W::uint_select(mask.0, self.0, otherwise.0))
    }
}

impl<W: Word> Select<W> for Mask<W> {
    #[inline(always)]
    fn select_where(self, mask: Mask<W>, otherwise: Self) -> Self {
        (mask & self) | (!mask & otherwise)
    }
}

impl<W: Word> Mask<W> {
    /// Lets a unit skip work that none of its lanes needs. Which lanes run together is not fixed, and while
    /// tracing this is always true, so the result must be the same whichever way the branch goes.
    #[inline(always)]
    pub fn may_be_set(self) -> bool {
        W::may_be_set(self.0)
    }

    /// `then` where set, `otherwise` elsewhere. Both are always computed, so guard every division.
    #[inline(always)]
    pub fn select<T: Select<W>>(self, then: T, otherwise: T) -> T {
        then.select_where(self, otherwise)
    }
}
