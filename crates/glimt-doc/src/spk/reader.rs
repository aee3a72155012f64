//! Reads bytes whose counts and lengths cannot be trusted.

use std::borrow::Cow;

use super::{Base, MAGIC, Scalar, Type};
use crate::{Error, Fault};

/// A stretch of a file.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    offset: usize,
}

/// One object of a file of version 0.
#[derive(Clone, Debug)]
pub struct Record<'a> {
    /// Its class.
    pub class: Cow<'a, str>,
    /// That of the attributes that the class had.
    pub signature: u32,
    /// Where it starts in the file.
    pub offset: usize,
    /// Its attributes.
    pub body: Reader<'a>,
}

impl<'a> Reader<'a> {
    /// All that follows the magic and the version, unless the file is too large.
    pub fn of_file(bytes: &'a [u8]) -> Result<Self, Error> {
        crate::text::check_size(bytes)?;
        let mut reader = Self { rest: bytes, offset: 0 };
        reader.bytes(MAGIC.len() + 1).map(|_| reader)
    }

    /// Where it is in the file.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// A fault of the bytes here.
    pub fn error(&self, message: &str) -> Error {
        Error::new(Fault::Syntax, "", format!("{message}, at byte {}", self.offset))
    }

    fn cut_off(&self) -> Error {
        self.error("the file is cut off or damaged")
    }

    /// Refuses any other number of bytes left.
    pub fn expect_left(&self, len: u32, what: &str) -> Result<(), Error> {
        match self.rest.len().cmp(&(len as usize)) {
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Less => Err(self.cut_off()),
            std::cmp::Ordering::Greater => Err(self.error(&format!("{what:.80} does not end where it says"))),
        }
    }

    /// So many bytes.
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8], Error> {
        let bytes = self.rest.split_off(..len).ok_or_else(|| self.cut_off())?;
        self.offset += len;
        Ok(bytes)
    }

    /// A length, and a reader of that many bytes.
    pub fn stretch(&mut self) -> Result<Self, Error> {
        let len = self.uint()?;
        Ok(Self { offset: self.offset, rest: self.bytes(len as usize)? })
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        self.bytes(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    /// One byte, of which any but 0 is true.
    pub fn flag(&mut self) -> Result<bool, Error> {
        self.array().map(|[byte]| byte != 0)
    }

    /// Two bytes.
    pub fn short(&mut self) -> Result<u16, Error> {
        self.array().map(u16::from_le_bytes)
    }

    /// Four.
    pub fn uint(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_le_bytes)
    }

    /// A count of things that follow, which each take at least a byte.
    pub fn count(&mut self) -> Result<usize, Error> {
        Some(self.uint()? as usize).filter(|&count| count <= self.rest.len()).ok_or_else(|| self.cut_off())
    }

    /// Text up to a zero byte.
    pub fn text(&mut self) -> Result<Cow<'a, str>, Error> {
        let len = self.rest.iter().position(|&byte| byte == 0).ok_or_else(|| self.cut_off())?;
        self.bytes(len + 1).map(|bytes| String::from_utf8_lossy(&bytes[..len]))
    }

    /// One value.
    pub fn scalar(&mut self, base: Base) -> Result<Scalar, Error> {
        let mut float = || self.uint().map(f32::from_bits);
        Ok(match base {
            Base::Float => Scalar::Float(float()?),
            Base::Vector => Scalar::Vector([float()?, float()?, float()?]),
            Base::Char => Scalar::Char(self.array::<1>()?[0]),
            Base::Bool => Scalar::Bool(self.flag()?),
            Base::Int => Scalar::Int(self.uint()? as i32),
            Base::Uint => Scalar::Uint(self.uint()?),
            Base::Color => Scalar::Color(self.array()?),
            Base::Text => Scalar::Text(self.text()?.into()),
            Base::Ref => Scalar::Ref(self.uint()?),
        })
    }

    /// The start of an attribute: how many values follow, unless it is absent.
    pub fn attribute(&mut self, ty: Type) -> Result<Option<usize>, Error> {
        self.flag()?.then(|| if let Type::Many(_) = ty { self.count() } else { Ok(1) }).transpose()
    }
}

/// The records of a file of version 0, one at a time.
pub fn records(bytes: &[u8]) -> Result<impl Iterator<Item = Result<Record<'_>, Error>>, Error> {
    let mut file = Reader::of_file(bytes)?;
    let (len, count) = (file.uint()?, file.count()?);
    file.expect_left(len, "the file")?;
    Ok((1..=count).map(move |number| {
        let (offset, class, mut body) = (file.offset, file.text()?, file.stretch()?);
        if number == count {
            file.expect_left(0, "the list of objects")?;
        }
        Ok(Record { class, signature: body.uint()?, offset, body })
    }))
}
