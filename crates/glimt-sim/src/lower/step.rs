//! One step of one particle.

use glimt_kernel::{Float, Mask, Vec3, append};

use super::contact::Contact;
use super::layout::DEATHS;
use super::module::Module;
use super::motion::Forces;
use super::particle::Particle;
use super::scope::{Scope, Site};
use super::spawn::Event;
use super::surface::Surface;
use super::track::Tracks;
use crate::effect::Integrator;

/// A group's active modules.
pub(super) type Modules = [(Site, Box<dyn Module>)];

impl<'a> Particle<'a> {
    /// Calls a hook of each module in turn.
    pub(super) fn for_each(&mut self, modules: &Modules, hook: impl Fn(&dyn Module, &Scope, &mut Self)) {
        for (site, module) in modules {
            hook(module.as_ref(), &self.scope.at(site.clone()), self);
        }
    }

    /// Takes the particle `dt` seconds on, and tells whether it has died.
    pub(super) fn step(&mut self, modules: &Modules, dt: Float) -> Mask {
        self.begin_step(dt);
        let effect = self.scope.effect;
        let group = &effect.groups[self.group];
        let expired = match effect.integrator {
            Integrator::Exact => self.step_exactly(modules),
            Integrator::Euler => self.step_in_turn(modules),
        };
        self.extend_trail();
        let dead = expired | self.killed();
        self.act(&self.scope.clone(), ("on_death", &group.on_death), dead, false, &Self::death);
        dead
    }

    pub(super) fn begin_step(&mut self, dt: Float) {
        (self.dt, self.start, self.previous_age) = (dt, self.position, self.age);
    }

    /// Where forces are sampled. For the exact integrator that is halfway, which makes it the leapfrog, and keeps
    /// orbits from drifting.
    pub(super) fn sampled_position(&self) -> Vec3 {
        let share = if self.scope.effect.integrator == Integrator::Exact { 0.5 } else { 1.0 };
        if self.is_still() { self.start } else { self.velocity * (self.dt * share) + self.start }
    }

    pub(super) fn collect_forces(&mut self, modules: &Modules) -> Forces {
        (self.position, self.forces) = (self.sampled_position(), Some(Forces::none()));
        self.settle_life();
        self.for_each(modules, |module, scope, particle| module.force(scope, particle));
        self.forces.take().unwrap_or_else(Forces::none)
    }

    fn step_exactly(&mut self, modules: &Modules) -> Mask {
        let (forces, (shift, impulse)) = (self.collect_forces(modules), self.take_contacts());
        let forces = Forces { displacement: forces.displacement + shift, impulse, ..forces };
        let surfaces = self.surfaces(modules);
        let (expired, contacts) = match (surfaces.len(), surfaces.first().and_then(Surface::as_plane)) {
            (1, Some(plane)) => {
                let (expired, contact) = self.move_over(plane, forces);
                (expired, vec![contact])
            }
            _ => (self.move_exactly(forces), self.bounce(&surfaces, forces.acceleration)),
        };
        self.report(modules, &contacts);
        self.for_each(modules, |module, scope, particle| module.after(scope, particle));
        self.interpolate_parameters(Tracks::Changing);
        self.interpolate_color(Tracks::Changing);
        expired
    }

    fn step_in_turn(&mut self, modules: &Modules) -> Mask {
        let (expired, (shift, kick)) = (self.coast(), self.take_contacts());
        (self.position, self.velocity) = (self.position + shift, self.velocity + kick);
        self.interpolate_color(Tracks::Changing);
        self.interpolate_parameters(Tracks::Changing);
        let mut bounced = false;
        for (site, module) in modules {
            let scope = self.scope.at(site.clone());
            module.force(&scope, self);
            if !bounced && module.surface(&scope).is_some() {
                let contacts = self.bounce(&self.surfaces(modules), [0.0; 3].into());
                self.report(modules, &contacts);
                bounced = true;
            }
            module.after(&scope, self);
        }
        expired
    }

    /// Makes `life` agree with the age.
    pub(super) fn settle_life(&mut self) {
        self.life = super::motion::life(self.age, self.lifetime);
        self.hold_life_if_immortal();
    }

    pub(super) fn hold_life_if_immortal(&mut self) {
        if self.scope.effect.groups[self.group].immortal {
            self.life = 0.0.into();
        }
    }

    fn surfaces(&self, modules: &Modules) -> Vec<Surface> {
        modules.iter().filter_map(|(site, module)| module.surface(&self.scope.at(site.clone()))).collect()
    }

    /// Tells each module that has a surface of its contact.
    fn report(&mut self, modules: &Modules, contacts: &[Contact]) {
        let mut contacts = contacts.iter();
        for (site, module) in modules {
            let scope = self.scope.at(site.clone());
            if let Some(contact) = module.surface(&scope).and_then(|_| contacts.next()) {
                module.contact(&scope, self, contact);
            }
        }
    }

    /// Where and when it died, given that it has.
    fn death(&self) -> Event {
        if !self.births_are_spread() {
            return self.event_now();
        }
        let rest = (self.age - self.lifetime).clamp(0.0, self.dt);
        let moved = if self.is_still() { 0.0.into() } else { rest };
        let of_age = Event { position: self.position - self.velocity * moved, rest, ..self.event_now() };
        self.kills.iter().rev().fold(of_age, |later, &(mask, event)| mask.select_all(event, later))
    }

    /// Ends a program: stores the particle, and lists it if it is `dead`.
    pub(super) fn finish(&self, dead: Mask) {
        append(DEATHS, dead | self.has_overflowed(), Vec::new);
        self.store();
    }
}
