//! When an emitter's births are due. This runs once for each instance, in double precision, so that a
//! flow neither drifts nor loses its timing however long it runs.

use std::ops::Range as Span;

use glimt_kernel::math::hash_word;

use super::clock;
use crate::effect::{Burst, Range};
use crate::lower::blueprint::EmitterPlan;
use crate::lower::scope::salted;

/// Keeps a birth that is due at the very end of a step, but for rounding, for the next.
const ROUNDING: f64 = 1e-7;

/// Births at even intervals.
pub(super) struct Due {
    pub count: u64,
    /// Seconds from the first to the end of the step.
    pub rest: f64,
    pub spacing: f64,
}

/// One emitter of one instance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Schedule {
    /// The share of a period until the flow's next birth.
    wait: f64,
    /// Births taken from the tank.
    spent: u64,
    key: u32,
}

fn share(key: u32) -> f64 {
    f64::from(hash_word(key)) / 4_294_967_296.0
}

fn draw(range: Range<u32>, key: u32) -> u64 {
    let [a, b] = range.ends();
    u64::from(a.min(b)) + ((f64::from(a.abs_diff(b)) + 1.0) * share(key)) as u64
}

/// The repeats of a burst that come before a tick.
fn repeats_before(burst: &Burst, tick: u64) -> u64 {
    let elapsed = tick.saturating_sub(clock::ticks(burst.time));
    match burst.interval {
        Some(interval) => elapsed.div_ceil(clock::ticks(interval)).min(burst.times.map_or(u64::MAX, u64::from)),
        None => elapsed.min(1),
    }
}

impl Schedule {
    pub fn new(plan: &EmitterPlan, seed: u32) -> Self {
        let key = hash_word(hash_word(seed) ^ plan.site.salt);
        Self { wait: if plan.emitter.random_start { share(salted(key, "wait")) } else { 0.0 }, spent: 0, key }
    }

    fn left(&self, plan: &EmitterPlan) -> u64 {
        plan.emitter.tank.map_or(u64::MAX, |tank| draw(tank, self.key).saturating_sub(self.spent))
    }

    fn take(&mut self, plan: &EmitterPlan, count: u64) -> u64 {
        let count = count.min(self.left(plan));
        self.spent += count;
        count
    }

    /// Calls `emit` for the births that are due in a step, which covers the ticks in `step`.
    #[inline]
    pub fn advance(&mut self, plan: &EmitterPlan, flow: f64, step: Span<u64>, mut emit: impl FnMut(Due)) {
        for (burst, index) in plan.emitter.bursts.iter().zip(1u32..) {
            for repeat in repeats_before(burst, step.start)..repeats_before(burst, step.end) {
                let tick = clock::ticks(burst.time) + repeat * clock::ticks(burst.interval.unwrap_or(0.0));
                let count = draw(burst.count, hash_word(self.key ^ index).wrapping_add(repeat as u32));
                emit(Due { count: self.take(plan, count), rest: clock::seconds(step.end - tick), spacing: 0.0 });
            }
        }
        if flow > 0.0 {
            let (seconds, spacing) = (clock::seconds(step.end - step.start), 1.0 / flow);
            let (wait, owed) = (self.wait, flow * seconds - self.wait);
            // A cast is far quicker than `ceil` on processors without an instruction for it.
            let count = (owed + (1.0 - ROUNDING)) as i64;
            self.wait = count as f64 - owed;
            emit(Due { count: self.take(plan, count as u64), rest: seconds - wait.max(0.0) * spacing, spacing });
        }
    }

    /// Whether it will emit again from `tick` on.
    pub fn has_more(&self, plan: &EmitterPlan, flow: f64, tick: u64) -> bool {
        let pending = |burst| repeats_before(burst, tick) < repeats_before(burst, u64::MAX);
        self.left(plan) > 0 && (flow > 0.0 || plan.emitter.bursts.iter().any(pending))
    }
}
