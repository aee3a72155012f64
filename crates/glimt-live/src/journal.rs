//! Writes every commit of a document to disk, on a thread of its own.

use std::collections::{HashMap, VecDeque};
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

use glimt_doc::{ChangeSet, Document, Error, Fault, Filter, Origin, Squash};

use crate::log::{self, Reader, Record};
use crate::protocol::{Commit, MOST_CLIENTS, ids_of};
use crate::{failure, random_name};

/// A client can resume from as far back as has this many changes. One that was away for longer gets the whole document.
const RECENT_CHANGES: usize = 100_000;

/// Commits wait for the disk once this many jobs do.
const MOST_JOBS: usize = 8192;

enum Job {
    Append(Record),
    Then(Box<dyn FnOnce() + Send>),
}

/// Many commits share one flush: all that came while the last one took its time.
fn write(mut file: File, jobs: &Receiver<Job>) -> std::io::Result<()> {
    while let Ok(first) = jobs.recv() {
        let (mut text, mut waiting) = (String::new(), Vec::new());
        for job in [first].into_iter().chain(jobs.try_iter().take(MOST_JOBS)) {
            match job {
                Job::Append(record) => text += &record.to_line(),
                Job::Then(call) if text.is_empty() => call(),
                Job::Then(call) => waiting.push(call),
            }
        }
        if !text.is_empty() {
            file.write_all(text.as_bytes()).and_then(|()| file.sync_data())?;
        }
        waiting.into_iter().for_each(|call| call());
    }
    Ok(())
}

/// What the log says, and what is on its way there.
#[derive(Default)]
pub(crate) struct State {
    pub history: String,
    /// The last edit of each client that has been dealt with.
    pub seqs: HashMap<u32, u64>,
    /// The latest commits, from the oldest.
    recent: VecDeque<Commit>,
    /// The client and number of the edit that is being made.
    pub sender: (u32, u64),
    recent_changes: usize,
    /// The highest id that the server has given out itself.
    last_own_id: u64,
}

impl State {
    pub fn revision(&self) -> u64 {
        self.recent.back().map_or(0, |commit| commit.set.revision)
    }

    fn note(&mut self, record: Record) {
        match record {
            Record::Start { history, .. } => self.history = history,
            Record::Join { client, .. } => _ = self.seqs.insert(client, 0),
            Record::Commit(commit) => {
                self.seqs.entry(commit.client).and_modify(|seq| *seq = commit.seq);
                let own = commit.set.changes.iter().map(|change| change.item().0).filter(|id| ids_of(0).contains(id));
                self.last_own_id = own.fold(self.last_own_id, u64::max);
                while self.recent_changes > RECENT_CHANGES {
                    self.recent_changes -= self.recent.pop_front().map_or(0, |old| old.set.changes.len());
                }
                self.recent_changes += commit.set.changes.len();
                self.recent.push_back(commit);
            }
        }
    }
}

struct Shared {
    state: Mutex<State>,
    jobs: Option<SyncSender<Job>>,
    writer: Option<JoinHandle<()>>,
    failure: Arc<OnceLock<Error>>,
    _lock: File,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.jobs = None;
        _ = self.writer.take().map(JoinHandle::join);
    }
}

/// A log of all the commits of a document, in a folder that one program has at a time. Clones share it, and the last to
/// be dropped waits for the disk.
#[derive(Clone)]
pub struct Journal(Arc<Shared>);

fn lock(folder: &Path) -> Result<File, Error> {
    let file = File::options().create(true).append(true).read(true).open(folder.join("lock")).map_err(failure)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::new(Fault::InUse, "", "another program is keeping this history")),
        outcome => outcome.map(|()| file).map_err(failure),
    }
}

impl Journal {
    /// Whether a program has the journal in a folder open.
    pub fn is_in_use(folder: &Path) -> bool {
        lock(folder).is_err_and(|error| error.fault == Fault::InUse)
    }

    /// Starts to log a document. If the folder has a log already, the document first becomes what that ends with, and
    /// the flag that is returned is true.
    pub fn open(folder: &Path, document: &mut Document) -> Result<(Self, bool), Error> {
        let in_folder = |error: Error| if error.file.is_some() { error } else { error.in_file(folder.display()) };
        Self::open_in(folder, document).map_err(in_folder)
    }

    fn open_in(folder: &Path, document: &mut Document) -> Result<(Self, bool), Error> {
        std::fs::create_dir_all(folder).map_err(failure)?;
        let (held, path) = (lock(folder)?, log::path_in(folder));
        let mut file = File::options().create(true).truncate(false).write(true).open(&path).map_err(failure)?;
        let (mut reader, mut state, mut all) = (Reader::open(folder)?, State::default(), Squash::default());
        for record in &mut reader {
            let record = record?;
            if let Record::Commit(commit) = &record {
                all.add(&commit.set);
            }
            state.note(record);
        }
        let has_past = !state.recent.is_empty();
        if has_past {
            document.reset(&all.finish(), Origin::FILE)?;
        }
        file.set_len(if has_past { reader.whole } else { 0 }).map_err(failure)?;
        std::io::Seek::seek(&mut file, std::io::SeekFrom::End(0)).map_err(failure)?;
        // Or a loss of power could take the names of new files with it. Windows cannot open a folder, and needs none of this.
        for folder in std::path::absolute(folder).iter().flat_map(|folder| folder.ancestors().take(2)) {
            _ = File::open(folder).and_then(|folder| folder.sync_all());
        }

        let ((jobs, queue), failed) = (sync_channel(MOST_JOBS), Arc::<OnceLock<Error>>::default());
        let noted = failed.clone();
        let run = move || {
            if let Err(error) = write(file, &queue) {
                _ = noted.set(failure(format!("cannot write: {error}")).in_file(path.display()));
            }
        };
        let writer = Some(std::thread::Builder::new().name("glimt log".into()).spawn(run).map_err(failure)?);
        let journal =
            Self(Arc::new(Shared { state: state.into(), jobs: Some(jobs), writer, failure: failed, _lock: held }));
        if !has_past {
            journal.append(Record::Start { version: log::VERSION, history: random_name()? });
            journal.commit(
                ChangeSet { origin: Origin::FILE, label: "Start".into(), ..document.snapshot(&Filter::all()) },
                0,
            );
        }
        document.use_ids(journal.state().last_own_id + 1..ids_of(0).end);
        let own = Arc::downgrade(&journal.0);
        document.listen(Filter::all(), move |heard| {
            if let Some(journal) = own.upgrade().map(Self) {
                let revision = journal.revision() + 1;
                journal.commit(heard.set.clone(), revision);
            }
        });
        Ok((journal, has_past))
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// That of the last commit.
    pub fn revision(&self) -> u64 {
        self.state().revision()
    }

    fn send(&self, job: Job) {
        // A writer that has failed takes no more, which `check` tells.
        if let Some(jobs) = &self.0.jobs {
            _ = jobs.send(job);
        }
    }

    fn append(&self, record: Record) {
        self.state().note(record.clone());
        self.send(Job::Append(record));
    }

    fn commit(&self, set: ChangeSet, revision: u64) {
        let ((client, seq), time) = (self.state().sender, jiff::Timestamp::now());
        self.append(Record::Commit(Commit { time, client, seq, set: ChangeSet { revision, ..set } }));
    }

    /// All that has changed after a revision, unless that is too long ago.
    pub(crate) fn since(&self, revision: u64) -> Option<ChangeSet> {
        let state = self.state();
        let skipped = (revision + 1).checked_sub(state.recent.front()?.set.revision)?;
        Some(ChangeSet::squash(state.recent.iter().skip(skipped as usize).map(|commit| &commit.set)))
    }

    /// What makes a commit of some changes of the latest, for as long as the journal is open.
    pub(crate) fn latest(&self) -> impl Fn(&ChangeSet) -> Option<Commit> + use<> {
        let own = Arc::downgrade(&self.0);
        move |set| {
            let journal = Self(own.upgrade()?);
            let state = journal.state();
            let &Commit { time, client, seq, .. } = state.recent.back()?;
            Some(Commit { time, client, seq, set: ChangeSet { revision: state.revision(), ..set.clone() } })
        }
    }

    /// A number that no client has had.
    pub(crate) fn new_client(&self, name: &str) -> Option<u32> {
        let client = Some(self.state().seqs.len() as u32 + 1).filter(|&client| client <= MOST_CLIENTS)?;
        self.append(Record::Join { client, name: name.into() });
        Some(client)
    }

    /// Calls something, on another thread and in order, once all so far is on disk. If that fails it is never called.
    pub(crate) fn then(&self, call: impl FnOnce() + Send + 'static) {
        self.send(Job::Then(Box::new(call)));
    }

    /// Waits until all so far is on disk.
    pub fn flush(&self) -> Result<(), Error> {
        let (done, wait) = sync_channel(1);
        self.then(move || _ = done.send(()));
        wait.recv().map_err(|_| self.0.failure.wait().clone())
    }

    /// Fails once a write has, as on a full disk.
    pub fn check(&self) -> Result<(), Error> {
        self.0.failure.get().cloned().map_or(Ok(()), Err)
    }
}
