//! Between the world and the window.

use eframe::egui::{Painter, Pos2, Rect, Stroke, vec2};
use glimt::glam::{DAffine3, DVec2, DVec3};
use glimt::render::Camera;

#[derive(Clone, Copy, PartialEq)]
pub struct Lens {
    pub camera: Camera,
    pub rect: Rect,
}

impl Lens {
    /// In egui's points.
    pub fn size(&self) -> [u32; 2] {
        [self.rect.width(), self.rect.height()].map(|side| side.round().max(1.0) as u32)
    }

    pub fn within(&self, place: Pos2) -> [f64; 2] {
        [place.x - self.rect.left(), place.y - self.rect.top()].map(f64::from)
    }

    pub fn place(&self, point: DVec3) -> Option<Pos2> {
        let place = self.camera.place_of(self.size(), point).filter(|place| place.is_finite())?.clamp_length_max(1e6);
        Some(self.rect.min + vec2(place.x as f32, place.y as f32))
    }

    pub fn ray(&self, place: Pos2) -> [DVec3; 2] {
        self.camera.ray(self.size(), self.within(place))
    }

    /// The metres that one of egui's points is at a point of the world.
    pub fn pixel(&self, point: DVec3) -> f64 {
        self.camera.pixel(self.size(), point).abs()
    }

    /// The round length between lines of a grid there.
    pub fn grid_step(&self, point: DVec3) -> f64 {
        10f64.powf((self.pixel(point) * 12.0).max(1e-9).log10().ceil())
    }

    /// How many decimals tell neighbouring pixels apart there.
    pub fn decimals(&self, point: DVec3) -> i32 {
        -self.pixel(point).max(1e-12).log10().floor() as i32
    }

    /// Where a place in the window is on a plane.
    pub fn on_plane(&self, place: Pos2, [point, normal]: [DVec3; 2]) -> Option<DVec3> {
        let [origin, direction] = self.ray(place);
        let distance = (point - origin).dot(normal) / direction.dot(normal);
        (direction.dot(normal).abs() > 1e-3 && (distance > 0.0 || self.camera.height.is_some()))
            .then(|| origin + direction * distance)
    }

    /// The same in the x and y of a layer.
    pub fn on_layer(&self, place: Pos2, layer: DAffine3) -> Option<DVec2> {
        let normal = layer.matrix3.x_axis.cross(layer.matrix3.y_axis).try_normalize()?;
        Some(layer.inverse().transform_point3(self.on_plane(place, [layer.translation, normal])?).truncate())
            .filter(|point| point.is_finite())
    }

    /// Draws as much of a line as is in front of the eye.
    pub fn line(&self, painter: &Painter, [a, b]: [DVec3; 2], stroke: impl Into<Stroke>) {
        let near =
            if self.camera.height.is_some() { f64::MIN } else { self.camera.eye.distance(self.camera.target) * 0.01 };
        let [from, to] = [a, b].map(|end| (end - self.camera.eye).dot(self.camera.axes()[2]));
        let cut = |end: DVec3, depth: f64| if depth < near { a.lerp(b, (near - from) / (to - from)) } else { end };
        if let Some(ends) = self.place(cut(a, from)).zip(self.place(cut(b, to))).filter(|_| from.max(to) > near) {
            painter.line_segment(ends.into(), stroke);
        }
    }
}
