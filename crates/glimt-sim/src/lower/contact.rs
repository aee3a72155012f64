//! Bounces: all of a group's surfaces, solved together along the step.

use glimt_kernel::{Bundle, Float, Mask, Traced, Uint, Vec3, bundle, math, units, when};

use super::particle::Particle;
use super::spawn::Event;
use crate::zones::plane::{self, Plane, Sheet};
use crate::zones::{Crossing, Leg, PlacedZone, SKIN, Sides};

/// A particle that still meets a surface after this many bounces in a step waits there for the next.
const BOUNCES: usize = 3;

/// Something that particles bounce off.
pub struct Surface {
    /// Its shape and place.
    pub zone: PlacedZone,
    /// The sides that are solid.
    pub sides: Sides,
    /// The share of its speed towards the surface that a particle gets back.
    pub restitution: Float,
    /// The share of its speed along the surface that it loses in a bounce, or in 1/60 s of sliding.
    pub friction: Float,
}

/// A particle's arrival at a surface. One that rests or slides on it does not arrive again.
#[derive(Clone, Copy)]
pub struct Contact<W = Traced> {
    /// Whether there was one.
    pub mask: Mask<W>,
    /// The place, time and normal.
    pub event: Event<W>,
}
bundle!(Contact { mask: Mask, event: Event });

#[derive(Clone, Copy)]
struct Material<W = Traced> {
    restitution: Float<W>,
    friction: Float<W>,
    /// What is lost in a step of sliding.
    sliding_friction: Float<W>,
    /// How large the coordinates of the surface are, and so their rounding errors.
    size: Float<W>,
    velocity: Vec3<W>,
}
bundle!(Material { restitution: Float, friction: Float, sliding_friction: Float, size: Float, velocity: Vec3 });

#[derive(Clone, Copy)]
struct Bounce<W = Traced> {
    position: Vec3<W>,
    velocity: Vec3<W>,
    /// Seconds from the contact to the end of the step.
    since: Float<W>,
    arrived: Mask<W>,
}
bundle!(Bounce { position: Vec3, velocity: Vec3, since: Float, arrived: Mask });

/// What the bounces so far have made of the step.
#[derive(Clone)]
struct Outcome {
    position: Vec3,
    velocity: Vec3,
    corner: Vec3,
    /// The first with each surface.
    contacts: Vec<Contact>,
}

impl Outcome {
    fn to_words(&self) -> Vec<Traced> {
        let mut words = (self.position, self.velocity, self.corner).to_words();
        self.contacts.iter().for_each(|contact| contact.put_into(&mut words));
        words
    }

    /// `then()` where the mask is set, and `self` elsewhere.
    fn unless(&self, mask: Mask, then: impl FnOnce() -> Self) -> Self {
        let words = mask.branch(&self.to_words(), || then().to_words());
        let (position, velocity, corner) = Bundle::from_words(words.iter().copied());
        let contacts = words[9..].chunks(<Contact>::LEN).map(|words| Contact::from_words(words.iter().copied()));
        Self { position, velocity, corner, contacts: contacts.collect() }
    }

    fn record(&mut self, surface: usize, mask: Mask, event: Event) {
        let earlier = self.contacts[surface];
        let event = earlier.mask.select_all(earlier.event, event);
        self.contacts[surface] = Contact { mask: earlier.mask | mask, event };
    }
}

struct Solver<'a> {
    surfaces: &'a [Surface],
    materials: Vec<Material>,
    acceleration: Vec3,
}

impl Particle<'_> {
    /// Bounces the particle off whatever it has met since the start of the step.
    pub(super) fn bounce(&mut self, surfaces: &[Surface], acceleration: Vec3) -> Vec<Contact> {
        let step = self.scope.step();
        let material = |surface: &Surface| Material {
            restitution: surface.restitution,
            friction: surface.friction,
            sliding_friction: 1.0 - math::pow(1.0 - surface.friction, (step * 60.0).into()),
            size: surface.zone.size(),
            velocity: surface.zone.velocity(),
        };
        let solver = Solver { surfaces, materials: surfaces.iter().map(material).collect(), acceleration };
        let nothing = Contact { mask: false.into(), event: Event { position: [0.0; 3].into(), ..self.event_now() } };
        let free = Outcome {
            position: self.position,
            velocity: self.velocity,
            corner: self.position,
            contacts: vec![nothing; surfaces.len()],
        };
        let leg = Leg { from: self.start, to: self.position, radius: self.radius(), opens_step: true };
        let outcome = match (surfaces, surfaces.first().and_then(|first| first.zone.as_plane())) {
            ([], _) => return Vec::new(),
            ([_], Some(plane)) => solver.off_plane(plane, &free, leg, self.dt),
            _ => solver.round(&free, leg, self.dt, 0),
        };
        (self.position, self.velocity, self.corner) = (outcome.position, outcome.velocity, Some(outcome.corner));
        outcome.contacts
    }
}

impl Solver<'_> {
    /// A single plane can be met only once in a step, and its normal is the same for all.
    fn off_plane(&self, plane: &Plane, free: &Outcome, leg: Leg, dt: Float) -> Outcome {
        let (surface, material) = (&self.surfaces[0], self.materials[0]);
        free.unless(surface.zone.may_cross(leg, surface.sides), || {
            let height = plane.height_before(leg);
            let bounce = bounce_off_plane(
                leg.to,
                free.velocity,
                height,
                self.acceleration,
                dt,
                leg.radius,
                plane.sheet(surface.sides),
                material,
            );
            let crossing = surface.zone.cross(leg, surface.sides);
            let event = Event { position: crossing.position, rest: bounce.since, normal: crossing.normal };
            let contacts = vec![Contact { mask: bounce.arrived, event }];
            Outcome { position: bounce.position, velocity: bounce.velocity, corner: crossing.position, contacts }
        })
    }

    fn round(&self, so_far: &Outcome, leg: Leg, time: Float, bounces: usize) -> Outcome {
        let near: Vec<_> = self.surfaces.iter().map(|surface| surface.zone.may_cross(leg, surface.sides)).collect();
        so_far.unless(near.iter().fold(false.into(), |any, &near| any | near), || {
            let (first, index, material) = self.first_crossing(leg, &near);
            so_far.unless(first.mask, || {
                let is = |surface: usize| index.equals(surface as u32);
                let Bounce { position, velocity, since, arrived } =
                    bounce(leg.to, so_far.velocity, first.normal, first.depth, self.acceleration, time, material);
                let mut next = Outcome { position, velocity, ..so_far.clone() };
                if bounces == 0 {
                    next.corner = first.position;
                }
                let event = Event { position: first.position, rest: since, normal: first.normal };
                (0..self.surfaces.len()).for_each(|surface| next.record(surface, arrived & is(surface), event));
                if bounces == BOUNCES {
                    return Outcome { position: leg.from, ..next };
                }
                for (surface, Surface { zone, .. }) in self.surfaces.iter().enumerate() {
                    next.position = zone.confine(next.position, leg.radius, is(surface) & first.from_inside);
                }
                let rest = Leg { from: first.position, to: next.position, opens_step: false, ..leg };
                self.round(&next, rest, since, bounces + 1)
            })
        })
    }

    /// The earliest crossing, and the index and material of its surface.
    fn first_crossing(&self, leg: Leg, near: &[Mask]) -> (Crossing, Uint, Material) {
        let candidate = |index: usize| {
            let Surface { zone, sides, .. } = &self.surfaces[index];
            (zone.cross(leg, *sides), (index as u32).into(), self.materials[index])
        };
        if self.surfaces.len() == 1 {
            return candidate(0);
        }
        let nothing = (Crossing::none(), 0.into(), self.materials[0]);
        near.iter().enumerate().fold(nothing, |first, (index, &near)| {
            when(near, first, || {
                let this = candidate(index);
                let earlier = this.0.mask & (!first.0.mask | this.0.share.lt(first.0.share));
                earlier.select_all(this, first)
            })
        })
    }
}

units! {
    pub(crate) static UNITS;

    /// Works back from where the particle would have ended, `depth` (which is negative) along `normal` from
    /// the surface. The path is taken as a parabola, so that a bounce neither gains nor loses energy.
    fn bounce(
        position: Vec3, velocity: Vec3, normal: Vec3, depth: Float;
        acceleration: Vec3, dt: Float;
        material: Material
    ) -> (Bounce) {
        let depth = depth - (normal.times(position).abs().sum() + material.size) * SKIN;
        let relative = velocity - material.velocity;
        let (approach, pull) = (relative.dot(normal), acceleration.dot(normal));
        let impact = (approach * approach - pull * depth * 2.0).max(0.0).sqrt();
        let since = (depth * -2.0 / (impact - approach).max(1e-20)).min(dt);

        let (rebound, gain) = (impact * material.restitution, pull * since);
        let height = (gain * 0.5 + rebound) * since;
        let rise = height.gt(0.0).select(rebound + gain, dt.constant(0.0)).max(approach);
        let arrived = impact.gt(pull.abs() * dt * 0.5);
        let lost = (relative - normal * approach) * arrived.select(material.friction, material.sliding_friction);
        Bounce {
            position: position - lost * since + normal * (height.max(0.0) - depth),
            velocity: velocity - lost + normal * (rise - approach),
            since,
            arrived,
        }
    }

    fn bounce_off_plane(
        position: Vec3, velocity: Vec3, height_before: Float;
        acceleration: Vec3, dt: Float, radius: Float;
        plane: Sheet, material: Material
    ) -> (Bounce) {
        let gaps = plane::gaps(plane, height_before, position, radius);
        bounce(position, velocity, plane.normal * gaps.side, gaps.depth(), acceleration, dt, material)
    }
}
