//! Opens and saves SPARK 2 effect files.
//!
//! This is the only part of Glimt that knows SPARK. Each of SPARK's oddities becomes ordinary data in the
//! [`Effect`], such as its integrator or a zone's margins.

mod actions;
mod classes;
mod controllers;
mod convert;
mod emitters;
mod export;
mod interpolators;
mod modifiers;
mod objects;
mod read;
mod renderers;
mod transforms;
mod values;
mod zones;

pub use export::{Encoding, Export, export};
use glimt_doc::{Error, spk};
use glimt_sim::Registry;
use glimt_sim::effect::Effect;

/// How deep elements, or actions that name each other, may nest.
const MAX_DEPTH: usize = 64;

/// An effect, and what was left out of it.
#[derive(Clone, Debug)]
pub struct Import {
    /// The effect. It has been checked.
    pub effect: Effect,
    /// Each class or attribute that was skipped, and why.
    pub warnings: Vec<Error>,
}

/// Whether a file is in one of SPARK's formats, by its first characters.
pub fn is_spark(bytes: &[u8]) -> bool {
    match bytes.starts_with(spk::MAGIC) {
        true => !spk::is_document(bytes),
        false => glimt_doc::decode_any_size(bytes).trim_start().starts_with('<'),
    }
}

/// Converts a file in any of SPARK's binary or XML formats.
pub fn import(bytes: &[u8]) -> Result<Import, Error> {
    let text = (!bytes.starts_with(spk::MAGIC)).then(|| glimt_doc::decode(bytes)).transpose()?;
    let objects = text.as_deref().map_or_else(|| read::binary(bytes), read::xml)?;
    let mut converter = convert::Converter::new(&objects)?;
    let effect = converter.effect()?;
    effect.check(&Registry::default()).map_err(|error| converter.locate(error))?;
    Ok(Import { effect, warnings: objects.into_warnings() })
}
