//! Requests for births, on their way from the particles that ask to the group that serves them.

use std::ops::Range;

use super::pool::Pool;
use crate::lower::layout::DEATHS;

/// Consecutive requests of one instance in one list of an outbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Parcel {
    list: usize,
    pub from: Sender,
    shard: usize,
    start: usize,
    end: usize,
}

/// Orders parcels by what they hold, never by which thread or shard made them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sender {
    pub owner: u32,
    pub page_serial: u64,
    /// The source that the particles were just born from, if they were.
    pub source: Option<u32>,
}

/// What the programs that ran on one shard have appended.
pub(super) struct Outbox {
    pub lists: Vec<Vec<u32>>,
    /// How much of each list is in parcels.
    wrapped: Vec<usize>,
    parcels: Vec<Parcel>,
}

impl Outbox {
    /// With room for every particle to ask both in its step and in its birth. Memory that is never
    /// written costs only address space.
    pub fn new(widths: &[usize], pages: usize, page_len: usize, sources: usize) -> Self {
        let rows = |list| if list == DEATHS { pages * page_len } else { 2 * pages * page_len };
        Self {
            lists: widths.iter().enumerate().map(|(list, width)| Vec::with_capacity(rows(list) * width)).collect(),
            wrapped: vec![0; widths.len()],
            parcels: Vec::with_capacity((widths.len() - 1) * pages * (1 + sources)),
        }
    }

    /// Marks the new requests of the lanes below `lanes` as coming from one sender.
    #[inline]
    pub fn wrap(&mut self, widths: &[usize], from: Sender, lanes: usize) {
        for (list, &width) in widths.iter().enumerate().skip(DEATHS + 1) {
            let start = self.wrapped[list];
            let rows =
                self.lists[list][start..].chunks_exact(width).take_while(|row| (row[0] as usize) < lanes).count();
            if rows > 0 {
                self.wrapped[list] += rows * width;
                self.parcels.push(Parcel { list, from, shard: 0, start, end: self.wrapped[list] });
            }
        }
    }
}

/// The requests that one source has yet to serve.
#[derive(Default)]
pub(super) struct Queue {
    pub words: Vec<u32>,
    /// Each instance's words, in ascending order of its row.
    spans: Vec<(u32, Range<usize>)>,
}

impl Queue {
    pub fn reserve(&mut self, words: usize, instances: usize) {
        self.words.reserve(words.saturating_sub(self.words.len()));
        self.spans.reserve(instances.saturating_sub(self.spans.len()));
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.spans.clear();
    }

    /// The words of an instance's requests.
    #[inline]
    pub fn span(&self, owner: u32) -> Range<usize> {
        self.spans.binary_search_by_key(&owner, |span| span.0).map_or(0..0, |index| self.spans[index].1.clone())
    }

    /// Each instance's row and words.
    pub fn parts(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.spans.iter().map(|(owner, span)| (*owner, &self.words[span.clone()]))
    }

    /// Drops the requests of every instance that does not still wait to be served.
    pub fn retain(&mut self, waits: impl Fn(u32) -> bool) {
        self.spans.retain(|span| waits(span.0));
        self.spans.sort_unstable_by_key(|span| span.1.start);
        let mut end = 0;
        for (_, span) in &mut self.spans {
            self.words.copy_within(span.clone(), end);
            *span = end..end + span.len();
            end = span.end;
        }
        self.words.truncate(end);
        self.spans.sort_unstable_by_key(|span| span.0);
    }

    /// All the requests of one instance must come in a row.
    pub fn push(&mut self, owner: u32, rows: &[u32]) {
        if rows.is_empty() {
            return;
        }
        let start = self.words.len();
        self.words.extend_from_slice(rows);
        match self.spans.binary_search_by_key(&owner, |span| span.0) {
            Ok(index) => self.spans[index].1.end = self.words.len(),
            Err(index) => self.spans.insert(index, (owner, start..self.words.len())),
        }
    }
}

/// Moves the requests in a pool's outboxes to the queue that each list `feeds`. `parcels` is scratch memory.
pub(super) fn deliver(pool: &mut Pool, feeds: &[usize], queues: &mut [Queue], parcels: &mut Vec<Parcel>) {
    let shards = pool.shards_mut();
    parcels.clear();
    for (index, shard) in shards.iter_mut().enumerate() {
        parcels.extend(shard.outbox.parcels.drain(..).map(|parcel| Parcel { shard: index, ..parcel }));
    }
    parcels.sort_unstable();
    for &Parcel { list, from, shard, start, end } in parcels.iter() {
        queues[feeds[list - DEATHS - 1]].push(from.owner, &shards[shard].outbox.lists[list][start..end]);
    }
    for outbox in shards.iter_mut().map(|shard| &mut shard.outbox) {
        outbox.lists.iter_mut().for_each(Vec::clear);
        outbox.wrapped.fill(0);
    }
}
