//! Where parallel work runs.

/// Threads for a world to work on. Implement it to use a game's own job system.
pub trait Threads: Send + Sync {
    /// How many jobs are worth running at once. It must not change.
    fn count(&self) -> usize;

    /// Calls `job` once with each number below `jobs`, and returns when all the calls have.
    ///
    /// `jobs` is at most [`Self::count`]. The calls may run in any order and on any threads, and none
    /// waits for another to start.
    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync));
}

/// Does everything on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct SingleThread;

impl Threads for SingleThread {
    fn count(&self) -> usize {
        1
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..jobs).for_each(job);
    }
}
