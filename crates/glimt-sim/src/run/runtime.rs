//! All the instances of one effect. They share storage, a clock and one pass a step.

use glam::DVec3;

use super::births::{Admission, Nursery};
use super::clock;
use super::compiled::Compiled;
use super::group::{GroupState, Population, step_shard};
use super::instance::{HostBurst, Instance};
use super::pose::Pose;
use super::requests::{self, Parcel, Queue};
use super::schedule::{Due, Schedule};
use super::worker::Crew;
use crate::effect::BirthTiming;
use crate::lower::blueprint::SourceKind;
use crate::lower::layout::{column, request, uniform};

/// A group sets aside room for all that its instances can hold, up to this many particles. Beyond that
/// it allocates as it grows, so that a generous capacity does not use up address space.
const RESERVED_PARTICLES: usize = 2_000_000;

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
    stale_rows: Vec<u32>,
    parcels: Vec<Parcel>,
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
            compiled,
        }
    }

    pub fn step_ticks(&self) -> u64 {
        clock::ticks(1.0 / self.compiled.plan.effect.steps_per_second)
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

    /// Adds a row, and all the memory that an instance in it could need.
    pub fn add_row(&mut self) -> u32 {
        let (rows, plan) = (self.instances.len() + 1, &self.compiled.plan);
        self.instances.push(Instance::default());
        self.uniforms.resize(rows * plan.tables.uniforms.len(), 0);
        self.hoisted.resize(rows * self.compiled.hoisted_len, 0);
        self.schedules.resize(rows * plan.emitters.len(), Schedule::default());
        self.free_rows.reserve(rows);
        self.stale_rows.reserve(rows);
        for (state, group) in self.groups.iter_mut().zip(&self.compiled.groups) {
            let pages = |particles: usize| group.layout.pages_for(particles.min(RESERVED_PARTICLES));
            state
                .populations
                .push(Population { pages: Vec::with_capacity(pages(group.capacity)), ..Population::default() });
            state.pool.reserve((rows * pages(group.capacity)).min(pages(RESERVED_PARTICLES)));
            self.parcels.reserve(state.pool.reserved_pages() * group.links.len() * (1 + group.sources.len()));
            for &link in &group.links {
                let requests = 2 * (rows * group.capacity).min(RESERVED_PARTICLES);
                self.queues[link].reserve(requests * plan.tables.links[link].width, rows);
            }
            for source in &group.sources {
                let SourceKind::Emitter(emitter) = source.kind else { continue };
                let repeats = |interval: f64| (1.0 / (plan.effect.steps_per_second * interval)) as usize + 1;
                let bursts: usize =
                    plan.emitters[emitter].emitter.bursts.iter().map(|burst| burst.interval.map_or(1, repeats)).sum();
                self.queues[source.queue]
                    .reserve((rows * (bursts + 1) + self.host_bursts.capacity()) * source.width, 0);
            }
        }
        rows as u32 - 1
    }

    pub fn start(&mut self, pose: Pose, seed: u32) -> u32 {
        if self.is_idle() {
            self.remainder = 0;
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
        uniforms[uniform::SEED] = seed;
        self.instances[row as usize].write_pose(uniforms);
        let schedules = &mut self.schedules[row as usize * plan.emitters.len()..];
        schedules.iter_mut().zip(&plan.emitters).for_each(|(schedule, plan)| *schedule = Schedule::new(plan, seed));
    }

    pub fn remove(&mut self, row: u32) {
        self.instances[row as usize].alive = false;
        self.groups.iter_mut().for_each(|group| group.populations[row as usize].clear(&mut group.pool));
        self.queues.iter_mut().for_each(|queue| queue.forget(row));
        self.host_bursts.retain(|burst| burst.row != row);
        self.free_rows.push(row);
    }

    /// The flow of an emitter, if it is emitting at all.
    fn flow(&self, row: u32, emitter: usize) -> Option<f64> {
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
    pub fn advance(&mut self, crew: &mut Crew, ticks: u64) {
        let (step, total) = (self.step_ticks(), self.remainder + ticks);
        for taken in 1..=total / step {
            self.step(crew, (taken * step).saturating_sub(self.remainder) as f64 / ticks as f64);
        }
        self.remainder = total % step;
        self.instances.iter_mut().for_each(|instance| instance.framed[0] = instance.framed[1]);
    }

    fn step(&mut self, crew: &mut Crew, share_of_frame: f64) {
        let step = self.step_ticks();
        for row in 0..self.instances.len() {
            let instance = &mut self.instances[row];
            instance.ticks += step;
            if instance.alive && instance.moving {
                instance.step_pose(share_of_frame);
                self.follow_pose(row as u32);
            }
        }
        self.hoist(crew);
        self.backwards = !self.backwards;
        (0..self.groups.len()).for_each(|group| self.step_group(crew, group));
        self.host_bursts.clear();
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
        let (mut shards, backwards) = (state.pool.shards_mut().iter_mut(), self.backwards);
        let shards = std::iter::from_fn(|| if backwards { shards.next_back() } else { shards.next() });
        crew.share(state.particles, shards, |worker, shard| {
            step_shard(worker, shard, compiled, &compiled.groups[index], &self.hoisted);
        });

        self.groups[index].particles = 0;
        let births: usize = (0..self.instances.len() as u32).map(|row| self.plan_births(index, row)).sum();

        let (group, pool) = (&self.compiled.groups[index], &mut self.groups[index].pool);
        let nursery = Nursery { compiled: &self.compiled, group, queues: &self.queues, hoisted: &self.hoisted };
        let planned = pool.shards_mut().iter_mut().filter(|shard| !shard.runs.is_empty());
        // A birth takes about as long as ten steps.
        crew.share(births * 10, planned, |worker, shard| nursery.deliver(worker, shard));
        group.sources.iter().for_each(|source| self.queues[source.queue].clear());
        if !group.links.is_empty() {
            requests::deliver(pool, &group.links, &mut self.queues, &mut self.parcels);
        }
    }

    /// Tidies an instance's pages and plans its births. Returns how many there will be.
    fn plan_births(&mut self, index: usize, row: u32) -> usize {
        if !self.instances[row as usize].alive {
            return 0;
        }
        let GroupState { pool, populations, .. } = &mut self.groups[index];
        let pages = &mut populations[row as usize].pages;
        let alive = pool.tidy(pages);
        let mut room_in_page = pages.last().map_or(0, |&page| pool.layout.len - pool.len_of(page));
        let vacant = self.compiled.groups[index].capacity.saturating_sub(alive);
        let (mut room, seed) = (vacant, self.uniforms_of(row)[uniform::SEED]);
        for number in 0..self.compiled.groups[index].sources.len() {
            let source = &self.compiled.groups[index].sources[number];
            let span = match source.kind {
                SourceKind::Link(link) => self.queues[link].span(row),
                SourceKind::Emitter(emitter) => self.request_births(index, row, emitter, source.queue),
            };
            let (source, state) = (&self.compiled.groups[index].sources[number], &mut self.groups[index]);
            let population = &mut state.populations[row as usize];
            let mut admission = Admission { pool: &mut state.pool, population, owner: row, seed, room, room_in_page };
            admission.admit((number, source), &self.queues[source.queue].words, span);
            (room, room_in_page) = (admission.room, admission.room_in_page);
        }
        self.groups[index].particles += alive + vacant - room;
        vacant - room
    }

    /// Queues what an emitter owes to a group in this step, and returns where that is in the queue.
    fn request_births(&mut self, group: usize, row: u32, emitter: usize, queue: usize) -> std::ops::Range<usize> {
        let (flow, step) = (self.flow(row, emitter), self.step_ticks());
        let (plan, instance) = (&self.compiled.plan, &self.instances[row as usize]);
        let (words, population) = (&mut self.queues[queue].words, &mut self.groups[group].populations[row as usize]);
        let (start, capacity) = (words.len(), self.compiled.groups[group].capacity as u64);
        let spread = plan.effect.births == BirthTiming::Spread;
        let mut push = |Due { count, rest, spacing }, end: DVec3, velocity: DVec3| {
            // What could never fit takes no ids, or an absurd flow would use them up in seconds.
            let possible = count.min(capacity) as u32;
            population.dropped += count - u64::from(possible);
            if possible > 0 {
                let rest = if spread { rest } else { 0.0 };
                let (origin, velocity) = ((end - instance.origin - velocity * rest).as_vec3(), velocity.as_vec3());
                let numbers = [
                    rest as f32,
                    spacing.min(1e9) as f32,
                    origin.x,
                    origin.y,
                    origin.z,
                    velocity.x,
                    velocity.y,
                    velocity.z,
                ];
                words.extend([0, possible, population.next_id, 0]);
                words.extend(numbers.map(f32::to_bits));
                population.next_id = population.next_id.wrapping_add(possible);
            }
        };
        let asked = &self.host_bursts[self.host_bursts.partition_point(|burst| burst.row < row)..];
        for burst in asked.iter().take_while(|burst| burst.row == row).filter(|burst| burst.emitter == emitter) {
            push(
                Due { count: burst.count.into(), rest: clock::seconds(step), spacing: 0.0 },
                burst.position,
                DVec3::ZERO,
            );
        }
        if let Some(flow) = flow {
            let [before, now] = instance.stepped.map(|pose| pose.position);
            let velocity = (now - before) * plan.effect.steps_per_second;
            let schedule = &mut self.schedules[row as usize * plan.emitters.len() + emitter];
            schedule.advance(&plan.emitters[emitter], flow, instance.ticks - step..instance.ticks, |due| {
                push(due, now, velocity)
            });
        }
        start..words.len()
    }
}
