//! Effects, their instances, and time.

use std::time::Duration;

use glam::{DAffine3, DVec3};
use glimt_doc::{Error, Fault};
use glimt_kernel::math::hash_word;
use glimt_kernel::{Isa, Threads};
use slotmap::SlotMap;

use super::clock;
use super::compiled::Compiled;
use super::handles::{EffectId, InstanceId};
use super::instance::Instance;
use super::pose::Pose;
use super::runtime::Runtime;
use super::worker::Crew;
use crate::Registry;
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
    /// The modules that effects can name.
    pub registry: Registry,
}

impl Default for Settings {
    fn default() -> Self {
        #[cfg(feature = "rayon")]
        let threads = Box::new(super::threads::RayonThreads::default());
        #[cfg(not(feature = "rayon"))]
        let threads = Box::new(glimt_kernel::SingleThread);
        let isa = Isa::from_env().unwrap_or_else(|_| Isa::best());
        Self { seed: 0, max_catch_up: 1.0, threads, isa, registry: Registry::default() }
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
    colliders: ColliderSet,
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
    pub fn new(Settings { seed, max_catch_up, threads, isa, registry }: Settings) -> Self {
        let (colliders, effects, instances) = Default::default();
        Self { seed, max_catch_up, isa, registry, colliders, crew: Crew::new(threads, isa), effects, instances }
    }

    pub(super) fn compile(&mut self, effect: &Effect, given_columns: &[GivenColumn]) -> Result<Compiled, Error> {
        let blueprint = Blueprint::new(effect, &self.registry, given_columns)?;
        if let Some(WantedAsset { path, name, .. }) = blueprint.plan.tables.wanted.first() {
            let message =
                format!("{name:?} is not among the effect's assets; add it there, or load the effect from its file");
            return Err(Error::new(Fault::Missing, path, message));
        }
        let compiled = Compiled::new(blueprint, self.isa);
        self.crew.make_room_for(&compiled);
        Ok(compiled)
    }

    /// Checks and compiles an effect, ready for [`Self::spawn`].
    pub fn add_effect(&mut self, effect: &Effect) -> Result<EffectId, Error> {
        let compiled = self.compile(effect, &[])?;
        Ok(self.effects.insert(Runtime::new(compiled)))
    }

    /// Replaces an effect while it runs. Particles, tanks and tuned values stay wherever their group,
    /// emitter or field still exists. After an error nothing has changed.
    pub fn reload(&mut self, id: EffectId, effect: &Effect) -> Result<(), Error> {
        let given_columns = self.effects.get(id).ok_or_else(|| gone("effect"))?.compiled.plan.given_columns.clone();
        let compiled = self.compile(effect, &given_columns)?;
        self.effects[id] = self.effects[id].reloaded(compiled);
        Ok(())
    }

    /// Makes an instance one of another effect, as a reload of it alone would.
    pub fn transfer(&mut self, instance: InstanceId, effect: EffectId) -> Result<(), Error> {
        let (own, row) = *self.instances.get(instance).ok_or_else(|| gone("instance"))?;
        if own != effect {
            let [old, new] = self.effects.get_disjoint_mut([own, effect]).ok_or_else(|| gone("effect"))?;
            self.instances[instance] = (effect, new.take_over(old, row));
        }
        Ok(())
    }

    /// Removes an effect and its instances, and frees their memory.
    pub fn remove_effect(&mut self, id: EffectId) {
        self.effects.remove(id);
        self.instances.retain(|_, &mut (effect, _)| effect != id);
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
        let row = runtime.start(pose, hash_word(fold(seed)) ^ fold(self.seed));
        runtime.give_first_particles(&mut self.crew, row);
        Ok(self.instances.insert((effect, row)))
    }

    pub(super) fn find(&self, id: InstanceId) -> Option<(&Runtime, u32)> {
        let &(effect, row) = self.instances.get(id)?;
        Some((&self.effects[effect], row))
    }

    fn instance_mut(&mut self, id: InstanceId) -> Option<&mut Instance> {
        let &(effect, row) = self.instances.get(id)?;
        Some(&mut self.effects[effect].instances[row as usize])
    }

    /// Removes an instance and its particles at once. The next instance of the effect reuses its memory.
    pub fn remove(&mut self, id: InstanceId) {
        if let Some((effect, row)) = self.instances.remove(id) {
            self.effects[effect].remove(row);
        }
    }

    /// Stops an instance's emitters, and lets its particles live out their lives.
    pub fn stop(&mut self, id: InstanceId) {
        if let Some(instance) = self.instance_mut(id) {
            instance.emitting = false;
        }
    }

    /// Says how an instance is drawn. It runs on even if it is hidden.
    pub fn set_appearance(&mut self, id: InstanceId, appearance: crate::Appearance) {
        self.instance_mut(id).into_iter().for_each(|instance| instance.appearance = appearance);
    }

    /// Whether an instance has no particles and no births to come, or is gone.
    pub fn is_finished(&self, id: InstanceId) -> bool {
        self.find(id).is_none_or(|(runtime, row)| runtime.is_finished(row))
    }

    /// Moves an instance. It travels to `pose` during the next [`Self::advance`], and emits along the way.
    /// A pose that is not finite is ignored.
    pub fn set_pose(&mut self, id: InstanceId, pose: Pose) {
        if let Some(instance) = self.instance_mut(id).filter(|instance| pose.is_usable() && instance.framed[1] != pose)
        {
            (instance.framed[1], instance.moving) = (pose, true);
        }
    }

    /// Puts an instance at `pose` without travelling there. Its particles stay where they are.
    pub fn teleport(&mut self, id: InstanceId, pose: Pose) {
        if let Some(instance) = self.instance_mut(id).filter(|_| pose.is_usable()) {
            instance.teleport(pose);
        }
    }

    /// The point that the positions in an instance's [`Chunk`](crate::Chunk)s are relative to. It follows
    /// the instance in jumps, so that precision holds however far it goes.
    pub fn origin(&self, id: InstanceId) -> Option<DVec3> {
        self.find(id).map(|(runtime, row)| runtime.instances[row as usize].origin)
    }

    /// The threads that it works on.
    pub fn threads(&self) -> &dyn Threads {
        self.crew.team().threads
    }

    /// Adds a collider.
    pub fn add_collider(&mut self, collider: &Collider) -> Result<ColliderId, Error> {
        self.colliders.add(collider)
    }

    /// Gives a collider another transform. It travels there during the next [`Self::advance`], and sweeps particles along.
    pub fn move_collider(&mut self, id: ColliderId, transform: DAffine3) -> Result<(), Error> {
        self.colliders.move_to(id, transform)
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
        match clock::ticks(if seconds > self.max_catch_up { self.max_catch_up } else { seconds }) {
            0 => {}
            ticks => self.pass(|_| ticks),
        }
    }

    /// Takes exactly one step of every effect.
    pub fn step(&mut self) {
        self.pass(|runtime| runtime.compiled.step_ticks);
    }

    fn pass(&mut self, ticks: impl Fn(&Runtime) -> u64) {
        self.colliders.begin_frame();
        for runtime in self.effects.values_mut().filter(|runtime| !runtime.is_idle()) {
            runtime.advance(&mut self.crew, &self.colliders, ticks(runtime));
        }
        self.colliders.end_frame();
    }
}
