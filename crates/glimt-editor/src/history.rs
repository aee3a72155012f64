//! The steps that can be undone and redone, and what others have done.

use eframe::egui::{self, RichText, Ui};
use glimt::Project;
use glimt::live::Client;

use crate::desk::Desk;
use crate::theme;

fn own_steps(ui: &mut Ui, project: &Project, desk: &mut Desk) {
    let document = project.scene.document();
    let (past, done) = (document.history().map(|step| &*step.label), document.history().count());
    let labels: Vec<_> = ["Start"].into_iter().chain(past).chain(document.future()).collect();
    egui::ScrollArea::vertical().id_salt("own").auto_shrink(false).stick_to_bottom(true).show_rows(
        ui,
        18.0,
        labels.len(),
        |ui, rows| {
            for row in rows {
                let label = if row > done { RichText::new(labels[row]).weak() } else { labels[row].into() };
                if ui.selectable_label(row == done, label).clicked() {
                    desk.travel(row as isize - done as isize);
                }
            }
        },
    );
}

fn everyones(ui: &mut Ui, client: &Client) {
    let mut commits: Vec<_> = client.recent().collect();
    // Such as the frames of a drag.
    commits.dedup_by_key(|commit| (commit.client, &commit.set.label, &commit.set.origin));
    egui::ScrollArea::vertical().id_salt("all").auto_shrink(false).show_rows(ui, 18.0, commits.len(), |ui, rows| {
        for commit in &commits[rows] {
            ui.horizontal(|ui| {
                ui.weak(commit.set.revision.to_string());
                ui.colored_label(
                    theme::of_peer(commit.client),
                    if commit.client == 0 { "server" } else { &commit.set.author },
                );
                (commit.set.origin != Default::default()).then(|| ui.weak(commit.set.origin.to_string()));
                ui.add(egui::Label::new(&commit.set.label).truncate());
            });
        }
    });
}

pub fn show(ui: &mut Ui, project: &Project, desk: &mut Desk) {
    let Some(client) = project.client() else { return own_steps(ui, project, desk) };
    ui.columns_const(|[own, all]| {
        own.weak("Your steps");
        own_steps(own, project, desk);
        all.weak("Everyone's, from the newest");
        everyones(all, client);
    });
}
