//! The workloads of scenes: a tree whose nodes have eight children each.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use glimt::doc::{Filter, Id};
use glimt::glam::{DVec3, Quat, Vec3};
use glimt::scene::{EditScene, Node, Transform};
use glimt::{Scene, SceneSettings};
use serde_json::{Value, json};

use super::tree::{FAN_OUT, FRAMES, LISTENERS, MOVED_SHARES, Picks, offset, parent_of, turn};
use super::{mean_ms, median};
use crate::engine::Engine;
use glimt::Settings;

const COMMITS: u32 = 20_000;
const ROUNDS: usize = 5;

fn tree(count: usize, world: Settings) -> Result<(Scene, Vec<Id>)> {
    let (mut scene, mut nodes) =
        (Scene::new(SceneSettings { world, ..SceneSettings::default() }), Vec::with_capacity(count));
    scene.edit("Build", |edit| {
        edit.undoable = false;
        (0..count).try_for_each(|index| {
            let node = Node { position: offset(index).map(f64::from), ..Node::default() };
            edit.add_node(parent_of(index).map_or(Id::ROOT, |parent| nodes[parent]), node).map(|node| nodes.push(node))
        })
    })?;
    scene.update();
    Ok((scene, nodes))
}

/// Poses some nodes and updates the scene, as a game does in a frame.
pub fn transforms(count: usize, engine: &Engine) -> Result<Value> {
    let settings = engine.settings()?;
    let start = Instant::now();
    let (mut scene, nodes) = tree(count, settings)?;
    let mut result = json!({ "build_ms": start.elapsed().as_secs_f64() * 1e3 });
    let handles: Vec<_> = nodes.iter().filter_map(|&node| scene.graph().handle(node)).collect();
    for (key, share) in MOVED_SHARES {
        let mut picks = Picks::default();
        let frames = (0..FRAMES).map(|frame| {
            let (moved, rotation) = (picks.some(count, share), Quat::from_array(turn(frame)));
            mean_ms(1, || {
                for &index in &moved {
                    let position = DVec3::from(offset(index).map(f64::from));
                    scene.set_pose(handles[index], Transform { position, rotation, scale: Vec3::ONE });
                }
                scene.update();
            })
        });
        result[key] = median(frames.collect()).into();
    }
    Ok(result)
}

/// Sets one field of a random node in each transaction. The listeners are on other subtrees.
pub fn commits(count: usize, engine: &Engine) -> Result<Value> {
    let settings = engine.settings()?;
    let (mut scene, nodes) = tree(count, settings)?;
    let is_watched =
        |index: usize| std::iter::successors(Some(index), |&index| parent_of(index)).any(|index| index == FAN_OUT);
    let (watched, edited): (Vec<_>, Vec<_>) = (0..count).partition(|&index| is_watched(index));
    let mut picks = Picks::default();
    for _ in (0..LISTENERS).filter(|_| !watched.is_empty()) {
        scene
            .document_mut()
            .listen(Filter::all().under(nodes[watched[picks.below(watched.len())]]), |heard| _ = black_box(heard.set));
    }
    let mut rounds = Vec::new();
    for round in 0..ROUNDS {
        let targets: Vec<_> = (0..COMMITS).map(|_| nodes[edited[picks.below(edited.len())]]).collect();
        let start = Instant::now();
        for (number, node) in targets.into_iter().enumerate() {
            scene.edit("Move", |edit| edit.set(node, "position", [number, round, 1]))?;
        }
        rounds.push(start.elapsed().as_secs_f64() * 1e3 / f64::from(COMMITS));
        scene.update();
    }
    Ok(json!({ "ms": median(rounds) }))
}
