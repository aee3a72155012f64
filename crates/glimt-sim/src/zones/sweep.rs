//! The pieces that swept tests are made of. Times run from 0 at the start of a ray to 1 at its end.

use glimt_kernel::{Float, Mask, Traced, Vec3, Word, bundle, units, when};

/// A time after any that matters.
const NEVER: f32 = 1e30;

/// Even a grazing approach quarters its error each time.
pub(super) const NEWTON_STEPS: usize = 6;

/// A moving ball.
pub(super) struct Ray {
    pub start: Vec3,
    pub travel: Vec3,
    pub radius: Float,
    /// The size of rounding errors. The radius is no less, which gives even a sharp edge a normal.
    pub noise: Float,
}

impl Ray {
    pub fn at(&self, time: Float) -> Vec3 {
        self.travel * time + self.start
    }

    /// The first touch of a shape from `earliest` on, given its distance and direction from any point.
    ///
    /// Along a line the distance from a convex shape is convex, so Newton's method never steps past the
    /// touch. Where `earliest` is already on a face, there is nothing to do.
    pub fn approach(&self, possible: Mask, earliest: Float, distance: impl Fn(Vec3) -> (Float, Vec3)) -> Hit {
        let probe = |time| {
            let (distance, normal) = distance(self.at(time));
            (time, distance - self.radius, normal)
        };
        let first = probe(earliest.clamp(0.0, 2.0));
        let possible = possible & first.0.le(1.0);
        let (time, gap, normal) = when(possible & first.1.gt(self.noise), first, || {
            (0..NEWTON_STEPS).fold(first, |(time, gap, normal), _| {
                probe((gap / (-normal.dot(self.travel)).max(1e-20) + time).clamp(first.0, 2.0))
            })
        });
        let touches = gap.le(self.radius * 0.02 + self.noise * 4.0);
        Hit { mask: possible & touches & time.le(1.0) & normal.dot(self.travel).lt(0.0), time, normal }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Hit<W = Traced> {
    pub mask: Mask<W>,
    pub time: Float<W>,
    /// Points to the side that the ball came from.
    pub normal: Vec3<W>,
}
bundle!(Hit { mask: Mask, time: Float, normal: Vec3 });

impl Hit {
    pub fn none() -> Self {
        Self { mask: false.into(), time: 0.0.into(), normal: [0.0; 3].into() }
    }

    /// A hit at `time`, if that is within the ray. An overlap at the start is a hit at once.
    pub fn leaving(time: Float, normal: Vec3) -> Self {
        Self { mask: time.le(1.0), time: time.clamp(0.0, 1.0), normal }
    }

    pub fn or_earlier(self, other: Self) -> Self {
        (other.mask & (!self.mask | other.time.lt(self.time))).select_all(other, self)
    }
}

/// The times between which a line is in a shape. It misses if it would leave before it enters.
#[derive(Clone, Copy)]
pub(crate) struct Span<W = Traced> {
    pub enter: Float<W>,
    pub leave: Float<W>,
}
bundle!(Span { enter: Float, leave: Float });

impl<W: Word> Span<W> {
    pub fn within(self, other: Self) -> Self {
        Self { enter: self.enter.max(other.enter), leave: self.leave.min(other.leave) }
    }

    /// Whether any of it is at time 0 or later.
    pub fn is_ahead(self) -> Mask<W> {
        self.enter.max(0.0).le(self.leave)
    }
}

units! {
    pub(super) static UNITS;

    /// Of the slab from `-half` to `half`.
    pub(super) fn slab_span(start: Float, travel: Float; half: Float) -> (Span) {
        let inverse = 1.0 / travel.abs().lt(1e-20).select(travel.constant(1e-20), travel);
        let (a, b) = ((-half - start) * inverse, (half - start) * inverse);
        Span { enter: a.min(b), leave: a.max(b) }
    }

    /// When a line passes the side of a slab that it moves towards.
    pub(super) fn slab_exit(start: Float, travel: Float; half: Float) -> (Float) {
        let speed = travel.abs();
        speed.lt(1e-20).select(speed.constant(NEVER), (half.max(0.0) - start * travel.sign()) / speed.max(1e-20))
    }

    /// Of a ball about the origin. Going through the nearest point avoids the cancellation in the usual formula.
    pub(crate) fn ball_span(start: Vec3, travel: Vec3; radius: Float) -> (Span) {
        let square = travel.dot(travel).max(1e-24);
        let nearest_time = -start.dot(travel) / square;
        let nearest = start + travel * nearest_time;
        let room = radius * radius - nearest.dot(nearest);
        let half = room.max(0.0).sqrt() / square.sqrt();
        Span { enter: room.lt(0.0).select(room.constant(NEVER), nearest_time - half), leave: nearest_time + half }
    }

    /// When a line leaves a ball, or goes farther out than it started if it starts outside.
    pub(super) fn ball_exit(start: Vec3, travel: Vec3; radius: Float) -> (Float) {
        let leave = ball_span(start, travel, radius.max(start.length())).leave;
        travel.dot(travel).lt(1e-24).select(leave.constant(NEVER), leave)
    }
}
