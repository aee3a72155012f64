//! Paths, in which an item of a list goes by its index or by its `name` field.
//!
//! As in a JSON pointer, a key that holds `/` or `~` is written with `~1` and `~0`.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde_json::Value;

use crate::{Error, Fault};

/// `path` followed by more steps.
pub fn join(path: &str, step: impl Display) -> String {
    match step.to_string() {
        step if path.is_empty() || step.is_empty() => format!("{path}{step}"),
        step => format!("{path}/{step}"),
    }
}

/// The step that stands for a key.
pub fn escape(key: &str) -> Cow<'_, str> {
    if key.contains(['/', '~']) { key.replace('~', "~0").replace('/', "~1").into() } else { key.into() }
}

/// The keys along a path.
pub fn steps(path: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let steps = path.split('/').filter(move |_| !path.is_empty());
    steps.map(|step| if step.contains('~') { step.replace("~1", "/").replace("~0", "~").into() } else { step.into() })
}

/// The rest of `path`, if it is `outer` or lies inside that.
pub fn below<'a>(outer: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(outer)?;
    if outer.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// A path that costs nothing until it is printed.
pub(crate) enum Trail<'a> {
    Start,
    Field(&'a Trail<'a>, &'a str),
    Item(&'a Trail<'a>, usize),
}

impl Trail<'_> {
    pub fn field<'a>(&'a self, name: &'a str) -> Trail<'a> {
        Trail::Field(self, name)
    }

    pub fn item(&self, index: usize) -> Trail<'_> {
        Trail::Item(self, index)
    }

    pub fn error(&self, fault: Fault, message: impl Into<String>) -> Error {
        Error::new(fault, self.to_string(), message)
    }
}

impl Display for Trail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Start => Ok(()),
            Self::Field(Self::Start, name) => f.write_str(&escape(name)),
            Self::Item(Self::Start, index) => write!(f, "{index}"),
            Self::Field(outer, name) => write!(f, "{outer}/{}", escape(name)),
            Self::Item(outer, index) => write!(f, "{outer}/{index}"),
        }
    }
}

fn name_of(item: &Value) -> Option<&str> {
    item.get("name")?.as_str().filter(|name| !name.is_empty())
}

/// Whether a name can stand for its item in a path.
pub(crate) fn is_usable(name: &str) -> bool {
    !name.contains(['/', '~']) && name.parse::<usize>().is_err()
}

fn rewrite(document: &Value, path: &str, spell: impl Fn(usize, &Value) -> String) -> String {
    let mut value = Some(document);
    let steps = steps(path).map(|step| {
        let Some(Value::Array(items)) = value else {
            value = value.and_then(|value| value.get(&*step));
            return escape(&step).into_owned();
        };
        let index = step.parse().ok().or_else(|| items.iter().position(|item| name_of(item) == Some(&step)));
        value = index.and_then(|index| items.get(index));
        index.zip(value).map_or_else(|| escape(&step).into_owned(), |(index, item)| spell(index, item))
    });
    steps.collect::<Vec<_>>().join("/")
}

/// The value at a path, in a document that has all that is on the way. A missing field at the end is added as null.
pub fn entry<'a>(document: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    let indexed = with_indices(document, path);
    steps(&indexed).try_fold(document, |outer, step| match outer {
        Value::Object(fields) => Some(fields.entry(&*step).or_insert(Value::Null)),
        Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        _ => None,
    })
}

/// The path with indices in place of names.
pub fn with_indices(document: &Value, path: &str) -> String {
    rewrite(document, path, |index, _| index.to_string())
}

/// The path with names in place of indices, where items have them. It outlasts a reordering.
pub fn with_names(document: &Value, path: &str) -> String {
    rewrite(document, path, |index, item| {
        name_of(item).filter(|name| is_usable(name)).map_or(index.to_string(), Into::into)
    })
}
