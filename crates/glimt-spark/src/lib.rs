//! Opens SPARK 2 effect files.
//!
//! This is the only part of Glimt that knows SPARK. Each of SPARK's oddities becomes ordinary data in the
//! [`Effect`], such as its integrator or a zone's margins.

mod actions;
mod convert;
mod emitters;
mod interpolators;
mod modifiers;
mod objects;
mod renderers;
mod transforms;
mod values;
mod xml;
mod zones;

use glimt_doc::{Error, Fault};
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
pub fn is_spark(text: &str) -> bool {
    text.starts_with("SPK") || text.trim_start().starts_with('<')
}

/// Converts a file in SPARK's XML dialect 1, which its versions from 2011 to 2013 and all its forks write.
pub fn import(text: &str) -> Result<Import, Error> {
    if text.starts_with("SPK") {
        return Err(Error::new(Fault::Unsupported, "", "this is a binary SPARK file; only SPARK's XML can be opened"));
    }
    let objects = xml::read(text)?;
    let mut converter = convert::Converter::new(&objects)?;
    let effect = converter.effect()?;
    effect.check(&Registry::default()).map_err(|error| converter.locate(error))?;
    Ok(Import { effect, warnings: objects.into_warnings() })
}
