//! Keeps a document in step with a server's.
//!
//! The document is the server's as last heard of, with the edits that are still on their way made over it. When another's
//! commit gets in before those, they are taken back and made again after it, in a rehearsal. So listeners only hear what that
//! comes to.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use glimt_doc::{ChangeSet, Document, Error, Fault, Filter, Origin};

use crate::protocol::{Commit, Notice, Peer, Presence, Welcome};
use crate::{Connection, Event, failure};

/// How many of everyone's latest commits are remembered.
const MOST_RECENT: usize = 200;

/// One call of [`Client::sync`] takes in at most this many events.
const MOST_AT_ONCE: usize = 4096;

struct Pending {
    seq: u64,
    sent: ChangeSet,
    /// What it has changed in the document, which is nothing if it no longer fits.
    made: Arc<ChangeSet>,
}

/// What the server has done, that the document has yet to take in.
struct Step {
    set: ChangeSet,
    is_whole: bool,
}

/// Shares a document that its caller owns and edits as usual. Its undo takes back only its own edits.
pub struct Client {
    connection: Connection,
    /// The first, without its changes.
    welcome: Welcome,
    made: Receiver<ChangeSet>,
    pending: VecDeque<Pending>,
    revision: u64,
    peers: BTreeMap<u32, Peer>,
    recent: VecDeque<Commit>,
    trouble: Option<String>,
    end: Option<Error>,
}

impl Client {
    /// Joins a server as the author `name`. The document becomes the server's, whatever it was.
    pub fn join(address: &str, name: &str, document: &mut Document) -> Result<Self, Error> {
        let (connection, welcome) = Connection::open(address, name, None)?;
        Self::new(connection, welcome, document)
    }

    /// The same with a connection that has just been opened without a filter.
    pub fn new(connection: Connection, mut welcome: Welcome, document: &mut Document) -> Result<Self, Error> {
        document.reset(
            &ChangeSet { changes: std::mem::take(&mut welcome.changes), ..ChangeSet::default() },
            Origin::PEER,
        )?;
        document.use_ids(welcome.ids.clone());
        let (sender, made) = mpsc::channel();
        document.listen(Filter::all().not_origin(Origin::PEER), move |heard| _ = sender.send(heard.set.clone()));
        let (peers, revision) = (welcome.peers.drain(..).map(|peer| (peer.client, peer)).collect(), welcome.revision);
        let (pending, recent, trouble, end) = Default::default();
        Ok(Self { connection, welcome, made, pending, revision, peers, recent, trouble, end })
    }

    /// Sends the document's new commits, and takes in the others', after waiting for up to `wait` if there are none. Call it
    /// in each frame. Returns why edits of its own were refused, and so taken back.
    ///
    /// A lost connection is no error, since it comes back by itself. After an error the document is on its own.
    pub fn sync(&mut self, document: &mut Document, wait: Duration) -> Result<Vec<Error>, Error> {
        self.send_new();
        let (mut steps, mut answered, mut refusals) = (Vec::new(), Vec::new(), Vec::new());
        for count in 0..if self.end.is_none() { MOST_AT_ONCE } else { 0 } {
            match self.connection.next(if count == 0 { wait } else { Duration::ZERO }) {
                Some(Event::Notice(notice)) => refusals.extend(self.hear(notice, &mut steps, &mut answered)),
                Some(Event::Lost(why)) => (self.trouble, self.peers) = (Some(why), BTreeMap::new()),
                Some(Event::Ended(why)) => (self.end, self.peers) = (Some(failure(why)), BTreeMap::new()),
                None => break,
            }
        }
        if let Err(error) = self.take_in(document, &steps, &answered) {
            self.end =
                Some(Error { message: format!("the server's document does not fit here: {}", error.message), ..error });
        }
        self.send_new();
        self.end.clone().map_or(Ok(refusals), Err)
    }

    /// `answered` gets the edits that the server has dealt with.
    fn hear(&mut self, notice: Notice, steps: &mut Vec<Step>, answered: &mut Vec<Pending>) -> Option<Error> {
        let mut answer_up_to =
            |seq| answered.extend(std::iter::from_fn(|| self.pending.pop_front_if(|edit| edit.seq <= seq)));
        match notice {
            Notice::Welcome(Welcome { seq, peers, since, revision, changes, .. }) => {
                answer_up_to(seq);
                steps.push(Step { set: ChangeSet { changes, ..ChangeSet::default() }, is_whole: since.is_none() });
                self.peers = peers.into_iter().map(|peer| (peer.client, peer)).collect();
                (self.revision, self.trouble) = (revision, None);
            }
            Notice::Commit(commit) => {
                answer_up_to(if commit.client == self.welcome.client { commit.seq } else { 0 });
                // Mostly an edit comes back just as it was made, with nothing before it.
                if matches!(&answered[..], [only] if steps.is_empty() && only.made.changes == commit.set.changes) {
                    answered.clear();
                } else {
                    steps.push(Step { set: commit.set.clone(), is_whole: false });
                }
                self.revision = commit.set.revision;
                self.recent.truncate(MOST_RECENT - 1);
                self.recent.push_front(commit);
            }
            Notice::Ack { seq, error, .. } => {
                let edit = self.pending.remove(self.pending.binary_search_by_key(&seq, |edit| edit.seq).ok()?)?;
                let refusal = error
                    .map(|why| Error::new(Fault::Unsupported, "", format!("{:?} was refused: {why}", edit.sent.label)));
                answered.push(edit);
                return refusal;
            }
            Notice::Peer(peer) => _ = self.peers.insert(peer.client, peer),
            Notice::Left { client } => _ = self.peers.remove(&client),
            Notice::Error { .. } => {}
        }
        None
    }

    fn send_new(&mut self) {
        for sent in self.made.try_iter() {
            self.pending.push_back(Pending { seq: self.connection.edit(&sent), made: Arc::new(sent.clone()), sent });
        }
    }

    fn take_in(&mut self, document: &mut Document, mut steps: &[Step], answered: &[Pending]) -> Result<(), Error> {
        while let ([Step { set, is_whole: false }, later @ ..], [], true) = (steps, answered, self.pending.is_empty()) {
            document.replay(set, Origin::PEER)?;
            // A listener may have answered it with an edit.
            self.send_new();
            steps = later;
        }
        if steps.is_empty() && answered.is_empty() {
            return Ok(());
        }
        let mut made: Vec<_> = answered.iter().chain(&self.pending).map(|edit| (edit.seq, edit.made.clone())).collect();
        made.sort_by_key(|edit| edit.0);
        let (outcome, net) = document.rehearse(|document| {
            document.replay(&ChangeSet::squash(made.iter().map(|edit| &*edit.1)).inverse(), Origin::PEER)?;
            for Step { set, is_whole } in steps {
                if *is_whole {
                    document.reset(set, Origin::PEER)
                } else {
                    document.replay(set, Origin::PEER).map(drop)
                }?;
            }
            self.pending
                .iter_mut()
                .for_each(|edit| edit.made = document.replay(&edit.sent, Origin::PEER).unwrap_or_default());
            Ok(())
        });
        let (author, label) =
            steps.last().map(|step| (step.set.author.clone(), step.set.label.clone())).unwrap_or_default();
        outcome.and_then(|()| {
            document.replay(&ChangeSet { author, label, ..Arc::unwrap_or_clone(net) }, Origin::PEER).map(drop)
        })
    }

    /// What the server said of itself and of this client.
    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    /// The server's last revision that the document has.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many of the edits that it has sent are not known to be on the server's disk.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// Why it is not connected, if it is not.
    pub fn trouble(&self) -> Option<&str> {
        self.end.as_ref().map(|end| &*end.message).or(self.trouble.as_deref())
    }

    /// The others.
    pub fn peers(&self) -> impl Iterator<Item = &Peer> {
        self.peers.values()
    }

    /// Everyone's latest commits, from the newest.
    pub fn recent(&self) -> impl Iterator<Item = &Commit> {
        self.recent.iter()
    }

    /// Tells the others what this client is looking at.
    pub fn show(&self, presence: Presence) {
        self.connection.show(presence);
    }
}
