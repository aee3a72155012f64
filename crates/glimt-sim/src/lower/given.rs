//! The program that takes in given particles.

use glimt_doc::{Error, Fault};
use glimt_kernel::{Column, Float, Mask, Type, Uint, Vec3};

use super::color::{self, Rgba};
use super::layout::{column, uniform};
use super::particle::Particle;
use super::scope::Scope;
use super::step::Modules;
use super::track::Tracks;
use crate::effect::{AssetKind, ColorSpace, Effect, Parameter, Particles};

/// The input columns are the two words of the id, and then those of [`Particles::numbers`]. NaN is a number that
/// is not given.
pub(crate) const FIRST_NUMBER: usize = 2;

/// A column that a group has only for the sake of particles that a host gave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GivenColumn {
    pub group_salt: u32,
    pub name: &'static str,
}

/// The columns that a group needs in order to lose nothing of these particles.
pub(crate) fn needed_columns(particles: &Particles) -> impl Iterator<Item = &'static str> {
    let differs =
        |parameter: &Parameter| particles.parameter(*parameter).iter().any(|&value| value != parameter.default_value());
    let parameters = Parameter::ALL.map(|parameter| differs(&parameter).then_some(parameter.name()));
    let color = column::COLOR.map(|name| particles.colors.iter().any(|&color| color != [1.0; 4]).then_some(name));
    let high_id = particles.ids.iter().any(|&id| id >> 32 != 0).then_some(column::ID[1]);
    color.into_iter().chain(parameters).chain([high_id]).flatten()
}

/// Those for the particles that a group starts with, once they are known to fit it.
pub(super) fn file_columns(effect: &Effect, group: usize) -> Result<Vec<&'static str>, Error> {
    let settings = &effect.groups[group];
    let particles = settings.particles.as_ref().and_then(|name| effect.assets.particles(name)).unwrap_or_default();
    if particles.len() > settings.capacity as usize {
        let message =
            format!("there are {} particles, but the group's capacity is {}", particles.len(), settings.capacity);
        return Err(Error::new(Fault::TooLarge, format!("groups/{group}/particles"), message));
    }
    Ok(needed_columns(&particles).collect())
}

fn is_given(value: Float) -> Mask {
    value.le(value)
}

pub(super) fn trace_given(scope: &Scope, group: usize, modules: &Modules) {
    let settings = &scope.effect.groups[group];
    if let Some(name) = settings.particles.as_ref().filter(|name| scope.effect.assets.particles(name).is_none()) {
        scope.want("particles", name, AssetKind::Particles);
    }
    let id = [0, 1].map(|word| Uint::load(Column::Input(word)));
    let mut numbers = (FIRST_NUMBER..).map(|column| Float::load(Column::Input(column)));
    let mut next = || numbers.next().expect("the range has no end");
    let or = |given: Float, otherwise: Float| is_given(given).select(given, otherwise);
    let [position, velocity] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| or(next(), 0.0.into()))));
    let (srgb, parameters, age, lifetime) = ([(); 4].map(|()| next()), Parameter::ALL.map(|_| next()), next(), next());

    let (mut particle, placement) =
        (Particle::newborn(scope, group, id, Uint::uniform(uniform::SEED)), scope.placement());
    (particle.position, particle.velocity) = (placement.point(position), placement.vector(velocity));
    (particle.start, particle.age) = (particle.position, or(age, 0.0.into()));
    particle.settle_birth();
    if !settings.immortal {
        particle.lifetime = or(lifetime, particle.lifetime);
    }
    particle.settle_life();
    particle.interpolate_parameters(Tracks::All);
    for (parameter, given) in Parameter::ALL.into_iter().zip(parameters) {
        if particle.has(parameter.name()) {
            particle.set_parameter(parameter, or(given, particle.parameter(parameter)));
        }
    }
    particle.interpolate_color(Tracks::All);
    if particle.has(column::COLOR[0]) {
        let given = Rgba::new(&srgb.map(|channel| or(channel, 0.0.into())));
        let (low, high) = color::pack(given.converted(ColorSpace::Srgb, settings.color_space));
        for (name, given) in column::COLOR.into_iter().zip([low, high]) {
            let own = Uint(particle.word(name, Type::Uint));
            particle.set_word(name, is_given(srgb[0]).select(given, own).0);
        }
    }
    // They were not born here, so they ask for no births.
    particle.present = false.into();
    particle.call_birth_hooks(modules);
    particle.finish(particle.killed());
}
