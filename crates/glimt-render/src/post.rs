//! Bloom, tone mapping, and the ink over both.

use wgpu::{TextureFormat, TextureView};

use crate::frame::Frame;
use crate::kit::{CLEAR, Inputs, begin_pass};
use crate::pipelines::{HDR, OVER, Output, Shader, bits};
use crate::{Background, Target};

/// The smallest picture of the bloom is about this many pixels high, so a glow is as wide at any size.
const SMALLEST: u32 = 5;

// The features of the shader.
const HAS_LIGHT: u32 = 1;
const BLOOMS: u32 = 2;
const HAS_INK: u32 = 4;
const HAS_FRONT: u32 = 8;
const TONE_MAPS: u32 = 16;
const ENCODES: u32 = 32;
const STRAIGHT: u32 = 64;

/// What a picture is put together from.
#[derive(Default)]
pub(crate) struct Sheets {
    /// All light, linear and premultiplied.
    pub light: Option<TextureView>,
    /// Layers and outlines.
    pub ink: Option<TextureView>,
    /// The part of the light that is in front of those.
    pub front: Option<TextureView>,
}

pub(crate) fn from(source: &TextureView) -> Inputs<'_> {
    Inputs { colors: [Some(source), None, None, None], ..Inputs::default() }
}

/// The glow of a picture, at half its size.
fn bloom(encoder: &mut wgpu::CommandEncoder, frame: &Frame, light: &TextureView) -> TextureView {
    let (kit, size) = (frame.kit, frame.view.size());
    let smaller = (1..=(size[1] / SMALLEST).max(2).ilog2())
        .map(|index| kit.target(("bloom", index), size.map(|side| side.div_ceil(1 << index)), HDR, 1));
    let levels: Vec<_> = [light.clone()].into_iter().chain(smaller).collect();
    for pair in levels.windows(2) {
        kit.fill(encoder, (Shader::Post, "halve"), (&pair[1], None), &frame.view, from(&pair[0]));
    }
    for pair in levels[1..].windows(2).rev() {
        kit.fill(
            encoder,
            (Shader::Post, "enlarge"),
            (&pair[0], Some(wgpu::BlendState::ALPHA_BLENDING)),
            &frame.view,
            from(&pair[1]),
        );
    }
    levels[1].clone()
}

/// Puts a picture into the target, from a corner. What is not `is_light` is shown as it is.
pub(crate) fn finish(
    encoder: &mut wgpu::CommandEncoder,
    frame: &Frame,
    (sheets, is_light): (&Sheets, bool),
    (target, corner): (&Target, [u32; 2]),
) {
    let (look, texture, is_kept) = (&frame.look, target.color.texture(), target.background == Background::Kept);
    let (format, [r, g, b, a]) = (frame.format, if is_kept { [0.0; 4] } else { look.background.to_linear() });
    let is_float =
        matches!(format, TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat);
    let glow = sheets.light.as_ref().filter(|_| is_light && look.bloom > 0.0).map(|light| bloom(encoder, frame, light));
    let features = bits([
        (HAS_LIGHT, sheets.light.is_some()),
        (BLOOMS, glow.is_some()),
        (HAS_INK, sheets.ink.is_some()),
        (HAS_FRONT, sheets.front.is_some()),
        (TONE_MAPS, is_light && frame.tone_mapping),
        (ENCODES, !format.is_srgb() && !is_float),
        (STRAIGHT, target.background == Background::Straight && a < 1.0),
    ]);
    let settings = &[
        r * a,
        g * a,
        b * a,
        a,
        if is_light { look.exposure } else { 1.0 },
        look.bloom,
        (is_light && frame.dither).into(),
    ];
    let inputs = Inputs {
        settings,
        colors: [&glow, &sheets.light, &sheets.ink, &sheets.front].map(Option::as_ref),
        depth: None,
    };

    let load = if is_kept || corner != [0; 2] { wgpu::LoadOp::Load } else { CLEAR };
    let (pass, [x, y], [width, height]) =
        (&mut begin_pass(encoder, Some((target.color, None, load)), None), corner, frame.view.size());
    pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
    let output = Output { samples: texture.sample_count(), ..Output::color(format, OVER.filter(|_| is_kept)) };
    frame.kit.cover(pass, (Shader::Post, "finish", features), output, &frame.view, inputs);
}
