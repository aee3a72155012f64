//! Finds the shape at a point.

use glam::DVec2;

use crate::block::{Block, FILL, style};
use crate::chunk::Content;
use crate::simplify::distance_from;
use crate::{Chunk, Grid, Layer};

#[derive(Clone, Copy)]
struct Probe {
    point: DVec2,
    pixel: f64,
    slack: f64,
}

impl Probe {
    fn is_near(&self, [low, high]: [DVec2; 2], chunk: &Chunk) -> bool {
        self.point.distance(self.point.max(low).min(high))
            <= self.slack + chunk.reach[1].max(chunk.reach[0] * self.pixel)
    }

    fn hits(&self, (block, grid): (&Block, Grid), primitive: u32) -> bool {
        let at = |index| grid.place(block.point(primitive, index)) - self.point;
        let distance = |ends: [usize; 2]| distance_from(ends.map(at))(DVec2::ZERO).sqrt();
        if primitive & FILL == 0 {
            let own = block.style(primitive);
            let unit = if own[style::FLAGS] & style::METRES == 0 { self.pixel } else { 1.0 };
            return distance([0, 1]) <= f64::from(f32::from_bits(own[style::HALF_WIDTH])) * unit + self.slack;
        }
        [[0, 1, 2], [2, 1, 3]].into_iter().any(|[a, b, c]| {
            let edges = [[a, b], [b, c], [c, a]];
            let sides = edges.map(|[from, to]| at(from).perp_dot(at(to)));
            sides.iter().all(|&side| side > 0.0)
                || sides.iter().all(|&side| side < 0.0)
                || edges.into_iter().any(|edge| distance(edge) <= self.slack)
        })
    }

    fn last_hit(&self, chunk: &Chunk) -> Option<usize> {
        let grid = chunk.grid();
        chunk.levels()[0].blocks.iter().rev().find_map(|block| {
            let near =
                block.pieces.iter().filter(|piece| self.is_near(piece.bounds.map(|corner| grid.place(corner)), chunk));
            near.rev().find_map(|piece| {
                let hit =
                    piece.primitives.clone().rfind(|&index| self.hits((block, grid), block.words[index as usize]))?;
                Some(if let Content::Segments(_) = chunk.content { hit } else { piece.shape } as usize)
            })
        })
    }
}

impl Layer {
    /// The index of the top shape that is at a point, or within `slack` pixels of it, where a pixel is `pixel` wide. A
    /// stroke counts as round and without gaps.
    pub fn pick(&self, point: impl Into<DVec2>, pixel: f64, slack: f64) -> Option<usize> {
        let probe = Probe { point: point.into(), pixel, slack: slack * pixel };
        let near: Vec<_> = self
            .numbered()
            .filter(|(_, chunk)| chunk.bounds().is_some_and(|bounds| probe.is_near(bounds, chunk)))
            .collect();
        near.into_iter().rev().find_map(|(first, chunk)| Some(first + probe.last_hit(chunk)?))
    }
}
