//! The default threads.

use glimt_kernel::{SingleThread, Threads};

/// The calling thread and a rayon pool of its own, which starts when there is first enough work.
#[derive(Debug)]
pub struct RayonThreads {
    count: usize,
    pool: std::sync::OnceLock<Option<rayon::ThreadPool>>,
}

impl RayonThreads {
    /// `count` threads in all.
    pub fn new(count: usize) -> Self {
        Self { count: count.max(1), pool: std::sync::OnceLock::new() }
    }
}

impl Default for RayonThreads {
    /// A thread for each core.
    fn default() -> Self {
        Self::new(std::thread::available_parallelism().map_or(1, Into::into))
    }
}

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
