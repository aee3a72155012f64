use std::io::copy;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use glimt_doc::{Document, Id, Schema, Spot};
use glimt_live::{Client, Journal, Server, ServerSettings};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const MOMENT: Duration = Duration::from_millis(2);

pub fn document() -> Document {
    let nodes = json!({ "type": "array", "items": { "$ref": "#/$defs/Node" }, "default": [] });
    let text = json!({ "type": "string" });
    let lamp = json!({ "type": "object", "properties": { "power": { "type": "number" } }, "required": ["power"] });
    let node = json!({ "name": text, "note": text, "size": { "type": "number", "minimum": 0 }, "lamp": lamp, "children": nodes });
    let node = json!({ "type": "object", "x-keys": ["name"], "x-kinds": true, "properties": node });
    Document::new(
        Arc::new(Schema::new(
            json!({ "type": "object", "properties": { "children": nodes }, "$defs": { "Node": node } }),
        )),
        None,
    )
}

pub fn started() -> Document {
    let (mut document, nodes) =
        (document(), json!([{ "name": "a", "size": 1, "children": [{ "name": "b" }] }, { "name": "c" }]));
    document.edit("", |edit| edit.set(Id::ROOT, "children", nodes)).unwrap();
    document
}

/// Every item with its id, its place and its fields.
pub fn state(document: &Document) -> Vec<(Id, Option<Spot>, Value)> {
    document
        .subtree(Id::ROOT)
        .into_iter()
        .map(|item| (item, document.spot(item), document.fields(item).unwrap().to_value()))
        .collect()
}

/// Calls something until it gives a result.
#[track_caller]
pub fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
    }
}

/// A server that only serves while it is told to.
pub struct Host {
    pub server: Server,
    pub journal: Journal,
    pub document: Document,
    pub folder: TempDir,
}

pub struct Author {
    pub client: Client,
    pub document: Document,
    pub refusals: Vec<glimt_doc::Error>,
}

impl Author {
    pub fn sync(&mut self) {
        self.refusals.extend(self.client.sync(&mut self.document, Duration::ZERO).unwrap());
    }

    pub fn set(&mut self, path: &str, value: impl Into<Value>) {
        self.document.edit(path, |edit| edit.set(Id::ROOT, path, value.into())).unwrap();
    }

    pub fn get(&self, path: &str) -> Value {
        let (item, field) = self.document.locate(Id::ROOT, path);
        self.document.get(item, field).unwrap_or_default()
    }
}

impl Host {
    pub fn new(settings: ServerSettings) -> Self {
        let (folder, mut document) = (tempfile::tempdir().unwrap(), started());
        let journal = Journal::open(folder.path(), &mut document).unwrap().0;
        Self { server: Server::start(&mut document, journal.clone(), settings).unwrap(), journal, document, folder }
    }

    pub fn serve(&mut self) {
        self.server.serve(&mut self.document, MOMENT).unwrap();
    }

    /// Serves while something that waits runs on another thread.
    pub fn during<T: Send>(&mut self, work: impl FnOnce() -> T + Send) -> T {
        std::thread::scope(|scope| {
            let thread = scope.spawn(work);
            until(|| {
                self.serve();
                thread.is_finished().then_some(())
            });
            thread.join().unwrap()
        })
    }

    pub fn join_by(&mut self, address: &str, name: &str) -> Author {
        let mut document = document();
        let client = self.during(|| Client::join(address, name, &mut document)).unwrap();
        Author { client, document, refusals: Vec::new() }
    }

    pub fn join(&mut self, name: &str) -> Author {
        let address = self.server.address().to_owned();
        self.join_by(&address, name)
    }

    /// Goes on until all have all of each other's edits, and checks that they then agree.
    #[track_caller]
    pub fn settle<'a>(&mut self, authors: impl IntoIterator<Item = &'a mut Author>) {
        let mut authors: Vec<_> = authors.into_iter().collect();
        until(|| {
            self.serve();
            authors.iter_mut().for_each(|author| author.sync());
            authors
                .iter()
                .all(|author| author.client.pending() == 0 && author.client.revision() == self.journal.revision())
                .then_some(())
        });
        let own = state(&self.document);
        authors.iter().for_each(|author| assert_eq!(state(&author.document), own));
    }
}

/// Passes bytes between clients and a server, until it is cut.
pub struct Cable {
    pub address: String,
    /// There is no list while it is unplugged.
    sockets: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Cable {
    pub fn to(address: &str) -> Self {
        let (listener, sockets) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Some(Vec::new()))));
        let server = address.split('/').nth(2).unwrap().to_owned();
        let cable = Self {
            address: address.replace(&server, &listener.local_addr().unwrap().to_string()),
            sockets: sockets.clone(),
        };
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let (Some(sockets), Ok(far)) = (&mut *sockets.lock().unwrap(), TcpStream::connect(&server)) else {
                    continue;
                };
                for [from, to] in [[&near, &far], [&far, &near]] {
                    let [mut from, mut to] = [from, to].map(|socket| socket.try_clone().unwrap());
                    to.set_nodelay(true).unwrap();
                    std::thread::spawn(move || _ = (copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
                }
                sockets.extend([near, far]);
            }
        });
        cable
    }

    pub fn plug_in(&self) {
        self.sockets.lock().unwrap().get_or_insert_default();
    }

    /// Ends what is passing through, and lets new connections through or not.
    pub fn cut(&self, is_plugged_in: bool) {
        let earlier = std::mem::replace(&mut *self.sockets.lock().unwrap(), is_plugged_in.then(Vec::new));
        earlier.into_iter().flatten().for_each(|socket| _ = socket.shutdown(Shutdown::Both));
    }
}
