//! Readers of the files that effects and scenes name.

mod csv;
mod document;
mod fga;
mod geojson;
mod gltf;
mod obj;
mod svg;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use document::Document;

use crate::effect::{Assets, Mesh, VectorField};
use crate::fence::Fence;
use crate::model::Model;
use crate::vector::Layer;
use crate::{Error, Fault};

/// The largest model, drawing or table of particles, and the most that a model may name besides.
const MAX_ASSET_BYTES: usize = 512 << 20;

pub(crate) fn unreadable(message: impl ToString) -> Error {
    Error::new(Fault::Unreadable, "", message.to_string())
}

fn malformed(message: impl ToString) -> Error {
    Error::new(Fault::Syntax, "", message.to_string())
}

/// A file's bytes, or one more than `most` of them.
pub(crate) fn bytes(path: &Path, most: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

fn too_large() -> Error {
    Error::new(Fault::TooLarge, "", format!("the file is larger than {} MiB", MAX_ASSET_BYTES >> 20))
}

fn file_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    match path.metadata().map_err(unreadable)? {
        found if !found.is_file() => Err(unreadable("it is not a plain file")),
        found if found.len() > MAX_ASSET_BYTES as u64 => Err(too_large()),
        _ => bytes(path, MAX_ASSET_BYTES),
    }
}

/// Where a file is that one in `folder` names, with either kind of separator.
pub(crate) fn beside(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub(crate) fn is_model(path: &Path) -> bool {
    has_extension(path, &["obj", "gltf", "glb"])
}

/// Whether it is SVG or GeoJSON. The latter often ends in `.json`, and is then known by how it starts.
pub(crate) fn is_drawing(path: &Path) -> bool {
    let is_map = |start: Vec<u8>| {
        let text: String = glimt_doc::decode_any_size(&start).split_whitespace().collect();
        [r#""type":"Feature"#, r#""coordinates":["#].iter().any(|mark| text.contains(mark))
            && !text.contains(r#""nodes":"#)
    };
    has_extension(path, &["svg", "geojson"]) || (has_extension(path, &["json"]) && bytes(path, 4096).is_ok_and(is_map))
}

/// A host's own way to read a file.
pub(crate) type Loader = Box<dyn Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync>;

/// Where files come from.
pub(crate) enum Source {
    Disk,
    Confined(Fence),
    Host(Loader),
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Source")
    }
}

impl Source {
    /// Whether so much as a look at a path is allowed.
    pub fn check_name(&self, path: &Path) -> Result<(), Error> {
        if let Self::Confined(fence) = self { fence.check_name(path) } else { Ok(()) }
    }

    pub fn check(&self, path: &Path) -> Result<(), Error> {
        if let Self::Confined(fence) = self { fence.check(path) } else { Ok(()) }
    }

    /// Those of a model, a drawing, a table or a texture.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let Self::Host(load) = self else { return self.check(path).and_then(|()| file_bytes(path)) };
        // An archive has no folders to go into and out of again.
        let (text, mut steps) = (path.to_string_lossy().replace('\\', "/"), Vec::new());
        for step in text.split('/').filter(|&step| step != ".") {
            if step != ".." || steps.pop_if(|last| !matches!(*last, ".." | "")).is_none() {
                steps.push(step);
            }
        }
        Some(load(&steps.join("/")).map_err(unreadable)?)
            .filter(|bytes| bytes.len() <= MAX_ASSET_BYTES)
            .ok_or_else(too_large)
    }
}

/// What comes of reading a file, besides its content.
pub(crate) struct Reading<'a> {
    path: &'a Path,
    source: &'a Source,
    /// The others that it names.
    pub files: Vec<PathBuf>,
    /// What was left out.
    pub warnings: Vec<Error>,
    spent: usize,
}

impl<'a> Reading<'a> {
    pub fn new(path: &'a Path, source: &'a Source) -> Self {
        Self { path, source, files: Vec::new(), warnings: Vec::new(), spent: 0 }
    }

    fn warn(&mut self, warning: Error) {
        let warning = warning.in_file(self.path.display());
        // The rest would only bury these.
        if self.warnings.len() < 100 && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn leave_out(&mut self, what: &str) {
        self.warn(Error::new(Fault::Unsupported, "", format!("{what} are not drawn")));
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.spent += bytes;
        let too_large = || {
            Error::new(
                Fault::TooLarge,
                "",
                format!("its buffers and images are larger than {} MiB", MAX_ASSET_BYTES >> 20),
            )
        };
        if self.spent > MAX_ASSET_BYTES { Err(too_large()) } else { Ok(()) }
    }

    /// The bytes of a file that it names.
    fn beside(&mut self, name: &str) -> Result<Vec<u8>, Error> {
        self.spend(0)?;
        let path = beside(self.path.parent().unwrap_or(self.path), name);
        let named = |error: Error| Error { message: format!("its file {name:.200?}: {}", error.message), ..error };
        self.source.check_name(&path).map_err(named)?;
        self.files.push(path.clone());
        let bytes = self.source.bytes(&path).map_err(named)?;
        self.spend(bytes.len()).map(|()| bytes)
    }

    pub fn model(&mut self) -> Result<Model, Error> {
        let path = self.path;
        let model = match is_model(path) {
            true if has_extension(path, &["obj"]) => {
                self.source.bytes(path).and_then(|bytes| obj::read(&glimt_doc::decode_any_size(&bytes), self))
            }
            true => self.source.bytes(path).and_then(|bytes| gltf::read(&bytes, self)),
            false => Err(Error::new(Fault::Unsupported, "", "a model must end in .obj, .gltf or .glb")),
        };
        model.map_err(|error| error.in_file(path.display()))
    }

    pub fn layer(&mut self) -> Result<Layer, Error> {
        let (path, read) = (self.path, if has_extension(self.path, &["svg"]) { svg::read } else { geojson::read });
        let layer = match has_extension(path, &["svg", "geojson", "json"]) {
            true => self.source.bytes(path).and_then(|bytes| read(&glimt_doc::decode_any_size(&bytes), self)),
            false => Err(Error::new(Fault::Unsupported, "", "a drawing must end in .svg, .geojson or .json")),
        };
        layer.map_err(|error| error.in_file(path.display()))
    }
}

/// Reads all the triangles of an OBJ, glTF or GLB file, in the places that its scene gives them.
pub fn load_mesh(path: impl AsRef<Path>) -> Result<Mesh, Error> {
    let mesh = Reading::new(path.as_ref(), &Source::Disk).model()?.mesh().clone();
    Ok(std::sync::Arc::unwrap_or_clone(mesh))
}

/// Reads the shapes of an SVG or GeoJSON file, and tells what of it is not drawn.
pub fn load_layer(path: impl AsRef<Path>) -> Result<(Layer, Vec<Error>), Error> {
    let mut reading = Reading::new(path.as_ref(), &Source::Disk);
    Ok((reading.layer()?, reading.warnings))
}

pub(crate) fn load_field(path: &Path, source: &Source) -> Result<VectorField, Error> {
    fga::read(&glimt_doc::decode_any_size(&source.bytes(path)?))
}

/// Reads a CSV file into `assets`, and returns its warnings.
pub(crate) fn load_particles(
    (path, source): (&Path, &Source),
    assets: &mut Assets,
    name: &str,
) -> Result<Vec<Error>, Error> {
    let in_file = |error: Error| error.in_file(path.display());
    let warnings = source.bytes(path).and_then(|bytes| csv::read(&glimt_doc::decode_any_size(&bytes), assets, name));
    Ok(warnings.map_err(in_file)?.into_iter().map(in_file).collect())
}
