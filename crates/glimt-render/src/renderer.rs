//! Draws a scene into a target.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use glimt_scene::format::Look;
use glimt_scene::{DrawnLayer, Scene};
use glimt_sim::{DrawData, EffectId, World};

use crate::frame::Frame;
use crate::kit::Kit;
use crate::layer_buffers::LayerBuffers;
use crate::layers::Layers;
use crate::lighting::{Lighting, Stage};
use crate::lines::{self, Line};
use crate::meshes::{ENDLESS, MeshStore, Meshes, OUTLINED, RECEIVES, from_eye};
use crate::particles::{ParticleStore, Particles};
use crate::shadows::Shadows;
use crate::view::{Bounds, View, extent, transformed, union};
use crate::{Camera, Drawable, RenderError, Target, TextureWarning, post};

/// What a picture shows. All but the first and the last have only what is solid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    /// Everything.
    #[default]
    Final,
    /// Each triangle in one shade of its colour.
    Flat,
    /// Depth, from white for the nearest to dark grey for the farthest.
    Depth,
    /// Normals, with red, green and blue for the world's x, y and z.
    Normals,
    /// Black where a light that casts shadows does not reach.
    Shadow,
    /// Depth and normals above, and the flat and the final picture below.
    Panes,
}

/// What the last picture took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Draw calls, apart from those over the whole picture.
    pub draws: usize,
    /// The triangles of those.
    pub triangles: usize,
    /// The bytes of meshes and layers that went to the device.
    pub uploaded: usize,
}

/// Draws on a device that the host may own.
#[derive(Debug)]
pub struct Renderer {
    /// In place of the scene's own.
    pub look: Option<Look>,
    /// What is shown.
    pub show: Show,
    /// Outlines all that is solid, whatever its nodes say. Panes do too, where nothing else is outlined.
    pub outline_all: bool,
    /// Adds faint noise, which keeps dark glows from banding but compresses badly.
    pub dither: bool,
    /// Rolls bright light off to white. A host that does that itself can switch it off, and give a target of floats.
    pub tone_mapping: bool,
    /// The texels along a side of a sun's shadow maps, or 0 for no shadows. Those of lamps have half as many.
    pub shadow_size: u32,
    /// Drawn in every picture until they are removed.
    pub lines: Vec<Line>,
    /// Draws the occupied cells of the spatial indices that modifiers keep.
    pub show_cells: bool,
    kit: Kit,
    format: wgpu::TextureFormat,
    data: DrawData,
    meshes: MeshStore,
    particles: ParticleStore,
    layers: LayerBuffers,
    warned: BTreeSet<String>,
}

/// Gives a view the depths that it must tell apart.
fn fit_depths(view: &mut View, solids: &[(Bounds, bool, u32)], others: impl Iterator<Item = f32>) {
    let (sees, ahead) = (view.culler(), view.ahead());
    let span_without = |flags: u32| {
        let depths =
            solids.iter().filter(|solid| solid.2 & flags == 0 && sees(solid.0)).map(|solid| extent(solid.0, ahead));
        depths.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    };
    let whole @ [_, far] = span_without(0).unwrap_or([0.0, view.range]);
    view.span = span_without(ENDLESS).unwrap_or(whole).map(|depth| depth.max(0.0));
    if view.is_orthographic() {
        view.range = others.filter(|far| far.is_finite()).fold(far, f32::max).max(1e-12) * 1.01;
    }
}

impl Renderer {
    /// A renderer for targets of one format. One of floats gets linear light, and any other sRGB.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let (data, meshes, particles, layers, warned) = Default::default();
        Self {
            look: None,
            show: Show::Final,
            outline_all: false,
            dither: true,
            tone_mapping: true,
            shadow_size: 2048,
            lines: Vec::new(),
            show_cells: false,
            kit: Kit::new(device, queue),
            format,
            data,
            meshes,
            particles,
            layers,
            warned,
        }
    }

    /// Reads the texture files of an effect whose own file is in `folder`. Call it again after a reload.
    ///
    /// A group whose texture is not loaded is drawn with its built-in sprite.
    pub fn load_textures(&mut self, world: &World, effect: EffectId, folder: &Path) -> Vec<TextureWarning> {
        let read = |name: &str| {
            let folder = std::path::absolute(folder.join(".")).unwrap_or_default();
            let path = glimt_sim::effect::Renderer::texture_paths(&folder, name)
                .find(|path| path.is_file())
                .ok_or("the file is missing")?;
            std::fs::read(path).map_err(|error| error.to_string())
        };
        self.particles.pictures.load(&self.kit, world, effect, &read)
    }

    /// The same for every effect of a scene whose own file is in `folder`, unless its library has the textures. Each warning comes with its effect's file.
    pub fn load_scene_textures(&mut self, scene: &Scene, folder: &Path) -> Vec<(PathBuf, TextureWarning)> {
        let effects: BTreeMap<_, _> = scene
            .instances()
            .filter_map(|(_, file, instance)| Some((scene.world().effect_of(instance)?, file)))
            .collect();
        let load = |(effect, file): (_, &str)| {
            let (path, library) = (folder.join(file.replace('\\', "/")), scene.library());
            let warnings = match library.has_textures() {
                true => self.particles.pictures.load(&self.kit, scene.world(), effect, &|name| {
                    library.texture(file, name).map_err(|error| error.message)
                }),
                false => self.load_textures(scene.world(), effect, path.parent().unwrap_or(folder)),
            };
            warnings.into_iter().map(move |warning| (path.clone(), warning))
        };
        effects.into_iter().flat_map(load).collect()
    }

    /// The changes to a scene after which its textures must be loaded again.
    pub fn texture_changes() -> glimt_doc::Filter {
        let fields = ["renderer/texture", "renderer/atlas", "effect", "collider", "id"];
        fields.into_iter().fold(glimt_doc::Filter::all(), glimt_doc::Filter::field)
    }

    /// What the last picture took.
    pub fn stats(&self) -> Stats {
        self.kit.stats.get()
    }

    /// What the last picture had to leave out, unless that has been told before.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.kit.warnings.take().into_iter().filter(|warning| self.warned.insert(warning.clone())).collect()
    }

    /// Records the drawing of a whole picture. Submit it before drawing again.
    pub fn render<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target<'a>>,
        subject: &mut impl Drawable,
        camera: &Camera,
    ) -> Result<(), RenderError> {
        let (kit, mut target, eye): (_, Target, _) = (&self.kit, target.into(), camera.eye);
        let whole = [target.color.texture().width(), target.color.texture().height()];
        check_size(&kit.device, whole)?;
        kit.stats.take();
        kit.warnings.take();
        let is_split = self.show == Show::Panes && whole[0].min(whole[1]) > 1;
        target.depth.take_if(|_| is_split);
        let mut view = View::of(camera, if is_split { whole.map(|side| side.div_ceil(2)) } else { whole });

        let mut cells = Vec::new();
        subject.host_world().filter(|_| self.show_cells).into_iter().for_each(|world| world.cells(&mut cells));
        let lines: Vec<_> = self.lines.iter().copied().chain(lines::of_cells(&cells)).collect();
        let compute = subject.host_world().and_then(|world| glimt_gpu::Compute::of(world));
        self.data.leave_on_device(compute.is_some_and(|compute| *compute.device() == kit.device));
        let drawing = subject.draw(eye, view.ahead(), &mut self.data);
        let look = self.look.or(drawing.look).unwrap_or_default();
        let meshes = Meshes::new(kit, &mut self.meshes, (&drawing.meshes, self.data.solids()), (eye, &view))?;
        let particles = Particles::new(
            kit,
            (&mut self.particles, &mut self.meshes.geometries),
            (drawing.world, &self.data),
            (&lines, view.ahead()),
        )?;

        let solids: Vec<_> = meshes.bodies().chain(particles.bodies(true)).collect();
        let (ahead, hiding) = (view.ahead(), drawing.layers.iter().filter(|_| particles.has_blended()));
        let farthest = |drawn: &DrawnLayer| {
            let bounds = drawn.layer.bounds()?.map(|corner| corner.as_vec2().extend(0.0));
            Some(extent(transformed(bounds, &from_eye(drawn.transform, eye)), ahead)[1])
        };
        let others = hiding.filter_map(farthest).chain(target.depth.iter().flat_map(|host| host.range));
        fit_depths(&mut view, &solids, others);
        drawing
            .world
            .iter()
            .for_each(|world| drawing.layers.iter().for_each(|drawn| drawn.layer.build(world.threads())));
        let layers = Layers::new(kit, &mut self.layers, &drawing.layers, camera, &view);

        let (sees, bodies) = (view.culler(), || solids.iter().copied().chain(particles.bodies(false)));
        let has_shadows = self.shadow_size > 0 && matches!(self.show, Show::Final | Show::Shadow | Show::Panes);
        let size = self.shadow_size.clamp(256, kit.device.limits().max_texture_dimension_2d.min(8192)) & !7;
        let stage = Stage {
            view: &view,
            eye,
            casters: bodies().filter(|body| body.1 && has_shadows).map(|body| body.0).reduce(union),
            veils: particles.bodies(false).filter(|body| body.1).map(|body| body.0).collect(),
            receivers: bodies().filter(|body| body.2 & RECEIVES != 0 && sees(body.0)).map(|body| body.0).collect(),
            size,
        };
        let lighting =
            Lighting::new(kit, &look, (!solids.is_empty() || particles.has_lit()).then_some(&drawing.lights), &stage);
        let is_outlined = solids.iter().any(|solid| solid.2 & OUTLINED != 0);
        let outlines_all = self.outline_all || (is_split && !is_outlined);
        let frame = Frame {
            kit,
            view,
            look,
            format: self.format,
            dither: self.dither,
            tone_mapping: self.tone_mapping,
            host_depth: target.depth,
            has_solids: solids.iter().any(|solid| sees(solid.0)),
            has_outlines: look.outline.width > 0.0
                && solids.iter().any(|solid| (outlines_all || solid.2 & OUTLINED != 0) && sees(solid.0)),
            outlines_all,
            meshes,
            particles,
            layers,
        };

        let (shadows, [x, y]) = (Shadows::draw(encoder, &frame, &lighting, size), whole.map(|side| side / 2));
        let panes = [(Show::Depth, [0, 0]), (Show::Normals, [x, 0]), (Show::Flat, [0, y]), (Show::Final, [x, y])];
        let only = [(if self.show == Show::Panes { Show::Final } else { self.show }, [0, 0])];
        for &(show, corner) in if is_split { &panes[..] } else { &only } {
            let sheets = frame.draw(encoder, &shadows, show);
            post::finish(encoder, &frame, (&sheets, show == Show::Final), (&target, corner));
        }
        Ok(())
    }
}

pub(crate) fn check_size(device: &wgpu::Device, size: [u32; 2]) -> Result<(), RenderError> {
    let most = device.limits().max_texture_dimension_2d.min(8192);
    if size.iter().all(|side| (1..=most).contains(side)) { Ok(()) } else { Err(RenderError::Size(most)) }
}
