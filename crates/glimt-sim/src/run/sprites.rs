//! One group's particles, ready to draw.

use glam::Vec3;

use super::bounds::{drawn_bounds, range};
use super::handles::EffectId;
use super::read::unpack_color;
use crate::backend::Shown;
use crate::effect::{Effect, Form};
use crate::lower::draw::COMMON_COLUMNS;

/// How an instance is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Appearance {
    /// It is in the draw data.
    pub visible: bool,
    /// Whatever of it can cast shadows does.
    pub casts_shadows: bool,
    /// Shadows fall on whatever of it is lit.
    pub receives_shadows: bool,
    /// Whatever of it is solid is outlined.
    pub outline: bool,
}

impl Default for Appearance {
    fn default() -> Self {
        Self { visible: true, casts_shadows: true, receives_shadows: true, outline: false }
    }
}

/// One particle, ready to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    /// Relative to [`DrawData::origin`](crate::DrawData::origin).
    pub position: Vec3,
    /// Half its width. It is 0 for a particle that is not born yet at the time drawn.
    pub radius: f32,
    /// Linear, with straight opacity.
    pub color: [f32; 4],
    /// In radians.
    pub angle: f32,
    /// Its cell of the atlas.
    pub frame: f32,
}

/// The sprites of one group, from all instances of its effect that have one appearance.
#[derive(Debug, Default)]
pub struct Sprites {
    pub(super) effect: EffectId,
    pub(super) group: usize,
    pub(super) appearance: Appearance,
    pub(super) len: usize,
    pub(super) columns: usize,
    pub(super) words: Vec<u32>,
    pub(super) resident: Vec<Shown>,
    pub(super) reported: Option<[Vec3; 2]>,
}

impl Sprites {
    /// Their effect.
    pub fn effect(&self) -> EffectId {
        self.effect
    }

    /// The index of their group in it.
    pub fn group(&self) -> usize {
        self.group
    }

    /// How many.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Where they have been [left on a device](crate::DrawData::leave_on_device): the instances that they are of, with origins
    /// relative to the draw data's. There are then none here.
    pub fn resident(&self) -> &[Shown] {
        &self.resident
    }

    /// That of their instances.
    pub fn appearance(&self) -> Appearance {
        self.appearance
    }

    /// Columns of [`Self::len`] words each, ready for a GPU buffer: x, y, z, radius, red and green, blue and
    /// opacity, angle and frame. Colours are linear, at 16 bits each from the low end. The rest are floats, and more follow:
    ///
    /// | For | Columns |
    /// | --- | --- |
    /// | A line, or whatever is turned by its velocity | The velocity's x, y and z |
    /// | Any other mesh | Those of the axis that it turns about |
    /// | A trail | For each point after the particle: its x, y and z from there, and its share of the way to the end |
    /// | A ribbon | The index of the next younger and the next older, or `u32::MAX`, and its share of the way to the end |
    pub fn words(&self) -> &[u32] {
        &self.words[..self.len * self.columns]
    }

    /// How many columns there are.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// How many quads each is drawn as, given its group's form.
    pub fn quads_each(&self, form: Form) -> usize {
        if form == Form::Trail { (self.columns - COMMON_COLUMNS) / 4 } else { 1 }
    }

    /// One of them.
    pub fn column(&self, column: usize) -> &[u32] {
        &self.words()[column * self.len..][..self.len]
    }

    /// The least and the greatest corner of a box that holds all that is drawn of them, given their effect.
    pub fn bounds(&self, effect: &Effect) -> Option<[Vec3; 2]> {
        (self.len > 0).then(|| drawn_bounds(effect, self.group, |column| range(self.column(column)))).or(self.reported)
    }

    /// The sprite at an index below [`Self::len`].
    pub fn get(&self, index: usize) -> Sprite {
        let word = |column: usize| self.column(column)[index];
        let [x, y, z, radius, angle, frame] = [0, 1, 2, 3, 6, 7].map(|column| f32::from_bits(word(column)));
        Sprite { position: Vec3::new(x, y, z), radius, color: unpack_color(word(4), word(5)), angle, frame }
    }
}
