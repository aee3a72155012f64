//! Agents watch a scene's changes, keep a model of their own, and say what is wrong.
//!
//! [`Agents`] runs some beside a scene, in the caller's thread or in one of their own. Write one by implementing
//! [`Agent`], and start from [`built_in`].

mod effects;
mod finding;
mod nodes;
mod review;
mod runner;
mod study;
mod whole;

pub use finding::{Finding, Fix, Severity};
pub use review::Review;
pub(crate) use runner::Signal;
pub use runner::{Agents, Findings, Watch};
pub use study::Study;

/// Something that looks at each change, and reports on what that concerns.
pub trait Agent: Send {
    /// Takes in some changes. The first time, they are the whole scene.
    fn review(&mut self, review: &mut Review);
}

impl<F: FnMut(&mut Review) + Send> Agent for F {
    fn review(&mut self, review: &mut Review) {
        self(review);
    }
}

/// The agents that `glimt check` runs.
pub fn built_in() -> Vec<Box<dyn Agent>> {
    vec![Box::new(effects::review), Box::new(nodes::review), Box::new(whole::review)]
}
