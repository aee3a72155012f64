//! What one contact does. Offsets and velocities are those of the second sphere as seen from the first.

use glimt_kernel::wgsl::Shader;
use glimt_kernel::{Float, Mask, Uint, Vec3, Word, math};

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

/// Pushes from others can move a sphere off its path by this share of its radius.
const MARGIN: f32 = 0.04;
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
pub(super) fn press<W: Word>(
    overlap: Float<W>,
    given: Float<W>,
    diameter: Float<W>,
    h: Float<W>,
) -> (Float<W>, Float<W>) {
    let change = ((overlap * GIVEN - given) * GIVING).max(diameter * (h * -PARTING_SPEED));
    let given = given + overlap.gt(0.0).select(change, change.constant(0.0));
    (given, (overlap - given).max(0.0))
}

/// Stretches a spring along the surface by `h` seconds of sliding, as far as `grip` holds. Returns the new stretch,
/// and what is resisted, in the units of an overlap.
#[inline(always)]
pub(super) fn rub<W: Word>(
    (normal, velocity): (Vec3<W>, Vec3<W>),
    stretch: Vec3<W>,
    grip: Float<W>,
    h: Float<W>,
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
pub(super) fn meeting<W: Word>(offset: Vec3<W>, velocity: Vec3<W>, reach: Float<W>, dt: Float<W>) -> Meeting<W> {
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

/// For a pair that is faster than `resting_speed`: whether it is an impact, when, and how far its spring gives way besides.
#[inline(always)]
pub(super) fn onset<W: Word>(
    (offset, velocity, reach): (Vec3<W>, Vec3<W>, Float<W>),
    (dt, h, resting_speed): (Float<W>, Float<W>, Float<W>),
) -> (Mask<W>, Float<W>, Float<W>) {
    let Meeting { touches, time, speed } = meeting(offset, velocity, reach, dt);
    // An overlap that is too deep to have come from this speed is not from an impact.
    let is_fresh = (reach - offset.length()).lt(speed * (dt * 1.5) + reach * 0.02);
    // The spring of an impact only acts if the spheres go deeper than the impulse lets them.
    (touches & speed.gt(resting_speed) & is_fresh, time, speed * (h * (1.05 + LOOK_AHEAD)))
}

/// What a spring of the last step has given way to now. `rescale` keeps its force when the stiffness changes.
#[inline(always)]
pub(super) fn resumed<W: Word>(overlap: Float<W>, given: Float<W>, resisted: Float<W>, rescale: Float<W>) -> Float<W> {
    // A sphere that something else has moved into another must not be shot out again.
    overlap.gt(given).select(overlap - (overlap - given).min(resisted * 2.0) * rescale, given)
}

/// How far a sphere can stray from its straight path, where it would fall by `sag` from rest.
#[inline(always)]
pub(super) fn stray<W: Word>(radius: Float<W>, sag: Float<W>) -> Float<W> {
    radius * MARGIN + (radius * 0.3).min(sag)
}

/// A unit vector for two spheres at one point.
#[inline(always)]
pub(super) fn any_direction<W: Word>(first: Uint<W>, second: Uint<W>) -> Vec3<W> {
    let bits = math::hash(math::hash(first) + second);
    let part = inlined!(|shift: u32| ((bits >> shift) & 1023).to_float() - 511.5);
    let direction = Vec3::new(part(0), part(10), part(20));
    direction * (1.0 / direction.length())
}

/// Adds all of these to a shader.
pub fn print_laws(shader: &mut Shader) {
    use super::memory::{GREATEST_STRAIN, MEAN_STRAIN, PATIENCE};
    let constants = [
        ("LOOK_AHEAD", LOOK_AHEAD),
        ("FIRMNESS", FIRMNESS),
        ("SHEAR", SHEAR),
        ("WAY_OUT", super::motion::WAY_OUT),
        ("MEAN_STRAIN", MEAN_STRAIN),
        ("GREATEST_STRAIN", GREATEST_STRAIN),
        ("PATIENCE", PATIENCE as f32),
    ];
    constants.into_iter().for_each(|(name, value)| shader.constant(name, value));
    shader.formula(("softness", "inverse_mass: f32, contacts: f32", "softness: f32"), |(a, b)| softness(a, b));
    shader.formula(("stray", "radius: f32, sag: f32", "stray: f32"), |(a, b)| stray(a, b));
    shader.formula(("any_direction", "first: u32, second: u32", "direction: vec3f"), |(a, b)| any_direction(a, b));
    shader.formula(
        ("press", "overlap: f32, before: f32, diameter: f32, h: f32", "given: f32, resisted: f32"),
        |(a, b, c, d)| press(a, b, c, d),
    );
    shader.formula(
        ("rub", "normal: vec3f, velocity: vec3f, before: vec3f, grip: f32, h: f32", "stretch: vec3f, held: vec3f"),
        |(a, b, c, d)| rub(a, b, c, d),
    );
    shader.formula(
        ("meeting", "offset: vec3f, velocity: vec3f, reach: f32, dt: f32", "touches: bool, time: f32"),
        |(a, b, c, d)| {
            let Meeting { touches, time, .. } = meeting(a, b, c, d);
            (touches, time)
        },
    );
    shader.formula(
        ("rebound", "normal: vec3f, velocity: vec3f, restitution: f32, friction: f32", "change: vec3f"),
        |(a, b, c, d)| rebound(a, b, c, d),
    );
    let parameters = "offset: vec3f, velocity: vec3f, reach: f32, dt: f32, h: f32, resting_speed: f32";
    shader.formula(("onset", parameters, "strikes: bool, time: f32, leeway: f32"), |(a, b)| onset(a, b));
    shader.formula(
        ("resumed", "overlap: f32, before: f32, resisted: f32, rescale: f32", "given: f32"),
        |(a, b, c, d)| resumed(a, b, c, d),
    );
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
