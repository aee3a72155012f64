//! The messages, each of which is one JSON object in a text frame.

use std::ops::Range;

use glimt_doc::{Change, ChangeSet, Id, Origin};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_tungstenite::tungstenite::Utf8Bytes;

/// That of the protocol.
pub const VERSION: u32 = 1;

/// Each client has 2 to the power of this many ids for the items that it makes. The server has the first of them.
const ID_BITS: u32 = 28;

pub(crate) const MOST_CLIENTS: u32 = (Id::LIMIT >> ID_BITS) as u32 - 1;

pub(crate) fn ids_of(client: u32) -> Range<u64> {
    u64::from(client) << ID_BITS..(u64::from(client) + 1) << ID_BITS
}

pub(crate) fn to_text(message: &impl Serialize) -> Utf8Bytes {
    serde_json::to_string(message).expect("a message is always JSON").into()
}

/// The part of a document that a client wants to hear of. See [`glimt_doc::Filter`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Interest {
    /// The path of an item, such as `nodes/camp`.
    pub under: String,
    /// Any of these kinds.
    pub kinds: Vec<String>,
    /// Any of these fields.
    pub fields: Vec<String>,
}

/// Where a client left off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resume {
    /// From its welcome.
    pub history: String,
    /// From its welcome.
    pub client: u32,
    /// The last that it has heard of.
    pub revision: u64,
    /// From its welcome. It holds though the path may have changed.
    #[serde(default)]
    pub under: Option<Id>,
}

/// What someone is looking at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presence {
    /// The items that they have selected.
    pub selection: Vec<Id>,
    /// The time in seconds at which they have paused, if they have.
    pub playhead: Option<f64>,
}

/// Someone who is connected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peer {
    /// Their number.
    pub client: u32,
    /// What they call themselves.
    pub name: String,
    /// What they are looking at.
    #[serde(flatten)]
    pub presence: Presence,
}

/// A client's first message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hello {
    /// That of the protocol.
    pub version: u32,
    /// The author of its edits.
    pub name: String,
    /// Without it, everything.
    #[serde(default)]
    pub filter: Option<Interest>,
    /// Without it, it starts afresh.
    #[serde(default)]
    pub resume: Option<Resume>,
}

/// From a client. Its `seq` numbers rise, so that an edit that is sent again is not made twice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "the variants say what their fields are")]
pub enum Request {
    /// Who it is.
    Hello(Hello),
    /// A transaction, as its changes.
    Edit {
        seq: u64,
        #[serde(default)]
        label: String,
        #[serde(default)]
        origin: Origin,
        changes: Vec<Change>,
    },
    /// A transaction that gives a `path` from an `item`, or else from the root, a `value`, or leaves it out.
    Set {
        seq: u64,
        #[serde(default)]
        item: Option<Id>,
        path: String,
        #[serde(default)]
        value: Option<Value>,
    },
    /// What it is looking at.
    Presence(Presence),
}

/// A transaction in the server's order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    /// When the server made it.
    pub time: jiff::Timestamp,
    /// Who sent it, or 0 for the server.
    pub client: u32,
    /// Their number for it.
    pub seq: u64,
    /// What changed.
    #[serde(flatten)]
    pub set: ChangeSet,
}

/// The server's first message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    /// The name of the document's file.
    pub name: String,
    /// The seed that everyone's particles should have.
    pub seed: u32,
    /// What tells this line of revisions from any other.
    pub history: String,
    /// The client's number.
    pub client: u32,
    /// The ids that it may give new items.
    pub ids: Range<u64>,
    /// The last of its edits that has been dealt with.
    pub seq: u64,
    /// The item that its filter is under.
    pub under: Id,
    /// The most bytes in a message.
    pub message_bytes: usize,
    /// The most messages a second.
    pub rate: u32,
    /// The others.
    pub peers: Vec<Peer>,
    /// The revision that `changes` start from. Without it, they start from nothing.
    pub since: Option<u64>,
    /// The revision that they lead to.
    pub revision: u64,
    /// All of those that pass its filter, squashed.
    pub changes: Vec<Change>,
}

/// From the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the variants say what their fields are")]
pub enum Notice {
    /// The answer to a hello.
    Welcome(Welcome),
    /// As much of a commit as passes the client's filter.
    Commit(Commit),
    /// An edit is on disk as of a `revision`, or was refused with an `error`.
    Ack {
        seq: u64,
        revision: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
    /// Someone has come, or looks at something else.
    Peer(Peer),
    /// Someone has gone.
    Left { client: u32 },
    /// Why the server is closing the connection.
    Error { message: String },
}
