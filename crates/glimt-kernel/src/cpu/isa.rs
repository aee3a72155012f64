//! Choosing the instruction set at run time.

use fearless_simd::{Level, Simd};

/// A SIMD token that can be made from nothing, so that loops can be plain function pointers.
pub(crate) trait Token: Simd {
    /// # Safety
    /// The processor must have this instruction set.
    unsafe fn assume() -> Self;
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! tokens {
    ($($token:ty),+) => {$(
        impl Token for $token {
            #[inline(always)]
            unsafe fn assume() -> Self {
                // SAFETY: the caller vouches for the processor.
                unsafe { Self::assume_supported() }
            }
        }
    )+};
}

#[cfg(target_arch = "x86_64")]
mod target {
    use super::Token;
    pub(crate) use fearless_simd::{Avx2, Avx512, Sse2 as Baseline};
    pub(super) const BASELINE_NAME: &str = "sse2";
    tokens!(Baseline, Avx2, Avx512);
}

#[cfg(target_arch = "aarch64")]
mod target {
    use super::Token;
    pub(crate) use fearless_simd::{Neon as Baseline, Neon as Avx2, Neon as Avx512};
    pub(super) const BASELINE_NAME: &str = "neon";
    tokens!(Baseline);
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod target {
    #[cfg(not(target_feature = "simd128"))]
    pub(crate) use fearless_simd::Fallback as Baseline;
    #[cfg(target_feature = "simd128")]
    pub(crate) use fearless_simd::WasmSimd128 as Baseline;
    pub(crate) use {Baseline as Avx2, Baseline as Avx512};
    pub(super) const BASELINE_NAME: &str = if cfg!(target_feature = "simd128") { "simd128" } else { "scalar" };

    impl super::Token for Baseline {
        #[inline(always)]
        unsafe fn assume() -> Self {
            #[cfg(target_feature = "simd128")]
            return Self::assume_supported();
            #[cfg(not(target_feature = "simd128"))]
            return Self::new();
        }
    }
}

pub(crate) use target::{Avx2, Avx512, Baseline};

/// One instance of a generic function for each tier, to be indexed by [`Isa::tier`].
macro_rules! for_each_tier {
    ($function:ident $(, $parameter:tt)*) => {[
        $function::<$crate::cpu::isa::Baseline $(, $parameter)*>,
        $function::<$crate::cpu::isa::Avx2 $(, $parameter)*>,
        $function::<$crate::cpu::isa::Avx512 $(, $parameter)*>,
    ]};
}
pub(crate) use for_each_tier;

/// The token of an [`Isa`].
#[doc(hidden)]
pub enum Tier {
    Baseline(Baseline),
    Avx2(Avx2),
    Avx512(Avx512),
}

/// Compiles an expression for each instruction set, with `$simd` as its token, and runs the one for `$isa`. Only
/// what is inlined into the expression gains.
#[macro_export]
macro_rules! with_simd {
    ($isa:expr, $simd:ident => $body:expr) => {
        match $isa.token() {
            $crate::expansion::Tier::Baseline($simd) => $crate::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            $crate::expansion::Tier::Avx2($simd) => $crate::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            $crate::expansion::Tier::Avx512($simd) => $crate::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
        }
    };
}

const TIERS: [&str; 3] = ["baseline", "avx2", "avx512"];

/// An instruction set that this processor has. Results do not depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(usize);

/// `GLIMT_SIMD` holds something that is not an instruction set.
#[derive(Debug, thiserror::Error)]
#[error("GLIMT_SIMD is {0:?}, but must be baseline, avx2 or avx512")]
pub struct UnknownIsa(String);

impl Isa {
    /// The widest that this processor has.
    pub fn best() -> Self {
        match Level::new() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => Self(2),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => Self(1),
            _ => Self(0),
        }
    }

    /// All that this processor has, from the narrowest.
    pub fn available() -> impl Iterator<Item = Self> {
        (0..=Self::best().0).map(Self)
    }

    /// The widest that this processor has and the variable `GLIMT_SIMD` allows.
    pub fn from_env() -> Result<Self, UnknownIsa> {
        let cap = std::env::var("GLIMT_SIMD").unwrap_or_default();
        if cap.is_empty() {
            return Ok(Self::best());
        }
        let tier = TIERS.iter().position(|name| name.eq_ignore_ascii_case(&cap)).ok_or(UnknownIsa(cap))?;
        Ok(Self(tier.min(Self::best().0)))
    }

    /// A name such as `avx2` or `neon`.
    pub fn name(self) -> &'static str {
        if self.0 == 0 { target::BASELINE_NAME } else { TIERS[self.0] }
    }

    /// Runs `code` with the compiler free to use this instruction set in whatever is inlined into it.
    #[inline]
    pub fn vectorize<R>(self, code: impl FnOnce() -> R) -> R {
        crate::with_simd!(self, _simd => code())
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn token(self) -> Tier {
        // SAFETY: an `Isa` only exists for a tier that the processor has.
        unsafe {
            match self.0 {
                0 => Tier::Baseline(Baseline::assume()),
                1 => Tier::Avx2(Avx2::assume()),
                _ => Tier::Avx512(Avx512::assume()),
            }
        }
    }

    /// Words in a vector.
    pub(crate) fn lanes(self) -> usize {
        4 << self.0
    }

    pub(crate) fn tier(self) -> usize {
        self.0
    }
}
