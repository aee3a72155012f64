//! Hashes, transcendental functions and vector products, built from the primitives alone so that they
//! give the same bits everywhere.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

use crate::{Float, Uint, Vec3, Word, units};

/// Evaluates a polynomial whose coefficients run from the highest power down.
#[inline(always)]
pub fn polynomial<W: Word, const N: usize>(x: Float<W>, coefficients: [f32; N]) -> Float<W> {
    let mut sum = x.constant(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// `e` to the power `x`.
#[inline(always)]
pub fn exp<W: Word>(x: Float<W>) -> Float<W> {
    exp2(x * LOG2_E)
}

/// A positive `base` to the power `exponent`.
#[inline(always)]
pub fn pow<W: Word>(base: Float<W>, exponent: Float<W>) -> Float<W> {
    exp2(log2(base) * exponent)
}

/// [`hash`] of a plain number.
pub fn hash_word(word: u32) -> u32 {
    hash(Uint(word)).0
}

units! {
    /// Every unit in this module.
    pub static UNITS;

    /// Scrambles the bits one to one (Chris Wellons's `lowbias32`).
    pub fn hash(x: Uint) -> (Uint) {
        let x = (x ^ (x >> 16)) * 0x7feb_352d;
        let x = (x ^ (x >> 15)) * 0x846c_a68b;
        x ^ (x >> 16)
    }

    /// Uniform in 0..1, given a well-scrambled `key`. Each salt gives an independent draw.
    pub fn random(key: Uint; salt: Uint) -> (Float) {
        (hash(key + salt) >> 8).to_float() * (1.0 / 16_777_216.0)
    }

    /// The sine and cosine of an angle given in whole turns, within 3e-7.
    pub fn sin_cos_turns(turns: Float) -> (Float, Float) {
        let halves = (turns * 2.0 + 0.5).floor();
        let x = (turns - halves * 0.5).clamp(-0.25, 0.25) * TAU;
        let sign = 1.0 - (halves - (halves * 0.5).floor() * 2.0) * 2.0;
        let square = x * x;
        // Taylor series, as the angle is now within a quarter turn.
        let sine = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
        let cosine =
            [1.0 / 479_001_600.0, -1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];
        (polynomial(square, sine) * x * sign, polynomial(square, cosine) * sign)
    }

    /// 2 to the power `x`, which is limited to -125..126 so that the result is a normal number.
    pub fn exp2(x: Float) -> (Float) {
        let x = x.clamp(-125.0, 126.0);
        let whole = (x + 0.5).floor();
        let series = [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
        polynomial((x - whole) * LN_2, series) * ((whole + 127.0).to_uint() << 23).bits_as_float()
    }

    /// The binary logarithm. Anything below the least normal number counts as that.
    pub fn log2(x: Float) -> (Float) {
        // The offset centres the mantissa on 1, where the series for atanh converges fast.
        let bits = x.max(f32::MIN_POSITIVE).to_bits() + (1f32.to_bits() - FRAC_1_SQRT_2.to_bits());
        let mantissa = ((bits & 0x7f_ffff) + FRAC_1_SQRT_2.to_bits()).bits_as_float();
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let series = polynomial(ratio * ratio, [1.0 / 9.0, 1.0 / 7.0, 0.2, 1.0 / 3.0, 1.0]);
        series * ratio * (2.0 * LOG2_E) + ((bits >> 23).to_float() - 127.0)
    }

    /// The angle of the point (x, y) in radians, within 2e-5 (Abramowitz and Stegun 4.4.47).
    pub fn atan2(y: Float; x: Float) -> (Float) {
        let ratio = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(1e-30);
        let angle = polynomial(ratio * ratio, [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866]) * ratio;
        let angle = x.abs().lt(y.abs()).select(TAU / 4.0 - angle, angle);
        x.lt(0.0).select(TAU / 2.0 - angle, angle) * y.sign()
    }

    /// See [`Vec3::dot`].
    pub fn dot(a: Vec3; b: Vec3) -> (Float) {
        a.times(b).sum()
    }

    /// See [`Vec3::cross`].
    pub fn cross(a: Vec3; b: Vec3) -> (Vec3) {
        Vec3::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }

    /// See [`Vec3::normalize_or`].
    pub fn normalize_or(v: Vec3; fallback: Vec3) -> (Vec3) {
        let square = v.dot(v);
        square.gt(1e-30).select(v * (1.0 / square.max(1e-30).sqrt()), fallback)
    }

    /// `origin + x * v.x + y * v.y + z * v.z`.
    pub fn affine(v: Vec3; x: Vec3, y: Vec3, z: Vec3, origin: Vec3) -> (Vec3) {
        x * v.x + y * v.y + z * v.z + origin
    }
}
