//! `glimt render`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use glimt::render::{Gpu, Offscreen};

use crate::encode::{Format, MAX_GIF_FPS, Output, parse_output};
use crate::stage::{self, Engine, Stage};
use crate::usage_error;

const DEFAULT_DURATION: f64 = 5.0;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum View {
    /// The effect
    Final,
    /// The same, with the cells of its spatial indices
    Cells,
}

#[derive(Args)]
pub struct Options {
    /// The effect or scene
    file: PathBuf,
    /// A .png, .gif, .mp4 or .webm file, or numbered pictures such as frame_%04d.png
    #[arg(short, long, value_parser = parse_output)]
    out: Output,
    /// The moment of a picture [default: the fullest], or the start of an animation [default: 0]
    #[arg(long, value_name = "S", value_parser = within(0.0, 3600.0))]
    time: Option<f64>,
    /// The seconds that an animation lasts [default: 5]
    #[arg(long, value_name = "S", value_parser = within(0.001, 3600.0))]
    duration: Option<f64>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = within(0.1, 1000.0))]
    fps: f64,
    /// In pixels [default: 1280x720, and 640x360 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// What to draw
    #[arg(long, default_value = "final")]
    view: View,
    #[command(flatten)]
    engine: Engine,
}

pub fn within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse()
            .ok()
            .filter(|number| (least..=most).contains(number))
            .ok_or(format!("it must be from {least} to {most}"))
    }
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=8192).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("it must be like 1280x720, with sides from 1 to 8192")
}

pub fn run(options: &Options) -> Result<()> {
    let Options { file, out, time, duration, fps, size, view, engine } = options;
    let (still, gif) = (matches!(out.format, Format::Png), matches!(out.format, Format::Gif));
    if still && duration.is_some() {
        usage_error(
            "a .png is one picture; for an animation write a .gif, .mp4 or .webm, or a pattern such as frame_%04d.png",
        );
    }
    if gif && *fps > MAX_GIF_FPS {
        usage_error(&format!("a GIF plays at most {MAX_GIF_FPS} frames a second"));
    }
    let size = size.unwrap_or(if gif { [640, 360] } else { [1280, 720] });
    let duration = if still { 0.0 } else { duration.unwrap_or(DEFAULT_DURATION) };
    let count = ((duration * fps).round() as u64).max(1);

    let mut stage = Stage::new(stage::open(file, engine, Some(&out.path))?);
    let mut offscreen = Offscreen::new(&Gpu::headless()?, size)?;
    offscreen.renderer.look.dither = !gif;
    offscreen.renderer.show_cells = *view == View::Cells;
    stage.load_textures(&mut offscreen.renderer, file);
    let (camera, fullest) = stage.survey(time.unwrap_or(0.0) + duration, size);
    let start = time.unwrap_or(if still { fullest } else { 0.0 });

    let bar = stage::progress(count, "drawing");
    let mut frames = (0..count).map(|frame| {
        stage.show(start + frame as f64 / fps);
        bar.inc(1);
        Ok(offscreen.capture(&mut stage.scene, &camera)?)
    });
    out.write(&mut frames, size, *fps)?;
    bar.finish_and_clear();
    Ok(writeln!(std::io::stdout(), "Wrote {}", out.path.display())?)
}
