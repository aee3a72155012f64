//! Carries out the births that have been admitted.

use glimt_kernel::{Block, LINE, Uniforms};

use super::compiled::{Compiled, CompiledGroup, Source};
use super::pool::{PAGE_LEN, STAGING_STRIDE, Shard};
use super::requests::{Queue, Sender};
use super::worker::Worker;
use crate::lower::layout::{DEATHS, request};

/// Shorter runs share a block with those of other instances. Longer ones repay a block of their own.
const SHORT_RUN: u32 = 32;

/// Births from one source into one page.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub source: u32,
    /// The page's place in its shard.
    pub page: u32,
    pub len: u32,
    /// Where its first request is in the source's queue, and how many of that one's births are in earlier runs.
    pub word: usize,
    pub skip: u32,
    pub seed: u32,
}

/// What births read.
pub(super) struct Nursery<'a> {
    pub compiled: &'a Compiled,
    pub group: &'a CompiledGroup,
    pub queues: &'a [Queue],
    pub hoisted: &'a [u32],
}

impl Nursery<'_> {
    /// Carries out the runs that are planned into a shard.
    pub fn deliver(&self, worker: &mut Worker, shard: &mut Shard) {
        let mut runs = std::mem::take(&mut shard.runs);
        runs.sort_unstable_by_key(|run| (run.source, run.len >= SHORT_RUN, run.page));
        let mut rest = &runs[..];
        while let [first, ..] = rest {
            let mut lanes = 0;
            let fits = |run: &&Run| {
                lanes += run.len as usize;
                run.source == first.source && run.len < SHORT_RUN && lanes <= PAGE_LEN
            };
            let batch;
            (batch, rest) = rest.split_at(rest.iter().take_while(fits).count().max(1));
            self.batch(worker, shard, batch);
        }
        runs.clear();
        shard.runs = runs;
    }

    fn batch(&self, worker: &mut Worker, shard: &mut Shard, runs: &[Run]) {
        let source = &self.group.sources[runs[0].source as usize];
        let hoisted = |run: &Run| self.compiled.hoisted(&source.program, shard.pages[run.page as usize].owner);
        let (inputs, rows) = worker.inputs.split_at_mut((request::SEED + 1) * STAGING_STRIDE);
        let shared = &self.hoisted[hoisted(&runs[0])];
        let alike = runs[1..].iter().all(|run| self.hoisted[hoisted(run)] == *shared);
        let mut len = 0;
        for run in runs {
            self.write_requests(source, run, &mut inputs[len..]);
            fill(&mut inputs[request::SEED * STAGING_STRIDE + len..], run.len as usize, run.seed);
            if !alike {
                fill(&mut rows[len..], run.len as usize, hoisted(run).start as u32);
            }
            len += run.len as usize;
        }
        let uniforms = if alike { Uniforms::Shared(shared) } else { Uniforms::Mixed { table: self.hoisted, rows } };
        let outbox = &mut shard.outbox;
        outbox.lists[DEATHS].clear();
        worker.machine.run(
            &source.program.code,
            uniforms,
            Block { inputs, ..Block::new(&mut worker.staging, len) },
            &mut outbox.lists,
        );

        let layout = &self.group.layout;
        let (mut start, mut deaths_seen) = (0, 0);
        for run in runs {
            let (page, count) = (&mut shard.pages[run.page as usize], run.len as usize);
            let words = &mut shard.words[run.page as usize * layout.words()..][..layout.words()];
            let first = page.len as usize;
            layout.append(words, &mut page.len, (&worker.staging, STAGING_STRIDE), start, count);
            let dead = &outbox.lists[DEATHS][deaths_seen..];
            let dead = &dead[..dead.partition_point(|&lane| (lane as usize) < start + count)];
            layout.remove(words, &mut page.len, dead.iter().map(|&lane| first + lane as usize - start));
            (start, deaths_seen) = (start + count, deaths_seen + dead.len());
            let sender = Sender { owner: page.owner, page_serial: page.serial, source: Some(run.source) };
            outbox.wrap(&self.group.list_widths, sender, start);
        }
    }

    /// Gives each birth of a run the fields of its request, in columns that start at `inputs`.
    #[inline]
    fn write_requests(&self, source: &Source, run: &Run, inputs: &mut [u32]) {
        let mut requests = self.queues[source.queue].words[run.word..].chunks_exact(source.width);
        let (mut lane, mut skip) = (0, run.skip);
        while lane < run.len as usize {
            let row = requests.next().expect("a run is planned from requests that exist");
            let count = ((row[request::COUNT] - skip) as usize).min(run.len as usize - lane);
            let indices = inputs[request::INDEX * STAGING_STRIDE + lane..][..count.next_multiple_of(4)].iter_mut();
            indices.zip(skip..).for_each(|(word, index)| *word = index);
            for &field in &source.fields {
                fill(&mut inputs[field * STAGING_STRIDE + lane..], count, row[field]);
            }
            (lane, skip) = (lane + count, 0);
        }
    }
}

/// Fills at least `count` words, and less than a line more.
#[inline(always)]
fn fill(column: &mut [u32], count: usize, word: u32) {
    match count {
        ..=4 => column[..4].fill(word),
        _ => column[..count.next_multiple_of(LINE)].as_chunks_mut().0.fill([word; LINE]),
    }
}
