//! The point.

use glimt_kernel::{Float, Mask, Vec3};

use super::Geometry;

pub(super) struct Point;

impl Geometry for Point {
    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask) {
        // A particle at the point itself is only off it by rounding, which is no direction.
        (point.length().gt(tolerance).select(point, [0.0; 3].into()), false.into())
    }
}
