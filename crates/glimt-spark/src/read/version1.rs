//! Reads SPK version 1, which names its attributes and their types.

use glimt_doc::Error;
use glimt_doc::spk::{Base, Reader};

use super::renaming::{self, Item};
use super::{MAX_ATTRIBUTES, MAX_OBJECTS};
use crate::objects::{Attribute, Connection, Objects, Record};

const BASES: [Base; 8] =
    [Base::Bool, Base::Char, Base::Int, Base::Uint, Base::Float, Base::Vector, Base::Color, Base::Text];

fn typed_value(objects: &Objects, id: &str, body: &mut Reader) -> Result<Attribute, Error> {
    let offset = body.offset();
    let base = match body.short()? {
        code @ 0..8 => BASES[usize::from(code)],
        8..20 => Base::Ref,
        _ => return Err(body.error("a value is of no known type")),
    };
    let len = match body.short()? {
        shape @ 0..4 => usize::from(shape) + 1,
        4 => body.count()?,
        _ => return Err(body.error("a value is of no known shape")),
    };
    objects.attribute(id, (0..len).map(|_| body.scalar(base)), objects.records.len(), offset)
}

fn structure(objects: &Objects, body: &mut Reader) -> Result<Vec<Item>, Error> {
    let (items, fields) = (body.count()?, body.count()?);
    objects.check_count((items.saturating_mul(fields), MAX_OBJECTS), "values in a structure", body.offset())?;
    let entry = |_| {
        let (field, index) = (body.text()?, body.uint()?);
        Ok((index as usize, typed_value(objects, &field, body)?))
    };
    (0..items * fields).map(entry).collect()
}

fn object(objects: &mut Objects, file: &mut Reader) -> Result<(), Error> {
    let (offset, number, count, mut body) = (file.offset(), file.uint()? as usize, file.count()?, file.stretch()?);
    let index = number.checked_sub(1).filter(|&index| index < objects.records.len());
    let index = index.ok_or_else(|| body.error("a record is of no object"))?;
    objects.check_count((count, MAX_ATTRIBUTES), "attributes in an object", offset)?;
    let (class, mut attributes) = (&objects.records[index].class, Vec::new());
    for _ in 0..count {
        let (offset, id) = (body.offset(), body.text()?);
        match body.flag()? {
            true => attributes.extend(renaming::structure(&id, structure(objects, &mut body)?, offset)),
            false => attributes.push(typed_value(objects, &id, &mut body)?),
        }
    }
    body.expect_left(0, class)?;
    objects.records[index] = renaming::record(class, attributes, offset);
    Ok(())
}

pub(super) fn read(bytes: &[u8]) -> Result<Objects<'static>, Error> {
    let (mut objects, mut file) =
        (Objects { is_of_controller_family: true, ..Objects::default() }, Reader::of_file(bytes)?);
    let (count, connections, len) = (file.count()?, file.count()?, file.uint()?);
    file.expect_left(len, "the file")?;
    objects.check_count((count.max(connections), MAX_OBJECTS), "objects or connections", 0)?;
    for _ in 0..count {
        let offset = file.offset();
        objects.records.push(Record::new(&file.text()?, Vec::new(), offset));
    }
    (0..count).try_for_each(|_| object(&mut objects, &mut file))?;
    for _ in 0..connections {
        let (offset, sender, control, receiver) = (file.offset(), file.uint()?, file.text()?.into(), file.uint()?);
        let (attribute, item, field) = (file.text()?, file.uint()? as usize, file.text()?);
        let [sender, receiver] = [sender, receiver].map(|number| objects.numbered(number, count, offset));
        objects.connect(Connection {
            sender,
            control,
            receiver,
            attribute: attribute.into(),
            item,
            field: field.into(),
            offset,
        });
    }
    file.expect_left(0, "the list of connections").map(|()| objects)
}
