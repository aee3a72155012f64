//! Documents as records. Each object is one, and comes after those that it holds.
//!
//! The first record has the table of every class's attributes, so that a file is read by names and without a schema. The last has
//! a checksum of all before it.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::{Base, Reader, Record, Scalar, Type, Writer, records, signature};
use crate::json::canonical;
use crate::schema::{LONGEST_NAME, Shape, ShapeId};
use crate::{Error, Fault, Jsonc, MAX_DEPTH, Schema};

const HEAD: (&str, &[(Type, &str)]) = (
    "Glimt",
    &[
        (Type::One(Base::Text), "stamp"),
        (Type::Many(Base::Text), "classes"),
        (Type::Many(Base::Uint), "attribute counts"),
        (Type::Many(Base::Char), "attribute types"),
        (Type::Many(Base::Text), "attribute names"),
    ],
);
const TAIL: (&str, &[(Type, &str)]) = ("GlimtChecksum", &[(Type::One(Base::Uint), "crc32")]);
/// Every class ends with this. It is a JSON object of the fields that no other attribute would hold exactly.
const REST: (Type, &str) = (Type::Many(Base::Char), "other fields");
/// Bytes before the first record.
const HEADER_LEN: usize = 12;

/// A document from a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    /// Its data.
    pub value: Value,
    /// What its writer had to say of it.
    pub stamp: String,
}

/// Whether a file is one of ours, and not one of SPARK's.
pub fn is_document(bytes: &[u8]) -> bool {
    bytes.starts_with(b"SPK\0") && bytes.get(HEADER_LEN..).is_some_and(|rest| rest.starts_with(b"Glimt\0"))
}

/// The shortest decimal that gives the float.
fn number(float: f32) -> Value {
    match float.fract() == 0.0 && float.abs() < 16_777_216.0 {
        true => (float as i32).into(),
        false => ryu::Buffer::new().format(float).parse::<f64>().map_or(Value::Null, |double| canonical(double.into())),
    }
}

fn value_of(scalar: Scalar) -> Value {
    match scalar {
        Scalar::Char(byte) => byte.into(),
        Scalar::Bool(flag) => flag.into(),
        Scalar::Int(whole) => whole.into(),
        Scalar::Uint(whole) | Scalar::Ref(whole) => whole.into(),
        Scalar::Float(float) => number(float),
        Scalar::Vector(parts) => parts.map(number).into_iter().collect(),
        Scalar::Color([r, g, b, 255]) => format!("#{:06x}", u32::from_be_bytes([0, r, g, b])).into(),
        Scalar::Color(channels) => format!("#{:08x}", u32::from_be_bytes(channels)).into(),
        Scalar::Text(text) => text.into(),
    }
}

/// Nothing unless it would be read back as the same.
fn scalar_of(value: &Value, base: Base) -> Option<Scalar> {
    let float = |value: &Value| value.as_f64().map(|double| double as f32);
    let scalar = match base {
        Base::Bool => Scalar::Bool(value.as_bool()?),
        Base::Int => Scalar::Int(value.as_i64()? as i32),
        Base::Uint => Scalar::Uint(value.as_u64()? as u32),
        Base::Float => Scalar::Float(float(value)?),
        Base::Vector => Scalar::Vector([float(&value[0])?, float(&value[1])?, float(&value[2])?]),
        Base::Color => {
            let digits = format!("{:f<8}", value.as_str()?.strip_prefix('#')?);
            Scalar::Color(u32::from_str_radix(&digits, 16).ok()?.to_be_bytes())
        }
        Base::Text => Scalar::Text(value.as_str().filter(|text| !text.contains('\0'))?.into()),
        Base::Char | Base::Ref => return None,
    };
    (value_of(scalar.clone()) == *value).then_some(scalar)
}

type Attributes<'a> = std::rc::Rc<[(Type, &'a str, ShapeId)]>;

struct Encoder<'a> {
    schema: &'a Schema,
    writer: Writer,
    classes: crate::Table<*const Shape, (String, Attributes<'a>)>,
}

impl<'a> Encoder<'a> {
    /// Writes an object whose shape has fields, and returns the number of its record. `holder` names it if its shape does not.
    fn object(&mut self, id: ShapeId, holder: &str, object: &Value) -> Option<Scalar> {
        let ((name, shape), mut rest) =
            (self.schema.class_of(id, object), object.as_object()?.iter().collect::<Vec<_>>());
        let shape = shape?;
        let new = || {
            let (name, tag) =
                (if name.is_empty() { holder } else { name }, object["type"].as_str().map(|tag| format!(".{tag}")));
            (format!("{name}{}", tag.unwrap_or_default()), self.schema.attributes_of(shape).into())
        };
        let (class, attributes) = self.classes.entry(shape).or_insert_with(new).clone();
        let mut values = Vec::new();
        for &(ty, field, id) in attributes.iter() {
            let place = rest.iter().position(|(name, _)| *name == field);
            values.push(
                place.and_then(|place| {
                    self.attribute((ty, id), field, rest[place].1).inspect(|_| _ = rest.remove(place))
                }),
            );
        }
        let rest: Map<_, _> = rest.into_iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        values.push((!rest.is_empty()).then(|| Value::Object(rest).to_string().bytes().map(Scalar::Char).collect()));
        let all = attributes.iter().map(|&(ty, name, _)| (ty, name)).chain([REST]).zip(&values);
        self.writer.record(&class, &all.map(|((ty, name), values)| (ty, name, values.as_deref())).collect::<Vec<_>>());
        Some(Scalar::Ref(1 + self.writer.count()))
    }

    fn attribute(&mut self, (ty, id): (Type, ShapeId), field: &str, value: &Value) -> Option<Vec<Scalar>> {
        let (id, values) = match ty {
            Type::One(_) => (id, std::slice::from_ref(value)),
            Type::Many(_) => (self.schema.items_of(id, value), &value.as_array()?[..]),
        };
        match ty.base() {
            Base::Ref
                if values.iter().all(|value| value.is_object() && self.schema.class_of(id, value).1.is_some()) =>
            {
                values.iter().map(|value| self.object(id, field, value)).collect()
            }
            base => values.iter().map(|value| scalar_of(value, base)).collect(),
        }
    }
}

fn write_fixed(writer: &mut Writer, (class, attributes): (&str, &[(Type, &str)]), values: &[Vec<Scalar>]) {
    let all = attributes.iter().zip(values).map(|(&(ty, name), values)| (ty, name, Some(&values[..])));
    writer.record(class, &all.collect::<Vec<_>>());
}

/// The file of a document that its schema allows. `class` is what its root is called.
pub fn write_document(schema: &Schema, class: &str, Stored { value, stamp }: Stored) -> Result<Vec<u8>, Error> {
    let value = canonical(value);
    schema.validate(&value)?;
    let mut encoder = Encoder { schema, writer: Writer::default(), classes: Default::default() };
    encoder
        .object(ShapeId::ROOT, class, &value)
        .ok_or_else(|| Error::new(Fault::WrongType, "", "a document is an object"))?;
    let mut head = [vec![Scalar::Text(stamp)], Vec::new(), Vec::new(), Vec::new(), Vec::new()];
    for (class, attributes) in encoder.classes.values() {
        head[1].push(Scalar::Text(class.clone()));
        head[2].push(Scalar::Uint(attributes.len() as u32 + 1));
        for (ty, name) in attributes.iter().map(|&(ty, name, _)| (ty, name)).chain([REST]) {
            head[3].push(Scalar::Char(ty.code()));
            head[4].push(Scalar::Text(name.into()));
        }
    }
    let mut writer = Writer::default();
    write_fixed(&mut writer, HEAD, &head);
    writer.append(encoder.writer);
    write_fixed(&mut writer, TAIL, &[vec![Scalar::Uint(0)]]);
    let mut bytes = writer.finish();
    let (checked, sum) = bytes.split_last_chunk_mut().expect("the checksum is the last value");
    *sum = crc32fast::hash(checked).to_le_bytes();
    crate::text::check_size(&bytes).map(|()| bytes)
}

fn unknown_signature(record: &Record) -> Error {
    let message = format!(
        "the class {:.80?} has the signature {:08x}, which matches no list of attributes",
        record.class, record.signature
    );
    Error::new(Fault::Unsupported, "", format!("{message}, at byte {}", record.offset))
}

fn fixed<'a>(record: Record<'a>, (class, attributes): (&str, &[(Type, &str)])) -> Result<Reader<'a>, Error> {
    let is_known = record.class == class && record.signature == signature(attributes.iter().copied());
    if is_known { Ok(record.body) } else { Err(unknown_signature(&record)) }
}

type Tables<'a> = FxHashMap<(Cow<'a, str>, u32), Vec<(Type, Cow<'a, str>)>>;

fn list<'a, T>(body: &mut Reader<'a>, item: fn(&mut Reader<'a>) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    let len = body.attribute(Type::Many(Base::Char))?.unwrap_or(0);
    (0..len).map(|_| item(body)).collect()
}

fn read_head(record: Record<'_>) -> Result<(String, Tables<'_>), Error> {
    let body = &mut fixed(record, HEAD)?;
    let stamp = if body.flag()? { body.text()?.into() } else { String::new() };
    let (classes, counts) = (list(body, Reader::text)?, list(body, Reader::uint)?);
    let (types, names) =
        (list(body, |body| body.bytes(1).map(|code| Type::from_code(code[0])))?, list(body, Reader::text)?);
    let mut attributes =
        types.into_iter().zip(names).map(|(ty, name)| Some((ty?, name)).filter(|own| own.1.len() <= LONGEST_NAME));
    let mut tables = Tables::default();
    for (class, count) in classes.into_iter().zip(counts) {
        let own: Option<Vec<_>> = (0..count).map(|_| attributes.next().flatten()).collect();
        let own = own.ok_or_else(|| body.error(&format!("the table of the class {class:.80?} is damaged")))?;
        if let Entry::Vacant(entry) = tables.entry((class, signature(own.iter().map(|(ty, name)| (*ty, &**name))))) {
            entry.insert(own);
        }
    }
    Ok((stamp, tables))
}

/// Each record's object and how deep that is, until another takes it. So none is in two places, or in itself.
struct Objects(Vec<Option<(Value, usize)>>);

impl Objects {
    fn value(&mut self, body: &mut Reader, base: Base, depth: &mut usize) -> Result<Value, Error> {
        let number = match body.scalar(base)? {
            Scalar::Ref(number) => number as usize,
            scalar => return Ok(value_of(scalar)),
        };
        let held = self.0.get_mut(number).and_then(Option::take).filter(|held| held.1 < MAX_DEPTH);
        let (value, own) =
            held.ok_or_else(|| body.error("a reference is to no free object, or objects nest too deep"))?;
        *depth = (own + 1).max(*depth);
        Ok(value)
    }

    fn add(&mut self, Record { class, mut body, .. }: Record, attributes: &[(Type, Cow<str>)]) -> Result<(), Error> {
        let (mut fields, mut depth) = (Map::new(), 0);
        for &(ty, ref name) in attributes {
            let Some(len) = body.attribute(ty)? else { continue };
            let value = match ty {
                _ if ty == REST.0 => {
                    let text = String::from_utf8_lossy(body.bytes(len)?);
                    let rest = Jsonc::parse(&text).and_then(|text| text.value());
                    let Ok(Value::Object(rest)) = rest else { return Err(body.error("some fields are damaged")) };
                    fields.extend(rest);
                    continue;
                }
                Type::One(base) => self.value(&mut body, base, &mut depth)?,
                Type::Many(base) => {
                    (0..len).map(|_| self.value(&mut body, base, &mut depth)).collect::<Result<_, _>>()?
                }
            };
            fields.insert(name.as_ref().to_owned(), value);
        }
        self.0.push(Some((Value::Object(fields), depth)));
        body.expect_left(0, &class)
    }
}

/// Reads what [`write_document`] of any release wrote. The data is as yet held to no schema.
pub fn read_document(bytes: &[u8]) -> Result<Stored, Error> {
    let damaged = || Error::new(Fault::Syntax, "", "the file is damaged: it does not match its checksum");
    let mut records = records(bytes)?.peekable();
    let (stamp, tables) = read_head(records.next().ok_or_else(damaged)??)?;
    let mut objects = Objects(vec![None, None]);
    while let Some(record) = records.next() {
        let record = record?;
        if records.peek().is_none() {
            fixed(record, TAIL)?;
        } else {
            let attributes =
                tables.get(&(record.class.clone(), record.signature)).ok_or_else(|| unknown_signature(&record))?;
            objects.add(record, attributes)?;
        }
    }
    let is_whole =
        bytes.split_last_chunk().is_some_and(|(checked, sum)| crc32fast::hash(checked).to_le_bytes() == *sum);
    let (value, _) = objects.0.pop().flatten().filter(|_| is_whole).ok_or_else(damaged)?;
    Ok(Stored { value, stamp })
}
