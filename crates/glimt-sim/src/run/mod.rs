//! Runs lowered effects on the CPU.

mod admission;
mod births;
mod bounds;
pub(crate) mod clock;
mod compiled;
mod controls;
pub(crate) mod draw;
pub(crate) mod events;
mod given;
mod group;
pub(crate) mod handles;
pub(crate) mod index;
mod instance;
mod lifecycle;
mod meet;
mod motion;
mod pool;
pub(crate) mod pose;
pub(crate) mod read;
mod records;
mod reload;
mod requests;
mod reserve;
mod runtime;
mod saved;
mod schedule;
mod seek;
pub(crate) mod snapshot;
pub(crate) mod solids;
mod sort;
pub(crate) mod sprites;
mod stepping;
#[cfg(feature = "rayon")]
pub(crate) mod threads;
mod tune;
mod worker;
pub(crate) mod world;
