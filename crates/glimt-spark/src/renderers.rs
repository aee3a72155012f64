//! Renderers. SPARK's own files name only the kind; its forks add a texture and a material.

use glimt_doc::Error;
use glimt_sim::effect::{Blend, BuiltinSprite, Facing, Renderer};

use crate::objects::Object;

/// SPARK adds sRGB values, which makes overlapping sprites brighter than adding light does.
const ADDED_INTENSITY: f32 = 1.8;

/// The built-in sprite most like a texture, going by the words in its file name.
fn stand_in(texture: &str) -> BuiltinSprite {
    let name = texture.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let kinds = [
        (BuiltinSprite::Smoke, &["smoke", "fog", "cloud", "dust", "steam"][..]),
        (BuiltinSprite::Flame, &["flame", "fire", "explosion"]),
        (BuiltinSprite::Bubble, &["bubble"]),
        (BuiltinSprite::Star, &["star", "spark", "flash", "flare", "radia"]),
        (BuiltinSprite::Ring, &["ring", "wave"]),
    ];
    let found = kinds.into_iter().find(|(_, words)| words.iter().any(|word| name.contains(word)));
    found.map_or(BuiltinSprite::Glow, |(sprite, _)| sprite)
}

/// Adding looks good with any sprite and in any order, so it is what an unknown material gets.
fn blend(object: Object) -> Blend {
    let words = ["blend mode", "material", "effect"]
        .map(|id| object.text(id).rsplit('/').next().unwrap_or_default().to_lowercase());
    let named = words.iter().find_map(|words| match words {
        _ if words.contains("add") => Some(Blend::Add),
        _ => ["alpha", "none"].iter().any(|word| words.contains(word)).then_some(Blend::Alpha),
    });
    named.unwrap_or(Blend::Add)
}

fn facing(object: Object) -> Facing {
    let [look, up, locked] = ["look orientation", "up orientation", "locked axis"].map(|id| object.text(id));
    match (look, up) {
        (_, "UP_DIRECTION") => Facing::Velocity,
        ("LOOK_AXIS", _)
            if object.get("locked look vector", glam::DVec3::Z).is_ok_and(|look| look.abs().max_position() == 1) =>
        {
            Facing::Flat
        }
        (_, "UP_AXIS") if locked != "LOCK_LOOK" => Facing::Upright,
        _ => Facing::Camera,
    }
}

pub(crate) fn renderer(group: Object) -> Result<Renderer, Error> {
    let Some(object) = group.target("renderer") else { return Ok(Renderer::default()) };
    let (texture, blend) = (object.text("texture").trim(), blend(object));
    let renderer = Renderer {
        visible: object.get("active", true)?,
        sprite: stand_in(texture),
        texture: (!texture.is_empty()).then(|| texture.to_owned()),
        atlas: object.array("atlasdim", object.array("atlas dimensions", [1u32; 2])?)?.map(|cells| cells.max(1)),
        blend,
        intensity: if blend == Blend::Add { ADDED_INTENSITY } else { 1.0 },
        size: object.pair("scale", [1f32; 2])?,
        facing: facing(object),
        ..Renderer::default()
    };
    Ok(match object.class().contains("Line") {
        true => Renderer { facing: Facing::Velocity, stretch: 0.3, size: [0.3; 2], ..renderer },
        false => renderer,
    })
}
