//! Calls whose result is already known.

use super::graph::{Graph, Origin, Value};
use crate::Op;

const ONE: u32 = 1f32.to_bits();
const TRUE: u32 = u32::MAX;

/// The argument that a primitive would return unchanged. Values are taken to be finite, and the sign
/// of zero is not kept; every back end sees the same simplified graph, so they still agree.
pub(super) fn identity(graph: &Graph, op: &Op, arguments: &[Value]) -> Option<Value> {
    if !op.is_primitive() {
        return None;
    }
    let constant = |index: usize| match graph.origin(*arguments.get(index)?) {
        Origin::Constant(bits) => Some(bits),
        _ => None,
    };
    let kept = match (op.name(), constant(0), constant(1)) {
        ("add" | "sub" | "uint_add" | "or" | "xor" | "either", _, Some(0)) => 0,
        ("add" | "uint_add" | "or" | "xor" | "either", Some(0), _) => 1,
        ("mul" | "div", _, Some(ONE)) | ("both", _, Some(TRUE)) => 0,
        ("mul", Some(ONE), _) | ("both", Some(TRUE), _) => 1,
        ("mul" | "both", Some(0), _) | ("either", Some(TRUE), _) => 0,
        ("mul" | "both", _, Some(0)) | ("either", _, Some(TRUE)) => 1,
        ("select" | "uint_select", Some(0), _) => 2,
        ("select" | "uint_select", Some(_), _) => 1,
        ("select" | "uint_select", ..) if arguments[1] == arguments[2] => 1,
        _ => return None,
    };
    Some(arguments[kept])
}
