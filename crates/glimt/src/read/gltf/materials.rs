//! The materials of glTF.

use std::sync::Arc;

use glam::Affine2;
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, WrappingMode};
use gltf::{Document, Material};

use super::{Buffers, fetch};
use crate::model::{Alpha, Image, Surface, Texture, Wrap};
use crate::read::Reading;

/// Those that are drawn, or that change nothing in a picture.
const KNOWN_EXTENSIONS: [&str; 3] = ["KHR_materials_emissive_strength", "KHR_materials_unlit", "KHR_texture_transform"];

/// A texture, and the set of coordinates and the transform that place it.
type Slot<'a> = Option<(gltf::Texture<'a>, (u32, Affine2))>;

/// In the order of a surface's.
fn slots<'a>(material: &Material<'a>) -> [Slot<'a>; 5] {
    let placed = |info: gltf::texture::Info<'a>| {
        let own = info.texture_transform().map(|own| {
            let transform =
                Affine2::from_scale_angle_translation(own.scale().into(), -own.rotation(), own.offset().into());
            (own.tex_coord().unwrap_or(info.tex_coord()), transform)
        });
        (info.texture(), own.unwrap_or((info.tex_coord(), Affine2::IDENTITY)))
    };
    let metal = material.pbr_metallic_roughness();
    [
        metal.base_color_texture().map(placed),
        metal.metallic_roughness_texture().map(placed),
        material.normal_texture().map(|info| (info.texture(), (info.tex_coord(), Affine2::IDENTITY))),
        material.emissive_texture().map(placed),
        material.occlusion_texture().map(|info| (info.texture(), (info.tex_coord(), Affine2::IDENTITY))),
    ]
}

/// How all its textures are placed, which is as the first is.
pub(super) fn mapping(material: &Material) -> Option<(u32, Affine2)> {
    slots(material).into_iter().flatten().next().map(|slot| slot.1)
}

fn image(document: &Document, index: usize, buffers: &Buffers, reading: &mut Reading) -> Option<Arc<Image>> {
    let own = &document.as_json().images[index];
    let name = own
        .uri
        .clone()
        .filter(|uri| !uri.starts_with("data:"))
        .or_else(|| own.name.clone())
        .unwrap_or_else(|| format!("image {index}"));
    let bytes = match (&own.uri, own.buffer_view.and_then(|view| document.views().nth(view.value()))) {
        (Some(uri), _) => fetch(uri, reading).map_err(|error| reading.warn(error)).ok()?,
        (None, view) => {
            let found =
                view.and_then(|view| buffers.getter()(view.buffer())?.get(view.offset()..)?.get(..view.length()));
            let bytes = found.unwrap_or_default();
            reading.spend(bytes.len()).map_err(|error| reading.warn(error)).ok().map(|()| bytes.to_vec())?
        }
    };
    Some(Arc::new(Image { name, bytes }))
}

pub(super) fn read(document: &Document, buffers: &Buffers, reading: &mut Reading) -> Vec<Arc<Surface>> {
    for name in document.extensions_used().filter(|name| !KNOWN_EXTENSIONS.contains(name)) {
        reading.leave_out(&format!("the effects of the extension {name:.80?}"));
    }
    let images: Vec<_> = (0..document.images().len()).map(|index| image(document, index, buffers, reading)).collect();
    let surface = |material: Material| {
        let (metal, set) = (material.pbr_metallic_roughness(), mapping(&material).map(|mapping| mapping.0));
        let texture = |slot: Slot| {
            let (texture, (own_set, _)) = slot?;
            if Some(own_set) != set {
                reading.leave_out("textures with a second set of coordinates");
                return None;
            }
            let sampler = texture.sampler();
            let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
                WrappingMode::Repeat => Wrap::Repeat,
                WrappingMode::MirroredRepeat => Wrap::Mirror,
                WrappingMode::ClampToEdge => Wrap::Clamp,
            });
            Some(Texture {
                image: images[texture.source()?.index()].clone()?,
                wrap,
                is_blocky: sampler.mag_filter() == Some(MagFilter::Nearest),
            })
        };
        Arc::new(Surface {
            color: metal.base_color_factor(),
            metallic: metal.metallic_factor(),
            roughness: metal.roughness_factor(),
            emission: material.emissive_factor().map(|channel| channel * material.emissive_strength().unwrap_or(1.0)),
            alpha: match material.alpha_mode() {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask(material.alpha_cutoff().unwrap_or(0.5)),
                AlphaMode::Blend => Alpha::Blend,
            },
            is_unlit: material.unlit(),
            is_two_sided: material.double_sided(),
            textures: slots(&material).map(texture),
        })
    };
    document.materials().map(surface).collect()
}
