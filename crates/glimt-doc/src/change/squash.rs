//! Joins change sets. It needs no document, and holds only what differs between the first state and the last.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Change, ChangeSet, Id, Link, Origin, Spot};
use crate::Table;
use crate::json::{self, Json};
use crate::path::{self, Trail};

#[derive(Debug)]
struct Field {
    path: Arc<str>,
    values: [Option<Value>; 2],
    default: Option<Json>,
}

/// What has happened to one item, from before to after.
#[derive(Debug)]
enum Net {
    /// It was there throughout. No field lies inside another.
    Edited { spots: Option<[Spot; 2]>, fields: Vec<Field> },
    /// It came or went, so all of it is known.
    Whole([Option<(Spot, Json)>; 2]),
}

/// Joins change sets as they come. See [`ChangeSet::squash`].
#[derive(Debug, Default)]
pub struct Squash {
    header: Option<ChangeSet>,
    items: Table<Id, Net>,
    /// Whether each was made or broken.
    links: Table<Link, bool>,
}

fn with_field(value: Option<Value>, field: &str, new: Option<Value>) -> Option<Value> {
    if field.is_empty() {
        return new;
    }
    let mut value = value.unwrap_or_else(|| Value::Object(Map::new()));
    json::put(&mut value, field, new);
    Some(value)
}

fn merge(fields: &mut Vec<Field>, mut new: Field) {
    if let Some((rest, outer)) = fields.iter_mut().find_map(|outer| Some((path::below(&outer.path, &new.path)?, outer)))
    {
        outer.values[1] = with_field(outer.values[1].take(), rest, new.values[1].take());
        return;
    }
    for inner in fields.extract_if(.., |inner| path::below(&new.path, &inner.path).is_some()) {
        let (rest, [before, _]) = (path::below(&new.path, &inner.path).unwrap_or_default(), inner.values);
        new.values[0] = with_field(new.values[0].take(), rest, before);
    }
    fields.push(new);
}

impl Net {
    /// Where and what it was at first, given what it is now.
    fn first(&mut self, spot: &Spot, value: &Json) -> Option<(Spot, Json)> {
        match self {
            Self::Whole([before, _]) => before.take(),
            Self::Edited { spots: None, fields } if fields.is_empty() => Some((spot.clone(), value.clone())),
            Self::Edited { spots, fields } => {
                let mut value = value.to_value();
                fields
                    .drain(..)
                    .for_each(|Field { path, values: [before, _], .. }| json::put(&mut value, &path, before));
                Some((spots.take().map_or_else(|| spot.clone(), |[from, _]| from), Json::new(&value)))
            }
        }
    }

    fn add(&mut self, change: &Change) {
        match (change, &mut *self) {
            (Change::Set { field, before, after, default, .. }, Self::Edited { fields, .. }) => {
                let values = [before, after].map(|value| value.as_ref().map(Json::to_value));
                merge(fields, Field { path: field.clone(), values, default: default.clone() });
            }
            (Change::Set { field, after, .. }, Self::Whole([before, now])) => {
                // Under a filter of fields, an item comes back unannounced if it has none of them.
                let value =
                    with_field(now.as_ref().map(|now| now.1.to_value()), field, after.as_ref().map(Json::to_value));
                *now = now
                    .take()
                    .or_else(|| before.clone())
                    .zip(value)
                    .map(|((spot, _), value)| (spot, Json::new(&value)));
            }
            (Change::Move { from, to, .. }, Self::Edited { spots, .. }) => {
                *spots = Some([spots.take().map_or_else(|| from.clone(), |[first, _]| first), to.clone()]);
            }
            (Change::Move { to, .. }, Self::Whole([_, now])) => now.iter_mut().for_each(|now| now.0 = to.clone()),
            (Change::Insert { to, value, .. }, net) => {
                let is_new = matches!(net, Self::Edited { spots: None, fields } if fields.is_empty());
                let before = if is_new { None } else { net.first(to, &Json::new(&Value::Object(Map::new()))) };
                *net = Self::Whole([before, Some((to.clone(), value.clone()))]);
            }
            (Change::Remove { from, value, .. }, net) => *net = Self::Whole([net.first(from, value), None]),
            (Change::Link(_) | Change::Unlink(_), _) => {}
        }
    }

    fn finish(self, item: Id, changes: &mut Vec<Change>) {
        let (spots, fields) = match self {
            Self::Edited { spots, fields } => (spots, fields),
            Self::Whole([None, after]) => {
                return changes.extend(after.map(|(to, value)| Change::Insert { item, to, value }));
            }
            Self::Whole([Some((from, value)), None]) => return changes.push(Change::Remove { item, from, value }),
            Self::Whole([Some((from, before)), Some((to, after))]) => {
                let values = [before, after].map(|value| Some(value.to_value()));
                (Some([from, to]), vec![Field { path: "".into(), values, default: None }])
            }
        };
        let spots = spots.filter(|[from, to]| (from.parent, &from.list, &from.rank) != (to.parent, &to.list, &to.rank));
        changes.extend(spots.map(|[from, to]| Change::Move { item, from, to }));
        for Field { path, values, default } in fields {
            json::differences(values.each_ref().map(Option::as_ref), &Trail::Start, &mut |rest, values| {
                let ([before, after], default) =
                    (values.map(|value| value.map(Json::new)), default.clone().filter(|_| rest.is_empty()));
                changes.push(Change::Set { item, field: path::join(&path, rest).into(), before, after, default });
            });
        }
    }
}

impl Squash {
    pub(crate) fn is_unused(&self) -> bool {
        self.header.is_none()
    }

    /// Adds the next.
    pub fn add(&mut self, set: &ChangeSet) {
        let header = self.header.get_or_insert_with(|| set.with(Vec::new()));
        header.revision = set.revision;
        if header.origin != set.origin {
            header.origin = Origin::MIXED;
        }
        if header.author != set.author {
            header.author.clear();
        }
        for change in &set.changes {
            if let Change::Link(link) | Change::Unlink(link) = change {
                let is_made = matches!(change, Change::Link(_));
                if self.links.insert(link.clone(), is_made) == Some(!is_made) {
                    self.links.swap_remove(link);
                }
                continue;
            }
            let net = self.items.entry(change.item()).or_insert(Net::Edited { spots: None, fields: Vec::new() });
            net.add(change);
            if matches!(net, Net::Whole([None, None])) {
                self.items.swap_remove(&change.item());
            }
        }
    }

    /// What they all come to.
    pub fn finish(self) -> ChangeSet {
        let mut set = self.header.unwrap_or_default();
        self.items.into_iter().for_each(|(item, net)| net.finish(item, &mut set.changes));
        let links = self.links.into_iter();
        set.changes
            .extend(links.map(|(link, is_made)| if is_made { Change::Link(link) } else { Change::Unlink(link) }));
        set
    }
}
