//! Writes a project's files, keeping all of their text that still holds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glimt_doc::{Jsonc, MAX_BYTES, Schema, spk};
use glimt_scene::format::is_scene;
use serde_json::Value;

use super::Project;
use crate::effect::Effect;
use crate::encode::encode_value;
use crate::{Encoding, Error, Fault, Folder, Pending, folder_of, read};

/// A file as it is on disk now, if it is there.
fn read_again(path: &Path) -> Result<Option<read::Document>, Error> {
    if !path.exists() {
        return Ok(None);
    }
    let bytes = read::bytes(path, MAX_BYTES)?;
    let document = read::Document::read(&bytes)?;
    if document.text.contains('\u{fffd}') && std::str::from_utf8(&bytes).is_err() {
        return Err(Error::new(Fault::Syntax, "", "it is not UTF-8, so its accents would be lost"));
    }
    Ok(Some(document))
}

fn not_overwritten(path: &Path) -> impl Fn(Error) -> Error {
    |error| Error { message: format!("{}. The file was left as it is", error.message), ..error }.in_file(path.display())
}

fn is_spark(path: &Path) -> bool {
    read::bytes(path, MAX_BYTES).is_ok_and(|bytes| !spk::is_document(&bytes) && glimt_spark::is_spark(&bytes))
}

fn encoding_of(path: &Path) -> Result<Encoding, Error> {
    match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "jsonc" | "json" => Ok(Encoding::Jsonc),
        "spk" => Ok(Encoding::Spk),
        _ => Err(Error::new(Fault::Unsupported, "", "the name must end in .jsonc or .spk").in_file(path.display())),
    }
}

impl Project {
    /// Whether only [`Self::save_as`] can save it: it is a SPARK file, a model or a drawing, or it has joined a server.
    pub fn needs_name(&self) -> bool {
        self.client.is_some() || self.scene.file_name().is_empty() || is_spark(&self.path)
    }

    /// A name for a Glimt file beside another file, that nothing has yet.
    pub fn free_name(beside: &Path) -> PathBuf {
        let stem = beside.file_stem().unwrap_or_default().to_string_lossy();
        let names = [format!("{stem}.jsonc")].into_iter().chain((2..).map(|number| format!("{stem}-{number}.jsonc")));
        names
            .map(|name| beside.with_file_name(name))
            .find(|path| path.symlink_metadata().is_err())
            .expect("there is no last")
    }

    /// The bytes of a file with some data, in the words of an earlier text.
    fn encode(&self, value: Value, encoding: Encoding, earlier: &str) -> Result<Vec<u8>, Error> {
        let (registry, of_scenes) = (self.scene.format().registry(), self.scene.document().schema());
        let bytes = match (encoding, is_scene(&value)) {
            (Encoding::Spk, true) => {
                spk::write_document(of_scenes, "Scene", spk::Stored { value, stamp: String::new() })?
            }
            (Encoding::Spk, false) => {
                let effect = Effect::from_checked_value(value.clone(), registry)?;
                encode_value(&effect, value, registry, encoding).map_err(|mut errors| errors.remove(0))?.bytes
            }
            _ if earlier.is_empty() => glimt_doc::to_text(&value).into(),
            (_, true) => Jsonc::parse(earlier)?.patched(of_scenes.clone(), value)?.into(),
            (_, false) => {
                Jsonc::parse(earlier)?.patched(Arc::new(Schema::new(registry.schema().json().clone())), value)?.into()
            }
        };
        let too_large = format!("it would be larger than the {} MiB that a file may be", MAX_BYTES >> 20);
        if bytes.len() > MAX_BYTES { Err(Error::new(Fault::TooLarge, "", too_large)) } else { Ok(bytes) }
    }

    fn write(&mut self, file: &str, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        // Reading it back also proves that it can be.
        let json: Arc<str> = read::Document::read(bytes).map_err(not_overwritten(path))?.value.to_string().into();
        let pending = Pending::of(path, bytes)?;
        self.note_saved(Some((file, &json)))?;
        pending.finish()?;
        self.scene.set_saved(file, json);
        _ = self.scene.library().document(file);
        self.note_saved(None)
    }

    /// Returns the name that it was written under, if it had to be.
    fn save_file(&mut self, file: &str) -> Result<Option<String>, Error> {
        let mut path = read::beside(self.folder(), file);
        if path.exists() && !self.scene.is_unsaved(file) {
            return Ok(None);
        }
        if !self.scene.library().may_read(if path.exists() { &path } else { folder_of(&path) }) {
            return Err(read::unreadable("it is no longer within the document's folder").in_file(path.display()));
        }
        let (earlier, mut file) = (read_again(&path).map_err(not_overwritten(&path))?, file.to_owned());
        let (encoding, text) = match earlier {
            Some(read::Document { value, text, encoding, .. }) => {
                // It may have been saved elsewhere since the last look.
                self.scene.merge_file(&file, value).map_err(not_overwritten(&path))?;
                (encoding, text)
            }
            None => (Some(encoding_of(&path).unwrap_or(Encoding::Jsonc)), String::new()),
        };
        let bytes = self.encode(self.scene.file_value(&file)?, encoding.unwrap_or(Encoding::Jsonc), &text)?;
        if encoding.is_none() {
            path = Self::free_name(&path);
            let folder = file.rfind(['/', '\\']).map_or("", |end| &file[..=end]);
            let new = format!("{folder}{}", path.file_name().unwrap_or_default().to_string_lossy());
            Pending::of(&path, &bytes)?.finish()?;
            self.scene.rename_file(&std::mem::replace(&mut file, new), &file)?;
        }
        self.write(&file, &path, &bytes).map(|()| Some(file))
    }

    /// Writes each file whose scene or effect has changed, and returns their names. Each appears whole or not at all, and keeps its
    /// comments and order. A SPARK effect of a scene goes to a new file beside it, which the scene then names.
    pub fn save(&mut self) -> Result<Vec<String>, Error> {
        if self.needs_name() {
            return Err(Error::new(Fault::Unsupported, "", "it can only be saved under a new name")
                .in_file(self.path.display()));
        }
        let (mut files, mut written) = (self.files(), Vec::new());
        // The scene last, since saving an effect can change what it names.
        files.sort_by_key(|file| file == self.scene.file_name());
        for file in files {
            written.extend(self.save_file(&file)?);
        }
        self.changes.take();
        self.is_unsaved = false;
        Ok(written)
    }

    /// The files within its folder that it needs besides its own, each with where it would be in another folder.
    fn companions(&self, to: &Path) -> Vec<[PathBuf; 2]> {
        let (library, world) = (self.scene.library(), self.scene.world());
        for (_, file, instance) in self.scene.instances() {
            let groups = world
                .effect_of(instance)
                .and_then(|effect| world.effect(effect))
                .into_iter()
                .flat_map(|effect| &effect.groups);
            groups
                .filter_map(|group| group.renderer.texture.as_ref())
                .for_each(|texture| _ = library.has_texture(file, texture));
        }
        let (Ok(from), own) = (self.folder().canonicalize(), self.path.canonicalize().ok()) else { return Vec::new() };
        let paths = library
            .paths()
            .into_iter()
            .chain([from.join(crate::examples::SCHEMA_FILE)])
            .filter_map(|path| path.canonicalize().ok());
        let others = paths.filter(|path| Some(path) != own.as_ref() || self.scene.file_name().is_empty());
        others.filter_map(|path| Some([to.join(path.strip_prefix(&from).ok()?), path])).collect()
    }

    /// Saves it as another `.jsonc` or `.spk` file, which it then goes on with, and without its log. In another folder it gets copies of
    /// the files that it names. One that has joined a server writes all to a single file, and stays with the server.
    pub fn save_as(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, old) = (path.as_ref(), self.scene.file_name().to_owned());
        let ((folder, name), encoding) = (Folder::of(path), encoding_of(path)?);
        let refuse = |why: &str, path: &Path| Err(Error::new(Fault::InUse, "", why).in_file(path.display()));
        if is_spark(path) {
            return refuse("this is a SPARK file, which is never overwritten", path);
        }
        if self.client.is_some() {
            return Pending::of(path, self.encode(self.scene.to_single_value()?, encoding, "")?)?.finish();
        }
        let companions = self.companions(folder_of(path));
        if name != old && self.scene.has_file(&name) || companions.iter().any(|[copy, _]| copy == path) {
            return refuse("the scene uses a file of this name", path);
        }
        let earlier = read_again(&self.path)
            .ok()
            .flatten()
            .filter(|earlier| !old.is_empty() && is_scene(&earlier.value) == self.scene.only_effect().is_none());
        // A text that is broken just now has nothing to keep.
        let value = self.scene.file_value(&old)?;
        let bytes = self
            .encode(value.clone(), encoding, &earlier.unwrap_or_default().text)
            .or_else(|_| self.encode(value, encoding, ""))?;

        let mut copies = Vec::new();
        for [copy, original] in companions {
            let bytes =
                std::fs::read(&original).map_err(|error| read::unreadable(error).in_file(original.display()))?;
            if !copy.exists() {
                std::fs::create_dir_all(folder_of(&copy))
                    .map_err(|error| read::unreadable(error).in_file(copy.display()))?;
                copies.push(Pending::of(&copy, bytes)?);
            } else if !copy.ends_with(crate::examples::SCHEMA_FILE) && std::fs::read(&copy).ok() != Some(bytes) {
                return refuse("it needs a file of this name, and another is in the way", &copy);
            }
        }
        copies.into_iter().chain([Pending::of(path, &bytes)?]).try_for_each(Pending::finish)?;
        self.forget_history();
        self.scene.rename_file(&old, &name)?;
        self.scene.set_saved(&name, read::Document::read(&bytes)?.value.to_string().into());
        self.scene.set_library(Arc::new(folder));
        self.path = path.into();
        self.save().map(drop)
    }
}
