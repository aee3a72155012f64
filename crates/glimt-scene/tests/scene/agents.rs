//! Running agents.

use std::sync::mpsc::channel;

use glimt_doc::{Error, Id, Transaction};
use glimt_scene::agents::{self, Finding, Review, Severity};
use glimt_scene::{EditScene, ReadScene};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

fn perform(edit: &mut Transaction, (what, a, b): (u8, usize, usize)) -> Result<(), Error> {
    let of_class =
        |class| edit.subtree(Id::ROOT).into_iter().filter(|&item| edit.class(item) == Some(class)).collect::<Vec<_>>();
    let pick = |items: Vec<Id>, number: usize| items.get(number % items.len().max(1)).copied().unwrap_or(Id::ROOT);
    let (node, other, group) = (pick(of_class("Node"), a), pick(of_class("Node"), b), pick(of_class("Group"), a));
    let file = ["fx", "own", "gone"][b % 3];
    match what {
        0 | 1 => edit.insert(Id::ROOT, "nodes", Some(0), json!({ "effect": { "file": file } })).map(drop),
        2 => edit.remove(node),
        3 => edit.move_node(node, other, None),
        4 => edit.set(node, "effect/file", file),
        5 => edit.set(
            node,
            "effect/overrides",
            [
                json!({}),
                json!({ "groups/drops/capacity": 9 }),
                json!({ "groups/0/emitters": [{ "type": "random", "flow": a % 2 }] }),
            ][b % 3]
                .clone(),
        ),
        6 => edit.unset(node, "effect"),
        7 => edit.set(node, "visible", b % 2 == 0),
        8 => edit.set(node, "name", format!("n{}", b % 3)),
        9 => edit.set(node, "camera", json!({ "target": [0, 0, b as i32 % 2 * 2 - 1] })).and(edit.set(
            node,
            "position",
            [0, 0, 9],
        )),
        10 => edit.set(group, "capacity", [10, 10_000][b % 2]),
        11 => edit.set(group, "name", ["drops", "beads"][b % 2]),
        12 => edit.set(group, "emitters/0/flow", b % 2 * 60),
        13 => edit.set(edit.effect_named("own").unwrap_or(Id::ROOT), "id", ["own", "gone"][b % 2]),
        _ => edit.set(Id::ROOT, "budget", json!({ "particles": b * 2, "seconds": 1 })),
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn incremental_agents_equal_a_full_run(steps in prop::collection::vec((0..17u8, 0..99usize, 0..99usize), 1..25)) {
        let mut own = dripping();
        (own["id"], own["groups"][0]["lifetime"]) = ("own".into(), 1.into());
        let file = json!({ "nodes": [{ "effect": { "file": "fx" } }, { "mesh": { "type": "box" } }], "effects": [own] });
        let mut scene = Disk::with(&[("scene", file), ("fx", dripping())]).open("scene");
        let (mut eager, mut lagging) = (scene.agents(agents::built_in()), scene.agents(agents::built_in()));
        lagging.run();
        for step in steps {
            _ = if step.0 > 14 { scene.undo().map(drop) } else { scene.edit("", |edit| perform(edit, step)) };
            prop_assert_eq!(eager.run(), scene.agents(agents::built_in()).run());
        }
        prop_assert_eq!(lagging.run(), eager.run());
    }
}

#[test]
fn an_agent_of_ones_own_sees_only_what_changed_and_never_holds_up_a_commit() {
    let mut scene = scene(json!([{ "name": "low" }, { "name": "high", "position": [0, 200, 0] }]), dripping());
    let ((go, stalled), (looked, looks)) = (channel(), channel());
    let ceiling = move |review: &mut Review| {
        stalled.recv().unwrap();
        review.each_node(|review, node| {
            looked.send(node).unwrap();
            let is_high = review.document.node(node).unwrap().position[1] > 100.0;
            Vec::from_iter(
                is_high.then(|| Finding::new("ceiling", Severity::Warning, (node, "position"), "it is too high")),
            )
        });
    };
    let (watch, [low, high]) =
        (scene.agents(vec![Box::new(ceiling)]).spawn().unwrap(), ["low", "high"].map(|name| id(&scene, name)));
    go.send(()).unwrap();
    assert_eq!(watch.wait_for(scene.document().revision()).unwrap().all[0].path, "nodes/high/position");
    assert_eq!(looks.try_iter().collect::<Vec<_>>(), [low, high]);

    (1..=500).for_each(|y| scene.edit("", |edit| edit.set(low, "position", [0, y, 0])).unwrap());
    (0..2).for_each(|_| go.send(()).unwrap());
    assert_eq!(watch.wait_for(scene.document().revision()).unwrap().all.len(), 2);
    assert!(looks.try_iter().all(|node| node == low));
    let revision = scene.document().revision();
    drop(scene);
    assert_eq!(watch.wait_for(revision + 1), None);
}
