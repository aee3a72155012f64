//! Time in whole ticks, so that it neither drifts nor depends on how it is handed over.

/// Each span of time is rounded to whole ticks. The usual frame rates, from 24 to 240 a second, all divide this.
pub const TICKS_PER_SECOND: u64 = 705_600_000;

/// The nearest tick. Negative times and NaN give 0.
pub(super) fn ticks(seconds: f64) -> u64 {
    (seconds * TICKS_PER_SECOND as f64).round() as u64
}

pub(super) fn seconds(ticks: u64) -> f64 {
    ticks as f64 / TICKS_PER_SECOND as f64
}
