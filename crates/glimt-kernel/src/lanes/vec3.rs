//! Three floats.

use std::ops::{Add, Mul, Neg, Sub};

use super::value::{Operand, Select, methods};
use crate::{Float, Mask, Traced, Word, math};

/// A point or direction for each particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the axes name themselves")]
pub struct Vec3<W = Traced> {
    pub x: Float<W>,
    pub y: Float<W>,
    pub z: Float<W>,
}

impl<W: Word> Vec3<W> {
    methods! {
        /// From components.
        fn new(x: Float<W>, y: Float<W>, z: Float<W>) -> Self { Self { x, y, z } }
        /// The same value on every axis.
        fn splat(value: Float<W>) -> Self { Self::new(value, value, value) }
        /// The components.
        fn to_array(self) -> [Float<W>; 3] { [self.x, self.y, self.z] }
        /// The magnitude of each component.
        fn abs(self) -> Self { Self::new(self.x.abs(), self.y.abs(), self.z.abs()) }
        /// The product component by component.
        fn times(self, other: Self) -> Self { Self::new(self.x * other.x, self.y * other.y, self.z * other.z) }
        /// The sum of the components.
        fn sum(self) -> Float<W> { self.x + self.y + self.z }
        /// The greatest component.
        fn max_element(self) -> Float<W> { self.x.max(self.y).max(self.z) }
        /// The dot product.
        fn dot(self, other: Self) -> Float<W> { math::dot(self, other) }
        /// The cross product.
        fn cross(self, other: Self) -> Self { math::cross(self, other) }
        /// The length.
        fn length(self) -> Float<W> { self.dot(self).sqrt() }
        /// The unit vector, or `fallback` where the length is too small to give a direction.
        fn normalize_or(self, fallback: Self) -> Self { math::normalize_or(self, fallback) }
        /// From `self` at `t` = 0 to `other` at 1.
        fn lerp(self, other: Self, t: Float<W>) -> Self { (other - self) * t + self }
    }
}

impl Vec3 {
    /// Applies `f` to each component.
    pub fn map(self, f: impl FnMut(Float) -> Float) -> Self {
        self.to_array().map(f).into()
    }

    /// Applies `f` to each pair of components.
    pub fn zip(self, other: Self, mut f: impl FnMut(Float, Float) -> Float) -> Self {
        Self::new(f(self.x, other.x), f(self.y, other.y), f(self.z, other.z))
    }
}

impl<T: Into<Float>> From<[T; 3]> for Vec3 {
    fn from(components: [T; 3]) -> Self {
        let [x, y, z] = components.map(Into::into);
        Self { x, y, z }
    }
}

impl<W: Word> Add for Vec3<W> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<W: Word> Sub for Vec3<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<W: Word, R: Operand<Float<W>>> Mul<R> for Vec3<W> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        self.times(Self::splat(factor.beside(self.x)))
    }
}

impl<W: Word> Neg for Vec3<W> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<W: Word> Select<W> for Vec3<W> {
    #[inline(always)]
    fn select_where(self, mask: Mask<W>, other: Self) -> Self {
        Self::new(mask.select(self.x, other.x), mask.select(self.y, other.y), mask.select(self.z, other.z))
    }
}
