//! Transforms, bounds and render state, against working them all out from the document.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3, EulerRot, Quat, Vec3};
use glimt_doc::{Error, Fault, Id, Transaction};
use glimt_scene::format::{Geometry, Node};
use glimt_scene::{EditScene, ReadScene, RenderState, Scene, SceneSettings, Transform};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

type Step = (u8, usize, usize, [i8; 3]);

fn nodes(document: &glimt_doc::Document) -> Vec<Id> {
    document.subtree(Id::ROOT).into_iter().filter(|&item| document.class(item) == Some("Node")).collect()
}

fn perform(edit: &mut Transaction, (what, a, b, v): Step) -> Result<(), Error> {
    let all = nodes(edit);
    let (node, parent) = (
        all.get(a % all.len().max(1)).copied().unwrap_or(Id::ROOT),
        all.get(b % (all.len() + 1)).copied().unwrap_or(Id::ROOT),
    );
    let mesh = Some(Geometry::Box { size: v.map(|side| f32::from(side).abs() + 1.0) });
    match what {
        0..=2 => edit
            .add_node(parent, Node { position: v.map(f64::from), mesh: mesh.filter(|_| what > 0), ..Node::default() })
            .map(drop),
        3 | 4 => edit.move_node(node, parent, None),
        5 => edit.remove(node),
        6 => edit.set(node, "position", v),
        7 => edit.set(node, "rotation", v.map(|angle| f32::from(angle) * 20.0)),
        8 => edit.set(node, "scale", v.map(|factor| f32::from(factor) / 8.0 + 0.3)),
        9 => edit.set(node, "mesh", mesh.filter(|_| b % 2 == 0)),
        10 => edit.set(node, ["visible", "outline", "casts_shadows"][b % 3], v[0] > 0),
        _ => edit.insert(node, "vectors/shapes", None, json!({ "points": [[v[0], v[1]], [v[2], 0]] })).map(drop),
    }
}

struct Expected {
    transform: DAffine3,
    bounds: Option<[DVec3; 2]>,
    state: RenderState,
}

fn round(points: impl Iterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    points.map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

fn recompute(scene: &Scene, poses: &HashMap<Id, Transform>) -> HashMap<Id, Expected> {
    let document = scene.document();
    let mut all = HashMap::from([(
        Id::ROOT,
        Expected { transform: DAffine3::IDENTITY, bounds: None, state: RenderState::default() },
    )]);
    for id in nodes(document) {
        let (node, parent) = (document.node(id).unwrap(), &all[&document.parent(id).unwrap()]);
        let [x, y, z] = node.rotation.map(|angle| f64::from(angle).to_radians());
        let transform = parent.transform
            * match poses.get(&id) {
                Some(pose) => DAffine3::from_scale_rotation_translation(
                    pose.scale.into(),
                    pose.rotation.as_dquat(),
                    pose.position,
                ),
                None => DAffine3::from_scale_rotation_translation(
                    Vec3::from(node.scale.axes()).into(),
                    DQuat::from_euler(EulerRot::ZYX, z, y, x),
                    node.position.into(),
                ),
            };
        let size = node
            .mesh
            .map(|mesh| if let Geometry::Box { size } = mesh { Vec3::from(size).as_dvec3() } else { unreachable!() });
        let points = node
            .vectors
            .iter()
            .flat_map(|vectors| &vectors.shapes)
            .flat_map(|shape| &shape.points)
            .map(|&[x, y]| DVec3::new(x, y, 0.0));
        let own = round(points.chain(size.into_iter().flat_map(|size| [size / 2.0, size / -2.0])));
        let corners = own.into_iter().flat_map(|own| {
            (0..8).map(move |corner| DVec3::new(own[corner & 1].x, own[corner >> 1 & 1].y, own[corner >> 2].z))
        });
        let state = RenderState {
            visible: parent.state.visible && node.visible,
            outline: node.outline.unwrap_or(parent.state.outline),
            casts_shadows: node.casts_shadows.unwrap_or(parent.state.casts_shadows),
            ..parent.state
        };
        all.insert(
            id,
            Expected { transform, bounds: round(corners.map(|corner| transform.transform_point3(corner))), state },
        );
    }
    for id in nodes(document).into_iter().rev() {
        let (own, parent) = (all[&id].bounds, all.get_mut(&document.parent(id).unwrap()).unwrap());
        parent.bounds = round(own.into_iter().chain(parent.bounds).flatten());
    }
    all
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn incremental_updates_equal_a_full_recomputation(
        frames in prop::collection::vec((0..8u8, prop::collection::vec((0..12u8, 0..99usize, 0..99usize, [-9..9i8, -9..9, -9..9]), 1..5)), 1..40),
        is_roomy: bool,
    ) {
        let (mut scene, mut poses) = (Scene::default(), HashMap::new());
        // Few moves among many slots are followed down the tree, and many among few are swept.
        for count in [if is_roomy { 200 } else { 0 }, 0] {
            scene.set_value(json!({ "nodes": vec![json!({}); count] })).unwrap();
        }
        scene.document_mut().clear_history();
        let changes = scene.document_mut().subscribe(glimt_doc::Filter::all());
        for (frame, (how, steps)) in frames.into_iter().enumerate() {
            let all = nodes(scene.document());
            match how {
                0 => _ = scene.undo(),
                1 | 2 if !all.is_empty() => for (_, a, b, v) in steps {
                    let pose = Transform { rotation: Quat::from_rotation_y(b as f32), ..Transform::at(v.map(f64::from)) };
                    scene.set_pose(scene.graph().handle(all[a % all.len()]).unwrap(), pose);
                    poses.insert(all[a % all.len()], pose);
                },
                _ => _ = scene.edit("", |edit| steps.iter().try_for_each(|&step| perform(edit, step))),
            }
            for change in changes.take().iter().flat_map(|set| &set.changes) {
                if matches!(change.field(), "position" | "rotation" | "scale") || !scene.document().contains(change.item()) {
                    poses.remove(&change.item());
                }
            }
            if frame % 2 == 0 {
                scene.update();
            }
            let expected = recompute(&scene, &poses);
            prop_assert_eq!(scene.graph().len() + 1, expected.len());
            for (&id, expected) in &expected {
                let node = scene.graph().handle(id).unwrap();
                prop_assert!(scene.graph().world_transform(node).unwrap().abs_diff_eq(expected.transform, 1e-3));
                prop_assert_eq!(scene.graph().render_state(node), Some(&expected.state));
            }
            for (&id, expected) in expected.iter().filter(|_| frame % 3 == 0) {
                let bounds = scene.bounds(scene.graph().handle(id).unwrap());
                let is_near = bounds.zip(expected.bounds).is_none_or(|(a, b)| a[0].abs_diff_eq(b[0], 1e-3) && a[1].abs_diff_eq(b[1], 1e-3));
                prop_assert!(is_near && bounds.is_some() == expected.bounds.is_some(), "{:?} is not {:?}", bounds, expected.bounds);
            }
        }
    }
}

#[test]
fn an_update_touches_only_what_has_moved() {
    let mut scene = scene(json!([{ "name": "a", "children": [{ "name": "b" }] }, { "name": "c" }]), dripping());
    let [a, b, c] = ["a", "b", "c"].map(|name| scene.find(name).unwrap());
    scene.update();
    scene.set_pose(a, Transform::at([1e7, 0.0, 0.0]));
    scene.set_pose(b, Transform::at([1e-4, 0.0, 0.0]));
    scene.set_pose(c, Transform::IDENTITY);
    scene.set_pose(c, Transform::at([f64::NAN; 3]));
    scene.update();
    assert_eq!(scene.graph().moved().collect::<Vec<_>>(), [a, b]);
    assert_eq!(scene.graph().world_transform(b).unwrap().translation.x, 1e7 + 1e-4);
    scene.update();
    assert_eq!(scene.graph().moved().count(), 0);
}

#[test]
fn a_stale_handle_finds_nothing_even_when_its_node_comes_back() {
    let mut scene = scene(json!([{ "name": "a" }]), dripping());
    let (node, handle) = (id(&scene, "a"), scene.find("a").unwrap());
    scene.edit("", |edit| edit.remove(node)).unwrap();
    scene.undo().unwrap();
    scene.set_pose(handle, Transform::at([1.0; 3]));
    assert!(
        scene.graph().id(handle).is_none()
            && scene.graph().world_transform(handle).is_none()
            && scene.bounds(handle).is_none()
    );
    let fresh = scene.graph().handle(node).unwrap();
    assert!(fresh != handle && scene.graph().transform(fresh) == Some(Transform::IDENTITY));
}

#[test]
fn a_chain_of_100_000_nodes_gives_right_results_and_clear_errors() {
    let mut scene = Scene::default();
    let link = Node { position: [1.0, 0.0, 0.0], mesh: Some(Geometry::Sphere { radius: 0.5 }), ..Node::default() };
    let last = scene
        .edit("", |edit| (0..100_000).try_fold(Id::ROOT, |parent, _| edit.add_node(parent, link.clone())))
        .unwrap();
    let (first, root) = (scene.document().children(Id::ROOT)[0], scene.graph().root());
    let (heard, events) = std::sync::mpsc::channel();
    let listener = scene.graph_mut().add_listener(move |event, _| {
        heard.send(event.dirty).map_or(glimt_scene::Flow::Stop, |()| glimt_scene::Flow::Bubble)
    });
    scene.graph_mut().listen_at(root, listener);
    assert_eq!(scene.bounds(root), Some([DVec3::new(0.5, -0.5, -0.5), DVec3::new(100_000.5, 0.5, 0.5)]));
    assert_eq!(events.try_iter().count(), 200_000);

    scene.edit("", |edit| edit.set(first, "visible", false)).unwrap();
    assert!(!scene.graph().render_state(scene.graph().handle(last).unwrap()).unwrap().visible);
    assert_eq!(scene.edit("", |edit| edit.move_node(first, last, None)).unwrap_err().fault, Fault::Cycle);
    assert_eq!((scene.to_json().unwrap_err().fault, scene.contents().depth), (Fault::TooLarge, 100_000));
    assert_eq!(scene.agents(glimt_scene::agents::built_in()).run().all.len(), 2);
    scene.edit("", |edit| edit.remove(first)).unwrap();
    assert!(scene.graph().is_empty() && scene.bounds(root).is_none());
}

#[test]
fn threads_change_no_bit_of_a_wide_tree() {
    struct Backwards;
    impl glimt_sim::Threads for Backwards {
        fn count(&self) -> usize {
            3
        }
        fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
            std::thread::scope(|scope| (0..jobs).rev().for_each(|index| _ = scope.spawn(move || job(index))));
        }
    }
    let threads: [Box<dyn glimt_sim::Threads>; 2] = [Box::new(glimt_sim::SingleThread), Box::new(Backwards)];
    let [one, three] = threads.map(|threads| {
        let mut scene = Scene::new(SceneSettings {
            world: glimt_sim::Settings { threads, ..Default::default() },
            ..Default::default()
        });
        let node = |index: u16| json!({ "rotation": [index, 1, 2], "position": [1, 2, 3] });
        scene
            .set_value(
                json!({ "nodes": [{ "rotation": [9, 8, 7], "children": (0..30_000).map(node).collect::<Vec<_>>() }] }),
            )
            .unwrap();
        scene.update();
        scene.graph().moved().map(|node| scene.graph().world_transform(node)).collect::<Vec<_>>()
    });
    assert!(one.len() == 30_001 && one == three);
}
