//! `glimt log`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use glimt::doc::{ChangeSet, Difference, Document, Origin};
use glimt::live::Journal;
use glimt::live::log::{Reader, Record};
use glimt::live::protocol::Commit;
use glimt::scene::Format;
use glimt::{Project, Settings};
use serde_json::json;

use crate::diff::cell;
use crate::table::printable;

/// Commits of one author that set the same fields within this many seconds of each other are shown as one, such as those of a drag.
const ONE_GESTURE: f64 = 0.5;

#[derive(Args)]
pub struct Options {
    /// The file that has been served
    file: PathBuf,
    /// Only the revisions after this one
    #[arg(long, value_name = "REVISION", default_value_t = 0)]
    since: u64,
    /// Only those of one author
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// Print a line of JSON for each revision
    #[arg(long)]
    json: bool,
    /// Make the files what they were at a revision. That is itself a new revision, so nothing is lost
    #[arg(long, value_name = "REVISION", conflicts_with_all = ["since", "author", "json"])]
    restore: Option<u64>,
}

/// One commit, or several that are one gesture.
struct Entry {
    first: u64,
    last: Commit,
    changes: Vec<Difference>,
}

impl Entry {
    fn goes_on_with(&self, next: &Self) -> bool {
        let (a, b) = (&self.last, &next.last);
        let is_same = |(a, b): (&Difference, &Difference)| (a.kind, b.kind, &a.path) == ("set", "set", &b.path);
        (a.client, &a.set.label, &a.set.origin, a.set.revision + 1)
            == (b.client, &b.set.label, &b.set.origin, next.first)
            && b.time.duration_since(a.time).as_secs_f64() < ONE_GESTURE
            && self.changes.len() == next.changes.len()
            && self.changes.iter().zip(&next.changes).all(is_same)
    }

    fn print(&self, out: &mut impl Write, as_json: bool) -> std::io::Result<()> {
        let Commit { time, set: ChangeSet { revision, author, origin, label, .. }, .. } = &self.last;
        if as_json {
            let changes = &self.changes;
            let entry = json!({ "revision": revision, "time": time, "author": author, "origin": origin, "label": label, "changes": changes });
            return writeln!(out, "{entry}");
        }
        let revisions =
            if self.first == *revision { revision.to_string() } else { format!("{}-{revision}", self.first) };
        let author = if author.is_empty() { format!("({origin})") } else { author.clone() };
        let prefix = if [Origin::UNDO, Origin::REDO].contains(origin) { format!("{origin}: ") } else { String::new() };
        writeln!(
            out,
            "{}",
            printable(&format!("{revisions}  {}  {author}  {prefix}{label}", time.strftime("%F %T UTC")))
        )?;
        self.changes.iter().try_for_each(|Difference { kind, path, before, after }| {
            let values: Vec<_> = [before, after]
                .into_iter()
                .filter(|value| value.is_some() || *kind == "set")
                .map(|value| match value {
                    Some(_) => cell(value.clone()),
                    None => "nothing".into(),
                })
                .collect();
            writeln!(out, "    {}", printable(&format!("{kind} {path}: {}", values.join(" -> "))))
        })
    }
}

/// Starts a path in an effect's file with the name of that.
fn name_file(document: &Document, path: &mut String) {
    if let ["files", index, rest] = path.splitn(3, '/').collect::<Vec<_>>()[..]
        && let Some(Ok(file)) =
            document.find(&format!("files/{index}")).map(|effect| document.read::<String>(effect, "id"))
    {
        *path = format!("{file} {rest}");
    }
}

fn show(options: &Options, folder: &Path) -> Result<()> {
    let (mut document, mut open) = (Document::new(Format::default().document().schema().clone(), None), None::<Entry>);
    let out = &mut std::io::BufWriter::new(std::io::stdout().lock());
    for record in Reader::open(folder)? {
        let Record::Commit(commit) = record? else { continue };
        if commit.set.revision <= options.since
            || options.author.as_ref().is_some_and(|name| *name != commit.set.author)
        {
            document.follow(&commit.set)?;
            continue;
        }
        let mut entry =
            Entry { first: commit.set.revision, changes: document.follow_and_tell(&commit.set)?, last: commit };
        entry.changes.iter_mut().filter(|_| !options.json).for_each(|change| name_file(&document, &mut change.path));
        match &mut open {
            Some(open) if !options.json && open.goes_on_with(&entry) => {
                open.changes.iter_mut().zip(entry.changes).for_each(|(open, next)| open.after = next.after);
                open.last = entry.last;
            }
            _ => open.replace(entry).map_or(Ok(()), |done| done.print(out, options.json))?,
        }
    }
    Ok(open.map_or(Ok(()), |last| last.print(out, options.json)).and_then(|()| out.flush())?)
}

/// A server that is running takes a restored file in as it does any other edit of the text. That is exact once it has saved.
fn open_when_saved(file: &Path, folder: &Path) -> Result<Project> {
    let start = Instant::now();
    loop {
        let mut project = Project::open_to_share(file, Settings::default(), Default::default())?;
        project.restore(folder, None, "")?;
        if !project.is_unsaved() {
            return Ok(project);
        }
        ensure!(
            start.elapsed() < Duration::from_secs(5),
            "the server has edits that it has not saved; try again when nobody is editing"
        );
        std::thread::sleep(Duration::from_millis(250));
    }
}

fn restore(file: &Path, folder: &Path, revision: u64) -> Result<()> {
    let mut project = if Journal::is_in_use(folder) {
        open_when_saved(file, folder)?
    } else {
        let mut project = Project::open_to_share(file, Settings::default(), Default::default())?;
        project.keep_history(folder).map(|_| project)?
    };
    project.restore(folder, Some(revision), &crate::joining::user_name())?;
    let files = project.save()?;
    let done = if files.is_empty() {
        "Nothing differs from".into()
    } else {
        format!("Restored {} to", printable(&files.join(", ")))
    };
    Ok(writeln!(std::io::stdout(), "{done} revision {revision}")?)
}

pub fn run(options: &Options) -> Result<()> {
    let (file, folder) = (&options.file, Project::history_of(&options.file));
    ensure!(folder.is_dir(), "{} has no history; `glimt serve` keeps one", file.display());
    options.restore.map_or_else(|| show(options, &folder), |revision| restore(file, &folder, revision))
}
