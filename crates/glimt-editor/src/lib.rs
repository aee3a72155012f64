//! Glimt's editor.
//!
//! Each panel listens to the document, and asks the [`Desk`](desk::Desk) for a transaction. None holds the truth, so an edit
//! from a text editor or a peer shows just as one of its own does.

mod adding;
mod commands;
mod connections;
mod desk;
mod dialogs;
mod export;
mod findings;
mod gallery;
mod history;
mod inspector;
mod reports;
mod shelf;
mod table;
mod theme;
mod timeline;
mod tree;
mod viewport;
mod window;
mod workbench;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
pub use eframe::egui;
use glimt::doc::Id;
use glimt::scene::Components;
use glimt::{Project, Settings};

use dialogs::Dialog;
use gallery::Gallery;
use shelf::Shelf;
use viewport::Graphics;
pub use window::run;
use workbench::Workbench;

/// What an [`Editor`] runs with.
#[derive(Clone)]
pub struct Setup {
    /// Makes the settings of each world, with the modules that it offers.
    pub settings: Arc<dyn Fn() -> Settings>,
    /// The application's own components.
    pub components: Components,
    /// Where it keeps drafts, and the logs that work is recovered from.
    pub home: PathBuf,
    /// What others call its user.
    pub author: String,
}

impl Default for Setup {
    fn default() -> Self {
        let home = dirs::data_local_dir().unwrap_or_else(|| ".".into()).join("glimt");
        Self {
            settings: Arc::new(Settings::default),
            components: Components::default(),
            home,
            author: "someone".into(),
        }
    }
}

/// Something to open.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    /// The gallery.
    Gallery,
    /// A file.
    File(PathBuf),
    /// A new draft, with a name and the text to start from.
    Draft(&'static str, &'static str),
    /// The address of a server, and the folder of the files that its document names.
    Server(String, PathBuf),
}

/// The whole editor, in any egui.
pub struct Editor {
    setup: Setup,
    shelf: Shelf,
    graphics: Option<Graphics>,
    gallery: Gallery,
    workbench: Option<Workbench>,
    dialog: Option<Dialog>,
    title: String,
    is_closing: bool,
}

impl Editor {
    /// One that shows the gallery. Its viewport has overlays, but a picture only in the window of [`run`].
    pub fn new(setup: Setup) -> Self {
        let shelf = Shelf::new(&setup.home);
        let (graphics, workbench, dialog, title, is_closing) = Default::default();
        Self { gallery: Gallery::new(&shelf), setup, shelf, graphics, workbench, dialog, title, is_closing }
    }

    /// Opens something in place of what is open, whose unsaved work is thrown away.
    pub fn open(&mut self, start: Start) -> Result<()> {
        let Setup { settings, components, author, .. } = &self.setup;
        let open = |path: &Path| Project::open(path, settings(), components.clone());
        let opened = match start {
            Start::Gallery => None,
            Start::File(path) => Some(self.shelf.open(&path, open)?),
            Start::Draft(name, text) => Some(self.shelf.open(&self.shelf.new_draft(name, text)?, open)?),
            Start::Server(address, folder) => {
                Some((Project::join((&address, author), folder, settings(), components.clone())?, None))
            }
        };
        let seed = settings().seed;
        let workbench = opened.map(|(project, notice)| Workbench::new(project, notice, seed)).transpose()?;
        if let Some(earlier) = std::mem::replace(&mut self.workbench, workbench) {
            self.shelf.discard(earlier.project);
        }
        self.graphics.iter_mut().for_each(Graphics::forget_scene);
        self.gallery.refresh(&self.shelf);
        Ok(())
    }

    /// What is open.
    pub fn project(&mut self) -> Option<&mut Project> {
        self.workbench.as_mut().map(|workbench| &mut workbench.project)
    }

    /// The item that the inspector shows.
    pub fn selection(&self) -> Option<Id> {
        self.workbench.as_ref().map(|workbench| workbench.desk.selection)
    }

    /// Selects an item.
    pub fn select(&mut self, item: Id) {
        self.workbench.iter_mut().for_each(|workbench| workbench.desk.selection = item);
    }

    /// Where in the window a point of the scene is shown.
    pub fn place_of(&self, point: glimt::glam::DVec3) -> Option<egui::Pos2> {
        self.workbench.as_ref()?.viewport.lens.place(point)
    }

    /// What must go on while the window is hidden. Call it before [`Self::show`].
    pub fn work(&mut self, context: &egui::Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.is_closing {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.leave(context, None);
        }
        self.workbench.iter_mut().for_each(|workbench| workbench.sync(context));
    }

    /// Lays out one frame.
    pub fn show(&mut self, ui: &mut egui::Ui) {
        if self.title.is_empty() {
            theme::apply(ui.ctx());
        }
        let mut command = commands::menu_bar(ui, self.workbench.as_mut(), self.dialog.is_none());
        match &mut self.workbench {
            Some(workbench) => workbench.show(ui, self.graphics.as_mut()),
            None => command = self.gallery.show(ui).or(command),
        }
        let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        if let Some(command) = command.or(dropped.map(|path| commands::Command::Start(Start::File(path)))) {
            self.obey(ui.ctx(), command);
        }
        self.show_dialog(ui.ctx());
        let title = self.workbench.as_mut().map_or("Glimt".into(), |workbench| workbench.title());
        if self.title != title {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
