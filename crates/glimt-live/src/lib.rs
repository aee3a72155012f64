//! Shares a document between processes, over WebSocket.
//!
//! A [`Server`] orders and validates everyone's transactions, and has its [`Journal`] write each to disk before anyone
//! hears of it. A [`Client`] keeps a document of its own in step, in which its edits show at once. A [`Connection`]
//! only passes [messages](protocol), for programs that follow a part of the changes.

mod client;
mod connection;
mod journal;
mod limits;
pub mod log;
pub mod protocol;
mod server;

pub use client::Client;
pub use connection::{Connection, Event};
pub use journal::Journal;
pub use limits::Limits;
pub use server::{Server, ServerSettings};

use glimt_doc::{Error, Fault};

fn failure(message: impl ToString) -> Error {
    Error::new(Fault::Unreadable, "", message.to_string())
}

/// 128 bits from the system's generator, in hexadecimal.
fn random_name() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(failure)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Runs network work on a thread of its own, until it ends or the result is dropped.
struct Task {
    stop: Option<tokio::sync::oneshot::Sender<()>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Task {
    fn spawn(name: &str, work: impl Future<Output = ()> + Send + 'static) -> Result<Self, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failure)?;
        let (stop, stopped) = tokio::sync::oneshot::channel();
        let run = move || {
            runtime.block_on(async {
                tokio::select! { () = work => {}, _ = stopped => {} }
            });
            // A look-up of a host's name cannot be cancelled.
            runtime.shutdown_background();
        };
        let thread = std::thread::Builder::new().name(name.into()).spawn(run).map_err(failure)?;
        Ok(Self { stop: Some(stop), thread: Some(thread) })
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.stop = None;
        _ = self.thread.take().map(std::thread::JoinHandle::join);
    }
}
