//! Colours as traced values, and their packing at 16 bits a channel.

use glimt_kernel::{Float, Traced, Uint, Word, bundle, math, units};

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

    pub(super) fn packed_to_linear(low: Uint, high: Uint) -> (Uint, Uint) {
        let srgb = Rgba { r: share(low & 0xffff), g: share(low >> 16), b: share(high & 0xffff), a: share(high >> 16) };
        pack(srgb.to_linear())
    }
}
