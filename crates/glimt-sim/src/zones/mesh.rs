//! The mesh. Its triangles are searched by lookups, in the mesh's own metres.

use std::sync::Arc;

use glimt_doc::{Error, Fault, path};
use glimt_kernel::{Bundle, Float, Mask, Traced, Vec3, look_up, when};
use glimt_spatial::mesh::{Faces, Volume};

use super::cuboid::box_distance;
use super::mesh_lookups::{MeshLookup, Question};
use super::sweep::{Hit, Ray};
use super::walls::{NO_WALL, WALLS};
use super::{Draws, Geometry, Sides};
use crate::effect::{AssetKind, ScaledMesh};
use crate::extend::Scope;

pub(super) struct MeshShape {
    mesh: Arc<ScaledMesh>,
    /// The length of its metre.
    scale: Float,
    /// Where to say that it has no inside, if that is asked for.
    complaint: (String, crate::lower::tables::Complaints),
}

fn faces(sides: Sides) -> Faces {
    match sides {
        Sides::Both => Faces::Both,
        Sides::Outside => Faces::Front,
        Sides::Inside => Faces::Back,
    }
}

impl MeshShape {
    /// Nothing if the effect does not have the mesh yet.
    pub fn new(scope: &Scope, file: &str, stretch: [f32; 3], scale: Float) -> Option<Self> {
        let Some(mesh) = scope.effect.assets.scaled_mesh(file, stretch) else {
            scope.want("file", file, AssetKind::Mesh);
            return None;
        };
        Some(Self {
            mesh,
            scale,
            complaint: (path::join(&scope.site.path, "file"), scope.tables.borrow().error.clone()),
        })
    }

    fn ask<R: Bundle<Traced>>(&self, question: Question, arguments: impl Bundle<Traced>) -> R {
        look_up(Arc::new(MeshLookup { mesh: self.mesh.clone(), question }), arguments)
    }

    fn own(&self, v: Vec3) -> Vec3 {
        v * (1.0 / self.scale)
    }

    fn volume(&self) -> Option<Arc<Volume>> {
        let (path, complaints) = &self.complaint;
        self.mesh.volume().map_err(|error| complaints.add(Error::new(Fault::OutOfRange, path, error.to_string()))).ok()
    }

    /// The centre and the half sides of its box.
    fn bounds(&self) -> (Vec3, Vec3) {
        let [low, high] = self.mesh.index.bounds();
        (
            Vec3::from(((low + high) * 0.5).to_array()) * self.scale,
            Vec3::from(((high - low) * 0.5).to_array()) * self.scale,
        )
    }

    /// Whether the box round a ray overlaps its own.
    pub fn may_hit(&self, ray: &Ray) -> Mask {
        let (centre, half) = self.bounds();
        let excess = (ray.at(0.5.into()) - centre).abs() - (ray.travel.abs() * 0.5 + half);
        excess.max_element().le(ray.noise * 4.0 + ray.radius)
    }

    pub fn hit(&self, ray: &Ray, sides: Sides) -> Hit {
        let per_metre = 1.0 / self.scale;
        let sweep = (self.own(ray.start), self.own(ray.travel), ray.radius * per_metre, ray.noise * per_metre);
        self.ask(Question::Sweep(faces(sides)), sweep)
    }

    /// A point and its triangle's normal.
    pub fn sample_surface(&self, draws: Draws) -> (Vec3, Vec3) {
        let (point, normal): (Vec3, Vec3) = self.ask(Question::OnSurface, (draws("low"), draws("high")));
        (point * self.scale, normal)
    }

    pub fn walls(&self, point: Vec3, (reach, noise): (Float, Float), sides: Sides) -> [(Float, Vec3); WALLS] {
        let walls: ((Float, Vec3), (Float, Vec3), (Float, Vec3)) =
            self.ask(Question::Walls(faces(sides)), (self.own(point), reach / self.scale, noise / self.scale));
        <[_; WALLS]>::from(walls)
            .map(|(distance, normal)| (distance.min(NO_WALL / self.scale.max(1.0)) * self.scale, normal))
    }

    /// The distance, the direction from the nearest point, and the normal of its triangle.
    fn nearest_point(&self, point: Vec3, reach: Float) -> (Float, Vec3, Vec3) {
        let (distance, direction, normal): (Float, Vec3, Vec3) =
            self.ask(Question::Nearest, (self.own(point), reach / self.scale));
        (distance * self.scale, direction, normal)
    }
}

impl Geometry for MeshShape {
    fn as_mesh(&self) -> Option<&MeshShape> {
        Some(self)
    }

    fn extent(&self) -> Float {
        let (centre, half) = self.bounds();
        (centre.abs() + half).sum()
    }

    fn sample(&self, draws: Draws, _: bool, margin: Float) -> Vec3 {
        let Some(volume) = self.volume() else { return [0.0; 3].into() };
        self.ask::<Vec3>(Question::InVolume(volume), (draws("low"), draws("high"), margin / self.scale)) * self.scale
    }

    fn contains(&self, point: Vec3, growth: Float, _: Float) -> Mask {
        let Some(volume) = self.volume() else { return false.into() };
        let ((centre, half), no) = (self.bounds(), Mask::from(false));
        when(((point - centre).abs() - half).max_element().le(growth.max(0.0)), no, || {
            let inside: Mask = self.ask(Question::Contains(volume), self.own(point));
            let near = when(growth.abs().gt(0.0), no, || self.nearest_point(point, growth.abs()).0.lt(growth.abs()));
            near.select(growth.gt(0.0), inside)
        })
    }

    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask) {
        let (distance, direction, normal) = self.nearest_point(point, 1e15.into());
        (normal, (direction.dot(normal) * distance).lt(-tolerance))
    }

    /// That from its box, which is no greater.
    fn distance(&self, point: Vec3) -> Option<Float> {
        let (centre, half) = self.bounds();
        Some(box_distance(point - centre, half).0.max(0.0))
    }

    fn nearest(&self, point: Vec3, reach: Float) -> (Float, Vec3) {
        let far = (Float::from(NO_WALL), Vec3::from([0.0; 3]));
        when(self.distance(point).map_or(true.into(), |distance| distance.lt(reach)), far, || {
            let (distance, direction, normal) = self.nearest_point(point, reach);
            let side = direction.dot(normal).sign();
            (distance * side, direction * side)
        })
    }
}
