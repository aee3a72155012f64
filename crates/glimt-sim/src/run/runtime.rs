//! All the instances of one effect. They share storage, a clock and one pass a step.

use std::time::Duration;

use glimt_spatial::contacts::Memory;

use super::compiled::Compiled;
use super::group::GroupState;
use super::instance::{HostBurst, Instance};
use super::meet::Scratch;
use super::pose::Pose;
use super::remote::Remote;
use super::requests::{Parcel, Queue};
use super::schedule::Schedule;
use super::worker::Crew;
use crate::lower::layout::uniform;

pub(super) struct Runtime {
    pub compiled: Compiled,
    /// Where its particles are, if they are on a device.
    pub remote: Option<Remote>,
    /// Counts reloads, which outdate handles into the effect.
    pub revision: u32,
    /// Counts the instances started, to give each another seed.
    pub started: u64,
    /// Ticks that the host has handed over and no step has used. New instances start with these, and so step together.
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
    pub backwards: bool,
    /// The rows that take part in the step that is running, in ascending order.
    pub due: Vec<u32>,
    pub stale_rows: Vec<u32>,
    pub parcels: Vec<Parcel>,
    /// For each system of colliding groups, by instance row.
    pub contacts: Vec<Vec<Memory>>,
    pub scratch: Box<Scratch>,
    /// The time that each group has taken, if the world has a clock.
    pub spent: Vec<Duration>,
}

impl Runtime {
    pub fn new((compiled, remote): (Compiled, Option<Remote>)) -> Self {
        Self {
            remote,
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
            due: Vec::new(),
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
        self.reset_row(row, Instance { remainder: self.remainder, ..Instance::new(pose) }, seed);
        row
    }

    /// Puts an instance in a row, with the effect's own values and full tanks.
    pub fn reset_row(&mut self, row: u32, instance: Instance, seed: u32) {
        let slot = &mut self.instances[row as usize];
        *slot = Instance { stale: slot.stale, unsettled: true, ..instance };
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
        self.empty(row);
        self.free_rows.push(row);
    }

    /// Drops an instance's particles, and the births that it is owed.
    pub fn empty(&mut self, row: u32) {
        self.groups.iter_mut().for_each(|group| group.populations[row as usize].clear(&mut group.pool));
        self.queues
            .iter_mut()
            .filter(|queue| !queue.span(row).is_empty())
            .for_each(|queue| queue.retain(|owner| owner != row));
        self.contacts.iter_mut().for_each(|memories| memories[row as usize].clear());
        self.host_bursts.retain(|burst| burst.row != row);
        self.remote.iter_mut().for_each(|remote| remote.change().empty(row));
    }

    pub fn is_finished(&self, row: u32) -> bool {
        let (emitters, instance) = (&self.compiled.plan.emitters, &self.instances[row as usize]);
        let has_more = |(index, plan): (usize, _)| {
            self.schedules[row as usize * emitters.len() + index]
                .has_more((plan, self.uniforms_of(row)), instance.ticks)
        };
        self.groups
            .iter()
            .all(|group| group.populations[row as usize].pages.iter().all(|&page| group.pool.len_of(page) == 0))
            && !(instance.emitting && emitters.iter().enumerate().any(has_more))
            && self.queues.iter().all(|queue| queue.span(row).is_empty())
            && self.host_bursts.iter().all(|burst| burst.row != row)
            && self.remote.as_ref().is_none_or(|remote| remote.resident.is_empty(row))
    }

    /// Brings the hoisted values of every instance up to date.
    pub fn hoist(&mut self, crew: &mut Crew) {
        if self.stale_rows.is_empty() {
            return;
        }
        self.settle_controls(crew);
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
        if let Some(remote) = &mut self.remote {
            let width = self.compiled.hoisted_len;
            self.stale_rows.iter().for_each(|&row| {
                self.hoisted[row as usize * width] = self.uniforms[row as usize * len + uniform::SEED]
            });
            let [first, last] =
                self.stale_rows.iter().fold([u32::MAX, 0], |[first, last], &row| [first.min(row), last.max(row)]);
            remote.resident.set_hoisted(first, &self.hoisted[first as usize * width..(last as usize + 1) * width]);
        }
        self.stale_rows.drain(..).for_each(|row| self.instances[row as usize].stale = false);
    }
}
