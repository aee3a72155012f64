//! The editor in a window of its own.

use anyhow::{Result, anyhow};
use eframe::egui::{self, ViewportBuilder};
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupExisting};
use glimt::render::Gpu;

use crate::Editor;
use crate::viewport::Graphics;

struct Window {
    editor: Editor,
    gpu: Gpu,
}

impl eframe::App for Window {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        // Nothing more can be shown, not even a question. The log has the work.
        if self.gpu.check().is_err() {
            self.editor.is_closing = true;
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        self.editor.work(context);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.editor.show(ui);
    }
}

/// Shows an editor until its window is closed.
pub fn run(mut editor: Editor, gpu: &Gpu) -> Result<()> {
    let Gpu { instance, adapter, device, queue, .. } = gpu.clone();
    let viewport = ViewportBuilder::default()
        .with_app_id("glimt")
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([900.0, 520.0]);
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    options.wgpu_options.wgpu_setup = WgpuSetup::Existing(WgpuSetupExisting { instance, adapter, device, queue });
    let create = Box::new(|context: &eframe::CreationContext| {
        editor.graphics = context.wgpu_render_state.clone().map(|state| Graphics::new(gpu.clone(), state));
        Ok(Box::new(Window { editor, gpu: gpu.clone() }) as _)
    });
    eframe::run_native("Glimt", options, create).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => anyhow!("cannot open a window, as there is no display"),
        error => anyhow!("cannot open a window: {error}"),
    })?;
    gpu.check().map_err(|error| anyhow!("{error}. Start the editor again to recover unsaved work"))
}
