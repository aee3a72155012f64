//! The depths of what is solid, and the host's.

use wgpu::{CompareFunction, LoadOp, TextureView};

use crate::HostDepth;
use crate::kit::{Inputs, Kit, begin_pass};
use crate::pipelines::{Output, Shader};
use crate::view::View;

/// How deep each sample of each pixel is.
pub(crate) fn resolve(
    encoder: &mut wgpu::CommandEncoder,
    kit: &Kit,
    view: &View,
    samples: &TextureView,
) -> TextureView {
    let depths = kit.target(("solid depths", 0), view.size(), wgpu::TextureFormat::Rgba32Float, 1);
    kit.fill(
        encoder,
        (Shader::Depth, "resolve"),
        (&depths, None),
        view,
        Inputs { depth: Some(samples), ..Inputs::default() },
    );
    depths
}

impl HostDepth<'_> {
    /// `HostDepth` in the shader.
    fn mapping(&self, view: &View) -> [f32; 2] {
        let [zero, one] = self.range.map(|distance| if view.is_orthographic() { distance } else { distance.recip() });
        [zero / (zero - one), (one - zero).recip()]
    }

    /// Starts a depth buffer of any size with its depths.
    pub(crate) fn take(&self, encoder: &mut wgpu::CommandEncoder, kit: &Kit, view: &View, samples: &TextureView) {
        let texture = self.view.texture();
        let depth = texture
            .create_view(&wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() });
        let entry = if texture.sample_count() > 1 { "take_sampled" } else { "take_single" };
        let inputs = Inputs { settings: &self.mapping(view), depth: Some(&depth), ..Inputs::default() };
        let pass = &mut begin_pass(encoder, None, Some((samples, LoadOp::Clear(0.0))));
        kit.cover(pass, (Shader::Depth, entry, 0), Output::depth(samples.texture().sample_count()), view, inputs);
    }

    /// Writes the depths of the pixels that `solids` covers.
    pub(crate) fn give(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        kit: &Kit,
        view: &View,
        [depths, solids]: [&TextureView; 2],
    ) {
        let (texture, is_reversed) = (self.view.texture(), self.range[0] > self.range[1]);
        let compare = if is_reversed { CompareFunction::Greater } else { CompareFunction::Less };
        let output =
            Output { color: None, depth: Some((texture.format(), compare, true)), samples: texture.sample_count() };
        let inputs =
            Inputs { settings: &self.mapping(view), colors: [None, Some(depths), Some(solids), None], depth: None };
        kit.cover(
            &mut begin_pass(encoder, None, Some((self.view, LoadOp::Load))),
            (Shader::Depth, "give", 0),
            output,
            view,
            inputs,
        );
    }
}
