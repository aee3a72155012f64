use glimt_sim::effect::{Effect, Particles};
use glimt_sim::{EffectId, InstanceId, ParticleState, Pose, Registry, Settings, World};
use serde_json::{Value, json};

pub fn effect(document: &Value) -> Effect {
    Effect::from_jsonc(&document.to_string(), &Registry::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// Why a document is refused.
#[track_caller]
pub fn refusal(document: &Value) -> glimt_doc::Error {
    Effect::from_jsonc(&document.to_string(), &Registry::default()).unwrap_err()
}

/// How long a run is on the processor, and on a device. A software driver takes a thousand times as long for a step of few
/// particles.
pub fn length<T>(here: T, on_a_device: T) -> T {
    if crate::backend().is_some() { on_a_device } else { here }
}

pub const EXAMPLES: [&str; 4] = [
    include_str!("../../../../examples/fire.jsonc"),
    include_str!("../../../../examples/fireworks.jsonc"),
    include_str!("../../../../examples/fountain.jsonc"),
    include_str!("../../../../examples/rain.jsonc"),
];

/// An emitter of one particle at the start.
pub fn shot(position: [f32; 3], velocity: [f32; 3]) -> Value {
    let speed = glam::Vec3::from(velocity).length();
    let direction = if speed > 0.0 { velocity } else { [0.0, 1.0, 0.0] };
    json!({ "type": "straight", "bursts": [{}], "direction": direction, "speed": speed, "zone": { "type": "point", "position": position } })
}

/// One instance of an effect.
pub struct Run {
    pub world: World,
    pub effect: EffectId,
    pub instance: InstanceId,
}

impl Run {
    pub fn new(document: &Value) -> Self {
        Self::with(&effect(document), Settings::default(), Pose::IDENTITY)
    }

    pub fn of_group(group: Value) -> Self {
        Self::new(&json!({ "groups": [group] }))
    }

    pub fn with(effect: &Effect, settings: Settings, pose: Pose) -> Self {
        let mut world = World::new(Settings { backend: settings.backend.or_else(crate::backend), ..settings });
        let effect = world.add_effect(effect).unwrap();
        Self { instance: world.spawn(effect, pose).unwrap(), world, effect }
    }

    pub fn steps(&mut self, steps: usize) -> &mut Self {
        (0..steps).for_each(|_| self.world.step());
        self
    }

    /// In order of id.
    pub fn particles(&self, group: usize) -> Vec<ParticleState> {
        sorted(&self.world, self.instance, group)
    }

    #[track_caller]
    pub fn only(&self, group: usize) -> ParticleState {
        let particles = self.particles(group);
        assert_eq!(particles.len(), 1);
        particles[0]
    }

    /// The words of all that is drawn from a point, trails included.
    pub fn drawn(&mut self, eye: glam::DVec3) -> Vec<Vec<u32>> {
        let mut data = glimt_sim::DrawData::default();
        self.world.draw_data(eye, glam::Vec3::Z, &mut data);
        data.groups().iter().map(|sprites| sprites.words().to_vec()).collect()
    }

    pub fn give(&mut self, group: usize, particles: &Particles) {
        self.world.add_particles(self.instance, group, particles).unwrap();
    }

    pub fn set(&mut self, path: &str, values: &[f32]) {
        let tunable = self.world.tunable(self.effect, path).unwrap();
        self.world.set(self.instance, tunable, values).unwrap();
    }
}

pub fn sorted(world: &World, instance: InstanceId, group: usize) -> Vec<ParticleState> {
    let mut particles = Vec::new();
    world.particles_by_id(instance, group, &mut particles);
    particles
}

pub fn momentum(particles: &[ParticleState]) -> glam::DVec3 {
    particles.iter().map(|particle| particle.velocity.as_dvec3() * f64::from(particle.mass)).sum()
}

pub fn rms_speed(particles: &[ParticleState]) -> f64 {
    (particles.iter().map(|particle| f64::from(particle.velocity.length_squared())).sum::<f64>()
        / particles.len() as f64)
        .sqrt()
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} +- {tolerance}");
}

#[track_caller]
pub fn assert_at(found: glam::DVec3, expected: [f64; 3], tolerance: f64) {
    assert!(found.distance(expected.into()) <= tolerance, "{found} is not {expected:?} +- {tolerance}");
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Default::default()
    }
}
