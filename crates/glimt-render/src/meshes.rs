//! Draws meshes, with one call for all the instances of each that a view sees.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DAffine3, DVec3, Mat3A, Mat4, Vec3A};
use glimt_scene::DrawnMesh;
use glimt_scene::format::Material;
use glimt_scene::model::{Alpha, Part, Surface};
use glimt_sim::{Appearance, DrawnSolid, SolidShape};
use wgpu::BufferUsages;

use crate::RenderError;
use crate::frame::Pass;
use crate::geometry::{Geometries, Geometry};
use crate::kit::Kit;
use crate::materials::Materials;
use crate::pipelines::{DEPTH, Group, HDR, OVER, Output, Shader, Spec, bits};
use crate::view::{Bounds, View, extent, transformed};

// Features and flags, as in the shaders.
const TEXTURED: u32 = 1;
const MASKED: u32 = 2;
pub(crate) const RECEIVES: u32 = 1;
pub(crate) const OUTLINED: u32 = 2;
pub(crate) const ENDLESS: u32 = 0x1000;
const UNLIT: u32 = 8;
const BLENDED: u32 = 16;
const BUMPY: u32 = 32;

/// `Instance` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Instance {
    rows: [f32; 12],
    color: [f32; 4],
    emission: [f32; 3],
    finish: [f32; 3],
    flags: u32,
    first_bone: u32,
}

fn rows(transform: Affine3A) -> [f32; 12] {
    *Mat4::from(transform).transpose().to_cols_array().first_chunk().expect("there are 16")
}

struct Item {
    instance: Instance,
    geometry: Arc<Geometry>,
    /// If it has textures.
    surface: Option<Arc<Surface>>,
    bounds: Bounds,
    casts: bool,
    is_skinned: bool,
    /// The side of its triangles that is not seen. It still casts shadows.
    cull: Option<wgpu::Face>,
}

impl Item {
    fn new(geometry: Arc<Geometry>, transform: Affine3A, surface: &Surface, appearance: Appearance) -> Self {
        let cutoff = match surface.alpha {
            Alpha::Opaque => 0.0,
            Alpha::Mask(cutoff) => cutoff,
            // For shadows and outlines.
            Alpha::Blend => 0.5,
        };
        let flags = bits([
            (RECEIVES, appearance.receives_shadows),
            (OUTLINED, appearance.outline),
            (UNLIT, surface.is_unlit),
            (BLENDED, surface.alpha == Alpha::Blend),
            (BUMPY, surface.textures[2].is_some()),
        ]);
        let (&Surface { color, emission, metallic, roughness, .. }, bounds) =
            (surface, transformed(geometry.bounds, &transform));
        let instance = Instance {
            rows: rows(transform),
            color,
            emission,
            finish: [metallic, roughness, cutoff],
            flags,
            first_bone: 0,
        };
        Self {
            instance,
            geometry,
            surface: None,
            bounds,
            casts: appearance.casts_shadows,
            is_skinned: false,
            cull: None,
        }
    }

    fn is_blended(&self) -> bool {
        self.instance.flags & BLENDED != 0
    }

    /// Those with the same can be drawn together.
    fn kind(&self) -> ([bool; 3], Option<wgpu::Face>, usize, Option<usize>) {
        let pipeline = [self.is_blended(), self.instance.finish[2] > 0.0, self.is_skinned];
        (
            pipeline,
            self.cull,
            Arc::as_ptr(&self.geometry).addr(),
            self.surface.as_ref().map(|surface| Arc::as_ptr(surface).addr()),
        )
    }
}

/// What is kept from picture to picture.
#[derive(Debug, Default)]
pub(crate) struct MeshStore {
    pub geometries: Geometries,
    materials: Materials,
}

/// The meshes of one picture.
#[derive(Default)]
pub(crate) struct Meshes {
    items: Vec<Item>,
    bones: Vec<[f32; 12]>,
    /// The items of each kind, and their textures.
    kinds: Vec<(Range<usize>, wgpu::BindGroup)>,
    bindings: Option<wgpu::BindGroup>,
}

pub(crate) fn from_eye(transform: DAffine3, eye: DVec3) -> Affine3A {
    Affine3A::from_mat3_translation(transform.matrix3.as_mat3(), (transform.translation - eye).as_vec3())
}

impl Meshes {
    pub fn new(
        kit: &Kit,
        store: &mut MeshStore,
        (meshes, solids): (&[DrawnMesh], &[DrawnSolid]),
        (eye, view): (DVec3, &View),
    ) -> Result<Self, RenderError> {
        store.geometries.next_picture();
        store.materials.next_picture();
        let (mut own, mut plain) = (Self::default(), (Material::default(), Surface::from(Material::default())));
        for DrawnSolid { shape, transform, color: [r, g, b], is_container, appearance } in solids {
            let item = own.add_shape(
                store.geometries.of_shape(kit, shape)?,
                (shape, *transform),
                (&plain.1, *appearance),
                view,
            );
            (item.instance.color, item.cull, item.casts) =
                ([*r, *g, *b, 1.0], is_container.then_some(wgpu::Face::Front), item.casts && !is_container);
        }
        for mesh in meshes {
            if plain.0 != mesh.material {
                plain = (mesh.material, mesh.material.into());
            }
            let transform = from_eye(mesh.transform, eye);
            let Some((model, pose)) = mesh.model else {
                own.add_shape(
                    store.geometries.of_shape(kit, mesh.shape)?,
                    (mesh.shape, transform),
                    (&plain.1, mesh.appearance),
                    view,
                );
                continue;
            };
            for part in model.parts() {
                let surface = part.surface.as_ref().filter(|_| !mesh.replaces_materials);
                let (geometry, look) =
                    (store.geometries.of_part(kit, &part.triangles)?, surface.map_or(&plain.1, Arc::as_ref));
                let item = own.add_part(geometry, (part, pose, transform), (look, mesh.appearance));
                item.surface = surface.filter(|surface| surface.textures.iter().any(Option::is_some)).cloned();
            }
        }
        own.items.retain(|item| {
            item.bounds.iter().all(|corner| corner.is_finite()) && !(item.is_blended() && item.instance.color[3] <= 0.0)
        });
        kit.check(own.items.len() * size_of::<Instance>(), (own.items.len(), "instances of meshes"))?;
        kit.check(size_of_val(&own.bones[..]), (own.bones.len(), "bones"))?;

        // Planes come after the rest, which then hides much of them. What is blended comes last, from the back.
        let nearness = |item: &Item| match item.instance.flags {
            flags if flags & BLENDED != 0 => -extent(item.bounds, view.ahead()).iter().sum::<f32>(),
            flags if flags & ENDLESS != 0 => f32::MIN / 2.0,
            _ => f32::MIN,
        };
        let first_seen = &mut rustc_hash::FxHashMap::default();
        own.items.sort_by_cached_key(|item| {
            let (count, bits) = (first_seen.len(), nearness(item).to_bits() as i32);
            (bits ^ ((bits >> 31) & i32::MAX), *first_seen.entry(item.kind()).or_insert(count))
        });
        for run in own.items.chunk_by(|a, b| a.kind() == b.kind()) {
            let start = own.kinds.last().map_or(0, |kind| kind.0.end);
            own.kinds.push((start..start + run.len(), store.materials.bindings(kit, run[0].surface.as_ref())));
        }
        own.bindings = (!own.items.is_empty())
            .then(|| kit.bind(Group::Words, [kit.filled(&own.bones, BufferUsages::STORAGE).as_entire_binding()]));
        Ok(own)
    }

    fn add_shape(
        &mut self,
        geometry: Arc<Geometry>,
        (shape, mut transform): (&SolidShape, Affine3A),
        (surface, appearance): (&Surface, Appearance),
        view: &View,
    ) -> &mut Item {
        let is_endless = *shape == SolidShape::Plane;
        if is_endless {
            let normal = transform.z_axis.cross(transform.x_axis).normalize_or(Vec3A::Y);
            let (x, z) = normal.any_orthonormal_pair();
            transform.matrix3 = Mat3A::from_cols(z, normal, x) * view.horizon;
            transform.translation = normal * normal.dot(transform.translation);
        }
        let mut item = Item::new(geometry, transform, surface, appearance);
        (item.instance.flags, item.casts) =
            (item.instance.flags | bits([(ENDLESS, is_endless)]), item.casts && !is_endless);
        self.items.push(item);
        self.items.last_mut().expect("there is one")
    }

    fn add_part(
        &mut self,
        geometry: Arc<Geometry>,
        (part, pose, transform): (&Part, &[Affine3A], Affine3A),
        (surface, appearance): (&Surface, Appearance),
    ) -> &mut Item {
        let is_skinned = part.skin.is_some() && geometry.has_weights();
        let placed =
            if is_skinned { transform } else { part.bones(pose).take(1).fold(transform, |outer, bone| outer * bone) };
        let mut item = Item::new(geometry, placed, surface, appearance);
        let back = if placed.matrix3.determinant() < 0.0 { wgpu::Face::Front } else { wgpu::Face::Back };
        item.cull = (!surface.is_two_sided).then_some(back);
        if is_skinned {
            (item.is_skinned, item.bounds, item.instance.first_bone) =
                (true, transformed(part.bounds(pose), &transform), self.bones.len() as u32);
            self.bones.extend(part.bones(pose).map(rows));
        }
        self.items.push(item);
        self.items.last_mut().expect("there is one")
    }

    /// The box of each, whether it casts shadows, and its flags.
    pub fn bodies(&self) -> impl Iterator<Item = (Bounds, bool, u32)> {
        self.items.iter().map(|item| (item.bounds, item.casts, item.instance.flags))
    }

    /// Draws those that are blended, or the others.
    pub fn draw(&self, kit: &Kit, pass: &mut wgpu::RenderPass, (kind, view): (Pass, &View), blended: bool) {
        let (sees, mut instances) = (view.culler(), Vec::new());
        let mut seen = |items: &[Item]| {
            let start = instances.len() as u32;
            let wanted = items.iter().filter(|item| (item.casts || kind != Pass::Shadow) && sees(item.bounds));
            instances.extend(wanted.map(|item| item.instance));
            start..instances.len() as u32
        };
        let kinds = self.kinds.iter().map(|(items, textures)| (&self.items[items.clone()], textures));
        let runs = kinds
            .filter(|(items, _)| items[0].is_blended() == blended)
            .map(|(items, textures)| (&items[0], textures, seen(items)));
        let runs: Vec<_> = runs.filter(|run| !run.2.is_empty()).collect();
        if runs.is_empty() {
            return;
        }
        pass.set_vertex_buffer(1, kit.filled(&instances, BufferUsages::VERTEX).slice(..));
        pass.set_bind_group(2, self.bindings.as_ref(), &[]);
        for (item, textures, instances) in runs {
            let blends = blended && matches!(kind, Pass::Color(..));
            let is_masked = item.instance.finish[2] > 0.0 && !blends;
            let is_textured = item.surface.is_some() && (is_masked || matches!(kind, Pass::Color(..)));
            let entries = [
                if item.is_skinned { "skinned" } else { "rigid" },
                kind.choose(["shade", "normals", if is_masked { "holes" } else { "" }]),
            ];
            let over = Output {
                color: Some((HDR, OVER)),
                depth: Some((DEPTH, wgpu::CompareFunction::GreaterEqual, false)),
                ..kind.output()
            };
            let features = kind.features() | bits([(TEXTURED, is_textured), (MASKED, is_masked)]);
            let spec = Spec::new(Shader::Meshes, entries, features, if blends { over } else { kind.output() });
            kit.set_pipeline(pass, Spec { cull: item.cull.filter(|_| kind != Pass::Shadow), ..spec });
            pass.set_bind_group(3, textures, &[]);
            item.geometry.draw(kit, pass, instances);
        }
    }
}
