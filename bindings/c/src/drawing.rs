//! Vertices and pictures for the host's renderer.

use std::mem::MaybeUninit;

use glimt::Viewer;

use crate::effects::{GlimtEffect, group_of};
use crate::status::{GlimtStatus, bad, give, needed};
use crate::worlds::{GlimtWorld, State, finite};

/// Where particles are seen from.
#[repr(C)]
pub struct GlimtView {
    /// The camera's place.
    pub eye: [f64; 3],
    /// The way that it looks.
    pub ahead: [f32; 3],
    /// What is at the top of its picture. All zero is +y.
    pub up: [f32; 3],
    /// The width of a pixel at one metre, for groups that are sized in pixels. 0 counts as 0.001.
    pub pixel: f32,
    /// What vertices are relative to. In a large world, take a point near the eye.
    pub origin: [f64; 3],
}

/// One corner of a quad.
#[repr(C)]
pub struct GlimtVertex {
    /// In metres.
    pub position: [f32; 3],
    /// In the group's picture, from its top left.
    pub uv: [f32; 2],
    /// Linear light that is multiplied by its opacity. It can be above 1.
    pub color: [f32; 4],
}

const _: () = assert!(size_of::<GlimtVertex>() == size_of::<glimt::Vertex>());

/// Quads that follow each other and have one picture and one blend.
#[repr(C)]
pub struct GlimtBatch {
    /// Their effect.
    pub effect: GlimtEffect,
    /// The index of their group.
    pub group: u32,
    /// The number of the first.
    pub first_quad: usize,
    /// How many.
    pub quad_count: usize,
}

/// All blended particles of a world. The arrays last until it is drawn again.
#[repr(C)]
pub struct GlimtDrawing {
    /// Four for each quad, which make the triangles 0 1 2 and 2 1 3. Do not cull them.
    pub vertices: *const GlimtVertex,
    /// How many quads those are.
    pub quad_count: usize,
    /// In the order in which to draw them.
    pub batches: *const GlimtBatch,
    /// How many.
    pub batch_count: usize,
}

/// Turns sprites, points, lines, trails and ribbons into quads, sorted where their order matters, as they are between the last two steps.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_world_draw(
    world: GlimtWorld,
    view: Option<&GlimtView>,
    result: Option<&mut MaybeUninit<GlimtDrawing>>,
) -> GlimtStatus {
    world.call(|State { world: own, quads, batches, .. }| {
        let &GlimtView { eye, ahead, up, pixel, origin } = needed(view, "view")?;
        let mut viewer = Viewer { origin: finite(&origin, "origin")?, ..Viewer::new(finite(&eye, "eye")?, ahead) };
        (viewer.up, viewer.pixel) =
            (if up == [0.0; 3] { viewer.up } else { up.into() }, if pixel == 0.0 { viewer.pixel } else { pixel });
        if !(viewer.ahead.length_squared().is_normal() && viewer.up.is_finite() && viewer.pixel.is_finite()) {
            return Err(bad("a view must be finite, and look some way"));
        }
        own.quads(&viewer, quads);
        batches.clear();
        batches.extend(quads.batches.iter().map(|batch| GlimtBatch {
            effect: GlimtEffect::of(world, batch.effect),
            group: batch.group as u32,
            first_quad: batch.quads.start,
            quad_count: batch.quads.len(),
        }));
        let (vertices, quad_count) = (quads.vertices.as_ptr().cast(), quads.vertices.len() / 4);
        give(result, || {
            Ok(GlimtDrawing { vertices, quad_count, batches: batches.as_ptr(), batch_count: batches.len() })
        })
    })
}

/// A square picture. It lasts until the world is asked for another.
#[repr(C)]
pub struct GlimtPicture {
    /// The pixels along each side.
    pub side: u32,
    /// Four numbers for each, from the top left: linear light that is multiplied by its opacity.
    pub pixels: *const f32,
}

/// Paints the built-in picture of a group that has no texture.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_group_picture(
    effect: GlimtEffect,
    group: u32,
    result: Option<&mut MaybeUninit<GlimtPicture>>,
) -> GlimtStatus {
    effect.call(|State { world, pixels, .. }, effect| {
        let picture = group_of(world, effect, group)?.renderer.builtin().paint();
        *pixels = picture.pixels;
        give(result, || Ok(GlimtPicture { side: picture.side, pixels: pixels.as_ptr().cast() }))
    })
}
