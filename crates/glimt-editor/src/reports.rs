//! What the scene has, and what it costs as it plays.

use std::collections::VecDeque;

use eframe::egui::Ui;
use egui_plot::{Legend, Line, Plot};
use glimt::doc::{Filter, Subscription};
use glimt::report::{GroupCost, Meter};
use glimt::scene::ReadScene;
use glimt::{InstanceId, Scene};

use crate::desk::Desk;
use crate::table::{Cell, Table};
use crate::theme::in_words;

/// The seconds between samples, and how many are kept.
const PERIOD: f64 = 0.1;
const MOST_SAMPLES: usize = 300;
const MOST_PLOTTED: usize = 12;

/// Counting more nodes than this waits for a click.
const MOST_COUNTED_UNASKED: usize = 200;

pub struct Reports {
    changes: [Subscription; 2],
    meter: Meter,
    metered: Vec<InstanceId>,
    /// The seconds that have been played in all, and since the last sample.
    played: [f64; 2],
    sampled_at: f64,
    groups: Vec<GroupCost>,
    /// The seconds played, and the count and time of each group that is plotted.
    samples: VecDeque<(f64, Vec<[f64; 2]>)>,
    contents: Vec<[Cell; 2]>,
    is_counted: bool,
    tables: [Table; 2],
}

fn name_of(group: &GroupCost) -> String {
    if group.name.is_empty() { format!("Group {}", group.group + 1) } else { group.name.clone() }
}

impl Reports {
    pub fn new(scene: &mut Scene) -> Self {
        let changes = [Filter::all().kind("group"), Filter::all()].map(|filter| scene.document_mut().subscribe(filter));
        let (metered, played, groups, samples, contents, is_counted, tables) = Default::default();
        Self {
            changes,
            meter: scene.meter(),
            metered,
            played,
            sampled_at: -1.0,
            groups,
            samples,
            contents,
            is_counted,
            tables,
        }
    }

    /// Call it in each frame, with the seconds that were played in it.
    pub fn measure(&mut self, scene: &mut Scene, seconds: f64) {
        self.played = self.played.map(|played| played + seconds);
        let has_changed = self.changes[0].take().is_some();
        if !has_changed && if seconds > 0.0 { self.played[1] < PERIOD } else { self.sampled_at == scene.time() } {
            return;
        }
        let instances = || scene.instances().map(|(.., instance)| instance);
        if has_changed || !instances().eq(self.metered.iter().copied()) {
            self.metered = instances().collect();
            (self.meter, self.played[1]) = (scene.meter(), 0.0);
        }
        let measured = if seconds > 0.0 { self.played[1] } else { 0.0 };
        let groups = self.meter.look(scene, measured).groups.clone();
        if !groups.iter().map(name_of).eq(self.groups.iter().map(name_of)) {
            self.samples.clear();
        }
        (self.groups, self.sampled_at, self.played[1]) = (groups, scene.time(), 0.0);
        if measured > 0.0 {
            self.samples.push_back((
                self.played[0],
                self.groups.iter().take(MOST_PLOTTED).map(|group| [group.alive as f64, group.ms]).collect(),
            ));
            self.samples.drain(..self.samples.len().saturating_sub(MOST_SAMPLES));
        }
    }

    pub fn show_groups(&mut self, ui: &mut Ui, scene: &Scene, desk: &mut Desk) {
        let row = |group: &GroupCost| {
            let [alive, peak, capacity, dropped] =
                [group.alive as u64, group.peak as u64, group.capacity, group.dropped]
                    .map(|count| Cell::Number(count as f64, 0));
            let (ms, megabytes) = (Cell::Number(group.ms, 3), Cell::Number(group.peak_bytes as f64 / 1e6, 2));
            [
                Cell::Text(group.effect.clone()),
                Cell::Text(name_of(group)),
                alive,
                peak,
                capacity,
                dropped,
                ms,
                megabytes,
            ]
        };
        let (headings, document) =
            (["Effect", "Group", "Alive", "Peak", "Capacity", "Dropped", "ms", "MB"], scene.document());
        if let Some(group) =
            self.tables[0].show(ui, headings, &Vec::from_iter(self.groups.iter().map(row))).map(|row| &self.groups[row])
        {
            let item =
                document.effect_named(&group.effect).and_then(|effect| document.item_at(effect, "groups", group.group));
            desk.selection = item.unwrap_or(desk.selection);
        }
    }

    pub fn show_plot(&self, ui: &mut Ui) {
        ui.columns(2, |columns| {
            for (which, (ui, title)) in
                columns.iter_mut().zip(["Particles", "Milliseconds for each 1/60 s"]).enumerate()
            {
                ui.weak(title);
                let plot = Plot::new(title)
                    .include_y(0.0)
                    .allow_drag(false)
                    .allow_zoom(false)
                    .allow_scroll(false)
                    .allow_boxed_zoom(false);
                let plot =
                    if which == 0 { plot.legend(Legend::default().position(egui_plot::Corner::LeftTop)) } else { plot };
                plot.show(ui, |plot| {
                    for (index, group) in self.groups.iter().take(MOST_PLOTTED).enumerate() {
                        let points: Vec<_> =
                            self.samples.iter().map(|(time, groups)| [*time, groups[index][which]]).collect();
                        plot.line(Line::new(name_of(group), points));
                    }
                });
            }
        });
    }

    pub fn show_contents(&mut self, ui: &mut Ui, scene: &Scene) {
        self.is_counted &= self.changes[1].take().is_none();
        if !self.is_counted && (scene.graph().len() <= MOST_COUNTED_UNASKED || ui.button("Count").clicked()) {
            let contents = scene.contents();
            let counts = serde_json::json!(contents);
            let counts = counts
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(|(what, count)| Some((in_words(what), count.as_f64()?)));
            let components =
                contents.components.iter().map(|(name, &count)| (format!("Component {name}"), count as f64));
            self.contents =
                counts.chain(components).map(|(what, count)| [Cell::Text(what), Cell::Number(count, 0)]).collect();
            self.is_counted = true;
        }
        self.tables[1].show(ui, ["What", "How many"], &self.contents);
    }
}
