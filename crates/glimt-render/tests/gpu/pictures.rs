//! Pictures against what geometry and blending say that they should be.

use std::path::Path;

use glam::DVec3;
use glimt_render::{Camera, Framing, Line, Look, Offscreen};
use glimt_sim::effect::Effect;
use glimt_sim::{Pose, Registry, World};
use image::{Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::GPU;

/// In the plane z = 0 a metre is 20 pixels, and the origin is at (100, 100).
const CAMERA: Camera = Camera { eye: DVec3::new(0.0, 0.0, 5.0), target: DVec3::ZERO, field_of_view: 90.0 };

const PLAIN: Look = Look { background: [0.0; 3], exposure: 1.0, bloom: 0.0, dither: false };

fn at(position: [f32; 3]) -> Value {
    json!({ "type": "static", "bursts": [{}], "zone": { "type": "point", "position": position } })
}

fn draw(group: Value, look: Look, folder: &Path, frame: bool) -> (RgbImage, usize) {
    let mut world = World::default();
    let effect = world
        .add_effect(&Effect::from_jsonc(&json!({ "groups": [group] }).to_string(), &Registry::default()).unwrap())
        .unwrap();
    world.spawn(effect, Pose::IDENTITY).unwrap();
    world.advance(0.1);
    let mut offscreen = Offscreen::new(&GPU, [200, 200]).unwrap();
    offscreen.renderer.look = look;
    let warnings = offscreen.renderer.load_textures(&world, effect, folder).len();
    let mut framing = Framing::default();
    framing.observe(&mut world);
    (offscreen.capture(&mut world, &if frame { framing.camera([200, 200]) } else { CAMERA }).unwrap(), warnings)
}

fn plain(group: Value) -> RgbImage {
    draw(group, PLAIN, Path::new("."), false).0
}

fn lit(image: &RgbImage) -> Vec<[f64; 2]> {
    image
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[0] > 90)
        .map(|(x, y, _)| [f64::from(x) - 99.5, 99.5 - f64::from(y)])
        .collect()
}

#[track_caller]
fn assert_color(found: Rgb<u8>, expected: [u8; 3]) {
    assert!(
        found.0.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 2),
        "{found:?} is not {expected:?}"
    );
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
    let glowing = draw(group.clone(), Look { bloom: 0.1, ..PLAIN }, Path::new("."), false).0;
    assert_eq!(plain(group)[(130, 100)], Rgb([0; 3]));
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
        let (image, warnings) = draw(group(frame, "art\\é 1.png"), PLAIN, folder.path(), false);
        assert_color(image[(100, 100)], cells[cell]);
        assert_eq!(warnings, 0);
    }
    let (image, warnings) = draw(group(0.0, "absent.png"), PLAIN, folder.path(), false);
    assert!(warnings == 1 && image[(100, 100)][0] > 200);
}

#[test]
fn framing_fills_the_picture_at_any_scale() {
    for size in [0.01, 500.0] {
        let zone = json!({ "type": "sphere", "radius": size, "position": [size * 9.0, size, 0] });
        let group = json!({ "radius": size / 30.0, "emitters": [{ "type": "static", "bursts": [{ "count": 3000 }], "zone": zone }] });
        let pixels = lit(&draw(group, PLAIN, Path::new("."), true).0);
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
    assert!(image[(90, 75)][0] > 200 && image[(110, 135)][0] < 110);

    let wall = json!({ "type": "obstacle", "zone": { "type": "box", "size": [4, 9, 1], "position": [-2, 0, 1] }, "color": "#0000ff" });
    for renderer in [spheres, json!({ "sprite": "disc" })] {
        let image = plain(
            json!({ "radius": 1, "color": "#ff0000", "emitters": [at([0.0, 0.0, -1.0])], "renderer": renderer, "modifiers": [wall] }),
        );
        let (hidden, seen) = (image[(95, 97)], image[(105, 97)]);
        assert!(hidden[0] < 30 && hidden[2] > 100 && seen[0] > 100 && seen[2] < 60, "{hidden:?}, {seen:?}");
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
        assert!(centre("cross")[0] < 30 && centre("leave")[0] > 200 && centre("leave")[2] > 60, "{shape}");
    }
}

#[test]
fn lines_join_their_ends() {
    let mut offscreen = Offscreen::new(&GPU, [200, 200]).unwrap();
    offscreen.renderer.look = PLAIN;
    offscreen
        .renderer
        .lines
        .push(Line { ends: [DVec3::new(-3.0, 1.025, 0.0), DVec3::new(2.0, 1.025, 0.0)], color: [0.5; 4] });
    let pixels = lit(&offscreen.capture(&mut World::default(), &CAMERA).unwrap());
    assert!(pixels.len() == 100 && pixels.iter().all(|&[x, y]| (-60.0..40.0).contains(&x) && y == 20.5), "{pixels:?}");
}
