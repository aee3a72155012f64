//! Draws a world into a target.

use std::collections::HashMap;
use std::path::Path;

use glimt_sim::{DrawData, EffectId, World};

use crate::billboards::Billboards;
use crate::post::Post;
use crate::textures::{self, Picture, Textures};
use crate::{Camera, RenderError, TextureWarning};

/// How light becomes a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// In linear light.
    pub background: [f32; 3],
    /// Multiplies all light.
    pub exposure: f32,
    /// The share of light that is scattered into a glow, from 0 to 1.
    pub bloom: f32,
    /// Adds faint noise, which keeps dark glows from banding but compresses badly.
    pub dither: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self { background: [0.004, 0.005, 0.009], exposure: 1.0, bloom: 0.14, dither: true }
    }
}

/// Draws worlds on a device that the host may own.
#[derive(Debug)]
pub struct Renderer {
    /// How light becomes a picture.
    pub look: Look,
    device: wgpu::Device,
    queue: wgpu::Queue,
    billboards: Billboards,
    post: Post,
    textures: Textures,
    /// By effect, and by the name and atlas that a group gives.
    loaded: Vec<(EffectId, String, Picture)>,
    data: DrawData,
}

impl Renderer {
    /// A renderer for targets of one format.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        Self {
            look: Look::default(),
            device: device.clone(),
            queue: queue.clone(),
            billboards: Billboards::new(device, queue),
            post: Post::new(device, format),
            textures: Textures::default(),
            loaded: Vec::new(),
            data: DrawData::default(),
        }
    }

    /// Reads the texture files of an effect whose own file is in `folder`. Call it again after a reload.
    ///
    /// A group whose texture is not loaded is drawn with its built-in sprite.
    pub fn load_textures(&mut self, world: &World, effect: EffectId, folder: &Path) -> Vec<TextureWarning> {
        self.loaded.retain(|&(owner, ..)| owner != effect && world.effect(owner).is_some());
        let groups = world.effect(effect).into_iter().flat_map(|effect| &effect.groups);
        let distinct: HashMap<_, _> =
            groups.map(|group| ((&group.renderer.texture, group.renderer.atlas), &group.renderer)).collect();
        let mut warnings = Vec::new();
        for ((name, _), look) in distinct {
            match textures::load(&self.device, &self.queue, look, folder) {
                Ok(picture) => {
                    self.loaded.extend(name.clone().zip(picture).map(|(name, picture)| (effect, name, picture)))
                }
                Err(warning) => warnings.push(warning),
            }
        }
        warnings.sort_by_key(ToString::to_string);
        warnings
    }

    /// Records the drawing of a whole picture of `size` pixels. Submit it before drawing again.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        size: [u32; 2],
        world: &mut World,
        camera: &Camera,
    ) -> Result<(), RenderError> {
        check_size(&self.device, size)?;
        world.draw_data(camera.eye, camera.axes()[2], &mut self.data);
        self.billboards.clear();
        for sprites in self.data.groups() {
            let Some(effect) = world.effect(sprites.effect()) else { continue };
            let look = &effect.groups[sprites.group()].renderer;
            let is_own = |(owner, name, picture): &&(_, _, Picture)| {
                (*owner, Some(name), picture.atlas) == (sprites.effect(), look.texture.as_ref(), look.atlas)
            };
            let own = self.loaded.iter().find(is_own).map(|loaded| loaded.2.clone());
            let picture = own.unwrap_or_else(|| self.textures.builtin(&self.device, &self.queue, look.sprite));
            self.billboards.add(sprites, look, &picture, camera, size)?;
        }
        self.post.record((&self.device, &self.queue, encoder), (target, size), &self.look, |pass| {
            self.billboards.draw(pass)
        });
        Ok(())
    }
}

pub(crate) fn check_size(device: &wgpu::Device, size: [u32; 2]) -> Result<(), RenderError> {
    let most = device.limits().max_texture_dimension_2d.min(8192);
    if size.iter().all(|side| (1..=most).contains(side)) { Ok(()) } else { Err(RenderError::Size(most)) }
}
