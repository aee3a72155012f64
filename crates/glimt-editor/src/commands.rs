//! The menus and their keys.

use eframe::egui::{self, Button, Context, Key, KeyboardShortcut, Modifiers, Ui};

use crate::dialogs::Dialog;
use crate::shelf::Abandoned;
use crate::workbench::Workbench;
use crate::{Editor, Start, adding};

pub const NEW_EFFECT: Start =
    Start::Draft("effect", "{\n  \"$schema\": \"./glimt.schema.json\",\n  \"version\": 1,\n  \"groups\": []\n}\n");
pub const NEW_SCENE: Start =
    Start::Draft("scene", "{\n  \"$schema\": \"./glimt.schema.json\",\n  \"version\": 1,\n  \"nodes\": []\n}\n");

#[derive(Clone)]
pub enum Command {
    Start(Start),
    Open,
    Join,
    Discard(Abandoned),
    Save,
    SaveAs,
    Export,
    Quit,
    Undo,
    Redo,
    Duplicate,
    Delete,
    Help,
}

type Entry = (String, Option<KeyboardShortcut>, bool, Command);

fn menus(workbench: Option<&Workbench>) -> [(&'static str, Vec<Entry>); 3] {
    let [plain, command, shifted] = [Modifiers::NONE, Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT]
        .map(|modifiers| move |key| Some(KeyboardShortcut::new(modifiers, key)));
    let (is_open, document) = (workbench.is_some(), workbench.map(|workbench| workbench.project.scene.document()));
    let undo = document.and_then(|document| document.history().next_back()).map(|step| &*step.label);
    let redo = document.and_then(|document| document.future().next());
    let is_loose =
        workbench.is_some_and(|workbench| adding::is_loose(&workbench.project.scene, workbench.desk.selection));
    let of_step = |verb, step: Option<&str>| step.map_or(String::from(verb), |label| format!("{verb}: {label}"));
    let file = vec![
        ("New effect".into(), command(Key::N), true, Command::Start(NEW_EFFECT)),
        ("New scene".into(), None, true, Command::Start(NEW_SCENE)),
        ("Open…".into(), command(Key::O), true, Command::Open),
        ("Join a server…".into(), None, true, Command::Join),
        ("Examples".into(), None, is_open, Command::Start(Start::Gallery)),
        ("Save".into(), command(Key::S), is_open, Command::Save),
        ("Save as…".into(), shifted(Key::S), is_open, Command::SaveAs),
        ("Export…".into(), command(Key::E), is_open, Command::Export),
        ("Quit".into(), command(Key::Q), true, Command::Quit),
    ];
    let edit = vec![
        (of_step("Undo", undo), command(Key::Z), undo.is_some(), Command::Undo),
        (of_step("Redo", redo), shifted(Key::Z), redo.is_some(), Command::Redo),
        ("Duplicate".into(), command(Key::D), is_loose, Command::Duplicate),
        ("Delete".into(), plain(Key::Delete), is_loose, Command::Delete),
    ];
    [("File", file), ("Edit", edit), ("Help", vec![("Controls".into(), plain(Key::F1), true, Command::Help)])]
}

fn pressed(context: &Context, menus: &[(&str, Vec<Entry>)]) -> Option<Command> {
    // A field that is being typed in has its own undo and delete.
    let entries = menus.iter().filter(|menu| menu.0 != "Edit" || !context.text_edit_focused()).flat_map(|menu| &menu.1);
    let mut keys: Vec<_> =
        entries.filter_map(|(_, keys, is_enabled, command)| Some(((*keys)?, *is_enabled, command.clone()))).collect();
    keys.extend((!context.text_edit_focused()).then_some((
        KeyboardShortcut::new(Modifiers::COMMAND, Key::Y),
        true,
        Command::Redo,
    )));
    // One without Shift would match with it too.
    keys.sort_by_key(|(keys, ..)| !keys.modifiers.shift);
    let (_, is_enabled, command) =
        keys.into_iter().find(|(keys, ..)| context.input_mut(|input| input.consume_shortcut(keys)))?;
    is_enabled.then_some(command)
}

pub fn menu_bar(ui: &mut Ui, workbench: Option<&mut Workbench>, hears_keys: bool) -> Option<Command> {
    let menus = menus(workbench.as_deref());
    let mut chosen = if hears_keys { pressed(ui.ctx(), &menus) } else { None };
    if chosen.is_some() {
        // So that what has been typed is committed first.
        ui.memory_mut(|memory| memory.stop_text_input());
    }
    let bar = |ui: &mut Ui| {
        for (title, entries) in menus {
            ui.menu_button(title, |ui| {
                for (label, keys, is_enabled, command) in entries {
                    let keys = keys.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
                    if ui
                        .add_enabled(is_enabled, Button::new(&label).shortcut_text(keys))
                        .accessible_name(label)
                        .clicked()
                    {
                        chosen = Some(command);
                    }
                }
            });
        }
        if let Some(workbench) = workbench {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| workbench.show_peers(ui));
        }
    };
    egui::Panel::top("menus").show(ui, |ui| egui::MenuBar::new().ui(ui, bar));
    chosen
}

impl Editor {
    pub(crate) fn obey(&mut self, context: &Context, command: Command) {
        match (command, &mut self.workbench) {
            (Command::Start(start), _) => self.leave(context, Some(start)),
            (Command::Quit, _) => self.leave(context, None),
            (Command::Open, _) => self.dialog = Some(Dialog::open()),
            (Command::Join, _) => self.dialog = Some(Dialog::join()),
            (Command::Help, _) => self.dialog = Some(Dialog::help()),
            (Command::Discard(lost), _) => {
                self.shelf.delete(&lost);
                self.gallery.refresh(&self.shelf);
            }
            (Command::Save, Some(workbench)) if workbench.project.client().is_some() => {
                workbench.desk.say("The server saves every edit. Save as writes a copy of your own.");
            }
            (Command::Save, _) => self.save(context, None),
            (Command::SaveAs, _) => self.ask_for_name(None),
            (Command::Export, Some(workbench)) => workbench.export.open(&self.shelf.suggestion(&workbench.project)),
            (Command::Undo, Some(workbench)) => workbench.desk.travel(-1),
            (Command::Redo, Some(workbench)) => workbench.desk.travel(1),
            (Command::Duplicate, Some(Workbench { desk, .. })) => adding::duplicate(desk, desk.selection),
            (Command::Delete, Some(Workbench { desk, .. })) => adding::delete(desk, desk.selection),
            (_, None) => {}
        }
        context.request_repaint();
    }
}
