//! Why a group shows nothing.

use glimt_sim::effect::{Blend, Emitter, Form, Group, Interpolator};
use serde_json::{Value, json};

use super::flows::{FOREVER, Flows, births_by};
use super::{Finding, Severity, Study, Trial};

/// A field of a group that is to blame, what is wrong, and a value that would do.
type Reason = (String, &'static str, Option<Value>);

fn reason(field: &str, message: &'static str, value: impl Into<Option<Value>>) -> Option<Reason> {
    Some((field.into(), message, value.into()))
}

/// Every value that it is given.
fn values<T: Copy>(interpolator: &Interpolator<T>) -> Vec<T> {
    match interpolator {
        Interpolator::Fixed(range) => range.values().to_vec(),
        Interpolator::Linear { from, to } => [from.values(), to.values()].concat(),
        Interpolator::Graph(graph) => graph.keys.iter().flat_map(|key| key.value.values()).copied().collect(),
    }
}

fn always<T: Copy>(interpolator: &Option<Interpolator<T>>, test: impl Fn(T) -> bool) -> bool {
    interpolator.as_ref().is_some_and(|interpolator| values(interpolator).into_iter().all(test))
}

fn silent_emitter(emitter: &Emitter) -> Option<Reason> {
    match () {
        () if births_by(emitter, FOREVER) > 0.0 => None,
        () if !emitter.active => reason("active", "the emitter is not active", json!(true)),
        () if emitter.tank.is_some_and(|tank| tank.ends() == [0; 2]) => {
            reason("tank", "the emitter's tank is empty", json!(100))
        }
        () => reason("flow", "the emitter has neither a flow nor a burst of anything", json!(100)),
    }
}

fn never_emits(study: &Study, flows: &Flows, group: usize) -> Option<Reason> {
    let own = &study.effect.groups[group];
    let silent = own.emitters.iter().enumerate().find_map(|(index, emitter)| {
        silent_emitter(emitter).map(|(field, message, value)| (format!("emitters/{index}/{field}"), message, value))
    });
    match () {
        () if flows.is_fed[group] => None,
        () if own.capacity == 0 => {
            reason("capacity", "the group has no room for any particle", json!(Group::default().capacity))
        }
        () if silent.is_some() => silent,
        () if flows.is_spawned_into(group) || !flows.emitters[group].is_empty() => {
            reason("", "nothing that feeds the group ever has a particle to give", None)
        }
        () => reason(
            "emitters",
            "the group has no emitter, and nothing spawns into it",
            json!([{ "type": "random", "flow": 100 }]),
        ),
    }
}

fn never_seen(group: &Group) -> Option<Reason> {
    let (look, is_sprite) = (&group.renderer, !group.renderer.form.is_solid());
    let adds = is_sprite && look.blend == Blend::Add;
    match () {
        () if !look.visible => reason("renderer/visible", "the group is hidden", json!(true)),
        () if group.radius == 0.0 => reason("radius", "its particles have no size", json!(0.05)),
        () if always(&group.scale, |scale| scale == 0.0) => reason("scale", "its particles have no size", json!(1)),
        () if look.form == Form::Sprite && look.size.contains(&0.0) => {
            reason("renderer/size", "its sprites have no area", json!([1, 1]))
        }
        () if !group.immortal && group.lifetime.ends() == [0.0; 2] => {
            reason("lifetime", "its particles die as they are born", json!(1))
        }
        () if is_sprite && always(&group.color, |color| color.0[3] == 0) => {
            reason("color", "its colour never has any opacity", json!("#ffffff"))
        }
        () if adds && look.intensity == 0.0 => reason("renderer/intensity", "its sprites add no light", json!(1)),
        () if adds && always(&group.color, |color| color.0[..3] == [0; 3]) => {
            reason("renderer/blend", "its sprites are black, which adds no light", json!("alpha"))
        }
        () => None,
    }
}

/// An unseen group that others are born from, or that they react to, may well be meant so.
fn severity(study: &Study, flows: &Flows, group: usize) -> Severity {
    let serves = flows.spawnings.iter().any(|spawning| spawning.from == group && spawning.to != group)
        || study.is_referred_to(group);
    let others = study.effect.groups.iter().enumerate().any(|(other, own)| other != group && never_seen(own).is_none());
    if serves && others { Severity::Note } else { Severity::Warning }
}

pub(super) fn by_its_fields(study: &Study, flows: &Flows, group: usize) -> Vec<Finding> {
    let finding = |rule, severity, (field, message, value): Reason| {
        let at = glimt_doc::path::join(&format!("groups/{group}"), &field);
        let fix = value.map(|value| study.set(format!("Set {field} to {value}"), &at, value));
        study.finding(rule, severity, &at, message).with_fix(fix)
    };
    let silent = never_emits(study, flows, group).map(|reason| finding("never-emits", Severity::Warning, reason));
    let unseen = never_seen(&study.effect.groups[group])
        .map(|reason| finding("never-seen", severity(study, flows, group), reason));
    silent.into_iter().chain(unseen).collect()
}

/// For a group whose fields give no reason.
pub(super) fn by_trial(study: &Study, flows: &Flows, trial: &Trial, group: usize) -> Option<Finding> {
    let outcome = Some(trial.groups[group]).filter(|outcome| trial.is_complete && !outcome.was_seen)?;
    let (rule, cause) = match () {
        () if outcome.stats.born == 0 && flows.needs_scene => return None,
        () if outcome.stats.born == 0 => ("never-emits", "no particle was born"),
        () if !outcome.has_lived => ("never-seen", "every particle died in the step of its birth"),
        () => ("never-seen", "no particle had both a size and any opacity"),
    };
    let message = format!("in a run of {:.1} s, {cause}", trial.seconds);
    Some(study.finding(
        rule,
        if rule == "never-seen" { severity(study, flows, group) } else { Severity::Warning },
        &format!("groups/{group}"),
        message,
    ))
}
