//! The operators and built-in functions. Where maths has no result they give a finite one, so that a particle
//! is not lost to a pair at no distance.

use std::f32::consts::{LN_2, TAU};

use super::Value::{self, Condition, Number, Vector};
use crate::{Float, Vec3, math, units};

pub(super) const FUNCTIONS: [&str; 22] = [
    "abs",
    "ceil",
    "clamp",
    "cos",
    "cross",
    "dot",
    "exp",
    "floor",
    "fract",
    "length",
    "log",
    "max",
    "min",
    "mix",
    "normalize",
    "pow",
    "sign",
    "sin",
    "smoothstep",
    "sqrt",
    "step",
    "tan",
];

/// The result, or nothing if the function does not take these arguments.
pub(super) fn apply(name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("[]", &[Number(x), Number(y), Number(z)]) => Vector(Vec3::new(x, y, z)),
        (".x", &[Vector(v)]) => Number(v.x),
        (".y", &[Vector(v)]) => Number(v.y),
        (".z", &[Vector(v)]) => Number(v.z),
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

/// Applies a function of numbers. Beside a vector, a number stands for itself on every axis.
fn each_axis(arguments: &[Value], function: impl Fn(&[Float]) -> Option<Float>) -> Option<Value> {
    let on_axis = |axis: usize| {
        let part = |value: &Value| match *value {
            Number(number) => Some(number),
            Vector(vector) => Some(vector.to_array()[axis]),
            Condition(_) => None,
        };
        function(&arguments.iter().map(part).collect::<Option<Vec<_>>>()?)
    };
    match arguments.iter().any(|value| matches!(value, Vector(_))) {
        true => Some(Vector(Vec3::new(on_axis(0)?, on_axis(1)?, on_axis(2)?))),
        false => on_axis(0).map(Number),
    }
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

    fn scale(v: Vec3; factor: Float) -> (Vec3) {
        v * factor
    }
}
