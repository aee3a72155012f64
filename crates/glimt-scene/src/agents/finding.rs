//! What agents find, and how to mend it.

use std::fmt;

use glimt_doc::{Error, Fault, Id, Transaction};
use serde::Serialize;
use serde_json::Value;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It may well be meant.
    Note,
    /// It runs, but probably not as it was meant to.
    Warning,
    /// It cannot work as it is.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["note", "warning", "error"][*self as usize])
    }
}

/// Something that an agent has found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The name of its sort, such as `capacity`.
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// The file that it is in, if any. This and the path are filled in for the agent.
    pub file: String,
    /// Where in that.
    pub path: String,
    /// The cause in words.
    pub message: String,
    /// An edit that mends it.
    pub fix: Option<Fix>,
    /// The item that it is about.
    #[serde(skip)]
    pub item: Id,
    /// The field of that, or nothing for the whole.
    #[serde(skip)]
    pub field: String,
}

impl Finding {
    /// A finding about a field of an item.
    pub fn new(rule: &'static str, severity: Severity, (item, field): (Id, &str), message: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            file: String::new(),
            path: String::new(),
            message: message.into(),
            fix: None,
            item,
            field: field.into(),
        }
    }

    /// The same with a fix.
    #[must_use]
    pub fn with_fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// The rule that an error comes under.
    pub fn rule_of(error: &Error) -> &'static str {
        match error.fault {
            Fault::Dangling => "dangling-reference",
            Fault::Unreadable => "missing-asset",
            _ => "invalid",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Mend {
    Set(String, Value),
    Unset(String),
    Remove,
    RemoveReference(String, String),
}

/// An edit that mends a finding. Made in a transaction, it is undone like any other.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Fix {
    /// What it does, in words.
    pub label: String,
    #[serde(skip)]
    mend: (Id, Mend),
}

impl Fix {
    /// It sets a field.
    pub fn set(label: impl Into<String>, (item, field): (Id, &str), value: impl Into<Value>) -> Self {
        Self { label: label.into(), mend: (item, Mend::Set(field.into(), value.into())) }
    }

    /// It leaves a field out, or for an empty one removes the item.
    pub fn remove(label: impl Into<String>, (item, field): (Id, &str)) -> Self {
        Self {
            label: label.into(),
            mend: (item, if field.is_empty() { Mend::Remove } else { Mend::Unset(field.into()) }),
        }
    }

    /// It removes a reference, and whatever cannot be without it.
    pub fn remove_reference(label: impl Into<String>, (item, field): (Id, &str), key: &str) -> Self {
        Self { label: label.into(), mend: (item, Mend::RemoveReference(field.into(), key.into())) }
    }

    /// Makes it.
    pub fn apply(&self, edit: &mut Transaction) -> Result<(), Error> {
        match &self.mend {
            (item, Mend::Set(field, value)) => edit.set(*item, field, value),
            (item, Mend::Unset(field)) => edit.unset(*item, field),
            (item, Mend::Remove) => edit.remove(*item),
            (item, Mend::RemoveReference(field, key)) => edit.remove_reference(*item, field, key),
        }
    }
}
