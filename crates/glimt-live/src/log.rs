//! The file of a [`Journal`](crate::Journal). Each line is a CRC-32 in hexadecimal, a space and the JSON that it is of.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use glimt_doc::{Error, Fault, Place};
use serde::{Deserialize, Serialize};

use crate::failure;
use crate::protocol::Commit;

/// That of the format.
pub const VERSION: u32 = 1;

/// One line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the variants say what their fields are")]
pub enum Record {
    /// The first, with the format's `version` and a random name for the `history`.
    Start { version: u32, history: String },
    /// A transaction. Revision 0 makes the document as it first was.
    Commit(Commit),
    /// A `client` number was given out.
    Join { client: u32, name: String },
}

impl Record {
    pub(crate) fn to_line(&self) -> String {
        let json = serde_json::to_string(self).expect("a record is always JSON");
        format!("{:08x} {json}\n", crc32fast::hash(json.as_bytes()))
    }
}

/// The JSON of a line that is whole.
fn content(line: &[u8]) -> Option<&[u8]> {
    let (sum, json) = line.strip_suffix(b"\n")?.trim_ascii_end().split_at_checked(9)?;
    (sum == format!("{:08x} ", crc32fast::hash(json)).as_bytes()).then_some(json)
}

/// The records of a log, in order. One that was cut off at the end is left out, since nobody was told of it.
pub struct Reader {
    path: PathBuf,
    file: BufReader<File>,
    lines: usize,
    /// The bytes of the records so far.
    pub(crate) whole: u64,
}

impl Reader {
    /// Opens that of a journal's folder. A server may be writing to it.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = path_in(folder);
        let file = File::open(&path).map_err(|error| failure(error).in_file(path.display()))?;
        Ok(Self { path, file: BufReader::with_capacity(1 << 16, file), lines: 0, whole: 0 })
    }

    fn line(&mut self) -> Result<Vec<u8>, Error> {
        let mut line = Vec::new();
        self.file.read_until(b'\n', &mut line).map_err(failure).map(|_| line)
    }

    fn read(&mut self) -> Result<Option<Record>, Error> {
        let line = self.line()?;
        self.lines += 1;
        let Some(json) = content(&line) else {
            // Without its end, it may be one that is being written just now.
            let is_last = !line.ends_with(b"\n") || self.line()?.is_empty();
            let message = "this record is damaged, and others follow it. Move the folder away to start a new history";
            return if is_last { Ok(None) } else { Err(Error::new(Fault::Syntax, "", message)) };
        };
        self.whole += line.len() as u64;
        match serde_json::from_slice(json).map_err(|error| Error::new(Fault::Syntax, "", error.to_string()))? {
            Record::Start { version, .. } if version > VERSION => Err(Error::new(
                Fault::Unsupported,
                "",
                format!("the log is of version {version}, and this Glimt reads up to {VERSION}"),
            )),
            record => Ok(Some(record)),
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read()
            .map_err(|error| error.at(Place { line: self.lines, column: 1 }).in_file(self.path.display()))
            .transpose()
    }
}

pub(crate) fn path_in(folder: &Path) -> PathBuf {
    folder.join("changes.log")
}
