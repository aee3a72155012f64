//! References: reading them from either end, and keeping them whole through edits.

use std::sync::Arc;

use serde_json::Value;

use super::names::{Key, Referrer};
use super::{Document, Transaction};
use crate::json::{self, Json};
use crate::{Error, Fault, Id, Link, path};

/// A reference, as its holder has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference<'a> {
    /// The field that holds it.
    pub field: &'a str,
    /// The class that it asks for.
    pub class: &'a str,
    /// What is written.
    pub key: &'a str,
    /// The item that has that key, unless it dangles.
    pub target: Option<Id>,
}

impl Document {
    /// The item of a class that has a key, such as the node of a name, if there is just one in `scope`.
    pub fn resolve(&self, scope: Id, class: &str, key: &str) -> Option<Id> {
        self.store.names.target(&Key { scope, class: self.store.schema.class(class)?, text: key.into() })
    }

    /// The references that an item holds.
    pub fn references(&self, item: Id) -> impl Iterator<Item = Reference<'_>> {
        let facts = self.store.items.get(&item).and_then(|item| item.facts.as_ref());
        facts.into_iter().flat_map(|facts| &facts.mentions).map(|(key, mention)| Reference {
            field: &mention.field,
            class: &self.store.schema[key.class].name,
            key: &key.text,
            target: self.store.names.target(key),
        })
    }

    /// The references to an item.
    pub fn referrers(&self, to: Id) -> impl Iterator<Item = Link> {
        let referrers = self.keys(to).iter().flat_map(|key| self.store.names.referrers(key));
        referrers.map(move |(from, field)| Link { from: *from, field: field.clone(), to })
    }

    fn keys(&self, item: Id) -> &[Key] {
        self.store.items.get(&item).and_then(|item| item.facts.as_ref()).map_or(&[], |facts| &facts.keys)
    }
}

/// Rewrites a key wherever a value holds it. Without a new one, it is taken out of the lists that it is in.
fn rewrite(value: &mut Value, old: &str, new: Option<&str>) {
    match (value, new) {
        (Value::String(text), Some(new)) if text == old => *text = new.into(),
        (Value::Array(items), _) => {
            items.retain(|item| new.is_some() || item != old);
            items.iter_mut().for_each(|item| rewrite(item, old, new));
        }
        _ => {}
    }
}

impl Transaction<'_> {
    /// What to write in a reference to an item so that it stays clear whatever other items are called. The item gets
    /// an `id` for that if it has none.
    pub fn key(&mut self, item: Id) -> Result<String, Error> {
        self.document.store.settle()?;
        let role = self.store.existing(item)?.role.clone();
        let Some(field) = self.store.schema[role.class].keys.first().cloned() else {
            return Err(Error::new(Fault::Unsupported, self.path(item), "nothing can refer to this"));
        };
        if let Some(Value::String(key)) = self.get(item, &field).filter(|key| key != "") {
            return Ok(key);
        }
        let keys =
            (item.0..).map(|number| Key { scope: role.scope, class: role.class, text: format!("#{number}").into() });
        let names = &self.store.names;
        let key = { keys }.find(|key| names.holders(key).next().is_none() && names.referrers(key).next().is_none());
        let key = key.expect("there are more numbers than items").text.to_string();
        self.set(item, &field, &key).map(|()| key)
    }

    /// Runs an edit of an item's own fields. References to it then follow any key that has changed.
    pub(super) fn keeping_referrers(
        &mut self,
        item: Id,
        edit: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.document.store.settle()?;
        let is_its_own = |key: &&Key| self.store.names.target(key) == Some(item);
        let (keys, before): (Vec<_>, _) =
            (self.keys(item).iter().filter(is_its_own).cloned().collect(), self.store.existing(item)?.clone());
        edit(self)?;
        self.document.store.settle()?;
        for key in keys {
            let referrers: Vec<_> = self.store.names.referrers(&key).cloned().collect();
            if referrers.is_empty() || self.keys(item).contains(&key) {
                continue;
            }
            let was = before.json.to_value();
            let field = self.store.schema[key.class].keys.iter().find(|&field| was[field] == *key.text);
            let renamed = field.and_then(|field| self.get(item, field)?.as_str().map(Arc::from));
            let new = match renamed
                .filter(|text| self.store.names.target(&Key { text: Arc::clone(text), ..key }) == Some(item))
            {
                Some(text) => text.to_string(),
                None => self.key(item)?,
            };
            referrers.iter().for_each(|referrer| self.rewrite(referrer, &key.text, Some(&new)));
        }
        Ok(())
    }

    fn rewrite(&mut self, (item, field): &Referrer, old: &str, new: Option<&str>) {
        let Some(mut value) = self.fields(*item).map(Json::to_value) else { return };
        let mut held = json::get(&value, field).cloned();
        held.iter_mut().for_each(|held| rewrite(held, old, new));
        json::put(&mut value, field, held);
        self.document.store.set_json(*item, Json::new(&value));
    }

    /// Removes an item, and every reference to it or to anything inside it. Whatever cannot be without its reference,
    /// such as an action or a component, goes too.
    pub fn remove_with_references(&mut self, item: Id) -> Result<(), Error> {
        self.store.existing(item)?;
        let mut waiting = vec![item];
        while let Some(item) = waiting.pop() {
            self.document.store.settle()?;
            let is_clear = |key: &&Key| self.store.names.target(key).is_some();
            let keys: Vec<_> =
                self.subtree(item).into_iter().flat_map(|item| self.keys(item)).filter(is_clear).cloned().collect();
            if self.contains(item) {
                self.remove(item)?;
            }
            for key in keys {
                for referrer in self.store.names.referrers(&key).cloned().collect::<Vec<_>>() {
                    waiting.extend(self.drop_reference(referrer.0, &referrer.1, &key.text)?);
                }
            }
        }
        Ok(())
    }

    /// Takes a key out of a field, along with the least that cannot be without it. If that is the whole item, it is
    /// returned instead.
    fn drop_reference(&mut self, item: Id, field: &str, key: &str) -> Result<Option<Id>, Error> {
        let facts = self.store.items.get(&item).and_then(|item| item.facts.as_ref());
        let mut mentions = facts.into_iter().flat_map(|facts| &facts.mentions).map(|(_, mention)| mention);
        let Some(holder) = mentions
            .find(|mention| (&*mention.field, &*mention.key) == (field, key))
            .map(|mention| mention.holder.clone())
        else {
            return Ok(None);
        };
        match self.get(item, field) {
            Some(Value::Array(_)) => self.rewrite(&(item, field.into()), key, None),
            _ if !holder.is_empty() => self.unset(item, &holder)?,
            _ => return Ok(Some(item)),
        }
        Ok(None)
    }

    /// Removes one reference, and whatever cannot be without it.
    pub fn remove_reference(&mut self, item: Id, field: &str, key: &str) -> Result<(), Error> {
        self.document.store.settle()?;
        if !self.references(item).any(|reference| (reference.field, reference.key) == (field, key)) {
            return Err(Error::new(
                Fault::Missing,
                path::join(&self.path(item), field),
                format!("it does not refer to {key:.80?}"),
            ));
        }
        self.drop_reference(item, field, key)?.map_or(Ok(()), |holder| self.remove_with_references(holder))
    }
}
