//! Expressions in place of fields, against their formulas.

use glam::DVec3;
use glimt_doc::Fault;
use glimt_sim::effect::Effect;
use glimt_sim::{Pose, Registry};
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near, effect, refusal, shot, sorted};

#[test]
fn a_typed_force_gives_the_bits_of_the_built_in_one() {
    let with = |acceleration: Value| {
        let modifiers = json!([{ "type": "gravity", "acceleration": acceleration }]);
        let group = json!({ "emitters": [{ "type": "random", "flow": 900 }], "modifiers": modifiers });
        Run::new(&json!({ "parameters": { "g": -4 }, "groups": [group] })).steps(40).particles(0)
    };
    let plain = with(json!([0, -8, 0]));
    for typed in [json!("[0, 2 * g, 0]"), json!([0, "g + g", 0]), json!("[0, age < 9 ? -8 : 0, 0]")] {
        // A device may fuse what the processor rounds twice.
        let (found, tolerance) = (with(typed), if crate::backend().is_some() { 1e-5 } else { 0.0 });
        assert_eq!(found.len(), plain.len());
        found.iter().zip(&plain).for_each(|(found, plain)| assert_at(found.position, plain.position.into(), tolerance));
    }
}

#[test]
fn a_force_of_the_position_is_a_spring() {
    let modifiers = json!([{ "type": "gravity", "acceleration": "-4 * position" }]);
    let group = json!({ "lifetime": 9, "emitters": [shot([0.0; 3], [2.0, 0.0, 0.0])], "modifiers": modifiers });
    let document = effect(&json!({ "steps_per_second": 6000, "groups": [group] }));
    // The position is that in the instance's frame.
    let mut run = Run::with(&document, Default::default(), Pose::at([50.0, 0.0, 0.0]));
    assert_at(run.steps(6000).only(0).position, [50.0 + 2f64.sin(), 0.0, 0.0], 2e-3);
}

#[test]
fn values_follow_age_attributes_and_draws() {
    let mut run = Run::of_group(json!({
        "lifetime": "2 + size", "attributes": { "size": "random(1, 3)", "home": "position", "twice": "2 * size" },
        "scale": "twice + age", "angle": "90 * life", "color": "mix(#ff0000, #0000ff, 0.25)", "mass": "length(position - home) + 1",
        "emitters": [{ "type": "random", "bursts": [{ "count": 2000 }], "zone": { "type": "sphere" } }],
    }));
    run.steps(60);
    let mut sizes = Vec::new();
    for chunk in run.world.chunks(run.instance, 0) {
        for (index, &size) in chunk.named("size").unwrap().iter().enumerate() {
            let (particle, size) = (chunk.get(index), f64::from(size));
            assert_near(particle.scale, 2.0 * size + 1.0, 1e-4);
            assert_near(particle.angle.to_degrees(), 90.0 / (2.0 + size), 1e-2);
            assert_near(particle.mass, 2.0, 1e-4);
            assert!(glam::Vec4::from(particle.color).abs_diff_eq([0.75, 0.0, 0.25, 1.0].into(), 1e-3), "{particle:?}");
            sizes.push(size);
        }
    }
    assert!(sizes.len() == 2000 && sizes.iter().all(|size| (1.0..3.0).contains(size)));
    assert_near(sizes.iter().sum::<f64>() / 2000.0, 2.0, 0.05);
}

#[test]
fn set_changes_values_all_at_once() {
    let mut run = Run::of_group(json!({
        "attributes": { "a": 1, "b": 0 }, "scale": 1, "emitters": [shot([0.0; 3], [0.0; 3])],
        "modifiers": [{ "type": "set", "values": { "a": "a + b", "b": "a", "position": "[a, b, 0]" } }],
    }));
    let sums: Vec<_> = (0..7).map(|_| run.steps(1).only(0).position.x).collect();
    assert!(sums.ends_with(&[2.0, 3.0, 5.0, 8.0]) || sums.ends_with(&[3.0, 5.0, 8.0, 13.0]), "{sums:?}");
}

#[test]
fn parameters_are_set_for_each_instance() {
    let emitter = json!({ "type": "straight", "direction": "way", "flow": "60 * power", "active": "on" });
    let parameters = json!({ "power": 1, "way": [1, 0, 0], "tint": "#ff0000", "on": true });
    let mut run = Run::new(
        &json!({ "parameters": parameters, "groups": [{ "lifetime": 9, "color": "tint", "emitters": [emitter] }] }),
    );
    let other = run.world.spawn(run.effect, Pose::IDENTITY).unwrap();
    for (name, values) in [("power", &[3.0][..]), ("way", &[0.0, 0.0, 2.0]), ("tint", &[0.0, 1.0, 0.0, 1.0])] {
        run.world.set(other, run.world.parameter(run.effect, name).unwrap(), values).unwrap();
    }
    let (own, others) = (run.steps(60).particles(0), sorted(&run.world, other, 0));
    assert_eq!((own.len(), others.len()), (60, 180));
    assert_eq!(
        (own[0].color.map(f32::round), others[0].color.map(f32::round)),
        ([1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0])
    );
    assert_at(others[0].velocity.as_dvec3(), DVec3::Z.into(), 1e-6);
    run.set("parameters/on", &[0.0]);
    assert_eq!(run.steps(60).particles(0).len(), 60);
    assert!(run.world.parameter(run.effect, "powr").unwrap_err().message.contains("did you mean \"power\""));
}

#[test]
fn a_result_is_held_to_its_fields_limits() {
    let emitters = json!([{ "type": "static", "flow": "-60 - time" }, shot([0.0; 3], [1.0, 0.0, 0.0])]);
    let modifiers = json!([{ "type": "gravity", "acceleration": "[exp(500 + age), 0, 0]" }]);
    let particle = Run::of_group(json!({ "emitters": emitters, "modifiers": modifiers })).steps(30).only(0);
    assert_near(particle.velocity.x, 5e8, 1e4);
}

#[test]
fn a_mistake_is_reported_at_its_column_in_the_file() {
    let text = "{ \"groups\": [{\n  \"scale\": \"1 + 2 * agee\" }] }";
    let error = Effect::from_jsonc(text, &Registry::default()).unwrap_err();
    let place = error.place.unwrap();
    assert_eq!((place.line, place.column, &*error.path), (2, 21, "groups/0/scale"), "{error}");
    assert!(error.message.contains("did you mean \"age\""), "{error}");

    let cases = [
        (json!({ "scale": "velocity" }), "expected a number, found a vector"),
        (json!({ "color": "age" }), "not a colour"),
        (json!({ "emitters": [{ "type": "static", "flow": "age" }] }), "belongs to a particle"),
        (json!({ "scale": "impact" }), "on_contact"),
        (json!({ "attributes": { "a": "b", "b": "a" } }), "depends on itself"),
        (json!({ "attributes": { "age": 1 } }), "already means"),
        (json!({ "modifiers": [{ "type": "set", "values": { "sclae": 1 } }] }), "did you mean \"scale\""),
    ];
    for (group, words) in cases {
        let error = refusal(&json!({ "groups": [group] }));
        assert!(error.message.contains(words) && error.place.is_some(), "{error}");
    }
    assert_eq!(refusal(&json!({ "groups": [{ "capacity": "2 * 3" }] })).fault, Fault::WrongType);
}

#[test]
fn expressions_are_saved_where_they_stood() {
    let group = json!({ "name": "a/b", "lifetime": [1, "1 + random()"], "scale": { "input": "position.y", "keys": [{ "at": "1 / 4", "value": "age" }] } });
    let original = effect(&json!({ "groups": [group] }));
    let saved = original.to_value();
    assert_eq!(
        (&saved["groups"][0]["lifetime"][1], &saved["groups"][0]["scale"]["input"]),
        (&group["lifetime"][1], &group["scale"]["input"])
    );
    assert_eq!(effect(&saved), original);
}
