//! Effects, their instances, and time.

use std::sync::Arc;
use std::time::Duration;

use glam::{DAffine3, DVec3};
use glimt_doc::{Error, Fault};
use glimt_kernel::math::hash_word;
use glimt_kernel::{Isa, Threads};
use slotmap::SlotMap;

use super::clock;
use super::compiled::Compiled;
use super::events::ParticleEvent;
use super::handles::{EffectId, InstanceId};
use super::pose::Pose;
use super::remote::Remote;
use super::runtime::Runtime;
use super::seek::Checkpoints;
use super::stepping::{Span, Surroundings};
use super::worker::Crew;
use crate::Registry;
use crate::backend::{Backend, When};
use crate::colliders::{Collider, ColliderId, ColliderSet};
use crate::effect::{Effect, WantedAsset};
use crate::lower::blueprint::Blueprint;
use crate::lower::given::GivenColumn;

/// Tells the time since any fixed moment. It must never go back.
pub type Clock = fn() -> Duration;

/// How a [`World`] runs. Results depend on the seed, but not on the threads or the instruction set.
pub struct Settings {
    /// Decides every random draw.
    pub seed: u64,
    /// The most seconds that one [`World::advance`] covers. The rest of a longer stall is skipped.
    pub max_catch_up: f64,
    /// By default a thread for each core, or the calling thread without the `rayon` feature.
    pub threads: Box<dyn Threads>,
    /// By default the widest that the processor has and `GLIMT_SIMD` allows.
    pub isa: Isa,
    /// The most bytes that the checkpoints of [`World::seek`] take up. By default 256 MiB.
    pub checkpoint_bytes: usize,
    /// The modules and controllers that effects can name.
    pub registry: Registry,
    /// A device to keep and step the particles on, in place of the processor.
    pub backend: Option<Arc<dyn Backend>>,
}

impl Default for Settings {
    fn default() -> Self {
        #[cfg(feature = "rayon")]
        let threads = Box::new(super::threads::RayonThreads::default());
        #[cfg(not(feature = "rayon"))]
        let threads = Box::new(glimt_kernel::SingleThread);
        let isa = Isa::from_env().unwrap_or_else(|_| Isa::best());
        Self {
            seed: 0,
            max_catch_up: 1.0,
            threads,
            isa,
            checkpoint_bytes: 256 << 20,
            registry: Registry::default(),
            backend: None,
        }
    }
}

/// Effects and their running instances. Worlds share nothing with each other.
///
/// A call with a handle that has outlived its object does nothing, and a query gives nothing.
pub struct World {
    seed: u64,
    max_catch_up: f64,
    isa: Isa,
    registry: Registry,
    pub(super) backend: Option<Arc<dyn Backend>>,
    pub(super) colliders: ColliderSet,
    /// Where the host's origin is. All positions in here are from the first origin.
    pub(super) shift: DVec3,
    pub(super) viewer: Option<DVec3>,
    pub(super) events: Vec<ParticleEvent>,
    /// Those that were on their way from a device when their effect was replaced.
    pub(super) overdue: Vec<ParticleEvent>,
    pub(super) finished: Vec<InstanceId>,
    /// Some instance may still need its prewarm.
    pub(super) has_cold: bool,
    pub(super) checkpoints: Checkpoints,
    pub(super) crew: Crew,
    pub(super) effects: SlotMap<EffectId, Runtime>,
    /// The effect and row of each.
    pub(super) instances: SlotMap<InstanceId, (EffectId, u32)>,
}

impl Default for World {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

fn fold(seed: u64) -> u32 {
    hash_word(seed as u32 ^ hash_word((seed >> 32) as u32))
}

pub(super) fn gone(what: &str) -> Error {
    Error::new(Fault::Missing, "", format!("the {what} is not in this world any more"))
}

impl World {
    /// An empty world.
    pub fn new(Settings { seed, max_catch_up, threads, isa, checkpoint_bytes, registry, backend }: Settings) -> Self {
        let (colliders, effects, instances, shift, viewer, events, overdue, finished, has_cold) = Default::default();
        let (crew, checkpoints) = (Crew::new(threads, isa), Checkpoints::new(checkpoint_bytes));
        Self {
            seed,
            max_catch_up,
            isa,
            registry,
            backend,
            colliders,
            shift,
            viewer,
            events,
            overdue,
            finished,
            has_cold,
            checkpoints,
            crew,
            effects,
            instances,
        }
    }

    /// A device gets room for the instances of the first of the `sources`, and for the particles of any.
    pub(super) fn compile(
        &mut self,
        effect: &Effect,
        given_columns: &[GivenColumn],
        sources: &[EffectId],
    ) -> Result<(Compiled, Option<Remote>), Error> {
        let blueprint = Blueprint::new(effect, &self.registry, given_columns)?;
        if let Some(WantedAsset { path, name, .. }) = blueprint.plan.tables.wanted.first() {
            let message =
                format!("{name:?} is not among the effect's assets; add it there, or load the effect from its file");
            return Err(Error::new(Fault::Missing, path, message));
        }
        let compiled = Compiled::new(blueprint, self.isa);
        self.crew.make_room_for(&compiled);
        let Some(backend) = &self.backend else { return Ok((compiled, None)) };
        let mut rooms: Vec<_> = compiled.groups.iter().map(|group| group.capacity).collect();
        sources.iter().for_each(|&source| self.effects[source].claim_room((&compiled.plan, &mut rooms)));
        let rows = sources.first().map_or(1, |&source| self.effects[source].instances.len());
        let remote = Some(Remote::new(backend.as_ref(), &compiled, rows, rooms)?);
        Ok((compiled, remote))
    }

    /// Checks and compiles an effect, ready for [`Self::spawn`].
    pub fn add_effect(&mut self, effect: &Effect) -> Result<EffectId, Error> {
        let compiled = self.compile(effect, &[], &[])?;
        Ok(self.effects.insert(Runtime::new(compiled)))
    }

    /// Replaces an effect while it runs. Particles, tanks and tuned values stay wherever their group,
    /// emitter or field still exists. After an error nothing has changed.
    pub fn reload(&mut self, id: EffectId, effect: &Effect) -> Result<(), Error> {
        let given_columns = self.effects.get(id).ok_or_else(|| gone("effect"))?.compiled.plan.given_columns.clone();
        let compiled = self.compile(effect, &given_columns, &[id])?;
        self.replace(id, compiled);
        Ok(())
    }

    pub(super) fn replace(&mut self, id: EffectId, compiled: (Compiled, Option<Remote>)) {
        let runtime = &mut self.effects[id];
        runtime.fetch(&runtime.live_rows().collect::<Vec<_>>());
        runtime.hear(&mut self.overdue, self.shift);
        *runtime = runtime.reloaded(compiled);
    }

    /// Compiles an effect again as it is but for more columns or more room, which leaves all handles valid.
    pub(super) fn enlarge(&mut self, id: EffectId, columns: &[GivenColumn], sources: &[EffectId]) -> Result<(), Error> {
        let plan = &self.effects[id].compiled.plan;
        let (document, columns) = (plan.effect.clone(), [&plan.given_columns[..], columns].concat());
        let (compiled, runtime) = (self.compile(&document, &columns, &[&[id], sources].concat())?, &self.effects[id]);
        let revision =
            runtime.revision + u32::from(compiled.0.plan.tables.fields != runtime.compiled.plan.tables.fields);
        self.replace(id, compiled);
        self.effects[id].revision = revision;
        Ok(())
    }

    /// Makes an instance one of another effect, as a reload of it alone would.
    pub fn transfer(&mut self, instance: InstanceId, effect: EffectId) -> Result<(), Error> {
        let (own, row) = *self.instances.get(instance).ok_or_else(|| gone("instance"))?;
        if own != effect {
            let [old, new] = self.effects.get_disjoint_mut([own, effect]).ok_or_else(|| gone("effect"))?;
            if let Some(remote) = &new.remote {
                let mut rooms = remote.rooms.clone();
                old.claim_room((&new.compiled.plan, &mut rooms));
                if rooms != remote.rooms {
                    return self.enlarge(effect, &[], &[own]).and_then(|()| self.transfer(instance, effect));
                }
            }
            new.reserve_row()?;
            self.instances[instance] = (effect, new.take_over(old, row));
        }
        Ok(())
    }

    /// Removes an effect and its instances, and frees their memory.
    pub fn remove_effect(&mut self, id: EffectId) {
        self.effects.remove(id);
        self.instances.retain(|_, &mut (effect, _)| effect != id);
        self.checkpoints.retain(|instance| self.instances.contains_key(instance));
    }

    /// An effect as it was added, with the defaults of its modules filled in.
    pub fn effect(&self, id: EffectId) -> Option<&Effect> {
        Some(&self.effects.get(id)?.compiled.plan.effect)
    }

    /// The effect of an instance.
    pub fn effect_of(&self, instance: InstanceId) -> Option<EffectId> {
        self.instances.get(instance).map(|found| found.0)
    }

    /// Starts an instance. Each instance of an effect gets other random draws.
    pub fn spawn(&mut self, effect: EffectId, pose: Pose) -> Result<InstanceId, Error> {
        let started = &mut self.effects.get_mut(effect).ok_or_else(|| gone("effect"))?.started;
        *started += 1;
        let seed = *started - 1;
        self.spawn_seeded(effect, pose, seed)
    }

    /// Starts an instance whose draws depend only on `seed` and the world's seed. [`Self::spawn`] uses 0,
    /// 1, 2 and so on.
    pub fn spawn_seeded(&mut self, effect: EffectId, pose: Pose, seed: u64) -> Result<InstanceId, Error> {
        if !pose.is_usable() {
            return Err(Error::new(
                Fault::OutOfRange,
                "",
                "a pose must be finite, with a rotation and a positive scale",
            ));
        }
        let runtime = self.effects.get_mut(effect).ok_or_else(|| gone("effect"))?;
        runtime.reserve_row()?;
        let row = runtime.start(pose.moved(self.shift), hash_word(fold(seed)) ^ fold(self.seed));
        runtime.give_first_particles(&mut self.crew, row);
        let id = self.instances.insert((effect, row));
        (runtime.instances[row as usize].id, self.has_cold) = (id, true);
        self.finished.reserve(self.instances.len());
        Ok(id)
    }

    pub(super) fn find(&self, id: InstanceId) -> Option<(&Runtime, u32)> {
        let &(effect, row) = self.instances.get(id)?;
        Some((&self.effects[effect], row))
    }

    /// Says where the viewer is, for levels of detail and `viewer_distance`. Without one, all is as if it were near.
    pub fn set_viewer(&mut self, position: Option<DVec3>) {
        self.viewer = position.filter(|position| position.is_finite()).map(|position| position + self.shift);
    }

    /// Moves the host's origin to a point. From now on all positions that go in or come out are less by that much, and
    /// nothing else changes by a bit. What effects place in `world` space stays where it is.
    pub fn shift_origin(&mut self, to: DVec3) {
        self.shift += if to.is_finite() { to } else { DVec3::ZERO };
    }

    /// The threads that it works on.
    pub fn threads(&self) -> &dyn Threads {
        self.crew.team().threads
    }

    /// Adds a collider.
    pub fn add_collider(&mut self, collider: &Collider) -> Result<ColliderId, Error> {
        self.colliders.add(&Collider {
            transform: DAffine3::from_translation(self.shift) * collider.transform,
            ..collider.clone()
        })
    }

    /// Gives a collider another transform. It travels there during the next [`Self::advance`], and sweeps particles along.
    pub fn move_collider(&mut self, id: ColliderId, transform: DAffine3) -> Result<(), Error> {
        self.colliders.move_to(id, DAffine3::from_translation(self.shift) * transform)
    }

    /// Removes a collider.
    pub fn remove_collider(&mut self, id: ColliderId) {
        self.colliders.remove(id);
    }

    /// Starts or stops timing each group's steps, for [`Self::time_spent`].
    pub fn time_groups(&mut self, clock: Option<Clock>) {
        self.crew.clock = clock;
    }

    /// How long a group has taken in all the instances of its effect, since that was added or reloaded.
    pub fn time_spent(&self, effect: EffectId, group: usize) -> Option<Duration> {
        self.effects.get(effect)?.spent.get(group).copied()
    }

    /// Lets time pass. Each effect takes as many of its fixed steps as fit, and keeps the rest for later.
    pub fn advance(&mut self, seconds: f64) {
        self.pass(Span::Ticks(clock::ticks(if seconds > self.max_catch_up { self.max_catch_up } else { seconds })));
    }

    /// Takes exactly one step of every instance, unless its time scale is 0.
    pub fn step(&mut self) {
        self.pass(Span::Step);
    }

    /// The effects, and what their steps need. Events are only kept if they are `heard`.
    pub(super) fn split(&mut self, heard: bool) -> (&mut SlotMap<EffectId, Runtime>, Surroundings<'_>) {
        self.colliders.begin_frame();
        let (viewer, shift, events) = (self.viewer, self.shift, heard.then_some(&mut self.events));
        (&mut self.effects, Surroundings { crew: &mut self.crew, colliders: &self.colliders, viewer, shift, events })
    }

    /// This waits for the first frame, so that it has the values that the host sets after spawning.
    pub(super) fn prewarm(&mut self) {
        if std::mem::take(&mut self.has_cold) {
            let (effects, mut around) = self.split(false);
            effects
                .values_mut()
                .filter(|runtime| runtime.prewarm_steps() > 0)
                .for_each(|runtime| runtime.prewarm(&mut around));
        }
    }

    fn pass(&mut self, span: Span) {
        self.events.clear();
        self.finished.clear();
        self.prewarm();
        if !matches!(span, Span::Ticks(0)) {
            let (effects, mut around) = self.split(true);
            effects
                .values_mut()
                .filter(|runtime| !runtime.is_idle())
                .for_each(|runtime| runtime.advance(&mut around, span));
            self.colliders.end_frame();
            self.end_frame(When::EndOfFrame);
        }
    }
}
