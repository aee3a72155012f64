//! `glimt play`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use glimt::render::{Camera, Gpu, Renderer, wgpu};
use notify::Watcher;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::output::folder_of;
use crate::stage::{self, Engine, Stage};

const SIZE: [u32; 2] = [1120, 630];

/// Editors save in several steps, so the file is read once it has been left alone this long.
const SETTLE: Duration = Duration::from_millis(60);

const CONTROLS: &str =
    "Drag to orbit and scroll to zoom. Space pauses, R restarts, F frames it again, F2 shows cells and Esc quits.";

#[derive(Args)]
#[command(after_help = CONTROLS)]
pub struct Options {
    /// The effect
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
            &mut stage.world,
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
    saves: Receiver<Instant>,
    last_save: Option<Instant>,
    last_frame: Instant,
    paused: bool,
    dragging: bool,
    cursor: PhysicalPosition<f64>,
    outcome: Result<()>,
}

impl Player {
    /// Takes in a saved file. If it is broken, the last good version plays on.
    fn reload(&mut self) {
        let result = stage::open(&self.file, None).and_then(|effect| self.stage.reload(&effect));
        result.iter().for_each(|()| eprintln!("Reloaded {}", self.file.display()));
        let error = result.err().inspect(|error| eprintln!("error: {error:#}"));
        self.show_file(error);
    }

    fn show_file(&mut self, error: Option<anyhow::Error>) {
        let Some(screen) = &mut self.screen else { return };
        screen
            .window
            .set_title(&error.as_ref().map_or_else(|| format!("{} - Glimt", self.file.display()), ToString::to_string));
        if error.is_none() {
            self.stage.load_textures(&mut screen.renderer, &self.file);
        }
    }

    fn frame(&mut self) -> Result<()> {
        self.last_save = self.saves.try_iter().last().or(self.last_save);
        if self.last_save.take_if(|saved| saved.elapsed() > SETTLE).is_some() {
            self.reload();
        }
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        if !self.paused {
            if self.stage.world.is_finished(self.stage.instance) {
                self.stage.restart()?;
            }
            self.stage.world.advance(elapsed.as_secs_f64());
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
                Key::Character("r" | "R") => self.stage.restart()?,
                Key::Character("f" | "F") => {
                    let size = self.screen.as_ref().map_or(SIZE, |screen| screen.window.inner_size().into());
                    self.camera = self.stage.survey(0.0, size)?.0;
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
    let mut stage = Stage::new(&stage::open(&file, None)?, &engine)?;
    let events =
        EventLoop::new().ok().context("cannot open a window, as there is no display; `glimt render` needs none")?;

    // Many editors save by renaming a new file over the old one, so it is the folder that is watched.
    let (watched, (sender, saves)) = (file.canonicalize()?, channel());
    let name = watched.file_name().map(ToOwned::to_owned);
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| {
            !event.kind.is_access() && event.paths.iter().any(|path| path.file_name() == name.as_deref())
        }) {
            sender.send(Instant::now()).ok();
        }
    })?;
    watcher.watch(folder_of(&watched), notify::RecursiveMode::NonRecursive)?;

    let mut player = Player {
        camera: stage.survey(0.0, SIZE)?.0,
        file,
        stage,
        screen: None,
        saves,
        last_save: None,
        last_frame: Instant::now(),
        paused: false,
        dragging: false,
        cursor: PhysicalPosition::default(),
        outcome: Ok(()),
    };
    events.run_app(&mut player)?;
    player.outcome
}
