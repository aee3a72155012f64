//! Effects to and from JSONC.

use glimt_doc::{Error, Fault, Jsonc, schema};
use serde::Serialize;
use serde_json::Value;

use super::{Effect, FORMAT_VERSION, WantedAsset};
use crate::Registry;
use crate::lower::blueprint::Blueprint;

/// The value as it is written to a file.
pub(super) fn to_value(value: &impl Serialize) -> Value {
    let mut value = serde_json::to_value(value).expect("document types are plain data");
    schema::shorten_floats(&mut value);
    value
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
        check_version(&value)?;
        registry.schema().validate(&value)?;
        let effect: Self =
            serde_json::from_value(value).map_err(|error| Error::new(Fault::WrongType, "", error.to_string()))?;
        effect.check(registry).map(|_| effect)
    }

    /// Finds what [`World::add_effect`](crate::World::add_effect) would refuse. Assets that have yet to be added
    /// are no error here, and are listed.
    pub fn check(&self, registry: &Registry) -> Result<Vec<WantedAsset>, Error> {
        Blueprint::new(self, registry, &[]).map(|blueprint| blueprint.plan.tables.wanted)
    }

    /// The same with the defaults of its modules filled in.
    pub fn with_defaults(mut self, registry: &Registry) -> Self {
        for modifier in self.groups.iter_mut().flat_map(|group| &mut group.modifiers) {
            registry.read(modifier).into_iter().for_each(|(_, full)| *modifier = full);
        }
        self
    }

    /// The effect as data, in the shape of its file.
    pub fn to_value(&self) -> Value {
        to_value(self)
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.to_value())
    }
}
