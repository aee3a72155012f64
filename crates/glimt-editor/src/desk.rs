//! What the panels share: the selection, and the edits that they have asked for.

use eframe::egui::Context;
use glimt::doc::{Document, Id, Transaction};
use glimt::{Error, Scene};
use serde_json::Value;

use crate::theme;

/// It may give an item to select.
type Edit = Box<dyn FnOnce(&mut Transaction) -> Result<Option<Id>, Error>>;

pub struct Desk {
    pub selection: Id,
    /// The last thing to tell, and whether it is a complaint.
    pub message: (String, bool),
    edits: Vec<(String, Edit)>,
    /// How many steps to go forwards in the history.
    travel: isize,
    /// An edit has been made since the pointer went down, so further ones are the same step.
    is_dragging: bool,
}

/// What people would call an item.
pub fn name_of(document: &Document, item: Id) -> String {
    if let Some(name) = document.name(item) {
        return name.into();
    }
    let class = match document.class(item).unwrap_or_default() {
        "" => "Scene",
        "VectorShape" => return "Shape".into(),
        class => class,
    };
    let fields = document.fields(item).map(|fields| fields.to_value()).unwrap_or_default();
    let has = ["light", "camera", "vectors", "collider"].into_iter().find(|&field| fields[field].is_object());
    let file = [&fields["effect"]["file"], &fields["mesh"]["file"], &fields["id"]].into_iter().find_map(Value::as_str);
    let kind = fields["type"].as_str().or(fields["mesh"]["type"].as_str()).or(has);
    file.map_or_else(
        || theme::in_words(kind.unwrap_or(class)) + if class == "Emitter" { " emitter" } else { "" },
        Into::into,
    )
}

impl Desk {
    pub fn new(selection: Id) -> Self {
        Self { selection, message: Default::default(), edits: Vec::new(), travel: 0, is_dragging: false }
    }

    /// Selects an item, or the one in whose inspector it is.
    pub fn select_owner(&mut self, document: &Document, item: Id) {
        let mut line = std::iter::successors(Some(item), |&item| document.parent(item));
        self.selection =
            line.find(|&item| document.describe(item).is_some_and(crate::adding::is_in_tree)).unwrap_or(self.selection);
    }

    pub fn say(&mut self, message: impl Into<String>) {
        self.message = (message.into(), false);
    }

    pub fn complain(&mut self, message: impl Into<String>) {
        self.message = (message.into(), true);
    }

    /// Asks for a transaction, after which the item that it returns is selected.
    pub fn make(
        &mut self,
        label: impl Into<String>,
        edit: impl FnOnce(&mut Transaction) -> Result<Id, Error> + 'static,
    ) {
        self.edits.push((label.into(), Box::new(|transaction| edit(transaction).map(Some))));
    }

    pub fn edit(
        &mut self,
        label: impl Into<String>,
        edit: impl FnOnce(&mut Transaction) -> Result<(), Error> + 'static,
    ) {
        self.edits.push((label.into(), Box::new(|transaction| edit(transaction).map(|()| None))));
    }

    /// Asks for a field to be set, or left out.
    pub fn set(&mut self, item: Id, field: &str, value: Option<Value>) {
        let name = field.replace(['/', '_'], " ");
        let (label, field) = (format!("{} {name}", if value.is_some() { "Set" } else { "Reset" }), field.to_owned());
        self.edit(label, move |edit| match value {
            Some(value) => edit.set(item, &field, value),
            None => edit.unset(item, &field),
        });
    }

    pub fn travel(&mut self, steps: isize) {
        self.travel += steps;
    }

    /// Makes what has been asked for. All of one drag is one step of the history.
    pub fn commit(&mut self, scene: &mut Scene, context: &Context) {
        let is_held = context.input(|input| input.pointer.any_down() || input.pointer.any_released());
        self.is_dragging &= is_held;
        for (label, edit) in std::mem::take(&mut self.edits) {
            let outcome = scene.edit(label, |transaction| {
                transaction.continues = self.is_dragging;
                edit(transaction)
            });
            self.is_dragging |= is_held && outcome.is_ok();
            match outcome {
                Ok(made) => (self.selection, self.message) = (made.unwrap_or(self.selection), Default::default()),
                Err(error) => {
                    let (item, field) = scene.document().locate(Id::ROOT, &error.path);
                    let place = format!("{} {}", name_of(scene.document(), item), field.replace(['/', '_'], " "));
                    self.complain(if error.path.is_empty() {
                        error.message
                    } else {
                        format!("{}: {}", place.trim_end(), error.message)
                    });
                }
            }
            context.request_repaint();
        }
        let steps = std::mem::take(&mut self.travel);
        for _ in 0..steps.abs() {
            match if steps < 0 { scene.undo() } else { scene.redo() } {
                Ok(Some(label)) => self.say(format!("{}: {label}", if steps < 0 { "Undone" } else { "Redone" })),
                Ok(None) => {}
                Err(error) => self.complain(format!("Another's edit is in the way of that step: {error}")),
            }
        }
        if !scene.document().contains(self.selection) {
            self.selection = scene.top();
        }
    }

    /// Call it first in each frame.
    pub fn begin_frame(&mut self, context: &Context) {
        self.is_dragging &= !context.input(|input| input.pointer.any_pressed());
    }
}
