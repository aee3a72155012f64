//! Shares work out among threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glimt_kernel::{Isa, Threads};

/// With less work than stepping this many particles for each, waking threads costs more than it saves.
const PARTICLES_PER_THREAD: usize = 12_000;

/// What work runs on.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    /// The threads.
    pub threads: &'a dyn Threads,
    /// The instruction set.
    pub isa: Isa,
}

impl Team<'_> {
    /// How many jobs are worth starting for as much work as stepping `particles`.
    pub fn jobs_for(&self, particles: usize) -> usize {
        (particles / PARTICLES_PER_THREAD).clamp(1, self.threads.count().max(1))
    }

    /// Does `work` on every item, in no fixed order, and tells it the number of its job.
    pub fn share<I: Iterator + Send>(&self, particles: usize, items: I, work: impl Fn(usize, I::Item) + Sync) {
        self.work_through(self.jobs_for(particles), &[Mutex::new(items)], work);
    }

    /// The same for several lists. Each job starts on its own, and then helps with the others.
    pub fn work_through<I: Iterator + Send>(
        &self,
        jobs: usize,
        lists: &[Mutex<I>],
        work: impl Fn(usize, I::Item) + Sync,
    ) {
        let job = |job: usize| {
            for list in lists.iter().cycle().skip(job).take(lists.len()) {
                std::iter::from_fn(|| lock(list).next()).for_each(|item| work(job, item));
            }
        };
        if jobs == 1 { job(0) } else { self.threads.run(jobs, &job) }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Scratch memory for each job. Each is only ever locked by its own, so nothing waits.
#[derive(Debug, Default)]
pub struct PerJob<T>(Vec<Mutex<T>>);

impl<T: Default> PerJob<T> {
    /// Makes sure that there is one for each thread, and gives them all.
    pub fn prepare(&mut self, threads: &dyn Threads) -> impl Iterator<Item = &mut T> {
        self.0.resize_with(threads.count().max(1), Mutex::default);
        self.0.iter_mut().map(|own| own.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// That of a job.
    pub fn of(&self, job: usize) -> MutexGuard<'_, T> {
        lock(&self.0[job])
    }
}
