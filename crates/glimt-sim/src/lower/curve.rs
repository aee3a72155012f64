//! Lines and curves through keys.

use glimt_doc::Fault;
use glimt_kernel::{Float, units};

use super::scope::Scope;

/// Keys in rising order, each with any number of channels.
pub struct Curve {
    at: Vec<Float>,
    values: Vec<Vec<Float>>,
}

impl Curve {
    /// From the `at` of each item in the list `keys` of `scope`, and their values. A key that an expression moves past
    /// another takes its value along.
    pub fn new(scope: &Scope, at: &[f32], mut values: Vec<Vec<Float>>) -> Self {
        let fields: Vec<_> = (0..at.len()).map(|index| format!("keys/{index}/at")).collect();
        let (driven, fixed): (Vec<_>, Vec<_>) = (0..at.len()).partition(|&index| scope.is_driven(&fields[index]));
        if let Some(pair) = fixed.windows(2).find(|pair| at[pair[1]] < at[pair[0]]) {
            scope.reject(&fields[pair[1]], Fault::OutOfRange, "keys must be in rising order of \"at\"");
        }
        let mut at: Vec<_> = fields.iter().zip(at).map(|(field, &at)| scope.number(field, at)).collect();
        // A sweep there and back puts at least one stray key in its place.
        for low in driven.iter().flat_map(|_| (1..fields.len()).chain((1..fields.len()).rev())).map(|high| high - 1) {
            let is_crossed = at[low + 1].lt(at[low]);
            let in_order = |a: Float, b: Float| (is_crossed.select(b, a), is_crossed.select(a, b));
            (at[low], at[low + 1]) = in_order(at[low], at[low + 1]);
            for channel in 0..values[low].len() {
                (values[low][channel], values[low + 1][channel]) =
                    in_order(values[low][channel], values[low + 1][channel]);
            }
        }
        Self { at, values }
    }

    /// What a curve through some keys gives at some inputs, for an editor to draw.
    pub fn preview(keys: &[[f32; 2]], smooth: bool, inputs: &[f32]) -> Vec<f32> {
        // Tracing folds constants, so this is the very arithmetic of the particles.
        let fold = || {
            let (at, values) = keys.iter().map(|&[at, value]| (Float::from(at), vec![value.into()])).unzip();
            let curve = Self { at, values };
            inputs
                .iter()
                .filter_map(|&x| curve.value(x.into(), smooth)[0].0.constant_bits())
                .map(f32::from_bits)
                .collect()
        };
        if keys.is_empty() { Vec::new() } else { glimt_kernel::trace(fold).1 }
    }

    /// From the first key to the last.
    pub fn span(&self) -> Float {
        (self.at[self.at.len() - 1] - self.at[0]).max(1e-20)
    }

    /// Brings an input into the stretch from the first key to the last.
    pub fn wrapped(&self, x: Float) -> Float {
        wrap(x, self.at[0], self.span())
    }

    fn width(&self, segment: usize) -> Float {
        (self.at[segment + 1] - self.at[segment]).max(1e-20)
    }

    fn share(&self, x: Float, segment: usize) -> Float {
        ramp(x, self.at[segment], 1.0 / self.width(segment))
    }

    /// Its ends and how far `x` is between them, if it has just two keys.
    pub(super) fn as_ramp(&self, x: Float) -> Option<(&[Float], &[Float], Float)> {
        if let [from, to] = &self.values[..] { Some((from, to, self.share(x, 0))) } else { None }
    }

    /// The slope at a key that keeps a smooth curve from overshooting (Fritsch and Butland 1984). It is level at the ends.
    fn slope(&self, key: usize, channel: usize) -> Float {
        if key == 0 || key == self.at.len() - 1 {
            return 0.0.into();
        }
        let secant =
            |from: usize| (self.values[from + 1][channel] - self.values[from][channel]) / self.width(from).max(1e-9);
        let (before, after) = (secant(key - 1), secant(key));
        (before * after)
            .gt(0.0)
            .select(before * after * 2.0 / (before + after).abs().max(1e-30) * after.sign(), 0.0.into())
    }

    /// Each channel at `x`.
    pub fn value(&self, x: Float, smooth: bool) -> Vec<Float> {
        // Every segment adds the part of its rise that the input has passed, so nothing is searched for.
        (0..self.at.len() - 1).fold(self.values[0].clone(), |sum, segment| {
            let share = self.share(x, segment);
            let channel = |(channel, &sum): (usize, &Float)| {
                let rise = self.values[segment + 1][channel] - self.values[segment][channel];
                if !smooth {
                    return rise * share + sum;
                }
                let [start, end] = [segment, segment + 1].map(|key| self.slope(key, channel) * self.width(segment));
                add_cubic(sum, share, start, rise * 3.0 - start * 2.0 - end, start + end - rise * 2.0)
            };
            sum.iter().enumerate().map(channel).collect()
        })
    }
}

units! {
    pub(crate) static UNITS;

    fn ramp(x: Float; start: Float, slope: Float) -> (Float) {
        ((x - start) * slope).clamp(0.0, 1.0)
    }

    fn wrap(x: Float; start: Float, period: Float) -> (Float) {
        x - ((x - start) / period).floor() * period
    }

    fn add_cubic(sum: Float, x: Float; linear: Float, square: Float, cube: Float) -> (Float) {
        ((cube * x + square) * x + linear) * x + sum
    }
}
