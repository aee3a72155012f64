//! The program that turns requests into particles.

use glimt_kernel::{Column, Float, Uint, Vec3};

use super::frame::{Frame, Root};
use super::layout::{column, request, uniform};
use super::particle::Particle;
use super::scope::{Scope, Site};
use super::spawn::{Event, Link};
use super::step::Modules;
use super::track::Tracks;
use crate::effect::{EventKind, Launch, Space};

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
    /// A particle with its id, attributes and lifetime.
    pub(super) fn newborn(scope: &Scope<'a>, group: usize, id: [Uint; 2], seed: Uint) -> Self {
        let mut particle = Self::new(scope.clone(), group, id, seed);
        for (name, word) in column::ID.into_iter().zip(id) {
            if particle.has(name) {
                particle.set_word(name, word.0);
            }
        }
        particle.start_life();
        particle
    }

    fn start_life(&mut self) {
        self.start_attributes();
        let (scope, settings) = (self.view(), &self.scope.effect.groups[self.group]);
        let lifetime = scope.range("lifetime", settings.lifetime, self.random(&scope, "lifetime"));
        self.lifetime = if settings.immortal { FOREVER.into() } else { lifetime };
    }

    /// Works out again what expressions may have asked of its place and velocity before it had them.
    pub(super) fn settle_birth(&mut self) {
        self.start_life();
        self.interpolate_parameters(Tracks::Independent);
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
    let is_carried = settings.local && matches!(origin, Origin::Emitter(..));
    let carried = if is_carried { [0.0; 3].into() } else { vector(request::VELOCITY) };
    let (emitter, launch) = emitter_scope(scope, (origin, is_carried), carried * delay + vector(request::ORIGIN), rest);
    particle.interpolate_parameters(Tracks::All);
    particle.launch(&emitter, launch, carried);
    // Graphs of speed, or of a later parameter, can only be right now.
    particle.settle_birth();
    particle.interpolate_color(Tracks::All);
    if launch.inherit_color && matches!(origin, Origin::Link(_)) {
        particle.inherit_color([0, 1].map(|half| Uint::load(Column::Input(request::COLOR + half))));
    }
    particle.start = particle.position;
    particle.call_birth_hooks(modules);
    particle.present = !particle.killed();
    let birth = |particle: &Particle| Event { rest, ..particle.event_now() };
    particle.tell_host(EventKind::Birth, None, true.into(), || (birth(&particle), 0.0.into()));
    particle.act(&particle.view(), ("on_birth", &settings.on_birth), true.into(), false, &birth);
    let dead = if spread { particle.step(modules, rest) } else { particle.killed() };
    particle.finish(dead);
}

/// The scope of the emitter, as it stands at `position` with `rest` seconds of the step to go.
fn emitter_scope<'a, 'b>(
    scope: &Scope<'a>,
    (origin, is_carried): (&Origin<'b>, bool),
    position: Vec3,
    rest: Float,
) -> (Scope<'a>, &'b Launch) {
    let share = 1.0 - rest / scope.step();
    let (site, frame, launch) = match *origin {
        Origin::Emitter(site, launch) if is_carried => (site.clone(), scope.root.now, launch),
        Origin::Emitter(site, launch) => {
            let frame = Frame::between_poses(uniform::PREVIOUS_POSE, uniform::POSE, share, position);
            (site.clone(), frame, launch)
        }
        Origin::Link(link @ Link { launch, .. }) => {
            let mut frame = match launch.space {
                Space::Parent => Frame { origin: position, ..scope.at(link.owner.clone()).placement().frame() },
                Space::World => Frame::at(position),
            };
            if link.is_turned {
                let (x, y) = (vector(request::AXES), vector(request::AXES + 3));
                frame.axes = [x, y, x.cross(y)];
            }
            let site = Site { transforms: Vec::new(), space: Space::Parent, ..link.owner.child("emitter") };
            (site.placed(Space::Parent, launch.transform), frame, launch)
        }
    };
    (Scope { root: Root { share: Some(share), ..Root::fixed(frame) }, ..scope.at(site) }, launch)
}
