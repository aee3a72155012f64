//! Forces, and the two integrators.

use glimt_kernel::{Float, Mask, Vec3, Word, math, units};

use super::particle::Particle;

/// Particles farther out than this many metres have run away, and die before they can overflow.
const FARTHEST: f32 = 1e15;

/// Adding and then subtracting this rounds a decaying velocity to 0 long before it is subnormal, and
/// slow. It is lost in the rounding of any speed above a few centimetres a second.
const FLUSH: f32 = 1.0 / (1u32 << 30) as f32;

/// What acts on a particle throughout a step.
#[derive(Clone, Copy)]
pub(super) struct Forces {
    pub acceleration: Vec3,
    /// The rate at which velocity decays.
    pub drag: Float,
    pub displacement: Vec3,
}

impl Forces {
    pub fn none() -> Self {
        Self { acceleration: [0.0; 3].into(), drag: 0.0.into(), displacement: [0.0; 3].into() }
    }
}

impl Particle<'_> {
    /// Accelerates it throughout the step, in metres a second squared.
    pub fn accelerate(&mut self, acceleration: Vec3) {
        match &mut self.forces {
            Some(forces) => forces.acceleration = forces.acceleration + acceleration,
            None => self.velocity = kick(self.velocity, acceleration * self.dt),
        }
    }

    /// Draws its velocity towards `wind`, by `rate` times the difference each second.
    pub fn drag(&mut self, rate: Float, wind: Vec3) {
        match &mut self.forces {
            Some(forces) => {
                forces.drag = forces.drag + rate;
                forces.acceleration = forces.acceleration + wind * rate;
            }
            None => self.velocity = relax(self.velocity, (rate * self.dt).min(1.0), wind),
        }
    }

    /// Moves it by `offset` in this step, without changing its velocity.
    pub fn displace(&mut self, offset: Vec3) {
        match &mut self.forces {
            Some(forces) => forces.displacement = forces.displacement + offset,
            None => self.position = self.position + offset,
        }
    }

    /// Where it is before this step's forces, which is what [`Self::displace`] is added to.
    pub fn undisplaced(&self) -> Vec3 {
        if self.forces.is_some() { self.start } else { self.position }
    }

    /// Ages and moves it under `forces`, and tells whether it has expired.
    pub(super) fn move_exactly(&mut self, forces: Forces, still: bool) -> Mask {
        let (decay, reach, sag) = drag_factors(forces.drag, self.dt);
        let kick = (forces.acceleration * reach).map(|part| part + FLUSH);
        let (reach, sag) = if still { (0.0.into(), 0.0.into()) } else { (reach, sag) };
        let shift = forces.acceleration * sag + forces.displacement;
        let expired;
        (self.position, self.velocity, self.age, self.life, expired) =
            advance(self.start, self.velocity, self.age, self.lifetime, kick, shift, decay, reach, self.dt);
        expired
    }

    /// Ages it, and moves it at its present velocity.
    pub(super) fn coast(&mut self, still: bool) {
        let reach = if still { 0.0.into() } else { self.dt };
        (self.position, self.age, self.life) =
            drift(self.position, self.velocity, self.age, self.lifetime, reach, self.dt);
    }

    pub(super) fn expired(&self) -> Mask {
        expired(self.position, self.velocity, self.age, self.lifetime)
    }
}

/// The share of its life that a particle has lived. A lifetime of 0 is over at once.
#[inline(always)]
pub(super) fn life<W: Word>(age: Float<W>, lifetime: Float<W>) -> Float<W> {
    (age / lifetime).min(1.0)
}

/// Written so that NaN counts as expired too.
#[inline(always)]
fn is_over<W: Word>(extent: Float<W>, age: Float<W>, lifetime: Float<W>) -> Mask<W> {
    !(age.lt(lifetime) & extent.abs().lt(FARTHEST))
}

units! {
    pub(crate) static UNITS;

    /// Solves v' = a - drag v over `dt`: v1 = decay v0 + reach a, and p1 = p0 + reach v0 + sag a.
    fn drag_factors(drag: Float; dt: Float) -> (Float, Float, Float) {
        let x = (drag * dt).max(-16.0);
        // The closed forms cancel near 0.
        let small = x.abs().lt(0.5);
        let series = [1.0 / 40_320.0, -1.0 / 5040.0, 1.0 / 720.0, -1.0 / 120.0, 1.0 / 24.0, -1.0 / 6.0, 0.5];
        let second = math::polynomial(x, series);
        let first = 1.0 - x * second;
        let decay = small.select(1.0 - x * first, math::exp((-x).max(-40.0)));
        let inverse = 1.0 / small.select(x.constant(1.0), x);
        let first = small.select(first, (1.0 - decay) * inverse);
        (decay, first * dt, small.select(second, (1.0 - first) * inverse) * dt * dt)
    }

    /// `kick` has [`FLUSH`] added.
    fn advance(
        position: Vec3, velocity: Vec3, age: Float, lifetime: Float;
        kick: Vec3, shift: Vec3;
        decay: Float, reach: Float, dt: Float
    ) -> (Vec3, Vec3, Float, Float, Mask) {
        let position = position + (velocity * reach + shift);
        let velocity = velocity * decay + kick - Vec3::splat(dt.constant(FLUSH));
        let age = age + dt;
        (position, velocity, age, life(age, lifetime), is_over(position.sum(), age, lifetime))
    }

    fn drift(position: Vec3, velocity: Vec3, age: Float, lifetime: Float; reach: Float, dt: Float) -> (Vec3, Float, Float) {
        (position + velocity * reach, age + dt, life(age + dt, lifetime))
    }

    fn kick(velocity: Vec3; change: Vec3) -> (Vec3) {
        velocity + change
    }

    fn relax(velocity: Vec3; share: Float; wind: Vec3) -> (Vec3) {
        let flush = Vec3::splat(share.constant(FLUSH));
        velocity + (wind - velocity) * share + flush - flush
    }

    fn expired(position: Vec3, velocity: Vec3, age: Float, lifetime: Float) -> (Mask) {
        is_over((position + velocity).sum(), age, lifetime)
    }

    pub(super) fn guarded_inverse(x: Float) -> (Float) {
        1.0 / x.abs().lt(1e-6).select(x.constant(1e-6), x)
    }
}
