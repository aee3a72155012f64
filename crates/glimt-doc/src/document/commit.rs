//! Turns what a transaction has touched into its net changes, and checks them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::store::{Record, Seat, Store};
use crate::json::{self, Json};
use crate::path::{self, Trail};
use crate::{Change, Error, Fault, Id, Rank, Spot};

/// How many referrers a message names.
const MOST_NAMED: usize = 8;

/// The ranks that have left a list and those that have joined it, sorted.
type Traffic<'a> = BTreeMap<(Id, &'a Arc<str>), [Vec<&'a Rank>; 2]>;

impl Store {
    /// Where an item was and is, if those differ.
    fn seats(&self, item: Id) -> Option<[Option<&Seat>; 2]> {
        Some([self.earlier(item), self.record(item)].map(|record| record?.seat.as_ref())).filter(|[was, is]| was != is)
    }

    fn traffic(&self) -> Traffic<'_> {
        let mut traffic = Traffic::new();
        for seats in self.journal.keys().filter_map(|&item| self.seats(item)) {
            for (end, seat) in seats.into_iter().enumerate().filter_map(|(end, seat)| Some((end, seat?))) {
                traffic.entry((seat.parent, &seat.list)).or_default()[end].push(&seat.rank);
            }
        }
        traffic.values_mut().flatten().for_each(|ranks| ranks.sort_unstable());
        traffic
    }

    /// Gives items that have moved to where they were their old ranks back.
    fn undo_idle_moves(&mut self) {
        let within_list = |&item: &Id| match self.seats(item)? {
            [Some(was), Some(is)] if (was.parent, &was.list) == (is.parent, &is.list) => Some(was.clone()),
            _ => None,
        };
        let mut seats: Vec<_> = self.journal.keys().filter_map(within_list).collect();
        seats.sort_unstable_by(|a, b| a.rank.cmp(&b.rank));
        // Each one that goes back can make room for its neighbour on either side.
        for old in seats.iter().chain(seats.iter().rev()) {
            let Some([_, Some(now)]) = self.seats(old.rank.item()) else { continue };
            let [below, above] = self.list(now.parent, &now.list).map_or([None; 2], |list| list.neighbours(&now.rank));
            if below.is_none_or(|below| *below < old.rank) && above.is_none_or(|above| old.rank < *above) {
                self.set_seat(old.rank.item(), old.clone());
            }
        }
    }

    /// The fields of an item that differ. Unless `exact`, one that only spells out or leaves out its default is put back.
    fn sets(&mut self, item: Id, exact: bool, changes: &mut Vec<Change>) {
        let (Some(was), Some(is)) = (self.earlier(item), self.record(item)) else { return };
        if was.json.as_str() == is.json.as_str() {
            return;
        }
        let ([before, after], class, schema) =
            ([was, is].map(|record| record.json.to_value()), is.role.class, &self.schema);
        let mut restored = None;
        json::differences([Some(&before), Some(&after)], &Trail::Start, &mut |field, values| {
            let default = schema.default_at(class, &after, &field);
            let is_default = |value: &Value| match default {
                Some(default) if value.is_object() => {
                    schema.spelt_out(class, &after, &field, value) == schema.spelt_out(class, &after, &field, default)
                }
                // Unless it is what tells the form of its object, as `keys` does.
                _ if default.is_none() && self.is_idle_list(item, &field, value) => {
                    schema.class_in(class, &before, &field) == schema.class_in(class, &after, &field)
                }
                _ => default == Some(value),
            };
            match values {
                [None, Some(only)] | [Some(only), None] if !exact && is_default(only) => {
                    json::put(restored.get_or_insert_with(|| after.clone()), &field, values[0].cloned());
                }
                _ => {
                    let [before, after, default] = [values[0], values[1], default].map(|value| value.map(Json::new));
                    changes.push(Change::Set { item, field: field.into(), before, after, default });
                }
            }
        });
        if let Some(restored) = restored {
            self.set_json(item, Json::new(&restored));
        }
    }

    /// A list's items are kept apart from its field, so while it has any, an empty array there says nothing.
    fn is_idle_list(&self, item: Id, field: &str, value: &Value) -> bool {
        value.as_array().is_some_and(Vec::is_empty) && self.list(item, field).is_some()
    }

    fn validate(&self, item: Id, record: &Record) -> Result<(), Error> {
        let (mut value, lists) = (record.json.to_value(), self.lists(item));
        let mut check = || {
            if self.earlier(item).is_some_and(|was| was.seat != record.seat && was.role.class != record.role.class) {
                return Err(Error::new(Fault::WrongType, "", "an item can only move to a list of its own class"));
            }
            for list in lists {
                if !can_hold_list(&value, &list.key) {
                    return Err(Error::new(Fault::WrongType, &*list.key, "it has items, so it must be a list"));
                }
                json::put(&mut value, &list.key, Some(Value::Array(Vec::new())));
            }
            let lengths: Vec<_> = lists.iter().map(|list| (&*list.key, list.len())).collect();
            self.schema.validate_item(record.role.class, &value, &lengths)
        };
        check().map_err(|error| Error { path: path::join(&self.path(item), &error.path), ..error })
    }

    /// Refuses references that could mean several items, and those whose target is among `guarded` and gone.
    fn check_references(&self, guarded: &FxHashSet<Id>) -> Result<(), Error> {
        let path_of = |(item, field): &(Id, Arc<str>)| path::join(&self.path(*item), field);
        for key in self.names.touched_keys() {
            let Some(first) = self.names.referrers(key).next() else { continue };
            let holders: Vec<_> = self.names.holders(key).take(2).collect();
            if let [a, b] = holders[..] {
                let message = format!("{:.80?} could mean {} or {}", key.text, self.path(a), self.path(b));
                return Err(Error::new(Fault::Duplicate, path_of(first), message));
            }
            if let Some(target) =
                self.names.earlier_target(key).filter(|target| holders.is_empty() && guarded.contains(target))
            {
                let mut named: Vec<_> = self.names.referrers(key).take(MOST_NAMED).map(path_of).collect();
                named.extend(
                    self.names
                        .referrers(key)
                        .count()
                        .checked_sub(MOST_NAMED + 1)
                        .map(|more| format!("{} more", more + 1)),
                );
                let message = format!("{} is still referred to by {}", self.describe(target), named.join(", "));
                return Err(Error::new(Fault::InUse, "", message));
            }
        }
        Ok(())
    }

    /// The net changes of the open transaction, if they leave the document valid.
    pub fn net_changes(&mut self, exact: bool, guarded: &FxHashSet<Id>) -> Result<Vec<Change>, Error> {
        if let Some(&item) =
            self.journal.keys().find(|&item| !self.items.contains_key(item) && self.lists.contains_key(item))
        {
            return Err(Error::new(Fault::InUse, "", format!("{} still holds other items", self.describe(item))));
        }
        self.settle()?;
        let mut changes = Vec::new();
        if !exact {
            self.undo_idle_moves();
        }
        (0..self.journal.len())
            .for_each(|index| self.sets(*self.journal.get_index(index).expect("it only grows").0, exact, &mut changes));
        self.settle()?;

        let traffic = self.traffic();
        let holders = traffic.keys().map(|list| list.0).filter(|item| !self.journal.contains_key(item));
        for item in self.journal.keys().copied().chain(holders) {
            self.record(item).map_or(Ok(()), |record| self.validate(item, record))?;
        }
        self.check_references(guarded)?;
        self.add_traffic(&traffic, &mut changes);
        changes.extend(self.names.link_changes());
        Ok(changes)
    }

    fn add_traffic(&self, traffic: &Traffic, changes: &mut Vec<Change>) {
        let mut indices = vec![[0; 2]; if traffic.is_empty() { 0 } else { self.journal.len() }];
        for (&(parent, key), [left, joined]) in traffic {
            for (end, ranks) in [left, joined].into_iter().enumerate() {
                let mut counts = self.list(parent, key).map(|list| list.counts_before(ranks.iter().copied()));
                for (earlier, &rank) in ranks.iter().enumerate() {
                    let now = counts.as_mut().and_then(Iterator::next).unwrap_or(0);
                    let index =
                        if end == 0 { now + earlier - joined.partition_point(|&other| other < rank) } else { now };
                    indices[self.journal.get_index_of(&rank.item()).expect("it was touched")][end] = index;
                }
            }
        }
        changes.reserve_exact(indices.len());
        for ((&item, was), indices) in self.journal.iter().zip(indices) {
            let Some(seats) = self.seats(item) else { continue };
            let spots: [Option<Spot>; 2] = [0, 1].map(|end| seats[end].map(|seat| seat.spot(indices[end])));
            let value = || self.record(item).or(was.as_ref()).expect("it has a seat").json.clone();
            changes.extend(match spots {
                [Some(from), Some(to)] => Some(Change::Move { item, from, to }),
                [from, None] => from.map(|from| Change::Remove { item, from, value: value() }),
                [None, Some(to)] => Some(Change::Insert { item, to, value: value() }),
            });
        }
    }
}

/// Whether a field is absent or an empty array, and all that leads to it is absent or an object.
fn can_hold_list(mut value: &Value, field: &str) -> bool {
    for step in path::steps(field) {
        match value.as_object().map(|fields| fields.get(&*step)) {
            Some(Some(inner)) => value = inner,
            other => return other.is_some(),
        }
    }
    value.as_array().is_some_and(Vec::is_empty)
}
