//! Guards the files that commands read.

use std::path::Path;

/// Refuses an output that would replace the file that it is made from.
pub fn protect_input(input: &Path, output: &Path) {
    if input.canonicalize().is_ok_and(|input| output.canonicalize().is_ok_and(|output| input == output)) {
        crate::usage_error(&format!("the output would overwrite {}, which it is made from", input.display()));
    }
}
