//! Layers of lines and polygons, for plans, maps and plots.
//!
//! A [`Layer`] keeps its shapes in chunks. Each chunk has plain buffers at several levels of detail, from which a GPU
//! expands the lines. Only fills are cut into triangles here.

pub mod block;
mod chunk;
mod fill;
mod halve;
mod layer;
mod levels;
mod pick;
mod segments;
mod shape;
mod simplify;
mod writer;

pub use chunk::{Chunk, Grid, Level};
pub use layer::Layer;
pub use shape::{Cap, Fill, FillRule, Join, MOST_DASHES, Shape, Stroke, Units};
