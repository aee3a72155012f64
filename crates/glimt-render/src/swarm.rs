//! Draws swarms of short segments without triangles. See the shader.

use std::ops::Range;

use glimt_vector::block::{Block, style};

use crate::kit::{self, Kit, STRIDE, one_of};
use crate::layers::{Draw, Placing};
use crate::pipelines::{Group, Output, Shader, Spec};
use crate::view::View;

/// One invocation goes through all the pixels of a segment, so none may reach farther than this many.
const LONGEST: f64 = 24.0;

/// A swarm takes a pass over the whole picture, so it must have a segment in view for each so many pixels.
const PIXELS_PER_SEGMENT: usize = 16;

/// As in the shader.
const WORKGROUP: u32 = 64;

/// What all in one swarm share: their style and their layer.
pub(crate) type Kind = ([u32; style::WORDS], usize);

/// That of a block that could be in one, given the pixels that a step of its grid and its strokes reach.
pub(crate) fn kind(block: &Block, layer: usize, (step, reach): (f64, f64)) -> Option<Kind> {
    let is_short = f64::from(block.longest?) * step + 2.0 * reach <= LONGEST;
    Some((*block.style(0).first_chunk()?, layer)).filter(|_| is_short)
}

pub(crate) struct Swarm {
    pub draws: Range<usize>,
    bindings: wgpu::BindGroup,
}

impl Swarm {
    /// Finds those among some draws, and adds up their segments.
    pub fn scatter_all(
        encoder: &mut wgpu::CommandEncoder,
        kit: &Kit,
        (view, lighting): (&View, &wgpu::BindGroup),
        (draws, placings): (&[Draw], &wgpu::Buffer),
    ) -> Vec<Self> {
        let (pixels, mut swarms, mut end) = (view.size().iter().product::<u32>() as usize, Vec::new(), 0);
        for run in draws.chunk_by(|a, b| a.swarm.is_some() && a.swarm == b.swarm) {
            let (own, seen) =
                (end..end + run.len(), run.iter().flat_map(|draw| &draw.primitives).map(Range::len).sum::<usize>());
            end = own.end;
            // Each has a buffer as large as the picture.
            if run[0].swarm.is_none()
                || seen * PIXELS_PER_SEGMENT < pixels
                || 4 * pixels * (swarms.len() + 1) > kit.largest_buffer().min(256 << 20)
            {
                continue;
            }
            let sums = kit::buffer(&kit.device, 4 * pixels, wgpu::BufferUsages::STORAGE);
            let bindings = kit.bind(Group::Sums, [one_of::<Placing>(placings), sums.as_entire_binding()]);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&kit.pipelines.compute(&kit.device, Shader::Swarm));
            pass.set_bind_group(0, &kit.bind_view(view), &[]);
            pass.set_bind_group(1, lighting, &[]);
            for (draw, index) in run.iter().zip(own.clone()) {
                pass.set_bind_group(2, &bindings, &[(index * STRIDE) as u32]);
                pass.set_bind_group(3, &draw.words, &[]);
                pass.dispatch_workgroups(draw.primitives.last().map_or(0, |last| last.end.div_ceil(WORKGROUP)), 1, 1);
            }
            swarms.push(Self { draws: own, bindings });
        }
        swarms
    }

    /// Paints it in place of its first draw.
    pub fn gather(&self, pass: &mut wgpu::RenderPass, kit: &Kit, first: &Draw, (features, output): (u32, Output)) {
        let output =
            Output { depth: output.depth.map(|(format, ..)| (format, wgpu::CompareFunction::Always, false)), ..output };
        kit.set_pipeline(pass, Spec::new(Shader::Swarm, ["whole_picture", "gather"], features, output));
        pass.set_bind_group(2, &self.bindings, &[(self.draws.start * STRIDE) as u32]);
        pass.set_bind_group(3, &first.words, &[]);
        pass.draw(0..3, 0..1);
    }
}
