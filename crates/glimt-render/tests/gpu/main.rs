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
