//! Runs lowered effects on the CPU.

mod admission;
mod births;
mod clock;
mod compiled;
pub(crate) mod draw;
mod group;
pub(crate) mod handles;
mod instance;
mod pool;
pub(crate) mod pose;
pub(crate) mod read;
mod reload;
mod requests;
mod reserve;
mod runtime;
mod schedule;
mod sort;
pub(crate) mod threads;
mod tune;
mod worker;
pub(crate) mod world;
