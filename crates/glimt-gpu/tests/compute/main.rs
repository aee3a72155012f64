//! The simulation's own cases and SPARK's references on a device, and what only a device has.
//!
//! The device has WebGPU's default limits and no optional features.

mod agreement;
mod delays;
mod operations;

#[path = "../../../glimt-sim/tests/sim/attraction.rs"]
mod attraction;
#[path = "../../../glimt-sim/tests/sim/authoring.rs"]
mod authoring;
#[path = "../../../glimt-sim/tests/sim/bounces.rs"]
mod bounces;
#[path = "../../../glimt-sim/tests/sim/colliders.rs"]
mod colliders;
#[path = "../../../glimt-sim/tests/sim/collisions.rs"]
mod collisions;
#[path = "../../../glimt-sim/tests/sim/controllers.rs"]
mod controllers;
#[path = "../../../glimt-sim/tests/sim/determinism.rs"]
mod determinism;
#[path = "../../../glimt-sim/tests/sim/drawing.rs"]
mod drawing;
#[path = "../../../glimt-sim/tests/sim/emission.rs"]
mod emission;
#[path = "../../../glimt-sim/tests/sim/expressions.rs"]
mod expressions;
#[path = "../../../glimt-sim/tests/sim/forces.rs"]
mod forces;
#[path = "../../../glimt-sim/tests/sim/games.rs"]
mod games;
#[path = "../../../glimt-sim/tests/sim/given.rs"]
mod given;
#[path = "../../../glimt-sim/tests/sim/host.rs"]
mod host;
#[path = "../../../glimt-sim/tests/sim/meshes.rs"]
mod meshes;
#[path = "../../../glimt-sim/tests/sim/neighbours.rs"]
mod neighbours;
#[path = "../../../glimt-sim/tests/sim/sampling.rs"]
mod sampling;
#[path = "../../../glimt-sim/tests/sim/seeking.rs"]
mod seeking;
#[path = "../../../glimt-spark/tests/references/check.rs"]
mod spark;
#[path = "../../../glimt-sim/tests/sim/support.rs"]
mod support;
#[path = "../../../glimt-sim/tests/sim/sweeps.rs"]
mod sweeps;

use std::sync::{Arc, LazyLock};

use glimt_gpu::Compute;
use glimt_sim::backend::Backend;

static DEVICE: LazyLock<(wgpu::Device, wgpu::Queue)> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&options)).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
});

static COMPUTE: LazyLock<Compute> = LazyLock::new(|| Compute::new(&DEVICE.0, &DEVICE.1));

fn backend() -> Option<Arc<dyn Backend>> {
    Some(Arc::new(COMPUTE.with_delay(0)))
}

/// The other encodings of each give the same effect.
#[test]
fn the_spark_corpus_meets_its_references() {
    spark::check_all(&spark::corpus(), &[".spk"], 22);
    spark::check_all(&spark::corpus().join("v1"), &["controllers_orbit.spk"], 1);
}
