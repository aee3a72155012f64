//! `glimt play`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use glimt::Project;
use glimt::agents::{self, Findings, Severity, Watch};
use glimt::doc::Subscription;
use glimt::render::{Camera, Gpu, RenderError, Renderer, Screen, Show};
use glimt::render::{Stage, is_finished};
use glimt_export::Scrub;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::check::{self, Row};
use crate::engine::Engine;
use crate::joining::Joining;
use crate::stage;
use crate::table::printable;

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
    /// The effect, scene, model or drawing, or the address that `glimt serve` has printed
    file: PathBuf,
    #[command(flatten)]
    joining: Joining,
    #[command(flatten)]
    engine: Engine,
}

struct Player {
    engine: Engine,
    project: Project,
    /// The changes that may name other textures.
    retextured: Subscription,
    /// Why it is not connected, and where a peer has paused, as of the last frame.
    peers: (Option<String>, Option<f64>),
    camera: Camera,
    screen: Option<(Screen, Arc<Window>)>,
    agents: Watch,
    findings: Arc<Findings>,
    /// Those that have been printed, and still hold.
    printed: Vec<Row>,
    last_frame: Instant,
    paused: bool,
    scrub: Scrub,
    /// The button that is down.
    dragging: Option<MouseButton>,
    losses: u32,
    cursor: PhysicalPosition<f64>,
    outcome: Result<()>,
}

/// On the device that the particles are on, if there is one.
fn open_screen(window: Arc<Window>, engine: &Engine) -> Result<(Screen, Arc<Window>)> {
    let shared = engine.device()?.map(|(gpu, _)| gpu.clone());
    let instance = shared.as_ref().map_or_else(Gpu::instance, |gpu| gpu.instance.clone());
    let surface = instance.create_surface(window.clone()).map_err(|_| RenderError::NoAdapter)?;
    let gpu = shared.map_or_else(|| Gpu::open(&instance, Some(&surface)), Ok)?;
    Ok((Screen::new(gpu, surface)?, window))
}

impl Player {
    /// Takes in what has been saved, or changed on the server. If a file is broken, its last good version plays on.
    fn sync(&mut self) -> Result<()> {
        let (view, revision) = (self.project.scene.viewpoint(), self.project.scene.document().revision());
        let changed = self.project.sync()?.files;
        self.follow_peers();
        let scene = &mut self.project.scene;
        if changed.is_empty() && scene.document().revision() == revision {
            return Ok(());
        }
        self.scrub.forget();
        self.engine.set_parameters(scene).unwrap_or_else(|error| eprintln!("error: {error}"));
        if scene.viewpoint() != view {
            self.camera = Camera::of(scene).unwrap_or(self.camera);
        }
        if self.retextured.take().is_some() || !changed.is_empty() {
            let problems = scene.problems();
            problems.iter().for_each(|problem| eprintln!("error: {problem}"));
            if problems.is_empty() && !changed.is_empty() {
                eprintln!("Reloaded {}", printable(&changed.join(", ")));
            }
            self.show_file(problems.first());
        }
        Ok(())
    }

    /// It pauses where an editor does, and goes on when that does.
    fn follow_peers(&mut self) {
        let Some(client) = self.project.client() else { return };
        let now = (client.trouble().map(String::from), client.peers().find_map(|peer| peer.presence.playhead));
        let (trouble, playhead) = std::mem::replace(&mut self.peers, now);
        match &self.peers.0 {
            Some(why) if trouble.is_none() => eprintln!("warning: {}; trying again", printable(why)),
            None if trouble.is_some() => eprintln!("Connected again"),
            _ => {}
        }
        if self.peers.1 != playhead {
            self.paused = self.peers.1.is_some();
            self.scrub.go_to(self.peers.1);
        }
    }

    fn show_file(&mut self, problem: Option<&glimt::Error>) {
        let (Some((screen, window)), file) = (&mut self.screen, self.project.path()) else { return };
        window.set_title(&problem.map_or_else(|| format!("{} - Glimt", file.display()), ToString::to_string));
        for (file, warning) in screen.renderer.load_scene_textures(&self.project.scene, file.parent().unwrap_or(file)) {
            eprintln!("warning: {}: {warning}", printable(&file.to_string_lossy()));
        }
    }

    fn frame_again(&mut self) {
        let (bar, size) = (stage::progress(1000, "framing"), self.size());
        let goes_on = |share| {
            stage::show_progress(&bar, "framing", share);
            true
        };
        self.camera = Stage::new(&mut self.project.scene).survey(0.0, size, goes_on).0;
    }

    fn print_new_findings(&mut self) {
        if let Some(findings) = self.agents.findings().filter(|findings| !Arc::ptr_eq(findings, &self.findings)) {
            let rows = check::rows(&self.project.scene, &findings.all);
            rows.iter()
                .filter(|row| row.severity > Severity::Note && !self.printed.contains(row))
                .for_each(|row| eprintln!("{row}"));
            (self.findings, self.printed) = (findings, rows);
        }
    }

    fn frame(&mut self) -> Result<()> {
        self.sync()?;
        self.print_new_findings();
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        if !self.paused {
            self.scrub.go_to(None);
            if is_finished(&self.project.scene) {
                self.project.scene.restart();
            }
            self.project.scene.world_mut().set_viewer(Some(self.camera.eye));
            self.project.scene.advance(elapsed.as_secs_f64());
        }
        self.scrub.work(&mut self.project.scene).unwrap_or_else(|error| eprintln!("error: {error}"));
        self.engine.check()?;
        let Some((screen, window)) = &mut self.screen else { return Ok(()) };
        window.request_redraw();
        window.pre_present_notify();
        let drawn = screen.draw(&mut self.project.scene, &self.camera, window.inner_size().into());
        stage::print_warnings(&mut screen.renderer);
        match drawn {
            Err(error @ RenderError::Lost(_)) if self.losses < MOST_LOSSES => {
                eprintln!("warning: {error}; opening it again");
                // A window can have only one surface at a time.
                let window = self.screen.take().map(|screen| screen.1).context("it had a window")?;
                (self.screen, self.losses) = (Some(open_screen(window, &self.engine)?), self.losses + 1);
                self.show_file(None);
                Ok(())
            }
            outcome => Ok(outcome?),
        }
    }

    fn size(&self) -> [u32; 2] {
        self.screen.as_ref().map_or(SIZE, |screen| screen.1.inner_size().into()).map(|side| side.max(1))
    }

    fn drag(&mut self, way: [f64; 2]) {
        self.camera = self
            .dragging
            .map_or(self.camera, |button| self.camera.dragged(self.size(), way, button != MouseButton::Left));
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
                    let time = self.scrub.goal().unwrap_or(self.project.scene.time())
                        + if key == NamedKey::ArrowLeft { -SCRUB } else { SCRUB };
                    self.paused = true;
                    self.scrub.go_to(Some(time));
                }
                Key::Named(NamedKey::F2) => {
                    self.screen.iter_mut().for_each(|screen| screen.0.renderer.show_cells ^= true)
                }
                Key::Character("r" | "R") => self.project.scene.restart(),
                Key::Character("f" | "F") => self.frame_again(),
                Key::Character("v" | "V") => self.screen.iter_mut().for_each(|(Screen { renderer, .. }, _)| {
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
        let screen = window.map_err(Into::into).and_then(|window| open_screen(Arc::new(window), &self.engine));
        let opened = screen.map(|screen| self.screen.insert(screen).1.request_redraw());
        self.show_file(None);
        opened
            .iter()
            .for_each(|()| eprintln!("Playing {}. {CONTROLS}", printable(&self.project.path().to_string_lossy())));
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

pub fn run(Options { file, joining, mut engine }: Options) -> Result<()> {
    engine.is_live = true;
    let mut project = match file.to_str().filter(|text| Project::is_address(text)) {
        Some(_) if !engine.set.is_empty() => crate::usage_error("--set would change the document for everyone"),
        Some(address) => {
            Project::join((address, &joining.name()), &joining.folder, engine.settings()?, Default::default())?
        }
        None => Project::open(&file, engine.settings()?, Default::default())?,
    };
    match project.client() {
        // Its editors can still mend what is missing.
        Some(_) => project.scene.problems().iter().for_each(|problem| eprintln!("error: {problem}")),
        None => stage::prepare(&mut project.scene, &engine, None)?,
    }
    let events =
        EventLoop::new().ok().context("cannot open a window, as there is no display; `glimt render` needs none")?;
    let retextured = project.scene.document_mut().subscribe(Renderer::texture_changes());
    let mut player = Player {
        camera: Camera::default(),
        retextured,
        peers: (None, None),
        scrub: Scrub::default(),
        agents: project.scene.agents(agents::built_in()).spawn()?,
        findings: Arc::default(),
        printed: Vec::new(),
        engine,
        project,
        screen: None,
        last_frame: Instant::now(),
        paused: false,
        dragging: None,
        losses: 0,
        cursor: PhysicalPosition::default(),
        outcome: Ok(()),
    };
    player.frame_again();
    events.run_app(&mut player)?;
    player.outcome
}
