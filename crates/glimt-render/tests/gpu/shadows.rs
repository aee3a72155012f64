//! Shadows against where rays put them.

use glam::{DVec2, DVec3};
use glimt_render::{Camera, Show};
use glimt_scene::Transform;
use glimt_sim::effect::Color;
use image::RgbaImage;
use serde_json::{Value, json};

use crate::support::*;

fn floor(side: f64) -> Value {
    json!({ "position": [0, -side / 200.0, 0], "mesh": { "type": "box", "size": [side, side / 100.0, side] } })
}

fn sun(direction: DVec3) -> Value {
    json!({ "light": { "type": "directional", "direction": direction.to_array() } })
}

/// The length of a ray within a box, or below 0 if it misses.
fn through([origin, direction]: [DVec3; 2], [low, high]: [DVec3; 2]) -> f64 {
    let (a, b) = ((low - origin) / direction, (high - origin) / direction);
    a.max(b).min_element() - a.min(b).max_element().max(0.0)
}

/// Every pixel of the floor that is clearly in the shadow of a cube on it must be dark, right up to the cube, and every one
/// that is clearly not must be fully lit.
#[track_caller]
fn assert_shadow_of_cube(image: &RgbaImage, camera: &Camera, side: f64, to_light: impl Fn(DVec3) -> Option<DVec3>) {
    let (cube, mut counts) = (
        |margin: f64| [DVec3::new(-0.5, -9.0, -0.5) * side - margin, DVec3::new(0.5, 1.0, 0.5) * side + margin],
        [0; 2],
    );
    for (place, red) in reds(image) {
        let ray @ [origin, direction] = camera.ray(SIZE, place);
        let point = origin - direction * (origin.y / direction.y);
        let pixel = camera.pixel(SIZE, point);
        let body = [cube(pixel)[0].with_y(0.0), cube(pixel)[1]];
        if direction.y > -0.1 || point.length() > 4.0 * side || through(ray, body) > 0.0 {
            continue;
        }
        let Some(to_light) = to_light(point) else { continue };
        let is_shaded = [-1.0, 1.0].map(|way| through([point, to_light], cube(way * 1.6 * pixel)) > 0.0);
        if is_shaded[0] == is_shaded[1] {
            assert!(if is_shaded[0] { red < 0.25 } else { red > 0.97 }, "{red} at {place}, with a side of {side}");
            counts[usize::from(is_shaded[0])] += 1;
        }
    }
    assert!(counts[0] > 5000 && counts[1] > 250, "{counts:?}");
}

fn cube(side: f64) -> Value {
    json!({ "position": [0, side / 2.0, 0], "scale": side, "mesh": { "type": "box" } })
}

#[test]
fn a_sun_casts_where_it_should_from_a_tabletop_to_a_kilometre() {
    let mut offscreen = offscreen(Show::Shadow);
    offscreen.renderer.shadow_size = 2048;
    for (side, ground) in [(0.02, 1.0), (1.0, 1000.0), (100.0, 1000.0)] {
        for (direction, height) in [(DVec3::new(1.0, -1.0, 0.4), None), (DVec3::new(1.0, -0.25, 0.3), Some(5.0 * side))]
        {
            let camera = Camera { height, ..Camera::new(DVec3::new(2.0, 5.0, 5.0) * side, DVec3::X * side, 40.0) };
            let image = offscreen
                .capture(&mut scene(json!([floor(ground), cube(side), sun(direction)]), &[]), &camera)
                .unwrap();
            assert_shadow_of_cube(&image, &camera, side, |_| Some(-direction));
        }
    }
}

#[test]
fn spots_and_points_cast_too() {
    let (lamp, camera) = (DVec3::new(-1.5, 2.5, -0.5), Camera::new(DVec3::new(2.0, 5.0, 5.0), DVec3::X, 30.0));
    let in_cone = |point: DVec3| Some(lamp - point).filter(|way| way.angle_between(DVec3::new(-1.0, 1.2, -0.2)) < 1.0);
    for light in [json!({ "type": "point" }), json!({ "type": "spot", "direction": [1, -1.2, 0.2], "angle": 60 })] {
        let mut offscreen = offscreen(Show::Shadow);
        offscreen.renderer.shadow_size = 2048;
        let nodes = json!([floor(20.0), cube(1.0), { "position": lamp.to_array(), "light": light }]);
        assert_shadow_of_cube(&offscreen.capture(&mut scene(nodes, &[]), &camera).unwrap(), &camera, 1.0, in_cone);
    }
}

#[test]
fn a_ball_does_not_shade_its_own_lit_side() {
    let (direction, camera) = (DVec3::new(1.0, -1.0, -0.7).normalize(), Camera::plan([0.0; 2], 2.2));
    let particle = json!({ "radius": 1, "emitters": [at([0.0; 3])], "renderer": { "form": "sphere" } });
    for ball in [json!({ "mesh": { "type": "sphere" } }), json!({ "effect": { "file": "0" } })] {
        let image = offscreen(Show::Shadow)
            .capture(&mut scene(json!([ball, sun(direction)]), std::slice::from_ref(&particle)), &camera)
            .unwrap();
        for (place, red) in reds(&image) {
            let across = camera.ray(SIZE, place)[0].truncate();
            let normal = across.extend((1.0 - across.length_squared()).sqrt());
            assert!(
                across.length() > 0.95 || normal.dot(direction) > -0.15 || red > 0.97,
                "{red} at {place} of {ball}"
            );
        }
    }
}

#[test]
fn edges_are_soft_and_stay_still_as_the_camera_moves() {
    let (mut scene, mut offscreen) =
        (scene(json!([floor(300.0), cube(1.0), sun(DVec3::new(1.0, -0.5, 0.37))]), &[]), offscreen(Show::Shadow));
    offscreen.renderer.shadow_size = 256;
    let camera = Camera {
        eye: DVec3::new(2.0, 9.0, 0.5),
        target: DVec3::new(2.0, 0.0, 0.5),
        up: DVec3::NEG_Z,
        height: Some(2.5),
        ..CAMERA
    };
    let still = offscreen.capture(&mut scene, &camera).unwrap();
    assert!(still.pixels().filter(|pixel| (40..230).contains(&pixel[0])).count() > 1000);
    for shift in [1, 2, 3, 7] {
        let moved = offscreen.capture(&mut scene, &camera.panned(SIZE, DVec2::splat(shift.into()))).unwrap();
        let part = |image, from| image::imageops::crop_imm(image, from, from, 190, 190).to_image();
        assert!(largest_difference(&part(&still, 0), &part(&moved, shift)) <= 6, "{shift}");
    }
}

#[test]
fn an_emitter_behind_the_camera_casts_a_shadow_that_moves() {
    let camera = Camera::new(DVec3::new(0.0, 3.0, 3.0), DVec3::ZERO, 60.0);
    let emitter = json!({ "type": "straight", "direction": [1, 0, 0], "speed": 1, "bursts": [{}] });
    let forms = [
        (json!({ "form": "sphere" }), 0.0),
        (json!({ "form": "mesh" }), 0.0),
        (json!({ "sprite": "disc", "blend": "alpha", "lit": true }), 0.5),
    ];
    for (renderer, let_through) in forms {
        let group =
            json!({ "lifetime": 9, "radius": 0.4, "color": "#ffffff80", "emitters": [emitter], "renderer": renderer });
        let nodes = json!([floor(40.0), sun(DVec3::new(0.0, -1.0, -1.0)), { "position": [-1, 8, 8], "effect": { "file": "0" } }]);
        let (mut scene, mut offscreen) = (scene(nodes, &[group]), offscreen(Show::Shadow));
        for expected in [[let_through, 1.0], [1.0, let_through]] {
            let image = offscreen.capture(&mut scene, &camera).unwrap();
            let found = [-0.9, 0.6].map(|x| Color(seen(&image, &camera, [x, 0.0, 0.0]).0).to_linear()[0]);
            assert!((0..2).all(|place| (found[place] - expected[place]).abs() < 0.03), "{renderer}: {found:?}");
            (0..2).for_each(|_| scene.advance(0.75));
        }
    }
}

#[test]
fn smoke_is_shadowed_by_a_roof_and_by_other_smoke() {
    let smoke = json!({ "radius": 0.5, "color": "#a0a0a0", "emitters": [at([0.0; 3])], "renderer": { "sprite": "square", "blend": "alpha", "lit": true } });
    let puff = |x: i32, y: i32| json!({ "position": [x, y, 0], "effect": { "file": "0" } });
    let nodes = json!([puff(-3, 0), puff(0, 0), puff(3, 0), puff(3, 3), { "position": [0, 3, 0], "scale": 2, "mesh": { "type": "box" } }, sun(DVec3::NEG_Y)]);
    let image = picture(&mut scene(nodes, &[smoke]), &CAMERA);
    let [open, roofed, veiled] = [-3.0, 0.0, 3.0].map(|x| Color(seen(&image, &CAMERA, [x, 0.0, 0.0]).0).to_linear()[0]);
    assert!(open > 2.0 * roofed && open > 1.8 * veiled && roofed > 0.02, "{open}, {roofed}, {veiled}");
}

#[test]
fn shadows_follow_poses_and_are_switched_by_nodes() {
    let camera = Camera::new(DVec3::new(0.0, 5.0, 5.0), DVec3::ZERO, 60.0);
    let lid = json!({ "name": "lid", "position": [0, 2, 0], "children": [{ "mesh": { "type": "box" } }] });
    let (mut scene, mut offscreen) = (
        scene(json!([{ "name": "floor", "mesh": { "type": "plane" } }, lid, sun(DVec3::NEG_Y)]), &[]),
        offscreen(Show::Shadow),
    );
    let mut shaded = |scene: &mut glimt_scene::Scene| {
        let image = offscreen.capture(scene, &camera).unwrap();
        [0.0, 2.0].map(|x| seen(&image, &camera, [x, 0.0, 0.0])[0] < 20)
    };
    assert_eq!(shaded(&mut scene), [true, false]);
    scene.set_pose(scene.find("lid").unwrap(), Transform::at([2.0, 2.0, 0.0]));
    assert_eq!(shaded(&mut scene), [false, true]);
    for (name, field) in [("lid", "casts_shadows"), ("floor", "receives_shadows")] {
        let node = scene.graph().id(scene.find(name).unwrap()).unwrap();
        scene.edit("", |edit| edit.set(node, field, false)).unwrap();
        assert_eq!(shaded(&mut scene), [false; 2]);
        scene.undo().unwrap();
    }
}
