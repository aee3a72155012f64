use glimt_doc::{Filter, Id};
use serde_json::{Value, json};

use crate::support::*;

fn reloaded(before: Value, after: Value) -> Vec<String> {
    let mut document = with(before);
    let log = Log::of(&mut document, Filter::all());
    document.edit("", |edit| edit.replace(Id::ROOT, json!({ "children": after }), &[])).unwrap();
    log.lines()
}

#[test]
fn items_keep_their_ids_through_a_reload() {
    let sizes = |sizes: &[u32]| sizes.iter().map(|size| json!({ "size": size })).collect();
    assert_eq!(reloaded(sizes(&[2, 3, 4]), sizes(&[5, 2, 3, 4])), ["insert 4 at 0/0"]);
    assert_eq!(reloaded(sizes(&[2, 3, 4]), sizes(&[2, 9, 4])), ["set 2 size: 3 to 9"]);
    assert_eq!(reloaded(sizes(&[2, 3, 4, 5]), sizes(&[5, 2, 3, 4])), ["move 4 from 0/3 to 0/0"]);
    assert_eq!(
        reloaded(
            json!([{ "name": "a", "size": 2 }, { "name": "b" }]),
            json!([{ "name": "z", "size": 2, "children": [{ "name": "b" }] }])
        ),
        ["move 2 from 0/1 to 1/0", r#"set 1 name: "a" to "z""#]
    );
}

#[test]
fn differences_are_those_of_meaning() {
    let document =
        with(json!([{ "name": "a", "lamp": { "color": "#f00" } }, { "name": "b", "size": 2, "children": [{}] }]));
    let same = json!([{ "size": 1.0, "lamp": { "power": 60, "color": "#FF0000ff" }, "name": "a" }, { "name": "b", "size": 2, "children": [{}] }]);
    assert_eq!(document.differences(Id::ROOT, json!({ "children": same }), &[]).unwrap(), []);

    let other = json!({ "children": [{ "name": "a", "lamp": { "color": "#f00", "power": 5 } }] });
    let expected = json!([
        { "kind": "set", "path": "children/a/lamp/power", "before": 60, "after": 5 },
        { "kind": "remove", "path": "children/b", "before": { "name": "b", "size": 2, "children": [{}] }, "after": null },
    ]);
    assert_eq!(json!(document.differences(Id::ROOT, other, &[]).unwrap()), expected);
}
