//! Where the parts of an effect are, and the outlines of their zones.

use std::f64::consts::TAU;

use glimt::doc::{Document, Id};
use glimt::effect::{Shape, Transform, Zone};
use glimt::glam::{DAffine3, DQuat, DVec3, EulerRot, Vec3};
use glimt::render::Line;

/// An endless plane is shown to this many metres from its middle.
const PLANE: f64 = 2.0;
const SIDES: u32 = 40;

/// A place within an effect.
#[derive(Clone, Copy)]
pub struct Frame {
    transform: DAffine3,
    /// It does not follow the instance.
    is_free: bool,
}

impl Frame {
    const WORLD: Self = Self { transform: DAffine3::IDENTITY, is_free: true };

    pub fn in_world(&self, instance: DAffine3) -> DAffine3 {
        if self.is_free { self.transform } else { instance * self.transform }
    }

    /// That which an item's `transform` is relative to.
    fn outside(self, document: &Document, item: Id) -> Self {
        if document.get(item, "space").is_some_and(|space| space == "world") { Self::WORLD } else { self }
    }

    /// That of what is in an item, unless an expression moves that.
    fn inside(self, document: &Document, item: Id) -> Option<Self> {
        let own = document.get(item, "transform").map_or(Ok(Transform::default()), serde_json::from_value).ok()?;
        let own = DAffine3::from_scale_rotation_translation(
            DVec3::splat(own.scale.into()),
            turn(own.rotation),
            vector(own.position),
        );
        let outside = self.outside(document, item);
        Some(Self { transform: outside.transform * own, ..outside })
    }
}

/// Something with a position that can be dragged.
pub struct Part {
    pub item: Id,
    pub field: &'static str,
    /// What the position and the lines are in.
    pub frame: Frame,
    pub position: DVec3,
    pub lines: Vec<[DVec3; 2]>,
}

fn vector(parts: [f32; 3]) -> DVec3 {
    Vec3::from(parts).into()
}

fn turn(degrees: [f32; 3]) -> DQuat {
    let [x, y, z] = degrees.map(|angle| f64::from(angle).to_radians());
    DQuat::from_euler(EulerRot::ZYX, z, y, x)
}

fn round_y(radius: f32, height: f32, step: u32) -> DVec3 {
    let (sin, cos) = (f64::from(step) / f64::from(SIDES) * TAU).sin_cos();
    DVec3::new(cos * f64::from(radius), height.into(), sin * f64::from(radius))
}

fn circle(radius: f32, height: f32) -> impl Iterator<Item = [DVec3; 2]> {
    (0..SIDES).map(move |step| [step, step + 1].map(|step| round_y(radius, height, step)))
}

fn tube([base, tip]: [f32; 2], height: f32) -> Vec<[DVec3; 2]> {
    let sides = (0..4)
        .map(|side| [round_y(base, -height / 2.0, side * SIDES / 4), round_y(tip, height / 2.0, side * SIDES / 4)]);
    circle(base, -height / 2.0).chain(circle(tip, height / 2.0)).chain(sides).collect()
}

/// The lines of a shape about its own origin. `mesh` gives the bounds of a model.
fn outline(shape: &Shape, mesh: impl Fn(&str) -> Option<[Vec3; 2]>) -> Vec<[DVec3; 2]> {
    let (axis, lines): (_, Vec<_>) = match *shape {
        Shape::Point => return Vec::new(),
        Shape::Line { from, to } => return vec![[from, to].map(vector)],
        Shape::Box { size, .. } => return Line::edges_of([-0.5, 0.5].map(|half| vector(size) * half)).collect(),
        Shape::Mesh { ref file, scale } => {
            return mesh(file)
                .into_iter()
                .flat_map(|bounds| Line::edges_of(bounds.map(|corner| corner.as_dvec3() * vector(scale))))
                .collect();
        }
        Shape::Sphere { radius } => {
            let turns = DVec3::AXES.map(|axis| DQuat::from_rotation_arc(DVec3::Y, axis));
            return turns
                .into_iter()
                .flat_map(|turn| circle(radius, 0.0).map(move |ends| ends.map(|end| turn * end)))
                .collect();
        }
        Shape::Plane { normal } => {
            let square = Line::edges_of([-PLANE, PLANE].map(|half| DVec3::new(half, 0.0, half)));
            (normal, square.chain([[DVec3::ZERO, DVec3::Y * 0.3]]).collect())
        }
        Shape::Ring { normal, radius, inner_radius } => {
            (normal, circle(radius, 0.0).chain(circle(inner_radius, 0.0)).collect())
        }
        Shape::Cylinder { axis, radius, height, .. } => (axis, tube([radius; 2], height)),
        Shape::Cone { axis, radius, tip_radius, height, .. } => (axis, tube([radius, tip_radius], height)),
    };
    let turn = DQuat::from_rotation_arc(DVec3::Y, vector(axis).normalize_or(DVec3::Y));
    lines.into_iter().map(|ends| ends.map(|end| turn * end)).collect()
}

/// Those of an effect. What an expression moves or sizes is left out, since it differs from moment to moment.
pub fn parts_of(document: &Document, effect: Id, mesh: impl Fn(&str) -> Option<[Vec3; 2]>) -> Vec<Part> {
    let (mut parts, top) = (Vec::new(), Frame { is_free: false, ..Frame::WORLD }.inside(document, effect));
    let point = |item, field, frame| {
        Some(Part {
            item,
            field,
            frame,
            position: DVec3::from_array(document.read(item, field).ok()?),
            lines: Vec::new(),
        })
    };
    for (group, frame) in
        document.items(effect, "groups").filter_map(|group| Some((group, top?.inside(document, group)?)))
    {
        parts.extend(
            top.and_then(|top| point(group, "transform/position", top))
                .filter(|_| document.get(group, "transform").is_some()),
        );
        let items = ["emitters", "modifiers"].into_iter().flat_map(|list| document.items(group, list));
        for (item, frame) in items.filter_map(|item| Some((item, frame.inside(document, item)?))) {
            parts.extend(point(item, "position", frame));
            for (at, field) in [("zone", "zone/position"), ("avoid/zone", "avoid/zone/position")] {
                let is_there = at == "zone" || document.get(item, "avoid").is_some();
                let Some(zone) = document.read::<Zone>(item, at).ok().filter(|_| is_there) else { continue };
                let (position, turn) = (vector(zone.position), turn(zone.rotation.unwrap_or_default()));
                let lines =
                    outline(&zone.shape, &mesh).into_iter().map(|ends| ends.map(|end| position + turn * end)).collect();
                let frame = if zone.space == glimt::effect::Space::World { Frame::WORLD } else { frame };
                parts.extend(point(item, field, frame).map(|part| Part { lines, ..part }));
            }
        }
    }
    parts
}
