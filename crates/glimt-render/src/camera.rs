//! The point of view.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use glimt_scene::{Scene, Viewpoint};

/// A perspective camera with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
    /// From the bottom of the picture to the top, in degrees.
    pub field_of_view: f32,
}

/// `View` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct View {
    right: [f32; 3],
    pixel: f32,
    up: [f32; 3],
    near: f32,
    ahead: [f32; 3],
    distance: f32,
    half_view: [f32; 2],
    padding: [f32; 2],
}

impl Default for Camera {
    /// From the front, a little from above and to the right, at the origin.
    fn default() -> Self {
        Self { eye: DVec3::new(1.2, 1.4, 5.0), target: DVec3::ZERO, field_of_view: 35.0 }
    }
}

impl Camera {
    /// That of a scene, if it has one that is visible.
    pub fn of(scene: &mut Scene) -> Option<Self> {
        let Viewpoint { eye, ahead, camera, .. } = scene.viewpoint()?;
        let mut middle = || scene.bounds(scene.graph().root()).map(|[low, high]| (low + high) * 0.5);
        let distance = camera.target.map(DVec3::from).or_else(&mut middle).map_or(0.0, |target| target.distance(eye));
        Some(Self {
            eye,
            target: eye + ahead * if distance > 1e-6 { distance } else { 10.0 },
            field_of_view: camera.field_of_view,
        })
    }

    /// Unit vectors to the right, up and ahead.
    pub fn axes(&self) -> [Vec3; 3] {
        let ahead = (self.target - self.eye).normalize_or(DVec3::NEG_Z).as_vec3();
        let right = ahead.cross(Vec3::Y).normalize_or(Vec3::X);
        [right, right.cross(ahead), ahead]
    }

    /// Half the width and height of the view at a distance of 1, for a picture of this size.
    pub fn half_view(&self, [width, height]: [u32; 2]) -> [f32; 2] {
        let half_height = (self.field_of_view.to_radians() / 2.0).tan();
        [half_height * width as f32 / height as f32, half_height]
    }

    pub(crate) fn view(&self, size: [u32; 2]) -> View {
        let ([right, up, ahead], half_view) = (self.axes().map(Into::into), self.half_view(size));
        let (pixel, distance) = (2.0 * half_view[1] / size[1] as f32, self.eye.distance(self.target) as f32);
        View { right, pixel, up, near: (distance * 1e-3).max(1e-9), ahead, distance, half_view, padding: [0.0; 2] }
    }

    /// The camera moved round its target by these radians, and to `zoom` times its distance.
    #[must_use]
    pub fn orbited(&self, around: f64, upward: f64, zoom: f64) -> Self {
        let offset = self.eye - self.target;
        let bearing = offset.x.atan2(offset.z) + around;
        let elevation = (offset.y.atan2(offset.x.hypot(offset.z)) + upward).clamp(-1.55, 1.55);
        let direction = DVec3::new(bearing.sin() * elevation.cos(), elevation.sin(), bearing.cos() * elevation.cos());
        Self { eye: self.target + direction * offset.length() * zoom, ..*self }
    }
}
