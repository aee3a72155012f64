//! What one contact does. Offsets and velocities are those of the second sphere as seen from the first.

use glimt_kernel::{Float, Mask, Uint, Vec3, Word};

/// Springs are measured this many substeps ahead, which damps them.
pub(super) const LOOK_AHEAD: f32 = 0.25;

/// The stiffness of a unit mass's spring times the square of a substep. Twelve neighbours are stable below 1/3.
pub(super) const FIRMNESS: f32 = 0.3;

/// The stiffness against sliding, as a share of that against pressing.
pub(super) const SHEAR: f32 = 0.3;

/// The share of its overlap that a spring gives way to in the end.
pub(super) const GIVEN: f32 = 0.4;

/// How much nearer to that it comes in a substep. It is about the rate at which twenty layers sway.
const GIVING: f32 = 1.0 / 32.0;

/// Spheres that start inside each other part at this many diameters a second.
const PARTING_SPEED: f32 = 2.0;

/// One over the mass that a sphere counts as having in each of its springs. One with very many shares its mass out
/// among them, or together they would be too stiff (Tonge et al., "Mass splitting").
#[inline(always)]
pub(super) fn softness<W: Word>(inverse_mass: Float<W>, contacts: Float<W>) -> Float<W> {
    inverse_mass * ((contacts - 9.0) * (1.0 / 3.0)).max(1.0)
}

/// Lets a spring give for `h` seconds. Returns how much of the overlap it has given way to, and how much it resists.
#[inline(always)]
pub(super) fn press<W: Word>(overlap: Float<W>, given: Float<W>, diameter: Float<W>, h: f32) -> (Float<W>, Float<W>) {
    let change = ((overlap * GIVEN - given) * GIVING).max(diameter * (-PARTING_SPEED * h));
    let given = given + (change.to_bits() & Uint(overlap.gt(0.0).0)).bits_as_float();
    (given, (overlap - given).max(0.0))
}

/// Stretches a spring along the surface by `h` seconds of sliding, as far as `grip` holds. Returns the new stretch,
/// and what is resisted, in the units of an overlap.
#[inline(always)]
pub(super) fn rub<W: Word>(
    (normal, velocity): (Vec3<W>, Vec3<W>),
    stretch: Vec3<W>,
    grip: Float<W>,
    h: f32,
) -> (Vec3<W>, Vec3<W>) {
    let sliding = velocity - normal * velocity.dot(normal);
    let stretch = stretch - normal * stretch.dot(normal) + sliding * h;
    let resisted = (stretch + sliding * (h * LOOK_AHEAD)) * SHEAR;
    let held = (grip / resisted.length().max(1e-18)).min(1.0);
    (stretch * held, resisted * held)
}

/// How two spheres on straight paths meet.
pub(super) struct Meeting<W> {
    /// They touch within the time, while closing.
    pub touches: Mask<W>,
    /// When. It is 0 if they overlap from the start.
    pub time: Float<W>,
    /// How fast they are closing then.
    pub speed: Float<W>,
}

#[inline(always)]
pub(super) fn meeting<W: Word>(offset: Vec3<W>, velocity: Vec3<W>, reach: Float<W>, dt: f32) -> Meeting<W> {
    let per_square = 1.0 / velocity.dot(velocity).max(1e-24);
    let nearest_time = -offset.dot(velocity) * per_square;
    let (passing, nearest) = (offset + velocity * nearest_time, offset + velocity * nearest_time.clamp(0.0, dt));
    let time = (nearest_time - ((reach * reach - passing.dot(passing)).max(0.0) * per_square).sqrt()).max(0.0);
    let (nearest_squared, then) = (nearest.dot(nearest), offset + velocity * time);
    let speed = -then.dot(velocity) / then.length().max(1e-18);
    Meeting { touches: nearest_squared.lt(reach * reach) & speed.gt(0.0), time, speed }
}

/// What a collision along a unit normal adds to the relative velocity, which is closing.
#[inline(always)]
pub(super) fn rebound<W: Word>(
    normal: Vec3<W>,
    velocity: Vec3<W>,
    restitution: Float<W>,
    friction: Float<W>,
) -> Vec3<W> {
    let closing = -velocity.dot(normal);
    let (push, sliding) = (closing * (restitution + 1.0), velocity + normal * closing);
    normal * push - sliding * (push * friction / sliding.length().max(1e-18)).min(1.0)
}

/// A vector as a single lane.
#[inline(always)]
pub(super) fn lane(v: glam::Vec3) -> Vec3<u32> {
    Vec3::new(one(v.x), one(v.y), one(v.z))
}

#[inline(always)]
pub(super) fn one(value: f32) -> Float<u32> {
    Float(value.to_bits())
}

#[inline(always)]
pub(super) fn plain(v: Vec3<u32>) -> glam::Vec3 {
    glam::Vec3::new(f32::from_bits(v.x.0), f32::from_bits(v.y.0), f32::from_bits(v.z.0))
}
