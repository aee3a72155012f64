//! Writes frames in the format that a file's name asks for.

use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use glimt::Pending;
use image::buffer::ConvertBuffer;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{RgbImage, RgbaImage};

/// Browsers slow down a GIF whose frames are shorter than 2/100 s.
pub(crate) const MAX_GIF_FPS: f64 = 50.0;

/// A file name with a place for a number: `%d`, `%04d` or `####`.
#[derive(Clone)]
pub(crate) struct Pattern {
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    fn parse(name: &str) -> Option<Self> {
        let pattern = |before: &str, digits, after: &str| Self { before: before.into(), digits, after: after.into() };
        let printf = name.rsplit_once('%').and_then(|(before, rest)| {
            let (width, after) = rest.split_once('d')?;
            Some(pattern(before, if width.is_empty() { 0 } else { width.parse::<u8>().ok()?.into() }, after))
        });
        printf.or_else(|| {
            let (before, rest) = name.split_at(name.find("##")?);
            let after = rest.trim_start_matches('#');
            Some(pattern(before, rest.len() - after.len(), after))
        })
    }

    fn name(&self, number: u64) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }
}

#[derive(Clone)]
pub(crate) enum Format {
    Png,
    NumberedPngs(Pattern),
    Gif,
    /// ffmpeg's arguments for the container and codec.
    Video(&'static str),
}

impl Format {
    pub fn has_opacity(&self) -> bool {
        match self {
            Self::Png | Self::NumberedPngs(_) => true,
            Self::Gif => false,
            Self::Video(arguments) => arguments.contains("webm"),
        }
    }
}

/// What frames are like.
#[derive(Clone, Copy)]
pub(crate) struct Film {
    pub size: [u32; 2],
    pub fps: f64,
    /// The number of the first.
    pub first: u64,
    pub is_transparent: bool,
}

/// A file to write, in the format that its name asks for.
#[derive(Clone)]
pub struct Output {
    /// Its name.
    pub path: PathBuf,
    pub(crate) format: Format,
}

impl std::str::FromStr for Output {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let path = PathBuf::from(text);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Pattern::parse(&name).map_or(Format::Png, Format::NumberedPngs),
            Some("gif") => Format::Gif,
            Some("mp4") => Format::Video("-f mp4 -crf 17 -movflags +faststart"),
            Some("webm") => Format::Video("-f webm -crf 24 -b:v 0 -cpu-used 4 -row-mt 1"),
            _ => return Err("it must end in .png, .gif, .mp4 or .webm"),
        };
        Ok(Self { path, format })
    }
}

pub(crate) type Frames<'a> = &'a mut dyn Iterator<Item = Result<RgbaImage>>;

impl Output {
    /// Encodes the frames. If any step fails, no file appears or changes.
    pub(crate) fn write(&self, frames: Frames, film: Film) -> Result<()> {
        let files = match &self.format {
            Format::Png => frames.map(|frame| png(&self.path, &frame?, film)).collect::<Result<_>>()?,
            Format::NumberedPngs(pattern) => {
                let path = |number| self.path.with_file_name(pattern.name(number));
                frames
                    .zip(film.first..)
                    .map(|(frame, number)| png(&path(number), &frame?, film))
                    .collect::<Result<_>>()?
            }
            Format::Gif => vec![Pending::with(&self.path, |file| Ok(gif(file, frames, film)?))?],
            Format::Video(arguments) => vec![video(&self.path, arguments, frames, film)?],
        };
        Ok(files.into_iter().try_for_each(Pending::finish)?)
    }
}

fn png(path: &Path, frame: &RgbaImage, film: Film) -> Result<Pending> {
    Ok(Pending::with(path, |file| {
        let encoder = PngEncoder::new_with_quality(file, CompressionType::Fast, FilterType::Adaptive);
        Ok(if film.is_transparent {
            frame.write_with_encoder(encoder)
        } else {
            opaque(frame).write_with_encoder(encoder)
        }?)
    })?)
}

fn opaque(frame: &RgbaImage) -> RgbImage {
    frame.convert()
}

fn gif(file: &mut dyn Write, frames: Frames, Film { size, fps, first, .. }: Film) -> Result<()> {
    let (width, height) = (size[0].try_into()?, size[1].try_into()?);
    let mut encoder = gif::Encoder::new(file, width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    // Delays are whole hundredths of a second. Rounding the total keeps the animation's length true.
    let hundredths = |frames: u64| (frames as f64 * 100.0 / fps).round();
    for (frame, index) in frames.zip(first..) {
        let delay = (hundredths(index + 1) - hundredths(index)) as u16;
        encoder.write_frame(&gif::Frame { delay, ..gif::Frame::from_rgba_speed(width, height, &mut frame?, 10) })?;
    }
    encoder.into_inner()?;
    Ok(())
}

fn video(path: &Path, arguments: &str, mut frames: Frames, film: Film) -> Result<Pending> {
    let (Film { size: [width, height], fps, .. }, layout) =
        (film, if film.is_transparent { "yuva420p" } else { "yuv420p" });
    let (pending, mut log) = (Pending::new(path)?, tempfile::tempfile()?);
    // Players need 4:2:0, which needs even sides, and they assume BT.709 unless told.
    let arguments = format!(
        "-v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i - \
         -vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=black@0,scale=out_color_matrix=bt709 -pix_fmt {layout} \
         -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 {arguments}"
    );
    let mut command = Command::new("ffmpeg");
    // An absolute path cannot be taken for an option or a protocol.
    command.args(arguments.split_whitespace()).arg(std::path::absolute(pending.path())?);
    let mut ffmpeg =
        command.stdin(Stdio::piped()).stderr(log.try_clone()?).spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!(
                "{} needs ffmpeg, which is not on the PATH; install it, or write a .gif or numbered .png files",
                path.display()
            ),
            _ => anyhow!("cannot start ffmpeg: {error}"),
        })?;
    let mut pipe = ffmpeg.stdin.take().expect("asked for above");
    let fed = (&mut frames).try_for_each(|frame| pipe.write_all(&frame?).context("ffmpeg stopped reading"));
    drop(pipe);
    let (status, mut complaint) = (ffmpeg.wait()?, Vec::new());
    log.rewind().and_then(|()| log.read_to_end(&mut complaint))?;
    ensure!(
        status.success(),
        "ffmpeg could not write {}: {}",
        path.display(),
        String::from_utf8_lossy(&complaint).trim()
    );
    fed.map(|()| pending)
}
