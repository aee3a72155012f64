//! Effects as SPARK's objects. Transforms are applied to what they place, since SPARK's never scale sizes or speeds.

mod emitters;
mod encode;
mod groups;
mod interpolators;
mod modifiers;
mod zones;

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use glimt_doc::spk::Scalar;
use glimt_doc::{Error, Fault};
use glimt_sim::Registry;
use glimt_sim::effect::{BirthTiming, Color, Effect, Integrator, Space, Transform};

/// How a file for SPARK is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// SPK version 0, in the late layout.
    Binary,
    /// XML dialect 1.
    Xml,
}

/// A file that SPARK loads.
#[derive(Clone, Debug)]
pub struct Export {
    /// Its content.
    pub bytes: Vec<u8>,
    /// How SPARK's timing and looks will differ.
    pub warnings: Vec<Error>,
}

/// An object, with the attributes that are not left to their defaults.
#[derive(Debug, Default)]
struct Object {
    class: String,
    attributes: Vec<(&'static str, Vec<Scalar>)>,
}

/// The values of an attribute.
trait Values {
    fn scalars(self) -> Vec<Scalar>;
}

macro_rules! values {
    ($($ty:ty: $scalar:expr),+) => {$(
        impl Values for $ty {
            fn scalars(self) -> Vec<Scalar> {
                vec![$scalar(self)]
            }
        }
    )+};
}

values!(
    Scalar: std::convert::identity, bool: Scalar::Bool, i32: Scalar::Int, u32: Scalar::Uint, f32: Scalar::Float,
    &str: |text: &str| Scalar::Text(text.into()), Color: |color: Color| Scalar::Color(color.0),
    DVec3: |vector: DVec3| Scalar::Vector(vector.as_vec3().to_array())
);

impl<T: Values> Values for Vec<T> {
    fn scalars(self) -> Vec<Scalar> {
        self.into_iter().flat_map(T::scalars).collect()
    }
}

impl<T: Values, const N: usize> Values for [T; N] {
    fn scalars(self) -> Vec<Scalar> {
        Vec::from(self).scalars()
    }
}

impl<T: Values> Values for Option<T> {
    fn scalars(self) -> Vec<Scalar> {
        self.map_or_else(Vec::new, T::scalars)
    }
}

impl Object {
    fn new(class: impl Into<String>) -> Self {
        Self { class: class.into(), attributes: Vec::new() }
    }

    /// No values leave the attribute out.
    fn with(mut self, id: &'static str, values: impl Values) -> Self {
        self.attributes.extend(Some(values.scalars()).filter(|values| !values.is_empty()).map(|values| (id, values)));
        self
    }

    fn named(self, name: &str) -> Self {
        self.with("name", Some(name).filter(|name| !name.is_empty()))
    }
}

/// All the transforms above a part.
#[derive(Clone, Copy)]
struct Frame {
    matrix: DAffine3,
    scale: f32,
    space: Space,
}

impl Frame {
    const TOP: Self = Self { matrix: DAffine3::IDENTITY, scale: 1.0, space: Space::Parent };

    fn then(self, space: Space, transform: Option<Transform>) -> Self {
        let outer = if space == Space::World { Self { space, ..Self::TOP } } else { self };
        transform.map_or(outer, |Transform { position, rotation, scale }| {
            let own =
                DAffine3::from_scale_rotation_translation(DVec3::splat(scale.into()), turn(rotation), wide(position));
            Self { matrix: outer.matrix * own, scale: outer.scale * scale, ..outer }
        })
    }

    fn point(&self, point: [f32; 3]) -> DVec3 {
        self.matrix.transform_point3(wide(point))
    }

    fn vector(&self, vector: [f32; 3]) -> DVec3 {
        self.matrix.transform_vector3(wide(vector))
    }

    fn direction(&self, direction: [f32; 3]) -> DVec3 {
        self.vector(direction) / f64::from(self.scale)
    }
}

fn wide(vector: [f32; 3]) -> DVec3 {
    vector.map(f64::from).into()
}

fn turn(degrees: [f32; 3]) -> DQuat {
    let [x, y, z] = wide(degrees).to_array().map(f64::to_radians);
    DQuat::from_euler(EulerRot::XYZEx, x, y, z)
}

/// The float near `guess` that the importer's `conversion` takes back to `value`, if there is one.
fn undone(value: f32, guess: f32, conversion: impl Fn(f32) -> f32) -> f32 {
    [guess, guess.next_up(), guess.next_down()].into_iter().find(|&stored| conversion(stored) == value).unwrap_or(guess)
}

struct Exporter<'a> {
    effect: &'a Effect,
    /// The system, then the groups, then the rest.
    objects: Vec<Object>,
    warnings: Vec<Error>,
    refusals: Vec<Error>,
}

impl Exporter<'_> {
    fn add(&mut self, object: Object) -> Scalar {
        self.objects.push(object);
        Scalar::Ref(self.objects.len() as u32)
    }

    fn group_named(&self, name: &str) -> Option<Scalar> {
        self.effect.groups.iter().position(|group| group.name == name).map(|index| Scalar::Ref(2 + index as u32))
    }

    /// Refuses each field of the part at a path that is used, and says what it is.
    fn lacks(&mut self, at: &str, fields: &[(bool, &str, &str)]) {
        for (_, field, what) in fields.iter().filter(|field| field.0) {
            self.refusals.push(Error::new(
                Fault::Unsupported,
                glimt_doc::path::join(at, field),
                format!("SPARK has no {what}"),
            ));
        }
    }

    /// Warns of each field that is used, and says what SPARK does instead.
    fn differs(&mut self, at: &str, fields: &[(bool, &str, &str)]) {
        for (_, field, what) in fields.iter().filter(|field| field.0) {
            self.warnings.push(Error::new(
                Fault::Unsupported,
                glimt_doc::path::join(at, field),
                format!("in SPARK {what}"),
            ));
        }
    }

    fn system(&mut self) {
        let effect = self.effect;
        self.objects.resize_with(1 + effect.groups.len(), Object::default);
        let (names, value) = (effect.expressions.keys(), effect.to_value());
        names.for_each(|at| self.lacks(&glimt_doc::path::with_indices(&value, at), &[(true, "", "expressions")]));
        self.lacks(
            "",
            &[
                (!effect.controllers.is_empty(), "controllers", "controllers in this format"),
                (effect.lod.is_some(), "lod", "levels of detail"),
            ],
        );
        self.differs(
            "",
            &[
                (
                    effect.integrator != Integrator::Euler,
                    "integrator",
                    "particles move and then accelerate, so paths differ a little",
                ),
                (effect.births != BirthTiming::EndOfStep, "births", "all births come at the end of a step"),
                (effect.steps_per_second != 60.0, "steps_per_second", "the program chooses the steps"),
                (effect.prewarm != 0.0, "prewarm", "the program must prewarm it"),
                (effect.time_scale != 1.0, "time_scale", "the program must scale its time"),
            ],
        );
        let groups: Vec<_> = (2..).map(Scalar::Ref).take(effect.groups.len()).collect();
        self.objects[0] = Object::new("System").named(&effect.name).with("groups", groups);
        self.groups(Frame::TOP.then(Space::Parent, effect.transform));
    }
}

/// Writes an effect for SPARK 2 of May 2013 and its forks. The error is a list of all in it that SPARK does not have.
pub fn export(effect: &Effect, registry: &Registry, encoding: Encoding) -> Result<Export, Vec<Error>> {
    effect.check(registry).map_err(|error| vec![error])?;
    let mut exporter = Exporter { effect, objects: Vec::new(), warnings: Vec::new(), refusals: Vec::new() };
    exporter.system();
    let Exporter { objects, warnings, refusals, .. } = exporter;
    match encoding {
        _ if !refusals.is_empty() => Err(refusals),
        Encoding::Binary => Ok(Export { bytes: encode::binary(&objects), warnings }),
        Encoding::Xml => Ok(Export { bytes: encode::xml(&objects).into(), warnings }),
    }
}
