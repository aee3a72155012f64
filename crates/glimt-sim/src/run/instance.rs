//! What each running copy of an effect has of its own, besides its particles.

use glam::DVec3;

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
    /// Its row is in use.
    pub alive: bool,
    pub emitting: bool,
    pub appearance: Appearance,
    /// Its uniforms have changed since they were hoisted.
    pub stale: bool,
    /// A host has set a field since the last step.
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
}

impl Instance {
    pub fn new(pose: Pose) -> Self {
        let mut instance = Self { alive: true, emitting: true, origin: pose.position, ..Self::default() };
        instance.teleport(pose);
        instance
    }

    pub fn teleport(&mut self, pose: Pose) {
        (self.stepped, self.framed, self.moving) = ([pose; 2], [pose; 2], true);
    }

    /// Takes the pose on to the end of a step, which is `share` of the way through the host's frame.
    pub fn step_pose(&mut self, share: f64) {
        self.stepped = [self.stepped[1], self.framed[0].towards(&self.framed[1], share)];
        self.moving = self.stepped != [self.framed[1]; 2];
    }

    pub fn write_pose(&self, uniforms: &mut [u32]) {
        let [before, now] = &self.stepped;
        uniforms[uniform::POSE..][..8].copy_from_slice(&now.words(self.origin, now));
        uniforms[uniform::PREVIOUS_POSE..][..8].copy_from_slice(&before.words(self.origin, now));
        uniforms[uniform::WORLD_ORIGIN..][..3].copy_from_slice(&(-self.origin).as_vec3().to_array().map(f32::to_bits));
    }
}
