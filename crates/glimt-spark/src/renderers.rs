//! Renderers. SPARK's own files name only the kind; its forks add a texture and a material.

use glam::DVec3;
use glimt_doc::Error;
use glimt_sim::effect::{Blend, BuiltinSprite, Form, Front, Group, Lock, Orientation, Renderer, Trail, Up};

use crate::objects::Object;

/// SPARK adds sRGB values, which makes overlapping sprites brighter than adding light does.
const ADDED_INTENSITY: f32 = 1.8;

/// Programs set these from code, so no file has them.
const LINE_SECONDS: f32 = 0.1;
const LINE_PIXELS: f32 = 1.5;
const POINT_PIXELS: f32 = 3.0;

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

fn orientation(object: Object) -> Result<Option<Orientation>, Error> {
    let [look, up, locked] = ["look orientation", "up orientation", "locked axis"].map(|id| object.text(id));
    let vector = |id, default| object.get(id, default).map(|vector: DVec3| vector.as_vec3().to_array());
    let orientation = Orientation {
        front: match look {
            "LOOK_CAMERA_POINT" => Front::Eye,
            "LOOK_AXIS" => Front::Axis,
            "LOOK_POINT" => Front::Point,
            _ => Front::Screen,
        },
        front_vector: vector("locked look vector", DVec3::Z)?,
        up: match up {
            "UP_DIRECTION" => Up::Velocity,
            "UP_AXIS" => Up::Axis,
            "UP_POINT" => Up::Point,
            _ => Up::Screen,
        },
        up_vector: vector("locked up vector", DVec3::Y)?,
        lock: if locked == "LOCK_LOOK" { Lock::Front } else { Lock::Up },
    };
    Ok(Some(orientation).filter(|own| (own.front, own.up) != (Front::Screen, Up::Screen)))
}

pub(crate) fn renderer(group: Object) -> Result<Renderer, Error> {
    let Some(object) = group.target("renderer") else { return Ok(Renderer::default()) };
    if crate::classes::late(object.class()).is_empty() {
        object.warn(glimt_doc::Fault::Unsupported, "this renderer is not known, so its looks are guessed");
    }
    let (texture, blend) = (object.text("texture").trim(), blend(object));
    let renderer = Renderer {
        visible: object.get("active", true)?,
        sprite: stand_in(texture),
        texture: (!texture.is_empty()).then(|| texture.to_owned()),
        atlas: object.array("atlasdim", object.array("atlas dimensions", [1u32; 2])?)?.map(|cells| cells.max(1)),
        blend,
        intensity: if blend == Blend::Add { ADDED_INTENSITY } else { 1.0 },
        size: object.pair("scale", [1f32; 2])?,
        orientation: orientation(object)?,
        ..Renderer::default()
    };
    Ok(plain(object.class(), renderer))
}

/// The looks of a quad that a file says nothing of.
pub(crate) fn stock() -> Renderer {
    Renderer { intensity: ADDED_INTENSITY, ..Renderer::default() }
}

/// Some looks in the form that a class has.
pub(crate) fn plain(class: &str, renderer: Renderer) -> Renderer {
    let thin = Renderer { pixels: Some(LINE_PIXELS), ..renderer.clone() };
    match class {
        class if class.contains("LineTrail") => {
            Renderer { form: Form::Trail, trail: Trail { duration: 1.0, samples: 8, ..Trail::default() }, ..thin }
        }
        class if class.contains("Line") => Renderer { form: Form::Line, stretch: -LINE_SECONDS, ..thin },
        class if class.contains("Point") => Renderer { form: Form::Point, pixels: Some(POINT_PIXELS), ..renderer },
        _ => renderer,
    }
}

/// SPARK draws its groups in order, which shows where one covers others.
pub(crate) fn keep_order(groups: &mut [Group]) {
    if groups.iter().any(|group| group.renderer.blend == Blend::Alpha) {
        groups.iter_mut().zip(0..).for_each(|(group, layer)| group.renderer.layer = layer);
    }
}
