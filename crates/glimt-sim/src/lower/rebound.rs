//! What one bounce does to a particle.

use glimt_kernel::{Float, Mask, Traced, Vec3, Word, bundle, units};

use crate::zones::normal::Normal;

#[derive(Clone, Copy)]
pub(super) struct Material<W = Traced> {
    pub restitution: Float<W>,
    pub friction: Float<W>,
    /// What is lost in a step of sliding.
    pub sliding_friction: Float<W>,
    /// How large the coordinates of the surface are, and so their rounding errors.
    pub size: Float<W>,
    pub velocity: Vec3<W>,
}
bundle!(Material { restitution: Float, friction: Float, sliding_friction: Float, size: Float, velocity: Vec3 });

#[derive(Clone, Copy)]
pub(super) struct Bounce<W = Traced> {
    pub position: Vec3<W>,
    pub velocity: Vec3<W>,
    /// Seconds from the contact to the end of the step.
    pub since: Float<W>,
    /// It came from a distance, and was not resting there.
    pub arrived: Mask<W>,
    pub speed: Float<W>,
}
bundle!(Bounce { position: Vec3, velocity: Vec3, since: Float, arrived: Mask, speed: Float });

/// Works back from where the particle would have ended, `depth` (which is negative) from the surface. The
/// path is taken as a parabola, so that a bounce neither gains nor loses energy.
#[inline(always)]
pub(super) fn rebound<W: Word>(
    (position, velocity, acceleration): (Vec3<W>, Vec3<W>, Vec3<W>),
    (normal, depth): (impl Normal<W>, Float<W>),
    dt: Float<W>,
    material: Material<W>,
) -> Bounce<W> {
    let sunk = normal.skin(position, material.size) - depth;
    let relative = velocity - material.velocity;
    let (approach, pull) = (normal.along(relative), normal.along(acceleration));
    let impact = (approach * approach + pull * (sunk + sunk)).max(0.0).sqrt();
    let since = ((sunk + sunk) / (impact - approach).max(1e-20)).min(dt);

    let (launch, gain) = (impact * material.restitution, pull * 0.5 * since);
    let mean_rise = launch + gain;
    let rise = mean_rise.gt(0.0).select(mean_rise + gain, dt.constant(0.0)).max(approach);
    let arrived = impact.gt(pull.abs() * (dt * 0.5));
    let friction = arrived.select(material.friction, material.sliding_friction);
    // Friction takes its share of the whole velocity, and the part along the normal is then given back.
    let (lost, regained) = (relative * friction, approach * friction);
    Bounce {
        position: normal.raise(position - lost * since, (mean_rise.max(0.0) + regained) * since + sunk),
        velocity: normal.raise(velocity - lost, rise + (regained - approach)),
        since,
        arrived,
        speed: impact,
    }
}

units! {
    pub(crate) static UNITS;

    pub(super) fn bounce(
        position: Vec3, velocity: Vec3, normal: Vec3, depth: Float;
        acceleration: Vec3, dt: Float;
        material: Material
    ) -> (Bounce) {
        rebound((position, velocity, acceleration), (normal, depth), dt, material)
    }
}
