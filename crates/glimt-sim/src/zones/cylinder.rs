//! The cylinder.

use glimt_kernel::{Float, Mask, Vec3, units};

use super::sweep::{Hit, Ray, Span, ball_exit, ball_span, slab_exit, slab_span};
use super::{Draws, Geometry, along_y, around_y, flattened, limited};

pub(super) struct Cylinder {
    pub radius: Float,
    pub half_height: Float,
    /// Surface samples use the caps.
    pub caps: bool,
}

impl Cylinder {
    /// When the ray is within the cylinder grown by its radius, edges left sharp.
    pub fn span(&self, ray: &Ray) -> Span {
        let wall = ball_span(flattened(ray.start), flattened(ray.travel), self.radius + ray.radius);
        wall.within(slab_span(ray.start.y, ray.travel.y, self.half_height + ray.radius))
    }
}

impl Geometry for Cylinder {
    fn extent(&self) -> Float {
        self.radius.max(self.half_height)
    }

    fn sample(&self, draws: Draws, surface: bool, margin: Float) -> Vec3 {
        let height = draws("height") * 2.0 - 1.0;
        let (mut y, mut distance) = (height * (self.half_height - margin), self.radius);
        if !surface {
            distance = (self.radius - margin).max(0.0) * draws("depth").sqrt();
        } else if self.caps {
            // The caps and the wall have areas in the ratio of the radius to the height.
            let on_cap = (draws("face") * (self.half_height * 2.0 + self.radius)).lt(self.radius);
            y = on_cap.select(height.sign() * self.half_height, y);
            distance = on_cap.select(self.radius * draws("depth").sqrt(), distance);
        }
        Vec3 { y, ..around_y(distance, draws("bearing")) }
    }

    fn contains(&self, point: Vec3, growth: Float, cap_growth: Float) -> Mask {
        let (across, radius) = (flattened(point), self.radius + growth);
        point.y.abs().le(self.half_height + cap_growth) & across.dot(across).le(radius * radius)
    }

    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask) {
        let (at_cap, across) = (point.y.abs().ge(self.half_height - tolerance), flattened(point));
        // On the axis it is only off by rounding, which is no direction.
        let outward = across.length().gt(tolerance).select(across, [0.0; 3].into());
        (at_cap.select(along_y(point.y.sign()), outward), !at_cap & across.length().lt(self.radius - tolerance))
    }

    fn distance(&self, point: Vec3) -> Option<Float> {
        Some(cylinder_distance(point, self.radius, self.half_height).0)
    }

    fn nearest(&self, point: Vec3, _: Float) -> (Float, Vec3) {
        cylinder_distance(point, self.radius, self.half_height)
    }

    fn inner_walls(&self, point: Vec3) -> Vec<(Float, Vec3)> {
        let wall = (self.radius - flattened(point).length(), -flattened(point).normalize_or([1.0, 0.0, 0.0].into()));
        vec![wall, (self.half_height - point.y.abs(), along_y(-point.y.sign()))]
    }

    fn hit_from_outside(&self, ray: &Ray) -> Hit {
        let span = self.span(ray);
        ray.approach(span.is_ahead(), span.enter, |point| cylinder_distance(point, self.radius, self.half_height))
    }

    fn hit_from_inside(&self, ray: &Ray) -> Hit {
        let wall = ball_exit(flattened(ray.start), flattened(ray.travel), self.radius - ray.radius);
        let inward = -flattened(ray.at(wall.clamp(0.0, 1.0))).normalize_or([1.0, 0.0, 0.0].into());
        let cap = slab_exit(ray.start.y, ray.travel.y, self.half_height - ray.radius);
        Hit::leaving(wall, inward).or_earlier(Hit::leaving(cap, along_y(-ray.travel.y.sign())))
    }

    fn confine(&self, point: Vec3, margin: Float) -> Option<Vec3> {
        Some(Vec3 { y: point.y, ..limited(flattened(point), self.radius - margin) })
    }
}

units! {
    pub(super) static UNITS;

    /// The signed distance, and the outward normal at the nearest point.
    pub(super) fn cylinder_distance(point: Vec3; radius: Float, half_height: Float) -> (Float, Vec3) {
        let zero = radius.constant(0.0);
        let across = Vec3 { y: zero, ..point };
        let to_wall = across.normalize_or(Vec3::new(radius.constant(1.0), zero, zero));
        let to_cap = Vec3::new(zero, point.y.sign(), zero);
        let (past_wall, past_cap) = (across.length() - radius, point.y.abs() - half_height);
        let beyond = to_wall * past_wall.max(0.0) + to_cap * past_cap.max(0.0);
        let nearest = past_wall.gt(past_cap).select(to_wall, to_cap);
        (beyond.length() + past_wall.max(past_cap).min(0.0), beyond.normalize_or(nearest))
    }
}
