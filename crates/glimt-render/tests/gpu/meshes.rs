//! Meshes, lights and cameras against geometry.

use glam::DVec3;
use glimt_render::{Camera, Show};
use glimt_sim::effect::Color;
use serde_json::json;

use crate::support::*;

#[test]
fn instances_share_a_draw_and_those_out_of_view_are_culled() {
    let cube = |index: i32| json!({ "position": [index - 500, 0, 0], "scale": 0.5, "mesh": { "type": "box" } });
    let (mut scene, mut offscreen) = (scene((0..1000).map(cube).collect(), &[]), offscreen(Show::Normals));
    let image = offscreen.capture(&mut scene, &Camera::plan([0.5, 0.0], 10.0)).unwrap();
    assert_eq!(image.pixels().filter(|pixel| pixel[2] == 255).count(), 10 * 100);
    let stats = offscreen.renderer.stats();
    assert!(stats.draws == 1 && stats.triangles <= 10 * 40, "{stats:?}");
    offscreen.capture(&mut scene, &Camera::plan([300.0, 0.0], 10.0)).unwrap();
    assert_eq!(offscreen.renderer.stats().uploaded, 0);
}

#[test]
fn edges_are_smoothed_and_cover_the_area_of_the_shape() {
    let tilted = json!([{ "rotation": [0, 0, 17], "material": { "color": "#fff" }, "mesh": { "type": "box", "size": [3, 3, 2] } }]);
    let mut offscreen = offscreen(Show::Final);
    offscreen.renderer.look.as_mut().unwrap().background = Color([0; 4]);
    let image = offscreen.capture(&mut scene(tilted, &[]), &CAMERA).unwrap();
    // Its front is 4 from the eye, where a metre is 25 pixels.
    assert_within(image.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum(), 75.0 * 75.0, 0.003);
    assert!(image.pixels().filter(|pixel| (30..225).contains(&pixel[3])).count() > 150);
}

#[test]
fn light_falls_off_by_the_cosine_the_inverse_square_and_the_cone() {
    let camera = Camera { eye: DVec3::Y * 9.0, height: Some(10.0), up: DVec3::NEG_Z, ..CAMERA };
    let floor = json!({ "position": [0, -0.5, 0], "material": { "color": "#fff", "roughness": 1 }, "mesh": { "type": "box", "size": [20, 1, 20] } });
    let mut offscreen = offscreen(Show::Final);
    let look = offscreen.renderer.look.as_mut().unwrap();
    (look.sky, look.ground) = (Color([0; 4]), Color([0; 4]));
    let lamp = |x: f64| 2.0 * 2.0 / (4.0 + x * x).powf(1.5);
    let cases = [
        (json!({ "type": "directional", "direction": [3, -4, 0], "intensity": 0.5 }), [0.4; 3]),
        (json!({ "type": "point", "intensity": 2 }), [0.0, 1.0, 3.0].map(lamp)),
        (json!({ "type": "spot", "angle": 45, "intensity": 2 }), [lamp(0.0), lamp(1.0), 0.0]),
    ];
    for (light, expected) in cases {
        let image = offscreen
            .capture(&mut scene(json!([floor, { "position": [0, 2, 0], "light": light }]), &[]), &camera)
            .unwrap();
        for (x, expected) in [0.0, 1.0, 3.0].into_iter().zip(expected) {
            let found = f64::from(Color(seen(&image, &camera, [x, 0.0, 0.0]).0).to_linear()[0]);
            assert!((found - expected).abs() <= 0.05 * expected, "{light} at {x}: {found} is not {expected}");
        }
    }
}

#[test]
fn glass_shows_what_is_behind_it() {
    let pane = |z: i32, color: &str| json!({ "position": [0, 0, z], "material": { "color": color, "glow": 1, "metallic": 1 }, "mesh": { "type": "box", "size": [2, 2, 0.1] } });
    let dark = json!({ "light": { "type": "point", "intensity": 0 } });
    let pixel = picture(&mut scene(json!([pane(1, "#80000040"), pane(0, "#008000"), dark]), &[]), &CAMERA)[(100, 100)];
    assert!((70..125).contains(&pixel[0]) && (90..125).contains(&pixel[1]), "{pixel:?}");
}

#[test]
fn panes_are_the_four_views_at_half_the_size() {
    let (mut scene, camera) = (scene(json!([{ "outline": true, "mesh": { "type": "box" } }]), &[]), Camera::default());
    let mut whole = glimt_render::Offscreen::new(&crate::GPU, [400; 2]).unwrap();
    (whole.renderer.show, whole.renderer.look, whole.renderer.dither, whole.renderer.shadow_size) =
        (Show::Panes, Some(plain_look()), false, 1024);
    let panes = whole.capture(&mut scene, &camera).unwrap();
    for (show, pane) in [Show::Depth, Show::Normals, Show::Flat, Show::Final].into_iter().zip(0..) {
        let own = image::imageops::crop_imm(&panes, pane % 2 * 200, pane / 2 * 200, 200, 200).to_image();
        assert!(own == offscreen(show).capture(&mut scene, &camera).unwrap(), "{show:?}");
    }
    let normals = offscreen(Show::Normals).capture(&mut scene, &camera).unwrap();
    assert_color(seen(&normals, &camera, [0.0, 0.5, 0.0]), [128, 255, 128]);
    assert!(seen(&panes, &camera, [0.4, 0.4, 0.5])[0] > seen(&panes, &camera, [0.0, 0.5, -0.4])[0] + 60);
}
