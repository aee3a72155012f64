use glimt_kernel::{Word, units};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::{Action, Color, Shape, Zone, ZoneTest};
use crate::extend::{
    Contact, Event, Float, Leg, Mask, Module, Particle, PlacedZone, Scope, Sides, Solid, Surface, Vec3, when,
};
use crate::zones::normal::{Normal, Up};
use crate::zones::plane::{Gaps, Sheet};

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
    /// Draws it, lit, in this colour. Without it only a mesh is drawn, in grey. No opacity hides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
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
            color: None,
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
        self.wall(scope).filter(|_| self.response == Response::Bounce)
    }

    fn wall(&self, scope: &Scope) -> Option<Surface> {
        let (restitution, friction) = self.material(scope);
        Some(Surface::of_zone(self.zone(scope), Sides::of(self.test), restitution, friction))
    }

    fn solid(&self, scope: &Scope) -> Option<Solid> {
        let color = self.color.or(matches!(self.zone.shape, Shape::Mesh { .. }).then_some(Color::hex(0x8a8f_99ff)))?;
        let solid = || Solid::new(scope, ("zone", &self.zone), ("color", color), Sides::of(self.test) == Sides::Inside);
        (color.0[3] > 0).then(solid)?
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
        let free = (end, velocity, Contact::none(particle.event_now()));
        let rewound = |position, normal| {
            let contact = Contact {
                mask: true.into(),
                event: Event { position, normal, ..particle.event_now() },
                speed: velocity.dot(normal).abs(),
            };
            (start, reflect(velocity, normal, restitution, friction), contact)
        };
        let (leg, sides) =
            (Leg { from: start, to: end, radius: particle.radius(), opens_step: true }, Sides::of(self.test));
        let contact;
        (particle.position, particle.velocity, contact) = match (zone.holds(self.test, particle), zone.as_plane()) {
            (Some(passes), _) => when(passes, free, || {
                let normal = zone.normal(end).normalize_or([0.0, 1.0, 0.0].into());
                rewound(start, if self.test == ZoneTest::Outside { -normal } else { normal })
            }),
            (_, Some(plane)) => {
                let sheet = plane.sheet(sides, true);
                let (position, velocity) = rewind_off_plane(
                    start,
                    end,
                    velocity,
                    leg.radius,
                    sheet,
                    restitution,
                    friction,
                    sheet.may_be_tilted(particle.dt()),
                );
                let contact =
                    zone.on_crossing(leg, sides, free.2, |crossing| rewound(crossing.position, crossing.normal).2);
                (position, velocity, contact)
            }
            _ => zone.on_crossing(leg, sides, free, |crossing| {
                // A sphere's normal turns as the particle nears it, so it is taken where the particle now stays.
                let is_sphere = matches!(self.zone.shape, Shape::Sphere { .. });
                rewound(
                    crossing.position,
                    if is_sphere { zone.normal_towards(start, crossing.normal) } else { crossing.normal },
                )
            }),
        };
        particle.touch(self, scope, &contact);
    }
}

#[inline(always)]
fn reflected<W: Word>(
    velocity: Vec3<W>,
    normal: impl Normal<W>,
    (restitution, friction): (Float<W>, Float<W>),
) -> Vec3<W> {
    let (speed, kept) = (normal.along(velocity), 1.0 - friction);
    normal.raise(velocity * kept, (speed - 0.001) * (speed.gt(0.0).select(restitution, -restitution) - kept))
}

/// `normals` are the plane's at the start and the end of the step.
#[inline(always)]
fn off_plane<W: Word, N: Normal<W>>(
    (start, end, velocity): (Vec3<W>, Vec3<W>, Vec3<W>),
    (radius, sheet): (Float<W>, Sheet<W>),
    material: (Float<W>, Float<W>),
    [before, now]: [N; 2],
) -> (Vec3<W>, Vec3<W>) {
    let gaps = Gaps::new(sheet, before.along(start), now.along(end), radius);
    let hit = sheet.stops(&gaps);
    (hit.select(start, end), hit.select(reflected(velocity, (now, gaps.side), material), velocity))
}

units! {
    pub(super) static UNITS;

    fn reflect(velocity: Vec3, normal: Vec3; restitution: Float, friction: Float) -> (Vec3) {
        reflected(velocity, normal, (restitution, friction))
    }

    fn rewind_off_plane(
        start: Vec3, end: Vec3, velocity: Vec3;
        radius: Float;
        sheet: Sheet, restitution: Float, friction: Float, tilted: Mask
    ) -> (Vec3, Vec3) {
        let (path, material) = ((start, end, velocity), (restitution, friction));
        match tilted.may_be_set() {
            true => off_plane(path, (radius, sheet), material, [sheet.normal_before, sheet.normal]),
            false => off_plane(path, (radius, sheet), material, [Up; 2]),
        }
    }
}
