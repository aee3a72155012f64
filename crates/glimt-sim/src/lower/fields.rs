//! Fields as traced values. Each is a uniform that hosts can tune, unless an expression stands in its place.

use std::sync::Arc;

use glimt_doc::{Error, Fault, Limits, path};
use glimt_kernel::expression::{Expression, Kind, Mistake, Value};
use glimt_kernel::{Float, Mask, Vec3, units};

use super::frame::uniform_vector;
use super::names::Meaning;
use super::scope::{Scope, Site};
use super::tables::Field;
use crate::effect::{Color, Constant, Range};

/// The expression of a field.
#[derive(Debug)]
pub(crate) struct Formula {
    pub expression: Arc<Expression>,
    pub is_used: bool,
}

/// A field that is worked out into uniforms before each step, for the runtime to read or to move something by.
#[derive(Clone, Debug)]
pub(crate) struct Driven {
    pub site: Site,
    pub name: String,
    pub value: Vec<f32>,
    pub is_switch: bool,
    pub field: Field,
}

/// A mistake in the expression at a path.
pub(crate) fn mistaken(path: &str, mistake: &Mistake) -> Error {
    Error { within: mistake.at.try_into().ok(), ..Error::new(Fault::Syntax, path, mistake.to_string()) }
}

impl Scope<'_> {
    fn path_of(&self, field: &str) -> String {
        path::join(&self.site.path, field)
    }

    /// The expressions of a field and of its parts.
    pub(super) fn formulas(&self, field: &str) -> Vec<Arc<Expression>> {
        let (tables, whole) = (self.tables.borrow(), self.path_of(field));
        let alike = tables.formulas.range(whole.clone()..).take_while(|(at, _)| at.starts_with(&whole));
        alike.filter(|(at, _)| path::below(&whole, at).is_some()).map(|(_, found)| found.expression.clone()).collect()
    }

    /// Whether an expression stands in place of a field or of a part of it. The value in the module is then not the author's.
    pub fn is_driven(&self, field: &str) -> bool {
        !self.formulas(field).is_empty()
    }

    pub(super) fn differs_between_particles(&self, field: &str) -> bool {
        self.formulas(field).iter().any(|expression| {
            (self.subject.is_some() && expression.calls("random"))
                || expression.names().into_iter().any(|name| self.is_of_particles(name))
        })
    }

    /// Makes the effect invalid because of a mistake in the text of a field.
    pub fn reject_expression(&self, field: &str, mistake: &Mistake) {
        self.tables.borrow().error.add(mistaken(&self.path_of(field), mistake));
    }

    /// What the expression in place of a field gives, if it has one, which must be of `kind` if that is given.
    pub(super) fn evaluated(&self, field: &str, kind: Option<Kind>) -> Option<Value> {
        let expression = self.tables.borrow_mut().formulas.get_mut(&self.path_of(field)).map(|formula| {
            formula.is_used = true;
            formula.expression.clone()
        })?;
        let value = expression.evaluate(&Meaning { scope: self, field }).and_then(|value| match kind {
            Some(kind) if kind != value.kind() => {
                Err(expression.mistake(format!("expected {}, found {}", kind.in_words(), value.kind().in_words())))
            }
            _ => Ok(value),
        });
        let explained = |mistake: Mistake| match kind == Some(Kind::Color) && mistake.at == 0 {
            true => Mistake { message: format!("not a colour such as \"#ff8000\": {}", mistake.message), ..mistake },
            false => mistake,
        };
        value.map_err(|mistake| self.reject_expression(field, &explained(mistake))).ok()
    }

    /// Keeps the result of a field's expression within the field's range.
    fn limited(&self, field: &str, value: Value) -> Value {
        let (tables, at) = (self.tables.borrow(), self.path_of(field));
        let limits = tables.limits.get(&at).or_else(|| tables.limits.get(&path::join(&at, 0)));
        let Limits { min, max } = limits.copied().unwrap_or(Limits::DEFAULT);
        let (min, max) = (Float::from(min as f32), Float::from(max as f32));
        match value {
            Value::Number(number) => Value::Number(limit(number, min, max)),
            Value::Vector(vector) => Value::Vector(limit_vector(vector, min, max)),
            Value::Color(channels) => Value::Color(channels.map(|channel| limit(channel, 0.0.into(), 1.0.into()))),
            Value::Condition(_) => value,
        }
    }

    /// A field that holds one value of a kind, or a list of them.
    fn items(&self, field: &str, values: &[f32], kind: Kind) -> Vec<Float> {
        let driven = |field: &str, kind| {
            // Packing limits a colour.
            let value = self.evaluated(field, Some(kind))?;
            Some(if kind == Kind::Color { value } else { self.limited(field, value) }.parts())
        };
        if let Some(whole) = driven(field, if values.len() == 3 { Kind::Vector } else { kind }) {
            return whole;
        }
        let slot = self.tables.borrow_mut().field(self.path_of(field), values);
        let mut numbers: Vec<_> = (slot..slot + values.len()).map(Float::uniform).collect();
        if self.is_driven(field) {
            for (index, item) in numbers.chunks_exact_mut(kind.parts()).enumerate() {
                driven(&path::join(field, index), kind).into_iter().for_each(|parts| item.copy_from_slice(&parts));
            }
        }
        numbers
    }

    /// A field of several numbers.
    pub fn numbers(&self, field: &str, values: &[f32]) -> Vec<Float> {
        self.items(field, values, Kind::Number)
    }

    /// A number field.
    pub fn number(&self, field: &str, value: f32) -> Float {
        self.numbers(field, &[value])[0]
    }

    /// A field of three numbers.
    pub fn vector(&self, field: &str, value: [f32; 3]) -> Vec3 {
        let parts = self.numbers(field, &value);
        Vec3::new(parts[0], parts[1], parts[2])
    }

    /// A field of one or more colours, as four numbers each from 0 to 1, in sRGB.
    pub fn colors(&self, field: &str, colors: &[Color]) -> Vec<Float> {
        self.items(field, &colors.iter().flat_map(|color| color.to_floats()).collect::<Vec<_>>(), Kind::Color)
    }

    /// The condition in place of a field that is true or false, if it has one. Its schema needs `"x-expression": true`.
    pub fn condition(&self, field: &str) -> Option<Mask> {
        if let Value::Condition(mask) = self.evaluated(field, Some(Kind::Condition))? { Some(mask) } else { None }
    }

    /// A field of any type.
    pub fn value(&self, field: &str, constant: Constant) -> Value {
        if let Some(value) = self.evaluated(field, None) {
            return self.limited(field, value);
        }
        let parts = self.numbers(field, &constant.numbers());
        constant.kind().value(|part| parts[part])
    }

    /// The uniforms that hold a field while a step runs, whether or not it is driven.
    pub(super) fn uniforms(&self, field: &str, value: &[f32], is_switch: bool) -> Field {
        if !self.is_driven(field) {
            return Field { slot: self.tables.borrow_mut().field(self.path_of(field), value), len: value.len() };
        }
        let tables = &mut *self.tables.borrow_mut();
        let known = tables.driven.iter().find(|known| known.site.path == self.site.path && known.name == field);
        known.map(|known| known.field).unwrap_or_else(|| {
            let (site, name, own) = (self.site.clone(), field.to_owned(), tables.scratch(value.len()));
            tables.driven.push(Driven { site, name, value: value.into(), is_switch, field: own });
            own
        })
    }

    /// A field of three numbers that moves something: at the start of the step, and now.
    pub(crate) fn moving_vector(&self, field: &str, value: [f32; 3]) -> [Vec3; 2] {
        if self.differs_between_particles(field) {
            return [self.vector(field, value); 2];
        }
        let own = self.uniforms(field, &value, false);
        let (now, earlier) = (uniform_vector(own.slot), || uniform_vector(self.tables.borrow_mut().earlier(own)));
        match self.root.share.filter(|_| self.is_driven(field)) {
            Some(share) => [earlier().lerp(now, share); 2],
            None => [if self.root.moves { earlier() } else { now }, now],
        }
    }

    /// A direction field, as a unit vector. A file may not make it zero; if a host or an expression does, it is +y.
    pub fn direction(&self, field: &str, value: [f32; 3]) -> Vec3 {
        if value == [0.0; 3] {
            self.reject(field, Fault::OutOfRange, "a direction cannot be [0, 0, 0]");
        }
        self.vector(field, value).normalize_or([0.0, 1.0, 0.0].into())
    }

    /// A range field, `share` of the way from its first end to its second.
    pub fn range(&self, field: &str, range: Range<f32>, share: Float) -> Float {
        match self.numbers(field, range.values())[..] {
            [from, to] => from.lerp(to, share),
            ref one => one[0],
        }
    }

    /// A whole number from a range field, both ends included, given `share` in 0..1.
    pub fn count(&self, field: &str, range: Range<u32>, share: Float) -> Float {
        let ends: Vec<_> = range.values().iter().map(|&end| end as f32).collect();
        match self.numbers(field, &ends).into_iter().map(Float::floor).collect::<Vec<_>>()[..] {
            [a, b] => (a.min(b) + ((a - b).abs() + 1.0) * share).floor().min(a.max(b)),
            ref one => one[0],
        }
    }
}

units! {
    pub(crate) static UNITS;

    fn limit(x: Float; least: Float, most: Float) -> (Float) {
        x.clamp(least, most)
    }

    fn limit_vector(v: Vec3; least: Float, most: Float) -> (Vec3) {
        Vec3::new(v.x.clamp(least, most), v.y.clamp(least, most), v.z.clamp(least, most))
    }
}
