//! Modifiers.

use glimt_doc::spk::Scalar;
use glimt_sim::effect::{Align, Group, Integrator, Modifier, Parameter, Shape, Space, Zone, ZoneTest};
use glimt_sim::modules::{
    Collide, Destroyer, EmitterAttacher, ForceMode, Friction, Gravity, LinearForce, Obstacle, PointMass, RandomForce,
    Response, Rotator, Vortex,
};

use super::emitters::Use;
use super::{Exporter, Frame, Object, undone};
use crate::classes::{FACTORS, PARAMETERS, ZONE_TESTS};
use crate::modifiers::{TESTS, priority};

impl Exporter<'_> {
    /// `radius` is the group's physical one.
    pub(super) fn modifiers(&mut self, at: &str, group: &Group, (outer, radius): (Frame, f32)) -> Vec<Scalar> {
        let mut objects = Vec::new();
        for (index, modifier) in group.modifiers.iter().enumerate() {
            let (at, frame) = (format!("{at}/modifiers/{index}"), outer.then(modifier.space, modifier.transform));
            match self.module(&at, modifier, frame, radius) {
                Some(object) => objects.push(
                    object
                        .named(&modifier.name)
                        .with("active", modifier.active)
                        .with("local", frame.space == Space::Parent),
                ),
                None if modifier.active => self.lacks(&at, &[(true, "", &format!("module like {:?}", modifier.kind))]),
                None => {}
            }
        }
        let is_reordered =
            self.effect.integrator == Integrator::Euler && !objects.is_sorted_by_key(|object| priority(&object.class));
        self.differs(at, &[(is_reordered, "modifiers", "modifiers run in an order of their kinds")]);
        objects.into_iter().map(|object| self.add(object)).collect()
    }

    fn zoned(&mut self, at: &str, class: &str, (zone, test): (&Zone, ZoneTest), frame: Frame) -> Object {
        let is_swept = !matches!(test, ZoneTest::Inside | ZoneTest::Outside);
        self.lacks(
            at,
            &[(is_swept && matches!(zone.shape, Shape::Cylinder { .. }), "test", "test for crossing a cylinder")],
        );
        let name = TESTS.iter().position(|&known| known == test).map(|index| ZONE_TESTS[index]);
        Object::new(class).with("zone", self.zone(&format!("{at}/zone"), zone, frame, false)).with("zone test", name)
    }

    fn module(&mut self, at: &str, modifier: &Modifier, frame: Frame, radius: f32) -> Option<Object> {
        if let Some(Gravity { acceleration }) = modifier.module() {
            Some(Object::new("Gravity").with("value", frame.vector(acceleration)))
        } else if let Some(Friction { rate }) = modifier.module() {
            Some(Object::new("Friction").with("value", rate))
        } else if let Some(Rotator {}) = modifier.module() {
            Some(Object::new("Rotator"))
        } else if let Some(Destroyer { zone, test }) = modifier.module() {
            Some(self.zoned(at, "Destroyer", (&zone, test), frame))
        } else if let Some(Obstacle { zone, test, restitution, friction, response, color, on_contact }) =
            modifier.module()
        {
            self.lacks(at, &[(!on_contact.is_empty(), "on_contact", "actions at a contact")]);
            self.differs(
                at,
                &[
                    (response != Response::Rewind, "response", "a particle bounces from where it started the step"),
                    (color.is_some(), "color", "obstacles are not drawn"),
                ],
            );
            let kept = undone(friction, 1.0 - friction, |kept| 1.0 - kept);
            Some(
                self.zoned(at, "Obstacle", (&zone, test), frame)
                    .with("bouncing ratio", restitution)
                    .with("friction", kept),
            )
        } else if let Some(Collide { restitution, friction, within, with }) = modifier.module() {
            self.lacks(
                at,
                &[
                    (!within || !with.is_empty(), "with", "collisions between groups"),
                    (friction > 0.0, "friction", "friction between particles"),
                ],
            );
            Some(Object::new("Collider").with("elasticity", restitution))
        } else if let Some(PointMass { position, strength, softening, falloff }) = modifier.module() {
            self.lacks(at, &[(falloff != 1, "falloff", "point mass with a falloff other than 1")]);
            let object = Object::new("PointMass").with("position", frame.point(position));
            Some(object.with("mass", strength * frame.scale * frame.scale).with("offset", softening * frame.scale))
        } else if let Some(RandomForce { min, max, period }) = modifier.module() {
            let [a, b] = [min, max].map(|corner| frame.vector(corner));
            let is_turned = frame.matrix.matrix3.to_cols_array().iter().filter(|part| part.abs() > 1e-6).count() > 3;
            self.lacks(at, &[(is_turned, "", "random force in a box that is turned")]);
            Some(Object::new("RandomForce").with("values", [a.min(b), a.max(b)]).with("period", period.ends()))
        } else if let Some(vortex) = modifier.module() {
            Some(whirl(&vortex, frame))
        } else if let Some(force) = modifier.module() {
            Some(self.linear_force(at, &force, frame, radius))
        } else {
            self.attacher(at, &modifier.module()?, frame)
        }
    }

    fn linear_force(&mut self, at: &str, force: &LinearForce, frame: Frame, radius: f32) -> Object {
        let factor = force.factor.filter(|factor| factor.power > 0);
        let power = factor.filter(|factor| factor.parameter == Parameter::Scale).map_or(0, |factor| factor.power);
        self.lacks(
            at,
            &[(power > 0 && radius == 0.0, "factor", "force by the scale of particles without a collision radius")],
        );
        let coefficient = undone(force.strength, force.strength / radius.powi(power.into()), |own| {
            (0..power).fold(own, |own, _| own * radius)
        });
        let object = match &force.zone {
            Some(zone) => self.zoned(at, "LinearForce", (zone, force.test), frame),
            None => Object::new("LinearForce")
                .with("zone", self.add(Object::new("Point")))
                .with("zone test", ZONE_TESTS[TESTS.len()]),
        };
        object
            .with("value", frame.vector(force.value))
            .with("relative value", force.mode != ForceMode::Push)
            .with("squared speed", force.mode == ForceMode::SquaredWind)
            .with("parameter", factor.map(|factor| PARAMETERS[factor.parameter as usize]))
            .with("factor type", factor.map(|factor| FACTORS[usize::from(factor.power)]))
            .with("coefficient", coefficient)
    }

    fn attacher(&mut self, at: &str, attacher: &EmitterAttacher, frame: Frame) -> Option<Object> {
        let target = self.effect.groups.iter().find(|group| group.name == attacher.group)?;
        // SPARK takes no notice of whether such an emitter is active.
        let emitter = attacher
            .emitter
            .active
            .then(|| self.emitters(&format!("{at}/emitter"), &attacher.emitter, (target, frame), Use::Carried));
        let object = Object::new("EmitterAttacher")
            .with("base emitter", emitter.and_then(|mut all| all.pop()))
            .with("orientation enabled", attacher.align == Align::Velocity)
            .with("rotation enabled", attacher.roll);
        Some(object.with("target group", self.group_named(&attacher.group)))
    }
}

fn whirl(vortex: &Vortex, frame: Frame) -> Object {
    let speed = if vortex.angular {
        undone(vortex.speed, vortex.speed.to_radians(), f32::to_degrees)
    } else {
        vortex.speed * frame.scale
    };
    Object::new("Vortex")
        .with("position", frame.point(vortex.position))
        .with("direction", frame.direction(vortex.axis))
        .with("rotation speed", speed)
        .with("attraction speed", vortex.attraction * if vortex.proportional { 1.0 } else { frame.scale })
        .with("angular speed enabled", vortex.angular)
        .with("linear speed enabled", vortex.proportional)
        .with("eye radius", vortex.eye_radius * frame.scale)
        .with("killing particles enabled", vortex.kill_in_eye)
}
