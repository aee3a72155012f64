//! Runs lowered effects on the CPU.

mod admission;
mod births;
mod bounds;
pub(crate) mod clock;
mod compiled;
pub(crate) mod draw;
mod given;
mod group;
pub(crate) mod handles;
pub(crate) mod index;
mod instance;
mod meet;
mod pool;
pub(crate) mod pose;
pub(crate) mod read;
mod records;
mod reload;
mod requests;
mod reserve;
mod runtime;
mod schedule;
pub(crate) mod solids;
mod sort;
pub(crate) mod sprites;
#[cfg(feature = "rayon")]
pub(crate) mod threads;
mod tune;
mod worker;
pub(crate) mod world;
