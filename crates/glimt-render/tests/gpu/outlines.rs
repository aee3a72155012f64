//! Outlines against the edges that shapes have.

use glam::{DVec2, DVec3};
use glimt_render::{Camera, Show};
use glimt_scene::format::Outline;
use glimt_sim::effect::Color;
use image::RgbaImage;
use serde_json::{Value, json};

use crate::support::*;

/// Only the outlines show, in red.
fn outlined(nodes: Value, camera: &Camera, width: f32, crease_angle: f32) -> RgbaImage {
    let mut offscreen = offscreen(Show::Final);
    let look = offscreen.renderer.look.as_mut().unwrap();
    (look.exposure, look.outline) = (0.0, Outline { width, color: Color::hex(0xff00_00ff), crease_angle });
    offscreen.capture(&mut scene(nodes, &[]), camera).unwrap()
}

/// Those of a cube that are next to a face whose normal is +x, +y or +z, each with how many such faces it has.
fn edges_of_cube(camera: &Camera, side: f64) -> Vec<([DVec2; 2], usize)> {
    let edge = |index: usize| {
        let (axis, signs) = (index / 4, [index & 1, index >> 1 & 1]);
        let ends = [0, 1].map(|end| {
            let corner: [f64; 3] =
                std::array::from_fn(|own| [end, signs[0], signs[1]][(own + 3 - axis) % 3] as f64 - 0.5);
            place_of(camera, DVec3::from(corner) * side)
        });
        (ends, signs[0] + signs[1])
    };
    (0..12).map(edge).filter(|edge| edge.1 > 0).collect()
}

#[track_caller]
fn assert_shows(image: &RgbaImage, edges: &[[DVec2; 2]], width: f64) {
    for (place, red) in reds(image) {
        let away = edges.iter().map(|&ends| distance(place, ends)).fold(f64::MAX, f64::min) - width / 2.0;
        assert!(
            if away < -0.8 { red > 0.9 } else { away < 1.0 || red < 0.05 },
            "{red} at {place}, which is {away} from an edge"
        );
    }
    assert_within(ink(image), width * edges.iter().map(|[a, b]| a.distance(*b)).sum::<f64>(), 0.12);
}

#[test]
fn a_cube_shows_exactly_its_nine_edges_near_and_far_with_either_camera() {
    for (side, distance, is_orthographic) in
        [(1.0, 4.0, false), (0.01, 4.0, false), (500.0, 200.0, false), (1.0, 4.0, true), (0.01, 900.0, true)]
    {
        let eye = DVec3::new(0.5, 0.45, 0.74) * (side * distance);
        let camera = Camera {
            height: is_orthographic.then_some(2.2 * side),
            ..Camera::new(eye, DVec3::ZERO, (126.0 / distance) as f32)
        };
        let (cube, edges) =
            (json!([{ "outline": true, "scale": side, "mesh": { "type": "box" } }]), edges_of_cube(&camera, side));
        let with = |faces: usize| edges.iter().filter(|edge| edge.1 <= faces).map(|edge| edge.0).collect::<Vec<_>>();
        assert_eq!([with(2).len(), with(1).len()], [9, 6]);
        assert_shows(&outlined(cube.clone(), &camera, 2.0, 30.0), &with(2), 2.0);
        assert_shows(&outlined(cube, &camera, 5.0, 100.0), &with(1), 5.0);
    }
}

#[test]
fn a_floor_at_a_grazing_angle_and_a_ball_have_no_false_edges() {
    for height in [None, Some(2.0)] {
        for mesh in [json!({ "type": "plane" }), json!({ "type": "box", "size": [9000, 0.001, 9000] })] {
            let camera = Camera { height, ..Camera::new(DVec3::new(3.0, 1.5, 60.0), DVec3::ZERO, 2.0) };
            let image =
                outlined(json!([{ "outline": true, "rotation": [0, 20, 0], "mesh": mesh }]), &camera, 2.0, 30.0);
            assert_eq!(ink(&image), 0.0, "{mesh}, {height:?}");
        }
    }
    let image = outlined(
        json!([{ "outline": true, "mesh": { "type": "sphere", "radius": 4 } }]),
        &Camera::plan([0.0; 2], 10.0),
        2.0,
        30.0,
    );
    assert!(reds(&image).all(|(place, red)| red == 0.0 || (place.distance(DVec2::splat(100.0)) - 80.0).abs() < 2.5));
    assert_within(ink(&image), 2.0 * std::f64::consts::TAU * 80.0, 0.12);
}

#[test]
fn an_overlap_is_outlined_and_only_in_the_subtrees_that_say_so() {
    let slab = |x: f64, z: f64, side: f64| json!({ "position": [x, 0, z], "mesh": { "type": "box", "size": [side, side, 0.01] } });
    let mut unlined = slab(2.0, 0.3, 2.0);
    unlined["outline"] = false.into();
    let (nodes, camera) = (
        json!([{ "outline": true, "children": [slab(0.0, 0.0, 99.0), slab(-2.0, 0.3, 2.0), unlined] }]),
        Camera::plan([0.0; 2], 10.0),
    );
    let corners = [[40.0, 80.0], [80.0, 80.0], [80.0, 120.0], [40.0, 120.0]].map(DVec2::from);
    assert_shows(
        &outlined(nodes, &camera, 2.0, 30.0),
        &[0, 1, 2, 3].map(|side| [corners[side], corners[(side + 1) % 4]]),
        2.0,
    );
}
