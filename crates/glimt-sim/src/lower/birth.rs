//! The program that turns requests into particles.

use glimt_kernel::{Column, Float, Uint, Vec3};

use super::frame::{Frame, Root};
use super::layout::{column, request, uniform};
use super::particle::Particle;
use super::scope::{Scope, Site};
use super::spawn::{Event, Link};
use super::step::Modules;
use super::track::Tracks;
use crate::effect::{Launch, Space};

/// The lifetime of a particle that does not die of age.
pub(crate) const FOREVER: f32 = 1e30;

/// What asks for the births.
pub(super) enum Origin<'a> {
    Emitter(&'a Site, &'a Launch),
    Link(&'a Link),
}

fn number(field: usize) -> Float {
    Float::load(Column::Input(field))
}

fn vector(field: usize) -> Vec3 {
    [0, 1, 2].map(|axis| number(field + axis)).into()
}

impl<'a> Particle<'a> {
    /// A particle with its id and lifetime.
    pub(super) fn newborn(scope: &Scope<'a>, group: usize, id: [Uint; 2], seed: Uint) -> Self {
        let (mut particle, settings) = (Self::new(scope.clone(), group, id, seed), &scope.effect.groups[group]);
        for (name, word) in column::ID.into_iter().zip(id) {
            if particle.has(name) {
                particle.set_word(name, word.0);
            }
        }
        particle.lifetime = match settings.immortal {
            true => FOREVER.into(),
            false => scope.range("lifetime", settings.lifetime, particle.random(scope, "lifetime")),
        };
        particle
    }
}

/// Traces births into the group that `scope` belongs to.
pub(super) fn trace_birth(scope: &Scope, group: usize, modules: &Modules, origin: &Origin) {
    let settings = &scope.effect.groups[group];
    let [index, low, high] =
        [request::INDEX, request::ID, request::ID + 1].map(|field| Uint::load(Column::Input(field)));
    let id = [low + index, if let Origin::Link(_) = origin { high } else { 0.into() }];
    let mut particle = Particle::newborn(scope, group, id, Uint::load(Column::Input(request::SEED)));

    let spread = particle.births_are_spread();
    let delay = if spread { index.to_float() * number(request::SPACING) } else { 0.0.into() };
    let rest = if spread { (number(request::REST) - delay).max(0.0) } else { 0.0.into() };
    let carried = vector(request::VELOCITY);
    let (emitter, launch) = emitter_scope(scope, origin, carried * delay + vector(request::ORIGIN), rest);

    particle.interpolate_parameters(Tracks::All);
    particle.launch(&emitter, launch, carried);
    // Graphs of speed, or of a later parameter, can only be right now.
    particle.interpolate_parameters(Tracks::Repeatable);
    particle.interpolate_color(Tracks::All);
    particle.start = particle.position;

    particle.for_each(modules, |module, scope, particle| module.birth(scope, particle));
    particle.present = !particle.killed();
    particle.act(scope, ("on_birth", &settings.on_birth), true.into(), false, &|particle| Event {
        rest,
        ..particle.event_now()
    });
    let dead = if spread { particle.step(modules, rest) } else { particle.killed() };
    particle.finish(dead);
}

/// The scope of the emitter, as it stands at `position` with `rest` seconds of the step to go.
fn emitter_scope<'a, 'b>(
    scope: &Scope<'a>,
    origin: &Origin<'b>,
    position: Vec3,
    rest: Float,
) -> (Scope<'a>, &'b Launch) {
    let (site, frame, launch) = match *origin {
        Origin::Emitter(site, launch) => {
            let frame =
                Frame::between_poses(uniform::PREVIOUS_POSE, uniform::POSE, 1.0 - rest / scope.step(), position);
            (site.clone(), frame, launch)
        }
        Origin::Link(link @ Link { launch, .. }) => {
            let mut frame = match launch.space {
                Space::Parent => Frame { origin: position, ..scope.at(link.owner.clone()).placement().frame() },
                Space::World => Frame::at(position),
            };
            if link.width > request::AXES {
                let (x, y) = (vector(request::AXES), vector(request::AXES + 3));
                frame.axes = [x, y, x.cross(y)];
            }
            let site = Site { transforms: Vec::new(), space: Space::Parent, ..link.owner.child("emitter") };
            (site.placed(Space::Parent, launch.transform), frame, launch)
        }
    };
    (Scope { root: Root::fixed(frame), ..scope.at(site) }, launch)
}
