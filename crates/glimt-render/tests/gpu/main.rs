//! Tests that need a graphics driver. A software one will do.

mod host;
mod layers;
mod meshes;
mod outlines;
mod particles;
mod shadows;
mod support;

use std::sync::LazyLock;

use glimt_render::Gpu;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap_or_else(|error| panic!("{error}")));

/// The tests of particles run again with one.
fn backend() -> Option<std::sync::Arc<dyn glimt_sim::backend::Backend>> {
    None
}
