//! Reads XML dialect 1.

use std::collections::HashMap;

use glimt_doc::Error;
use roxmltree::Node;

use super::MAX_ATTRIBUTES;
use crate::objects::{Attribute, Objects, Record};

pub(super) fn read<'a>(root: Node, mut objects: Objects<'a>) -> Result<Objects<'a>, Error> {
    // References can point forwards and form cycles, so every object is numbered before any is read.
    let definitions: Vec<_> = root.descendants().filter(|&node| is_definition(node, root)).collect();
    let by_node = definitions.iter().map(Node::id).zip(0..).collect();
    let reader = Reader { objects: &objects, by_label: objects.labels(&definitions)?, by_node };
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
        self.objects.check_count((attributes.len(), MAX_ATTRIBUTES), "attributes in an object", offset)?;
        let record = Record::new(node.tag_name().name(), attributes, offset);
        Ok(Record { name: node.attribute("name").map_or(record.name, String::from), ..record })
    }

    /// The object that a node's `ref`, or else its text, names.
    fn labelled(&self, node: Node) -> Option<usize> {
        let explicit = node.attribute("ref").map(str::trim);
        let label = explicit.unwrap_or_else(|| own_text(node));
        let found = self.by_label.get(label).copied();
        if found.is_none() && (explicit.is_some() || node.has_tag_name("Ref")) {
            self.objects.warn_of_reference(label, node.range().start);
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
