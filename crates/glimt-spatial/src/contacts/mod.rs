//! Spheres that collide with each other and rest against walls.
//!
//! A pair that meets at speed gets one impulse at the moment that it touches, so restitution and energy are exact.
//! Pairs that lean on each other are stiff springs, solved in as many substeps as their load needs. Each spring
//! slowly gives way to part of its overlap. That damps the slow swaying of a deep pile, which no damping by speed
//! can, and lets spheres that are born overlapping part gently.

mod broad;
mod impacts;
mod law;
mod memory;
mod motion;
mod pairs;
mod springs;
mod touching;

use glam::Vec3;
use glimt_kernel::with_simd;

pub use law::print_laws;
pub use memory::Memory;

use crate::quad::grow;
use crate::{Bounds, Quad, Records, Team};
use broad::Broad;
use impacts::Impacts;
use motion::Part;
use pairs::Active;
use touching::Finder;

/// The most kinds of sphere that are solved together.
pub const MAX_KINDS: usize = 32;

/// A sphere's kind is in the bits from this one of its tag. Those below hold what [`Solver::solve`] last gave it.
pub const KIND_SHIFT: u32 = 27;

/// The quads of a sphere's record.
pub mod record {
    /// Position and radius.
    pub const PLACE: usize = 0;
    /// Velocity, and the bits of its tag.
    pub const MOTION: usize = 1;
    /// The acceleration that it would have alone, and one over its mass.
    pub const PULL: usize = 2;
    /// How many quads.
    pub const WIDTH: usize = 3;
}

/// What a kind of sphere is made of. A pair has the greater restitution and the greater friction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kind {
    /// The share of their closing speed that two get back.
    pub restitution: f32,
    /// Coulomb's coefficient.
    pub friction: f32,
    /// A bit for each kind that it collides with. It must go both ways, and one of the two must have mass.
    pub meets: u32,
}

/// A surface near a sphere, taken as flat for one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wall {
    /// The index of the sphere.
    pub sphere: u32,
    /// Towards the sphere.
    pub normal: Vec3,
    /// How far the sphere may move against that.
    pub gap: f32,
    /// Of the surface.
    pub velocity: Vec3,
    /// Coulomb's coefficient.
    pub friction: f32,
}

/// Spheres at the start of a step.
#[derive(Clone, Copy)]
pub struct Spheres<'a> {
    /// See [`record`].
    pub records: &'a Records,
    /// By the number in a tag.
    pub kinds: &'a [Kind],
    /// What holds up those that others press on. A sphere that reaches a wall freely is left to the caller.
    pub walls: &'a [Wall],
    /// Seconds in the step.
    pub dt: f32,
    /// Alone, a sphere would move by its velocity times `dt`, and by this times its acceleration and `dt` squared.
    pub lead: f32,
}

/// What is the same for all spheres in a step.
#[derive(Clone, Copy)]
struct Step<'a> {
    kinds: &'a [Kind],
    dt: f32,
    lead: f32,
    substeps: u32,
    /// Seconds in a substep.
    h: f32,
    /// The spring constant of a pair of unit masses.
    stiffness: f32,
    has_friction: bool,
    /// Anything that closes faster is an impact.
    resting_speed: f32,
}

/// Scratch memory. What must last from step to step is in a [`Memory`].
#[derive(Debug, Default)]
pub struct Solver {
    broad: Broad,
    active: Active,
    /// The records of the active spheres.
    sorted: Records,
    parts: Vec<Part>,
    /// Each sorted sphere as its springs see it, in this substep and in the next.
    probes: [Records; 2],
    impacts: Impacts,
}

impl Step<'_> {
    fn kind(&self, row: &[Quad]) -> &Kind {
        &self.kinds[kind_of(row)]
    }
}

fn kind_of(row: &[Quad]) -> usize {
    (row[record::MOTION].0[3].to_bits() >> KIND_SHIFT) as usize
}

fn mean_acceleration(records: &Records) -> f32 {
    let sample = records.sample(64);
    sample.clone().map(|row| row[record::PULL].vector().length()).sum::<f32>() / sample.count().max(1) as f32
}

/// How many spheres a thread solves together. Pairs across a border are solved twice, so parts are few.
fn part_len(spheres: usize) -> usize {
    spheres.div_ceil(1 << (spheres.isqrt() / 32).max(1).ilog2()).max(1).next_multiple_of(8)
}

impl Solver {
    /// Sorts the spheres.
    pub fn build(&mut self, team: Team, spheres: Spheres, memory: &Memory) {
        let sag = mean_acceleration(spheres.records) * spheres.dt * spheres.dt;
        self.broad.build(team, spheres, sag, memory);
    }

    /// The place of each sphere in the sorted order.
    pub fn ranks(&self) -> &[u32] {
        self.broad.ranks()
    }

    /// The row of each sphere among the changes.
    pub fn rows(&self) -> &[u32] {
        self.active.rows(&self.broad)
    }

    /// Adds the cells of the index.
    pub fn outline(&self, cells: &mut Vec<Bounds>) {
        self.broad.outline(cells);
    }

    /// Gives `changes` rows of two quads: what contacts add to a sphere's position, with the low bits of its next tag,
    /// and what they add to its velocity. The tag of a new sphere has 0 there.
    pub fn solve(&mut self, team: Team, spheres: Spheres, memory: &mut Memory, changes: &mut Records) {
        let step = memory.plan(spheres, mean_acceleration(spheres.records));
        self.active.find(team, &self.broad);
        let (order, rows) = (self.active.order(&self.broad), self.active.rows(&self.broad));
        let (len, part_len, probe_width) = (order.len(), part_len(order.len()), 1 + usize::from(step.has_friction));
        let (count, padded) = (len.div_ceil(part_len), len.next_multiple_of(8));
        self.sorted.reset(padded, record::WIDTH);
        self.probes.iter_mut().for_each(|probes| probes.reset(padded, probe_width));
        // The last row is that of the spheres that meet nothing.
        changes.reset(padded + 1, 2);
        changes.rows_mut()[2 * padded..].fill(Quad::default());
        grow(&mut self.parts, count);
        let (parts, [probes, next_probes]) = (&mut self.parts[..count], &mut self.probes);

        let outputs =
            probes.rows_mut().chunks_mut(part_len * probe_width).zip(changes.rows_mut().chunks_mut(part_len * 2));
        let outputs = outputs.zip(self.sorted.rows_mut().chunks_mut(part_len * record::WIDTH));
        team.share(
            4 * len,
            parts.iter_mut().zip((0..).step_by(part_len)).zip(outputs),
            |_, ((part, first), ((probes, changes), sorted))| {
                part.spheres = first..len.min(first + part_len);
                let given = (spheres.records, &order[part.spheres.clone()]);
                with_simd!(team.isa, simd => part.begin(simd, (&step, memory), given, sorted, (probes, changes)));
            },
        );
        let sorted = &self.sorted;
        for wall in spheres.walls.iter().filter(|wall| (rows[wall.sphere as usize] as usize) < len) {
            let row = rows[wall.sphere as usize] as usize;
            parts[row / part_len].add_wall(&step, Wall { sphere: row as u32, ..*wall }, sorted.row(row));
        }
        let work = 2 * len + self.active.pair_count();
        team.share(work, parts.iter_mut().zip(self.active.lists()), |_, (part, pairs)| {
            let finder = Finder { step: &step, sorted, memory, spheres: part.spheres.clone(), rows: len as u32 };
            with_simd!(team.isa, simd => finder.find(simd, pairs, &mut part.springs));
        });
        springs::share_across_borders(parts, part_len);
        self.impacts.collect(parts);

        for substep in 1..=step.substeps {
            let tasks = parts.iter_mut().zip(next_probes.rows_mut().chunks_mut(part_len * probe_width));
            team.share(work, tasks, |_, (part, next)| part.substep(team, &step, substep, probes, next));
            std::mem::swap(probes, next_probes);
            self.impacts.apply((&step, substep), (parts, part_len), sorted, probes, changes);
        }

        let notes = memory.rewrite(&step, padded, part_len);
        let tasks = parts.iter_mut().zip(changes.rows_mut().chunks_mut(part_len * 2)).zip(notes);
        team.share(work, tasks, |_, ((part, changes), notes)| {
            with_simd!(team.isa, simd => part.finish(simd, &step, sorted, changes, notes));
        });
        memory.adapt(parts, self.active.pair_count() as f32 / spheres.records.len().max(1) as f32, &self.broad);
    }
}

/// The velocity of a sphere in the probes is in its second quad, which only friction needs.
fn write_probe(row: &mut [Quad], ahead: Quad, velocity: Vec3) {
    row[0] = ahead;
    if let Some(second) = row.get_mut(1) {
        *second = Quad::new(velocity, 0.0);
    }
}
