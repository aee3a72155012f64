//! What can be drawn.

use glam::{DVec3, Vec3};
use glimt_scene::Scene;
use glimt_sim::{DrawData, World};

use crate::Line;

/// A [`World`], or a [`Scene`] with the world in it.
pub trait Drawable {
    /// The world that has its particles.
    fn host_world(&mut self) -> &mut World;

    /// Fills in its sprites and solids.
    fn draw(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData);

    /// Adds its lines.
    fn add_lines(&self, _lines: &mut Vec<Line>) {}
}

impl Drawable for World {
    fn host_world(&mut self) -> &mut World {
        self
    }

    fn draw(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData) {
        self.draw_data(eye, forward, data);
    }
}

impl Drawable for Scene {
    fn host_world(&mut self) -> &mut World {
        self.world_mut()
    }

    fn draw(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData) {
        self.draw_data(eye, forward, data);
    }

    fn add_lines(&self, lines: &mut Vec<Line>) {
        lines.extend(self.lines().map(|(ends, color)| Line { ends, color: color.to_linear() }));
    }
}
