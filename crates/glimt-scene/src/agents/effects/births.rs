//! Particles that are born in the wrong place. The engine itself is asked, with an effect that has only the parts in question.

use glimt_sim::ParticleIndex;
use glimt_sim::effect::{BirthTiming, Effect, Emitter, Group, Modifier, Shape, Space};
use glimt_sim::extend::Module;
use glimt_sim::modules::{Collide, Destroyer, EmitterAttacher, Obstacle, Trigger};
use serde_json::json;

use super::flows::{FOREVER, Flows, births_by, kills_at_birth, meets_others};
use super::{Finding, Severity, Study};

/// How many births show where an emitter puts them.
const SAMPLES: u32 = 512;

/// Births are watched for overlaps for this many steps, or until there have been this many.
const MOST_STEPS: u32 = 120;
const MOST_BIRTHS: usize = 2000;

/// Two overlap if their centres are nearer than this share of the distance at which they touch.
const DEEP: f32 = 0.75;

/// More overlaps than the first share are a finding. Its fix must leave fewer than the second.
const CROWDED: f64 = 0.3;
const ROOMY: f64 = 0.15;

/// A fix tries this many zones, each this much wider than the last.
const TRIES: usize = 12;
const WIDENING: f32 = 1.4;

/// The effect with one group, which takes no actions.
fn alone(effect: &Effect, group: Group) -> Effect {
    let mut alone = Effect {
        groups: vec![Group { on_birth: Vec::new(), on_death: Vec::new(), ..group }],
        prewarm: 0.0,
        ..effect.clone()
    };
    alone.expressions.retain(|at, _| !at.starts_with("groups/"));
    alone
}

/// A modifier that kills at birth, without its actions, and whether it stays where it is in the world.
fn as_killer(modifier: &Modifier) -> Option<(Modifier, bool)> {
    let obstacle = || modifier.module::<Obstacle>().map(|Obstacle { zone, test, .. }| Destroyer { zone, test });
    let destroyer = modifier
        .module::<Destroyer>()
        .or_else(obstacle)
        .filter(|destroyer| modifier.active && kills_at_birth(destroyer.test))?;
    let is_fixed = [modifier.space, destroyer.zone.space].contains(&Space::World);
    Some((Modifier { space: modifier.space, transform: modifier.transform, ..destroyer.into() }, is_fixed))
}

/// The share of an emitter's births that some modifiers kill.
fn share_killed(study: &Study, group: &Group, emitter: &Emitter, modifiers: Vec<Modifier>) -> Option<f64> {
    let emitters = vec![Emitter::burst(SAMPLES, emitter.launch.clone())];
    let probe = alone(
        &study.effect,
        Group { emitters, modifiers, capacity: SAMPLES, immortal: true, particles: None, ..group.clone() },
    );
    let (mut world, _, instance) = study.start(&Effect { births: BirthTiming::EndOfStep, ..probe })?;
    world.step();
    Some(1.0 - world.stats(instance, 0)?.alive as f64 / f64::from(SAMPLES))
}

/// The emitters that are inside a destroyer, and whether that leaves the group without any source.
pub(super) fn killed_at_birth(study: &Study, flows: &Flows, group: usize) -> (Vec<Finding>, bool) {
    let own = &study.effect.groups[group];
    let killers: Vec<_> =
        own.modifiers.iter().enumerate().filter_map(|(index, modifier)| Some((index, as_killer(modifier)?))).collect();
    let (mut findings, mut lost) = (Vec::new(), 0);
    for (index, emitter) in
        own.emitters.iter().enumerate().filter(|(_, emitter)| !killers.is_empty() && births_by(emitter, FOREVER) > 0.0)
    {
        let share_of = |killers: &[(usize, (Modifier, bool))]| {
            share_killed(study, own, emitter, killers.iter().map(|killer| killer.1.0.clone()).collect())
        };
        let Some(share) = share_of(&killers).filter(|&share| share > 0.25) else { continue };
        let worst =
            killers.chunks(1).map(|one| (share_of(one).unwrap_or(0.0), &one[0])).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, &(killer, (_, is_fixed)))) = worst else { continue };
        let (kind, at) = (&own.modifiers[killer].kind, format!("groups/{group}/modifiers/{killer}"));
        // Where only one of the two follows the instance, it depends on where that is.
        let depends = is_fixed != [emitter.launch.space, emitter.launch.zone.space].contains(&Space::World);
        let (severity, how_many) = match share {
            1.0 => (if depends { Severity::Warning } else { Severity::Error }, "all".into()),
            _ => (Severity::Note, format!("{:.0}%", share * 100.0)),
        };
        let place = if depends { ", while the effect is at the origin" } else { "" };
        let message =
            format!("{how_many} of its particles are born where the {kind} at modifiers/{killer} kills them{place}");
        let fix = study.set(format!("Switch the {kind} off"), &format!("{at}/active"), false);
        findings.push(
            study
                .finding("emitter-in-destroyer", severity, &format!("groups/{group}/emitters/{index}"), message)
                .with_fix(fix),
        );
        lost += usize::from(share == 1.0);
    }
    (
        findings,
        lost > 0 && lost == flows.emitters[group].len() && !flows.is_spawned_into(group) && own.particles.is_none(),
    )
}

/// What moves a particle and needs no other group, without any actions.
fn movers(group: &Group) -> Vec<Modifier> {
    let mut movers = group.modifiers.clone();
    movers.retain(|modifier| {
        !meets_others(modifier) && ![EmitterAttacher::kind(), Trigger::kind()].contains(&&*modifier.kind)
    });
    movers.iter_mut().for_each(|modifier| _ = modifier.fields.shift_remove("on_contact"));
    movers
}

/// The share of a group's newborns that lie deep in another of its particles, and the most that are born in one step.
fn share_overlapping(study: &Study, group: Group) -> Option<(f64, usize)> {
    let (radius, step) = (group.collision_radius.unwrap_or(group.radius), 1.0 / study.effect.steps_per_second as f32);
    let scale =
        [study.effect.transform, group.transform].iter().flatten().map(|transform| transform.scale).product::<f32>();
    let (mut world, _, instance) =
        study.start(&alone(&study.effect, Group { collision_radius: Some(radius), ..group }))?;
    let (mut index, mut found, mut births, mut overlaps, mut most) = (ParticleIndex::default(), Vec::new(), 0, 0, 0);
    for _ in 0..MOST_STEPS {
        world.step();
        world.index(instance, 0, &mut index);
        let newborns: Vec<_> = world.particles(instance, 0).filter(|particle| particle.age < step * 1.001).collect();
        for particle in newborns.iter().step_by(newborns.len() / MOST_BIRTHS + 1) {
            index.nearest(particle.position, 2, &mut found);
            overlaps += usize::from(
                found.get(1).is_some_and(|other| other.distance < DEEP * 2.0 * radius * scale * particle.scale.abs()),
            );
            births += 1;
        }
        most = most.max(newborns.len());
        if births >= MOST_BIRTHS || index.len() > 100 * MOST_BIRTHS {
            break;
        }
    }
    (births > 1).then(|| (overlaps as f64 / births as f64, most))
}

/// The sources of a colliding group that put its particles inside each other.
pub(super) fn overlapping(study: &Study, group: usize) -> Vec<Finding> {
    let own = &study.effect.groups[group];
    if !own
        .modifiers
        .iter()
        .any(|modifier| modifier.active && modifier.module::<Collide>().is_some_and(|collide| collide.within))
    {
        return Vec::new();
    }
    let bare = Group { emitters: Vec::new(), particles: None, modifiers: movers(own), ..own.clone() };
    let finding = |field: String, group: Group| {
        let (share, at_once) = share_overlapping(study, group).filter(|found| found.0 > CROWDED)?;
        let message = format!(
            "{:.0}% of these colliding particles start deep inside another, and must first be pushed apart",
            share * 100.0
        );
        Some((study.finding("born-overlapping", Severity::Warning, &field, message), at_once))
    };
    let of_emitter = |(index, emitter): (usize, &Emitter)| {
        let (mut soon, at) = (
            Emitter { also_feeds: Vec::new(), delay: 0.0, ..emitter.clone() },
            format!("groups/{group}/emitters/{index}"),
        );
        let first = soon.bursts.iter().map(|burst| burst.time).fold(f64::MAX, f64::min);
        soon.bursts.iter_mut().for_each(|burst| burst.time -= first);
        let (finding, at_once) = finding(at.clone(), Group { emitters: vec![soon.clone()], ..bare.clone() })?;
        let is_round = matches!(soon.launch.zone.shape, Shape::Point | Shape::Sphere { .. }) && !soon.launch.surface;
        let packed = own.collision_radius.unwrap_or(own.radius) * (2.0 * at_once as f32).cbrt();
        let radii = std::iter::successors(Some(packed), |radius| Some(radius * WIDENING));
        let fix = radii.take(if is_round { TRIES } else { 0 }).find_map(|radius| {
            let (mut wider, zone, radius) = (soon.clone(), &soon.launch.zone, f64::from((radius * 1e3).ceil()) / 1e3);
            let position = glimt_doc::to_value(&zone.position).ok()?;
            let ball = json!({ "type": "sphere", "radius": radius, "position": position, "space": zone.space });
            wider.launch.zone = serde_json::from_value(ball.clone()).ok()?;
            let (share, _) = share_overlapping(study, Group { emitters: vec![wider], ..bare.clone() })?;
            (share < ROOMY)
                .then(|| study.set(format!("Emit from a ball of radius {radius}"), &format!("{at}/zone"), ball))
        });
        Some(finding.with_fix(fix))
    };
    let given = own.particles.as_ref().and_then(|_| {
        finding(format!("groups/{group}/particles"), Group { particles: own.particles.clone(), ..bare.clone() })
    });
    own.emitters.iter().enumerate().filter_map(of_emitter).chain(given.map(|found| found.0)).collect()
}
