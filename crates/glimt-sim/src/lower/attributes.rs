//! A particle's values by the names that expressions have for them, the author's own attributes included.

use glimt_doc::{Error, Fault, path, unknown_name};
use glimt_kernel::expression::{Kind, Value};
use glimt_kernel::{Column, trace};

use super::blueprint::Lowering;
use super::color::Rgba;
use super::names::ordered;
use super::particle::Particle;
use super::scope::Scope;
use crate::effect::{ColorSpace, Parameter};

/// What hosts read each number of an attribute as.
fn part_name(name: &str, kind: Kind, part: usize) -> String {
    match kind {
        Kind::Vector => format!("{name}.{}", ["x", "y", "z"][part]),
        Kind::Color => format!("{name}.{}", ["r", "g", "b", "a"][part]),
        Kind::Number | Kind::Condition => name.into(),
    }
}

fn field_of(attribute: &str) -> String {
    path::join("attributes", path::escape(attribute))
}

impl Particle<'_> {
    fn attributes(&self) -> Vec<(String, Kind)> {
        self.scope.tables.borrow().vocabulary.attributes[self.group].clone()
    }

    /// What an expression means by a name such as `age`. Lengths and directions are those of `scope`, and angles are in
    /// degrees.
    pub fn value(&self, scope: &Scope, name: &str) -> Option<Value> {
        let frame = || scope.placement().frame();
        let squared_speed = || self.velocity.dot(self.velocity) * (1.0 / (frame().scale * frame().scale));
        Some(match (name, Parameter::named(name)) {
            (_, Some(parameter)) => Value::Number(self.parameter(parameter) * (1.0 / parameter.unit())),
            ("position", _) => Value::Vector(frame().local_point(self.position)),
            ("velocity", _) => Value::Vector(frame().local_vector(self.velocity)),
            ("speed", _) => Value::Number(squared_speed().sqrt()),
            ("speed_squared", _) => Value::Number(squared_speed()),
            ("age", _) => Value::Number(self.age),
            ("life", _) => Value::Number(self.life),
            ("lifetime", _) => Value::Number(self.lifetime),
            ("color", _) => Value::Color(self.color_in(ColorSpace::Srgb).channels()),
            ("impact", _) => Value::Number(self.contact?.speed / frame().scale),
            ("normal", _) => Value::Vector(frame().local_vector(self.contact?.event.normal) * frame().scale),
            _ => {
                let kind = self.attributes().into_iter().find(|own| own.0 == name)?.1;
                kind.value(|part| self.named(&part_name(name, kind, part)))
            }
        })
    }

    /// Changes what a name stands for, or makes the effect invalid because of the `field` that asks.
    pub fn assign(&mut self, (scope, field): (&Scope, &str), name: &str, value: Value) {
        let attributes = self.attributes();
        let known =
            ["position", "velocity", "lifetime", "color"].into_iter().chain(Parameter::ALL.map(Parameter::name));
        let known = known.chain(attributes.iter().map(|own| own.0.as_str()));
        let Some(before) = self.value(scope, name).filter(|_| known.clone().any(|known| known == name)) else {
            return scope.reject(field, Fault::UnknownField, unknown_name("attribute", name, known));
        };
        match (name, value, Parameter::named(name)) {
            _ if value.kind() != before.kind() => {
                let message = format!("expected {}, found {}", before.kind().in_words(), value.kind().in_words());
                scope.reject(field, Fault::WrongType, message);
            }
            (_, Value::Number(number), Some(parameter)) => self.set_parameter(parameter, number * parameter.unit()),
            ("position", Value::Vector(point), _) => self.position = scope.placement().point(point),
            ("velocity", Value::Vector(vector), _) => self.velocity = scope.placement().frame().vector(vector),
            ("lifetime", Value::Number(seconds), _) => self.lifetime = seconds.max(0.0),
            ("color", Value::Color(srgb), _) => {
                self.set_color(Rgba::new(&srgb).converted(ColorSpace::Srgb, self.color_space()))
            }
            _ => self.set_parts(name, value),
        }
        self.may_overflow = true;
    }

    fn set_parts(&mut self, name: &str, value: Value) {
        for (part, number) in value.parts().into_iter().enumerate() {
            self.set_named(&part_name(name, value.kind(), part), number);
        }
    }

    fn first_value_of(&self, attribute: &str) -> Value {
        self.view().value(&field_of(attribute), self.scope.effect.groups[self.group].attributes[attribute])
    }

    pub(super) fn start_attributes(&mut self) {
        for (name, _) in self.attributes() {
            self.set_parts(&name, self.first_value_of(&name));
        }
    }
}

impl Lowering<'_> {
    /// Finds the order and the types of each group's attributes.
    pub(super) fn declare_attributes(&self) -> Result<(), Error> {
        for (index, group) in self.effect.groups.iter().enumerate().filter(|(_, group)| !group.attributes.is_empty()) {
            trace(|| {
                let (scope, names) =
                    (self.scope(index, false), group.attributes.keys().map(String::as_str).collect::<Vec<_>>());
                let order = ordered(&names, |attribute| scope.names_in(&field_of(names[attribute])));
                let order =
                    order.map_err(|(first, message)| scope.reject(&field_of(names[first]), Fault::Cycle, message));
                for name in order.into_iter().flatten().map(|attribute| names[attribute]) {
                    scope.check_new_name(&field_of(name), name, scope.named(name).is_some());
                    let kind = Particle::load(scope.clone(), index, Column::State).first_value_of(name).kind();
                    self.tables.borrow_mut().vocabulary.attributes[index].push((name.into(), kind));
                }
            });
        }
        self.tables.borrow().error.first().map_or(Ok(()), Err)
    }
}
