//! When an emitter's births are due. This runs once for each instance, in double precision, so that a
//! flow neither drifts nor loses its timing however long it runs.

use std::ops::Range as Span;

use glimt_kernel::math::hash_word;

use super::clock;
use crate::effect::{Burst, Range};
use crate::lower::emitters::EmitterPlan;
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

/// An emitter, and the uniforms of an instance.
type Source<'a> = (&'a EmitterPlan, &'a [u32]);

/// When an emitter emits, in ticks.
struct Timing {
    delay: u64,
    duration: u64,
    period: u64,
}

impl Timing {
    fn of(EmitterPlan { emitter, .. }: &EmitterPlan) -> Self {
        let [duration, period] =
            [emitter.duration, emitter.period()].map(|seconds| seconds.map_or(u64::MAX, clock::ticks));
        Self { delay: clock::ticks(emitter.delay), duration, period }
    }
}

pub(super) fn number(uniforms: &[u32], slot: usize) -> f64 {
    f32::from_bits(uniforms[slot]).into()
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

    fn left(&self, (plan, uniforms): Source) -> u64 {
        plan.tank(uniforms).map_or(u64::MAX, |tank| draw(tank, self.key).saturating_sub(self.spent))
    }

    fn take(&mut self, source: Source, count: u64) -> u64 {
        let count = count.min(self.left(source));
        self.spent += count;
        count
    }

    /// Calls `emit` for the births that are due in a step, which covers the ticks in `step`. `detail` is the share of them
    /// that is wanted.
    #[inline]
    pub fn advance(&mut self, source: Source, detail: f64, step: Span<u64>, mut emit: impl FnMut(Due)) {
        let (plan, uniforms) = source;
        if number(uniforms, plan.active) == 0.0 {
            return;
        }
        if plan.emitter.delay == 0.0 && plan.emitter.duration.is_none() {
            return self.advance_within(source, detail, (0, step), 0, &mut emit);
        }
        let Timing { delay, duration, period } = Timing::of(plan);
        for cycle in step.start.saturating_sub(delay) / period..step.end.saturating_sub(delay).div_ceil(period) {
            let start = delay + cycle * period;
            let part = step.start.saturating_sub(start)..(step.end - start).min(duration);
            if !part.is_empty() {
                let after = step.end - start - part.end;
                self.advance_within(source, detail, (cycle as u32, part), after, &mut emit);
            }
        }
    }

    /// The same for a part of one loop, which ends `after` ticks before the step does.
    #[inline]
    fn advance_within(
        &mut self,
        source: Source,
        detail: f64,
        (cycle, part): (u32, Span<u64>),
        after: u64,
        emit: &mut impl FnMut(Due),
    ) {
        let (plan, uniforms) = source;
        for (index, burst) in plan.emitter.bursts.iter().enumerate() {
            for repeat in repeats_before(burst, part.start)..repeats_before(burst, part.end) {
                // Otherwise the optimiser rounds an absent interval too, which is harmless but alarms valgrind.
                let interval = std::hint::black_box(burst.interval.unwrap_or(0.0));
                let tick = clock::ticks(burst.time) + repeat * clock::ticks(interval);
                let key = hash_word(self.key ^ (index as u32 + 1) ^ hash_word(cycle)).wrapping_add(repeat as u32);
                let count = (draw(plan.burst(index, uniforms), key) as f64 * detail + share(!key)) as u64;
                emit(Due {
                    count: self.take(source, count),
                    rest: clock::seconds(part.end + after - tick),
                    spacing: 0.0,
                });
            }
        }
        let flow = (number(uniforms, plan.flow) + plan.travel.map_or(0.0, |slot| number(uniforms, slot))) * detail;
        if flow > 0.0 {
            let (seconds, spacing) = (clock::seconds(part.end - part.start), 1.0 / flow);
            let (wait, owed) = (self.wait, flow * seconds - self.wait);
            // A cast is far quicker than `ceil` on processors without an instruction for it.
            let count = (owed + (1.0 - ROUNDING)) as i64;
            self.wait = count as f64 - owed;
            let rest = seconds + clock::seconds(after) - wait.max(0.0) * spacing;
            emit(Due { count: self.take(source, count as u64), rest, spacing });
        }
    }

    /// Whether it may emit again from `tick` on. What is driven may yet become anything.
    pub fn has_more(&self, source @ (plan, uniforms): Source, tick: u64) -> bool {
        let [may_flow, may_be_active] =
            [0, 1].map(|field| plan.is_driven[field] || number(uniforms, [plan.flow, plan.active][field]) > 0.0);
        let Timing { delay, duration, .. } = Timing::of(plan);
        let past = if plan.emitter.looping { 0 } else { tick.saturating_sub(delay) };
        let pending = |burst| repeats_before(burst, past) < repeats_before(burst, duration);
        let flows = (may_flow || plan.travel.is_some()) && past < duration;
        may_be_active && (flows || plan.emitter.bursts.iter().any(pending)) && self.left(source) > 0
    }
}
