//! How a group is drawn.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Facing, Orientation, Up};

/// How many folders above an effect's own are tried for its textures.
const PARENT_FOLDERS: usize = 3;

/// How each particle is drawn.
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
    /// A frame between two whole numbers mixes their cells.
    pub blend_frames: bool,
    /// A frame past the last cell starts again from the first. Otherwise it shows the last.
    pub loop_frames: bool,
    /// How it combines with what is behind.
    pub blend: Blend,
    /// Lower layers are drawn first. Within one, particles of all effects are drawn from back to front.
    #[schemars(range(min = -1000, max = 1000))]
    pub layer: i32,
    /// Multiplies the light. Above 1 it blooms.
    #[schemars(range(min = 0, max = 1000))]
    pub intensity: f32,
    /// Multiplies the width and the height.
    pub size: [f32; 2],
    /// A width in pixels, at any distance, in place of the particle's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.01, max = 1024))]
    pub pixels: Option<f32>,
    /// Which way a sprite is turned. A mesh with `velocity` has its y along that.
    pub facing: Facing,
    /// Any other way to turn a sprite, in place of `facing`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub orientation: Option<Orientation>,
    /// A line, or a sprite whose top is along its velocity, trails behind by the distance covered in this many seconds.
    /// Below 0, a line reaches ahead.
    pub stretch: f32,
    /// What a trail or a ribbon is like.
    pub trail: Trail,
    /// The OBJ, glTF or GLB file of the form `mesh`, which is otherwise a cube. The particle's radius scales it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<String>,
    /// It fades out over this many metres in front of whatever is solid, and so shows no hard line where the two meet.
    #[schemars(range(min = 0))]
    pub softness: f32,
    /// Lights and shadows fall on it, as on smoke. They always do on spheres and meshes.
    pub lit: bool,
    /// Without this, spheres, meshes and whatever is `lit` cast shadows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub casts_shadows: Option<bool>,
}

impl Default for Renderer {
    fn default() -> Self {
        Self {
            visible: true,
            form: Form::Sprite,
            sprite: BuiltinSprite::Glow,
            texture: None,
            atlas: [1, 1],
            blend_frames: false,
            loop_frames: false,
            blend: Blend::Add,
            layer: 0,
            intensity: 1.0,
            size: [1.0, 1.0],
            pixels: None,
            facing: Facing::Camera,
            orientation: None,
            stretch: 0.0,
            trail: Trail::default(),
            mesh: None,
            softness: 0.0,
            lit: false,
            casts_shadows: None,
        }
    }
}

impl Renderer {
    /// How its sprites are turned.
    pub fn turning(&self) -> Orientation {
        self.orientation.unwrap_or(self.facing.into())
    }

    /// The picture that it has without a texture. Only a sprite has any but a plain one.
    pub fn builtin(&self) -> BuiltinSprite {
        if self.form == Form::Sprite { self.sprite } else { BuiltinSprite::Square }
    }

    /// The seconds of velocity that it is drawn out by.
    pub fn streak(&self) -> f32 {
        match self.form {
            Form::Line => self.stretch,
            Form::Sprite if self.turning().up == Up::Velocity => self.stretch.max(0.0),
            _ => 0.0,
        }
    }

    /// Whether shadows or depth need to know where its particles are.
    pub fn needs_bounds(&self) -> bool {
        self.is_caster() || self.lit || self.form.is_solid()
    }

    /// Whether it casts shadows.
    pub fn is_caster(&self) -> bool {
        self.casts_shadows.unwrap_or(self.lit || self.form.is_solid())
    }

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
    /// A round dot.
    Point,
    /// A line along its velocity, as long as `stretch` says.
    Line,
    /// A line through where it has been, which goes when it does.
    Trail,
    /// One line through all the group's particles in an instance, from the youngest.
    Ribbon,
    /// A lit, opaque ball.
    Sphere,
    /// A lit, opaque model. Its `angle` turns it about an axis of its own.
    Mesh,
}

impl Form {
    /// Whether it is opaque, and so is neither blended nor sorted.
    pub fn is_solid(self) -> bool {
        matches!(self, Self::Sphere | Self::Mesh)
    }
}

/// A trail or a ribbon.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trail {
    /// How many seconds a trail reaches back.
    #[schemars(range(min = 0.001, max = 3600))]
    pub duration: f32,
    /// The most places that a trail keeps. Each takes 12 bytes.
    #[schemars(range(min = 2, max = 64))]
    pub samples: u32,
    /// The share of its width that it has lost at its end.
    #[schemars(range(min = 0, max = 1))]
    pub taper: f32,
    /// The share of its opacity that it has lost there.
    #[schemars(range(min = 0, max = 1))]
    pub fade: f32,
}

impl Default for Trail {
    fn default() -> Self {
        Self { duration: 0.5, samples: 16, taper: 0.0, fade: 1.0 }
    }
}

impl Trail {
    /// How many places it keeps, and how many whole steps apart.
    pub fn sampling(&self, steps_per_second: f64) -> (usize, f64) {
        let steps = (f64::from(self.duration) * steps_per_second - 1e-4).ceil().max(1.0);
        let apart = (steps / f64::from(self.samples.max(2) - 1)).ceil();
        ((steps / apart).ceil() as usize + 1, apart)
    }
}

/// A picture that needs no file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BuiltinSprite {
    /// A soft dot.
    Glow,
    /// A dot with a sharp edge.
    Disc,
    /// A plain square.
    Square,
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
    /// Covers by its opacity, like smoke.
    Alpha,
}
