//! All the instances of one effect. They share storage, a clock and one pass a step.

use std::time::Duration;

use glam::DVec3;
use glimt_spatial::contacts::Memory;

use super::births::Nursery;
use super::compiled::Compiled;
use super::group::{GroupState, step_shard};
use super::instance::{HostBurst, Instance};
use super::meet::Scratch;
use super::pose::Pose;
use super::requests::{self, Parcel, Queue};
use super::schedule::Schedule;
use super::worker::Crew;
use crate::colliders::ColliderSet;
use crate::lower::layout::{column, request, uniform};
use crate::lower::scope::Field;

/// An instance that strays this many metres from its origin takes its origin along.
const FARTHEST_FROM_ORIGIN: f64 = 1024.0;

pub(super) struct Runtime {
    pub compiled: Compiled,
    /// Counts reloads, which outdate handles into the effect.
    pub revision: u32,
    /// Counts the instances started, to give each another seed.
    pub started: u64,
    /// Ticks that the host has handed over and no step has used.
    pub remainder: u64,
    pub instances: Vec<Instance>,
    pub free_rows: Vec<u32>,
    /// A row for each instance, as are the next two.
    pub uniforms: Vec<u32>,
    pub hoisted: Vec<u32>,
    pub schedules: Vec<Schedule>,
    pub groups: Vec<GroupState>,
    pub queues: Vec<Queue>,
    /// In ascending order of row.
    pub host_bursts: Vec<HostBurst>,
    /// Every other step goes through the shards backwards, starting with those still in the cache.
    backwards: bool,
    pub stale_rows: Vec<u32>,
    pub parcels: Vec<Parcel>,
    /// For each system of colliding groups, by instance row.
    pub contacts: Vec<Vec<Memory>>,
    pub scratch: Box<Scratch>,
    /// The time that each group has taken, if the world has a clock.
    pub spent: Vec<Duration>,
}

impl Runtime {
    pub fn new(compiled: Compiled) -> Self {
        Self {
            revision: 0,
            started: 0,
            remainder: 0,
            instances: Vec::new(),
            free_rows: Vec::new(),
            uniforms: Vec::new(),
            hoisted: Vec::new(),
            schedules: Vec::new(),
            groups: compiled.groups.iter().map(GroupState::new).collect(),
            queues: (0..compiled.queues).map(|_| Queue::default()).collect(),
            host_bursts: Vec::with_capacity(64),
            backwards: false,
            stale_rows: Vec::new(),
            parcels: Vec::new(),
            contacts: vec![Vec::new(); compiled.plan.meetings.systems.len()],
            scratch: Box::default(),
            spent: vec![Duration::ZERO; compiled.groups.len()],
            compiled,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.free_rows.len() == self.instances.len()
    }

    pub fn uniforms_of(&self, row: u32) -> &[u32] {
        let len = self.compiled.plan.tables.uniforms.len();
        &self.uniforms[row as usize * len..][..len]
    }

    /// The instance's uniforms, which will be hoisted again before they are next used.
    pub fn uniforms_mut(&mut self, row: u32) -> &mut [u32] {
        if !std::mem::replace(&mut self.instances[row as usize].stale, true) {
            self.stale_rows.push(row);
        }
        let len = self.compiled.plan.tables.uniforms.len();
        &mut self.uniforms[row as usize * len..][..len]
    }

    pub fn start(&mut self, pose: Pose, seed: u32) -> u32 {
        if self.is_idle() {
            self.remainder = 0;
            self.compiled.plan.tables.colliders.iter().for_each(|view| view.restart());
        }
        let row = self.free_rows.pop().unwrap_or_else(|| self.add_row());
        self.reset_row(row, Instance::new(pose), seed);
        row
    }

    /// Puts an instance in a row, with the effect's own values and full tanks.
    pub fn reset_row(&mut self, row: u32, instance: Instance, seed: u32) {
        let slot = &mut self.instances[row as usize];
        *slot = Instance { stale: slot.stale, ..instance };
        self.uniforms_mut(row);
        let plan = &self.compiled.plan;
        let uniforms = &mut self.uniforms[row as usize * plan.tables.uniforms.len()..][..plan.tables.uniforms.len()];
        uniforms.copy_from_slice(&plan.tables.uniforms);
        (uniforms[uniform::SEED], uniforms[uniform::ROW]) = (seed, row);
        self.instances[row as usize].write_pose(uniforms);
        let schedules = &mut self.schedules[row as usize * plan.emitters.len()..];
        schedules.iter_mut().zip(&plan.emitters).for_each(|(schedule, plan)| *schedule = Schedule::new(plan, seed));
    }

    pub fn remove(&mut self, row: u32) {
        self.instances[row as usize].alive = false;
        self.groups.iter_mut().for_each(|group| group.populations[row as usize].clear(&mut group.pool));
        self.queues.iter_mut().for_each(|queue| queue.forget(row));
        self.contacts.iter_mut().for_each(|memories| memories[row as usize].clear());
        self.host_bursts.retain(|burst| burst.row != row);
        self.free_rows.push(row);
    }

    /// The flow of an emitter, if it is emitting at all.
    pub fn flow(&self, row: u32, emitter: usize) -> Option<f64> {
        let (plan, uniforms) = (&self.compiled.plan.emitters[emitter], self.uniforms_of(row));
        let [flow, active] = [plan.flow, plan.active].map(|slot| f32::from_bits(uniforms[slot]));
        (self.instances[row as usize].emitting && active != 0.0).then_some(flow.into())
    }

    pub fn is_finished(&self, row: u32) -> bool {
        let (emitters, ticks) = (&self.compiled.plan.emitters, self.instances[row as usize].ticks);
        let has_more = |(index, plan)| {
            let schedule = &self.schedules[row as usize * emitters.len() + index];
            self.flow(row, index).is_some_and(|flow| Schedule::has_more(schedule, plan, flow, ticks))
        };
        !emitters.iter().enumerate().any(has_more)
            && self.groups.iter().all(|group| group.populations[row as usize].len(&group.pool) == 0)
            && self.queues.iter().all(|queue| queue.span(row).is_empty())
            && self.host_bursts.iter().all(|burst| burst.row != row)
    }

    /// Takes as many steps as fit in `ticks` and what was left over before.
    pub fn advance(&mut self, crew: &mut Crew, colliders: &ColliderSet, ticks: u64) {
        let (step, total) = (self.compiled.step_ticks, self.remainder + ticks);
        for taken in 1..=total / step {
            self.step(crew, colliders, (taken * step).saturating_sub(self.remainder) as f64 / ticks as f64);
        }
        self.remainder = total % step;
        self.instances.iter_mut().for_each(|instance| instance.framed[0] = instance.framed[1]);
    }

    fn step(&mut self, crew: &mut Crew, colliders: &ColliderSet, share_of_frame: f64) {
        let step = self.compiled.step_ticks;
        for row in 0..self.instances.len() {
            let instance = &mut self.instances[row];
            // What a host sets before the first step is where things start.
            if instance.ticks == 0 && instance.tuned {
                self.settle_moves(row as u32);
            }
            let instance = &mut self.instances[row];
            instance.ticks += step;
            if instance.alive && instance.moving {
                instance.step_pose(share_of_frame);
                self.follow_pose(row as u32);
            }
        }
        if let Some(view) = &self.compiled.plan.tables.colliders {
            view.step(colliders, share_of_frame, self.instances.iter().map(|instance| instance.origin));
        }
        self.hoist(crew);
        self.meet(crew);
        self.backwards = !self.backwards;
        for group in 0..self.groups.len() {
            let start = crew.now();
            self.step_group(crew, group);
            self.spent[group] += crew.now() - start;
        }
        self.host_bursts.clear();
        for row in 0..self.instances.len() {
            if self.instances[row].tuned {
                self.settle_moves(row as u32);
            }
        }
    }

    /// Ends the moves that a host has made by setting fields.
    pub fn settle_moves(&mut self, row: u32) {
        self.instances[row as usize].tuned = false;
        for index in 0..self.compiled.plan.tables.earlier.len() {
            let (Field { slot, len }, earlier) = self.compiled.plan.tables.earlier[index];
            if self.uniforms_of(row)[slot..][..len] != self.uniforms_of(row)[earlier..][..len] {
                self.uniforms_mut(row).copy_within(slot..slot + len, earlier);
            }
        }
    }

    /// Lets a teleport take effect before the next step does so.
    pub fn write_pose_if_teleported(&mut self, row: u32) {
        if self.instances[row as usize].moving {
            self.follow_pose(row);
        }
    }

    fn follow_pose(&mut self, row: u32) {
        let mut instance = self.instances[row as usize].clone();
        let offset = instance.stepped[1].position - instance.origin;
        if offset.abs().max_element() > FARTHEST_FROM_ORIGIN {
            instance.origin += offset.round();
            self.instances[row as usize].origin = instance.origin;
            self.shift(row, -offset.round());
        }
        instance.write_pose(self.uniforms_mut(row));
    }

    /// Moves an instance's particles, and the births that they have asked for.
    fn shift(&mut self, row: u32, offset: DVec3) {
        let add = |word: &mut u32, axis| *word = ((f64::from(f32::from_bits(*word)) + offset[axis]) as f32).to_bits();
        for GroupState { pool, populations, .. } in &mut self.groups {
            let stride = pool.layout.stride;
            for &page in &populations[row as usize].pages {
                let columns = pool.page_mut(page).1.chunks_exact_mut(stride).skip(column::POSITION);
                columns.zip(0..3).for_each(|(words, axis)| words.iter_mut().for_each(|word| add(word, axis)));
            }
        }
        for (queue, link) in self.queues.iter_mut().zip(&self.compiled.plan.tables.links) {
            let span = queue.span(row);
            for words in queue.words[span].chunks_exact_mut(link.width) {
                (0..3).for_each(|axis| add(&mut words[request::ORIGIN + axis], axis));
            }
        }
    }

    /// Brings the hoisted values of every instance up to date.
    pub fn hoist(&mut self, crew: &mut Crew) {
        if self.stale_rows.is_empty() {
            return;
        }
        let (machine, len) = (&mut crew.first().machine, self.compiled.plan.tables.uniforms.len());
        for program in self.compiled.programs() {
            machine.hoist(
                &program.code,
                &self.stale_rows,
                |row, slot| self.uniforms[row as usize * len + slot],
                |row, index, word| {
                    self.hoisted[row as usize * self.compiled.hoisted_len + program.offset + index] = word
                },
            );
        }
        self.stale_rows.drain(..).for_each(|row| self.instances[row as usize].stale = false);
    }

    fn step_group(&mut self, crew: &mut Crew, index: usize) {
        let (compiled, state) = (&self.compiled, &mut self.groups[index]);
        crew.share_slice(state.particles, state.pool.shards_mut(), self.backwards, |worker, shard| {
            step_shard(worker, shard, compiled, &compiled.groups[index], &self.hoisted);
        });

        self.groups[index].particles = 0;
        let births: usize = (0..self.instances.len() as u32).map(|row| self.plan_births(index, row)).sum();

        let (group, pool) = (&self.compiled.groups[index], &mut self.groups[index].pool);
        let nursery = Nursery { compiled: &self.compiled, group, queues: &self.queues, hoisted: &self.hoisted };
        // A birth takes about as long as twenty steps.
        crew.share_slice(births * 20, pool.shards_mut(), !self.backwards, |worker, shard| {
            nursery.deliver(worker, shard)
        });
        group.sources.iter().for_each(|source| self.queues[source.queue].clear());
        if !group.links.is_empty() {
            requests::deliver(pool, &group.links, &mut self.queues, &mut self.parcels);
        }
    }
}
