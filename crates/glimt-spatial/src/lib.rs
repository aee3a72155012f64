//! Spatial indices, and what runs on them.
//!
//! | Index | Serves |
//! | --- | --- |
//! | Sorted cells | [`Neighbours`], and [`contacts`] between spheres of like size |
//! | Octree | [`Gravity`], contacts between mixed sizes, [`SphereIndex`], [`BoxIndex`] and [`mesh`]es |
//!
//! None needs bounds. Every result has the same bits on any number of threads and on every instruction set:
//! work is cut up by the data alone, and sums across lanes always have eight. Each type keeps its memory, and
//! allocates only when it needs more than before.

/// A closure that takes on its caller's instruction set.
macro_rules! inlined {
    ($closure:expr) => {
        std::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}

/// Repeats a block with each of some constants, where a loop might not be unrolled.
macro_rules! unrolled {
    ($index:ident in [$($number:literal),+] $body:block) => {
        $({
            let $index: usize = $number;
            $body
        })+
    };
}

pub mod arrays;
mod boxes;
mod cells;
mod coarse;
mod columns;
pub mod contacts;
mod flat;
mod gravity;
mod grid;
pub mod mesh;
mod multipole;
mod neighbours;
mod octree;
mod pages;
mod quad;
mod query;
mod search;
mod sort;
mod team;
mod walk;

pub use boxes::{BoxIndex, BoxSearch};
pub use flat::{FlatQuad, flat_quad};
pub use gravity::{Gravity, GravitySettings};
pub use multipole::print_pulls;
pub use neighbours::{Neighbourhood, Neighbours, PAIR_STRIDE, PairBlock, PairLayout, PairScratch};
pub use quad::{Quad, Records, resize};
pub use query::SphereIndex;
pub use sort::sort_by_high_half;
pub use team::{PerJob, Team};

/// The least and the greatest corner of a box.
pub type Bounds = [glam::Vec3; 2];
