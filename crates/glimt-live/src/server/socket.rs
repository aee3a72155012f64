//! The server's side of each connection. Nothing here can hold up the document, or another client.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message, Utf8Bytes};

use super::gate::Gate;
use crate::limits::{Limits, Pace, count_of};
use crate::protocol::{Notice, Request, to_text};

type Socket = WebSocketStream<TcpStream>;

/// How far ahead of its rate a client may be.
const BURST: Duration = Duration::from_secs(2);

/// A client is not read from while this many of its messages wait for the document.
const MOST_WAITING: u32 = 256;

/// A message may take a second longer for each so many bytes.
const SLOWEST_LINK: usize = 100_000;

/// Beyond this many that have shown no token yet, the oldest is dropped. So strangers cannot keep the others out.
const MOST_STRANGERS: usize = 256;

pub(super) enum Arrival {
    Request(Outlet, Request, OwnedSemaphorePermit),
    Gone(u64),
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    end: OnceLock<End>,
    ended: Notify,
}

/// Why a connection is closed.
#[derive(Clone)]
struct End(CloseCode, String);

/// The way to one client. Sending never waits.
#[derive(Clone)]
pub(super) struct Outlet {
    pub connection: u64,
    messages: UnboundedSender<Utf8Bytes>,
    backlog: Arc<Backlog>,
    most_bytes: usize,
}

impl Outlet {
    pub fn send(&self, text: Utf8Bytes) {
        match self.backlog.bytes.fetch_add(text.len(), Ordering::Relaxed) > self.most_bytes {
            true => self.end(End(CloseCode::Again, "the client has fallen too far behind".into())),
            false => _ = self.messages.send(text),
        }
    }

    /// Closes it for a reason that would still hold if the client came again.
    pub fn refuse(&self, why: impl Into<String>) {
        self.end(End(CloseCode::Policy, why.into()));
    }

    pub fn is_closed(&self) -> bool {
        self.backlog.end.get().is_some()
    }

    fn end(&self, end: End) {
        _ = self.backlog.end.set(end);
        self.backlog.ended.notify_one();
    }
}

async fn read(
    stream: &mut SplitStream<Socket>,
    outlet: &Outlet,
    (arrivals, limits): (&mpsc::Sender<Arrival>, Limits),
) -> End {
    let (mut pace, room) = (Pace::new(limits.rate), Arc::new(Semaphore::new(MOST_WAITING as usize)));
    let hello_by = tokio::time::Instant::now() + limits.patience;
    let mut has_spoken = false;
    loop {
        let by = if has_spoken { tokio::time::Instant::now() + 2 * limits.patience } else { hello_by };
        let message = match tokio::time::timeout_at(by, stream.next()).await {
            Ok(Some(Ok(message))) => message,
            Ok(Some(Err(tungstenite::Error::Capacity(_)))) => {
                return End(CloseCode::Size, format!("a message may have at most {} bytes", limits.message_bytes));
            }
            // It cannot answer a ping that is behind a long message. The writer's own time limit holds for that.
            Err(_) if has_spoken && outlet.backlog.bytes.load(Ordering::Relaxed) > 0 => continue,
            Err(_) => return End(CloseCode::Again, "the client is silent".into()),
            Ok(_) => return End(CloseCode::Normal, String::new()),
        };
        if pace.count(message.len()) > BURST {
            return End(CloseCode::Again, format!("a client may send at most {} messages a second", limits.rate));
        }
        let text = match message {
            Message::Text(text) => text,
            Message::Binary(_) => return End(CloseCode::Policy, "messages must be text".into()),
            _ => continue,
        };
        let permit =
            room.clone().acquire_many_owned(count_of(text.len()).min(MOST_WAITING)).await.expect("it is never closed");
        match serde_json::from_str(&text) {
            Ok(request) => _ = arrivals.send(Arrival::Request(outlet.clone(), request, permit)),
            Err(error) => return End(CloseCode::Policy, format!("cannot read a message: {:.400}", error.to_string())),
        }
        has_spoken = true;
    }
}

async fn write(
    sink: &mut SplitSink<Socket, Message>,
    (queue, backlog): (&mut UnboundedReceiver<Utf8Bytes>, &Backlog),
    patience: Duration,
) -> End {
    let (mut batch, mut pings) = (Vec::new(), tokio::time::interval(patience / 4));
    loop {
        let ping = tokio::select! {
            _ = queue.recv_many(&mut batch, 256) => None,
            _ = pings.tick() => Some(Message::Ping(Default::default())),
        };
        let bytes: usize = batch.iter().map(|text| text.len()).sum();
        // One byte stands for what is being sent, which may be a whole document.
        backlog.bytes.fetch_add(1, Ordering::Relaxed);
        backlog.bytes.fetch_sub(bytes, Ordering::Relaxed);
        let messages = &mut futures_util::stream::iter(batch.drain(..).map(Message::Text).chain(ping).map(Ok));
        if !matches!(
            timeout(patience + Duration::from_secs((bytes / SLOWEST_LINK) as u64), sink.send_all(messages)).await,
            Ok(Ok(()))
        ) {
            return End(CloseCode::Again, "the client takes no messages".into());
        }
        backlog.bytes.fetch_sub(1, Ordering::Relaxed);
    }
}

async fn converse(
    socket: Socket,
    connection: u64,
    (arrivals, limits): (mpsc::Sender<Arrival>, Limits),
    seat: Option<OwnedSemaphorePermit>,
) {
    let ((mut sink, mut stream), (messages, mut queue)) = (socket.split(), unbounded_channel());
    let outlet = Outlet { connection, messages, backlog: Arc::default(), most_bytes: limits.backlog_bytes };
    if seat.is_none() {
        outlet.end(End(CloseCode::Again, format!("at most {} clients may be connected", limits.connections)));
    }
    let End(code, message) = tokio::select! {
        biased;
        () = outlet.backlog.ended.notified() => outlet.backlog.end.wait().clone(),
        end = read(&mut stream, &outlet, (&arrivals, limits)) => end,
        end = write(&mut sink, (&mut queue, &outlet.backlog), limits.patience) => end,
    };
    drop((queue, seat, arrivals.send(Arrival::Gone(connection))));
    let part = async {
        if !message.is_empty() {
            sink.send(Message::Text(to_text(&Notice::Error { message }))).await.ok()?;
        }
        sink.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await.ok()?;
        // Closing with bytes unread would reset the connection, and the client might never see why.
        let mut tcp = stream.reunite(sink).ok()?.into_inner();
        tokio::io::AsyncWriteExt::shutdown(&mut tcp).await.ok()?;
        tokio::io::copy(&mut tcp, &mut tokio::io::sink()).await.ok()
    };
    _ = timeout(Duration::from_secs(1), part).await;
}

pub(super) async fn accept(
    listener: std::net::TcpListener,
    gate: Gate,
    (arrivals, limits): (mpsc::Sender<Arrival>, Limits),
) {
    let Ok(listener) = TcpListener::from_std(listener) else { return };
    let (gate, seats) = (Arc::new(gate), Arc::new(Semaphore::new(limits.connections)));
    let size = Some(limits.message_bytes);
    let config = WebSocketConfig::default().max_message_size(size).max_frame_size(size).read_buffer_size(16 << 10);
    let mut strangers = VecDeque::<tokio::task::JoinHandle<()>>::new();
    for connection in 0.. {
        let Ok((tcp, _)) = listener.accept().await else {
            // Such as for lack of file handles, which some client must first give back.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        _ = tcp.set_nodelay(true);
        let (gate, seats, arrivals) = (gate.clone(), seats.clone(), arrivals.clone());
        strangers.retain(|greeting| !greeting.is_finished());
        strangers.drain(..strangers.len().saturating_sub(MOST_STRANGERS - 1)).for_each(|oldest| oldest.abort());
        strangers.push_back(tokio::spawn(async move {
            let greeting = tokio_tungstenite::accept_hdr_async_with_config(tcp, &*gate, Some(config));
            if let Ok(Ok(socket)) = timeout(limits.patience, greeting).await {
                tokio::spawn(converse(socket, connection, (arrivals, limits), seats.try_acquire_owned().ok()));
            }
        }));
    }
}
