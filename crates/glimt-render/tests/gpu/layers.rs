//! Vector layers against their areas and distances.

use std::f64::consts::{FRAC_PI_4, PI};

use glam::{DVec2, DVec3};
use glimt_render::{Camera, Show};
use glimt_scene::format::Look;
use glimt_sim::effect::Color;
use glimt_vector::{Cap, Fill, FillRule, Join, Layer, Shape, Stroke};
use image::RgbaImage;
use serde_json::json;

use crate::support::*;

const RED: Color = Color::hex(0xff00_00ff);

/// A metre is a pixel.
fn plan() -> Camera {
    Camera::plan([100.0; 2], 200.0)
}

fn drawn(shapes: impl IntoIterator<Item = Shape>) -> RgbaImage {
    picture(&mut Layer::from_iter(shapes), &plan())
}

fn square([x, y]: [f64; 2], side: f64) -> Vec<[f64; 2]> {
    vec![[x, y], [x + side, y], [x + side, y + side], [x, y + side]]
}

#[test]
fn a_line_covers_its_width_times_its_length() {
    let mut offscreen = offscreen(Show::Final);
    for (width, angle, cap) in
        (0..36).map(|case| ([0.3, 1.0, 1.5, 9.0][case % 4], [0.0, 0.3, FRAC_PI_4][case / 4 % 3], case / 12))
    {
        let (start, (cap, ends)) =
            (DVec2::new(30.5, 40.2), [(Cap::Butt, 0.0), (Cap::Square, 1.0), (Cap::Round, FRAC_PI_4)][cap]);
        let line = Shape::line(
            [start, start + DVec2::from_angle(angle) * 120.0].map(Into::into),
            Stroke { cap, ..Stroke::pixels(width as f32, RED) },
        );
        assert_within(
            ink(&offscreen.capture(&mut Layer::from_iter([line]), &plan()).unwrap()),
            width * (120.0 + ends * width),
            0.03,
        );
    }
}

#[test]
fn widths_in_metres_follow_the_zoom_and_those_in_pixels_do_not() {
    for (stroke, expected) in [(Stroke::metres(2.0, RED), 8.0), (Stroke::pixels(2.0, RED), 2.0)] {
        let mut layer = Layer::from_iter([Shape::line([[-900.0, 3.0], [900.0, 3.0]], stroke)]);
        assert_within(ink(&picture(&mut layer, &Camera::plan([0.0; 2], 50.0))), 200.0 * expected, 0.005);
    }
}

#[test]
fn joins_add_their_own_corners() {
    let frame = |join, miter_limit| {
        let stroke = Some(Stroke { join, miter_limit, ..Stroke::metres(30.0, RED) });
        ink(&drawn([Shape { points: square([50.3, 50.6], 100.0), closed: true, stroke, ..Shape::default() }]))
    };
    let without = 130.0 * 130.0 - 70.0 * 70.0 - 900.0;
    for (found, corners) in [
        (frame(Join::Miter, 4.0), 900.0),
        (frame(Join::Round, 4.0), 225.0 * PI),
        (frame(Join::Bevel, 4.0), 450.0),
        (frame(Join::Miter, 1.4), 450.0),
    ] {
        assert_within(found - without, corners, 0.02);
    }
}

#[test]
fn a_translucent_line_is_no_darker_where_it_bends_or_crosses_itself() {
    let curl =
        (0..400).map(|step| f64::from(step) * 0.05).map(|t| [20.0 + 7.0 * t + 22.0 * t.cos(), 150.0 + 25.0 * t.sin()]);
    let zigzag = [
        [20.5, 20.5],
        [60.5, 20.5],
        [60.5, 80.5],
        [66.0, 20.0],
        [69.0, 24.0],
        [180.0, 70.0],
        [120.0, 90.0],
        [150.0, 15.0],
    ];
    let glass = Color::hex(0xff00_0080);
    for (points, has_fill) in [(curl.collect(), false), (zigzag.to_vec(), false), (zigzag.to_vec(), true)] {
        let points: Vec<[f64; 2]> = points;
        let fill = has_fill.then(|| Shape::polygon(square([0.0; 2], 9.0), Color::hex(0x0000_ffff)));
        let image = drawn(fill.into_iter().chain([Shape::line(points.clone(), Stroke::pixels(14.0, glass))]));
        for (place, red) in reds(&image) {
            let away = points
                .windows(2)
                .map(|ends| distance(place.with_y(200.0 - place.y), [ends[0], ends[1]].map(DVec2::from)))
                .fold(f64::MAX, f64::min);
            assert!(
                red < 0.65 && if away < 6.0 { (red - 0.502).abs() < 0.005 } else { away < 8.0 || red == 0.0 },
                "{red} at {place}"
            );
        }
    }
    // Two lines do darken each other.
    let cross = [[[20.0, 100.0], [100.0, 101.0], [180.0, 100.0]], [[100.0, 20.0], [101.0, 100.0], [100.0, 180.0]]];
    assert_color(drawn(cross.map(|points| Shape::line(points, Stroke::pixels(14.0, glass))))[(100, 100)], [192, 0, 0]);
}

#[test]
fn dashes_go_on_round_corners() {
    let dashed = |cap, dashes: &[f32]| {
        let stroke = Stroke { cap, dashes: dashes.into(), dash_offset: 5.0, ..Stroke::metres(4.0, RED) };
        drawn([Shape::line([[10.0, 100.0], [62.0, 100.0], [62.0, 198.0]], stroke)])
    };
    let image = dashed(Cap::Butt, &[20.0, 10.0]);
    assert_within(ink(&image), 400.0, 0.01);
    let reds = [(24, 100), (25, 100), (34, 100), (35, 100), (62, 97), (62, 96), (62, 77), (62, 76)]
        .map(|place| image[place][0]);
    assert_eq!(reds, [255, 0, 0, 255, 0, 255, 255, 0]);
    assert_within(ink(&dashed(Cap::Round, &[0.0, 10.0])), 15.0 * 4.0 * PI, 0.04);
    assert_within(ink(&dashed(Cap::Butt, &[0.1])), 300.0, 0.02);
}

#[test]
fn fills_have_holes_by_either_rule_and_keep_their_order_and_exact_colours() {
    for (rule, area) in [(FillRule::EvenOdd, 7500.0), (FillRule::NonZero, 10_000.0)] {
        let fill = Some(Fill { color: RED, rule });
        let shape = Shape {
            points: square([20.3, 20.6], 100.0),
            holes: vec![square([40.0; 2], 50.0)],
            fill,
            ..Shape::default()
        };
        assert_within(ink(&drawn([shape])), area, 0.003);
    }
    let shapes = [
        Shape::polygon(square([0.0; 2], 90.0), Color::hex(0xffff_ffff)),
        Shape::line([[0.0, 50.0], [200.0, 50.0]], Stroke::pixels(9.0, Color::hex(0x1234_56ff))),
        Shape::polygon(square([40.0; 2], 90.0), Color::hex(0xfe01_7fff)),
        Shape::polygon(square([70.0, 0.0], 30.0), Color::hex(0x0000_0080)),
    ];
    let mut offscreen = offscreen(Show::Final);
    (offscreen.renderer.look, offscreen.renderer.dither) =
        (Some(Look { exposure: 5.0, bloom: 1.0, ..Look::default() }), true);
    let image = offscreen.capture(&mut Layer::from_iter(shapes), &plan()).unwrap();
    let colors =
        [(10, 190), (10, 150), (60, 150), (80, 190), (190, 10)].map(|place| u32::from_be_bytes(image[place].0));
    assert_eq!(colors, [0xffff_ffff, 0x1234_56ff, 0xfe01_7fff, 0x7f7f_7fff, 0x0d10_18ff]);
}

#[test]
fn fills_that_touch_leave_no_seam() {
    let halves = [[[10.0, 10.0], [190.0, 10.0], [190.0, 177.3]], [[10.0, 10.0], [190.0, 177.3], [10.0, 177.3]]];
    let image = drawn(halves.map(|points| Shape::polygon(points, RED)));
    assert!(reds(&image).all(|(place, red)| red == 1.0 || place.distance(DVec2::splat(100.0)) > 70.0));
}

#[test]
fn utm_coordinates_hold_still_at_a_millimetre_to_the_pixel() {
    let (at, mut offscreen) = (DVec2::new(654_321.987, 5_432_109.123), offscreen(Show::Final));
    let shapes = |origin: DVec2| {
        let place = |x: f64, y: f64| (origin + DVec2::new(x, y) * 1e-3).to_array();
        [
            Shape::line([place(-60.0, -41.0), place(7.0, 3.0), place(80.0, -20.0)], Stroke::metres(0.004, RED)),
            Shape::polygon([place(0.0, 30.0), place(50.0, 37.0), place(9.0, 80.0)], RED),
        ]
    };
    let far_corner = Shape::line([(at + 9000.0).to_array()], Stroke::default());
    let (mut near, mut far) =
        (Layer::from_iter(shapes(DVec2::ZERO)), Layer::from_iter(shapes(at).into_iter().chain([far_corner])));
    for step in 0..6 {
        let shift = DVec2::new(0.37e-3, 0.21e-3) * f64::from(step);
        let pictures = [(&mut near, shift), (&mut far, at + shift)]
            .map(|(layer, middle)| offscreen.capture(layer, &Camera::plan(middle, 0.2)).unwrap());
        let [a, b] =
            pictures.each_ref().map(|image| reds(image).map(|(place, red)| place * red).sum::<DVec2>() / ink(image));
        assert!(a.distance(b) < 0.05 && ink(&pictures[0]) > 1500.0, "{a} is not {b}");
    }
}

#[test]
fn the_cost_of_a_frame_follows_what_is_seen_and_an_edit_uploads_one_chunk() {
    let wave = |row: usize| {
        (0..2000).map(|x| [x as f64, row as f64 * 20.0 + 8.0 * (x as f64 / 40.0).sin()]).collect::<Vec<_>>()
    };
    let (mut layer, mut offscreen): (Layer, _) =
        ((0..100).map(|row| Shape::line(wave(row), Stroke::default())).collect(), offscreen(Show::Final));
    let mut stats = |layer: &mut Layer, middle: f64, height: f64| {
        let ink = ink(&offscreen.capture(layer, &Camera::plan([middle; 2], height)).unwrap());
        (offscreen.renderer.stats(), ink)
    };
    let (whole, _) = stats(&mut layer, 1000.0, 2000.0);
    assert!(whole.triangles < 20_000 && whole.draws <= 13, "{whole:?}");
    let (close, ink) = stats(&mut layer, 1010.0, 100.0);
    assert!(close.triangles < 4000 && close.uploaded == 0, "{close:?}");
    assert_within(ink, 5.0 * 200.0 * 1.01, 0.03);
    assert_eq!(stats(&mut layer, -900.0, 100.0).0.draws, 0);
    layer.set(50, Shape::line(wave(3), Stroke::default()));
    assert_within(stats(&mut layer, 1010.0, 100.0).0.uploaded as f64, whole.uploaded as f64 * 0.08, 0.1);
}

#[test]
fn a_layer_on_the_ground_recedes_is_hidden_by_solids_and_hides_particles() {
    let road = json!({ "points": [[0, -50], [0, 50]], "stroke": { "color": "#f00", "width": 2, "units": "metres" } });
    let kerb = json!({ "points": [[-3, -50], [-3, 50]], "stroke": { "color": "#f00", "width": 3 } });
    let field = json!({ "points": [[1.5, -9], [9, -9], [9, 9], [1.5, 9]], "fill": { "color": "#000" } });
    let ground = json!({ "rotation": [-90, 0, 0], "vectors": { "shapes": [road, kerb, field] } });
    let green = json!({ "color": "#0f0" });
    let (floor, post) = (
        json!({ "material": green, "mesh": { "type": "plane" } }),
        json!({ "position": [0, 0.25, 0], "scale": 0.5, "material": green, "mesh": { "type": "box" } }),
    );
    let group = json!({ "radius": 0.2, "color": "#00c", "emitters": [at([3.0, -1.0, 0.0]), at([3.0, 1.0, -3.0])], "renderer": { "sprite": "disc", "blend": "alpha" } });
    let camera = Camera::new(DVec3::new(0.5, 3.0, 6.0), DVec3::ZERO, 70.0);
    let image = picture(&mut scene(json!([ground, floor, post]), &[]), &camera);
    for z in [2.0, 1.0, -3.0] {
        assert_eq!(
            [-1.3, -0.8, 0.8, 1.3, -3.0].map(|x| seen(&image, &camera, [x, 0.0, z]).0 == [255, 0, 0, 255]),
            [false, true, true, false, true],
            "{z}"
        );
    }
    assert!(seen(&image, &camera, [0.0, 0.25, 0.25])[0] < 90);

    let image = picture(&mut scene(json!([ground, { "effect": { "file": "0" } }]), &[group]), &camera);
    assert_color(seen(&image, &camera, [3.0, -1.0, 0.0]), [0; 3]);
    assert_color(seen(&image, &camera, [3.0, 1.0, -3.0]), [0, 0, 204]);
}

#[test]
fn a_swarm_of_segments_looks_as_they_do_one_by_one() {
    let share = |seed: u32| f64::from(glimt_sim::extend::math::hash_word(seed)) / f64::from(u32::MAX);
    let segment = |index: u32| {
        let start = DVec2::new(share(4 * index), share(4 * index + 1)) * 220.0 - 10.0;
        [start, start + DVec2::from_angle(share(4 * index + 2) * 7.0) * (share(4 * index + 3) * 9.0 - 1.0).max(0.0)]
            .map(Into::into)
    };
    let ends: Vec<_> = (0..3000).map(segment).collect();
    for (cap, width, color) in
        [(Cap::Butt, 1.5, RED), (Cap::Round, 3.0, Color::hex(0x20ff_8060)), (Cap::Square, 0.6, RED)]
    {
        let (stroke, tile) = (Stroke { cap, ..Stroke::pixels(width, color) }, |x| {
            Shape::polygon(square([x, 60.0], 50.0), Color::hex(0x3040_c0ff))
        });
        let [(swarm, few), (apart, many)] = [true, false].map(|is_swarm| {
            let (mut layer, mut offscreen) = (Layer::from_iter([tile(20.0)]), offscreen(Show::Final));
            match is_swarm {
                true => layer.add_segments(&ends, &stroke),
                false => layer.extend(ends.iter().map(|&ends| Shape::line(ends, stroke.clone()))),
            }
            layer.push(tile(120.0));
            (offscreen.capture(&mut layer, &plan()).unwrap(), offscreen.renderer.stats().triangles)
        });
        assert!(
            few < 10 && many > 5000 && largest_difference(&swarm, &apart) <= 4,
            "{cap:?}: {}",
            largest_difference(&swarm, &apart)
        );
    }
}
