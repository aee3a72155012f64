//! Bytes to text, and the limits that every reader shares.

use std::borrow::Cow;

use crate::{Error, Fault};

/// The largest document file.
pub const MAX_BYTES: usize = 16 << 20;

/// How deep lists and objects may nest in a file.
pub const MAX_DEPTH: usize = 256;

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::new(Fault::TooLarge, "", format!("the file is larger than {} MiB", MAX_BYTES >> 20)));
    }
    Ok(decode_any_size(bytes))
}

/// The same for a file that has a limit of its own.
pub fn decode_any_size(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
