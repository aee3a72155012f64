//! Documents under a small schema of their own.

mod listeners;
mod properties;
mod references;
mod replacing;
mod support;
mod transactions;
