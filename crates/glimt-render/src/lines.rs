//! Lines for debugging.

use glam::{BVec3, DVec3};

/// Of more cells than have this many edges, only some are drawn.
const MOST_EDGES: usize = 1_000_000;

/// A straight line, one pixel wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// Its ends, in the world.
    pub ends: [DVec3; 2],
    /// Linear, from 0 to 1, with straight opacity.
    pub color: [f32; 4],
}

impl Line {
    /// The ends of each edge of a box.
    pub fn edges_of(corners: [DVec3; 2]) -> impl Iterator<Item = [DVec3; 2]> {
        let (edges, corners) =
            ((0..8).flat_map(|corner| [1, 2, 4].map(|bit| [corner, corner | bit])), corners_of(corners));
        edges.filter(|[from, to]| from != to).map(move |edge| edge.map(|corner| corners[corner]))
    }
}

/// The corners of a box, with the bits of their index for x, y and z.
pub(crate) fn corners_of([low, high]: [DVec3; 2]) -> [DVec3; 8] {
    std::array::from_fn(|corner| {
        DVec3::select(BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0), high, low)
    })
}

/// The edges of boxes, the fainter the more there are.
pub(crate) fn of_cells(cells: &[[DVec3; 2]]) -> impl Iterator<Item = Line> {
    let color = [0.15, 0.9, 0.45, (4.0 / (cells.len() as f32).sqrt()).clamp(0.03, 0.8)];
    let drawn = cells.iter().step_by((12 * cells.len()).div_ceil(MOST_EDGES).max(1));
    drawn.flat_map(|&cell| Line::edges_of(cell)).map(move |ends| Line { ends, color })
}

/// The columns of particles that look the same, given a second of their velocity to reach ahead by.
pub(crate) fn columns(lines: &[Line], eye: DVec3) -> Vec<u32> {
    let mut words = vec![0; 11 * lines.len()];
    for (index, &Line { ends: [start, end], color }) in lines.iter().enumerate() {
        let [[x, y, z], [dx, dy, dz]] =
            [start - eye, end - start].map(|vector| vector.as_vec3().to_array().map(f32::to_bits));
        let [r, g, b, a] = color.map(|channel| (channel.clamp(0.0, 1.0) * 65_535.0 + 0.5) as u32);
        for (column, word) in
            [x, y, z, 1f32.to_bits(), r | g << 16, b | a << 16, 0, 0, dx, dy, dz].into_iter().enumerate()
        {
            words[column * lines.len() + index] = word;
        }
    }
    words
}
