//! One particle, as traced values.

use std::collections::BTreeMap;
use std::rc::Rc;

use glimt_kernel::{Bundle, Column, Float, Mask, Traced, Type, Uint, Vec3, math};

use super::contact::Contact;
use super::layout::{column, uniform};
use super::motion::{self, Forces};
use super::scope::{Scope, salted};
use super::spawn::Event;
use crate::effect::Parameter;
use crate::zones::Leg;

/// Where the attributes that a program has not set come from.
#[derive(Clone, Copy)]
pub(super) enum Stored {
    /// The particle is new, and they have their [`first_value`].
    Nowhere,
    In(fn(usize) -> Column),
}

/// A particle, as modules see it. Positions are relative to its instance's origin.
#[derive(Clone)]
pub struct Particle<'a> {
    /// In metres. While the exact integrator collects forces, this is the middle of the step.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    pub(super) age: Float,
    pub(super) previous_age: Float,
    pub(super) lifetime: Float,
    pub(super) life: Float,
    pub(super) dt: Float,
    pub(super) start: Vec3,
    /// Where it first bounced in this step, or where it ended if it did not.
    pub(super) corner: Option<Vec3>,
    /// What is collected for the exact integrator. Without it, forces act at once.
    pub(super) forces: Option<Forces>,
    /// False for a particle that was killed as it was born, and so takes no actions.
    pub(super) present: Mask,
    /// Its motion must be checked at the end of the program.
    pub(super) may_overflow: bool,
    pub(super) kills: Vec<(Mask, Event)>,
    /// The one that its actions are about.
    pub(super) contact: Option<Contact>,
    pub(super) group: usize,
    pub(super) id: [Uint; 2],
    seed: Uint,
    /// The group's scope.
    pub(super) scope: Scope<'a>,
    stored: Stored,
    attributes: BTreeMap<usize, Traced>,
}

impl<'a> Particle<'a> {
    /// A particle at rest at the origin, with an id.
    pub(super) fn new(scope: Scope<'a>, group: usize, id: [Uint; 2], seed: Uint) -> Self {
        let (zero, origin) = (Float::from(0.0), Vec3::from([0.0; 3]));
        Self {
            position: origin,
            velocity: origin,
            age: zero,
            previous_age: zero,
            lifetime: zero,
            life: zero,
            dt: zero,
            start: origin,
            corner: None,
            forces: None,
            present: true.into(),
            may_overflow: true,
            kills: Vec::new(),
            contact: None,
            group,
            id,
            seed,
            scope,
            stored: Stored::Nowhere,
            attributes: BTreeMap::new(),
        }
    }

    /// A particle that is in a page.
    pub(super) fn load(scope: Scope<'a>, group: usize, bank: fn(usize) -> Column) -> Self {
        let find = |name| scope.tables.borrow().find_column(group, name);
        let id = column::ID.map(|name| find(name).map_or(0.into(), |index| Uint::load(bank(index))));
        let vector = |first: usize| [0, 1, 2].map(|axis| Float::load(bank(first + axis))).into();
        Self {
            position: vector(column::POSITION),
            velocity: vector(column::VELOCITY),
            age: Float::load(bank(column::AGE)),
            lifetime: Float::load(bank(column::LIFETIME)),
            may_overflow: false,
            stored: Stored::In(bank),
            ..Self::new(scope, group, id, Uint::uniform(uniform::SEED))
        }
    }

    /// Stores what has changed. A new particle stores every column.
    pub(super) fn store(&self) {
        if self.is_new() {
            let names = self.scope.tables.borrow().columns[self.group].clone();
            names.iter().enumerate().for_each(|(index, name)| Uint::from(first_value(name)).store(index));
        }
        let fixed =
            self.position.to_array().into_iter().chain(self.velocity.to_array()).chain([self.age, self.lifetime]);
        fixed.enumerate().for_each(|(index, value)| value.store(index));
        self.attributes.iter().for_each(|(&index, value)| value.store(index));
    }

    /// Its group's scope, in which expressions are about the particle as it is now.
    pub(super) fn view(&self) -> Scope<'a> {
        Scope { subject: Some(Rc::new(self.clone())), ..self.scope.clone() }
    }

    /// Takes back what has changed since `before`, except where `mask` is set.
    pub(super) fn undo_unless(&mut self, mask: Mask, before: &Self) {
        (self.position, self.velocity, self.lifetime) = mask.select_all(
            (self.position, self.velocity, self.lifetime),
            (before.position, before.velocity, before.lifetime),
        );
        self.forces = self.forces.zip(before.forces).map(|(now, before)| mask.select_all(now, before));
        for (&index, word) in
            self.attributes.iter_mut().filter(|(index, word)| before.attributes.get(index) != Some(word))
        {
            let name = before.scope.tables.borrow().columns[before.group][index].clone();
            let earlier = before.word(&name, word.ty());
            *word = match word.ty() {
                Type::Float => mask.select(Float(*word), Float(earlier)).0,
                _ => mask.select(Uint(*word), Uint(earlier)).0,
            };
        }
    }

    fn find_column(&self, name: &str) -> Option<usize> {
        self.scope.tables.borrow().find_column(self.group, name)
    }

    fn column(&self, name: &str) -> usize {
        self.scope.tables.borrow_mut().column(self.group, name)
    }

    pub(super) fn word(&self, name: &str, ty: Type) -> Traced {
        let index = self.column(name);
        self.attributes.get(&index).copied().unwrap_or_else(|| match self.stored {
            Stored::Nowhere => Traced::from_constant(ty, first_value(name)),
            Stored::In(bank) => Traced::load(ty, bank(index)),
        })
    }

    pub(super) fn set_word(&mut self, name: &str, value: Traced) {
        self.attributes.insert(self.column(name), value);
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.find_column(name).is_some()
    }

    /// A number that the module keeps for each particle. It starts at 0, and costs four bytes each.
    pub fn attribute(&self, scope: &Scope, name: &str) -> Float {
        Float(self.word(&own_column(scope, name), Type::Float))
    }

    /// Changes an [attribute](Self::attribute).
    pub fn set_attribute(&mut self, scope: &Scope, name: &str, value: Float) {
        self.set_word(&own_column(scope, name), value.0);
    }

    /// A number that all modules of the group share and hosts can read. It starts at 0.
    pub fn named(&self, name: &str) -> Float {
        Float(self.word(&column::named(name), Type::Float))
    }

    /// Changes a [named](Self::named) number.
    pub fn set_named(&mut self, name: &str, value: Float) {
        self.set_word(&column::named(name), value.0);
    }

    /// What [`Pair::add`](crate::extend::Pair::add) has summed under a name, as the same type. It is 0 in the part
    /// of a step that a particle is born in.
    pub fn sum<B: Bundle<Traced>>(&self, scope: &Scope, name: &str) -> B {
        B::from_words((0..B::LEN).map(|part| self.word(&sum_column(scope, name, part), Type::Float)))
    }

    /// Counts up a number that the module keeps for each particle, where `mask` is set. Returns the new
    /// count, which starts from 0.
    pub fn count_up(&mut self, scope: &Scope, name: &str, mask: Mask) -> Uint {
        let name = own_column(scope, name);
        let count = Uint(self.word(&name, Type::Uint));
        let count = mask.select(count + 1, count);
        self.set_word(&name, count.0);
        count
    }

    /// One of its parameters, with angles in radians.
    pub fn parameter(&self, parameter: Parameter) -> Float {
        if !self.has(parameter.name()) {
            return parameter.default_value().into();
        }
        Float(self.word(parameter.name(), Type::Float))
    }

    /// Changes a parameter, until its interpolator next sets it.
    pub fn set_parameter(&mut self, parameter: Parameter, value: Float) {
        self.set_word(parameter.name(), value.0);
    }

    /// One over its mass, which counts as no nearer to 0 than a millionth.
    pub fn inverse_mass(&self) -> Float {
        motion::guarded_inverse(self.parameter(Parameter::Mass))
    }

    /// The radius that zones and other particles see, in metres.
    pub fn radius(&self) -> Float {
        let is_point = self.scope.effect.groups[self.group].collision_radius.is_none() && !self.collides();
        if is_point { 0.0.into() } else { self.size() }
    }

    /// Its collision radius, or else the one that it is drawn with.
    pub(super) fn size(&self) -> Float {
        let group = &self.scope.effect.groups[self.group];
        let (field, radius) =
            group.collision_radius.map_or(("radius", group.radius), |radius| ("collision_radius", radius));
        self.parameter(Parameter::Scale).abs() * (self.view().number(field, radius) * self.scope.placement().scale())
    }

    pub(super) fn collides(&self) -> bool {
        self.scope.tables.borrow().colliding[self.group]
    }

    /// Whether it is being born in this program.
    pub(super) fn is_new(&self) -> bool {
        matches!(self.stored, Stored::Nowhere)
    }

    /// Seconds since its birth.
    pub fn age(&self) -> Float {
        self.age
    }

    /// Its age at the start of the step.
    pub fn previous_age(&self) -> Float {
        self.previous_age
    }

    /// 0 at birth and 1 at death.
    pub fn life(&self) -> Float {
        self.life
    }

    /// The length of this step in seconds. A particle's first is shorter, and may be 0.
    pub fn dt(&self) -> Float {
        self.dt
    }

    /// Where it was at the start of the step.
    pub fn start(&self) -> Vec3 {
        self.start
    }

    /// The straight stretches that it has travelled in this step: two if the group has obstacles.
    pub fn path(&self) -> Vec<Leg> {
        let leg = |from, to, opens_step| Leg { from, to, radius: self.radius(), opens_step };
        match self.corner {
            Some(corner) => vec![leg(self.start, corner, true), leg(corner, self.position, false)],
            None => vec![leg(self.start, self.position, true)],
        }
    }

    /// What its draws derive from. It is traced where it is used, so that a rare branch alone pays for it.
    fn key(&self) -> Uint {
        let seed = math::hash(self.seed + self.scope.site.salt);
        math::hash(math::hash(self.id[0]) ^ (self.id[1] * 0x9e37_79b9 + seed))
    }

    /// A draw in 0..1 that stays the same for this particle, module and label, and is independent of all
    /// others. It is computed again each time, so it takes no memory.
    pub fn random(&self, scope: &Scope, label: &str) -> Float {
        math::random(self.key(), salted(scope.site.salt, label).into())
    }

    /// Like [`Self::random`], with a new draw for each value of `round`.
    pub fn random_in_round(&self, scope: &Scope, label: &str, round: Uint) -> Float {
        math::random(math::hash(self.key() ^ math::hash(round)), salted(scope.site.salt, label).into())
    }

    /// Kills it where `mask` is set.
    pub fn kill(&mut self, mask: Mask) {
        self.kill_at(mask, self.event_now());
    }

    /// Kills it where `mask` is set. Its death actions happen at `event`.
    pub fn kill_at(&mut self, mask: Mask, event: Event) {
        self.kills.push((mask, event));
    }

    /// An event where it is, at the end of the step.
    pub fn event_now(&self) -> Event {
        Event { position: self.position, rest: 0.0.into(), normal: [0.0, 1.0, 0.0].into() }
    }

    pub(super) fn killed(&self) -> Mask {
        self.kills.iter().fold(false.into(), |killed, kill| killed | kill.0)
    }
}

/// What a particle has in a column before anything sets it.
pub(crate) fn first_value(name: &str) -> u32 {
    match Parameter::named(name) {
        Some(parameter) => parameter.default_value().to_bits(),
        None if column::COLOR.contains(&name) || column::TINT.contains(&name) => u32::MAX,
        None => 0,
    }
}

/// The column of one word of a sum.
pub(super) fn sum_column(scope: &Scope, name: &str, part: usize) -> String {
    own_column(scope, &format!("sum {part} of {name}"))
}

fn own_column(scope: &Scope, name: &str) -> String {
    format!("{name} {:08x}", scope.site.salt)
}
