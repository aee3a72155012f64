//! A zone at its place among the particles.

use glimt_doc::Fault;
use glimt_kernel::{Bundle, Float, Mask, Traced, Vec3, when};

use super::cone::Cone;
use super::cuboid::Cuboid;
use super::cylinder::Cylinder;
use super::mesh::MeshShape;
use super::plane::{HalfSpace, Plane};
use super::point::Point;
use super::ring::Ring;
use super::sphere::Sphere;
use super::sweep::{Hit, Ray};
use super::{Crossing, Draws, Geometry, Leg, SKIN, Sides, TOLERANCE};
use crate::effect::{Normals, Shape, Zone, ZoneTest};
use crate::extend::{Frame, Particle, Placement, Scope};

/// A zone at its place among the particles.
pub struct PlacedZone {
    pub(super) geometry: Box<dyn Geometry>,
    pub(crate) placement: Placement,
    pub(super) plane: Option<Plane>,
    steps_per_second: f32,
    normals: Normals,
    emit_margin: f32,
    /// At the walls, and at any caps.
    test_margins: [f32; 2],
}

/// The shape's axis, if it has one, and its geometry at a scale.
fn geometry(scope: &Scope, shape: &Shape, scale: Float) -> (Option<Vec3>, Box<dyn Geometry>) {
    let length = |field, value| scope.number(field, value) * scale;
    match *shape {
        Shape::Point => (None, Box::new(Point)),
        Shape::Sphere { radius } => (None, Box::new(Sphere { radius: length("radius", radius) })),
        Shape::Plane { normal } => (Some(scope.direction("normal", normal)), Box::new(HalfSpace)),
        Shape::Ring { normal, radius, inner_radius } => {
            if inner_radius > radius && !scope.is_driven("radius") && !scope.is_driven("inner_radius") {
                scope.reject("inner_radius", Fault::OutOfRange, "the hole is larger than the ring");
            }
            let outer = length("radius", radius);
            let ring = Ring { inner: length("inner_radius", inner_radius).min(outer), outer };
            (Some(scope.direction("normal", normal)), Box::new(ring))
        }
        Shape::Box { size, face_weights } => {
            (None, Box::new(Cuboid { half: scope.vector("size", size) * (scale * 0.5), face_weights }))
        }
        Shape::Cylinder { axis, radius, height, caps, .. } => {
            let cylinder =
                Cylinder { radius: length("radius", radius), half_height: length("height", height) * 0.5, caps };
            (Some(scope.direction("axis", axis)), Box::new(cylinder))
        }
        Shape::Cone { axis, radius, tip_radius, height, caps } => {
            let (base, tip) = (length("radius", radius), length("tip_radius", tip_radius));
            (
                Some(scope.direction("axis", axis)),
                Box::new(Cone { base, tip, half_height: length("height", height) * 0.5, caps }),
            )
        }
        Shape::Line { from, to } => {
            let way = scope.vector("to", to) - scope.vector("from", from);
            let line = Cylinder { radius: 0.0.into(), half_height: way.length() * (scale * 0.5), caps: false };
            (Some(way.normalize_or([0.0, 1.0, 0.0].into())), Box::new(line))
        }
        Shape::Mesh { ref file, scale: stretch } => match MeshShape::new(scope, file, stretch, scale) {
            Some(mesh) => (None, Box::new(mesh)),
            None => (None, Box::new(Point)),
        },
    }
}

impl PlacedZone {
    /// Places the zone in the field `field` of `scope`.
    pub fn new(scope: &Scope, field: &str, zone: &Zone) -> Self {
        let scope = scope.at(scope.site.child(field).placed(zone.space, None));
        let origins = scope.moving_vector("position", zone.position).map(Frame::at);
        let mut placement = scope.placement().then_moving(origins.each_ref());
        if let Some(rotation) = zone.rotation {
            placement = placement.then_moving(scope.moving_vector("rotation", rotation).map(Frame::turned).each_ref());
        }
        if let Shape::Line { from, to } = zone.shape {
            placement = placement.then(&Frame::at((scope.vector("from", from) + scope.vector("to", to)) * 0.5));
        }
        let (axis, geometry) = geometry(&scope, &zone.shape, placement.scale());
        if let Some(axis) = axis {
            placement = placement.then(&Frame::with_y_axis(axis));
        }
        let cap_margin = if let Shape::Cylinder { cap_margin, .. } = zone.shape { cap_margin } else { None };
        // Otherwise the optimiser reads it from other shapes too, which is harmless but alarms valgrind.
        let test_margins = [zone.test_margin, std::hint::black_box(cap_margin).unwrap_or(zone.test_margin)];
        let mut placed = Self {
            geometry,
            placement,
            plane: None,
            steps_per_second: scope.effect.steps_per_second as f32,
            normals: zone.normals,
            emit_margin: zone.emit_margin,
            test_margins,
        };
        if let Shape::Plane { .. } = zone.shape {
            placed.plane = Some(Plane::new(placement.frame(), placement.frame_before(), placed.size()));
        }
        placed
    }

    pub(crate) fn as_plane(&self) -> Option<&Plane> {
        self.plane.as_ref()
    }

    /// Where it is.
    pub fn centre(&self) -> Vec3 {
        self.placement.point([0.0; 3].into())
    }

    /// How large its coordinates are, and so their rounding errors.
    pub(crate) fn size(&self) -> Float {
        self.centre().abs().sum() + self.geometry.extent() + 1.0
    }

    /// How fast it is carried along by its instance and by changes to its fields.
    pub fn velocity(&self) -> Vec3 {
        let Placement { root, local, local_before } = self.placement;
        root.velocity
            + root.now.direction(local.origin - local_before.origin) * (root.now.scale * self.steps_per_second)
    }

    /// How fast one of its points moves, turning included.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        let (now, before, root) = (self.placement.frame(), self.placement.frame_before(), self.placement.root);
        // As differences, so that what is at rest gives exactly 0.
        let origin = (now.origin - before.origin) - (root.now.origin - root.before.origin);
        let change = Frame { origin, axes: [0, 1, 2].map(|axis| now.axes[axis] - before.axes[axis]), ..now };
        change.unscaled_point(self.local(point)) * self.steps_per_second + root.velocity
    }

    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        self.placement.frame().unscaled_local(point)
    }

    /// A uniform draw from its surface or volume, for a particle of this radius. A point on a mesh comes with the
    /// normal of its own triangle.
    pub fn sample(&self, draws: Draws, surface: bool, radius: Float) -> (Vec3, Option<Vec3>) {
        let (point, normal) = match self.geometry.as_mesh().filter(|_| surface).map(|mesh| mesh.sample_surface(draws)) {
            Some((point, outward)) => (point, Some(self.oriented((outward, false.into())))),
            None => (self.geometry.sample(draws, surface, radius * self.emit_margin), None),
        };
        (self.placement.direction(point) + self.centre(), normal)
    }

    /// Whether the particle passes the test `inside` or `outside`. The other tests are about its path, and
    /// give nothing here.
    pub fn holds(&self, test: ZoneTest, particle: &Particle) -> Option<Mask> {
        let contains = |radius: Float| {
            let [growth, cap_growth] = self.test_margins.map(|margin| radius * margin);
            self.geometry.contains(self.local(particle.position), growth, cap_growth)
        };
        match test {
            ZoneTest::Inside => Some(contains(particle.radius())),
            ZoneTest::Outside => Some(!contains(-particle.radius())),
            ZoneTest::Cross | ZoneTest::Enter | ZoneTest::Leave => None,
        }
    }

    /// The normal at a point, at any length. It is zero where the zone has none.
    pub fn normal(&self, point: Vec3) -> Vec3 {
        self.oriented(self.geometry.normal(self.local(point), self.size() * SKIN))
    }

    fn oriented(&self, (outward, behind): (Vec3, Mask)) -> Vec3 {
        let outward = self.placement.direction(outward);
        match self.normals {
            Normals::Outward => outward,
            Normals::Inward => -outward,
            Normals::Facing => behind.select(-outward, outward),
        }
    }

    /// The unit normal at a point, on the same side as `side`.
    pub fn normal_towards(&self, point: Vec3, side: Vec3) -> Vec3 {
        let normal = self.normal(point).normalize_or(side);
        normal * normal.dot(side).sign()
    }

    fn frame_at_start(&self, leg: Leg) -> Frame {
        if leg.opens_step { self.placement.frame_before() } else { self.placement.frame() }
    }

    /// The leg as the zone sees it, and its signed distance at the start.
    fn ray(&self, leg: Leg) -> Option<(Ray, Float)> {
        let start = self.frame_at_start(leg).unscaled_local(leg.from);
        let distance = self.geometry.distance(start)?;
        let travel = self.local(leg.to) - start;
        let noise = (travel.length() + self.size()) * (2.0 * TOLERANCE);
        Some((Ray { start, travel, radius: leg.radius.max(noise), noise }, distance))
    }

    pub(super) fn starts_inside(&self, distance: Float, sides: Sides) -> Mask {
        distance.lt(sides.threshold(self.size() * TOLERANCE))
    }

    /// A quick test that is set wherever [`Self::cross`] could find a crossing.
    pub fn may_cross(&self, leg: Leg, sides: Sides) -> Mask {
        match (&self.plane, self.ray(leg)) {
            (Some(plane), _) => plane.is_crossed(leg, sides),
            (_, Some((ray, distance))) => {
                if let Some(mesh) = self.geometry.as_mesh() {
                    return mesh.may_hit(&ray);
                }
                let reach = ray.travel.length() + ray.radius + ray.noise;
                distance.abs().le(reach) & sides.admits(self.starts_inside(distance, sides))
            }
            _ => false.into(),
        }
    }

    /// Where a particle first touches the surface along a leg, however thin the zone or long the leg.
    pub fn cross(&self, leg: Leg, sides: Sides) -> Crossing {
        let Some((ray, distance)) = self.ray(leg) else {
            return self.plane.map_or_else(Crossing::none, |plane| plane.cross(leg, sides));
        };
        let from_inside = self.starts_inside(distance, sides);
        let hit = match (self.geometry.as_mesh(), sides) {
            (Some(mesh), _) => mesh.hit(&ray, sides),
            (_, Sides::Outside) => self.geometry.hit_from_outside(&ray),
            (_, Sides::Inside) => self.geometry.hit_from_inside(&ray),
            (_, Sides::Both) => {
                let outside = when(!from_inside, Hit::none(), || self.geometry.hit_from_outside(&ray));
                when(from_inside, outside, || self.geometry.hit_from_inside(&ray))
            }
        };
        let (frame, fall) = (self.placement.frame(), (-hit.normal.dot(ray.travel)).max(1e-20));
        let clear = ray.at((hit.time - self.size() * SKIN / fall).max(0.0));
        Crossing {
            mask: hit.mask & (sides.admits(from_inside) | self.geometry.as_mesh().is_some().into()),
            share: hit.time,
            // As a difference, so that a particle that cannot move does not creep by rounding.
            position: frame.unscaled_point(clear) - self.frame_at_start(leg).unscaled_point(ray.start) + leg.from,
            normal: frame.direction(hit.normal),
            depth: fall * (hit.time - 1.0).min(0.0),
            from_inside,
        }
    }

    /// `then(crossing)` for the particles that cross along a leg, and `otherwise` for the rest. Those that
    /// are nowhere near cost only the quick test.
    pub fn on_crossing<B: Bundle<Traced>>(
        &self,
        leg: Leg,
        sides: Sides,
        otherwise: B,
        then: impl FnOnce(Crossing) -> B,
    ) -> B {
        when(self.may_cross(leg, sides), otherwise, || {
            let crossing = self.cross(leg, sides);
            // The quick test of a plane is exact.
            when(crossing.mask | self.plane.is_some().into(), otherwise, || then(crossing))
        })
    }

    /// Brings a point back within curved walls where `mask` is set. A bounce is worked out on the tangent
    /// plane, which lies outside them.
    pub(crate) fn confine(&self, point: Vec3, radius: Float, mask: Mask) -> Vec3 {
        let confined = self.geometry.confine(self.local(point), self.size() * (2.0 * SKIN) + radius);
        confined.map_or(point, |local| mask.select(self.placement.frame().unscaled_point(local), point))
    }
}
