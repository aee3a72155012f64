//! Finds the pairs that could touch within a step, from a ball round the path of each sphere.

use std::ops::Range;

use glam::Vec3;
use glimt_kernel::{Eight, Simd, Uint, with_simd};

use super::pairs::Pairs;
use super::{Memory, Spheres, kind_of, record};
use crate::cells::Cells;
use crate::columns::{Columns, View};
use crate::quad::{
    Floats, Places, STRETCH, Vectors, first_lanes, join, read, resize, splat_vector, split, to_rows, uints,
};
use crate::walk::Stack;
use crate::{Bounds, Records, SphereIndex, Team};

/// With a ball this many times as large as the small ones, cells that fit it would be crowded.
const MIXED: f32 = 2.2;

/// A sphere stops looking when it has this many pairs, which only happens deep inside others.
const MOST_PAIRS: usize = 24;

/// Or when it has tested this many runs of eight.
const MOST_TESTS: u32 = 64;

/// The most pairs that a sphere can end up with.
const ROOM: usize = MOST_PAIRS + 5 * 8;

/// Spheres that room is made for at once.
const TILE: usize = 128;

/// The five rows of cells that a sphere looks in.
#[derive(Clone, Copy, Default)]
struct Rows {
    first: [u32; 5],
    end: [u32; 5],
    /// The result of testing the first eight of each.
    bits: [u8; 8],
    /// Some row has more.
    is_long: bool,
}

impl Rows {
    #[inline(always)]
    fn list_rest<S: Simd>(&self, simd: S, (view, sphere): (View, usize), most: usize, list: &mut Places) {
        for (&first, &end) in self.first.iter().zip(&self.end) {
            let mut next = first + 8;
            while next < end.min(first + 8 * MOST_TESTS) && list.len < most {
                list.push(
                    simd,
                    next,
                    overlapping(view.eight(simd, next as usize), view.ball(simd, sphere))
                        & first_lanes::<8>(end - next),
                );
                next += 8;
            }
        }
    }
}

/// Makes `sphere` the first of some pairs.
#[inline(always)]
fn claim(firsts: &mut [u32], pairs: Range<usize>, sphere: usize) {
    firsts[pairs.start..][..16].fill(sphere as u32);
    if pairs.len() > 16 {
        firsts[pairs].fill(sphere as u32);
    }
}

#[derive(Debug, Default)]
pub(super) struct Broad {
    balls: Records,
    is_mixed: bool,
    cells: Cells,
    columns: Columns,
    /// The rest is for the octree.
    index: SphereIndex,
    /// The radius of the largest ball in each cell.
    largest: Vec<[f32; 8]>,
    /// A bit for the kind of each sorted ball, and for all those in each cell.
    kinds: Vec<u32>,
    kinds_in_cells: Vec<[u32; 8]>,
    /// By kind.
    meets: Vec<u32>,
    ranks: Vec<u32>,
    /// How far a sphere's path adds to its ball, in radii.
    pub mean_travel: f32,
    /// That of the largest ball that the cells suit.
    pub cell_radius: f32,
}

#[inline(always)]
fn overlapping<S: Simd>((centres, radii): (Vectors<S>, Floats<S>), (centre, radius): (Vectors<S>, Floats<S>)) -> u32 {
    let (offset, reach) = (centres - centre, radii + radius);
    offset.dot(offset).lt(reach * reach).0.bits()
}

impl Broad {
    pub fn build(&mut self, team: Team, Spheres { records, dt, kinds, .. }: Spheres, sag: f32, memory: &Memory) {
        let (len, sample) = (records.len(), records.sample(64));
        let count = sample.clone().count().max(1) as f32;
        // Paths are measured from the common motion, so that a falling cloud has small balls.
        let drift = sample.clone().map(|row| row[record::MOTION].vector()).sum::<Vec3>() / count;
        let travel =
            |row: &[crate::Quad]| row[record::MOTION].vector().distance(drift) * dt * 0.5 / row[0].0[3].max(1e-12);
        self.mean_travel = sample.map(travel).sum::<f32>() / count;

        self.balls.reset(len.next_multiple_of(8), 1);
        let largest = std::sync::atomic::AtomicU32::new(0);
        team.share(len, self.balls.rows_mut().chunks_mut(STRETCH).zip((0..).step_by(STRETCH)), |_, (balls, first)| {
            with_simd!(team.isa, simd => {
                for (balls, first) in balls.as_chunks_mut().0.iter_mut().zip((first..).step_by(8)) {
                    let (position, radius) = split(records.read(simd, first, record::PLACE));
                    let half_path = (split(records.read(simd, first, record::MOTION)).0 - splat_vector(simd, drift)) * (dt * 0.5);
                    let reach = radius + super::law::stray(radius, radius.constant(sag)) + half_path.length().min(radius * memory.travel_limit);
                    *balls = to_rows(join(position + half_path, reach.max(0.0)));
                }
            });
            let own = balls.iter().take(len - first).map(|ball| ball.0[3].to_bits()).max();
            largest.fetch_max(own.unwrap_or(0), std::sync::atomic::Ordering::Relaxed);
        });
        self.balls.reset(len, 1);

        let largest = f32::from_bits(largest.into_inner());
        let small = self.balls.sample(64).filter(|ball| ball[0].0[3] * MIXED < largest).count();
        // Cells cannot skip a crowd of spheres that pass through each other.
        self.is_mixed =
            small * 16 > len.min(64) || kinds.iter().any(|kind| kind.meets.count_ones() < kinds.len() as u32);
        self.cell_radius = 0.0;
        if !self.is_mixed {
            // Cells that stay as they were keep the order as it was, and so the cache warm.
            let still_fits = (largest..largest * 1.15).contains(&memory.cell_radius);
            self.cell_radius = if still_fits { memory.cell_radius } else { largest * 1.05 };
            self.cells.build(team, &self.balls, 2.0 * self.cell_radius, 1);
            return self.columns.fill(team, &self.balls, &self.cells.order);
        }
        self.index.build(team, &self.balls);
        let (tree, view) = (&self.index.tree, self.index.columns.view());
        let of_leaf = |leaf: Range<usize>| leaf.map(|place| view.get(place).1).fold(0.0, f32::max);
        tree.summarise(&mut self.largest, of_leaf, |cells| cells.iter().copied().fold(0.0, f32::max));
        resize(&mut self.kinds, len + 8);
        self.kinds
            .iter_mut()
            .zip(&tree.order)
            .for_each(|(bit, &index)| *bit = 1 << kind_of(records.row(index as usize)));
        let any = |bits: &[u32]| bits.iter().fold(0, |any, bit| any | bit);
        tree.summarise(&mut self.kinds_in_cells, |leaf| any(&self.kinds[leaf]), |cells| any(cells));
        self.meets.clear();
        self.meets.extend(kinds.iter().map(|kind| kind.meets));
        resize(&mut self.ranks, len);
        tree.order.iter().zip(0..).for_each(|(&index, rank)| self.ranks[index as usize] = rank);
    }

    pub fn ranks(&self) -> &[u32] {
        if self.is_mixed { &self.ranks } else { &self.cells.ranks }
    }

    pub fn order(&self) -> &[u32] {
        if self.is_mixed { &self.index.tree.order } else { &self.cells.order }
    }

    pub fn outline(&self, cells: &mut Vec<Bounds>) {
        if self.is_mixed { self.index.tree.outline(32, cells) } else { self.cells.outline(&self.balls, cells) }
    }

    /// Lists the pairs that belong to some spheres. Each pair belongs to one of its two.
    pub fn list(&self, team: Team, spheres: Range<usize>, pairs: &mut Pairs) {
        pairs.len = 0;
        for tile in spheres.clone().step_by(TILE).map(|first| first..spheres.end.min(first + TILE)) {
            // The first is more than a packed pile needs, so that settling allocates nothing.
            pairs.first.reserve((6 * spheres.len() + TILE * ROOM).saturating_sub(pairs.first.len()));
            pairs.second.reserve(pairs.first.capacity().saturating_sub(pairs.second.len()));
            pairs.make_room(TILE * ROOM);
            pairs.len = match self.is_mixed {
                true => with_simd!(team.isa, simd => self.list_in_tree(simd, tile, pairs)),
                false => with_simd!(team.isa, simd => self.list_in_cells(simd, tile, pairs)),
            };
        }
    }

    #[inline(always)]
    fn list_in_cells<S: Simd>(&self, simd: S, spheres: Range<usize>, pairs: &mut Pairs) -> usize {
        let (cells, view, mut list) = (&self.cells, self.columns.view(), Places::after(&mut pairs.second, pairs.len));
        let (offsets, len) = ([0, 1, 2, 3, 4].map(|row| cells.grid.offset(row)), cells.ranks.len() as u32);
        // As in a search for neighbours, testing and listing are loops of their own.
        let mut batch = [Rows::default(); 8];
        for first in spheres.clone().step_by(8) {
            let keys = cells.grid.keys(simd, view.eight(simd, first).0);
            for ((rows, key), sphere) in batch.iter_mut().zip(keys).zip(first..spheres.end) {
                let (ball, mut counts) = (view.ball(simd, sphere), 0);
                unrolled!(row in [0, 1, 2, 3, 4] {
                    let Range { mut start, mut end } = cells.three_cells(key, offsets[row]);
                    if row == 0 {
                        // In its own row it takes those after it. Where that wraps, it is the repeat that ends there.
                        end -= if (sphere as u32) < start { len } else { 0 };
                        start = sphere as u32 + 1;
                    }
                    (rows.first[row], rows.end[row], counts) = (start, end, counts | (end - start).saturating_sub(1));
                    rows.bits[row] = (overlapping(view.eight(simd, start as usize), ball) & first_lanes::<8>(end - start)) as u8;
                });
                rows.is_long = counts >= 8;
            }
            for (rows, sphere) in batch.iter().zip(first..spheres.end) {
                if rows.bits == [0; 8] && !rows.is_long {
                    continue;
                }
                let start = list.len;
                assert!(list.has_room(5 * 8));
                // SAFETY: checked above.
                unrolled!(row in [0, 1, 2, 3, 4] { unsafe { list.push_unchecked(simd, rows.first[row], rows.bits[row].into()) } });
                if rows.is_long {
                    rows.list_rest(simd, (view, sphere), start + MOST_PAIRS, &mut list);
                }
                claim(&mut pairs.first, start..list.len, sphere);
            }
        }
        list.len
    }

    /// A pair belongs to the smaller ball, so a large one does not have to look at the many beside it.
    #[inline(always)]
    fn list_in_tree<S: Simd>(&self, simd: S, spheres: Range<usize>, pairs: &mut Pairs) -> usize {
        let mut list = Places::after(&mut pairs.second, pairs.len);
        let (nodes, view, stack) = (&self.index.tree.nodes, self.index.columns.view(), &mut Stack::default());
        for sphere in spheres {
            let ((centre, radius), start, mut tests) = (view.get(sphere), list.len, 0);
            let bounds = [splat_vector(simd, centre - radius), splat_vector(simd, centre + radius)];
            let ball = view.ball(simd, sphere);
            let meets = self.meets[self.kinds[sphere].trailing_zeros() as usize];
            let is_met = inlined!(|kinds: &[u32; 8]| !(uints(simd, kinds) & meets).equals(0).0.bits());
            stack.walk(
                simd,
                nodes,
                #[inline(always)]
                |node| {
                    let may_be_larger = read(simd, &self.largest[node], 0).ge(radius);
                    (nodes[node].overlaps(simd, bounds) & may_be_larger).0.bits() & is_met(&self.kinds_in_cells[node])
                },
                #[inline(always)]
                |node, cell| {
                    let (first, count) = (nodes[node].first[cell], nodes[node].count[cell]);
                    let others = view.eight(simd, first as usize);
                    let places: Uint<Eight<S>> = uints(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + first;
                    let is_later = (places - sphere as u32).to_float().gt(0.0);
                    let is_larger = (others.1.gt(radius) | others.1.ge(radius) & is_later).0.bits();
                    let bits = overlapping(others, ball) & is_larger & first_lanes::<8>(count);
                    let bits =
                        bits & is_met(self.kinds[first as usize..].first_chunk().expect("there are eight to spare"));
                    list.push(simd, first, bits);
                    tests += 1;
                    list.len - start < MOST_PAIRS && tests < 4 * MOST_TESTS
                },
            );
            claim(&mut pairs.first, start..list.len, sphere);
        }
        list.len
    }
}
