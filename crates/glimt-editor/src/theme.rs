//! Colours and spacing.

use eframe::egui::{self, Color32, Stroke, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(255, 176, 59);
pub const ERROR: Color32 = Color32::from_rgb(255, 110, 100);
pub const WARNING: Color32 = Color32::from_rgb(240, 200, 90);
/// Of whatever an expression or a controller drives.
pub const DRIVEN: Color32 = Color32::from_rgb(130, 205, 255);
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 90, 90), Color32::from_rgb(120, 210, 90), Color32::from_rgb(90, 150, 255)];

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.style_mut_of(egui::Theme::Dark, |style| {
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (Color32::from_rgb(30, 32, 38), Color32::from_rgb(37, 40, 47));
        visuals.extreme_bg_color = Color32::from_rgb(18, 19, 23);
        visuals.selection.bg_fill = Color32::from_rgb(104, 72, 26);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 224, 170));
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
        visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(52, 56, 65);
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
    });
}

pub fn of_class(class: &str) -> Color32 {
    match class {
        "Effect" | "Group" => ACCENT,
        "Emitter" => Color32::from_rgb(130, 220, 150),
        "Modifier" => Color32::from_rgb(195, 150, 255),
        "Controller" => DRIVEN,
        _ => Color32::from_gray(215),
    }
}

/// Those of people who joined one after another are far apart.
pub fn of_peer(client: u32) -> Color32 {
    egui::ecolor::Hsva::new((f64::from(client) * 0.381_966 + 0.5).fract() as f32, 0.7, 0.95, 1.0).into()
}

/// Text on a dark patch, which can be read over any picture.
pub fn caption(painter: &egui::Painter, (place, align): (egui::Pos2, egui::Align2), text: String, color: Color32) {
    if !text.is_empty() {
        let galley = painter.layout_no_wrap(text, egui::FontId::proportional(12.0), color);
        let rect = align.anchor_size(place, galley.size());
        painter.rect_filled(rect.expand2(vec2(4.0, 2.0)), 3.0, Color32::from_black_alpha(190));
        painter.galley(rect.min, galley, color);
    }
}

/// A name from the schema, for people.
pub fn in_words(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A number without noise in its last digits.
pub fn rounded(number: f64, decimals: i32) -> f64 {
    let factor = 10f64.powi(decimals.clamp(0, 12));
    (number * factor).round() / factor + 0.0
}
