//! Each thread's scratch memory, and the sharing out of work.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glimt_kernel::{Machine, Words};

use super::compiled::Compiled;
use super::pool::STAGING_STRIDE;
use super::threads::Threads;
use crate::lower::layout::request;

/// With fewer particles than this for each, waking threads costs more than it saves.
const PARTICLES_PER_THREAD: usize = 12_000;

/// More jobs than this share their stretches.
const MOST_STRETCHES: usize = 16;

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

    fn jobs_for(&self, particles: usize) -> usize {
        (particles / PARTICLES_PER_THREAD).clamp(1, self.workers.len())
    }

    /// Does `work` on every item, in no fixed order. `particles` measures how much there is in all.
    pub fn share<I: Iterator + Send>(
        &mut self,
        particles: usize,
        items: I,
        work: impl Fn(&mut Worker, I::Item) + Sync,
    ) {
        self.work_through(self.jobs_for(particles), &[Mutex::new(items)], work);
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
        let jobs = self.jobs_for(particles);
        let count = jobs.min(MOST_STRETCHES);
        let mut stretches = items.chunks_mut(items.len().div_ceil(count).max(1));
        let stretches: [_; MOST_STRETCHES] = std::array::from_fn(|_| {
            let mut items = stretches.next().unwrap_or_default().iter_mut();
            Mutex::new(std::iter::from_fn(move || if backwards { items.next_back() } else { items.next() }))
        });
        self.work_through(jobs, &stretches[..count], work);
    }

    fn work_through<I: Iterator + Send>(
        &self,
        jobs: usize,
        lists: &[Mutex<I>],
        work: impl Fn(&mut Worker, I::Item) + Sync,
    ) {
        let job = |job: usize| {
            let mut worker = lock(&self.workers[job]);
            for list in lists.iter().cycle().skip(job).take(lists.len()) {
                std::iter::from_fn(|| lock(list).next()).for_each(|item| work(&mut worker, item));
            }
        };
        if jobs == 1 { job(0) } else { self.threads.run(jobs, &job) }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
