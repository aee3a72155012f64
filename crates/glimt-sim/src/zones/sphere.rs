//! The ball.

use glimt_kernel::{Float, Mask, Vec3};

use super::sweep::{Hit, Ray, ball_exit, ball_span};
use super::{Draws, Geometry, direction_about_y, limited};

pub(super) struct Sphere {
    pub radius: Float,
}

fn outward(point: Vec3) -> Vec3 {
    point.normalize_or([0.0, 1.0, 0.0].into())
}

impl Geometry for Sphere {
    fn extent(&self) -> Float {
        self.radius
    }

    fn sample(&self, draws: Draws, surface: bool, margin: Float) -> Vec3 {
        // The greatest of three draws is distributed like the cube root of one.
        let depth = || Vec3::from(["depth 1", "depth 2", "depth 3"].map(draws)).max_element();
        let distance = if surface { self.radius } else { (self.radius - margin).max(0.0) * depth() };
        direction_about_y(draws("height") * 2.0 - 1.0, draws("bearing")) * distance
    }

    fn contains(&self, point: Vec3, growth: Float, _: Float) -> Mask {
        let radius = self.radius + growth;
        point.dot(point).le(radius * radius)
    }

    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask) {
        (point, point.length().lt(self.radius - tolerance))
    }

    fn distance(&self, point: Vec3) -> Option<Float> {
        Some(point.length() - self.radius)
    }

    fn nearest(&self, point: Vec3, _: Float) -> (Float, Vec3) {
        (point.length() - self.radius, outward(point))
    }

    fn hit_from_outside(&self, ray: &Ray) -> Hit {
        let span = ball_span(ray.start, ray.travel, self.radius + ray.radius);
        let time = span.enter.clamp(0.0, 2.0);
        let normal = outward(ray.at(time));
        Hit { mask: span.is_ahead() & time.le(1.0) & normal.dot(ray.travel).lt(0.0), time, normal }
    }

    fn hit_from_inside(&self, ray: &Ray) -> Hit {
        let time = ball_exit(ray.start, ray.travel, self.radius - ray.radius);
        Hit::leaving(time, -outward(ray.at(time.clamp(0.0, 1.0))))
    }

    fn confine(&self, point: Vec3, margin: Float) -> Option<Vec3> {
        Some(limited(point, self.radius - margin))
    }
}
