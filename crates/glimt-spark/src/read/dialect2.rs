//! Reads XML dialect 2.

use std::collections::HashMap;

use glimt_doc::Error;
use roxmltree::Node;

use super::{MAX_ATTRIBUTES, MAX_OBJECTS, renaming};
use crate::objects::{Attribute, Connection, Objects};

struct Reader<'a> {
    objects: &'a Objects<'a>,
    labels: HashMap<&'a str, usize>,
}

fn children<'a, 'b>(node: Node<'a, 'b>, name: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

/// The XML attribute `name`, or the parts of a tuple under that name and a number.
fn parts<'a>(node: Node<'a, '_>, name: &str) -> impl Iterator<Item = &'a str> {
    ["", "1", "2", "3", "4"].into_iter().filter_map(move |part| node.attribute(&*format!("{name}{part}")))
}

impl Reader<'_> {
    fn labelled(&self, node: Node, label: &str) -> Option<usize> {
        let found = self.labels.get(label.trim()).copied();
        if found.is_none() && label.trim() != "0" {
            self.objects.warn_of_reference(label, node.range().start);
        }
        found
    }

    fn value(&self, node: Node) -> Attribute {
        let labels = parts(node, "ref").chain(node.children().filter_map(|child| child.attribute("ref")));
        let text = parts(node, "value").collect::<Vec<_>>().join(";");
        let attribute = Attribute::new(node.attribute("id").unwrap_or_default(), text, node.range().start);
        Attribute { targets: labels.filter_map(|label| self.labelled(node, label)).collect(), ..attribute }
    }

    fn attributes(&self, object: Node) -> Result<Vec<Attribute>, Error> {
        let mut attributes = Vec::new();
        for node in children(object, "attrib") {
            let items = children(node, "item").enumerate();
            let items: Vec<_> = items
                .flat_map(|(index, item)| children(item, "field").map(move |field| (index, self.value(field))))
                .collect();
            match (node.attribute("id"), items.len()) {
                (Some(id @ "graph"), _) | (Some(id), 1..) => {
                    attributes.extend(renaming::structure(id, items, node.range().start))
                }
                _ => attributes.push(self.value(node)),
            }
            self.objects.check_count(
                (attributes.len(), MAX_ATTRIBUTES),
                "attributes in an object",
                object.range().start,
            )?;
        }
        Ok(attributes)
    }

    fn connection(&self, node: Node) -> Connection {
        let text = |name| node.attribute(name).unwrap_or_default().to_owned();
        let [sender, receiver] = ["sender", "receiver"].map(|name| self.labelled(node, &text(name)));
        let (item, offset) = (text("fieldId").trim().parse().unwrap_or(usize::MAX), node.range().start);
        Connection {
            sender,
            control: text("control"),
            receiver,
            attribute: text("attribute"),
            item,
            field: text("field"),
            offset,
        }
    }
}

pub(super) fn read<'a>(root: Node, mut objects: Objects<'a>) -> Result<Objects<'a>, Error> {
    let (links, definitions): (Vec<_>, Vec<_>) =
        root.children().filter(Node::is_element).partition(|node| node.has_tag_name("connect"));
    objects.check_count((links.len(), MAX_OBJECTS), "connections", 0)?;
    let reader = Reader { objects: &objects, labels: objects.labels(&definitions)? };
    let record =
        |&node: &Node| Ok(renaming::record(node.tag_name().name(), reader.attributes(node)?, node.range().start));
    let connections: Vec<_> = links.into_iter().map(|node| reader.connection(node)).collect();
    objects.records = definitions.iter().map(record).collect::<Result<_, Error>>()?;
    objects.is_of_controller_family = true;
    connections.into_iter().for_each(|connection| objects.connect(connection));
    Ok(objects)
}
