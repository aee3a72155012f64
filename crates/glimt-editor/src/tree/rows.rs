//! Which item is in which row. It takes as long as there are open items, however many rows those have.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use glimt::doc::{Document, Id};

use crate::adding::is_in_tree;

/// Neighbours in one list, of which only the last can be open.
struct Run {
    first_row: usize,
    parent: Id,
    list: Arc<str>,
    indices: Range<usize>,
    depth: usize,
}

/// The first row is the top item.
pub struct Rows {
    top: Id,
    runs: Vec<Run>,
}

/// The lists of an item that the tree shows, in their order, with their lengths.
pub fn shown_lists(document: &Document, item: Id) -> Vec<(Arc<str>, usize)> {
    let is_shown =
        |list: &str| document.item_at(item, list, 0).and_then(|first| document.describe(first)).is_some_and(is_in_tree);
    let mut lists: Vec<_> =
        document.lists(item).filter(|list| is_shown(list.0)).map(|(list, len)| (list.clone(), len)).collect();
    lists.sort_by_key(|(list, _)| (&**list != "nodes", list.clone()));
    lists
}

impl Rows {
    pub fn new(document: &Document, top: Id, open: &HashSet<Id>) -> Self {
        let mut open_in = HashMap::<_, Vec<_>>::new();
        for (item, spot) in open.iter().filter_map(|&item| Some((item, document.spot(item)?))) {
            open_in.entry((spot.parent, spot.list)).or_default().push((spot.index, item));
        }
        let runs_of = |parent: Id, depth: usize| {
            let mut runs = Vec::new();
            for (list, len) in shown_lists(document, parent) {
                let (mut ends, mut start) = (open_in.get(&(parent, list.clone())).cloned().unwrap_or_default(), 0);
                ends.sort_unstable();
                for (end, inner) in ends.into_iter().map(|(index, item)| (index + 1, Some(item))).chain([(len, None)]) {
                    let indices = std::mem::replace(&mut start, end)..end;
                    runs.push((Run { first_row: 0, parent, list: list.clone(), indices, depth }, inner));
                }
            }
            runs.into_iter().rev().filter(|(run, _)| !run.indices.is_empty())
        };
        let (mut rows, mut waiting): (_, Vec<_>) = (Self { top, runs: Vec::new() }, runs_of(top, 1).collect());
        while let Some((run, inner)) = waiting.pop() {
            waiting.extend(inner.into_iter().flat_map(|inner| runs_of(inner, run.depth + 1)));
            rows.runs.push(Run { first_row: rows.len(), ..run });
        }
        rows
    }

    pub fn len(&self) -> usize {
        self.runs.last().map_or(1, |run| run.first_row + run.indices.len())
    }

    /// The item in a row, and its depth.
    pub fn get(&self, document: &Document, row: usize) -> Option<(Id, usize)> {
        let Some(run) = self.runs[..self.runs.partition_point(|run| run.first_row <= row)].last() else {
            return Some((self.top, 0));
        };
        let index = Some(run.indices.start + row - run.first_row).filter(|index| run.indices.contains(index))?;
        Some((document.item_at(run.parent, &run.list, index)?, run.depth))
    }

    pub fn row_of(&self, document: &Document, item: Id) -> Option<usize> {
        let Some(spot) = document.spot(item).filter(|_| item != self.top) else { return Some(0) };
        let run = self
            .runs
            .iter()
            .find(|run| (run.parent, &run.list) == (spot.parent, &spot.list) && run.indices.contains(&spot.index))?;
        Some(run.first_row + spot.index - run.indices.start)
    }
}
