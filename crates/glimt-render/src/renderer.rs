//! Draws a world into a target.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use glam::DVec3;
use glimt_scene::Scene;
use glimt_sim::effect::Form;
use glimt_sim::{DrawData, EffectId, World};

use crate::billboards::Billboards;
use crate::lines::{self, Line, Lines};
use crate::pipeline::Layer;
use crate::post::Post;
use crate::solids::Solids;
use crate::textures::{self, Picture, Textures};
use crate::{Camera, Drawable, RenderError, TextureWarning};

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
    /// Drawn in every picture until they are removed.
    pub lines: Vec<Line>,
    /// Draws the occupied cells of the spatial indices that modifiers keep.
    pub show_cells: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
    flat: Billboards,
    /// Made when a picture first needs it.
    deep: Option<Deep>,
    /// Those of what is drawn.
    own_lines: Vec<Line>,
    cells: Vec<[DVec3; 2]>,
    post: Post,
    textures: Textures,
    /// By effect, and by the name and atlas that a group gives.
    loaded: Vec<(EffectId, String, Picture)>,
    data: DrawData,
}

/// What draws a scene that has depth.
#[derive(Debug)]
struct Deep {
    solids: Solids,
    spheres: Billboards,
    lines: Lines,
    billboards: Billboards,
}

impl Renderer {
    /// A renderer for targets of one format.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        Self {
            look: Look::default(),
            device: device.clone(),
            queue: queue.clone(),
            lines: Vec::new(),
            show_cells: false,
            flat: Billboards::new(device, queue, Layer::Flat),
            deep: None,
            own_lines: Vec::new(),
            cells: Vec::new(),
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

    /// The same for every effect of a scene whose own file is in `folder`. Each warning comes with its effect's file.
    pub fn load_scene_textures(&mut self, scene: &Scene, folder: &Path) -> Vec<(PathBuf, TextureWarning)> {
        let effects: BTreeMap<_, _> = scene
            .instances()
            .filter_map(|(_, file, instance)| Some((scene.world().effect_of(instance)?, file)))
            .collect();
        let load = |(effect, file): (_, &str)| {
            let file = folder.join(file.replace('\\', "/"));
            let warnings = self.load_textures(scene.world(), effect, file.parent().unwrap_or(folder));
            warnings.into_iter().map(move |warning| (file.clone(), warning))
        };
        effects.into_iter().flat_map(load).collect()
    }

    /// Records the drawing of a whole picture of `size` pixels. Submit it before drawing again.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        size: [u32; 2],
        subject: &mut impl Drawable,
        camera: &Camera,
    ) -> Result<(), RenderError> {
        check_size(&self.device, size)?;
        subject.draw(camera.eye, camera.axes()[2], &mut self.data);
        self.own_lines.clear();
        subject.add_lines(&mut self.own_lines);
        let world = subject.host_world();
        self.cells.clear();
        if self.show_cells {
            world.cells(&mut self.cells);
        }
        let (device, queue, view) = (&self.device, &self.queue, camera.view(size));
        let groups =
            self.data.groups().iter().filter_map(|sprites| {
                Some((sprites, &world.effect(sprites.effect())?.groups[sprites.group()].renderer))
            });
        let has_depth = groups.clone().any(|(_, look)| look.form == Form::Sphere)
            || !(self.data.solids().is_empty()
                && self.lines.is_empty()
                && self.own_lines.is_empty()
                && self.cells.is_empty());
        let (billboards, mut spheres) = match has_depth {
            false => (&mut self.flat, None),
            true => {
                let deep = self.deep.get_or_insert_with(|| Deep {
                    solids: Solids::new(device, queue),
                    spheres: Billboards::new(device, queue, Layer::Opaque),
                    lines: Lines::new(device, queue),
                    billboards: Billboards::new(device, queue, Layer::Blended),
                });
                deep.solids.set(self.data.solids(), view, self.look.background)?;
                deep.lines.set(
                    self.lines.iter().chain(&self.own_lines).copied().chain(lines::of_cells(&self.cells)),
                    camera.eye,
                    view,
                );
                deep.spheres.clear();
                (&mut deep.billboards, Some(&mut deep.spheres))
            }
        };
        billboards.clear();
        for (sprites, look) in groups {
            if let Some(spheres) = spheres.as_mut().filter(|_| look.form == Form::Sphere) {
                spheres.add(sprites, look, None, view)?;
                continue;
            }
            let is_own = |(owner, name, picture): &&(_, _, Picture)| {
                (*owner, Some(name), picture.atlas) == (sprites.effect(), look.texture.as_ref(), look.atlas)
            };
            let own = self.loaded.iter().find(is_own).map(|loaded| loaded.2.clone());
            let picture = own.unwrap_or_else(|| self.textures.builtin(device, queue, look.sprite));
            billboards.add(sprites, look, Some(&picture), view)?;
        }
        self.post.record((device, queue, encoder), (target, size), (&self.look, has_depth), |pass| match &self.deep {
            Some(deep) if has_depth => {
                deep.solids.draw(pass);
                deep.spheres.draw(pass);
                deep.lines.draw(pass);
                deep.billboards.draw(pass);
            }
            _ => self.flat.draw(pass),
        });
        Ok(())
    }
}

pub(crate) fn check_size(device: &wgpu::Device, size: [u32; 2]) -> Result<(), RenderError> {
    let most = device.limits().max_texture_dimension_2d.min(8192);
    if size.iter().all(|side| (1..=most).contains(side)) { Ok(()) } else { Err(RenderError::Size(most)) }
}
