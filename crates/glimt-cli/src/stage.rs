//! What every command that runs particles has in common.

use std::path::Path;

use anyhow::Result;

use glimt::Scene;
use glimt::render::Renderer;
use glimt::scene::Components;
use indicatif::{ProgressBar, ProgressStyle};

use crate::engine::Engine;
use crate::table::printable;

/// Reads a file and prints its warnings. Anything that it names must be sound, and `output` may be none of those.
pub fn open(file: &Path, engine: &Engine, output: Option<&Path>) -> Result<Scene> {
    let mut scene = glimt::open_with(file, engine.settings()?, Components::default())?;
    prepare(&mut scene, engine, output).map(|()| scene)
}

/// The same for one that is open.
pub fn prepare(scene: &mut Scene, engine: &Engine, output: Option<&Path>) -> Result<()> {
    if scene.problems().is_empty() {
        engine.set_parameters(scene)?;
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
    Ok(())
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

/// For a bar of a thousand steps.
pub fn show_progress(bar: &ProgressBar, what: &'static str, share: f64) {
    if bar.message() != what {
        bar.set_message(what);
        bar.reset();
    }
    bar.set_position((share * 1000.0) as u64);
}
