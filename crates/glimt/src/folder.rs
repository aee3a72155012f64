//! The files in a folder, as the library of a scene.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use glimt_doc::{Jsonc, MAX_BYTES};
use serde_json::Value;

use crate::effect::{AssetKind, Assets, Renderer};
use crate::fence::Fence;
use crate::model::Model;
use crate::read::Source;
use crate::scene::Library;
use crate::vector::Layer;
use crate::{Error, read};

/// Files are looked at this often. Editors save in several steps, so one counts as changed once it has then stayed the
/// same for as long.
const POLL: Duration = Duration::from_millis(40);

/// Only this many errors of one file get their line, which takes a pass over its text for each.
const MOST_LOCATED: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Document,
    Mesh,
    Field,
    Layer,
    Particles,
    Texture,
}

/// The time and size of each file that is there.
type Stamps = Vec<Option<(SystemTime, u64)>>;

fn stamps(paths: &[PathBuf]) -> Stamps {
    paths
        .iter()
        .map(|path| path.metadata().ok().and_then(|found| Some((found.modified().ok()?, found.len()))))
        .collect()
}

#[derive(Debug, Default)]
struct Content {
    document: read::Document,
    assets: Assets,
    model: Option<Arc<Model>>,
    layer: Layer,
    warnings: Vec<Error>,
}

#[derive(Debug)]
struct Entry {
    /// Every place where it could be, or it and the files that it names.
    paths: Vec<PathBuf>,
    /// From before it was read, and from the last look.
    stamps: [Stamps; 2],
    /// It is read outside the lock, so that a large file holds up only those who need it.
    content: Arc<OnceLock<Result<Content, Error>>>,
}

#[derive(Debug, Default)]
struct State {
    entries: BTreeMap<(String, Kind), Entry>,
    last_look: Option<Instant>,
}

/// Reads Glimt and SPARK files, models, drawings and tables of particles by their names from a folder. It keeps what it has read,
/// and notices when that is saved again.
#[derive(Debug)]
pub struct Folder {
    root: PathBuf,
    source: Source,
    /// Otherwise its effects and scenes come from a server.
    pub(crate) reads_documents: bool,
    state: Mutex<State>,
}

impl Folder {
    /// Names are relative to `root`, and may lead out of it.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), source: Source::Disk, reads_documents: true, state: Mutex::default() }
    }

    /// The same, refusing every name or link that leads out of it. A document that others can edit needs that.
    #[must_use]
    pub fn confined(self) -> Self {
        Self { source: Source::Confined(Fence::new(&self.root)), ..self }
    }

    /// The same, reading through a function, such as one of an archive. That gets paths with `/`, and nothing is watched.
    ///
    /// ```
    /// use glimt::{Folder, Scene, SceneSettings};
    ///
    /// let folder = Folder::new("fx").reading_with(|path| match path {
    ///     "fx/sparks.jsonc" => Ok(glimt::examples::ALL[0].1.into()),
    ///     _ => Err(std::io::ErrorKind::NotFound.into()),
    /// });
    /// let scene = Scene::open(SceneSettings { library: std::sync::Arc::new(folder), ..Default::default() }, "sparks.jsonc")?;
    /// assert_eq!(scene.instances().count(), 1);
    /// # Ok::<(), glimt::Error>(())
    /// ```
    #[must_use]
    pub fn reading_with(self, load: impl Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { source: Source::Host(Box::new(load)), ..self }
    }

    fn is_on_disk(&self) -> bool {
        !matches!(self.source, Source::Host(_))
    }

    /// Where a texture may be, in turn.
    fn texture_paths(&self, effect: &str, texture: &str) -> Vec<PathBuf> {
        let file = read::beside(&self.root, if effect.is_empty() { "_" } else { effect });
        let file = if self.is_on_disk() { std::path::absolute(&file).unwrap_or(file) } else { file };
        Renderer::texture_paths(file.parent().unwrap_or(&file), texture)
            .filter(|path| self.source.check_name(path).is_ok())
            .collect()
    }

    /// The folder of a file, and that file's name there.
    pub fn of(file: &Path) -> (Self, String) {
        let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into();
        (Self::new(file.parent().filter(|_| file.file_name().is_some()).unwrap_or(Path::new(""))), name)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self, name: &str, kind: Kind, paths: &[PathBuf]) -> Arc<OnceLock<Result<Content, Error>>> {
        let paths = if self.is_on_disk() { paths } else { &[] };
        let new = || Entry { stamps: [stamps(paths), Vec::new()], paths: paths.into(), content: Arc::default() };
        self.lock().entries.entry((name.into(), kind)).or_insert_with(new).content.clone()
    }

    fn watch_too(&self, (name, kind): (&str, Kind), paths: &[PathBuf]) {
        if let Some(entry) = self.lock().entries.get_mut(&(name.into(), kind)).filter(|_| self.is_on_disk()) {
            entry.paths.extend_from_slice(paths);
            entry.stamps[0].extend(stamps(paths));
        }
    }

    fn read<T>(&self, name: &str, kind: Kind, take: impl FnOnce(&Content) -> T) -> Result<T, Error> {
        let path = read::beside(&self.root, name);
        let in_file = |error: Error| if error.file.is_some() { error } else { error.in_file(path.display()) };
        self.source.check_name(&path).map_err(in_file)?;
        if kind == Kind::Document && !self.reads_documents {
            return Err(read::unreadable("the server could not read it").in_file(name));
        }
        let load = || {
            self.source.check(&path)?;
            let mut content = Content::default();
            let mut reading = read::Reading::new(&path, &self.source);

            match kind {
                Kind::Mesh => {
                    let model = reading.model();
                    self.watch_too((name, kind), &reading.files);
                    content.assets.insert_mesh(name, content.model.insert(Arc::new(model?)).mesh().clone());
                }
                Kind::Layer => content.layer = reading.layer()?,
                Kind::Particles => {
                    content.warnings = read::load_particles((&path, &self.source), &mut content.assets, name)?
                }
                Kind::Field => content.assets.insert_field(name, read::load_field(&path, &self.source)?),
                Kind::Document => {
                    let bytes =
                        if self.is_on_disk() { read::bytes(&path, MAX_BYTES) } else { self.source.bytes(&path) };
                    content.document = read::Document::read(&bytes?)?;
                    content.warnings = std::mem::take(&mut content.document.warnings);
                }
                Kind::Texture => {}
            }
            Ok(Content {
                warnings: content.warnings.into_iter().chain(reading.warnings).map(in_file).collect(),
                ..content
            })
        };
        let content = self.watch(name, kind, std::slice::from_ref(&path));
        content.get_or_init(|| load().map_err(in_file)).as_ref().map(take).map_err(Clone::clone)
    }
}

impl Library for Folder {
    fn document(&self, name: &str) -> Result<Value, Error> {
        self.read(name, Kind::Document, |content| content.document.value.clone())
    }

    fn asset(&self, kind: AssetKind, name: &str) -> Result<Assets, Error> {
        let kind = match kind {
            AssetKind::Mesh => Kind::Mesh,
            AssetKind::Field => Kind::Field,
            AssetKind::Particles => Kind::Particles,
        };
        self.read(name, kind, |content| content.assets.clone())
    }

    fn model(&self, name: &str) -> Option<Arc<Model>> {
        self.read(name, Kind::Mesh, |content| content.model.clone()).ok()?
    }

    fn layer(&self, name: &str) -> Result<Layer, Error> {
        self.read(name, Kind::Layer, |content| content.layer.clone())
    }

    fn has_texture(&self, effect: &str, texture: &str) -> bool {
        let paths = self.texture_paths(effect, texture);
        paths.first().into_iter().for_each(|first| _ = self.watch(&first.to_string_lossy(), Kind::Texture, &paths));
        paths.iter().any(|path| {
            if self.is_on_disk() { self.may_read(path) && path.is_file() } else { self.source.bytes(path).is_ok() }
        })
    }

    fn has_textures(&self) -> bool {
        true
    }

    fn texture(&self, effect: &str, texture: &str) -> Result<Vec<u8>, Error> {
        let mut paths = self.texture_paths(effect, texture).into_iter();
        match self.is_on_disk() {
            true => paths.find(|path| self.may_read(path) && path.is_file()).map(|path| self.source.bytes(&path)),
            false => paths.find_map(|path| self.source.bytes(&path).ok()).map(Ok),
        }
        .unwrap_or_else(|| Err(read::unreadable("the file is missing")))
    }

    fn may_read(&self, path: &Path) -> bool {
        self.source.check(path).is_ok()
    }

    fn locate(&self, name: &str, errors: &mut [Error]) {
        if name.is_empty() {
            return;
        }
        errors.iter_mut().for_each(|error| error.file = Some(read::beside(&self.root, name).display().to_string()));
        _ = self.read(name, Kind::Document, |content| {
            if let Ok(text) = Jsonc::parse(&content.document.text) {
                errors.iter_mut().take(MOST_LOCATED).for_each(|error| *error = text.locate(error.clone()));
            }
        });
    }

    fn changed(&self) -> Vec<String> {
        let mut state = self.lock();
        if !self.is_on_disk() || state.last_look.is_some_and(|look| look.elapsed() < POLL) {
            return Vec::new();
        }
        state.last_look = Some(Instant::now());
        let has_changed = |_: &_, entry: &mut Entry| {
            let now = stamps(&entry.paths);
            std::mem::replace(&mut entry.stamps[1], now.clone()) == now && now != entry.stamps[0]
        };
        let mut names: Vec<_> = state.entries.extract_if(.., has_changed).map(|((name, _), _)| name).collect();
        names.dedup();
        names
    }

    fn warnings(&self) -> Vec<Error> {
        let state = self.lock();
        state
            .entries
            .values()
            .filter_map(|entry| entry.content.get()?.as_ref().ok())
            .flat_map(|content| content.warnings.clone())
            .collect()
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.lock().entries.values().flat_map(|entry| entry.paths.clone()).filter(|path| path.exists()).collect()
    }
}
