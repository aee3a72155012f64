//! `--set name=value`.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use glimt::Scene;
use glimt::effect::Constant;

/// A value for a parameter.
#[derive(Clone)]
pub struct Setting {
    name: String,
    value: Constant,
}

pub fn parse(text: &str) -> Result<Setting, &'static str> {
    let (name, value) = text.split_once('=').ok_or("it must be like intensity=2")?;
    let spellings = [value.to_owned(), format!("[{value}]"), format!("{:?}", value.trim())];
    let value = spellings.iter().find_map(|text| serde_json::from_str(text).ok());
    Ok(Setting { name: name.trim().into(), value: value.ok_or("a value is like 2.5, 0,1,0, #ff8000 or true")? })
}

/// Overrides the parameter in every instance whose effect has it.
pub fn apply(scene: &mut Scene, Setting { name, value }: &Setting) -> Result<()> {
    let (mut nodes, mut known) = (Vec::new(), BTreeSet::new());
    for (node, _, instance) in scene.instances() {
        let Some(effect) = scene.world().effect_of(instance).and_then(|effect| scene.world().effect(effect)) else {
            continue;
        };
        known.extend(effect.parameters.keys().map(String::as_str));
        if let Some(kind) = effect.parameters.get(name).map(|default| default.kind()) {
            ensure!(
                kind == value.kind(),
                "--set {name}: expected {}, found {}",
                kind.in_words(),
                value.kind().in_words()
            );
            nodes.extend(scene.graph().id(node));
        }
    }
    if nodes.is_empty() {
        bail!("--set: {}", glimt::doc::unknown_name("parameter", name, known));
    }
    let field = format!("effect/overrides/parameters~1{name}");
    Ok(scene.edit("Set a parameter", |edit| nodes.into_iter().try_for_each(|node| edit.set(node, &field, value)))?)
}
