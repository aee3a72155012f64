//! Coordinate frames as traced values.

use glimt_kernel::{Float, Vec3, math, units};

/// An origin, three unit axes at right angles, and a scale.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Where its origin is.
    pub origin: Vec3,
    /// Its x, y and z axes.
    pub axes: [Vec3; 3],
    /// The length of its metre.
    pub scale: Float,
}

fn zero() -> Vec3 {
    [0.0; 3].into()
}

impl Frame {
    /// A frame that only moves.
    pub fn at(origin: Vec3) -> Self {
        Self { origin, axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(Vec3::from), scale: 1.0.into() }
    }

    /// A frame that turns by these degrees about x, then y, then z.
    pub fn turned(degrees: Vec3) -> Self {
        let [(sx, cx), (sy, cy), (sz, cz)] = degrees.to_array().map(|angle| math::sin_cos_turns(angle / 360.0));
        let axes = [
            Vec3::new(cy * cz, cy * sz, -sy),
            Vec3::new(sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy),
            Vec3::new(cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy),
        ];
        Self { axes, ..Self::at(zero()) }
    }

    /// A frame whose y axis is the unit vector `y`. For +y it does not turn at all.
    pub fn with_y_axis(y: Vec3) -> Self {
        // Duff et al., "Building an orthonormal basis, revisited".
        let sign = y.y.sign();
        let a = -1.0 / (sign + y.y);
        let b = y.x * y.z * a;
        let z = Vec3::new(sign * b, -sign * y.z, sign * y.z * y.z * a + 1.0);
        let x = Vec3::new(sign + y.x * y.x * a, -y.x, b);
        Self { axes: [x, y, z], ..Self::at(zero()) }
    }

    /// A frame whose z axis follows `velocity`, and whose y axis is as near to up as can be before it is
    /// rolled about z by `roll` radians.
    pub fn following(velocity: Vec3, roll: Float) -> Self {
        let z = velocity.normalize_or([0.0, -1.0, 0.0].into());
        let level = Vec3::new(z.z, 0.0.into(), -z.x).normalize_or([-1.0, 0.0, 0.0].into());
        let upward = z.cross(level);
        let (sine, cosine) = math::sin_cos_turns(roll / std::f32::consts::TAU);
        Self { axes: [level * cosine + upward * sine, upward * cosine - level * sine, z], ..Self::at(zero()) }
    }

    pub(crate) fn pose(slot: usize) -> Self {
        let (origin, rotation, w, scale) = pose_uniforms(slot);
        let (x, y, z) = quaternion_axes(rotation, w);
        Self { origin, axes: [x, y, z], scale }
    }

    /// The axes and scale `t` of the way from one pose to another, at `origin`.
    pub(crate) fn between_poses(from: usize, to: usize, t: Float, origin: Vec3) -> Self {
        let ((_, a, a_w, a_scale), (_, b, b_w, b_scale)) = (pose_uniforms(from), pose_uniforms(to));
        let (x, y, z) = axes_between(t, a, a_w, b, b_w);
        Self { origin, axes: [x, y, z], scale: a_scale.lerp(b_scale, t) }
    }

    fn combine(&self, v: Vec3, origin: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        // Spelt out where constants can fold, and one instruction otherwise.
        let constant = |v: Vec3| v.to_array().iter().all(|part| part.0.constant_bits().is_some());
        if constant(v) || self.axes.into_iter().all(constant) {
            return x * v.x + y * v.y + z * v.z + origin;
        }
        math::affine(v, x, y, z, origin)
    }

    /// Turns a direction out of this frame.
    pub fn direction(&self, local: Vec3) -> Vec3 {
        self.combine(local, zero())
    }

    /// Takes a point out of this frame.
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.combine(local * self.scale, self.origin)
    }

    /// A point on this frame's axes and from its origin, but still in the outer frame's metres.
    pub fn unscaled_local(&self, point: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        onto_axes(point, x, y, z, self.origin)
    }

    /// The inverse of [`Self::point`].
    pub fn local_point(&self, point: Vec3) -> Vec3 {
        let [x, y, z] = self.axes.map(|axis| axis * (1.0 / self.scale));
        onto_axes(point, x, y, z, self.origin)
    }

    /// Turns and scales a velocity or a force out of this frame.
    pub fn vector(&self, local: Vec3) -> Vec3 {
        Self { axes: self.axes.map(|axis| axis * self.scale), ..*self }.direction(local)
    }

    /// The inverse of [`Self::vector`].
    pub fn local_vector(&self, vector: Vec3) -> Vec3 {
        Self { origin: zero(), ..*self }.local_point(vector)
    }

    /// The inverse of [`Self::unscaled_local`].
    pub fn unscaled_point(&self, local: Vec3) -> Vec3 {
        self.combine(local, self.origin)
    }

    /// `inner`, which is given in this frame, as seen from outside.
    #[must_use]
    pub fn then(&self, inner: &Self) -> Self {
        Self {
            origin: self.point(inner.origin),
            axes: inner.axes.map(|axis| self.direction(axis)),
            scale: self.scale * inner.scale,
        }
    }
}

fn pose_uniforms(slot: usize) -> (Vec3, Vec3, Float, Float) {
    (uniform_vector(slot), uniform_vector(slot + 3), Float::uniform(slot + 6), Float::uniform(slot + 7))
}

pub(super) fn uniform_vector(slot: usize) -> Vec3 {
    [0, 1, 2].map(|axis| Float::uniform(slot + axis)).into()
}

/// The outermost frame of a chain of transforms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    pub now: Frame,
    /// At the start of the step.
    pub before: Frame,
    pub velocity: Vec3,
    /// The program covers a whole step, and so sees things move from where they were.
    pub moves: bool,
    /// It is about a moment this far through the step, where expressions have moved things only so far.
    pub share: Option<Float>,
}

impl Root {
    pub fn fixed(frame: Frame) -> Self {
        Self { now: frame, before: frame, velocity: zero(), moves: false, share: None }
    }
}

/// Where a part of the effect is, through all the transforms above it.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub(crate) root: Root,
    pub(crate) local: Frame,
    pub(crate) local_before: Frame,
}

impl Placement {
    /// Its frame among the particles, at the end of the step.
    pub fn frame(&self) -> Frame {
        self.root.now.then(&self.local)
    }

    /// Its frame at the start of the step.
    pub fn frame_before(&self) -> Frame {
        self.root.before.then(&self.local_before)
    }

    /// The length of its metre.
    pub fn scale(&self) -> Float {
        self.root.now.scale * self.local.scale
    }

    /// Takes one of its points to where the particles are.
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.root.now.point(self.local.point(local))
    }

    /// Turns one of its directions.
    pub fn direction(&self, local: Vec3) -> Vec3 {
        self.root.now.direction(self.local.direction(local))
    }

    /// Turns and scales one of its velocities or forces.
    pub fn vector(&self, local: Vec3) -> Vec3 {
        self.direction(local) * self.scale()
    }

    /// The placement of a frame inside it.
    #[must_use]
    pub fn then(&self, inner: &Frame) -> Self {
        self.then_moving([inner; 2])
    }

    /// The same for a frame that moves in the step.
    pub(crate) fn then_moving(&self, [before, now]: [&Frame; 2]) -> Self {
        Self { root: self.root, local: self.local.then(now), local_before: self.local_before.then(before) }
    }
}

units! {
    pub(crate) static UNITS;

    /// The axes that a quaternion of any length turns to.
    fn quaternion_axes(v: Vec3, w: Float) -> (Vec3, Vec3, Vec3) {
        let twice = v * (2.0 / (v.dot(v) + w * w));
        let (squares, turn) = (twice.times(v), twice * w);
        let (xy, yz, zx) = (twice.x * v.y, twice.y * v.z, twice.z * v.x);
        (
            Vec3::new(1.0 - squares.y - squares.z, xy + turn.z, zx - turn.y),
            Vec3::new(xy - turn.z, 1.0 - squares.x - squares.z, yz + turn.x),
            Vec3::new(zx + turn.y, yz - turn.x, 1.0 - squares.x - squares.y),
        )
    }

    fn onto_axes(point: Vec3; x: Vec3, y: Vec3, z: Vec3, origin: Vec3) -> (Vec3) {
        let offset = point - origin;
        Vec3::new(offset.dot(x), offset.dot(y), offset.dot(z))
    }

    fn axes_between(t: Float; a: Vec3, a_w: Float, b: Vec3, b_w: Float) -> (Vec3, Vec3, Vec3) {
        quaternion_axes(a.lerp(b, t), a_w.lerp(b_w, t))
    }
}
