//! The items of a document. Every write goes through [`Store::put`], which is how edits are recorded.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::list::List;
use super::names::{Facts, Names};
use crate::id_map::IdMap;
use crate::schema::{Schema, ShapeId};
use crate::{Error, Fault, Id, Json, Rank, Spot, Table};

/// Where an item is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Seat {
    pub parent: Id,
    pub list: Arc<str>,
    pub rank: Rank,
}

impl Seat {
    pub fn spot(&self, index: usize) -> Spot {
        Spot { parent: self.parent, list: self.list.clone(), index, rank: self.rank.clone() }
    }
}

impl From<&Spot> for Seat {
    fn from(spot: &Spot) -> Self {
        Self { parent: spot.parent, list: spot.list.clone(), rank: spot.rank.clone() }
    }
}

/// What an item is, which follows from where it is.
#[derive(Debug, PartialEq)]
pub(crate) struct Role {
    pub class: ShapeId,
    /// The nearest item above it that references do not reach out of.
    pub scope: Id,
    /// For a part of another item, such as a key of a graph, the outermost list that it is in.
    pub part_of: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    /// Only the root has none.
    pub seat: Option<Seat>,
    /// An object, without the items inside it.
    pub json: Json,
    /// Out of date until the item is settled.
    pub role: Arc<Role>,
}

impl Record {
    pub fn parent(&self) -> Option<Id> {
        self.seat.as_ref().map(|seat| seat.parent)
    }
}

#[derive(Debug)]
pub(crate) struct Item {
    pub record: Record,
    pub facts: Option<Box<Facts>>,
    pub is_settled: bool,
}

#[derive(Debug)]
pub(crate) struct Store {
    pub schema: Arc<Schema>,
    pub items: IdMap<Item>,
    /// By parent, and apart from it, so that the changes of a set can be made in any order.
    pub lists: IdMap<Vec<List>>,
    pub names: Names,
    /// What the open transaction has touched, as it was before.
    pub journal: Table<Id, Option<Record>>,
    pub unsettled: Vec<Id>,
    /// Those that are left for it to give out.
    pub ids: Range<u64>,
}

pub(crate) fn gone(item: Id) -> Error {
    Error::new(Fault::Missing, "", format!("item {} is not in the document", item.0))
}

impl Store {
    pub fn new(schema: Arc<Schema>) -> Self {
        let role = Arc::new(Role { class: ShapeId::ROOT, scope: Id::ROOT, part_of: None });
        let record = Record { seat: None, json: Json::new(&Value::Object(Map::new())), role };
        let mut items = IdMap::default();
        items.get_or_insert_with(Id::ROOT, || Item { record, facts: None, is_settled: true });
        Self {
            schema,
            items,
            lists: IdMap::default(),
            names: Names::default(),
            journal: Table::default(),
            unsettled: Vec::new(),
            ids: 1..Id::LIMIT,
        }
    }

    pub fn new_id(&mut self) -> Id {
        // Past its range, one that is taken elsewhere is refused there.
        let id =
            (self.ids.start..).map(Id).find(|id| !self.items.contains_key(id)).expect("there are more ids than items");
        self.ids.start = id.0 + 1;
        id
    }

    pub fn record(&self, item: Id) -> Option<&Record> {
        self.items.get(&item).map(|item| &item.record)
    }

    pub fn existing(&self, item: Id) -> Result<&Record, Error> {
        self.record(item).ok_or_else(|| gone(item))
    }

    /// An item as it was before the open transaction.
    pub fn earlier(&self, item: Id) -> Option<&Record> {
        self.journal.get(&item).map_or_else(|| self.record(item), Option::as_ref)
    }

    pub fn lists(&self, parent: Id) -> &[List] {
        self.lists.get(&parent).map_or(&[], Vec::as_slice)
    }

    pub fn list(&self, parent: Id, key: &str) -> Option<&List> {
        self.lists(parent).iter().find(|list| *list.key == *key)
    }

    /// An item and all inside it, each after its parent. Items for which `enter` is false are left out whole.
    pub fn subtree(&self, top: Id, mut enter: impl FnMut(Id) -> bool) -> Vec<Id> {
        let (mut found, mut waiting) = (Vec::new(), vec![top]);
        while let Some(item) = waiting.pop() {
            if enter(item) {
                found.push(item);
                // An open transaction can hold a cycle, which can only be entered at the top.
                waiting.extend(self.lists(item).iter().flat_map(List::items).rev().filter(|&inner| inner != top));
            }
        }
        found
    }

    /// Adds, changes or removes one item.
    pub fn put(&mut self, id: Id, new: Option<(Option<Seat>, Json)>) {
        let old = self.record(id).cloned();
        let seats = [old.as_ref().and_then(|old| old.seat.as_ref()), new.as_ref().and_then(|new| new.0.as_ref())];
        if seats[0] != seats[1] {
            seats[0].into_iter().for_each(|seat| self.leave(seat));
            seats[1].into_iter().for_each(|seat| self.take(seat));
        }
        match new {
            None => self.names.replace(id, self.items.remove(&id).and_then(|item| item.facts).as_deref(), None),
            Some((seat, json)) => {
                let role =
                    old.as_ref().map_or_else(|| self.items[&Id::ROOT].record.role.clone(), |old| old.role.clone());
                let record = Record { seat, json, role };
                let item = self.items.get_or_insert_with(id, || Item {
                    record: record.clone(),
                    facts: None,
                    is_settled: true,
                });
                item.record = record;
                self.unsettled.extend(std::mem::take(&mut item.is_settled).then_some(id));
                if self.ids.contains(&id.0) {
                    self.ids.start = id.0 + 1;
                }
            }
        }
        self.journal.entry(id).or_insert(old);
    }

    pub fn set_json(&mut self, item: Id, json: Json) {
        self.put(item, self.record(item).map(|record| (record.seat.clone(), json)));
    }

    pub fn set_seat(&mut self, item: Id, seat: Seat) {
        self.put(item, self.record(item).map(|record| (Some(seat), record.json.clone())));
    }

    fn take(&mut self, seat: &Seat) {
        let lists = self.lists.get_or_insert_with(seat.parent, Vec::new);
        let index = lists.iter().position(|list| list.key == seat.list).unwrap_or_else(|| {
            lists.reserve_exact(1);
            lists.push(List::new(seat.list.clone()));
            lists.len() - 1
        });
        lists[index].insert(seat.rank.clone());
    }

    fn leave(&mut self, seat: &Seat) {
        let Some(lists) = self.lists.get_mut(&seat.parent) else { return };
        lists.iter_mut().filter(|list| list.key == seat.list).for_each(|list| list.remove(&seat.rank));
        lists.retain(|list| list.len() > 0);
        if lists.is_empty() {
            self.lists.remove(&seat.parent);
        }
    }

    /// Puts back all that the open transaction has touched.
    pub fn roll_back(&mut self) {
        for (item, old) in self.journal.clone() {
            self.put(item, old.map(|old| (old.seat, old.json)));
        }
        self.settle().expect("the document was whole before");
        self.close();
    }

    /// Ends the open transaction.
    pub fn close(&mut self) {
        // Clearing a table takes as long as it has ever been large.
        self.journal.clear();
        self.journal.shrink_to(16);
        self.unsettled.shrink_to(16);
        self.names.close();
    }
}
