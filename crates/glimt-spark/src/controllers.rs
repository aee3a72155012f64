//! Controllers, and their connections as expressions.

use std::collections::HashMap;

use glam::{DMat3, DVec3};
use glimt_doc::{Error, Fault, path};
use glimt_sim::controllers::{Compose, Oscillator};
use glimt_sim::effect::{Controller, Effect, Parameter};
use serde_json::{Value, json};

use crate::classes::INTERPOLATORS;
use crate::convert::{Converter, members};
use crate::interpolators;
use crate::objects::{Connection, Object};
use crate::transforms::Placed;

const SINE: &str = "SinController";

/// The object, attribute, item and field that a connection drives.
type Target<'a> = (usize, &'a str, usize, &'a str);

fn target(connection: &Connection) -> Option<Target<'_>> {
    let item = if connection.field.is_empty() { 0 } else { connection.item };
    Some((connection.receiver?, &connection.attribute, item, &connection.field))
}

struct Wiring<'a, 'b> {
    converter: &'b Converter<'a>,
    effect: Value,
    /// The name of the controller that drives each, whether that gives a vector, and whether it has been used.
    sources: HashMap<Target<'a>, (String, bool, bool)>,
}

fn vector_text(vector: DVec3) -> String {
    format!("{:?}", vector.as_vec3().to_array())
}

/// An expression for a vector after the turn and scale of `placed`.
fn turned(placed: Placed, vector: &str) -> String {
    match DMat3::from_mat4(placed.matrix) {
        matrix if matrix == DMat3::IDENTITY => vector.into(),
        matrix => {
            format!("[{}]", [0, 1, 2].map(|row| format!("dot({}, {vector})", vector_text(matrix.row(row)))).join(", "))
        }
    }
}

fn scaled(name: &str, factor: f32) -> String {
    if factor == 1.0 { name.into() } else { format!("{name} * {factor:?}") }
}

impl<'a> Wiring<'a, '_> {
    fn source(&mut self, target: Target<'a>, is_vector: bool) -> Option<String> {
        let (name, _, is_used) = self.sources.get_mut(&target).filter(|source| source.1 == is_vector)?;
        *is_used = true;
        Some(name.clone())
    }

    fn field(&mut self, at: &str, field: &str) -> Option<&mut Value> {
        path::entry(&mut self.effect, &path::join(at, field))
    }

    fn drive(
        &mut self,
        (at, object): (&str, Object),
        (id, is_vector): (&'a str, bool),
        field: &str,
        formula: impl Fn(&str) -> String,
    ) {
        if let Some(name) = self.source((object.index, id, 0, ""), is_vector) {
            self.field(at, field).into_iter().for_each(|field| *field = formula(&name).into());
        }
    }

    fn numbers(&mut self, part: (&str, Object), fields: &[(&'a str, &str)]) {
        fields.iter().for_each(|&(id, field)| self.drive(part, (id, false), field, str::to_owned));
    }

    fn vector(&mut self, part: (&str, Object), id: &'a str, field: &str, placed: Placed) {
        self.drive(part, (id, true), field, |name| turned(placed, name));
    }

    /// A position moves with its own attribute, and with the translation of all above it.
    fn position(&mut self, (at, object): (&str, Object<'a>), placed: Placed) -> Result<(), Error> {
        let mut moves = vec![(object, "position", placed, object.get("position", DVec3::ZERO)?)];
        for (carrier, parent) in self.converter.chain.lineage(object) {
            moves.push((carrier, "positionVector", parent, Placed::INSIDE.then(carrier)?.matrix.w_axis.truncate()));
        }
        let (mut terms, mut resting) = (Vec::new(), DVec3::ZERO);
        for (object, id, placed, stored) in moves {
            if let Some(name) = self.source((object.index, id, 0, ""), true) {
                terms.push(turned(placed, &name));
                resting += placed.vector(stored);
            }
        }
        if let Some(field) = self.field(at, "position").filter(|_| !terms.is_empty()) {
            let rest = DVec3::from([0, 1, 2].map(|axis| field[axis].as_f64().unwrap_or(0.0))) - resting;
            terms.extend((rest.length() > 1e-6).then(|| vector_text(rest)));
            *field = terms.join(" + ").into();
        }
        Ok(())
    }

    fn zone(
        &mut self,
        (at, holder): (&str, Object<'a>),
        (id, field): (&str, &str),
        is_carried: bool,
    ) -> Result<(), Error> {
        let (at, Some(zone)) = (path::join(at, field), holder.target(id)) else { return Ok(()) };
        if self.effect.pointer(&format!("/{at}")).is_none() {
            return Ok(());
        }
        let placed = if is_carried { Placed::INSIDE.unless_shared(zone)? } else { self.converter.chain.of(zone) };
        let part = (&*at, zone);
        match zone.class() {
            "Sphere" => self.numbers(part, &[("radius", "radius")]),
            "Plane" | "Ring" => self.vector(part, "normal", "normal", placed),
            "Box" => self.drive(part, ("dimensions", true), "size", |name| format!("abs({name})")),
            "Cylinder" => {
                self.numbers(part, &[("radius", "radius"), ("height", "height")]);
                self.vector(part, "axis", "axis", placed);
            }
            _ => {}
        }
        self.position(part, placed)
    }

    fn emitter(&mut self, part @ (at, object): (&str, Object<'a>), is_carried: bool) -> Result<(), Error> {
        let has = |field: &str| self.effect.pointer(&format!("/{at}/{field}")).is_some();
        let (has_flow, has_direction) = (has("flow"), has("direction"));
        if has_flow {
            self.numbers(part, &[("flow", "flow")]);
        }
        if has_direction {
            self.vector(
                part,
                "direction",
                "direction",
                if is_carried { Placed::INSIDE } else { self.converter.chain.of(object) },
            );
        }
        [("zone", "zone"), ("normal zone", "normal_zone")]
            .into_iter()
            .try_for_each(|names| self.zone(part, names, is_carried))
    }

    fn interpolator(&mut self, at: &str, object: Object<'a>, unit: f32) -> Result<(), Error> {
        if object.class() == "FloatDefaultInitializer" {
            // As a range, it is only worked out at birth.
            if let Some(name) = self.source((object.index, "value", 0, ""), false) {
                self.field(at, "").into_iter().for_each(|field| *field = vec![scaled(&name, 1.0 / unit); 2].into());
            }
        } else if self.effect.pointer(&format!("/{at}/keys")).is_some() {
            let by_parameter = object.choice("interpolation type", &crate::classes::INPUTS) == Some(2);
            let input = interpolators::parameter(object, "interpolation param")
                .filter(|_| by_parameter)
                .map_or(1.0, Parameter::unit);
            self.numbers((at, object), &[("scale variation", "scale_variation")]);
            self.drive((at, object), ("offset variation", false), "offset_variation", |name| scaled(name, 1.0 / input));
            let mut items: Vec<(usize, f32)> = object.list("graph keys")?.into_iter().enumerate().collect();
            items.sort_by(|a, b| a.1.total_cmp(&b.1));
            for (key, (item, _)) in items.into_iter().enumerate() {
                let fields = if object.class().starts_with("Float") { &["x", "y0", "y1"][..] } else { &["x"] };
                let names: Vec<_> =
                    fields.iter().map(|field| self.source((object.index, "graph", item, field), false)).collect();
                let Some(key) = self.field(at, &format!("keys/{key}")) else { continue };
                names[0].iter().for_each(|name| key["at"] = scaled(name, 1.0 / input).into());
                if names[1..].iter().any(Option::is_some) {
                    let stored = |end: usize| key["value"].get(end).unwrap_or(&key["value"]).clone();
                    let [low, high] = [0, 1]
                        .map(|end| names[1 + end].as_ref().map_or(stored(end), |name| scaled(name, 1.0 / unit).into()));
                    key["value"] = if low == high { low } else { json!([low, high]) };
                }
            }
        }
        Ok(())
    }

    fn part(&mut self, part @ (at, object): (&str, Object<'a>)) -> Result<(), Error> {
        let placed = self.converter.chain.of(object);
        match object.class() {
            SINE => {
                self.numbers(part, &[("period", "period"), ("amplitude", "amplitude")]);
                self.drive(part, ("phase", false), "phase", |name| format!("degrees({name})"));
            }
            "Multiplexer" => self.numbers(part, &[("x", "x"), ("y", "y"), ("z", "z")]),
            "Group" => {
                self.numbers(part, &[("graphicalRadius", "radius"), ("physicalRadius", "collision_radius")]);
                let parameters = Parameter::ALL.map(|own| (INTERPOLATORS[own as usize], own.name(), own.unit()));
                for (id, field, unit) in parameters.into_iter().chain([("color interpolator", "color", 1.0)]) {
                    object.target(id).map_or(Ok(()), |found| self.interpolator(&path::join(at, field), found, unit))?;
                }
            }
            "Gravity" => self.vector(part, "value", "acceleration", placed),
            "Friction" => self.numbers(part, &[("value", "rate")]),
            "Collider" => self.numbers(part, &[("elasticity", "restitution")]),
            "Obstacle" => {
                self.numbers(part, &[("bouncing ratio", "restitution")]);
                self.drive(part, ("friction", false), "friction", |name| format!("1 - {name}"));
            }
            "LinearForce" => {
                let (strength, coefficient) =
                    (self.field(at, "strength").and_then(|field| field.as_f64()), object.get("coefficient", 1f32)?);
                let factor =
                    strength.filter(|_| coefficient != 0.0).map_or(1.0, |strength| strength as f32 / coefficient);
                self.drive(part, ("coefficient", false), "strength", |name| scaled(name, factor));
                self.vector(part, "value", "value", placed);
            }
            "PointMass" => self.numbers(part, &[("mass", "strength"), ("offset", "softening")]),
            "Vortex" => {
                let unit = if object.get("angular speed enabled", false)? { 1f32.to_degrees() } else { 1.0 };
                self.drive(part, ("rotation speed", false), "speed", |name| scaled(name, unit));
                self.numbers(part, &[("attraction speed", "attraction"), ("eye radius", "eye_radius")]);
                self.vector(part, "direction", "axis", placed);
            }
            _ => {}
        }
        match (object.class(), object.target("base emitter")) {
            ("PointMass" | "Vortex", _) => self.position(part, placed),
            ("Obstacle" | "Destroyer" | "LinearForce", _) => self.zone(part, ("zone", "zone"), false),
            ("EmitterAttacher" | "SpawnParticlesAction", Some(base)) => {
                self.emitter((&path::join(at, "emitter"), base), true)
            }
            (class, _) if class.ends_with("Emitter") => self.emitter(part, false),
            _ => Ok(()),
        }
    }
}

fn controller(object: Object, number: usize) -> Result<Option<Controller>, Error> {
    Ok(match object.class() {
        SINE => {
            let (period, phase, amplitude) =
                (object.get("period", 1f32)?, object.get("phase", 0f32)?, object.get("amplitude", 1f32)?);
            // Backwards, a sine is its own negative.
            let (phase, amplitude) = (phase.to_degrees() * period.signum(), amplitude * period.signum());
            Some(Controller::new(
                format!("wave_{number}"),
                Oscillator { period: period.abs(), phase, amplitude, ..Oscillator::default() },
            ))
        }
        "Multiplexer" => {
            let compose = Compose {
                x: object.get("x", 0.0)?,
                y: object.get("y", 0.0)?,
                z: object.get("z", 0.0)?,
                ..Compose::default()
            };
            Some(Controller::new(format!("vector_{number}"), compose))
        }
        _ => object.skip("it is a controller of some application's own"),
    })
}

impl Converter<'_> {
    /// The effect with the system's controllers, and an expression for each connection.
    pub fn connected(&mut self, mut effect: Effect) -> Result<Effect, Error> {
        let (file, mut senders) = (self.system.file(), HashMap::new());
        for (object, number) in members(self.system, "controllers")?.into_iter().zip(1..) {
            let Some(controller) = controller(object, number)? else { continue };
            senders.insert(object.index, (controller.name.clone(), object.class() != SINE, false));
            self.origins.push((format!("controllers/{}", effect.controllers.len()), object));
            effect.controllers.push(controller);
        }
        if file.connections.is_empty() {
            return Ok(effect);
        }
        let source = |connection: &Connection| {
            senders.get(&connection.sender.filter(|_| connection.control == "value")?).cloned()
        };
        let sources =
            file.connections.iter().filter_map(|connection| Some((target(connection)?, source(connection)?))).collect();
        let mut wiring = Wiring { converter: self, effect: effect.to_value(), sources };
        self.origins.iter().try_for_each(|(at, object)| wiring.part((at, *object)))?;
        for connection in &file.connections {
            if !target(connection).and_then(|target| wiring.sources.get(&target)).is_some_and(|source| source.2) {
                let (Connection { control, attribute, .. }, class) =
                    (connection, connection.receiver.map_or("nothing", |index| &file.records[index].class));
                file.warn(
                    Fault::Unsupported,
                    connection.offset,
                    format!("skipped the connection of {control:.40?} to {attribute:.40?} of {class:.80}"),
                );
            }
        }
        Effect::from_checked_value(wiring.effect, &glimt_sim::Registry::default()).map_err(|error| self.locate(error))
    }
}
