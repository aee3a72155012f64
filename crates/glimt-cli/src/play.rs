//! `glimt play`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use glimt::agents::{self, Findings, Severity, Watch};
use glimt::render::{Camera, Gpu, Renderer, wgpu};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::check::{self, Row};
use crate::stage::{self, Engine, Stage};

const SIZE: [u32; 2] = [1120, 630];

const CONTROLS: &str =
    "Drag to orbit and scroll to zoom. Space pauses, R restarts, F frames it again, F2 shows cells and Esc quits.";

#[derive(Args)]
#[command(after_help = CONTROLS)]
pub struct Options {
    /// The effect or scene
    file: PathBuf,
    #[command(flatten)]
    engine: Engine,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    renderer: Renderer,
}

impl Screen {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(
            events.create_window(Window::default_attributes().with_inner_size(LogicalSize::<u32>::from(SIZE)))?,
        );
        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone()).map_err(|_| glimt::render::RenderError::NoAdapter)?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the graphics device cannot draw to this window")?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let renderer = Renderer::new(&gpu.device, &gpu.queue, configuration.format);
        Ok(Self { window, surface, configuration, gpu, renderer })
    }

    fn draw(&mut self, stage: &mut Stage, camera: &Camera) -> Result<()> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            return Ok(());
        }
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        let frame = match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => frame,
            wgpu::CurrentSurfaceTexture::Timeout | wgpu::CurrentSurfaceTexture::Occluded => return Ok(()),
            _ => {
                // The next frame configures it afresh.
                self.configuration.width = 0;
                return Ok(());
            }
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.render(
            &mut encoder,
            &frame.texture.create_view(&Default::default()),
            size,
            &mut stage.scene,
            camera,
        )?;
        self.gpu.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        Ok(())
    }
}

struct Player {
    file: PathBuf,
    stage: Stage,
    camera: Camera,
    screen: Option<Screen>,
    agents: Watch,
    findings: Arc<Findings>,
    /// Those that have been printed, and still hold.
    printed: Vec<Row>,
    last_frame: Instant,
    paused: bool,
    dragging: bool,
    cursor: PhysicalPosition<f64>,
    outcome: Result<()>,
}

impl Player {
    /// Takes in the files that have been saved. If one is broken, its last good version plays on.
    fn reload(&mut self) {
        let view = self.stage.scene.viewpoint();
        let changed = self.stage.scene.reload_changed();
        if changed.is_empty() {
            return;
        }
        let problems = self.stage.scene.problems();
        problems.iter().for_each(|problem| eprintln!("error: {problem}"));
        if problems.is_empty() {
            eprintln!("Reloaded {}", crate::table::printable(&changed.join(", ")));
        }
        if self.stage.scene.viewpoint() != view {
            self.camera = Camera::of(&mut self.stage.scene).unwrap_or(self.camera);
        }
        self.show_file(problems.first());
    }

    fn show_file(&mut self, problem: Option<&glimt::Error>) {
        let Some(screen) = &mut self.screen else { return };
        screen
            .window
            .set_title(&problem.map_or_else(|| format!("{} - Glimt", self.file.display()), ToString::to_string));
        self.stage.load_textures(&mut screen.renderer, &self.file);
    }

    fn print_new_findings(&mut self) {
        if let Some(findings) = self.agents.findings().filter(|findings| !Arc::ptr_eq(findings, &self.findings)) {
            let rows = check::rows(&self.stage.scene, &findings.all);
            rows.iter()
                .filter(|row| row.severity > Severity::Note && !self.printed.contains(row))
                .for_each(|row| eprintln!("{row}"));
            (self.findings, self.printed) = (findings, rows);
        }
    }

    fn frame(&mut self) -> Result<()> {
        self.reload();
        self.print_new_findings();
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        if !self.paused {
            if self.stage.is_finished() {
                self.stage.restart();
            }
            self.stage.scene.advance(elapsed.as_secs_f64());
        }
        let Some(screen) = &mut self.screen else { return Ok(()) };
        screen.draw(&mut self.stage, &self.camera)?;
        screen.window.request_redraw();
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => self.frame()?,
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => self.dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let from = std::mem::replace(&mut self.cursor, position);
                if self.dragging {
                    self.camera =
                        self.camera.orbited((from.x - position.x) * 0.006, (position.y - from.y) * 0.006, 1.0);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
                };
                self.camera = self.camera.orbited(0.0, 0.0, 0.9f64.powf(notches));
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, .. }, ..
            } => match logical_key.as_ref() {
                Key::Named(NamedKey::Escape) => events.exit(),
                Key::Named(NamedKey::Space) => self.paused = !self.paused,
                Key::Named(NamedKey::F2) => {
                    self.screen.iter_mut().for_each(|screen| screen.renderer.show_cells ^= true)
                }
                Key::Character("r" | "R") => self.stage.restart(),
                Key::Character("f" | "F") => {
                    let size = self.screen.as_ref().map_or(SIZE, |screen| screen.window.inner_size().into());
                    self.camera = self.stage.survey(0.0, size).0;
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.outcome = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for Player {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = Screen::open(events).map(|screen| self.screen.insert(screen).window.request_redraw());
        self.show_file(None);
        opened.iter().for_each(|()| eprintln!("Playing {}. {CONTROLS}", self.file.display()));
        self.last_frame = Instant::now();
        self.stop_on_error(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.handle(events, event);
        self.stop_on_error(events, result);
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}

pub fn run(Options { file, engine }: Options) -> Result<()> {
    let mut stage = Stage::new(stage::open(&file, &engine, None)?);
    let events =
        EventLoop::new().ok().context("cannot open a window, as there is no display; `glimt render` needs none")?;
    let mut player = Player {
        camera: stage.survey(0.0, SIZE).0,
        agents: stage.scene.agents(agents::built_in()).spawn()?,
        findings: Arc::default(),
        printed: Vec::new(),
        file,
        stage,
        screen: None,
        last_frame: Instant::now(),
        paused: false,
        dragging: false,
        cursor: PhysicalPosition::default(),
        outcome: Ok(()),
    };
    events.run_app(&mut player)?;
    player.outcome
}
