//! Particles that ask for the birth of others.

use glimt_kernel::{Bundle, Float, Mask, Traced, Uint, Vec3, append, bundle, math};

use super::color;
use super::frame::Frame;
use super::layout::request;
use super::particle::Particle;
use super::scope::{Scope, Site};
use crate::effect::{Action, Align, BirthTiming, Launch, Spawn};

/// Something that happened to a particle within a step.
#[derive(Clone, Copy)]
pub struct Event<W = Traced> {
    /// Where the particle's centre was.
    pub position: Vec3<W>,
    /// Seconds from then to the end of the step.
    pub rest: Float<W>,
    /// The normal of the surface that it met, or +y.
    pub normal: Vec3<W>,
}
bundle!(Event { position: Vec3, rest: Float, normal: Vec3 });

/// The births that a particle asks for in one step.
pub struct Births {
    /// How many.
    pub count: Float,
    /// The place and time of the first.
    pub first: Event,
    /// Seconds between births.
    pub spacing: Float,
    /// The emitter's velocity.
    pub velocity: Vec3,
    /// Axes to use in place of the emitter's own.
    pub turned: Option<Frame>,
}

/// A way for the particles of one group to be born of those of another.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// The module or action that asks.
    pub site: Site,
    pub launch: Launch,
    /// The scope that `launch` is the `emitter` field of.
    pub owner: Site,
    pub parent: usize,
    /// The list of the parent's programs that the requests go to.
    pub list: usize,
    pub target: usize,
    /// Words in a request.
    pub width: usize,
    /// Its requests have axes.
    pub is_turned: bool,
}

/// The high word of a child's id has this bit set and none above, so that an id fits a double exactly
/// and differs from any that an emitter gives.
const CHILD_BIT: u32 = 1 << 20;

impl Particle<'_> {
    /// Asks for births in another group where `mask` is set.
    ///
    /// `group` and `launch` are the fields `group` and `emitter` of `scope`. `label` tells apart several
    /// calls in one scope. `round` must differ each time that one particle asks, since the children's
    /// ids derive from it. `births` only costs time for the particles that ask.
    pub fn spawn(
        &self,
        (scope, label): (&Scope, &str),
        (group, launch): (&str, &Launch),
        (mask, round): (Mask, Uint),
        births: impl FnOnce() -> Births,
    ) {
        let site = scope.site.child(label);
        let (link, list) = self.link(scope, &site, group, launch);
        append(list, mask & self.present, || {
            let Births { count, mut first, mut spacing, velocity, turned } = births();
            if scope.effect.births == BirthTiming::EndOfStep {
                (first.rest, spacing) = (0.0.into(), 0.0.into());
            }
            // Two Feistel rounds, so that different parents collide no more than chance has it.
            let right = math::hash(self.id[1] ^ math::hash(round + site.salt));
            let low = math::hash(self.id[0] + site.salt) ^ math::hash(right);
            let high = ((right ^ math::hash(low)) & (CHILD_BIT - 1)) | CHILD_BIT;

            let mut row = (count.to_uint(), low, high, first.rest, spacing).to_words();
            (first.position, velocity).put_into(&mut row);
            if let Some(Frame { axes: [x, y, _], .. }) = turned {
                (x, y).put_into(&mut row);
            }
            if launch.inherit_color {
                let space = scope.effect.groups[scope.tables.borrow().links[link].target].color_space;
                row.resize(request::COLOR - 1, Float::from(0.0).0);
                color::pack(self.color_in(space)).put_into(&mut row);
            }
            let link = &mut scope.tables.borrow_mut().links[link];
            (link.width, link.is_turned) = (row.len() + 1, turned.is_some());
            row
        });
    }

    /// The index and list of the link for a site, which is added on first use.
    fn link(&self, scope: &Scope, site: &Site, group: &str, launch: &Launch) -> (usize, usize) {
        let target = scope.group("group", group);
        let list = scope.tables.borrow().next_list(self.group);
        let links = &mut scope.tables.borrow_mut().links;
        let index = links.iter().position(|link| link.site.path == site.path).unwrap_or_else(|| {
            let (site, owner, launch) = (site.clone(), scope.site.clone(), launch.clone());
            links.push(Link {
                site,
                launch,
                owner,
                parent: self.group,
                list,
                target,
                width: request::AXES,
                is_turned: false,
            });
            links.len() - 1
        });
        (index, links[index].list)
    }

    /// Runs the actions in the field `list` of `scope` where `mask` is set.
    ///
    /// `repeats` says whether this can happen to a particle more than once, which costs it a counter.
    pub fn act(
        &mut self,
        scope: &Scope,
        (list, actions): (&str, &[Action]),
        mask: Mask,
        repeats: bool,
        event: &dyn Fn(&Self) -> Event,
    ) {
        let kinds = actions.iter().map(|action| match action {
            Action::Spawn(spawn) => (spawn.group.as_str(), "spawn"),
            Action::Kill => ("", "kill"),
        });
        let counts = repeats && actions.iter().any(|action| matches!(action, Action::Spawn(_)));
        let round = if counts { self.count_up(scope, list, mask) } else { 0.into() };
        for (action, site) in actions.iter().zip(scope.site.items(list, kinds)) {
            match action {
                Action::Kill => self.kill_at(mask, event(self)),
                Action::Spawn(spawn) => {
                    let scope = scope.at(site);
                    let births = || self.births_of(&scope, spawn, round, event(self));
                    self.spawn((&scope, "spawn"), (&spawn.group, &spawn.emitter), (mask, round), births);
                }
            }
        }
    }

    fn births_of(&self, scope: &Scope, spawn: &Spawn, round: Uint, first: Event) -> Births {
        let draw = |field, range| scope.count(field, range, self.random_in_round(scope, field, round));
        let count = draw("count", spawn.count);
        Births {
            count: spawn.limit.map_or(count, |limit| count.min(draw("limit", limit))),
            first,
            spacing: 0.0.into(),
            velocity: self.velocity,
            turned: match spawn.align {
                Align::None => None,
                Align::Velocity => Some(Frame::following(self.velocity, 0.0.into())),
                Align::Normal => Some(Frame::with_y_axis(first.normal)),
            },
        }
    }

    /// Whether births happen at their own moment within a step, rather than at its end.
    pub fn births_are_spread(&self) -> bool {
        self.scope.effect.births == BirthTiming::Spread
    }
}
