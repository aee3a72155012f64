//! Edits, which take effect together or not at all.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::store::{Seat, gone};
use super::{Document, draft};
use crate::json::{self, Json, canonical, to_value};
use crate::listen::Reactions;
use crate::path::{self, Trail};
use crate::{Change, ChangeSet, Error, Fault, Id, Origin, Rank};

/// Edits to a [`Document`], which it also reads as. Nothing is checked, and nobody hears of them, until the commit.
pub struct Transaction<'a> {
    /// What it is for, as a history would show it.
    pub label: String,
    /// Who makes it.
    pub author: String,
    /// What it comes from.
    pub origin: Origin,
    /// Whether it becomes a step of the document's history.
    pub undoable: bool,
    /// It goes on with the last step of the history if that has its label, as the frames of a drag do.
    pub continues: bool,
    pub(super) document: &'a mut Document,
    /// Items that no reference may be left to.
    guarded: FxHashSet<Id>,
    /// It replays changes, which must come out as they went in.
    pub(super) is_exact: bool,
}

/// A transaction that is still open, but does not borrow its document. Nothing else may edit that until it is resumed.
#[derive(Debug)]
#[must_use]
pub struct Paused {
    label: String,
    guarded: FxHashSet<Id>,
}

impl Paused {
    /// Goes on with it, in the document that it is from.
    pub fn resume(self, document: &mut Document) -> Transaction<'_> {
        let mut transaction = Transaction::new(document, self.label);
        transaction.guarded = self.guarded;
        transaction
    }
}

impl Deref for Transaction<'_> {
    type Target = Document;

    fn deref(&self) -> &Document {
        self.document
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.document.store.journal.is_empty() {
            self.document.store.roll_back();
        }
    }
}

impl<'a> Transaction<'a> {
    pub(super) fn new(document: &'a mut Document, label: String) -> Self {
        let (author, guarded) = Default::default();
        Self {
            label,
            author,
            origin: Origin::EDIT,
            undoable: true,
            continues: false,
            document,
            guarded,
            is_exact: false,
        }
    }

    /// Leaves it open with its label and its edits, for a language that cannot hold a borrow from call to call.
    pub fn pause(self) -> Paused {
        let own = &mut *std::mem::ManuallyDrop::new(self);
        drop((std::mem::take(&mut own.author), std::mem::take(&mut own.origin)));
        Paused { label: std::mem::take(&mut own.label), guarded: std::mem::take(&mut own.guarded) }
    }

    /// Sets a field. It may lead through lists, as `emitters/0/flow` does. Items in the old value that the new one
    /// also has stay the same items, and references follow a name that changes.
    pub fn set(&mut self, item: Id, field: &str, value: impl Serialize) -> Result<(), Error> {
        self.write(item, field, Some(to_value(&value)?))
    }

    /// Leaves a field out, so that it has its default.
    pub fn unset(&mut self, item: Id, field: &str) -> Result<(), Error> {
        self.write(item, field, None)
    }

    /// Reads a field as a type, lets `edit` change that, and sets whatever it changed.
    pub fn update<T: Serialize + DeserializeOwned>(
        &mut self,
        item: Id,
        field: &str,
        edit: impl FnOnce(&mut T),
    ) -> Result<(), Error> {
        self.document.store.settle()?;
        let mut typed: T = self.read(item, field)?;
        let before = to_value(&typed)?;
        edit(&mut typed);
        let (after, mut edits) = (to_value(&typed)?, Vec::new());
        json::differences([Some(&before), Some(&after)], &Trail::Start, &mut |rest, [_, new]| {
            edits.push((rest, new.cloned()))
        });
        edits.into_iter().try_for_each(|(rest, new)| self.write(item, &path::join(field, rest), new))
    }

    fn write(&mut self, item: Id, field: &str, value: Option<Value>) -> Result<(), Error> {
        if field.contains('/') {
            self.document.store.settle()?;
        }
        let (item, field) = if field.contains('/') { self.locate(item, field) } else { (item, field) };
        draft::check_steps(field)?;
        let (is_key, is_whole) = (matches!(field, "" | "id" | "name"), field.is_empty());
        let write = |edit: &mut Self| {
            edit.refuse_steps_into_arrays(item, field)?;
            let store = &mut edit.document.store;
            if value.is_some() {
                store.open_way_to(item, field)?;
            }
            // What `get` leaves out of an item is also left alone by `set`.
            let (record, given) =
                (store.existing(item)?, |list: &str| value.as_ref().is_some_and(|value| value.get(list).is_some()));
            let lists = store.lists(item).iter().map(|list| list.key.clone()).filter(|list| is_whole && !given(list));
            let kept: Vec<_> =
                lists.filter(|list| store.is_nested(&record.role, &record.json.to_value(), list)).collect();
            edit.guarded.extend(store.replace(item, field, value, |list| kept.iter().any(|kept| **kept == *list))?);
            Ok(())
        };
        if is_key { self.keeping_referrers(item, write) } else { write(self) }
    }

    /// A path that leads into an array has named an item that is not there, or a part of a value that is one whole.
    fn refuse_steps_into_arrays(&self, item: Id, field: &str) -> Result<(), Error> {
        let mut outers = field.match_indices('/').map(|(end, _)| &field[..end]);
        match outers.find(|outer| {
            self.store.list(item, outer).is_some() || self.get(item, outer).is_some_and(|value| value.is_array())
        }) {
            Some(_) => {
                Err(Error::new(Fault::Missing, path::join(&self.path(item), field), "the list has no such item"))
            }
            None => Ok(()),
        }
    }

    /// Makes an item equal to a value, as when its file is read again. What the two share keeps its ids. Unlike
    /// [`Self::set`], it takes the references as they are written. The lists named in `kept` stay as they are.
    pub fn replace(&mut self, item: Id, value: Value, kept: &[&str]) -> Result<(), Error> {
        self.document.store.replace(item, "", Some(canonical(value)), |list| kept.contains(&list)).map(drop)
    }

    /// The seat at an index of a list, as that is without `item`.
    fn seat(&mut self, item: Id, parent: Id, key: &str, index: Option<usize>) -> Result<Seat, Error> {
        self.store.existing(parent)?;
        self.document.store.open_way_to(parent, key)?;
        let list = self.store.list(parent, key);
        let own = self.spot(item).filter(|spot| (spot.parent, &*spot.list) == (parent, key)).map(|spot| spot.index);
        let len = list.map_or(0, |list| list.len()) - usize::from(own.is_some());
        let index = index.unwrap_or(len);
        if index > len {
            let message = format!("index {index} is past the end of a list of {len}");
            return Err(Error::new(Fault::OutOfRange, path::join(&self.path(parent), key), message));
        }
        let rank = |index: usize| list?.get(index + usize::from(own.is_some_and(|own| own <= index)));
        let rank = Rank::between(index.checked_sub(1).and_then(rank), rank(index), item);
        Ok(Seat { parent, list: list.map_or_else(|| key.into(), |list| list.key.clone()), rank })
    }

    /// Adds an object to a list, at an index or else at the end.
    pub fn insert(&mut self, parent: Id, list: &str, index: Option<usize>, value: impl Serialize) -> Result<Id, Error> {
        let (value, item) = (to_value(&value)?, self.document.store.new_id());
        let seat = self.seat(item, parent, list, index)?;
        self.document.store.insert(item, seat, value).map(|()| item)
    }

    /// Moves an item to an index of a list, or else to its end.
    pub fn move_to(&mut self, item: Id, parent: Id, list: &str, index: Option<usize>) -> Result<(), Error> {
        self.refuse_root(item)?;
        let seat = self.seat(item, parent, list, index)?;
        self.document.store.set_seat(item, seat);
        Ok(())
    }

    /// Removes an item and all inside it. The commit fails if anything still refers to those.
    pub fn remove(&mut self, item: Id) -> Result<(), Error> {
        self.refuse_root(item)?;
        for item in self.subtree(item).into_iter().rev() {
            self.document.store.put(item, None);
            self.guarded.insert(item);
        }
        Ok(())
    }

    fn refuse_root(&self, item: Id) -> Result<(), Error> {
        let is_root = || Error::new(Fault::Unsupported, "", "the root cannot be moved or removed");
        self.store.existing(item)?.seat.as_ref().map(drop).ok_or_else(is_root)
    }

    /// Makes the changes of a set again. A field gets its new value whatever it has now.
    pub fn apply(&mut self, set: &ChangeSet) -> Result<(), Error> {
        self.is_exact = true;
        for change in &set.changes {
            match change {
                Change::Set { item, field, after, .. } => {
                    draft::check_steps(field)?;
                    let mut value = self.store.existing(*item)?.json.to_value();
                    json::put(&mut value, field, after.as_ref().map(Json::to_value));
                    draft::check_own(&mut value)?;
                    self.document.store.set_json(*item, Json::new(&value));
                }
                Change::Insert { item, .. } if self.contains(*item) => {
                    return Err(Error::new(Fault::Duplicate, self.path(*item), "it is in the document already"));
                }
                Change::Insert { item, to, .. } | Change::Move { item, to, .. } if to.rank.item() != *item => {
                    return Err(gone(to.rank.item()));
                }
                Change::Insert { item, .. } if item.0 >= Id::LIMIT => {
                    return Err(Error::new(Fault::OutOfRange, "", "an id must be below 2^52"));
                }
                Change::Insert { item, to, value } => {
                    draft::check_steps(&to.list).and_then(|()| draft::check_own(&mut value.to_value()))?;
                    self.document.store.put(*item, Some((Some(to.into()), value.clone())))
                }
                Change::Remove { item, .. } => {
                    self.refuse_root(*item).map(|()| self.document.store.put(*item, None))?
                }
                Change::Move { item, to, .. } => {
                    draft::check_steps(&to.list)?;
                    self.refuse_root(*item).map(|()| self.document.store.set_seat(*item, to.into()))?
                }
                Change::Link(_) | Change::Unlink(_) => {}
            }
        }
        Ok(())
    }

    /// Checks the edits, and then either tells the listeners or takes them all back. Returns what changed, which may
    /// be nothing.
    pub fn commit(mut self) -> Result<Arc<ChangeSet>, Error> {
        let (set, reactions) = self.finish()?;
        if !set.changes.is_empty() {
            let mut step = vec![set.clone()];
            step.extend(self.document.react(reactions));
            if self.undoable {
                self.document.history.add(step, self.continues);
            }
        }
        Ok(set)
    }

    /// The same, leaving the listeners' own edits and the history to the caller.
    pub(crate) fn finish(&mut self) -> Result<(Arc<ChangeSet>, Reactions), Error> {
        let document = &mut *self.document;
        let changes = document.store.net_changes(self.is_exact, &self.guarded)?;
        if let Some(rules) = document.rules.as_ref().filter(|_| !changes.is_empty()) {
            rules(document, &changes)?;
        }
        document.revision += u64::from(!changes.is_empty());
        let [author, label] = [&mut self.author, &mut self.label].map(std::mem::take);
        let set =
            Arc::new(ChangeSet { revision: document.revision, author, origin: self.origin.clone(), label, changes });
        let deliveries = document.listeners.route(&document.store, &set);
        document.store.close();
        Ok((set, document.deliver(deliveries)))
    }
}
