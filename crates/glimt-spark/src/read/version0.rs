//! Reads SPK version 0, in which a class's signature says which layout a record has.

use glimt_doc::{Error, Fault, spk};

use super::MAX_OBJECTS;
use crate::classes;
use crate::objects::{Objects, Record};

pub(super) fn read(bytes: &[u8]) -> Result<Objects<'static>, Error> {
    let (mut objects, records) = (Objects::default(), spk::records(bytes)?);
    let count = records.size_hint().0;
    objects.check_count((count, MAX_OBJECTS), "objects", 0)?;
    for record in records {
        let spk::Record { class, signature, offset, mut body } = record?;
        let mut attributes = Vec::new();
        if let Some(layout) =
            classes::layouts(&class).find(|layout| spk::signature(layout.iter().copied()) == signature)
        {
            for (ty, id) in layout {
                let offset = body.offset();
                if let Some(len) = body.attribute(ty)? {
                    attributes.push(objects.attribute(id, (0..len).map(|_| body.scalar(ty.base())), count, offset)?);
                }
            }
            body.expect_left(0, &class)?;
        } else if classes::layouts(&class).next().is_some() {
            let message = format!("{class}: its signature {signature:08x} is that of no known version of the class");
            return Err(objects.error(Fault::Unsupported, offset, message));
        }
        objects.records.push(Record::new(&class, attributes, offset));
    }
    Ok(objects)
}
