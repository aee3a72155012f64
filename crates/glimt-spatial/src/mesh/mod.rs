//! Triangle meshes: sweeping balls against them, and drawing points from their surface and volume.

mod index;
mod nearest;
mod sweep;
mod triangle;
mod volume;

use glam::{DVec3, Vec3};

pub use index::MeshIndex;
pub use nearest::Nearest;
pub use sweep::{Faces, Hit, Sweep, Sweeper};
pub use triangle::print_triangle;
pub use volume::Volume;

use crate::octree::{NOTHING, union};

/// The most triangles in a mesh.
pub const MAX_TRIANGLES: usize = 10_000_000;

/// The greatest coordinate of a vertex.
const FARTHEST: f32 = 1e9;

/// Why a mesh cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// There are too many triangles.
    #[error("the mesh has {0} triangles, and the most is {MAX_TRIANGLES}")]
    TooLarge(usize),
    /// The indices do not come in threes.
    #[error("the mesh has {0} indices, which is not three for each triangle")]
    Ragged(usize),
    /// An index names no vertex.
    #[error("triangle {triangle} uses vertex {vertex}, which the mesh does not have")]
    NoSuchVertex {
        /// Counted from 0.
        triangle: usize,
        /// Counted from 0.
        vertex: u32,
    },
    /// A vertex is NaN or too far out.
    #[error("vertex {0} is not a number, or is farther out than 1,000,000,000 m")]
    BadVertex(u32),
    /// Nothing is left without the degenerate triangles.
    #[error("the mesh has no triangle with any area")]
    Empty,
    /// A volume is wanted of a mesh with holes.
    #[error(
        "the mesh is open, so it has no inside: {edges} edges have a triangle on one side only, such as that from {from} to {to}"
    )]
    Open {
        /// How many edges are unmatched.
        edges: usize,
        /// One end of the first.
        from: Vec3,
        /// Its other end.
        to: Vec3,
    },
}

/// Triangles, whose corners run anticlockwise as seen from the front.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    bounds: crate::Bounds,
}

/// Along the normal, and as long as twice the area.
fn area_vector(corners: [Vec3; 3]) -> DVec3 {
    let [a, b, c] = corners.map(DVec3::from);
    (b - a).cross(c - a)
}

impl Mesh {
    /// From vertices and three indices for each triangle. Triangles without area do no harm.
    pub fn new(positions: &[[f32; 3]], indices: &[u32]) -> Result<Self, MeshError> {
        let (triangles, []) = indices.as_chunks() else { return Err(MeshError::Ragged(indices.len())) };
        if triangles.len() > MAX_TRIANGLES {
            return Err(MeshError::TooLarge(triangles.len()));
        }
        for (index, &vertex) in indices.iter().enumerate() {
            let position =
                positions.get(vertex as usize).ok_or(MeshError::NoSuchVertex { triangle: index / 3, vertex })?;
            if !position.iter().all(|part| part.abs() <= FARTHEST) {
                return Err(MeshError::BadVertex(vertex));
            }
        }
        let bounds = indices.iter().map(|&vertex| [positions[vertex as usize].into(); 2]).fold(NOTHING, union);
        let mesh = Self { positions: positions.to_vec(), triangles: triangles.to_vec(), bounds };
        let has_area = mesh.corners().any(|corners| area_vector(corners) != DVec3::ZERO);
        if has_area { Ok(mesh) } else { Err(MeshError::Empty) }
    }

    /// The vertices.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// The indices of each triangle's corners.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The box that holds the triangles.
    pub fn bounds(&self) -> crate::Bounds {
        self.bounds
    }

    /// The corners of each triangle.
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> + Clone {
        self.triangles.iter().map(|triangle| triangle.map(|vertex| self.positions[vertex as usize].into()))
    }
}
