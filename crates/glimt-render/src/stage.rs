//! Takes a scene to the moments that are drawn.

use glimt_scene::Scene;
use glimt_sim::TICKS_PER_SECOND;

use crate::{Camera, Framing};

/// An effect is watched for at least this many seconds to frame it.
const LEAST_WATCHED: f64 = 5.0;

const MOMENTS_WATCHED: u32 = 50;

/// The length of the steps of each running effect.
pub fn steps(scene: &Scene) -> impl Iterator<Item = f64> {
    let effects =
        scene.instances().filter_map(|(.., instance)| scene.world().effect(scene.world().effect_of(instance)?));
    effects.map(|effect| 1.0 / effect.steps_per_second)
}

/// Whether a scene has effects, all have finished, and no model is animated.
pub fn is_finished(scene: &Scene) -> bool {
    let mut instances = scene.instances().peekable();
    instances.peek().is_some()
        && !scene.graph().is_animated()
        && instances.all(|(.., instance)| scene.world().is_finished(instance))
}

/// A scene that is shown.
pub struct Stage<'a> {
    /// The scene.
    pub scene: &'a mut Scene,
    /// The ticks that it has been given.
    elapsed: u64,
    /// The time of the scene before those.
    start: f64,
}

impl<'a> Stage<'a> {
    /// Its times count from now.
    pub fn new(scene: &'a mut Scene) -> Self {
        Self { start: scene.time(), scene, elapsed: 0 }
    }

    fn restart(&mut self) {
        self.scene.restart();
        (self.elapsed, self.start) = (0, 0.0);
    }

    /// Goes on until what is drawn is the effect at `time`.
    pub fn show(&mut self, time: f64) {
        // Drawing is one step behind. Stopping just short of that step shows a whole step as it was computed.
        let goal = time + steps(self.scene).reduce(f64::min).unwrap_or(0.0) * (1.0 - 1e-4);
        // In whole ticks, so that a moment is the same however it is reached.
        let goal = (goal * TICKS_PER_SECOND as f64).round() as u64;
        while self.elapsed < goal {
            let ticks = (goal - self.elapsed).min(TICKS_PER_SECOND);
            self.scene.advance(ticks as f64 / TICKS_PER_SECOND as f64);
            self.elapsed += ticks;
        }
        self.scene.set_time(self.start + time);
    }

    /// Plays until `end` and restarts. Returns its own camera or one that shows it, and its fullest moment. `goes_on` is told
    /// the share that is done, and can end it early.
    pub fn survey(&mut self, end: f64, size: [u32; 2], mut goes_on: impl FnMut(f64) -> bool) -> (Camera, f64) {
        self.restart();
        self.scene.world_mut().set_viewer(None);
        let (mut framing, mut fullest) = (Framing::default(), (0.0, 0.0));
        // Closer together at first, so that a brief effect is not missed.
        let moments = if self.scene.instances().next().is_some() || self.scene.graph().is_animated() {
            MOMENTS_WATCHED
        } else {
            1
        };
        for share in (1..=moments).map(|moment| (f64::from(moment) / f64::from(moments)).powf(1.5)) {
            let time = share * end.max(LEAST_WATCHED);
            self.show(time);
            let visible = framing.observe(self.scene);
            // Of moments that are about as full, a later one has had longer to spread out.
            if visible > 0.95 * fullest.0 {
                fullest = (visible.max(fullest.0), time);
            }
            if !goes_on(share) {
                break;
            }
        }
        self.restart();
        (Camera::of(self.scene).unwrap_or_else(|| framing.camera(size)), fullest.1)
    }
}
