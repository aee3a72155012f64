use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const SPARK: &str = include_str!("../../src/bench/effects/firework.xml");

impl Folder {
    /// Its exit status and what it printed.
    fn json(&self, arguments: &str) -> (i32, Value) {
        let output = self.command(&format!("{arguments} --json")).output().unwrap();
        (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
    }
}

#[test]
fn every_example_passes_its_checks() {
    let examples = glimt::examples::ALL
        .iter()
        .map(|(name, _)| format!("{}/../../examples/{name}.jsonc", env!("CARGO_MANIFEST_DIR")));
    let output = Folder::new().command("check --strict").args(examples).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn check_locates_its_findings_and_fails_on_errors() {
    let folder = Folder::new();
    folder.write("tight.jsonc", &folder.text("fx.jsonc").replace("\"radius\"", "\"capacity\": 50, \"radius\""));
    let (status, output) = folder.json("check fx.jsonc tight.jsonc");
    let found = &output["findings"];
    assert_eq!((status, found.as_array().unwrap().len()), (0, 1));
    assert_eq!(
        json!([found[0]["rule"], found[0]["severity"], found[0]["file"], found[0]["line"], found[0]["path"]]),
        json!(["capacity", "warning", "tight.jsonc", 10, "groups/sparks/capacity"])
    );
    assert_eq!(folder.json("check tight.jsonc --strict").0, 1);

    folder.write("loose.jsonc", r#"{ "groups": [{ "on_death": [{ "type": "spawn", "group": "\u001b[2J" }] }] }"#);
    folder.write(
        "scene.jsonc",
        r#"{ "nodes": [{ "effect": { "file": "fx.jsonc" } }, { "mesh": { "type": "mesh", "file": "gone.obj" } }] }"#,
    );
    folder.write("cut.jsonc", "{");
    let (status, output) = folder.json("check loose.jsonc scene.jsonc cut.jsonc");
    let rules: Vec<_> =
        output["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect();
    assert_eq!((status, rules), (1, vec!["dangling-reference", "missing-asset", "invalid"]));
    assert!(!folder.command("check loose.jsonc").output().unwrap().stdout.contains(&0x1b));
    assert_fails(
        &mut folder.command("render scene.jsonc -o out.png"),
        1,
        "scene.jsonc:1:87: nodes/1/mesh/file: gone.obj",
    );
    assert_fails(&mut folder.command("check"), 2, "FILES");
}

#[test]
fn diff_goes_by_meaning() {
    let folder = Folder::new();
    folder.write("same.json", &glimt::load(folder.path("fx.jsonc")).unwrap().effect.to_json());
    assert_eq!(folder.json("diff fx.jsonc same.json"), (0, json!({ "changes": [] })));
    folder.write(
        "other.jsonc",
        &folder
            .text("fx.jsonc")
            .replace("1200", "99")
            .replace(r#"{ "type": "gravity" },"#, "")
            .replace("\"radius\"", "\"capacity\": 5, \"radius\""),
    );
    let expected = json!([
        { "kind": "set", "path": "groups/sparks/capacity", "before": 10000, "after": 5 },
        { "kind": "set", "path": "groups/sparks/emitters/0/flow", "before": 1200, "after": 99 },
        { "kind": "remove", "path": "groups/sparks/modifiers/0", "before": { "type": "gravity" }, "after": null },
    ]);
    assert_eq!(folder.json("diff fx.jsonc other.jsonc").1["changes"], expected);
    folder.succeed("new scene.jsonc --from forge");
    folder.write("moved.jsonc", &folder.text("scene.jsonc").replace("[0.9, 0.45, 0.5]", "[1, 2, 3]"));
    assert!(
        folder
            .succeed("diff scene.jsonc moved.jsonc")
            .ends_with("set     nodes/ball/position  [0.9,0.45,0.5]  [1,2,3]\n")
    );
    assert_fails(&mut folder.command("diff scene.jsonc fx.jsonc"), 1, "cannot be compared");
}

#[test]
fn all_three_work_on_spark_files() {
    let folder = Folder::new();
    folder.write("a.xml", SPARK);
    folder.write("b.jsonc", &glimt::load(folder.path("a.xml")).unwrap().effect.to_json());
    assert_eq!(folder.json("diff a.xml b.jsonc").1, json!({ "changes": [] }));
    assert_eq!(folder.json("check a.xml").0, 0);
    let (report, run) = (folder.json("report a.xml --duration 5").1, folder.json("simulate a.xml --steps 300").1);
    for (cost, counts) in report["groups"].as_array().unwrap().iter().zip(run["groups"].as_array().unwrap()) {
        assert!(
            ["peak", "born", "dropped"].iter().all(|key| cost[key] == counts[key]) && cost["ms"].as_f64() > Some(0.0)
        );
    }
}

#[test]
fn a_scene_is_simulated_reported_and_drawn_from_its_own_camera() {
    let folder = Folder::new();
    fs::create_dir(folder.path("fx")).unwrap();
    folder.succeed("new fx/metal.jsonc --from foundry");
    let nodes = json!([
        { "position": [0, 0, 10], "camera": { "field_of_view": 90 } },
        { "position": [5, 0, -0.5], "material": { "color": "#f00" }, "mesh": { "type": "box", "size": [5, 10, 1] } },
        { "vectors": { "shapes": [{ "points": [[-8, -5], [-8, 5]], "stroke": { "color": "#0f0" } }] } },
        { "position": [0, 0, 999], "effect": { "file": "fx\\metal.jsonc" } },
        { "position": [0, 0, 999], "effect": { "file": "fx.jsonc" } },
    ]);
    folder.write("scene.jsonc", &json!({ "nodes": nodes }).to_string());
    folder.succeed("render scene.jsonc -o out.png --size 200x200 --time 0");
    let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
    let count =
        |channel: usize| picture.pixels().filter(|pixel| pixel[channel] > 70 && pixel[2] < pixel[channel] / 2).count();
    assert!((5000..5700).contains(&count(0)) && (100..=210).contains(&count(1)), "{} {}", count(0), count(1));

    let groups = folder.json("simulate scene.jsonc --steps 10 --dt 0.1").1["groups"].clone();
    assert_eq!(groups.as_array().unwrap().last().unwrap()["born"], 1200);
    assert_eq!(folder.json("report scene.jsonc --duration 0.1").1["contents"]["effects"], 2);
    assert_fails(&mut folder.command("simulate scene.jsonc --dump fx/knot.obj"), 2, "would overwrite");
}
