//! Draws scenes with wgpu: lit meshes and their shadows, outlines, vector layers and particles.
//!
//! A [`Renderer`] records into the host's own encoder and [`Target`]. [`Offscreen`] makes pictures without a
//! window, and [`Framing`] finds a [`Camera`] that shows something well.

mod batch;
mod camera;
mod cascades;
mod depth;
mod drawable;
mod frame;
mod framing;
mod geometry;
mod gpu;
mod kit;
mod layer_buffers;
mod layer_view;
mod layers;
mod lighting;
mod lines;
mod materials;
mod meshes;
mod offscreen;
mod outline;
mod particles;
mod pipelines;
mod post;
mod renderer;
mod screen;
mod shadows;
mod sprite_pictures;
mod stage;
mod swarm;
mod target;
mod textures;
mod view;

pub use camera::Camera;
pub use drawable::Drawable;
pub use framing::Framing;
pub use gpu::{Gpu, RenderError};
pub use image;
pub use lines::Line;
pub use offscreen::Offscreen;
pub use renderer::{Renderer, Show, Stats};
pub use screen::Screen;
pub use sprite_pictures::TextureWarning;
pub use stage::{Stage, is_finished, steps};
pub use target::{Background, HostDepth, Target};
pub use textures::mix;
pub use wgpu;
