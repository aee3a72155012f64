//! Finds who hears what of a commit. Listeners are filed by what they want, so those that want nothing of it are
//! never looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::filter::{Sight, kinds_of};
use super::{Filter, ListenerId, Listeners};
use crate::document::store::{Record, Store};
use crate::{Change, ChangeSet, Id, Nearest, Origin, Table};

/// The listeners of one subtree, by the narrowest thing that they ask for.
#[derive(Default)]
pub(super) struct Shelf {
    /// By the first step.
    fields: FxHashMap<String, BTreeSet<ListenerId>>,
    kinds: FxHashMap<String, BTreeSet<ListenerId>>,
    origins: FxHashMap<Origin, BTreeSet<ListenerId>>,
    others: BTreeSet<ListenerId>,
}

fn first_step(field: &str) -> &str {
    field.split('/').next().unwrap_or_default()
}

impl Shelf {
    pub fn file(&mut self, id: ListenerId, filter: &Filter, adds: bool) {
        fn file<K: std::hash::Hash + Eq + Clone>(
            map: &mut FxHashMap<K, BTreeSet<ListenerId>>,
            key: K,
            id: ListenerId,
            adds: bool,
        ) {
            let ids = map.entry(key.clone()).or_default();
            if adds {
                ids.insert(id)
            } else {
                ids.remove(&id)
            };
            if ids.is_empty() {
                map.remove(&key);
            }
        }
        if !filter.fields.is_empty() && !filter.wants("") {
            filter.fields.iter().for_each(|field| file(&mut self.fields, first_step(field).into(), id, adds));
        } else if !filter.kinds.is_empty() {
            filter.kinds.iter().for_each(|kind| file(&mut self.kinds, kind.clone(), id, adds));
        } else if !filter.origins.is_empty() {
            filter.origins.iter().for_each(|origin| file(&mut self.origins, origin.clone(), id, adds));
        } else if adds {
            self.others.insert(id);
        } else {
            self.others.remove(&id);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.kinds.is_empty() && self.origins.is_empty() && self.others.is_empty()
    }
}

/// One item in a commit.
struct Touch<'a> {
    item: Id,
    /// Before and after.
    records: [Option<&'a Record>; 2],
    changes: &'a [&'a Change],
}

impl Touch<'_> {
    /// The first steps of the fields that a listener could be concerned by.
    fn steps(&self, crosses: bool) -> Vec<String> {
        let records = self.records.iter().flatten();
        let lists =
            records.clone().flat_map(|record| record.seat.iter().map(|seat| &seat.list).chain(&record.role.part_of));
        let mut steps: Vec<_> = self
            .changes
            .iter()
            .map(|change| change.field())
            .chain(lists.map(|list| &**list))
            .map(|field| first_step(field).to_owned())
            .collect();
        for value in records.filter(|_| crosses).map(|record| record.json.to_value()) {
            steps.extend(
                value.as_object().into_iter().flatten().map(|(name, _)| crate::path::escape(name).into_owned()),
            );
        }
        steps
    }

    fn tell(&self, store: &Store, filter: &Filter, inside: [bool; 2], heard: &mut Vec<Change>) {
        let sights = [0, 1].map(|end| {
            self.records[end].filter(|_| inside[end]).map_or(Sight::Nothing, |record| filter.sight(store, record))
        });
        let links = self.changes.iter().filter(|change| match change {
            Change::Link(link) | Change::Unlink(link) => match sights[usize::from(matches!(change, Change::Link(_)))] {
                Sight::Fields => filter.wants(&link.field),
                sight => sight == Sight::Whole,
            },
            _ => false,
        });
        let own = self.changes.iter().copied().filter(|change| !matches!(change, Change::Link(_) | Change::Unlink(_)));
        match sights {
            [Sight::Whole, Sight::Whole] => heard.extend(own.cloned()),
            [Sight::Fields, Sight::Fields] => own.for_each(|change| filter.narrow(change, heard)),
            _ => heard.extend((0..2).filter_map(|end| {
                let record = self.records[end]?;
                let (item, value, seat) = (self.item, filter.seen(sights[end], record)?, record.seat.as_ref()?);
                let spot = own.clone().find_map(|change| match (change, end) {
                    (Change::Remove { from: spot, .. } | Change::Move { from: spot, .. }, 0)
                    | (Change::Insert { to: spot, .. } | Change::Move { to: spot, .. }, 1) => Some(spot.clone()),
                    _ => None,
                });
                let spot = spot.unwrap_or_else(|| seat.spot(store.index_of(seat)));
                Some(if end == 0 {
                    Change::Remove { item, from: spot, value }
                } else {
                    Change::Insert { item, to: spot, value }
                })
            })),
        }
        heard.extend(links.map(|&change| change.clone()));
    }
}

/// The watched subtrees that items were in before a commit, and are in after it.
struct Watched<'a> {
    listeners: &'a Listeners,
    store: &'a Store,
    nearest: [Nearest<Id>; 2],
}

impl Watched<'_> {
    fn round(&mut self, item: Id) -> [Vec<Id>; 2] {
        let (store, shelves) = (self.store, &self.listeners.shelves);
        [0, 1].map(|end| {
            let record = |item| if end == 0 { store.earlier(item) } else { store.record(item) };
            match record(item) {
                None => Vec::new(),
                Some(_) if shelves.len() == 1 && shelves.contains_key(&Id::ROOT) => vec![Id::ROOT],
                Some(_) => {
                    self.nearest[end].all(item, |item| record(item)?.parent(), |item| shelves.contains_key(&item))
                }
            }
        })
    }
}

impl Listeners {
    /// What each listener hears of a set, while the store still knows what was before it.
    pub fn route(&self, store: &Store, set: &Arc<ChangeSet>) -> Vec<(ListenerId, Arc<ChangeSet>)> {
        if set.changes.is_empty() {
            return Vec::new();
        }
        let admitted = self.hearing_all.iter().filter(|id| self.entries[*id].filter.admits(&set.origin));
        let mut deliveries: Vec<_> = admitted.map(|&id| (id, set.clone())).collect();
        if !self.shelves.is_empty() {
            for (id, mut changes) in self.narrowed(store, set) {
                let (filter, mut links) = (&self.entries[&id].filter, FxHashSet::default());
                // A listener may see both ends of a reference.
                changes.retain(|change| {
                    filter.passes(change)
                        && !matches!(change, Change::Link(link) | Change::Unlink(link) if !links.insert(link.clone()))
                });
                deliveries.extend((!changes.is_empty()).then(|| (id, Arc::new(set.with(changes)))));
            }
            deliveries.sort_by_key(|delivery| delivery.0);
        }
        deliveries
    }

    fn narrowed(&self, store: &Store, set: &ChangeSet) -> BTreeMap<ListenerId, Vec<Change>> {
        let mut watched = Watched { listeners: self, store, nearest: Default::default() };
        let mut by_item: Table<Id, Vec<&Change>> = store.journal.keys().map(|&item| (item, Vec::new())).collect();
        let mut carried = FxHashSet::default();
        for change in &set.changes {
            by_item.entry(change.item()).or_default().push(change);
            match change {
                Change::Link(link) | Change::Unlink(link) if link.to != link.from => {
                    by_item.entry(link.to).or_default().push(change)
                }
                // What is inside an item changes subtrees with it.
                Change::Move { item, from, to }
                    if from.parent != to.parent && matches!(watched.round(*item), [was, is] if was != is) =>
                {
                    store
                        .subtree(*item, |inner| carried.insert(inner))
                        .into_iter()
                        .for_each(|inner| _ = by_item.entry(inner).or_default());
                }
                _ => {}
            }
        }

        let mut heard = BTreeMap::<_, Vec<_>>::new();
        for (&item, changes) in &by_item {
            let (touch, rounds) =
                (Touch { item, records: [store.earlier(item), store.record(item)], changes }, watched.round(item));
            for top in rounds[0].iter().chain(rounds[1].iter().filter(|top| !rounds[0].contains(top))) {
                let inside = rounds.each_ref().map(|round| round.contains(top));
                for id in self.candidates(store, &self.shelves[top], (&touch, inside), &set.origin) {
                    touch.tell(store, &self.entries[&id].filter, inside, heard.entry(id).or_default());
                }
            }
        }
        heard
    }

    fn candidates(
        &self,
        store: &Store,
        shelf: &Shelf,
        (touch, inside): (&Touch, [bool; 2]),
        origin: &Origin,
    ) -> Vec<ListenerId> {
        let mut ids: Vec<_> =
            shelf.others.iter().chain(shelf.origins.get(origin).into_iter().flatten()).copied().collect();
        if !(shelf.kinds.is_empty() && shelf.fields.is_empty()) {
            let kinds = touch.records.map(|record| record.map(|record| kinds_of(store, record)));
            ids.extend(kinds.iter().flatten().flatten().filter_map(|kind| shelf.kinds.get(kind)).flatten());
            let roles = touch
                .records
                .map(|record| record.map(|record| (&record.role.part_of, record.seat.as_ref().map(|seat| &seat.list))));
            let steps = touch.steps(inside != [true; 2] || kinds[0] != kinds[1] || roles[0] != roles[1]);
            ids.extend(steps.iter().filter_map(|step| shelf.fields.get(step)).flatten());
        }
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|id| self.entries[id].filter.admits(origin));
        ids
    }
}
