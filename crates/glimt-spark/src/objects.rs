//! A SPARK file as it is stored: objects with named attributes, which refer to each other.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use glimt_doc::{Error, Fault, Place};

use crate::values::FromText;

/// Finding a warning's line takes a pass over the text, and nobody reads more.
const MAX_WARNINGS: usize = 100;

/// Attributes that change nothing in Glimt, so that skipping them is not worth a warning.
const NEEDLESS: [&str; 13] = [
    "computeAABB",
    "name",
    "shared",
    "transform",
    "bounds",
    "distance computation enabled",
    "sorting enabled",
    "rendering options",
    "alpha threshold",
    "alpha test",
    "depth write",
    "draw in scene",
    "interpolation param",
];

#[derive(Debug)]
pub(crate) struct Attribute {
    pub id: String,
    pub text: String,
    /// The objects that it refers to or holds.
    pub targets: Vec<usize>,
    /// In bytes from the start of the file.
    pub offset: usize,
    pub read: Cell<bool>,
}

#[derive(Debug)]
pub(crate) struct Record {
    pub class: String,
    pub name: String,
    pub attributes: Vec<Attribute>,
    pub offset: usize,
}

impl Attribute {
    pub fn new(id: &str, text: String, offset: usize) -> Self {
        Self { id: id.into(), text, targets: Vec::new(), offset, read: false.into() }
    }
}

impl Record {
    pub fn new(class: &str, attributes: Vec<Attribute>, offset: usize) -> Self {
        let name = attributes.iter().find(|attribute| attribute.id == "name").map(|attribute| attribute.text.clone());
        Self { class: class.into(), name: name.unwrap_or_default(), attributes, offset }
    }
}

/// A controller's output, and what it drives.
#[derive(Debug)]
pub(crate) struct Connection {
    pub sender: Option<usize>,
    pub control: String,
    pub receiver: Option<usize>,
    pub attribute: String,
    /// A field of one item, where the attribute is a structure.
    pub item: usize,
    pub field: String,
    pub offset: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Objects<'a> {
    /// A binary has none.
    pub text: Option<&'a str>,
    pub is_of_controller_family: bool,
    pub records: Vec<Record>,
    pub connections: Vec<Connection>,
    pub warnings: RefCell<Vec<(usize, Error)>>,
}

impl Objects<'_> {
    pub fn iter(&self) -> impl Iterator<Item = Object<'_>> {
        (0..self.records.len()).map(|index| Object { objects: self, index })
    }

    pub fn error(&self, fault: Fault, offset: usize, message: String) -> Error {
        self.locate(Error::new(fault, "", message), offset)
    }

    fn locate(&self, error: Error, offset: usize) -> Error {
        match self.text {
            Some(text) => error.at(Place::of(text, offset)),
            None => Error { message: format!("{}, at byte {offset}", error.message), ..error },
        }
    }

    pub fn warn(&self, fault: Fault, offset: usize, message: String) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < MAX_WARNINGS
            && warnings.iter().all(|(at, known)| *at != offset || !known.message.starts_with(&message))
        {
            warnings.push((offset, self.error(fault, offset, message)));
        }
    }

    /// The warnings so far, and one for each object that nothing refers to and each unread attribute of one that was used.
    pub fn into_warnings(self) -> Vec<Error> {
        let held: HashSet<_> =
            self.records.iter().flat_map(|record| &record.attributes).flat_map(|found| &found.targets).collect();
        // SPARK saves its default zone, a point, even where nothing is in it.
        for object in
            self.iter().filter(|object| !matches!(object.class(), "System" | "Point") && !held.contains(&object.index))
        {
            object.skip::<()>("nothing uses it");
        }
        for record in self.records.iter().filter(|record| record.attributes.iter().any(|found| found.read.get())) {
            for attribute in
                record.attributes.iter().filter(|found| !found.read.get() && !NEEDLESS.contains(&&*found.id))
            {
                let message = format!("skipped the attribute {:.80?} of {:.80}", attribute.id, record.class);
                self.warn(Fault::UnknownField, attribute.offset, message);
            }
        }
        let mut warnings = self.warnings.into_inner();
        warnings.sort_by_key(|warning| warning.0);
        warnings.into_iter().map(|warning| warning.1).collect()
    }
}

/// One object of a file.
#[derive(Clone, Copy)]
pub(crate) struct Object<'a> {
    objects: &'a Objects<'a>,
    pub index: usize,
}

impl<'a> Object<'a> {
    fn record(self) -> &'a Record {
        &self.objects.records[self.index]
    }

    pub fn class(self) -> &'a str {
        &self.record().class
    }

    pub fn name(self) -> &'a str {
        &self.record().name
    }

    /// Gives an error its place.
    pub fn locate(self, error: Error) -> Error {
        self.objects.locate(error, self.record().offset)
    }

    pub fn file(self) -> &'a Objects<'a> {
        self.objects
    }

    pub fn error(self, fault: Fault, message: &str) -> Error {
        self.objects.error(fault, self.record().offset, format!("{:.80}: {message}", self.class()))
    }

    pub fn warn(self, fault: Fault, message: &str) {
        self.objects.warn(fault, self.record().offset, format!("{:.80}: {message}", self.class()));
    }

    /// Leaves out all its attributes without a warning.
    pub fn ignore(self) {
        self.record().attributes.iter().for_each(|attribute| attribute.read.set(true));
    }

    /// Warns that the object is left out.
    pub fn skip<T>(self, why: &str) -> Option<T> {
        self.ignore();
        self.warn(Fault::Unsupported, &format!("skipped, as {why}"));
        None
    }

    /// The last attribute with this id, which is the one that SPARK is left with.
    fn attribute(self, id: &str) -> Option<&'a Attribute> {
        let found = self.record().attributes.iter().rfind(|attribute| attribute.id == id)?;
        found.read.set(true);
        Some(found)
    }

    pub fn has(self, id: &str) -> bool {
        self.attribute(id).is_some()
    }

    pub fn text(self, id: &str) -> &'a str {
        self.attribute(id).map_or("", |attribute| &attribute.text)
    }

    /// The elements of an array, or none if it is absent.
    pub fn list<T: FromText>(self, id: &str) -> Result<Vec<T>, Error> {
        let Some(attribute) = self.attribute(id) else { return Ok(Vec::new()) };
        let parse = |text: &str| {
            T::from_text(text).ok_or_else(|| {
                let message = format!("{:.80}: {id:?} holds {text:.40?}, which is not {}", self.class(), T::EXPECTED);
                self.objects.error(Fault::WrongType, attribute.offset, message)
            })
        };
        attribute.text.split(';').map(str::trim).filter(|text| !text.is_empty()).map(parse).collect()
    }

    /// An array of exactly `N` elements. Like SPARK, this keeps the default if there are more or fewer.
    pub fn array<T: FromText, const N: usize>(self, id: &str, default: [T; N]) -> Result<[T; N], Error> {
        Ok(self.list(id)?.try_into().unwrap_or_else(|found: Vec<T>| {
            if self.has(id) {
                self.warn(
                    Fault::WrongType,
                    &format!("skipped {id:?}, which has {} values instead of {N}", found.len()),
                );
            }
            default
        }))
    }

    pub fn get<T: FromText>(self, id: &str, default: T) -> Result<T, Error> {
        self.array(id, [default]).map(|[value]| value)
    }

    /// Two elements, or one that stands for both.
    pub fn pair<T: FromText + Copy>(self, id: &str, default: [T; 2]) -> Result<[T; 2], Error> {
        match self.list(id)?[..] {
            [both] => Ok([both; 2]),
            _ => self.array(id, default),
        }
    }

    /// An enumeration, by its name or number.
    pub fn choice(self, id: &str, names: &[&str]) -> Option<usize> {
        let text = self.attribute(id)?.text.trim();
        let found =
            names.iter().position(|&name| name == text).or(text.parse().ok().filter(|&index| index < names.len()));
        Some(found.unwrap_or_else(|| {
            self.warn(
                Fault::UnknownName,
                &format!("{}; taken as {}", glimt_doc::unknown_name(id, text, names.iter().copied()), names[0]),
            );
            0
        }))
    }

    /// The objects in a list, with repeats.
    pub fn targets(self, id: &str) -> impl Iterator<Item = Self> {
        let targets = self.attribute(id).into_iter().flat_map(|attribute| &attribute.targets);
        targets.map(move |&index| Self { index, ..self })
    }

    /// The objects in a list, each once.
    pub fn distinct_targets(self, id: &str) -> Vec<Self> {
        let mut seen = HashSet::new();
        self.targets(id).filter(|object| seen.insert(object.index)).collect()
    }

    pub fn target(self, id: &str) -> Option<Self> {
        self.targets(id).next()
    }
}
