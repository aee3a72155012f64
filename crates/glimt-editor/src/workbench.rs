//! An open project, and the panels round it.

use std::time::Duration;

use eframe::egui::{self, Context, Panel, RichText, Ui};
use glimt::Project;
use glimt::live::protocol::Presence;

use crate::connections::Connections;
use crate::desk::Desk;
use crate::export::Export;
use crate::findings::Findings;
use crate::inspector::Inspector;
use crate::reports::Reports;
use crate::timeline::Timeline;
use crate::tree::Tree;
use crate::viewport::{Graphics, Viewport};
use crate::{history, theme};

/// While nothing moves, files and peers are looked at this often.
const IDLE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Findings,
    Connections,
    Groups,
    Plot,
    Contents,
    History,
}

pub struct Workbench {
    pub project: Project,
    pub desk: Desk,
    pub viewport: Viewport,
    pub export: Export,
    tree: Tree,
    inspector: Inspector,
    connections: Connections,
    timeline: Timeline,
    findings: Findings,
    reports: Reports,
    /// The drawer is shut while there is none.
    tab: Option<Tab>,
    /// Why the last sync has failed, which is told once.
    failure: Option<glimt::Error>,
}

impl Workbench {
    pub fn new(mut project: Project, notice: Option<String>, seed: u64) -> anyhow::Result<Self> {
        let seed = project.client().map_or(seed, |client| client.welcome().seed.into());
        let scene = &mut project.scene;
        let top = scene.top();
        let mut desk = Desk::new(scene.document().items(top, "groups").next().unwrap_or(top));
        notice
            .into_iter()
            .chain(scene.library().warnings().first().map(ToString::to_string))
            .take(1)
            .for_each(|notice| desk.say(notice));
        Ok(Self {
            desk,
            viewport: Viewport::new(scene, seed),
            export: Export::new(seed),
            tree: Tree::new(scene),
            inspector: Inspector::new(scene),
            connections: Connections::new(scene),
            timeline: Timeline::new(scene),
            findings: Findings::new(scene)?,
            reports: Reports::new(scene),
            tab: None,
            failure: None,
            project,
        })
    }

    /// Call it when the project has moved to another folder.
    pub fn watch_files(&mut self) -> anyhow::Result<()> {
        self.viewport.reload_textures();
        self.findings = Findings::new(&mut self.project.scene)?;
        Ok(())
    }

    pub fn title(&mut self) -> String {
        let mark = if self.project.client().is_none() && self.project.is_unsaved() { "*" } else { "" };
        format!("{mark}{} - Glimt", self.project.path().file_name().unwrap_or_default().to_string_lossy())
    }

    pub fn sync(&mut self, context: &Context) {
        context.request_repaint_after(IDLE);
        let presence =
            Presence { selection: vec![self.desk.selection], playhead: self.timeline.playhead(&self.project.scene) };
        self.project.client().into_iter().for_each(|client| client.show(presence.clone()));
        let revision = self.project.scene.document().revision();
        match self.project.sync() {
            Ok(news) => {
                let document = self.project.scene.document();
                if !news.files.is_empty() {
                    self.viewport.reload_textures();
                    match (self.project.scene.problems().first(), document.history().next_back()) {
                        (Some(problem), _) => self.desk.complain(problem.to_string()),
                        (_, Some(step)) if document.revision() != revision => {
                            self.desk.say(format!("Changed on disk. {}", step.label))
                        }
                        _ if self.desk.message.1 => self.desk.say(""),
                        _ => {}
                    }
                }
                news.refusals.iter().for_each(|refusal| self.desk.complain(refusal.to_string()));
            }
            Err(error) if self.failure.as_ref() == Some(&error) => {}
            Err(error) => self.desk.complain(self.failure.insert(error).to_string()),
        }
    }

    pub fn show_peers(&mut self, ui: &mut Ui) {
        let Some(client) = self.project.client() else { return };
        match client.trouble() {
            Some(why) => ui
                .colored_label(theme::ERROR, format!("Offline, with {} edits to send", client.pending()))
                .on_hover_text(why),
            None => ui.weak(format!("Live, at revision {}", client.revision())),
        };
        for peer in client.peers().take(12) {
            let name = RichText::new(format!("{:.16}", peer.name)).color(theme::of_peer(peer.client));
            if ui.button(name).on_hover_text("Go to what they are looking at").clicked() {
                let item =
                    peer.presence.selection.first().filter(|&&item| self.project.scene.document().contains(item));
                self.desk.selection = item.copied().unwrap_or(self.desk.selection);
                peer.presence.playhead.into_iter().for_each(|time| self.timeline.go_to(time));
            }
        }
    }

    fn show_tabs(&mut self, ui: &mut Ui) {
        let others = [
            (Tab::Connections, "Connections"),
            (Tab::Groups, "Groups"),
            (Tab::Plot, "Plot"),
            (Tab::Contents, "Contents"),
            (Tab::History, "History"),
        ];
        for (tab, title) in
            [(Tab::Findings, self.findings.title())].into_iter().chain(others.map(|(tab, title)| (tab, title.into())))
        {
            if ui.selectable_label(self.tab == Some(tab), title).clicked() {
                self.tab = Some(tab).filter(|_| self.tab != Some(tab));
            }
        }
        ui.separator();
        let (message, is_complaint) = &self.desk.message;
        ui.add(
            egui::Label::new(if *is_complaint { RichText::new(message).color(theme::ERROR) } else { message.into() })
                .truncate(),
        );
    }

    fn show_drawer(&mut self, ui: &mut Ui, tab: Tab) {
        let Self { project, desk, .. } = self;
        ui.take_available_space();
        match tab {
            Tab::Findings => self.findings.show(ui, &project.scene, desk),
            Tab::Connections => self.connections.show(ui, &project.scene, desk),
            Tab::Groups => self.reports.show_groups(ui, &project.scene, desk),
            Tab::Plot => self.reports.show_plot(ui),
            Tab::Contents => self.reports.show_contents(ui, &project.scene),
            Tab::History => history::show(ui, project, desk),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, graphics: Option<&mut Graphics>) {
        let (context, width) = (&ui.ctx().clone(), ui.available_width());
        self.desk.begin_frame(context);
        self.desk.commit(&mut self.project.scene, context);
        self.findings.update();
        Panel::bottom("tabs").show(ui, |ui| ui.horizontal(|ui| self.show_tabs(ui)));
        Panel::left("tree")
            .default_size(220.0)
            .size_range(150.0..=width / 4.0)
            .show(ui, |ui| self.tree.show(ui, &self.project, &mut self.desk));
        Panel::right("inspector")
            .default_size(350.0f32.max(width / 4.5))
            .size_range(330.0..=(width / 2.5).max(330.0))
            .show(ui, |ui| {
                self.inspector.show(ui, &self.project.scene, (&mut self.desk, &mut self.connections));
            });
        if let Some(tab) = self.tab {
            Panel::bottom("drawer")
                .resizable(true)
                .default_size(180.0)
                .size_range(90.0..=ui.available_height() * 0.6)
                .show(ui, |ui| self.show_drawer(ui, tab));
        }
        Panel::bottom("timeline").show(ui, |ui| self.timeline.show(ui, &mut self.project.scene));
        egui::CentralPanel::no_frame().show(ui, |ui| {
            self.viewport.handle(ui, &mut self.project.scene, &mut self.desk);
            // Before drawing, so that a drag shows in this very frame.
            self.desk.commit(&mut self.project.scene, context);
            self.project.scene.world_mut().set_viewer(Some(self.viewport.lens.camera.eye));
            let played = self.timeline.run(&mut self.project.scene, context, &mut self.desk);
            self.reports.measure(&mut self.project.scene, played);
            self.viewport.paint(ui, &mut self.project, (graphics, self.timeline.has_moved), &mut self.desk);
        });
        self.export.show(context, &self.project, self.viewport.lens.camera, &mut self.desk);
        // So that peers need not wait for the next frame.
        if self.project.client().is_some() {
            self.sync(context);
        }
    }
}
