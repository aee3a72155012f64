//! A scene, and the files that it is made of.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glimt::effect::Blend;
use glimt::glam::{DVec3, Vec3};
use glimt::scene::{Library, Transform};
use glimt::{Error, Fault, Folder, Quads, SceneSettings, Settings, Viewer};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::{OrThrow, thrown};

/// Files by their names. Those of the examples are there too.
#[wasm_bindgen]
#[derive(Default)]
pub struct Files(HashMap<String, Arc<[u8]>>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.insert(name, bytes.into());
    }
}

impl Files {
    fn folder(&self) -> Arc<Folder> {
        let files = self.0.clone();
        // A page gets the files that are dropped on it without their folders.
        let find = move |path: &str| {
            files.get(path).or_else(|| files.get(path.rsplit('/').next()?)).map(|bytes| bytes.to_vec())
        };
        Arc::new(Folder::new("").reading_with(move |path| {
            find(path).map_or_else(
                || glimt::examples::read(path).map_err(|_| std::io::Error::other("it is not among the files")),
                Ok,
            )
        }))
    }
}

fn parsed(json: &str) -> Result<Value, JsValue> {
    serde_json::from_str(json).map_err(|error| thrown(&Error::new(Fault::Syntax, "", error.to_string())))
}

fn vector(parts: &[f64]) -> Result<DVec3, JsValue> {
    let vector = <[f64; 3]>::try_from(parts).ok().map(DVec3::from).filter(|vector| vector.is_finite());
    vector.ok_or_else(|| thrown(&Error::new(Fault::WrongType, "", "expected three finite numbers")))
}

#[wasm_bindgen]
pub struct Scene {
    pub(crate) scene: glimt::Scene,
    pub(crate) seed: u64,
    /// How often it has been given other files.
    pub(crate) updates: u32,
    quads: Quads,
}

#[wasm_bindgen]
impl Scene {
    #[wasm_bindgen(constructor)]
    pub fn new(files: &Files, name: &str, seed: u32) -> Result<Scene, JsValue> {
        let (world, seed) = (Settings { seed: seed.into(), ..Settings::default() }, seed.into());
        let scene = glimt::open_in(
            Path::new(name),
            SceneSettings { world, library: files.folder(), ..SceneSettings::default() },
        )
        .or_throw()?;
        Ok(Self { scene, seed, updates: 0, quads: Quads::default() })
    }

    /// Takes in other versions of its files. After an error it runs on as it was.
    pub fn update(&mut self, files: &Files) -> Result<(), JsValue> {
        let (folder, own) = (files.folder(), self.scene.file_name().to_owned());
        let others: Vec<_> = self.scene.saved().keys().filter(|file| **file != own).cloned().collect();
        for file in [&own].into_iter().chain(&others).filter(|file| !file.is_empty()) {
            folder
                .document(file)
                .and_then(|value| self.scene.merge_file(file, value))
                .map_err(|error| folder.located(file, error))
                .or_throw()?;
            if *file == own {
                self.scene.set_library(folder.clone());
            }
        }
        self.updates += 1;
        Ok(())
    }

    pub fn problems(&self) -> Vec<JsValue> {
        self.scene.problems().iter().chain(&self.scene.library().warnings()).map(thrown).collect()
    }

    pub fn text(&self) -> Result<String, JsValue> {
        self.scene.file_value(self.scene.file_name()).map(|value| glimt::doc::to_text(&value)).or_throw()
    }

    pub fn time(&self) -> f64 {
        self.scene.time()
    }

    pub fn state_hash(&self) -> String {
        format!("{:016x}", self.scene.world().state_hash())
    }

    pub fn is_finished(&self) -> bool {
        glimt::render::is_finished(&self.scene)
    }

    pub fn alive(&self) -> usize {
        let groups =
            |(.., instance): (_, &str, _)| (0..).map_while(move |group| self.scene.world().stats(instance, group));
        self.scene.instances().flat_map(groups).map(|stats| stats.alive).sum()
    }

    pub fn step(&mut self, count: u32) {
        (0..count).for_each(|_| self.scene.step());
    }

    pub fn advance(&mut self, seconds: f64) {
        self.scene.advance(seconds);
    }

    pub fn seek(&mut self, seconds: f64) -> Result<(), JsValue> {
        self.scene.seek(seconds).or_throw()
    }

    pub fn restart(&mut self) {
        self.scene.restart();
    }

    pub fn set(&mut self, path: &str, json: &str) -> Result<(), JsValue> {
        let (value, top) = (parsed(json)?, self.scene.top());
        self.scene.edit(format!("Set {path}"), |edit| edit.set(top, path, value)).or_throw()
    }

    pub fn set_parameter(&mut self, node: Option<String>, name: &str, json: &str) -> Result<(), JsValue> {
        self.scene.set_parameter(node.as_deref(), name, &parsed(json)?).or_throw()
    }

    pub fn set_position(&mut self, node: Option<String>, position: &[f64]) -> Result<(), JsValue> {
        let node = self.scene.node(node.as_deref().unwrap_or("nodes/0")).or_throw()?;
        let own = self.scene.graph().transform(node).unwrap_or(Transform::IDENTITY);
        vector(position).map(|position| self.scene.set_pose(node, Transform { position, ..own }))
    }

    pub fn columns(&self, node: Option<String>, group: &str, names: Vec<String>) -> Result<Vec<JsValue>, JsValue> {
        let (instance, group) = self.scene.group(node.as_deref(), group).or_throw()?;
        let columns = self.scene.world().columns(instance, group);
        let column = |name: &String| match name.as_str() {
            "id" => Ok(Vec::from_iter(columns.ids().iter().map(|&id| id as f64)).into()),
            "position" => Ok(Vec::from_iter(columns.positions().as_flattened().iter().map(|&part| part as f32)).into()),
            _ => columns
                .get(name)
                .map(|column| column.0.into())
                .ok_or_else(|| thrown(&Error::new(Fault::UnknownName, name, "there is no such column"))),
        };
        names.iter().map(column).collect()
    }

    /// Makes the quads, and returns their batches.
    pub fn quads(&mut self, eye: &[f64], ahead: &[f64], up: &[f64], pixel: f32) -> Result<String, JsValue> {
        let [ahead, up]: [Vec3; 2] = [vector(ahead)?.as_vec3(), vector(up)?.as_vec3()];
        self.scene.update();
        self.scene.world_mut().quads(&Viewer { up, pixel, ..Viewer::new(vector(eye)?, ahead) }, &mut self.quads);
        let batches = self.quads.batches.iter().filter_map(|batch| {
            let group = &self.scene.world().effect(batch.effect)?.groups[batch.group];
            let (look, quads) = (&group.renderer, &batch.quads);
            Some(json!({ "group": group.name, "first": quads.start, "count": quads.len(), "additive": look.blend == Blend::Add, "sprite": look.builtin(), "texture": look.texture }))
        });
        Ok(batches.collect::<Value>().to_string())
    }

    pub fn vertex_numbers(&self) -> usize {
        bytemuck::cast_slice::<_, f32>(&self.quads.vertices).len()
    }

    pub fn vertex_address(&self) -> usize {
        self.quads.vertices.as_ptr().addr()
    }
}

/// A built-in sprite's square of pixels.
#[wasm_bindgen]
pub fn paint(sprite: &str) -> Result<Vec<f32>, JsValue> {
    let sprite =
        serde_json::from_value(json!(sprite)).map_err(|error| Error::new(Fault::UnknownName, "", error.to_string()));
    sprite.map(|sprite: glimt::effect::BuiltinSprite| sprite.paint().pixels.into_flattened()).or_throw()
}
