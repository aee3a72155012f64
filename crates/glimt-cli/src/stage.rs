//! What every command that runs particles has in common.

use std::path::Path;

use anyhow::Result;
use clap::{Args, ValueEnum};
use glimt::effect::Effect;
use glimt::render::{Camera, Framing, Renderer};
use glimt::{EffectId, InstanceId, Isa, Pose, RayonThreads, Settings, World};
use indicatif::{ProgressBar, ProgressStyle};

/// An effect is watched for at least this many seconds to frame it.
const LEAST_WATCHED: f64 = 5.0;

const MOMENTS_WATCHED: u32 = 50;

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    Cpu,
}

#[derive(Args, Clone)]
pub struct Engine {
    /// Decides every random draw
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many threads to use [default: all]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where particles are simulated
    #[arg(long, default_value = "cpu")]
    backend: Backend,
}

impl Engine {
    pub fn settings(&self) -> Result<Settings> {
        let Backend::Cpu = self.backend;
        let threads =
            Box::new(self.threads.map_or_else(RayonThreads::default, |count| RayonThreads::new(count.into())));
        Ok(Settings { seed: self.seed, threads, isa: Isa::from_env()?, ..Settings::default() })
    }
}

/// Reads a file and prints its warnings. `output` may be none of the files that are read.
pub fn open(file: &Path, output: Option<&Path>) -> Result<Effect> {
    let loaded = glimt::load(file)?;
    if let Some(output) = output {
        loaded
            .files
            .iter()
            .map(AsRef::as_ref)
            .chain([file])
            .for_each(|input| crate::output::protect_input(input, output));
    }
    loaded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(loaded.effect)
}

/// A bar that only shows on a terminal, and leaves nothing behind.
pub fn progress(len: u64, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left").expect("the template is valid");
    ProgressBar::new(len).with_style(style).with_message(what).with_finish(indicatif::ProgressFinish::AndClear)
}

/// One instance of an effect at the origin of a world of its own.
pub struct Stage {
    pub world: World,
    pub effect: EffectId,
    pub instance: InstanceId,
    /// The seconds that the world has been given.
    elapsed: f64,
    step: f64,
}

impl Stage {
    pub fn new(effect: &Effect, engine: &Engine) -> Result<Self> {
        let mut world = World::new(engine.settings()?);
        let step = 1.0 / effect.steps_per_second;
        let effect = world.add_effect(effect)?;
        Ok(Self { instance: world.spawn(effect, Pose::IDENTITY)?, world, effect, elapsed: 0.0, step })
    }

    pub fn reload(&mut self, effect: &Effect) -> Result<()> {
        self.world.reload(self.effect, effect)?;
        self.step = 1.0 / effect.steps_per_second;
        Ok(())
    }

    /// Starts again, with the same random draws.
    pub fn restart(&mut self) -> Result<()> {
        self.world.remove(self.instance);
        (self.instance, self.elapsed) = (self.world.spawn_seeded(self.effect, Pose::IDENTITY, 0)?, 0.0);
        Ok(())
    }

    /// Goes on until what is drawn is the effect at `time`.
    pub fn show(&mut self, time: f64) {
        // Drawing is one step behind. Stopping just short of that step shows a whole step as it was computed.
        let goal = time + self.step * (1.0 - 1e-4);
        while self.elapsed < goal {
            let next = goal.min(self.elapsed + 1.0);
            self.world.advance(next - self.elapsed);
            self.elapsed = next;
        }
    }

    /// Plays the effect until `end` and restarts it. Returns a camera that shows it, and its fullest moment.
    pub fn survey(&mut self, end: f64, size: [u32; 2]) -> Result<(Camera, f64)> {
        self.restart()?;
        let (mut framing, mut fullest) = (Framing::default(), (0.0, 0.0));
        let bar = progress(MOMENTS_WATCHED.into(), "framing");
        // Closer together at first, so that a brief effect is not missed.
        for time in (1..=MOMENTS_WATCHED)
            .map(|moment| (f64::from(moment) / f64::from(MOMENTS_WATCHED)).powf(1.5) * end.max(LEAST_WATCHED))
        {
            self.show(time);
            let visible = framing.observe(&mut self.world);
            // Of moments that are about as full, a later one has had longer to spread out.
            if visible > 0.95 * fullest.0 {
                fullest = (visible.max(fullest.0), time);
            }
            bar.inc(1);
        }
        self.restart()?;
        Ok((framing.camera(size), fullest.1))
    }

    /// Loads the textures that `file` names, and warns of those that cannot be used.
    pub fn load_textures(&self, renderer: &mut Renderer, file: &Path) {
        for warning in renderer.load_textures(&self.world, self.effect, crate::output::folder_of(file)) {
            eprintln!("warning: {}: {warning}", file.display());
        }
    }
}
