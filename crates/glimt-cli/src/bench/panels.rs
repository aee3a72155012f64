//! The editor's panels, on a scene whose nodes are all at the top, and so all in the tree.

use anyhow::{Context, Result};
use glimt::doc::Id;
use glimt_editor::{Editor, Setup, Start, egui};
use serde_json::{Value, json};

use super::{mean_ms, median};
use crate::engine::Engine;

const FRAMES: usize = 200;

/// A frame is laid out and cut into triangles, but nothing is drawn.
pub fn panels(count: usize, _: &Engine) -> Result<Value> {
    let folder = tempfile::tempdir()?;
    let nodes =
        (0..count).map(|index| json!({ "name": format!("n{index}"), "position": [index % 100, 0, index / 100] }));
    let (file, camera) = (folder.path().join("nodes.jsonc"), json!({ "position": [0, 3, 9], "camera": {} }));
    std::fs::write(&file, json!({ "nodes": Vec::from_iter([camera].into_iter().chain(nodes)) }).to_string())?;
    let (mut editor, context) =
        (Editor::new(Setup { home: folder.path().into(), ..Setup::default() }), egui::Context::default());
    editor.open(Start::File(file))?;
    let scene = &mut editor.project().context("it is open")?.scene;
    let node = scene.document().item_at(Id::ROOT, "nodes", count / 2).context("it has nodes")?;
    // The editor's own agents are making their first round too, on their thread.
    scene.agents(glimt::agents::built_in()).run();
    editor.select(node);

    let input = egui::RawInput {
        screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1920.0, 1080.0))),
        ..Default::default()
    };
    let mut result = json!({});
    for key in ["warm_up", "ms", "drag_ms", "add_ms"] {
        let frames = (0..FRAMES).map(|frame| {
            mean_ms(1, || {
                let project = editor.project().expect("it is open");
                let edited = project.scene.edit(key, |edit| match key {
                    "drag_ms" => edit.set(node, "position", [frame, 1, 0]),
                    "add_ms" => edit.insert(Id::ROOT, "nodes", Some(count / 2), json!({})).map(drop),
                    _ => Ok(()),
                });
                edited.expect("the edit is valid");
                let mut output = context.run_ui(input.clone(), |ui| {
                    editor.work(&context);
                    editor.show(ui);
                });
                output.textures_delta.clear();
                std::hint::black_box(context.tessellate(output.shapes, 1.0));
            })
        });
        let ms = median(frames.collect());
        if key != "warm_up" {
            result[key] = ms.into();
        }
    }
    Ok(result)
}
