//! Changing what sort of value a field has.

use eframe::egui::{self, Ui};
use glimt::doc::{Field, Kind};
use serde_json::{Value, json};

use super::{Sheet, Slot};
use crate::adding;
use crate::theme::in_words;

pub fn name_of(form: Field) -> String {
    let is_of_colors = || {
        form.field("keys")
            .and_then(|keys| keys.items().field("value"))
            .is_some_and(|value| value.forms()[0].kind() == Kind::Color)
    };
    match (form.tag(), form.kind(), form.length()) {
        (Some(tag), ..) => return in_words(tag),
        (_, Kind::Object, _) if is_of_colors() => "Gradient",
        (_, Kind::Object, _) if form.field("keys").is_some() => "Curve",
        (_, Kind::Object, _) if form.field("from").is_some() => "From birth to death",
        (_, Kind::Object, _) => "Fields",
        (_, Kind::List, Some(2)) => "Random between two",
        (_, Kind::List, Some(3)) => "Vector",
        (_, Kind::List, _) => "List",
        (_, Kind::Color, _) => "One colour",
        (_, Kind::Switch, _) => "Switch",
        (_, Kind::Number | Kind::WholeNumber, _) => "One number",
        _ => "Text",
    }
    .into()
}

/// What a value starts or ends with, whatever its form.
fn end_of(value: &Value, is_last: bool) -> &Value {
    let inner = match value {
        Value::Array(items) => {
            if is_last {
                items.last()
            } else {
                items.first()
            }
        }
        _ => ["keys", "value", if is_last { "to" } else { "from" }].into_iter().find_map(|field| value.get(field)),
    };
    inner.map_or(value, |inner| end_of(inner, is_last))
}

/// Puts the ends of an earlier value into a new one, wherever they are of its kind.
fn carry_over(new: &mut Value, ends: [&Value; 2]) {
    match new {
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| carry_over(item, [ends[usize::from(index > 0)]; 2]));
        }
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match name.as_str() {
            "at" => {}
            "to" => carry_over(field, [ends[1]; 2]),
            _ => carry_over(field, ends),
        }),
        Value::Number(_) if ends[0].is_number() => *new = ends[0].clone(),
        Value::String(_) if ends[0].as_str().is_some_and(|text| text.starts_with('#')) => *new = ends[0].clone(),
        _ => {}
    }
}

impl Sheet<'_> {
    /// Gives a field another form, keeping as much as that can have.
    fn convert(&mut self, Slot { item, path, field, .. }: Slot, form: Field) {
        let (old, mut new) =
            (self.document.get(item, path).unwrap_or_default(), adding::starter(self.document, item, field, form));
        match (form.tag(), old.as_object()) {
            (Some(_), Some(fields)) => {
                let earlier = field.form(&old);
                let fits = |name: &str| {
                    earlier
                        .field(name)
                        .zip(form.field(name))
                        .is_some_and(|(a, b)| (a.kind(), a.length()) == (b.kind(), b.length()))
                };
                new = field
                    .sample_of(form)
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, _)| (name.clone(), new[name].clone()))
                    .collect();
                fields
                    .iter()
                    .filter(|(name, _)| *name != "type" && fits(name))
                    .for_each(|(name, value)| new[name] = value.clone());
            }
            _ => carry_over(&mut new, [end_of(&old, false), end_of(&old, true)]),
        }
        let (label, path) = (
            format!("Change {} to {}", if path.is_empty() { "type" } else { path }, name_of(form).to_lowercase()),
            path.to_owned(),
        );
        self.desk.edit(label, move |edit| edit.set(item, &path, new));
    }

    fn offer_forms(&mut self, ui: &mut Ui, slot: Slot) {
        let own = slot.value.filter(|value| !slot.field.is_expression(value)).map(|value| slot.field.form(value));
        for form in slot.field.forms() {
            let button = ui.selectable_label(Some(form) == own, name_of(form));
            let button = if form.description().is_empty() { button } else { button.on_hover_text(form.description()) };
            if button.clicked() && Some(form) != own {
                self.convert(slot, form);
            }
        }
    }

    pub(super) fn choose_type(&mut self, ui: &mut Ui, slot: Slot) {
        let own = slot.value.map(|value| name_of(slot.field.form(value))).unwrap_or_default();
        let list = egui::ComboBox::from_id_salt("type")
            .selected_text(own)
            .width(ui.available_width().min(160.0))
            .height(480.0);
        list.show_ui(ui, |ui| self.offer_forms(ui, slot))
            .response
            .accessible_name(format!("type of {}", slot.path).trim_end_matches(" of "));
    }

    /// All that can be done to a field besides editing its value.
    pub(super) fn menu(&mut self, ui: &mut Ui, slot @ Slot { item, path, field, value, .. }: Slot) {
        let (first, is_driven) = (field.forms()[0], value.is_some_and(|value| field.is_expression(value)));
        if first.tag().is_none() && first.kind() != Kind::Word && (field.forms().len() > 1 || is_driven) {
            self.offer_forms(ui, slot);
            ui.separator();
        }
        if field.takes_expression() {
            if !is_driven && ui.button("Expression").on_hover_text("A formula, such as 1 + sin(time)").clicked() {
                let plain = value.cloned().unwrap_or_else(|| field.sample());
                let text =
                    match if plain.is_array() && field.length() == Some(3) { &plain } else { end_of(&plain, false) } {
                        // In brackets, or it would be taken for the colour or the word itself.
                        Value::String(text) => format!("({text})"),
                        other => other.to_string().replace('"', "").replace(',', ", "),
                    };
                self.desk.set(item, path, Some(json!(text)));
            }
            ui.menu_button("Connect to", |ui| {
                let sources: Vec<_> =
                    self.connections.sources(self.scene, item).iter().filter(|source| source.fits(field)).collect();
                sources.is_empty().then(|| ui.weak("Add a controller or a parameter first"));
                sources
                    .into_iter()
                    .filter(|source| ui.button(&source.name).clicked())
                    .for_each(|source| source.connect(self.desk, item, path));
            });
        }
        let label = if field.default().is_some() { "Reset" } else { "Remove" };
        if ui.add_enabled(slot.given.is_some() && !slot.is_required, egui::Button::new(label)).clicked() {
            self.desk.set(item, path, None);
        }
    }
}
