//! Controllers against their formulas, and their connections.

use std::f64::consts::TAU;

use glimt_doc::Fault;
use glimt_sim::effect::Effect;
use glimt_sim::extend::expression::Value as Output;
use glimt_sim::extend::{Control, Scope, Tick};
use glimt_sim::{Pose, Registry, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::{Run, assert_near, length, refusal, shot};

/// One particle whose scale shows a number.
fn showing(controllers: Value, scale: impl Into<Value>) -> Value {
    let group = json!({ "lifetime": 1e6, "scale": scale.into(), "emitters": [shot([0.0; 3], [0.0; 3])] });
    json!({ "parameters": { "rate": 1 }, "controllers": controllers, "groups": [group] })
}

#[track_caller]
fn assert_follows(controllers: Value, shown: &str, formula: impl Fn(f64) -> f64) {
    let mut run = Run::new(&showing(controllers, shown));
    for step in 1..=200 {
        assert_near(run.steps(1).only(0).scale, formula(f64::from(step) / 60.0), 1e-4);
    }
}

#[test]
fn each_controller_follows_its_formula() {
    assert_follows(json!([{ "type": "time", "name": "t", "speed": 2 }]), "t", |t| 2.0 * t);
    assert_follows(json!([{ "type": "time", "name": "t", "period": 1.234 }]), "t.progress", |t| (t / 1.234).fract());
    let wave = |wave| json!([{ "type": "oscillator", "name": "w", "wave": wave, "period": 0.713, "phase": 90, "amplitude": 2, "offset": 3 }]);
    let angle = |t: f64| TAU * (t / 0.713 + 0.25);
    assert_follows(wave("sine"), "w", |t| 3.0 + 2.0 * angle(t).sin());
    assert_follows(wave("square"), "w", |t| 3.0 + 2.0 * angle(t).sin().signum());
    assert_follows(wave("triangle"), "w", |t| 3.0 + 2.0 * angle(t).sin().asin() * 4.0 / TAU);
    assert_follows(wave("saw"), "w", |t| 3.0 + 2.0 * (angle(t) / 2.0).tan().atan() * 4.0 / TAU);
    let keys =
        json!([{ "at": 0, "value": [0, 1, 0] }, { "at": 1, "value": [0, 5, 0] }, { "at": 2, "value": [0, 1, 0] }]);
    let curve = |looping| json!([{ "type": "curve", "name": "c", "keys": keys, "looping": looping }]);
    assert_follows(curve(false), "c.y", |t| 5.0 - 4.0 * (t.min(2.0) - 1.0).abs());
    assert_follows(curve(true), "c.y", |t| 5.0 - 4.0 * (t % 2.0 - 1.0).abs());
}

#[test]
fn controllers_feed_each_other_in_one_step_whatever_their_order() {
    let controllers = json!([
        { "type": "split", "name": "parts", "value": "whole * 2" },
        { "type": "compose", "name": "whole", "y": "square", "z": 7 },
        { "type": "expression", "name": "square", "value": "t * t" },
        { "type": "time", "name": "t" },
    ]);
    assert_follows(controllers, "parts.y + parts.z", |t| 2.0 * t * t + 14.0);
}

#[test]
fn noise_wanders_smoothly_within_its_amplitude() {
    let mut run = Run::new(&showing(json!([{ "type": "noise", "name": "n", "amplitude": 2, "offset": 5 }]), "n"));
    let values: Vec<_> = (0..3000).map(|_| run.steps(1).only(0).scale).collect();
    assert!(values.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.3 && (3.0..=7.0).contains(&pair[0])));
    assert!(values.iter().any(|&value| value > 6.0) && values.iter().any(|&value| value < 4.0));
}

#[test]
fn a_change_of_period_makes_no_jump_and_an_hour_makes_no_drift() {
    let mut run = Run::new(&showing(json!([{ "type": "oscillator", "name": "w", "period": "1 / rate" }]), "w + 2"));

    assert_near(run.steps(60 * length(3600, 1) + 10).only(0).scale, 2.0 + (TAU / 6.0).sin(), 2e-3);
    run.set("parameters/rate", &[5.0]);
    assert_near(run.steps(1).only(0).scale, 3.0, 2e-3);
}

#[test]
fn a_connection_stays_with_its_key_when_keys_pass_each_other() {
    let keys = json!([{ "at": 0, "value": 1 }, { "at": "rate", "value": "t + 10" }, { "at": 2, "value": 3 }]);
    let mut run = Run::new(&showing(json!([{ "type": "time", "name": "t" }]), json!({ "input": "1.5", "keys": keys })));
    assert_near(run.steps(60).only(0).scale, (11.0 + 3.0) / 2.0, 1e-4);
    run.set("parameters/rate", &[4.0]);
    assert_near(run.steps(1).only(0).scale, 2.5, 1e-4);
    run.set("parameters/rate", &[1.5]);
    assert_near(run.steps(59).only(0).scale, 12.0, 1e-4);
}

#[test]
fn wrong_connections_are_refused_by_name() {
    let named = |name: &str, value: &str| json!({ "type": "expression", "name": name, "value": value });
    let cases = [
        (json!([named("a", "b + 1"), named("b", "a")]), "a", Fault::Cycle, "a uses b uses a"),
        (json!([named("a", "[1, 2, 3]")]), "a", Fault::Syntax, "found a vector"),
        (json!([named("sway", "1")]), "swey", Fault::Syntax, "did you mean \"sway\""),
        (json!([named("a", "1")]), "a.progress", Fault::Syntax, "a.progress"),
        (json!([named("rate", "1")]), "1", Fault::Duplicate, "rate"),
        (json!([named("a", "age")]), "a", Fault::Syntax, "belongs to a particle"),
        (json!([{ "type": "osilator", "name": "a" }]), "a", Fault::UnknownName, "did you mean \"oscillator\""),
    ];
    for (controllers, shown, fault, words) in cases {
        let error = refusal(&showing(controllers, shown));
        assert!(
            error.fault == fault && error.message.contains(words) && error.place.is_some(),
            "{:?} {error}",
            error.fault
        );
    }
}

/// Follows its goal.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Lag {
    goal: f32,
}

impl Control for Lag {
    fn kind() -> &'static str {
        "lag"
    }

    fn run(&self, scope: &Scope, tick: &mut Tick) {
        let value = tick.kept("value").lerp(scope.number("goal", self.goal), tick.dt());
        tick.keep("value", value);
        tick.output("value", Output::Number(value));
    }
}

#[test]
fn a_users_controller_keeps_state_and_is_driven() {
    let mut registry = Registry::default();
    registry.register_controller::<Lag>();
    let document = showing(json!([{ "type": "lag", "name": "slow", "goal": "4 * rate" }]), "slow");
    let effect = Effect::from_jsonc(&document.to_string(), &registry).unwrap();
    let mut run = Run::with(&effect, Settings { registry, ..Settings::default() }, Pose::IDENTITY);
    assert_near(run.steps(60).only(0).scale, 4.0 * (1.0 - (59.0_f64 / 60.0).powi(60)), 1e-4);
}
