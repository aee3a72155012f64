//! What can be drawn.

use glam::{DAffine3, DVec3, Vec3};
use glimt_scene::{Drawing, DrawnLayer, Scene};
use glimt_sim::{DrawData, World};
use glimt_vector::Layer;

/// A [`Scene`], or just a [`World`] or a [`Layer`].
pub trait Drawable {
    /// The world that has its particles, if any does.
    fn host_world(&mut self) -> Option<&mut World>;

    /// Fills in its particles, and returns the rest.
    fn draw(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData) -> Drawing<'_>;
}

impl Drawable for Scene {
    fn host_world(&mut self) -> Option<&mut World> {
        Some(self.world_mut())
    }

    fn draw(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData) -> Drawing<'_> {
        self.draw_data(eye, forward, data)
    }
}

impl Drawable for World {
    fn host_world(&mut self) -> Option<&mut World> {
        Some(self)
    }

    fn draw(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData) -> Drawing<'_> {
        self.draw_data(eye, forward, data);
        Drawing { world: Some(self), ..Drawing::default() }
    }
}

/// In the plane z = 0.
impl Drawable for Layer {
    fn host_world(&mut self) -> Option<&mut World> {
        None
    }

    fn draw(&mut self, eye: DVec3, _: Vec3, data: &mut DrawData) -> Drawing<'_> {
        data.clear(eye);
        Drawing { layers: vec![DrawnLayer { layer: self, transform: DAffine3::IDENTITY }], ..Drawing::default() }
    }
}
