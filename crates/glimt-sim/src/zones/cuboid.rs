//! The box.

use glimt_kernel::{Float, Mask, Vec3, Word, units};

use super::sweep::{Hit, Ray, slab_exit, slab_span};
use super::{Draws, Geometry};
use crate::effect::FaceWeights;

pub(super) struct Cuboid {
    pub half: Vec3,
    pub face_weights: FaceWeights,
}

/// The unit vector along the axis where `ranks` is greatest, pointing as `signs` does.
#[inline(always)]
fn greatest_axis<W: Word>(ranks: Vec3<W>, signs: Vec3<W>) -> Vec3<W> {
    let on_x = ranks.x.ge(ranks.y.max(ranks.z));
    let on_y = !on_x & ranks.y.ge(ranks.z);
    let zero = ranks.x.constant(0.0);
    Vec3::new(
        on_x.select(signs.x.sign(), zero),
        on_y.select(signs.y.sign(), zero),
        (on_x | on_y).select(zero, signs.z.sign()),
    )
}

impl Geometry for Cuboid {
    fn extent(&self) -> Float {
        self.half.max_element()
    }

    fn sample(&self, draws: Draws, surface: bool, margin: Float) -> Vec3 {
        let spot = Vec3::from(["x", "y", "z"].map(draws)).map(|share| share * 2.0 - 1.0);
        if !surface {
            return spot.times(self.half.map(|half| (half - margin).max(0.0)));
        }
        let Vec3 { x, y, z } = self.half;
        let weights = match self.face_weights {
            FaceWeights::Area => Vec3::new(y * z, z * x, x * y),
            FaceWeights::Equal => [1.0; 3].into(),
        };
        let pick = draws("face") * weights.sum();
        let (on_x, on_z) = (pick.lt(weights.x), pick.ge(weights.x + weights.y));
        let pushed = |on: Mask, part: Float| on.select(part.sign(), part);
        Vec3::new(pushed(on_x, spot.x), pushed(!(on_x | on_z), spot.y), pushed(on_z, spot.z)).times(self.half)
    }

    fn contains(&self, point: Vec3, growth: Float, _: Float) -> Mask {
        (point.abs() - self.half).max_element().le(growth)
    }

    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask) {
        let shares = point.abs().zip(self.half, |part, half| part / half.max(1e-20));
        (greatest_axis(shares, point), (point.abs() - self.half).max_element().lt(-tolerance))
    }

    fn distance(&self, point: Vec3) -> Option<Float> {
        Some(box_distance(point, self.half).0)
    }

    fn nearest(&self, point: Vec3, _: Float) -> (Float, Vec3) {
        box_distance(point, self.half)
    }

    fn inner_walls(&self, point: Vec3) -> Vec<(Float, Vec3)> {
        let (point, half) = (point.to_array(), self.half.to_array());
        let inward = |axis: usize| {
            Vec3::from([0, 1, 2].map(|other| if other == axis { -point[axis].sign() } else { 0.0.into() }))
        };
        (0..3).map(|axis| (half[axis] - point[axis].abs(), inward(axis))).collect()
    }

    fn hit_from_outside(&self, ray: &Ray) -> Hit {
        let [start, travel, half] = [ray.start, ray.travel, self.half].map(Vec3::to_array);
        let [x, y, z] = [0, 1, 2].map(|axis| slab_span(start[axis], travel[axis], half[axis] + ray.radius));
        let span = x.within(y).within(z);
        ray.approach(span.is_ahead(), span.enter, |point| box_distance(point, self.half))
    }

    fn hit_from_inside(&self, ray: &Ray) -> Hit {
        let [start, travel, half] = [ray.start, ray.travel, self.half].map(Vec3::to_array);
        let exits = -Vec3::from([0, 1, 2].map(|axis| slab_exit(start[axis], travel[axis], half[axis] - ray.radius)));
        Hit::leaving(-exits.max_element(), greatest_axis(exits, -ray.travel))
    }
}

units! {
    pub(super) static UNITS;

    /// The signed distance, and the outward normal at the nearest point.
    pub(super) fn box_distance(point: Vec3; half: Vec3) -> (Float, Vec3) {
        let excess = point.abs() - half;
        let beyond = Vec3::new(
            excess.x.max(0.0) * point.x.sign(),
            excess.y.max(0.0) * point.y.sign(),
            excess.z.max(0.0) * point.z.sign(),
        );
        (beyond.length() + excess.max_element().min(0.0), beyond.normalize_or(greatest_axis(excess, point)))
    }
}
