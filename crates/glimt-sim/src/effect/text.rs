//! Effects to and from JSONC.

use glimt_doc::{Error, Fault, Jsonc, path, schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::{Effect, FORMAT_VERSION, WantedAsset};
use crate::Registry;
use crate::lower::blueprint::Blueprint;

/// The value as it is written to a file.
fn to_value(value: &impl Serialize) -> Value {
    let mut value = serde_json::to_value(value).expect("document types are plain data");
    schema::shorten_floats(&mut value);
    value
}

pub(super) fn fields_of(value: &impl Serialize) -> Map<String, Value> {
    if let Value::Object(fields) = to_value(value) { fields } else { Map::new() }
}

/// An effect without its expressions.
struct Plain<'a>(&'a Effect);

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Effect::serialize(self.0, serializer)
    }
}

impl Serialize for Effect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Effect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::typed(Value::deserialize(deserializer)?, &Registry::default()).map_err(serde::de::Error::custom)
    }
}

/// Refuses a file of a later format by name, before anything in it is found unknown.
pub fn check_version(file: &Value) -> Result<(), Error> {
    let Some(version) = file["version"].as_u64().filter(|&version| version > FORMAT_VERSION.into()) else {
        return Ok(());
    };
    let message = format!("this is format {version}, from a newer Glimt; this one reads up to {FORMAT_VERSION}");
    Err(Error::new(Fault::Unsupported, "version", message))
}

impl Effect {
    /// Reads and checks an effect whose modules are in `registry`.
    pub fn from_jsonc(text: &str, registry: &Registry) -> Result<Self, Error> {
        let document = Jsonc::parse(text)?;
        Self::from_value(document.value()?, registry).map_err(|error| document.locate(error))
    }

    /// The same from data in the shape of its file.
    pub fn from_value(value: Value, registry: &Registry) -> Result<Self, Error> {
        Self::from_checked_value(value, registry).and_then(|effect| effect.check(registry).map(|_| effect))
    }

    /// The same for data that has passed [`Self::check`] before. It is only held to the schema, which is far quicker.
    pub fn from_checked_value(value: Value, registry: &Registry) -> Result<Self, Error> {
        check_version(&value)?;
        registry.schema().validate(&value)?;
        Self::typed(value, registry)
    }

    fn typed(mut value: Value, registry: &Registry) -> Result<Self, Error> {
        // By names, an expression stays with its part when others come and go.
        let found = registry.schema().take_expressions(&mut value).into_iter().map(|(at, text)| {
            let named = path::with_names(&value, &at);
            (if path::with_indices(&value, &named) == at { named } else { at }, text)
        });
        let expressions = found.collect();
        let effect = Self::deserialize(value).map_err(|error| Error::new(Fault::WrongType, "", error.to_string()))?;
        Ok(Self { expressions, ..effect })
    }

    /// Holds it to the schema. In the result every expression is among [`Self::expressions`], under a path of indices.
    pub(crate) fn validated(&self, registry: &Registry) -> Result<Self, Error> {
        let mut value = self.plain_value();
        for (at, text) in &self.expressions {
            let missing =
                || Error::new(Fault::Dangling, at, format!("there is no such field for the expression {text:.80?}"));
            *path::entry(&mut value, at).ok_or_else(missing)? = text.as_str().into();
        }
        registry.schema().validate(&value)?;
        let expressions = registry.schema().take_expressions(&mut value);
        if expressions.is_empty() && self.expressions.is_empty() {
            return Ok(self.clone());
        }
        Ok(Self {
            expressions: expressions.into_iter().collect(),
            assets: self.assets.clone(),
            ..Self::typed(value, registry)?
        })
    }

    /// The path of each field that an expression stands in, with indices in place of names.
    pub fn driven_fields(&self) -> Vec<String> {
        let value = if self.expressions.is_empty() { Value::Null } else { self.plain_value() };
        self.expressions.keys().map(|at| path::with_indices(&value, at)).collect()
    }

    pub(crate) fn plain_value(&self) -> Value {
        to_value(&Plain(self))
    }

    /// Finds what [`World::add_effect`](crate::World::add_effect) would refuse. Assets that have yet to be added
    /// are no error here, and are listed.
    pub fn check(&self, registry: &Registry) -> Result<Vec<WantedAsset>, Error> {
        Blueprint::new(self, registry, &[]).map(|blueprint| blueprint.plan.tables.wanted)
    }

    /// The names that its parameters and its controllers' outputs have in expressions, and what each gives.
    pub fn sources(&self, registry: &Registry) -> Result<Vec<(String, glimt_kernel::expression::Kind)>, Error> {
        let shared = Blueprint::new(self, registry, &[])?.plan.tables.vocabulary.shared;
        Ok(shared.into_iter().map(|(name, (kind, _))| (name, kind)).collect())
    }

    /// The same with the defaults of its modules filled in.
    pub fn with_defaults(mut self, registry: &Registry) -> Self {
        for modifier in self.groups.iter_mut().flat_map(|group| &mut group.modifiers) {
            registry.read(modifier).into_iter().for_each(|(_, full)| *modifier = full);
        }
        for controller in &mut self.controllers {
            registry.read_controller(controller).into_iter().for_each(|(_, full)| *controller = full);
        }
        self
    }

    /// The effect as data, in the shape of its file.
    pub fn to_value(&self) -> Value {
        let mut value = self.plain_value();
        for (at, text) in &self.expressions {
            path::entry(&mut value, at).into_iter().for_each(|field| *field = text.as_str().into());
        }
        value
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        glimt_doc::to_text(&self.to_value())
    }
}
