//! Takes an effect's instances through time. Each has a clock of its own, and those whose step is due share a pass.

use glam::DVec3;

use super::births::Nursery;
use super::clock;
use super::events::ParticleEvent;
use super::group::step_shard;
use super::requests;
use super::runtime::Runtime;
use super::worker::Crew;
use crate::backend::When;
use crate::colliders::ColliderSet;

/// What a step needs of its world.
pub(super) struct Surroundings<'a> {
    pub crew: &'a mut Crew,
    pub colliders: &'a ColliderSet,
    pub viewer: Option<DVec3>,
    /// Where the host's origin is.
    pub shift: DVec3,
    /// Without it, events are dropped.
    pub events: Option<&'a mut Vec<ParticleEvent>>,
}

/// How much time passes.
#[derive(Clone, Copy)]
pub(super) enum Span {
    Ticks(u64),
    /// One step of all that does not stand still.
    Step,
}

impl Span {
    fn scaled(self, by: f64) -> Self {
        match self {
            Self::Ticks(ticks) => Self::Ticks(if by == 1.0 { ticks } else { (ticks as f64 * by).round() as u64 }),
            Self::Step => {
                if by > 0.0 {
                    self
                } else {
                    Self::Ticks(0)
                }
            }
        }
    }

    fn ticks(self, step: u64) -> u64 {
        if let Self::Ticks(ticks) = self { ticks } else { step }
    }
}

/// How far through a frame of `gained` ticks the step that ends at `end` does so, if it does.
fn share_of_frame(end: u64, remainder: u64, gained: u64) -> Option<f64> {
    (end <= remainder + gained).then(|| end.saturating_sub(remainder) as f64 / gained as f64)
}

impl Runtime {
    /// Each instance takes as many steps as fit its share of `span` and what it had left over.
    pub fn advance(&mut self, around: &mut Surroundings, span: Span) {
        let (step, span) = (self.compiled.step_ticks, span.scaled(self.compiled.plan.effect.time_scale));
        let (ticks, has_colliders) = (span.ticks(step), self.compiled.plan.tables.colliders.is_some());
        if ticks == 0 {
            return;
        }
        self.settle_controls(around.crew);
        for instance in &mut self.instances {
            instance.gained = if instance.alive { span.scaled(instance.time_scale).ticks(step) } else { 0 };
            // Colliders move on the shared clock, so one that has left that hurries a little until it is back in step.
            if has_colliders && instance.alive && instance.time_scale == 1.0 && matches!(span, Span::Ticks(_)) {
                instance.gained += ((self.remainder + step - instance.remainder) % step).min(ticks / 8);
            }
        }
        for end in (1..).map(|round| round * step) {
            self.due.clear();
            for (instance, row) in self.instances.iter_mut().zip(0..) {
                if let Some(share) = share_of_frame(end, instance.remainder, instance.gained) {
                    self.due.push(row);
                    if instance.moving {
                        instance.step_pose(share);
                    }
                }
            }
            let shared = share_of_frame(end, self.remainder, ticks);
            if self.due.is_empty() && shared.is_none() {
                break;
            }
            self.step(around, shared);
        }
        self.remainder = (self.remainder + ticks) % step;
        for instance in self.instances.iter_mut().filter(|instance| instance.gained > 0) {
            (instance.remainder, instance.framed[0]) =
                ((instance.remainder + instance.gained) % step, instance.framed[1]);
        }
    }

    pub fn prewarm_steps(&self) -> u64 {
        let step = self.compiled.step_ticks;
        (clock::ticks(self.compiled.plan.effect.prewarm) + step / 2) / step
    }

    /// Takes all new instances through the prewarm together.
    pub fn prewarm(&mut self, around: &mut Surroundings) {
        self.settle_controls(around.crew);
        self.due.clear();
        let rows = self.instances.iter_mut().zip(0..);
        self.due.extend(
            rows.filter_map(|(instance, row)| (std::mem::take(&mut instance.cold) && instance.alive).then_some(row)),
        );
        if !self.due.is_empty() {
            (0..self.prewarm_steps()).for_each(|_| self.step(around, None));
            self.report(When::Later);
        }
    }

    /// Steps the rows that are due. Colliders travel to a share of the way through the host's frame, or else stand still.
    pub fn step(&mut self, around: &mut Surroundings, share_of_frame: Option<f64>) {
        for index in 0..self.due.len() {
            let (row, instance) = (self.due[index], &mut self.instances[self.due[index] as usize]);
            (instance.ticks, instance.is_due, instance.cold) = (instance.ticks + self.compiled.step_ticks, true, false);
            if instance.moving {
                instance.moving = instance.stepped != [instance.framed[1]; 2];
                self.follow_pose(row);
            }
        }
        if let Some(view) = &self.compiled.plan.tables.colliders {
            view.step(around.colliders, share_of_frame, self.instances.iter().map(|instance| instance.origin));
        }
        let crew = &mut *around.crew;
        self.run_controls(crew, around.viewer);
        self.hoist(crew);
        let due = std::mem::take(&mut self.due);
        self.carry(crew, &due);
        self.due = due;
        if self.remote.is_some() {
            self.step_remotely(around);
        } else {
            self.step_here(crew);
        }
        self.host_bursts.retain(|burst| !self.instances[burst.row as usize].is_due);
        self.tell_host(around.events.as_deref_mut(), around.shift);
        for index in 0..self.due.len() {
            let instance = &mut self.instances[self.due[index] as usize];
            instance.is_due = false;
            if instance.tuned {
                self.settle_moves(self.due[index]);
            }
        }
    }

    fn step_here(&mut self, crew: &mut Crew) {
        self.meet(crew);
        self.backwards = !self.backwards;
        for group in 0..self.groups.len() {
            let start = crew.now();
            self.step_group(crew, group);
            self.spent[group] += crew.now() - start;
        }
    }

    fn step_group(&mut self, crew: &mut Crew, index: usize) {
        let (compiled, state) = (&self.compiled, &mut self.groups[index]);
        crew.share_slice(state.particles, state.pool.shards_mut(), self.backwards, |worker, shard| {
            step_shard(worker, shard, compiled, &compiled.groups[index], (&self.hoisted, &self.instances));
        });
        self.groups[index].particles = 0;
        let births: usize = (0..self.due.len()).map(|due| self.plan_births(index, self.due[due])).sum();
        let (group, pool) = (&self.compiled.groups[index], &mut self.groups[index].pool);
        let nursery = Nursery { compiled: &self.compiled, group, queues: &self.queues, hoisted: &self.hoisted };
        // A birth takes about as long as twenty steps.
        crew.share_slice(births * 20, pool.shards_mut(), !self.backwards, |worker, shard| {
            nursery.deliver(worker, shard)
        });
        group
            .sources
            .iter()
            .for_each(|source| self.queues[source.queue].retain(|row| !self.instances[row as usize].is_due));
        if !group.queues.is_empty() {
            requests::deliver(pool, &group.queues, &mut self.queues, &mut self.parcels);
        }
    }
}
