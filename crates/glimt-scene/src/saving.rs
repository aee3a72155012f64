//! What a scene's files hold, beside what its document does.

use std::collections::BTreeMap;
use std::sync::Arc;

use glimt_doc::{Error, Fault, Filter, Id, Origin};
use glimt_sim::Settings;
use serde_json::Value;

use crate::cast::data_of;
use crate::files::{check_effect, check_scene};
use crate::format::{EFFECTS, FILES, is_scene};
use crate::{Library, ReadScene, Scene};

impl Scene {
    /// The name of the file that it was opened from, be that a scene or an effect. It is empty if there is none.
    pub fn file_name(&self) -> &str {
        if self.files.opened_effect.is_empty() { &self.files.main } else { &self.files.opened_effect }
    }

    /// Says what it is of, for a scene that gets its document from elsewhere.
    pub fn set_file_name(&mut self, name: &str) {
        let is_effect = self.document.effect_named(name).is_some_and(|effect| self.file_of(effect).is_some());
        let [main, effect] = if is_effect { ["", name] } else { [name, ""] };
        (self.files.main, self.files.opened_effect) = (main.into(), effect.into());
    }

    /// The file that an item is in, unless that is the scene's own.
    pub fn file_of(&self, item: Id) -> Option<String> {
        crate::files::home_of(&self.document, item).0
    }

    /// The data, as JSON, that each of its scene and effect files had when it was last read or written.
    pub fn saved(&self) -> &BTreeMap<String, Arc<str>> {
        &self.files.saved
    }

    /// Notes what a file has now, without looking at the document.
    pub fn set_saved(&mut self, file: &str, json: Arc<str>) {
        self.files.saved.insert(file.into(), json);
        self.files.is_edited = true;
    }

    /// The data that a file would have to have, to be as the document is.
    pub fn file_value(&self, file: &str) -> Result<Value, Error> {
        match self.item_of(file) {
            Some((Id::ROOT, _)) => self.to_value(),
            Some((effect, _)) => Ok(data_of(&self.document, effect).1),
            None => Err(Error::new(Fault::Missing, "", "the scene does not use this file").in_file(file)),
        }
    }

    /// The data of one file that holds all of it: its only effect, or the scene with all its effects inside.
    pub fn to_single_value(&self) -> Result<Value, Error> {
        if let Some(effect) = self.only_effect() {
            return Ok(data_of(&self.document, effect).1);
        }
        let effects = [EFFECTS, FILES].into_iter().flat_map(|list| self.document.items(Id::ROOT, list));
        let (mut value, effects) = (self.to_value()?, effects.map(|effect| self.document.to_value(effect)));
        value[EFFECTS] = effects.collect::<Result<_, _>>()?;
        Ok(value)
    }

    /// Whether the document has what was read from a file.
    pub fn has_file(&self, file: &str) -> bool {
        self.item_of(file).is_some()
    }

    /// The item that a file is, and its lists that are not in the file.
    fn item_of(&self, file: &str) -> Option<(Id, &'static [&'static str])> {
        match file == self.files.main {
            true => Some((Id::ROOT, &[FILES])),
            false => Some((self.document.effect_named(file).filter(|&effect| self.file_of(effect).is_some())?, &[])),
        }
    }

    /// A file's data as its item would have it.
    fn as_item(&self, file: &str, mut value: Value) -> Value {
        if file != self.files.main {
            value["id"] = file.into();
        }
        value
    }

    fn saved_item(&self, file: &str) -> Option<Value> {
        let value = glimt_doc::Jsonc::parse(self.files.saved.get(file)?).and_then(|json| json.value());
        Some(self.as_item(file, value.ok().filter(Value::is_object)?))
    }

    fn differs(&mut self, file: &str, value: Value) -> bool {
        let Some((item, kept)) = self.item_of(file) else { return false };
        let (outcome, net) =
            self.document.rehearse(|document| document.edit("", |edit| edit.replace(item, value, kept)));
        outcome.is_err() || !net.changes.is_empty()
    }

    /// Whether the document means something else than a file did when it was last read or written.
    pub fn is_unsaved(&mut self, file: &str) -> bool {
        self.files.is_edited && self.saved_item(file).is_some_and(|saved| self.differs(file, saved))
    }

    /// Takes in new data of a file, in one transaction. Edits that were never saved stay, unless the file has changed the same
    /// field. If the two are not valid together, the file has its way, and an undo brings the edits back.
    pub fn merge_file(&mut self, file: &str, value: Value) -> Result<(), Error> {
        let (json, label) = (Arc::<str>::from(value.to_string()), format!("Load {file}"));
        if self.files.saved.get(file) == Some(&json) && self.item_of(file).is_some() {
            return Ok(());
        }
        let value = match file == self.files.main {
            true if is_scene(&value) => check_scene(&value).map(|()| value)?,
            true => return Err(Error::new(Fault::Missing, "", "a scene needs the field \"nodes\"")),
            false => self.as_item(file, check_effect(&self.format, value)?),
        };
        let (known, mut over) = (self.item_of(file), "");
        if let Some(((item, kept), saved)) = known.zip(self.saved_item(file).filter(|_| self.files.is_edited))
            && self.differs(file, saved.clone())
            && self.differs(file, value.clone())
        {
            let changes = self.document.changes_between(item, [saved, value.clone()], kept)?;
            let merged = self.document.edit(&label, |edit| {
                edit.origin = Origin::FILE;
                edit.merge(&changes)
            });
            if merged.is_ok() {
                self.note_read(file, json);
                return Ok(());
            }
            over = " over edits that do not fit it";
        }
        self.document.edit(label + over, |edit| {
            (edit.origin, edit.undoable) = (Origin::FILE, known.is_some());
            match known {
                Some((item, kept)) => edit.replace(item, value, kept),
                None => edit.insert(Id::ROOT, FILES, None, value).map(drop),
            }
        })?;
        self.note_read(file, json);
        Ok(())
    }

    fn note_read(&mut self, file: &str, json: Arc<str>) {
        self.files.saved.insert(file.into(), json);
        self.catch_up();
    }

    /// Makes it and each of its files' effects equal to those of another document, in one transaction.
    pub fn restore(&mut self, other: &glimt_doc::Document, label: &str, author: &str) -> Result<(), Error> {
        let mut scene = other.to_value(Id::ROOT)?;
        let files = scene.as_object_mut().and_then(|fields| fields.shift_remove(FILES)).unwrap_or_default();
        for file in files.as_array().into_iter().flatten().filter_map(|effect| effect["id"].as_str()) {
            // One that it has not used since it was opened must first be read, to be saved again.
            if let (false, Ok(value)) = (self.has_file(file), self.files.library.document(file)) {
                self.merge_file(file, value)?;
            }
        }
        self.edit(label, |edit| {
            edit.author = author.into();
            edit.replace(Id::ROOT, scene, &[FILES])?;
            for effect in files.as_array().into_iter().flatten() {
                if let Some(item) = effect["id"].as_str().and_then(|file| edit.effect_named(file)) {
                    edit.replace(item, effect.clone(), &[])?;
                }
            }
            Ok(())
        })
    }

    /// Gives one of its files another name, which nodes then use. This is no step of the history.
    pub fn rename_file(&mut self, old: &str, new: &str) -> Result<(), Error> {
        match self.item_of(old) {
            Some((Id::ROOT, _)) | None => self.files.main = new.into(),
            Some((effect, _)) => self.edit(format!("Rename {old} to {new}"), |edit| {
                edit.undoable = false;
                edit.set(effect, "id", new)
            })?,
        }
        if !old.is_empty() && old == self.files.opened_effect {
            self.files.opened_effect = new.into();
        }
        self.files.saved.remove(old);
        Ok(())
    }

    /// Gets its files from elsewhere from now on. Agents that are running keep the earlier library.
    pub fn set_library(&mut self, library: Arc<dyn Library>) {
        // So that it watches them.
        self.files.saved.keys().for_each(|file| _ = library.document(file));
        self.files.library = library;
        self.graph.reload_files(&*self.files.library);
        self.cast.outdate();
        self.catch_up();
    }

    /// What makes copies of it as it is now, with worlds of their own, on any thread.
    pub fn copier(&self) -> impl Fn(Settings) -> Self + Send + use<> {
        let (snapshot, name) = (self.document.snapshot(&Filter::all()), self.file_name().to_owned());
        let (format, library) = (self.format.clone(), self.files.library.clone());
        move |settings| {
            let mut copy = Self::with_format(
                format.clone(),
                Settings { registry: format.registry().clone(), ..settings },
                library.clone(),
            );
            copy.document.follow(&snapshot).expect("the scene's own document is so");
            copy.set_file_name(&name);
            copy.catch_up();
            copy
        }
    }
}
