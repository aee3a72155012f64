//! Lets particles meet before a step: sums over neighbours, then gravity, then contacts, which depend on both.

use std::time::Duration;

use glam::Vec3;
use glimt_kernel::Block;
use glimt_spatial::contacts::{Kind, Memory, Solver, Spheres, Wall};
use glimt_spatial::{Bounds, Gravity, GravitySettings, Neighbourhood, Neighbours, PairBlock, Records};

use super::group::GroupState;
use super::records::Programs;
use super::runtime::Runtime;
use super::worker::Crew;
use crate::lower::bodies::System;
use crate::lower::meetings::Field;
use crate::lower::pair::Sums;
use crate::lower::surface::WALL_ROW;
use crate::zones::walls::NO_WALL;

/// Particles are put back in the order of their index at most once in this many steps.
const STEPS_BETWEEN_SORTS: u64 = 16;

/// The indices of an effect, which its instances and modules take turns with.
#[derive(Default)]
pub(super) struct Scratch {
    sources: Records,
    targets: Records,
    results: Records,
    neighbours: Neighbours,
    gravity: Gravity,
    solver: Solver,
    kinds: Vec<Kind>,
    walls: Vec<Wall>,
    /// 0, 1, 2 and so on.
    counting: Vec<u32>,
    sorting: Sorting,
}

type Sorting = [Vec<u32>; 2];

/// One instance.
struct Meeting<'a> {
    crew: &'a mut Crew,
    programs: Programs<'a>,
    groups: &'a mut [GroupState],
    scratch: &'a mut Scratch,
    spent: &'a mut [Duration],
    may_sort: bool,
}

impl Runtime {
    fn meeting<'a>(&'a mut self, crew: &'a mut Crew, row: u32) -> (Meeting<'a>, impl Iterator<Item = &'a mut Memory>) {
        let programs = Programs { compiled: &self.compiled, hoisted: &self.hoisted, row };
        let may_sort = self.instances[row as usize].ticks / self.compiled.step_ticks % STEPS_BETWEEN_SORTS == 1;
        let memories = self.contacts.iter_mut().map(move |memories| &mut memories[row as usize]);
        (
            Meeting {
                crew,
                programs,
                groups: &mut self.groups,
                scratch: &mut self.scratch,
                spent: &mut self.spent,
                may_sort,
            },
            memories,
        )
    }

    pub fn meet(&mut self, crew: &mut Crew) {
        let meetings = &self.compiled.plan.meetings;
        if meetings.sums.is_empty() && meetings.fields.is_empty() && meetings.systems.is_empty() {
            return;
        }
        for index in 0..self.due.len() {
            let (mut meeting, memories) = self.meeting(crew, self.due[index]);
            let meetings = &meeting.programs.compiled.plan.meetings;
            for sums in &meetings.sums {
                meeting.timed([sums.group].into_iter(), |meeting| meeting.sum(sums));
            }
            for fields in meetings.trees() {
                meeting.timed(fields.iter().map(|field| field.group), |meeting| meeting.attract(fields));
            }
            for (system, memory) in meetings.systems.iter().zip(memories) {
                meeting.timed(system.members.iter().map(|member| member.load.group), |meeting| {
                    meeting.collide(system, memory)
                });
            }
        }
    }

    /// Adds the cells of every index that an instance's next step would build, relative to its origin.
    pub fn outline(&mut self, crew: &mut Crew, row: u32, cells: &mut Vec<Bounds>) {
        self.hoist(crew);
        let (mut meeting, memories) = self.meeting(crew, row);
        let meetings = &meeting.programs.compiled.plan.meetings;
        for sums in &meetings.sums {
            meeting.index_neighbours(sums);
            meeting.scratch.neighbours.outline(cells);
        }
        for fields in meetings.trees() {
            meeting.index_masses(&fields[0]);
            meeting.scratch.gravity.outline(cells);
        }
        for (system, memory) in meetings.systems.iter().zip(memories) {
            meeting.index_bodies(system, memory);
            meeting.scratch.solver.outline(cells);
        }
    }
}

fn spheres<'a>(programs: Programs, records: &'a Records, kinds: &'a [Kind], walls: &'a [Wall]) -> Spheres<'a> {
    let (dt, lead) = programs.compiled.dt_and_lead();
    Spheres { records, kinds, walls, dt, lead }
}

impl Meeting<'_> {
    fn count(&self, group: usize) -> usize {
        self.programs.count(self.groups, group)
    }

    /// Does work that some groups share, and books its time to them by their numbers of particles.
    fn timed(&mut self, groups: impl Iterator<Item = usize> + Clone, work: impl FnOnce(&mut Self)) {
        let start = self.crew.now();
        work(self);
        let taken = self.crew.now() - start;
        if !taken.is_zero() {
            let all = groups.clone().map(|group| self.count(group)).sum::<usize>().max(1);
            groups.for_each(|group| self.spent[group] += taken.mul_f64(self.count(group) as f64 / all as f64));
        }
    }

    /// Returns the radius.
    fn index_neighbours(&mut self, sums: &Sums) -> f32 {
        let ([radius], scratch) = (self.programs.numbers(self.crew, sums.radius), &mut *self.scratch);
        self.programs.load(self.crew, self.groups, ([&sums.sources].into_iter(), 1), &mut scratch.sources);
        scratch.neighbours.build(self.crew.team(), &scratch.sources, radius.max(0.0));
        radius.max(0.0)
    }

    fn sum(&mut self, sums: &Sums) {
        let count = self.count(sums.group);
        if count == 0 {
            return;
        }
        let near = Neighbourhood { radius: self.index_neighbours(sums), crowd: sums.crowd };
        let (crew, programs, Scratch { targets, results, neighbours, counting, sorting, .. }) =
            (&*self.crew, self.programs, &mut *self.scratch);
        let targets = sums.targets.as_ref().map(|load| {
            programs.load(crew, self.groups, ([load].into_iter(), 1), targets);
            counting.extend(counting.len() as u32..count as u32);
            &*targets
        });
        let terms = |job, PairBlock { inputs, terms, len }: PairBlock| {
            programs.run(
                &mut crew.worker(job).machine,
                sums.program,
                Block { inputs, ..Block::new(terms, len) },
                &mut [],
            );
        };
        neighbours.sum(crew.team(), (targets, near), (&sums.layout, &terms), results);
        let places = if targets.is_some() { counting } else { neighbours.ranks() };
        self.groups[sums.group].store(crew, programs.row, (results, places), &sums.columns);
        if self.may_sort && targets.is_none() {
            self.groups[sums.group].follow_order(crew, programs.row, places, sorting);
        }
    }

    fn index_masses(&mut self, field: &Field) {
        self.programs.load(self.crew, self.groups, (field.loads.iter(), 1), &mut self.scratch.sources);
        self.scratch.gravity.build(self.crew.team(), &self.scratch.sources);
    }

    /// The fields all have the same members.
    fn attract(&mut self, fields: &[Field]) {
        if fields.iter().all(|field| self.count(field.group) == 0) {
            return;
        }
        self.index_masses(&fields[0]);
        let mut summed = None;
        for field in fields {
            let [softening, accuracy] = self.programs.numbers(self.crew, field.settings);
            let first: usize = field
                .loads
                .iter()
                .take_while(|load| load.group != field.group)
                .map(|load| self.count(load.group))
                .sum();
            let (settings, Scratch { gravity, results, .. }) =
                (GravitySettings { softening, accuracy }, &mut *self.scratch);
            if summed.replace(settings) != Some(settings) {
                gravity.accelerate(self.crew.team(), settings, results);
            }
            self.groups[field.group].store(
                self.crew,
                self.programs.row,
                (results, &gravity.ranks()[first..]),
                &field.columns,
            );
        }
        if self.may_sort {
            self.follow_order(fields[0].loads.iter().map(|load| load.group), |scratch| {
                (scratch.gravity.ranks(), &mut scratch.sorting)
            });
        }
    }

    /// Sorts some groups by the ranks that they got in one index.
    fn follow_order(&mut self, groups: impl Iterator<Item = usize>, ranks: fn(&mut Scratch) -> (&[u32], &mut Sorting)) {
        let (mut ranks, sorting) = ranks(self.scratch);
        for group in groups {
            let own = ranks.split_off(..self.programs.count(self.groups, group)).expect("each has a rank");
            self.groups[group].follow_order(self.crew, self.programs.row, own, sorting);
        }
    }

    fn index_bodies(&mut self, system: &System, memory: &Memory) {
        let Scratch { sources, kinds, walls, solver, .. } = &mut *self.scratch;
        kinds.clear();
        kinds.extend(system.members.iter().map(|member| {
            let [restitution, friction] =
                member.material.map_or([0.0; 2], |program| self.programs.numbers(self.crew, program));
            Kind { restitution, friction, meets: member.meets }
        }));
        let count: usize =
            system.members.iter().map(|member| self.programs.count(self.groups, member.load.group)).sum();
        for worker in self.crew.workers() {
            worker.list[0].clear();
            worker.list[0].reserve(count * WALL_ROW);
        }
        self.programs.load(
            self.crew,
            self.groups,
            (system.members.iter().map(|member| &member.load), WALL_ROW),
            sources,
        );
        walls.clear();
        walls.reserve(2 * count);
        // Only the order of one particle's walls matters, and one worker has listed them all.
        for row in self.crew.workers().flat_map(|worker| worker.list[0].as_chunks::<WALL_ROW>().0) {
            let numbers = row.map(f32::from_bits);
            let (velocity, friction) = (Vec3::from_slice(&numbers[1..]), numbers[4]);
            let near = numbers[5..].as_chunks::<4>().0.iter().filter(|wall| wall[0] < NO_WALL);
            walls.extend(near.map(|&[gap, x, y, z]| Wall {
                sphere: row[0],
                normal: Vec3::new(x, y, z),
                gap,
                velocity,
                friction,
            }));
        }
        solver.build(self.crew.team(), spheres(self.programs, sources, kinds, walls), memory);
    }

    fn collide(&mut self, system: &System, memory: &mut Memory) {
        if system.members.iter().all(|member| self.count(member.load.group) == 0) {
            return;
        }
        self.index_bodies(system, memory);
        let Scratch { sources, kinds, walls, solver, results, .. } = &mut *self.scratch;
        solver.solve(self.crew.team(), spheres(self.programs, sources, kinds, walls), memory, results);
        let mut rows = solver.rows();
        for member in &system.members {
            let own = rows.split_off(..self.programs.count(self.groups, member.load.group)).expect("each has a row");
            self.groups[member.load.group].store(self.crew, self.programs.row, (results, own), &member.columns);
        }
        if self.may_sort {
            self.follow_order(system.members.iter().map(|member| member.load.group), |scratch| {
                (scratch.solver.ranks(), &mut scratch.sorting)
            });
        }
    }
}
