//! What a server refuses.

use std::net::TcpStream;
use std::time::Duration;

use glimt_live::{Client, Limits, ServerSettings};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::stream::MaybeTlsStream;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::support::*;

type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

fn limited(limits: Limits) -> Host {
    Host::new(ServerSettings { limits, ..Default::default() })
}

fn send(socket: &mut Socket, message: &Value) {
    _ = socket.send(Message::text(message.to_string()));
}

fn next_of(socket: &mut Socket, kind: &str) -> Value {
    until(|| {
        serde_json::from_str::<Value>(socket.read().unwrap().to_text().ok()?)
            .ok()
            .filter(|message| message["type"] == kind)
    })
}

/// A client as one in another language would be written from the manual.
fn greeted(address: &str) -> (Socket, Value) {
    let mut socket = tungstenite::connect(address).unwrap().0;
    send(&mut socket, &json!({ "type": "hello", "version": 1, "name": "script" }));
    let welcome = next_of(&mut socket, "welcome");
    (socket, welcome)
}

/// Why the server closes a connection on which something is done.
fn complaint(host: &mut Host, act: impl FnOnce(&mut Socket) + Send) -> String {
    let address = host.server.address().to_owned();
    host.during(|| {
        let mut socket = greeted(&address).0;
        act(&mut socket);
        next_of(&mut socket, "error")["message"].as_str().unwrap().into()
    })
}

#[test]
fn plain_json_can_edit_and_follow() {
    let mut host = Host::new(Default::default());
    let address = host.server.address().to_owned();
    let messages = host.during(|| {
        let (mut socket, welcome) = greeted(&address);
        send(&mut socket, &json!({ "type": "set", "seq": 1, "path": "children/a/size", "value": 2.5 }));
        let (id, commit) = (&welcome["ids"]["start"], next_of(&mut socket, "commit"));
        let insert = |id: &Value| json!([{ "kind": "insert", "item": id, "to": { "parent": 0, "list": "children", "rank": [-5, id] }, "value": {} }]);
        let requests = [
            json!({ "type": "set", "seq": 2, "path": "children/a/size", "value": -1 }),
            json!({ "type": "set", "seq": 2, "path": "children/a/size", "value": 3 }),
            json!({ "type": "edit", "seq": 3, "changes": insert(&json!(1u64 << 40)) }),
            json!({ "type": "edit", "seq": 4, "changes": insert(id) }),
            json!({ "type": "set", "seq": 5, "path": "children/c" }),
        ];
        requests.iter().for_each(|request| send(&mut socket, request));
        (commit, [(); 6].map(|()| next_of(&mut socket, "ack")))
    });
    assert_eq!(
        messages.0["changes"],
        json!([{ "kind": "set", "item": 1, "field": "size", "before": 1, "after": 2.5 }])
    );
    assert_eq!((&messages.0["author"], &messages.0["revision"]), (&json!("script"), &json!(1)));
    for (ack, words) in messages.1.iter().zip([None, Some("too small"), Some("must rise"), Some("own ids"), None, None])
    {
        assert!(words.map_or(ack["error"].is_null(), |words| ack["error"].as_str().unwrap().contains(words)), "{ack}");
    }
    assert_eq!(
        host.document.get(glimt_doc::Id::ROOT, "children").unwrap(),
        json!([{}, { "name": "a", "size": 2.5, "children": [] }])
    );
}

#[test]
fn it_listens_on_loopback_and_needs_its_token_and_a_known_origin() {
    let host = Host::new(ServerSettings { origins: vec!["https://studio.example/".into()], ..Default::default() });
    let (address, other) = (host.server.address(), Host::new(Default::default()));
    let (place, token) = address.rsplit_once('/').unwrap();
    assert!(place.starts_with("ws://127.0.0.1:") && token.len() == 32 && !other.server.address().ends_with(token));

    let status = |address: &str, origin: Option<&str>| {
        let mut request = address.into_client_request().unwrap();
        request.headers_mut().extend(origin.map(|origin| (tungstenite::http::header::ORIGIN, origin.parse().unwrap())));
        match tungstenite::connect(request) {
            Ok((_, response)) => response.status().as_u16(),
            Err(tungstenite::Error::Http(response)) => response.status().as_u16(),
            Err(error) => panic!("{error}"),
        }
    };
    assert_eq!(
        ["", &token[..31], &"0".repeat(32), token].map(|token| status(&format!("{place}/{token}"), None)),
        [401, 401, 401, 101]
    );
    let origins =
        ["https://other.example", "null", "http://localhost:1", "https://studio.example.net", "https://studio.example"];
    assert_eq!(origins.map(|origin| status(address, Some(origin))), [403, 403, 403, 403, 101]);

    let refusal = Client::join(&format!("{place}/{}", "7".repeat(32)), "", &mut document()).err().unwrap().to_string();
    assert!(refusal.contains("wrong token") && !refusal.contains("7777777"), "{refusal}");
}

#[test]
fn messages_past_a_limit_or_out_of_turn_end_the_connection_with_the_reason() {
    let mut host = limited(Limits { message_bytes: 2000, rate: 50, ..Limits::default() });
    let set = |seq: u32, text: String| json!({ "type": "set", "seq": seq, "path": "children/a/note", "value": text });
    assert!(complaint(&mut host, |socket| send(socket, &set(1, "x".repeat(2000)))).contains("at most 2000 bytes"));
    assert!(
        complaint(&mut host, |socket| (1..5000).for_each(|seq| send(socket, &set(seq, "x".into()))))
            .contains("50 messages a second")
    );
    assert!(complaint(&mut host, |socket| send(socket, &json!({ "type": "sett" }))).contains("unknown variant `sett`"));
    assert!(complaint(&mut host, |socket| _ = socket.send(Message::text("[".repeat(1999)))).contains("cannot read"));
    assert!(
        complaint(&mut host, |socket| send(socket, &json!({ "type": "hello", "version": 1, "name": "" })))
            .contains("must be a hello")
    );

    // Our own client keeps to both.
    let mut ann = host.join("ann");
    ann.set("children/a/note", "y".repeat(2000));
    (2..130).for_each(|size| ann.set("children/a/size", size));
    host.settle([&mut ann]);
    assert!(
        ann.get("children/a/size") == 129
            && matches!(&ann.refusals[..], [only] if only.message.contains("larger than"))
    );
}

#[test]
fn a_client_that_stalls_is_dropped_and_holds_nobody_up() {
    let patient = Limits { backlog_bytes: 1 << 20, patience: Duration::from_secs(3600), ..Limits::default() };
    for (limits, text) in [(patient, 100_000), (Limits { patience: Duration::from_secs(1), ..Limits::default() }, 1)] {
        let mut host = limited(limits);
        let address = host.server.address().to_owned();
        let (_stalled, mut ann, mut count) = (host.during(|| greeted(&address)), host.join("ann"), 0);
        until(|| {
            count += 1;
            ann.set("children/a/note", "x".repeat(text) + &count.to_string());
            host.settle([&mut ann]);
            host.server.peers().all(|peer| peer.name == "ann").then_some(())
        });
        assert!(count > 2 && ann.client.trouble().is_none());
    }
}

#[test]
fn strangers_cannot_take_the_places_of_clients() {
    let mut host = limited(Limits { connections: 1, ..Limits::default() });
    let address = host.server.address().to_owned();
    let _idle: Vec<_> = (0..300).map(|_| TcpStream::connect(address.split('/').nth(2).unwrap()).unwrap()).collect();
    let _ann = host.join("ann");
    let refusal = host.during(|| Client::join(&address, "bob", &mut document()).err()).unwrap();
    assert!(refusal.message.contains("at most 1 clients"), "{refusal}");
}
