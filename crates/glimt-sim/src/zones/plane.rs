//! The plane. It is the commonest obstacle, so it is swept where the particles are, with no change of frame.

use glimt_kernel::{Float, Mask, Traced, Uint, Vec3, Word, bundle, units};

use super::normal::Normal;
use super::{Crossing, Geometry, Leg, Sides, TOLERANCE};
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

    fn nearest(&self, point: Vec3, _: Float) -> (Float, Vec3) {
        (point.y, [0.0, 1.0, 0.0].into())
    }
}

/// A plane at both ends of a leg: the points whose dot product with the normal is the offset.
#[derive(Clone, Copy)]
pub(crate) struct Sheet<W = Traced> {
    pub normal: Vec3<W>,
    offset: Float<W>,
    pub normal_before: Vec3<W>,
    offset_before: Float<W>,
    /// A particle at a lesser height counts as behind it.
    threshold: Float<W>,
    /// The [`Side`] from which particles pass through, or neither.
    open_side: Uint<W>,
}
bundle!(Sheet {
    normal: Vec3,
    offset: Float,
    normal_before: Vec3,
    offset_before: Float,
    threshold: Float,
    open_side: Uint
});

impl<W: Word> Sheet<W> {
    /// Whether a ball meets it from a solid side.
    #[inline(always)]
    pub fn stops(&self, gaps: &Gaps<W>) -> Mask<W> {
        gaps.after.lt(gaps.least) & !gaps.side.0.equals(self.open_side)
    }

    #[inline(always)]
    pub fn gaps(self, from: Vec3<W>, to: Vec3<W>, radius: Float<W>) -> Gaps<W> {
        Gaps::new(self, from.dot(self.normal_before), to.dot(self.normal), radius)
    }
}

impl Sheet {
    /// Clear where a unit may take the normal as [`Up`](super::normal::Up), which changes only the sign of
    /// some zeros. Newborns of several instances can share a vector, so their shorter steps never do.
    pub fn may_be_tilted(&self, dt: Float) -> Mask {
        let is_up = |normal: Vec3| (normal.x.abs() + normal.z.abs() + (normal.y - 1.0).abs()).le(0.0);
        !(is_up(self.normal) & is_up(self.normal_before) & dt.0.constant_bits().is_some().into())
    }
}

/// The side of a plane that a particle is on, as a sign bit: set for behind.
#[derive(Clone, Copy)]
pub(crate) struct Side<W>(Uint<W>);

const BEHIND: u32 = 1 << 31;

impl<W: Word> Side<W> {
    /// Turns a length along the plane's normal into one towards this side, or back.
    #[inline(always)]
    pub fn turn(self, length: Float<W>) -> Float<W> {
        (length.to_bits() ^ self.0).bits_as_float()
    }
}

/// A ball's heights over a plane, measured on the side where it starts.
pub(crate) struct Gaps<W> {
    pub side: Side<W>,
    before: Float<W>,
    after: Float<W>,
    /// The least height that it may have. One that overlaps from the start is only kept from sinking farther.
    least: Float<W>,
}

impl<W: Word> Gaps<W> {
    /// From the dot products of the leg's ends with the plane's normals.
    #[inline(always)]
    pub fn new(sheet: Sheet<W>, from: Float<W>, to: Float<W>, radius: Float<W>) -> Self {
        let side = Side((from - (sheet.offset_before + sheet.threshold)).to_bits() & BEHIND);
        let before = side.turn(from - sheet.offset_before);
        Self { side, before, after: side.turn(to - sheet.offset), least: before.min(radius) }
    }

    /// Negative if it touches.
    #[inline(always)]
    pub fn depth(&self) -> Float<W> {
        self.after - self.least
    }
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

    /// See [`Leg::opens_step`].
    pub fn sheet(&self, sides: Sides, opens_step: bool) -> Sheet {
        let before = if opens_step { self.before } else { self.now };
        let (normal, normal_before) = (self.now.axes[1], before.axes[1]);
        Sheet {
            normal,
            offset: normal.dot(self.now.origin),
            normal_before,
            offset_before: normal_before.dot(before.origin),
            threshold: sides.threshold(self.size * TOLERANCE),
            open_side: Uint::from(match sides {
                Sides::Both => 1,
                Sides::Outside => BEHIND,
                Sides::Inside => 0,
            }),
        }
    }

    pub(super) fn is_crossed(&self, leg: Leg, sides: Sides) -> Mask {
        meets_plane(leg.from, leg.to, leg.radius, self.sheet(sides, leg.opens_step))
    }

    pub(super) fn cross(&self, leg: Leg, sides: Sides) -> Crossing {
        cross_plane(leg.from, leg.to, leg.radius, self.sheet(sides, leg.opens_step), self.size)
    }
}

units! {
    pub(super) static UNITS;

    fn meets_plane(from: Vec3, to: Vec3; radius: Float; sheet: Sheet) -> (Mask) {
        sheet.stops(&sheet.gaps(from, to, radius))
    }

    fn cross_plane(from: Vec3, to: Vec3; radius: Float; sheet: Sheet, size: Float) -> (Crossing) {
        let gaps = sheet.gaps(from, to, radius);
        let fall = (gaps.before - gaps.after).max(1e-20);
        let share = ((gaps.before - radius) / fall).clamp(0.0, 1.0);
        let skin = sheet.normal.skin(from.lerp(to, share), size);
        let (clear, sign) = (from.lerp(to, (share - skin / fall).max(0.0)), gaps.side.turn(radius.constant(1.0)));
        let normal = sheet.normal * sign;
        Crossing {
            mask: meets_plane(from, to, radius, sheet),
            share,
            // A plane that moves has passed this point by the end of the step, and takes it along.
            position: clear - normal * sheet.gaps(from, clear, radius).depth().min(0.0),
            normal,
            depth: gaps.depth(),
            from_inside: sign.lt(0.0),
        }
    }
}
