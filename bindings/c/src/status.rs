//! Failures, and what comes in and goes out through pointers.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call has ended. After any but the first, glimt_error_message() says why.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GlimtStatus {
    /// It has succeeded.
    Ok = 0,
    /// A pointer that is needed is null, or a value is not allowed.
    BadArgument = 1,
    /// A handle is zero, or has outlived its object.
    StaleHandle = 2,
    /// A file cannot be read.
    Unreadable = 3,
    /// An effect has a mistake, or does not have what is asked of it.
    Invalid = 4,
    /// The world is in another call, on another thread or round this callback.
    Busy = 5,
    /// Glimt has failed. That world can now only be destroyed.
    Internal = 6,
}

pub(crate) struct Failure(pub GlimtStatus, pub String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl From<glimt::Error> for Failure {
    fn from(error: glimt::Error) -> Self {
        Self(
            if error.fault == glimt::Fault::Unreadable { GlimtStatus::Unreadable } else { GlimtStatus::Invalid },
            error.to_string(),
        )
    }
}

pub(crate) fn bad(message: impl Into<String>) -> Failure {
    Failure(GlimtStatus::BadArgument, message.into())
}

pub(crate) fn stale(what: &str) -> Failure {
    Failure(GlimtStatus::StaleHandle, format!("the handle of the {what} is zero, or has outlived it"))
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("it has no zero")
}

/// Runs the body of a call, so that no panic leaves it.
pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> GlimtStatus {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let why = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(GlimtStatus::Internal, format!("Glimt has failed: {}", why.unwrap_or("no reason is known"))))
    });
    let Err(Failure(status, message)) = outcome else { return GlimtStatus::Ok };
    // It is gone while the thread ends.
    _ = MESSAGE.try_with(|own| own.replace(c_text(&message)));
    status
}

/// Why the last call that failed on this thread did. It lasts until the next one does, and is never null.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The version of the library, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn glimt_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

pub(crate) fn needed<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| bad(format!("`{name}` is null")))
}

/// Gives a result, unless there is nowhere to put it. That is found out first, so that nothing is made in vain.
pub(crate) fn give<T>(place: Option<&mut MaybeUninit<T>>, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    let place = needed(place, "result")?;
    make().map(|result| _ = place.write(result))
}

/// The pointer is null, or ends in a zero.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    // SAFETY: see above.
    let text = needed((!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }), name)?;
    text.to_str().map_err(|_| bad(format!("`{name}` is not UTF-8")))
}

/// The pointer is null, or points to so many items.
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(bad(format!("the count of `{name}` is impossible")));
    }
    // SAFETY: see above.
    let items = (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) });
    needed(items.or((count == 0).then_some(&[])), name)
}

#[test]
fn a_panic_becomes_a_status_and_ends_its_world_alone() {
    use crate::worlds::{glimt_world_create, glimt_world_destroy, glimt_world_step};

    let [broken, sound] = [(); 2].map(|()| {
        let mut world = MaybeUninit::uninit();
        assert_eq!(glimt_world_create(None, Some(&mut world)), GlimtStatus::Ok);
        // SAFETY: the call has succeeded.
        unsafe { world.assume_init() }
    });
    assert_eq!(broken.call(|_| panic!("on purpose")), GlimtStatus::Internal);
    assert!(MESSAGE.with_borrow(|message| message.to_string_lossy().contains("on purpose")));
    let statuses = [glimt_world_step(broken), glimt_world_step(sound), glimt_world_destroy(broken)];
    assert_eq!(statuses, [GlimtStatus::Internal, GlimtStatus::Ok, GlimtStatus::Ok]);
}
