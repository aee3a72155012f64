//! Editing together.

use std::collections::BTreeSet;
use std::time::Duration;

use glimt_doc::{Change, Document, Error, Filter, Id};
use glimt_live::log::{Reader, Record};
use glimt_live::protocol::{Interest, Notice, Presence};
use glimt_live::{Connection, Event};
use serde_json::json;

use crate::support::*;

fn random_edit(document: &mut Document, random: &mut fastrand::Rng, label: String) -> Result<(), Error> {
    let items = document.subtree(Id::ROOT);
    let [item, other] = [(); 2].map(|()| items[random.usize(..items.len())]);
    let index = Some(random.usize(..=document.items(other, "children").filter(|&inner| inner != item).count()));
    match random.u8(..16) {
        0 => document.undo().map(drop),
        1 => document.redo().map(drop),
        what => document.edit(label, |edit| match what {
            2..=5 if items.len() < 80 => {
                edit.insert(other, "children", index, json!({ "children": [{ "size": 1 }] })).map(drop)
            }
            2..=6 => edit.remove(item),
            7..=9 => edit.move_to(item, other, "children", index),
            10 => edit.set(item, "lamp/power", random.u32(..1000)),
            11 => edit.unset(item, "lamp"),
            _ => edit.set(item, "size", random.u32(..1_000_000)),
        }),
    }
}

#[test]
fn twenty_clients_converge_after_ten_thousand_edits_with_disconnects() {
    let (mut host, mut random) = (Host::new(Default::default()), fastrand::Rng::with_seed(8));
    let cables: Vec<_> = (0..20).map(|_| Cable::to(host.server.address())).collect();
    let mut authors: Vec<_> = cables.iter().map(|cable| host.join_by(&cable.address, "someone")).collect();
    let (mut edits, mut cuts) = (0, 0);
    while edits < 10_000 {
        let which = random.usize(..authors.len());
        let author = &mut authors[which];
        let revision = author.document.revision();
        _ = random_edit(&mut author.document, &mut random, format!("edit {edits}"));
        edits += u32::from(author.document.revision() > revision);
        if random.bool() {
            author.sync();
        }
        match random.u8(..100) {
            0 => {
                cables[which].cut(random.bool());
                cuts += 1;
            }
            1..=10 => cables[which].plug_in(),
            11..=30 => host.serve(),
            _ => {}
        }
    }
    cables.iter().for_each(Cable::plug_in);
    host.settle(&mut authors);

    // None was made twice, and the log alone gives the same document.
    let (mut seen, mut copy) = (BTreeSet::new(), document());
    for record in Reader::open(host.folder.path()).unwrap() {
        if let Record::Commit(commit) = record.unwrap() {
            assert!(seen.insert((commit.client, commit.seq)));
            copy.follow(&commit.set).unwrap();
        }
    }
    assert_eq!(state(&copy), state(&host.document));
    let refused: usize = authors.iter().map(|author| author.refusals.len()).sum();
    assert!(cuts > 50 && seen.len() > 3000 && refused > 0, "{cuts} cuts, {} commits, {refused} refusals", seen.len());
}

#[test]
fn an_edit_shows_at_once_and_never_flickers_while_others_get_in_before_it() {
    let mut host = Host::new(Default::default());
    let cable = Cable::to(host.server.address());
    let (mut ann, mut bob) = (host.join_by(&cable.address, "ann"), host.join("bob"));
    cable.cut(false);
    ann.set("children/a/size", 5);
    ann.sync();
    let heard = std::sync::mpsc::channel();
    ann.document.listen(Filter::all(), move |news| heard.0.send(news.set.changes.clone()).unwrap());
    bob.set("children/a/size", 7);
    bob.set("children/c/size", 9);
    host.settle([&mut bob]);
    assert_eq!((ann.get("children/a/size"), ann.client.pending()), (json!(5), 1));

    cable.plug_in();
    host.settle([&mut ann, &mut bob]);
    assert_eq!((bob.get("children/a/size"), ann.get("children/c/size")), (json!(5), json!(9)));
    assert_eq!(Vec::from_iter(heard.1.try_iter().flatten().map(|change| change.after().unwrap())), [json!(9)]);
}

#[test]
fn of_two_moves_that_would_make_a_cycle_the_later_is_taken_back() {
    let mut host = Host::new(Default::default());
    let mut authors = ["ann", "bob"].map(|name| host.join(name));
    let [a, c] = ["children/a", "children/c"].map(|path| host.document.find(path).unwrap());
    for (author, [item, parent]) in authors.iter_mut().zip([[a, c], [c, a]]) {
        author.document.edit("Nest", |edit| edit.move_to(item, parent, "children", None)).unwrap();
    }
    host.settle(&mut authors);
    let refusals: Vec<_> = authors.iter().flat_map(|author| &author.refusals).collect();
    assert!(matches!(&refusals[..], [only] if only.message.contains("inside itself")), "{refusals:?}");
}

#[test]
fn undo_is_per_author_and_selections_are_seen() {
    let mut host = Host::new(Default::default());
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| host.join(name));
    ann.set("children/a/size", 5);
    host.settle([&mut ann, &mut bob]);
    bob.set("children/c/size", 9);
    host.settle([&mut ann, &mut bob]);
    ann.document.undo().unwrap();
    host.settle([&mut ann, &mut bob]);
    assert_eq!((bob.get("children/a/size"), bob.get("children/c/size")), (json!(1), json!(9)));
    assert_eq!(ann.document.undo().unwrap(), None);

    let presence = Presence { selection: vec![Id(1)], playhead: Some(2.5) };
    ann.client.show(presence.clone());
    let mut sees = |expected: &[(&str, &Presence)]| {
        until(|| {
            host.settle([&mut bob]);
            bob.client.peers().map(|peer| (&*peer.name, &peer.presence)).eq(expected.iter().copied()).then_some(())
        });
    };
    sees(&[("ann", &presence)]);
    drop(ann);
    sees(&[]);
}

#[test]
fn a_filtered_client_hears_only_its_part_and_resumes_where_it_left_off() {
    let mut host = Host::new(Default::default());
    let (cable, mut ann) = (Cable::to(host.server.address()), host.join("ann"));
    let filter = Interest { under: "children/a".into(), fields: vec!["size".into()], ..Interest::default() };
    let (mut watcher, welcome) = host.during(|| Connection::open(&cable.address, "watcher", Some(filter))).unwrap();
    let values = |changes: &[Change]| Vec::from_iter(changes.iter().map(|change| (change.before(), change.after())));
    assert_eq!(values(&welcome.changes), [(None, Some(json!({ "size": 1 })))]);

    let mut next = |host: &mut Host| {
        host.during(|| {
            until(|| match watcher.next(Duration::from_secs(1))? {
                Event::Notice(Notice::Commit(commit)) => Some((None, commit.set.revision, values(&commit.set.changes))),
                Event::Notice(Notice::Welcome(again)) => Some((again.since, again.revision, values(&again.changes))),
                _ => None,
            })
        })
    };
    [("children/c/size", json!(2)), ("children/a/note", json!("x")), ("children/a/size", json!(3))]
        .into_iter()
        .for_each(|(path, value)| ann.set(path, value));
    host.settle([&mut ann]);
    assert_eq!(next(&mut host), (None, 3, vec![(Some(json!(1)), Some(json!(3)))]));

    cable.cut(false);
    [
        ("children/a/name", json!("z")),
        ("children/z/size", json!(4)),
        ("children/c/size", json!(5)),
        ("children/z/size", json!(6)),
    ]
    .into_iter()
    .for_each(|(path, value)| ann.set(path, value));
    host.settle([&mut ann]);
    cable.plug_in();
    assert_eq!(next(&mut host), (Some(3), 7, vec![(Some(json!(3)), Some(json!(6)))]));
}

#[test]
fn a_client_that_was_away_for_too_long_gets_the_whole_document_and_keeps_its_edits() {
    let mut host = Host::new(Default::default());
    let cable = Cable::to(host.server.address());
    let mut ann = host.join_by(&cable.address, "ann");
    cable.cut(false);
    ann.set("children/a/size", 5);
    for many in [vec![json!({}); 100_001], Vec::new(), vec![json!({ "size": 2 })]] {
        host.document.edit("", |edit| edit.set(Id::ROOT, "children/c/children", many)).unwrap();
    }
    cable.plug_in();
    host.settle([&mut ann]);
    assert_eq!((ann.get("children/a/size"), ann.get("children/c/children/0/size")), (json!(5), json!(2)));
}
