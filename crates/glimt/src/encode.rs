//! Effects and scenes as the bytes of files.

use std::path::Path;

use glimt_doc::spk;
use glimt_scene::format::is_scene;
use serde_json::Value;

use crate::effect::{Effect, FORMAT_VERSION};
use crate::scene::Library;
use crate::{Error, Fault, Folder, Registry};

/// Says in an SPK file that this release has found the effect sound, and that it names no assets. Loading then need not
/// compile it to find that out.
pub(crate) const CHECKED: &str = concat!("checked by ", env!("CARGO_PKG_VERSION"));

/// A format to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Glimt's text.
    Jsonc,
    /// Glimt's binary, which holds the same values.
    Spk,
    /// XML that SPARK 2 loads.
    SparkXml,
    /// A binary that SPARK 2 loads.
    SparkSpk,
}

/// The content of a file.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// Its bytes.
    pub bytes: Vec<u8>,
    /// What was left out, or will differ.
    pub warnings: Vec<Error>,
}

/// `value` is the effect's data, as it is to be spelt.
pub(crate) fn encode_value(
    effect: &Effect,
    value: Value,
    registry: &Registry,
    encoding: Encoding,
) -> Result<Encoded, Vec<Error>> {
    let for_spark = |encoding| {
        glimt_spark::export(effect, registry, encoding)
            .map(|export| Encoded { bytes: export.bytes, warnings: export.warnings })
    };
    let own = || {
        let wanted = Effect { assets: Default::default(), ..effect.clone() }.check(registry)?;
        let stamp = if wanted.is_empty() { CHECKED } else { "" }.into();
        match encoding {
            Encoding::Spk => spk::write_document(registry.schema(), "Effect", spk::Stored { value, stamp }),
            _ => Ok(glimt_doc::to_text(&value).into()),
        }
    };
    match encoding {
        Encoding::SparkXml => for_spark(glimt_spark::Encoding::Xml),
        Encoding::SparkSpk => for_spark(glimt_spark::Encoding::Binary),
        Encoding::Jsonc | Encoding::Spk => {
            own().map(|bytes| Encoded { bytes, warnings: Vec::new() }).map_err(|error| vec![error])
        }
    }
}

/// An effect's data without what goes without saying.
pub(crate) fn brief(effect: &Effect, registry: &Registry) -> Value {
    let mut value = effect.to_value();
    registry.schema().drop_defaults(&mut value);
    if let Value::Object(fields) = &mut value {
        fields.shift_insert(usize::from(fields.contains_key("$schema")), "version".into(), FORMAT_VERSION.into());
    }
    value
}

/// Writes an effect. The error lists all in it that the format cannot hold.
pub fn encode(effect: &Effect, registry: &Registry, encoding: Encoding) -> Result<Encoded, Vec<Error>> {
    encode_value(effect, brief(effect, registry), registry, encoding)
}

/// Reads a Glimt or SPARK file, and gives it in another format. The files that it names are not read, and keep their names.
pub fn convert(path: impl AsRef<Path>, encoding: Encoding) -> Result<Encoded, Vec<Error>> {
    let ((folder, name), registry) = (Folder::of(path.as_ref()), Registry::default());
    let located = |mut errors: Vec<Error>| {
        folder.locate(&name, &mut errors);
        errors
    };
    let value = folder.document(&name).map_err(|error| vec![error])?;
    let encoded = if is_scene(&value) {
        let bytes =
            crate::open(path).and_then(|scene| match encoding {
                Encoding::Jsonc => scene.to_json().map(Into::into),
                Encoding::Spk => scene.to_spk(),
                _ => Err(folder
                    .located(&name, Error::new(Fault::Unsupported, "", "SPARK has no scenes; convert each effect"))),
            });
        Encoded { bytes: bytes.map_err(|error| vec![error])?, warnings: Vec::new() }
    } else {
        let effect = Effect::from_value(value.clone(), &registry).map_err(|error| located(vec![error]))?;
        encode_value(&effect, value, &registry, encoding).map_err(located)?
    };
    Ok(Encoded { warnings: [folder.warnings(), located(encoded.warnings)].concat(), ..encoded })
}
