//! Steps, merges and changes that come from elsewhere.

use glimt_doc::{ChangeSet, Document, Fault, Id, Origin};
use serde_json::{Value, json};

use crate::support::*;

fn set(document: &mut Document, path: &str, value: impl Into<Value>, (undoable, continues): (bool, bool)) {
    let edit = |edit: &mut glimt_doc::Transaction| {
        (edit.undoable, edit.continues) = (undoable, continues);
        edit.set(Id::ROOT, path, value.into())
    };
    document.edit("Set", edit).unwrap();
}

fn children(document: &Document) -> Value {
    document.to_value(Id::ROOT).unwrap()["children"].take()
}

#[test]
fn a_drag_is_one_step_even_if_it_passes_where_it_began() {
    let mut document = with(json!([{ "size": 2 }]));
    for (size, continues) in [(3, false), (4, false), (5, true), (3, true), (6, true)] {
        set(&mut document, "children/0/size", size, (true, continues));
    }
    assert_eq!(document.history().count(), 2);
    document.undo().unwrap();
    assert_eq!(children(&document), json!([{ "size": 3 }]));
}

#[test]
fn undo_leaves_what_another_has_changed_since() {
    let mut document = with(json!([{ "size": 2, "name": "a" }]));
    set(&mut document, "children/0", json!({ "size": 3, "name": "b" }), (true, false));
    set(&mut document, "children/0/size", 9, (false, false));
    document.undo().unwrap();
    assert_eq!(children(&document), json!([{ "size": 9, "name": "a" }]));
    document.redo().unwrap();
    assert_eq!(children(&document), json!([{ "size": 9, "name": "b" }]));
}

#[test]
fn a_merge_keeps_both_lines_of_edits() {
    let base = json!([{ "name": "a", "size": 2 }, { "name": "b" }, { "name": "c" }]);
    let theirs = json!([{ "name": "new", "children": [{ "size": 8 }] }, { "name": "a", "size": 5, "lamp": {} }, { "name": "b", "size": 4 }]);
    let mut ours = with(
        json!([{ "name": "a", "size": 3, "owner": "a" }, { "name": "c", "children": [{}] }, { "name": "own", "size": 7, "lamp": {} }]),
    );
    let changes =
        ours.changes_between(Id::ROOT, [base, theirs].map(|children| json!({ "children": children })), &[]).unwrap();
    ours.edit("", |edit| edit.merge(&changes)).unwrap();
    let expected = json!([
        { "name": "new", "children": [{ "size": 8 }] },
        { "name": "a", "size": 5, "owner": "a", "lamp": {} },
        { "name": "own", "size": 7, "lamp": {} },
    ]);
    assert_eq!(children(&ours), expected);
}

#[test]
fn changes_that_no_document_would_make_are_refused_whole() {
    let mut document = with(json!([{}]));
    let (before, deep) = (state(&document), "a/".repeat(100_000));
    let insert = |item: u64, parent: u64, value| json!({ "kind": "insert", "item": item, "to": { "parent": parent, "list": "children", "rank": [0, item] }, "value": value });
    for (change, fault) in [
        (insert(9, 0, json!(3)), Fault::WrongType),
        (insert(9, 0, json!({ "children": [{}] })), Fault::WrongType),
        (insert(9, 9, json!({})), Fault::Cycle),
        (insert(9, 8, json!({})), Fault::Missing),
        (insert(1, 0, json!({})), Fault::Duplicate),
        (insert(1 << 52, 0, json!({})), Fault::OutOfRange),
        (json!({ "kind": "set", "item": 1, "field": "", "after": 3 }), Fault::WrongType),
        (json!({ "kind": "set", "item": 1, "field": deep, "after": 3 }), Fault::TooLarge),
    ] {
        let changes =
            serde_json::from_value(json!([{ "kind": "set", "item": 0, "field": "title", "after": "x" }, change]))
                .unwrap();
        assert_eq!(
            document.replay(&ChangeSet { changes, ..ChangeSet::default() }, Origin::PEER).unwrap_err().fault,
            fault
        );
        assert_eq!(state(&document), before);
    }
    assert!(
        [json!([]), json!([1]), json!([i64::MAX, 1])]
            .into_iter()
            .all(|rank| serde_json::from_value::<glimt_doc::Rank>(rank).is_err())
    );
}
