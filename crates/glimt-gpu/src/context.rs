//! The device, and the buffers that all effects take turns with.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

use glimt_doc::{Error, Fault};
use wgpu::{Buffer, BufferUsages};

use crate::shaders::Shaders;
use crate::timing::Timer;

/// No more submissions than this are ever waiting, so that a long seek does not pile up their memory.
const MOST_WAITING: usize = 256;

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Scratch {
    pub jobs: Buffer,
    pub work: Buffer,
    pub quads: Buffer,
    pub tallies: Buffer,
    /// The sizes of indirect dispatches.
    pub sizes: Buffer,
    /// For the state and the output of kernels that have none.
    pub blanks: [Buffer; 2],
    pub timer: Option<Timer>,
    waiting: std::collections::VecDeque<wgpu::SubmissionIndex>,
}

pub(crate) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub shaders: Shaders,
    pub failure: OnceLock<Error>,
    /// Whoever records holds this until it has submitted.
    pub scratch: Mutex<Scratch>,
    /// The most words that a kernel can reach in one buffer.
    pub most_words: usize,
    spare_readbacks: Mutex<Vec<Buffer>>,
}

fn buffer(device: &wgpu::Device, words: usize, usage: BufferUsages) -> Buffer {
    let size = 4 * words.max(1).next_multiple_of(4) as u64;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("glimt"), size, usage, mapped_at_creation: false })
}

const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// Some words of a buffer.
pub(crate) type Stretch<'a> = (&'a Buffer, std::ops::Range<usize>);

pub(crate) fn copy(encoder: &mut wgpu::CommandEncoder, (from, words): Stretch, (to, at): (&Buffer, usize)) {
    if !words.is_empty() {
        encoder.copy_buffer_to_buffer(from, 4 * words.start as u64, to, 4 * at as u64, 4 * words.len() as u64);
    }
}

/// Words on their way to the host.
pub(crate) struct Readback {
    buffer: Buffer,
    len: usize,
    submission: wgpu::SubmissionIndex,
    mapped: Mutex<mpsc::Receiver<bool>>,
}

impl Context {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let [work, quads, tallies, state, output] = [(); 5].map(|()| buffer(device, 4, STORAGE));
        let scratch = Scratch {
            jobs: buffer(device, 64, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            sizes: buffer(device, 4, BufferUsages::STORAGE | BufferUsages::INDIRECT),
            work,
            quads,
            tallies,
            blanks: [state, output],
            timer: None,
            waiting: Default::default(),
        };
        let limits = device.limits();
        let most_bytes = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(u32::MAX.into());
        Self {
            device: device.clone(),
            queue: queue.clone(),
            shaders: Shaders::new(device),
            failure: OnceLock::new(),
            scratch: scratch.into(),
            most_words: (most_bytes / 16 * 4) as usize,
            spare_readbacks: Mutex::default(),
        }
    }

    pub fn storage(&self, words: usize) -> Buffer {
        buffer(&self.device, words, STORAGE)
    }

    /// Replaces a buffer that is too short, and tells whether it has.
    pub fn grow(&self, kept: &mut Buffer, words: usize) -> bool {
        let is_short = kept.size() < 4 * words as u64;
        if is_short {
            *kept = buffer(&self.device, (words + words / 8).min(self.most_words), kept.usage());
        }
        is_short
    }

    /// Refuses more words than one buffer holds.
    pub fn check_size(&self, words: usize, path: &str, what: impl FnOnce() -> String) -> Result<(), Error> {
        if words <= self.most_words {
            return Ok(());
        }
        let [needed, most] = [words, self.most_words].map(|words| words.div_ceil(1 << 18));
        let message = format!(
            "too large for this graphics device: {} would take {needed} MiB, and its buffers hold {most} MiB; lower a capacity",
            what()
        );
        Err(Error::new(Fault::TooLarge, path, message))
    }

    pub fn write(&self, buffer: &Buffer, at: usize, words: &[u32]) {
        if !words.is_empty() {
            self.queue.write_buffer(buffer, 4 * at as u64, bytemuck::cast_slice(words));
        }
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    fn wait_for(&self, submission: wgpu::SubmissionIndex) -> bool {
        self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None }).is_ok()
    }

    pub fn submit(&self, scratch: &mut Scratch, encoder: wgpu::CommandEncoder) {
        scratch.waiting.push_back(self.queue.submit([encoder.finish()]));
        if scratch.waiting.len() > MOST_WAITING {
            scratch.waiting.drain(..MOST_WAITING / 2).next_back().map(|oldest| self.wait_for(oldest));
        }
    }

    /// Room for words that are to be copied to the host.
    pub fn readback_buffer(&self, len: usize) -> Buffer {
        let spare = &mut *lock(&self.spare_readbacks);
        let known = spare.iter().position(|buffer| (4 * len as u64..=16 * len as u64 + 256).contains(&buffer.size()));
        known.map_or_else(
            || buffer(&self.device, len, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            |at| spare.remove(at),
        )
    }

    /// Submits the copies into such a buffer.
    pub fn send_back(&self, encoder: wgpu::CommandEncoder, buffer: Buffer, len: usize) -> Readback {
        let (submission, (sender, mapped)) = (self.queue.submit([encoder.finish()]), mpsc::channel());
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result.is_ok()));
        Readback { buffer, len, submission, mapped: mapped.into() }
    }

    pub fn start_reading(&self, stretches: &[Stretch]) -> Readback {
        let (len, mut encoder, mut at) = (stretches.iter().map(|stretch| stretch.1.len()).sum(), self.encoder(), 0);
        let buffer = self.readback_buffer(len);
        for stretch in stretches {
            copy(&mut encoder, stretch.clone(), (&buffer, at));
            at += stretch.1.len();
        }
        self.send_back(encoder, buffer, len)
    }

    /// Waits for the words. If the device has failed they are zeros, and [`Compute::check`](crate::Compute::check) says so.
    pub fn finish_reading(&self, Readback { buffer, len, submission, mapped }: Readback) -> Vec<u32> {
        let is_mapped = self.wait_for(submission) && lock(&mapped).recv() == Ok(true);
        let Some(bytes) = is_mapped.then(|| buffer.get_mapped_range(..).ok()).flatten() else {
            _ = self.failure.set(Error::new(
                Fault::Unreadable,
                "",
                "the graphics device failed, and its particles are lost",
            ));
            return vec![0; len];
        };
        let words = bytemuck::pod_collect_to_vec(&bytes[..4 * len]);
        drop(bytes);
        buffer.unmap();
        let spare = &mut *lock(&self.spare_readbacks);
        spare.extend((len < 1 << 20).then_some(buffer));
        spare.drain(..spare.len().saturating_sub(64));
        words
    }

    /// Waits for some stretches, which may add up to more than a buffer holds.
    pub fn read(&self, mut stretches: &[Stretch]) -> Vec<u32> {
        let mut words = Vec::new();
        while !stretches.is_empty() {
            let mut len = 0;
            let fits = |stretch: &&Stretch| {
                len += stretch.1.len();
                len <= 1 << 24
            };
            let some;
            (some, stretches) = stretches.split_at(stretches.iter().take_while(fits).count().max(1));
            words.append(&mut self.finish_reading(self.start_reading(some)));
        }
        words
    }
}
