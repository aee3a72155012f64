//! Zones.

use glam::{DMat3, DVec3, EulerRot};
use glimt_doc::Error;
use glimt_sim::effect::{FaceWeights, Normals, Shape, Space, Zone};

use crate::objects::Object;
use crate::transforms::Placed;
use crate::values::floats;

/// What stands in for a missing zone: a shared point at the origin.
pub(crate) fn missing() -> Zone {
    Zone { space: Space::World, ..Zone::default() }
}

pub(crate) fn zone(object: Object, placed: Placed) -> Result<Zone, Error> {
    let up = |id| placed.direction(object, id, DVec3::Y);
    let in_place_of_none = if object.file().is_of_controller_family { 0.0 } else { 1.0 };
    let size = |id| object.get(id, 1.0).map(|size: f32| if size > 0.0 { size } else { in_place_of_none });
    // A particle's radius shrinks round walls and grows flat ones.
    let (shape, test_margin) = match object.class() {
        "Point" => (Shape::Point, 0.0),
        "Sphere" => (Shape::Sphere { radius: object.get("radius", 1f32)?.max(0.0) }, -1.0),
        "Plane" => (Shape::Plane { normal: up("normal")? }, 1.0),
        "Ring" => {
            let [a, b] = object.pair("radius", [0f32, 1.0])?.map(f32::abs);
            (Shape::Ring { normal: up("normal")?, radius: a.max(b), inner_radius: a.min(b) }, 0.0)
        }
        "Box" => {
            let size = floats(object.get("dimensions", DVec3::ONE)?.abs());
            (Shape::Box { size, face_weights: FaceWeights::Equal }, 1.0)
        }
        "Cylinder" => {
            let (axis, radius, height) = (up("axis")?, size("radius")?, size("height")?);
            (Shape::Cylinder { axis, radius, height, caps: false, cap_margin: Some(1.0) }, -1.0)
        }
        _ => return Ok(object.skip("it is not a zone that SPARK has").unwrap_or_else(missing)),
    };
    let is_box = matches!(shape, Shape::Box { .. });
    Ok(Zone {
        rotation: if is_box { box_rotation(object, placed)? } else { None },
        space: placed.space,
        normals: if is_box { Normals::Inward } else { Normals::Facing },
        emit_margin: 1.0,
        test_margin,
        ..Zone::new(shape, placed.point(object, "position")?)
    })
}

fn box_rotation(object: Object, placed: Placed) -> Result<Option<[f32; 3]>, Error> {
    let (mut front, mut up) = (object.get("front", DVec3::Z)?, object.get("up", DVec3::Y)?);
    if front.cross(up) == DVec3::ZERO {
        (front, up) = (DVec3::Z, DVec3::Y);
    }
    let z = placed.vector(front).normalize_or(DVec3::Z);
    let x = placed.vector(up).cross(z).normalize_or(z.any_orthonormal_vector());
    let degrees = DVec3::from(DMat3::from_cols(x, z.cross(x), z).to_euler(EulerRot::XYZEx)).map(f64::to_degrees);
    Ok((degrees != DVec3::ZERO).then(|| floats(degrees)))
}
