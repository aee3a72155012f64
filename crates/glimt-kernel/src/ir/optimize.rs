//! Passes over a finished graph. None changes a result.

use std::collections::HashMap;

use super::graph::{Call, Column, Exit, Graph, LookupCall, Origin, Statement};
use super::primitives::{add, mul, mul_add};

pub(super) fn optimize(graph: &mut Graph) {
    let values = &graph.values;
    graph.stores.retain(|&(column, value)| values[value.0 as usize].1 != Origin::Load(Column::State(column)));
    let uses = drop_unused(graph);
    fuse_multiply_adds(&mut graph.body, &uses);
    fuse_multiply_adds(&mut graph.hoisted, &uses);
    drop_unused(graph);
}

/// Removes whatever reaches no store or list, and returns how often each value is still used.
fn drop_unused(graph: &mut Graph) -> Vec<u32> {
    let mut uses = vec![0; graph.values.len()];
    graph.stores.iter().for_each(|store| uses[store.1.0 as usize] += 1);
    sweep(&mut graph.body, &mut uses);
    sweep(&mut graph.hoisted, &mut uses);
    uses
}

fn sweep(body: &mut Vec<Statement>, uses: &mut [u32]) {
    body.reverse();
    body.retain_mut(|statement| match statement {
        Statement::Call(Call { arguments, results, .. }) | Statement::Lookup(LookupCall { arguments, results, .. }) => {
            let needed = results.iter().any(|result| uses[result.0 as usize] > 0);
            if needed {
                arguments.iter().for_each(|argument| uses[argument.0 as usize] += 1);
            }
            needed
        }
        Statement::Region(region) => {
            if let Exit::Merge(merges) = &mut region.exit {
                merges.retain(|merge| uses[merge.result.0 as usize] > 0);
                if merges.is_empty() {
                    return false;
                }
            }
            let otherwise = region.exit.merges().iter().map(|merge| merge.otherwise);
            for value in otherwise.chain(region.exit.yielded()).chain([region.mask]) {
                uses[value.0 as usize] += 1;
            }
            sweep(&mut region.body, uses);
            true
        }
    });
    body.reverse();
}

fn fuse_multiply_adds(body: &mut [Statement], uses: &[u32]) {
    let mut products = HashMap::new();
    for statement in body {
        match statement {
            Statement::Region(region) => fuse_multiply_adds(&mut region.body, uses),
            Statement::Lookup(_) => {}
            Statement::Call(Call { op, arguments, results }) => {
                if **op == mul::OP && uses[results[0].0 as usize] == 1 {
                    products.insert(results[0], [arguments[0], arguments[1]]);
                } else if **op == add::OP
                    && let Some((side, [a, b])) =
                        (0..2).find_map(|side| Some((side, products.remove(&arguments[side])?)))
                {
                    *arguments = vec![a, b, arguments[1 - side]];
                    *op = &mul_add::OP;
                }
            }
        }
    }
}
