//! Random edits, checked against what the document then holds.

use std::collections::{BTreeMap, BTreeSet};

use glimt_doc::{Change, ChangeSet, Document, Error, Filter, Id, Jsonc, Link, Transaction};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

/// What to do, and three numbers that say to what.
type Step = (u8, usize, usize, usize);

fn edits() -> impl Strategy<Value = Vec<Vec<Step>>> {
    prop::collection::vec(prop::collection::vec((0..16u8, 0..99usize, 0..99usize, 0..99usize), 1..5), 1..25)
}

fn start() -> Document {
    with(json!([
        { "name": "n0", "children": [{ "name": "n1", "lamp": { "power": 1 } }, { "size": 2, "children": [{ "owner": "n1" }] }] },
        { "name": "n2", "route": { "stops": [{ "at": "n0" }, { "at": "n2", "wait": 1 }] } },
    ]))
}

fn perform(edit: &mut Transaction, (what, a, b, c): Step) -> Result<(), Error> {
    let items = edit.subtree(Id::ROOT);
    let nodes: Vec<_> = items.iter().copied().filter(|&item| edit.class(item) == Some("Node")).collect();
    let name = |number: usize| format!("n{}", number % 7);
    if nodes.is_empty() {
        return edit.insert(Id::ROOT, "children", None, json!({})).map(drop);
    }
    let (node, parent) = (nodes[a % nodes.len()], if b % 4 == 0 { Id::ROOT } else { nodes[b % nodes.len()] });
    let index = Some(c % edit.items(parent, "children").count().max(1));
    match what {
        0 | 1 => {
            edit.insert(parent, "children", index, json!({ "size": a % 3, "children": [{ "lamp": {} }] })).map(drop)
        }
        2..=4 => edit.move_to(node, parent, "children", index),
        5 => edit.remove(node),
        6 => edit.remove_with_references(items[1 + a % (items.len() - 1)]),
        7 => edit.set(node, "size", c as i32 % 4 - 1),
        8 => edit.set(node, ["lamp/power", "size"][b % 2], [60, 1, 2][c % 3]),
        9 => edit.unset(node, ["lamp", "lamp/power", "size", "route", "owner", "name"][b % 6]),
        10 => edit.set(node, "name", name(b)),
        11 => edit.set(node, "owner", name(b)),
        12 => edit.set(node, "friends", [name(b), name(c)]),
        13 => edit.insert(node, "route/stops", Some(0), json!({ "at": name(b) })).map(drop),
        14 => edit.set(node, "route", json!({ "stops": [{ "at": name(b), "wait": c % 2 }, { "at": name(c) }] })),
        _ => edit.to_value(parent).and_then(|other| edit.replace(node, other, &[])),
    }
}

/// Each valid transaction's set.
fn run(document: &mut Document, edits: &[Vec<Step>], mut after: impl FnMut(&Document, Option<&ChangeSet>)) {
    for steps in edits {
        let mut edit = document.begin("");
        let set = steps.iter().try_for_each(|&step| perform(&mut edit, step)).and_then(|()| edit.commit());
        after(document, set.ok().as_deref());
    }
}

fn copy_of(document: &Document) -> Document {
    let mut copy = empty();
    copy.follow(&document.snapshot(&Filter::all())).unwrap();
    copy
}

/// By brute force, from the fields alone.
fn links(document: &Document) -> BTreeSet<Link> {
    let (items, mut links) = (state(document), BTreeSet::new());
    for ((from, _, value), field) in items.iter().flat_map(|item| ["owner", "friends", "at"].map(|field| (item, field)))
    {
        let keys = value[field].as_array().cloned().unwrap_or_else(|| vec![value[field].clone()]);
        let is_named =
            |other: &Value| keys.iter().any(|key| key.is_string() && (other["name"] == *key || other["id"] == *key));
        links.extend(items.iter().filter(|item| is_named(&item.2)).map(|item| Link {
            from: *from,
            field: field.into(),
            to: item.0,
        }));
    }
    links
}

fn follow_links(links: &mut BTreeSet<Link>, set: &ChangeSet) {
    for change in &set.changes {
        match change {
            Change::Link(link) => assert!(links.insert(link.clone())),
            Change::Unlink(link) => assert!(links.remove(link)),
            _ => {}
        }
    }
}

/// The fields of each item that a filter sees, without empty objects.
type View = BTreeMap<(Id, String), Value>;

fn write(view: &mut View, item: Id, field: &str, value: Option<Value>) {
    view.retain(|(other, own), _| *other != item || glimt_doc::path::below(field, own).is_none());
    match value {
        Some(Value::Object(fields)) => fields
            .into_iter()
            .for_each(|(name, value)| write(view, item, &glimt_doc::path::join(field, name), Some(value))),
        value => view.extend(value.map(|value| ((item, field.to_owned()), value))),
    }
}

fn mirror(view: &mut View, set: &ChangeSet) {
    for change in &set.changes {
        match change {
            Change::Set { item, field, after, .. } => {
                write(view, *item, field, after.as_ref().map(glimt_doc::Json::to_value))
            }
            Change::Insert { item, .. } | Change::Remove { item, .. } => write(view, *item, "", change.after()),
            _ => {}
        }
    }
}

fn filtered(document: &Document, (top, lamps, field): (Id, bool, &str)) -> View {
    let mut view = View::new();
    for item in document.subtree(top) {
        let value = document.fields(item).unwrap().to_value();
        if !lamps || value["lamp"].is_object() {
            let is_part = field == "route" && document.class(item) == Some("Stop");
            let mut own = View::new();
            write(&mut own, item, "", Some(value));
            view.extend(
                own.into_iter().filter(|((_, own), _)| is_part || glimt_doc::path::below(field, own).is_some()),
            );
        }
    }
    view
}

fn seeded() -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases: 300, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_set_and_its_inverse_restore_the_document(edits in edits()) {
        let (mut document, mut states) = (start(), vec![state(&start())]);
        run(&mut document, &edits, |document, set| {
            states.extend(set.filter(|set| !set.changes.is_empty()).map(|_| state(document)));
        });
        for earlier in states.iter().rev().skip(1) {
            document.undo().unwrap();
            prop_assert_eq!(&state(&document), earlier);
        }
        for later in &states[1..] {
            document.redo().unwrap();
            prop_assert_eq!(&state(&document), later);
        }
    }

    #[test]
    fn a_patched_text_has_the_new_data_and_the_comments_of_what_is_left(edits in edits(), layout in 0..3usize) {
        let mut document = start();
        let text = glimt_doc::to_text(&document.to_value(Id::ROOT).unwrap());
        let text = [text.replace(", ", ", // a, \"b\" ]\n"), text.replace(":", " /* { , */ :"), text.replace('\n', "")][layout].clone() + "// end";
        run(&mut document, &edits[..edits.len().min(4)], |_, _| {});
        let new = document.to_value(Id::ROOT).unwrap();
        let patched = Jsonc::parse(&text).unwrap().patched(document.schema().clone(), new).unwrap();
        let read = Jsonc::parse(&patched).and_then(|text| text.value());
        prop_assert!(read.is_ok() && patched.ends_with("// end"), "{}", patched);
        prop_assert_eq!(document.differences(Id::ROOT, read.unwrap(), &[]).unwrap(), []);
    }

    #[test]
    fn a_rehearsal_leaves_no_trace_and_its_net_changes_survive_json(edits in edits()) {
        let mut document = start();
        let (log, before) = (Log::of(&mut document, Filter::all()), (state(&document), document.revision()));
        let (after, net) = document.rehearse(|document| {
            run(document, &edits, |_, _| {});
            state(document)
        });
        prop_assert_eq!((state(&document), document.revision()), before);
        prop_assert!(log.sets().is_empty() && document.history().next().is_none());
        document.follow(&serde_json::from_str(&serde_json::to_string(&net).unwrap()).unwrap()).unwrap();
        prop_assert_eq!(state(&document), after);
    }

    #[test]
    fn a_squash_equals_its_sequence(edits in edits()) {
        let (mut document, mut sets) = (start(), Vec::new());
        let (mut copy, mut linked) = (copy_of(&document), links(&document));
        run(&mut document, &edits, |_, set| sets.extend(set.cloned()));
        let squash = ChangeSet::squash(&sets);
        copy.follow(&squash).unwrap();
        follow_links(&mut linked, &squash);
        prop_assert_eq!((state(&copy), linked), (state(&document), links(&document)));
        copy.follow(&squash.inverse()).unwrap();
        prop_assert_eq!(state(&copy), state(&start()));
        prop_assert_eq!(ChangeSet::squash([&squash, &squash.inverse()]).changes, []);
    }

    #[test]
    fn sets_are_exact_and_a_rollback_emits_nothing(edits in edits(), abandoned in edits()) {
        let mut document = start();
        let (log, mut before, mut linked) = (Log::of(&mut document, Filter::all()), state(&document), links(&document));
        run(&mut document, &edits, |document, set| {
            let (now, heard) = (state(document), log.sets());
            assert_eq!(heard.first(), set.filter(|set| !set.changes.is_empty()));
            assert_eq!(heard.is_empty(), now == before);
            heard.iter().for_each(|set| follow_links(&mut linked, set));
            assert_eq!(linked, links(document));
            assert_eq!(linked, now.iter().flat_map(|item| document.referrers(item.0)).collect());
            for change in heard.iter().flat_map(|set| &set.changes) {
                let spots = [&before, &now].map(|items| items.iter().find(|item| item.0 == change.item()).and_then(|item| item.1.as_ref()));
                match change {
                    Change::Insert { to, .. } => assert_eq!(spots, [None, Some(to)]),
                    Change::Remove { from, .. } => assert_eq!(spots, [Some(from), None]),
                    Change::Move { from, to, .. } => assert_eq!(spots, [Some(from), Some(to)]),
                    _ => {}
                }
            }
            before = now;
        });
        let mut edit = document.begin("");
        abandoned.concat().into_iter().for_each(|step| _ = perform(&mut edit, step));
        drop(edit);
        prop_assert!(log.sets().is_empty() && state(&document) == before);
        prop_assert_eq!(linked, before.iter().flat_map(|item| document.referrers(item.0)).collect());
    }

    #[test]
    fn a_mirror_equals_the_filtered_document(edits in edits(), top in 0..4u64, lamps: bool, field in 0..5usize) {
        let (mut document, part) = (start(), (Id(top), lamps, ["", "size", "lamp", "lamp/power", "route"][field]));
        let filter = Filter::all().under(part.0);
        let filter = if lamps { filter.kind("lamp") } else { filter };
        let filter = if field > 0 { filter.field(part.2) } else { filter };
        let (log, lagging, mut view) = (Log::of(&mut document, filter.clone()), document.subscribe(filter.clone()), View::new());
        mirror(&mut view, &document.snapshot(&filter));
        let mut late = view.clone();
        run(&mut document, &edits, |document, _| {
            log.sets().iter().for_each(|set| mirror(&mut view, set));
            assert_eq!(view, filtered(document, part));
        });
        lagging.take().iter().for_each(|set| mirror(&mut late, set));
        prop_assert_eq!(late, view);
    }

    #[test]
    fn a_reload_gives_the_file_and_a_second_changes_nothing(first in edits(), second in edits()) {
        let [mut document, mut file] = [start(), start()];
        run(&mut document, &first, |_, _| {});
        run(&mut file, &second, |_, _| {});
        let value = file.to_value(Id::ROOT).unwrap();
        document.edit("", |edit| edit.replace(Id::ROOT, value.clone(), &[])).unwrap();
        prop_assert_eq!(spelt_out(document.to_value(Id::ROOT).unwrap()), spelt_out(value.clone()));
        let revision = document.revision();
        document.edit("", |edit| edit.replace(Id::ROOT, value, &[])).unwrap();
        prop_assert_eq!(document.revision(), revision);
    }
}

/// With every default written.
fn spelt_out(mut node: Value) -> Value {
    let children = node["children"].as_array().into_iter().flatten().cloned().map(spelt_out).collect();
    (node["children"], node["size"]) = (children, node["size"].as_i64().unwrap_or(1).into());
    if node["lamp"].is_object() {
        node["lamp"]["power"] = node["lamp"]["power"].as_i64().unwrap_or(60).into();
    }
    node
}
