//! Change sets: what a commit did, field by field.

mod rank;
mod squash;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

pub use rank::Rank;
pub use squash::Squash;

use crate::Json;

/// A field that is `null` is there, unlike one that is left out.
fn given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

/// An item of a document: its root, or an object in a list. It is never given to another item, and an item that an
/// undo brings back has its old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Id(pub u64);

impl Id {
    /// The document itself.
    pub const ROOT: Self = Self(0);

    /// All are below this, so that any language's numbers hold them.
    pub const LIMIT: u64 = 1 << 52;
}

/// Where an item is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    /// The item that holds it.
    pub parent: Id,
    /// The field of that item.
    pub list: Arc<str>,
    /// Its index there, just before the commit that it left in or just after the one that it came in.
    #[serde(default)]
    pub index: usize,
    /// Its order there. Unlike the index, this holds across a squashed set.
    pub rank: Rank,
}

/// A reference, from both its ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    /// The item that refers.
    pub from: Id,
    /// Its field that does, which may hold a list of references.
    pub field: Arc<str>,
    /// The item that is referred to.
    pub to: Id,
}

/// One change. An item's value here leaves out the items inside it, which have changes of their own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the variants say what their fields are")]
pub enum Change {
    /// A field of an item has another value. While it is absent, it counts as its `default`.
    Set {
        item: Id,
        field: Arc<str>,
        #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
        before: Option<Json>,
        #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
        after: Option<Json>,
        #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
        default: Option<Json>,
    },
    /// An item is new.
    Insert { item: Id, to: Spot, value: Json },
    /// An item is gone.
    Remove { item: Id, from: Spot, value: Json },
    /// An item has another parent, or another place in its list.
    Move { item: Id, from: Spot, to: Spot },
    /// A reference has come to name an item. This follows from the other changes.
    Link(Link),
    /// A reference no longer names an item.
    Unlink(Link),
}

impl Change {
    /// The item that changed. For a reference, that is the one that holds it.
    pub fn item(&self) -> Id {
        match self {
            Self::Set { item, .. }
            | Self::Insert { item, .. }
            | Self::Remove { item, .. }
            | Self::Move { item, .. } => *item,
            Self::Link(link) | Self::Unlink(link) => link.from,
        }
    }

    /// The field that changed, or nothing where a whole item did.
    pub fn field(&self) -> &str {
        match self {
            Self::Set { field, .. } | Self::Link(Link { field, .. }) | Self::Unlink(Link { field, .. }) => field,
            _ => "",
        }
    }

    /// What the field or the item was, with the default for a field that was absent.
    pub fn before(&self) -> Option<Value> {
        self.inverse().after()
    }

    /// What it is now.
    pub fn after(&self) -> Option<Value> {
        match self {
            Self::Set { after, default, .. } => after.as_ref().or(default.as_ref()).map(Json::to_value),
            Self::Insert { value, .. } => Some(value.to_value()),
            _ => None,
        }
    }

    /// The change that takes this one back.
    #[must_use]
    pub fn inverse(&self) -> Self {
        match self.clone() {
            Self::Set { item, field, before, after, default } => {
                Self::Set { item, field, before: after, after: before, default }
            }
            Self::Insert { item, to, value } => Self::Remove { item, from: to, value },
            Self::Remove { item, from, value } => Self::Insert { item, to: from, value },
            Self::Move { item, from, to } => Self::Move { item, from: to, to: from },
            Self::Link(link) => Self::Unlink(link),
            Self::Unlink(link) => Self::Link(link),
        }
    }
}

/// What a transaction came from. Programs can name their own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin(pub Cow<'static, str>);

impl Origin {
    /// Any edit that names no other.
    pub const EDIT: Self = Self::named("edit");
    /// An undo.
    pub const UNDO: Self = Self::named("undo");
    /// A redo.
    pub const REDO: Self = Self::named("redo");
    /// A listener's own edit.
    pub const LISTENER: Self = Self::named("listener");
    /// A file that was read, for the first time or again.
    pub const FILE: Self = Self::named("file");
    /// An edit that was made in another program.
    pub const PEER: Self = Self::named("peer");
    /// A squash of sets with different origins.
    pub const MIXED: Self = Self::named("mixed");

    /// The origin of a name.
    pub const fn named(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }
}

impl Default for Origin {
    fn default() -> Self {
        Self::EDIT
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// All that one commit changed. The changes happen at once, so their order means nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeSet {
    /// The document's revision after it.
    pub revision: u64,
    /// Who made it, if they said.
    pub author: String,
    /// What it came from.
    pub origin: Origin,
    /// What it was for, in words.
    pub label: String,
    /// No two are about the same field.
    pub changes: Vec<Change>,
}

impl ChangeSet {
    /// The same revision, author, origin and label for other changes.
    pub(crate) fn with(&self, changes: Vec<Change>) -> Self {
        Self {
            revision: self.revision,
            author: self.author.clone(),
            origin: self.origin.clone(),
            label: self.label.clone(),
            changes,
        }
    }

    /// The set that takes this one back.
    #[must_use]
    pub fn inverse(&self) -> Self {
        self.with(self.changes.iter().rev().map(Change::inverse).collect())
    }

    /// One set that does what these do in turn. It has the label of the first and the revision of the last.
    pub fn squash<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut squash = Squash::default();
        sets.into_iter().for_each(|set| squash.add(set));
        squash.finish()
    }
}
