//! Writes a value that may hold items, changing as little as it can.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::draft::{self, Draft};
use super::matching::Matching;
use super::store::{Role, Seat, Store};
use crate::json::{self, Json};
use crate::{Error, Id, Rank, path};

/// The places of a longest rising run among some ranks, by patience sorting.
fn longest_rising(ranks: &[Option<Rank>]) -> Vec<usize> {
    let (mut tails, mut earlier) = (Vec::<usize>::new(), vec![None; ranks.len()]);
    for place in (0..ranks.len()).filter(|&place| ranks[place].is_some()) {
        let length = tails.partition_point(|&tail| ranks[tail] < ranks[place]);
        earlier[place] = length.checked_sub(1).map(|shorter| tails[shorter]);
        tails.splice(length..(length + 1).min(tails.len()), [place]);
    }
    let mut run: Vec<_> = std::iter::successors(tails.last().copied(), |&place| earlier[place]).collect();
    run.reverse();
    run
}

impl Store {
    /// Whether a list holds items of its owner's own class, as the children of a node are.
    pub fn is_nested(&self, owner: &Role, value: &Value, list: &str) -> bool {
        !self.schema[owner.class].name.is_empty() && self.schema.class_in(owner.class, value, list) == owner.class
    }

    /// Adds a value as a new item, with all that is in it.
    pub fn insert(&mut self, item: Id, seat: Seat, value: Value) -> Result<(), Error> {
        let drafts = draft::cut(value)?;
        self.put(item, Some((Some(seat), Json::new(&drafts[0].value))));
        let mut found = vec![None; drafts.len()];
        found[0] = Some(item);
        self.place_drafts(&drafts, found);
        Ok(())
    }

    /// Gives a field another value, or none. Lists in it for which `keep` is true stay as they are. Returns the items
    /// that it removed.
    pub fn replace(
        &mut self,
        item: Id,
        field: &str,
        new: Option<Value>,
        keep: impl Fn(&str) -> bool,
    ) -> Result<Vec<Id>, Error> {
        let mut value = self.existing(item)?.json.to_value();
        json::put(&mut value, field, new);
        let drafts = draft::cut(value)?;
        let lists = self.lists(item).iter().filter(|list| {
            (path::below(field, &list.key).is_some() || path::below(&list.key, field).is_some()) && !keep(&list.key)
        });
        let tops: Vec<_> = lists.flat_map(|list| list.items()).collect();
        let (mut found, mut removed) = (vec![None; drafts.len()], Vec::new());
        found[0] = Some(item);
        if !tops.is_empty() {
            self.settle()?;
            let inner = tops.into_iter().flat_map(|top| self.subtree(top, |_| true));
            let items: Vec<_> = [item].into_iter().chain(inner).collect();
            let matching = Matching::new(self, &items, &drafts);
            removed.extend(items.into_iter().rev().filter(|&item| !matching.is_taken(item)));
            removed.iter().for_each(|&item| self.put(item, None));
            found = matching.found;
        }
        self.set_json(item, Json::new(&drafts[0].value));
        self.place_drafts(&drafts, found);
        Ok(removed)
    }

    /// Puts every draft but the first in its list, as the item that was found for it or as a new one.
    fn place_drafts(&mut self, drafts: &[Draft], found: Vec<Option<Id>>) {
        let ids: Vec<_> = found.into_iter().map(|found| found.unwrap_or_else(|| self.new_id())).collect();
        for (draft, &parent) in drafts.iter().zip(&ids) {
            for (key, inner) in &draft.lists {
                let items: Vec<_> = inner.iter().map(|&inner| ids[inner]).collect();
                for (rank, &inner) in self.ranks_for(parent, key, &items).into_iter().zip(inner) {
                    let (seat, json) =
                        (Some(Seat { parent, list: key.clone(), rank }), Json::new(&drafts[inner].value));
                    if self.record(ids[inner]).is_none_or(|old| (&old.seat, &old.json) != (&seat, &json)) {
                        self.put(ids[inner], Some((seat, json)));
                    }
                }
            }
        }
    }

    /// Ranks that put items in this order. As many as can keep the ones that they have.
    fn ranks_for(&self, parent: Id, list: &Arc<str>, items: &[Id]) -> Vec<Rank> {
        let seat =
            |&item: &Id| self.record(item)?.seat.as_ref().filter(|seat| (seat.parent, &seat.list) == (parent, list));
        let old: Vec<_> = items.iter().map(|item| seat(item).map(|seat| seat.rank.clone())).collect();
        let (mut kept, mut ranks) = (longest_rising(&old).into_iter().peekable(), Vec::<Rank>::new());
        for (place, &item) in items.iter().enumerate() {
            let own = kept.next_if_eq(&place).and_then(|place| old[place].clone());
            ranks.push(own.unwrap_or_else(|| {
                Rank::between(ranks.last(), kept.peek().and_then(|&next| old[next].as_ref()), item)
            }));
        }
        ranks
    }

    /// Writes out the absent objects on the way to a field, where an empty one would not mean their default.
    pub fn open_way_to(&mut self, item: Id, field: &str) -> Result<(), Error> {
        for (end, _) in field.match_indices('/') {
            let (outer, value) = (&field[..end], self.existing(item)?.json.to_value());
            if json::get(&value, outer).is_none() {
                self.settle()?;
                let (class, empty) = (self.items[&item].record.role.class, Value::Object(Map::new()));
                let meaning = |object| self.schema.spelt_out(class, &value, outer, object);
                let default =
                    self.schema.default_at(class, &value, outer).filter(|&default| meaning(default) != meaning(&empty));
                let object = default.unwrap_or(&empty).clone();
                self.replace(item, outer, Some(object), |_| true)?;
            }
        }
        Ok(())
    }
}
