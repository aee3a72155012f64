//! The layers of nodes.

use glam::{DVec3, Vec3};
use glimt_scene::{ReadScene, Scene};
use glimt_sim::DrawData;
use glimt_vector::{Layer, Shape, Stroke};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

fn layers(scene: &mut Scene) -> Vec<Layer> {
    scene
        .draw_data(DVec3::ZERO, Vec3::Z, &mut DrawData::default())
        .layers
        .iter()
        .map(|drawn| drawn.layer.clone())
        .collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_layer_follows_every_edit_of_its_shapes(commits in prop::collection::vec(prop::collection::vec((0..6u8, 0..99usize, 0..99usize), 0..4), 1..20)) {
        let mut scene = scene(json!([{ "name": "plan" }]), dripping());
        let node = id(&scene, "plan");
        scene.document_mut().clear_history();
        for steps in commits {
            _ = if steps.is_empty() { scene.undo().map(drop) } else { scene.edit("", |edit| steps.iter().try_for_each(|&(what, a, b)| {
                let shapes: Vec<_> = edit.items(node, "vectors/shapes").collect();
                match (what, shapes.get(a % shapes.len().max(1))) {
                    (2, Some(&shape)) => edit.set(shape, "points", [[b, 1]]),
                    (3, Some(&shape)) => edit.move_to(shape, node, "vectors/shapes", Some(b % shapes.len())),
                    (4, Some(&shape)) => edit.remove(shape),
                    (5, _) if a < 20 => edit.unset(node, "vectors"),
                    _ => edit.insert(node, "vectors/shapes", Some(b % (shapes.len() + 1)), json!({ "points": [[a, b]] })).map(drop),
                }
            })) };
            let drawn: Vec<_> = layers(&mut scene).iter().flat_map(|layer| (0..).map_while(|index| layer.get(index))).collect();
            prop_assert_eq!(drawn, scene.document().node(node).unwrap().vectors.unwrap_or_default().shapes);
        }
    }
}

#[test]
fn an_edit_of_one_shape_leaves_the_other_chunks_alone() {
    let shapes: Vec<_> = (0..40).map(|row| json!({ "points": vec![[row, 0]; 1000] })).collect();
    let mut scene = scene(json!([{ "name": "plan", "vectors": { "shapes": shapes } }]), dripping());
    let ids = |scene: &mut Scene| layers(scene)[0].chunks().map(|chunk| chunk.id()).collect::<Vec<_>>();
    let (before, node) = (ids(&mut scene), id(&scene, "plan"));
    scene.edit("", |edit| edit.set(node, "vectors/shapes/20/stroke/width", 3)).unwrap();
    assert_eq!(
        ids(&mut scene).iter().zip(before).map(|(now, before)| *now == before).collect::<Vec<_>>(),
        [true, false, true]
    );
}

#[test]
fn a_ray_picks_the_nearest_layer_and_the_top_shape() {
    let tile = |side: i32| json!({ "points": [[0, 0], [side, 0], [side, side], [0, side]], "fill": {} });
    let floor = |name: &str, y: i32, shapes| json!({ "name": name, "position": [0, y, 0], "rotation": [-90, 0, 0], "scale": 2, "vectors": { "shapes": shapes } });
    let mut scene =
        scene(json!([floor("upper", 3, json!([tile(1)])), floor("lower", 0, json!([tile(4), tile(2)]))]), dripping());
    let [upper, lower] = ["upper", "lower"].map(|name| scene.find(name).unwrap());
    scene
        .graph_mut()
        .layer_mut(lower)
        .unwrap()
        .push(Shape::line([[9.0, 9.0]], Stroke { width: 4.0, ..Stroke::default() }));
    let pick = |at: f64| {
        scene
            .pick([DVec3::new(at, 9.0, -at), DVec3::NEG_Y], |_| 0.1, 1.0)
            .map(|hit| (hit.node, hit.index, hit.item.is_some()))
    };
    assert_eq!(
        [1.0, 3.0, 7.0, 18.2, 18.25].map(pick),
        [Some((upper, 0, true)), Some((lower, 1, true)), Some((lower, 0, true)), Some((lower, 0, false)), None]
    );
    assert!((scene.bounds(lower).unwrap()[1].x - 18.0).abs() < 1e-5);
}
