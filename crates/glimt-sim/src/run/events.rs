//! What has happened to particles, for hosts.

use glam::{DVec3, Vec3};

use super::clock;
use super::handles::InstanceId;
use super::runtime::Runtime;
use super::world::World;
use crate::effect::EventKind;
use crate::lower::reports::{REPORT_WIDTH, Report};

/// Something that happened to a particle, in a group that lists its kind among its `events`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleEvent {
    /// What happened.
    pub kind: EventKind,
    /// In which instance.
    pub instance: InstanceId,
    /// The index of the particle's group.
    pub group: usize,
    /// The particle's id.
    pub id: u64,
    /// When, as [`World::time`] counts.
    pub time: f64,
    /// Where the particle was in the world, or the point of the contact.
    pub position: DVec3,
    /// The particle's velocity at the end of the step, or at its birth.
    pub velocity: Vec3,
    /// Of a contact, the surface's normal on the particle's side. Otherwise +y.
    pub normal: Vec3,
    /// Of a contact, how fast it came towards the surface. Otherwise 0.
    pub speed: f32,
    /// Of a contact, the index of the modifier that it met.
    pub modifier: Option<usize>,
}

/// An instance at the end of a step.
pub(super) struct Stamp {
    instance: InstanceId,
    time: f64,
    origin: DVec3,
}

impl Stamp {
    /// From the words of a report's row after the first.
    pub fn event(&self, report: &Report, words: &[u32], shift: DVec3) -> ParticleEvent {
        let number = |index: usize| f32::from_bits(words[index]);
        let [position, normal, velocity] =
            [3, 6, 9].map(|first| Vec3::from([0, 1, 2].map(|axis| number(first + axis))));
        ParticleEvent {
            kind: report.kind,
            instance: self.instance,
            group: report.group,
            id: u64::from(words[1]) << 32 | u64::from(words[0]),
            time: self.time - f64::from(number(2)),
            position: self.origin - shift + position.as_dvec3(),
            velocity,
            normal,
            speed: number(12),
            modifier: report.modifier,
        }
    }
}

/// Those of one step.
pub(super) fn sort_events(events: &mut [ParticleEvent]) {
    let rest = |event: &ParticleEvent| (event.group, event.id, event.kind, event.modifier);
    events.sort_unstable_by(|a, b| {
        a.instance.cmp(&b.instance).then(a.time.total_cmp(&b.time)).then_with(|| rest(a).cmp(&rest(b)))
    });
}

impl Runtime {
    pub fn stamp(&self, row: u32) -> Stamp {
        let instance = &self.instances[row as usize];
        Stamp { instance: instance.id, time: self.stepped_time(row), origin: instance.origin }
    }

    /// An instance's seconds at the end of its last step. A prewarm comes before 0.
    pub fn stepped_time(&self, row: u32) -> f64 {
        clock::seconds(
            self.instances[row as usize].ticks.saturating_sub(self.prewarm_steps() * self.compiled.step_ticks),
        )
    }

    /// Empties the queues of the step's reports.
    pub fn tell_host(&mut self, events: Option<&mut Vec<ParticleEvent>>, shift: DVec3) {
        let tables = &self.compiled.plan.tables;
        let queues = tables.links.len()..tables.links.len() + tables.reports.len();
        if let Some(events) = events {
            let first = events.len();
            for (report, (row, words)) in tables
                .reports
                .iter()
                .zip(&self.queues[queues.clone()])
                .flat_map(|(report, queue)| queue.parts().map(move |part| (report, part)))
            {
                let stamp = self.stamp(row);
                events.extend(words.chunks_exact(REPORT_WIDTH).map(|words| stamp.event(report, &words[1..], shift)));
            }
            sort_events(&mut events[first..]);
        }
        self.queues[queues].iter_mut().for_each(|queue| queue.clear());
    }
}

impl World {
    /// The events of the last [`Self::advance`] or [`Self::step`]: by effect, then by step and instance, and then in order of time.
    pub fn events(&self) -> &[ParticleEvent] {
        &self.events
    }
}
