//! What the agents have found, and their fixes.

use std::sync::Arc;

use eframe::egui::{self, Label, RichText, Ui};
use glimt::Scene;
use glimt::agents::{self, Severity, Watch};

use crate::desk::Desk;
use crate::theme::{ERROR, WARNING, in_words};

pub struct Findings {
    watch: Watch,
    latest: Arc<agents::Findings>,
}

fn colored(text: String, severity: Severity) -> RichText {
    match severity {
        Severity::Error => RichText::new(text).color(ERROR),
        Severity::Warning => RichText::new(text).color(WARNING),
        Severity::Note => RichText::new(text),
    }
}

impl Findings {
    pub fn new(scene: &mut Scene) -> std::io::Result<Self> {
        Ok(Self { watch: scene.agents(agents::built_in()).spawn()?, latest: Arc::default() })
    }

    pub fn update(&mut self) {
        self.watch.findings().into_iter().for_each(|findings| self.latest = findings);
    }

    pub fn title(&self) -> RichText {
        let all = &self.latest.all;
        all.first().map_or("Findings".into(), |worst| colored(format!("Findings ({})", all.len()), worst.severity))
    }

    pub fn show(&self, ui: &mut Ui, scene: &Scene, desk: &mut Desk) {
        self.latest.all.is_empty().then(|| ui.weak("Nothing is wrong."));
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, 42.0, self.latest.all.len(), |ui, rows| {
            for finding in &self.latest.all[rows] {
                ui.horizontal(|ui| {
                    ui.label(colored(in_words(&finding.severity.to_string()), finding.severity));
                    if let Some(fix) = finding.fix.clone().filter(|fix| ui.button(&fix.label).clicked()) {
                        desk.edit(fix.label.clone(), move |edit| fix.apply(edit));
                    }
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                    if ui.link(if finding.path.is_empty() { &finding.file } else { &finding.path }).clicked() {
                        desk.select_owner(scene.document(), finding.item);
                    }
                });
                ui.horizontal(|ui| ui.add(Label::new(&finding.message).truncate()));
            }
        });
    }
}
