//! Mutual gravity, by Barnes and Hut's tree with quadrupoles, and one walk for each group of nearby particles.
//!
//! A cell stands for its particles where its error is small beside the pull that the group feels in all, as in
//! Springel's GADGET-2. So near, light cells are taken whole, and far, heavy ones are opened.

use std::ops::Range;

use glimt_kernel::{Lanes, Simd, Vec3, with_simd};

use crate::columns::Columns;
use crate::multipole::{Moments, Spread, pull, pull_of_cloud};
use crate::octree::{NOTHING, Octree, union};
use crate::quad::{
    Floats, Places, Vectors, first_lanes, grow, masked, read, read_vector, resize, set_bits, splat, splat_vector,
    total, uints,
};
use crate::walk::{Stack, gap_squared};
use crate::{Bounds, PerJob, Quad, Records, Team};

/// The most particles that share a walk.
const GROUP: u32 = 48;

/// Up to this many particles are summed exactly, which is no slower.
pub(crate) const FEW: usize = 256;

/// The bound on one cell's relative error, over the square of the accuracy. Fitted to spheres, discs and clumps.
pub(crate) const BOUND_PER_CELL: f32 = 15_000.0;

/// Where pulls cancel, errors are measured against this share of their sizes.
pub(crate) const LEAST_NET_SHARE: f32 = 0.1;

/// How gravity is summed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GravitySettings {
    /// The pull fades within about this distance, as for Plummer's spheres.
    pub softening: f32,
    /// The median relative error of an acceleration is about this or less. With 0 every pair is summed.
    pub accuracy: f32,
}

/// What a walk needs of a node's cells.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Masses {
    centre: [[f32; 8]; 3],
    mass: [f32; 8],
    /// No mass is farther from the centre.
    size: [f32; 8],
    /// The root of the inertia times the size. Taking a cell whole errs by about its square over
    /// distance^3 (distance - size)^2, after Salmon and Warren.
    roughness: [f32; 8],
}

/// Sums gravity.
#[derive(Debug, Default)]
pub struct Gravity {
    tree: Octree,
    columns: Columns,
    ranks: Vec<u32>,
    moments: Vec<[Moments; 8]>,
    masses: Vec<Masses>,
    /// The sorted particles, then eight cells for each node.
    sources: Vec<Quad>,
    /// Of those cells.
    spreads: Vec<Spread>,
    groups: Vec<Range<usize>>,
    /// The points and the clouds that act on one group.
    lists: PerJob<[Vec<u32>; 2]>,
}

impl Gravity {
    /// Sorts particles whose fourth word is their mass, which is not negative.
    pub fn build(&mut self, team: Team, bodies: &Records) {
        let len = bodies.len();
        self.tree.sort(len, &|index| bodies.row(index)[0].vector());
        self.columns.fill(team, bodies, &self.tree.order);
        resize(&mut self.ranks, len);
        self.tree.order.iter().zip(0..).for_each(|(&index, rank)| self.ranks[index as usize] = rank);
        let view = self.columns.view();
        self.tree.fit(|place| [view.get(place).0; 2]);

        let particle = |place| Moments::point(view.get(place).0.into(), view.get(place).1.into());
        self.tree.summarise(
            &mut self.moments,
            |leaf| Moments::of(leaf.map(particle)),
            |cells| Moments::of(cells.iter().copied()),
        );
        resize(&mut self.sources, len + 8 * self.moments.len());
        resize(&mut self.spreads, 8 * self.moments.len());
        resize(&mut self.masses, self.moments.len());
        self.sources
            .iter_mut()
            .zip(0..len)
            .for_each(|(source, place)| *source = Quad::new(view.get(place).0, view.get(place).1));
        for (index, source) in self.sources[len..].iter_mut().enumerate() {
            let (node, cell) = (index / 8, index % 8);
            let (moments, masses) = (self.moments[node][cell], &mut self.masses[node]);
            let (mass, centre, inertia) = (moments.mass, moments.centre, moments.inertia());
            let ([low, high], centre) = (self.tree.nodes[node].bounds(cell), centre.as_vec3());
            (*source, self.spreads[index]) = (Quad::new(centre, mass as f32), moments.spread());
            (0..3).for_each(|axis| masses.centre[axis][cell] = centre[axis]);
            masses.size[cell] = (centre - low).max(high - centre).length().min(moments.reach as f32);
            (masses.mass[cell], masses.roughness[cell]) =
                (mass as f32, (inertia * f64::from(masses.size[cell])).sqrt() as f32);
        }
        self.groups.clear();
        self.groups.reserve(len / 8);
        self.add_groups(0);
    }

    /// Neighbouring cells join while they fit a group.
    fn add_groups(&mut self, index: usize) {
        let (node, mut may_join) = (self.tree.nodes[index], false);
        for cell in (0..8).filter(|&cell| node.count[cell] > 0) {
            match self.groups.last_mut() {
                _ if node.count[cell] > GROUP => self.add_groups(node.child[cell] as usize),
                Some(last) if may_join && last.len() as u32 + node.count[cell] <= GROUP => {
                    last.end = node.items(cell).end
                }
                _ => self.groups.push(node.items(cell)),
            }
            may_join = node.count[cell] <= GROUP;
        }
    }

    /// The place of each particle in the sorted order.
    pub fn ranks(&self) -> &[u32] {
        &self.ranks
    }

    /// Adds the cells whose particles share a walk.
    pub fn outline(&self, cells: &mut Vec<Bounds>) {
        self.tree.outline(GROUP, cells);
    }

    /// Gives `accelerations` a quad for each particle in the sorted order, with a gravitational constant of 1.
    pub fn accelerate(&mut self, team: Team, settings: GravitySettings, accelerations: &mut Records) {
        accelerations.reset(self.ranks.len(), 1);
        self.lists.prepare(team.threads).flatten().for_each(|list| grow(list, self.sources.len() + 8));
        let accuracy = if self.ranks.len() > FEW { settings.accuracy } else { 0.0 };
        // Some softening is what makes a particle's pull on itself 0.
        let softening_squared = (settings.softening * settings.softening).max(1e-12);
        let mut rest = accelerations.rows_mut();
        let tasks = self.groups.chunks(16).map(|groups| {
            (groups, rest.split_off_mut(..groups.iter().map(Range::len).sum()).expect("the groups cover the particles"))
        });
        team.share(100 * self.ranks.len(), tasks, |job, (groups, results)| {
            let (lists, stack) = (&mut *self.lists.of(job), &mut Stack::default());
            for group in groups {
                let walk = Walk { gravity: self, group: group.clone(), softening_squared };
                let lens = with_simd!(team.isa, simd => walk.list_sources(simd, stack, accuracy, lists));
                let lists = [0, 1].map(|kind| &lists[kind][..lens[kind]]);
                with_simd!(team.isa, simd => walk.sum(simd, lists, &mut results[group.start - groups[0].start..]));
            }
        });
    }
}

struct Walk<'a> {
    gravity: &'a Gravity,
    group: Range<usize>,
    softening_squared: f32,
}

impl Walk<'_> {
    /// Roughly how hard the rest pull on the group, from the largest cells that are clear of it.
    #[inline(always)]
    fn estimate_pull<S: Simd>(&self, simd: S, stack: &mut Stack, [low, high]: Bounds) -> f32 {
        let (Gravity { tree, masses, .. }, zero) = (self.gravity, splat(simd, 0.0));
        let middle = splat_vector(simd, (low + high) * 0.5);
        let blur = splat(simd, (high - low).length_squared() * 0.25 + self.softening_squared);
        let (mut net, mut sizes) = (Vectors::splat(zero), zero);
        let open = inlined!(|index: usize| {
            let (node, masses) = (&tree.nodes[index], &masses[index]);
            let offset = read_vector(simd, &masses.centre) - middle;
            let whole = (offset.dot(offset) + blur).sqrt().ge(read(simd, &masses.size, 0));
            let from_group = (uints(simd, &node.first) - self.group.start as u32).to_float();
            let is_own = from_group.ge(0.0) & from_group.lt(self.group.len() as f32);
            let pull = pull(offset, masked(whole & !is_own, read(simd, &masses.mass, 0)), blur);
            (net, sizes) = (net + pull, sizes + pull.length());
            !whole.0.bits()
        });
        stack.walk(simd, &tree.nodes, open, |_, _| true);
        glam::Vec3::new(total(net.x), total(net.y), total(net.z)).length().max(total(sizes) * LEAST_NET_SHARE)
    }

    /// Lists the points and the clouds that act on the group, and returns how many there are.
    #[inline(always)]
    fn list_sources<S: Simd>(
        &self,
        simd: S,
        stack: &mut Stack,
        accuracy: f32,
        [points, clouds]: &mut [Vec<u32>; 2],
    ) -> [usize; 2] {
        let Gravity { tree, masses, sources, ranks, .. } = self.gravity;
        let bounds = sources[self.group.clone()].iter().map(|body| [body.vector(); 2]).fold(NOTHING, union);
        let allowed =
            splat(simd, (accuracy * accuracy * BOUND_PER_CELL * self.estimate_pull(simd, stack, bounds)).sqrt());
        let bounds = [splat_vector(simd, bounds[0]), splat_vector(simd, bounds[1])];
        let (mut points, mut clouds) = (Places::new(points), Places::new(clouds));
        let open = inlined!(|index: usize| {
            let (node, masses) = (&tree.nodes[index], &masses[index]);
            let square: Floats<S> = gap_squared(bounds, read_vector(simd, &masses.centre)) + self.softening_squared;
            let (distance, size) = (square.sqrt(), read(simd, &masses.size, 0));
            let tolerated = distance * distance.sqrt() * (distance - size) * allowed;
            let whole = distance.ge(size) & tolerated.ge(read(simd, &masses.roughness, 0));
            let (whole, weighty) = (whole.0.bits(), read(simd, &masses.mass, 0).gt(0.0).0.bits());
            let is_spread = size.gt(0.0).0.bits();
            points.push(simd, (ranks.len() + 8 * index) as u32, whole & weighty & !is_spread);
            clouds.push(simd, 8 * index as u32, whole & weighty & is_spread);
            let (opened, leaves) = (weighty & !whole, node.is_leaf(simd));
            for cell in set_bits(opened & leaves) {
                points.push(simd, node.first[cell], first_lanes::<8>(node.count[cell]));
            }
            opened & !leaves
        });
        stack.walk(simd, &tree.nodes, open, |_, _| true);
        [points.len, clouds.len]
    }

    /// Each lane is one particle of the group, so the width of the lanes changes no sum.
    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, [points, clouds]: [&[u32]; 2], results: &mut [Quad]) {
        let (sources, lanes) = (&self.gravity.sources[..], Lanes::<S>::LEN);
        let softening_squared = Lanes::splat(simd, self.softening_squared);
        for (bodies, results) in sources[self.group.clone()].chunks(lanes).zip(results.chunks_mut(lanes)) {
            let mut columns = [[0.0; 16]; 3];
            for (lane, body) in bodies.iter().enumerate() {
                (0..3).for_each(|axis| columns[axis][lane] = body.0[axis]);
            }
            let own = Vec3::new(
                Lanes::read(simd, &columns[0]),
                Lanes::read(simd, &columns[1]),
                Lanes::read(simd, &columns[2]),
            );
            let mut sum = Vec3::splat(Lanes::splat(simd, 0.0));
            let seen = inlined!(|source: usize| {
                let [x, y, z, mass] = sources[source].0;
                let position = Vec3::new(Lanes::splat(simd, x), Lanes::splat(simd, y), Lanes::splat(simd, z));
                (position - own, Lanes::splat(simd, mass))
            });
            for &point in points {
                let (offset, mass) = seen(point as usize);
                sum = sum + pull(offset, mass, softening_squared);
            }
            for &cloud in clouds {
                let (offset, mass) = seen(self.gravity.ranks.len() + cloud as usize);
                let (moments, mut spread) = (&self.gravity.spreads[cloud as usize], [mass; 7]);
                unrolled!(index in [0, 1, 2, 3, 4, 5, 6] { spread[index] = Lanes::splat(simd, moments[index]) });
                sum = sum + pull_of_cloud(offset, (mass, spread), softening_squared);
            }
            sum.to_array().into_iter().zip(&mut columns).for_each(|(sum, column)| sum.0.write(column));
            for (lane, result) in results.iter_mut().enumerate().take(bodies.len()) {
                *result = Quad([columns[0][lane], columns[1][lane], columns[2][lane], 0.0]);
            }
        }
    }
}
