//! An [`Op`] for each primitive, and the two that only the compiler makes.

use super::op::Unit;
use crate::cpu::simd::Variant;
use crate::lanes::word::primitives;
use crate::{Op, Sink, Source, Type, Word};

macro_rules! op {
    ($name:ident($($arg:ident: $ty:ident),+) -> $out:ident = $wgsl:literal, [$($uniform:literal),*], $value:expr) => {
        pub(crate) mod $name {
            use super::*;

            struct This;

            impl Unit for This {
                const INPUTS: usize = [$(Type::$ty),+].len();
                const OUTPUTS: usize = 1;

                #[inline(always)]
                fn compute<W: Word>(inputs: &mut impl Source<W>, outputs: &mut impl Sink<W>) {
                    $(let $arg = inputs.take(Type::$ty);)+
                    outputs.put($value);
                }

                fn output_types() -> Vec<Type> {
                    vec![Type::$out]
                }
            }

            pub(crate) static OP: Op = Op::new::<This>(
                stringify!($name),
                Some($wgsl),
                &[Variant::new::<This, 0>(), $(Variant::new::<This, $uniform>()),*],
            );
        }
    };
}

macro_rules! define {
    ($($name:ident($($arg:ident: $ty:ident),+) -> $out:ident = $wgsl:literal, $uniform:tt;)+) => {
        $(op!($name($($arg: $ty),+) -> $out = $wgsl, $uniform, W::$name($($arg),+));)+
        pub(crate) static ALL: &[&Op] = &[$(&$name::OP,)+ &mul_add::OP, &copy::OP];
    };
}
primitives!(define);

// Rounds twice, so it changes no result. It saves a pass over the block.
op!(mul_add(a: Float, b: Float, c: Float) -> Float = "$0 * $1 + $2", [1, 2, 4, 5, 6], W::add(W::mul(a, b), c));

// Moves bits of any type. With a uniform argument it broadcasts.
op!(copy(a: Uint) -> Uint = "$0", [1], a);
