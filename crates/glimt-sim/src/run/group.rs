//! One group's particles, and their step.

use glimt_kernel::Block;

use super::compiled::{Compiled, CompiledGroup};
use super::instance::Instance;
use super::pool::{Pool, Shard};
use super::requests::Sender;
use super::worker::Worker;
use crate::lower::layout::DEATHS;

/// The processor does not learn in time to fetch ahead along columns this short, so it is told to.
const SHORT_COLUMN: u32 = 512;

/// One instance's particles in one group.
#[derive(Clone, Debug, Default)]
pub(super) struct Population {
    /// From the oldest.
    pub pages: Vec<u32>,
    pub next_serial: u64,
    /// The id of the next particle from an emitter.
    pub next_id: u32,
    pub born: u64,
    pub dropped: u64,
}

impl Population {
    pub fn add_page(&mut self, pool: &mut Pool, owner: u32) -> u32 {
        let page = pool.take_page(owner, self.next_serial);
        self.pages.push(page);
        self.next_serial += 1;
        page
    }

    /// Frees its pages and starts afresh, keeping its own memory.
    pub fn clear(&mut self, pool: &mut Pool) {
        self.pages.drain(..).rev().for_each(|page| pool.give_back(page));
        *self = Self { pages: std::mem::take(&mut self.pages), ..Self::default() };
    }

    pub fn len(&self, pool: &Pool) -> usize {
        self.pages.iter().map(|&page| pool.len_of(page)).sum()
    }
}

pub(super) struct GroupState {
    pub pool: Pool,
    /// By instance row.
    pub populations: Vec<Population>,
    /// About how many particles it has in all instances.
    pub particles: usize,
}

impl GroupState {
    pub fn new(group: &CompiledGroup) -> Self {
        let pool = Pool::new(group.layout, group.sources.len(), group.list_widths.clone());
        Self { pool, populations: Vec::new(), particles: 0 }
    }
}

/// Steps the particles of a shard, and removes the dead while their page is still in the cache.
pub(super) fn step_shard(
    worker: &mut Worker,
    shard: &mut Shard,
    compiled: &Compiled,
    group: &CompiledGroup,
    (hoisted, instances): (&[u32], &[Instance]),
) {
    let (layout, outbox) = (&group.layout, &mut shard.outbox);
    let mut session = worker.machine.session(&group.step.code);
    let pages = shard.pages.iter_mut().zip(shard.words.chunks_exact_mut(layout.words()));
    let mut pages = pages.filter(|(page, _)| page.len > 0 && instances[page.owner as usize].is_due).peekable();
    while let Some((page, words)) = pages.next() {
        let next = pages.peek().filter(|(next, _)| next.len <= SHORT_COLUMN);
        let next = next.map_or((&[][..], 0), |(next, words)| (&**words, next.len as usize));
        let len = page.len as usize;
        outbox.lists[DEATHS].clear();
        let uniforms = &hoisted[compiled.hoisted(&group.step, page.owner)];
        session.run(uniforms, Block { next, ..Block::new(words, len) }, &mut outbox.lists);
        layout.remove(words, &mut page.len, outbox.lists[DEATHS].iter().map(|&lane| lane as usize));
        outbox.wrap(&group.list_widths, Sender { owner: page.owner, page_serial: page.serial, source: None }, len);
    }
}
