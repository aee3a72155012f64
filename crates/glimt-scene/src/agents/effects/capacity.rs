//! A capacity below what a group's sources keep alive.

use glimt_sim::effect::MAX_CAPACITY;

use super::flows::{FOREVER, Flows, lifetime};
use super::{Finding, Severity, Study, Trial};

/// A time by which every burst and tank that ends has done so.
const LATE: f64 = 1e6;

/// Less than this many times the capacity is as likely to be chance.
const TOLERATED: f64 = 1.001;

/// The most that its own emitters keep alive, if none dies early.
fn demand(study: &Study, flows: &Flows, group: usize) -> f64 {
    if ["lifetime", "emitters"].iter().any(|field| study.is_driven(&format!("groups/{group}/{field}"))) {
        return 0.0;
    }
    let (effect, life) = (&study.effect, lifetime(&study.effect.groups[group]));
    let emitters = flows.emitters[group].iter().map(|&(owner, index)| &effect.groups[owner].emitters[index]);
    let starts = emitters.flat_map(|emitter| {
        emitter.bursts.iter().map(|burst| burst.time).chain([0.0]).map(|time| time + emitter.delay)
    });
    let starts = starts.take(256).chain([0.0, LATE]);
    // Just short of a lifetime, so that a burst that comes as another dies does not count twice.
    let span = life * (1.0 - 1e-6);
    let alive = |time: f64| flows.births_by(effect, group, time) - flows.births_by(effect, group, time - span - 1e-9);
    starts.flat_map(|start| [start, start + span]).map(alive).fold(0.0, f64::max)
}

/// Two digits, and a tenth to spare.
fn roomy(count: f64) -> f64 {
    let unit = 10f64.powf((count * 1.1).log10().floor() - 1.0).max(1.0);
    (count * 1.1 / unit).ceil() * unit
}

pub(super) fn finding(study: &Study, flows: &Flows, trial: Option<&Trial>, group: usize) -> Option<Finding> {
    let (own, at) = (&study.effect.groups[group], format!("groups/{group}/capacity"));
    let (capacity, demand) = (f64::from(own.capacity), demand(study, flows, group));
    let is_endless = demand > FOREVER / LATE;
    let dropped = trial.map(|trial| (trial.seconds, trial.groups[group].stats)).filter(|(_, stats)| stats.dropped > 0);
    let (needed, message) = match dropped {
        _ if own.capacity == 0 => return None,
        _ if own.immortal && is_endless && !flows.dies_early[group] => {
            let message =
                "its particles never die and its emitters never stop, so once it is full every birth is dropped";
            return Some(study.finding("capacity", Severity::Note, &at, message));
        }
        _ if demand > capacity * TOLERATED && !is_endless && (!flows.dies_early[group] || dropped.is_some()) => (
            demand,
            format!(
                "its rate times its lifetime is about {demand:.0} particles, but it holds {capacity}, so births are dropped"
            ),
        ),
        Some((seconds, stats)) if stats.dropped as f64 > stats.born as f64 * (TOLERATED - 1.0) => {
            let (dropped, all) = (stats.dropped, stats.born + stats.dropped);
            let message = format!(
                "it holds {capacity} particles, and dropped {dropped} of {all} births in a run of {seconds:.1} s"
            );
            (capacity * (1.0 + 2.0 * dropped as f64 / stats.born.max(1) as f64), message)
        }
        _ => return None,
    };
    let others: f64 = study.effect.groups.iter().map(|group| f64::from(group.capacity)).sum::<f64>() - capacity;
    let raised = Some(roomy(needed)).filter(|raised| raised + others <= f64::from(MAX_CAPACITY));
    let fix = raised.map(|raised| study.set(format!("Raise the capacity to {raised}"), &at, raised as u32));
    Some(study.finding("capacity", Severity::Warning, &at, message).with_fix(fix))
}
