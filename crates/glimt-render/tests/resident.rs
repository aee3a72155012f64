//! The tests of particles and their shadows, with particles that never leave the device.

#[path = "gpu/particles.rs"]
mod particles;
#[path = "gpu/shadows.rs"]
mod shadows;
#[path = "gpu/support.rs"]
mod support;

use std::sync::{Arc, LazyLock};

use glam::DVec3;
use glimt_gpu::Compute;
use glimt_render::{Camera, Gpu};
use glimt_sim::backend::Backend;
use glimt_sim::effect::Effect;
use glimt_sim::{Pose, Registry, Settings, World};
use serde_json::json;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap_or_else(|error| panic!("{error}")));
static COMPUTE: LazyLock<Compute> = LazyLock::new(|| GPU.compute());

fn backend() -> Option<Arc<dyn Backend>> {
    Some(Arc::new(COMPUTE.with_delay(0)))
}

/// The picture of two instances of each effect, after some frames.
fn picture(effects: &[Effect], backend: Option<Arc<dyn Backend>>, frames: usize) -> image::RgbaImage {
    let mut world = World::new(Settings { backend, ..Settings::default() });
    for effect in effects {
        let id = world.add_effect(effect).unwrap();
        [-1.0, 1.0].into_iter().for_each(|x| _ = world.spawn(id, Pose::at([x, 0.0, 0.0])).unwrap());
    }
    (0..frames).for_each(|_| world.advance(1.0 / 50.0));
    support::picture(&mut world, &Camera::new(DVec3::new(0.0, 0.0, 7.0), DVec3::ZERO, 50.0))
}

/// Neither the delay nor a cold first frame may lose any.
#[track_caller]
fn assert_looks_the_same(effects: &[Effect], frames: usize) {
    let (here, there) = (picture(effects, None, frames), picture(effects, Some(Arc::new(COMPUTE.clone())), frames));
    let differing = here.iter().zip(there.iter()).filter(|(a, b)| a.abs_diff(**b) > 3).count();
    assert!(support::ink(&here) > 20.0 && differing <= 100, "{differing} numbers differ");
}

#[test]
fn covering_sprites_are_in_the_processors_order_at_any_count_and_at_equal_depth() {
    for (count, depth) in [63, 64, 65, 512, 1024, 1025, 3664, 8193].into_iter().zip([0, 1].into_iter().cycle()) {
        let group = json!({
            "radius": 0.2, "color": ["#ff0000", "#00ffff"], "renderer": { "blend": "alpha", "sprite": "square" },
            "emitters": [{ "type": "static", "bursts": [{ "count": count / 2 }, { "count": count - count / 2, "time": 0.001 }], "zone": { "type": "box", "size": [3, 3, depth] } }],
        });
        let effect = Effect::from_jsonc(&json!({ "groups": [group] }).to_string(), &Registry::default()).unwrap();
        assert_looks_the_same(&[effect.clone(), effect], 2);
    }
}

#[test]
fn trails_ribbons_and_smoke_look_as_they_do_from_the_processor() {
    let examples = [include_str!("../../../examples/magic_trail.jsonc"), include_str!("../../../examples/fire.jsonc")];
    assert_looks_the_same(&examples.map(|text| Effect::from_jsonc(text, &Registry::default()).unwrap()), 40);
}
