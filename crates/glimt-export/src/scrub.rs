//! Seeking that never holds up a window for long.

use std::time::{Duration, Instant};

use glimt::{Error, Scene};

/// About how long one frame may seek for.
const BUDGET: Duration = Duration::from_millis(40);

/// The latest time that can be sought, in seconds.
const LATEST: f64 = 3600.0;

/// Takes a scene to a time, over as many frames as that needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scrub {
    goal: Option<f64>,
    /// Seeks have left checkpoints up to here, so any up to here is quick.
    covered: f64,
}

impl Scrub {
    /// Starts for a time, or stops where it is.
    pub fn go_to(&mut self, time: Option<f64>) {
        self.goal = time.map(|time| time.clamp(0.0, LATEST));
    }

    /// The time that it has yet to reach.
    pub fn goal(&self) -> Option<f64> {
        self.goal
    }

    /// Notes that the scene has changed, which outdates its checkpoints.
    pub fn forget(&mut self) {
        self.covered = 0.0;
    }

    /// Gets as near as it can in one frame.
    pub fn work(&mut self, scene: &mut Scene) -> Result<(), Error> {
        let (start, mut stride) = (Instant::now(), 1.0 / 30.0);
        while let Some(goal) = self.goal.take() {
            let time = goal.min(self.covered + stride);
            scene.seek(time)?;
            (self.covered, self.goal) = (self.covered.max(time), (time < goal).then_some(goal));
            match start.elapsed() {
                spent if spent > BUDGET => break,
                spent if spent < BUDGET / 3 => stride *= 2.0,
                _ => {}
            }
        }
        Ok(())
    }
}
