use glimt_doc::{Error, Fault, Filter, Id, Origin};
use serde_json::{Value, json};

use crate::support::*;

fn abc() -> glimt_doc::Document {
    with(json!([{ "name": "a" }, { "name": "b", "size": 2 }, { "name": "c" }]))
}

const A: Id = Id(1);
const B: Id = Id(2);
const C: Id = Id(3);

#[test]
fn one_set_tells_of_every_field_before_and_after() {
    let mut document = abc();
    let log = Log::of(&mut document, Filter::all());
    let mut edit = document.begin("grow");
    edit.author = "ada".into();
    edit.set(A, "size", 7).unwrap();
    edit.set(A, "size", 0.1f32).unwrap();
    edit.unset(B, "size").unwrap();
    edit.set(C, "lamp/power", 40).unwrap();
    assert!(edit.get(A, "size") == Some(json!(0.1)) && log.sets().is_empty());
    let set = edit.commit().unwrap();
    assert_eq!((set.revision, &*set.author, &*set.label, &set.origin), (2, "ada", "grow", &Origin::EDIT));
    assert_eq!(log.lines(), ["set 1 size: 1 to 0.1", "set 2 size: 2 to 1", r#"set 3 lamp: none to {"power":40}"#]);
}

#[test]
fn writes_that_change_nothing_vanish() {
    let mut document = abc();
    let (log, before) = (Log::of(&mut document, Filter::all()), state(&document));
    let idle = |edit: &mut glimt_doc::Transaction| {
        edit.set(A, "size", 1)?;
        edit.set(B, "size", 5)?;
        edit.set(B, "size", 2.0)?;
        let passing = edit.insert(A, "children", None, json!({}))?;
        edit.remove(passing)?;
        [A, B, C].into_iter().try_for_each(|item| edit.move_to(item, Id::ROOT, "children", None))
    };
    document.edit("idle", idle).unwrap();
    assert!(log.sets().is_empty() && state(&document) == before);
    assert_eq!((document.revision(), document.undo()), (1, Ok(None)));
}

#[test]
fn lists_report_exact_indices() {
    let mut document = abc();
    let log = Log::of(&mut document, Filter::all());
    let edit = |edit: &mut glimt_doc::Transaction| {
        edit.remove(A)?;
        edit.insert(Id::ROOT, "children", Some(1), json!({ "name": "d" }))?;
        edit.move_to(C, Id::ROOT, "children", Some(0))
    };
    document.edit("shuffle", edit).unwrap();
    assert_eq!(log.lines(), ["insert 4 at 0/2", "move 3 from 0/2 to 0/0", "remove 1 from 0/0"]);
    assert_eq!(document.items(Id::ROOT, "children").collect::<Vec<_>>(), [C, B, Id(4)]);
}

#[test]
fn what_is_invalid_is_refused_whole_with_its_path() {
    let mut document = abc();
    let (log, before) = (Log::of(&mut document, Filter::all()), state(&document));
    type Edit = fn(&mut glimt_doc::Transaction) -> Result<(), Error>;
    let cases: [(Edit, Fault, &str); 10] = [
        (|edit| edit.set(B, "size", -1), Fault::OutOfRange, "children/b/size"),
        (|edit| edit.set(B, "size", f32::NAN), Fault::WrongType, "children/b/size"),
        (|edit| edit.set(B, "sise", 1), Fault::UnknownField, "children/b/sise"),
        (|edit| edit.insert(B, "size", None, json!({})).map(drop), Fault::WrongType, "children/b/size"),
        (|edit| edit.insert(B, "friends", None, json!({})).map(drop), Fault::WrongType, "children/b/friends/0"),
        (|edit| edit.set(B, "route/stops", vec![json!({ "at": "a" }); 10]), Fault::TooLarge, "children/b/route/stops"),
        (|edit| edit.set(Id::ROOT, "children/nobody/size", 1), Fault::Missing, "children/nobody/size"),
        (|edit| edit.move_to(A, Id::ROOT, "children", Some(3)), Fault::OutOfRange, "children"),
        (|edit| edit.set(Id(99), "size", 1), Fault::Missing, ""),
        (|edit| edit.move_to(A, B, "children", None).and(edit.move_to(B, A, "children", None)), Fault::Cycle, ""),
    ];
    for (bad, fault, path) in cases {
        let error = document.edit("bad", |edit| edit.set(C, "size", 9).and_then(|()| bad(edit))).unwrap_err();
        assert_eq!((error.fault, &*error.path), (fault, path), "{error}");
        assert!(log.sets().is_empty() && state(&document) == before);
    }
}

#[test]
fn a_typed_update_records_only_what_it_changed() {
    let mut document = with(json!([{ "name": "a", "lamp": { "power": 5, "color": "#fff" }, "children": [{}] }]));
    let log = Log::of(&mut document, Filter::all());
    document.edit("", |edit| edit.update(A, "", |node: &mut Value| node["lamp"]["power"] = 6.into())).unwrap();
    assert_eq!(log.lines(), ["set 1 lamp/power: 5 to 6"]);
    document.edit("", |edit| edit.set(A, "", json!({ "name": "a", "owner": null }))).unwrap();
    assert_eq!(document.to_value(A).unwrap(), json!({ "name": "a", "children": [{}] }));
}

#[test]
fn an_undo_that_no_longer_fits_changes_nothing() {
    let mut document = abc();
    document.edit("grow", |edit| edit.set(A, "size", 3)).unwrap();
    document.edit("", |edit| edit.remove(A).map(|()| edit.undoable = false)).unwrap();
    let before = state(&document);
    assert_eq!(document.undo().unwrap_err().fault, Fault::Missing);
    assert!(state(&document) == before && document.undo() == Ok(None));
}

#[test]
fn a_deep_chain_and_a_long_list_need_no_recursion() {
    const COUNT: usize = 100_000;
    let mut document = empty();
    let (log, subscription) = (Log::of(&mut document, Filter::all().under(Id(2))), document.subscribe(Filter::all()));
    let chain = |edit: &mut glimt_doc::Transaction| {
        (0..COUNT).try_fold(Id::ROOT, |parent, _| edit.insert(parent, "children", None, json!({})))
    };
    let last = document.edit("chain", chain).unwrap();
    assert_eq!(log.changes().len(), COUNT - 1);
    assert!(document.path(last).starts_with(".../children/0/"));
    assert_eq!(document.to_value(Id::ROOT).unwrap_err().fault, Fault::TooLarge);
    assert_eq!(document.edit("", |edit| edit.move_to(Id(1), last, "children", None)).unwrap_err().fault, Fault::Cycle);

    document
        .edit("flatten", |edit| (1..=last.0).try_for_each(|item| edit.move_to(Id(item), Id::ROOT, "children", Some(0))))
        .unwrap();
    assert_eq!(document.spot(Id(1000)).unwrap().index, COUNT - 1000);
    document.undo().unwrap();
    document.edit("cut", |edit| edit.remove(Id(1))).unwrap();
    assert!(document.subtree(Id::ROOT) == [Id::ROOT] && subscription.take().unwrap().changes.is_empty());
}
