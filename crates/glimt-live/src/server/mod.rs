//! Orders and validates the transactions of a document's clients.

mod gate;
mod socket;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use glimt_doc::{Change, ChangeSet, Document, Error, Fault, Filter, Id, ListenerId, Transaction};

use crate::protocol::{Commit, Hello, Interest, Notice, Peer, Request, VERSION, Welcome, ids_of, to_text};
use crate::{Journal, Limits, Task, failure, random_name};
use gate::Gate;
use socket::{Arrival, Outlet};

/// The most characters of a name or a label, and the most kinds or fields in a filter.
const LONGEST_TEXT: usize = 200;
const MOST_SELECTED: usize = 10_000;
const SHORTEST_TOKEN: usize = 32;

/// One call of [`Server::serve`] goes on for about this long, however busy its clients are.
const LONGEST_TURN: Duration = Duration::from_millis(10);

/// How a [`Server`] runs.
#[derive(Clone, Debug)]
pub struct ServerSettings {
    /// By default a free port that only this computer can reach.
    pub listen: SocketAddr,
    /// The secret that ends its address: 32 or more letters, digits, `-` and `_`. By default it is random.
    pub token: Option<String>,
    /// The web pages that may connect, such as `https://example.com`. By default none may.
    pub origins: Vec<String>,
    /// The name of the document's file.
    pub name: String,
    /// The seed that everyone's particles should have.
    pub seed: u32,
    /// What it allows.
    pub limits: Limits,
}

impl Default for ServerSettings {
    fn default() -> Self {
        let (token, origins, name, seed, limits) = Default::default();
        Self { listen: (Ipv4Addr::LOCALHOST, 0).into(), token, origins, name, seed, limits }
    }
}

struct Member {
    peer: Peer,
    outlet: Outlet,
    /// One that has none hears everything.
    listener: Option<ListenerId>,
}

/// A commit, for the connection whose filter has narrowed it or else for all that have none.
type Heard = (Option<u64>, Commit);

/// Shares a document that its caller owns. Whatever the caller commits is shared too.
pub struct Server {
    address: String,
    settings: ServerSettings,
    journal: Journal,
    members: BTreeMap<u64, Member>,
    arrivals: Receiver<Arrival>,
    heard: (Sender<Heard>, Receiver<Heard>),
    _sockets: Task,
}

fn cut_short(text: &str) -> String {
    text.chars().take(LONGEST_TEXT).collect()
}

impl Server {
    /// Starts to listen. The journal must be that of the document.
    pub fn start(document: &mut Document, journal: Journal, settings: ServerSettings) -> Result<Self, Error> {
        let token = settings.token.clone().map_or_else(random_name, Ok)?;
        if token.len() < SHORTEST_TOKEN
            || !token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            let message = format!("a token must be {SHORTEST_TOKEN} or more letters, digits, - and _");
            return Err(Error::new(Fault::OutOfRange, "", message));
        }
        let cannot_listen = |error| failure(format!("cannot listen on {}: {error}", settings.listen));
        let listener = TcpListener::bind(settings.listen).map_err(cannot_listen)?;
        let mut bound = listener.set_nonblocking(true).and_then(|()| listener.local_addr()).map_err(cannot_listen)?;
        if bound.ip().is_unspecified() {
            bound.set_ip(if bound.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let (address, (sender, arrivals)) = (format!("ws://{bound}/{token}"), mpsc::channel());
        let sockets = socket::accept(listener, Gate::new(token, &settings.origins, bound), (sender, settings.limits));
        let (members, heard, _sockets) = (BTreeMap::new(), mpsc::channel(), Task::spawn("glimt server", sockets)?);
        let server = Self { address, settings, journal, members, arrivals, heard, _sockets };
        server.listen(document, Filter::all(), None);
        Ok(server)
    }

    /// What clients join by. It holds the token, so it is a secret.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Those who are connected.
    pub fn peers(&self) -> impl Iterator<Item = &Peer> {
        self.members.values().map(|member| &member.peer)
    }

    /// Deals with what clients have sent, after waiting for up to `wait` if that is nothing. It fails only if the log does.
    pub fn serve(&mut self, document: &mut Document, wait: Duration) -> Result<(), Error> {
        self.tell_commits();
        let (mut next, start) = (self.arrivals.recv_timeout(wait).ok(), Instant::now());
        while let Some(arrival) = next {
            match arrival {
                Arrival::Request(outlet, request, _room) => {
                    self.answer(document, &outlet, request).unwrap_or_else(|why| {
                        outlet.refuse(why);
                        self.part(document, outlet.connection);
                    });
                }
                Arrival::Gone(connection) => self.part(document, connection),
            }
            next = (start.elapsed() < LONGEST_TURN).then(|| self.arrivals.try_recv().ok()).flatten();
        }
        self.journal.check()
    }

    /// The journal has heard each commit just before.
    fn listen(&self, document: &mut Document, filter: Filter, connection: Option<u64>) -> ListenerId {
        let (latest, sender) = (self.journal.latest(), self.heard.0.clone());
        document.listen(filter, move |heard| {
            latest(heard.set).into_iter().for_each(|commit| _ = sender.send((connection, commit)));
        })
    }

    /// Nobody is told of anything before all that went before it is on disk.
    fn tell(&self, notice: &Notice, to: impl Fn(&Member) -> bool) {
        let outlets: Vec<_> =
            self.members.values().filter(|member| to(member)).map(|member| member.outlet.clone()).collect();
        if !outlets.is_empty() {
            let text = to_text(notice);
            self.journal.then(move || outlets.iter().for_each(|outlet| outlet.send(text.clone())));
        }
    }

    fn tell_commits(&self) {
        for (connection, commit) in self.heard.1.try_iter() {
            self.tell(&Notice::Commit(commit), |member| {
                member.listener.map(|_| member.outlet.connection) == connection
            });
        }
    }

    fn part(&mut self, document: &mut Document, connection: u64) {
        if let Some(Member { peer, listener, .. }) = self.members.remove(&connection) {
            listener.into_iter().for_each(|listener| document.stop_listening(listener));
            self.tell(&Notice::Left { client: peer.client }, |_| true);
        }
    }

    /// An error ends the connection.
    fn answer(&mut self, document: &mut Document, outlet: &Outlet, request: Request) -> Result<(), String> {
        let member = self.members.get_mut(&outlet.connection);
        match (request, member) {
            (Request::Hello(hello), None) if !outlet.is_closed() => return self.welcome(document, outlet, hello),
            (Request::Hello(_), _) | (_, None) => {
                return Err("the first message, and only that, must be a hello".into());
            }
            (Request::Presence(presence), _) if presence.selection.len() > MOST_SELECTED => {
                return Err(format!("a selection may have at most {MOST_SELECTED} items"));
            }
            (Request::Presence(presence), Some(member)) => {
                member.peer.presence = presence;
                let notice = Notice::Peer(member.peer.clone());
                self.tell(&notice, |member| member.outlet.connection != outlet.connection);
            }
            (Request::Edit { seq, label, origin, changes }, _) => {
                let given_out = ids_of(self.journal.state().seqs.len() as u32).end;
                self.edit(document, (outlet.connection, seq), &label, |edit| {
                    edit.origin.0 = cut_short(&origin.0).into();
                    match changes
                        .iter()
                        .any(|change| matches!(change, Change::Insert { item, .. } if item.0 >= given_out))
                    {
                        true => {
                            Err(Error::new(Fault::OutOfRange, "", "a new item must have one of the client's own ids"))
                        }
                        false => edit.apply(&ChangeSet { changes, ..ChangeSet::default() }),
                    }
                });
            }
            (Request::Set { seq, item, path, value }, _) => {
                self.edit(document, (outlet.connection, seq), &format!("Set {path}"), |edit| {
                    match (value, edit.locate(item.unwrap_or(Id::ROOT), &path)) {
                        (Some(value), (item, field)) => edit.set(item, field, value),
                        (None, (item, "")) => edit.remove(item),
                        (None, (item, field)) => edit.unset(item, field),
                    }
                });
            }
        }
        Ok(())
    }

    fn edit(
        &self,
        document: &mut Document,
        (connection, seq): (u64, u64),
        label: &str,
        edit: impl FnOnce(&mut Transaction) -> Result<(), Error>,
    ) {
        let Peer { client, name, .. } = &self.members[&connection].peer;
        let last = self.journal.state().seqs[client];
        let outcome = if seq > last {
            self.journal.state().sender = (*client, seq);
            let outcome = document.edit(cut_short(label), |transaction| {
                (transaction.author, transaction.undoable) = (name.clone(), false);
                edit(transaction)
            });
            let mut state = self.journal.state();
            (state.sender, _) = ((0, 0), state.seqs.insert(*client, seq));
            outcome.map_err(|error| error.to_string())
        } else {
            Err(format!("seq must rise, and {last} has been dealt with"))
        };
        self.tell_commits();
        let ack = Notice::Ack { seq, revision: self.journal.revision(), error: outcome.err() };
        self.tell(&ack, |member| member.outlet.connection == connection);
    }

    fn welcome(&mut self, document: &mut Document, outlet: &Outlet, hello: Hello) -> Result<(), String> {
        let (Hello { version, name, filter, resume }, revision) = (hello, self.journal.revision());
        if version != VERSION {
            return Err(format!("the client speaks version {version} of the protocol, and the server {VERSION}"));
        }
        let Interest { under, kinds, fields } = filter.clone().unwrap_or_default();
        if [&kinds, &fields].iter().any(|texts| texts.len() > LONGEST_TEXT) {
            return Err(format!("a filter may have at most {LONGEST_TEXT} kinds and as many fields"));
        }
        let found = resume.as_ref().and_then(|resume| resume.under).or_else(|| document.find(&under));
        let under = found.ok_or_else(|| format!("there is no item at {under:.200?}"))?;
        let narrow = fields.iter().fold(kinds.iter().fold(Filter::all().under(under), Filter::kind), Filter::field);

        let (name, history) = (cut_short(&name), self.journal.state().history.clone());
        let client = match &resume {
            Some(resume) => Some(resume.client)
                .filter(|client| {
                    resume.history == history
                        && resume.revision <= revision
                        && self.journal.state().seqs.contains_key(client)
                })
                .ok_or("the server has another history than the one that the client left; join afresh")?,
            None => self.journal.new_client(&name).ok_or("this history has had too many clients; start a new one")?,
        };
        if let Some(earlier) = self.members.values().find(|member| member.peer.client == client) {
            earlier.outlet.refuse("the client has connected again");
            self.part(document, earlier.outlet.connection);
        }

        let missed = resume.and_then(|resume| Some((resume.revision, self.journal.since(resume.revision)?)));
        let (since, changes) = match missed {
            Some((since, set)) if filter.is_none() => (Some(since), set.changes),
            Some((since, set)) => (
                Some(since),
                document.heard_of(&set, narrow.clone()).map_err(|error| error.to_string())?.changes.clone(),
            ),
            None => (None, document.snapshot(&narrow).changes),
        };
        let welcome = Welcome {
            name: self.settings.name.clone(),
            seed: self.settings.seed,
            history,
            client,
            ids: ids_of(client),
            seq: self.journal.state().seqs[&client],
            under,
            message_bytes: self.settings.limits.message_bytes,
            rate: self.settings.limits.rate,
            peers: self.peers().cloned().collect(),
            since,
            revision,
            changes,
        };
        let peer = Peer { client, name, presence: Default::default() };
        self.tell(&Notice::Peer(peer.clone()), |_| true);
        let listener = filter.map(|_| self.listen(document, narrow, Some(outlet.connection)));
        self.members.insert(outlet.connection, Member { peer, outlet: outlet.clone(), listener });
        self.tell(&Notice::Welcome(welcome), |member| member.peer.client == client);
        Ok(())
    }
}
