//! `glimt render`.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use glimt::effect::Color;
use glimt::render::{Offscreen, Show, mix};
use glimt::scene::Look;
use image::{GenericImage, RgbaImage};

use crate::encode::{Film, Format, MAX_GIF_FPS, Output, parse_output};
use crate::engine::Engine;
use crate::stage::{self, Stage};
use crate::usage_error;

const DEFAULT_DURATION: f64 = 5.0;

/// The most pixels along a side of a sheet.
const LARGEST_SHEET: u32 = 16_384;

/// A loop fades from what follows its end into its start over this share of its length.
const CROSSFADE: f64 = 0.4;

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

/// Which frames there are.
struct Plan {
    size: [u32; 2],
    duration: f64,
    fps: f64,
    count: u64,
}

impl Plan {
    fn new(Options { out, duration, fps, size, transparent, sheet, looping, frames, .. }: &Options) -> Self {
        let (is_png, is_gif) = (matches!(out.format, Format::Png), matches!(out.format, Format::Gif));
        let size = size.unwrap_or(if sheet.is_some() {
            [256; 2]
        } else if is_gif {
            [640, 360]
        } else {
            [1280, 720]
        });
        let (count, fps) = match sheet.map(|[columns, rows]| f64::from(columns * rows)) {
            Some(cells) => (cells, duration.map_or(*fps, |duration| cells / duration)),
            None => (if is_png { 1.0 } else { (duration.unwrap_or(DEFAULT_DURATION) * fps).round().max(1.0) }, *fps),
        };
        let (is_still, count) = (is_png && sheet.is_none(), count as u64);
        let mistakes = [
            (
                is_still && (duration.is_some() || *looping || frames.is_some()),
                "a .png is one picture; for an animation write a .gif, .mp4 or .webm, a pattern such as frame_%04d.png, or a --sheet".into(),
            ),
            (sheet.is_some() && !is_png, "a sheet is one .png".into()),
            (
                sheet.is_some_and(|cells| (0..2).any(|axis| cells[axis] * size[axis] > LARGEST_SHEET)),
                format!("a sheet has at most {LARGEST_SHEET} pixels on a side; --size is that of one cell"),
            ),
            (count as f64 / fps > 3600.0, "an animation lasts at most 3600 seconds".into()),
            (is_gif && fps > MAX_GIF_FPS, format!("a GIF plays at most {MAX_GIF_FPS} frames a second")),
            (*transparent && !out.format.has_opacity(), "only .png and .webm files can be transparent".into()),
            (frames.as_ref().is_some_and(|frames| *frames.end() >= count), format!("the last frame is {}; --duration sets how many there are", count - 1)),
        ];
        if let Some((_, mistake)) = mistakes.iter().find(|mistake| mistake.0) {
            usage_error(mistake);
        }
        Self { size, duration: if is_still { 0.0 } else { count as f64 / fps }, fps, count }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let Options { file, out, time, view, outline, transparent, sheet, looping, frames, engine, .. } = options;
    let Plan { size, duration, fps, count } = Plan::new(options);
    let mut stage = Stage::new(stage::open(file, engine, Some(&out.path))?);
    let mut offscreen = Offscreen::new(&engine.gpu()?, size)?;
    let (renderer, look) = (&mut offscreen.renderer, stage.scene.look().unwrap_or_default());
    (renderer.show, renderer.show_cells, renderer.outline_all) = ((*view).into(), *view == View::Cells, *outline);
    renderer.dither = !matches!(out.format, Format::Gif) && !transparent;
    let Color([r, g, b, opacity]) = look.background;
    let opacity = if *transparent {
        0
    } else if out.format.has_opacity() {
        opacity
    } else {
        255
    };
    // A glow would be cut off at the edges of a cell, and an engine adds its own.
    let bloom = if sheet.is_some() { 0.0 } else { look.bloom };
    renderer.look = Some(Look { background: Color([r, g, b, opacity]), bloom, ..look });
    stage.load_textures(renderer, file);
    let (camera, fullest) = stage.survey(time.unwrap_or(0.0) + duration, size);
    let start = time.unwrap_or(if duration == 0.0 || *looping { fullest } else { 0.0 });
    // The same scene, one loop ahead.
    let mut later = looping.then(|| Stage::twin(file, engine)).transpose()?;

    let numbers = frames.clone().unwrap_or(0..=count - 1);
    let bar = stage::progress(numbers.end() - numbers.start() + 1, "drawing");
    let mut pictures = numbers.clone().map(|frame| {
        let mut capture = |stage: &mut Stage, frame: u64| {
            stage.scene.world_mut().set_viewer(Some(camera.eye));
            stage.show(start + frame as f64 / fps);
            let picture = offscreen.capture(&mut stage.scene, &camera);
            bar.suspend(|| stage::print_warnings(&mut offscreen.renderer));
            picture
        };
        let (mut picture, share) = (capture(&mut stage, frame)?, 1.0 - frame as f64 / (CROSSFADE * count as f64));
        if let Some(later) = later.as_mut().filter(|_| share > 0.0) {
            mix(&mut picture, &capture(later, frame + count)?, share as f32);
        }
        bar.inc(1);
        Ok(picture)
    });
    let film = Film { size, fps, first: *numbers.start(), is_transparent: opacity < 255 };
    match *sheet {
        None => out.write(&mut pictures, film)?,
        Some([columns, rows]) => {
            let mut whole = RgbaImage::new(columns * size[0], rows * size[1]);
            for (picture, cell) in pictures.zip(0..) {
                whole.copy_from(&picture?, cell % columns * size[0], cell / columns * size[1])?;
            }
            out.write(&mut [Ok(whole)].into_iter(), film)?;
        }
    }
    bar.finish_and_clear();
    Ok(writeln!(std::io::stdout(), "Wrote {}", out.path.display())?)
}
