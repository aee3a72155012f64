//! What to draw of a scene, and drawing it.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Error, Result, ensure};
use glimt::Scene;
use glimt::effect::Color;
use glimt::render::{Camera, Gpu, Offscreen, Show, Stage, mix};
use glimt::scene::Look;
use image::{GenericImage, RgbaImage};

use crate::encode::{Film, Format, MAX_GIF_FPS, Output};

const DEFAULT_DURATION: f64 = 5.0;

/// The most pixels along a side of a sheet.
const LARGEST_SHEET: u32 = 16_384;

/// A loop fades from what follows its end into its start over this share of its length.
const CROSSFADE: f64 = 0.4;

/// A picture or an animation to make.
#[derive(Clone)]
pub struct Job {
    /// The file.
    pub out: Output,
    /// The moment of a picture, by default the fullest, or the start of an animation.
    pub time: Option<f64>,
    /// The seconds of an animation.
    pub duration: Option<f64>,
    /// Its frames a second.
    pub fps: f64,
    /// In pixels. For a sheet, that of one cell.
    pub size: Option<[u32; 2]>,
    /// Without it, the scene's own or one that frames it.
    pub camera: Option<Camera>,
    /// What is shown.
    pub show: Show,
    /// Draws the cells of spatial indices too.
    pub cells: bool,
    /// Outlines all that is solid.
    pub outline: bool,
    /// Leaves out the background.
    pub transparent: bool,
    /// The columns and rows of a flipbook.
    pub sheet: Option<[u32; 2]>,
    /// The end leads into the start.
    pub looping: bool,
    /// Only these, counted from 0.
    pub frames: Option<RangeInclusive<u64>>,
}

/// How a [`Job`] is getting on.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// What it is at, and the share of that which is done.
    Work(&'static str, f64),
    /// Something cannot be drawn as it should.
    Warning(String),
}

/// Which frames there are.
struct Plan {
    size: [u32; 2],
    duration: f64,
    fps: f64,
    count: u64,
}

impl Plan {
    fn new(Job { out, duration, fps, size, transparent, sheet, looping, frames, .. }: &Job) -> Result<Self, String> {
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
        let plan = Self { size, duration: if is_still { 0.0 } else { count as f64 / fps }, fps, count };
        mistakes.into_iter().find(|mistake| mistake.0).map_or(Ok(plan), |mistake| Err(mistake.1))
    }
}

impl Job {
    /// With all else at its default.
    pub fn new(out: Output) -> Self {
        let (time, duration, size, camera, show, sheet, frames) = Default::default();
        let [cells, outline, transparent, looping] = [false; 4];
        Self { out, time, duration, fps: 30.0, size, camera, show, cells, outline, transparent, sheet, looping, frames }
    }

    /// Says what of it does not go together.
    pub fn check(&self) -> Result<(), String> {
        Plan::new(self).map(drop)
    }

    /// Draws a scene whose file is in `folder`. With both a camera and a time it goes on from where it is, and otherwise it is started again. A loop needs a `twin` that is made in the same way. Once
    /// `goes_on` returns false it fails, and like any failure that leaves no file.
    pub fn run(
        &self,
        gpu: &Gpu,
        (scene, folder): (&mut Scene, &Path),
        twin: impl FnOnce() -> Result<Scene>,
        goes_on: &mut dyn FnMut(Progress) -> bool,
    ) -> Result<()> {
        let Self { out, time, transparent, sheet, looping, frames, .. } = self;
        let Plan { size, duration, fps, count } = Plan::new(self).map_err(Error::msg)?;
        let (mut stage, mut offscreen) = (Stage::new(scene), Offscreen::new(gpu, size)?);
        let (renderer, look) = (&mut offscreen.renderer, stage.scene.look().unwrap_or_default());
        (renderer.show, renderer.show_cells, renderer.outline_all) = (self.show, self.cells, self.outline);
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
        for (file, warning) in renderer.load_scene_textures(stage.scene, folder) {
            goes_on(Progress::Warning(format!("{}: {warning}", file.display())));
        }
        let (camera, fullest) = match (self.camera, time) {
            (Some(camera), Some(time)) => (camera, *time),
            _ => stage.survey(time.unwrap_or(0.0) + duration, size, |share| goes_on(Progress::Work("framing", share))),
        };
        let camera = self.camera.unwrap_or(camera);
        let start = time.unwrap_or(if duration == 0.0 || *looping { fullest } else { 0.0 });
        // The same scene, one loop ahead.
        let mut twin = looping.then(twin).transpose()?;
        let mut later = twin.as_mut().map(Stage::new);

        let numbers = frames.clone().unwrap_or(0..=count - 1);
        let mut pictures = numbers.clone().map(|frame| {
            let done = (frame - numbers.start()) as f64 / (numbers.end() - numbers.start() + 1) as f64;
            ensure!(goes_on(Progress::Work("drawing", done)), "it was cancelled");
            let mut capture = |stage: &mut Stage, frame: u64| {
                stage.scene.world_mut().set_viewer(Some(camera.eye));
                stage.show(start + frame as f64 / fps);
                let picture = offscreen.capture(stage.scene, &camera);
                offscreen
                    .renderer
                    .take_warnings()
                    .into_iter()
                    .for_each(|warning| _ = goes_on(Progress::Warning(warning)));
                picture
            };
            let (mut picture, share) = (capture(&mut stage, frame)?, 1.0 - frame as f64 / (CROSSFADE * count as f64));
            if let Some(later) = later.as_mut().filter(|_| share > 0.0) {
                mix(&mut picture, &capture(later, frame + count)?, share as f32);
            }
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
        Ok(())
    }
}
