//! Reads XML dialect 1.

use std::collections::HashMap;

use glimt_doc::{Error, Fault, Place};

use crate::MAX_DEPTH;
use roxmltree::{Document, Node};

use crate::objects::{Attribute, Objects, Record};

/// SPARK's classes have at most 20.
const MAX_ATTRIBUTES: usize = 256;

pub(crate) fn read(text: &str) -> Result<Objects<'_>, Error> {
    glimt_doc::check_xml_depth(text, MAX_DEPTH)?;
    let document = Document::parse(text).map_err(|error| {
        let place = match error {
            roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => Place::of(text, text.len()),
            _ => Place { line: error.pos().row as usize, column: error.pos().col as usize },
        };
        Error::new(Fault::Syntax, "", error.to_string()).at(place)
    })?;
    let root = document.root_element();
    let mut objects = Objects { text, records: Vec::new(), warnings: Default::default() };
    if !root.has_tag_name("SPARK") {
        return Err(objects.error(Fault::Unsupported, root.range().start, "this XML is not a SPARK file".into()));
    }
    if root.has_attribute("version") {
        let message = "this is SPARK's XML dialect 2, from its controller branch; only dialect 1 can be opened";
        return Err(objects.error(Fault::Unsupported, root.range().start, message.into()));
    }

    // References can point forwards and form cycles, so every object is numbered before any is read.
    let definitions: Vec<_> = root.descendants().filter(|&node| is_definition(node, root)).collect();
    let mut reader = Reader { objects: &objects, by_label: HashMap::new(), by_node: HashMap::new() };
    for (index, node) in definitions.iter().enumerate() {
        reader.by_node.insert(node.id(), index);
        if let Some(label) =
            node.attribute("ref").map(str::trim).filter(|label| reader.by_label.insert(label, index).is_some())
        {
            return Err(objects.error(
                Fault::Duplicate,
                node.range().start,
                format!("two objects have the label {label:.40?}"),
            ));
        }
    }
    objects.records = definitions.iter().map(|&node| reader.record(node)).collect::<Result<_, _>>()?;
    Ok(objects)
}

fn is_definition(node: Node, root: Node) -> bool {
    let placed = node.parent().is_some_and(|parent| parent == root || parent.has_tag_name("attrib"));
    placed && node.is_element() && !node.has_tag_name("attrib") && !node.has_tag_name("Ref")
}

struct Reader<'a> {
    objects: &'a Objects<'a>,
    by_label: HashMap<&'a str, usize>,
    by_node: HashMap<roxmltree::NodeId, usize>,
}

fn own_text<'a>(node: Node<'a, '_>) -> &'a str {
    node.children()
        .filter(Node::is_text)
        .filter_map(|text| text.text())
        .map(str::trim)
        .find(|text| !text.is_empty())
        .unwrap_or("")
}

impl Reader<'_> {
    fn record(&self, node: Node) -> Result<Record, Error> {
        let offset = node.range().start;
        let attributes: Vec<_> =
            node.children().filter(|child| child.has_tag_name("attrib")).map(|child| self.attribute(child)).collect();
        if attributes.len() > MAX_ATTRIBUTES {
            return Err(self.objects.error(
                Fault::TooLarge,
                offset,
                format!("an object has more than {MAX_ATTRIBUTES} attributes"),
            ));
        }
        let named = attributes.iter().find(|attribute| attribute.id == "name").map(|attribute| attribute.text.as_str());
        let name = node.attribute("name").or(named).unwrap_or_default().to_owned();
        Ok(Record { class: node.tag_name().name().to_owned(), name, attributes, offset })
    }

    /// The object that a node's `ref`, or else its text, names.
    fn labelled(&self, node: Node) -> Option<usize> {
        let explicit = node.attribute("ref").map(str::trim);
        let label = explicit.unwrap_or_else(|| own_text(node));
        let found = self.by_label.get(label).copied();
        if found.is_none() && (explicit.is_some() || node.has_tag_name("Ref")) {
            self.objects.warn(
                Fault::UnknownName,
                node.range().start,
                format!("skipped the reference {label:.40?}, which no object has"),
            );
        }
        found
    }

    fn attribute(&self, node: Node) -> Attribute {
        let children = node.children().filter(Node::is_element);
        let held = children.filter_map(|child| self.by_node.get(&child.id()).copied().or_else(|| self.labelled(child)));
        Attribute {
            id: node.attribute("id").unwrap_or_default().to_owned(),
            text: node.attribute("value").unwrap_or_else(|| own_text(node)).to_owned(),
            targets: self.labelled(node).into_iter().chain(held).collect(),
            offset: node.range().start,
            read: false.into(),
        }
    }
}
