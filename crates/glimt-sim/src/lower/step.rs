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
use crate::effect::{EventKind, Integrator};

/// A group's active modules.
pub(super) type Modules = [(Site, Box<dyn Module>)];

impl<'a> Particle<'a> {
    /// Calls a hook of each module in turn.
    pub(super) fn for_each(&mut self, modules: &Modules, hook: impl Fn(&dyn Module, &Scope, &mut Self)) {
        for (site, module) in modules {
            self.call(site, true, |scope, particle| hook(module.as_ref(), scope, particle));
        }
    }

    /// A module that is not active yet still sets up what it will need.
    pub(super) fn call_birth_hooks(&mut self, modules: &Modules) {
        for (site, module) in modules {
            self.call(site, false, |scope, particle| module.birth(scope, particle));
        }
    }

    /// Calls a hook. Where an expression switches its module off it kills and spawns nothing, and the rest is `undone`.
    fn call(&mut self, site: &Site, undone: bool, hook: impl FnOnce(&Scope, &mut Self)) {
        let scope = self.view().at(site.clone());
        let Some(active) = scope.condition("active") else { return hook(&scope, self) };
        let before = self.clone();
        self.present = self.present & active;
        hook(&scope, self);
        self.present = before.present;
        self.kills[before.kills.len()..].iter_mut().for_each(|kill| kill.0 = kill.0 & active);
        if undone {
            self.undo_unless(active, &before);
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
        self.act(&self.view(), ("on_death", &group.on_death), dead, false, &Self::death);
        self.tell_host(EventKind::Death, None, dead, || (self.death(), 0.0.into()));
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
            self.call(site, true, |scope, particle| module.force(scope, particle));
            if !bounced && module.surface(&self.view().at(site.clone())).is_some() {
                let contacts = self.bounce(&self.surfaces(modules), [0.0; 3].into());
                self.report(modules, &contacts);
                bounced = true;
            }
            self.call(site, true, |scope, particle| module.after(scope, particle));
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
        self.surfaces_by(modules, |module, scope| module.surface(scope))
    }

    pub(super) fn surfaces_by(
        &self,
        modules: &Modules,
        hook: fn(&dyn Module, &Scope) -> Option<Surface>,
    ) -> Vec<Surface> {
        let surface = |(site, module): &(Site, Box<dyn Module>)| {
            let scope = self.view().at(site.clone());
            Some(hook(module.as_ref(), &scope)?.only_where(scope.condition("active").unwrap_or(true.into())))
        };
        modules.iter().filter_map(surface).collect()
    }

    /// Tells each module that has a surface of its contact.
    fn report(&mut self, modules: &Modules, contacts: &[Contact]) {
        let mut contacts = contacts.iter();
        for (site, module) in modules {
            let scope = self.view().at(site.clone());
            if let Some(contact) = module.surface(&scope).and_then(|_| contacts.next()) {
                self.touch(module.as_ref(), &scope, contact);
            }
        }
    }

    /// Tells the host and a module of a contact.
    pub(crate) fn touch(&mut self, module: &dyn Module, scope: &Scope, contact: &Contact) {
        let modifier = scope.site.path.rsplit('/').next().and_then(|index| index.parse().ok());
        self.tell_host(EventKind::Contact, modifier, contact.mask, || {
            let Event { position, normal, .. } = contact.event;
            (Event { position: position - normal * self.radius(), ..contact.event }, contact.speed)
        });
        self.contact = Some(*contact);
        module.contact(&self.view().at(scope.site.clone()), self, contact);
        self.contact = None;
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
