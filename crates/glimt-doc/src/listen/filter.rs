//! Filters, and the part of a document that each one sees.

use std::fmt;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::document::store::{Record, Store};
use crate::json::{self, Json};
use crate::{Change, Id, Origin, path};

type Test = Arc<dyn Fn(Option<&Value>, Option<&Value>) -> bool + Send + Sync>;

/// What a listener wants to hear of. Conditions of different sorts must all hold, and of those of one sort, any.
///
/// A filter sees a part of the document. An item that moves into that part, or gains its kind, is heard of as
/// inserted, and one that leaves it as removed. So the changes that are heard keep a copy of that part exact.
#[derive(Clone, Default)]
pub struct Filter {
    pub(super) under: Option<Id>,
    pub(super) kinds: Vec<String>,
    pub(super) fields: Vec<String>,
    pub(super) origins: Vec<Origin>,
    ignored_origins: Vec<Origin>,
    test: Option<Test>,
}

impl fmt::Debug for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { under, kinds, fields, origins, .. } = self;
        f.debug_tuple("Filter").field(under).field(kinds).field(fields).field(origins).finish()
    }
}

/// How much of an item a filter sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sight {
    Nothing,
    Fields,
    Whole,
}

impl Filter {
    /// Everything.
    pub fn all() -> Self {
        Self::default()
    }

    /// Only an item and what is inside it, and references from or to those.
    #[must_use]
    pub fn under(self, item: Id) -> Self {
        Self { under: Some(item).filter(|&item| item != Id::ROOT), ..self }
    }

    /// Only items of a kind: a class such as `node` or `emitter`, a `type` such as `gravity`, or what a node has, such as
    /// `light` or the name of a component.
    #[must_use]
    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.kinds.push(kind.into());
        self
    }

    /// Only a field, such as `light/color`, and the items of any list in it.
    #[must_use]
    pub fn field(mut self, field: impl Into<String>) -> Self {
        let field = field.into();
        if !self.wants(&field) {
            self.fields.retain(|inner| path::below(&field, inner).is_none());
            self.fields.push(field);
        }
        self
    }

    /// Only commits of an origin.
    #[must_use]
    pub fn origin(mut self, origin: Origin) -> Self {
        self.origins.push(origin);
        self
    }

    /// No commits of an origin, such as the listener's own.
    #[must_use]
    pub fn not_origin(mut self, origin: Origin) -> Self {
        self.ignored_origins.push(origin);
        self
    }

    /// Only fields that are set, and whose values before and after pass a test.
    #[must_use]
    pub fn when(self, test: impl Fn(Option<&Value>, Option<&Value>) -> bool + Send + Sync + 'static) -> Self {
        Self { test: Some(Arc::new(test)), ..self }
    }

    pub(super) fn sees_everything(&self) -> bool {
        self.under.is_none() && self.kinds.is_empty() && self.fields.is_empty() && self.test.is_none()
    }

    pub(super) fn admits(&self, origin: &Origin) -> bool {
        (self.origins.is_empty() || self.origins.contains(origin)) && !self.ignored_origins.contains(origin)
    }

    pub(super) fn passes(&self, change: &Change) -> bool {
        self.test.as_ref().is_none_or(|test| {
            matches!(change, Change::Set { .. }) && test(change.before().as_ref(), change.after().as_ref())
        })
    }

    pub(super) fn wants(&self, field: &str) -> bool {
        self.fields.iter().any(|own| path::below(own, field).is_some())
    }

    /// What it sees of an item that is in its subtree.
    pub(super) fn sight(&self, store: &Store, record: &Record) -> Sight {
        let lists = record.seat.iter().map(|seat| &seat.list).chain(&record.role.part_of);
        match () {
            () if !self.kinds.is_empty() && !kinds_of(store, record).iter().any(|kind| self.kinds.contains(kind)) => {
                Sight::Nothing
            }
            () if self.fields.is_empty() || { lists }.any(|list| self.wants(list)) => Sight::Whole,
            () => Sight::Fields,
        }
    }

    /// The fields of an item that it sees, unless there are none.
    pub(super) fn seen(&self, sight: Sight, record: &Record) -> Option<Json> {
        if sight != Sight::Fields {
            return (sight == Sight::Whole).then(|| record.json.clone());
        }
        let (value, mut seen) = (record.json.to_value(), None);
        for (field, value) in self.fields.iter().filter_map(|field| Some((field, json::get(&value, field)?))) {
            json::put(seen.get_or_insert_with(|| Value::Object(Map::new())), field, Some(value.clone()));
        }
        seen.as_ref().map(Json::new)
    }

    /// Adds as much of a change to a field as lies in its own fields.
    pub(super) fn narrow(&self, change: &Change, heard: &mut Vec<Change>) {
        let Change::Set { item, field, before, after, default } = change else { return };
        if self.wants(field) {
            return heard.push(change.clone());
        }
        for (own, rest) in self.fields.iter().filter_map(|own| Some((own, path::below(field, own)?))) {
            let [before, after, default] =
                [before, after, default].map(|value| json::get(&value.as_ref()?.to_value(), rest).map(Json::new));
            heard.extend((before != after).then(|| Change::Set {
                item: *item,
                field: own.as_str().into(),
                before,
                after,
                default,
            }));
        }
    }
}

/// A part of an item, such as a shape of a vector layer, also has the kinds that its list is in.
pub(super) fn kinds_of(store: &Store, record: &Record) -> Vec<String> {
    let mut kinds = store.schema.kinds_of(record.role.class, &record.json.to_value());
    let outer = record.role.part_of.as_ref().and_then(|list| list.rsplit_once('/'));
    kinds.extend(outer.into_iter().flat_map(|(outer, _)| path::steps(outer)).map(String::from));
    kinds
}
