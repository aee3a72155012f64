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

/// The calling thread and a rayon pool of its own, which starts when there is first enough work.
#[cfg(feature = "rayon")]
#[derive(Debug)]
pub struct RayonThreads {
    count: usize,
    pool: std::sync::OnceLock<Option<rayon::ThreadPool>>,
}

#[cfg(feature = "rayon")]
impl RayonThreads {
    /// `count` threads in all.
    pub fn new(count: usize) -> Self {
        Self { count: count.max(1), pool: std::sync::OnceLock::new() }
    }
}

#[cfg(feature = "rayon")]
impl Default for RayonThreads {
    /// A thread for each core.
    fn default() -> Self {
        Self::new(std::thread::available_parallelism().map_or(1, Into::into))
    }
}

#[cfg(feature = "rayon")]
impl Threads for RayonThreads {
    fn count(&self) -> usize {
        self.count
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        let start = || rayon::ThreadPoolBuilder::new().num_threads(self.count - 1).build().ok();
        match (jobs > 1).then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => pool.in_place_scope(|scope| {
                (1..jobs).for_each(|index| scope.spawn(move |_| job(index)));
                job(0);
            }),
            // Where threads cannot be started, the results are the same without them.
            _ => SingleThread.run(jobs, job),
        }
    }
}
