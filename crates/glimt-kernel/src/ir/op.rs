//! Operations: one instruction of the interpreter each.

use std::fmt;

use crate::cpu::simd::Variant;
use crate::{Sink, Source, Traced, Type, Word};

/// The most arguments and results that one operation has together, counted in words.
pub(crate) const MAX_OPERANDS: usize = 48;

/// The computation behind an [`Op`].
#[doc(hidden)]
pub trait Unit {
    const INPUTS: usize;
    const OUTPUTS: usize;

    /// Takes every input before it puts any output, so that an output may overwrite an input.
    fn compute<W: Word>(inputs: &mut impl Source<W>, outputs: &mut impl Sink<W>);

    fn input_types() -> Vec<Type> {
        let mut types = Vec::new();
        let mut note = |ty| {
            types.push(ty);
            0
        };
        Self::compute::<u32>(&mut note, &mut Vec::new());
        types
    }

    fn output_types() -> Vec<Type>;
}

/// An operation of the IR: a primitive, or a unit defined by [`units!`](crate::units).
pub struct Op {
    name: &'static str,
    /// A primitive's WGSL, with `$n` for its arguments. Units are printed from their bodies.
    pub(crate) wgsl: Option<&'static str>,
    pub(crate) variants: &'static [Variant],
    input_types: fn() -> Vec<Type>,
    output_types: fn() -> Vec<Type>,
    evaluate: fn(&[u32]) -> Vec<u32>,
    pub(crate) expand: fn(&[Traced]) -> Vec<Traced>,
}

fn apply<U: Unit, W: Word>(arguments: &[W]) -> Vec<W> {
    let mut arguments = arguments.iter();
    let mut results = Vec::with_capacity(U::OUTPUTS);
    U::compute(&mut |_| *arguments.next().expect("a word for every input"), &mut results);
    results
}

impl Op {
    #[doc(hidden)]
    pub const fn new<U: Unit>(name: &'static str, wgsl: Option<&'static str>, variants: &'static [Variant]) -> Self {
        assert!(U::INPUTS + U::OUTPUTS <= MAX_OPERANDS, "too many arguments and results for one unit");
        Self {
            name,
            wgsl,
            variants,
            input_types: U::input_types,
            output_types: U::output_types,
            evaluate: apply::<U, u32>,
            expand: apply::<U, Traced>,
        }
    }

    /// The name of the function that it was defined as.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it is one of [`Word`]'s operations, and not a unit made of them.
    pub fn is_primitive(&self) -> bool {
        self.wgsl.is_some()
    }

    /// The type of each word that it takes.
    pub fn input_types(&self) -> Vec<Type> {
        (self.input_types)()
    }

    /// The type of each word that it gives.
    pub fn output_types(&self) -> Vec<Type> {
        (self.output_types)()
    }

    /// The sets of arguments, as bits, for which it has a loop that takes them as uniforms.
    pub fn uniform_sets(&self) -> impl Iterator<Item = u64> {
        self.variants.iter().map(|variant| variant.uniform)
    }

    /// Computes it for one particle.
    pub fn evaluate(&self, arguments: &[u32]) -> Vec<u32> {
        (self.evaluate)(arguments)
    }
}

impl PartialEq for Op {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Defines *units*: functions that the interpreter runs as one instruction, with their intermediate
/// values in processor registers, and that the WGSL printer prints from the same body.
///
/// Types are written without their word parameter, which the body knows as `W`. Semicolons split the
/// arguments into up to three groups. Put those that are usually the same for every particle in the
/// later groups: the unit gets extra loops that read them once. Calls are right either way.
///
/// ```
/// use glimt_kernel::{Float, units};
///
/// units! {
///     static UNITS;
///
///     fn damp(speed: Float; keep: Float, least: Float) -> (Float) {
///         (speed * keep).max(least)
///     }
/// }
///
/// fn main() {
///     let [speed, keep, least] = [4f32, 0.5, 1.0].map(|x| Float(x.to_bits()));
///     assert_eq!(damp(speed, keep, least).0, 2f32.to_bits());
///     assert_eq!(UNITS[0].name(), "damp");
/// }
/// ```
#[macro_export]
macro_rules! units {
    (
        $(#[$list_meta:meta])* $list_vis:vis static $list:ident;
        $($(#[$meta:meta])* $vis:vis fn $name:ident $arguments:tt -> ($($out:ident),+) $body:block)+
    ) => {
        $(#[$list_meta])* $list_vis static $list: &[&$crate::Op] = &[$(&$name::OP),+];
        $($crate::units!(@groups $(#[$meta])* $vis fn $name $arguments -> ($($out),+) $body);)+
    };
    (@groups $(#[$meta:meta])* $vis:vis fn $name:ident(
        $($a:ident: $at:ident),+ $(; $($b:ident: $bt:ident),+ $(; $($c:ident: $ct:ident),+)?)? $(,)?
    ) -> ($($out:ident),+) $body:block) => {
        $crate::units!(@unit
            $(#[$meta])* $vis fn $name($($a: $at),+ $($(, $b: $bt)+ $($(, $c: $ct)+)?)?) -> ($($out),+) $body
            [$($crate::units!(@len $($bt)+ $($($ct)+)?), $($crate::units!(@len $($ct)+),)?)?]
        );
    };
    (@len $($ty:ident)+) => { 0 $(+ <$ty<u32> as $crate::Bundle<u32>>::LEN)+ };
    (@unit $(#[$meta:meta])* $vis:vis fn $name:ident($($arg:ident: $ty:ident),+) -> ($($out:ident),+)
        $body:block [$($tail:expr,)*]
    ) => {
        $(#[$meta])*
        #[inline(always)]
        #[allow(unused_parens, clippy::too_many_arguments)]
        $vis fn $name<W: $crate::Word>($($arg: $ty<W>),+) -> ($($out<W>),+) {
            if W::TRACED {
                let mut words = Vec::new();
                $($crate::Bundle::put_into($arg, &mut words);)+
                return $crate::Bundle::from_words(W::record(&$name::OP, &words));
            }
            $name::body($($arg),+)
        }

        #[allow(unused_parens, clippy::too_many_arguments)]
        mod $name {
            use super::*;
            use $crate::expansion::{Unit, Variant};

            #[inline(always)]
            pub(super) fn body<W: $crate::Word>($($arg: $ty<W>),+) -> ($($out<W>),+) $body

            struct This;

            impl Unit for This {
                const INPUTS: usize = $crate::units!(@len $($ty)+);
                const OUTPUTS: usize = $crate::units!(@len $($out)+);

                #[inline(always)]
                fn compute<W: $crate::Word>(
                    inputs: &mut impl $crate::Source<W>,
                    outputs: &mut impl $crate::Sink<W>,
                ) {
                    $(let $arg = $crate::Bundle::take_from(inputs);)+
                    $crate::Bundle::put_into(body::<W>($($arg),+), outputs);
                }

                fn output_types() -> Vec<$crate::Type> {
                    $crate::Type::all_of::<($($out<u32>),+)>()
                }
            }

            pub(super) static OP: $crate::Op = $crate::Op::new::<This>(stringify!($name), None, &[
                Variant::new::<This, 0>(),
                $(Variant::new::<This, { ((1 << $tail) - 1) << (This::INPUTS - $tail) }>(),)*
            ]);
        }
    };
}
