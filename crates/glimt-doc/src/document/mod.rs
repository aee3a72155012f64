//! The live document, and reading it.

mod commit;
mod draft;
mod explain;
mod history;
mod list;
mod matching;
mod merge;
mod names;
mod patch;
mod paths;
mod references;
mod rehearse;
mod replace;
mod settle;
pub(crate) mod store;
mod transaction;

use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use explain::Difference;
pub use references::Reference;
pub use transaction::{Paused, Transaction};

use crate::json::{self, Json};
use crate::listen::Listeners;
use crate::schema::{Field, Schema};
use crate::{Change, ChangeSet, Error, Fault, Id, MAX_DEPTH, Spot, path};
use history::History;
use list::List;
use store::{Record, Store};

/// Rules beyond the schema. They get the document as a transaction would leave it, and its changes.
pub type Rules = Box<dyn Fn(&Document, &[Change]) -> Result<(), Error> + Send>;

/// A tree of items that is always valid, and changes only through [transactions](Transaction).
///
/// Every object in a list is an item with an [`Id`]. A *field* is a path of keys within one item, such as
/// `renderer/intensity`. Any other array, such as a vector or a list of names, is one value.
pub struct Document {
    pub(crate) store: Store,
    pub(crate) listeners: Listeners,
    rules: Option<Rules>,
    history: History,
    revision: u64,
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("revision", &self.revision).finish_non_exhaustive()
    }
}

impl Document {
    /// An empty document.
    pub fn new(schema: Arc<Schema>, rules: Option<Rules>) -> Self {
        Self {
            store: Store::new(schema),
            listeners: Listeners::default(),
            rules,
            history: History::default(),
            revision: 0,
        }
    }

    /// What it is checked against.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.store.schema
    }

    /// How many commits have changed it.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether it has an item.
    pub fn contains(&self, item: Id) -> bool {
        self.store.items.contains_key(&item)
    }

    /// The item that holds another.
    pub fn parent(&self, item: Id) -> Option<Id> {
        self.store.record(item)?.parent()
    }

    /// Where an item is.
    pub fn spot(&self, item: Id) -> Option<Spot> {
        let seat = self.store.record(item)?.seat.as_ref()?;
        Some(seat.spot(self.store.index_of(seat)))
    }

    /// What orders an item among the others in its list.
    pub fn rank(&self, item: Id) -> Option<&crate::Rank> {
        Some(&self.store.record(item)?.seat.as_ref()?.rank)
    }

    /// The items of a list, in order.
    pub fn items(&self, parent: Id, list: &str) -> impl DoubleEndedIterator<Item = Id> + Clone + use<'_> {
        self.store.list(parent, list).into_iter().flat_map(List::items)
    }

    /// The item at an index of a list.
    pub fn item_at(&self, parent: Id, list: &str, index: usize) -> Option<Id> {
        self.store.list(parent, list)?.get(index).map(crate::Rank::item)
    }

    /// The key and the length of each of an item's lists that is not empty.
    pub fn lists(&self, item: Id) -> impl Iterator<Item = (&Arc<str>, usize)> {
        self.store.lists(item).iter().map(|list| (&list.key, list.len()))
    }

    /// What the schema says of an item.
    pub fn describe(&self, item: Id) -> Option<Field<'_>> {
        Some(self.store.schema.field(self.store.record(item)?.role.class))
    }

    /// Makes it give new items ids from a range, so that they differ from those that others give theirs.
    pub fn use_ids(&mut self, ids: std::ops::Range<u64>) {
        self.store.ids = ids;
    }

    /// The items of all an item's lists, but for those of its own class, such as the children of a node.
    pub fn parts(&self, item: Id) -> impl Iterator<Item = Id> {
        let is_part =
            move |list: &&List| list.items().next().is_some_and(|first| self.class(first) != self.class(item));
        self.store.lists(item).iter().filter(is_part).flat_map(List::items)
    }

    /// An item and all inside it, in the order of the file.
    pub fn subtree(&self, top: Id) -> Vec<Id> {
        self.store.subtree(top, |item| self.contains(item))
    }

    /// The name of an item's class in the schema, such as `Node` or `Emitter`.
    pub fn class(&self, item: Id) -> Option<&str> {
        Some(&self.store.schema[self.store.record(item)?.role.class].name)
    }

    /// The item that an item's references stay within: itself or one above it, such as its effect, or else the root.
    pub fn scope(&self, item: Id) -> Option<Id> {
        Some(self.store.inner_scope(item, &self.store.record(item)?.role))
    }

    /// An item's `name`.
    pub fn name(&self, item: Id) -> Option<&str> {
        self.store.items.get(&item)?.facts.as_ref()?.name.as_deref()
    }

    /// An item's own fields, without the items inside it.
    pub fn fields(&self, item: Id) -> Option<&Json> {
        self.store.record(item).map(|record| &record.json)
    }

    /// A field, or its default, with the items in it. An empty field is the whole item. Items of its own class, such
    /// as the children of a node, are left out.
    pub fn get(&self, item: Id, field: &str) -> Option<Value> {
        let record = self.store.record(item)?;
        let value = self.compose(item, field, MAX_DEPTH, false).ok()?;
        json::get(&value, field).or_else(|| self.store.schema.default_at(record.role.class, &value, field)).cloned()
    }

    /// The same as a type.
    pub fn read<T: DeserializeOwned>(&self, item: Id, field: &str) -> Result<T, Error> {
        self.store.existing(item)?;
        let fail = |fault, message| Error::new(fault, path::join(&self.path(item), field), message);
        let value = self.get(item, field).ok_or_else(|| fail(Fault::Missing, "there is no such field".into()))?;
        serde_json::from_value(value).map_err(|error| fail(Fault::WrongType, error.to_string()))
    }

    /// An item with all that is inside it, unless that nests deeper than a file may.
    pub fn to_value(&self, item: Id) -> Result<Value, Error> {
        self.compose(item, "", MAX_DEPTH, true)
    }

    fn compose(&self, item: Id, field: &str, room: usize, nested: bool) -> Result<Value, Error> {
        let Record { json, role, .. } = self.store.existing(item)?;
        let mut value = json.to_value();
        let too_deep = || {
            Error::new(Fault::TooLarge, "", format!("a file cannot nest more than {MAX_DEPTH} deep, and this would"))
        };
        room.checked_sub(draft::depth_of(&value)).ok_or_else(too_deep)?;
        for list in self.store.lists(item).iter().filter(|list| path::below(field, &list.key).is_some()) {
            if nested || *list.key == *field || !self.store.is_nested(role, &value, &list.key) {
                let room = room.checked_sub(path::steps(&list.key).count() + 1).ok_or_else(too_deep)?;
                let items =
                    list.items().map(|inner| self.compose(inner, "", room, nested)).collect::<Result<_, _>>()?;
                json::put(&mut value, &list.key, Some(items));
            }
        }
        Ok(value)
    }

    /// Starts a transaction. Unless it is committed, it is rolled back.
    pub fn begin(&mut self, label: impl Into<String>) -> Transaction<'_> {
        Transaction::new(self, label.into())
    }

    /// Runs `edit` in a transaction, and commits that unless it fails.
    pub fn edit<T>(
        &mut self,
        label: impl Into<String>,
        edit: impl FnOnce(&mut Transaction) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut transaction = self.begin(label);
        let result = edit(&mut transaction)?;
        transaction.commit().map(|_| result)
    }

    /// Follows another document: makes the changes of one of its sets, which cannot be undone here.
    pub fn follow(&mut self, set: &ChangeSet) -> Result<(), Error> {
        self.replay(set, set.origin.clone())?;
        self.revision = set.revision;
        Ok(())
    }
}
