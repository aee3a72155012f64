//! Making and tuning effects.

use glimt::extend::{Module, Particle, Scope};
use glimt_editor::egui::{Key, Modifiers, PointerButton, vec2};
use glimt_editor::{Setup, Start};
use serde_json::json;

use crate::support::User;

pub const SPARKS: &str = glimt::examples::ALL[0].1;

#[test]
fn an_effect_is_made_from_nothing_curved_undone_mended_saved_and_opened_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::new(folder.path());
    user.click(&["New effect", "+ Add", "Group"]);
    assert!(!user.particles().is_empty());
    user.click(&["options of scale", "Curve"]);
    let curve = user.rect("scale/keys");
    user.click_at(curve.center(), PointerButton::Primary, 2);
    assert_eq!(user.get("groups/0/scale/keys/1/at"), 0.5);

    let (steps, key) = (user.steps(), user.rect("scale/keys 3").center());
    user.drag(key, curve.right_bottom() - vec2(7.0, 7.0));
    assert_eq!((user.get("groups/0/scale/keys/2"), user.steps()), (json!({ "at": 1, "value": 0 }), steps + 1));
    user.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.get("groups/0/scale/keys/2/value"), 1);
    user.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    // A key cannot be dragged past the next.
    user.drag(user.rect("scale/keys 1").center(), curve.right_top());
    assert_eq!(user.get("groups/0/scale/keys/0/at"), 0.5);
    user.click_at(user.rect("scale/keys 1").center(), PointerButton::Secondary, 1);
    assert_eq!(user.get("groups/0/scale/keys").as_array().unwrap().len(), 2);

    user.click(&["+ Add", "Modifier", "Gravity", "Random emitter"]);
    user.enter("flow", "50000");
    user.until(|user| user.sees("Findings (1)"));
    user.click(&["Findings (1)"]);
    let fix = user.scene().agents(glimt::agents::built_in()).run().all[0].fix.clone().unwrap();
    user.click(&[&fix.label]);
    user.until(|user| user.sees("Nothing is wrong"));
    assert!(user.get("groups/0/capacity").as_u64().unwrap() >= 50_000);

    let (made, path) = (user.get("groups"), user.path("mine"));
    user.key(Modifiers::COMMAND, Key::S);
    user.enter("Path", &path.to_string_lossy());
    user.click(&["File", "Examples", "Open a file…"]);
    user.enter("Path", &format!("\"{}.jsonc\"", path.display()));
    assert_eq!((user.get("groups"), user.get("groups/0/modifiers")), (made, json!([{ "type": "gravity" }])));
    assert_eq!(std::fs::read_dir(user.path("home/drafts")).unwrap().count(), 0);
}

#[test]
fn a_dragged_value_shows_in_the_same_frame_under_live_particles_and_is_one_step() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::editing(folder.path(), SPARKS);
    let (oldest, mut radii) = (user.particles()[0], Vec::new());
    for steps in 1..=2 {
        user.drag_with(user.rect("radius").center(), vec2(60.0, 0.0), |user| {
            let scene = user.scene();
            radii.push(
                scene
                    .world()
                    .effect(scene.world().effect_of(scene.instances().next().unwrap().2).unwrap())
                    .unwrap()
                    .groups[0]
                    .radius,
            );
        });
        assert_eq!(user.steps(), steps);
    }
    assert!(radii[0] > 0.007 && radii.is_sorted_by(|a, b| a < b), "{radii:?}");
    assert!(user.particles()[0].0 == oldest.0 && user.particles()[0].1[3] > oldest.1[3]);
    user.click(&["History", "Start"]);
    assert_eq!(user.get("groups/0/radius"), 0.007);
}

#[test]
fn the_timeline_scrubs_both_ways_to_the_particles_of_a_fresh_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::editing(folder.path(), SPARKS);
    let (ruler, mut seen) = (user.rect("Timeline"), Vec::new());
    for share in [0.25, 0.75, 0.25] {
        user.drag(ruler.center(), ruler.shrink(8.0).lerp_inside(vec2(share, 0.5)));
        user.until(|user| (user.scene().time() - 12.0 * f64::from(share)).abs() < 1e-9);
        seen.push(user.particles());
    }
    let mut fresh = glimt::open(user.path("file.jsonc")).unwrap();
    (0..180).for_each(|_| fresh.step());
    let mut places: Vec<_> = fresh
        .world()
        .particles(fresh.instances().next().unwrap().2, 0)
        .map(|own| (own.id, own.position.y as f32))
        .collect();
    places.sort_by_key(|place| place.0);
    assert!(seen[0] == seen[2] && seen[0] != seen[1] && seen[0].iter().map(|own| (own.0, own.1[1])).eq(places));

    // While it is paused, an edit shows what it would have made of that moment.
    user.click(&["Spheric emitter"]);
    user.enter("flow", "10");
    user.until(|user| user.scene().time() == 3.0 && user.particles().len() < 25);
}

#[test]
fn a_gradient_gets_the_colour_that_was_there_and_a_bad_value_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut user =
        User::editing(folder.path(), r##"{ "groups": [{ "color": { "from": "#000000", "to": "#ffffff00" } }] }"##);
    user.click(&["options of color", "Gradient"]);
    user.click_at(user.rect("color/keys").center(), PointerButton::Primary, 2);
    // Half of the light of white is 188 in sRGB.
    let keys = json!([{ "at": 0, "value": "#000000" }, { "at": 0.5, "value": "#bcbcbc80" }, { "at": 1, "value": "#ffffff00" }]);
    assert_eq!(user.get("groups/0/color/keys"), keys);
    user.enter("value", "purpel");
    assert!(user.sees("purpel") && user.get("groups/0/color/keys") == keys);
}

#[test]
fn a_controller_is_connected_by_dragging_or_by_menu_and_disconnected() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::editing(folder.path(), SPARKS);
    user.click(&["+ Add", "Controller", "Noise", "Connections", "Friction"]);
    user.drag(user.rect("noise1").center(), user.rect("rate").center());
    user.click(&["Connections", "Gravity", "options of acceleration", "Connect to", "noise1.vector", "Connections"]);
    assert_eq!(
        [user.get("groups/0/modifiers/0/acceleration"), user.get("groups/0/modifiers/1/rate")],
        ["noise1.vector", "noise1"]
    );
    user.click(&["Disconnect sparks, Friction: rate"]);
    assert_eq!(user.get("groups/0/modifiers/1"), json!({ "type": "friction" }));

    // A formula with a mistake stays in its field, to be mended.
    user.click(&["+ Add", "Parameter", "Gravity"]);
    user.enter("acceleration", "[0, -parameter1, 0");
    assert!(user.sees("Gravity acceleration: ") && user.get("groups/0/modifiers/0/acceleration") == "noise1.vector");
    user.click(&["acceleration"]);
    user.key(Modifiers::COMMAND, Key::End);
    user.harness.event(glimt_editor::egui::Event::Text("]".into()));
    user.key(Modifiers::NONE, Key::Enter);
    assert_eq!(user.get("groups/0/modifiers/0/acceleration"), "[0, -parameter1, 0]");
}

/// Pushes upwards.
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Updraught {
    #[schemars(range(min = 0, max = 5))]
    lift: f32,
}

impl Module for Updraught {
    fn kind() -> &'static str {
        "updraught"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        particle.accelerate(glimt::extend::Vec3::from([0.0, 1.0, 0.0]) * scope.number("lift", self.lift));
    }
}

#[test]
fn a_module_of_ones_own_appears_with_its_limits() {
    let settings = std::sync::Arc::new(|| {
        let mut settings = glimt::Settings::default();
        settings.registry.register::<Updraught>();
        settings
    });
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::with(Setup { settings, ..Setup::default() }, folder.path());
    user.open(Start::Draft("sparks", SPARKS));
    user.click(&["+ Add", "Modifier", "Updraught"]);
    user.enter("lift", "99");
    assert_eq!(user.get("groups/0/modifiers/3"), json!({ "type": "updraught", "lift": 5 }));
}

#[test]
fn every_module_can_be_added_and_every_item_of_every_example_is_shown_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::editing(folder.path(), r#"{ "groups": [{ "name": "a" }] }"#);
    user.click(&["Pause"]);
    let schema = glimt::scene::Format::default().json_schema();
    for (class, list) in
        [("Emitter", "groups/0/emitters"), ("Modifier", "groups/0/modifiers"), ("Controller", "controllers")]
    {
        for form in schema["$defs"][class]["oneOf"].as_array().unwrap() {
            let kind = form["properties"]["type"]["const"].as_str().unwrap();
            user.click(&["a", "+ Add", class, &(kind[..1].to_uppercase() + &kind[1..].replace('_', " "))]);
            assert_eq!(user.get(&format!("{list}/0/type")), kind);
            user.key(Modifiers::NONE, Key::Delete);
        }
    }
    for &(name, text) in glimt::examples::ALL {
        user.open(Start::Draft(name, text));
        user.key(Modifiers::NONE, Key::Space);
        for item in user.scene().document().subtree(glimt::doc::Id::ROOT) {
            user.harness.state_mut().select(item);
            user.harness.step();
        }
        assert_eq!(user.steps(), 0, "{name}");
    }
}

#[test]
fn the_grid_of_groups_sorts_by_a_heading() {
    let folder = tempfile::tempdir().unwrap();
    let group = |name: &str, flow: u32| json!({ "name": name, "emitters": [{ "type": "random", "flow": flow }] });
    let mut user =
        User::editing(folder.path(), &json!({ "groups": [group("few", 10), group("many", 900)] }).to_string());
    user.click(&["Plot", "Contents", "Groups"]);
    for first in ["many", "few"] {
        user.click(&["Alive"]);
        user.click_at(user.rect("Alive").center() + vec2(0.0, 22.0), PointerButton::Primary, 1);
        let selection = user.harness.state().selection().unwrap();
        assert_eq!(user.scene().document().name(selection), Some(first));
    }
}
