//! Zones as traced values: sampling, containment, normals and swept crossings.

mod cone;
mod cuboid;
mod cylinder;
mod mesh;
pub(crate) mod mesh_lookups;
pub(crate) mod normal;
mod placed;
pub(crate) mod plane;
mod point;
mod ring;
mod sphere;
pub(crate) mod sweep;
pub(crate) mod walls;

use glimt_kernel::{Float, Mask, Op, Traced, Vec3, bundle, math};

pub use placed::PlacedZone;
use sweep::{Hit, Ray};

use crate::effect::ZoneTest;

pub(crate) static UNITS: [&[&Op]; 6] =
    [cone::UNITS, cuboid::UNITS, cylinder::UNITS, plane::UNITS, ring::UNITS, sweep::UNITS];

/// A particle is left this far from a surface, as a share of the size of the coordinates involved, so that
/// rounding cannot put it on the wrong side.
pub(crate) const SKIN: f32 = 1.0 / (1 << 20) as f32;

/// A particle this near a surface, in the same measure, is on it. It then counts as outside.
pub(crate) const TOLERANCE: f32 = SKIN / 4.0;

/// A straight stretch of a particle's path.
#[derive(Clone, Copy)]
pub struct Leg {
    /// Its start.
    pub from: Vec3,
    /// Its end.
    pub to: Vec3,
    /// The particle's radius.
    pub radius: Float,
    /// It starts with the step, when a moving zone was still at its previous place.
    pub opens_step: bool,
}

/// Where a particle meets a surface.
#[derive(Clone, Copy)]
pub struct Crossing<W = Traced> {
    /// Whether it does.
    pub mask: Mask<W>,
    /// How far along the leg, from 0 to 1.
    pub share: Float<W>,
    /// Where its centre is just before. That is on the leg, and so clear of every surface that it meets later.
    pub position: Vec3<W>,
    /// Points to the side that it came from.
    pub normal: Vec3<W>,
    /// How far along the normal the end of the leg is from `position`. It is never positive.
    pub depth: Float<W>,
    /// It came from inside the zone.
    pub from_inside: Mask<W>,
}
bundle!(Crossing { mask: Mask, share: Float, position: Vec3, normal: Vec3, depth: Float, from_inside: Mask });

impl Crossing {
    /// No crossing.
    pub fn none() -> Self {
        let (no, zero, origin) = (false.into(), 0.0.into(), [0.0; 3].into());
        Self { mask: no, share: zero, position: origin, normal: origin, depth: zero, from_inside: no }
    }
}

/// The sides from which a surface is met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    /// Either.
    Both,
    /// From outside, or from the front of a plane.
    Outside,
    /// From inside, or from behind a plane.
    Inside,
}

impl Sides {
    /// The sides from which a particle comes to pass a test.
    pub fn of(test: ZoneTest) -> Self {
        match test {
            ZoneTest::Cross => Self::Both,
            ZoneTest::Enter | ZoneTest::Inside => Self::Outside,
            ZoneTest::Leave | ZoneTest::Outside => Self::Inside,
        }
    }

    /// The signed distance below which a particle is inside. One on the surface of a container is.
    fn threshold(self, tolerance: Float) -> Float {
        if self == Self::Inside { tolerance } else { -tolerance }
    }

    fn admits(self, inside: Mask) -> Mask {
        match self {
            Self::Both => true.into(),
            Self::Outside => !inside,
            Self::Inside => inside,
        }
    }
}

/// Gives a particle's independent draws by label.
pub(crate) type Draws<'a> = &'a dyn Fn(&str) -> Float;

/// A shape about the origin, with y as its axis, in the particles' metres.
trait Geometry {
    /// Roughly its radius.
    fn extent(&self) -> Float {
        0.0.into()
    }

    /// A uniform draw from its surface, or from its volume less `margin`.
    fn sample(&self, _draws: Draws, _surface: bool, _margin: Float) -> Vec3 {
        [0.0; 3].into()
    }

    /// Whether it holds the point once grown by `growth`, and by `cap_growth` at any caps.
    fn contains(&self, _point: Vec3, _growth: Float, _cap_growth: Float) -> Mask {
        false.into()
    }

    /// The outward normal, at any length, and whether the point is more than `tolerance` behind it.
    fn normal(&self, point: Vec3, tolerance: Float) -> (Vec3, Mask);

    /// The distance from its surface, negative inside, if it has one that is swept in its own frame.
    fn distance(&self, _point: Vec3) -> Option<Float> {
        None
    }

    /// The signed distance from the nearest point of its surface, and the outward unit normal there. Beyond `reach`
    /// it may be anything greater.
    fn nearest(&self, point: Vec3, _reach: Float) -> (Float, Vec3) {
        (point.length(), point.normalize_or([0.0, 1.0, 0.0].into()))
    }

    /// The distance and the inward normal of each wall that a point inside can lean on at once.
    fn inner_walls(&self, point: Vec3) -> Vec<(Float, Vec3)> {
        let (distance, outward) = self.nearest(point, 0.0.into());
        vec![(-distance, -outward)]
    }

    /// A mesh has no one inside, so each of its triangles decides which side a particle is on.
    fn as_mesh(&self) -> Option<&mesh::MeshShape> {
        None
    }

    fn hit_from_outside(&self, _ray: &Ray) -> Hit {
        Hit::none()
    }

    fn hit_from_inside(&self, _ray: &Ray) -> Hit {
        Hit::none()
    }

    /// The nearest point at least `margin` inside its curved walls, if it has any.
    fn confine(&self, _point: Vec3, _margin: Float) -> Option<Vec3> {
        None
    }
}

/// The point of the plane y = 0 at a distance from the origin, `turns` of the way round.
fn around_y(distance: Float, turns: Float) -> Vec3 {
    let (sine, cosine) = math::sin_cos_turns(turns);
    Vec3::new(cosine * distance, 0.0.into(), sine * distance)
}

/// The unit vector whose y is `cosine`, `turns` of the way round.
pub(crate) fn direction_about_y(cosine: Float, turns: Float) -> Vec3 {
    Vec3 { y: cosine, ..around_y(((1.0 - cosine) * (cosine + 1.0)).max(0.0).sqrt(), turns) }
}

fn along_y(y: Float) -> Vec3 {
    Vec3::new(0.0.into(), y, 0.0.into())
}

fn flattened(v: Vec3) -> Vec3 {
    Vec3 { y: 0.0.into(), ..v }
}

/// `v`, shortened if it is longer than `length`.
fn limited(v: Vec3, length: Float) -> Vec3 {
    v * (length.max(0.0) / v.length().max(1e-20)).min(1.0)
}
