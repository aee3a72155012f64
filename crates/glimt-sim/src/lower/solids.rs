//! Zones that are drawn.

use glimt_doc::Error;
use glimt_kernel::{Bundle, Float, Vec3};

use super::blueprint::{Blocks, Lowering};
use super::color::Rgba;
use super::meetings::store_all;
use super::scope::Scope;
use crate::SolidShape;
use crate::effect::{Color, Shape, Zone};
use crate::zones::PlacedZone;

/// How many numbers the program of a solid gives: its axes and origin before and after the step, and its colour.
pub(crate) const SOLID_NUMBERS: usize = 2 * 12 + 4;

/// A zone that a module wants drawn.
pub struct Solid {
    shape: SolidShape,
    is_container: bool,
    zone: PlacedZone,
    size: Vec3,
    color: Rgba,
}

impl Solid {
    /// From two fields of `scope`, unless the zone has no surface. Only the far walls of a container are drawn.
    pub fn new(
        scope: &Scope,
        (field, zone): (&str, &Zone),
        (color_field, color): (&str, Color),
        is_container: bool,
    ) -> Option<Self> {
        let own = scope.child(field);
        let round =
            |radius, height: Float| Vec3::new(own.number("radius", radius), height, own.number("radius", radius));
        let (shape, size) = match zone.shape {
            Shape::Point | Shape::Line { .. } => return None,
            Shape::Cone { radius, tip_radius, height, .. } => {
                let widest = own.number("radius", radius).max(own.number("tip_radius", tip_radius));
                let shape = SolidShape::Cone { taper: (radius - tip_radius) / radius.max(tip_radius).max(1e-20) };
                (shape, Vec3::new(widest, own.number("height", height) * 0.5, widest))
            }
            Shape::Sphere { radius } => (SolidShape::Sphere, round(radius, own.number("radius", radius))),
            Shape::Plane { .. } => (SolidShape::Plane, [1.0; 3].into()),
            Shape::Ring { radius, inner_radius, .. } => {
                (SolidShape::Ring { hole: inner_radius / radius.max(1e-20) }, round(radius, 1.0.into()))
            }
            Shape::Box { size, .. } => (SolidShape::Box, own.vector("size", size) * 0.5),
            Shape::Cylinder { radius, height, .. } => {
                (SolidShape::Cylinder, round(radius, own.number("height", height) * 0.5))
            }
            Shape::Mesh { ref file, scale } => {
                (SolidShape::Mesh(scope.effect.assets.mesh(file)?.clone()), scale.into())
            }
        };
        let color = Rgba::new(&scope.colors(color_field, &[color])).to_linear();
        Some(Self { shape, is_container, zone: PlacedZone::new(scope, field, zone), size, color })
    }
}

#[derive(Clone)]
pub(crate) struct SolidPlan {
    pub shape: SolidShape,
    pub is_container: bool,
    pub program: usize,
}

impl Lowering<'_> {
    pub(super) fn solid(&mut self, module: (usize, usize)) -> Result<Option<SolidPlan>, Error> {
        let (graph, solid) = self.ask(module, |module, scope| {
            let Solid { shape, is_container, zone, size, color } = module.solid(scope)?;
            let frames = [zone.placement.frame_before(), zone.placement.frame()].map(|frame| {
                let [x, y, z] = [0, 1, 2].map(|axis| frame.axes[axis] * (size.to_array()[axis] * frame.scale));
                (x, y, z, frame.origin)
            });
            store_all((frames[0], frames[1], color).to_words());
            Some((shape, is_container))
        });
        let plan = |(shape, is_container)| {
            Ok(SolidPlan { shape, is_container, program: self.add_other(module.0, Blocks::Single, graph)? })
        };
        solid.map(plan).transpose()
    }
}
