//! Moves one instance's particles between pages and the records that spatial indices work on.

use glimt_kernel::{Block, LINE, Uniforms};
use glimt_spatial::{Records, resize};

use super::compiled::Compiled;
use super::group::GroupState;
use super::pool::{Page, Shard};
use super::worker::{Crew, Worker};
use crate::lower::meetings::Load;

/// Fewer particles than this fit the cache in any order.
const WORTH_SORTING: usize = 8192;

/// One instance's programs.
#[derive(Clone, Copy)]
pub(super) struct Programs<'a> {
    pub compiled: &'a Compiled,
    pub hoisted: &'a [u32],
    pub row: u32,
}

impl Programs<'_> {
    pub fn run(&self, machine: &mut glimt_kernel::Machine, program: usize, block: Block, lists: &mut [Vec<u32>]) {
        let program = &self.compiled.others[program];
        machine.run(
            &program.code,
            Uniforms::Shared(&self.hoisted[self.compiled.hoisted(program, self.row)]),
            block,
            lists,
        );
    }

    /// What a program gives that is the same for the whole instance.
    pub fn numbers<const N: usize>(&self, crew: &Crew, program: usize) -> [f32; N] {
        let Worker { machine, staging, .. } = &mut *crew.worker(0);
        self.run(machine, program, Block::new(staging, 1), &mut []);
        std::array::from_fn(|column| f32::from_bits(staging[column * LINE]))
    }

    pub fn count(&self, groups: &[GroupState], group: usize) -> usize {
        groups[group].populations[self.row as usize].len(&groups[group].pool)
    }

    /// Fills `records` from some groups, one after another. Rows of `row_len` words that the programs append stay in
    /// the workers' lists, with the index of their record in the first word.
    pub fn load<'a>(
        &self,
        crew: &Crew,
        groups: &[GroupState],
        (loads, row_len): (impl Iterator<Item = &'a Load> + Clone, usize),
        records: &mut Records,
    ) {
        let width = loads.clone().next().map_or(1, |load| load.width);
        records.reset(loads.clone().map(|load| self.count(groups, load.group)).sum(), width);
        let (mut rest, mut next) = (records.rows_mut(), 0);
        for &Load { group, program, .. } in loads {
            let GroupState { pool, populations, .. } = &groups[group];
            let tasks = populations[self.row as usize].pages.iter().map(|&page| {
                next += pool.len_of(page);
                let rows = rest.split_off_mut(..pool.len_of(page) * width).expect("all were counted");
                (pool.words_of(page), rows, next - pool.len_of(page))
            });
            crew.share(
                2 * self.count(groups, group),
                tasks,
                |Worker { machine, staging, list, .. }, (inputs, rows, first)| {
                    let listed = list[0].len();
                    self.run(machine, program, Block { inputs, ..Block::new(staging, rows.len() / width) }, list);
                    list[0][listed..].iter_mut().step_by(row_len).for_each(|lane| *lane += first as u32);
                    for quad in 0..width {
                        let columns = [0, 1, 2, 3].map(|word| &staging[(4 * quad + word) * pool.layout.stride..]);
                        Records::interleave(crew.team(), (rows, width), quad, columns);
                    }
                },
            );
        }
    }
}

impl GroupState {
    /// Calls `work` on each of an instance's pages, with the indices of its particles among all of the instance's.
    fn each_page(&mut self, crew: &Crew, row: u32, work: impl Fn(std::ops::Range<usize>, &mut [u32]) + Sync) {
        let (pages, pool, mut count) = (&self.populations[row as usize].pages, &mut self.pool, 0);
        for &page in pages {
            let page = pool.page_mut(page).0;
            (page.first, count) = (count, count + page.len);
        }
        let visit = |page: &Page, words: &mut [u32]| work(page.first as usize..(page.first + page.len) as usize, words);
        if crew.team().jobs_for(2 * count as usize) == 1 {
            return pages.iter().for_each(|&page| {
                let (page, words) = pool.page_mut(page);
                visit(page, words);
            });
        }
        let size = pool.layout.words();
        crew.share(2 * count as usize, pool.shards_mut().iter_mut(), |_, Shard { words, pages, .. }| {
            let own =
                pages.iter().zip(words.chunks_exact_mut(size)).filter(|(page, _)| page.owner == row && page.len > 0);
            own.for_each(|(page, words)| visit(page, words));
        });
    }

    /// Writes the words of each particle's results to these columns. `places` says which row is whose.
    pub fn store(&mut self, crew: &Crew, row: u32, (results, places): (&Records, &[u32]), columns: &[usize]) {
        let stride = self.pool.layout.stride;
        self.each_page(crew, row, |particles, words| {
            for (quad, columns) in columns.chunks(4).enumerate() {
                let mut outputs: [&mut [u32]; 4] = Default::default();
                for (index, words) in words.chunks_exact_mut(stride).enumerate() {
                    if let Some(word) = columns.iter().position(|&column| column == index) {
                        outputs[word] = words;
                    }
                }
                results.spread(crew.team(), &places[particles.clone()], quad, outputs);
            }
        });
    }

    /// Puts an instance's particles in the order of their `ranks` if they are far from it, so that the moves to and
    /// from a spatial index stay in the cache.
    pub fn follow_order(&mut self, crew: &Crew, row: u32, ranks: &[u32], [order, column]: &mut [Vec<u32>; 2]) {
        let is_leap = |pair: &[u32]| pair[0].abs_diff(pair[1]) as usize > WORTH_SORTING / 4;
        if ranks.len() < WORTH_SORTING
            || ranks.chunks_exact(2).step_by(32).filter(|pair| is_leap(pair)).count() < ranks.len() / 128
        {
            return;
        }
        order.clear();
        resize(order, ranks.iter().max().map_or(0, |&most| most as usize + 1));
        ranks.iter().zip(1..).for_each(|(&rank, index)| order[rank as usize] = index);
        order.retain(|&index| index > 0);
        resize(column, ranks.len() + 1);
        for start in (0..self.pool.layout.words()).step_by(self.pool.layout.stride) {
            let mut rest = &mut column[1..];
            for &page in &self.populations[row as usize].pages {
                let to = rest.split_off_mut(..self.pool.len_of(page)).expect("each has a rank");
                to.copy_from_slice(&self.pool.words_of(page)[start..][..to.len()]);
            }
            self.each_page(crew, row, |particles, words| {
                words[start..]
                    .iter_mut()
                    .zip(&order[particles])
                    .for_each(|(word, &index)| *word = column[index as usize]);
            });
        }
    }
}
