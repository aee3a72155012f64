//! Tests that need a graphics driver. A software one will do.

mod parity;
mod pictures;

use std::sync::LazyLock;

use glimt_render::Gpu;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap_or_else(|error| panic!("{error}")));
