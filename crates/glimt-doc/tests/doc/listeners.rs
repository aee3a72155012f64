use std::sync::mpsc::channel;

use glimt_doc::{Fault, Filter, Id, Origin};
use serde_json::{Value, json};

use crate::support::*;

const HALL: Id = Id(1);
const YARD: Id = Id(2);
const LAMP: Id = Id(3);

fn house() -> glimt_doc::Document {
    with(json!([{ "name": "hall", "children": [{ "name": "lamp", "lamp": {} }] }, { "name": "yard" }]))
}

#[test]
fn each_sort_of_filter_lets_only_its_own_through() {
    let mut document = house();
    let above = |value: Option<&Value>| value.and_then(Value::as_f64) > Some(100.0);
    let filters = [
        Filter::all().under(YARD),
        Filter::all().kind("lamp"),
        Filter::all().field("lamp/power"),
        Filter::all().origin(Origin::named("wind")),
        Filter::all().not_origin(Origin::EDIT).field("size"),
        Filter::all().field("lamp/power").when(move |before, after| !above(before) && above(after)),
    ];
    let logs = filters.map(|filter| Log::of(&mut document, filter));
    document.edit("", |edit| edit.set(LAMP, "lamp/power", 80).and(edit.set(HALL, "size", 2))).unwrap();
    document.edit("", |edit| edit.set(LAMP, "lamp/power", 200).and(edit.set(LAMP, "lamp/color", "#f00"))).unwrap();
    document.edit("", |edit| edit.set(YARD, "size", 3).map(|()| edit.origin = Origin::named("wind"))).unwrap();
    let (yard, dim, bright) = ("set 2 size: 1 to 3", "set 3 lamp/power: 60 to 80", "set 3 lamp/power: 80 to 200");
    let color = r##"set 3 lamp/color: none to "#f00""##;
    assert_eq!(
        logs.map(|log| log.lines()),
        [vec![yard], vec![color, dim, bright], vec![dim, bright], vec![yard], vec![yard], vec![bright]]
    );
}

#[test]
fn what_moves_between_subtrees_leaves_one_and_enters_the_other() {
    let mut document = house();
    let [hall, yard, all] = [HALL, YARD, Id::ROOT].map(|item| Log::of(&mut document, Filter::all().under(item)));
    document.edit("", |edit| edit.move_to(LAMP, YARD, "children", None)).unwrap();
    assert_eq!(
        [hall, yard, all].map(|log| log.lines()),
        [["remove 3 from 1/0"], ["insert 3 at 2/0"], ["move 3 from 1/0 to 2/0"]]
    );
}

#[test]
fn a_listeners_edit_comes_later_and_is_undone_with_its_cause() {
    let mut document = house();
    document.listen(Filter::all().under(HALL).field("size").not_origin(Origin::UNDO), |heard| {
        let size = heard.set.changes[0].after();
        heard.edit_later("match", move |edit| edit.set(YARD, "size", size));
    });
    let (log, before) = (Log::of(&mut document, Filter::all()), state(&document));
    document.edit("grow", |edit| edit.set(HALL, "size", 4)).unwrap();
    let sets: Vec<_> = log.sets().into_iter().map(|set| (set.label, set.origin, set.changes[0].item())).collect();
    assert_eq!(sets, [("grow".into(), Origin::EDIT, HALL), ("match".into(), Origin::LISTENER, YARD)]);
    assert!(document.undo() == Ok(Some("grow".into())) && state(&document) == before);
}

#[test]
fn listeners_that_answer_each_other_are_stopped() {
    let mut document = house();
    let id = document.listen(Filter::all(), |heard| {
        heard.edit_later("more", |edit| edit.update(HALL, "size", |size: &mut f64| *size += 1.0));
    });
    document.edit("", |edit| edit.set(HALL, "size", 0)).unwrap();
    assert_eq!((document.get(HALL, "size"), document.refusals()[0].fault), (Some(json!(16)), Fault::Cycle));
    document.stop_listening(id);
    document.edit("", |edit| edit.set(HALL, "size", 0)).unwrap();
    assert!(document.get(HALL, "size") == Some(json!(0)) && document.refusals().is_empty());
}

#[test]
fn a_stalled_thread_holds_up_nothing_and_then_gets_one_squashed_set() {
    let mut document = house();
    let (subscription, (go, stalled)) = (document.subscribe(Filter::all()), channel());
    let thread = std::thread::spawn(move || {
        stalled.recv().unwrap();
        std::iter::from_fn(|| subscription.wait().then(|| subscription.take())?).collect::<Vec<_>>()
    });
    (2..=1000).for_each(|size| document.edit("", |edit| edit.set(YARD, "size", size)).unwrap());
    drop(document);
    go.send(()).unwrap();
    let sets = thread.join().unwrap();
    assert_eq!((sets.len(), sets[0].revision, sets[0].changes.len()), (1, 1000, 1));
    assert_eq!((sets[0].changes[0].before(), sets[0].changes[0].after()), (Some(json!(1)), Some(json!(1000))));
}
