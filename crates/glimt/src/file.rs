//! Opens any file that holds an effect, and the files that it names.

use std::path::{Path, PathBuf};

use glimt_doc::MAX_BYTES;

use crate::effect::{AssetKind, Effect, Group, Shape, WantedAsset, Zone};
use crate::modules::Obstacle;
use crate::{Error, Registry, read};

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
    fn new(effect: Effect, warnings: Vec<Error>) -> Self {
        Self { effect, warnings, files: Vec::new() }
    }

    /// Reads the models and tables of particles that the effect names and does not have, from `folder`.
    pub fn load_assets(&mut self, folder: impl AsRef<Path>, registry: &Registry) -> Result<(), Error> {
        let wanted = self.effect.check(registry)?;
        for WantedAsset { path, name, kind } in &wanted {
            let (file, assets) = (read::beside(folder.as_ref(), name), &mut self.effect.assets);
            let named_at = |error: Error| Error::new(error.fault, path, error.to_string());
            match kind {
                AssetKind::Mesh => assets.insert_mesh(name, read::load_mesh(&file).map_err(named_at)?),
                AssetKind::Particles => {
                    self.warnings.extend(read::load_particles(&file, assets, name).map_err(named_at)?)
                }
            }
            self.files.push(file);
        }
        if wanted.is_empty() { Ok(()) } else { self.effect.check(registry).map(drop) }
    }
}

/// Reads a Glimt or SPARK file that is in memory. They are told apart by content. What it names is left to
/// [`Loaded::load_assets`], or to the host.
pub fn parse(bytes: &[u8], registry: &Registry) -> Result<Loaded, Error> {
    let text = glimt_doc::decode(bytes)?;
    if glimt_spark::is_spark(&text) {
        return glimt_spark::import(&text).map(|import| Loaded::new(import.effect, import.warnings));
    }
    Ok(Loaded::new(Effect::from_jsonc(&text, registry)?, Vec::new()))
}

/// An effect that only shows a model.
fn show_model(path: &Path) -> Result<Loaded, Error> {
    let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let zone = Zone::new(Shape::Mesh { file: file.clone(), scale: [1.0; 3] }, [0.0; 3]);
    let mut effect = Effect::new([Group {
        capacity: 0,
        modifiers: vec![Obstacle { zone, ..Obstacle::default() }.into()],
        ..Group::default()
    }]);
    effect.assets.insert_mesh(file, read::load_mesh(path)?);
    Ok(Loaded::new(effect, Vec::new()))
}

/// Reads a Glimt or SPARK file that uses only the built-in modules, and the models and particles that it names. A
/// model's own file gives an effect that only shows it.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded, Error> {
    let (path, registry) = (path.as_ref(), Registry::default());
    if read::is_model(path) {
        return show_model(path);
    }
    let in_file = |error: Error| if error.file.is_some() { error } else { error.in_file(path.display()) };
    let bytes = read::bytes(path, MAX_BYTES).map_err(in_file)?;
    let mut loaded = parse(&bytes, &registry).map_err(in_file)?;
    let located = |error: Error| match glimt_doc::Jsonc::parse(&glimt_doc::decode_any_size(&bytes)) {
        Ok(document) => document.locate(error),
        Err(_) => error,
    };
    loaded.load_assets(path.parent().unwrap_or(path), &registry).map_err(located).map_err(in_file)?;
    Ok(Loaded { warnings: loaded.warnings.into_iter().map(in_file).collect(), ..loaded })
}
