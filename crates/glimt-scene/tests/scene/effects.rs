//! Effects on nodes.

use glam::{DVec3, Vec3};
use glimt_doc::{Fault, Id};
use glimt_scene::format::{Collider, Geometry, Node};
use glimt_scene::{EditScene, ReadScene, Transform};
use glimt_sim::DrawData;
use serde_json::{Value, json};

use crate::support::*;

fn player(name: &str, overrides: Value) -> Value {
    json!({ "name": name, "effect": { "file": "fx", "overrides": overrides } })
}

#[test]
fn an_effect_travels_with_a_pose_and_jumps_with_an_edit() {
    let mut scene = scene(
        json!([{ "name": "cart", "children": [player("tap", json!({ "groups/drops/emitters/0/flow": 600 }))] }]),
        dripping(),
    );
    let (cart, node) = (scene.find("cart").unwrap(), id(&scene, "cart"));
    scene.set_pose(cart, Transform::at([10.0, 0.0, 0.0]));
    scene.step();
    scene.edit("", |edit| edit.set(node, "position", [50, 0, 0])).unwrap();
    scene.step();
    scene.teleport(cart, Transform::at([90.0, 0.0, 0.0]));
    scene.step();
    let places: Vec<_> = particles(&scene, "tap").iter().map(|drop| drop.position.x.round() as i32).collect();
    assert_eq!(places, (0..10).chain([50; 10]).chain([90; 10]).collect::<Vec<_>>());
}

#[test]
fn overrides_are_for_one_instance_and_share_what_they_can() {
    let nodes = json!([
        player("plain", json!({})),
        player("red", json!({ "groups/drops/emitters/0/flow": 120, "groups/0/radius": 2 })),
        player("few", json!({ "groups/drops/capacity": 5, "groups/drops/color": "#f00", "groups/nobody/radius": 1 })),
    ]);
    let mut scene = scene(nodes, dripping());
    steps(&mut scene, 30);
    assert_eq!(["plain", "red", "few"].map(|name| particles(&scene, name).len()), [30, 60, 5]);
    let [plain, red, few] =
        ["plain", "red", "few"].map(|name| scene.world().effect_of(scene.instance(scene.find(name).unwrap()).unwrap()));
    assert!(plain == red && plain != few && particles(&scene, "few")[0].color == [1.0, 0.0, 0.0, 1.0]);
    let problems: Vec<_> = scene.problems().into_iter().map(|problem| (problem.fault, problem.path)).collect();
    assert_eq!(problems, [(Fault::Dangling, "nodes/few/effect/overrides/groups~1nobody~1radius".into())]);

    let node = id(&scene, "red");
    scene.edit("", |edit| edit.unset(node, "effect/overrides")).unwrap();
    steps(&mut scene, 30);
    assert_eq!(particles(&scene, "red").len(), 90);
}

#[test]
fn live_particles_survive_a_change_of_capacity_or_rate() {
    let mut scene = scene(json!([player("tap", json!({}))]), dripping());
    let (effect, node) = (scene.document().effect_named("fx").unwrap(), id(&scene, "tap"));
    let edits = [
        (effect, "groups/drops/capacity", json!(20_000)),
        (effect, "groups/drops/emitters/0/flow", json!(600)),
        (node, "effect/overrides", json!({ "groups/drops/capacity": 7 })),
        (node, "effect/overrides", json!({ "groups/drops/emitters/0/flow": 60 })),
        (effect, "groups/drops/name", json!("beads")),
    ];
    let mut counts = Vec::new();
    for (item, field, value) in edits {
        steps(&mut scene, 10);
        let before = particles(&scene, "tap");
        scene.edit("", |edit| edit.set(item, field, &value)).unwrap();
        assert_eq!(particles(&scene, "tap"), before);
        counts.push(before.len());
    }
    assert_eq!(counts, [10, 20, 120, 120, 130]);
    assert_eq!(
        scene
            .edit("", |edit| edit.set(effect, "groups/0/on_death", json!([{ "type": "spawn", "group": "x" }])))
            .unwrap_err()
            .fault,
        Fault::Dangling
    );
}

#[test]
fn a_far_floor_and_500_colliders_all_collide_and_bounds_change_nothing() {
    let place = |index: usize| [(index % 25) as f32 * 3.0, 0.0, (index / 25) as f32 * 3.0];
    let run = |asks_for_bounds: bool| {
        let group = json!({ "immortal": true, "modifiers": [{ "type": "gravity" }] });
        let mut scene = scene(json!([player("rain", json!({}))]), json!({ "groups": [group] }));
        let positions: Vec<_> = (0..501).map(place).collect();
        let rain = scene.instance(scene.find("rain").unwrap()).unwrap();
        scene
            .world_mut()
            .add_particles(rain, 0, &glimt_sim::effect::Particles { positions: &positions, ..Default::default() })
            .unwrap();
        let shapes = [
            Geometry::Box { size: [1.0; 3] },
            Geometry::Sphere { radius: 0.5 },
            Geometry::Cylinder { radius: 0.4, height: 1.0 },
        ];
        let solid = |shape: &Geometry, position| Node {
            position,
            collider: Some(Collider { shape: Some(shape.clone()), restitution: 0.0, friction: 1.0 }),
            ..Node::default()
        };
        scene
            .edit("", |edit| {
                for index in 0..500 {
                    let [x, _, z] = place(index).map(f64::from);
                    edit.add_node(Id::ROOT, solid(&shapes[index % 3], [x, -1.5 - (index % 7) as f64, z]))?;
                }
                edit.add_node(Id::ROOT, solid(&Geometry::Plane, [0.0, -100.0, 0.0]))
            })
            .unwrap();
        for _ in 0..300 {
            scene.step();
            if asks_for_bounds {
                let [low, high] = scene.bounds(scene.graph().root()).unwrap();
                assert!(
                    particles(&scene, "rain")
                        .iter()
                        .all(|drop| drop.position.cmpge(low).all() && drop.position.cmple(high).all())
                );
            }
        }
        particles(&scene, "rain")
    };
    let drops = run(true);
    for (index, drop) in drops.iter().enumerate() {
        let top = if index < 500 { -1.0 - (index % 7) as f64 } else { -100.0 };
        assert!((drop.position.y - top).abs() < 1e-3, "{index} is at {}", drop.position);
    }
    assert!(drops.len() == 501 && drops == run(false));
}

#[test]
fn a_posed_collider_carries_particles_and_an_effect_can_pass_through() {
    let effect = json!({ "groups": [{ "immortal": true, "emitters": [{ "type": "static", "bursts": [{}] }], "modifiers": [{ "type": "gravity" }] }] });
    let lift =
        json!({ "name": "lift", "position": [0, -1, 0], "mesh": { "type": "box" }, "collider": { "restitution": 0 } });
    let mut scene = scene(
        json!([lift, player("rider", json!({})), { "name": "ghost", "effect": { "file": "fx", "collides": false } }]),
        effect,
    );
    let lift = scene.find("lift").unwrap();
    for step in 1..=120 {
        scene.set_pose(lift, Transform::at([0.0, f64::from(step) / 60.0 - 1.0, 0.0]));
        scene.step();
    }
    assert!(
        (particles(&scene, "rider")[0].position.y - 1.5).abs() < 1e-3
            && particles(&scene, "ghost")[0].position.y < -19.0
    );
}

#[test]
fn a_hidden_node_hides_its_effect_and_meshes_and_a_removed_one_ends_them() {
    let lamp = json!({ "name": "lamp", "material": { "color": "#f00" }, "children": [player("tap", json!({})), { "mesh": { "type": "box" } }] });
    let (mut scene, mut data) = (scene(json!([lamp]), dripping()), DrawData::default());
    let mut drawn = |scene: &mut glimt_scene::Scene| {
        steps(scene, 5);
        let meshes = scene.draw_data(DVec3::ZERO, Vec3::Z, &mut data).meshes;
        (
            data.groups().iter().map(|sprites| sprites.len()).sum::<usize>(),
            meshes.iter().map(|mesh| mesh.material.color.to_floats()[0]).sum::<f32>(),
        )
    };
    let node = id(&scene, "lamp");
    assert_eq!(drawn(&mut scene), (5, 1.0));
    scene.edit("", |edit| edit.set(node, "visible", false)).unwrap();
    assert_eq!(drawn(&mut scene), (0, 0.0));
    scene.undo().unwrap();
    assert_eq!(drawn(&mut scene), (15, 1.0));
    scene.edit("", |edit| edit.remove(node)).unwrap();
    assert_eq!(drawn(&mut scene), (0, 0.0));
}

#[test]
fn a_report_counts_each_group_over_its_instances() {
    let nodes = json!([player("a", json!({})), player("b", json!({ "groups/0/capacity": 100 })), { "mesh": { "type": "box" }, "light": { "type": "point" } }]);
    let mut scene = scene(nodes, dripping());
    let (cost, contents) = (scene.measure(Some(2.0), |_| {}), scene.contents());
    let group = &cost.groups[0];
    assert_eq!(
        (group.instances, group.capacity, group.peak, group.born, group.dropped, cost.peak),
        (2, 10_100, 220, 220, 20, 220)
    );
    assert!(group.ms > 0.0 && group.ms <= cost.ms && group.peak_bytes >= 220 * 36);
    assert_eq!((contents.nodes, contents.effects, contents.meshes, contents.lights), (3, 2, 1, 1));
}

#[test]
fn a_restart_equals_a_fresh_start_whenever_it_comes() {
    let mut scene = scene(json!([player("tap", json!({}))]), dripping());
    let mut run = || {
        scene.advance(0.11);
        let count = particles(&scene, "tap").len();
        scene.restart();
        count
    };
    assert_eq!([run(), run(), run()], [6; 3]);
}
