//! Zones.

use glam::DVec3;
use glimt_doc::spk::Scalar;
use glimt_sim::effect::{FaceWeights, Shape, Space, Transform, Zone};

use super::{Exporter, Frame, Object, wide};

/// Where SPARK gives a zone's normals at particles that start in it or on it.
pub(super) fn points_inwards(zone: &Zone, is_surface: bool) -> bool {
    match zone.shape {
        Shape::Box { .. } => true,
        Shape::Sphere { .. } | Shape::Cylinder { .. } => !is_surface,
        _ => false,
    }
}

impl Exporter<'_> {
    /// `is_surface` says that particles start on its surface.
    pub(super) fn zone(&mut self, at: &str, zone: &Zone, outer: Frame, is_surface: bool) -> Scalar {
        let own = Transform { position: zone.position, rotation: zone.rotation.unwrap_or_default(), scale: 1.0 };
        let frame = outer.then(zone.space, Some(own));
        let length = |metres: f32| metres * frame.scale;
        let object = match zone.shape {
            Shape::Point => Object::new("Point"),
            Shape::Sphere { radius } => Object::new("Sphere").with("radius", length(radius)),
            Shape::Plane { normal } => Object::new("Plane").with("normal", frame.direction(normal)),
            Shape::Ring { normal, radius, inner_radius } => Object::new("Ring")
                .with("normal", frame.direction(normal))
                .with("radius", [inner_radius, radius].map(length)),
            Shape::Box { size, face_weights } => {
                let is_uneven = is_surface && face_weights != FaceWeights::Equal && size != [size[0]; 3];
                self.differs(at, &[(is_uneven, "face_weights", "each face gets a sixth of the particles")]);
                let [up, front] = [DVec3::Y, DVec3::Z].map(|axis| frame.direction(axis.as_vec3().into()));
                Object::new("Box").with("dimensions", wide(size.map(length))).with("up", up).with("front", front)
            }
            Shape::Cylinder { axis, radius, height, caps, .. } => {
                self.differs(at, &[(is_surface && caps, "caps", "no particles start on the caps")]);
                // SPARK takes 0 as 1.
                let [radius, height] = [radius, height].map(|metres| length(metres).max(1e-9));
                Object::new("Cylinder")
                    .with("height", height)
                    .with("radius", radius)
                    .with("axis", frame.direction(axis))
            }
            Shape::Cone { .. } | Shape::Line { .. } | Shape::Mesh { .. } => {
                self.lacks(at, &[(true, "type", "cones, lines or meshes")]);
                Object::new("Point")
            }
        };
        let is_free = frame.space == Space::World && outer.space == Space::Parent;
        self.add(object.with("position", frame.point([0.0; 3])).with("shared", is_free.then_some(true)))
    }
}
