//! The plane. It is the commonest obstacle, so it is swept where the particles are, with no change of frame.

use glimt_kernel::{Float, Mask, Traced, Vec3, Word, bundle, units};

use super::{Crossing, Geometry, Leg, SKIN, Sides, TOLERANCE};
use crate::extend::Frame;

/// The half-space below y = 0.
pub(super) struct HalfSpace;

impl Geometry for HalfSpace {
    fn contains(&self, point: Vec3, growth: Float, _: Float) -> Mask {
        point.y.le(growth)
    }

    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask) {
        ([0.0, 1.0, 0.0].into(), point.y.le(tolerance))
    }
}

/// The points whose dot product with `normal` is `offset`.
#[derive(Clone, Copy)]
pub(crate) struct Sheet<W = Traced> {
    pub normal: Vec3<W>,
    offset: Float<W>,
    /// A particle at a lesser height counts as behind it.
    threshold: Float<W>,
}
bundle!(Sheet { normal: Vec3, offset: Float, threshold: Float });

/// How far a ball is from touching a plane, measured on the side where it starts.
pub(crate) struct Gaps<W> {
    /// 1 in front and -1 behind.
    pub side: Float<W>,
    before: Float<W>,
    after: Float<W>,
}

impl<W: Word> Gaps<W> {
    /// Negative if it touches. A ball that overlaps from the start is only kept from sinking farther.
    #[inline(always)]
    pub fn depth(&self) -> Float<W> {
        self.after - self.before.min(0.0)
    }
}

#[inline(always)]
pub(crate) fn gaps<W: Word>(sheet: Sheet<W>, height_before: Float<W>, end: Vec3<W>, radius: Float<W>) -> Gaps<W> {
    let side = (height_before - sheet.threshold).sign();
    Gaps { side, before: height_before * side - radius, after: height(end, sheet.normal, sheet.offset) * side - radius }
}

/// A plane at both ends of a step.
#[derive(Clone, Copy)]
pub(crate) struct Plane {
    now: Frame,
    before: Frame,
    size: Float,
}

impl Plane {
    pub(super) fn new(now: Frame, before: Frame, size: Float) -> Self {
        Self { now, before, size }
    }

    pub fn sheet(&self, sides: Sides) -> Sheet {
        let normal = self.now.axes[1];
        Sheet { normal, offset: normal.dot(self.now.origin), threshold: sides.threshold(self.size * TOLERANCE) }
    }

    pub fn height_before(&self, leg: Leg) -> Float {
        let Frame { origin, axes: [_, normal, _], .. } = if leg.opens_step { self.before } else { self.now };
        height(leg.from, normal, normal.dot(origin))
    }

    pub(super) fn is_crossed(&self, leg: Leg, sides: Sides) -> Mask {
        let (sheet, before) = (self.sheet(sides), self.height_before(leg));
        meets_plane(leg.to, before, leg.radius, sheet) & sides.admits(before.lt(sheet.threshold))
    }

    pub(super) fn cross(&self, leg: Leg, sides: Sides) -> Crossing {
        let (sheet, before) = (self.sheet(sides), self.height_before(leg));
        let at_end = gaps(sheet, before, leg.to, leg.radius);
        let share = (at_end.before / (at_end.before - at_end.after).max(1e-20)).clamp(0.0, 1.0);
        let (rough, normal) = (leg.from.lerp(leg.to, share), sheet.normal * at_end.side);
        let skin = (normal.times(rough).abs().sum() + self.size) * SKIN;
        Crossing {
            mask: self.is_crossed(leg, sides),
            share,
            position: normal * (skin - gaps(sheet, before, rough, leg.radius).depth()) + rough,
            normal,
            depth: at_end.depth(),
            from_inside: at_end.side.lt(0.0),
        }
    }
}

units! {
    pub(super) static UNITS;

    fn height(point: Vec3; normal: Vec3, offset: Float) -> (Float) {
        point.dot(normal) - offset
    }

    fn meets_plane(end: Vec3, height_before: Float; radius: Float; sheet: Sheet) -> (Mask) {
        gaps(sheet, height_before, end, radius).depth().lt(0.0)
    }
}
