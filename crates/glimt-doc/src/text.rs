//! Bytes to text, and the limits that every reader shares.

use std::borrow::Cow;

use crate::{Error, Fault, Place};

/// The largest document file.
pub const MAX_BYTES: usize = 16 << 20;

/// How deep lists and objects may nest in a file.
pub const MAX_DEPTH: usize = 256;

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    check_size(bytes).map(|()| decode_any_size(bytes))
}

pub(crate) fn check_size(bytes: &[u8]) -> Result<(), Error> {
    match bytes.len() {
        ..=MAX_BYTES => Ok(()),
        _ => Err(Error::new(Fault::TooLarge, "", format!("the file is larger than {} MiB", MAX_BYTES >> 20))),
    }
}

/// The same for a file that has a limit of its own.
pub fn decode_any_size(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Refuses XML that nests deeper than `most`, before a parser that recurses can overflow the stack.
pub fn check_xml_depth(text: &str, most: usize) -> Result<(), Error> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0usize;
    loop {
        match reader.read_event() {
            Ok(quick_xml::events::Event::Start(_)) => depth += 1,
            Ok(quick_xml::events::Event::End(_)) => depth = depth.saturating_sub(1),
            // The other parser reports these, with better messages.
            Ok(quick_xml::events::Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        if depth > most {
            let place = Place::of(text, reader.buffer_position() as usize);
            return Err(Error::new(Fault::TooLarge, "", format!("elements nest more than {most} deep")).at(place));
        }
    }
}
