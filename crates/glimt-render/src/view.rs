//! What a camera or a light sees. Positions are relative to the camera's eye.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DVec3, Vec2, Vec3};

use crate::Camera;

/// An endless plane is drawn for this many of the camera's distances.
const HORIZON: f64 = 4.5;

/// The least and the greatest corner.
pub(crate) type Bounds = [Vec3; 2];

pub(crate) fn union(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].max(b[1])]
}

pub(crate) fn transformed([low, high]: Bounds, by: &Affine3A) -> Bounds {
    let (centre, half) = (by.transform_point3((low + high) * 0.5), by.matrix3.abs() * ((high - low) * 0.5));
    [centre - half, centre + half]
}

/// How far a box reaches against a direction, and along it.
pub(crate) fn extent([low, high]: Bounds, direction: Vec3) -> [f32; 2] {
    let (a, b) = (low * direction, high * direction);
    [a.min(b).element_sum(), a.max(b).element_sum()]
}

/// `View` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct View {
    right: [f32; 3],
    pixel: f32,
    up: [f32; 3],
    pub near: f32,
    ahead: [f32; 3],
    pub range: f32,
    pub origin: [f32; 3],
    pub horizon: f32,
    half_view: [f32; 2],
    size: [f32; 2],
    pub span: [f32; 2],
    pub map: u32,
    padding: u32,
}

impl View {
    /// One with perspective, until it gets a range.
    pub fn new(axes: [DVec3; 3], half_view: Vec2, size: [u32; 2]) -> Self {
        let [right, up, ahead] = axes.map(|axis| axis.as_vec3().into());
        Self { right, up, ahead, half_view: half_view.into(), ..Self::zeroed() }.resized(size)
    }

    pub fn of(camera: &Camera, size: [u32; 2]) -> Self {
        let distance = camera.eye.distance(camera.target).max(camera.height.unwrap_or(1e-6));
        let (near, range) =
            if camera.height.is_some() { (0.0, distance as f32) } else { ((distance * 1e-5) as f32, 0.0) };
        let view = Self::new(camera.axes(), camera.half_view(size).as_vec2(), size);
        Self { near, range, horizon: (distance * HORIZON) as f32, ..view }
    }

    /// The same in another number of pixels.
    pub fn resized(self, size: [u32; 2]) -> Self {
        Self { size: size.map(|side| side as f32), pixel: 2.0 * self.half_view[1] / size[1] as f32, ..self }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size.map(|side| side as u32)
    }

    pub fn ahead(&self) -> Vec3 {
        self.ahead.into()
    }

    pub fn half_view(&self) -> Vec2 {
        self.half_view.into()
    }

    /// That of a camera's target.
    pub fn distance(&self) -> f32 {
        self.horizon / HORIZON as f32
    }

    pub fn is_orthographic(&self) -> bool {
        self.range > 0.0
    }

    /// Tells whether any of a box may be in the picture.
    pub fn culler(&self) -> impl Fn(Bounds) -> bool + use<> {
        let (ahead, origin, [across, upward]) = (self.ahead(), Vec3::from(self.origin), self.half_view);
        let (right, up) = (Vec3::from(self.right) / across, Vec3::from(self.up) / upward);
        let (slope, slack) = if self.is_orthographic() { (Vec3::ZERO, 1.0) } else { (ahead, 0.0) };
        let sides = [right, -right, up, -up].map(|side| (slope + side, (slope + side).dot(origin) - slack));
        let nearest = ahead.dot(origin) + self.near;
        move |bounds| {
            sides.iter().all(|&(inward, least)| extent(bounds, inward)[1] >= least)
                && extent(bounds, ahead)[1] >= nearest
        }
    }
}
