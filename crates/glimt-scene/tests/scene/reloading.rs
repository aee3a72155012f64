use glimt_doc::{Fault, Filter, Origin};
use serde_json::{Value, json};

use crate::support::*;

fn yard(x: i32) -> Value {
    json!({ "nodes": [{ "name": "tap", "position": [x, 0, 0], "effect": { "file": "sub/fx" } }] })
}

#[test]
fn a_save_is_one_small_transaction_under_live_particles() {
    let disk = Disk::with(&[("scene", yard(0)), ("sub/fx", dripping())]);
    let mut scene = disk.open("scene");
    let (handle, changes) = (scene.find("tap"), scene.document_mut().subscribe(Filter::all()));
    let mut effect = dripping();
    effect["groups"][0]["emitters"][0]["flow"] = 120.into();
    for (file, value, field) in [("sub/fx", effect, "flow"), ("scene", yard(5), "position")] {
        steps(&mut scene, 10);
        let (before, revision) = (particles(&scene, "tap"), scene.document().revision());
        disk.save(file, value);
        assert_eq!(scene.reload_changed(), [file]);
        let set = changes.take().unwrap();
        assert_eq!(
            (set.revision, &set.origin, set.changes.len(), set.changes[0].field()),
            (revision + 1, &Origin::FILE, 1, field)
        );
        assert!(particles(&scene, "tap") == before && scene.find("tap") == handle);
    }
    assert_eq!(
        [scene.undo(), scene.undo(), scene.undo()],
        [Ok(Some("Load scene".into())), Ok(Some("Load sub/fx".into())), Ok(None)]
    );
}

#[test]
fn a_broken_save_leaves_the_last_good_state_running_and_shows_the_error() {
    let disk = Disk::with(&[("scene", yard(0)), ("sub/fx", dripping())]);
    let mut scene = disk.open("scene");
    let mut needs_model = dripping();
    needs_model["groups"][0]["modifiers"] =
        json!([{ "type": "obstacle", "zone": { "type": "mesh", "file": "floor", "position": [0, -1, 0] } }]);
    let saves = [
        ("sub/fx", json!({ "groups": [{ "lifetme": 1 }] }), Some(("sub/fx", Fault::UnknownField))),
        ("sub/fx", needs_model, Some(("sub/fx", Fault::Unreadable))),
        ("sub/floor", json!(3), None),
        ("scene", json!({ "nodes": [{ "scale": "big" }] }), Some(("scene", Fault::WrongType))),
        ("scene", json!({ "version": 2, "nodes": [] }), Some(("scene", Fault::Unsupported))),
        ("scene", yard(0), None),
    ];
    for (round, (file, value, expected)) in saves.into_iter().enumerate() {
        disk.save(file, value);
        scene.reload_changed();
        steps(&mut scene, 10);
        let problems = scene.problems();
        assert_eq!(
            problems.iter().map(|problem| (problem.file.as_deref().unwrap(), problem.fault)).collect::<Vec<_>>(),
            Vec::from_iter(expected)
        );
        assert_eq!(particles(&scene, "tap").len(), 10 * (round + 1));
    }
}

#[test]
fn files_that_are_missing_are_taken_in_when_they_come() {
    let nodes = json!([{ "name": "tap", "effect": { "file": "fx" } }, { "name": "floor", "mesh": { "type": "mesh", "file": "floor" }, "collider": {} }]);
    let disk = Disk::with(&[("scene", json!({ "nodes": nodes }))]);
    let mut scene = disk.open("scene");
    let mut agents = scene.agents(glimt_scene::agents::built_in());
    assert_eq!(
        (scene.problems().len(), agents.run().all.iter().filter(|finding| finding.rule == "missing-asset").count()),
        (3, 2)
    );
    disk.save("fx", dripping());
    for half in [1.0, 4.0] {
        disk.save("floor", json!(half));
        scene.reload_changed();
        assert_eq!(scene.bounds(scene.find("floor").unwrap()).unwrap()[1].x, half);
    }
    steps(&mut scene, 3);
    assert!(particles(&scene, "tap").len() == 3 && scene.problems().is_empty() && agents.run().all.is_empty());
}

#[test]
fn a_scene_is_no_effect_not_even_its_own() {
    let nodes = json!([{ "effect": { "file": "scene" } }, { "effect": { "file": "other" } }, { "effect": { "file": "./scene" } }]);
    let file = json!({ "nodes": nodes });
    let scene = Disk::with(&[("scene", file.clone()), ("./scene", file.clone()), ("other", file)]).open("scene");
    assert_eq!(scene.problems().iter().map(|problem| problem.fault).collect::<Vec<_>>(), [Fault::WrongType; 3]);
}
