//! Bounces: all of a group's surfaces, solved together along the step.

use glimt_kernel::{Bundle, Float, Mask, Traced, Uint, Vec3, bundle, math, when};

use super::motion::CALM;
use super::particle::Particle;
use super::rebound::{Bounce, Material, bounce};
use super::spawn::Event;
use crate::zones::{Crossing, Leg, PlacedZone, Sides};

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

impl Surface {
    pub(super) fn material(&self, step: f32) -> Material {
        Material {
            restitution: self.restitution,
            friction: self.friction,
            sliding_friction: 1.0 - math::pow(1.0 - self.friction, (step * 60.0).into()),
            size: self.zone.size(),
            velocity: self.zone.velocity().map(|part| part + CALM),
        }
    }
}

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
        if surfaces.is_empty() {
            return Vec::new();
        }
        let materials = surfaces.iter().map(|surface| surface.material(self.scope.step())).collect();
        let solver = Solver { surfaces, materials, acceleration };
        let nothing = Contact { mask: false.into(), event: Event { position: [0.0; 3].into(), ..self.event_now() } };
        let free = Outcome {
            position: self.position,
            velocity: self.velocity,
            corner: self.position,
            contacts: vec![nothing; surfaces.len()],
        };
        let leg = Leg { from: self.start, to: self.position, radius: self.radius(), opens_step: true };
        let outcome = solver.round(&free, leg, self.dt, 0);
        (self.position, self.velocity, self.corner) = (outcome.position, outcome.velocity, Some(outcome.corner));
        outcome.contacts
    }
}

impl Solver<'_> {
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
            let crossing = zone.cross(leg, *sides);
            let velocity = zone.velocity_at(crossing.position).map(|part| part + CALM);
            (crossing, (index as u32).into(), Material { velocity, ..self.materials[index] })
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
