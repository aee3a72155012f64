//! Takes scenes to the moments that are shown, and draws those to pictures, flipbooks and video.

mod encode;
mod job;
mod scrub;
mod stage;

pub use encode::Output;
pub use job::{Job, Progress};
pub use scrub::Scrub;
pub use stage::{Stage, is_finished, steps};
