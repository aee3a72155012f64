//! Outlines, found in pictures of normals and depth.

use wgpu::{TextureFormat, TextureView};

use crate::frame::{Frame, Pass};
use crate::kit::{CLEAR, Inputs, begin_pass};
use crate::pipelines::{DEPTH, OVER, Shader};

pub(crate) const NORMALS: TextureFormat = TextureFormat::Rgb10a2Unorm;

/// Edges are found at twice the resolution, up to this many pixels on a side.
const FINEST: u32 = 8192;

/// Draws them into the ink, over what that has if it `is_begun`.
pub(crate) fn draw(
    encoder: &mut wgpu::CommandEncoder,
    frame: &Frame,
    lighting: &wgpu::BindGroup,
    (ink, is_begun): (&TextureView, bool),
) {
    let (kit, size, outline) = (frame.kit, frame.view.size(), frame.look.outline);
    let scale =
        if 2 * size[0].max(size[1]) <= FINEST.min(kit.device.limits().max_texture_dimension_2d) { 2 } else { 1 };
    let (fine, target) =
        (size.map(|side| side * scale), |index, size, format| kit.target(("outline", index), size, format, 1));
    let (view, normals, depth) = (&frame.view.resized(fine), target(0, fine, NORMALS), target(1, fine, DEPTH));
    let start = frame.start_depth(encoder, view, &depth);
    frame.draw_solids(
        &mut begin_pass(encoder, Some((&normals, None, CLEAR)), Some((&depth, start))),
        (Pass::Normals(frame.outlines_all), view),
        lighting,
    );

    let ([r, g, b, a], scale) = (outline.color.to_floats(), scale as f32);
    let settings =
        &[r * a, g * a, b * a, a, outline.width * scale / 2.0, scale, outline.crease_angle.to_radians().cos()];
    let (edges, across) =
        (target(2, fine, TextureFormat::Rg8Unorm), target(3, [size[0], fine[1]], TextureFormat::Rg8Unorm));
    let from = |source| Inputs { settings, colors: [source, Some(&normals), None, None], depth: Some(&depth) };
    kit.fill(encoder, (Shader::Outline, "find"), (&edges, None), view, from(None));
    kit.fill(encoder, (Shader::Outline, "across"), (&across, None), view, from(Some(&edges)));
    kit.fill(encoder, (Shader::Outline, "paint"), (ink, OVER.filter(|_| is_begun)), view, from(Some(&across)));
}
