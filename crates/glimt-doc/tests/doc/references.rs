use glimt_doc::{Fault, Filter, Id};
use serde_json::json;

use crate::support::*;

fn town() -> glimt_doc::Document {
    with(json!([
        { "name": "inn", "children": [{ "name": "well" }] },
        { "name": "cat", "owner": "inn", "friends": ["dog", "inn"], "follow": { "target": "well" } },
        { "name": "dog", "friends": ["cat"], "route": { "stops": [{ "at": "well" }, { "at": "cat" }] } },
    ]))
}

const INN: Id = Id(1);
const CAT: Id = Id(2);
const DOG: Id = Id(3);

#[test]
fn both_ends_hear_of_a_reference() {
    let mut document = town();
    let [inn, cat, dog] = [INN, CAT, DOG].map(|item| Log::of(&mut document, Filter::all().under(item)));
    document.edit("", |edit| edit.set(CAT, "owner", "dog").and(edit.set(CAT, "friends", ["dog"]))).unwrap();
    assert_eq!(inn.lines(), ["unlink 2 friends from 1", "unlink 2 owner from 1"]);
    assert_eq!(dog.lines(), ["link 2 owner to 3"]);
    assert_eq!(cat.lines().len(), 5);
    assert_eq!(document.referrers(DOG).map(|link| link.field.to_string()).collect::<Vec<_>>(), ["friends", "owner"]);
}

#[test]
fn removal_is_refused_by_name_or_cascades() {
    let mut document = town();
    let before = state(&document);
    let error = document.edit("", |edit| edit.remove(INN)).unwrap_err();
    assert_eq!(
        (error.fault, &*error.message),
        (Fault::InUse, r#""inn" is still referred to by children/cat/friends, children/cat/owner"#)
    );
    assert_eq!(document.edit("", |edit| edit.set(INN, "children", json!([]))).unwrap_err().fault, Fault::InUse);

    document.edit("", |edit| edit.remove_with_references(INN)).unwrap();
    let left = json!([
        { "name": "cat", "friends": ["dog"] },
        { "name": "dog", "friends": ["cat"], "route": { "stops": [{ "at": "cat" }] } },
    ]);
    assert_eq!(document.to_value(Id::ROOT).unwrap()["children"], left);
    document.undo().unwrap();
    assert!(state(&document) == before && document.referrers(INN).count() == 2);
    document.edit("", |edit| [CAT, DOG].into_iter().try_for_each(|item| edit.remove(item))).unwrap();
}

#[test]
fn references_follow_a_rename_and_a_key_outlasts_namesakes() {
    let mut document = town();
    let log = Log::of(&mut document, Filter::all());
    document.edit("", |edit| edit.set(INN, "name", "pub")).unwrap();
    assert_eq!(
        log.lines(),
        [
            r#"set 1 name: "inn" to "pub""#,
            r#"set 2 friends: ["dog","inn"] to ["dog","pub"]"#,
            r#"set 2 owner: "inn" to "pub""#
        ]
    );

    let twin = |edit: &mut glimt_doc::Transaction| edit.insert(Id::ROOT, "children", None, json!({ "name": "pub" }));
    assert_eq!(document.edit("", twin).unwrap_err().fault, Fault::Duplicate);
    document.edit("", |edit| edit.set(INN, "name", "dog")).unwrap_err();
    document.edit("", |edit| edit.unset(INN, "name")).unwrap();
    document.edit("", twin).unwrap();
    assert_eq!(document.references(CAT).find(|reference| reference.field == "owner").unwrap().target, Some(INN));
}

#[test]
fn a_dangling_reference_links_when_its_target_comes() {
    let mut document = with(json!([{ "owner": "late" }]));
    let log = Log::of(&mut document, Filter::all().under(Id(1)));
    assert_eq!(document.references(Id(1)).next().unwrap().target, None);
    document.edit("", |edit| edit.insert(Id::ROOT, "children", None, json!({ "name": "late" }))).unwrap();
    document.undo().unwrap();
    assert_eq!(log.lines(), ["link 1 owner to 2", "unlink 1 owner from 2"]);
}
