//! What each running copy of an effect has of its own, besides its particles.

use glam::DVec3;

use super::handles::InstanceId;
use super::pose::Pose;
use super::sprites::Appearance;
use crate::lower::layout::uniform;

/// Births that the host has asked for.
#[derive(Clone, Copy, Debug)]
pub(super) struct HostBurst {
    pub row: u32,
    pub emitter: usize,
    pub count: u32,
    pub position: DVec3,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Instance {
    pub id: InstanceId,
    /// It takes part in the step that is running.
    pub is_due: bool,
    /// Its row is in use.
    pub alive: bool,
    pub emitting: bool,
    pub appearance: Appearance,
    /// Its uniforms have changed since they were hoisted.
    pub stale: bool,
    /// Its controllers have yet to give the values that it starts from.
    pub unsettled: bool,
    /// It is removed once it has finished.
    pub released: bool,
    /// The host has been told that it has finished.
    pub finished: bool,
    /// It has yet to take the steps of its effect's prewarm.
    pub cold: bool,
    pub time_scale: f64,
    /// Ticks that it has been given and no step has used, and those that it is given in this frame.
    pub remainder: u64,
    pub gained: u64,
    /// A field has been set or driven since the last step.
    pub tuned: bool,
    /// Its pose may differ from that of the last step.
    pub moving: bool,
    /// Its own time, up to the end of the last step.
    pub ticks: u64,
    /// What its particles' positions are relative to.
    pub origin: DVec3,
    /// At the start and the end of the last step.
    pub stepped: [Pose; 2],
    /// At the host's last frame, and at the end of its next.
    pub framed: [Pose; 2],
    /// Where the particles of its local groups have been taken to.
    pub carried: Pose,
}

impl Instance {
    pub fn new(pose: Pose) -> Self {
        let mut instance = Self {
            alive: true,
            emitting: true,
            cold: true,
            time_scale: 1.0,
            origin: pose.position,
            carried: pose,
            ..Self::default()
        };
        instance.teleport(pose);
        instance
    }

    pub fn note_tuning(&mut self) {
        self.tuned = true;
        self.unsettled |= self.ticks == 0;
    }

    pub fn teleport(&mut self, pose: Pose) {
        (self.stepped, self.framed, self.moving) = ([pose; 2], [pose; 2], true);
    }

    /// Takes the pose on to the end of a step, which is `share` of the way through the host's frame.
    pub fn step_pose(&mut self, share: f64) {
        self.stepped = [self.stepped[1], self.framed[0].towards(&self.framed[1], share)];
    }

    pub fn write_pose(&self, uniforms: &mut [u32]) {
        let [before, now] = &self.stepped;
        let poses = [
            (uniform::POSE, now),
            (uniform::PREVIOUS_POSE, before),
            (uniform::CARRIED_POSE, &self.carried),
            (uniform::SHOWN_POSE, &self.framed[1]),
        ];
        for (slot, pose) in poses {
            uniforms[slot..][..8].copy_from_slice(&pose.words(self.origin, now));
        }
        uniforms[uniform::WORLD_ORIGIN..][..3].copy_from_slice(&(-self.origin).as_vec3().to_array().map(f32::to_bits));
    }
}
