//! Emitters.

use glam::DVec3;
use glimt_doc::spk::Scalar;
use glimt_sim::effect::{Aim, Emitter, Group, Interpolator, Launch, Normals, Range, Space, Zone};

use super::zones::points_inwards;
use super::{Exporter, Frame, Object, undone};

/// What has an emitter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Own,
    /// A particle, through an action or an attacher.
    Carried,
}

/// SPARK's draws never reach the top of their range.
fn tank(range: Range<u32>) -> [i32; 2] {
    let [a, b] = range.ends().map(|end| end.min(i32::MAX as u32 - 1) as i32);
    [a.min(b), a.max(b) + i32::from(a != b)]
}

impl Exporter<'_> {
    /// One for its flow, and one for each burst.
    pub(super) fn emitters(
        &mut self,
        at: &str,
        emitter: &Emitter,
        (group, outer): (&Group, Frame),
        usage: Use,
    ) -> Vec<Scalar> {
        let is_timed =
            emitter.bursts.iter().any(|burst| burst.time > 0.0 || (burst.interval.is_some() && burst.times != Some(1)));
        let has_flow = emitter.flow > 0.0 || emitter.bursts.is_empty();
        let is_several = emitter.bursts.len() + usize::from(has_flow) > 1;
        self.lacks(
            at,
            &[
                (emitter.per_metre.is_some(), "per_metre", "emission by distance"),
                (emitter.delay > 0.0, "delay", "delays"),
                (emitter.looping, "looping", "emitters that loop"),
                (is_timed, "bursts", "bursts after the start"),
                (is_several && usage == Use::Carried, "bursts", "attached emitter with more than one flow or burst"),
                (!emitter.bursts.is_empty() && emitter.tank.is_some(), "tank", "tank for bursts"),
            ],
        );
        let is_late = emitter.flow > 0.0
            && !emitter.random_start
            && self.effect.births == glimt_sim::effect::BirthTiming::EndOfStep;
        self.differs(at, &[(is_late, "random_start", "a flow starts at a random moment within its period")]);
        let lasting = emitter.duration.map(|seconds| (seconds * f64::from(emitter.flow)).ceil() as u32);
        let most = |range: Range<u32>| range.ends().map(|end| end.min(lasting.unwrap_or(end))).into();
        let flowing = (emitter.flow, emitter.tank.map(most).or(lasting.map(Range::One)).map_or([-1; 2], tank));
        let all =
            has_flow.then_some(flowing).into_iter().chain(emitter.bursts.iter().map(|burst| (-1.0, tank(burst.count))));
        let (warned, refused) = (self.warnings.len(), self.refusals.len());
        let one = |(flow, tank)| {
            self.warnings.truncate(warned);
            self.refusals.truncate(refused);
            let object = self.launch(at, &emitter.launch, (group, outer), usage);
            self.add(object.named(&emitter.name).with("active", emitter.active).with("tank", tank).with("flow", flow))
        };
        all.map(one).collect()
    }

    fn launch(&mut self, at: &str, launch: &Launch, (group, mut outer): (&Group, Frame), usage: Use) -> Object {
        let mass = match &group.mass {
            Some(Interpolator::Fixed(Range::One(mass))) if !launch.divide_by_mass => Some(*mass),
            Some(_) if !launch.divide_by_mass && launch.aim != Aim::Static => None,
            _ => Some(1.0),
        };
        self.lacks(
            at,
            &[
                (matches!(launch.aim, Aim::Orbit { .. }), "type", "orbit emitter"),
                (launch.drift.is_some(), "drift", "drift"),
                (launch.inherit_velocity != 0.0, "inherit_velocity", "inherited velocity"),
                (launch.inherit_color, "inherit_color", "inherited colour"),
                (mass.is_none(), "divide_by_mass", "speed that is not divided by a mass that varies"),
            ],
        );
        let mut frame = outer.then(launch.space, launch.transform);
        if usage == Use::Carried {
            outer.matrix.translation = DVec3::ZERO;
            // SPARK does nothing if the zone of such an emitter is shared.
            frame = Frame { space: Space::World, ..outer.then(launch.space, launch.transform) };
            self.lacks(
                at,
                &[(launch.zone.space == Space::World, "zone/space", "fixed zone for an emitter on a particle")],
            );
        }
        let object = match &launch.aim {
            Aim::Static | Aim::Orbit { .. } => Object::new("StaticEmitter"),
            Aim::Random => Object::new("RandomEmitter"),
            &Aim::Straight { direction } => {
                Object::new("StraightEmitter").with("direction", frame.direction(direction))
            }
            &Aim::Spheric { direction, angles } => {
                let apertures =
                    angles.map(|half| undone(half, half.to_radians() * 2.0, |full| (full / 2.0).to_degrees()));
                Object::new("SphericEmitter").with("direction", frame.direction(direction)).with("angles", apertures)
            }
            Aim::Normal { normal_zone, inverted } => {
                let zone: &Zone = normal_zone.as_ref().unwrap_or(&launch.zone);
                let is_flipped = match zone.normals {
                    Normals::Facing => false,
                    normals => {
                        (normals == Normals::Inward) != points_inwards(zone, launch.surface || normal_zone.is_some())
                    }
                };
                let other =
                    normal_zone.as_ref().map(|zone| self.zone(&format!("{at}/normal_zone"), zone, frame, false));
                Object::new("NormalEmitter")
                    .with("normal zone", other)
                    .with("inverted normals", *inverted != is_flipped)
            }
        };
        object
            .with("shared", (usage == Use::Own && frame.space == Space::World).then_some(true))
            .with("force", launch.speed.ends().map(|speed| speed * frame.scale * mass.unwrap_or(1.0)))
            .with("zone", self.zone(&format!("{at}/zone"), &launch.zone, frame, launch.surface))
            .with("full", !launch.surface)
    }
}
