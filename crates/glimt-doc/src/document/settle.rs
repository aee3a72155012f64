//! Works out what follows from edits: that the items still form a tree, and each one's role, names and references.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::names::{Facts, Key};
use super::store::{Record, Role, Store};
use crate::{Error, Fault, Id, Json};

impl Store {
    pub fn settle(&mut self) -> Result<(), Error> {
        if self.unsettled.is_empty() {
            return Ok(());
        }
        self.check_tree()?;
        let mut waiting = Vec::new();
        while !self.unsettled.is_empty() {
            for item in std::mem::take(&mut self.unsettled) {
                let is_unsettled = |item: &Id| self.items.get(item).is_some_and(|item| !item.is_settled);
                waiting.extend(
                    std::iter::successors(Some(item), |&item| self.record(item)?.parent()).take_while(is_unsettled),
                );
                waiting.drain(..).rev().for_each(|item| self.settle_item(item));
            }
        }
        Ok(())
    }

    /// Refuses an item that is inside itself, or inside one that is gone.
    fn check_tree(&self) -> Result<(), Error> {
        let parents = |item: Id| [self.earlier(item), self.record(item)].map(|record| record.and_then(Record::parent));
        // Until an old item gets another parent, every old item is known to hang from the root.
        let any_moved = self.unsettled.iter().any(|&item| matches!(parents(item), [Some(was), Some(is)] if was != is));
        let (mut rooted, mut trail) = (FxHashSet::default(), Vec::new());
        for &start in self.unsettled.iter().filter(|&&item| matches!(parents(item), [was, is @ Some(_)] if was != is)) {
            let mut item = start;
            while let Some(parent) = self.existing(item)?.parent().filter(|_| !rooted.contains(&item)) {
                if !any_moved && self.earlier(item).is_some() {
                    break;
                }
                if trail.len() > self.items.len() || parent == start {
                    return Err(Error::new(
                        Fault::Cycle,
                        "",
                        format!("{} would be inside itself", self.describe(item)),
                    ));
                }
                trail.push(std::mem::replace(&mut item, parent));
            }
            rooted.extend(trail.drain(..));
        }
        Ok(())
    }

    /// An item in words that need no path.
    pub fn describe(&self, item: Id) -> String {
        let value = self.record(item).or(self.earlier(item)).map(|record| record.json.to_value()).unwrap_or_default();
        value["name"].as_str().map_or_else(|| format!("item {}", item.0), |name| format!("{name:.80?}"))
    }

    /// Where the references of an item, and those of the items inside it, look.
    pub fn inner_scope(&self, item: Id, role: &Role) -> Id {
        if self.schema[role.class].is_scope { item } else { role.scope }
    }

    pub fn role_in(&self, (parent, role): (Id, &Role), value: &Value, list: &Arc<str>) -> Role {
        Role {
            class: self.schema.class_in(role.class, value, list),
            scope: self.inner_scope(parent, role),
            part_of: role.part_of.clone().or_else(|| list.contains('/').then(|| list.clone())),
        }
    }

    fn role_of(&mut self, item: Id) -> Arc<Role> {
        let record = &self.items[&item].record;
        let Some(seat) = record.seat.clone() else { return record.role.clone() };
        self.list(seat.parent, &seat.list).and_then(|list| list.role.clone()).unwrap_or_else(|| {
            let parent = &self.items[&seat.parent].record;
            let role = Arc::new(self.role_in((seat.parent, &parent.role), &parent.json.to_value(), &seat.list));
            let lists = self.lists.get_mut(&seat.parent).into_iter().flatten();
            lists.filter(|list| list.key == seat.list).for_each(|list| list.role = Some(role.clone()));
            role
        })
    }

    fn settle_item(&mut self, id: Id) {
        let role = self.role_of(id);
        let mut json = self.items[&id].record.json.clone();
        let mut value = json.to_value();
        if json.as_str().contains(":null") {
            self.schema.drop_nulls(role.class, &mut value);
            json = Json::new(&value);
        }
        for index in 0..self.lists(id).len() {
            let list = &self.lists(id)[index];
            let inner = self.role_in((id, &role), &value, &list.key);
            if list.role.as_deref() != Some(&inner) {
                let is_stale = |item: &Id| self.items[item].is_settled && *self.items[item].record.role != inner;
                for item in list.items().filter(is_stale).collect::<Vec<_>>() {
                    self.set_json(item, self.items[&item].record.json.clone());
                }
                let inner = if inner == *role { role.clone() } else { Arc::new(inner) };
                self.lists.get_mut(&id).expect("it has lists")[index].role = Some(inner);
            }
        }
        let facts = self.facts_of(id, &role, &value);
        let item = &mut self.items[&id];
        if item.facts != facts {
            self.names.replace(id, item.facts.as_deref(), facts.as_deref());
            item.facts = facts;
        }
        (item.record.json, item.record.role, item.is_settled) = (json, role, true);
    }

    fn facts_of(&self, item: Id, role: &Role, value: &Value) -> Option<Box<Facts>> {
        let text = |field: &str| value[field].as_str().filter(|text| !text.is_empty()).map(Arc::<str>::from);
        let name = text("name");
        let texts = self.schema[role.class]
            .keys
            .iter()
            .filter_map(|field| if field == "name" { name.clone() } else { text(field) });
        let mut keys: Vec<_> = texts.map(|text| Key { scope: role.scope, class: role.class, text }).collect();
        keys.dedup();
        keys.shrink_to_fit();
        let scope = self.inner_scope(item, role);
        let mentions = self.schema.mentions(role.class, value).into_iter();
        let mentions =
            mentions.map(|mention| (Key { scope, class: mention.class, text: mention.key.clone() }, mention));
        Some(Facts { name, keys, mentions: mentions.collect() })
            .filter(|facts| *facts != Facts::default())
            .map(Box::new)
    }
}
