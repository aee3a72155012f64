//! What is wrong with a document, and where.

use std::fmt;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The file cannot be read.
    Unreadable,
    /// The text is malformed or cut off.
    Syntax,
    /// A field that its object does not have.
    UnknownField,
    /// A type, choice or field that does not exist.
    UnknownName,
    /// A reference that names nothing.
    Dangling,
    /// Something is removed that is still referred to.
    InUse,
    /// Something would be inside itself, or listeners answer each other without end.
    Cycle,
    /// Something required is absent.
    Missing,
    /// Something is given twice.
    Duplicate,
    /// A value of the wrong kind.
    WrongType,
    /// A value of the right kind that is not allowed.
    OutOfRange,
    /// Past a limit of size or nesting.
    TooLarge,
    /// Valid, but not something that this version handles.
    Unsupported,
}

/// A position in a text, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line.
    pub line: usize,
    /// The character within the line.
    pub column: usize,
}

impl Place {
    /// The place of a byte offset.
    pub fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        Self { line: before.matches('\n').count() + 1, column: before[line_start..].chars().count() + 1 }
    }
}

/// A fault in a document. It prints as `file:line:column: path: message`, less what is not known.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Error {
    /// The kind of fault.
    pub fault: Fault,
    /// The cause in words.
    pub message: String,
    /// The value at fault, or empty for the whole document.
    pub path: String,
    /// The file, if there is one.
    pub file: Option<String>,
    /// Where in the text, if there is one.
    pub place: Option<Place>,
    /// How many characters of the value come before the fault, if it is inside an expression.
    pub within: Option<u16>,
}

impl Error {
    /// An error about the value at `path`.
    pub fn new(fault: Fault, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { fault, message: message.into(), path: path.into(), file: None, place: None, within: None }
    }

    /// The same error at a place.
    #[must_use]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    /// The same error in a file.
    #[must_use]
    pub fn in_file(self, file: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.place.map(|Place { line, column }| format!("{line}:{column}"));
        let origin = self.file.iter().cloned().chain(place).collect::<Vec<_>>().join(":");
        let parts = [&origin, &self.path, &self.message].into_iter().filter(|part| !part.is_empty());
        // Text from a file must not reach a terminal as control codes.
        for character in parts.cloned().collect::<Vec<_>>().join(": ").chars() {
            match character.is_control() {
                true => write!(f, "{}", character.escape_default())?,
                false => write!(f, "{character}")?,
            }
        }
        Ok(())
    }
}

/// Says that `name` is not a known `what`, with the nearest known name if one is close, or else all.
pub fn unknown_name<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name: String = name.chars().take(80).collect();
    let known: Vec<_> = known.into_iter().collect();
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &known.to_lowercase());
    match known.iter().map(|known| (likeness(known), known)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= 0.5 => format!("unknown {what} {name:?}; did you mean {nearest:?}?"),
        Some(_) => format!("unknown {what} {name:?}; expected one of: {}", known.join(", ")),
        None => format!("unknown {what} {name:?}"),
    }
}
