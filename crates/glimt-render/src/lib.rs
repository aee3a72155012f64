//! Draws particles with wgpu: textured billboards, lit spheres and meshes, and lines, in linear HDR, with bloom and tone mapping.
//!
//! A [`Renderer`] records into the host's own encoder and target. [`Offscreen`] makes pictures without a
//! window, and [`Framing`] finds a [`Camera`] that shows an effect well.

mod billboards;
mod builtin;
mod camera;
mod drawable;
mod framing;
mod gpu;
mod lines;
mod offscreen;
mod pipeline;
mod post;
mod renderer;
mod shapes;
mod solids;
mod textures;

pub use camera::Camera;
pub use drawable::Drawable;
pub use framing::Framing;
pub use gpu::{Gpu, RenderError};
pub use lines::Line;
pub use offscreen::Offscreen;
pub use renderer::{Look, Renderer};
pub use textures::TextureWarning;
pub use wgpu;
