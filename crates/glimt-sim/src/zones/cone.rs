//! The cone, whose tip may be cut off.

use glimt_kernel::{Float, Mask, Vec3, math, units};

use super::cylinder::Cylinder;
use super::sweep::{Hit, NEWTON_STEPS, Ray, slab_exit};
use super::{Draws, Geometry, along_y, around_y, flattened, limited};

#[derive(Clone, Copy)]
pub(super) struct Cone {
    /// The radii at the bottom and at the top.
    pub base: Float,
    pub tip: Float,
    pub half_height: Float,
    /// Surface samples use the flat ends.
    pub caps: bool,
}

impl Cone {
    fn slant(&self) -> Float {
        Vec3::new(self.base - self.tip, self.half_height * 2.0, 0.0.into()).length().max(1e-15)
    }

    /// How far a point is outside the wall, if that had no ends, and the wall's normal.
    fn wall(&self, point: Vec3) -> (Float, Vec3) {
        let (outward, upward) = (self.half_height * 2.0 / self.slant(), (self.base - self.tip) / self.slant());
        let distance = (flattened(point).length() - self.base) * outward + (point.y + self.half_height) * upward;
        (distance, flattened(point).normalize_or([1.0, 0.0, 0.0].into()) * outward + along_y(upward))
    }

    fn radius_at(&self, y: Float) -> Float {
        self.base.lerp(self.tip, (y + self.half_height) / (self.half_height * 2.0).max(1e-20))
    }

    /// The same with its surface `margin` further in, as far as that leaves it a cone.
    fn shrunk(&self, margin: Float) -> Self {
        let half_height = (self.half_height - margin).max(0.0);
        let radius = |y| (self.radius_at(y) - margin * self.slant() / (self.half_height * 2.0).max(1e-9)).max(0.0);
        Self { base: radius(-half_height), tip: radius(half_height), half_height, caps: self.caps }
    }

    /// Heights are drawn by inverting the share below them, in a form that holds where the radii are alike.
    fn in_volume(&self, draws: Draws) -> (Float, Float) {
        let widest = self.base.max(self.tip).max(1e-9);
        let (a, b, share) = ((self.base / widest).max(1e-6), (self.tip / widest).max(1e-6), draws("height"));
        let radius = math::pow((a * a * a).lerp(b * b * b, share), (1.0 / 3.0).into());
        let up = (share * (a * a + a * b + b * b) / (radius * radius + radius * a + a * a)).min(1.0);
        ((up * 2.0 - 1.0) * self.half_height, self.base.lerp(self.tip, up) * draws("depth").sqrt())
    }

    fn on_surface(&self, draws: Draws) -> (Float, Float) {
        let (a, b, share) = (self.base, self.tip, draws("height"));
        let radius = (a * a).lerp(b * b, share).max(0.0).sqrt();
        let up = (share * (a + b + 1e-12) / (radius + a + 1e-12)).min(1.0);
        let wall = ((up * 2.0 - 1.0) * self.half_height, radius);
        if !self.caps {
            return wall;
        }
        let (face, depth) = (draws("face") * (a * a + b * b + (a + b) * self.slant()), draws("depth").sqrt());
        let end = face.lt(a * a).select_all((-self.half_height, a * depth), (self.half_height, b * depth));
        face.lt(a * a + b * b).select_all(end, wall)
    }
}

impl Geometry for Cone {
    fn extent(&self) -> Float {
        self.base.max(self.tip).max(self.half_height)
    }

    fn sample(&self, draws: Draws, surface: bool, margin: Float) -> Vec3 {
        let (y, distance) = if surface { self.on_surface(draws) } else { self.shrunk(margin).in_volume(draws) };
        Vec3 { y, ..around_y(distance, draws("bearing")) }
    }

    fn contains(&self, point: Vec3, growth: Float, cap_growth: Float) -> Mask {
        point.y.abs().le(self.half_height + cap_growth) & self.wall(point).0.le(growth)
    }

    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask) {
        let (distance, normal) = self.nearest(point, 0.0.into());
        (normal, distance.lt(-tolerance))
    }

    fn distance(&self, point: Vec3) -> Option<Float> {
        Some(self.nearest(point, 0.0.into()).0)
    }

    fn nearest(&self, point: Vec3, _: Float) -> (Float, Vec3) {
        cone_distance(point, self.base, self.tip, self.half_height)
    }

    fn inner_walls(&self, point: Vec3) -> Vec<(Float, Vec3)> {
        let (distance, normal) = self.wall(point);
        vec![(-distance, -normal), (self.half_height - point.y.abs(), along_y(-point.y.sign()))]
    }

    fn hit_from_outside(&self, ray: &Ray) -> Hit {
        let span = Cylinder { radius: self.base.max(self.tip), half_height: self.half_height, caps: true }.span(ray);
        ray.approach(span.is_ahead(), span.enter, |point| self.nearest(point, 0.0.into()))
    }

    /// The distance from the wall is convex along the ray, so Newton's method comes back from its end without passing the exit.
    fn hit_from_inside(&self, ray: &Ray) -> Hit {
        let level = self.wall(ray.start).0.max(-ray.radius);
        let (mask, time) = (self.wall(ray.at(1.0.into())).0.gt(level), Float::from(1.0));
        let time = (0..NEWTON_STEPS).fold(time, |time, _| {
            let (distance, normal) = self.wall(ray.at(time));
            (time - (distance - level) / normal.dot(ray.travel).max(1e-20)).clamp(0.0, time)
        });
        let cap = slab_exit(ray.start.y, ray.travel.y, self.half_height - ray.radius);
        Hit { mask, time, normal: -self.wall(ray.at(time)).1 }
            .or_earlier(Hit::leaving(cap, along_y(-ray.travel.y.sign())))
    }

    fn confine(&self, point: Vec3, margin: Float) -> Option<Vec3> {
        let radius = self.radius_at(point.y) - margin * self.slant() / (self.half_height * 2.0).max(1e-9);
        Some(Vec3 { y: point.y, ..limited(flattened(point), radius) })
    }
}

units! {
    pub(super) static UNITS;

    /// The signed distance, and the outward normal at the nearest point.
    fn cone_distance(point: Vec3; base: Float, tip: Float, half_height: Float) -> (Float, Vec3) {
        let (zero, one) = (base.constant(0.0), base.constant(1.0));
        let across = Vec3 { y: zero, ..point };
        // In the plane through the axis, x is the distance from that.
        let (foot, edge) = (Vec3::new(across.length() - base, point.y + half_height, zero), Vec3::new(tip - base, half_height * 2.0, zero));
        let from_wall = foot - edge * (foot.dot(edge) / edge.dot(edge).max(1e-30)).clamp(0.0, 1.0);
        let (side, past_cap) = (point.y.sign(), point.y.abs() - half_height);
        let from_cap = Vec3::new((across.length() - point.y.lt(0.0).select(base, tip)).max(0.0), past_cap * side, zero);
        let wall = Vec3::new(edge.y, -edge.x, zero).normalize_or(Vec3::new(one, zero, zero));
        let past_wall = foot.dot(wall);
        let (past, face) = (past_wall.max(past_cap), past_wall.gt(past_cap).select(wall, Vec3::new(zero, side, zero)));
        let beyond = from_wall.dot(from_wall).lt(from_cap.dot(from_cap)).select(from_wall, from_cap);
        // Beside a face the offset is only as exact as the coordinates, and the face's own normal is better.
        let at_rim = past.gt(0.0) & beyond.length().gt(past * 1.001 + (base + tip + half_height) * 2e-7);
        let flat = at_rim.select(beyond.normalize_or(face), face);
        (at_rim.select(beyond.length(), past), Vec3 { y: flat.y, ..across.normalize_or(Vec3::new(one, zero, zero)) * flat.x })
    }
}
