//! A new particle's position and velocity.

use glimt_kernel::{Float, Vec3, math};

use super::frame::{Frame, Root};
use super::particle::Particle;
use super::scope::Scope;
use crate::effect::{Aim, Launch, Space};
use crate::zones::{PlacedZone, direction_about_y};

/// How fast expressions move an emitter.
fn driven_velocity(scope: &Scope, launch: &Launch) -> Vec3 {
    if scope.effect.expressions.is_empty() {
        return [0.0; 3].into();
    }
    let [before, now] = [0.0, 1.0].map(|share| {
        let root = Root { share: Some(share.into()), ..Root::fixed(Frame::at([0.0; 3].into())) };
        PlacedZone::new(&Scope { root, ..scope.clone() }, "zone", &launch.zone).centre()
    });
    let velocity = (now - before) * (1.0 / scope.step());
    if scope.site.space == Space::World { velocity } else { scope.root.now.vector(velocity) }
}

impl<'a> Particle<'a> {
    /// Starts the particle from an emitter that moves at `carried`.
    pub(super) fn launch(&mut self, scope: &Scope<'a>, launch: &Launch, carried: Vec3) {
        let seen = |particle: &Self| Scope { subject: particle.view().subject, ..scope.clone() };
        let (placement, zone) = (scope.placement(), PlacedZone::new(&seen(self), "zone", &launch.zone));
        let face;
        (self.position, face) = zone.sample(&|label| self.random(scope, label), launch.surface, self.radius());
        self.start_attributes();
        let scope = &seen(self);
        let carried = carried + driven_velocity(scope, launch);
        let within = |low: Float, high| {
            direction_about_y(low.lerp(high, self.random(scope, "tilt")), self.random(scope, "turn"))
        };
        let anywhere = || within((-1.0).into(), 1.0.into());
        let direction = match &launch.aim {
            Aim::Static => [0.0; 3].into(),
            Aim::Random => anywhere(),
            &Aim::Straight { direction } => placement.direction(scope.direction("direction", direction)),
            &Aim::Spheric { direction, angles } => {
                let cosines: Vec<_> = scope
                    .numbers("angles", &angles)
                    .into_iter()
                    .map(|angle| math::sin_cos_turns(angle / 360.0).1)
                    .collect();
                let cone = placement.then(&Frame::with_y_axis(scope.direction("direction", direction)));
                cone.direction(within(cosines[0], cosines[1]))
            }
            &Aim::Orbit { axis, power } => {
                let along = placement.direction(scope.direction("axis", axis)).cross(self.position - zone.centre());
                let distance = (along.length() / placement.scale()).max(1e-3);
                along.normalize_or([0.0; 3].into()) * math::pow(distance, scope.number("power", power)).min(1e9)
            }
            Aim::Normal { normal_zone, inverted } => {
                let normal = match normal_zone {
                    Some(other) => PlacedZone::new(scope, "normal_zone", other).normal(self.position),
                    None => face.unwrap_or_else(|| zone.normal(self.position)),
                };
                let normal = normal.normalize_or(anywhere());
                if *inverted { -normal } else { normal }
            }
        };
        let mut speed = scope.range("speed", launch.speed, self.random(scope, "speed")) * placement.scale();
        if launch.divide_by_mass {
            speed = speed * self.inverse_mass();
        }
        self.velocity = direction * speed + carried * scope.number("inherit_velocity", launch.inherit_velocity);
        if let Some(drift) = launch.drift {
            self.velocity = self.velocity + placement.vector(scope.vector("drift", drift));
        }
    }
}
