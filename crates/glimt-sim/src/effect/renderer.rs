//! How a group is drawn.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many folders above an effect's own are tried for its textures.
const PARENT_FOLDERS: usize = 3;

/// Draws each particle as a textured rectangle or a shaded sphere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Renderer {
    /// Whether the group is drawn.
    pub visible: bool,
    /// What each particle is drawn as.
    pub form: Form,
    /// The picture, where there is no `texture` or its file is missing.
    pub sprite: BuiltinSprite,
    /// A PNG, JPEG or TGA file, relative to the effect's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<String>,
    /// The columns and rows of cells in the texture. A particle's frame picks one.
    #[schemars(inner(range(min = 1, max = 1024)))]
    pub atlas: [u32; 2],
    /// How it combines with what is behind.
    pub blend: Blend,
    /// Multiplies the light. Above 1 it blooms.
    #[schemars(range(min = 0, max = 1000))]
    pub intensity: f32,
    /// Multiplies the width and the height.
    pub size: [f32; 2],
    /// Which way it is turned.
    pub facing: Facing,
    /// With `velocity` facing, it trails behind by the distance covered in this many seconds.
    #[schemars(range(min = 0))]
    pub stretch: f32,
}

impl Default for Renderer {
    fn default() -> Self {
        Self {
            visible: true,
            form: Form::Sprite,
            sprite: BuiltinSprite::Glow,
            texture: None,
            atlas: [1, 1],
            blend: Blend::Add,
            intensity: 1.0,
            size: [1.0, 1.0],
            facing: Facing::Camera,
            stretch: 0.0,
        }
    }
}

impl Renderer {
    /// Where to look for a texture, in turn, given the absolute folder of its effect. Games name textures from their
    /// asset root, which is usually a little above.
    pub fn texture_paths(folder: &Path, texture: &str) -> impl Iterator<Item = PathBuf> {
        folder.ancestors().take(1 + PARENT_FOLDERS).map(move |root| root.join(texture.replace('\\', "/")))
    }
}

/// What a particle is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// A rectangle with a picture.
    Sprite,
    /// A lit, opaque ball in its colour. Of the renderer's other fields it uses only `intensity`.
    Sphere,
}

/// A picture that needs no file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BuiltinSprite {
    /// A soft dot.
    Glow,
    /// A dot with a sharp edge.
    Disc,
    /// A thin circle.
    Ring,
    /// A bright point with four rays.
    Star,
    /// A soap bubble.
    Bubble,
    /// A puff, in 16 frames.
    Smoke,
    /// A flame in its own colours, in 16 frames that loop.
    Flame,
}

/// How a particle combines with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    /// Adds its light, like fire.
    Add,
    /// Covers by its opacity, like smoke. The group is drawn from back to front.
    Alpha,
}

/// Which way a particle's rectangle is turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Facing {
    /// Parallel to the screen.
    Camera,
    /// Its top points along the velocity.
    Velocity,
    /// It stands on the ground and turns to the camera.
    Upright,
    /// It lies on the ground.
    Flat,
}
