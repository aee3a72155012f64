//! Worlds, and the table that their handles are looked up in.

use std::collections::{HashMap, HashSet};
use std::ffi::CString;
use std::mem::MaybeUninit;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock, TryLockError};

use glimt::effect::EventKind;
use glimt::{ColliderId, EffectId, Isa, Quads, RayonThreads, Settings, Threads, Tunable, World};
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use crate::drawing::GlimtBatch;
use crate::host::GlimtSettings;
use crate::instances::GlimtInstance;
use crate::particles::GlimtChunk;
use crate::status::{Failure, GlimtStatus, Outcome, bad, give, guard, stale};

/// Effects and their running instances. Worlds share nothing.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct GlimtWorld {
    id: u64,
}

/// A world, and what has been lent out of it.
#[derive(Default)]
pub(crate) struct State {
    pub world: World,
    pub settings: GlimtSettings,
    pub tunables: SlotMap<DefaultKey, (EffectId, String, Tunable)>,
    pub colliders: HashSet<ColliderId>,
    /// The name and the texture of each group.
    pub texts: HashMap<EffectId, Vec<[CString; 2]>>,
    pub quads: Quads,
    pub batches: Vec<GlimtBatch>,
    pub pixels: Vec<[f32; 4]>,
    pub chunks: Vec<GlimtChunk>,
    events: Vec<GlimtEvent>,
    finished: Vec<GlimtInstance>,
}

static WORLDS: LazyLock<RwLock<SlotMap<DefaultKey, Arc<Mutex<State>>>>> = LazyLock::new(RwLock::default);

pub(crate) fn key_of<K: Key>(id: u64) -> K {
    KeyData::from_ffi(id).into()
}

pub(crate) fn id_of(key: impl Key) -> u64 {
    key.data().as_ffi()
}

impl GlimtWorld {
    pub(crate) fn call(self, call: impl FnOnce(&mut State) -> Outcome) -> GlimtStatus {
        guard(|| {
            let state = WORLDS.read().unwrap_or_else(PoisonError::into_inner).get(key_of(self.id)).cloned();
            match state.as_ref().ok_or_else(|| stale("world"))?.try_lock() {
                Ok(mut state) => call(&mut state),
                Err(TryLockError::WouldBlock) => Err(Failure(GlimtStatus::Busy, "the world is in another call".into())),
                Err(TryLockError::Poisoned(_)) => {
                    Err(Failure(GlimtStatus::Internal, "the world has failed before".into()))
                }
            }
        })
    }
}

/// Makes a world. `settings` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_world_create(
    settings: Option<&GlimtSettings>,
    result: Option<&mut MaybeUninit<GlimtWorld>>,
) -> GlimtStatus {
    let create = || {
        let mut settings = settings.copied().unwrap_or_default();
        settings.threads = match settings.threads {
            0 => RayonThreads::default().count() as u32,
            count @ ..=1024 => count,
            _ => return Err(bad("there may be at most 1024 threads")),
        };
        let threads: Box<dyn Threads> = if settings.run_jobs.is_some() {
            Box::new(settings)
        } else {
            Box::new(RayonThreads::new(settings.count()))
        };
        let isa = Isa::from_env().map_err(|error| bad(error.to_string()))?;
        let state = State {
            world: World::new(Settings { seed: settings.seed, threads, isa, ..Settings::default() }),
            settings,
            ..State::default()
        };
        Ok(GlimtWorld {
            id: id_of(WORLDS.write().unwrap_or_else(PoisonError::into_inner).insert(Arc::new(state.into()))),
        })
    };
    guard(|| give(result, create))
}

/// Ends a world with all that is in it.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_world_destroy(world: GlimtWorld) -> GlimtStatus {
    guard(|| {
        let state = WORLDS.write().unwrap_or_else(PoisonError::into_inner).remove(key_of(world.id));
        state.map(drop).ok_or_else(|| stale("world"))
    })
}

/// Lets some seconds pass, of which at most one counts. Effects take fixed steps, so the frame rate changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_world_advance(world: GlimtWorld, seconds: f64) -> GlimtStatus {
    world.call(|state| {
        (seconds >= 0.0).then(|| state.world.advance(seconds)).ok_or_else(|| bad("`seconds` is negative or NaN"))
    })
}

/// Takes exactly one step of every effect.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_world_step(world: GlimtWorld) -> GlimtStatus {
    world.call(|state| {
        state.world.step();
        Ok(())
    })
}

/// Says where the camera is, for levels of detail. With null there is none.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_world_set_viewer(world: GlimtWorld, position: Option<&[f64; 3]>) -> GlimtStatus {
    world.call(|state| {
        position
            .map(|position| finite(position, "position"))
            .transpose()
            .map(|position| state.world.set_viewer(position))
    })
}

pub(crate) fn finite(point: &[f64; 3], name: &str) -> Outcome<glimt::glam::DVec3> {
    Some(glimt::glam::DVec3::from(*point))
        .filter(|point| point.is_finite())
        .ok_or_else(|| bad(format!("`{name}` is not finite")))
}

/// A digest of every particle, which is the same on every machine for the same seed and calls.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_world_state_hash(world: GlimtWorld, result: Option<&mut MaybeUninit<u64>>) -> GlimtStatus {
    world.call(|state| give(result, || Ok(state.world.state_hash())))
}

/// What can happen to a particle.
#[repr(C)]
pub enum GlimtEventKind {
    /// It was born.
    Birth,
    /// It met an obstacle or a collider.
    Contact,
    /// It died.
    Death,
}

/// Something that happened in a group that lists its kind among its `events`.
#[repr(C)]
pub struct GlimtEvent {
    /// What.
    pub kind: GlimtEventKind,
    /// The index of the particle's group.
    pub group: u32,
    /// Its instance.
    pub instance: GlimtInstance,
    /// Its id.
    pub particle: u64,
    /// In the instance's seconds.
    pub time: f64,
    /// Where it was, or the point of the contact.
    pub position: [f64; 3],
    /// Its velocity.
    pub velocity: [f32; 3],
    /// Of a contact, the surface's normal.
    pub normal: [f32; 3],
    /// Of a contact, how fast it came towards the surface.
    pub speed: f32,
}

/// What has happened in the last advance or step. The arrays last until this is asked for again.
#[repr(C)]
pub struct GlimtNews {
    /// What has happened to particles.
    pub events: *const GlimtEvent,
    /// How many.
    pub event_count: usize,
    /// The instances that have finished.
    pub finished: *const GlimtInstance,
    /// How many.
    pub finished_count: usize,
}

/// Tells what has happened in the last advance or step.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_world_news(world: GlimtWorld, result: Option<&mut MaybeUninit<GlimtNews>>) -> GlimtStatus {
    world.call(|State { world: own, events, finished, .. }| {
        events.clear();
        events.extend(own.events().iter().map(|event| GlimtEvent {
            kind: match event.kind {
                EventKind::Birth => GlimtEventKind::Birth,
                EventKind::Contact => GlimtEventKind::Contact,
                EventKind::Death => GlimtEventKind::Death,
            },
            group: event.group as u32,
            instance: GlimtInstance::of(world, event.instance),
            particle: event.id,
            time: event.time,
            position: event.position.into(),
            velocity: event.velocity.into(),
            normal: event.normal.into(),
            speed: event.speed,
        }));
        finished.clear();
        finished.extend(own.finished().iter().map(|&instance| GlimtInstance::of(world, instance)));
        give(result, || {
            Ok(GlimtNews {
                events: events.as_ptr(),
                event_count: events.len(),
                finished: finished.as_ptr(),
                finished_count: finished.len(),
            })
        })
    })
}
