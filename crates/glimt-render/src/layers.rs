//! Draws vector layers: of each chunk, the pieces that are in the picture, at the coarsest level that does not show.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};
use glimt_scene::DrawnLayer;
use glimt_vector::block::{self, Block, style};
use glimt_vector::{Chunk, Grid};
use wgpu::{CompareFunction, TextureView};

use crate::Camera;
use crate::batch::feature::{CLIPPED, JOINED};
use crate::frame::INK;
use crate::kit::{CLEAR, Kit, STRIDE, begin_pass, one_of};
use crate::layer_buffers::LayerBuffers;
use crate::layer_view::{LayerView, range_over};
use crate::pipelines::{DEPTH, Group, OVER, Output, SAMPLES, Shader, Spec, bits};
use crate::swarm::{self, Swarm};
use crate::view::View;

/// A line is drawn no farther than this many pixels from where it is.
const TOLERANCE: f64 = 0.4;

/// Fewer primitives than this are cheaper to draw in vain than to leave out with another call.
const LEAST_GAP: u32 = 96;

// The features of the shader.
const FILLS: u32 = 1;
const ANY_DASHED: u32 = 2;
const ANY_ONCE: u32 = 4;
const PLANAR: u32 = 8;
const HIDDEN: u32 = 16;
const SAMPLED: u32 = 32;

/// `Placing` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Placing {
    to_clip: [[f32; 4]; 3],
    to_plane: [[f32; 4]; 3],
    depth: [f32; 3],
    unit: f32,
    anchor: [i32; 2],
    pixels_per_metre: f32,
    start: u32,
    styles: u32,
    data: u32,
    level_order: u32,
    order: u32,
    shapes: [f32; 4],
}

/// What is seen of a block.
pub(crate) struct Draw {
    pub words: wgpu::BindGroup,
    features: u32,
    pub primitives: Vec<Range<u32>>,
    pub swarm: Option<swarm::Kind>,
}

/// The layers of one picture.
#[derive(Default)]
pub(crate) struct Layers {
    draws: Vec<Draw>,
    placings: Vec<Placing>,
    /// How many primitives come before the next chunk.
    order: u32,
}

/// Those in pieces that are inside some sides, with their reach.
fn seen_primitives(block: &Block, grid: Grid, sides: &[DVec3], reach: f64) -> Vec<Range<u32>> {
    let mut ranges = Vec::<Range<u32>>::new();
    for piece in &block.pieces {
        let bounds = [grid.place(piece.bounds[0]) - reach, grid.place(piece.bounds[1]) + reach];
        if sides.iter().all(|&side| range_over(side, bounds)[1] >= 0.0) {
            match ranges.last_mut().filter(|last| last.end + LEAST_GAP > piece.primitives.start) {
                Some(last) => last.end = piece.primitives.end,
                None => ranges.push(piece.primitives.clone()),
            }
        }
    }
    ranges
}

impl Layers {
    pub fn new(kit: &Kit, buffers: &mut LayerBuffers, layers: &[DrawnLayer], camera: &Camera, view: &View) -> Self {
        buffers.update(kit, layers);
        let mut seen: Vec<_> = layers
            .iter()
            .filter_map(|drawn| Some((drawn.layer, LayerView::new(drawn.transform, camera, view)?)))
            .collect();
        // From the back. Those in one plane keep their order, whatever rounding does to their distances.
        let mut distances: Vec<_> = seen.iter().map(|(_, own)| own.distance).collect();
        distances.sort_by(|a, b| b.total_cmp(a));
        distances.dedup_by(|near, far| *far - *near <= 1e-6 * far.abs());
        seen.sort_by_key(|(_, own)| distances.partition_point(|&distance| distance >= own.distance));

        let mut own = Self::default();
        for (number, (layer, sight)) in seen.into_iter().enumerate() {
            // The same for a whole layer, so that panning seldom compiles anything.
            let flags =
                layer.chunks().flat_map(|chunk| &chunk.levels()[0].blocks).fold(0, |all, block| all | block.flags);
            let features = bits([
                (JOINED, flags & block::HAS_NEXT != 0),
                (ANY_DASHED, flags & style::DASHED != 0),
                (ANY_ONCE, flags & style::ONCE != 0),
                (PLANAR, flags & style::METRES != 0 && !sight.keeps_shapes),
                (CLIPPED, sight.recedes),
            ]);
            let whole = (number, layer.len());
            layer.chunks().for_each(|chunk| own.add(buffers, (chunk, whole), &sight, features));
        }
        own
    }

    /// A chunk comes with its layer's number and length.
    fn add(
        &mut self,
        buffers: &LayerBuffers,
        (chunk, (layer, shapes)): (&Chunk, (usize, usize)),
        sight: &LayerView,
        features: u32,
    ) {
        let (Some([low, high]), [pixels, metres]) = (chunk.bounds(), chunk.reach()) else { return };
        let (bounds, sides): ([DVec2; 2], _) = ([low - metres, high + metres], sight.sides(pixels + 2.0));
        if sides.iter().any(|&side| range_over(side, bounds)[1] < 0.0) {
            return;
        }
        let cutting: Vec<_> = sides.into_iter().filter(|&side| range_over(side, bounds)[0] < 0.0).collect();
        let (levels, grid, scale) = (chunk.levels(), chunk.grid(), sight.most_scale(bounds));
        let level = levels.iter().rposition(|level| level.error * scale <= TOLERANCE).unwrap_or(0);
        let anchor = grid.anchor(sight.focus);
        let (to_clip, to_plane, depth) = sight.from(grid.place(anchor));
        let placing = Placing {
            to_clip: to_clip.map(|column| column.as_vec4().into()),
            to_plane: [0, 1, 2].map(|column| to_plane.col(column).as_vec3().extend(0.0).into()),
            depth: depth.as_vec3().into(),
            unit: grid.unit as f32,
            anchor: anchor.into(),
            pixels_per_metre: sight.scale as f32,
            level_order: self.order,
            shapes: [shapes as f32; 4],
            ..Placing::zeroed()
        };
        let features =
            features | bits([(FILLS, levels[level].blocks.iter().any(|block| block.flags & block::FILL != 0))]);
        for (index, block) in levels[level].blocks.iter().enumerate() {
            let (count, (words, start)) = (block.primitives as u32, buffers.get(chunk).place(level, index));
            let primitives = if cutting.is_empty() {
                Vec::from_iter(Some(0..count))
            } else {
                seen_primitives(block, grid, &cutting, metres)
            };
            if !primitives.is_empty() {
                self.placings.push(Placing {
                    start,
                    styles: start + count,
                    data: start + block.data as u32,
                    order: self.order,
                    ..placing
                });
                let swarm = swarm::kind(block, layer, (grid.unit * scale, pixels.max(metres * scale)))
                    .filter(|_| features & (PLANAR | CLIPPED) == 0);
                self.draws.push(Draw { words: words.clone(), features, primitives, swarm });
            }
            self.order += if features & ANY_ONCE == 0 { 0 } else { count };
        }
    }

    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    pub fn has_fills(&self) -> bool {
        self.draws.iter().any(|draw| draw.features & FILLS != 0)
    }

    /// Draws each of some blocks for whose features there is a pipeline.
    fn draw_with(
        &self,
        pass: &mut wgpu::RenderPass,
        kit: &Kit,
        (draws, placings, swarms): (Range<usize>, &wgpu::Buffer, &[Swarm]),
        spec: impl Fn(u32) -> Option<Spec>,
    ) {
        let bindings = kit.bind(Group::Placing, [one_of::<Placing>(placings)]);
        for (index, draw) in draws.map(|index| (index, &self.draws[index])) {
            let Some(spec) = spec(draw.features) else { continue };
            match swarms.iter().find(|swarm| swarm.draws.contains(&index)) {
                Some(swarm) if swarm.draws.start == index => {
                    swarm.gather(pass, kit, draw, (spec.features & HIDDEN, spec.output))
                }
                Some(_) => {}
                None => {
                    kit.set_pipeline(pass, spec);
                    pass.set_bind_group(2, &bindings, &[(index * STRIDE) as u32]);
                    pass.set_bind_group(3, &draw.words, &[]);
                    draw.primitives
                        .iter()
                        .for_each(|range| kit.draw_quads(pass, range.start as usize..range.end as usize));
                }
            }
        }
    }

    /// Lines smooth their own edges. Fills take samples instead, which leaves no seam between two that touch. So only what
    /// comes up to the last fill is drawn with those.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        kit: &Kit,
        (view, lighting): (&View, &wgpu::BindGroup),
        (ink, can_hide): (&TextureView, bool),
    ) {
        let placings = &kit.uniforms(&self.placings);
        let swarms = Swarm::scatter_all(encoder, kit, (view, lighting), (&self.draws, placings));
        let filled = self.draws.iter().rposition(|draw| draw.features & FILLS != 0).map_or(0, |last| last + 1);
        for (draws, samples) in
            [(0..filled, SAMPLES), (filled..self.draws.len(), 1)].into_iter().filter(|part| !part.0.is_empty())
        {
            let sampled = (samples > 1).then(|| kit.target(("ink", samples), view.size(), INK, samples));
            let has_order = self.draws[draws.clone()].iter().any(|draw| draw.features & ANY_ONCE != 0);
            let order = has_order.then(|| kit.target(("paint order", samples), view.size(), DEPTH, samples));
            let load = if draws.start == 0 { CLEAR } else { wgpu::LoadOp::Load };
            let color = sampled.as_ref().map_or((ink, None, load), |sampled| (sampled, Some(ink), load));
            let pass =
                &mut begin_pass(encoder, Some(color), order.as_ref().map(|order| (order, wgpu::LoadOp::Clear(0.0))));
            kit.look_from(pass, view, lighting);
            self.draw_with(pass, kit, (draws, placings, &swarms), |features| {
                let (entries, compare) = match features {
                    _ if features & ANY_ONCE != 0 => (["vertex", "shade_once"], CompareFunction::Greater),
                    _ if features & (JOINED | ANY_DASHED) != 0 => (["vertex", "shade"], CompareFunction::Always),
                    _ => (["plain_vertex", "shade_plain"], CompareFunction::Always),
                };
                let output = Output {
                    color: Some((INK, OVER)),
                    depth: has_order.then_some((DEPTH, compare, features & ANY_ONCE != 0)),
                    samples,
                };
                Some(Spec::new(
                    Shader::Vectors,
                    entries,
                    features | bits([(HIDDEN, can_hide), (SAMPLED, samples > 1)]),
                    output,
                ))
            });
        }
    }

    /// Adds the opaque fills to the depths of what is solid.
    pub fn draw_occluders(&self, pass: &mut wgpu::RenderPass, kit: &Kit, (view, lighting): (&View, &wgpu::BindGroup)) {
        let spec = Spec::new(Shader::Vectors, ["occluder", ""], 0, Output::depth(SAMPLES));
        kit.look_from(pass, view, lighting);
        self.draw_with(pass, kit, (0..self.draws.len(), &kit.uniforms(&self.placings), &[]), |features| {
            (features & FILLS != 0).then_some(spec)
        });
    }
}
