//! Draws shadow maps, and the veils that let smoke dim a light.

use wgpu::{BindingResource, TextureView};

use crate::frame::{Frame, Pass};
use crate::kit::{CLEAR, Kit, begin_pass, smooth_sampler};
use crate::lighting::{Lighting, Map};
use crate::pipelines::{DEPTH, Group, HDR, bits};

/// A veil has this many times fewer texels along a side than its map.
const COARSER: u32 = 4;

const SHADOWED: u32 = 0x10_0000;
const VEILED: u32 = 0x20_0000;

/// The lights on the device.
pub(crate) struct Shadows {
    /// Those that shaders need for them.
    pub features: u32,
    uniform: wgpu::Buffer,
    comparing: wgpu::Sampler,
    /// The maps, and the veils.
    textures: [TextureView; 2],
}

fn layer_of(array: &TextureView, layer: u32) -> TextureView {
    let dimension = Some(wgpu::TextureViewDimension::D2);
    array.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension,
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

fn keep_to(pass: &mut wgpu::RenderPass, map: &Map, size: u32) {
    let [x, y, side] = [map.corner[0], map.corner[1], map.side].map(|share| share * size as f32);
    pass.set_viewport(x, y, side, side, 0.0, 1.0);
}

impl Shadows {
    pub fn draw(encoder: &mut wgpu::CommandEncoder, frame: &Frame, lighting: &Lighting, size: u32) -> Self {
        let (kit, comparing) = (
            frame.kit,
            wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::GreaterEqual), ..smooth_sampler() },
        );
        let has_veils = lighting.maps().iter().any(Map::has_veil);
        let mut own = Self {
            features: bits([(SHADOWED, lighting.layers > 0), (VEILED, has_veils)]),
            uniform: kit.filled(std::slice::from_ref(&*lighting.uniform), wgpu::BufferUsages::UNIFORM),
            comparing: kit.device.create_sampler(&comparing),
            textures: [(0, DEPTH), (1, HDR)]
                .map(|(index, format)| kit.layered_target(("no shadows", index), ([1; 2], Some(1)), format, 1)),
        };
        let maps_of = |layer| lighting.maps().iter().filter(move |map| map.layer == layer);
        if lighting.layers > 0 {
            let (maps, bindings) = (
                kit.layered_target(("shadows", 0), ([size; 2], Some(lighting.layers)), DEPTH, 1),
                own.bindings(kit, None),
            );
            for layer in 0..lighting.layers {
                let pass = &mut begin_pass(encoder, None, Some((&layer_of(&maps, layer), wgpu::LoadOp::Clear(0.0))));
                for map in maps_of(layer) {
                    keep_to(pass, map, size);
                    frame.draw_solids(pass, (Pass::Shadow, &map.view), &bindings);
                }
            }
            own.textures[0] = maps;
        }
        if has_veils {
            let size = size / COARSER;
            let (veils, bindings) =
                (kit.layered_target(("veils", 0), ([size; 2], Some(lighting.layers)), HDR, 1), own.bindings(kit, None));
            for layer in 0..lighting.layers {
                let pass = &mut begin_pass(encoder, Some((&layer_of(&veils, layer), None, CLEAR)), None);
                for map in maps_of(layer).filter(|map| map.has_veil()) {
                    let view = map.view.resized(map.view.size().map(|side| side / COARSER));
                    keep_to(pass, map, size);
                    kit.look_from(pass, &view, &bindings);
                    frame.particles.draw_veil(kit, pass, &view);
                }
            }
            own.textures[1] = veils;
        }
        own
    }

    /// With the depths of what is solid, once those are known.
    pub fn bindings(&self, kit: &Kit, solid_depths: Option<&TextureView>) -> wgpu::BindGroup {
        let blank = kit.blank();
        let [maps, veils, depths] =
            [&self.textures[0], &self.textures[1], solid_depths.unwrap_or(&blank)].map(BindingResource::TextureView);
        let [comparing, smooth] = [&self.comparing, &kit.smooth].map(BindingResource::Sampler);
        kit.bind(Group::Lighting, [self.uniform.as_entire_binding(), maps, comparing, veils, smooth, depths])
    }
}
