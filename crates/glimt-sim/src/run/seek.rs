//! Takes an instance to any time, from the nearest checkpoint before that.

use std::collections::BTreeMap;

use glam::DVec3;
use glimt_doc::{Error, Fault};

use super::clock;
use super::handles::InstanceId;
use super::instance::Instance;
use super::pose::Pose;
use super::runtime::Runtime;
use super::saved::Saved;
use super::world::{World, gone};
use crate::backend::When;
use crate::lower::layout::uniform;

/// Checkpoints start this many steps apart. That doubles whenever they would not fit.
const LEAST_SPACING: u64 = 16;
/// The farthest that can be sought, in steps.
const MOST_STEPS: u64 = 10_000_000;

/// All that an instance's run depends on. Checkpoints hold for as long as this does.
#[derive(Debug, PartialEq)]
struct Premises {
    serial: u64,
    row: u32,
    /// Its uniforms, with only its seed and its tunable fields.
    uniforms: Vec<u32>,
    pose: Pose,
    colliders: Option<u64>,
    viewer: Option<DVec3>,
}

#[derive(Debug)]
struct Timeline {
    premises: Premises,
    spacing: u64,
    /// By the steps taken. Besides those at the spacing, there is the one that the last seek ended at.
    saved: BTreeMap<u64, Saved>,
    bytes: usize,
}

impl Timeline {
    fn thin_out(&mut self) {
        self.saved.retain(|steps, _| steps.is_multiple_of(self.spacing));
        self.bytes = self.saved.values().map(Saved::bytes).sum();
    }
}

#[derive(Debug)]
pub(super) struct Checkpoints {
    most_bytes: usize,
    timelines: BTreeMap<InstanceId, Timeline>,
}

impl Checkpoints {
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, timelines: BTreeMap::new() }
    }

    pub fn forget(&mut self, instance: InstanceId) {
        self.timelines.remove(&instance);
    }

    pub fn retain(&mut self, keeps: impl Fn(InstanceId) -> bool) {
        self.timelines.retain(|&instance, _| keeps(instance));
    }

    fn bytes(&self) -> usize {
        self.timelines.values().map(|timeline| timeline.bytes).sum()
    }

    /// Saves an instance, if room can be made by thinning out the largest timelines.
    fn add(&mut self, id: InstanceId, (runtime, row): (&Runtime, u32), steps: u64, is_last: bool) {
        let bytes = runtime.saved_bytes(row);
        let is_wanted =
            |own: &Timeline| !own.saved.contains_key(&steps) && (is_last || steps.is_multiple_of(own.spacing));
        while bytes <= self.most_bytes && self.timelines.get(&id).is_some_and(is_wanted) {
            let fits = self.bytes() + bytes <= self.most_bytes;
            if let Some(own) = self.timelines.get_mut(&id).filter(|_| fits) {
                let saved = own.saved.entry(steps).or_default();
                runtime.save(row, saved);
                own.bytes += saved.bytes();
            } else if let Some(largest) = self.timelines.values_mut().max_by_key(|timeline| timeline.bytes) {
                largest.spacing = (2 * largest.spacing).min(1 << 32);
                largest.thin_out();
            }
        }
    }
}

impl Runtime {
    /// Takes an instance back to before its first step, at its present pose and with the fields that the host has set.
    fn restart(&mut self, row: u32, premises: &Premises) {
        self.empty(row);
        self.reset_row(row, Instance::new(premises.pose), premises.uniforms[uniform::SEED]);
        let tables = &self.compiled.plan.tables;
        for slots in tables.fields.values().map(|field| field.slot..field.slot + field.len) {
            self.uniforms[row as usize * tables.uniforms.len()..][slots.clone()]
                .copy_from_slice(&premises.uniforms[slots]);
        }
    }
}

impl World {
    fn premises(&self, runtime: &Runtime, row: u32) -> Premises {
        let (tables, own) = (&runtime.compiled.plan.tables, runtime.uniforms_of(row));
        let mut uniforms = vec![0; own.len()];
        let slots = tables.fields.values().flat_map(|field| field.slot..field.slot + field.len);
        slots.chain([uniform::SEED]).for_each(|slot| uniforms[slot] = own[slot]);
        Premises {
            serial: runtime.compiled.serial,
            row,
            uniforms,
            pose: runtime.instances[row as usize].framed[1],
            colliders: tables.colliders.is_some().then(|| self.colliders.changes()),
            viewer: self.viewer.filter(|_| tables.vocabulary.reads_viewer),
        }
    }

    /// Takes an instance to a [time](Self::time), forwards or back. It is then exactly as if it had played so long from its
    /// start, at its present pose and with its present values, among colliders that stand where they are now. What else the host
    /// has done to it, such as bursts, is gone.
    ///
    /// It leaves checkpoints, which make later seeks quick for as long as those things stay the same.
    pub fn seek(&mut self, id: InstanceId, seconds: f64) -> Result<(), Error> {
        let &(effect, row) = self.instances.get(id).ok_or_else(|| gone("instance"))?;
        let runtime = &self.effects[effect];
        let (step, ticks, premises) = (runtime.compiled.step_ticks, clock::ticks(seconds), self.premises(runtime, row));
        if seconds.is_nan() || ticks / step > MOST_STEPS {
            return Err(Error::new(
                Fault::OutOfRange,
                "",
                format!("the time must be a number, and at most {MOST_STEPS} steps on"),
            ));
        }
        let (goal, before) = (runtime.prewarm_steps() + ticks / step, runtime.instances[row as usize].clone());
        let mut checkpoints = std::mem::replace(&mut self.checkpoints, Checkpoints::new(0));
        let known = checkpoints.timelines.remove(&id).filter(|timeline| timeline.premises == premises);
        let mut timeline =
            known.unwrap_or(Timeline { premises, spacing: LEAST_SPACING, saved: BTreeMap::new(), bytes: 0 });
        let (effects, mut around) = self.split(false);
        let runtime = &mut effects[effect];
        if let Some((_, saved)) = timeline.saved.range(..=goal).next_back() {
            runtime.restore(row, saved);
        } else {
            runtime.restart(row, &timeline.premises);
            runtime.give_first_particles(around.crew, row);
        }
        timeline.thin_out();
        checkpoints.timelines.insert(id, timeline);
        runtime.settle_controls(around.crew);
        runtime.due.clear();
        runtime.due.push(row);
        for steps in runtime.instances[row as usize].ticks / step + 1..=goal {
            runtime.step(&mut around, None);
            checkpoints.add(id, (runtime, row), steps, steps == goal);
        }
        let (instance, Instance { appearance, time_scale, released, .. }) =
            (&mut runtime.instances[row as usize], before);
        let remainder = ticks % step;
        *instance = Instance {
            id,
            appearance,
            time_scale,
            released,
            remainder,
            finished: false,
            cold: false,
            ..instance.clone()
        };
        if runtime.instances.iter().all(|instance| !instance.alive || instance.remainder == remainder) {
            runtime.remainder = remainder;
        }
        runtime.hoist(around.crew);
        runtime.report(When::Now);
        self.checkpoints = checkpoints;
        Ok(())
    }

    /// The memory that the checkpoints of [`Self::seek`] hold.
    pub fn checkpoint_bytes(&self) -> usize {
        self.checkpoints.bytes()
    }
}
