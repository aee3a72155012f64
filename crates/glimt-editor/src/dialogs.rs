//! Questions about opening, saving and leaving.

use std::path::{Path, PathBuf};

use anyhow::Result;
use eframe::egui::{self, Context, Key, TextEdit, Ui};
use glimt::Project;

use crate::theme::{ERROR, WARNING};
use crate::{Editor, Start};

const CONTROLS: [[&str; 2]; 12] = [
    ["Drag in the view", "Orbits, or pans a plan"],
    ["Right or middle drag, or Shift", "Pans"],
    ["Scroll", "Zooms"],
    ["Click", "Selects a mesh, a shape or a marker"],
    ["F", "Frames the selection, or everything"],
    ["Ctrl while moving or drawing", "Snaps to the grid"],
    ["Space, R", "Plays or pauses; restarts"],
    ["Left, Right", "Goes one step back or on"],
    ["Drag a number", "Changes it, more finely with Shift. Click it to type"],
    ["… beside a field", "Ranges, curves, expressions, connections and reset"],
    ["Double-click a curve", "Adds a key. A right click removes one"],
    ["Drag in the tree", "Reorders, or gives another parent"],
];

/// What to open next, or nothing to quit.
type Next = Option<Start>;

#[derive(Clone)]
enum Question {
    Open,
    Join,
    SaveAs(Option<Next>),
    Unsaved(Next),
    Help,
    Failure,
}

pub struct Dialog {
    question: Question,
    /// A path, and the address of a server.
    texts: [String; 2],
    error: String,
    is_new: bool,
}

enum Answer {
    Yes,
    No,
    Cancel,
}

/// A field for a path, and a button for the system's own dialog. Returns the field.
pub fn path_field(
    ui: &mut Ui,
    name: &str,
    path: &mut String,
    browse: fn(rfd::FileDialog) -> Option<PathBuf>,
) -> egui::Response {
    let row = |ui: &mut Ui| {
        let label = ui.label(name);
        let field = ui.add(TextEdit::singleline(path).desired_width(ui.available_width() - 76.0)).labelled_by(label.id);
        if ui.button("Browse…").clicked() {
            let (start, name) = (glimt::folder_of(Path::new(path)), Path::new(path).file_name().unwrap_or_default());
            let chosen = browse(rfd::FileDialog::new().set_directory(start).set_file_name(name.to_string_lossy()));
            chosen.into_iter().for_each(|chosen| *path = chosen.display().to_string());
        }
        field
    };
    ui.horizontal(row).inner
}

/// A path as it was typed or pasted. Windows copies one with quotes round it.
pub fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches('"');
    text.strip_prefix("~/").zip(dirs::home_dir()).map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}

impl Dialog {
    fn new(question: Question, path: &str) -> Self {
        Self { question, texts: [path.into(), String::new()], error: String::new(), is_new: true }
    }

    pub fn open() -> Self {
        Self::new(Question::Open, "")
    }

    pub fn join() -> Self {
        Self::new(Question::Join, ".")
    }

    pub fn help() -> Self {
        Self::new(Question::Help, "")
    }

    /// Without an extension, it gets the usual one.
    fn file_to_write(&self) -> PathBuf {
        let path = typed_path(&self.texts[0]);
        if path.extension().is_none() { path.with_extension("jsonc") } else { path }
    }

    /// Returns the first field, and the label of the button that says yes.
    fn body(&mut self, ui: &mut Ui, is_joined: bool) -> (Option<egui::Response>, &'static str) {
        let is_taken = self.file_to_write().exists();
        let [path, address] = &mut self.texts;
        match self.question {
            Question::Open => {
                ui.heading("Open a file");
                ui.weak("An effect, a scene, a SPARK file, a model or a drawing. You can also drop one on the window.");
                (Some(path_field(ui, "Path", path, rfd::FileDialog::pick_file)), "Open")
            }
            Question::Join => {
                ui.heading("Join a server");
                let field = ui.add(
                    TextEdit::singleline(address)
                        .hint_text("The address that glimt serve has printed")
                        .desired_width(f32::INFINITY),
                );
                ui.weak("Models, drawings and textures are read from this folder:");
                path_field(ui, "Folder", path, rfd::FileDialog::pick_folder);
                (Some(field.accessible_name("Address")), "Join")
            }
            Question::SaveAs(_) => {
                ui.heading(if is_joined { "Save a copy" } else { "Save as" });
                let field = path_field(ui, "Path", path, rfd::FileDialog::save_file);
                is_taken.then(|| ui.colored_label(WARNING, "There is a file of this name."));
                (Some(field), if is_taken { "Replace" } else { "Save" })
            }
            Question::Unsaved(_) => {
                ui.heading("Save your changes?");
                ui.label(if is_joined {
                    "Some edits have not reached the server."
                } else {
                    "They are lost if you do not."
                });
                (None, "Save")
            }
            Question::Help => {
                ui.heading("Controls");
                egui::Grid::new("controls").striped(true).show(ui, |ui| {
                    for [action, effect] in CONTROLS {
                        ui.strong(action);
                        ui.label(effect);
                        ui.end_row();
                    }
                });
                (None, "")
            }
            Question::Failure => (None, ""),
        }
    }

    fn ask(&mut self, ui: &mut Ui, is_joined: bool) -> Option<Answer> {
        ui.set_width(if matches!(self.question, Question::Unsaved(_)) { 300.0 } else { 540.0 });
        ui.spacing_mut().item_spacing.y = 8.0;
        let (field, yes) = self.body(ui, is_joined);
        field.filter(|_| std::mem::take(&mut self.is_new)).iter().for_each(egui::Response::request_focus);
        (!self.error.is_empty()).then(|| ui.colored_label(ERROR, &self.error));
        let no = if matches!(self.question, Question::Unsaved(_)) { "Don't save" } else { "" };
        let buttons =
            [(yes, Answer::Yes), (no, Answer::No), (if yes.is_empty() { "Close" } else { "Cancel" }, Answer::Cancel)];
        let row = |ui: &mut Ui| {
            let shown = buttons.into_iter().filter(|button| !button.0.is_empty());
            shown.fold(None, |chosen, (label, answer)| ui.button(label).clicked().then_some(answer).or(chosen))
        };
        // Replacing a file takes a click.
        ui.horizontal(row)
            .inner
            .or_else(|| (ui.input(|input| input.key_pressed(Key::Enter)) && yes != "Replace").then_some(Answer::Yes))
    }
}

impl Editor {
    fn fail(&mut self, error: &anyhow::Error) {
        self.dialog = Some(Dialog { error: format!("{error:#}"), ..Dialog::new(Question::Failure, "") });
    }

    /// Goes on to something else, after asking about unsaved work.
    pub(crate) fn leave(&mut self, context: &Context, next: Next) {
        match self.project().is_some_and(Project::is_unsaved) {
            true => self.dialog = Some(Dialog::new(Question::Unsaved(next), "")),
            false => self.go_on(context, next).unwrap_or_else(|error| self.fail(&error)),
        }
    }

    fn go_on(&mut self, context: &Context, next: Next) -> Result<()> {
        self.is_closing = next.is_none();
        if self.is_closing {
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        self.open(next.unwrap_or(Start::Gallery))
    }

    pub(crate) fn ask_for_name(&mut self, then: Option<Next>) {
        let Some(workbench) = &self.workbench else { return };
        let path = Project::free_name(&self.shelf.suggestion(&workbench.project));
        self.dialog = Some(Dialog::new(Question::SaveAs(then), &path.to_string_lossy()));
    }

    pub(crate) fn save(&mut self, context: &Context, then: Option<Next>) {
        let Some(workbench) = &mut self.workbench else { return };
        if workbench.project.needs_name() || self.shelf.is_draft(workbench.project.path()) {
            return self.ask_for_name(then);
        }
        let saved = workbench.project.save().map(|files| match files.is_empty() {
            true => workbench.desk.say("Nothing has changed."),
            false => workbench.desk.say(format!("Saved {}.", files.join(", "))),
        });
        let done = saved.map_err(Into::into).and_then(|()| then.map_or(Ok(()), |next| self.go_on(context, next)));
        done.unwrap_or_else(|error| self.fail(&error));
    }

    fn save_as(&mut self, path: &Path) -> Result<()> {
        let Some(workbench) = &mut self.workbench else { return Ok(()) };
        let earlier = workbench.project.path().to_owned();
        let saved = workbench.project.save_as(path);
        workbench.desk.say(format!("Saved {}.", path.display()));
        if workbench.project.client().is_none() && workbench.project.path() == path {
            workbench.watch_files()?;
            self.shelf
                .keep_log(&mut workbench.project)
                .unwrap_or_else(|error| workbench.desk.complain(format!("{error:#}")));
            if saved.is_ok() && !self.shelf.is_draft(path) {
                self.shelf.delete_draft(&earlier);
            }
        }
        Ok(saved.inspect_err(|error| workbench.desk.complain(error.to_string()))?)
    }

    pub(crate) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let is_joined = self.project().is_some_and(|project| project.client().is_some());
        let modal = egui::Modal::new(egui::Id::unique("dialog")).show(context, |ui| dialog.ask(ui, is_joined));
        let is_dismissed = modal.should_close();
        let [path, address] = &dialog.texts;
        let outcome = match (modal.inner.or(is_dismissed.then_some(Answer::Cancel)), dialog.question.clone()) {
            (None, _) => return self.dialog = Some(dialog),
            (Some(Answer::Cancel), _) | (_, Question::Help | Question::Failure) => Ok(()),
            (Some(Answer::No), Question::Unsaved(next)) => self.go_on(context, next),
            (_, Question::Unsaved(next)) => return self.save(context, Some(next)),
            (_, Question::SaveAs(then)) => self
                .save_as(&dialog.file_to_write())
                .and_then(|()| then.map_or(Ok(()), |next| self.go_on(context, next))),
            (_, question) => {
                let path = typed_path(path);
                let start = if matches!(question, Question::Open) {
                    Start::File(path)
                } else {
                    Start::Server(address.clone(), path)
                };
                if self.project().is_some_and(Project::is_unsaved) {
                    return self.leave(context, Some(start));
                }
                self.open(start)
            }
        };
        self.dialog = outcome.err().map(|error| Dialog { error: format!("{error:#}"), is_new: true, ..dialog });
    }
}
