//! Opens any file that holds an effect or a scene, and the files that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glimt_doc::{Jsonc, MAX_BYTES};
use glimt_scene::format::is_scene;
use serde_json::json;

use crate::effect::{AssetKind, Effect};
use crate::scene::{Components, Library, load_assets};
use crate::{Error, Fault, Folder, Registry, Scene, SceneSettings, Settings, read};

/// An effect from a file.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The effect. It has been checked.
    pub effect: Effect,
    /// What was left out of a SPARK file or a table of particles.
    pub warnings: Vec<Error>,
    /// The models and tables of particles that were read for it.
    pub files: Vec<PathBuf>,
}

impl Loaded {
    /// Reads the models and tables of particles that the effect names and does not have, from `folder`.
    pub fn load_assets(&mut self, folder: impl AsRef<Path>, registry: &Registry) -> Result<(), Error> {
        let folder = Folder::new(folder.as_ref());
        load_assets(&mut self.effect, "", &folder, registry)?;
        self.warnings.extend(folder.warnings());
        self.files.extend(folder.paths());
        Ok(())
    }
}

/// `check` is only called for an effect that is not known to be sound.
fn read_effect(
    bytes: &[u8],
    registry: &Registry,
    check: impl FnOnce(&mut Loaded) -> Result<(), Error>,
) -> Result<Loaded, Error> {
    let read::Document { value, text, is_checked, warnings, .. } = read::Document::read(bytes)?;
    if is_scene(&value) {
        return Err(Error::new(Fault::WrongType, "", "this is a scene, which `glimt::open` reads"));
    }
    let read = || {
        let mut loaded = Loaded { effect: Effect::from_checked_value(value, registry)?, warnings, files: Vec::new() };
        if is_checked { Ok(loaded) } else { check(&mut loaded).map(|()| loaded) }
    };
    read().map_err(|error| match Jsonc::parse(&text) {
        Ok(text) if error.file.is_none() => text.locate(error),
        _ => error,
    })
}

/// Reads a Glimt or SPARK effect that is in memory, in any encoding. They are told apart by content. What it names is left to
/// [`Loaded::load_assets`], or to the host.
pub fn parse(bytes: &[u8], registry: &Registry) -> Result<Loaded, Error> {
    read_effect(bytes, registry, |loaded| loaded.effect.check(registry).map(drop))
}

/// Reads a Glimt or SPARK effect that uses only the built-in modules, and the models, fields and particles that it names.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded, Error> {
    let (path, registry) = (path.as_ref(), Registry::default());
    let in_file = |error: Error| if error.file.is_some() { error } else { error.in_file(path.display()) };
    let bytes = read::bytes(path, MAX_BYTES).map_err(in_file)?;
    let loaded = read_effect(&bytes, &registry, |loaded| loaded.load_assets(path.parent().unwrap_or(path), &registry))
        .map_err(in_file)?;
    Ok(Loaded { warnings: loaded.warnings.into_iter().map(in_file).collect(), ..loaded })
}

/// Opens a scene, and the files that it names. An effect, a model or a drawing gives a scene of just that.
///
/// Only a fault in the file itself is an error. Those of the files that it names are among [`Scene::problems`].
pub fn open(path: impl AsRef<Path>) -> Result<Scene, Error> {
    open_with(path, Settings::default(), Components::default())
}

/// The same with a world's settings, and an application's own components.
pub fn open_with(path: impl AsRef<Path>, world: Settings, components: Components) -> Result<Scene, Error> {
    open_in(path.as_ref(), SceneSettings { world, components, library: Arc::new(Folder::of(path.as_ref()).0) })
}

/// The same where the library is that of the file's folder, such as a [`Folder`] that reads from an archive.
pub fn open_in(path: &Path, settings: SceneSettings) -> Result<Scene, Error> {
    let name = Folder::of(path).1;
    let (node, look) = if read::is_model(path) {
        settings.library.asset(AssetKind::Mesh, &name)?;
        let is_animated = settings.library.model(&name).is_some_and(|model| !model.clips().is_empty());
        let node = json!({ "mesh": { "type": "mesh", "file": name }, "animation": is_animated.then(|| json!({})) });
        (node, json!({ "background": "#aab3c0", "sky": "#b4bac4", "ground": "#66625c", "bloom": 0 }))
    } else if read::is_drawing(path) {
        settings.library.layer(&name)?;
        (json!({ "vectors": { "file": name } }), json!({ "background": "#ffffff" }))
    } else {
        return Scene::open(settings, &name);
    };
    let mut scene = Scene::new(settings);
    scene.set_value(json!({ "look": look, "nodes": [node] }))?;
    scene.document_mut().clear_history();
    Ok(scene)
}
