//! The host's own files and threads.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

use crate::status::{GlimtStatus, c_text, guard, items, needed};

/// The content of a file that the host is reading.
pub struct GlimtBytes(Vec<u8>);

/// Gives the content of a file to glimt_bytes_append(), and returns whether there is such a file. Paths have `/`.
pub type GlimtReadFile =
    Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char, bytes: *mut GlimtBytes) -> bool>;

/// One of several jobs.
pub type GlimtJob = unsafe extern "C" fn(context: *const c_void, index: u32);

/// Calls `job(context, index)` once for each index below `count`, on any threads and in any order, and returns when all
/// have. No job waits for another.
pub type GlimtRunJobs =
    Option<unsafe extern "C" fn(user: *mut c_void, count: u32, job: GlimtJob, context: *const c_void)>;

/// How a world runs. All zero is the default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct GlimtSettings {
    /// Decides every random draw.
    pub seed: u64,
    /// How many threads to work on. With 0, one for each core.
    pub threads: u32,
    /// The host's job system. Without it, the world starts threads of its own when it first has enough work.
    pub run_jobs: GlimtRunJobs,
    /// Reads effects and all that they name. Without it, those are files on disk.
    pub read_file: GlimtReadFile,
    /// Given to both. They are called on the thread that has called Glimt, and must not throw.
    pub user: *mut c_void,
}

// SAFETY: the pointer is only ever handed back to the host, on the thread that has called.
unsafe impl Send for GlimtSettings {}
// SAFETY: as above.
unsafe impl Sync for GlimtSettings {}

/// Adds `count` bytes to the content of a file. They are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glimt_bytes_append(
    bytes: Option<&mut GlimtBytes>,
    data: *const c_void,
    count: usize,
) -> GlimtStatus {
    guard(|| {
        // SAFETY: the caller vouches for the pointer.
        needed(bytes, "bytes")?.0.extend_from_slice(unsafe { items(data.cast(), count, "data") }?);
        Ok(())
    })
}

impl GlimtSettings {
    pub(crate) fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        let (mut bytes, path) = (GlimtBytes(Vec::new()), c_text(path));
        // SAFETY: the host has vouched for its function.
        let is_there = self.read_file.is_some_and(|read| unsafe { read(self.user, path.as_ptr(), &raw mut bytes) });
        is_there.then_some(bytes.0).ok_or_else(|| std::io::Error::other("the host has no such file"))
    }
}

impl glimt::Threads for GlimtSettings {
    fn count(&self) -> usize {
        self.threads as usize
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        unsafe extern "C" fn call(context: *const c_void, index: u32) {
            // SAFETY: it is the one below, which lasts until all jobs have returned.
            (unsafe { *context.cast::<&(dyn Fn(usize) + Sync)>() })(index as usize);
        }
        // A panic must not pass through the host's frames, so it is raised again here.
        let panic = Mutex::new(None);
        let guarded = |index| {
            catch_unwind(AssertUnwindSafe(|| job(index)))
                .unwrap_or_else(|why| _ = panic.lock().map(|mut panic| panic.replace(why)))
        };
        let context: &(dyn Fn(usize) + Sync) = &guarded;
        let run = self.run_jobs.expect("these are the threads only if there is one");
        // SAFETY: the host has vouched for its function.
        unsafe { run(self.user, jobs as u32, call, (&raw const context).cast()) };
        if let Ok(Some(why)) = panic.into_inner() {
            resume_unwind(why);
        }
    }
}
