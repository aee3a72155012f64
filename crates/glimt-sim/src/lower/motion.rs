//! Forces, and the two integrators.

use glimt_kernel::{Bundle, Float, Mask, Traced, Vec3, Word, bundle, math, units};

use super::particle::Particle;

/// Particles farther out than this many metres have run away, and die before they can overflow.
const FARTHEST: f32 = 1e15;

/// Velocities decay towards this many metres a second instead of 0. They would otherwise become subnormal,
/// which is slow on many processors.
pub(super) const CALM: f32 = 1e-17;

/// What acts on a particle throughout a step.
#[derive(Clone, Copy)]
pub(super) struct Forces<W = Traced> {
    pub acceleration: Vec3<W>,
    /// The rate at which velocity decays.
    pub drag: Float<W>,
    pub displacement: Vec3<W>,
    /// Added to the velocity at the end.
    pub impulse: Vec3<W>,
}

bundle!(Forces { acceleration: Vec3, drag: Float, displacement: Vec3, impulse: Vec3 });

impl Forces {
    pub fn none() -> Self {
        let zero = [0.0; 3].into();
        Self { acceleration: zero, drag: 0.0.into(), displacement: zero, impulse: zero }
    }
}

impl Particle<'_> {
    /// Accelerates it throughout the step, in metres a second squared.
    pub fn accelerate(&mut self, acceleration: Vec3) {
        self.note_force(acceleration);
        match &mut self.forces {
            Some(forces) => forces.acceleration = forces.acceleration + acceleration,
            None => self.velocity = kick(self.velocity, acceleration * self.dt),
        }
    }

    /// Draws its velocity towards `wind`, by `rate` times the difference each second.
    pub fn drag(&mut self, rate: Float, wind: Vec3) {
        self.note_force((rate, wind));
        match &mut self.forces {
            Some(forces) => {
                forces.drag = forces.drag + rate;
                forces.acceleration = forces.acceleration + wind * rate;
            }
            None => self.velocity = relax(self.velocity, (rate * self.dt).min(1.0), wind.map(|part| part + CALM)),
        }
    }

    /// Moves it by `offset` in this step, without changing its velocity.
    pub fn displace(&mut self, offset: Vec3) {
        self.note_force(offset);
        match &mut self.forces {
            Some(forces) => forces.displacement = forces.displacement + offset,
            None => self.position = self.position + offset,
        }
    }

    /// A force that is the same for all is limited by the document. Any other can feed on itself, and
    /// overflow within a single step.
    fn note_force(&mut self, force: impl Bundle<Traced>) {
        self.may_overflow |= force.to_words().into_iter().any(Traced::varies);
    }

    pub(super) fn has_overflowed(&self) -> Mask {
        if self.may_overflow { has_run_away(self.position, self.velocity) } else { false.into() }
    }

    /// Where it is before this step's forces, which is what [`Self::displace`] is added to.
    pub fn undisplaced(&self) -> Vec3 {
        if self.forces.is_some() { self.start } else { self.position }
    }

    pub(super) fn stride_under(&self, forces: Forces) -> Stride {
        let (decay, reach, sag) = drag_factors(forces.drag, self.dt);
        let kick = (forces.acceleration * reach).map(|part| (1.0 - decay) * CALM + part) + forces.impulse;
        let (reach, sag) = if self.is_still() { (0.0.into(), 0.0.into()) } else { (reach, sag) };
        Stride { kick, shift: forces.acceleration * sag + forces.displacement, decay, reach, dt: self.dt }
    }

    /// What `forces` add to its velocity in each second of the step.
    pub(super) fn mean_acceleration(&self, forces: Forces) -> Vec3 {
        (forces.acceleration - self.velocity * forces.drag) * (drag_factors(forces.drag, self.dt).1 / self.dt)
    }

    /// Takes on the result of a stride, and tells whether it has expired.
    pub(super) fn take(&mut self, moved: Moved) -> Mask {
        (self.position, self.velocity, self.age, self.life) = (moved.position, moved.velocity, moved.age, moved.life);
        self.hold_life_if_immortal();
        moved.expired
    }

    /// Ages and moves it under `forces`, and tells whether it has expired.
    pub(super) fn move_exactly(&mut self, forces: Forces) -> Mask {
        let Stride { kick, shift, decay, reach, dt } = self.stride_under(forces);
        self.take(advance(self.start, self.velocity, self.age, self.lifetime, kick, shift, decay, reach, dt))
    }

    /// Ages it and moves it at its present velocity, and tells whether it has expired.
    pub(super) fn coast(&mut self) -> Mask {
        let reach = if self.is_still() { 0.0.into() } else { self.dt };
        let (position, age, life, expired) =
            drift(self.position, self.velocity, self.age, self.lifetime, reach, self.dt);
        self.take(Moved { position, velocity: self.velocity, age, life, expired })
    }

    pub(super) fn is_still(&self) -> bool {
        self.scope.effect.groups[self.group].still
    }
}

/// A step under constant forces: v1 = decay v0 + kick, and p1 = p0 + reach v0 + shift.
#[derive(Clone, Copy)]
pub(super) struct Stride<W = Traced> {
    kick: Vec3<W>,
    shift: Vec3<W>,
    decay: Float<W>,
    reach: Float<W>,
    pub dt: Float<W>,
}
bundle!(Stride { kick: Vec3, shift: Vec3, decay: Float, reach: Float, dt: Float });

/// A particle after a [`Stride`].
#[derive(Clone, Copy)]
pub(super) struct Moved<W = Traced> {
    pub position: Vec3<W>,
    pub velocity: Vec3<W>,
    pub age: Float<W>,
    pub life: Float<W>,
    pub expired: Mask<W>,
}
bundle!(Moved { position: Vec3, velocity: Vec3, age: Float, life: Float, expired: Mask });

#[inline(always)]
pub(super) fn stride<W: Word>(
    position: Vec3<W>,
    velocity: Vec3<W>,
    age: Float<W>,
    lifetime: Float<W>,
    by: Stride<W>,
) -> Moved<W> {
    let age = age + by.dt;
    Moved {
        position: position + (velocity * by.reach + by.shift),
        velocity: velocity * by.decay + by.kick,
        age,
        life: life(age, lifetime),
        expired: is_over(position, age, lifetime),
    }
}

/// The share of its life that a particle has lived. A lifetime of 0 is over at once.
#[inline(always)]
pub(super) fn life<W: Word>(age: Float<W>, lifetime: Float<W>) -> Float<W> {
    (age / lifetime).min(1.0)
}

/// Tests where the step started, which keeps the test off the longest chain of the loop. NaN has run away.
#[inline(always)]
fn is_over<W: Word>(start: Vec3<W>, age: Float<W>, lifetime: Float<W>) -> Mask<W> {
    lifetime.le(age) | !start.sum().abs().lt(FARTHEST)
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

    fn advance(
        position: Vec3, velocity: Vec3, age: Float, lifetime: Float;
        kick: Vec3, shift: Vec3;
        decay: Float, reach: Float, dt: Float
    ) -> (Moved) {
        stride(position, velocity, age, lifetime, Stride { kick, shift, decay, reach, dt })
    }

    fn drift(
        position: Vec3, velocity: Vec3, age: Float, lifetime: Float;
        reach: Float, dt: Float
    ) -> (Vec3, Float, Float, Mask) {
        let age = age + dt;
        (position + velocity * reach, age, life(age, lifetime), is_over(position, age, lifetime))
    }

    fn has_run_away(position: Vec3, velocity: Vec3) -> (Mask) {
        !(position.abs() + velocity.abs()).sum().lt(FARTHEST)
    }

    fn kick(velocity: Vec3; change: Vec3) -> (Vec3) {
        velocity + change
    }

    fn relax(velocity: Vec3; share: Float; wind: Vec3) -> (Vec3) {
        velocity + (wind - velocity) * share
    }

    pub(super) fn guarded_inverse(x: Float) -> (Float) {
        1.0 / x.abs().lt(1e-6).select(x.constant(1e-6), x)
    }
}
