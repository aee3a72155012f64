//! An application's own types.

use glimt_doc::{Change, Fault, Filter, Id};
use glimt_scene::format::{Component, Components, Node, NodeRef};
use glimt_scene::{EditScene, ReadScene, Scene, SceneSettings, agents};
use serde_json::json;

use crate::support::*;

#[derive(Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Guard {
    #[schemars(range(max = 100))]
    health: f32,
    badge: u64,
    shield: Option<(u8, String)>,
    post: Option<NodeRef>,
    patrol: Vec<Stop>,
}

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Stop {
    at: NodeRef,
}

impl Component for Guard {
    const NAME: &'static str = "guard";
}

fn castle() -> (Scene, [Id; 2]) {
    let mut scene =
        Scene::new(SceneSettings { components: Components::default().with::<Guard>(), ..SceneSettings::default() });
    let nodes = scene.edit("", |edit| {
        let [guard, gate] = [edit.add_node(Id::ROOT, Node::named("guard"))?, edit.add_node(Id::ROOT, Node::default())?];
        let at = edit.reference(gate)?;
        edit.set_component(
            guard,
            &Guard { health: 0.1, badge: u64::MAX, post: Some(at.clone()), patrol: vec![Stop { at }], shield: None },
        )?;
        Ok([guard, gate])
    });
    (scene, nodes.unwrap())
}

#[test]
fn components_have_events_undo_and_checks() {
    let (mut scene, [guard, gate]) = castle();
    let (before, changes) = (
        scene.document().component::<Guard>(guard).unwrap(),
        scene.document_mut().subscribe(Filter::all().kind("guard")),
    );
    assert_eq!(
        (before.health, before.badge, scene.document().node_named(&before.patrol[0].at.0)),
        (0.1, u64::MAX, Some(gate))
    );
    let relieve = |own: &mut Guard| (own.post, own.patrol) = (None, Vec::new());
    scene.edit("", |edit| edit.update_component(guard, relieve).and(edit.set(gate, "name", "gate"))).unwrap();
    let set = changes.take().unwrap();
    let count = |test: fn(&Change) -> bool| set.changes.iter().filter(|change| test(change)).count();
    assert_eq!(
        [
            count(|change| change.field() == "components/guard/post"),
            count(|change| matches!(change, Change::Remove { .. })),
            set.changes.len()
        ],
        [2, 1, 4]
    );
    scene.undo().unwrap();
    assert_eq!(scene.document().component(guard), Some(before));

    let error = scene.edit("", |edit| edit.update_component(guard, |own: &mut Guard| own.health = 101.0)).unwrap_err();
    assert_eq!((error.fault, &*error.path), (Fault::OutOfRange, "nodes/guard/components/guard/health"));
    assert_eq!(
        scene.edit("", |edit| edit.set(guard, "components/guard/shield", json!(["x", 1]))).unwrap_err().fault,
        Fault::WrongType
    );
}

#[test]
fn their_references_hold_nodes_or_cascade_and_agents_see_them_dangle() {
    let (mut scene, [guard, gate]) = castle();
    let error = scene.edit("", |edit| edit.remove(gate)).unwrap_err();
    assert!(
        error.fault == Fault::InUse && error.message.contains("nodes/guard/components/guard/patrol/0/at"),
        "{error}"
    );
    scene.edit("", |edit| edit.remove_with_references(gate)).unwrap();
    assert_eq!(scene.document().component(guard), Some(Guard { health: 0.1, badge: u64::MAX, ..Guard::default() }));

    let mut agents = scene.agents(agents::built_in());
    scene
        .edit("", |edit| {
            edit.update_component(guard, |own: &mut Guard| own.patrol.push(Stop { at: NodeRef("moat".into()) }))
        })
        .unwrap();
    let found = agents.run().all[0].clone();
    assert_eq!((found.rule, &*found.path), ("dangling-reference", "nodes/guard/components/guard/patrol/0/at"));
    scene.edit("", |edit| found.fix.unwrap().apply(edit)).unwrap();
    assert!(agents.run().all.iter().all(|finding| finding.rule != "dangling-reference"));
}

#[test]
fn a_program_that_does_not_know_a_component_keeps_it() {
    let (known, mut other) = (castle().0, Scene::default());
    other.set_value(glimt_doc::Jsonc::parse(&known.to_json().unwrap()).unwrap().value().unwrap()).unwrap();
    let node = id(&other, "guard");
    other.edit("", |edit| edit.update(node, "", |node: &mut Node| node.visible = false)).unwrap();
    other.undo().unwrap();
    assert_eq!(other.to_value(), known.to_value());
}
