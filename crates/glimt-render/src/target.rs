//! Where a picture goes.

/// The host's textures.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// All of it is drawn, with any number of samples. It has the renderer's format.
    pub color: &'a wgpu::TextureView,
    /// What becomes of its contents.
    pub background: Background,
    /// The host's depths, of the same size.
    pub depth: Option<HostDepth<'a>>,
}

impl<'a> From<&'a wgpu::TextureView> for Target<'a> {
    fn from(color: &'a wgpu::TextureView) -> Self {
        Self { color, background: Background::Premultiplied, depth: None }
    }
}

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// That of the look. Where it is transparent, colours are multiplied by their opacity.
    Premultiplied,
    /// The same with straight opacity, as in a PNG file.
    Straight,
    /// What the target has already.
    Kept,
}

/// A depth buffer that hides what is behind its contents, and gets the depths of whatever solid is drawn.
#[derive(Clone, Copy, Debug)]
pub struct HostDepth<'a> {
    /// Its texture must have the usages `RENDER_ATTACHMENT` and `TEXTURE_BINDING`.
    pub view: &'a wgpu::TextureView,
    /// The distances at which it holds 0 and 1: near and far, or far and near if it is reversed. With perspective, far may
    /// be infinite.
    pub range: [f32; 2],
}
