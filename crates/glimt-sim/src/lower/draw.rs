//! The program that turns particles into sprites, as they were a moment before the end of the step.

use glimt_kernel::{Bundle, Column, Float, Type, Uint, Vec3};

use super::color;
use super::layout::{column, uniform};
use super::particle::Particle;
use super::scope::Scope;
use super::step::Modules;
use super::track::Tracks;
use crate::effect::{AssetKind, ColorSpace, Effect, Form, Parameter, Up};

/// How many columns every sprite has.
pub(crate) const COMMON_COLUMNS: usize = 8;

/// How many a group's have. See [`Sprites`](crate::Sprites). The state column after those holds the seconds to go back.
pub(crate) fn sprite_columns(effect: &Effect, group: usize) -> usize {
    let look = &effect.groups[group].renderer;
    COMMON_COLUMNS
        + match look.form {
            Form::Sprite if look.turning().up == Up::Velocity => 3,
            Form::Sprite | Form::Point | Form::Sphere => 0,
            Form::Line | Form::Ribbon | Form::Mesh => 3,
            Form::Trail => 4 * look.trail.sampling(effect.steps_per_second).0,
        }
}

pub(super) fn trace_draw(scope: &Scope, group: usize, modules: &Modules) {
    let settings = &scope.effect.groups[group];
    let mut particle = Particle::load(scope.clone(), group, Column::Input);
    let (columns, mut stored, look) = (sprite_columns(scope.effect, group), particle.position, &settings.renderer);
    let rewind = Float::load(Column::State(columns));
    if let Some(name) = look.mesh.as_ref().filter(|name| scope.effect.assets.mesh(name).is_none()) {
        scope.want("renderer/mesh", name, AssetKind::Mesh);
    }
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

    let own_radius = particle.view().number("radius", settings.radius) * scope.placement().scale();
    if settings.local {
        stored = particle.carry(uniform::POSE, uniform::SHOWN_POSE)(stored);
    }
    let mut packed = (Uint::from(u32::MAX), Uint::from(u32::MAX));
    if particle.has(column::COLOR[0]) {
        packed = column::COLOR.map(|name| Uint(particle.word(name, Type::Uint))).into();
        if settings.color_space == ColorSpace::Srgb {
            packed = color::packed_to_linear(packed.0, packed.1);
        }
    }
    let radius = particle.parameter(Parameter::Scale) * own_radius;
    let [angle, frame] = [Parameter::Angle, Parameter::Frame].map(|parameter| particle.parameter(parameter));
    let common = (particle.position, unborn.select(0.0.into(), radius), packed, (angle, frame));
    let own = match look.form {
        Form::Trail => particle.trail(stored).into_iter().flat_map(Bundle::to_words).collect(),
        Form::Mesh if look.turning().up != Up::Velocity => {
            Vec3::from(["axis x", "axis y", "axis z"].map(|label| particle.random(scope, label) - 0.5)).to_words()
        }
        _ => particle.velocity.to_words(),
    };
    common.to_words().into_iter().chain(own).take(columns).enumerate().for_each(|(index, word)| word.store(index));
}
