//! A project's log, from which it comes back after a crash.
//!
//! Beside the log stands what each file held when it was last read or written. That tells later edits of its text from edits of
//! the document that never reached it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glimt_doc::{ChangeSet, Origin, Squash};
use glimt_live::Journal;
use glimt_live::log::{Reader, Record};

use super::Project;
use crate::{Error, Fault, Pending, read};

/// The data of each file as JSON. One that is being written has two, of which it holds either.
type Saved = BTreeMap<String, Vec<Arc<str>>>;

const SAVED: &str = "saved.json";

pub(super) struct History {
    folder: PathBuf,
    journal: Journal,
    noted: Saved,
}

fn read_saved(folder: &Path) -> Result<Saved, Error> {
    let saved = match std::fs::read(folder.join(SAVED)) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Saved::new()),
        bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
    };
    saved.map_err(|error| read::unreadable(error).in_file(folder.join(SAVED).display()))
}

impl Project {
    /// The folder in which a server keeps the history of a file.
    pub fn history_of(file: impl AsRef<Path>) -> PathBuf {
        let mut name = file.as_ref().as_os_str().to_owned();
        name.push(".history");
        name.into()
    }

    /// Logs every commit from now on. If the folder has a log already, the project first becomes what that ends with, together with
    /// whatever has changed in its files since.
    pub fn keep_history(&mut self, folder: impl AsRef<Path>) -> Result<Journal, Error> {
        let (folder, on_disk, noted) = (folder.as_ref(), self.scene.saved().clone(), read_saved(folder.as_ref())?);
        let (journal, has_past) = Journal::open(folder, &mut self.scene.document_mut())?;
        if has_past {
            for file in noted.keys().chain(on_disk.keys().filter(|file| !noted.contains_key(*file))) {
                self.catch_up_with(file, noted.get(file).map_or(&[], Vec::as_slice))?;
            }
            self.scene.document_mut().clear_history();
            self.compare();
            self.is_unsaved |= self.scene.file_name().is_empty() && journal.revision() > 0;
        }
        self.history = Some(History { folder: folder.into(), journal: journal.clone(), noted: Saved::new() });
        self.note_saved(None).map(|()| journal)
    }

    fn catch_up_with(&mut self, file: &str, noted: &[Arc<str>]) -> Result<(), Error> {
        let value = self.scene.library().document(file);
        let json = value.as_ref().ok().map(ToString::to_string);
        match noted.iter().find(|noted| Some(&***noted) == json.as_deref()).or(noted.last()) {
            Some(saved) => self.scene.set_saved(file, saved.clone()),
            // Nothing was noted before the first commit, so the document is what the file was then.
            None if self.scene.has_file(file) => {
                self.scene.set_saved(file, self.scene.file_value(file)?.to_string().into())
            }
            None => {}
        }
        match value.and_then(|value| self.scene.merge_file(file, value)) {
            // The others are among the scene's problems once they are saved again.
            Err(error) if file == self.scene.file_name() => Err(self.scene.library().located(file, error)),
            _ => Ok(()),
        }
    }

    /// Stops logging, and deletes the log.
    pub fn forget_history(&mut self) {
        if let Some(History { folder, journal, .. }) = self.history.take() {
            drop(journal);
            _ = std::fs::remove_dir_all(folder);
        }
    }

    /// Makes the note beside the log true. `next` is a file that is about to be written, and its data.
    pub(super) fn note_saved(&mut self, next: Option<(&str, &Arc<str>)>) -> Result<(), Error> {
        let Some(History { folder, journal, noted }) = &mut self.history else { return Ok(()) };
        let mut saved: Saved =
            self.scene.saved().iter().map(|(file, json)| (file.clone(), vec![json.clone()])).collect();
        next.into_iter().for_each(|(file, json)| saved.entry(file.into()).or_default().push(json.clone()));
        let is_same =
            |a: &[Arc<str>], b: &[Arc<str>]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| Arc::ptr_eq(a, b));
        if saved.len() != noted.len() || !saved.iter().zip(&*noted).all(|(a, b)| a.0 == b.0 && is_same(a.1, b.1)) {
            journal.flush()?;
            Pending::with(&folder.join(SAVED), |file| Ok(serde_json::to_writer(file, &saved)?))?.finish()?;
            *noted = saved;
        }
        journal.check()
    }

    /// Makes the document what it was at a revision of the log in a folder, or else at the last, in one transaction.
    pub fn restore(&mut self, folder: impl AsRef<Path>, revision: Option<u64>, author: &str) -> Result<(), Error> {
        let (mut all, mut last) = (Squash::default(), None);
        for record in Reader::open(folder.as_ref())? {
            if let Record::Commit(commit) = record?
                && revision.is_none_or(|revision| commit.set.revision <= revision)
            {
                all.add(&commit.set);
                last = Some(commit.set.revision);
            }
        }
        let revision = revision.or(last).unwrap_or(0);
        if last != Some(revision) {
            let message = format!("there is no revision {revision}; the last is {}", last.unwrap_or(0));
            return Err(Error::new(Fault::OutOfRange, "", message));
        }
        let (earlier, label): (ChangeSet, _) = (all.finish(), format!("Restore revision {revision}"));
        let mut then = self.scene.format().document();
        then.replay(&earlier, Origin::FILE)?;
        self.scene.restore(&then, &label, author)
    }
}
