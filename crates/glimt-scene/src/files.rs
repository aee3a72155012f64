//! Reading scenes and their effects, and reading them again when they are saved.

use std::collections::BTreeMap;
use std::sync::Arc;

use glimt_doc::{Difference, Document, Error, Fault, Id, MAX_BYTES, Origin, path, spk, unknown_name};
use glimt_sim::effect::{Effect, FORMAT_VERSION, check_version};
use serde_json::{Value, json};

use crate::format::{FILES, Format, is_scene};
use crate::library::named_at;
use crate::{Library, ReadScene, Scene, SceneSettings};

pub(crate) struct Files {
    pub library: Arc<dyn Library>,
    /// The scene's own file, if it has one.
    pub main: String,
    /// The file of the effect that it stands for, if it does.
    pub opened_effect: String,
    /// The data that each file had when it was last read or written, as JSON.
    pub saved: BTreeMap<String, Arc<str>>,
    /// Anything but a file has changed the document.
    pub is_edited: bool,
    /// Why each file could not be read when it was last tried.
    failures: BTreeMap<String, Error>,
}

impl Files {
    pub fn new(library: Arc<dyn Library>) -> Self {
        let (main, opened_effect, saved, is_edited, failures) = Default::default();
        Self { library, main, opened_effect, saved, is_edited, failures }
    }
}

pub(crate) fn check_effect(format: &Format, value: Value) -> Result<Value, Error> {
    match is_scene(&value) {
        true => Err(Error::new(Fault::WrongType, "", "this is a scene, where an effect is needed")),
        false => Effect::from_value(value.clone(), format.registry()).map(|_| value),
    }
}

/// The checked data of an effect's file.
pub(crate) fn read_effect(library: &dyn Library, format: &Format, file: &str) -> Result<Value, Error> {
    library.document(file).and_then(|value| check_effect(format, value)).map_err(|error| library.located(file, error))
}

/// What the schema of a running scene would let through.
pub(crate) fn check_scene(value: &Value) -> Result<(), Error> {
    check_version(value)?;
    value.get(FILES).map_or(Ok(()), |_| Err(Error::new(Fault::UnknownField, FILES, unknown_name("field", FILES, []))))
}

/// The file that an item was read from, or nothing for the scene's own, and its path there.
pub(crate) fn home_of(document: &Document, item: Id) -> (Option<String>, String) {
    let effect = document.scope(item).filter(|&scope| document.spot(scope).is_some_and(|spot| &*spot.list == FILES));
    let file = effect.and_then(|effect| document.read(effect, "id").ok());
    (file, document.path_from(effect.unwrap_or(Id::ROOT), item))
}

impl Scene {
    /// Opens a file of the settings' library. An effect's file gives a scene of just that effect.
    ///
    /// Only a fault in the file itself is an error. Those of the files that it names are [`Self::problems`].
    pub fn open(settings: SceneSettings, file: &str) -> Result<Self, Error> {
        let mut scene = Self::new(settings);
        if is_scene(&scene.files.library.document(file)?) {
            scene.files.main = file.into();
            scene.reload(file)?;
        } else {
            scene.reload(file).and_then(|()| scene.stand_for(file))?;
        }
        scene.document.clear_history();
        Ok(scene)
    }

    /// A scene of the data that a scene's or an effect's file would have.
    ///
    /// ```
    /// let sparks = serde_json::json!({ "groups": [{ "emitters": [{ "type": "random", "flow": 60 }] }] });
    /// let mut scene = glimt_scene::Scene::of_value(Default::default(), sparks)?;
    /// scene.advance(0.5);
    /// let (instance, group) = scene.group(None, "0")?;
    /// assert_eq!(scene.world().particles(instance, group).count(), 30);
    /// # Ok::<(), glimt_doc::Error>(())
    /// ```
    pub fn of_value(settings: SceneSettings, value: Value) -> Result<Self, Error> {
        let mut scene = Self::new(settings);
        match is_scene(&value) {
            true => scene.set_value(value)?,
            false => scene.merge_file("effect", value).and_then(|()| scene.stand_for("effect"))?,
        }
        scene.document.clear_history();
        Ok(scene)
    }

    fn stand_for(&mut self, effect: &str) -> Result<(), Error> {
        self.files.opened_effect = effect.into();
        self.set_value(json!({ "nodes": [{ "effect": { "file": effect, "seed": 0 } }] }))
    }

    /// Makes the scene equal to the data of a scene file, in one transaction that changes only what differs.
    pub fn set_value(&mut self, value: Value) -> Result<(), Error> {
        check_scene(&value)?;
        self.edit(format!("Load {}", self.files.main).trim_end(), |edit| {
            edit.origin = Origin::FILE;
            edit.replace(Id::ROOT, value, &[FILES])
        })
    }

    /// The scene as the data of its file, without the effects that have files of their own.
    pub fn to_value(&self) -> Result<Value, Error> {
        let mut value = json!({ "version": FORMAT_VERSION, "nodes": [] });
        let Value::Object(fields) = self.document.to_value(Id::ROOT)? else { return Ok(value) };
        fields.into_iter().filter(|(name, _)| name != FILES).for_each(|(name, field)| value[name] = field);
        Ok(value)
    }

    /// The text of its file. A scene that is too deep or too large to be opened again is refused.
    pub fn to_json(&self) -> Result<String, Error> {
        let value = self.to_value()?;
        let texts = [true, false]
            .into_iter()
            .map(|indented| if indented { glimt_doc::to_text(&value) } else { format!("{value}\n") });
        let too_large = || {
            Error::new(
                Fault::TooLarge,
                "",
                format!("the scene would be larger than the {} MiB that a file may be", MAX_BYTES >> 20),
            )
        };
        { texts }.find(|text| text.len() <= MAX_BYTES).ok_or_else(too_large)
    }

    /// The same as a binary `.spk` file.
    pub fn to_spk(&self) -> Result<Vec<u8>, Error> {
        spk::write_document(
            self.format.schema(),
            "Scene",
            spk::Stored { value: self.to_value()?, stamp: String::new() },
        )
    }

    /// The effect that it was opened from, if it was.
    pub fn only_effect(&self) -> Option<Id> {
        self.document.effect_named(&self.files.opened_effect)
    }

    /// How another differs from it, by meaning. Two that were opened from effects are compared as those. The files that
    /// scenes name are not looked into.
    pub fn differences(&self, other: &Self) -> Result<Vec<Difference>, Error> {
        match (self.only_effect(), other.only_effect()) {
            (None, None) => self.document.differences(Id::ROOT, other.to_value()?, &[FILES]),
            (Some(own), Some(theirs)) => {
                let mut value = other.document.to_value(theirs)?;
                value["id"] = self.files.opened_effect.clone().into();
                self.document.differences(own, value, &[])
            }
            _ => Err(Error::new(
                Fault::WrongType,
                "",
                "one is an effect and the other a scene, so they cannot be compared",
            )),
        }
    }

    /// Where it gets its files.
    pub fn library(&self) -> &Arc<dyn Library> {
        &self.files.library
    }

    /// Takes in every file that has been saved since the last call, and returns their names. Call it in each frame.
    ///
    /// What has changed in a file is one transaction, so live particles and edits that were never saved survive.
    /// If it is broken, the last good state runs on, and the error is among the [`Self::problems`].
    pub fn reload_changed(&mut self) -> Vec<String> {
        let changed = self.files.library.changed();
        for file in &changed {
            let is_effect =
                self.document.effect_named(file).is_some_and(|effect| home_of(&self.document, effect).0.is_some());
            match *file == self.files.main || is_effect {
                true => _ = self.reload(file),
                false => {
                    self.files.failures.remove(file);
                    self.graph.reload_files(&*self.files.library);
                    self.cast.outdate();
                    self.load_wanted_files();
                }
            }
            self.catch_up();
        }
        if !changed.is_empty() {
            self.agents.retain(|signal| signal.upgrade().inspect(|signal| signal.files_changed()).is_some());
        }
        changed
    }

    fn reload(&mut self, file: &str) -> Result<(), Error> {
        let library = self.files.library.clone();
        let outcome = library.document(file).and_then(|value| self.merge_file(file, value));
        let outcome = outcome.map_err(|error| library.located(file, error));
        match &outcome {
            Ok(()) => self.files.failures.remove(file),
            Err(error) => self.files.failures.insert(file.into(), error.clone()),
        };
        outcome
    }

    /// Reads the effects that nodes have come to name.
    pub(crate) fn load_wanted_files(&mut self) {
        let is_new = |file: &&str| {
            self.document.effect_named(file).is_none()
                && !self.files.failures.contains_key(*file)
                && *file != self.files.main
        };
        let files: Vec<_> = self.cast.effects.wanted_files().into_iter().filter(is_new).map(String::from).collect();
        files.iter().for_each(|file| _ = self.reload(file));
    }

    /// Why it is not running as its files say: what is broken or missing, and listeners' edits that were refused.
    pub fn problems(&self) -> Vec<Error> {
        let Files { library, main, failures, .. } = &self.files;
        let mut problems: Vec<_> = failures.get(main).into_iter().chain(self.document.refusals()).cloned().collect();
        let mut about_items: Vec<_> = self.cast.problems().collect();
        for (node, _, file, _) in self.cast.effects.players() {
            match (self.document.effect_named(file), failures.get(file)) {
                (Some(_), None) => {}
                // It has come from a peer.
                (Some(_), _) if !self.files.saved.contains_key(file) => {}
                (_, Some(error)) if error.fault != Fault::Unreadable => problems.push(error.clone()),
                (_, Some(error)) => about_items.push((node, named_at("effect/file", error))),
                (None, None) => about_items
                    .push((node, Error::new(Fault::WrongType, "effect/file", "a scene cannot be its own effect"))),
            }
        }
        about_items.extend(self.graph.problems(&self.document, &**library));
        about_items.sort_by_key(|problem| problem.0);

        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for (item, error) in about_items {
            let (file, at) = home_of(&self.document, item);
            by_file
                .entry(file.unwrap_or_else(|| main.clone()))
                .or_default()
                .push(Error { path: path::join(&at, &error.path), ..error });
        }
        for (file, mut errors) in by_file {
            library.locate(&file, &mut errors);
            problems.extend(errors);
        }
        let mut seen = std::collections::HashSet::new();
        problems.retain(|problem| seen.insert(problem.to_string()));
        problems
    }
}
