//! Paths, in which an item of a list goes by its index or by its `name` field.

use std::fmt::Display;

use serde_json::Value;

/// `path` followed by one more step.
pub fn join(path: &str, step: impl Display) -> String {
    if path.is_empty() { step.to_string() } else { format!("{path}/{step}") }
}

fn name_of(item: &Value) -> Option<&str> {
    item.get("name")?.as_str().filter(|name| !name.is_empty())
}

fn rewrite(document: &Value, path: &str, spell: impl Fn(usize, &Value) -> String) -> String {
    let mut value = Some(document);
    let steps = path.split('/').map(|step| {
        let Some(Value::Array(items)) = value else {
            value = value.and_then(|value| value.get(step));
            return step.to_owned();
        };
        let index = step.parse().ok().or_else(|| items.iter().position(|item| name_of(item) == Some(step)));
        value = index.and_then(|index| items.get(index));
        index.zip(value).map_or_else(|| step.to_owned(), |(index, item)| spell(index, item))
    });
    steps.collect::<Vec<_>>().join("/")
}

/// The path with indices in place of names.
pub fn with_indices(document: &Value, path: &str) -> String {
    rewrite(document, path, |index, _| index.to_string())
}

/// The path with names in place of indices, where items have them. It outlasts a reordering.
pub fn with_names(document: &Value, path: &str) -> String {
    let usable = |name: &&str| !name.contains('/') && name.parse::<usize>().is_err();
    rewrite(document, path, |index, item| name_of(item).filter(usable).map_or_else(|| index.to_string(), Into::into))
}
