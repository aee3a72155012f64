//! A client's connection, which comes back by itself and sends each edit until the server has dealt with it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use glimt_doc::{ChangeSet, Error};
use serde_json::Value;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::{self, Message, Utf8Bytes};

use crate::limits::{Pace, count_of};
use crate::protocol::{Hello, Interest, Notice, Presence, Request, Resume, VERSION, Welcome, to_text};
use crate::{Task, failure};

/// How long connecting may take, and how long a server may be silent.
const PATIENCE: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(60)];

/// The pauses between tries to connect again double from the first to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(10), Duration::from_secs(2)];

/// How far ahead of the server's rate it sends.
const BURST: Duration = Duration::from_millis(250);

const LARGEST_NOTICE: usize = 512 << 20;

/// The socket is not read while this many events wait to be taken. The server then drops it, and it resumes later.
const MOST_WAITING: u32 = 16_384;

/// What happens on a [`Connection`].
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A message has come. After a lost connection, the first is another welcome.
    Notice(Notice),
    /// It is lost, and is being tried again.
    Lost(String),
    /// It is over for good.
    Ended(String),
}

#[derive(Default)]
struct State {
    /// The edits that the server has not dealt with, by their rising numbers.
    unanswered: VecDeque<(u64, Utf8Bytes)>,
    presence: Presence,
    resume: Option<Resume>,
}

struct Shared {
    state: Mutex<State>,
    news: Notify,
    events: mpsc::Sender<(Event, Option<OwnedSemaphorePermit>)>,
    room: Arc<Semaphore>,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes the next notice and passes it on. Returns the rate of a welcome.
    async fn receive(
        &self,
        stream: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin),
    ) -> Result<Option<u32>, Event> {
        let mut complaint = "the server has closed the connection".to_owned();
        loop {
            let text = match timeout(PATIENCE[1], stream.next()).await {
                Ok(Some(Ok(Message::Text(text)))) => text,
                Ok(Some(Ok(Message::Close(Some(frame)))))
                    if matches!(frame.code, CloseCode::Policy | CloseCode::Size) =>
                {
                    return Err(Event::Ended(complaint));
                }
                Ok(Some(Ok(Message::Close(_)) | Err(_)) | None) => return Err(Event::Lost(complaint)),
                Ok(Some(Ok(_))) => continue,
                Err(_) => return Err(Event::Lost("the server is silent".into())),
            };
            let room = self.room.clone().acquire_many_owned(count_of(text.len()).min(MOST_WAITING)).await.ok();
            match serde_json::from_str(&text) {
                Ok(Notice::Error { message }) => complaint = message,
                Ok(notice) => {
                    let rate = self.note(&notice);
                    _ = self.events.send((Event::Notice(notice), room));
                    return Ok(rate);
                }
                Err(error) => {
                    return Err(Event::Ended(format!("cannot read the server's message: {:.400}", error.to_string())));
                }
            }
        }
    }

    fn note(&self, notice: &Notice) -> Option<u32> {
        let mut state = self.state();
        let (revision, answered, rate) = match notice {
            Notice::Welcome(Welcome { history, client, revision, under, seq, rate, .. }) => {
                state.resume = Some(Resume {
                    history: history.clone(),
                    client: *client,
                    revision: *revision,
                    under: Some(*under),
                });
                (*revision, *seq, Some(*rate))
            }
            Notice::Commit(commit) => (commit.set.revision, 0, None),
            Notice::Ack { seq, revision, .. } => (*revision, *seq, None),
            _ => return None,
        };
        state.resume.iter_mut().for_each(|resume| resume.revision = revision);
        while state.unanswered.pop_front_if(|edit| edit.0 <= answered).is_some() {}
        rate
    }

    async fn send_all(&self, sink: &mut (impl Sink<Message> + Unpin), rate: u32) -> Option<()> {
        let (mut pace, mut sent, mut shown) = (Pace::new(rate), 0, Presence::default());
        loop {
            let next = {
                let State { unanswered, presence, .. } = &*self.state();
                match unanswered.get(unanswered.partition_point(|edit| edit.0 <= sent)) {
                    Some((seq, text)) => {
                        sent = *seq;
                        Some(text.clone())
                    }
                    None if *presence != shown => {
                        shown = presence.clone();
                        Some(to_text(&Request::Presence(shown.clone())))
                    }
                    None => None,
                }
            };
            let Some(text) = next else {
                sink.flush().await.ok()?;
                self.news.notified().await;
                continue;
            };
            if let Some(early) = pace.count(text.len()).checked_sub(BURST) {
                sink.flush().await.ok()?;
                sleep(early).await;
            }
            sink.feed(Message::Text(text)).await.ok()?;
        }
    }

    /// Runs one connection to its end, and notes whether it was welcomed.
    async fn converse(
        &self,
        address: &str,
        hello: Hello,
        was_welcomed: &mut bool,
    ) -> Result<std::convert::Infallible, Event> {
        let size = Some(LARGEST_NOTICE);
        let config = WebSocketConfig::default().max_message_size(size).max_frame_size(size).read_buffer_size(16 << 10);
        let socket =
            match timeout(PATIENCE[0], tokio_tungstenite::connect_async_with_config(address, Some(config), true)).await
            {
                Ok(Ok((socket, _))) => socket,
                Ok(Err(tungstenite::Error::Http(response))) if response.status() == 401 => {
                    return Err(Event::Ended("the address has the wrong token".into()));
                }
                Ok(Err(error)) => return Err(Event::Lost(error.to_string())),
                Err(_) => return Err(Event::Lost("the server does not answer".into())),
            };
        let (mut sink, mut stream) = socket.split();
        sink.send(Message::Text(to_text(&Request::Hello(hello))))
            .await
            .map_err(|error| Event::Lost(error.to_string()))?;
        let rate =
            self.receive(&mut stream).await?.ok_or_else(|| Event::Ended("the server has sent no welcome".into()))?;
        *was_welcomed = true;
        // A failure to send shows in reading too, and there with its reason.
        let send = async {
            self.send_all(&mut sink, rate).await;
            std::future::pending().await
        };
        let receive = async {
            loop {
                self.receive(&mut stream).await?;
            }
        };
        tokio::select! { end = receive => end, end = send => end }
    }

    async fn run(self: Arc<Self>, address: String, hello: Hello) {
        let mut pause = PAUSES[0];
        loop {
            let (resume, mut was_welcomed) = (self.state().resume.clone(), false);
            let Err(event) = self.converse(&address, Hello { resume, ..hello.clone() }, &mut was_welcomed).await;
            let is_over = matches!(event, Event::Ended(_)) || self.state().resume.is_none();
            if is_over || was_welcomed {
                _ = self.events.send((event, None));
            }
            if is_over {
                return;
            }
            pause = if was_welcomed { PAUSES[0] } else { (2 * pause).min(PAUSES[1]) };
            sleep(pause).await;
        }
    }
}

/// The messages to and from a server, with no document of its own. Nothing but [`Self::open`] and [`Self::next`] waits.
pub struct Connection {
    shared: Arc<Shared>,
    events: mpsc::Receiver<(Event, Option<OwnedSemaphorePermit>)>,
    seq: u64,
    most_bytes: usize,
    _socket: Task,
}

impl Connection {
    /// Connects to the address that a server has given, as the author `name`.
    pub fn open(address: &str, name: &str, filter: Option<Interest>) -> Result<(Self, Welcome), Error> {
        let ((sender, events), room) = (mpsc::channel(), Arc::new(Semaphore::new(MOST_WAITING as usize)));
        let shared = Arc::new(Shared { state: Mutex::default(), news: Notify::new(), events: sender, room });
        let hello = Hello { version: VERSION, name: name.into(), filter, resume: None };
        let _socket = Task::spawn("glimt client", shared.clone().run(address.trim().into(), hello))?;
        let why = match events.recv().map_err(failure)?.0 {
            Event::Notice(Notice::Welcome(welcome)) => {
                return Ok((Self { shared, events, seq: 0, most_bytes: welcome.message_bytes, _socket }, welcome));
            }
            Event::Lost(why) | Event::Ended(why) => why,
            Event::Notice(_) => "the server has sent no welcome".into(),
        };
        // The token stays out of messages.
        Err(failure(format!("cannot join {}: {why}", address.split_inclusive('/').take(3).collect::<String>())))
    }

    /// The next event, if there is one within `wait`.
    pub fn next(&mut self, wait: Duration) -> Option<Event> {
        Some(self.events.recv_timeout(wait).ok()?.0)
    }

    /// Sends a transaction, and returns the number that its ack will have.
    pub fn edit(&mut self, set: &ChangeSet) -> u64 {
        self.send(|seq| Request::Edit {
            seq,
            label: set.label.clone(),
            origin: set.origin.clone(),
            changes: set.changes.clone(),
        })
    }

    /// The same for one that gives a path from the root a value.
    pub fn set(&mut self, path: &str, value: Value) -> u64 {
        self.send(|seq| Request::Set { seq, item: None, path: path.into(), value: Some(value) })
    }

    fn send(&mut self, request: impl FnOnce(u64) -> Request) -> u64 {
        self.seq += 1;
        let text = to_text(&request(self.seq));
        if text.len() > self.most_bytes {
            let error = Some(format!("the edit is larger than the {} bytes that the server takes", self.most_bytes));
            let revision = self.shared.state().resume.as_ref().map_or(0, |resume| resume.revision);
            _ = self.shared.events.send((Event::Notice(Notice::Ack { seq: self.seq, revision, error }), None));
        } else {
            self.shared.state().unanswered.push_back((self.seq, text));
            self.shared.news.notify_one();
        }
        self.seq
    }

    /// Tells the others what this client is looking at.
    pub fn show(&self, presence: Presence) {
        if std::mem::replace(&mut self.shared.state().presence, presence.clone()) != presence {
            self.shared.news.notify_one();
        }
    }
}
