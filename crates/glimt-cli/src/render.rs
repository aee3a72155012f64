//! `glimt render`.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use glimt::render::Show;
use glimt_export::{Job, Output, Progress};

use crate::engine::Engine;
use crate::table::printable;
use crate::{stage, usage_error};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum View {
    /// Everything
    Final,
    /// What is solid, with each triangle in one shade
    Flat,
    /// Its depth
    Depth,
    /// Its normals
    Normals,
    /// Depth, normals, flat shading and the outlined picture together
    Panes,
    /// Where its shadows fall
    Shadow,
    /// Everything, with the cells of spatial indices
    Cells,
}

impl From<View> for Show {
    fn from(view: View) -> Self {
        match view {
            View::Final | View::Cells => Self::Final,
            View::Flat => Self::Flat,
            View::Depth => Self::Depth,
            View::Normals => Self::Normals,
            View::Panes => Self::Panes,
            View::Shadow => Self::Shadow,
        }
    }
}

#[derive(Args)]
pub struct Options {
    /// The effect, scene, model or drawing
    file: PathBuf,
    /// A .png, .gif, .mp4 or .webm file, or numbered pictures such as frame_%04d.png
    #[arg(short, long)]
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
    /// In pixels [default: 1280x720, 640x360 for a GIF, and 256x256 for each cell of a sheet]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// What to draw
    #[arg(long, default_value = "final")]
    view: View,
    /// Outline all that is solid
    #[arg(long)]
    outline: bool,
    /// Leave out the background
    #[arg(long)]
    transparent: bool,
    /// Put an animation into one .png, as a flipbook of so many columns and rows
    #[arg(long, value_name = "CxR", value_parser = parse_size, conflicts_with = "frames")]
    sheet: Option<[u32; 2]>,
    /// Make the animation's end lead into its start. It then starts at the fullest moment by default
    #[arg(long = "loop")]
    looping: bool,
    /// Draw only these frames of the animation, counted from 0, such as 100-199
    #[arg(long, value_name = "A-B", value_parser = parse_frames)]
    frames: Option<RangeInclusive<u64>>,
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

fn parse_frames(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.parse().ok().zip(last.parse().ok()).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or("it must be one number, or the first and the last, like 100-199")
}

pub fn run(options: Options) -> Result<()> {
    let Options { file, out, time, duration, fps, size, view, outline, transparent, sheet, looping, frames, engine } =
        options;
    let (show, cells) = (view.into(), view == View::Cells);
    let job =
        Job { out, time, duration, fps, size, camera: None, show, cells, outline, transparent, sheet, looping, frames };
    job.check().unwrap_or_else(|mistake| usage_error(&mistake));
    let (mut scene, bar) = (stage::open(&file, &engine, Some(&job.out.path))?, stage::progress(1000, ""));
    let twin = || {
        let mut twin = glimt::open_with(&file, engine.settings()?, Default::default())?;
        engine.set_parameters(&mut twin).map(|()| twin)
    };
    job.run(&engine.gpu()?, (&mut scene, file.parent().unwrap_or(&file)), twin, &mut |progress| {
        match progress {
            Progress::Work(what, share) => stage::show_progress(&bar, what, share),
            Progress::Warning(warning) => bar.suspend(|| eprintln!("warning: {}", printable(&warning))),
        }
        true
    })?;
    bar.finish_and_clear();
    Ok(writeln!(std::io::stdout(), "Wrote {}", job.out.path.display())?)
}
