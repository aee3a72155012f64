//! Pairs that meet at speed. They are taken one at a time and in order, so each conserves what it should.

use super::law::{self, lane, one, plain};
use super::motion::Part;
use super::{Step, record};
use crate::quad::resize;
use crate::{Quad, Records, sort_by_high_half};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Impact {
    /// Seconds into the step.
    pub time: f32,
    pub spheres: [u32; 2],
}

#[derive(Debug, Default)]
pub(super) struct Impacts {
    all: Vec<Impact>,
    /// The time and index of each, from the earliest.
    order: Vec<u64>,
    spare: Vec<u64>,
    done: usize,
}

impl Impacts {
    pub fn collect(&mut self, parts: &[Part]) {
        let room = parts.iter().map(|part| part.springs.impacts.capacity()).sum();
        self.all.clear();
        self.all.reserve(room);
        parts.iter().for_each(|part| self.all.extend_from_slice(&part.springs.impacts));
        for list in [&mut self.order, &mut self.spare] {
            list.clear();
            list.reserve(room);
        }
        resize(&mut self.order, self.all.len());
        for ((entry, impact), index) in self.order.iter_mut().zip(&self.all).zip(0..) {
            *entry = u64::from(impact.time.to_bits()) << 32 | index;
        }
        sort_by_high_half(&mut self.order, &mut self.spare);
        self.done = 0;
    }

    /// Goes back to each impact of the substep that has just ended, and bends the paths from there.
    pub fn apply(
        &mut self,
        (step, substep): (&Step, u32),
        (parts, part_len): (&mut [Part], usize),
        sorted: &Records,
        probes: &mut Records,
        changes: &mut Records,
    ) {
        let (now, width) = (step.h * substep as f32, probes.width());
        let is_due = |impact: &Impact| impact.time <= now || substep == step.substeps;
        for impact in self.order[self.done..].iter().map(|&entry| self.all[entry as u32 as usize]).take_while(is_due) {
            self.done += 1;
            let spheres = impact.spheres.map(|sphere| sphere as usize);
            let [own, other] = spheres.map(|sphere| parts[sphere / part_len].get(sphere));
            let reach: f32 = spheres.iter().map(|&sphere| sorted.row(sphere)[record::PLACE].0[3]).sum();
            let velocity = other.velocity - own.velocity;
            let before = other.position - own.position - velocity * step.h;
            let meeting = law::meeting(lane(before), lane(velocity), one(reach), one(step.h));
            if meeting.touches.0 == 0 {
                continue;
            }
            let time = f32::from_bits(meeting.time.0);
            let [a, b] = spheres.map(|sphere| step.kind(sorted.row(sphere)));
            let (restitution, friction) = (one(a.restitution.max(b.restitution)), one(a.friction.max(b.friction)));
            let normal = lane((before + velocity * time).normalize_or_zero());
            let impulse = plain(law::rebound(normal, lane(velocity), restitution, friction))
                / (own.inverse_mass + other.inverse_mass);

            for (sphere, share) in spheres.into_iter().zip([-own.inverse_mass, other.inverse_mass]) {
                let (kick, since) = (impulse * share, step.h - time);
                parts[sphere / part_len].strike(
                    step,
                    sphere,
                    kick,
                    since,
                    &mut probes.rows_mut()[sphere * width..][..width],
                );
                for (quad, change) in
                    changes.rows_mut()[2 * sphere..].iter_mut().zip([kick * (since + step.dt - now), kick])
                {
                    *quad = Quad::new(quad.vector() + change, quad.0[3]);
                }
            }
        }
    }
}
