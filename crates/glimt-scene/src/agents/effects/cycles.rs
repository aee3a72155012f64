//! Groups that spawn each other without bound.
//!
//! Spawning is a branching process. It dies out if the greatest eigenvalue of the matrix of mean children is below 1,
//! and grows if that is above.

use super::flows::{FOREVER, Flows, Spawning};
use super::{Finding, Severity, Study};

const ROUNDS: usize = 2000;

/// How many particles each one leads to in the next generation, in the long run.
fn growth(spawnings: &[&Spawning], groups: usize) -> f64 {
    let (mut counts, mut factor) = (vec![1.0 / groups as f64; groups], 1.0);
    for _ in 0..ROUNDS {
        // Keeping the parents adds 1 to every eigenvalue, which makes a cycle of any length settle.
        let mut next = counts.clone();
        spawnings.iter().for_each(|spawning| next[spawning.to] += counts[spawning.from] * spawning.children.min(1e6));
        factor = next.iter().sum();
        counts = next.into_iter().map(|count| count / factor).collect();
    }
    factor - 1.0
}

pub(super) fn findings(study: &Study, flows: &Flows) -> Vec<Finding> {
    let (effect, count) = (&study.effect, study.effect.groups.len());
    let reach: Vec<_> =
        (0..count).map(|group| flows.reached_from([group].into_iter(), |other| flows.is_fed[other])).collect();
    let finding = |first: usize| {
        let members: Vec<_> = (0..count).filter(|&other| reach[first][other] && reach[other][first]).collect();
        let within: Vec<_> = flows
            .spawnings
            .iter()
            .filter(|spawning| members.contains(&spawning.from) && members.contains(&spawning.to))
            .collect();
        let last = within.last().filter(|_| members[0] == first)?;
        let certain: Vec<_> = within.iter().copied().filter(|spawning| spawning.is_certain).collect();
        let is_renewed = (0..count).any(|source| {
            reach[source][first]
                && flows.births_by(effect, source, FOREVER) > flows.births_by(effect, source, FOREVER / 2.0)
        });
        let is_unbounded = |factor: f64| factor > 1.001 || (factor > 0.999 && is_renewed);
        let (least, most) = (growth(&certain, count), growth(&within, count));
        let (severity, words) = match () {
            () if is_unbounded(least) => (Severity::Error, format!("leads to {least:.2} more")),
            () if most > 1.001 => (Severity::Warning, format!("may lead to {most:.2} more")),
            () => return None,
        };
        let names: Vec<_> = members.iter().map(|&group| format!("{:.40?}", effect.groups[group].name)).collect();
        let message =
            format!("each particle of {} {words}, so their number grows until capacity stops it", names.join(" and "));
        Some(
            study
                .finding("spawn-cycle", severity, &last.path, message)
                .with_fix(study.remove("Remove this source of births", &last.path)),
        )
    };
    (0..count).filter_map(finding).collect()
}
