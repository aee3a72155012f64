//! The editor's own folder: drafts that have no name yet, and a log of the work on each open file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glimt::live::Journal;
use glimt::live::log::Reader;
use glimt::{Error, Project};

/// In a log's folder: the path of its file.
const ORIGIN: &str = "file";

pub struct Shelf {
    drafts: PathBuf,
    logs: PathBuf,
}

/// The log of an editor that has ended without closing its file.
#[derive(Clone)]
pub struct Abandoned {
    pub file: PathBuf,
    pub log: PathBuf,
}

/// A new folder that only its owner can read.
fn new_folder(within: &Path) -> Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = std::fs::create_dir_all(within).and_then(|()| builder.prefix("").tempdir_in(within));
    Ok(folder.with_context(|| format!("cannot write in {}", within.display()))?.keep())
}

impl Shelf {
    pub fn new(home: &Path) -> Self {
        Self { drafts: home.join("drafts"), logs: home.join("recovery") }
    }

    /// The folder that was made for a file, if it is a draft.
    fn draft_folder(&self, file: &Path) -> Option<PathBuf> {
        let folder = glimt::folder_of(file).canonicalize().ok()?;
        (folder.parent()? == self.drafts.canonicalize().ok()?).then_some(folder)
    }

    pub fn is_draft(&self, file: &Path) -> bool {
        self.draft_folder(file).is_some()
    }

    /// Where it would be natural to save a project. A draft goes to the current folder.
    pub fn suggestion(&self, project: &Project) -> PathBuf {
        let (path, name) = (project.path(), project.path().file_name().unwrap_or_default());
        let path = if self.is_draft(path) { Path::new(name) } else { path };
        std::path::absolute(path).unwrap_or_else(|_| path.into())
    }

    pub fn new_draft(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = new_folder(&self.drafts)?.join(format!("{name}.jsonc"));
        glimt::examples::write(text, &path)?;
        Ok(path)
    }

    /// Those that have any edits. The others are cleared away.
    pub fn abandoned(&self) -> Vec<Abandoned> {
        let logs = std::fs::read_dir(&self.logs).into_iter().flatten().flatten().map(|entry| entry.path());
        let found = logs
            .filter_map(|log| Some(Abandoned { file: std::fs::read_to_string(log.join(ORIGIN)).ok()?.into(), log }));
        let has_edits = |log: &Path| {
            // After its start and the document as it was opened.
            Reader::open(log).is_ok_and(|records| records.enumerate().any(|(line, record)| line > 1 || record.is_err()))
        };
        let (edited, idle): (Vec<_>, _) =
            found.filter(|found| !Journal::is_in_use(&found.log)).partition(|found| has_edits(&found.log));
        idle.iter().for_each(|idle| self.delete(idle));
        edited
    }

    pub fn delete(&self, Abandoned { file, log }: &Abandoned) {
        _ = std::fs::remove_dir_all(log);
        self.delete_draft(file);
    }

    pub fn delete_draft(&self, file: &Path) {
        _ = self.draft_folder(file).map(std::fs::remove_dir_all);
    }

    /// Opens a file with any work that was lost on it, and says what the user should know.
    pub fn open(
        &self,
        file: &Path,
        open: impl Fn(&Path) -> Result<Project, Error>,
    ) -> Result<(Project, Option<String>)> {
        let (mut project, mut notice) = (open(file)?, None);
        if let Some(lost) =
            self.abandoned().into_iter().find(|lost| file.canonicalize().is_ok_and(|file| file == lost.file))
        {
            match project.keep_history(&lost.log) {
                Ok(_) => {
                    let notice = project.is_unsaved().then(|| "Recovered work that was never saved.".into());
                    return Ok((project, notice));
                }
                Err(error) => {
                    (project, notice) = (open(file)?, Some(format!("Earlier work cannot be recovered: {error}")))
                }
            }
        }
        Ok(match self.keep_log(&mut project) {
            Ok(()) => (project, notice),
            Err(error) => (project, Some(format!("Work will not survive a crash: {error:#}"))),
        })
    }

    pub fn keep_log(&self, project: &mut Project) -> Result<()> {
        let log = new_folder(&self.logs)?;
        project.keep_history(&log)?;
        Ok(glimt::Pending::of(&log.join(ORIGIN), project.path().canonicalize()?.to_string_lossy().as_bytes())?
            .finish()?)
    }

    /// Closes a project that nothing more is wanted of.
    pub fn discard(&self, mut project: Project) {
        project.forget_history();
        if project.client().is_none() {
            self.delete_draft(project.path());
        }
    }
}
