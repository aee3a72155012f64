//! Zones, ready to draw.

use glam::{Affine3A, DVec3, Vec3A};

use super::clock;
use super::records::Programs;
use super::runtime::Runtime;
use super::worker::Crew;
use crate::lower::solids::SOLID_NUMBERS;
use crate::{Appearance, SolidShape};

/// A zone at the time drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct DrawnSolid {
    /// Its shape.
    pub shape: SolidShape,
    /// Places that relative to [`DrawData::origin`](crate::DrawData::origin). Its axes are at right angles.
    pub transform: Affine3A,
    /// Linear.
    pub color: [f32; 3],
    /// Particles are kept inside it, so only its far walls should be drawn.
    pub is_container: bool,
    /// That of its instance.
    pub appearance: Appearance,
}

impl Runtime {
    pub fn add_solids(&self, crew: &Crew, eye: DVec3, solids: &mut Vec<DrawnSolid>) {
        for plan in &self.compiled.plan.meetings.solids {
            for (instance, row) in
                self.instances.iter().zip(0..).filter(|(instance, _)| instance.alive && instance.appearance.visible)
            {
                let share = (clock::seconds(instance.remainder) / clock::seconds(self.compiled.step_ticks)) as f32;
                let programs = Programs { compiled: &self.compiled, hoisted: &self.hoisted, row };
                let numbers: [f32; SOLID_NUMBERS] = programs.numbers(crew, plan.program);
                let between =
                    std::array::from_fn(|index| numbers[index] + (numbers[12 + index] - numbers[index]) * share);
                let mut transform = Affine3A::from_cols_array(&between);
                transform.translation += Vec3A::from((instance.origin - eye).as_vec3());
                let [.., r, g, b, opacity] = numbers;
                if opacity > 0.0 {
                    solids.push(DrawnSolid {
                        shape: plan.shape.clone(),
                        transform,
                        color: [r, g, b],
                        is_container: plan.is_container,
                        appearance: instance.appearance,
                    });
                }
            }
        }
    }
}
