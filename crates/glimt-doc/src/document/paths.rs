//! From items to paths and back.

use super::Document;
use super::names::Key;
use super::store::{Seat, Store};
use crate::{Id, path};

/// A longer path keeps only its last items.
const MOST_ITEMS: usize = 128;

/// An item goes by its index where more than this many would have to be ruled out as namesakes.
const MOST_RIVALS: usize = 256;

impl Store {
    pub fn index_of(&self, seat: &Seat) -> usize {
        self.list(seat.parent, &seat.list)
            .and_then(|list| list.counts_before([&seat.rank].into_iter()).next())
            .unwrap_or(0)
    }

    fn name(&self, item: Id) -> Option<&std::sync::Arc<str>> {
        self.items.get(&item)?.facts.as_ref()?.name.as_ref()
    }

    /// Its name, if no other in its list has that.
    fn own_name(&self, item: Id, seat: &Seat) -> Option<&str> {
        let (name, role) = (self.name(item).filter(|name| path::is_usable(name))?, &self.record(item)?.role);
        let list = self.list(seat.parent, &seat.list)?;
        let rivals: Vec<_> = match list.len() <= MOST_RIVALS {
            true => list.items().collect(),
            false => self
                .names
                .holders(&Key { scope: role.scope, class: role.class, text: name.clone() })
                .take(MOST_RIVALS + 1)
                .collect(),
        };
        let is_namesake = |&other: &Id| {
            other != item && self.name(other) == Some(name) && self.items[&other].record.parent() == Some(seat.parent)
        };
        ((1..=MOST_RIVALS).contains(&rivals.len()) && !rivals.iter().any(is_namesake)).then_some(name)
    }

    pub fn path(&self, item: Id) -> String {
        self.path_from(Id::ROOT, item)
    }

    fn path_from(&self, top: Id, mut item: Id) -> String {
        let mut steps = Vec::new();
        while let Some(seat) = self.record(item).filter(|_| item != top).and_then(|record| record.seat.as_ref()) {
            if steps.len() == MOST_ITEMS {
                steps.push("...".into());
                break;
            }
            steps.push(path::join(
                &seat.list,
                self.own_name(item, seat).map_or_else(|| self.index_of(seat).to_string(), Into::into),
            ));
            item = seat.parent;
        }
        steps.reverse();
        steps.join("/")
    }
}

impl Document {
    /// The path of an item, by names where those are clear.
    pub fn path(&self, item: Id) -> String {
        self.store.path(item)
    }

    /// The same from an item above it.
    pub fn path_from(&self, top: Id, item: Id) -> String {
        self.store.path_from(top, item)
    }

    /// The last item along a path from `top`, and the rest of the path.
    pub fn locate<'a>(&self, top: Id, path: &'a str) -> (Id, &'a str) {
        let enter = |item, path: &'a str| {
            let (list, rest) =
                self.store.lists(item).iter().find_map(|list| Some((list, path::below(&list.key, path)?)))?;
            let (step, rest) = rest.split_once('/').unwrap_or((rest, ""));
            match step.parse() {
                Ok(index) => Some((list.get(index)?.item(), rest)),
                Err(_) => Some((list.items().find(|&inner| self.name(inner) == Some(step))?, rest)),
            }
        };
        std::iter::successors(Some((top, path)), |&(item, path)| enter(item, path)).last().unwrap_or((top, path))
    }

    /// The item at a path, such as `nodes/camp/children/0`.
    pub fn find(&self, path: &str) -> Option<Id> {
        Some(self.locate(Id::ROOT, path)).filter(|found| found.1.is_empty()).map(|found| found.0)
    }
}
