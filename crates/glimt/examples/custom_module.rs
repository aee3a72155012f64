//! A module of one's own: a magnetic field, in which particles circle. It runs on SIMD lanes, threads and GPUs like any other.

use glimt::extend::{Module, Particle, Scope};
use glimt::glam::DVec3;
use glimt::{Pose, Registry, Settings, World};

/// Turns moving particles about an axis.
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Magnet {
    /// The axis, with the radians a second as its length.
    field: [f32; 3],
}

impl Module for Magnet {
    fn kind() -> &'static str {
        "magnet"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        particle.accelerate(particle.velocity.cross(scope.vector("field", self.field)));
    }
}

const EFFECT: &str = r#"{ "steps_per_second": 1000, "groups": [{
    "lifetime": 9,
    "emitters": [{ "type": "straight", "direction": [1, 0, 0], "speed": 3.1416, "bursts": [{}] }],
    "modifiers": [{ "type": "magnet", "field": [0, 3.1416, 0] }]
}] }"#;

fn after_half_a_turn() -> Result<DVec3, glimt::Error> {
    let mut registry = Registry::default();
    registry.register::<Magnet>();
    let circling = glimt::parse(EFFECT.as_bytes(), &registry)?.effect;
    let mut world = World::new(Settings { registry, ..Settings::default() });
    let effect = world.add_effect(&circling)?;
    let instance = world.spawn(effect, Pose::IDENTITY)?;
    world.advance(1.0);
    Ok(world.particles(instance, 0).map(|particle| particle.position).sum())
}

fn main() -> Result<(), glimt::Error> {
    after_half_a_turn().map(|position| println!("After half a turn it is at {position:.2}"))
}

#[test]
fn it_crosses_a_circle_of_one_metre() {
    assert!(after_half_a_turn().unwrap().abs_diff_eq(DVec3::Z * 2.0, 0.02));
}
