//! Draws particles, pulling their columns from one buffer in the vertex shader.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use glimt_gpu::{Compute, DeviceSprites};
use glimt_sim::effect::{Blend, Form, Renderer};
use glimt_sim::{Appearance, DrawData, DrawLayer, EffectId, SolidShape, World};
use wgpu::{BindingResource, BufferUsages};

use crate::batch::{BUTT, Batch, feature};
use crate::frame::Pass;
use crate::geometry::{Geometries, Geometry};
use crate::kit::{Kit, STRIDE, one_of};
use crate::pipelines::{Group, HDR, OVER, Output, PICTURES, Shader, Spec, bits};
use crate::sprite_pictures::Pictures;
use crate::view::{Bounds, View};
use crate::{Line, RenderError, lines};

/// What is kept from picture to picture.
#[derive(Debug, Default)]
pub(crate) struct ParticleStore {
    pub pictures: Pictures,
    words: Option<wgpu::Buffer>,
    /// The same where a device makes them.
    made: Option<wgpu::Buffer>,
    /// A batch and a quad for each that is sorted.
    order: Vec<[u32; 2]>,
}

#[derive(Clone)]
enum Body {
    Blended,
    Balls,
    Meshes(Arc<Geometry>),
}

/// What the host knows of a batch.
struct Member {
    body: Body,
    casts: bool,
    /// Only where shadows or depth need them.
    bounds: Option<Bounds>,
}

/// One draw of blended particles.
struct Run {
    batch: usize,
    /// Of the order if it is sorted, and otherwise of the batch.
    quads: Range<usize>,
    features: u32,
    pictures: wgpu::BindGroup,
}

/// The particles of one picture.
#[derive(Default)]
pub(crate) struct Particles {
    batches: Vec<Batch>,
    members: Vec<Member>,
    pictures: Vec<wgpu::TextureView>,
    runs: Vec<Run>,
    bindings: Option<wgpu::BindGroup>,
    /// The words, if a device has made and counted the sprites.
    made: Option<wgpu::Buffer>,
}

impl Particles {
    pub fn new(
        kit: &Kit,
        (store, geometries): (&mut ParticleStore, &mut Geometries),
        (world, data): (Option<&World>, &DrawData),
        (lines, forward): (&[Line], Vec3),
    ) -> Result<Self, RenderError> {
        let (mut own, eye, mut columns) = (Self::default(), data.origin(), Vec::new());
        for sprites in data.groups() {
            let effect =
                world.and_then(|world| world.effect(sprites.effect())).expect("draw data is of a world's effects");
            let look = &effect.groups[sprites.group()].renderer;
            let body = match look.form {
                Form::Sphere => Body::Balls,
                Form::Mesh => {
                    let mesh = look.mesh.as_ref().and_then(|name| effect.assets.mesh(name));
                    Body::Meshes(geometries.of_shape(kit, &mesh.cloned().map_or(SolidShape::Box, SolidShape::Mesh))?)
                }
                _ => Body::Blended,
            };
            let casts = look.is_caster() && sprites.appearance().casts_shadows;
            let bounds = look.needs_bounds().then(|| sprites.bounds(effect)).flatten();
            let batch = Batch::new(look, sprites.appearance(), sprites.quads_each(look.form), eye);
            let count = sprites.len().max(sprites.resident().len());
            own.add(kit, store, (sprites.effect(), look), (batch, count), Member { body, casts, bounds });
            columns.push(sprites.words());
        }
        let of_lines = own.add_lines(kit, store, lines, eye);
        columns.push(&of_lines);

        let count = own.batches.iter().map(|batch| batch.count as usize).sum();
        if count == 0 {
            return Ok(Self::default());
        }
        own.add_unsorted(kit, data.groups().len()..own.batches.len());
        let is_resident = data.groups().iter().any(|sprites| !sprites.resident().is_empty());
        let words = match world.and_then(|world| Some((Compute::of(world)?, world))).filter(|_| is_resident) {
            Some((compute, world)) => {
                let indices =
                    |member: &Member| if let Body::Meshes(geometry) = &member.body { geometry.count } else { 0 };
                let indices: Vec<_> = own.members.iter().map(indices).collect();
                let made = compute.draw((world, data), (forward, &indices), (&mut store.made, of_lines.len()));
                let made = made.map_err(|error| RenderError::TooLarge(error.message))?;
                kit.queue.write_buffer(&made.words, 0, bytemuck::cast_slice(&of_lines));
                own.take_made(kit, data, made)
            }
            None => own.upload(kit, store, (data, &columns), count)?,
        };
        let (each, all) = (kit.uniforms(&own.batches), kit.filled(&own.batches, BufferUsages::STORAGE));
        own.bindings = Some(
            kit.bind(Group::Sprites, [one_of::<Batch>(&each), all.as_entire_binding(), words.as_entire_binding()]),
        );
        Ok(own)
    }

    fn upload(
        &mut self,
        kit: &Kit,
        store: &mut ParticleStore,
        (data, columns): (&DrawData, &[&[u32]]),
        count: usize,
    ) -> Result<wgpu::Buffer, RenderError> {
        let sorted = data.layers().filter(|layer| layer.is_sorted).flat_map(|layer| &self.batches[layer.groups]);
        let bytes = 8 * sorted.map(Batch::all_quads).sum::<usize>()
            + columns.iter().map(|words| size_of_val(*words)).sum::<usize>();
        kit.check(bytes, (count, "particles"))?;
        store.order.clear();
        data.layers().for_each(|layer| self.add_layer(kit, layer, &mut store.order));
        let (words, mut end) = (kit.grown(&mut store.words, bytes, BufferUsages::STORAGE), 2 * store.order.len());
        kit.queue.write_buffer(&words, 0, bytemuck::cast_slice(&store.order));
        for (batch, columns) in self.batches.iter_mut().zip(columns) {
            kit.queue.write_buffer(&words, 4 * end as u64, bytemuck::cast_slice(columns));
            (batch.first, end) = (end as u32, end + columns.len());
        }
        Ok(words)
    }

    /// The count of such a batch is then the most that it could have.
    fn take_made(&mut self, kit: &Kit, data: &DrawData, made: DeviceSprites) -> wgpu::Buffer {
        for (batch, place) in self.batches.iter_mut().zip(&made.batches) {
            (batch.first, batch.count, batch.heads[0]) = (place.first, place.stride, place.head);
        }
        let words = self.made.insert(made.words).clone();
        for (layer, head) in data.layers().zip(made.layers) {
            let Some(head) = head else {
                self.add_unsorted(kit, layer.groups);
                continue;
            };
            let mut sets: Vec<_> = layer.groups.clone().filter(|&batch| self.batches[batch].count > 0).collect();
            sets.iter().for_each(|&batch| self.batches[batch].heads[1] = head);
            sets.sort_by_key(|&batch| self.batches[batch].picture);
            sets.dedup_by_key(|batch| self.batches[*batch].picture as usize / PICTURES);
            if sets.len() > 1 {
                kit.warn(format!(
                    "particles on a GPU are only sorted together with those of up to {PICTURES} textures"
                ));
            }
            let features = self.sorted_features(layer.groups) | feature::INDIRECT;
            for batch in sets {
                let picture = self.batches[batch].picture as usize;
                let pictures = self.pictures_from(
                    kit,
                    picture - if features & feature::PICTURES == 0 { 0 } else { picture % PICTURES },
                );
                self.runs.push(Run { batch, quads: 0..0, features, pictures });
            }
        }
        words
    }

    fn sorted_features(&self, batches: Range<usize>) -> u32 {
        let used = self.batches[batches].iter().filter(|batch| batch.count > 0);
        let has_pictures = used.clone().zip(used.clone().skip(1)).any(|(a, b)| a.picture != b.picture);
        let own = bits([
            (feature::SORTED, true),
            (feature::MIXED, used.clone().count() > 1),
            (feature::PICTURES, has_pictures),
        ]);
        used.fold(own, |all, batch| all | batch.features())
    }

    fn add(
        &mut self,
        kit: &Kit,
        store: &mut ParticleStore,
        (effect, look): (EffectId, &Renderer),
        (mut batch, count): (Batch, usize),
        member: Member,
    ) {
        batch.count = count as u32;
        if count > 0 && !look.form.is_solid() {
            let picture = store.pictures.get(kit, effect, look);
            let known = self.pictures.iter().position(|known| *known == picture.view);
            (batch.picture, batch.atlas) = (known.unwrap_or(self.pictures.len()) as u32, picture.atlas);
            self.pictures.extend(known.is_none().then_some(picture.view));
        }
        self.batches.push(batch);
        self.members.push(member);
    }

    /// Returns their columns.
    fn add_lines(&mut self, kit: &Kit, store: &mut ParticleStore, lines: &[Line], eye: DVec3) -> Vec<u32> {
        let look =
            Renderer { form: Form::Line, blend: Blend::Alpha, pixels: Some(1.0), stretch: -1.0, ..Renderer::default() };
        let mut batch = Batch::new(&look, Appearance::default(), 1, eye);
        batch.flags |= BUTT;
        self.add(
            kit,
            store,
            (EffectId::default(), &look),
            (batch, lines.len()),
            Member { body: Body::Blended, casts: false, bounds: None },
        );
        lines::columns(lines, eye)
    }

    /// Binds the pictures from one on.
    fn pictures_from(&self, kit: &Kit, first: usize) -> wgpu::BindGroup {
        let pictures = self.pictures[first..].iter().cycle().take(PICTURES).map(BindingResource::TextureView);
        kit.bind(Group::Pictures, [BindingResource::Sampler(&kit.smooth)].into_iter().chain(pictures))
    }

    fn whole(&self, kit: &Kit, batch: usize) -> Run {
        let own = &self.batches[batch];
        Run {
            batch,
            quads: 0..own.all_quads(),
            features: own.features() | bits([(feature::INDIRECT, self.made.is_some())]),
            pictures: self.pictures_from(kit, own.picture as usize),
        }
    }

    fn add_unsorted(&mut self, kit: &Kit, batches: Range<usize>) {
        let runs: Vec<_> =
            batches.filter(|&batch| self.batches[batch].count > 0).map(|batch| self.whole(kit, batch)).collect();
        self.runs.extend(runs);
    }

    fn add_layer(&mut self, kit: &Kit, layer: DrawLayer, order: &mut Vec<[u32; 2]>) {
        let Some(&[first, _]) = layer.order.first() else { return self.add_unsorted(kit, layer.groups) };
        let (batches, features) = (&self.batches, self.sorted_features(layer.groups));
        let (picture, has_pictures) = (batches[first as usize].picture, features & feature::PICTURES != 0);
        let first_picture = |&[batch, _]: &[u32; 2]| batches[batch as usize].picture as usize / PICTURES * PICTURES;
        let mut bound = rustc_hash::FxHashMap::default();
        for run in layer.order.chunk_by(|a, b| first_picture(a) == first_picture(b)) {
            let (start, from) = (order.len(), if has_pictures { first_picture(&run[0]) } else { picture as usize });
            for &[batch, sprite] in run {
                let quads = batches[batch as usize].quads;
                order.extend((sprite * quads..(sprite + 1) * quads).rev().map(|quad| [batch, quad]));
            }
            let pictures = bound.entry(from).or_insert_with(|| self.pictures_from(kit, from)).clone();
            self.runs.push(Run { batch: first as usize, quads: start..order.len(), features, pictures });
        }
    }

    pub fn has_blended(&self) -> bool {
        !self.runs.is_empty()
    }

    pub fn has_lit(&self) -> bool {
        self.batches.iter().any(|batch| batch.count > 0 && batch.is_lit())
    }

    /// For each that is solid, or else blended, and has a box: that, whether it casts shadows, and its flags.
    pub fn bodies(&self, is_solid: bool) -> impl Iterator<Item = (Bounds, bool, u32)> {
        let own = self
            .members
            .iter()
            .zip(&self.batches)
            .filter(move |(member, _)| matches!(member.body, Body::Blended) != is_solid);
        own.filter_map(|(member, batch)| Some((member.bounds?, member.casts, batch.flags)))
    }

    fn bind_batch(&self, pass: &mut wgpu::RenderPass, batch: usize) {
        pass.set_bind_group(2, self.bindings.as_ref(), &[(batch * STRIDE) as u32]);
    }

    /// Those with a box that a view sees.
    fn seen(&self, view: &View, must_cast: bool) -> impl Iterator<Item = (usize, &Member)> {
        let sees = view.culler();
        self.members
            .iter()
            .enumerate()
            .filter(move |(_, member)| (member.casts || !must_cast) && member.bounds.is_some_and(&sees))
    }

    pub fn draw_solid(&self, kit: &Kit, pass: &mut wgpu::RenderPass, (kind, view): (Pass, &View)) {
        for (batch, member) in self.seen(view, kind == Pass::Shadow) {
            let entries = match member.body {
                Body::Blended => continue,
                Body::Balls => ["ball", kind.choose(["shade_ball", "ball_normals", "ball_depth"])],
                Body::Meshes(_) => ["mesh", kind.choose(["shade_mesh", "mesh_normals", ""])],
            };
            kit.set_pipeline(pass, Spec::new(Shader::Bodies, entries, kind.features(), kind.output()));
            self.bind_batch(pass, batch);
            let Batch { count, heads: [head, _], .. } = self.batches[batch];
            match (&member.body, &self.made) {
                (Body::Meshes(geometry), None) => geometry.draw(kit, pass, 0..count),
                (Body::Meshes(geometry), Some(words)) => {
                    geometry.bind(pass);
                    kit.draw_counted(pass, (words, head));
                }
                (_, None) => kit.draw_quads(pass, 0..count as usize),
                (_, Some(words)) => kit.draw_counted_quads(pass, (words, head)),
            }
        }
    }

    fn draw_run(&self, kit: &Kit, pass: &mut wgpu::RenderPass, run: &Run, spec: Spec) {
        kit.set_pipeline(pass, spec);
        self.bind_batch(pass, run.batch);
        pass.set_bind_group(3, &run.pictures, &[]);
        let head = self.batches[run.batch].heads[usize::from(run.features & feature::SORTED != 0)];
        match self.made.as_ref().filter(|_| run.features & feature::INDIRECT != 0) {
            Some(words) => kit.draw_counted_quads(pass, (words, head)),
            None => kit.draw_quads(pass, run.quads.clone()),
        }
    }

    /// With `can_hide`, something solid may be in front of them.
    pub fn draw_blended(&self, kit: &Kit, pass: &mut wgpu::RenderPass, can_hide: bool, lighting: u32) {
        for run in &self.runs {
            let features =
                run.features | bits([(feature::HIDDEN, can_hide), (lighting, run.features & feature::ANY_LIT != 0)]);
            let is_plain = features
                & (feature::STROKES | feature::ANY_LIT | feature::HIDDEN | feature::FLIPBOOKS | feature::PICTURES)
                == 0;
            let entries = if is_plain { ["plain_vertex", "shade_plain"] } else { ["vertex", "shade"] };
            self.draw_run(kit, pass, run, Spec::new(Shader::Particles, entries, features, Output::color(HDR, OVER)));
        }
    }

    /// Adds those that are blended and cast shadows to a light's veil.
    pub fn draw_veil(&self, kit: &Kit, pass: &mut wgpu::RenderPass, view: &View) {
        for (batch, _) in self.seen(view, true).filter(|(_, member)| matches!(member.body, Body::Blended)) {
            let run = self.whole(kit, batch);
            // It writes no opacity, and so adds.
            self.draw_run(
                kit,
                pass,
                &run,
                Spec::new(Shader::Particles, ["vertex", "veil"], run.features, Output::color(HDR, OVER)),
            );
        }
    }
}
