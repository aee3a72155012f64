//! Opens any file that holds an effect.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use glimt_doc::MAX_BYTES;

use crate::effect::Effect;
use crate::{Error, Fault, Registry};

/// An effect from a file.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The effect. It has been checked.
    pub effect: Effect,
    /// What was left out of a SPARK file.
    pub warnings: Vec<Error>,
}

/// Reads a Glimt or SPARK file that is in memory. They are told apart by content.
pub fn parse(bytes: &[u8], registry: &Registry) -> Result<Loaded, Error> {
    let text = glimt_doc::decode(bytes)?;
    if glimt_spark::is_spark(&text) {
        return glimt_spark::import(&text).map(|import| Loaded { effect: import.effect, warnings: import.warnings });
    }
    Ok(Loaded { effect: Effect::from_jsonc(&text, registry)?, warnings: Vec::new() })
}

/// Reads a Glimt or SPARK file that uses only the built-in modules.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded, Error> {
    let in_file = |error: Error| error.in_file(path.as_ref().display());
    let mut bytes = Vec::new();
    File::open(&path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| in_file(Error::new(Fault::Unreadable, "", error.to_string())))?;
    let Loaded { effect, warnings } = parse(&bytes, &Registry::default()).map_err(in_file)?;
    Ok(Loaded { effect, warnings: warnings.into_iter().map(in_file).collect() })
}
