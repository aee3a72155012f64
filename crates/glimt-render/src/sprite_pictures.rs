//! The pictures of particles, from files or built in.

use std::collections::HashMap;

use glimt_sim::effect::{BuiltinSprite, Renderer, SpritePicture};
use glimt_sim::{EffectId, World};
use image::RgbaImage;

use crate::kit::Kit;
use crate::textures::{self, from_light, to_light};

/// A texture that could not be used. Its group is drawn with a built-in sprite.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the texture {name:?} ({cause}); drawing the built-in {sprite} sprite instead")]
pub struct TextureWarning {
    name: String,
    cause: String,
    sprite: String,
}

/// Gives the bytes of a texture that an effect names.
pub(crate) type Source<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

#[derive(Clone, Debug)]
pub(crate) struct Picture {
    pub view: wgpu::TextureView,
    pub atlas: [u32; 2],
}

impl Picture {
    /// Takes premultiplied colour, so that filtering leaves no dark fringes.
    fn new(kit: &Kit, image: RgbaImage, atlas: [u32; 2]) -> Self {
        // Smaller levels than this would mix neighbouring cells.
        let levels = ((image.width() / atlas[0]).min(image.height() / atlas[1]) / 8).max(1).ilog2() + 1;
        Self { view: textures::upload(kit, image, levels, true), atlas }
    }

    fn load(kit: &Kit, look: &Renderer, name: &str, source: Source) -> Result<Self, String> {
        let mut image =
            textures::decode(kit, std::io::Cursor::new(source(name)?)).map_err(|error| error.to_string())?;
        for pixel in image.pixels_mut().filter(|pixel| pixel[3] < 255) {
            let [r, g, b, a] = to_light(pixel.0);
            pixel.0 = from_light([r * a, g * a, b * a, a]);
        }
        Ok(Self::new(kit, image, look.atlas))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Pictures {
    builtin: HashMap<BuiltinSprite, Picture>,
    /// By effect, and by the name and atlas that a group gives.
    loaded: Vec<(EffectId, String, Picture)>,
}

impl Pictures {
    pub fn load(&mut self, kit: &Kit, world: &World, effect: EffectId, source: Source) -> Vec<TextureWarning> {
        self.loaded.retain(|&(owner, ..)| owner != effect && world.effect(owner).is_some());
        let looks = world.effect(effect).into_iter().flat_map(|effect| &effect.groups).map(|group| &group.renderer);
        let distinct: HashMap<_, _> =
            looks.filter_map(|look| Some(((look.texture.as_ref()?, look.atlas), look))).collect();
        let mut warnings = Vec::new();
        for ((name, _), look) in distinct {
            match Picture::load(kit, look, name, source) {
                Ok(picture) => self.loaded.push((effect, name.clone(), picture)),
                Err(cause) => warnings.push(TextureWarning {
                    name: name.clone(),
                    cause,
                    sprite: format!("{:?}", look.sprite).to_lowercase(),
                }),
            }
        }
        warnings.sort_by_key(ToString::to_string);
        warnings
    }

    /// That of a group. A line without a texture is plain.
    pub fn get(&mut self, kit: &Kit, effect: EffectId, look: &Renderer) -> Picture {
        let is_own = |(owner, name, picture): &&(_, _, Picture)| {
            (*owner, Some(name), picture.atlas) == (effect, look.texture.as_ref(), look.atlas)
        };
        if let Some((.., own)) = self.loaded.iter().find(is_own) {
            return own.clone();
        }
        let sprite = look.builtin();
        let paint = || {
            let SpritePicture { side, cells, pixels } = sprite.paint();
            let image = RgbaImage::from_fn(side, side, |x, y| from_light(pixels[(y * side + x) as usize]).into());
            Picture::new(kit, image, [cells; 2])
        };
        self.builtin.entry(sprite).or_insert_with(paint).clone()
    }
}
