//! Running copies of effects.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use glimt::glam::Quat;
use glimt::{InstanceId, Pose, World};

use crate::effects::{GlimtEffect, GlimtParameter};
use crate::status::{GlimtStatus, Outcome, bad, give, items, needed, stale, text};
use crate::worlds::{GlimtWorld, State, finite, id_of, key_of};

/// A running copy of an effect. Two are the same if their bytes are.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlimtInstance {
    world: GlimtWorld,
    id: u64,
}

/// The place of an instance. All zero is the origin, unturned and at its own size.
#[repr(C)]
pub struct GlimtPose {
    /// In metres, with y up.
    pub position: [f64; 3],
    /// A quaternion as x, y, z and w. All zero is no turn.
    pub rotation: [f32; 4],
    /// Multiplies its lengths, speeds and forces. 0 counts as 1.
    pub scale: f32,
}

fn pose_of(pose: Option<&GlimtPose>) -> Outcome<Pose> {
    let Some(&GlimtPose { position, rotation, scale }) = pose else { return Ok(Pose::IDENTITY) };
    let (rotation, scale) = (
        if rotation == [0.0; 4] { Quat::IDENTITY } else { Quat::from_array(rotation) },
        if scale == 0.0 { 1.0 } else { scale },
    );
    match rotation.length_squared().is_normal() && scale.is_normal() && scale > 0.0 {
        true => Ok(Pose { position: finite(&position, "position")?, rotation, scale }),
        false => Err(bad("a pose must be finite, and its scale not negative")),
    }
}

impl GlimtInstance {
    pub(crate) fn of(world: GlimtWorld, instance: InstanceId) -> Self {
        Self { world, id: id_of(instance) }
    }

    pub(crate) fn call(self, call: impl FnOnce(&mut State, InstanceId, glimt::EffectId) -> Outcome) -> GlimtStatus {
        let instance = key_of(self.id);
        self.world.call(|state| {
            state
                .world
                .effect_of(instance)
                .ok_or_else(|| stale("instance"))
                .and_then(|effect| call(state, instance, effect))
        })
    }

    fn act(self, act: fn(&mut World, InstanceId)) -> GlimtStatus {
        self.call(|state, instance, _| {
            act(&mut state.world, instance);
            Ok(())
        })
    }
}

/// Starts an instance. `pose` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_spawn(
    effect: GlimtEffect,
    pose: Option<&GlimtPose>,
    result: Option<&mut MaybeUninit<GlimtInstance>>,
) -> GlimtStatus {
    effect
        .call(|state, id| give(result, || Ok(GlimtInstance::of(effect.world, state.world.spawn(id, pose_of(pose)?)?))))
}

/// Starts one that removes itself when it has finished. `result` may be null too.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_play(
    effect: GlimtEffect,
    pose: Option<&GlimtPose>,
    result: Option<&mut MaybeUninit<GlimtInstance>>,
) -> GlimtStatus {
    effect.call(|state, id| {
        let instance = GlimtInstance::of(effect.world, state.world.play(id, pose_of(pose)?)?);
        result.into_iter().for_each(|place| _ = place.write(instance));
        Ok(())
    })
}

/// Removes it at once.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_remove(instance: GlimtInstance) -> GlimtStatus {
    instance.act(World::remove)
}

/// Stops its emitters.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_stop(instance: GlimtInstance) -> GlimtStatus {
    instance.act(World::stop)
}

/// Stops its emitters, and removes it after its last particle.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_drain(instance: GlimtInstance) -> GlimtStatus {
    instance.act(World::drain)
}

/// Moves it during the next advance, emitting along the way.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_set_pose(instance: GlimtInstance, pose: Option<&GlimtPose>) -> GlimtStatus {
    instance.call(|state, id, _| pose_of(Some(needed(pose, "pose")?)).map(|pose| state.world.set_pose(id, pose)))
}

/// Moves it at once, without a streak.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_teleport(instance: GlimtInstance, pose: Option<&GlimtPose>) -> GlimtStatus {
    instance.call(|state, id, _| pose_of(Some(needed(pose, "pose")?)).map(|pose| state.world.teleport(id, pose)))
}

/// Gives a parameter `count` numbers: 1 for a number or a switch, 2 for a range, 3 for a vector and 4 for an sRGB colour.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glimt_instance_set(
    instance: GlimtInstance,
    parameter: GlimtParameter,
    values: *const f32,
    count: usize,
) -> GlimtStatus {
    instance.call(|state, id, _| {
        // SAFETY: the caller vouches for the pointer.
        let values = unsafe { items(values, count, "values") }?;
        Ok(state.world.set(id, state.tunable(instance.world, parameter)?, values)?)
    })
}

/// Has the emitter at a path, such as "groups/sparks/emitters/0", emit as if the instance were at `position`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glimt_instance_burst(
    instance: GlimtInstance,
    emitter: *const c_char,
    count: u32,
    position: Option<&[f64; 3]>,
) -> GlimtStatus {
    instance.call(|State { world, .. }, id, effect| {
        // SAFETY: the caller vouches for the pointer.
        let emitter = world.emitter(effect, unsafe { text(emitter, "emitter") }?)?;
        Ok(world.burst(id, emitter, count, finite(needed(position, "position")?, "position")?)?)
    })
}

/// Slows, pauses or hastens it.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_set_time_scale(instance: GlimtInstance, scale: f64) -> GlimtStatus {
    instance.call(|state, id, _| {
        (0.0..=100.0)
            .contains(&scale)
            .then(|| state.world.set_time_scale(id, scale))
            .ok_or_else(|| bad("`scale` must be from 0 to 100"))
    })
}

/// Takes it to a time, forwards or back, with the particles of a fresh run.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_seek(instance: GlimtInstance, seconds: f64) -> GlimtStatus {
    instance.call(|state, id, _| Ok(state.world.seek(id, seconds)?))
}

/// How far an instance has come.
#[repr(C)]
pub struct GlimtProgress {
    /// Its seconds.
    pub time: f64,
    /// Its live particles, in all groups.
    pub alive: usize,
    /// The births that have found their group full.
    pub dropped: u64,
    /// It has no particles, and will get none by itself.
    pub is_finished: bool,
}

/// Tells how far it has come.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_progress(
    instance: GlimtInstance,
    result: Option<&mut MaybeUninit<GlimtProgress>>,
) -> GlimtStatus {
    instance.call(|State { world, .. }, id, _| {
        let groups = (0..).map_while(|group| world.stats(id, group));
        let (alive, dropped) = groups.fold((0, 0), |(alive, dropped), own| (alive + own.alive, dropped + own.dropped));
        give(result, || {
            Ok(GlimtProgress {
                time: world.time(id).unwrap_or_default(),
                alive,
                dropped,
                is_finished: world.is_finished(id),
            })
        })
    })
}
