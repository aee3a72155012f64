//! The flat ring.

use glimt_kernel::{Float, Mask, Vec3, units, when};

use super::cylinder::{Cylinder, cylinder_distance};
use super::sweep::{Hit, Ray, ball_span};
use super::{Draws, Geometry, around_y, flattened};

pub(super) struct Ring {
    pub inner: Float,
    pub outer: Float,
}

impl Geometry for Ring {
    fn extent(&self) -> Float {
        self.outer
    }

    fn sample(&self, draws: Draws, _: bool, margin: Float) -> Vec3 {
        let middle = (self.inner + self.outer) * 0.5;
        let (inner, outer) = ((self.inner + margin).min(middle), (self.outer - margin).max(middle));
        around_y((inner * inner).lerp(outer * outer, draws("depth")).max(0.0).sqrt(), draws("bearing"))
    }

    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask) {
        ([0.0, 1.0, 0.0].into(), point.y.lt(-tolerance))
    }

    fn distance(&self, point: Vec3) -> Option<Float> {
        Some(ring_distance(point, self.inner, self.outer).0)
    }

    fn nearest(&self, point: Vec3, _: Float) -> (Float, Vec3) {
        ring_distance(point, self.inner, self.outer)
    }

    /// A ring is not convex, so this sweeps the whole disc, and then looks for the rim of the hole.
    fn hit_from_outside(&self, ray: &Ray) -> Hit {
        let span = Cylinder { radius: self.outer, half_height: 0.0.into(), caps: true }.span(ray);
        let disc = ray.approach(span.is_ahead(), span.enter, |point| cylinder_distance(point, self.outer, 0.0.into()));
        let reached = disc.mask.select(disc.time, span.enter.clamp(0.0, 2.0));
        let over_hole = span.is_ahead() & flattened(ray.at(reached)).length().lt(self.inner);
        when(over_hole, disc, || {
            let rim =
                |earliest| ray.approach(true.into(), earliest, |point| ring_distance(point, self.inner, self.outer));
            let clear = ball_span(flattened(ray.start), flattened(ray.travel), (self.inner - ray.radius).max(0.0));
            // The near side of the rim is met before the clear middle of the hole, and the far side after.
            rim(reached).or_earlier(rim(clear.leave.max(reached)))
        })
    }
}

units! {
    pub(super) static UNITS;

    /// The distance, and the direction from the nearest point.
    fn ring_distance(point: Vec3; inner: Float, outer: Float) -> (Float, Vec3) {
        let (zero, one) = (inner.constant(0.0), inner.constant(1.0));
        let across = Vec3 { y: zero, ..point };
        let excess = across.length() - across.length().clamp(inner, outer);
        let offset = Vec3 { y: point.y, ..across.normalize_or(Vec3::new(one, zero, zero)) * excess };
        (offset.length(), offset.normalize_or(Vec3::new(zero, one, zero)))
    }
}
