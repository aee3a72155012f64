//! Times passes with the device's own clock.

use glimt_doc::{Error, Fault};

use crate::Compute;
use crate::context::{Context, copy, lock};

const QUERIES: u32 = 4096;

/// What one kind of pass has taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    /// What it does.
    pub name: &'static str,
    /// On the device.
    pub milliseconds: f64,
    /// Those that were recorded, some of which had nothing to do.
    pub dispatches: usize,
}

pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    /// The name and dispatches of each pass that has queries.
    open: Vec<(&'static str, usize)>,
    totals: Vec<PassTime>,
}

impl Timer {
    pub fn next_pass(&mut self, name: &'static str, dispatches: usize) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first = Some(2 * self.open.len() as u32).filter(|&first| first < QUERIES)?;
        self.open.push((name, dispatches));
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    pub fn collect_if_full(&mut self, context: &Context) {
        if self.open.len() as u32 > QUERIES / 4 {
            self.collect(context);
        }
    }

    fn collect(&mut self, context: &Context) {
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: 8 * u64::from(QUERIES), usage, mapped_at_creation: false };
        let (resolved, mut encoder) = (context.device.create_buffer(&descriptor), context.encoder());
        encoder.resolve_query_set(&self.queries, 0..2 * self.open.len() as u32, &resolved, 0);
        context.queue.submit([encoder.finish()]);
        let ticks: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&context.read(&[(&resolved, 0..4 * self.open.len())]));
        for ((name, dispatches), [start, end]) in self.open.drain(..).zip(ticks) {
            let milliseconds = end.saturating_sub(start) as f64 * f64::from(context.queue.get_timestamp_period()) / 1e6;
            match self.totals.iter_mut().find(|total| total.name == name) {
                Some(total) => {
                    *total = PassTime {
                        name,
                        milliseconds: total.milliseconds + milliseconds,
                        dispatches: total.dispatches + dispatches,
                    }
                }
                None => self.totals.push(PassTime { name, milliseconds, dispatches }),
            }
        }
    }
}

impl Compute {
    /// Calls `work`, waits, and gives the time of each kind of pass in that. The device needs the feature `TIMESTAMP_QUERY`.
    pub fn time_passes(&self, work: impl FnOnce()) -> Result<Vec<PassTime>, Error> {
        let context = &self.context;
        if !context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::new(Fault::Unsupported, "", "this graphics device cannot time its passes"));
        }
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let queries = context.device.create_query_set(&descriptor);
        lock(&context.scratch).timer = Some(Timer { queries, open: Vec::new(), totals: Vec::new() });
        work();
        let mut timer = lock(&context.scratch).timer.take();
        timer.iter_mut().for_each(|timer| timer.collect(context));
        self.check().map(|()| timer.map_or_else(Vec::new, |timer| timer.totals))
    }

    /// The milliseconds of a copy of so many bytes from one buffer to another, timed in the same way.
    pub fn time_copy(&self, bytes: usize) -> Result<f64, Error> {
        const COPIES: usize = 20;
        let (context, words) = (&self.context, bytes / 4);
        context.check_size(words, "", || "the copy".into())?;
        let buffers = [(); 2].map(|()| context.storage(words));
        let copies = |is_timed: bool| {
            let (mut scratch, mut encoder) = (lock(&context.scratch), context.encoder());
            // A pass with nothing in it takes each of the two times.
            let queries = scratch.timer.as_mut().filter(|_| is_timed).and_then(|timer| timer.next_pass("copy", COPIES));
            let stamp = |encoder: &mut wgpu::CommandEncoder, is_end: bool| {
                let timestamp_writes = queries.clone().map(|both| wgpu::ComputePassTimestampWrites {
                    beginning_of_pass_write_index: both.beginning_of_pass_write_index.filter(|_| !is_end),
                    end_of_pass_write_index: both.end_of_pass_write_index.filter(|_| is_end),
                    ..both
                });
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            };
            stamp(&mut encoder, false);
            (0..COPIES)
                .for_each(|turn| copy(&mut encoder, (&buffers[turn % 2], 0..words), (&buffers[1 - turn % 2], 0)));
            stamp(&mut encoder, true);
            context.queue.submit([encoder.finish()]);
        };
        let noise: Vec<_> = (0..words as u32).map(glimt_kernel::math::hash_word).collect();
        context.write(&buffers[0], 0, &noise);
        let times = self.time_passes(|| [false, true].into_iter().for_each(copies))?;
        Ok(times.iter().map(|time| time.milliseconds).sum::<f64>() / COPIES as f64)
    }
}
