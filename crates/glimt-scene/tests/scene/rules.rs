//! Each built-in rule finds its fault, and its fix mends it and can be undone.

use glimt_scene::Scene;
use glimt_scene::agents::{self, Severity};
use serde_json::{Value, json};

use crate::support::*;

fn of_groups(groups: Value) -> Scene {
    Disk::with(&[("fx", json!({ "groups": groups }))]).open("fx")
}

/// A sound group with some fields replaced.
fn group(fields: Value) -> Value {
    let mut group = json!({ "name": "g", "emitters": [{ "type": "random", "flow": 100 }] });
    fields.as_object().unwrap().iter().for_each(|(name, value)| group[name] = value.clone());
    group
}

fn with(fields: Value) -> Scene {
    of_groups(json!([group(fields)]))
}

#[track_caller]
fn assert_finds(mut scene: Scene, expected: (&str, Severity, &str), has_fix: bool) {
    let mut agents = scene.agents(agents::built_in());
    let found = agents.run().all.clone();
    assert_eq!(
        found.iter().map(|finding| (finding.rule, finding.severity, &*finding.path)).collect::<Vec<_>>(),
        [expected],
        "{found:#?}"
    );
    assert_eq!(found[0].fix.is_some(), has_fix);
    if let Some(fix) = &found[0].fix {
        scene.edit(&fix.label, |edit| fix.apply(edit)).unwrap();
        assert_eq!(agents.run().all, []);
        scene.undo().unwrap();
        assert_eq!(agents.run().all, found);
    }
}

#[track_caller]
fn assert_clean(mut scene: Scene) {
    assert_eq!(scene.agents(agents::built_in()).run().all, []);
}

fn spawn(group: &str, count: Value) -> Value {
    json!([{ "type": "spawn", "group": group, "count": count }])
}

#[test]
fn capacity() {
    let found = ("capacity", Severity::Warning, "groups/g/capacity");
    assert_finds(with(json!({ "capacity": 150, "lifetime": [1, 3] })), found, true);
    assert_finds(
        with(
            json!({ "capacity": 99, "emitters": [{ "type": "random", "bursts": [{ "count": 60, "time": 30 }, { "count": 60, "time": 30.5 }] }] }),
        ),
        found,
        true,
    );
    assert_finds(
        of_groups(
            json!([group(json!({ "name": "a", "on_death": spawn("g", json!(9)) })), { "name": "g", "capacity": 500 }]),
        ),
        found,
        true,
    );
    assert_finds(with(json!({ "immortal": true })), ("capacity", Severity::Note, found.2), false);
    assert_clean(with(json!({ "capacity": 100 })));
    assert_clean(with(
        json!({ "capacity": 60, "emitters": [{ "type": "random", "bursts": [{ "count": 60 }, { "count": 60, "time": 2 }] }] }),
    ));
    let cage = json!([{ "type": "destroyer", "test": "outside", "zone": { "type": "sphere" } }]);
    assert_clean(with(json!({ "capacity": 150, "lifetime": 50, "modifiers": cage })));
}

#[test]
fn spawn_cycles() {
    let once = json!([{ "type": "random", "bursts": [{}] }]);
    assert_finds(
        with(json!({ "emitters": once, "on_death": spawn("g", json!(2)) })),
        ("spawn-cycle", Severity::Error, "groups/g/on_death/0"),
        true,
    );
    let pair = json!([group(json!({ "on_death": spawn("h", json!(3)) })), { "name": "h", "on_death": spawn("g", json!([0, 1])) }]);
    assert_finds(of_groups(pair), ("spawn-cycle", Severity::Error, "groups/h/on_death/0"), true);
    assert_finds(
        with(json!({ "on_death": spawn("g", json!(1)) })),
        ("spawn-cycle", Severity::Error, "groups/g/on_death/0"),
        true,
    );
    assert_clean(with(json!({ "emitters": once, "on_death": spawn("g", json!(1)) })));
    assert_clean(with(json!({ "on_death": spawn("g", json!([0, 1])) })));
}

#[test]
fn missing_assets_and_dangling_overrides() {
    assert_finds(
        with(json!({ "renderer": { "texture": "gone.png" } })),
        ("missing-asset", Severity::Warning, "groups/g/renderer/texture"),
        true,
    );
    let obstacle = json!([{ "type": "obstacle", "zone": { "type": "mesh", "file": "gone.obj" } }]);
    assert_finds(
        with(json!({ "modifiers": obstacle })),
        ("missing-asset", Severity::Error, "groups/g/modifiers/0/zone/file"),
        false,
    );
    let beside_box =
        |node: Value| scene(json!([node, { "mesh": { "type": "box" } }]), json!({ "groups": [group(json!({}))] }));
    assert_finds(
        beside_box(json!({ "effect": { "file": "gone" } })),
        ("missing-asset", Severity::Error, "nodes/0/effect/file"),
        true,
    );
    assert_finds(
        beside_box(json!({ "mesh": { "type": "mesh", "file": "gone" } })),
        ("missing-asset", Severity::Error, "nodes/0/mesh/file"),
        true,
    );
    assert_finds(beside_box(json!({ "collider": {} })), ("invalid", Severity::Error, "nodes/0/collider"), true);
    let dangling = json!({ "effect": { "file": "fx", "overrides": { "groups/h/radius": 1 } } });
    assert_finds(
        beside_box(dangling),
        ("dangling-reference", Severity::Error, "nodes/0/effect/overrides/groups~1h~1radius"),
        true,
    );
}

#[test]
fn why_do_i_see_nothing() {
    let cases = [
        (json!({ "emitters": [] }), "never-emits", "emitters"),
        (json!({ "emitters": [{ "type": "random" }] }), "never-emits", "emitters/0/flow"),
        (json!({ "emitters": [{ "type": "random", "flow": 9, "active": false }] }), "never-emits", "emitters/0/active"),
        (json!({ "emitters": [{ "type": "random", "flow": 9, "tank": 0 }] }), "never-emits", "emitters/0/tank"),
        (json!({ "capacity": 0 }), "never-emits", "capacity"),
        (json!({ "lifetime": 0 }), "never-seen", "lifetime"),
        (json!({ "radius": 0 }), "never-seen", "radius"),
        (json!({ "scale": { "keys": [{ "at": 0, "value": 0 }] } }), "never-seen", "scale"),
        (json!({ "color": { "from": "#f000", "to": "#00f0" } }), "never-seen", "color"),
        (json!({ "color": "#000" }), "never-seen", "renderer/blend"),
        (json!({ "renderer": { "visible": false } }), "never-seen", "renderer/visible"),
        (json!({ "renderer": { "intensity": 0 } }), "never-seen", "renderer/intensity"),
        (json!({ "renderer": { "size": [1, 0] } }), "never-seen", "renderer/size"),
    ];
    for (fields, rule, field) in cases {
        assert_finds(with(fields), (rule, Severity::Warning, &format!("groups/g/{field}")), true);
    }
    let only_when_fast = json!({ "input": "speed", "keys": [{ "at": 50, "value": 0 }, { "at": 60, "value": 1 }] });
    assert_finds(with(json!({ "scale": only_when_fast })), ("never-seen", Severity::Warning, "groups/g"), false);
    let floor = json!([{ "type": "obstacle", "zone": { "type": "plane", "position": [0, -99, 0] }, "on_contact": spawn("h", json!(1)) }]);
    assert_finds(
        of_groups(json!([group(json!({ "modifiers": floor })), { "name": "h" }])),
        ("never-emits", Severity::Warning, "groups/h"),
        false,
    );
    assert_finds(of_groups(json!([])), ("never-emits", Severity::Warning, "groups"), false);
}

#[test]
fn why_do_i_see_nothing_in_a_scene() {
    let with_nodes = |nodes| scene(nodes, json!({ "groups": [group(json!({}))] }));
    let (sparks, camera) =
        (json!({ "effect": { "file": "fx" } }), |position: [f32; 3]| json!({ "position": position, "camera": {} }));
    assert_finds(
        with_nodes(json!([{ "light": { "type": "point" } }])),
        ("never-seen", Severity::Warning, "nodes"),
        false,
    );
    assert_finds(
        with_nodes(json!([{ "scale": 0, "children": [sparks] }])),
        ("never-seen", Severity::Warning, "nodes/0/scale"),
        true,
    );
    assert_finds(
        with_nodes(json!([{ "visible": false }, sparks])),
        ("never-seen", Severity::Note, "nodes/0/visible"),
        true,
    );
    assert_finds(
        with_nodes(json!([camera([0.0, 0.0, -5.0]), sparks])),
        ("never-seen", Severity::Warning, "nodes/0/camera"),
        true,
    );
    assert_clean(with_nodes(json!([camera([0.0, 2.0, 5.0]), sparks])));
}

#[test]
fn an_emitter_inside_a_destroyer() {
    let destroyer = |x: f32| json!([{ "type": "destroyer", "zone": { "type": "box" }, "transform": { "position": [x, 0, 0], "scale": 4 } }]);
    let at = "groups/g/emitters/0";
    assert_finds(with(json!({ "modifiers": destroyer(1.9) })), ("emitter-in-destroyer", Severity::Error, at), true);
    assert_clean(with(json!({ "modifiers": destroyer(2.1) })));
    let wide = json!([{ "type": "random", "flow": 100, "zone": { "type": "sphere" } }]);
    assert_finds(
        with(json!({ "emitters": wide, "modifiers": destroyer(2.0) })),
        ("emitter-in-destroyer", Severity::Note, at),
        true,
    );
}

#[test]
fn colliding_particles_that_are_born_overlapping() {
    let emitting =
        |emitter: Value| with(json!({ "radius": 0.1, "emitters": [emitter], "modifiers": [{ "type": "collide" }] }));
    let found = ("born-overlapping", Severity::Warning, "groups/g/emitters/0");
    assert_finds(emitting(json!({ "type": "static", "bursts": [{ "count": 300, "time": 9 }] })), found, true);
    assert_finds(emitting(json!({ "type": "straight", "flow": 100, "speed": 5 })), found, true);
    assert_clean(emitting(json!({ "type": "straight", "flow": 100, "speed": 25 })));
}

#[test]
fn budgets() {
    let effect =
        |budget: Value| Disk::with(&[("fx", json!({ "budget": budget, "groups": [group(json!({}))] }))]).open("fx");
    assert_finds(effect(json!({ "particles": 90 })), ("budget", Severity::Error, "budget/particles"), false);
    assert_finds(effect(json!({ "megabytes": 0.001 })), ("budget", Severity::Error, "budget/megabytes"), false);
    assert_finds(effect(json!({ "milliseconds": 0 })), ("budget", Severity::Error, "budget/milliseconds"), false);
    assert_clean(effect(json!({ "particles": 90, "seconds": 0.5, "megabytes": 1 })));
    let two = json!({ "budget": { "particles": 150 }, "nodes": vec![json!({ "effect": { "file": "fx" } }); 2] });
    assert_finds(
        Disk::with(&[("scene", two), ("fx", json!({ "groups": [group(json!({}))] }))]).open("scene"),
        ("budget", Severity::Error, "budget/particles"),
        false,
    );
}

#[test]
fn effects_are_judged_as_they_run() {
    let silent = json!({ "groups": [group(json!({ "capacity": 100, "emitters": [{ "type": "random" }] }))] });
    let player = |flow: u32| json!({ "effect": { "file": "fx", "overrides": { "groups/g/emitters/0/flow": flow } } });
    assert_clean(scene(json!([player(50)]), silent.clone()));
    assert_finds(
        scene(json!([player(50), player(500), player(500)]), silent.clone()),
        ("capacity", Severity::Warning, "groups/g/capacity"),
        true,
    );
    assert_finds(
        scene(json!([player(0)]), silent),
        ("never-emits", Severity::Warning, "nodes/0/effect/overrides/groups~1g~1emitters~10~1flow"),
        true,
    );
}
