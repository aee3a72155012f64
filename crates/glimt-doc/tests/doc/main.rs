//! Documents under a small schema of their own.

mod listeners;
mod patching;
mod properties;
mod references;
mod replacing;
mod sharing;
mod support;
mod transactions;
