//! Making, copying, moving and deleting items.

use eframe::egui::Ui;
use glimt::doc::{Document, Field, Id, Kind, Transaction};
use glimt::glam::{DAffine3, EulerRot};
use glimt::scene::ReadScene;
use glimt::{Error, Scene};
use serde_json::{Value, json};

use crate::desk::{Desk, name_of};
use crate::theme::{in_words, rounded};

/// A menu of more forms has several columns.
const LONGEST_MENU: usize = 14;

/// Whether items of a class are in the tree. The others, such as keys and actions, are inside their owner's inspector.
pub fn is_in_tree(class: Field) -> bool {
    class.class() == "VectorShape" || class.forms()[0].field("name").is_some()
}

/// The lists of an item that the tree shows and that can be added to, each with the class of its items.
pub fn lists_of(document: &Document, item: Id) -> Vec<(&str, Field<'_>)> {
    let form = document.describe(item).zip(document.fields(item)).map(|(class, fields)| class.form(&fields.to_value()));
    let lists =
        form.into_iter().flat_map(Field::fields).filter(|(name, field)| field.kind() == Kind::List && *name != "files");
    lists.map(|(name, field)| (name, field.items())).filter(|list| is_in_tree(list.1)).collect()
}

/// Whether an item can be moved, copied and deleted. An effect that is a file of its own cannot.
pub fn is_loose(scene: &Scene, item: Id) -> bool {
    scene.document().spot(item).is_some_and(|spot| &*spot.list != "files")
}

/// The names that a reference from an item can have.
pub fn targets(document: &Document, from: Id, class: &str) -> Vec<String> {
    let scope = if class == "Effect" { Id::ROOT } else { document.scope(from).unwrap_or(Id::ROOT) };
    let lists = document
        .lists(scope)
        .filter(|(list, _)| document.item_at(scope, list, 0).and_then(|first| document.class(first)) == Some(class));
    let items = lists.flat_map(|(list, _)| document.items(scope, list)).take(256);
    items
        .filter_map(|item| document.read(item, "id").ok().or_else(|| document.name(item).map(String::from)))
        .filter(|key: &String| !key.is_empty())
        .collect()
}

/// The least value of a form that does something, for a field or a list of `owner`.
pub fn starter(document: &Document, owner: Id, field: Field, form: Field) -> Value {
    let mut value = field.sample_of(form);
    for (name, inner) in form.fields() {
        match (value.get_mut(name), inner.refers_to()) {
            (Some(key), Some(class)) => *key = targets(document, owner, class).pop().unwrap_or_default().into(),
            (Some(keys), _) if name == "keys" => {
                let mut last = keys[0].clone();
                (keys[0]["at"], last["at"]) = (0.into(), 1.into());
                *keys = json!([keys[0], last]);
            }
            _ => {}
        }
    }
    match field.class() {
        "Controller" if form.tag() == Some("split") => value["value"] = json!([0, 0, 0]),
        "Emitter" => value["flow"] = 100.into(),
        "Group" => value["emitters"] = json!([{ "type": "random", "flow": 100 }]),
        _ => {}
    }
    value
}

/// The first of `name`, `name2` and so on that is free.
pub fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    [name.into()]
        .into_iter()
        .chain((2..).map(|number| format!("{stem}{number}")))
        .find(|name| !is_taken(name))
        .expect("there is no last")
}

/// Adds an item, under a name that no other in its list has.
fn insert(
    edit: &mut Transaction,
    (parent, list, index): (Id, &str, Option<usize>),
    mut value: Value,
) -> Result<Id, Error> {
    if let Some(name) = value["name"].as_str() {
        let taken: std::collections::HashSet<_> = edit.items(parent, list).filter_map(|item| edit.name(item)).collect();
        value["name"] = free_name(name, |name| taken.contains(name) || edit.node_named(name).is_some()).into();
    }
    if let Some(id) = value["id"].as_str() {
        value["id"] = free_name(id, |id| edit.effect_named(id).or(edit.node_named(id)).is_some()).into();
    }
    edit.insert(parent, list, index, value)
}

fn node_menu(ui: &mut Ui, document: &Document, (parent, list): (Id, &str), desk: &mut Desk) {
    let solid =
        |kind: &str, height: f64| json!({ "position": [0, height, 0], "mesh": { "type": kind }, "collider": {} });
    let light = |kind: &str| json!({ "position": [0, 3, 0], "light": { "type": kind, "intensity": 8 } });
    let mut nodes = vec![
        ("node".to_owned(), json!({})),
        ("box".into(), solid("box", 0.5)),
        ("sphere".into(), solid("sphere", 1.0)),
        ("cylinder".into(), solid("cylinder", 0.5)),
        ("ground".into(), solid("plane", 0.0)),
        (
            "sun".into(),
            json!({ "position": [0, 3, 0], "light": { "type": "directional", "direction": [-0.5, -1, -0.4] } }),
        ),
        ("lamp".into(), light("point")),
        ("spot".into(), light("spot")),
        ("camera".into(), json!({ "position": [3, 3, 8], "camera": { "target": [0, 1, 0] } })),
        ("plan".into(), json!({ "rotation": [-90, 0, 0], "vectors": {} })),
    ];
    nodes.extend(
        targets(document, parent, "Effect")
            .into_iter()
            .map(|file| (file.clone(), json!({ "effect": { "file": file } }))),
    );
    for (name, mut node) in nodes {
        let (label, list) =
            (if node["effect"].is_null() { in_words(&name) } else { format!("Instance of {name}") }, list.to_owned());
        if ui.button(label).clicked() {
            node["name"] = std::path::Path::new(&name).file_stem().unwrap_or_default().to_string_lossy().into();
            desk.make(format!("Add {name}"), move |edit| insert(edit, (parent, &list, None), node));
        }
    }
}

/// A button for each form of a class. Returns the one that is chosen, and its name.
pub fn choose_form<'a>(ui: &mut Ui, class: Field<'a>) -> Option<(Field<'a>, &'a str)> {
    let column = |ui: &mut Ui, forms: &[Field<'a>]| {
        ui.set_width(120.0);
        forms.iter().fold(None, |chosen, &form| {
            let name = form.tag().unwrap_or(class.class());
            ui.button(in_words(name)).on_hover_text(form.description()).clicked().then_some((form, name)).or(chosen)
        })
    };
    let (forms, layout) = (class.forms(), *ui.layout());
    if forms.len() <= LONGEST_MENU {
        return column(ui, &forms);
    }
    let columns = forms.chunks(forms.len().div_ceil(forms.len().div_ceil(LONGEST_MENU)));
    let row = |ui: &mut Ui| {
        columns.fold(None, |chosen, forms| ui.with_layout(layout, |ui| column(ui, forms)).inner.or(chosen))
    };
    ui.horizontal_top(row).inner
}

fn item_menu(ui: &mut Ui, document: &Document, (parent, list, class): (Id, &str, Field), desk: &mut Desk) {
    let Some((form, name)) = choose_form(ui, class) else { return };
    let (mut value, list, name) = (starter(document, parent, class, form), list.to_owned(), name.to_lowercase());
    match class.class() {
        "Group" => value["name"] = "particles".into(),
        // Its type is often a name that expressions have already, such as `time`.
        "Controller" => value["name"] = format!("{name}1").into(),
        "Effect" => {
            value = json!({ "id": "effect", "groups": [{ "name": "particles", "emitters": [{ "type": "random", "flow": 100 }] }] })
        }
        _ => {}
    }
    desk.make(format!("Add {}", name.replace('_', " ")), move |edit| {
        let item = insert(edit, (parent, &list, None), value)?;
        if let (Id::ROOT, Some(id)) = (parent, edit.get(item, "id")) {
            insert(edit, (Id::ROOT, "nodes", None), json!({ "name": id, "effect": { "file": id } }))?;
        }
        Ok(item)
    });
}

/// Offers all that can go into an item, and into those above it.
pub fn menu(ui: &mut Ui, scene: &Scene, item: Id, desk: &mut Desk) {
    let (document, top) = (scene.document(), scene.top());
    // Of the nodes above it, only the top takes anything that the nearest does not.
    let above = |&item: &Id| {
        if document.class(item) == Some("Node") { Some(Id::ROOT) } else { document.parent(item) }
            .filter(|_| item != top)
    };
    for owner in std::iter::successors(Some(item), above) {
        for (list, class) in lists_of(document, owner) {
            match class.class() {
                "Node" if owner != Id::ROOT => {
                    ui.menu_button(format!("Child of {:.24}", name_of(document, owner)), |ui| {
                        node_menu(ui, document, (owner, list), desk)
                    });
                }
                "Node" => _ = ui.menu_button("Node", |ui| node_menu(ui, document, (owner, list), desk)),
                name if class.forms().len() > 1 => {
                    _ = ui.menu_button(name, |ui| item_menu(ui, document, (owner, list, class), desk))
                }
                _ => item_menu(ui, document, (owner, list, class), desk),
            }
        }
        if document.class(owner) == Some("Effect")
            && ui.button("Parameter").on_hover_text("A value that a game can set").clicked()
        {
            let name = free_name("parameter1", |name| document.get(owner, &format!("parameters/{name}")).is_some());
            desk.make("Add parameter", move |edit| edit.set(owner, &format!("parameters/{name}"), 1).map(|()| owner));
        }
    }
}

pub fn duplicate(desk: &mut Desk, item: Id) {
    desk.make("Duplicate", move |edit| match edit.spot(item) {
        Some(spot) => {
            edit.to_value(item).and_then(|value| insert(edit, (spot.parent, &spot.list, Some(spot.index + 1)), value))
        }
        None => Ok(item),
    });
}

pub fn delete(desk: &mut Desk, item: Id) {
    desk.make("Delete", move |edit| {
        let parent = edit.parent(item).unwrap_or(Id::ROOT);
        edit.remove_with_references(item).map(|()| parent)
    });
}

/// Moves an item in the tree. A node stays where it is in the world.
pub fn relocate(scene: &Scene, desk: &mut Desk, item: Id, (parent, list, index): (Id, String, Option<usize>)) {
    let place = |node| scene.graph().handle(node).and_then(|node| scene.graph().world_transform(node));
    let [from, to] = [scene.document().parent(item), Some(parent)]
        .map(|parent| parent.and_then(place).unwrap_or(DAffine3::IDENTITY));
    let local = place(item).filter(|_| from != to).map(|world| to.inverse() * world).filter(DAffine3::is_finite);
    desk.make(format!("Move {}", name_of(scene.document(), item)), move |edit| {
        edit.move_to(item, parent, &list, index)?;
        if let Some((scale, rotation, position)) =
            local.map(|local| local.to_scale_rotation_translation()).filter(|parts| parts.1.is_finite())
        {
            let ((z, y, x), scale) =
                (rotation.to_euler(EulerRot::ZYX), scale.to_array().map(|factor| rounded(factor, 5)));
            edit.set(item, "position", position.to_array().map(|length| rounded(length, 6)))?;
            edit.set(item, "rotation", [x, y, z].map(|angle| rounded(angle.to_degrees(), 3)))?;
            edit.set(item, "scale", if scale == [scale[0]; 3] { json!(scale[0]) } else { json!(scale) })?;
        }
        Ok(item)
    });
}
