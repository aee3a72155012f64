//! Materials, as glTF has them.

use std::sync::Arc;

use crate::format::Material;

/// A picture, as the bytes of its file.
#[derive(Debug)]
pub struct Image {
    /// What a warning calls it.
    pub name: String,
    /// PNG, JPEG or TGA.
    pub bytes: Vec<u8>,
}

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Itself again.
    #[default]
    Repeat,
    /// Itself, mirrored each time.
    Mirror,
    /// Its edge.
    Clamp,
}

/// A picture, and how it is sampled.
#[derive(Clone, Debug)]
pub struct Texture {
    /// The picture.
    pub image: Arc<Image>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Its texels stay square when they are enlarged.
    pub is_blocky: bool,
}

/// What the opacity of a surface does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface has holes where it is below this.
    Mask(f32),
    /// What is behind shows through.
    Blend,
}

/// What triangles look like. Colours are linear.
#[derive(Clone, Debug)]
pub struct Surface {
    /// With straight opacity.
    pub color: [f32; 4],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The light that it gives.
    pub emission: [f32; 3],
    /// What the opacity does.
    pub alpha: Alpha,
    /// Its colour is shown without any light.
    pub is_unlit: bool,
    /// The backs of its triangles are drawn too.
    pub is_two_sided: bool,
    /// Those of the colour, of roughness and metal in green and blue, of the normal, of the emission, and of the share
    /// of the sky's light in red. All but the normal's multiply the numbers above.
    pub textures: [Option<Texture>; 5],
}

impl From<Material> for Surface {
    fn from(Material { color, metallic, roughness, glow }: Material) -> Self {
        let color @ [r, g, b, opacity] = color.to_linear();
        let (emission, alpha) =
            ([r, g, b].map(|channel| channel * glow), if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque });
        Self {
            color,
            metallic,
            roughness,
            emission,
            alpha,
            is_unlit: false,
            is_two_sided: true,
            textures: Default::default(),
        }
    }
}
