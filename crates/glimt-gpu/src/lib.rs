//! Keeps and steps a world's particles on a GPU.
//!
//! Give a [`Compute`] to a world's [`Settings`](glimt_sim::Settings). Each effect's programs are printed as WGSL, and only what
//! goes round them is written here: births and deaths, sorting, and the walks through cells and trees.

mod cells;
mod commands;
mod contacts;
mod context;
mod draw;
mod effect;
mod gravity;
mod layout;
mod life;
mod records;
mod reports;
mod shaders;
mod sort;
mod timing;
mod transfer;
mod tree;

use std::sync::Arc;

use glimt_doc::Error;
use glimt_sim::backend::{Backend, Programs, Resident};

use context::Context;
pub use draw::{DeviceBatch, DeviceSprites, HEAD_LEN, QUADS_IN_INSTANCE};
pub use timing::PassTime;

/// The features that are used where a device has them. None is needed.
pub const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::SUBGROUP.union(wgpu::Features::TIMESTAMP_QUERY);

/// The back end for one device, which the host may own. Its clones share their pipelines and scratch memory.
#[derive(Clone)]
pub struct Compute {
    context: Arc<Context>,
    delay: u64,
}

impl Compute {
    /// With a delay of 3 frames.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { context: Arc::new(Context::new(device, queue)), delay: 3 }
    }

    /// The same where events reach the host so many frames late, and counts and bounds one frame sooner. A frame is a call of
    /// `advance` or `step`. Below 2, each frame waits for the device.
    #[must_use]
    pub fn with_delay(&self, frames: u32) -> Self {
        Self { context: self.context.clone(), delay: frames.into() }
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.context.device
    }

    /// The first failure since which results have been incomplete, such as a lost device.
    pub fn check(&self) -> Result<(), Error> {
        self.context.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// How many pipelines have been compiled. Effects that differ only in their numbers share theirs.
    pub fn pipelines(&self) -> usize {
        self.context.shaders.len()
    }
}

impl Backend for Compute {
    fn load(&self, programs: Programs) -> Result<Box<dyn Resident>, Error> {
        Ok(Box::new(effect::Effect::new(self, programs)))
    }
}
