//! Particle programs: written once, run on SIMD lanes or printed as WGSL.
//!
//! Code over [`Float`], [`Uint`], [`Mask`] and [`Vec3`] runs inside [`trace`], which records it as a
//! [`Graph`]. [`Program::compile`] turns the graph into block instructions for a [`Machine`], and
//! a [`wgsl::Shader`] prints it for a GPU.
//!
//! ```
//! use glimt_kernel::{Block, Column, Float, Isa, Machine, Program, Uniforms, trace};
//!
//! let (graph, ()) = trace(|| {
//!     let x = Float::load(Column::State(0));
//!     (x * Float::uniform(0).sqrt() + 1.0).store(0);
//! });
//! let program = Program::compile(&graph, Isa::best(), 16);
//!
//! let mut machine = Machine::default();
//! let mut hoisted = vec![0; program.hoisted_len()];
//! machine.hoist(&program, &[0], |_, _| 9f32.to_bits(), |_, slot, word| hoisted[slot] = word);
//! let mut state = [2f32.to_bits(); 16];
//! machine.run(&program, Uniforms::Shared(&hoisted), Block::new(&mut state, 16), &mut []);
//! assert_eq!(f32::from_bits(state[15]), 7.0);
//! ```

mod cpu;
pub mod expression;
mod ir;
mod lanes;
pub mod math;
pub mod noise;
pub mod wgsl;

pub use cpu::isa::{Isa, UnknownIsa};
pub use cpu::machine::{Block, Machine, Session, Uniforms};
pub use cpu::program::Program;
pub use cpu::registers::{Eight, Lanes};
pub use cpu::threads::{SingleThread, Threads};
pub use cpu::words::{LINE, Words, prefetch, prefetch_item};
pub use fearless_simd::Simd;
pub use ir::graph::{Column, Graph, Type};
pub use ir::lookup::{Lookup, Rows, look_up};
pub use ir::op::Op;
pub use ir::trace::{Traced, append, trace, when};
pub use lanes::bundle::{Bundle, Sink, Source};
pub use lanes::value::{Float, Mask, Uint};
pub use lanes::vec3::Vec3;
pub use lanes::word::Word;

/// What [`units!`] and [`with_simd!`] expand to.
#[doc(hidden)]
pub mod expansion {
    pub use crate::cpu::isa::Tier;
    pub use crate::cpu::simd::Variant;
    pub use crate::ir::op::Unit;
}

/// Every operation that this crate defines.
pub fn ops() -> impl Iterator<Item = &'static Op> {
    ir::primitives::ALL.iter().chain(math::UNITS).chain(noise::UNITS).chain(expression::UNITS).copied()
}
