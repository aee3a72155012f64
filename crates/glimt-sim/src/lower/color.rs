//! Colours as traced values, and their packing at 16 bits a channel.

use glimt_kernel::{Float, Traced, Type, Uint, Word, bundle, math, units};

use super::layout::column;
use super::particle::Particle;
use crate::effect::ColorSpace;

/// A packed channel at full strength.
pub(crate) const FULL: f32 = 65_535.0;

#[derive(Clone, Copy)]
pub(super) struct Rgba<W = Traced> {
    pub r: Float<W>,
    pub g: Float<W>,
    pub b: Float<W>,
    pub a: Float<W>,
}
bundle!(Rgba { r: Float, g: Float, b: Float, a: Float });

impl Rgba {
    pub fn new(channels: &[Float]) -> Self {
        Self { r: channels[0], g: channels[1], b: channels[2], a: channels[3] }
    }

    pub fn channels(self) -> [Float; 4] {
        [self.r, self.g, self.b, self.a]
    }

    pub fn times(self, other: Self) -> Self {
        Self { r: self.r * other.r, g: self.g * other.g, b: self.b * other.b, a: self.a * other.a }
    }

    pub fn converted(self, from: ColorSpace, to: ColorSpace) -> Self {
        match (from, to) {
            (ColorSpace::Srgb, ColorSpace::Linear) => self.to_linear(),
            (ColorSpace::Linear, ColorSpace::Srgb) => {
                Self { r: linear_to_srgb(self.r), g: linear_to_srgb(self.g), b: linear_to_srgb(self.b), a: self.a }
            }
            _ => self,
        }
    }
}

impl Particle<'_> {
    pub(super) fn color_space(&self) -> ColorSpace {
        self.scope.effect.groups[self.group].color_space
    }

    fn stored_color(&self, columns: [&str; 2]) -> Option<Rgba> {
        let word = |half: usize| Uint(self.word(columns[half], Type::Uint));
        self.has(columns[0]).then(|| unpack(word(0), word(1)))
    }

    pub(super) fn color_in(&self, space: ColorSpace) -> Rgba {
        self.stored_color(column::COLOR)
            .map_or(Rgba::new(&[1.0.into(); 4]), |own| own.converted(self.color_space(), space))
    }

    pub(super) fn set_packed_color(&mut self, (low, high): (Uint, Uint)) {
        self.set_word(column::COLOR[0], low.0);
        self.set_word(column::COLOR[1], high.0);
    }

    /// From a colour in the group's space.
    pub(super) fn set_color(&mut self, color: Rgba) {
        self.set_packed_color(pack(color));
    }

    pub(super) fn kept_tint(&self) -> Option<Rgba> {
        self.stored_color(column::TINT)
    }

    /// Multiplies a newborn's colour by its parent's, now and whenever that is worked out again.
    pub(super) fn inherit_color(&mut self, [low, high]: [Uint; 2]) {
        self.set_color(self.color_in(self.color_space()).times(unpack(low, high)));
        if self.color_changes() {
            self.set_word(column::TINT[0], low.0);
            self.set_word(column::TINT[1], high.0);
        }
    }
}

impl<W: Word> Rgba<W> {
    #[inline(always)]
    pub fn to_linear(self) -> Self {
        Self { r: srgb_to_linear(self.r), g: srgb_to_linear(self.g), b: srgb_to_linear(self.b), a: self.a }
    }
}

/// After adding this, the last 16 bits of a float are the nearest whole number to what it was.
const ROUND: f32 = 12_582_912.0;

#[inline(always)]
fn pair<W: Word>(low: Float<W>, high: Float<W>) -> Uint<W> {
    (low.to_bits() & 0xffff) | (high.to_bits() << 16)
}

#[inline(always)]
fn level<W: Word>(channel: Float<W>) -> Float<W> {
    channel.clamp(0.0, 1.0) * FULL + ROUND
}

/// Packs the colour `t` of the way between two, which is quickest if they are the same for all particles.
pub(super) fn pack_between(from: &[Float], to: &[Float], t: Float) -> (Uint, Uint) {
    let whole = |channel: Float| (channel.clamp(0.0, 1.0) * FULL + 0.5).floor();
    let change: Vec<_> = from.iter().zip(to).map(|(&from, &to)| whole(to) - whole(from)).collect();
    let from: Vec<_> = from.iter().map(|&from| whole(from) + ROUND).collect();
    pack_ramp(t, Rgba::new(&from), Rgba::new(&change))
}

#[inline(always)]
fn share<W: Word>(level: Uint<W>) -> Float<W> {
    level.to_float() * (1.0 / FULL)
}

units! {
    pub(crate) static UNITS;

    pub(crate) fn srgb_to_linear(x: Float) -> (Float) {
        // The curve's power of 2.4 is a square times the root to the power 0.8, which this fits within 1e-5.
        let fit = [-0.119_573_99, 0.558_534_74, -1.122_266_2, 1.295_853_1, -1.029_999_4, 1.386_055_1, 0.031_396_467];
        let base = (x + 0.055) * (1.0 / 1.055);
        x.le(0.04045).select(x * (1.0 / 12.92), (base * base * math::polynomial(base.sqrt(), fit)).min(1.0))
    }

    pub(super) fn pack(color: Rgba) -> (Uint, Uint) {
        (pair(level(color.r), level(color.g)), pair(level(color.b), level(color.a)))
    }

    /// `from` has [`ROUND`] added to its levels.
    fn pack_ramp(t: Float; from: Rgba, change: Rgba) -> (Uint, Uint) {
        (pair(change.r * t + from.r, change.g * t + from.g), pair(change.b * t + from.b, change.a * t + from.a))
    }

    pub(crate) fn linear_to_srgb(x: Float) -> (Float) {
        x.le(0.003_130_8).select(x * 12.92, 1.0 - (1.0 - math::pow(x, x.constant(1.0 / 2.4))) * 1.055)
    }

    fn unpack(low: Uint, high: Uint) -> (Rgba) {
        Rgba { r: share(low & 0xffff), g: share(low >> 16), b: share(high & 0xffff), a: share(high >> 16) }
    }

    pub(super) fn packed_to_linear(low: Uint, high: Uint) -> (Uint, Uint) {
        pack(unpack(low, high).to_linear())
    }
}
