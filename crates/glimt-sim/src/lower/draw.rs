//! The program that turns particles into sprites, as they were a moment before the end of the step.

use glimt_kernel::{Bundle, Column, Float, Type, Uint};

use super::color;
use super::layout::column;
use super::particle::Particle;
use super::scope::Scope;
use super::step::Modules;
use super::track::Tracks;
use crate::effect::{ColorSpace, Facing, Parameter, Renderer};

/// The state column that holds how many seconds to go back. It follows the longest sprite.
pub(crate) const REWIND: usize = 11;

/// How many columns a group's sprites have. See [`Sprites`](crate::Sprites).
pub(crate) fn sprite_columns(renderer: &Renderer) -> usize {
    if renderer.facing == Facing::Velocity { 11 } else { 8 }
}

pub(super) fn trace_draw(scope: &Scope, group: usize, modules: &Modules) {
    let settings = &scope.effect.groups[group];
    let mut particle = Particle::load(scope.clone(), group, Column::Input);
    let rewind = Float::load(Column::State(REWIND));
    // Only a given particle that has not stepped yet has no age at all.
    let unborn = particle.age.lt(rewind) & particle.age.gt(0.0) & particle.births_are_spread().into();

    particle.dt = rewind.min(particle.age);
    particle.age = particle.age - particle.dt;
    particle.settle_life();
    if !settings.still {
        particle.position = particle.velocity * -particle.dt + particle.position;
    }
    particle.for_each(modules, |module, scope, particle| module.rewind(scope, particle));
    particle.interpolate_parameters(Tracks::Repeatable);
    particle.interpolate_color(Tracks::Repeatable);

    let mut packed = (Uint::from(u32::MAX), Uint::from(u32::MAX));
    if particle.has(column::COLOR[0]) {
        packed = column::COLOR.map(|name| Uint(particle.word(name, Type::Uint))).into();
        if settings.color_space == ColorSpace::Srgb {
            packed = color::packed_to_linear(packed.0, packed.1);
        }
    }
    let radius =
        particle.parameter(Parameter::Scale) * (scope.number("radius", settings.radius) * scope.placement().scale());
    let [angle, frame] = [Parameter::Angle, Parameter::Frame].map(|parameter| particle.parameter(parameter));
    let sprite = (particle.position, unborn.select(0.0.into(), radius), packed, (angle, frame), particle.velocity);
    let words = sprite.to_words().into_iter().take(sprite_columns(&settings.renderer));
    words.enumerate().for_each(|(index, word)| word.store(index));
}
