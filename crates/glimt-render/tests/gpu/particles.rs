//! Particles against what geometry and blending say that they should be.

use std::path::Path;

use glam::DVec3;
use glimt_render::{Framing, Line, Show};
use glimt_scene::format::Look;
use glimt_sim::effect::Effect;
use glimt_sim::{Pose, Registry, World};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::support::*;

fn draw(group: Value, look: Look, folder: &Path, frame: bool) -> (RgbaImage, usize) {
    let mut world = World::new(settings());
    let effect = world
        .add_effect(&Effect::from_jsonc(&json!({ "groups": [group] }).to_string(), &Registry::default()).unwrap())
        .unwrap();
    world.spawn(effect, Pose::IDENTITY).unwrap();
    world.advance(0.1);
    let mut offscreen = offscreen(Show::Final);
    offscreen.renderer.look = Some(look);
    let warnings = offscreen.renderer.load_textures(&world, effect, folder).len();
    let mut framing = Framing::default();
    framing.observe(&mut world);
    (offscreen.capture(&mut world, &if frame { framing.camera([200, 200]) } else { CAMERA }).unwrap(), warnings)
}

fn plain(group: Value) -> RgbaImage {
    draw(group, plain_look(), Path::new("."), false).0
}

fn lit(image: &RgbaImage) -> Vec<[f64; 2]> {
    image
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[0] > 90)
        .map(|(x, y, _)| [f64::from(x) - 99.5, 99.5 - f64::from(y)])
        .collect()
}

#[test]
fn a_sprite_has_its_place_size_and_colour() {
    let image = plain(
        json!({ "radius": 1, "color": "#c04020", "emitters": [at([2.0, 1.0, 0.0])], "renderer": { "sprite": "disc" } }),
    );
    assert_color(image[(140, 80)], [0xc0, 0x40, 0x20]);
    let pixels = lit(&image);
    assert!(pixels.iter().all(|[x, y]| (x - 40.0).hypot(y - 20.0) < 20.5));
    assert!((pixels.len() as f64 / (std::f64::consts::PI * 400.0) - 0.95).abs() < 0.05, "{}", pixels.len());
}

#[test]
fn a_rolled_sprite_is_turned_anticlockwise_and_not_sheared() {
    let renderer = json!({ "sprite": "disc", "size": [1, 3] });
    let pixels = lit(&plain(json!({ "radius": 1, "angle": 45, "emitters": [at([0.0; 3])], "renderer": renderer })));
    let reach = |sign: f64| pixels.iter().map(|[x, y]| (y + sign * x) / 2f64.sqrt()).fold(0.0, f64::max);
    assert!((reach(-1.0) - 58.5).abs() < 2.0 && (reach(1.0) - 19.5).abs() < 1.5, "{} by {}", reach(-1.0), reach(1.0));
}

#[test]
fn light_adds_up_and_alpha_covers_from_the_back() {
    let added = plain(
        json!({ "radius": 1, "color": "#808080", "emitters": [at([0.0; 3]), at([0.0; 3])], "renderer": { "sprite": "disc" } }),
    );
    assert_color(added[(100, 100)], [176; 3]);

    // The red one moves, and so ends up in front whichever is born first.
    let color = json!({ "input": "speed", "keys": [{ "at": 0, "value": "#0000c0" }, { "at": 1, "value": "#c00000" }] });
    let front = json!({ "type": "straight", "direction": [0, 0, 1], "bursts": [{}] });
    for emitters in [[&front, &at([0.0; 3])], [&at([0.0; 3]), &front]] {
        let image = plain(
            json!({ "radius": 1, "color": color, "emitters": emitters, "renderer": { "sprite": "disc", "blend": "alpha" } }),
        );
        assert_color(image[(100, 100)], [0xc0, 0, 0]);
    }
}

#[test]
fn sprites_beyond_the_first_draw_call_are_drawn() {
    let crowd = json!({ "type": "static", "bursts": [{ "count": 40_000 }], "zone": { "type": "point", "position": [99, 0, 0] } });
    let image = plain(
        json!({ "capacity": 50_000, "radius": 0.5, "emitters": [crowd, at([0.0; 3])], "renderer": { "sprite": "disc" } }),
    );
    assert!(image[(100, 100)][0] > 200);
}

#[test]
fn bright_light_blooms_and_never_overflows() {
    let emitter = json!({ "type": "static", "bursts": [{ "count": 500 }] });
    let group = json!({ "radius": 0.2, "emitters": [emitter], "renderer": { "sprite": "disc", "intensity": 1000 } });
    let glowing = draw(group.clone(), Look { bloom: 0.1, ..plain_look() }, Path::new("."), false).0;
    assert_eq!(plain(group)[(130, 100)], Rgba([0, 0, 0, 255]));
    let levels = [100, 115, 130, 160].map(|x| glowing[(x, 100)][0]);
    assert!(levels[0] > 250 && levels.is_sorted_by(|near, far| near > far) && levels[3] > 0, "{levels:?}");
}

#[test]
fn a_frame_picks_its_cell_of_a_texture_and_a_missing_one_warns() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("art")).unwrap();
    let cells = [[200, 0, 0], [0, 200, 0], [0, 0, 200], [90, 90, 0]];
    let texel =
        |x, y| Rgba(std::array::from_fn(|channel| *cells[(y / 32 * 2 + x / 32) as usize].get(channel).unwrap_or(&255)));
    RgbaImage::from_fn(64, 64, texel).save(folder.path().join("art/é 1.png")).unwrap();
    let group = |frame, texture| json!({ "radius": 2, "frame": frame, "emitters": [at([0.0; 3])], "renderer": { "texture": texture, "atlas": [2, 2] } });
    for (frame, cell) in [(0.9, 0), (1.0, 1), (2.5, 2), (7.0, 3)] {
        let (image, warnings) = draw(group(frame, "art\\é 1.png"), plain_look(), folder.path(), false);
        assert_color(image[(100, 100)], cells[cell]);
        assert_eq!(warnings, 0);
    }
    let flipbook = |frame, field: &str| {
        let mut group = group(frame, "art/é 1.png");
        (group["renderer"]["blend_frames"], group["renderer"][field]) = (true.into(), true.into());
        draw(group, plain_look(), folder.path(), false).0[(100, 100)]
    };
    // Half of the light of 200 is 146. One that does not loop holds its last frame.
    assert_color(flipbook(0.5, "visible"), [146, 146, 0]);
    assert_color(flipbook(3.5, "visible"), cells[3]);
    assert_color(flipbook(5.0, "loop_frames"), cells[1]);
    assert_color(flipbook(3.5, "loop_frames"), [158, 64, 0]);
    let (image, warnings) = draw(group(0.0, "absent.png"), plain_look(), folder.path(), false);
    assert!(warnings == 1 && image[(100, 100)][0] > 200);
}

#[test]
fn framing_fills_the_picture_at_any_scale() {
    for size in [0.01, 500.0] {
        let zone = json!({ "type": "sphere", "radius": size, "position": [size * 9.0, size, 0] });
        let group = json!({ "radius": size / 30.0, "emitters": [{ "type": "static", "bursts": [{ "count": 3000 }], "zone": zone }] });
        let pixels = lit(&draw(group, plain_look(), Path::new("."), true).0);
        for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
            let reach = pixels.iter().map(|pixel| pixel[axis] * sign).fold(0.0, f64::max);
            assert!((75.0..99.0).contains(&reach), "{reach}");
        }
    }
}

#[test]
fn spheres_have_their_size_are_lit_from_above_and_hide_what_is_behind() {
    let spheres = json!({ "form": "sphere" });
    let image = plain(json!({ "radius": 2, "emitters": [at([0.0; 3])], "renderer": spheres }));
    // The cone that touches a ball of radius 2 from 5 away has a slope of 2 over the root of 21.
    let covered = image.pixels().filter(|pixel| pixel[2] > 30).count() as f64;
    assert!((covered / (std::f64::consts::PI * 200.0 * 200.0 / 21.0) - 1.0).abs() < 0.03, "{covered}");
    assert!(image[(90, 75)][0] / 2 > image[(110, 135)][0]);

    let wall = json!({ "type": "obstacle", "zone": { "type": "box", "size": [4, 9, 1], "position": [-2, 0, 1] }, "color": "#0000ff" });
    for renderer in [spheres, json!({ "sprite": "disc" })] {
        let image = plain(
            json!({ "radius": 1, "color": "#ff0000", "emitters": [at([0.0, 0.0, -1.0])], "renderer": renderer, "modifiers": [wall] }),
        );
        let (hidden, seen) = (image[(95, 97)], image[(105, 97)]);
        assert!(hidden[0] == hidden[1] && hidden[2] > 100 && seen[0] > 100 && seen[2] < 60, "{hidden:?}, {seen:?}");
    }
}

#[test]
fn a_container_shows_only_its_far_walls() {
    for shape in ["box", "sphere", "cylinder"] {
        let centre = |test| {
            let walls = json!({ "type": "obstacle", "zone": { "type": shape }, "test": test, "color": "#0000ff" });
            plain(
                json!({ "radius": 0.3, "color": "#ff0000", "emitters": [at([0.0; 3])], "renderer": { "sprite": "disc" }, "modifiers": [walls] }),
            )[(100, 100)]
        };
        let [closed, open] = ["cross", "leave"].map(centre);
        assert!(closed[0] == closed[1] && open[0] > 200 && open[2] > 60, "{shape}");
    }
}

#[test]
fn lines_join_their_ends() {
    let mut offscreen = offscreen(Show::Final);
    offscreen
        .renderer
        .lines
        .push(Line { ends: [DVec3::new(-3.0, 1.025, 0.0), DVec3::new(2.0, 1.025, 0.0)], color: [0.5; 4] });
    let pixels = lit(&offscreen.capture(&mut World::default(), &CAMERA).unwrap());
    assert!(pixels.len() == 100 && pixels.iter().all(|&[x, y]| (-60.0..40.0).contains(&x) && y == 20.5), "{pixels:?}");
}

fn player(effect: usize, position: [f32; 3]) -> Value {
    json!({ "position": position, "effect": { "file": effect.to_string() } })
}

#[test]
fn a_restarted_one_shot_leaves_no_stale_frame() {
    let group = json!({ "radius": 1, "emitters": [{ "type": "static", "bursts": [{ "time": 0.02 }] }] });
    let (mut scene, mut offscreen) = (scene(json!([player(0, [0.0; 3])]), &[group]), offscreen(Show::Final));
    assert!(ink(&offscreen.capture(&mut scene, &CAMERA).unwrap()) > 100.0);
    scene.restart();
    assert_eq!(ink(&offscreen.capture(&mut scene, &CAMERA).unwrap()), 0.0);
}

#[test]
fn every_orientation_has_the_corners_that_spark_defines() {
    let (centre, velocity, camera) = (DVec3::new(1.0, 0.5, 0.0), DVec3::new(0.3, 0.4, 0.2), CAMERA.orbited(0.3, 0.2));
    let (front_vector, up_vector, [_, screen_up, ahead]) =
        (DVec3::new(2.0, 2.0, 4.0), DVec3::new(-2.0, 3.0, 1.0), camera.axes());
    let fronts =
        [("screen", -ahead), ("eye", camera.eye - centre), ("axis", front_vector), ("point", front_vector - centre)];
    let ups = [("screen", screen_up), ("velocity", velocity), ("axis", up_vector), ("point", up_vector - centre)];
    let mut offscreen = offscreen(Show::Final);
    for case in 0..32 {
        let ((front, look), (up, top), lock) = (fronts[case % 4], ups[case / 4 % 4], ["front", "up"][case / 16]);
        let orientation = json!({ "front": front, "up": up, "lock": lock, "front_vector": front_vector.to_array(), "up_vector": up_vector.to_array() });
        let emitter = json!({ "type": "straight", "direction": velocity.to_array(), "bursts": [{}] });
        let group = json!({ "radius": 1, "still": true, "emitters": [emitter], "renderer": { "sprite": "square", "size": [0.7, 1.5], "orientation": orientation } });
        let image =
            offscreen.capture(&mut scene(json!([player(0, centre.as_vec3().into())]), &[group]), &camera).unwrap();
        let side = top.cross(look).normalize();
        let top = if lock == "front" { look.cross(side) } else { top }.normalize();
        for [x, y] in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
            let red = |share: f64| seen(&image, &camera, centre + (side * 0.7 * x + top * 1.5 * y) * share)[0];
            assert!(red(0.85) > 150 && red(1.12) == 0, "{orientation}");
        }
    }
}

#[test]
fn sprites_and_lines_of_any_effects_are_sorted_together_unless_layers_part_them() {
    let sheet = |color: &str, renderer: Value| {
        let mut group = json!({ "radius": 2, "color": color, "emitters": [at([0.0; 3]), at([0.0, 0.0, 1.0])], "renderer": renderer });
        group["renderer"]["blend"] = "alpha".into();
        group
    };
    // From the back: red, green, blue, red, green, blue, each half opaque.
    let nodes = json!([player(2, [0.0, 0.0, 0.2]), player(0, [0.0; 3]), player(1, [0.0, 0.0, 0.1])]);
    for (layer, shares) in [(0, [9.0, 18.0, 36.0]), (1, [48.0, 5.0, 10.0])] {
        let groups = [
            sheet("#80000080", json!({ "sprite": "square", "layer": layer })),
            sheet("#00800080", json!({ "form": "point" })),
            sheet("#00008080", json!({ "sprite": "disc" })),
        ];
        let expected = shares.map(|share: f32| ((share / 64.0 * 0.2159).powf(1.0 / 2.4) * 269.0 - 14.0).round() as u8);
        assert_color(picture(&mut scene(nodes.clone(), &groups), &CAMERA)[(100, 100)], expected);
    }
}

#[test]
fn a_soft_sprite_fades_with_its_distance_from_a_wall() {
    let red_at = |gap: f32| {
        let group = json!({ "radius": 1, "color": "#800000", "emitters": [at([0.0; 3])], "renderer": { "sprite": "square", "softness": 1 } });
        let wall = json!({ "position": [0, 0, -0.5 - gap], "material": { "color": "#000", "roughness": 1 }, "mesh": { "type": "box", "size": [9, 9, 1] } });
        let pixel = picture(&mut scene(json!([wall, player(0, [0.0; 3])]), &[group]), &CAMERA)[(100, 100)];
        let [red, green, ..] = glimt_sim::effect::Color(pixel.0).to_linear();
        (red - green) / 0.2159
    };
    assert!(
        [(-0.1, 0.0), (0.25, 0.25), (0.5, 0.5), (3.0, 1.0)]
            .into_iter()
            .all(|(gap, share)| (red_at(gap) - share).abs() < 0.03)
    );
}

/// Dim enough for tone mapping to leave alone, so that its light is its coverage.
fn coverage(image: &RgbaImage) -> impl Iterator<Item = f64> {
    image.pixels().map(|pixel| f64::from(glimt_sim::effect::Color(pixel.0).to_linear()[0]) / 0.21586)
}

#[test]
fn points_and_lines_cover_their_areas() {
    let emitter = json!({ "type": "straight", "direction": [3, 4, 0], "speed": 5, "bursts": [{}] });
    let disc = |width: f64| std::f64::consts::FRAC_PI_4 * width * width;
    let cases = [
        (json!({ "form": "point", "pixels": 9 }), disc(9.0)),
        (json!({ "form": "point" }), disc(8.0)),
        (json!({ "form": "line", "pixels": 2, "stretch": 0.5 }), 100.0 + disc(2.0)),
        (json!({ "form": "line", "stretch": -0.5 }), 400.0 + disc(8.0)),
    ];
    for (renderer, area) in cases {
        let group =
            json!({ "radius": 0.2, "still": true, "color": "#808080", "emitters": [emitter], "renderer": renderer });
        assert_within(coverage(&plain(group)).sum(), area, 0.03);
    }
}

#[test]
fn a_trail_and_a_ribbon_have_neither_a_gap_nor_a_seam_at_a_sharp_bend() {
    let bounce = json!([{ "type": "obstacle", "zone": { "type": "plane" }, "restitution": 1, "friction": 0 }]);
    let emitter = |flow: u32, bursts: Value| json!({ "type": "straight", "direction": [1, -1, 0], "speed": 8.485_281, "flow": flow, "bursts": bursts, "zone": { "type": "point", "position": [-3, 3, 0] } });
    for (form, emitter) in [("trail", emitter(0, json!([{}]))), ("ribbon", emitter(12, json!([{}])))] {
        let renderer = json!({ "form": form, "trail": { "duration": 2, "samples": 25, "fade": 0 } });
        let group = json!({ "lifetime": 9, "radius": 0.25, "color": "#808080", "emitters": [emitter], "modifiers": bounce, "renderer": renderer });
        let mut scene = scene(json!([player(0, [0.0; 3])]), &[group]);
        scene.advance(0.9 + 1.0 / 60.0);
        let image = picture(&mut scene, &CAMERA);
        let [start, bend, end] =
            [[-3.0, 3.0, 0.0], [0.0; 3], [3.0, 3.0, 0.0]].map(|point| place_of(&CAMERA, point.into()));
        for ((place, _), share) in
            reds(&image).zip(coverage(&image)).filter(|((place, _), _)| (place.x - 100.0).abs() < 35.0)
        {
            let away = distance(place, [start, bend]).min(distance(place, [bend, end]));
            assert!(
                if away < 4.2 { (share - 1.0).abs() < 0.03 } else { away < 5.8 || share == 0.0 },
                "{form}: {share} at {place}"
            );
        }
    }
}

#[test]
fn a_mesh_particle_has_its_size_and_lies_along_its_velocity() {
    let emitter = json!({ "type": "straight", "direction": [1, 1, 0], "bursts": [{}] });
    let group = json!({ "radius": 1, "still": true, "emitters": [emitter], "renderer": { "form": "mesh", "facing": "velocity" } });
    let camera = glimt_render::Camera::plan([0.0; 2], 10.0);
    let image = offscreen(Show::Normals).capture(&mut scene(json!([player(0, [0.0; 3])]), &[group]), &camera).unwrap();
    assert_within(image.pixels().filter(|pixel| pixel[2] > 186).count() as f64, 1600.0, 0.03);
    assert!(seen(&image, &camera, [1.3, 0.0, 0.0])[2] > 250 && seen(&image, &camera, [0.9, 0.9, 0.0])[2] == 0);
}

#[test]
fn more_textures_than_one_draw_binds_are_still_sorted_together() {
    if crate::backend().is_some() {
        return; // A device sorts each set of textures by itself, and warns.
    }
    let (folder, place) = (tempfile::tempdir().unwrap(), |index: u8| f32::from(index) * 0.6 - 3.5);
    let group = |index: u8| {
        RgbaImage::from_pixel(1, 1, Rgba([15 * index, 0, 0, 255]))
            .save(folder.path().join(format!("{index}.png")))
            .unwrap();
        let emitters = [at([place(index), 0.0, f32::from(index * 5 % 11)])];
        json!({ "radius": 0.5, "emitters": emitters, "renderer": { "blend": "alpha", "texture": format!("{index}.png") } })
    };
    let mut scene =
        scene((0..11).map(|index| player(index, [0.0, 0.0, -11.0])).collect(), &(0..11).map(group).collect::<Vec<_>>());
    let (mut offscreen, camera) = (offscreen(Show::Final), glimt_render::Camera::plan([0.0; 2], 10.0));
    assert!(offscreen.renderer.load_scene_textures(&scene, folder.path()).is_empty());
    let image = offscreen.capture(&mut scene, &camera).unwrap();
    for index in 0..10 {
        let nearer = if index * 5 % 11 > (index + 1) * 5 % 11 { index } else { index + 1 };
        assert_color(seen(&image, &camera, [f64::from(place(index)) + 0.3, 0.0, 0.0]), [15 * nearer, 0, 0]);
    }
}
