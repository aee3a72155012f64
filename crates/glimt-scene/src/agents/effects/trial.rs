//! A run of an effect, for what cannot be told by reading it.

use glam::{DVec3, Vec3};
use glimt_sim::effect::{Blend, Renderer};
use glimt_sim::{DrawData, GroupStats, Sprite};

use super::Study;
use super::flows::{Flows, meets_others};
use crate::report::settling_time;

/// A trial ends after stepping this many particles in all. It is a count, so that findings are the same on any machine.
const MOST_WORK: f64 = 6e7;

/// A step costs at least as much as this many particles.
const STEP_WORK: f64 = 1000.0;

/// A particle that meets others costs about as much as this many that do not.
const MEETING_WORK: f64 = 100.0;

/// Anything fainter is lost in eight bits.
const FAINTEST: f32 = 1.0 / 512.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub stats: GroupStats,
    pub has_lived: bool,
    pub was_seen: bool,
}

pub(super) struct Trial {
    pub groups: Vec<Outcome>,
    pub seconds: f64,
    /// It was not cut short for its cost.
    pub is_complete: bool,
}

fn is_visible(sprite: Sprite, look: &Renderer) -> bool {
    let [r, g, b, opacity] = sprite.color;
    let light = if look.blend == Blend::Add { r.max(g).max(b) * look.intensity } else { 1.0 };
    sprite.radius != 0.0 && (look.form.is_solid() || opacity * light > FAINTEST / 12.92)
}

impl Trial {
    /// Runs until it has settled, or until every group that `is_expected` has been seen and none needs counting.
    pub fn run(study: &Study, flows: &Flows, is_expected: impl Fn(usize) -> bool) -> Option<Self> {
        let (effect, (mut world, _, instance)) = (&study.effect, study.start(&study.effect)?);
        let counts = (0..effect.groups.len()).any(|group| flows.dies_early[group] || flows.is_spawned_into(group))
            || study.is_driven("groups");
        let meets = |group: usize| effect.groups[group].modifiers.iter().any(meets_others);
        let weights: Vec<_> =
            (0..effect.groups.len()).map(|group| if meets(group) { MEETING_WORK } else { 1.0 }).collect();
        let mut trial = Self { groups: vec![Outcome::default(); effect.groups.len()], seconds: 0.0, is_complete: true };
        let (mut data, mut work, end) = (DrawData::default(), 0.0, settling_time(effect));
        let is_awaited = |trial: &Self, group: usize| is_expected(group) && !trial.groups[group].was_seen;
        while trial.seconds < end && (counts || (0..weights.len()).any(|group| is_awaited(&trial, group))) {
            if work > MOST_WORK {
                return Some(Self { is_complete: false, ..trial });
            }
            world.step();
            (trial.seconds, work) = (trial.seconds + 1.0 / effect.steps_per_second, work + STEP_WORK);
            for (group, outcome) in trial.groups.iter_mut().enumerate() {
                outcome.stats = world.stats(instance, group)?;
                outcome.has_lived |= outcome.stats.alive > 0;
                work += outcome.stats.alive as f64 * weights[group];
            }
            if (0..weights.len()).any(|group| is_awaited(&trial, group) && trial.groups[group].stats.alive > 0) {
                world.draw_data(DVec3::ZERO, Vec3::NEG_Z, &mut data);
                for sprites in data.groups() {
                    let look = &effect.groups[sprites.group()].renderer;
                    trial.groups[sprites.group()].was_seen |=
                        (0..sprites.len()).any(|index| is_visible(sprites.get(index), look));
                    work += sprites.len() as f64 * 4.0;
                }
            }
        }
        Some(trial)
    }
}
