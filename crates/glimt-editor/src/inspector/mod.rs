//! The fields of the selected item. Every row comes from the schema, so a new module needs no code here.

mod curve;
mod forms;
mod values;

use std::collections::HashMap;
use std::rc::Rc;

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{self, Align, Label, Layout, RichText, Sense, Ui, vec2};
use glimt::Scene;
use glimt::doc::{Document, Field, Filter, Id, Kind, Subscription, path};
use serde_json::Value;

use crate::adding;
use crate::connections::{Connections, Source};
use crate::desk::{Desk, name_of};
use crate::theme::{self, in_words};

/// The width of the column of values.
const VALUES: f32 = 205.0;
const ROW: f32 = 20.0;

/// Fields that are the file's own business.
const HIDDEN: [&str; 3] = ["$schema", "version", "type"];

pub struct Inspector {
    changes: Subscription,
    /// The own fields of the items that it has shown, until they change.
    fields: HashMap<Id, Rc<Value>>,
    search: String,
}

/// One field of one item.
#[derive(Clone, Copy)]
struct Slot<'a> {
    item: Id,
    path: &'a str,
    field: Field<'a>,
    /// What the item has there.
    given: Option<&'a Value>,
    /// That, or what it counts as without it.
    value: Option<&'a Value>,
    is_required: bool,
}

/// What it takes to lay out rows.
struct Sheet<'a> {
    scene: &'a Scene,
    document: &'a Document,
    desk: &'a mut Desk,
    connections: &'a mut Connections,
    fields: &'a mut HashMap<Id, Rc<Value>>,
    search: String,
}

impl Sheet<'_> {
    fn fields_of(&mut self, item: Id) -> Rc<Value> {
        let read = || Rc::new(self.document.fields(item).map(|fields| fields.to_value()).unwrap_or_default());
        self.fields.entry(item).or_insert_with(read).clone()
    }

    /// The rows of a whole item.
    fn item(&mut self, ui: &mut Ui, item: Id) {
        let (Some(field), fields) = (self.document.describe(item), self.fields_of(item)) else { return };
        let slot = Slot { item, path: "", field, given: Some(&fields), value: Some(&fields), is_required: true };
        ui.push_id(item, |ui| {
            if field.form(&fields).tag().is_some() {
                self.line(ui, RichText::new("Type"), field.form(&fields).description(), |sheet, ui| {
                    sheet.choose_type(ui, slot)
                });
            }
            self.object(ui, slot);
        });
    }

    /// A name, and whatever `add` puts in the column of values.
    fn line(
        &mut self,
        ui: &mut Ui,
        name: RichText,
        hint: &str,
        add: impl FnOnce(&mut Self, &mut Ui),
    ) -> egui::InnerResponse<egui::Response> {
        ui.horizontal(|ui| {
            let size = vec2((ui.available_width() - VALUES).clamp(40.0, 170.0), ROW);
            let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_size(size);
                ui.add(Label::new(name).truncate().sense(Sense::CLICK))
            });
            ui.spacing_mut().item_spacing.x = 3.0;
            add(self, ui);
            if hint.is_empty() { label.inner } else { label.inner.on_hover_text(hint) }
        })
    }

    fn matches(&self, name: &str, field: Field, depth: usize) -> bool {
        let inner = || {
            field.forms().into_iter().flat_map(Field::fields).any(|(name, field)| self.matches(name, field, depth + 1))
        };
        name.replace('_', " ").contains(&self.search) || (depth < 2 && inner())
    }

    fn object(&mut self, ui: &mut Ui, outer: Slot) {
        let Some(value) = outer.value else { return };
        let (form, is_file) = (outer.field.form(value), !adding::is_loose(self.scene, outer.item));
        let known = form.fields().filter(|(name, _)| !(HIDDEN.contains(name) || (*name == "id" && is_file)));
        let names = value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str())
            .filter(|name| form.field(name).is_none());
        for (name, field) in known.chain(names.filter_map(|name| Some((name, form.other_fields()?)))) {
            let path = &path::join(outer.path, path::escape(name));
            if (field.kind() == Kind::List && adding::is_in_tree(field.items())) || !self.matches(path, field, 0) {
                continue;
            }
            let is_required = outer.field.required().iter().chain(form.required()).any(|own| own == name);
            let (given, value) = (outer.given.and_then(|given| given.get(name)), value.get(name).or(field.default()));
            let title = if form.field(name).is_some() { in_words(name) } else { name.into() };
            ui.push_id(name, |ui| {
                self.row(ui, &title, Slot { item: outer.item, path, field, given, value, is_required })
            });
        }
        if let Some(field) = form.other_fields() {
            let mut name = String::new();
            self.line(ui, RichText::new("New").weak(), "Type a name and press Enter", |_, ui| {
                name = values::text(ui, "", &format!("new in {}", outer.path)).unwrap_or_default();
            });
            if !name.trim().is_empty() && value.get(name.trim()).is_none() {
                self.desk.set(outer.item, &path::join(outer.path, path::escape(name.trim())), Some(field.sample()));
            }
        }
    }

    /// The items of a list that the tree does not show, such as bursts and actions.
    fn items(&mut self, ui: &mut Ui, Slot { item, path, .. }: Slot) {
        for (index, inner) in self.document.items(item, path).enumerate() {
            self.line(
                ui,
                RichText::new(format!("{} {}", self.document.class(inner).unwrap_or_default(), index + 1)).strong(),
                "",
                |sheet, ui| {
                    if ui.small_button("Remove").clicked() {
                        sheet.desk.edit(format!("Remove from {path}"), move |edit| edit.remove(inner));
                    }
                },
            );
            self.item(ui, inner);
        }
    }

    fn add_item(&mut self, ui: &mut Ui, Slot { item, path, field, .. }: Slot) {
        let (class, name) = (field.items(), format!("add to {path}"));
        let form = match &class.forms()[..] {
            [only] => ui.button("Add").accessible_name(name).clicked().then_some(*only),
            _ => {
                let menu = ui.menu_button("Add", |ui| adding::choose_form(ui, class));
                menu.response.accessible_name(name);
                menu.inner.flatten().map(|chosen| chosen.0)
            }
        };
        if let Some(form) = form {
            let (value, list) = (adding::starter(self.document, item, class, form), path.to_owned());
            self.desk.edit(format!("Add to {path}"), move |edit| edit.insert(item, &list, None, value).map(drop));
        }
    }

    /// What is in a row's column of values.
    fn value(&mut self, ui: &mut Ui, slot @ Slot { item, path, field, .. }: Slot, is_list: bool) {
        match slot.value {
            _ if is_list => self.add_item(ui, slot),
            None if field.kind() == Kind::Text && field.refers_to().is_none() => {
                values::text(ui, "", path).into_iter().for_each(|text| self.desk.set(item, path, Some(text.into())));
            }
            None if ui.button("Add").accessible_name(format!("add {path}")).clicked() => {
                self.desk.set(item, path, Some(adding::starter(self.document, item, field, field.forms()[0])));
            }
            None => {}
            Some(value) if field.form(value).tag().is_some() => self.choose_type(ui, slot),
            Some(value) if value.is_object() && field.forms().len() > 1 => {
                _ = ui.weak(forms::name_of(field.form(value)))
            }
            Some(value) if value.is_object() && field.kind() == Kind::Object => {}
            Some(value) => {
                let targets = || {
                    field
                        .refers_to()
                        .or(field.items().refers_to())
                        .map(|class| adding::targets(self.document, item, class))
                };
                if let Some(new) = values::edit(ui, (field, path), value, &targets) {
                    let is_cleared = new == "" && !slot.is_required && field.default().is_none();
                    self.desk.set(item, path, (!is_cleared).then_some(new));
                }
            }
        }
    }

    fn row(&mut self, ui: &mut Ui, title: &str, slot @ Slot { item, path, field, given, value, .. }: Slot) {
        let is_list = field.kind() == Kind::List && field.items().forms()[0].kind() == Kind::Object;
        if is_list && field.items().field("at").is_some() {
            return self.curve(ui, slot);
        }
        let has_items = is_list && self.document.item_at(item, path, 0).is_some();
        let is_table = value.is_some_and(|value| value.is_object() && field.form(value).kind() == Kind::Object);
        let mut state = CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.make_persistent_id(given.is_some()),
            given.is_some() || is_list,
        );
        let name = match value {
            Some(value) if field.is_expression(value) => RichText::new(title).color(theme::DRIVEN),
            _ if has_items || (given.is_some() && !is_list) => RichText::new(title).strong(),
            _ => RichText::new(title).weak(),
        };
        let row = self.line(ui, name, field.description(), |sheet, ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.menu_button("…", |ui| sheet.menu(ui, slot)).response.accessible_name(format!("options of {path}"));
                if is_table || has_items {
                    state
                        .show_toggle_button(ui, egui::collapsing_header::paint_default_icon)
                        .accessible_name(format!("fields of {path}"));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| sheet.value(ui, slot, is_list));
            });
        });
        if row.inner.clicked() {
            state.toggle(ui);
        }
        if let Some(source) = row.response.dnd_hover_payload::<Source>().filter(|source| source.fits(field)) {
            ui.painter().rect_stroke(row.response.rect, 2.0, (1.5, theme::DRIVEN), egui::StrokeKind::Outside);
            row.response
                .dnd_release_payload::<Source>()
                .into_iter()
                .for_each(|_| source.connect(self.desk, item, path));
        }
        if (is_table || has_items) && (state.is_open() || !self.search.is_empty()) {
            ui.indent("inside", |ui| if is_list { self.items(ui, slot) } else { self.object(ui, slot) });
        }
        state.store(ui.ctx());
    }
}

impl Inspector {
    pub fn new(scene: &mut Scene) -> Self {
        Self { changes: scene.document_mut().subscribe(Filter::all()), fields: HashMap::new(), search: String::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, (desk, connections): (&mut Desk, &mut Connections)) {
        let (document, item) = (scene.document(), desk.selection);
        self.changes
            .take()
            .iter()
            .flat_map(|set| &set.changes)
            .for_each(|change| _ = self.fields.remove(&change.item()));
        if self.fields.len() > 10_000 {
            self.fields.clear();
        }
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add(egui::TextEdit::singleline(&mut self.search).hint_text("Find a field").desired_width(100.0))
                    .accessible_name("Find a field");
                let title = RichText::new(name_of(document, item))
                    .size(15.0)
                    .color(theme::of_class(document.class(item).unwrap_or_default()));
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(title).truncate()));
            });
        });
        ui.separator();
        let mut sheet = Sheet {
            scene,
            document,
            desk,
            connections,
            fields: &mut self.fields,
            search: self.search.trim().to_lowercase(),
        };
        egui::ScrollArea::vertical().id_salt(item).auto_shrink(false).show(ui, |ui| {
            (ui.spacing_mut().indent, ui.spacing_mut().item_spacing.y) = (10.0, 2.0);
            ui.set_max_width(ui.available_width() - 10.0);
            sheet.item(ui, item);
        });
    }
}
