//! Parts a collider's transform into a pose, which costs nothing to change, and a distortion that is baked into its
//! triangles.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use glimt_spatial::mesh::{Mesh, MeshIndex};

use super::Collider;
use crate::{Pose, SolidShape};

/// Distortions that differ by less than this share differ only by rounding.
const ALIKE: f64 = 2e-6;

/// A shape under a distortion.
#[derive(Debug)]
pub(super) struct Baked {
    pub shape: SolidShape,
    distortion: DMat3,
    pub index: MeshIndex,
}

type Recipe = ((u8, usize), [u64; 9]);

/// Lets colliders share their triangles.
#[derive(Debug, Default)]
pub(super) struct Bakery(HashMap<Recipe, Weak<Baked>>);

impl Bakery {
    fn bake(&mut self, shape: &SolidShape, distortion: DMat3) -> Option<Arc<Baked>> {
        let recipe = (shape.key(), distortion.to_cols_array().map(f64::to_bits));
        if let Some(known) = self.0.get(&recipe).and_then(Weak::upgrade) {
            return Some(known);
        }
        let (mesh, is_mirrored) = (shape.triangles(), distortion.determinant() < 0.0);
        let positions: Vec<_> =
            mesh.positions().iter().map(|&at| (distortion * Vec3::from(at).as_dvec3()).as_vec3().to_array()).collect();
        let indices: Vec<_> =
            mesh.triangles().iter().flat_map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }).collect();
        let index = MeshIndex::new(&Mesh::new(&positions, &indices).ok()?, Vec3::ONE);
        let baked = Arc::new(Baked { shape: shape.clone(), distortion, index });
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, known| known.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        self.0.insert(recipe, Arc::downgrade(&baked));
        Some(baked)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub baked: Arc<Baked>,
    pub restitution: f32,
    pub friction: f32,
}

fn is_alike(a: DMat3, b: DMat3) -> bool {
    (0..3).all(|axis| (a.col(axis) - b.col(axis)).abs().max_element() <= ALIKE * a.col(axis).abs().max_element())
}

/// A pose, and what must be done to the shape before it.
fn split(shape: &SolidShape, transform: DAffine3) -> Option<(Pose, DMat3)> {
    let DMat3 { x_axis, y_axis, z_axis } = transform.matrix3;
    // From x and z, since those span a plane or a ring however it is sheared.
    let (x, y) = (x_axis.try_normalize()?, z_axis.cross(x_axis).try_normalize()?);
    let (turn, scale) = (DMat3::from_cols(x, y, x.cross(y)), x_axis.length().max(y_axis.length()).max(z_axis.length()));
    let distortion = turn.transpose() * transform.matrix3 * (1.0 / scale);
    let is_plain = *shape == SolidShape::Plane || is_alike(DMat3::IDENTITY, distortion);
    let pose =
        Pose { position: transform.translation, rotation: DQuat::from_mat3(&turn).as_quat(), scale: scale as f32 };
    let is_near = transform.translation.abs().cmplt(DVec3::splat(1e15)).all() && scale < 1e15;
    (pose.is_usable() && is_near && distortion.is_finite())
        .then_some((pose, if is_plain { DMat3::IDENTITY } else { distortion }))
}

impl Body {
    pub fn new(
        &Collider { ref shape, transform, restitution, friction }: &Collider,
        bakery: &mut Bakery,
    ) -> Option<(Self, Pose)> {
        let (pose, distortion) = split(shape, transform)?;
        Some((Self { baked: bakery.bake(shape, distortion)?, restitution, friction }, pose))
    }

    /// Takes on another transform, and returns its pose.
    pub fn follow(&mut self, transform: DAffine3, bakery: &mut Bakery) -> Option<Pose> {
        let (pose, distortion) = split(&self.baked.shape, transform)?;
        if !is_alike(self.baked.distortion, distortion) {
            self.baked = bakery.bake(&self.baked.shape, distortion)?;
        }
        Some(pose)
    }

    pub fn is_plane(&self) -> bool {
        matches!(self.baked.shape, SolidShape::Plane)
    }

    /// Whether it is truly round, and so needs no triangles from outside.
    pub fn is_ball(&self) -> bool {
        matches!(self.baked.shape, SolidShape::Sphere) && self.baked.distortion == DMat3::IDENTITY
    }
}
