//! The items of one list, in order.

use std::sync::Arc;

use super::store::Role;
use crate::{Id, Rank};

/// A run is halved at this length, so that an edit to a long list moves little memory.
const LONGEST_RUN: usize = 1024;

#[derive(Debug)]
pub(crate) struct List {
    pub key: Arc<str>,
    /// That of its items, once it is known.
    pub role: Option<Arc<Role>>,
    /// None is empty.
    runs: Vec<Vec<Rank>>,
    len: usize,
}

impl List {
    pub fn new(key: Arc<str>) -> Self {
        Self { key, role: None, runs: Vec::with_capacity(1), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn ranks(&self) -> impl DoubleEndedIterator<Item = &Rank> + Clone {
        self.runs.iter().flatten()
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = Id> + Clone {
        self.ranks().map(Rank::item)
    }

    pub fn get(&self, index: usize) -> Option<&Rank> {
        if index < self.len / 2 {
            self.ranks().nth(index)
        } else {
            self.ranks().nth_back(self.len.checked_sub(index + 1)?)
        }
    }

    /// The run that a rank is or would be in, and how many there come before it.
    fn find(&self, rank: &Rank) -> (usize, usize) {
        let run = self.runs.partition_point(|run| run[0] <= *rank).saturating_sub(1);
        (run, self.runs.get(run).map_or(0, |run| run.partition_point(|other| other < rank)))
    }

    /// How many items come before each of some ranks, which must rise.
    pub fn counts_before<'a>(&'a self, ranks: impl Iterator<Item = &'a Rank>) -> impl Iterator<Item = usize> {
        let (mut passed, mut count) = (0, 0);
        ranks.map(move |rank| {
            let (run, within) = self.find(rank);
            count += self.runs[std::mem::replace(&mut passed, run)..run].iter().map(Vec::len).sum::<usize>();
            count + within
        })
    }

    /// The ranks on either side of one that it holds.
    pub fn neighbours(&self, rank: &Rank) -> [Option<&Rank>; 2] {
        let (run, within) = self.find(rank);
        let before = self.runs[..run].iter().flatten().chain(&self.runs[run][..within]).next_back();
        [before, self.runs[run..].iter().flatten().nth(within + 1)]
    }

    pub fn insert(&mut self, rank: Rank) {
        let (run, within) = self.find(&rank);
        if self.runs.is_empty() {
            self.runs.push(Vec::new());
        }
        self.runs[run].insert(within, rank);
        self.len += 1;
        if self.runs[run].len() == LONGEST_RUN {
            let second = self.runs[run].split_off(LONGEST_RUN / 2);
            self.runs[run].shrink_to_fit();
            self.runs.insert(run + 1, second);
        }
    }

    pub fn remove(&mut self, rank: &Rank) {
        let (run, within) = self.find(rank);
        self.runs[run].remove(within);
        self.len -= 1;
        if self.runs[run].is_empty() {
            self.runs.remove(run);
        }
    }
}
