//! A value, cut up into the items that it would be in a document.

use std::sync::Arc;

use serde_json::Value;

use crate::path::Trail;
use crate::{Error, Fault, MAX_DEPTH};

/// How deep the fields of one item may nest.
const MAX_FIELD_DEPTH: usize = 100;

#[derive(Debug, Default)]
pub(super) struct Draft {
    /// Each of its lists stands here as an empty array.
    pub value: Value,
    /// The key of each list, and its items as indices into the drafts.
    pub lists: Vec<(Arc<str>, Vec<usize>)>,
}

pub(super) fn depth_of(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(|item| 1 + depth_of(item)).max().unwrap_or(0),
        Value::Object(fields) => fields.values().map(|field| 1 + depth_of(field)).max().unwrap_or(0),
        _ => 0,
    }
}

/// Refuses a path that no item's fields could be deep enough for.
pub(super) fn check_steps(field: &str) -> Result<(), Error> {
    if field.matches('/').count() < MAX_FIELD_DEPTH { Ok(()) } else { Err(too_deep()) }
}

/// Refuses what cannot be the own fields of one item.
pub(super) fn check_own(fields: &mut Value) -> Result<(), Error> {
    let mut list = None;
    take_lists(fields, &Trail::Start, &mut |key, _| list = Some(key));
    match list {
        Some(key) => {
            Err(Error::new(Fault::WrongType, key, "each object of a list is an item, and is inserted by itself"))
        }
        None if fields.is_object() => check_depth(fields),
        None => Err(Error::new(Fault::WrongType, "", "expected an object")),
    }
}

fn too_deep() -> Error {
    Error::new(Fault::TooLarge, "", format!("the fields of one item nest more than {MAX_FIELD_DEPTH} deep"))
}

fn check_depth(fields: &Value) -> Result<(), Error> {
    if depth_of(fields) > MAX_FIELD_DEPTH { Err(too_deep()) } else { Ok(()) }
}

/// The drafts of an object: its own first, and every other after that of its parent.
pub(super) fn cut(value: Value) -> Result<Vec<Draft>, Error> {
    if !value.is_object() {
        return Err(Error::new(Fault::WrongType, "", "expected an object"));
    }
    if depth_of(&value) > MAX_DEPTH {
        return Err(Error::new(Fault::TooLarge, "", format!("values nest more than {MAX_DEPTH} deep")));
    }
    let mut drafts = vec![Draft { value, lists: Vec::new() }];
    let mut index = 0;
    while index < drafts.len() {
        let mut draft = std::mem::take(&mut drafts[index]);
        take_lists(&mut draft.value, &Trail::Start, &mut |key, items| {
            draft.lists.push((key.into(), (drafts.len()..drafts.len() + items.len()).collect()));
            drafts.extend(items.into_iter().map(|value| Draft { value, lists: Vec::new() }));
        });
        check_depth(&draft.value)?;
        drafts[index] = draft;
        index += 1;
    }
    Ok(drafts)
}

fn take_lists(value: &mut Value, at: &Trail, found: &mut impl FnMut(String, Vec<Value>)) {
    match value {
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => {
            found(at.to_string(), std::mem::take(items))
        }
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| take_lists(value, &at.field(name), found)),
        _ => {}
    }
}
