//! A mesh's triangles in an octree, eight to a leaf.

use glam::{DVec3, Vec3};
use glimt_kernel::Simd;
use glimt_kernel::math::hash_word;

use super::{Mesh, area_vector};
use crate::Bounds;
use crate::flat::{FlatQuad, add_cell, add_cells, flat_quad};
use crate::octree::{Node, Octree};
use crate::quad::{Vectors, read_vector};

/// Eight triangles.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Leaf {
    corners: [[[f32; 8]; 3]; 3],
    /// Worked out in double precision, since that of a sliver would otherwise point anywhere.
    normal: [[f32; 8]; 3],
}

impl Leaf {
    #[inline(always)]
    pub fn normals<S: Simd>(&self, simd: S) -> Vectors<S> {
        read_vector(simd, &self.normal)
    }

    /// A corner of each, as seen from `origin`.
    #[inline(always)]
    pub fn corners_from<S: Simd>(&self, simd: S, corner: usize, origin: Vectors<S>) -> Vectors<S> {
        read_vector(simd, &self.corners[corner]) - origin
    }

    pub fn triangle(&self, lane: usize) -> [Vec3; 3] {
        self.corners.each_ref().map(|corner| lane_of(corner, lane))
    }

    pub fn normal(&self, lane: usize) -> Vec3 {
        lane_of(&self.normal, lane)
    }
}

#[inline(always)]
pub(super) fn lane_of([x, y, z]: &[[f32; 8]; 3], lane: usize) -> Vec3 {
    Vec3::new(x[lane], y[lane], z[lane])
}

/// Draws that follow from a key.
pub(super) struct Draws(pub [u32; 2]);

impl Draws {
    pub fn bits(&mut self) -> u32 {
        self.0[0] = self.0[0].wrapping_add(0x9e37_79b9);
        hash_word(hash_word(self.0[0]) ^ self.0[1])
    }

    pub fn share(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / 16_777_216.0
    }
}

/// A mesh at one scale, ready for queries.
#[derive(Debug)]
pub struct MeshIndex {
    /// The `first` of a leaf is its index among the leaves.
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
    bounds: Bounds,
    /// For each lane of each leaf, the share of the area up to and with it, in 2^-32.
    areas: Vec<u32>,
}

impl MeshIndex {
    /// Stretches the mesh along its axes by positive factors. Triangles without area are left out.
    pub fn new(mesh: &Mesh, scale: Vec3) -> Self {
        let scaled = mesh.corners().map(|corners| corners.map(|corner| corner * scale));
        let triangles: Vec<_> = scaled.filter(|&corners| area_vector(corners) != DVec3::ZERO).collect();
        let bounds_of = |[a, b, c]: [Vec3; 3]| [a.min(b).min(c), a.max(b).max(c)];
        let centres: Vec<_> = triangles.iter().map(|&corners| bounds_of(corners).iter().sum::<Vec3>() * 0.5).collect();
        let mut tree = Octree::default();
        tree.sort(triangles.len(), &|index| centres[index]);
        let order = std::mem::take(&mut tree.order);
        tree.fit(|place| bounds_of(triangles[order[place] as usize]));

        let (mut leaves, mut areas, mut total) = (Vec::new(), Vec::new(), 0.0);
        for node in &mut tree.nodes {
            for cell in (0..8).filter(|&cell| node.child[cell] == 0 && node.count[cell] > 0).collect::<Vec<_>>() {
                let mut leaf = Leaf::default();
                for (lane, place) in node.items(cell).enumerate() {
                    let corners = triangles[order[place] as usize];
                    let area = area_vector(corners);
                    let vectors = corners.into_iter().chain([area.normalize().as_vec3()]);
                    for (columns, vector) in leaf.corners.iter_mut().chain([&mut leaf.normal]).zip(vectors) {
                        (0..3).for_each(|axis| columns[axis][lane] = vector[axis]);
                    }
                    total += area.length();
                    areas.push(total);
                }
                node.first[cell] = leaves.len() as u32;
                leaves.push(leaf);
                areas.resize(8 * leaves.len(), total);
            }
        }
        let areas = areas.into_iter().map(|area| (area / total * f64::from(u32::MAX)) as u32).collect();
        let bounds = if leaves.is_empty() { [Vec3::ZERO; 2] } else { tree.bounds_of(0) };
        Self { bounds, nodes: tree.nodes, leaves, areas }
    }

    /// Adds it as one cell of a flat tree, then a quad with the count of triangles, and then each triangle's corners and normal.
    /// The last word of a triangle is the share of the area up to and with it.
    pub fn flatten(&self, to: &mut Vec<FlatQuad>) {
        let cells = self.nodes.iter().flat_map(|node| (0..8).map(move |cell| (node, cell)));
        let counts = cells.filter(|&(node, cell)| node.child[cell] == 0).map(|(node, cell)| node.count[cell]);
        let ends = counts.filter(|&count| count > 0).scan(0, |end, count| {
            *end += count;
            Some(*end)
        });
        let firsts: Vec<_> = [0].into_iter().chain(ends).collect();
        let items = |_: &mut _, node: &Node, cell: usize| firsts[node.first[cell] as usize] << 4 | node.count[cell];
        add_cell(to, self.bounds, |to| add_cells(to, (&self.nodes, 0), &items));
        to.push([firsts[self.leaves.len()]; 4]);
        for (index, leaf) in self.leaves.iter().enumerate() {
            for lane in 0..(firsts[index + 1] - firsts[index]) as usize {
                let vectors = leaf.triangle(lane).into_iter().chain([leaf.normal(lane)]);
                to.extend(vectors.map(|vector| flat_quad(vector, self.areas[8 * index + lane])));
            }
        }
    }

    /// The box that holds it.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// A point that is uniform over the surface for uniform keys, and the normal of its triangle.
    pub fn sample(&self, key: [u32; 2]) -> (Vec3, Vec3) {
        let mut draws = Draws(key);
        let pick = draws.bits().min(u32::MAX - 1);
        let place = self.areas.partition_point(|&area| area <= pick);
        let Some(leaf) = self.leaves.get(place / 8) else { return (Vec3::ZERO, Vec3::Y) };
        let ([a, b, c], u, v) = (leaf.triangle(place % 8), draws.share(), draws.share());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        (a + ((b - a) * u + (c - a) * v), leaf.normal(place % 8))
    }
}
