//! Each thread's scratch memory, and the sharing out of work.

use std::sync::{Mutex, PoisonError};

use glimt_kernel::{Machine, Words};

use super::compiled::Compiled;
use super::pool::STAGING_STRIDE;
use super::threads::Threads;
use crate::lower::layout::request;

/// With fewer particles than this for each, waking threads costs more than it saves.
const PARTICLES_PER_THREAD: usize = 12_000;

#[derive(Default)]
pub(super) struct Worker {
    pub machine: Machine,
    /// Where births and sprites are made before they are copied out.
    pub staging: Words,
    /// The input columns of a birth program, then the column of instance rows.
    pub inputs: Words,
}

pub(super) struct Crew {
    threads: Box<dyn Threads>,
    /// Each is only ever locked by one job, so nothing waits.
    workers: Vec<Mutex<Worker>>,
}

impl Crew {
    pub fn new(threads: Box<dyn Threads>) -> Self {
        Self { workers: (0..threads.count().max(1)).map(|_| Mutex::default()).collect(), threads }
    }

    fn workers(&mut self) -> impl Iterator<Item = &mut Worker> {
        self.workers.iter_mut().map(|worker| worker.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// The calling thread's.
    pub fn first(&mut self) -> &mut Worker {
        self.workers().next().expect("there is always one")
    }

    pub fn make_room_for(&mut self, compiled: &Compiled) {
        for worker in self.workers() {
            compiled.programs().for_each(|program| worker.machine.reserve(&program.code));
            worker.staging.ensure(compiled.staging_columns() * STAGING_STRIDE);
            worker.inputs.ensure((request::SEED + 2) * STAGING_STRIDE);
        }
    }

    /// Does `work` on every item, in no fixed order. `particles` measures how much there is in all.
    pub fn share<I: Iterator + Send>(
        &mut self,
        particles: usize,
        items: I,
        work: impl Fn(&mut Worker, I::Item) + Sync,
    ) {
        let jobs = (particles / PARTICLES_PER_THREAD).min(self.workers.len());
        if jobs <= 1 {
            let worker = self.first();
            return items.for_each(|item| work(worker, item));
        }
        let (items, workers) = (Mutex::new(items), &self.workers);
        let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.threads.run(jobs, &|job| {
            let mut worker = workers[job].lock().unwrap_or_else(PoisonError::into_inner);
            while let Some(item) = next() {
                work(&mut worker, item);
            }
        });
    }
}
