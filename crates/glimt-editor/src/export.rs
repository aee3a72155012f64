//! Pictures, video and flipbooks of the work as it is, drawn on another thread.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use anyhow::{Result, ensure};
use eframe::egui::{self, Context, DragValue, Ui};
use glimt::render::{Camera, Gpu};
use glimt::{Project, Settings};
use glimt_export::{Job, Progress};

use crate::desk::Desk;
use crate::dialogs::{path_field, typed_path};
use crate::theme::{ERROR, WARNING};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Picture,
    Video,
    Gif,
    Flipbook,
}

/// The name, extension and size that each starts with.
const KINDS: [(Kind, &str, &str, [u32; 2]); 4] = [
    (Kind::Picture, "Picture", "png", [1920, 1080]),
    (Kind::Video, "Video", "mp4", [1280, 720]),
    (Kind::Gif, "GIF", "gif", [640, 360]),
    (Kind::Flipbook, "Flipbook", "png", [256, 256]),
];

#[derive(Default)]
struct Status {
    work: (&'static str, f64),
    warning: Option<String>,
    is_cancelled: bool,
}

struct Running {
    thread: Option<JoinHandle<Result<PathBuf>>>,
    status: Arc<Mutex<Status>>,
}

impl Running {
    fn status(&self) -> std::sync::MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// It waits for the thread, so that no partial file stays behind.
impl Drop for Running {
    fn drop(&mut self) {
        self.status().is_cancelled = true;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

pub struct Export {
    is_open: bool,
    kind: Kind,
    path: String,
    size: [u32; 2],
    /// In seconds.
    start: f64,
    duration: f64,
    fps: f64,
    cells: [u32; 2],
    is_transparent: bool,
    is_looping: bool,
    uses_view: bool,
    seed: u64,
    running: Option<Running>,
    error: String,
}

fn pair(ui: &mut Ui, names: [&str; 2], values: &mut [u32; 2], most: u32) {
    for (name, value) in names.into_iter().zip(values) {
        let label = ui.label(name);
        ui.add(DragValue::new(value).range(1..=most)).labelled_by(label.id);
    }
}

impl Export {
    pub fn new(seed: u64) -> Self {
        let (is_open, path, start, is_transparent, is_looping, running, error) = Default::default();
        let (kind, _, _, size) = KINDS[0];
        Self {
            is_open,
            kind,
            path,
            size,
            start,
            duration: 4.0,
            fps: 30.0,
            cells: [8, 8],
            is_transparent,
            is_looping,
            uses_view: true,
            seed,
            running,
            error,
        }
    }

    pub fn open(&mut self, beside: &Path) {
        self.is_open = true;
        if self.path.is_empty() {
            self.path = beside.with_extension("png").display().to_string();
        }
    }

    fn begin(&self, project: &Project, camera: Camera) -> Result<Running> {
        let (path, moves) = (typed_path(&self.path), self.kind != Kind::Picture);
        let job = Job {
            time: Some(if moves { self.start } else { project.scene.time() }),
            duration: moves.then_some(self.duration),
            fps: self.fps,
            size: Some(self.size),
            camera: self.uses_view.then_some(camera),
            transparent: self.is_transparent,
            sheet: (self.kind == Kind::Flipbook).then_some(self.cells),
            looping: moves && self.is_looping,
            ..Job::new(path.to_string_lossy().parse().map_err(anyhow::Error::msg)?)
        };
        job.check().map_err(anyhow::Error::msg)?;
        let is_used = |output: PathBuf| {
            project.scene.library().paths().iter().any(|input| input.canonicalize().is_ok_and(|input| input == output))
        };
        ensure!(!path.canonicalize().is_ok_and(is_used), "the scene uses that file");

        let (copy, folder, seed, status) =
            (project.scene.copier(), project.folder().to_owned(), self.seed, Arc::<Mutex<Status>>::default());
        let own = status.clone();
        let work = move || {
            let scene = || copy(Settings { seed, ..Settings::default() });
            job.run(&Gpu::headless()?, (&mut scene(), &folder), || Ok(scene()), &mut |progress| {
                let mut status = own.lock().unwrap_or_else(PoisonError::into_inner);
                match progress {
                    Progress::Work(what, share) => status.work = (what, share),
                    Progress::Warning(warning) => status.warning = Some(warning),
                }
                !status.is_cancelled
            })?;
            Ok(path)
        };
        Ok(Running { thread: Some(std::thread::Builder::new().name("export".into()).spawn(work)?), status })
    }

    fn form(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (kind, name, extension, size) in KINDS {
                if ui.selectable_value(&mut self.kind, kind, name).changed() {
                    self.path = typed_path(&self.path).with_extension(extension).display().to_string();
                    (self.size, self.is_transparent) = (size, kind == Kind::Flipbook);
                }
            }
        });
        path_field(ui, "Path", &mut self.path, rfd::FileDialog::save_file);
        ui.horizontal(|ui| {
            pair(ui, ["Width", "Height"], &mut self.size, 8192);
            if self.kind == Kind::Flipbook {
                pair(ui, ["Columns", "Rows"], &mut self.cells, 64);
            }
        });
        ui.horizontal(|ui| {
            let all = [
                ("From", &mut self.start, 0.0, " s"),
                ("For", &mut self.duration, 0.05, " s"),
                ("At", &mut self.fps, 1.0, " fps"),
            ];
            let count = [0, 3, 3, 2][self.kind as usize];
            (count == 0).then(|| ui.weak("Of the moment that the timeline is at."));
            for (name, value, least, unit) in all.into_iter().take(count) {
                let label = ui.label(name);
                ui.add(DragValue::new(value).speed(0.05).range(least..=1000.0).max_decimals(2).suffix(unit))
                    .labelled_by(label.id);
            }
        });
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.uses_view, "From this view")
                .on_hover_text("Otherwise from the scene's camera, or one that frames it all");
            ui.checkbox(&mut self.is_transparent, "Transparent").on_hover_text("For .png and .webm");
            ui.add_enabled(self.kind != Kind::Picture, egui::Checkbox::new(&mut self.is_looping, "Seamless loop"));
        });
    }

    fn finish(&mut self, desk: &mut Desk) {
        let Some(mut running) =
            self.running.take_if(|running| running.thread.as_ref().is_some_and(JoinHandle::is_finished))
        else {
            return;
        };
        match running.thread.take().map(JoinHandle::join) {
            Some(Ok(Ok(path))) => {
                let warning =
                    running.status().warning.take().map(|warning| format!(" Warning: {warning}")).unwrap_or_default();
                desk.say(format!("Wrote {}.{warning}", path.display()));
                self.is_open = false;
            }
            Some(Ok(Err(error))) => (self.error, self.is_open) = (format!("{error:#}"), true),
            _ => (self.error, self.is_open) = ("the export has failed".into(), true),
        }
    }

    pub fn show(&mut self, context: &Context, project: &Project, camera: Camera, desk: &mut Desk) {
        self.finish(desk);
        let mut is_open = self.is_open;
        let window = egui::Window::new("Export")
            .open(&mut is_open)
            .collapsible(false)
            .resizable(false)
            .default_pos([260.0, 80.0]);
        window.show(context, |ui| {
            ui.set_width(440.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.add_enabled_ui(self.running.is_none(), |ui| self.form(ui));
            (!self.error.is_empty()).then(|| ui.colored_label(ERROR, &self.error));
            ui.horizontal(|ui| {
                if let Some(mut status) = self.running.as_ref().map(Running::status) {
                    status.is_cancelled |= ui.button("Cancel").clicked();
                    ui.add(egui::ProgressBar::new(status.work.1 as f32).text(status.work.0));
                    return;
                }
                let is_taken = typed_path(&self.path).exists();
                if ui.button(if is_taken { "Replace" } else { "Write" }).clicked() {
                    match self.begin(project, camera) {
                        Ok(running) => (self.running, self.error) = (Some(running), String::new()),
                        Err(error) => self.error = format!("{error:#}"),
                    }
                }
                is_taken.then(|| ui.colored_label(WARNING, "There is a file of this name."));
            });
        });
        self.is_open = is_open;
    }
}
