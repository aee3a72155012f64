//! Instances that end by themselves, events, time scales and far origins.

use glam::DVec3;
use glimt_sim::effect::EventKind;
use glimt_sim::{Pose, Settings};
use serde_json::{Value, json};

use crate::determinism::Spawning;
use crate::support::{Run, assert_at, assert_near, effect, shot, sorted};

/// Noise, trails, a controller, contacts and children.
pub fn lively() -> Value {
    let splash = json!([{ "type": "spawn", "group": "sparks", "count": [0, 2], "emitter": { "type": "spheric" } }]);
    json!({
        "parameters": { "power": 1 },
        "controllers": [{ "type": "noise", "name": "gust" }, { "type": "oscillator", "name": "pulse", "period": 0.7 }],
        "groups": [
            { "name": "sparks", "lifetime": [0.1, 0.5] },
            {
                "lifetime": [1, 2], "renderer": { "form": "trail" },
                "emitters": [{ "type": "random", "flow": "power * (300 + 200 * pulse)", "speed": 2, "bursts": [{ "count": [5, 50], "interval": 0.4 }] }],
                "modifiers": [
                    { "type": "curl_noise" }, { "type": "gravity", "acceleration": ["3 * gust", -5, 0] },
                    { "type": "obstacle", "zone": { "type": "plane", "position": [0, -0.5, 0] }, "on_contact": splash },
                ],
            },
        ],
    })
}

#[test]
fn a_played_instance_says_once_that_it_has_finished_and_is_gone() {
    let child = json!([{ "type": "spawn", "group": "child" }]);
    let emitter = json!({ "type": "static", "flow": 100, "delay": 0.5, "duration": 0.25 });
    let mut run = Run::new(
        &json!({ "groups": [{ "name": "child", "lifetime": 0.25 }, { "emitters": [emitter], "on_death": child }] }),
    );
    let played = run.world.play(run.effect, Pose::IDENTITY).unwrap();
    let signals: Vec<_> = (1..=200)
        .flat_map(|step| run.steps(1).world.finished().iter().map(|&id| (step, id)).collect::<Vec<_>>())
        .collect();
    // The last parent dies at 1.74 s, and its child is born a step later, since its group comes first.
    assert_eq!(signals, [(121, run.instance), (121, played)]);
    assert_eq!((run.world.effect_of(played), run.world.effect_of(run.instance)), (None, Some(run.effect)));
}

#[test]
fn a_drained_instance_goes_with_its_last_particle() {
    let mut run = Run::of_group(json!({ "lifetime": 0.5, "emitters": [{ "type": "static", "flow": 600 }] }));
    run.steps(60);
    run.world.drain(run.instance);
    assert_near(run.steps(29).particles(0).len() as f64, 10.0, 1.0);
    run.steps(2);
    assert_eq!(run.world.effect_of(run.instance), None);
}

#[test]
fn events_tell_when_and_where_a_particle_is_born_lands_and_dies() {
    let modifiers = json!([{ "type": "gravity", "acceleration": [0, -10, 0] }, { "type": "obstacle", "zone": { "type": "plane" }, "restitution": 1, "friction": 0 }]);
    let group = json!({ "lifetime": 1.51, "events": ["birth", "contact", "death"], "emitters": [shot([0.0, 6.0, 0.0], [2.0, 0.0, 0.0])], "modifiers": modifiers });
    let settings = Settings { max_catch_up: 9.0, ..Settings::default() };
    let mut run = Run::with(&effect(&json!({ "groups": [group] })), settings, Pose::at([100.0, 0.0, 0.0]));
    run.world.advance(2.0);
    let &[birth, contact, death] = run.world.events() else { panic!("{:?}", run.world.events()) };
    assert_eq!([birth.kind, contact.kind, death.kind], [EventKind::Birth, EventKind::Contact, EventKind::Death]);
    assert!(birth.id == death.id && birth.instance == run.instance && contact.modifier == Some(1));
    let fall = 1.2_f64.sqrt();
    for (event, time) in [(birth, 0.0), (contact, fall), (death, 1.51)] {
        assert_near(event.time, time, 1e-3);
        assert_near(event.position.x, 100.0 + 2.0 * time, 2e-3);
    }
    assert_at(contact.position, [100.0 + 2.0 * fall, 0.0, 0.0], 2e-3);
    assert_at(contact.normal.as_dvec3(), [0.0, 1.0, 0.0], 1e-6);
    assert_near(contact.speed, 10.0 * fall, 1e-2);
    assert_eq!(run.steps(1).world.events(), []);
}

#[test]
fn events_are_complete_and_in_one_order_on_any_threads() {
    let group = json!({ "capacity": 90_000, "lifetime": [0.1, 0.3], "events": ["birth", "death"], "emitters": [{ "type": "random", "flow": 300_000 }] });
    let [one, many] = [1, 5].map(|threads| {
        let settings = Settings { threads: Box::new(Spawning(threads)), ..Settings::default() };
        let mut run = Run::with(&effect(&json!({ "groups": [group] })), settings, Pose::IDENTITY);
        run.world.advance(0.4);
        let count = |kind| run.world.events().iter().filter(|event| event.kind == kind).count();
        assert_eq!((count(EventKind::Birth), count(EventKind::Death)), (120_000, 120_000 - run.particles(0).len()));
        run.world.events().to_vec()
    });
    assert!(one == many && one.is_sorted_by(|a, b| a.time <= b.time + 1e-6));
}

#[test]
fn a_prewarmed_instance_equals_one_that_has_played_at_its_place() {
    let mut warmed = lively();
    warmed["prewarm"] = json!(5);
    let [mut warmed, mut played] = [warmed, lively()]
        .map(|document| Run::with(&effect(&document), Settings::default(), Pose::at([100.0, 0.0, 0.0])));
    assert!(warmed.drawn(DVec3::ZERO) == played.steps(300).drawn(DVec3::ZERO));
    assert!(warmed.steps(9).particles(1) == played.steps(9).particles(1) && warmed.particles(1).len() > 400);
    assert_near(warmed.world.time(warmed.instance).unwrap(), 0.15, 1e-9);
}

#[test]
fn nothing_changes_while_time_stands_still() {
    let [mut paused, mut steady] = [(); 2].map(|()| Run::new(&lively()));
    [&mut paused, &mut steady].into_iter().for_each(|run| run.world.advance(0.91));
    let before = (paused.drawn(DVec3::ZERO), paused.particles(1));
    (0..1000).for_each(|_| paused.world.advance(0.0));
    paused.world.set_time_scale(paused.instance, 0.0);
    (0..1000).for_each(|_| paused.steps(1).world.advance(0.013));
    assert!((paused.drawn(DVec3::ZERO), paused.particles(1)) == before);
    paused.world.set_time_scale(paused.instance, 1.0);
    assert!(paused.steps(50).drawn(DVec3::ZERO) == steady.steps(50).drawn(DVec3::ZERO));
}

#[test]
fn time_scales_multiply_and_keep_the_steps() {
    let mut slow = lively();
    slow["time_scale"] = json!(0.5);
    let (mut slow, mut plain) = (Run::new(&slow), Run::new(&lively()));
    let twin = slow.world.spawn_seeded(slow.effect, Pose::IDENTITY, 0).unwrap();
    slow.world.set_time_scale(twin, 3.0);
    (0..100).for_each(|_| slow.world.advance(0.02));
    assert!(slow.particles(1) == plain.steps(60).particles(1));
    assert!(sorted(&slow.world, twin, 1) == plain.steps(120).particles(1));
}

#[test]
fn motion_and_trails_are_the_same_far_away_and_after_the_origin_shifts() {
    let far = DVec3::new(1e7, 0.0, -1e7);
    let [mut near, mut away] =
        [DVec3::ZERO, far].map(|place| Run::with(&effect(&lively()), Settings::default(), Pose::at(place)));
    assert!(near.steps(90).drawn(DVec3::ZERO) == away.steps(90).drawn(far));
    away.world.shift_origin(far);
    assert!(near.drawn(DVec3::ZERO) == away.drawn(DVec3::ZERO));
    for run in [&mut near, &mut away] {
        run.world.set_pose(run.instance, Pose::at([2.0, 0.0, 0.0]));
        run.steps(30);
    }
    assert!(near.drawn(DVec3::ZERO) == away.drawn(DVec3::ZERO) && near.particles(1) == away.particles(1));
}
