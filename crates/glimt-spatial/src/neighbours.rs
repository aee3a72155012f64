//! Sums of any function over each particle's neighbours.
//!
//! The neighbours of a few particles are listed, each particle's padded to a multiple of eight. Their words are
//! gathered into columns with a pair in each lane, the caller's function runs over those as over any block, and
//! its results are added up.

use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glimt_kernel::{Eight, LINE, Words, with_simd};

use crate::cells::Cells;
use crate::coarse::CoarsePoints;
use crate::quad::{Floats, gather, grow, masked, splat_vector, split, transpose};
use crate::search::{List, Search, TILE};
use crate::{Bounds, PerJob, Quad, Records, Team};

/// The most pairs in a [`PairBlock`].
const BLOCK: usize = 512;

/// Words between the columns of a [`PairBlock`].
pub const PAIR_STRIDE: usize = BLOCK + LINE;

/// Particles in a thread's task.
const TASK: usize = 16 * TILE;

/// Which particles count as neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Neighbourhood {
    /// Those at up to this distance.
    pub radius: f32,
    /// With more than this many in the cells round a particle, an even sample stands for them all.
    pub crowd: u32,
}

/// Where the function of a pair wants its inputs, as the numbers of columns.
#[derive(Clone, Debug, Default)]
pub struct PairLayout {
    /// For each word of the neighbour's first few quads. Its position arrives as the offset from the particle.
    pub other: Vec<[usize; 4]>,
    /// Words of the particle's own row, and their columns.
    pub own: Vec<(usize, usize)>,
    /// For the square of the distance.
    pub distance_squared: usize,
    /// How many input columns there are.
    pub inputs: usize,
    /// How many results.
    pub sums: usize,
}

/// Some pairs, as columns that are [`PAIR_STRIDE`] apart.
pub struct PairBlock<'a> {
    /// See [`PairLayout`].
    pub inputs: &'a [u32],
    /// What is to be summed.
    pub terms: &'a mut [u32],
    /// How many pairs.
    pub len: usize,
}

/// One thread's memory.
#[derive(Debug, Default)]
pub struct PairScratch {
    list: List,
    inputs: Words,
    terms: Words,
    /// Two halves of each quad of sums, for each particle of the tile.
    halves: Vec<[f32; 8]>,
}

/// Points that are sorted for sums over neighbours.
#[derive(Debug, Default)]
pub struct Neighbours {
    cells: Cells,
    /// The row after the last is infinitely far away.
    sorted: Records,
    coarse: CoarsePoints,
    scratch: PerJob<PairScratch>,
}

/// One call of [`Neighbours::sum`].
struct Job<'a> {
    search: Search<'a>,
    sources: &'a Records,
    layout: &'a PairLayout,
}

/// Works out the terms of a block of pairs, in the job with that number.
type Terms<'a> = dyn Fn(usize, PairBlock) + Sync + 'a;

impl Neighbours {
    /// Sorts the particles that are to be found within `radius`.
    pub fn build(&mut self, team: Team, sources: &Records, radius: f32) {
        self.cells.build(team, sources, radius, 8);
        self.sorted.permute(team, sources, &self.cells.order);
        self.sorted.set_spare(Quad([f32::INFINITY; 4]));
        self.coarse.fill(team, &self.sorted, radius);
    }

    /// The place of each source in the sorted order.
    pub fn ranks(&self) -> &[u32] {
        &self.cells.ranks
    }

    /// Adds the cells that hold any source.
    pub fn outline(&self, cells: &mut Vec<Bounds>) {
        self.cells.outline(&self.sorted, cells);
    }

    /// Gives `sums` a row for each of `targets`, or else for each source in the sorted order. `terms` is told the
    /// number of its job. The radius is the one that the sources were sorted for.
    pub fn sum(
        &mut self,
        team: Team,
        (targets, near): (Option<&Records>, Neighbourhood),
        (layout, terms): (&PairLayout, &Terms),
        sums: &mut Records,
    ) {
        assert!((1..=self.sorted.width()).contains(&layout.other.len()), "the sources lack words that are asked for");
        let (len, width) = (targets.map_or(self.ranks().len(), Records::len), layout.sums.div_ceil(4).max(1));
        sums.reset(len, width);
        for scratch in self.scratch.prepare(team.threads) {
            scratch.list.make_room(near);
            grow(&mut scratch.halves, TILE * width);
            scratch.inputs.ensure(layout.inputs * PAIR_STRIDE);
            scratch.terms.ensure(4 * width * PAIR_STRIDE);
        }
        let (sources, among_own) = (&self.sorted, targets.is_none());
        let search =
            Search { cells: &self.cells, coarse: &self.coarse, targets: targets.unwrap_or(sources), among_own, near };
        let job = Job { search, sources, layout };
        let tasks = sums.rows_mut().chunks_mut(TASK * width).zip((0..).step_by(TASK));
        team.share(20 * len, tasks, |number, (sums, first)| {
            let scratch = &mut *self.scratch.of(number);
            for (sums, first) in sums.chunks_mut(TILE * width).zip((first..).step_by(TILE)) {
                job.tile(team, scratch, first..first + sums.len() / width, &|block| terms(number, block), sums);
            }
        });
    }
}

impl Neighbours {
    /// Lists the sources that may be within `radius` of those at some places of the sorted order. `visit` gets owners, the place that those
    /// count from, and eight places for each owner, and says whether to go on. A few are too far away, and the place after the last stands for none.
    pub(crate) fn candidates(
        &self,
        team: Team,
        radius: f32,
        places: Range<usize>,
        mut visit: impl FnMut(&[u8], usize, &[[u32; 8]]) -> bool,
    ) {
        let (len, all) = (self.ranks().len() as u32, self.cells.order.len() as u32);
        let (near, mut list) = (Neighbourhood { radius, crowd: all }, List::default());
        let search = Search { cells: &self.cells, coarse: &self.coarse, targets: &self.sorted, among_own: true, near };
        list.make_room(near);
        for first in places.clone().step_by(TILE) {
            let (tile, mut next) = (first..places.end.min(first + TILE), first);
            while next < tile.end {
                let goes_on = with_simd!(team.isa, simd => {
                    let listed = search.list(simd, &mut list, tile.clone(), &mut next);
                    // The first few points come again after the last.
                    let others = &mut list.others[..listed];
                    others.iter_mut().for_each(|place| *place = if *place == all { len } else { (*place).min(place.wrapping_sub(len)) });
                    visit(&list.owners[..listed / 8], first, others.as_chunks().0)
                });
                if !goes_on {
                    return;
                }
            }
        }
        assert!(list.weights.is_empty(), "no crowd is larger than all");
    }

    /// The sources in their sorted order, and the index of each.
    pub(crate) fn sorted(&self) -> (&[Quad], &[u32]) {
        (&self.sorted.rows_from(0)[..self.ranks().len()], &self.cells.order[..self.ranks().len()])
    }
}

impl Job<'_> {
    fn tile(
        &self,
        team: Team,
        scratch: &mut PairScratch,
        tile: Range<usize>,
        terms: &dyn Fn(PairBlock),
        sums: &mut [Quad],
    ) {
        let (width, mut next) = (sums.len() / tile.len(), tile.start);
        scratch.halves[..sums.len()].fill([0.0; 8]);
        while next < tile.end {
            let len = with_simd!(team.isa, simd => self.search.list(simd, &mut scratch.list, tile.clone(), &mut next));
            for first in (0..len).step_by(BLOCK) {
                let pairs = first..len.min(first + BLOCK);
                // A width that is known when this is compiled saves a multiplication for each pair.
                match self.sources.width() {
                    1 => with_simd!(team.isa, simd => self.gather(simd, scratch, (tile.start, 1), pairs.clone())),
                    2 => with_simd!(team.isa, simd => self.gather(simd, scratch, (tile.start, 2), pairs.clone())),
                    any => with_simd!(team.isa, simd => self.gather(simd, scratch, (tile.start, any), pairs.clone())),
                }
                terms(PairBlock { inputs: &scratch.inputs, terms: &mut scratch.terms, len: pairs.len() });
                with_simd!(team.isa, simd => self.add_up(simd, scratch, width, pairs.clone()));
            }
        }
        for (sum, halves) in sums.iter_mut().zip(&scratch.halves) {
            *sum = Quad(std::array::from_fn(|word| halves[word] + halves[word + 4]));
        }
        for (owner, weight) in scratch.list.weights.drain(..) {
            sums[owner * width..][..width].iter_mut().for_each(|sum| sum.0 = sum.0.map(|word| word * weight));
        }
    }

    /// Fills the input columns for some of the listed pairs.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        scratch: &mut PairScratch,
        (tile, source_width): (usize, usize),
        pairs: Range<usize>,
    ) {
        let sources = (self.sources.rows_from(0), source_width);
        let (inputs, width) = (&mut scratch.inputs[..], self.search.targets.width());
        let (others, owners) =
            (scratch.list.others[pairs.clone()].as_chunks().0, &scratch.list.owners[pairs.start / 8..pairs.end / 8]);
        let own = self.search.targets.rows_from(tile);
        for (quad, &columns) in self.layout.other.iter().enumerate() {
            let start = inlined!(|column: usize| {
                assert!(column * PAIR_STRIDE + pairs.len() <= inputs.len());
                column * PAIR_STRIDE
            });
            let [a, b, c, d] = [start(columns[0]), start(columns[1]), start(columns[2]), start(columns[3])];
            let squares = start(self.layout.distance_squared);
            let inputs = inputs.as_mut_ptr();
            // SAFETY: checked above.
            let put = inlined!(|column: usize, vector: usize, word: Floats<S>| unsafe {
                word.0.store(inputs.add(column + 8 * vector))
            });
            for (vector, (others, &owner)) in others.iter().zip(owners).enumerate() {
                // SAFETY: listed places are at most the length, and `sum` has checked the width.
                let (mut first, last) = split(unsafe { gather(simd, sources, others, quad) });
                if quad == 0 {
                    first = first - splat_vector(simd, own[usize::from(owner) * width].vector());
                    put(squares, vector, first.dot(first));
                }
                put(a, vector, first.x);
                put(b, vector, first.y);
                put(c, vector, first.z);
                put(d, vector, last);
            }
        }
        let own: &[f32] = bytemuck::cast_slice(own);
        for &(word, column) in &self.layout.own {
            for (lanes, &owner) in inputs[column * PAIR_STRIDE..].as_chunks_mut::<8>().0.iter_mut().zip(owners) {
                *lanes = [own[usize::from(owner) * 4 * width + word].to_bits(); 8];
            }
        }
    }

    #[inline(always)]
    fn add_up<S: Simd>(&self, simd: S, scratch: &mut PairScratch, width: usize, pairs: Range<usize>) {
        let (owners, radius_squared) =
            (&scratch.list.owners[pairs.start / 8..pairs.end / 8], self.search.near.radius * self.search.near.radius);
        let squares: &[f32] =
            bytemuck::cast_slice(&scratch.inputs[self.layout.distance_squared * PAIR_STRIDE..][..BLOCK]);
        let terms: &[f32] = bytemuck::cast_slice(&scratch.terms);
        for (quad, columns) in terms.as_chunks::<{ 4 * PAIR_STRIDE }>().0.iter().take(width).enumerate() {
            for vector in 0..owners.len().min(BLOCK / 8) {
                let (real, owner) = (Eight::read(simd, &squares[8 * vector..]).le(radius_squared), owners[vector]);
                let term = inlined!(|column: usize| masked(
                    real,
                    Eight::read(simd, &columns[column * PAIR_STRIDE + vector * 8..])
                )
                .0
                .float());
                let [a, b, c, d] = transpose([term(0), term(1), term(2), term(3)]);
                let halves = &mut scratch.halves[usize::from(owner) * width + quad];
                (f32x8::load_array_ref(simd, halves) + ((a + b) + (c + d))).store_array(halves);
            }
        }
    }
}
