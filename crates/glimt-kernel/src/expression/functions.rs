//! The operators and built-in functions. Where maths has no result they give a finite one, so that a particle
//! is not lost to a pair at no distance.

use std::f32::consts::{LN_2, TAU};

use super::Kind;
use super::Value::{self, Color, Condition, Number, Vector};
use crate::{Float, Vec3, math, noise, units};

#[rustfmt::skip]
pub(super) const FUNCTIONS: [&str; 31] = [
    "abs", "atan2", "ceil", "clamp", "cos", "cross", "curl", "degrees", "dot", "exp", "floor", "fract", "hsv", "length", "log",
    "max", "min", "mix", "noise", "normalize", "pow", "radians", "random", "rgb", "round", "sign", "sin", "smoothstep", "sqrt",
    "step", "tan",
];

/// A draw in 0..1, or between two values. Each axis of a vector has its own.
pub(super) fn random(ends: &[Value], draw: impl Fn(usize) -> Option<Float>) -> Option<Value> {
    match *ends {
        [] => draw(0).map(Number),
        [from @ Vector(_), to] | [from, to @ Vector(_)] => {
            apply("mix", &[from, to, Vector(Vec3::new(draw(0)?, draw(1)?, draw(2)?))])
        }
        [from, to] => apply("mix", &[from, to, Number(draw(0)?)]),
        _ => None,
    }
}

/// The result, or nothing if the function does not take these arguments.
pub(super) fn apply(name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("[]", &[Number(x), Number(y), Number(z)]) => Vector(Vec3::new(x, y, z)),
        (".x", &[Vector(v)]) => Number(v.x),
        (".y", &[Vector(v)]) => Number(v.y),
        (".z", &[Vector(v)]) => Number(v.z),
        (".r" | ".g" | ".b" | ".a", &[Color(channels)]) => Number(channels["rgba".find(&name[1..])?]),
        ("rgb", &[Number(r), Number(g), Number(b)]) => Color([r, g, b, 1.0.into()]),
        ("rgb", &[Number(r), Number(g), Number(b), Number(a)] | &[Color([r, g, b, _]), Number(a)]) => {
            Color([r, g, b, a])
        }
        ("hsv", &[Number(hue), Number(saturation), Number(value)]) => {
            let [r, g, b] = [0.0, 2.0 / 3.0, 1.0 / 3.0].map(|shift| hsv_channel(hue + shift, saturation, value));
            Color([r, g, b, 1.0.into()])
        }
        // It is darker, and no less opaque.
        ("*", &[Color([r, g, b, a]), Number(by)] | &[Number(by), Color([r, g, b, a])]) => {
            Color([r * by, g * by, b * by, a])
        }
        ("/", &[color @ Color(_), Number(divisor)]) => apply("*", &[color, Number(quotient(1.0.into(), divisor))])?,
        ("noise", &[Number(x)]) => Number(noise::noise_along(x, 0.0.into())),
        ("noise", &[Vector(place)]) => Number(noise::noise(place)),
        ("curl", &[Vector(place)]) => Vector(noise::curl(place)),
        ("length", &[Vector(v)]) => Number(v.length()),
        ("normalize", &[Vector(v)]) => Vector(v.normalize_or([0.0; 3].into())),
        ("dot", &[Vector(a), Vector(b)]) => Number(a.dot(b)),
        ("cross", &[Vector(a), Vector(b)]) => Vector(a.cross(b)),
        ("*", &[Vector(v), Number(factor)] | &[Number(factor), Vector(v)]) => Vector(scale(v, factor)),
        ("/", &[Vector(v), Number(divisor)]) => Vector(scale(v, quotient(1.0.into(), divisor))),
        ("<", &[Number(a), Number(b)]) => Condition(a.lt(b)),
        ("<=", &[Number(a), Number(b)]) => Condition(a.le(b)),
        (">", &[Number(a), Number(b)]) => Condition(a.gt(b)),
        (">=", &[Number(a), Number(b)]) => Condition(a.ge(b)),
        ("==", &[Number(a), Number(b)]) => Condition(a.le(b) & a.ge(b)),
        ("!=", &[Number(a), Number(b)]) => Condition(a.lt(b) | a.gt(b)),
        ("&&", &[Condition(a), Condition(b)]) => Condition(a & b),
        ("||", &[Condition(a), Condition(b)]) => Condition(a | b),
        ("!", &[Condition(a)]) => Condition(!a),
        ("?", &[Condition(mask), Condition(a), Condition(b)]) => Condition(mask.select(a, b)),
        ("?", [Condition(mask), sides @ ..]) => each_axis(sides, |sides| Some(mask.select(sides[0], sides[1])))?,
        ("[]", _) => return None,
        _ => each_axis(arguments, |numbers| of_numbers(name, numbers))?,
    })
}

/// Applies a function of numbers. Beside a vector or a colour, a number stands for itself in every part.
fn each_axis(arguments: &[Value], function: impl Fn(&[Float]) -> Option<Float>) -> Option<Value> {
    let mut kinds = arguments.iter().map(|value| value.kind()).filter(|&kind| kind != Kind::Number);
    let kind = kinds.next().unwrap_or(Kind::Number);
    if kind == Kind::Condition || kinds.any(|other| other != kind) {
        return None;
    }
    let arguments: Vec<_> = arguments.iter().map(|value| value.parts()).collect();
    let on_axis = |axis: usize| function(&arguments.iter().map(|parts| parts[axis % parts.len()]).collect::<Vec<_>>());
    let parts = (0..kind.parts()).map(on_axis).collect::<Option<Vec<_>>>()?;
    Some(kind.value(|axis| parts[axis]))
}

fn of_numbers(name: &str, numbers: &[Float]) -> Option<Float> {
    let (zero, one) = (Float::from(0.0), Float::from(1.0));
    let sin_cos = |radians: Float| math::sin_cos_turns(radians * (1.0 / TAU));
    Some(match (name, numbers) {
        ("+", &[x]) => x,
        ("-", &[x]) => -x,
        ("+", &[a, b]) => a + b,
        ("-", &[a, b]) => a - b,
        ("*", &[a, b]) => a * b,
        ("/", &[a, b]) => quotient(a, b),
        ("%", &[a, b]) => a - quotient(a, b).floor() * b,
        ("^" | "pow", &[base, exponent]) => power(base, exponent),
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => x.abs().gt(0.0).select(x.sign(), zero),
        ("floor", &[x]) => x.floor(),
        ("round", &[x]) => (x + 0.5).floor(),
        ("degrees", &[x]) => x * 1f32.to_degrees(),
        ("radians", &[x]) => x * 1f32.to_radians(),
        ("atan2", &[y, x]) => math::atan2(y, x),
        ("ceil", &[x]) => -(-x).floor(),
        ("fract", &[x]) => x - x.floor(),
        ("sqrt", &[x]) => x.max(0.0).sqrt(),
        ("exp", &[x]) => math::exp(x),
        ("log", &[x]) => math::log2(x) * LN_2,
        ("sin", &[x]) => sin_cos(x).0,
        ("cos", &[x]) => sin_cos(x).1,
        ("tan", &[x]) => quotient(sin_cos(x).0, sin_cos(x).1),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("clamp", &[x, low, high]) => x.clamp(low, high),
        ("mix", &[a, b, t]) => a.lerp(b, t),
        ("step", &[edge, x]) => x.lt(edge).select(zero, one),
        ("smoothstep", &[from, to, x]) => {
            let t = quotient(x - from, to - from).clamp(0.0, 1.0);
            t * t * (3.0 - t * 2.0)
        }
        _ => return None,
    })
}

/// A whole exponent takes a negative base. Under any other, that counts as 0.
fn power(base: Float, exponent: Float) -> Float {
    let (zero, one) = (Float::from(0.0), Float::from(1.0));
    match exponent.0.constant_bits().map(f32::from_bits).filter(|times| times.fract() == 0.0 && times.abs() <= 8.0) {
        Some(times) => {
            let product = (0..times.abs() as u32).fold(one, |product, _| product * base);
            if times < 0.0 { quotient(one, product) } else { product }
        }
        None => {
            let is_whole = |x: Float| x.le(x.floor());
            let negative = is_whole(exponent * 0.5).select(one, is_whole(exponent).select(-one, zero));
            let at_zero = exponent.abs().gt(0.0).select(zero, one);
            base.abs().gt(0.0).select(math::pow(base.abs(), exponent) * base.lt(0.0).select(negative, one), at_zero)
        }
    }
}

units! {
    pub(crate) static UNITS;

    /// 0 where `b` is.
    fn quotient(a: Float; b: Float) -> (Float) {
        let usable = b.abs().gt(0.0);
        usable.select(a / usable.select(b, b.constant(1.0)), b.constant(0.0))
    }

    fn hsv_channel(hue: Float; saturation: Float, value: Float) -> (Float) {
        let pure = (((hue - hue.floor()) * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
        ((pure - 1.0) * saturation + 1.0) * value
    }

    fn scale(v: Vec3; factor: Float) -> (Vec3) {
        v * factor
    }
}
