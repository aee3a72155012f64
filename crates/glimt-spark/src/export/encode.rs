//! Objects as the bytes of a file.

use glimt_doc::spk::{Scalar, Type, Writer};
use quick_xml::escape::escape;

use super::Object;
use crate::classes;
use crate::values::spelt;

impl Object {
    /// Every attribute of its class, with its values if it has any.
    fn listed(&self) -> Vec<(Type, &'static str, Option<&[Scalar]>)> {
        let values = |id: &str| self.attributes.iter().rfind(|own| own.0 == id).map(|own| &own.1[..]);
        classes::late(&self.class).into_iter().map(|(ty, id)| (ty, id, values(id))).collect()
    }
}

pub(super) fn binary(objects: &[Object]) -> Vec<u8> {
    let mut writer = Writer::default();
    objects.iter().for_each(|object| writer.record(&object.class, &object.listed()));
    writer.finish()
}

/// XML cannot hold most control characters, even as entities.
fn text(value: &Scalar) -> String {
    escape(spelt(value).replace(char::is_control, " ")).into()
}

fn attribute(ty: Type, id: &str, values: &[Scalar]) -> String {
    let texts = || values.iter().map(text);
    match (ty, values) {
        (Type::One(_), [Scalar::Ref(number)]) => format!("\t\t<attrib id=\"{id}\" ref=\"{number}\" />\n"),
        (_, [Scalar::Ref(_), ..]) => {
            let members: String = texts().map(|number| format!("\t\t\t<Ref ref=\"{number}\" />\n")).collect();
            format!("\t\t<attrib id=\"{id}\">\n{members}\t\t</attrib>\n")
        }
        _ => format!("\t\t<attrib id=\"{id}\" value=\"{}\" />\n", texts().collect::<Vec<_>>().join(";")),
    }
}

pub(super) fn xml(objects: &[Object]) -> String {
    let element = |(object, number): (&Object, u32)| {
        let (mut name, mut attributes) = (String::new(), String::new());
        for (ty, id, values) in object.listed() {
            match (id, values) {
                ("name", Some([given])) => name = format!(" name=\"{}\"", text(given)),
                (_, Some(values)) => attributes += &attribute(ty, id, values),
                _ => {}
            }
        }
        format!("\t<{0}{name} ref=\"{number}\">\n{attributes}\t</{0}>\n", object.class)
    };
    format!("<?xml version=\"1.0\"?>\n<SPARK>\n{}</SPARK>\n", objects.iter().zip(1..).map(element).collect::<String>())
}
