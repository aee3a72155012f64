//! Each thread's scratch memory, and the sharing out of work.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use glimt_kernel::{Isa, Machine, Threads, Words};
use glimt_spatial::{PerJob, Team};

use super::compiled::Compiled;
use super::pool::STAGING_STRIDE;
use super::world::Clock;
use crate::lower::layout::request;

/// More jobs than this share their stretches.
const MOST_STRETCHES: usize = 16;

#[derive(Default)]
pub(super) struct Worker {
    pub machine: Machine,
    /// Where births and sprites are made before they are copied out.
    pub staging: Words,
    /// The input columns of a birth program, then the column of instance rows.
    pub inputs: Words,
    /// What the programs that load records, or take in given particles, have appended.
    pub list: [Vec<u32>; 1],
}

pub(super) struct Crew {
    threads: Box<dyn Threads>,
    isa: Isa,
    workers: PerJob<Worker>,
    pub clock: Option<Clock>,
}

impl Crew {
    pub fn new(threads: Box<dyn Threads>, isa: Isa) -> Self {
        Self { threads, isa, workers: PerJob::default(), clock: None }
    }

    /// Always 0 without a clock.
    pub fn now(&self) -> Duration {
        self.clock.map_or(Duration::ZERO, |clock| clock())
    }

    pub fn team(&self) -> Team<'_> {
        Team { threads: self.threads.as_ref(), isa: self.isa }
    }

    pub fn worker(&self, job: usize) -> MutexGuard<'_, Worker> {
        self.workers.of(job)
    }

    pub fn workers(&mut self) -> impl Iterator<Item = &mut Worker> {
        self.workers.prepare(self.threads.as_ref())
    }

    /// The calling thread's.
    pub fn first(&mut self) -> &mut Worker {
        self.workers().next().expect("there is always one")
    }

    pub fn make_room_for(&mut self, compiled: &Compiled) {
        for worker in self.workers() {
            compiled.programs().for_each(|program| worker.machine.reserve(&program.code));
            compiled.stages.iter().for_each(|stage| worker.machine.reserve(&stage.program));
            worker.staging.ensure(compiled.staging_columns() * STAGING_STRIDE);
            worker.inputs.ensure((request::SEED + 2) * STAGING_STRIDE);
        }
    }

    /// Does `work` on every item, in no fixed order. `particles` measures how much there is in all.
    pub fn share<I: Iterator + Send>(&self, particles: usize, items: I, work: impl Fn(&mut Worker, I::Item) + Sync) {
        self.team().share(particles, items, |job, item| work(&mut self.worker(job), item));
    }

    /// The same for items that come again in every step. Each job starts on the stretch that it had before,
    /// which is in its own cache, and goes through it from the end if `backwards`.
    pub fn share_slice<T: Send>(
        &mut self,
        particles: usize,
        items: &mut [T],
        backwards: bool,
        work: impl Fn(&mut Worker, &mut T) + Sync,
    ) {
        let jobs = self.team().jobs_for(particles);
        let count = jobs.min(MOST_STRETCHES);
        let mut stretches = items.chunks_mut(items.len().div_ceil(count).max(1));
        let stretches: [_; MOST_STRETCHES] = std::array::from_fn(|_| {
            let mut items = stretches.next().unwrap_or_default().iter_mut();
            Mutex::new(std::iter::from_fn(move || if backwards { items.next_back() } else { items.next() }))
        });
        self.team().work_through(jobs, &stretches[..count], |job, item| work(&mut self.worker(job), item));
    }
}
