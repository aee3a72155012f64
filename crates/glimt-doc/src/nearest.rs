//! Finds the marked nodes above others in a tree.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A walk that is no longer than this is cheaper to repeat than to remember.
const SHORT_WALK: usize = 16;

/// Remembers its long walks, so that asking for every node of a deep chain takes linear time. It holds for as long as
/// the tree and the marks do.
#[derive(Debug)]
pub struct Nearest<N>(FxHashMap<N, Option<N>>);

impl<N> Default for Nearest<N> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<N: Copy + Eq + Hash> Nearest<N> {
    /// The first marked node from `start` upwards.
    pub fn first(&mut self, start: N, parent: impl Fn(N) -> Option<N>, is_marked: impl Fn(N) -> bool) -> Option<N> {
        let (mut node, mut steps) = (Some(start), 0);
        while let Some(unmarked) = node.filter(|&node| !is_marked(node)) {
            node = self.0.get(&unmarked).copied().unwrap_or_else(|| parent(unmarked));
            steps += 1;
        }
        if steps > SHORT_WALK {
            let mut passed = Some(start);
            while let Some(unmarked) = passed.filter(|_| passed != node) {
                passed = self.0.insert(unmarked, node).unwrap_or_else(|| parent(unmarked));
            }
        }
        node
    }

    /// Every one, from the nearest.
    pub fn all(&mut self, start: N, parent: impl Fn(N) -> Option<N>, is_marked: impl Fn(N) -> bool) -> Vec<N> {
        let first = self.first(start, &parent, &is_marked);
        std::iter::successors(first, |&found| self.first(parent(found)?, &parent, &is_marked)).collect()
    }
}
