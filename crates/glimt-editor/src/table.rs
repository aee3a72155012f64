//! A grid that a click on a heading sorts.

use eframe::egui::{self, Align, Label, Layout, RichText, Sense, Ui, vec2};

const ROW: f32 = 18.0;

#[derive(PartialEq, PartialOrd)]
pub enum Cell {
    Text(String),
    /// With so many decimals.
    Number(f64, usize),
}

/// The column that is sorted by, and whether from the greatest.
#[derive(Default)]
pub struct Table(Option<(usize, bool)>);

/// Returns which of them is clicked.
fn line<const N: usize>(ui: &mut Ui, cells: [RichText; N], is_text: [bool; N]) -> Option<usize> {
    let shares = is_text.map(|is_text| if is_text { 1.5 } else { 1.0 });
    let unit = ((ui.available_width() - 14.0 - N as f32 * ui.spacing().item_spacing.x) / shares.iter().sum::<f32>())
        .min(120.0);
    let cells = |ui: &mut Ui| {
        cells.into_iter().enumerate().fold(None, |clicked, (column, text)| {
            let (size, layout) = (
                vec2(unit * shares[column], ROW),
                if is_text[column] { Layout::left_to_right } else { Layout::right_to_left },
            );
            let cell = ui.allocate_ui_with_layout(size, layout(Align::Center), |ui| {
                ui.set_min_size(size);
                ui.add(Label::new(text).truncate().sense(Sense::CLICK))
            });
            cell.inner.clicked().then_some(column).or(clicked)
        })
    };
    ui.horizontal(cells).inner
}

impl Table {
    /// Returns the index of a row that is clicked.
    pub fn show<const N: usize>(&mut self, ui: &mut Ui, headings: [&str; N], rows: &[[Cell; N]]) -> Option<usize> {
        let is_text = std::array::from_fn(|column| rows.first().is_none_or(|row| matches!(row[column], Cell::Text(_))));
        let heading = |column: usize| match self.0 {
            Some((sorted, _)) if sorted == column => {
                RichText::new(headings[column]).color(crate::theme::ACCENT).underline()
            }
            _ => RichText::new(headings[column]).strong(),
        };
        if let Some(column) = line(ui, std::array::from_fn(heading), is_text) {
            self.0 = Some((column, self.0.filter(|sort| sort.0 == column).map_or(!is_text[column], |sort| !sort.1)));
        }
        let mut order: Vec<_> = (0..rows.len()).collect();
        if let Some((column, is_falling)) = self.0 {
            let rising =
                |a: usize, b: usize| rows[a][column].partial_cmp(&rows[b][column]).unwrap_or(std::cmp::Ordering::Equal);
            order.sort_by(|&a, &b| if is_falling { rising(b, a) } else { rising(a, b) });
        }
        let spell = |cell: &Cell| match cell {
            Cell::Text(text) => RichText::new(text),
            Cell::Number(number, decimals) => RichText::new(format!("{number:.decimals$}")),
        };
        let shown = |ui: &mut Ui, range: std::ops::Range<usize>| {
            order[range]
                .iter()
                .fold(None, |clicked, &row| line(ui, rows[row].each_ref().map(spell), is_text).map(|_| row).or(clicked))
        };
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, rows.len(), shown).inner
    }
}
