//! The effects of nodes. Instances share a compiled effect unless their overrides change its programs.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;
use glimt_doc::{Document, Error, Id};
use glimt_sim::effect::Effect;
use glimt_sim::extend::Module;
use glimt_sim::{EffectId, InstanceId, World, modules};
use serde_json::Value;

use super::{Context, Problem, overrides};
use crate::format::EffectInstance;
use crate::graph::pose_of;
use crate::{Handle, ReadScene, load_assets};

/// What makes a compiled effect differ from another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Recipe {
    effect: Id,
    collides: bool,
    /// The overrides that are compiled in, as text.
    overrides: String,
}

#[derive(Default)]
struct Variant {
    /// Its last good version.
    compiled: Option<EffectId>,
    is_current: bool,
    problem: Option<Error>,
    users: usize,
}

struct Player {
    node: Handle,
    wanted: EffectInstance,
    running: Option<Running>,
    problems: Vec<Problem>,
}

struct Running {
    instance: InstanceId,
    recipe: Recipe,
    seed: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Effects {
    players: BTreeMap<Id, Player>,
    variants: BTreeMap<Recipe, Variant>,
    outdated: BTreeSet<Id>,
    gone: Vec<Running>,
    has_colliders: bool,
}

/// The data of an effect in a scene, as its own file would have it.
pub(crate) fn data_of(document: &Document, effect: Id) -> (String, Value) {
    let mut value = document.get(effect, "").unwrap_or_default();
    let id = value.as_object_mut().and_then(|fields| fields.shift_remove("id"));
    (id.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned(), value)
}

fn let_collide(effect: &mut Effect) {
    for group in effect.groups.iter_mut().filter(|group| !group.still) {
        if group.modifiers.iter().all(|modifier| modifier.kind != modules::Colliders::kind()) {
            group.modifiers.push(modules::Colliders::default().into());
        }
    }
}

impl Variant {
    /// Compiles it if it is out of date, under whatever instances it has.
    fn update(&mut self, (context, world): (&Context, &mut World), recipe: &Recipe, (file, value): (&str, &Value)) {
        let mut compile = || {
            let mut effect = overrides::typed(value)?;
            load_assets(&mut effect, file, context.library, context.format.registry())?;
            if recipe.collides {
                let_collide(&mut effect);
            }
            self.compiled.map_or(Ok(()), |id| world.reload(id, &effect))?;
            self.compiled.map_or_else(|| world.add_effect(&effect), Ok)
        };
        if !self.is_current {
            let outcome = compile();
            (self.compiled, self.problem, self.is_current) =
                (outcome.as_ref().ok().copied().or(self.compiled), outcome.err(), true);
        }
    }
}

/// Sets overrides on an instance, unless one of them is not a tunable field.
fn tune(world: &mut World, (effect, instance): (EffectId, InstanceId), overrides: &[(&String, &Value)]) -> Option<()> {
    overrides.iter().try_for_each(|(key, value)| {
        world.set(instance, world.tunable(effect, key).ok()?, &overrides::numbers(value)?).ok()
    })
}

fn is_tunable(world: &World, effect: EffectId, (key, value): (&String, &Value)) -> bool {
    world
        .tunable(effect, key)
        .is_ok_and(|tunable| overrides::numbers(value).is_some_and(|numbers| tunable.check(&numbers).is_ok()))
}

impl Effects {
    pub fn is_outdated(&self) -> bool {
        !(self.outdated.is_empty() && self.gone.is_empty())
    }

    pub fn note(&mut self, id: Id, wanted: Option<(Handle, &EffectInstance)>) {
        match (self.players.get_mut(&id), wanted) {
            (Some(player), Some((_, wanted))) if player.wanted == *wanted => return,
            (Some(player), Some((_, wanted))) => player.wanted = wanted.clone(),
            (None, Some((node, wanted))) => {
                _ = self
                    .players
                    .insert(id, Player { node, wanted: wanted.clone(), running: None, problems: Vec::new() })
            }
            (Some(_), None) => return self.gone.extend(self.players.remove(&id).and_then(|player| player.running)),
            (None, None) => return,
        }
        self.outdated.insert(id);
    }

    /// Notes that a node may name another effect than it did.
    pub fn outdate_node(&mut self, node: Id) {
        self.outdated.extend(self.players.contains_key(&node).then_some(node));
    }

    /// Notes that an effect in the document has changed.
    pub fn outdate_effect(&mut self, document: &Document, effect: Id) {
        let first = Recipe { effect, collides: false, overrides: String::new() };
        self.variants
            .range_mut(first..)
            .take_while(|(recipe, _)| recipe.effect == effect)
            .for_each(|(_, variant)| variant.is_current = false);
        self.outdated.extend(document.referrers(effect).map(|link| link.from));
    }

    pub fn outdate_all(&mut self) {
        self.variants.values_mut().for_each(|variant| variant.is_current = false);
        self.outdated.extend(self.players.keys());
    }

    /// The files that the nodes to be updated name.
    pub fn wanted_files(&self) -> BTreeSet<&str> {
        self.outdated.iter().filter_map(|id| Some(&*self.players.get(id)?.wanted.file)).collect()
    }

    pub fn update(&mut self, context: &Context, world: &mut World, has_colliders: bool) {
        if std::mem::replace(&mut self.has_colliders, has_colliders) != has_colliders {
            self.outdated.extend(self.players.keys());
        }
        if !self.is_outdated() {
            return;
        }
        let mut data = BTreeMap::new();
        for id in std::mem::take(&mut self.outdated) {
            let Some(mut player) = self.players.remove(&id) else { continue };
            player.problems.clear();
            match context.document.effect_named(&player.wanted.file) {
                Some(effect) => {
                    let (file, value) = data.entry(effect).or_insert_with(|| {
                        let (file, value) = data_of(context.document, effect);
                        (file, overrides::spelt_out(&value, context.format.registry()))
                    });
                    self.play((context, world), (id, &mut player), (effect, file, value));
                }
                None => self.gone.extend(player.running.take()),
            }
            self.players.insert(id, player);
        }
        for Running { instance, recipe, .. } in self.gone.drain(..) {
            world.remove(instance);
            self.variants.entry(recipe).and_modify(|variant| variant.users -= 1);
        }
        // A plain one is kept, so that nodes can come and go without compiling.
        let is_idle = |recipe: &Recipe, variant: &mut Variant| {
            variant.users == 0 && !(recipe.overrides.is_empty() && context.document.contains(recipe.effect))
        };
        self.variants
            .extract_if(.., is_idle)
            .filter_map(|(_, variant)| variant.compiled)
            .for_each(|id| world.remove_effect(id));
    }

    /// Starts a node's instance, or takes it over to what the node now asks for.
    fn play(
        &mut self,
        (context, world): (&Context, &mut World),
        (id, player): (Id, &mut Player),
        (effect, file, value): (Id, &str, &Value),
    ) {
        let mut recipe =
            Recipe { effect, collides: self.has_colliders && player.wanted.collides, overrides: String::new() };
        let mut variant = self.variants.entry(recipe.clone()).or_default();
        variant.update((context, world), &recipe, (file, value));
        let mut tuned = Vec::new();
        if !player.wanted.overrides.is_empty() {
            let overridden = overrides::apply(value, &player.wanted.overrides, context.format.registry());
            player.problems.extend(overridden.refusals.into_iter().map(|error| (id, error)));
            if variant
                .compiled
                .is_some_and(|compiled| overridden.taken.iter().all(|&one| is_tunable(world, compiled, one)))
            {
                tuned = overridden.taken;
            } else {
                recipe.overrides = serde_json::json!(overridden.taken).to_string();
                variant = self.variants.entry(recipe.clone()).or_default();
                variant.update((context, world), &recipe, (file, &overridden.value));
            }
        }
        player.problems.extend(variant.problem.clone().map(|error| match recipe.overrides.is_empty() {
            true => (effect, error),
            false => (id, crate::library::named_at("effect/overrides", &error)),
        }));
        let (Some(compiled), Some(transform)) = (variant.compiled, context.graph.world_transform(player.node)) else {
            return;
        };

        let seed = player.wanted.seed;
        self.gone.extend(player.running.take_if(|running| (running.recipe.effect, running.seed) != (effect, seed)));
        let kept = player.running.take().and_then(|running| {
            self.variants.entry(running.recipe).and_modify(|variant| variant.users -= 1);
            world.transfer(running.instance, compiled).ok().map(|()| running.instance)
        });
        let started =
            kept.map_or_else(|| world.spawn_seeded(compiled, pose_of(transform), seed.map_or(id.0, Into::into)), Ok);
        match started {
            Ok(instance) => {
                world.reset(instance);
                tune(world, (compiled, instance), &tuned);
                world.set_appearance(
                    instance,
                    context.graph.render_state(player.node).map(Into::into).unwrap_or_default(),
                );
                self.variants.entry(recipe.clone()).and_modify(|variant| variant.users += 1);
                player.running = Some(Running { instance, recipe, seed });
            }
            Err(error) => player.problems.push((id, error)),
        }
    }

    /// Starts every instance again, with the same random draws.
    pub fn restart(&mut self, world: &mut World) {
        // At once, so that each effect falls idle and forgets the part of a step that it was owed.
        self.players().filter_map(|(.., instance)| instance).for_each(|instance| world.remove(instance));
        self.gone.extend(self.players.values_mut().filter_map(|player| player.running.take()));
        self.outdated.extend(self.players.keys());
    }

    pub fn follow(&self, world: &mut World, id: Id, transform: DAffine3, jumps: bool) {
        match self.instance(id) {
            Some(instance) if jumps => world.teleport(instance, pose_of(transform)),
            Some(instance) => world.set_pose(instance, pose_of(transform)),
            None => {}
        }
    }

    pub fn instance(&self, node: Id) -> Option<InstanceId> {
        self.players.get(&node)?.running.as_ref().map(|running| running.instance)
    }

    /// Every node that has an effect, from the oldest, with its file and whatever runs of it.
    pub fn players(&self) -> impl Iterator<Item = (Id, Handle, &str, Option<InstanceId>)> {
        self.players.iter().map(|(&id, player)| {
            (id, player.node, &*player.wanted.file, player.running.as_ref().map(|running| running.instance))
        })
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.players.values().flat_map(|player| &player.problems).cloned()
    }
}
