//! Runs agents on their own copy of a scene.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use glimt_doc::{ChangeSet, Document, Filter, Id, Subscription, path};
use glimt_kernel::{Isa, SingleThread};

use super::review::{Concerned, Filed, Subject};
use super::{Agent, Finding, Review};
use crate::files::home_of;
use crate::format::Format;
use crate::{Graph, Library, Scene};

/// How a scene reaches its agents.
pub(crate) struct Signal {
    changes: Subscription,
    files: AtomicBool,
    stop: AtomicBool,
}

impl Signal {
    pub fn files_changed(&self) {
        self.files.store(true, Ordering::Release);
        self.changes.wake();
    }
}

/// All that the agents have found in one revision of a scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    /// The revision of the document.
    pub revision: u64,
    /// From the most severe, and then by file and path.
    pub all: Vec<Finding>,
}

/// Some agents, and the copy of a scene that they look at. They never hold up the scene, and if they lag, they get its
/// changes squashed.
pub struct Agents {
    agents: Vec<(Box<dyn Agent>, Filed)>,
    signal: Arc<Signal>,
    /// The scene as it was when they were added.
    first: Option<Arc<ChangeSet>>,
    document: Document,
    graph: Graph,
    studied: BTreeSet<Id>,
    library: Arc<dyn Library>,
    format: Format,
    main: String,
    findings: Arc<Findings>,
}

impl Scene {
    /// Has some agents follow the scene.
    pub fn agents(&mut self, agents: Vec<Box<dyn Agent>>) -> Agents {
        let signal = Arc::new(Signal {
            changes: self.document.subscribe(Filter::all()),
            files: false.into(),
            stop: false.into(),
        });
        self.agents.push(Arc::downgrade(&signal));
        Agents {
            agents: agents.into_iter().map(|agent| (agent, BTreeMap::new())).collect(),
            signal,
            first: Some(Arc::new(self.document.snapshot(&Filter::all()))),
            document: self.format.mirror(),
            graph: Graph::new(),
            studied: BTreeSet::new(),
            library: self.files.library.clone(),
            format: self.format.clone(),
            main: self.files.main.clone(),
            findings: Arc::default(),
        }
    }
}

impl Agents {
    /// Has them look at whatever has changed, on this thread.
    pub fn run(&mut self) -> Arc<Findings> {
        let (first, later) = (self.first.take(), self.signal.changes.take());
        let files_changed = self.signal.files.swap(false, Ordering::Acquire);
        let set = match (first, later) {
            (Some(first), Some(later)) => Arc::new(ChangeSet::squash([&*first, &later])),
            (None, None) if !files_changed => return self.findings.clone(),
            (first, later) => first
                .or(later)
                .unwrap_or_else(|| Arc::new(ChangeSet { revision: self.document.revision(), ..ChangeSet::default() })),
        };
        self.document.follow(&set).expect("the scene's own document has taken these changes");
        self.graph.follow((&self.document, &set), &*self.library, |_, _| {});
        if files_changed {
            self.graph.reload_files(&*self.library);
        }
        self.graph.update_transforms(&SingleThread, Isa::best());
        (self.graph.carriers, self.graph.restyled) = Default::default();

        let concerned = &Concerned::by(&self.document, &set, files_changed, &mut self.studied);
        let Self { document, graph, library, format, .. } = self;
        for (agent, findings) in &mut self.agents {
            findings.retain(|subject, _| document.contains(subject.item()));
            agent.review(&mut Review { document, graph, set: &set, library, format, concerned, findings });
        }
        self.findings = Arc::new(Findings { revision: set.revision, all: self.gather() });
        self.findings.clone()
    }

    fn gather(&self) -> Vec<Finding> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for (&subject, findings) in self.agents.iter().flat_map(|agent| &agent.1) {
            for finding in findings
                .iter()
                .filter(|&finding| seen.insert((finding.rule, finding.item, &finding.field, &finding.message)))
            {
                let (file, at) = home_of(&self.document, finding.item);
                let mut finding = Finding {
                    file: file.unwrap_or_else(|| self.main.clone()),
                    path: path::join(&at, &finding.field),
                    ..finding.clone()
                };
                if let Subject::Overrides(node) = subject
                    && node != finding.item
                {
                    finding.message += &format!(" (with the overrides of {})", self.document.path(node));
                }
                all.push(finding);
            }
        }
        all.sort_by(|a, b| (b.severity, &a.file, &a.path).cmp(&(a.severity, &b.file, &b.path)));
        all
    }

    /// Gives them a thread of their own, which lasts as long as the scene and the watch both do.
    pub fn spawn(mut self) -> std::io::Result<Watch> {
        let watch = Watch { signal: self.signal.clone(), latest: Arc::default() };
        let latest = Farewell(watch.latest.clone());
        std::thread::Builder::new().name("glimt agents".into()).spawn(move || {
            loop {
                let findings = self.run();
                latest.0.change(|state| state.findings = Some(findings));
                if !self.signal.changes.wait() || self.signal.stop.load(Ordering::Acquire) {
                    break;
                }
            }
        })?;
        Ok(watch)
    }
}

#[derive(Default)]
struct State {
    findings: Option<Arc<Findings>>,
    has_ended: bool,
}

#[derive(Default)]
struct Latest(Mutex<State>, Condvar);

impl Latest {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.1.notify_all();
    }
}

/// Tells those who wait that the thread has ended, even if an agent has panicked.
struct Farewell(Arc<Latest>);

impl Drop for Farewell {
    fn drop(&mut self) {
        self.0.change(|state| state.has_ended = true);
    }
}

/// Agents on their own thread.
pub struct Watch {
    signal: Arc<Signal>,
    latest: Arc<Latest>,
}

impl Watch {
    /// What they found last, without waiting. There is nothing until their first look.
    pub fn findings(&self) -> Option<Arc<Findings>> {
        self.latest.lock().findings.clone()
    }

    /// Waits until they have looked at a revision of the document, or a later one. Gives nothing if they end before.
    pub fn wait_for(&self, revision: u64) -> Option<Arc<Findings>> {
        let reached = |state: &State| state.findings.clone().filter(|findings| findings.revision >= revision);
        let state = self.latest.1.wait_while(self.latest.lock(), |state| reached(state).is_none() && !state.has_ended);
        reached(&state.unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.signal.stop.store(true, Ordering::Release);
        self.signal.changes.wake();
    }
}
