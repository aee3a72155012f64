//! What particles bounce off and lean on: a zone, or the world's colliders.

use glimt_kernel::{Bundle, Float, Mask, Traced, Vec3, append, bundle, math};

use super::motion::CALM;
use super::rebound::Material;
use super::scope::Scope;
use crate::colliders::ColliderSurface;
use crate::zones::plane::Plane;
use crate::zones::walls::{NO_WALL, WALLS};
use crate::zones::{Crossing, Leg, PlacedZone, Sides};

/// Words in a row of the list of walls: the lane, the velocity, the friction, and each wall's gap and normal.
pub(crate) const WALL_ROW: usize = 5 + 4 * WALLS;

/// What a surface is like where it is met.
#[derive(Clone, Copy)]
pub(crate) struct Finish<W = Traced> {
    pub restitution: Float<W>,
    pub friction: Float<W>,
    /// How large its coordinates are, and so their rounding errors.
    pub size: Float<W>,
    pub velocity: Vec3<W>,
}
bundle!(Finish { restitution: Float, friction: Float, size: Float, velocity: Vec3 });

impl Finish {
    pub(super) fn material(self, step: f32) -> Material {
        let Self { restitution, friction, size, velocity } = self;
        let sliding_friction = 1.0 - math::pow(1.0 - friction, (step * 60.0).into());
        Material { restitution, friction, sliding_friction, size, velocity: velocity.map(|part| part + CALM) }
    }
}

/// How far a ball may move towards a wall.
pub(crate) struct Wall {
    pub gap: Float,
    pub normal: Vec3,
    pub finish: Finish,
}

pub(super) struct ZoneSurface {
    zone: PlacedZone,
    pub sides: Sides,
    restitution: Float,
    friction: Float,
}

impl ZoneSurface {
    pub fn finish(&self) -> Finish {
        Finish {
            restitution: self.restitution,
            friction: self.friction,
            size: self.zone.size(),
            velocity: self.zone.velocity(),
        }
    }
}

enum Kind {
    Zone(Box<ZoneSurface>),
    Colliders(ColliderSurface),
}

/// Something that particles bounce off.
pub struct Surface {
    kind: Kind,
    is_solid: Mask,
}

impl Surface {
    /// A zone that is solid from some sides. A particle gets `restitution` of its speed towards the surface back, and
    /// loses `friction` of its speed along it in a bounce, or in 1/60 s of sliding.
    pub fn of_zone(zone: PlacedZone, sides: Sides, restitution: Float, friction: Float) -> Self {
        Self { kind: Kind::Zone(Box::new(ZoneSurface { zone, sides, restitution, friction })), is_solid: true.into() }
    }

    /// All the world's [colliders](crate::Collider).
    pub fn of_colliders(scope: &Scope) -> Self {
        Self { kind: Kind::Colliders(ColliderSurface::new(scope)), is_solid: true.into() }
    }

    pub(super) fn only_where(self, is_solid: Mask) -> Self {
        Self { is_solid, ..self }
    }

    pub(super) fn as_plane(&self) -> Option<(&ZoneSurface, &Plane)> {
        let Kind::Zone(own) = &self.kind else { return None };
        own.zone.as_plane().filter(|_| self.is_solid.known() == Some(true)).map(|plane| (&**own, plane))
    }

    pub(super) fn may_cross(&self, leg: Leg) -> Mask {
        self.is_solid
            & match &self.kind {
                Kind::Zone(own) => own.zone.may_cross(leg, own.sides),
                Kind::Colliders(colliders) => colliders.may_cross(leg),
            }
    }

    pub(super) fn cross(&self, leg: Leg) -> (Crossing, Finish) {
        match &self.kind {
            Kind::Zone(own) => {
                let crossing = own.zone.cross(leg, own.sides);
                (crossing, Finish { velocity: own.zone.velocity_at(crossing.position), ..own.finish() })
            }
            Kind::Colliders(colliders) => colliders.cross(leg),
        }
    }

    /// See [`PlacedZone::confine`].
    pub(super) fn confine(&self, point: Vec3, radius: Float, mask: Mask) -> Vec3 {
        if let Kind::Zone(own) = &self.kind { own.zone.confine(point, radius, mask) } else { point }
    }

    /// Appends the walls that are within `reach` of a ball at the start of a step of `dt` seconds.
    pub(super) fn list_walls(&self, point: Vec3, (radius, reach): (Float, Float), dt: Float) {
        let row = |velocity: Vec3, friction: Float, walls: [(Float, Vec3); WALLS]| {
            let mut row = (velocity, friction.clamp(0.0, 1.0)).to_words();
            walls.into_iter().for_each(|wall| wall.put_into(&mut row));
            row
        };
        match &self.kind {
            Kind::Zone(own) => {
                let (zone, reach) = (&own.zone, reach + own.zone.velocity().length() * dt);
                append(0, zone.may_be_within(point, reach) & self.is_solid, || {
                    row(zone.velocity_at(point), own.friction, zone.walls(point, (radius, reach), own.sides))
                });
            }
            // Each may belong to another collider, and so has a row of its own.
            Kind::Colliders(colliders) => {
                for Wall { gap, normal, finish } in colliders.walls(point, (radius, reach)) {
                    let walls = std::array::from_fn(|index| (if index == 0 { gap } else { NO_WALL.into() }, normal));
                    append(0, gap.lt(reach) & self.is_solid, || row(finish.velocity, finish.friction, walls));
                }
            }
        }
    }
}
