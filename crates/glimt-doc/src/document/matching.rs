//! Decides which items of a document the items of another version of it are.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::draft::Draft;
use super::list::List;
use super::store::Store;
use crate::Id;
use crate::schema::{Schema, ShapeId};

/// Where more pairs than this are left in a list, they are matched by their order and not by their likeness.
const MOST_PAIRS: usize = 10_000;

const KEYS: [&str; 2] = ["id", "name"];

/// An item of either version.
struct Face {
    class: ShapeId,
    /// Its `id`, or else its `name`.
    key: Option<String>,
    /// Of all that is in it.
    digest: u64,
    /// Of each of its lists, and of its other fields that are not at their defaults.
    parts: Vec<u64>,
    /// Of its `type`.
    kind: u64,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl Face {
    fn new<'a>(
        (schema, class): (&Schema, ShapeId),
        value: &Value,
        lists: impl Iterator<Item = (&'a str, Vec<u64>)>,
    ) -> Self {
        let bare = value.get("type").map_or_else(|| json!({}), |kind| json!({ "type": kind }));
        let [meant, defaults] = [value, &bare].map(|value| schema.spelt_out(class, value, "", value));
        let tells = |(name, value): &(&String, &Value)| {
            !KEYS.contains(&name.as_str()) && (*name == "type" || defaults[name] != **value) && **value != json!([])
        };
        let mut parts: Vec<_> =
            meant.as_object().into_iter().flatten().filter(tells).map(hash).chain(lists.map(hash)).collect();
        parts.sort_unstable();
        let key = KEYS.into_iter().find_map(|field| value[field].as_str().filter(|key| !key.is_empty()));
        Self { class, key: key.map(String::from), digest: hash((&parts, key)), parts, kind: hash(&value["type"]) }
    }

    /// How alike two are, if they could be the same item at all.
    fn likeness(&self, other: &Self) -> Option<usize> {
        let shared = self.parts.iter().filter(|part| other.parts.binary_search(part).is_ok()).count();
        let most = self.parts.len().max(other.parts.len());
        (2 * shared >= most || (self.kind == other.kind && (self.key.is_none() || other.key.is_none())))
            .then_some(shared)
    }
}

pub(super) struct Matching {
    old: FxHashMap<Id, Face>,
    new: Vec<Face>,
    taken: FxHashSet<Id>,
    /// By draft.
    pub found: Vec<Option<Id>>,
}

impl Matching {
    /// `items` are those that the drafts replace, each after its parent. The first of each is the same item.
    pub fn new(store: &Store, items: &[Id], drafts: &[Draft]) -> Self {
        let mut old = FxHashMap::<Id, Face>::default();
        for &item in items[1..].iter().rev() {
            let record = &store.items[&item].record;
            let lists = store
                .lists(item)
                .iter()
                .map(|list| (&*list.key, list.items().map(|inner| old[&inner].digest).collect()));
            old.insert(item, Face::new((&store.schema, record.role.class), &record.json.to_value(), lists));
        }
        let mut classes = vec![store.items[&items[0]].record.role.class; drafts.len()];
        for (index, draft) in drafts.iter().enumerate() {
            for (key, inner) in &draft.lists {
                let class = store.schema.class_in(classes[index], &draft.value, key);
                inner.iter().for_each(|&inner| classes[inner] = class);
            }
        }
        let mut new = VecDeque::<Face>::with_capacity(drafts.len());
        for (index, draft) in drafts.iter().enumerate().rev() {
            let digests = |inner: &[usize]| inner.iter().map(|inner| new[inner - index - 1].digest).collect();
            new.push_front(Face::new(
                (&store.schema, classes[index]),
                &draft.value,
                draft.lists.iter().map(|(key, inner)| (&**key, digests(inner))),
            ));
        }

        let mut matching = Self { old, new: new.into(), taken: FxHashSet::default(), found: vec![None; drafts.len()] };
        matching.pair(0, items[0]);
        matching.pair_unique_keys();
        for (index, draft) in drafts.iter().enumerate() {
            for (key, inner) in &draft.lists {
                if let Some(list) = matching.found[index].and_then(|parent| store.list(parent, key)) {
                    matching.pair_in_list(inner, list);
                }
            }
        }
        matching
    }

    pub fn is_taken(&self, item: Id) -> bool {
        self.taken.contains(&item)
    }

    fn pair(&mut self, draft: usize, item: Id) {
        self.found[draft] = Some(item);
        self.taken.insert(item);
    }

    /// An item whose key is the only one of its kind in both versions is the same wherever it has moved.
    fn pair_unique_keys(&mut self) {
        let mut by_key = FxHashMap::<_, (Vec<usize>, Vec<Id>)>::default();
        for (draft, face) in self.new.iter().enumerate().skip(1) {
            face.key.iter().for_each(|key| by_key.entry((key, face.class)).or_default().0.push(draft));
        }
        for (&item, face) in &self.old {
            face.key.iter().for_each(|key| by_key.entry((key, face.class)).or_default().1.push(item));
        }
        let unique = by_key.into_values().filter(|(drafts, items)| (drafts.len(), items.len()) == (1, 1));
        let pairs: Vec<_> = unique.map(|(drafts, items)| (drafts[0], items[0])).collect();
        pairs.into_iter().for_each(|(draft, item)| self.pair(draft, item));
    }

    fn unpaired(&self, drafts: &[usize], list: &List) -> (Vec<usize>, Vec<Id>) {
        let items = list.items().filter(|&item| self.old.contains_key(&item) && !self.is_taken(item));
        (drafts.iter().copied().filter(|&draft| self.found[draft].is_none()).collect(), items.collect())
    }

    /// Pairs those that are equal, then those with the same key, and then those that are most alike.
    fn pair_in_list(&mut self, drafts: &[usize], list: &List) {
        let marks: [fn(&Face) -> Option<u64>; 2] = [|face| Some(face.digest), |face| face.key.as_ref().map(hash)];
        for mark in marks {
            let ((drafts, items), mut by_mark) = (self.unpaired(drafts, list), FxHashMap::<_, VecDeque<_>>::default());
            items.into_iter().for_each(|item| by_mark.entry(mark(&self.old[&item])).or_default().push_back(item));
            for draft in drafts {
                let same = mark(&self.new[draft]).and_then(|mark| by_mark.get_mut(&Some(mark))?.pop_front());
                same.into_iter().for_each(|item| self.pair(draft, item));
            }
        }
        let (drafts, items) = self.unpaired(drafts, list);
        let reach = if drafts.len() * items.len() <= MOST_PAIRS { usize::MAX } else { 0 };
        let mut pairs = Vec::new();
        for (place, &draft) in drafts.iter().enumerate() {
            let near = items.iter().enumerate().skip(place.saturating_sub(reach)).take(reach.saturating_add(1));
            for (other, &item) in near {
                let likeness = self.new[draft].likeness(&self.old[&item]);
                pairs
                    .extend(likeness.map(|likeness| (std::cmp::Reverse(likeness), place.abs_diff(other), draft, item)));
            }
        }
        pairs.sort_unstable();
        for (.., draft, item) in pairs {
            if self.found[draft].is_none() && !self.is_taken(item) {
                self.pair(draft, item);
            }
        }
    }
}
