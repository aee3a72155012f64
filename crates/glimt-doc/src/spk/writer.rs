//! Writes files of version 0.

use super::{MAGIC, Scalar, Type, signature};

/// Records, one after another.
#[derive(Debug, Default)]
pub struct Writer {
    bytes: Vec<u8>,
    count: u32,
}

impl Writer {
    fn scalar(&mut self, scalar: &Scalar) {
        match *scalar {
            Scalar::Char(byte) => self.bytes.push(byte),
            Scalar::Bool(flag) => self.bytes.push(flag.into()),
            Scalar::Int(number) => self.bytes.extend(number.to_le_bytes()),
            Scalar::Uint(number) | Scalar::Ref(number) => self.bytes.extend(number.to_le_bytes()),
            Scalar::Float(number) => self.bytes.extend(number.to_le_bytes()),
            Scalar::Vector(parts) => self.bytes.extend(parts.map(f32::to_le_bytes).as_flattened()),
            Scalar::Color(channels) => self.bytes.extend(channels),
            Scalar::Text(ref text) => self.bytes.extend(text.bytes().filter(|&byte| byte != 0).chain([0])),
        }
    }

    /// Adds a record from all its class's attributes, each with its values unless it is absent.
    pub fn record(&mut self, class: &str, attributes: &[(Type, &str, Option<&[Scalar]>)]) {
        self.scalar(&Scalar::Text(class.into()));
        let start = self.bytes.len() + 4;
        self.bytes.resize(start, 0);
        self.scalar(&Scalar::Uint(signature(attributes.iter().map(|&(ty, name, _)| (ty, name)))));
        for &(ty, _, values) in attributes {
            self.bytes.push(values.is_some().into());
            if let (Type::Many(_), Some(values)) = (ty, values) {
                self.scalar(&Scalar::Uint(values.len() as u32));
            }
            values.into_iter().flatten().for_each(|value| self.scalar(value));
        }
        let len = (self.bytes.len() - start) as u32;
        self.bytes[start - 4..start].copy_from_slice(&len.to_le_bytes());
        self.count += 1;
    }

    /// How many records it has.
    pub fn count(&self) -> u32 {
        self.count
    }

    pub(super) fn append(&mut self, other: Self) {
        self.bytes.extend(other.bytes);
        self.count += other.count;
    }

    /// The whole file.
    pub fn finish(self) -> Vec<u8> {
        [MAGIC, &[0], &(self.bytes.len() as u32).to_le_bytes(), &self.count.to_le_bytes(), &self.bytes].concat()
    }
}
