//! Opening a device, for hosts that have none of their own.

use std::sync::{Arc, OnceLock};

/// Why nothing could be drawn.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// There is no driver.
    #[error(
        "no graphics driver was found. Without a GPU, install the software one: on Debian and Ubuntu, \
         the packages mesa-vulkan-drivers and libvulkan1"
    )]
    NoAdapter,
    /// The driver refused or failed.
    #[error("the graphics device failed: {0}")]
    Device(String),
    /// The picture is empty, or too large for the device.
    #[error("a picture must be from 1 to {0} pixels on each side")]
    Size(u32),
    /// The device is gone, as after a reset of its driver. Open another, and make a new renderer.
    #[error("the graphics device was lost: {0}")]
    Lost(String),
    /// There is more of something than one of the device's buffers holds.
    #[error("{0} {1} are more than this graphics device can draw")]
    TooMany(usize, &'static str),
    /// The same of particles that are on the device.
    #[error("{0}")]
    TooLarge(String),
}

pub(crate) fn device_error(error: impl ToString) -> RenderError {
    RenderError::Device(error.to_string())
}

/// A device and its queue.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// What the adapter is from.
    pub instance: wgpu::Instance,
    /// The adapter that they are from.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<RenderError>>,
}

impl Gpu {
    /// An instance that honours wgpu's environment variables, such as `WGPU_BACKEND`.
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        // Our kernels keep indirect arguments within the limits, and checking them again would take a dispatch for each.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        wgpu::Instance::new(descriptor)
    }

    /// The fastest device, or a software one.
    pub fn headless() -> Result<Self, RenderError> {
        Self::open(&Self::instance(), None)
    }

    /// The fastest device that can draw to `surface`.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, RenderError> {
        pollster::block_on(Self::request(instance, surface))
    }

    /// The same without blocking, as a browser needs.
    pub async fn request(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, RenderError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| RenderError::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & glimt_gpu::OPTIONAL_FEATURES,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(device_error)?;
        let failure = Arc::<OnceLock<_>>::default();
        let (lost, failed) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |reason, message| {
            _ = lost.set(RenderError::Lost(if message.is_empty() {
                format!("{reason:?}").to_lowercase()
            } else {
                message
            }));
        });
        device.on_uncaptured_error(Arc::new(move |error| _ = failed.set(device_error(error))));
        Ok(Self { instance: instance.clone(), adapter, device, queue, failure })
    }

    /// The first failure of the device, such as running out of memory or being lost. None of those panics.
    pub fn check(&self) -> Result<(), RenderError> {
        // A loss is only told of in a poll.
        _ = self.device.poll(wgpu::PollType::Poll);
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// A back end that keeps particles on it.
    pub fn compute(&self) -> glimt_gpu::Compute {
        glimt_gpu::Compute::new(&self.device, &self.queue)
    }

    /// A plain texture.
    pub fn texture(&self, size: [u32; 2], format: wgpu::TextureFormat, usage: wgpu::TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&crate::kit::texture_descriptor(size, format, usage))
    }

    /// Waits for all submitted work, and reads a buffer that has the usage `MAP_READ`.
    pub fn read<R>(&self, buffer: &wgpu::Buffer, read: impl FnOnce(&[u8]) -> R) -> Result<R, RenderError> {
        // A failure to map shows as one to get the range.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check().and(waited.map_err(device_error))?;
        let result = read(&buffer.get_mapped_range(..).map_err(device_error)?);
        buffer.unmap();
        Ok(result)
    }
}
