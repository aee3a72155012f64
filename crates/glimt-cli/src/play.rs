//! `glimt play`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use glimt::agents::{self, Findings, Severity, Watch};
use glimt::render::{Camera, RenderError, Show};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::check::{self, Row};
use crate::engine::Engine;
use crate::screen::Screen;
use crate::stage::{self, Stage};

const SIZE: [u32; 2] = [1120, 630];

const CONTROLS: &str = "Drag to orbit, drag with the right button to pan, and scroll to zoom. Space pauses, the arrows seek, R restarts, \
    F frames it again, V changes the view, F2 shows cells and Esc quits.";

const VIEWS: [Show; 6] = [Show::Final, Show::Panes, Show::Flat, Show::Depth, Show::Normals, Show::Shadow];

/// The seconds that an arrow key seeks by.
const SCRUB: f64 = 0.1;
/// A device that is lost more often than this is given up.
const MOST_LOSSES: u32 = 5;

#[derive(Args)]
#[command(after_help = CONTROLS)]
pub struct Options {
    /// The effect, scene, model or drawing
    file: PathBuf,
    #[command(flatten)]
    engine: Engine,
}

struct Player {
    file: PathBuf,
    engine: Engine,
    stage: Stage,
    camera: Camera,
    screen: Option<Screen>,
    agents: Watch,
    findings: Arc<Findings>,
    /// Those that have been printed, and still hold.
    printed: Vec<Row>,
    last_frame: Instant,
    paused: bool,
    /// The button that is down.
    dragging: Option<MouseButton>,
    losses: u32,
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
        self.engine.set_parameters(&mut self.stage.scene).unwrap_or_else(|error| eprintln!("error: {error}"));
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
            self.stage.scene.world_mut().set_viewer(Some(self.camera.eye));
            self.stage.scene.advance(elapsed.as_secs_f64());
        }
        self.engine.check()?;
        let Some(screen) = &mut self.screen else { return Ok(()) };
        screen.window.request_redraw();
        match screen.draw(&mut self.stage.scene, &self.camera) {
            Err(error @ RenderError::Lost(_)) if self.losses < MOST_LOSSES => {
                eprintln!("warning: {error}; opening it again");
                // A window can have only one surface at a time.
                let window = self.screen.take().map(|screen| screen.window).context("it had a window")?;
                (self.screen, self.losses) = (Some(Screen::new(window, &self.engine)?), self.losses + 1);
                self.show_file(None);
                Ok(())
            }
            outcome => Ok(outcome?),
        }
    }

    fn size(&self) -> [u32; 2] {
        self.screen.as_ref().map_or(SIZE, |screen| screen.window.inner_size().into()).map(|side| side.max(1))
    }

    fn drag(&mut self, [x, y]: [f64; 2]) {
        let is_plan = self.camera.height.is_some() && self.camera.axes()[2].abs().max_element() > 0.999_999;
        self.camera = match self.dragging {
            None => self.camera,
            Some(MouseButton::Left) if !is_plan => self.camera.orbited(-x * 0.006, y * 0.006),
            Some(_) => self.camera.panned(self.size(), [x, y]),
        };
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => self.frame()?,
            WindowEvent::MouseInput { button, state, .. } => self.dragging = state.is_pressed().then_some(button),
            WindowEvent::CursorMoved { position, .. } => {
                let from = std::mem::replace(&mut self.cursor, position);
                self.drag([position.x - from.x, position.y - from.y]);
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
                };
                self.camera = self.camera.zoomed(self.size(), [self.cursor.x, self.cursor.y], 0.85f64.powf(notches));
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, .. }, ..
            } => match logical_key.as_ref() {
                Key::Named(NamedKey::Escape) => events.exit(),
                Key::Named(NamedKey::Space) => self.paused = !self.paused,
                Key::Named(key @ (NamedKey::ArrowLeft | NamedKey::ArrowRight)) => {
                    let time = self.stage.scene.time() + if key == NamedKey::ArrowLeft { -SCRUB } else { SCRUB };
                    self.paused = true;
                    self.stage.scene.seek(time).unwrap_or_else(|error| eprintln!("error: {error}"));
                }
                Key::Named(NamedKey::F2) => {
                    self.screen.iter_mut().for_each(|screen| screen.renderer.show_cells ^= true)
                }
                Key::Character("r" | "R") => self.stage.restart(),
                Key::Character("f" | "F") => self.camera = self.stage.survey(0.0, self.size()).0,
                Key::Character("v" | "V") => self.screen.iter_mut().for_each(|Screen { renderer, .. }| {
                    renderer.show =
                        VIEWS.into_iter().skip_while(|&view| view != renderer.show).nth(1).unwrap_or_default();
                }),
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
        let window = events.create_window(Window::default_attributes().with_inner_size(LogicalSize::<u32>::from(SIZE)));
        let screen = window.map_err(Into::into).and_then(|window| Screen::new(Arc::new(window), &self.engine));
        let opened = screen.map(|screen| self.screen.insert(screen).window.request_redraw());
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

pub fn run(Options { file, mut engine }: Options) -> Result<()> {
    engine.is_live = true;
    let mut stage = Stage::new(stage::open(&file, &engine, None)?);
    let events =
        EventLoop::new().ok().context("cannot open a window, as there is no display; `glimt render` needs none")?;
    let mut player = Player {
        camera: stage.survey(0.0, SIZE).0,
        agents: stage.scene.agents(agents::built_in()).spawn()?,
        findings: Arc::default(),
        printed: Vec::new(),
        file,
        engine,
        stage,
        screen: None,
        last_frame: Instant::now(),
        paused: false,
        dragging: None,
        losses: 0,
        cursor: PhysicalPosition::default(),
        outcome: Ok(()),
    };
    events.run_app(&mut player)?;
    player.outcome
}
