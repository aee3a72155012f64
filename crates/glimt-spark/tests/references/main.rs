//! Imported effects against what SPARK itself simulated.

mod check;

use check::{check_all, corpus};

/// The GPU's tests run the same checks with one.
fn backend() -> Option<std::sync::Arc<dyn glimt_sim::backend::Backend>> {
    None
}

#[test]
fn late_layout() {
    check_all(&corpus(), &[".xml", ".spk"], 44);
}

#[test]
fn early_layout() {
    check_all(&corpus().join("v0-early"), &[".xml", ".spk"], 44);
}

#[test]
fn fork() {
    check_all(&corpus().join("v0-fork"), &[".xml", ".spk"], 8);
}

#[test]
fn version_1_and_dialect_2() {
    check_all(&corpus().join("v1"), &[".xml", ".spk"], 46);
}
