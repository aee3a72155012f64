//! Triangles with all that their vertices need to be drawn.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DVec3, Vec3};
use glimt_doc::Error;
use glimt_sim::effect::Mesh;

/// Triangles that meet at more than 42 degrees have a crease between them. This is its cosine.
const CREASE: f32 = 0.743;

/// A corner is compared with this many of the triangles at its vertex, so that the middle of a fan takes linear time.
const MOST_COMPARED: usize = 32;

/// A corner of some triangles.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    /// Where it is.
    pub position: [f32; 3],
    /// With none, its triangles are shaded flat.
    pub normal: [f32; 3],
    /// Its place in textures, from their top left.
    pub uv: [f32; 2],
    /// Multiplies the surface's. It is linear.
    pub color: [u16; 4],
}

impl Vertex {
    /// One with nothing but a position.
    pub fn at(position: [f32; 3]) -> Self {
        Self { position, normal: [0.0; 3], uv: [0.0; 2], color: [u16::MAX; 4] }
    }
}

/// The bones that move a vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Weights {
    /// Their indices in the skin.
    pub bones: [u16; 4],
    /// How much each counts.
    pub shares: [f32; 4],
}

/// See the [module](self).
#[derive(Debug)]
pub struct Triangles {
    vertices: Vec<Vertex>,
    weights: Vec<Weights>,
    indices: Vec<u32>,
    bone_bounds: Vec<[Vec3; 2]>,
}

impl Triangles {
    /// From three indices for each triangle. There are weights for every vertex or for none.
    pub fn new(vertices: Vec<Vertex>, mut weights: Vec<Weights>, indices: Vec<u32>) -> Result<Self, Error> {
        if indices.iter().any(|&index| index as usize >= vertices.len()) || !indices.len().is_multiple_of(3) {
            return Err(super::unsound("a triangle uses a vertex that its mesh does not have"));
        }
        if ![0, vertices.len()].contains(&weights.len()) {
            return Err(super::unsound("a skinned mesh needs weights for each of its vertices"));
        }
        for Weights { bones, shares } in &mut weights {
            *shares = shares.map(|share| share.max(0.0));
            let sum: f32 = shares.iter().sum();
            *shares = if sum.is_normal() { shares.map(|share| share / sum) } else { [1.0, 0.0, 0.0, 0.0] };
            *bones = std::array::from_fn(|place| if shares[place] > 0.0 { bones[place] } else { 0 });
        }
        let mut triangles = Self { vertices, weights, indices, bone_bounds: Vec::new() };
        let mut boxes = Vec::new();
        for &index in &triangles.indices {
            let position = Vec3::from(triangles.vertices[index as usize].position);
            for (bone, _) in triangles.bones_of(index as usize) {
                if boxes.len() <= bone {
                    boxes.resize(bone + 1, [Vec3::INFINITY, Vec3::NEG_INFINITY]);
                }
                boxes[bone] = [boxes[bone][0].min(position), boxes[bone][1].max(position)];
            }
        }
        triangles.bone_bounds = boxes;
        Ok(triangles)
    }

    /// Those of a bare mesh, smooth except at its creases.
    pub fn of_mesh(mesh: &Mesh) -> Self {
        let vertices: Vec<_> = mesh.positions().iter().copied().map(Vertex::at).collect();
        Self::smoothed(&vertices, mesh.triangles().as_flattened()).expect("a mesh is sound")
    }

    /// The same from vertices, whose normals are replaced. Those on a crease are split.
    pub fn smoothed(vertices: &[Vertex], indices: &[u32]) -> Result<Self, Error> {
        let Self { vertices, mut indices, .. } = Self::new(vertices.to_vec(), Vec::new(), indices.to_vec())?;
        // The normal of each corner's triangle, and its angle there.
        let face = |corner: usize| {
            let [own, next, last] = [0, 1, 2]
                .map(|step| indices[corner - corner % 3 + (corner + step) % 3])
                .map(|index| Vec3::from(vertices[index as usize].position).as_dvec3());
            let normal: DVec3 = (next - own).cross(last - own);
            (normal.normalize_or_zero().as_vec3(), normal.length().atan2((next - own).dot(last - own)) as f32)
        };
        let faces: Vec<_> = (0..indices.len()).map(face).collect();
        let mut corners: Vec<_> = indices.iter().copied().zip(0..indices.len() as u32).collect();
        corners.sort_unstable();
        let mut split = Vec::<Vertex>::with_capacity(vertices.len());
        for fan in corners.chunk_by(|a, b| a.0 == b.0) {
            let (first, others) = (split.len(), fan.iter().step_by(fan.len().div_ceil(MOST_COMPARED)));
            for &(vertex, corner) in fan {
                let own = faces[corner as usize].0;
                let alike =
                    others.clone().map(|other| faces[other.1 as usize]).filter(|other| other.0.dot(own) > CREASE);
                let normal = alike.map(|(normal, angle)| normal * angle).sum::<Vec3>().normalize_or(own).to_array();
                let known = (first..split.len()).take(MOST_COMPARED).find(|&known| split[known].normal == normal);
                indices[corner as usize] = known.unwrap_or_else(|| {
                    split.push(Vertex { normal, ..vertices[vertex as usize] });
                    split.len() - 1
                }) as u32;
            }
        }
        Self::new(split, Vec::new(), indices)
    }

    fn bones_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let Weights { bones, shares } =
            self.weights.get(vertex).copied().unwrap_or(Weights { bones: [0; 4], shares: [1.0, 0.0, 0.0, 0.0] });
        bones.map(usize::from).into_iter().zip(shares).filter(|bone| bone.1 > 0.0)
    }

    /// Where some bones put each vertex. One that it lacks stands for the first.
    pub fn posed(&self, bones: &[Affine3A]) -> impl Iterator<Item = Vec3> {
        self.vertices.iter().enumerate().map(|(index, vertex)| {
            let place = |(bone, share): (usize, f32)| {
                bones.get(bone).unwrap_or(&bones[0]).transform_point3(vertex.position.into()) * share
            };
            self.bones_of(index).map(place).sum()
        })
    }

    /// The vertices.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Those of each vertex, or none.
    pub fn weights(&self) -> &[Weights] {
        &self.weights
    }

    /// Three for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// For each bone, the box round the vertices that it moves. Without weights, one bone moves all.
    pub fn bone_bounds(&self) -> &[[Vec3; 2]] {
        &self.bone_bounds
    }
}
