//! Draws scenes to pictures, flipbooks and video, and seeks in them without holding up a window.

mod encode;
mod job;
mod scrub;

pub use encode::Output;
pub use job::{Job, Progress};
pub use scrub::Scrub;
