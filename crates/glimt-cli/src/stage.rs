//! What every command that runs particles has in common.

use std::path::Path;

use anyhow::Result;

use glimt::render::{Camera, Framing, Renderer};
use glimt::scene::Components;
use glimt::{Scene, TICKS_PER_SECOND};
use indicatif::{ProgressBar, ProgressStyle};

use crate::engine::Engine;
use crate::table::printable;

/// An effect is watched for at least this many seconds to frame it.
const LEAST_WATCHED: f64 = 5.0;

const MOMENTS_WATCHED: u32 = 50;

/// Reads a file and prints its warnings. Anything that it names must be sound, and `output` may be none of those.
pub fn open(file: &Path, engine: &Engine, output: Option<&Path>) -> Result<Scene> {
    let mut scene = glimt::open_with(file, engine.settings()?, Components::default())?;
    if scene.problems().is_empty() {
        engine.set_parameters(&mut scene)?;
    }
    let mut problems = scene.problems();
    if let Some(last) = problems.pop() {
        problems.iter().for_each(|problem| eprintln!("error: {problem}"));
        return Err(last.into());
    }
    for (input, output) in scene.library().paths().iter().filter_map(|input| Some((input, output?))) {
        crate::output::protect_input(input, output);
    }
    scene.library().warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(scene)
}

/// The length of the steps of each running effect.
pub fn steps(scene: &Scene) -> impl Iterator<Item = f64> {
    let effects =
        scene.instances().filter_map(|(.., instance)| scene.world().effect(scene.world().effect_of(instance)?));
    effects.map(|effect| 1.0 / effect.steps_per_second)
}

/// A bar that only shows on a terminal, and leaves nothing behind.
pub fn progress(len: u64, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left").expect("the template is valid");
    ProgressBar::new(len).with_style(style).with_message(what).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Those of the last picture.
pub fn print_warnings(renderer: &mut Renderer) {
    renderer.take_warnings().iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
}

/// A scene that is shown.
pub struct Stage {
    pub scene: Scene,
    /// The ticks that it has been given.
    elapsed: u64,
}

impl Stage {
    pub fn new(scene: Scene) -> Self {
        Self { scene, elapsed: 0 }
    }

    /// Starts again, with the same random draws.
    pub fn restart(&mut self) {
        self.scene.restart();
        self.elapsed = 0;
    }

    /// Whether it has effects, all have finished, and no model is animated.
    pub fn is_finished(&self) -> bool {
        let mut instances = self.scene.instances().peekable();
        instances.peek().is_some()
            && !self.scene.graph().is_animated()
            && instances.all(|(.., instance)| self.scene.world().is_finished(instance))
    }

    /// Goes on until what is drawn is the effect at `time`.
    pub fn show(&mut self, time: f64) {
        // Drawing is one step behind. Stopping just short of that step shows a whole step as it was computed.
        let goal = time + steps(&self.scene).reduce(f64::min).unwrap_or(0.0) * (1.0 - 1e-4);
        // In whole ticks, so that a moment is the same however it is reached.
        let goal = (goal * TICKS_PER_SECOND as f64).round() as u64;
        while self.elapsed < goal {
            let ticks = (goal - self.elapsed).min(TICKS_PER_SECOND);
            self.scene.advance(ticks as f64 / TICKS_PER_SECOND as f64);
            self.elapsed += ticks;
        }
        self.scene.set_time(time);
    }

    /// Another of a file that is open. Its effects have the same ids, and so the same textures.
    pub fn twin(file: &Path, engine: &Engine) -> Result<Self> {
        let mut scene = glimt::open_with(file, engine.settings()?, Components::default())?;
        engine.set_parameters(&mut scene).map(|()| Self::new(scene))
    }

    /// Plays until `end` and restarts. Returns its own camera or one that shows it, and its fullest moment.
    pub fn survey(&mut self, end: f64, size: [u32; 2]) -> (Camera, f64) {
        self.restart();
        self.scene.world_mut().set_viewer(None);
        let (mut framing, mut fullest) = (Framing::default(), (0.0, 0.0));
        let bar = progress(MOMENTS_WATCHED.into(), "framing");
        // Closer together at first, so that a brief effect is not missed.
        let moments = if self.scene.instances().next().is_some() || self.scene.graph().is_animated() {
            MOMENTS_WATCHED
        } else {
            1
        };
        for time in
            (1..=moments).map(|moment| (f64::from(moment) / f64::from(moments)).powf(1.5) * end.max(LEAST_WATCHED))
        {
            self.show(time);
            let visible = framing.observe(&mut self.scene);
            // Of moments that are about as full, a later one has had longer to spread out.
            if visible > 0.95 * fullest.0 {
                fullest = (visible.max(fullest.0), time);
            }
            bar.inc(1);
        }
        self.restart();
        (Camera::of(&mut self.scene).unwrap_or_else(|| framing.camera(size)), fullest.1)
    }

    /// Loads the textures that `file` names, and warns of those that cannot be used.
    pub fn load_textures(&self, renderer: &mut Renderer, file: &Path) {
        for (file, warning) in renderer.load_scene_textures(&self.scene, file.parent().unwrap_or(file)) {
            eprintln!("warning: {}: {warning}", printable(&file.to_string_lossy()));
        }
    }
}
