//! Where each group's particles come from, and what can end them early.

use glimt_sim::effect::{Action, Effect, Emitter, Group, Modifier, Range, ZoneTest};
use glimt_sim::extend::Module;
use glimt_sim::modules::{
    Collide, Colliders, Destroyer, EmitterAttacher, Flock, NBody, Obstacle, PairRule, Set, Trigger,
};

use super::Study;

/// Stands for the life of a particle that does not die of age.
pub(super) const FOREVER: f64 = 1e12;

/// A way in which the particles of one group give birth in another.
pub(super) struct Spawning {
    pub from: usize,
    pub to: usize,
    pub path: String,
    /// How many each parent has on average, if it comes to that.
    pub children: f64,
    /// It comes to that for every parent, unless one is killed early.
    pub is_certain: bool,
}

pub(super) struct Flows {
    pub spawnings: Vec<Spawning>,
    /// By group: the emitters that feed it, as the group that has each and its index there.
    pub emitters: Vec<Vec<(usize, usize)>>,
    /// By group: whether it ever gets a particle.
    pub is_fed: Vec<bool>,
    /// By group: whether anything but age may kill.
    pub dies_early: Vec<bool>,
    /// Births may depend on the colliders of a scene, or on how it moves the effect.
    pub needs_scene: bool,
}

pub(super) fn mean<T: Copy + Into<f64>>(range: Range<T>) -> f64 {
    range.ends().map(Into::into).iter().sum::<f64>() / 2.0
}

pub(super) fn lifetime(group: &Group) -> f64 {
    if group.immortal { FOREVER } else { mean(group.lifetime) }
}

/// How many an emitter has emitted on average by the time `seconds`, that moment included.
pub(super) fn births_by(emitter: &Emitter, seconds: f64) -> f64 {
    let (elapsed, duration) = (seconds - emitter.delay, emitter.duration.unwrap_or(f64::MAX));
    let within_loop = |seconds: f64| {
        let bursts =
            emitter.bursts.iter().filter(|burst| burst.time <= seconds && burst.time < duration).map(|burst| {
                let repeats = burst.interval.map_or(1.0, |interval| {
                    let times =
                        burst.times.map_or(f64::MAX, f64::from).min(((duration - burst.time) / interval).ceil());
                    (((seconds - burst.time) / interval).floor() + 1.0).min(times)
                });
                repeats * mean(burst.count)
            });
        // How far it will travel is not known, so that only counts as some.
        let travel = if emitter.per_metre.is_some_and(|each| each > 0.0) { 1e-9 } else { 0.0 };
        (f64::from(emitter.flow) + travel) * seconds.clamp(0.0, duration) + bursts.sum::<f64>()
    };
    let all = match emitter.period().filter(|_| elapsed > 0.0) {
        Some(period) => (elapsed / period).floor() * within_loop(duration) + within_loop(elapsed % period),
        None => within_loop(elapsed),
    };
    if emitter.active { all.min(emitter.tank.map_or(f64::MAX, mean)) } else { 0.0 }
}

impl Flows {
    pub fn of(study: &Study) -> Self {
        let (effect, count) = (&study.effect, study.effect.groups.len());
        let named = |name: &str| effect.groups.iter().position(|group| group.name == name);
        let mut flows = Self {
            spawnings: Vec::new(),
            emitters: vec![Vec::new(); count],
            is_fed: Vec::new(),
            dies_early: vec![false; count],
            needs_scene: false,
        };
        for (from, group) in effect.groups.iter().enumerate() {
            for (index, emitter) in group.emitters.iter().enumerate() {
                flows.needs_scene |= emitter.per_metre.is_some();
                let targets = emitter.also_feeds.iter().filter_map(|name| named(name)).chain([from]);
                targets.for_each(|target| flows.emitters[target].push((from, index)));
            }
            let mut lists = vec![
                ("on_birth".to_owned(), group.on_birth.clone(), true),
                ("on_death".into(), group.on_death.clone(), !group.immortal),
            ];
            for (index, modifier) in group.modifiers.iter().enumerate().filter(|(_, modifier)| modifier.active) {
                let (obstacle, colliders) = (modifier.module::<Obstacle>(), modifier.module::<Colliders>());
                flows.dies_early[from] |= [Destroyer::kind(), Set::kind()].contains(&&*modifier.kind)
                    || obstacle.as_ref().is_some_and(|obstacle| kills_at_birth(obstacle.test));
                flows.needs_scene |= colliders.as_ref().is_some_and(|colliders| !colliders.on_contact.is_empty());
                let on_contact =
                    obstacle.map(|obstacle| obstacle.on_contact).or(colliders.map(|colliders| colliders.on_contact));
                lists.extend(on_contact.map(|actions| (format!("modifiers/{index}/on_contact"), actions, false)));
                lists.extend(
                    modifier
                        .module::<Trigger>()
                        .map(|trigger| (format!("modifiers/{index}/actions"), trigger.actions, false)),
                );
                if let Some((attacher, to)) = modifier
                    .module::<EmitterAttacher>()
                    .and_then(|attacher| Some((attacher.emitter, named(&attacher.group)?)))
                {
                    let path = format!("groups/{from}/modifiers/{index}");
                    flows.spawnings.push(Spawning {
                        from,
                        to,
                        path,
                        children: births_by(&attacher, lifetime(group)),
                        is_certain: true,
                    });
                }
            }
            flows.dies_early[from] |=
                lists.iter().any(|(list, actions, _)| list != "on_death" && actions.contains(&Action::Kill));
            for (list, actions, is_certain) in
                lists.iter().filter(|list| list.0 != "on_death" || !group.immortal || flows.dies_early[from])
            {
                for (index, action) in actions.iter().enumerate() {
                    let Action::Spawn(spawn) = action else { continue };
                    let (path, children) = (
                        format!("groups/{from}/{list}/{index}"),
                        mean(spawn.count).min(spawn.limit.map_or(f64::MAX, mean)),
                    );
                    flows.spawnings.extend(named(&spawn.group).map(|to| Spawning {
                        from,
                        to,
                        path,
                        children,
                        is_certain: *is_certain,
                    }));
                }
            }
        }
        flows.spawnings.iter_mut().for_each(|spawning| spawning.is_certain &= !study.is_driven(&spawning.path));
        flows.spawnings.retain(|spawning| spawning.children > 0.0);
        let is_source =
            |group: usize| effect.groups[group].particles.is_some() || flows.births_by(effect, group, FOREVER) > 0.0;
        flows.is_fed =
            flows.reached_from((0..count).filter(|&group| is_source(group)), |group| effect.groups[group].capacity > 0);
        flows
    }

    /// How many a group's emitters have given it by a time.
    pub fn births_by(&self, effect: &Effect, group: usize, seconds: f64) -> f64 {
        self.emitters[group]
            .iter()
            .map(|&(owner, index)| births_by(&effect.groups[owner].emitters[index], seconds))
            .sum()
    }

    pub fn is_spawned_into(&self, group: usize) -> bool {
        self.spawnings.iter().any(|spawning| spawning.to == group)
    }

    /// By group: whether it is among `starts` or descends from one, through groups that `holds` particles.
    pub fn reached_from(&self, starts: impl Iterator<Item = usize>, holds: impl Fn(usize) -> bool) -> Vec<bool> {
        let (mut reached, mut waiting) = (vec![false; self.emitters.len()], starts.collect::<Vec<_>>());
        while let Some(group) = waiting.pop() {
            if holds(group) && !std::mem::replace(&mut reached[group], true) {
                waiting.extend(
                    self.spawnings.iter().filter(|spawning| spawning.from == group).map(|spawning| spawning.to),
                );
            }
        }
        reached
    }
}

/// Whether an obstacle or a destroyer with this test kills the particles that are born in the wrong place.
pub(super) fn kills_at_birth(test: ZoneTest) -> bool {
    matches!(test, ZoneTest::Inside | ZoneTest::Outside)
}

pub(super) fn meets_others(modifier: &Modifier) -> bool {
    [Collide::kind(), Flock::kind(), NBody::kind(), PairRule::kind()].contains(&&*modifier.kind)
}
