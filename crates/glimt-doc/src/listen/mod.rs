//! Listeners, and the edits that they answer with.

mod filter;
mod route;
mod subscription;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use filter::Filter;
pub use subscription::Subscription;

use crate::{Change, ChangeSet, Document, Error, Fault, Id, Origin, Transaction};
use route::Shelf;
use subscription::Sender;

/// How many times in a row listeners may answer each other's edits.
const MOST_ROUNDS: usize = 16;

/// How many edits they may answer one commit with in all.
const MOST_REACTIONS: usize = 100_000;

/// A listener of a [`Document`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ListenerId(u64);

type Reaction = Box<dyn FnOnce(&mut Transaction) -> Result<(), Error>>;
pub(crate) type Reactions = Vec<(String, Reaction)>;
type Callback = Box<dyn FnMut(&mut Heard) + Send>;

/// What a listener is called with.
pub struct Heard<'a> {
    /// The document after the commit.
    pub document: &'a Document,
    /// As much of the commit as passes its filter.
    pub set: &'a ChangeSet,
    reactions: &'a mut Reactions,
}

impl Heard<'_> {
    /// Makes an edit in a transaction of its own, once every listener has heard of this commit. The two are undone as
    /// one step.
    pub fn edit_later(
        &mut self,
        label: impl Into<String>,
        edit: impl FnOnce(&mut Transaction) -> Result<(), Error> + 'static,
    ) {
        self.reactions.push((label.into(), Box::new(edit)));
    }
}

enum Sink {
    /// It is taken out while it is called.
    Call(Option<Callback>),
    Inbox(Sender),
}

struct Entry {
    filter: Filter,
    sink: Sink,
}

#[derive(Default)]
pub(crate) struct Listeners {
    entries: FxHashMap<ListenerId, Entry>,
    /// Those that get every set whole. The rest are on the shelf of their subtree.
    hearing_all: BTreeSet<ListenerId>,
    shelves: FxHashMap<Id, Shelf>,
    added: u64,
    refusals: Vec<Error>,
}

impl Listeners {
    fn file(&mut self, id: ListenerId, filter: &Filter, adds: bool) {
        if filter.sees_everything() && filter.origins.is_empty() {
            _ = if adds { self.hearing_all.insert(id) } else { self.hearing_all.remove(&id) };
            return;
        }
        let top = filter.under.unwrap_or(Id::ROOT);
        self.shelves.entry(top).or_default().file(id, filter, adds);
        if self.shelves[&top].is_empty() {
            self.shelves.remove(&top);
        }
    }

    fn add(&mut self, filter: Filter, sink: Sink) -> ListenerId {
        self.added += 1;
        let id = ListenerId(self.added);
        self.file(id, &filter, true);
        self.entries.insert(id, Entry { filter, sink });
        id
    }
}

impl Document {
    /// Calls `listener` after each commit that has anything for it. Listeners are called in the order of their adding.
    pub fn listen(&mut self, filter: Filter, listener: impl FnMut(&mut Heard) + Send + 'static) -> ListenerId {
        self.listeners.add(filter, Sink::Call(Some(Box::new(listener))))
    }

    /// Removes a listener.
    pub fn stop_listening(&mut self, id: ListenerId) {
        if let Some(entry) = self.listeners.entries.remove(&id) {
            self.listeners.file(id, &entry.filter, false);
        }
    }

    /// Keeps changes for another thread, or for later, until the subscription is dropped.
    pub fn subscribe(&mut self, filter: Filter) -> Subscription {
        let inbox = Arc::default();
        self.listeners.add(filter, Sink::Inbox(Sender(Arc::clone(&inbox))));
        Subscription(inbox)
    }

    /// All that a filter sees now, as the changes that would bring it about in an empty document.
    pub fn snapshot(&self, filter: &Filter) -> ChangeSet {
        let (store, mut changes) = (&self.store, Vec::new());
        let mut indices = FxHashMap::default();
        for item in self.subtree(filter.under.unwrap_or(Id::ROOT)) {
            indices.extend(store.lists(item).iter().flat_map(|list| list.items().zip(0..)));
            let (record, index) = (&store.items[&item].record, indices.remove(&item));
            let Some(value) = filter.seen(filter.sight(store, record), record) else { continue };
            match &record.seat {
                Some(seat) => changes.push(Change::Insert {
                    item,
                    to: seat.spot(index.unwrap_or_else(|| store.index_of(seat))),
                    value,
                }),
                None => changes.extend(value.to_value().as_object().into_iter().flatten().map(|(name, value)| {
                    let field = crate::path::escape(name).into();
                    Change::Set { item, field, before: None, after: Some(crate::Json::new(value)), default: None }
                })),
            }
        }
        ChangeSet { revision: self.revision(), changes, ..ChangeSet::default() }
    }

    /// Why listeners' edits in answer to the last commit were refused, if any were.
    pub fn refusals(&self) -> &[Error] {
        &self.listeners.refusals
    }

    pub(crate) fn deliver(&mut self, deliveries: Vec<(ListenerId, Arc<ChangeSet>)>) -> Reactions {
        let mut reactions = Vec::new();
        // Subscribers first, so that a listener that panics cannot leave them behind.
        for (id, set) in &deliveries {
            match &self.listeners.entries[id].sink {
                Sink::Inbox(sender) if sender.is_abandoned() => self.stop_listening(*id),
                Sink::Inbox(sender) => sender.send(set.clone()),
                Sink::Call(_) => {}
            }
        }
        for (id, set) in deliveries {
            if let Some(mut listener) = self.callback(id).and_then(Option::take) {
                listener(&mut Heard { document: self, set: &set, reactions: &mut reactions });
                self.callback(id).into_iter().zip([listener]).for_each(|(slot, listener)| *slot = Some(listener));
            }
        }
        reactions
    }

    fn callback(&mut self, id: ListenerId) -> Option<&mut Option<Callback>> {
        match &mut self.listeners.entries.get_mut(&id)?.sink {
            Sink::Call(slot) => Some(slot),
            Sink::Inbox(_) => None,
        }
    }

    /// Makes the listeners' edits, and those that they lead to. Returns what changed.
    pub(crate) fn react(&mut self, first: Reactions) -> Vec<Arc<ChangeSet>> {
        let (mut waiting, mut sets): (VecDeque<_>, _) =
            (first.into_iter().map(|reaction| (1, reaction)).collect(), Vec::new());
        self.listeners.refusals.clear();
        while let Some((round, (label, edit))) = waiting.pop_front() {
            if round > MOST_ROUNDS || sets.len() == MOST_REACTIONS {
                let message =
                    format!("listeners keep answering each other's edits, so {label:?} and any after it were dropped");
                self.listeners.refusals.push(Error::new(Fault::Cycle, "", message));
                break;
            }
            let mut transaction = self.begin(label);
            transaction.origin = Origin::LISTENER;
            let outcome = edit(&mut transaction).and_then(|()| transaction.finish());
            drop(transaction);
            match outcome {
                Ok((set, more)) => {
                    sets.extend((!set.changes.is_empty()).then_some(set));
                    waiting.extend(more.into_iter().map(|reaction| (round + 1, reaction)));
                }
                Err(error) => self.listeners.refusals.push(error),
            }
        }
        sets
    }
}
