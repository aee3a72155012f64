//! Normals, so that one piece of code serves any surface and is quick for a level one.

use glimt_kernel::{Float, Vec3, Word};

use super::SKIN;
use super::plane::Side;

/// The unit normal of a surface, towards the particle's side.
pub(crate) trait Normal<W: Word>: Copy {
    fn along(self, v: Vec3<W>) -> Float<W>;

    /// How large the terms of [`Self::along`] are.
    fn size_along(self, v: Vec3<W>) -> Float<W>;

    /// `v` plus `length` times the normal.
    fn raise(self, v: Vec3<W>, length: Float<W>) -> Vec3<W>;

    /// The [`SKIN`] at a point of a surface whose own coordinates reach `size`.
    #[inline(always)]
    fn skin(self, point: Vec3<W>, size: Float<W>) -> Float<W> {
        (self.size_along(point) + size) * SKIN
    }
}

impl<W: Word> Normal<W> for Vec3<W> {
    #[inline(always)]
    fn along(self, v: Self) -> Float<W> {
        v.dot(self)
    }

    #[inline(always)]
    fn size_along(self, v: Self) -> Float<W> {
        v.times(self).abs().sum()
    }

    #[inline(always)]
    fn raise(self, v: Self, length: Float<W>) -> Self {
        v + self * length
    }
}

/// The normal +y, whose products need no multiplying.
#[derive(Clone, Copy)]
pub(crate) struct Up;

impl<W: Word> Normal<W> for Up {
    #[inline(always)]
    fn along(self, v: Vec3<W>) -> Float<W> {
        v.y
    }

    #[inline(always)]
    fn size_along(self, v: Vec3<W>) -> Float<W> {
        v.y.abs()
    }

    #[inline(always)]
    fn raise(self, v: Vec3<W>, length: Float<W>) -> Vec3<W> {
        Vec3 { y: v.y + length, ..v }
    }
}

/// A plane's normal, turned to the side that a particle is on.
impl<W: Word, N: Normal<W>> Normal<W> for (N, Side<W>) {
    #[inline(always)]
    fn along(self, v: Vec3<W>) -> Float<W> {
        self.1.turn(self.0.along(v))
    }

    #[inline(always)]
    fn size_along(self, v: Vec3<W>) -> Float<W> {
        self.0.size_along(v)
    }

    #[inline(always)]
    fn raise(self, v: Vec3<W>, length: Float<W>) -> Vec3<W> {
        self.0.raise(v, self.1.turn(length))
    }
}
