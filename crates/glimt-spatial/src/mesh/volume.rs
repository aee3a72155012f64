//! The inside of a closed mesh.

use std::sync::Arc;

use glam::{DVec2, DVec3, UVec3, Vec3, Vec3Swizzles};
use glimt_kernel::{Isa, Simd, with_simd};

use super::index::Draws;
use super::{Faces, Mesh, MeshError, MeshIndex, Sweeper};
use crate::quad::splat_vector;

/// Voxels along each side of the mesh's box.
const VOXELS: u32 = 48;

/// After this many points outside, a draw settles for the surface. Only a shell that is a thousand times thinner
/// than a voxel comes near it.
const TRIES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Voxel {
    Outside,
    Inside,
    /// The surface may pass through it.
    Mixed,
}

/// Tells what is inside a closed mesh. Parts that overlap count once, and a part that faces inwards is a cavity.
#[derive(Debug)]
pub struct Volume {
    mesh: Arc<MeshIndex>,
    /// Neighbouring triangles agree on which side is the front. If not, each one that is crossed changes sides.
    is_oriented: bool,
    size: Vec3,
    voxels: Vec<Voxel>,
    /// Those that are not outside.
    candidates: Vec<u32>,
}

/// Whether every edge is run through as often in one direction as in the other. Vertices at one place are the same.
fn check_closed(mesh: &Mesh) -> Result<bool, MeshError> {
    // Rounding to a millionth of the size joins the seams that exporters leave a bit or two apart.
    let size = mesh.bounds().iter().fold(0f32, |size, corner| size.max(corner.abs().max_element()));
    let mut places: Vec<_> = (0..)
        .zip(mesh.positions())
        .map(|(index, &at)| ((Vec3::from(at) * (1e6 / size)).round().as_ivec3().to_array(), index))
        .collect();
    places.sort_unstable();
    let mut welded = vec![0u32; places.len()];
    for same in places.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|&(_, index)| welded[index as usize] = same[0].1);
    }
    let edges = mesh
        .triangles()
        .iter()
        .flat_map(|triangle| [0, 1, 2].map(|at| [at, (at + 1) % 3].map(|at| welded[triangle[at] as usize])));
    let mut edges: Vec<_> =
        edges.filter(|[from, to]| from != to).map(|[from, to]| ([from.min(to), from.max(to)], from < to)).collect();
    edges.sort_unstable();
    let shared = edges.chunk_by(|a, b| a.0 == b.0);
    let mut open = shared.clone().filter(|uses| uses.len() % 2 == 1);
    if let Some(first) = open.next() {
        let [from, to] = first[0].0.map(|vertex| mesh.positions()[vertex as usize].into());
        return Err(MeshError::Open { edges: 1 + open.count(), from, to });
    }
    Ok({ shared }.all(|uses| 2 * uses.iter().filter(|edge| edge.1).count() == uses.len()))
}

/// Which way round a triangle is seen from along +x, if the ray from the origin crosses it, and otherwise 0. A ray
/// through an edge crosses exactly one of the two triangles there.
fn crossing(corners: [DVec3; 3]) -> i32 {
    let side = |from: DVec2, to: DVec2| {
        let area = from.perp_dot(to);
        (
            area,
            [area, from.y - to.y, to.x - from.x]
                .into_iter()
                .find(|&term| term != 0.0)
                .map_or(0, |term| term.signum() as i32),
        )
    };
    let [a, b, c] = corners;
    let sides = [side(b.yz(), c.yz()), side(c.yz(), a.yz()), side(a.yz(), b.yz())];
    let ahead = (sides[0].0 * a.x + sides[1].0 * b.x + sides[2].0 * c.x) * f64::from(sides[0].1) > 0.0;
    if ahead && sides.iter().all(|side| side.1 == sides[0].1) { sides[0].1 } else { 0 }
}

impl Volume {
    /// The inside of `mesh`, at the scale of its `index`.
    pub fn new(mesh: &Mesh, index: Arc<MeshIndex>) -> Result<Self, MeshError> {
        let [low, high] = index.bounds();
        let size = ((high - low) / VOXELS as f32).max(Vec3::splat(1e-20));
        let mut volume =
            Self { is_oriented: check_closed(mesh)?, mesh: index, size, voxels: Vec::new(), candidates: Vec::new() };
        let (mut sweeper, mut voxels) = (volume.mesh.sweeper(Faces::Both), Vec::<Voxel>::new());
        with_simd!(Isa::best(), simd => {
            for index in 0..VOXELS.pow(3) {
                let corner = volume.corner(index);
                let voxel = match voxels.last().filter(|_| index % VOXELS > 0) {
                    _ if sweeper.may_pass_through(simd, corner - size * 0.01, corner + size * 1.01) => Voxel::Mixed,
                    Some(&beside) if beside != Voxel::Mixed => beside,
                    _ if volume.cast(simd, &mut sweeper, corner + size * 0.5) => Voxel::Inside,
                    _ => Voxel::Outside,
                };
                voxels.push(voxel);
            }
        });
        volume.candidates =
            (0..).zip(&voxels).filter(|(_, voxel)| **voxel != Voxel::Outside).map(|(index, _)| index).collect();
        Ok(Self { voxels, ..volume })
    }

    /// Adds a quad with the `mesh`'s place, whether it is oriented, the voxels along a side and the count of candidates. Then come a
    /// voxel's size, a word for each voxel that is 0 outside, 1 inside and otherwise 2, and the candidates.
    pub fn flatten(&self, mesh: u32, to: &mut Vec<crate::FlatQuad>) {
        to.push([mesh, self.is_oriented.into(), VOXELS, self.candidates.len() as u32]);
        to.push(crate::flat_quad(self.size, TRIES as u32));
        let words = self.voxels.iter().map(|&voxel| voxel as u32).chain(self.candidates.iter().copied());
        to.extend(words.chain([0; 3]).collect::<Vec<_>>().as_chunks().0);
    }

    /// For [`Self::contains`] and [`Self::sample`].
    pub fn sweeper(&self) -> Sweeper<'_> {
        self.mesh.sweeper(Faces::Both)
    }

    fn corner(&self, voxel: u32) -> Vec3 {
        self.mesh.bounds()[0]
            + UVec3::new(voxel % VOXELS, voxel / VOXELS % VOXELS, voxel / (VOXELS * VOXELS)).as_vec3() * self.size
    }

    #[inline(always)]
    fn cast<S: Simd>(&self, simd: S, sweeper: &mut Sweeper, point: Vec3) -> bool {
        let (nodes, mut winding) = (&self.mesh.nodes, 0);
        let ray = [splat_vector(simd, point), splat_vector(simd, point.with_x(f32::MAX))];
        sweeper.stack.walk(
            simd,
            nodes,
            inlined!(|node: usize| nodes[node].overlaps(simd, ray).0.bits()),
            |node, cell| {
                let leaf = &self.mesh.leaves[nodes[node].first[cell] as usize];
                let triangles = (0..nodes[node].count[cell] as usize).map(|lane| leaf.triangle(lane));
                winding += triangles
                    .map(|corners| crossing(corners.map(|corner| corner.as_dvec3() - point.as_dvec3())))
                    .sum::<i32>();
                true
            },
        );
        if self.is_oriented { winding != 0 } else { winding % 2 != 0 }
    }

    /// Whether a point is inside.
    #[inline(always)]
    pub fn contains<S: Simd>(&self, simd: S, sweeper: &mut Sweeper, point: Vec3) -> bool {
        let [low, high] = self.mesh.bounds();
        if !(point.cmpge(low) & point.cmple(high)).all() {
            return false;
        }
        let UVec3 { x, y, z } = ((point - low) / self.size).as_uvec3().min(UVec3::splat(VOXELS - 1));
        match self.voxels[(x + VOXELS * (y + VOXELS * z)) as usize] {
            Voxel::Mixed => self.cast(simd, sweeper, point),
            voxel => voxel == Voxel::Inside,
        }
    }

    /// A point that is uniform over the inside, less `margin` at the surface, for uniform keys.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, sweeper: &mut Sweeper, key: [u32; 2], margin: f32) -> Vec3 {
        let (mut draws, mut inside) = (Draws(key), None);
        for tried in 0..TRIES {
            let pick = (u64::from(draws.bits()) * self.candidates.len() as u64) >> 32;
            let Some(&voxel) = self.candidates.get(pick as usize) else { break };
            let point = self.corner(voxel) + Vec3::new(draws.share(), draws.share(), draws.share()) * self.size;
            if self.contains(simd, sweeper, point) {
                inside = Some(point);
                if margin <= 0.0 || tried > TRIES / 16 || sweeper.nearest(simd, point, (margin, 0.0), &[]).is_none() {
                    break;
                }
            }
        }
        inside.unwrap_or_else(|| self.mesh.sample(key).0)
    }
}

impl Sweeper<'_> {
    /// False only if no triangle meets a box.
    #[inline(always)]
    fn may_pass_through<S: Simd>(&mut self, simd: S, low: Vec3, high: Vec3) -> bool {
        let (mesh, mut found) = (self.mesh, false);
        let bounds = [splat_vector(simd, low), splat_vector(simd, high)];
        let (centre, half) = (splat_vector(simd, (low + high) * 0.5), splat_vector(simd, (high - low) * 0.5));
        self.stack.walk(
            simd,
            &mesh.nodes,
            inlined!(|node: usize| mesh.nodes[node].overlaps(simd, bounds).0.bits()),
            #[inline(always)]
            |node, cell| {
                let leaf = &mesh.leaves[mesh.nodes[node].first[cell] as usize];
                let cuts = leaf
                    .corners_from(simd, 0, centre)
                    .dot(leaf.normals(simd))
                    .abs()
                    .lt(leaf.normals(simd).abs().dot(half));
                found = cuts.may_be_set();
                !found
            },
        );
        found
    }
}
