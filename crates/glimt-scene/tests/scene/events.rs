use std::sync::mpsc::{Receiver, channel};

use glimt_scene::format::Node;
use glimt_scene::{Dirty, EditScene, Event, Flow, Handle, Scene, Transform};
use serde_json::json;

use crate::support::*;

fn cars() -> (Scene, [Handle; 4]) {
    let wheel = json!({ "name": "wheel", "mesh": { "type": "sphere" } });
    let mut scene = scene(
        json!([{ "name": "red", "children": [{ "name": "axle", "children": [wheel] }] }, { "name": "blue" }]),
        dripping(),
    );
    scene.bounds(scene.graph().root());
    let nodes = ["red", "axle", "wheel", "blue"].map(|name| scene.find(name).unwrap());
    (scene, nodes)
}

fn listen(scene: &mut Scene, nodes: &[Handle], flow: Flow) -> Receiver<Event> {
    let (sender, events) = channel();
    let listener = scene.graph_mut().add_listener(move |event, _| sender.send(*event).map_or(flow, |()| flow));
    nodes.iter().for_each(|&node| scene.graph_mut().listen_at(node, listener));
    events
}

fn heard(events: &Receiver<Event>) -> Vec<(Dirty, Handle, Handle)> {
    events.try_iter().map(|event| (event.dirty, event.node, event.at)).collect()
}

#[test]
fn one_listener_serves_many_nodes_and_is_told_both_ends() {
    let (mut scene, [red, axle, wheel, blue]) = cars();
    let events = listen(&mut scene, &[red, axle, blue], Flow::Bubble);
    scene.set_pose(wheel, Transform::at([1.0, 0.0, 0.0]));
    scene.update();
    assert_eq!(
        heard(&events),
        [
            (Dirty::Transform, wheel, axle),
            (Dirty::Transform, wheel, red),
            (Dirty::Bounds, wheel, axle),
            (Dirty::Bounds, wheel, red)
        ]
    );
    let node = id(&scene, "blue");
    scene.edit("", |edit| edit.set(node, "outline", true).and(edit.set(node, "name", "navy"))).unwrap();
    scene.update();
    assert_eq!(heard(&events), [(Dirty::RenderState, blue, blue)]);
}

#[test]
fn a_listener_can_stop_an_event() {
    let (mut scene, [red, axle, ..]) = cars();
    let (stopper, beside, above) = (
        listen(&mut scene, &[axle], Flow::Stop),
        listen(&mut scene, &[axle], Flow::Bubble),
        listen(&mut scene, &[red], Flow::Bubble),
    );
    let node = id(&scene, "wheel");
    scene.edit("", |edit| edit.set(node, "visible", false)).unwrap();
    assert_eq!([stopper, beside, above].map(|events| heard(&events).len()), [1, 1, 0]);
}

#[test]
fn a_detach_carries_the_former_parent_and_reaches_the_former_ancestors() {
    let (mut scene, [red, axle, wheel, blue]) = cars();
    let events = listen(&mut scene, &[red, blue], Flow::Bubble);
    let [moved, new_parent] = ["axle", "blue"].map(|name| id(&scene, name));
    scene.edit("", |edit| edit.move_node(moved, new_parent, None)).unwrap();
    assert_eq!(heard(&events), [(Dirty::Detached { former_parent: red }, axle, red), (Dirty::Attached, axle, blue)]);
    scene.update();
    assert_eq!(
        heard(&events),
        [(Dirty::Transform, axle, blue), (Dirty::Bounds, red, red), (Dirty::Bounds, blue, blue)]
    );

    let own = listen(&mut scene, &[wheel], Flow::Bubble);
    scene.edit("", |edit| edit.remove(moved)).unwrap();
    assert_eq!(heard(&events), [(Dirty::Detached { former_parent: blue }, axle, blue)]);
    assert_eq!(heard(&own), [(Dirty::Detached { former_parent: axle }, wheel, wheel)]);
    scene.undo().unwrap();
    assert_eq!((heard(&events), heard(&own)), (vec![(Dirty::Attached, scene.find("axle").unwrap(), blue)], vec![]));
}

#[test]
fn a_failed_edit_and_a_removed_listener_give_no_events() {
    let (mut scene, [red, ..]) = cars();
    let (events, parent) = (listen(&mut scene, &[red], Flow::Bubble), id(&scene, "red"));
    scene.edit("", |edit| edit.add_node(parent, Node::default()).and(edit.set(parent, "scale", "big"))).unwrap_err();
    scene.update();
    assert_eq!(heard(&events), []);

    let listener = scene.graph_mut().add_listener(|_, _| panic!("it was removed"));
    scene.graph_mut().listen_at(red, listener);
    scene.graph_mut().remove_listener(listener);
    scene.edit("", |edit| edit.add_node(parent, Node::default())).unwrap();
    assert_eq!(heard(&events).len(), 1);
}
