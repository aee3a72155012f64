//! The log on disk.

use std::fs;

use glimt_doc::{Fault, Id};
use glimt_live::{Journal, Server, ServerSettings};

use crate::support::*;

/// A log, and the document after each of its revisions.
fn logged(folder: &std::path::Path) -> (Vec<u8>, Vec<serde_json::Value>) {
    let mut document = started();
    let (journal, mut values) =
        (Journal::open(folder, &mut document).unwrap().0, vec![document.to_value(Id::ROOT).unwrap()]);
    for size in 2..4 {
        document.edit("Grow", |edit| edit.set(Id::ROOT, "children/a/size", size)).unwrap();
        values.push(document.to_value(Id::ROOT).unwrap());
    }
    assert_eq!(Journal::open(folder, &mut started()).err().unwrap().fault, Fault::InUse);
    journal.flush().unwrap();
    (fs::read(folder.join("changes.log")).unwrap(), values)
}

#[test]
fn a_log_that_is_cut_anywhere_gives_all_its_whole_records_and_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let (bytes, values) = logged(folder.path());
    for (end, junk) in (0..=bytes.len()).rev().step_by(7).zip([&b""[..], b"\0\0\0\0", b"\xff\n"].into_iter().cycle()) {
        fs::write(folder.path().join("changes.log"), [&bytes[..end], junk].concat()).unwrap();
        let whole = bytes[..end].iter().filter(|&&byte| byte == b'\n').count();
        let (mut first, mut second) = (started(), document());
        let (journal, has_past) = Journal::open(folder.path(), &mut first).unwrap();
        assert_eq!((has_past, &first.to_value(Id::ROOT).unwrap()), (whole > 1, &values[whole.saturating_sub(2)]));
        first.edit("", |edit| edit.insert(Id::ROOT, "children", None, serde_json::json!({}))).unwrap();
        drop(journal);
        Journal::open(folder.path(), &mut second).unwrap();
        assert_eq!(state(&second), state(&first));
    }
}

#[test]
fn damage_in_the_middle_and_a_newer_version_are_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (text, path) = (String::from_utf8(logged(folder.path()).0).unwrap(), folder.path().join("changes.log"));
    let newer = r#"{"type":"start","version":2,"history":"x"}"#;
    let newer = format!("{:08x} {newer}\n", crc32fast::hash(newer.as_bytes()));
    for (text, words) in
        [(text.replacen("Grow", "Grew", 1), "changes.log:3:1: this record is damaged"), (newer, "version 2")]
    {
        fs::write(&path, &text).unwrap();
        let refusal = Journal::open(folder.path(), &mut document()).err().unwrap().to_string();
        assert!(refusal.contains(words) && fs::read_to_string(&path).unwrap() == text, "{refusal}");
    }
}

#[test]
fn a_client_resumes_with_a_restarted_server_but_not_with_another_history() {
    let mut host = Host::new(Default::default());
    let mut ann = host.join("ann");
    ann.set("children/a/size", 5);
    host.settle([&mut ann]);
    let parts: Vec<_> = host.server.address().split('/').map(String::from).collect();
    let settings =
        ServerSettings { listen: parts[2].parse().unwrap(), token: Some(parts[3].clone()), ..Default::default() };
    let (Host { server, journal, folder, .. }, mut document) = (host, document());
    drop((server, journal));
    ann.set("children/c/size", 6);

    let journal = Journal::open(folder.path(), &mut document).unwrap().0;
    let server = Server::start(&mut document, journal.clone(), settings.clone()).unwrap();
    let mut host = Host { server, journal, document, folder };
    host.settle([&mut ann]);
    assert_eq!((host.journal.revision(), ann.get("children/c/size")), (2, 6.into()));

    drop(host);
    let mut host = Host::new(settings);
    let end = until(|| {
        host.serve();
        ann.client.sync(&mut ann.document, MOMENT).err()
    });
    assert!(end.message.contains("another history") && ann.get("children/a/size") == 5, "{end}");
}
