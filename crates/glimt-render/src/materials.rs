//! The textures of models on the device.

use std::convert::Infallible;
use std::io::Cursor;
use std::sync::Arc;

use glimt_scene::model::{Image, Surface, Texture, Wrap};
use image::RgbaImage;
use wgpu::BindingResource;

use crate::kit::{Cache, Kit, smooth_sampler};
use crate::pipelines::Group;
use crate::textures;

/// For each texture of a surface: whether it holds colours, and what changes nothing in its place.
const SLOTS: [(bool, [u8; 4]); 5] =
    [(true, [255; 4]), (false, [255; 4]), (false, [128, 128, 255, 255]), (true, [255; 4]), (false, [255; 4])];

/// Each entry holds on to its source, so that nothing else gets that address.
#[derive(Debug, Default)]
pub(crate) struct Materials {
    surfaces: Cache<usize, (wgpu::BindGroup, Option<Arc<Surface>>)>,
    images: Cache<(usize, bool), (Option<wgpu::TextureView>, Arc<Image>)>,
}

fn sampler(kit: &Kit, texture: &Texture) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let (mag_filter, anisotropy_clamp) =
        if texture.is_blocky { (wgpu::FilterMode::Nearest, 1) } else { (wgpu::FilterMode::Linear, 8) };
    kit.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        anisotropy_clamp,
        ..smooth_sampler()
    })
}

fn upload(kit: &Kit, image: &Image, is_color: bool) -> Option<wgpu::TextureView> {
    let warn =
        |error: &_| kit.warn(format!("cannot use the texture {:.200?} ({error}), so it is left out", image.name));
    let pixels = textures::decode(kit, Cursor::new(&image.bytes)).inspect_err(warn).ok()?;
    let levels = pixels.width().max(pixels.height()).checked_ilog2()? + 1;
    Some(textures::upload(kit, pixels, levels, is_color))
}

impl Materials {
    pub fn next_picture(&mut self) {
        self.surfaces.next_picture();
        self.images.next_picture();
    }

    /// The textures of a surface, or with none, ones that change nothing.
    pub fn bindings(&mut self, kit: &Kit, surface: Option<&Arc<Surface>>) -> wgpu::BindGroup {
        let mut slot = |index: usize| {
            let (is_color, neutral) = SLOTS[index];
            let own = surface.and_then(|surface| surface.textures[index].as_ref()).and_then(
                |texture @ Texture { image, .. }| {
                    let Ok((view, _)) = self.images.get::<Infallible>((Arc::as_ptr(image).addr(), is_color), || {
                        Ok((upload(kit, image, is_color), image.clone()))
                    });
                    Some((view.clone()?, sampler(kit, texture)))
                },
            );
            own.unwrap_or_else(|| {
                (textures::upload(kit, RgbaImage::from_pixel(1, 1, neutral.into()), 1, is_color), kit.smooth.clone())
            })
        };
        let Ok((bindings, _)) =
            self.surfaces.get::<Infallible>(surface.map_or(0, |surface| Arc::as_ptr(surface).addr()), || {
                let slots: [_; SLOTS.len()] = std::array::from_fn(&mut slot);
                let resources = slots.iter().flat_map(|(view, sampler)| {
                    [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
                });
                Ok((kit.bind(Group::Material, resources), surface.cloned()))
            });
        bindings.clone()
    }
}
