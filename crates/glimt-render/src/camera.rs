//! The point of view.

use glam::{DVec2, DVec3};
use glimt_scene::{Scene, Viewpoint};

/// A perspective or orthographic camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
    /// What is at the top of the picture.
    pub up: DVec3,
    /// From the bottom of the picture to the top, in degrees.
    pub field_of_view: f32,
    /// Makes it orthographic, with this many metres from the bottom of the picture to the top.
    pub height: Option<f64>,
}

impl Default for Camera {
    /// From the front, a little from above and to the right, at the origin.
    fn default() -> Self {
        Self::new(DVec3::new(1.2, 1.4, 5.0), DVec3::ZERO, 35.0)
    }
}

impl Camera {
    /// One with perspective, and y up.
    pub const fn new(eye: DVec3, target: DVec3, field_of_view: f32) -> Self {
        Self { eye, target, up: DVec3::Y, field_of_view, height: None }
    }

    /// One that looks straight at a point of the plane z = 0, as at a plan.
    pub fn plan(middle: impl Into<DVec2>, height: f64) -> Self {
        let target = middle.into().extend(0.0);
        Self { eye: target + DVec3::Z * height, target, height: Some(height), ..Self::default() }
    }

    /// That of a scene, if it has one that is visible.
    pub fn of(scene: &mut Scene) -> Option<Self> {
        let Viewpoint { eye, ahead, up, camera, .. } = scene.viewpoint()?;
        let mut middle = || scene.bounds(scene.graph().root()).map(|[low, high]| (low + high) * 0.5);
        let distance = camera.target.map(DVec3::from).or_else(&mut middle).map_or(0.0, |target| target.distance(eye));
        let target = eye + ahead * if distance > 1e-6 { distance } else { 10.0 };
        Some(Self { eye, target, up, field_of_view: camera.field_of_view, height: camera.height })
    }

    /// Unit vectors to the right, up and ahead.
    pub fn axes(&self) -> [DVec3; 3] {
        axes_along(self.target - self.eye, self.up)
    }

    /// Half the width and height of the view for a picture of this size. With perspective, that is at a distance of 1.
    pub fn half_view(&self, [width, height]: [u32; 2]) -> DVec2 {
        let half = self.height.map_or((f64::from(self.field_of_view).to_radians() / 2.0).tan(), |height| height / 2.0);
        DVec2::new(half * f64::from(width) / f64::from(height), half)
    }

    /// The width of a pixel at a point.
    pub fn pixel(&self, size: [u32; 2], point: DVec3) -> f64 {
        let depth = if self.height.is_some() { 1.0 } else { (point - self.eye).dot(self.axes()[2]) };
        2.0 * self.half_view(size).y / f64::from(size[1]) * depth
    }

    /// The origin and the direction of the ray through a place in the picture, in pixels from its top left.
    pub fn ray(&self, size: [u32; 2], place: impl Into<DVec2>) -> [DVec3; 2] {
        let ([right, up, ahead], sides) = (self.axes(), DVec2::from(size.map(f64::from)));
        let across = (place.into() / sides * 2.0 - 1.0) * self.half_view(size);
        let offset = right * across.x - up * across.y;
        if self.height.is_some() { [self.eye + offset, ahead] } else { [self.eye, (ahead + offset).normalize()] }
    }

    /// The place in the picture of a point, in pixels from its top left, unless it is behind the eye.
    pub fn place_of(&self, size: [u32; 2], point: DVec3) -> Option<DVec2> {
        let ([right, up, _], from, pixel) = (self.axes(), point - self.eye, self.pixel(size, point));
        (pixel > 0.0)
            .then(|| DVec2::new(from.dot(right), -from.dot(up)) / pixel + DVec2::from(size.map(f64::from)) * 0.5)
    }

    /// Whether it looks flat at the plane of two axes, so that dragging should pan it rather than orbit.
    pub fn is_plan(&self) -> bool {
        self.height.is_some() && self.axes()[2].abs().max_element() > 0.999_999
    }

    /// The camera moved round its target by these radians, with y up.
    #[must_use]
    pub fn orbited(&self, around: f64, upward: f64) -> Self {
        let offset = self.eye - self.target;
        let bearing = offset.x.atan2(offset.z) + around;
        let elevation = (offset.y.atan2(offset.x.hypot(offset.z)) + upward).clamp(-1.55, 1.55);
        let direction = DVec3::new(bearing.sin() * elevation.cos(), elevation.sin(), bearing.cos() * elevation.cos());
        Self { eye: self.target + direction * offset.length(), up: DVec3::Y, ..*self }
    }

    /// The camera after a drag of some pixels, which orbits it unless it `pans` or shows a plan.
    #[must_use]
    pub fn dragged(&self, size: [u32; 2], [x, y]: [f64; 2], pans: bool) -> Self {
        if pans || self.is_plan() { self.panned(size, [x, y]) } else { self.orbited(-x * 0.006, y * 0.006) }
    }

    /// The camera moved so that its target shifts by some pixels, to the right and down.
    #[must_use]
    pub fn panned(&self, size: [u32; 2], pixels: impl Into<DVec2>) -> Self {
        let ([right, up, _], shift) = (self.axes(), pixels.into() * self.pixel(size, self.target));
        let shift = up * shift.y - right * shift.x;
        Self { eye: self.eye + shift, target: self.target + shift, ..*self }
    }

    /// The camera that sees `factor` times as much. If it is orthographic, a place in the picture stays where it is.
    #[must_use]
    pub fn zoomed(&self, size: [u32; 2], place: impl Into<DVec2>, factor: f64) -> Self {
        let Some(height) = self.height else { return Self { eye: self.target.lerp(self.eye, factor), ..*self } };
        let (zoomed, middle) = ((height * factor).clamp(1e-9, 1e12), DVec2::from(size.map(f64::from)) * 0.5);
        Self { height: Some(zoomed), ..self.panned(size, (middle - place.into()) * (1.0 - zoomed / height)) }
    }
}

/// Unit vectors to the right, up and ahead.
pub(crate) fn axes_along(ahead: DVec3, up: DVec3) -> [DVec3; 3] {
    let ahead = ahead.normalize_or(DVec3::NEG_Z);
    let right = ahead.cross(up).try_normalize().unwrap_or_else(|| DVec3::X.reject_from(ahead).normalize_or(DVec3::Z));
    [right, right.cross(ahead), ahead]
}
