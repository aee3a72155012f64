//! What one client may ask of a server.

use std::time::{Duration, Instant};

/// A message counts once more against the rate for each so many bytes.
const BYTES_PER_COUNT: usize = 16 << 10;

/// What a server allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The bytes of one message from a client.
    pub message_bytes: usize,
    /// The messages a second from a client. Each 16 KiB counts as one more, and twice as many may come at once.
    pub rate: u32,
    /// How many may be connected.
    pub connections: usize,
    /// The bytes that may wait for a client, behind the message that it is being sent.
    pub backlog_bytes: usize,
    /// How long a client may take to say hello, to take a message or to answer a ping.
    pub patience: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 32 << 20,
            rate: 5000,
            connections: 256,
            backlog_bytes: 64 << 20,
            patience: Duration::from_secs(20),
        }
    }
}

pub(crate) fn count_of(bytes: usize) -> u32 {
    1 + (bytes / BYTES_PER_COUNT) as u32
}

/// Keeps count of a rate.
pub(crate) struct Pace {
    rate: f64,
    /// When all that has been counted would be through.
    done: Instant,
}

impl Pace {
    pub fn new(rate: u32) -> Self {
        Self { rate: rate.max(1).into(), done: Instant::now() }
    }

    /// Counts a message, and returns how far ahead of the rate the ones before it were.
    pub fn count(&mut self, bytes: usize) -> Duration {
        let now = Instant::now();
        let lead = self.done.saturating_duration_since(now);
        self.done = now + lead + Duration::from_secs_f64(f64::from(count_of(bytes)) / self.rate);
        lead
    }
}
