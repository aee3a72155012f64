//! Which parameters and controllers drive which fields.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{self, Color32, RichText, Sense, Ui, vec2};
use glimt::doc::{Document, Field, Filter, Id, Kind, Subscription, Transaction, path};
use glimt::effect::Effect;
use glimt::extend::expression::{self, Expression};
use glimt::scene::ReadScene;
use glimt::{Error, Scene};
use serde_json::Value;

use crate::desk::{Desk, name_of};
use crate::theme::{DRIVEN, in_words};

/// A parameter, or an output of a controller. It is also what is dragged to a field.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    kind: expression::Kind,
}

impl Source {
    pub fn fits(&self, field: Field) -> bool {
        let fits = |form: Field| match form.kind() {
            Kind::Number | Kind::WholeNumber | Kind::Word => self.kind == expression::Kind::Number,
            Kind::List => form.length() == Some(3) && self.kind == expression::Kind::Vector,
            Kind::Color => self.kind == expression::Kind::Color,
            Kind::Switch => self.kind == expression::Kind::Condition,
            _ => false,
        };
        field.takes_expression() && field.forms().into_iter().any(fits)
    }

    pub fn connect(&self, desk: &mut Desk, item: Id, field: &str) {
        let (name, field) = (self.name.clone(), field.to_owned());
        desk.edit(format!("Connect {name} to {field}"), move |edit| edit.set(item, &field, name));
    }
}

/// A field whose expression names some sources.
struct Sink {
    item: Id,
    field: String,
    text: String,
    sources: Vec<usize>,
}

#[derive(Default)]
struct Wiring {
    effect: Option<Id>,
    sources: Vec<Source>,
    sinks: Vec<Sink>,
}

impl Wiring {
    fn of(scene: &Scene, effect: Option<Id>) -> Self {
        let document = scene.document();
        let Some((top, typed)) = effect.and_then(|top| Some((top, document.read::<Effect>(top, "").ok()?))) else {
            return Self::default();
        };
        let all = typed.sources(scene.format().registry()).unwrap_or_default();
        // A controller's own name stands for its first output.
        let first_of = |name: &str| name.strip_suffix(".value").map_or(name.to_owned(), Into::into);
        let sources: Vec<_> = all
            .into_iter()
            .filter(|(name, _)| first_of(name) == *name)
            .map(|(name, kind)| Source { name, kind })
            .collect();
        let sink = |(at, text): (&String, &String)| {
            let (parsed, (item, field)) = (Expression::parse(text).ok()?, document.locate(top, at));
            let find = |name: &str| {
                let mut names = std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0));
                names.find_map(|name| sources.iter().position(|source| source.name == name))
            };
            let sources: Vec<_> = parsed.names().into_iter().filter_map(find).collect();
            (!sources.is_empty()).then(|| Sink { item, field: field.into(), text: text.clone(), sources })
        };
        Self { effect, sinks: typed.expressions.iter().filter_map(sink).collect(), sources }
    }
}

/// Gives a field, or one part of a vector or a range, a plain value again.
fn disconnect(edit: &mut Transaction, item: Id, field: &str) -> Result<(), Error> {
    let (Some(mut schema), Some(mut value)) = (edit.describe(item), edit.get(item, "")) else { return Ok(()) };
    let (mut own, mut is_required) = (String::new(), false);
    for step in path::steps(field) {
        let form = schema.form(&value);
        if let (Value::Array(parts), Ok(index)) = (&mut value, step.parse::<usize>()) {
            let plain = schema
                .default()
                .and_then(|default| default.get(index))
                .cloned()
                .unwrap_or_else(|| form.items().sample());
            parts.get_mut(index).into_iter().for_each(|part| *part = plain.clone());
            return edit.set(item, &own, value);
        }
        let Some(inner) = form.field(&step).or(form.other_fields()) else { return Ok(()) };
        is_required = form.field(&step).is_none() || form.required().iter().any(|name| *name == step);
        (schema, value, own) = (inner, value[&*step].take(), path::join(&own, path::escape(&step)));
    }
    let plain = schema.sample();
    if is_required { edit.set(item, field, plain) } else { edit.unset(item, field) }
}

pub struct Connections {
    changes: Subscription,
    wiring: Wiring,
}

/// The effect that an item is in, or that a node plays.
fn effect_of(document: &Document, item: Id) -> Option<Id> {
    let played = document
        .references(item)
        .find(|reference| reference.field == "effect/file")
        .and_then(|reference| reference.target);
    played.or_else(|| document.owner(item).filter(|&owner| document.class(owner) == Some("Effect")))
}

impl Connections {
    pub fn new(scene: &mut Scene) -> Self {
        Self { changes: scene.document_mut().subscribe(Filter::all()), wiring: Wiring::default() }
    }

    /// Those of the effect that an item is in.
    pub fn sources(&mut self, scene: &Scene, item: Id) -> &[Source] {
        let effect = effect_of(scene.document(), item);
        if self.changes.take().is_some() || self.wiring.effect != effect {
            self.wiring = Wiring::of(scene, effect);
        }
        &self.wiring.sources
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, desk: &mut Desk) {
        if self.sources(scene, desk.selection).is_empty() {
            ui.weak("Select an effect, and add a controller or a parameter to it. Then drag that from here to a field of the inspector.");
            return;
        }
        ui.weak("Drag a source to a field of the inspector to connect it.");
        let (Wiring { sources, sinks, .. }, document) = (&self.wiring, scene.document());
        let chip = |ui: &mut Ui, source: &Source| {
            let button = egui::Button::new(RichText::new(&source.name).color(DRIVEN))
                .min_size(vec2(130.0, 0.0))
                .sense(Sense::drag());
            let response =
                ui.add(button).on_hover_text(in_words(source.kind.in_words())).on_hover_cursor(egui::CursorIcon::Grab);
            response.dnd_set_drag_payload(source.clone());
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
                let above = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, response.id));
                above.add(wire([response.rect.right_center(), pointer], DRIVEN));
            }
            response
        };
        let mut row = |ui: &mut Ui, &Sink { item, ref field, ref text, .. }: &Sink| {
            let line = std::iter::successors(Some(item), |&item| {
                document.parent(item).filter(|_| document.name(item).is_none())
            });
            let owners: Vec<_> = line.take(3).map(|item| name_of(document, item)).collect();
            let owners = Vec::from_iter(owners.into_iter().rev()).join(", ");
            let name = format!("{owners}: {}", field.replace(['/', '_'], " "));
            let button = ui.selectable_label(desk.selection == item, &name);
            if button.clicked() {
                desk.select_owner(document, item);
            }
            if ui.small_button("×").accessible_name(format!("Disconnect {name}")).on_hover_text("Disconnect").clicked()
            {
                let field = field.clone();
                desk.edit(format!("Disconnect {field}"), move |edit| disconnect(edit, item, &field));
            }
            ui.add(egui::Label::new(RichText::new(text).weak()).truncate());
            button
        };
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                let starts: Vec<_> = ui.vertical(|ui| sources.iter().map(|source| chip(ui, source)).collect()).inner;
                ui.add_space(90.0);
                let ends: Vec<_> =
                    ui.vertical(|ui| sinks.iter().map(|sink| ui.horizontal(|ui| row(ui, sink)).inner).collect()).inner;
                for (sink, end) in sinks.iter().zip(&ends) {
                    for start in sink.sources.iter().map(|&source| &starts[source]) {
                        let color = DRIVEN.gamma_multiply(if start.hovered() || end.hovered() { 1.0 } else { 0.45 });
                        ui.painter().add(wire([start.rect.right_center(), end.rect.left_center()], color));
                    }
                }
            });
        });
    }
}

fn wire([from, to]: [egui::Pos2; 2], color: Color32) -> CubicBezierShape {
    let reach = vec2(45.0, 0.0);
    CubicBezierShape::from_points_stroke(
        [from, from + reach, to - reach, to],
        false,
        Color32::TRANSPARENT,
        (1.5, color),
    )
}
