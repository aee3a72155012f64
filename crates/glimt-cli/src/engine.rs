//! The options of every command that runs particles.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use clap::{Args, ValueEnum};
use glimt::gpu::Compute;
use glimt::render::Gpu;
use glimt::{Isa, RayonThreads, Scene, Settings};

use crate::setting::{self, Setting};

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    Cpu,
    Gpu,
}

#[derive(Args, Clone)]
pub struct Engine {
    /// Decides every random draw
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many threads to use [default: all]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where particles are simulated
    #[arg(long, default_value = "cpu")]
    backend: Backend,
    /// Give a parameter a value, such as intensity=2, wind=1,0,0 or tint=#ff8000
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting::parse)]
    pub set: Vec<Setting>,
    /// Frames do not wait for a GPU's counts and bounds.
    #[arg(skip)]
    pub is_live: bool,
    #[arg(skip)]
    device: OnceLock<(Gpu, Compute)>,
}

impl Engine {
    pub fn set_parameters(&self, scene: &mut Scene) -> Result<()> {
        self.set.iter().try_for_each(|setting| setting::apply(scene, setting))
    }

    /// The one that particles are on, if they are.
    pub fn device(&self) -> Result<Option<&(Gpu, Compute)>> {
        if let (Backend::Gpu, None) = (self.backend, self.device.get()) {
            let gpu = Gpu::headless()?;
            self.device.get_or_init(|| (gpu.clone(), gpu.compute()));
        }
        Ok(self.device.get())
    }

    /// One to draw with.
    pub fn gpu(&self) -> Result<Gpu> {
        Ok(self.device()?.map_or_else(Gpu::headless, |(gpu, _)| Ok(gpu.clone()))?)
    }

    /// Fails if the particles' device has.
    pub fn check(&self) -> Result<()> {
        self.device.get().map_or(Ok(()), |(gpu, compute)| Ok(gpu.check().map(|()| compute.check())??))
    }

    pub fn settings(&self) -> Result<Settings> {
        let backend = self
            .device()?
            .map(|(_, compute)| Arc::new(if self.is_live { compute.clone() } else { compute.with_delay(0) }) as _);
        let threads =
            Box::new(self.threads.map_or_else(RayonThreads::default, |count| RayonThreads::new(count.into())));
        Ok(Settings { seed: self.seed, threads, isa: Isa::from_env()?, backend, ..Settings::default() })
    }
}
