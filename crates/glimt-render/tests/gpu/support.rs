use glam::{DVec2, DVec3};
use glimt_render::{Camera, Drawable, Offscreen, Show};
use glimt_scene::format::Look;
use glimt_scene::{Scene, SceneSettings};
use glimt_sim::Settings;
use glimt_sim::effect::Color;
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::GPU;

pub const SIZE: [u32; 2] = [200, 200];

/// In the plane z = 0 a metre is 20 pixels, and the origin is at (100, 100).
pub const CAMERA: Camera = Camera::new(DVec3::new(0.0, 0.0, 5.0), DVec3::ZERO, 90.0);

pub fn settings() -> Settings {
    Settings { backend: crate::backend(), ..Settings::default() }
}

pub fn plain_look() -> Look {
    Look { background: Color::hex(0x0000_00ff), bloom: 0.0, ..Look::default() }
}

pub fn offscreen(show: Show) -> Offscreen {
    let mut offscreen = Offscreen::new(&GPU, SIZE).unwrap();
    let renderer = &mut offscreen.renderer;
    (renderer.look, renderer.dither, renderer.show, renderer.shadow_size) = (Some(plain_look()), false, show, 1024);
    offscreen
}

pub fn picture(subject: &mut impl Drawable, camera: &Camera) -> RgbaImage {
    offscreen(Show::Final).capture(subject, camera).unwrap()
}

/// Nodes name the effects by their indices. It has run for a moment.
pub fn scene(nodes: Value, groups: &[Value]) -> Scene {
    let effects: Vec<_> =
        groups.iter().enumerate().map(|(id, group)| json!({ "id": id.to_string(), "groups": [group] })).collect();
    let mut scene = Scene::new(SceneSettings { world: settings(), ..SceneSettings::default() });
    scene.set_value(json!({ "nodes": nodes, "effects": effects })).unwrap();
    assert!(scene.problems().is_empty(), "{:?}", scene.problems());
    scene.advance(0.1);
    scene
}

/// An emitter of one particle.
pub fn at(position: [f32; 3]) -> Value {
    json!({ "type": "static", "bursts": [{}], "zone": { "type": "point", "position": position } })
}

/// Where a point is in a picture.
pub fn place_of(camera: &Camera, point: DVec3) -> DVec2 {
    let ([right, up, _], offset) = (camera.axes(), point - camera.eye);
    DVec2::new(offset.dot(right), -offset.dot(up)) / camera.pixel(SIZE, point) + 100.0
}

pub fn seen(image: &RgbaImage, camera: &Camera, point: impl Into<DVec3>) -> Rgba<u8> {
    image[place_of(camera, point.into()).as_uvec2().into()]
}

/// The middle of each pixel, and its red from 0 to 1.
pub fn reds(image: &RgbaImage) -> impl Iterator<Item = (DVec2, f64)> + Clone {
    image.enumerate_pixels().map(|(x, y, pixel)| (DVec2::new(x.into(), y.into()) + 0.5, f64::from(pixel[0]) / 255.0))
}

pub fn ink(image: &RgbaImage) -> f64 {
    reds(image).map(|(_, red)| red).sum()
}

pub fn distance(point: DVec2, [a, b]: [DVec2; 2]) -> f64 {
    point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-30)).clamp(0.0, 1.0)))
}

pub fn largest_difference(a: &RgbaImage, b: &RgbaImage) -> u8 {
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[track_caller]
pub fn assert_color(found: Rgba<u8>, expected: [u8; 3]) {
    assert!(
        found.0.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 2),
        "{found:?} is not {expected:?}"
    );
}

#[track_caller]
pub fn assert_within(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() <= share, "{found} is not {expected} within {share}");
}
