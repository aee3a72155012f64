//! The shapes of solids and colliders, and their triangles.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use glimt_kernel::{Float, math};

use crate::effect::Mesh;

/// Sides round an axis.
const SIDES: u32 = 64;

/// A shape in its own coordinates. Two models are the same shape if they share their mesh.
#[derive(Clone, Debug)]
pub enum SolidShape {
    /// With a radius of 1.
    Sphere,
    /// From -1 to 1 on each axis.
    Box,
    /// With a radius of 1, from -1 to 1 along y.
    Cylinder,
    /// A cylinder that narrows towards one end.
    Cone {
        /// How much of its radius it has lost at the top, or below 0 at the bottom.
        taper: f32,
    },
    /// With a radius of 1, in the plane y = 0.
    Ring {
        /// The radius of the hole.
        hole: f32,
    },
    /// The endless plane y = 0.
    Plane,
    /// A model.
    Mesh(Arc<Mesh>),
}

impl PartialEq for SolidShape {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

/// The sine and cosine of an angle in whole turns, with the same bits on every platform.
pub fn sin_cos_turns(turns: f32) -> (f32, f32) {
    let (sine, cosine) = math::sin_cos_turns(Float(turns.to_bits()));
    (f32::from_bits(sine.0), f32::from_bits(cosine.0))
}

fn direction(turns: f32) -> Vec2 {
    let (sine, cosine) = sin_cos_turns(turns);
    Vec2::new(cosine, sine)
}

/// Turns an outline of radii and heights, which runs from the bottom to the top, about y.
fn revolve(outline: &[Vec2], around: &[Vec2]) -> Mesh {
    let ring = |point: &Vec2| around.iter().map(|at| [at.x * point.x, point.y, at.y * point.x]).collect::<Vec<_>>();
    let (positions, sides): (Vec<_>, _) = (outline.iter().flat_map(ring).collect(), around.len() as u32);
    let quad = |first: u32| {
        let next = first - first % sides + (first + 1) % sides;
        [first, first + sides, next, next, first + sides, next + sides]
    };
    Mesh::new(&positions, &(0..positions.len() as u32 - sides).flat_map(quad).collect::<Vec<_>>())
        .expect("it has an area")
}

impl SolidShape {
    /// Tells it from every other that exists at the same time.
    pub fn key(&self) -> (u8, usize) {
        match self {
            Self::Sphere => (0, 0),
            Self::Box => (1, 0),
            Self::Cylinder => (2, 0),
            Self::Ring { hole } => (3, hole.to_bits() as usize),
            Self::Cone { taper } => (6, taper.to_bits() as usize),
            Self::Plane => (4, 0),
            Self::Mesh(mesh) => (5, Arc::as_ptr(mesh).addr()),
        }
    }

    /// The box that holds it, unless it is endless.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        match self {
            Self::Plane => None,
            Self::Ring { .. } => Some([Vec3::new(-1.0, 0.0, -1.0), Vec3::new(1.0, 0.0, 1.0)]),
            Self::Mesh(mesh) => Some(mesh.bounds()),
            _ => Some([Vec3::NEG_ONE, Vec3::ONE]),
        }
    }

    /// Its triangles. Round shapes have 64 sides, and a plane is a square about the origin.
    pub fn triangles(&self) -> Arc<Mesh> {
        let circle = || (0..SIDES).map(|side| direction(side as f32 / SIDES as f32)).collect::<Vec<_>>();
        let square = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(Vec2::from);
        let drum = [(0.0, -1.0), (1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (1.0, 1.0), (0.0, 1.0)].map(Vec2::from);
        Arc::new(match self {
            Self::Sphere => {
                let arc = (1..SIDES / 2).map(|step| direction(step as f32 / SIDES as f32 - 0.25));
                revolve(&[Vec2::NEG_Y].into_iter().chain(arc).chain([Vec2::Y]).collect::<Vec<_>>(), &circle())
            }
            Self::Box => revolve(&drum, &square),
            Self::Cylinder => revolve(&drum, &circle()),
            Self::Cone { taper } => {
                let narrowed = |point: Vec2| point * Vec2::new(1.0 - (taper * point.y).clamp(0.0, 1.0), 1.0);
                revolve(&drum.map(narrowed), &circle())
            }
            Self::Ring { hole } => revolve(&[Vec2::X, Vec2::X * hole.clamp(0.0, 0.9999)], &circle()),
            Self::Plane => {
                let corners = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z].map(Into::into);
                Mesh::new(&corners, &[0, 1, 2, 0, 2, 3]).expect("it has an area")
            }
            Self::Mesh(mesh) => return mesh.clone(),
        })
    }
}
