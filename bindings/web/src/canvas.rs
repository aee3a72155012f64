//! A canvas that is drawn into through WebGPU.

use std::path::Path;

use glimt::render::{Camera, Gpu, Screen, Stage, wgpu};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use crate::scene::Scene;

/// The crate also compiles for other targets, so that it is linted with the rest.
#[cfg_attr(not(target_family = "wasm"), expect(unused_variables))]
fn surface_of(instance: &wgpu::Instance, canvas: HtmlCanvasElement) -> Result<wgpu::Surface<'static>, JsError> {
    #[cfg(target_family = "wasm")]
    return Ok(instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?);
    #[cfg(not(target_family = "wasm"))]
    Err(JsError::new("only a browser has canvases"))
}

#[wasm_bindgen]
pub struct Canvas {
    screen: Screen,
    camera: Camera,
    /// The revision and the count of updates of the scene whose textures it has.
    textured: Option<(u64, u32)>,
}

#[wasm_bindgen]
impl Canvas {
    pub async fn open(canvas: HtmlCanvasElement) -> Result<Canvas, JsError> {
        let instance = Gpu::instance();
        // First the device, since a canvas that has been given to WebGPU can have no other context.
        let gpu = Gpu::request(&instance, None).await.map_err(|_| JsError::new("this browser has no WebGPU"))?;
        let surface = surface_of(&instance, canvas)?;
        Ok(Self { screen: Screen::new(gpu, surface)?, camera: Camera::default(), textured: None })
    }

    /// Takes the scene's own camera, or one that shows what it will do.
    pub fn frame(&mut self, scene: &mut Scene, width: u32, height: u32) {
        let copy = |scene: &Scene| scene.scene.copier()(glimt::Settings { seed: scene.seed, ..Default::default() });
        let survey =
            |scene: &Scene| Stage::new(&mut copy(scene)).survey(0.0, [width.max(1), height.max(1)], |_| true).0;
        (self.camera, self.textured) = (Camera::of(&mut scene.scene).unwrap_or_else(|| survey(scene)), None);
    }

    pub fn drag(&mut self, width: u32, height: u32, x: f64, y: f64, pans: bool) {
        self.camera = self.camera.dragged([width.max(1), height.max(1)], [x, y], pans);
    }

    pub fn zoom(&mut self, width: u32, height: u32, x: f64, y: f64, factor: f64) {
        self.camera = self.camera.zoomed([width.max(1), height.max(1)], [x, y], factor);
    }

    /// Returns its warnings.
    pub fn draw(&mut self, scene: &mut Scene, width: u32, height: u32) -> Result<Vec<String>, JsError> {
        let (version, mut warnings) = ((scene.scene.document().revision(), scene.updates), Vec::new());
        if self.textured.replace(version) != Some(version) {
            let found = self.screen.renderer.load_scene_textures(&scene.scene, Path::new(""));
            warnings.extend(found.iter().map(|(_, warning)| warning.to_string()));
        }
        scene.scene.world_mut().set_viewer(Some(self.camera.eye));
        self.screen.draw(&mut scene.scene, &self.camera, [width, height])?;
        Ok([warnings, self.screen.renderer.take_warnings()].concat())
    }
}
