//! Groups whose particles collide: what the contact solver is told, and how its results enter the step.

use glimt_doc::{Error, Fault};
use glimt_kernel::{Bundle, Float, Traced, Type, Uint, Vec3};
use glimt_spatial::contacts::{KIND_SHIFT, MAX_KINDS};

use super::blueprint::{Blocks, Lowering};
use super::layout::column;
use super::meetings::{Load, store_all};
use super::particle::Particle;
use super::step::Modules;
use crate::effect::Integrator;

/// Makes a group's particles solid spheres. A pair has the greater restitution and the greater friction.
#[derive(Clone, Debug)]
pub struct Body {
    /// They collide with each other.
    pub within: bool,
    /// The other groups that they collide with, from [`Scope::group`](super::scope::Scope::group). Those need no
    /// body of their own.
    pub groups: Vec<usize>,
    /// The share of their closing speed that two get back.
    pub restitution: Float,
    /// Coulomb's coefficient.
    pub friction: Float,
}

/// A group that collides.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its spheres. The program also appends the walls near each.
    pub load: Load,
    /// A bit for each member that it collides with.
    pub meets: u32,
    /// The program that gives its restitution and friction, if it has a body of its own.
    pub material: Option<usize>,
    /// The columns of [`column::CONTACT`].
    pub columns: [usize; 7],
}

/// Groups that collide with each other, directly or through others, and so are solved together.
#[derive(Clone, Debug)]
pub struct System {
    /// By the kinds in their tags.
    pub members: Vec<Member>,
}

impl Particle<'_> {
    /// What contacts add to its position and velocity in this step.
    pub(super) fn take_contacts(&mut self) -> (Vec3, Vec3) {
        if !self.collides() || self.is_new() {
            return ([0.0; 3].into(), [0.0; 3].into());
        }
        self.may_overflow = true;
        let vector = |first: usize| {
            Vec3::from([0, 1, 2].map(|axis| Float(self.word(column::CONTACT[first + axis], Type::Float))))
        };
        (vector(0), vector(4))
    }

    /// The acceleration that it would have in this step if it met nothing.
    fn free_acceleration(&mut self, modules: &Modules) -> Vec3 {
        if self.scope.effect.integrator == Integrator::Exact {
            let forces = self.collect_forces(modules);
            return self.mean_acceleration(forces);
        }
        let before = self.velocity;
        self.coast();
        self.for_each(modules, |module, scope, particle| module.force(scope, particle));
        (self.velocity - before) * (1.0 / self.dt)
    }

    /// Its record for the solver. The walls near it are appended to the list.
    fn body_record(&mut self, modules: &Modules, member: usize) -> Vec<Traced> {
        let (zero, radius) = (Vec3::from([0.0; 3]), self.radius().clamp(0.0, 1e12));
        let tag = Uint(self.word(column::CONTACT[3], Type::Uint)) | (member as u32) << KIND_SHIFT;
        if self.is_still() {
            return ((self.start, radius), (zero, tag), (zero, Float::from(0.0))).to_words();
        }
        let (velocity, inverse_mass) = (self.velocity, self.inverse_mass().abs());
        let acceleration = self.free_acceleration(modules);
        // Pushes from others add a little to its own travel.
        let reach = velocity.length() * self.dt + (radius * 1.25 + self.dt * self.dt * 20.0);
        for wall in self.surfaces_by(modules, |module, scope| module.wall(scope)) {
            wall.list_walls(self.start, (radius, reach), self.dt);
        }
        ((self.start, radius), (velocity, tag), (acceleration, inverse_mass)).to_words()
    }
}

impl Lowering<'_> {
    pub(super) fn systems(&mut self) -> Result<Vec<System>, Error> {
        let count = self.groups.len();
        let (mut meets, mut materials) = (vec![vec![false; count]; count], vec![None; count]);
        for module @ (group, index) in self.modules() {
            let (graph, body) = self.ask(module, |module, scope| {
                let body = module.body(scope)?;
                if scope.is_driven("active") {
                    scope.reject(
                        "active",
                        Fault::Unsupported,
                        "an expression cannot switch collisions between particles",
                    );
                }
                store_all([body.restitution.0, body.friction.0]);
                Some(body)
            });
            let Some(body) = body else { continue };
            if materials[group].replace(self.add_other(group, Blocks::Single, graph)?).is_some() {
                let message = "the group already collides; list all the groups that it meets in one modifier";
                return Err(Error::new(Fault::Duplicate, &self.groups[group].1[index].0.path, message));
            }
            let can_move = |other: &usize| !(self.effect.groups[group].still && self.effect.groups[*other].still);
            for other in body.groups.into_iter().chain(body.within.then_some(group)).filter(can_move) {
                (meets[group][other], meets[other][group]) = (true, true);
            }
        }
        self.tables.get_mut().colliding = meets.iter().map(|row| row.contains(&true)).collect();

        let (mut waiting, mut systems) = (self.tables.get_mut().colliding.clone(), Vec::new());
        while let Some(first) = waiting.iter().position(|&waits| waits) {
            let mut groups = vec![first];
            waiting[first] = false;
            while let Some(joined) =
                (0..count).find(|&other| waiting[other] && groups.iter().any(|&group| meets[group][other]))
            {
                groups.push(joined);
                waiting[joined] = false;
            }
            if groups.len() > MAX_KINDS {
                let message = format!("at most {MAX_KINDS} groups can collide with each other");
                return Err(Error::new(Fault::TooLarge, &self.groups[first].0.path, message));
            }
            let member = |(member, &group): (usize, &usize)| {
                Ok(Member {
                    columns: column::CONTACT.map(|name| self.tables.get_mut().column(group, name)),
                    load: self.load(group, |particle, modules| particle.body_record(modules, member))?,
                    meets: groups.iter().rev().fold(0, |bits, &other| bits << 1 | u32::from(meets[group][other])),
                    material: materials[group],
                })
            };
            systems.push(System { members: groups.iter().enumerate().map(member).collect::<Result<_, Error>>()? });
        }
        Ok(systems)
    }
}
