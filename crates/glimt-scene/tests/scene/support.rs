use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use glimt_doc::{Error, Fault, Id};
use glimt_scene::{Library, ReadScene, Scene, SceneSettings};
use glimt_sim::ParticleState;
use glimt_sim::effect::{AssetKind, Assets, Mesh};
use serde_json::{Value, json};

/// Files by name. A model is a square on the ground, given by half its side, and any other file is a texture.
#[derive(Default)]
pub struct Disk {
    files: Mutex<BTreeMap<String, Value>>,
    saved: Mutex<Vec<String>>,
}

impl Disk {
    pub fn with(files: &[(&str, Value)]) -> Arc<Self> {
        let files = files.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
        Arc::new(Self { files: Mutex::new(files), saved: Mutex::default() })
    }

    pub fn save(&self, name: &str, value: Value) {
        self.files.lock().unwrap().insert(name.into(), value);
        self.saved.lock().unwrap().push(name.into());
    }

    pub fn open(self: &Arc<Self>, name: &str) -> Scene {
        Scene::open(SceneSettings { library: self.clone(), ..SceneSettings::default() }, name).unwrap()
    }
}

impl Library for Disk {
    fn document(&self, name: &str) -> Result<Value, Error> {
        self.files
            .lock()
            .unwrap()
            .get(name)
            .cloned()
            .ok_or_else(|| Error::new(Fault::Unreadable, "", "no such file").in_file(name))
    }

    fn asset(&self, _: AssetKind, name: &str) -> Result<Assets, Error> {
        let (half, mut assets) = (self.document(name)?.as_f64().unwrap() as f32, Assets::default());
        let corners = [[-half, 0.0, -half], [-half, 0.0, half], [half, 0.0, half], [half, 0.0, -half]];
        assets.insert_mesh(name, Mesh::new(&corners, &[0, 1, 2, 0, 2, 3]).unwrap());
        Ok(assets)
    }

    fn has_texture(&self, _: &str, texture: &str) -> bool {
        self.document(texture).is_ok()
    }

    fn changed(&self) -> Vec<String> {
        std::mem::take(&mut self.saved.lock().unwrap())
    }
}

/// A scene of these nodes, which can name the effect as `fx`.
pub fn scene(nodes: Value, effect: Value) -> Scene {
    Disk::with(&[("scene", json!({ "nodes": nodes })), ("fx", effect)]).open("scene")
}

/// Drops at rest, sixty a second.
pub fn dripping() -> Value {
    json!({ "groups": [{ "name": "drops", "lifetime": 99, "emitters": [{ "type": "static", "flow": 60 }] }] })
}

#[track_caller]
pub fn id(scene: &Scene, name: &str) -> Id {
    scene.document().node_named(name).unwrap()
}

pub fn steps(scene: &mut Scene, steps: usize) {
    (0..steps).for_each(|_| scene.step());
}

/// Those of the first group of a node's effect, in order of id.
#[track_caller]
pub fn particles(scene: &Scene, name: &str) -> Vec<ParticleState> {
    let mut particles = Vec::new();
    scene.world().particles_by_id(scene.instance(scene.find(name).unwrap()).unwrap(), 0, &mut particles);
    particles
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Default::default()
    }
}
