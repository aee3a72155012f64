//! What an agent is given, and how it answers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glimt_doc::{Change, ChangeSet, Document, Id};

use super::{Finding, Study};
use crate::format::{Format, owners};
use crate::{Graph, Library};

/// What an agent's findings are filed under. They are dropped when its item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    /// An effect as it is, which comes before any with overrides.
    Effect(Id),
    Overrides(Id),
    Item(Id),
}

impl Subject {
    pub fn item(self) -> Id {
        let (Self::Effect(item) | Self::Overrides(item) | Self::Item(item)) = self;
        item
    }
}

/// One agent's findings.
pub(super) type Filed = BTreeMap<Subject, Vec<Finding>>;

/// The nodes and effects that a set concerns.
#[derive(Debug, Default)]
pub(super) struct Concerned {
    nodes: BTreeSet<Id>,
    /// Effects and nodes whose study may differ.
    studies: BTreeSet<Id>,
}

impl Concerned {
    /// `studied` has the effects that run somewhere as they are, and is kept so.
    pub fn by(document: &Document, set: &ChangeSet, everything: bool, studied: &mut BTreeSet<Id>) -> Self {
        let (mut concerned, mut edited, mut used) = (Self::default(), BTreeSet::new(), BTreeSet::new());
        let all = if everything { document.subtree(Id::ROOT) } else { Vec::new() };
        let changed =
            set.changes.iter().flat_map(|change| owners(document, change).map(move |owner| (owner, Some(change))));
        for (owner, change) in changed.chain(all.into_iter().map(|item| (item, None))) {
            match document.class(owner) {
                Some("Effect") => _ = edited.insert(owner),
                Some("Node") => {
                    concerned.nodes.insert(owner);
                    // A change to a list in its overrides has no field of the node's.
                    let field = change.filter(|change| change.item() == owner).map_or("", Change::field);
                    let effects: Vec<_> =
                        document.references(owner).filter(|reference| reference.class == "Effect").collect();
                    if field.starts_with("effect") || (field.is_empty() && !effects.is_empty()) {
                        concerned.studies.insert(owner);
                        used.extend(effects.iter().filter_map(|reference| reference.target));
                    }
                }
                _ => {}
            }
        }
        let unlinked = set
            .changes
            .iter()
            .filter_map(|change| if let Change::Unlink(link) = change { Some(link.to) } else { None });
        used.extend(unlinked.filter(|&item| document.class(item) == Some("Effect")));
        studied.retain(|&effect| document.contains(effect));
        for &effect in used.union(&edited) {
            let has_flipped =
                if Study::runs_plain(document, effect) { studied.insert(effect) } else { studied.remove(&effect) };
            concerned.studies.extend((has_flipped || edited.contains(&effect)).then_some(effect));
        }
        concerned.studies.extend(edited.iter().flat_map(|&effect| document.referrers(effect)).map(|link| link.from));
        concerned
    }
}

/// Some changes to a scene, and where an agent reports on them.
pub struct Review<'a> {
    /// The agents' own copy of the scene, after the changes.
    pub document: &'a Document,
    /// Its nodes, without the poses that a game gives them.
    pub graph: &'a Graph,
    /// The changes since the last review, squashed.
    pub set: &'a ChangeSet,
    /// The scene's files.
    pub library: &'a Arc<dyn Library>,
    /// Its modules and components.
    pub format: &'a Format,
    pub(super) concerned: &'a Concerned,
    pub(super) findings: &'a mut Filed,
}

impl Review<'_> {
    /// Replaces all that this agent has reported of an item. That goes by itself when the item does.
    pub fn report(&mut self, item: Id, findings: Vec<Finding>) {
        self.file(Subject::Item(item), findings);
    }

    fn file(&mut self, subject: Subject, findings: Vec<Finding>) {
        _ = if findings.is_empty() { self.findings.remove(&subject) } else { self.findings.insert(subject, findings) };
    }

    /// Reports on each node that is new, or whose fields, parts or references have changed.
    pub fn each_node(&mut self, mut look: impl FnMut(&Self, Id) -> Vec<Finding>) {
        for &node in &self.concerned.nodes {
            let findings = look(self, node);
            self.report(node, findings);
        }
    }

    /// Reports on each effect that is new or has changed, as it runs: once as it is, and once for each node that
    /// overrides anything. What several of those find alike is shown once.
    pub fn each_effect(&mut self, mut look: impl FnMut(&Study) -> Vec<Finding>) {
        for &item in &self.concerned.studies {
            let study = Study::of(self.document, item, &**self.library, self.format.registry());
            let findings = study.as_ref().map(&mut look).unwrap_or_default();
            self.file(
                if self.document.class(item) == Some("Node") {
                    Subject::Overrides(item)
                } else {
                    Subject::Effect(item)
                },
                findings,
            );
        }
    }
}
