//! Where a scene gets the files that it names.

use std::path::PathBuf;
use std::sync::Arc;

use glimt_doc::{Error, Fault};
use glimt_sim::Registry;
use glimt_sim::effect::{AssetKind, Assets, Effect, WantedAsset};
use glimt_vector::Layer;
use serde_json::Value;

use crate::model::Model;

/// Files by their names, which are relative to the scene's own. Agents ask from their own thread, and anything may
/// ask again, so it should keep what it has read.
#[expect(unused_variables, reason = "a library need only have assets")]
pub trait Library: Send + Sync {
    /// The data of a scene or effect file. It need not be checked.
    fn document(&self, name: &str) -> Result<Value, Error> {
        Err(Error::new(Fault::Unreadable, "", "there is no such effect").in_file(name))
    }

    /// Assets that hold a model or a table of particles under this name.
    fn asset(&self, kind: AssetKind, name: &str) -> Result<Assets, Error>;

    /// A model with its materials and animations, if it has more to it than its mesh among the assets.
    fn model(&self, name: &str) -> Option<Arc<Model>> {
        None
    }

    /// The shapes of an SVG or GeoJSON file.
    fn layer(&self, name: &str) -> Result<Layer, Error> {
        Err(Error::new(Fault::Unreadable, "", "there is no such drawing").in_file(name))
    }

    /// Whether there is the texture that an effect's file names.
    fn has_texture(&self, effect: &str, texture: &str) -> bool {
        true
    }

    /// Whether textures come from [`Self::texture`].
    fn has_textures(&self) -> bool {
        false
    }

    /// The bytes of a texture that an effect's file names.
    fn texture(&self, effect: &str, texture: &str) -> Result<Vec<u8>, Error> {
        Err(Error::new(Fault::Unreadable, "", "there is no such texture"))
    }

    /// Whether a file on disk is one that the scene may name.
    fn may_read(&self, path: &std::path::Path) -> bool {
        true
    }

    /// Says where errors are whose paths lie in a file.
    fn locate(&self, name: &str, errors: &mut [Error]) {
        errors.iter_mut().filter(|_| !name.is_empty()).for_each(|error| error.file = Some(name.into()));
    }

    /// The same for one, unless it has its file already.
    fn located(&self, name: &str, mut error: Error) -> Error {
        if error.file.is_none() {
            self.locate(name, std::slice::from_mut(&mut error));
        }
        error
    }

    /// The names of those that were asked for and have changed, come or gone since the last call.
    fn changed(&self) -> Vec<String> {
        Vec::new()
    }

    /// What was left out of the files that it has read.
    fn warnings(&self) -> Vec<Error> {
        Vec::new()
    }

    /// The files on disk that it has read.
    fn paths(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// Meshes and particles that the host has made.
impl Library for Assets {
    fn asset(&self, _: AssetKind, name: &str) -> Result<Assets, Error> {
        let mut found = Assets::default();
        match found.share(name, self, name) {
            true => Ok(found),
            false => Err(Error::new(Fault::Unreadable, "", "it is not among the assets").in_file(name)),
        }
    }
}

/// The name of what a file names from its own folder.
pub(crate) fn beside(file: &str, name: &str) -> String {
    let folder =
        file.rfind(['/', '\\']).filter(|_| !std::path::Path::new(name).is_absolute()).map_or("", |end| &file[..=end]);
    format!("{folder}{name}")
}

/// The error of a file, as that of the field that names it.
pub(crate) fn named_at(path: &str, error: &Error) -> Error {
    Error::new(error.fault, path, error.to_string())
}

/// Adds what an effect names and does not have, and returns an error for each that cannot be had.
pub(crate) fn add_assets(
    effect: &mut Effect,
    file: &str,
    library: &dyn Library,
    registry: &Registry,
) -> Result<Vec<Error>, Error> {
    let (wanted, mut missing) = (effect.check(registry)?, Vec::new());
    for WantedAsset { path, name, kind } in &wanted {
        let known_as = beside(file, name);
        match library.asset(*kind, &known_as) {
            Ok(found) => _ = effect.assets.share(name, &found, &known_as),
            Err(error) => missing.push(named_at(path, &error)),
        }
    }
    if wanted.is_empty() || !missing.is_empty() { Ok(missing) } else { effect.check(registry).map(|_| missing) }
}

/// Gives the effect of a file the models and particles that it names and does not have.
pub fn load_assets(effect: &mut Effect, file: &str, library: &dyn Library, registry: &Registry) -> Result<(), Error> {
    add_assets(effect, file, library, registry)?.into_iter().next().map_or(Ok(()), Err)
}
