//! The first screen.

use eframe::egui::{self, Rect, RichText, Role, Sense, TextureHandle, Ui, WidgetInfo, pos2, vec2};
use glimt::examples;
use glimt::render::image;

use crate::Start;
use crate::commands::{Command, NEW_EFFECT, NEW_SCENE};
use crate::shelf::{Abandoned, Shelf};
use crate::theme::{self, ACCENT};

/// A picture of each example, one under another. `./dev gallery` draws them.
const THUMBNAILS: &[u8] = include_bytes!("../thumbnails.jpg");

const LEAST_WIDTH: f32 = 190.0;

pub struct Gallery {
    abandoned: Vec<Abandoned>,
    thumbnails: Vec<TextureHandle>,
}

fn load_thumbnails(context: &egui::Context) -> Vec<TextureHandle> {
    let strip = image::load_from_memory(THUMBNAILS).expect("it is a JPEG").into_rgb8();
    let size = [strip.width() as usize, strip.height() as usize / examples::ALL.len()];
    let cells = strip.chunks_exact(3 * size[0] * size[1]);
    cells
        .map(|cell| context.load_texture("example", egui::ColorImage::from_rgb(size, cell), Default::default()))
        .collect()
}

fn card(ui: &mut Ui, width: f32, (name, text): (&str, &str), picture: &TextureHandle) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(width, width * 9.0 / 16.0 + 26.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, theme::in_words(name)));
    let (painter, visuals) = (ui.painter(), ui.style().interact(&response));
    painter.rect_filled(rect, 4.0, visuals.weak_bg_fill);
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    painter.image(picture.id(), rect.with_max_y(rect.max.y - 25.0).shrink(1.0), whole, egui::Color32::WHITE);
    painter.text(
        rect.left_bottom() + vec2(8.0, -13.0),
        egui::Align2::LEFT_CENTER,
        theme::in_words(name),
        egui::FontId::proportional(14.0),
        visuals.text_color(),
    );
    if response.hovered() || response.has_focus() {
        painter.rect_stroke(rect, 4.0, (1.5, ACCENT), egui::StrokeKind::Inside);
    }
    response.on_hover_text(text.lines().next().unwrap_or_default().trim_start_matches(['/', ' '])).clicked()
}

impl Gallery {
    pub fn new(shelf: &Shelf) -> Self {
        Self { abandoned: shelf.abandoned(), thumbnails: Vec::new() }
    }

    pub fn refresh(&mut self, shelf: &Shelf) {
        self.abandoned = shelf.abandoned();
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Command> {
        if self.thumbnails.is_empty() {
            self.thumbnails = load_thumbnails(ui.ctx());
        }
        let frame = egui::Frame::central_panel(ui.style()).inner_margin(egui::Margin::symmetric(28, 18));
        let page = |ui: &mut Ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.page(ui)).inner;
        egui::CentralPanel::default().frame(frame).show(ui, page).inner
    }

    fn page(&self, ui: &mut Ui) -> Option<Command> {
        let mut chosen = None;
        (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding) = (vec2(12.0, 12.0), vec2(12.0, 6.0));
        ui.horizontal(|ui| {
            ui.label(RichText::new("Glimt").size(28.0).color(ACCENT));
            ui.add_space(16.0);
            let starts = [("New effect", Command::Start(NEW_EFFECT)), ("New scene", Command::Start(NEW_SCENE))];
            for (label, command) in
                starts.into_iter().chain([("Open a file…", Command::Open), ("Join a server…", Command::Join)])
            {
                chosen = ui.button(label).clicked().then_some(command).or(chosen.take());
            }
        });
        for lost in &self.abandoned {
            ui.horizontal(|ui| {
                ui.set_min_height(28.0);
                let name = lost.file.file_name().unwrap_or_default().to_string_lossy();
                ui.colored_label(theme::WARNING, format!("The editor ended while {name} was open."))
                    .on_hover_text(lost.file.display().to_string());
                if ui.button("Recover").clicked() {
                    chosen = Some(Command::Start(Start::File(lost.file.clone())));
                }
                if ui.button("Discard").clicked() {
                    chosen = Some(Command::Discard(lost.clone()));
                }
            });
        }
        ui.weak("Or start from an example. You get a copy of your own.");
        let gap = ui.spacing().item_spacing.x;
        let columns = ((ui.available_width() + gap) / (LEAST_WIDTH + gap)).clamp(1.0, 6.0).floor();
        let width = ((ui.available_width() + gap) / columns - gap).floor();
        ui.horizontal_wrapped(|ui| {
            for (&(name, text), picture) in examples::ALL.iter().zip(&self.thumbnails) {
                if card(ui, width, (name, text), picture) {
                    chosen = Some(Command::Start(Start::Draft(name, text)));
                }
            }
        });
        chosen
    }
}

#[test]
fn every_example_has_a_thumbnail() {
    let strip = image::load_from_memory(THUMBNAILS).unwrap();
    assert_eq!(strip.height() as usize, examples::ALL.len() * strip.width() as usize * 9 / 16);
}
