//! Every encoding, read into the objects and attribute names of XML dialect 1.

mod dialect1;
mod dialect2;
mod renaming;
mod version0;
mod version1;

use glimt_doc::spk::{MAGIC, Scalar};
use glimt_doc::{Error, Fault, Place};
use roxmltree::{Document, Node};

use crate::MAX_DEPTH;
use crate::objects::{Attribute, Objects};
use crate::values::spelt;

/// SPARK's classes have at most 24.
const MAX_ATTRIBUTES: usize = 256;
/// Real effects have a few dozen.
const MAX_OBJECTS: usize = 100_000;

pub(crate) fn binary(bytes: &[u8]) -> Result<Objects<'static>, Error> {
    match bytes.get(MAGIC.len()) {
        Some(0) | None => version0::read(bytes),
        Some(1) => version1::read(bytes),
        Some(version) => {
            Err(Error::new(Fault::Unsupported, "", format!("this is SPK version {version}; only 0 and 1 are known")))
        }
    }
}

pub(crate) fn xml(text: &str) -> Result<Objects<'_>, Error> {
    glimt_doc::check_xml_depth(text, MAX_DEPTH)?;
    let document = Document::parse(text).map_err(|error| {
        let place = match error {
            roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => Place::of(text, text.len()),
            _ => Place { line: error.pos().row as usize, column: error.pos().col as usize },
        };
        Error::new(Fault::Syntax, "", error.to_string()).at(place)
    })?;
    let (root, objects) = (document.root_element(), Objects { text: Some(text), ..Objects::default() });
    let refusal = |message: String| Err(objects.error(Fault::Unsupported, root.range().start, message));
    match root.attribute("version").map(str::trim) {
        _ if !root.has_tag_name("SPARK") => refusal("this XML is not a SPARK file".into()),
        None => dialect1::read(root, objects),
        Some("2") => dialect2::read(root, objects),
        Some(version) => refusal(format!("this is SPARK's XML of version {version:.20?}; only 2, or none, is known")),
    }
}

impl Objects<'_> {
    fn check_count(&self, (count, most): (usize, usize), what: &str, offset: usize) -> Result<(), Error> {
        if count > most {
            Err(self.error(Fault::TooLarge, offset, format!("there are more than {most} {what}")))
        } else {
            Ok(())
        }
    }

    /// The index of each definition by its label.
    fn labels<'a>(&self, definitions: &[Node<'a, '_>]) -> Result<std::collections::HashMap<&'a str, usize>, Error> {
        self.check_count((definitions.len(), MAX_OBJECTS), "objects", 0)?;
        let mut labels = std::collections::HashMap::new();
        for (index, node) in definitions.iter().enumerate() {
            if let Some(label) =
                node.attribute("ref").map(str::trim).filter(|label| labels.insert(*label, index).is_some())
            {
                return Err(self.error(
                    Fault::Duplicate,
                    node.range().start,
                    format!("two objects have the label {label:.40?}"),
                ));
            }
        }
        Ok(labels)
    }

    fn warn_of_reference(&self, label: &str, offset: usize) {
        self.warn(Fault::UnknownName, offset, format!("skipped the reference {label:.40?}, which no object has"));
    }

    /// The index of the object that a binary's reference is to, among `count`.
    fn numbered(&self, number: u32, count: usize, offset: usize) -> Option<usize> {
        if number as usize > count {
            self.warn_of_reference(&number.to_string(), offset);
        }
        (number as usize).checked_sub(1).filter(|&index| index < count)
    }

    /// An attribute of a binary with `count` objects.
    fn attribute(
        &self,
        id: &str,
        values: impl Iterator<Item = Result<Scalar, Error>>,
        count: usize,
        offset: usize,
    ) -> Result<Attribute, Error> {
        let mut attribute = Attribute::new(id, String::new(), offset);
        for value in values {
            match value? {
                Scalar::Ref(number) => attribute.targets.extend(self.numbered(number, count, offset)),
                value => attribute.text.extend([if attribute.text.is_empty() { "" } else { ";" }, &spelt(&value)]),
            }
        }
        Ok(attribute)
    }
}
