//! Particles as columns.

use std::mem::MaybeUninit;
use std::ptr::null;

use glimt::effect::{Parameter, Particles};

use crate::effects::group_of;
use crate::instances::GlimtInstance;
use crate::status::{GlimtStatus, give, items};
use crate::worlds::State;

/// Some particles of a group, straight from the simulation's memory. A column that the group does not have is null.
#[repr(C)]
pub struct GlimtChunk {
    /// How many each column has.
    pub count: usize,
    /// x, y and z, relative to the origin.
    pub position: [*const f32; 3],
    /// x, y and z.
    pub velocity: [*const f32; 3],
    /// Seconds since birth.
    pub age: *const f32,
    /// Multiplies the group's radius.
    pub scale: *const f32,
    /// Their masses.
    pub mass: *const f32,
    /// In radians.
    pub angle: *const f32,
    /// The cell of the atlas.
    pub frame: *const f32,
    /// Red and green, then blue and opacity, at 16 bits each from the low end, in the group's colour space.
    pub color: [*const u32; 2],
    /// The low and the high 32 bits of their ids. Those that are null are 0.
    pub id: [*const u32; 2],
}

// SAFETY: it points into the world that it is kept with.
unsafe impl Send for GlimtChunk {}

/// All the particles of a group, in no particular order. They last until the next call that changes the world, or asks for others.
#[repr(C)]
pub struct GlimtParticles {
    /// Their chunks.
    pub chunks: *const GlimtChunk,
    /// How many of those.
    pub chunk_count: usize,
    /// What their positions are relative to.
    pub origin: [f64; 3],
}

/// Reads the particles of the group at an index, without copying them.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_instance_particles(
    instance: GlimtInstance,
    group: u32,
    result: Option<&mut MaybeUninit<GlimtParticles>>,
) -> GlimtStatus {
    instance.call(|State { world, chunks, .. }, id, effect| {
        group_of(world, effect, group)?;
        chunks.clear();
        chunks.extend(world.chunks(id, group as usize).map(|chunk| {
            let parameters = [Parameter::Scale, Parameter::Mass, Parameter::Angle, Parameter::Frame];
            let [scale, mass, angle, frame] =
                parameters.map(|parameter| chunk.parameter(parameter).map_or(null(), <[_]>::as_ptr));
            let [position, velocity] = [chunk.positions(), chunk.velocities()].map(|axes| axes.map(<[_]>::as_ptr));
            let color = chunk.colors().map_or([null(); 2], |halves| halves.map(<[_]>::as_ptr));
            let id = chunk.ids().map(|half| half.map_or(null(), <[_]>::as_ptr));
            GlimtChunk {
                count: chunk.len(),
                position,
                velocity,
                age: chunk.ages().as_ptr(),
                scale,
                mass,
                angle,
                frame,
                color,
                id,
            }
        }));
        give(result, || {
            Ok(GlimtParticles {
                chunks: chunks.as_ptr(),
                chunk_count: chunks.len(),
                origin: world.origin(id).unwrap_or_default().into(),
            })
        })
    })
}

/// Adds `count` particles to a group. Each has three numbers in `positions`, and in `velocities` unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glimt_instance_add_particles(
    instance: GlimtInstance,
    group: u32,
    positions: *const f32,
    velocities: *const f32,
    count: usize,
) -> GlimtStatus {
    instance.call(|State { world, .. }, id, effect| {
        group_of(world, effect, group)?;
        // SAFETY: the caller vouches for the pointers.
        let (positions, velocities) = unsafe {
            (
                items(positions.cast(), count, "positions")?,
                items(velocities.cast(), if velocities.is_null() { 0 } else { count }, "velocities")?,
            )
        };
        Ok(world
            .add_particles(id, group as usize, &Particles { positions, velocities, ..Particles::default() })
            .map(drop)?)
    })
}
