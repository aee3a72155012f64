//! An agent of one's own: a studio's rule that only some lights may cast shadows, with a fix.

use glimt::Scene;
use glimt::agents::{Finding, Fix, Review, Severity};

fn dim_lights_cast_no_shadows(review: &mut Review) {
    review.each_node(|review, node| {
        let light = review.document.read::<glimt::scene::Light>(node, "light").ok();
        let finding = Finding::new(
            "dim-shadow",
            Severity::Warning,
            (node, "light/shadows"),
            "so dim a light is not worth a shadow map",
        );
        let fix = Fix::set("Switch its shadows off", (node, "light/shadows"), false);
        light
            .filter(|light| light.shadows && light.intensity < 1.0)
            .map(|_| finding.with_fix(fix))
            .into_iter()
            .collect()
    });
}

/// Returns the paths of what it has mended.
fn mend() -> Result<Vec<String>, glimt::Error> {
    let lamp = |name: &str, intensity: f32| serde_json::json!({ "name": name, "light": { "type": "point", "intensity": intensity } });
    let mut scene =
        Scene::of_value(Default::default(), serde_json::json!({ "nodes": [lamp("sun", 9.0), lamp("candle", 0.2)] }))?;
    let (mut agents, mut mended) = (scene.agents(vec![Box::new(dim_lights_cast_no_shadows)]), Vec::new());
    while let Some(Finding { path, fix: Some(fix), .. }) = agents.run().all.first() {
        scene.edit(&fix.label, |edit| fix.apply(edit))?;
        mended.push(path.clone());
    }
    Ok(mended)
}

fn main() -> Result<(), glimt::Error> {
    mend().map(|paths| println!("Mended {}", paths.join(", ")))
}

#[test]
fn only_the_candle_is_mended() {
    assert_eq!(mend().unwrap(), ["nodes/candle/light/shadows"]);
}
