use glimt_kernel::units;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::{Action, Shape, Zone, ZoneTest};
use crate::extend::{
    Contact, Event, Float, Leg, Mask, Module, Particle, PlacedZone, Scope, Sides, Surface, Vec3, when,
};

/// A surface that particles bounce off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Obstacle {
    /// Its shape.
    pub zone: Zone,
    /// What it prevents. `inside` and `outside` also kill the particles that are born there.
    pub test: ZoneTest,
    /// The share of its speed towards the surface that a particle gets back.
    #[schemars(range(min = -100, max = 100))]
    pub restitution: f32,
    /// The share of its speed along the surface that it loses in a bounce, or in 1/60 s of sliding.
    #[schemars(range(min = -100, max = 100))]
    pub friction: f32,
    /// Where it bounces.
    pub response: Response,
    /// What happens when a particle arrives at the surface.
    #[schemars(length(max = 32))]
    pub on_contact: Vec<Action>,
}

impl Default for Obstacle {
    fn default() -> Self {
        Self {
            zone: Zone::ground(),
            test: ZoneTest::Cross,
            restitution: 0.5,
            friction: 0.1,
            response: Response::Bounce,
            on_contact: Vec::new(),
        }
    }
}

/// Where a particle bounces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    /// At the point of contact, and it travels on for the rest of the step.
    Bounce,
    /// Back where it started the step, with a millimetre a second more to push it clear.
    Rewind,
}

impl Obstacle {
    fn zone(&self, scope: &Scope) -> PlacedZone {
        PlacedZone::new(scope, "zone", &self.zone)
    }

    fn material(&self, scope: &Scope) -> (Float, Float) {
        (scope.number("restitution", self.restitution), scope.number("friction", self.friction))
    }
}

impl Module for Obstacle {
    fn kind() -> &'static str {
        "obstacle"
    }

    fn birth(&self, scope: &Scope, particle: &mut Particle) {
        if let Some(passes) = self.zone(scope).holds(self.test, particle) {
            particle.kill(passes);
        }
    }

    fn surface(&self, scope: &Scope) -> Option<Surface> {
        let (restitution, friction) = self.material(scope);
        let surface = Surface { zone: self.zone(scope), sides: Sides::of(self.test), restitution, friction };
        (self.response == Response::Bounce).then_some(surface)
    }

    fn contact(&self, scope: &Scope, particle: &mut Particle, contact: &Contact) {
        particle.act(scope, ("on_contact", &self.on_contact), contact.mask, true, &|_| contact.event);
    }

    fn after(&self, scope: &Scope, particle: &mut Particle) {
        if self.response != Response::Rewind {
            return;
        }
        let (zone, (restitution, friction)) = (self.zone(scope), self.material(scope));
        let (start, end, velocity) = (particle.start(), particle.position, particle.velocity);
        let free = (end, velocity, Contact { mask: Mask::from(false), event: particle.event_now() });
        let rewound = |position, normal| {
            let contact = Contact { mask: true.into(), event: Event { position, normal, ..particle.event_now() } };
            (start, reflect(velocity, normal, restitution, friction), contact)
        };
        let contact;
        (particle.position, particle.velocity, contact) = match zone.holds(self.test, particle) {
            Some(passes) => when(passes, free, || {
                let normal = zone.normal(end).normalize_or([0.0, 1.0, 0.0].into());
                rewound(start, if self.test == ZoneTest::Outside { -normal } else { normal })
            }),
            None => {
                let leg = Leg { from: start, to: end, radius: particle.radius(), opens_step: true };
                zone.on_crossing(leg, Sides::of(self.test), free, |crossing| {
                    // A sphere's normal turns as the particle nears it, so it is taken where the particle now stays.
                    let radial = zone.normal_towards(start, crossing.normal);
                    rewound(
                        crossing.position,
                        if matches!(self.zone.shape, Shape::Sphere { .. }) { radial } else { crossing.normal },
                    )
                })
            }
        };
        self.contact(scope, particle, &contact);
    }
}

units! {
    pub(super) static UNITS;

    fn reflect(velocity: Vec3, normal: Vec3; restitution: Float, friction: Float) -> (Vec3) {
        let speed = velocity.dot(normal);
        let across = normal * (speed - 0.001);
        (velocity - across) * (1.0 - friction) + across * speed.gt(0.0).select(restitution, -restitution)
    }
}
