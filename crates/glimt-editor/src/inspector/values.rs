//! Widgets for single values. Each returns the new value if there is one.

use eframe::egui::{self, Color32, DragValue, Key, TextEdit, Ui, color_picker, ecolor, vec2};
use glimt::doc::{Field, Kind};
use glimt::effect::Color;
use serde_json::{Value, json};

use crate::theme::{self, in_words};

/// A longer list is only counted.
const MOST_SHOWN: usize = 32;

/// What a reference can name, if the field is one.
pub type Targets<'a> = &'a dyn Fn() -> Option<Vec<String>>;

/// A field of text, which takes effect on Enter or when it is left. A formula wraps, so that all of it shows.
fn text_field(ui: &mut Ui, value: &str, name: &str, formula: Option<Color32>) -> Option<String> {
    let id = ui.make_persistent_id(name);
    let mut typed = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| value.into());
    let field = if formula.is_some() {
        TextEdit::multiline(&mut typed).desired_rows(1).return_key(None)
    } else {
        TextEdit::singleline(&mut typed)
    };
    let response =
        ui.add(field.id(id).text_color_opt(formula).desired_width(ui.available_width())).accessible_name(name);
    if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        response.surrender_focus();
    } else if response.has_focus() {
        // Only once it differs, so that until then it shows what others do.
        if response.changed() {
            ui.data_mut(|data| data.insert_temp(id, typed));
        }
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (typed != value && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(typed)
}

pub fn text(ui: &mut Ui, value: &str, name: &str) -> Option<String> {
    text_field(ui, value, name, None)
}

/// One that was refused stays in its field, in red, to be mended rather than typed again.
fn formula(ui: &mut Ui, value: &str, name: &str) -> Option<Value> {
    let id = ui.make_persistent_id((name, "attempt"));
    let attempt = ui.data_mut(|data| data.remove_temp::<[String; 2]>(id));
    let attempt = attempt.filter(|[before, _]| before == value && !ui.input(|input| input.key_pressed(Key::Escape)));
    let refused = attempt.map(|[_, typed]| typed).filter(|typed| typed != value);
    let color = if refused.is_some() { theme::ERROR } else { theme::DRIVEN };
    let typed = text_field(ui, refused.as_deref().unwrap_or(value), name, Some(color));
    if let Some(attempt) = typed.clone().or(refused) {
        ui.data_mut(|data| data.insert_temp(id, [value.to_owned(), attempt]));
    }
    typed.map(as_value)
}

/// What is just a number or a vector is taken as one.
fn as_value(typed: String) -> Value {
    serde_json::from_str(&typed).unwrap_or(typed.into())
}

fn number(ui: &mut Ui, (form, name): (Field, &str), value: f64) -> Option<Value> {
    let (limits, is_whole, mut new) = (form.limits(), form.kind() == Kind::WholeNumber, value);
    // A pixel is about a hundredth of the value, so that small and large ones are as easy to drag.
    let speed = (value.abs() / 100.0)
        .max(if is_whole {
            0.1
        } else if value == 0.0 {
            0.01
        } else {
            2e-4
        })
        .min((limits.max - limits.min) / 100.0);
    let shown = move |number: f64, _| {
        theme::rounded(number, 5 - (number.abs().max(1e-3).log10().floor() as i32 + 1)).to_string()
    };
    let widget = DragValue::new(&mut new)
        .speed(speed)
        .range(limits.min..=limits.max)
        .clamp_existing_to_range(false)
        .update_while_editing(false);
    let widget = widget.min_size(vec2(ui.available_width(), 18.0)).clip_text(true).custom_formatter(shown);
    let response = ui.add(if is_whole { widget.max_decimals(0) } else { widget }).accessible_name(name);
    // Leaving a field in which nothing was typed must not round it.
    let is_untouched = !response.dragged() && shown(value, 0..=0) == new.to_string();
    (response.changed() && new != value && !is_untouched).then(|| json!(if is_whole { new.round() } else { new }))
}

pub fn color_of(value: &Value) -> Option<[u8; 4]> {
    Some(Color::try_from(value.as_str()?.to_owned()).ok()?.0)
}

pub fn color_text([r, g, b, a]: [u8; 4]) -> String {
    format!("#{r:02x}{g:02x}{b:02x}") + &if a == 255 { String::new() } else { format!("{a:02x}") }
}

fn color(ui: &mut Ui, name: &str, value: &Value) -> Option<Value> {
    let (own @ [r, g, b, a], id) = (color_of(value)?, ui.make_persistent_id((name, "picker")));
    let bytes = |picked: ecolor::Hsva| {
        let [r, g, b] = ecolor::Hsva { a: 1.0, ..picked }.to_srgb();
        [r, g, b, (picked.a.clamp(0.0, 1.0) * 255.0).round() as u8]
    };
    // A grey has no hue to find again, and a clear colour would lose all of itself in egui's own premultiplied form.
    let kept = ui.data(|data| data.get_temp(id)).filter(|&kept| bytes(kept) == own);
    let mut picked = kept.unwrap_or(ecolor::Hsva { a: f32::from(a) / 255.0, ..ecolor::Hsva::from_srgb([r, g, b]) });
    if color_picker::color_edit_button_hsva(ui, &mut picked, color_picker::Alpha::OnlyBlend)
        .accessible_name(format!("pick {name}"))
        .changed()
    {
        ui.data_mut(|data| data.insert_temp(id, picked));
        return Some(color_text(bytes(picked)).into());
    }
    (ui.available_width() > 70.0).then(|| text(ui, value.as_str()?, name).map(Into::into)).flatten()
}

fn word(ui: &mut Ui, (field, name): (Field, &str), value: &str) -> Option<Value> {
    let choices = |ui: &mut Ui| {
        let words =
            field.forms().into_iter().flat_map(|form| form.words().iter().map(move |word| (word, form.description())));
        words.fold(None, |chosen, (word, hint)| {
            ui.selectable_label(word == value, in_words(word))
                .on_hover_text(hint)
                .clicked()
                .then(|| json!(word))
                .or(chosen)
        })
    };
    let list = egui::ComboBox::from_id_salt(name)
        .selected_text(in_words(value))
        .width(ui.available_width())
        .truncate()
        .show_ui(ui, choices);
    list.response.accessible_name(name);
    list.inner.flatten()
}

fn reference(ui: &mut Ui, name: &str, value: &str, targets: Vec<String>) -> Option<Value> {
    let row = |ui: &mut Ui| {
        let menu = ui.menu_button("Pick", |ui| {
            targets.into_iter().fold(None, |chosen, key| ui.button(&key).clicked().then_some(key).or(chosen))
        });
        menu.response.accessible_name(format!("pick {name}"));
        text(ui, value, name).or(menu.inner.flatten())
    };
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), row).inner.map(Into::into)
}

/// Side by side, in even shares of the width.
fn tuple(ui: &mut Ui, (form, name): (Field, &str), items: &[Value], targets: Targets) -> Option<Value> {
    let width = (ui.available_width() + ui.spacing().item_spacing.x) / items.len() as f32 - ui.spacing().item_spacing.x;
    let mut new = None;
    for (index, item) in items.iter().enumerate() {
        let part = |ui: &mut Ui| edit(ui, (form.items(), &format!("{name} {}", index + 1)), item, targets);
        if let Some(part) = ui.allocate_ui(vec2(width.floor(), 18.0), part).inner {
            new.get_or_insert_with(|| json!(items))[index] = part;
        }
    }
    new
}

/// One under another, with buttons to add and remove.
fn list(ui: &mut Ui, (form, name): (Field, &str), items: &[Value], targets: Targets) -> Option<Value> {
    if items.len() > MOST_SHOWN {
        ui.weak(format!("{} items", items.len()));
        return None;
    }
    let mut new = items.to_vec();
    ui.vertical(|ui| {
        for (index, item) in items.iter().enumerate() {
            let name = &format!("{name} {}", index + 1);
            ui.horizontal(|ui| {
                let is_removed = ui.button("×").accessible_name(format!("remove {name}")).clicked();
                match edit(ui, (form.items(), name), item, targets) {
                    Some(part) => new[index] = part,
                    None if is_removed => _ = new.remove(index),
                    None => {}
                }
            });
        }
        if ui.button("Add").accessible_name(format!("add to {name}")).clicked() {
            let unused =
                form.items().forms().into_iter().flat_map(Field::words).cloned().chain(targets().into_iter().flatten());
            let next = unused.map(Value::from).find(|word| !items.contains(word));
            new.push(next.or(items.last().cloned()).unwrap_or_else(|| form.items().sample()));
        }
    });
    (new != items).then(|| new.into())
}

/// Any value that holds no items. `name` is what screen readers call it.
pub fn edit(ui: &mut Ui, (field, name): (Field, &str), value: &Value, targets: Targets) -> Option<Value> {
    let form = field.form(value);
    match (value, form.kind()) {
        (Value::String(own), _) if field.is_expression(value) => formula(ui, own, name),
        (Value::Bool(switch), _) => {
            ui.checkbox(&mut { *switch }, "").accessible_name(name).changed().then(|| json!(!switch))
        }
        (Value::Number(_), _) => number(ui, (form, name), value.as_f64()?),
        (Value::String(_), Kind::Color) => color(ui, name, value),
        (Value::String(own), Kind::Word) => word(ui, (field, name), own),
        (Value::String(own), Kind::Text) => match targets() {
            Some(targets) => reference(ui, name, own, targets),
            None => text(ui, own, name).map(Into::into),
        },
        (Value::Array(items), Kind::List) if form.length().is_some() => tuple(ui, (form, name), items, targets),
        (Value::Array(items), Kind::List) => list(ui, (form, name), items, targets),
        _ => text(ui, &value.to_string(), name).map(as_value),
    }
}
