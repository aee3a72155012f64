//! One group's particles, as the shaders see them.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use glimt_sim::Appearance;
use glimt_sim::effect::{Blend, Form, Front, Lock, Orientation, Renderer, Up};

use crate::meshes::{OUTLINED, RECEIVES};
use crate::pipelines::bits;

/// The features of the shader.
pub(crate) mod feature {
    pub const SPRITES: u32 = 1;
    pub const STROKES: u32 = 2;
    pub const SORTED: u32 = 4;
    pub const MIXED: u32 = 8;
    pub const ORIENTED: u32 = 16;
    pub const ANY_LIT: u32 = 32;
    pub const HIDDEN: u32 = 64;
    pub const FLIPBOOKS: u32 = 128;
    pub const PICTURES: u32 = 256;
    pub const INDIRECT: u32 = 512;
    pub const JOINED: u32 = 0x10000;
    pub const CLIPPED: u32 = 0x20000;
}

const COVERS: u32 = 4;
const LIT: u32 = 8;
pub(crate) const BUTT: u32 = 0x40;
const BLENDS_FRAMES: u32 = 0x100;
const LOOPS_FRAMES: u32 = 0x200;
const LOCKS_UP: u32 = 0x400;

/// `Batch` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Batch {
    front_vector: [f32; 3],
    front: u32,
    up_vector: [f32; 3],
    up: u32,
    size: [f32; 2],
    pub atlas: [u32; 2],
    pub first: u32,
    pub count: u32,
    form: u32,
    pub flags: u32,
    intensity: f32,
    stretch: f32,
    pixels: f32,
    softness: f32,
    taper: f32,
    fade: f32,
    pub quads: u32,
    pub picture: u32,
    /// Where a device has made the sprites: the head of the batch, and that of its layer if that is sorted.
    pub heads: [u32; 2],
    padding: [u32; 2],
}

impl Batch {
    /// With so many quads for each sprite, and no sprites yet.
    pub fn new(look: &Renderer, appearance: Appearance, quads: usize, eye: DVec3) -> Self {
        let Orientation { front, front_vector, up, up_vector, lock } = look.turning();
        let place = |vector: [f32; 3], is_point| {
            if is_point { (DVec3::from(vector.map(f64::from)) - eye).as_vec3().into() } else { vector }
        };
        let [taper, fade] = if matches!(look.form, Form::Trail | Form::Ribbon) {
            [look.trail.taper, look.trail.fade]
        } else {
            [0.0; 2]
        };
        Self {
            front_vector: place(front_vector, front == Front::Point),
            front: front as u32,
            up_vector: place(up_vector, up == Up::Point),
            up: up as u32,
            size: look.size,
            atlas: [1; 2],
            form: look.form as u32,
            flags: bits([
                (RECEIVES, appearance.receives_shadows && (look.lit || look.form.is_solid())),
                (OUTLINED, appearance.outline && look.form.is_solid()),
                (COVERS, look.blend == Blend::Alpha),
                (LIT, look.lit),
                (BLENDS_FRAMES, look.blend_frames),
                (LOOPS_FRAMES, look.loop_frames),
                (LOCKS_UP, lock == Lock::Up),
            ]),
            intensity: look.intensity,
            stretch: look.streak(),
            pixels: look.pixels.unwrap_or(0.0),
            softness: look.softness,
            taper,
            fade,
            quads: quads as u32,
            ..Self::zeroed()
        }
    }

    pub fn is_lit(&self) -> bool {
        self.flags & LIT != 0
    }

    /// Those that it needs, if it is blended.
    pub fn features(&self) -> u32 {
        let is_sprite = self.form == Form::Sprite as u32;
        bits([
            (feature::SPRITES, is_sprite),
            (feature::STROKES | feature::CLIPPED, !is_sprite),
            (feature::JOINED, self.form >= Form::Trail as u32),
            (feature::ORIENTED, is_sprite && (self.front + self.up > 0 || self.pixels > 0.0)),
            (feature::ANY_LIT, self.is_lit()),
            (feature::FLIPBOOKS, is_sprite && self.atlas != [1; 2]),
        ])
    }

    pub fn all_quads(&self) -> usize {
        self.count as usize * self.quads as usize
    }
}
