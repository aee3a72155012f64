//! What can be wrong with an effect. Most rules read it, and some try it out in the engine itself.

mod births;
mod capacity;
mod cycles;
mod flows;
mod trial;
mod unseen;

use glimt_sim::effect::Budget;

use super::{Finding, Fix, Review, Severity, Study};
use crate::report::{Cost, measure_effect};
use flows::Flows;
use trial::Trial;

pub(super) fn review(review: &mut Review) {
    review.each_effect(|study| {
        let mut findings = broken(study);
        let flows = Flows::of(study);
        let cycles = cycles::findings(study, &flows);
        // Why each group will not be seen, where that can be told without running it.
        let mut reasons: Vec<_> =
            (0..study.effect.groups.len()).map(|group| unseen::by_its_fields(study, &flows, group)).collect();
        let mut trial = None;
        if study.errors.is_empty() {
            // A part of a group cannot be tried alone if expressions tie it to the rest.
            for (group, reason) in
                reasons.iter_mut().enumerate().filter(|(group, _)| !study.is_driven(&format!("groups/{group}")))
            {
                let (killed, is_every_source) = births::killed_at_birth(study, &flows, group);
                findings.extend(births::overlapping(study, group));
                if is_every_source { reason.extend(killed) } else { findings.extend(killed) }
            }
            trial = Trial::run(study, &flows, |group| reasons[group].is_empty());
            findings.extend(budget(study));
        }
        for (group, reason) in reasons.into_iter().enumerate() {
            findings.extend(
                trial
                    .as_ref()
                    .filter(|_| reason.is_empty())
                    .and_then(|trial| unseen::by_trial(study, &flows, trial, group)),
            );
            findings.extend(reason);
            findings.extend(capacity::finding(study, &flows, trial.as_ref(), group).filter(|_| cycles.is_empty()));
        }
        if study.effect.groups.is_empty() {
            findings.push(study.finding("never-emits", Severity::Warning, "groups", "the effect has no groups"));
        }
        findings.into_iter().chain(cycles).collect()
    });
}

/// Missing assets, and overrides that do not fit.
fn broken(study: &Study) -> Vec<Finding> {
    let errors = study
        .errors
        .iter()
        .map(|error| study.finding(Finding::rule_of(error), Severity::Error, &error.path, &error.message));
    let refusals = study.refusals.iter().map(|error| {
        let at = (study.subject, &*error.path);
        Finding::new(Finding::rule_of(error), Severity::Error, at, &error.message)
            .with_fix(Fix::remove("Remove the override", at))
    });
    let textures = study.effect.groups.iter().enumerate().filter_map(|(index, group)| {
        let texture =
            group.renderer.texture.as_ref().filter(|texture| !study.library.has_texture(&study.file, texture))?;
        let (at, message) = (
            format!("groups/{index}/renderer/texture"),
            format!("there is no file {texture:.200?}, so the built-in sprite is drawn"),
        );
        Some(
            study
                .finding("missing-asset", Severity::Warning, &at, message)
                .with_fix(study.remove("Use the built-in sprite", &at)),
        )
    });
    errors.chain(refusals).chain(textures).collect()
}

fn budget(study: &Study) -> Vec<Finding> {
    let Some((budget, mut run)) = study.effect.budget.and_then(|budget| Some((budget, study.start(&study.effect)?)))
    else {
        return Vec::new();
    };
    let cost = measure_effect((&mut run.0, run.2), budget.seconds);
    over_budget(&budget, &cost)
        .map(|(field, message)| study.finding("budget", Severity::Error, &format!("budget/{field}"), message))
        .collect()
}

/// Each field of a budget that a run has exceeded, and by what.
pub(super) fn over_budget(budget: &Budget, cost: &Cost) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let (seconds, megabytes) = (cost.seconds, cost.peak_bytes as f64 / 1e6);
    let lines = [
        (
            "particles",
            budget.particles.map(f64::from),
            cost.peak as f64,
            format!("{} particles were alive at once", cost.peak),
        ),
        (
            "milliseconds",
            budget.milliseconds,
            cost.busiest_ms,
            format!("the busiest second took {:.3} ms for each 1/60 s", cost.busiest_ms),
        ),
        ("megabytes", budget.megabytes, megabytes, format!("particles took {megabytes:.3} MB at once")),
    ];
    lines.into_iter().filter_map(move |(field, most, found, words)| {
        Some((
            field,
            format!("in a run of {seconds:.1} s, {words}, and the budget is {}", most.filter(|&most| found > most)?),
        ))
    })
}
