//! What hosts do with an instance between its start and its end.

use glam::DVec3;
use glimt_doc::Error;

use super::clock;
use super::handles::{EffectId, InstanceId};
use super::instance::Instance;
use super::pose::Pose;
use super::world::World;
use crate::Appearance;
use crate::effect::MAX_TIME_SCALE;

impl World {
    fn change(&mut self, id: InstanceId, change: impl FnOnce(&mut Instance)) {
        if let Some(&(effect, row)) = self.instances.get(id) {
            change(&mut self.effects[effect].instances[row as usize]);
        }
    }

    /// Starts an instance that removes itself once it has finished.
    pub fn play(&mut self, effect: EffectId, pose: Pose) -> Result<InstanceId, Error> {
        self.spawn(effect, pose).inspect(|&id| self.change(id, |instance| instance.released = true))
    }

    /// Removes an instance and its particles at once. The next instance of the effect reuses its memory.
    pub fn remove(&mut self, id: InstanceId) {
        if let Some((effect, row)) = self.instances.remove(id) {
            self.effects[effect].remove(row);
            self.checkpoints.forget(id);
        }
    }

    /// Stops an instance's emitters, and lets its particles live out their lives.
    pub fn stop(&mut self, id: InstanceId) {
        self.change(id, |instance| instance.emitting = false);
    }

    /// The same, and removes it after that.
    pub fn drain(&mut self, id: InstanceId) {
        self.change(id, |instance| (instance.emitting, instance.released) = (false, true));
    }

    /// Whether an instance has no particles and no births to come, or is gone.
    pub fn is_finished(&self, id: InstanceId) -> bool {
        self.find(id).is_none_or(|(runtime, row)| runtime.is_finished(row))
    }

    /// The instances that have finished in the last [`Self::advance`] or [`Self::step`]. Those that remove themselves are gone.
    pub fn finished(&self) -> &[InstanceId] {
        &self.finished
    }

    pub(super) fn collect_finished(&mut self) {
        for runtime in self.effects.values_mut().filter(|runtime| !runtime.is_idle()) {
            for row in 0..runtime.instances.len() as u32 {
                let is_finished = runtime.instances[row as usize].alive && runtime.is_finished(row);
                let Instance { id, released, finished, .. } = &mut runtime.instances[row as usize];
                self.finished.extend((!std::mem::replace(finished, is_finished) && is_finished).then_some(*id));
                if is_finished && *released {
                    self.instances.remove(*id);
                    self.checkpoints.forget(*id);
                    runtime.remove(row);
                }
            }
        }
    }

    /// Says how an instance is drawn. It runs on even if it is hidden.
    pub fn set_appearance(&mut self, id: InstanceId, appearance: Appearance) {
        self.change(id, |instance| instance.appearance = appearance);
    }

    /// Says how fast an instance's time passes, from 0 to 100, on top of its effect's own `time_scale`.
    pub fn set_time_scale(&mut self, id: InstanceId, scale: f64) {
        self.change(id, |instance| instance.time_scale = if scale > 0.0 { scale.min(MAX_TIME_SCALE) } else { 0.0 });
    }

    /// The seconds that an instance has played for, without its prewarm.
    pub fn time(&self, id: InstanceId) -> Option<f64> {
        self.find(id)
            .map(|(runtime, row)| runtime.stepped_time(row) + clock::seconds(runtime.instances[row as usize].remainder))
    }

    /// Moves an instance. It travels to `pose` during the next [`Self::advance`], and emits along the way. One whose time
    /// stands still is there at once. A pose that is not finite is ignored.
    pub fn set_pose(&mut self, id: InstanceId, pose: Pose) {
        let Some(&(effect, row)) = self.instances.get(id).filter(|_| pose.is_usable()) else { return };
        let (runtime, goal) = (&mut self.effects[effect], pose.moved(self.shift));
        let instance = &mut runtime.instances[row as usize];
        if instance.framed[1] == goal {
            return;
        }
        if instance.time_scale * runtime.compiled.plan.effect.time_scale == 0.0 {
            return self.teleport(id, pose);
        }
        (instance.framed[1], instance.moving) = (goal, true);
        if runtime.has_local_groups() {
            runtime.write_pose(row);
        }
    }

    /// Puts an instance at `pose` without travelling there. Its particles stay where they are, unless they are local.
    pub fn teleport(&mut self, id: InstanceId, pose: Pose) {
        let Some(&(effect, row)) = self.instances.get(id).filter(|_| pose.is_usable()) else { return };
        let runtime = &mut self.effects[effect];
        runtime.instances[row as usize].teleport(pose.moved(self.shift));
        if runtime.has_local_groups() {
            runtime.settle_pose(&mut self.crew, row);
        }
    }

    /// The point that the positions in an instance's [`Chunk`](crate::Chunk)s are relative to. It follows
    /// the instance in jumps, so that precision holds however far it goes.
    pub fn origin(&self, id: InstanceId) -> Option<DVec3> {
        self.find(id).map(|(runtime, row)| runtime.instances[row as usize].origin - self.shift)
    }
}
