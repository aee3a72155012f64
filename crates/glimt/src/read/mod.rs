//! Readers of the files that effects name.

mod csv;
mod gltf;
mod obj;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::effect::{Assets, Mesh};
use crate::{Error, Fault};

/// The largest model or table of particles.
const MAX_ASSET_BYTES: usize = 512 << 20;

fn unreadable(message: impl ToString) -> Error {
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

fn asset_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    match path.metadata().map_err(unreadable)? {
        found if !found.is_file() => Err(unreadable("it is not a plain file")),
        found if found.len() > MAX_ASSET_BYTES as u64 => {
            Err(Error::new(Fault::TooLarge, "", format!("the file is larger than {} MiB", MAX_ASSET_BYTES >> 20)))
        }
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

/// Reads all the triangles of an OBJ, glTF or GLB file, in the places that its scene gives them.
pub fn load_mesh(path: impl AsRef<Path>) -> Result<Mesh, Error> {
    let path = path.as_ref();
    let read = || {
        let (positions, indices) = match is_model(path) {
            true if has_extension(path, &["obj"]) => obj::read(&glimt_doc::decode_any_size(&asset_bytes(path)?))?,
            true => gltf::read(&asset_bytes(path)?, path.parent().unwrap_or(path))?,
            false => return Err(Error::new(Fault::Unsupported, "", "a model must end in .obj, .gltf or .glb")),
        };
        Mesh::new(&positions, &indices).map_err(|error| Error::new(Fault::OutOfRange, "", error.to_string()))
    };
    read().map_err(|error| error.in_file(path.display()))
}

/// Reads a CSV file into `assets`, and returns its warnings.
pub(crate) fn load_particles(path: &Path, assets: &mut Assets, name: &str) -> Result<Vec<Error>, Error> {
    let in_file = |error: Error| error.in_file(path.display());
    let warnings = asset_bytes(path).and_then(|bytes| csv::read(&glimt_doc::decode_any_size(&bytes), assets, name));
    Ok(warnings.map_err(in_file)?.into_iter().map(in_file).collect())
}
