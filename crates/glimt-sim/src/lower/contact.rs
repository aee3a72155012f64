//! Bounces: all of a group's surfaces, solved together along the step.

use glimt_kernel::{Bundle, Float, Mask, Traced, Uint, Vec3, bundle, when};

use super::particle::Particle;
use super::rebound::{Bounce, Material, bounce};
use super::spawn::Event;
use super::surface::Surface;
use crate::zones::{Crossing, Leg};

/// A particle that still meets a surface after this many bounces in a step waits there for the next.
const BOUNCES: usize = 3;

/// A particle's arrival at a surface. One that rests or slides on it does not arrive again.
#[derive(Clone, Copy)]
pub struct Contact<W = Traced> {
    /// Whether there was one.
    pub mask: Mask<W>,
    /// The place, time and normal.
    pub event: Event<W>,
    /// How fast it came towards the surface, in metres a second.
    pub speed: Float<W>,
}
bundle!(Contact { mask: Mask, event: Event, speed: Float });

impl Contact {
    /// No contact. Its `event` is only there to be of the type.
    pub fn none(event: Event) -> Self {
        Self { mask: false.into(), event, speed: 0.0.into() }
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

    fn record(&mut self, surface: usize, contact: Contact) {
        let earlier = self.contacts[surface];
        self.contacts[surface] =
            Contact { mask: earlier.mask | contact.mask, ..earlier.mask.select_all(earlier, contact) };
    }
}

struct Solver<'a> {
    surfaces: &'a [Surface],
    step: f32,
    acceleration: Vec3,
}

impl Particle<'_> {
    /// Bounces the particle off whatever it has met since the start of the step.
    pub(super) fn bounce(&mut self, surfaces: &[Surface], acceleration: Vec3) -> Vec<Contact> {
        if surfaces.is_empty() {
            return Vec::new();
        }
        let solver = Solver { surfaces, step: self.scope.step(), acceleration };
        let nothing = Contact::none(Event { position: [0.0; 3].into(), ..self.event_now() });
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
        let near: Vec<_> = self.surfaces.iter().map(|surface| surface.may_cross(leg)).collect();
        so_far.unless(near.iter().fold(false.into(), |any, &near| any | near), || {
            let (first, index, material) = self.first_crossing(leg, &near);
            so_far.unless(first.mask, || {
                let is = |surface: usize| index.equals(surface as u32);
                let Bounce { position, velocity, since, arrived, speed } =
                    bounce(leg.to, so_far.velocity, first.normal, first.depth, self.acceleration, time, material);
                let mut next = Outcome { position, velocity, ..so_far.clone() };
                if bounces == 0 {
                    next.corner = first.position;
                }
                let event = Event { position: first.position, rest: since, normal: first.normal };
                (0..self.surfaces.len())
                    .for_each(|surface| next.record(surface, Contact { mask: arrived & is(surface), event, speed }));
                if bounces == BOUNCES {
                    return Outcome { position: leg.from, ..next };
                }
                for (index, surface) in self.surfaces.iter().enumerate() {
                    next.position = surface.confine(next.position, leg.radius, is(index) & first.from_inside);
                }
                let rest = Leg { from: first.position, to: next.position, opens_step: false, ..leg };
                self.round(&next, rest, since, bounces + 1)
            })
        })
    }

    /// The earliest crossing, and the index and material of its surface.
    fn first_crossing(&self, leg: Leg, near: &[Mask]) -> (Crossing, Uint, Material) {
        let candidate = |index: usize| {
            let (crossing, finish) = self.surfaces[index].cross(leg);
            (crossing, (index as u32).into(), finish.material(self.step))
        };
        if self.surfaces.len() == 1 {
            return candidate(0);
        }
        let zeros = Material::from_words(std::iter::repeat(Float::from(0.0).0));
        let nothing = (Crossing::none(), 0.into(), zeros);
        near.iter().enumerate().fold(nothing, |first, (index, &near)| {
            when(near, first, || {
                let this = candidate(index);
                let earlier = this.0.mask & (!first.0.mask | this.0.share.lt(first.0.share));
                earlier.select_all(this, first)
            })
        })
    }
}
