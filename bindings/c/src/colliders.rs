//! Shapes of the host's world that particles bounce off.

use std::mem::MaybeUninit;

use glimt::glam::{DAffine3, DMat4};
use glimt::{Collider, ColliderId, SolidShape};

use crate::status::{GlimtStatus, Outcome, bad, give, needed, stale};
use crate::worlds::{GlimtWorld, State, id_of, key_of};

/// A shape that groups with a `colliders` modifier bounce off.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlimtCollider {
    world: GlimtWorld,
    id: u64,
}

/// The shapes of colliders, before their transforms.
#[repr(C)]
pub enum GlimtShape {
    /// With a radius of 1.
    Sphere,
    /// From -1 to 1 on each axis.
    Box,
    /// With a radius of 1, from -1 to 1 along y.
    Cylinder,
    /// The endless plane y = 0.
    Plane,
}

fn affine(matrix: Option<&[f64; 16]>) -> Outcome<DAffine3> {
    Ok(DAffine3::from_mat4(DMat4::from_cols_array(needed(matrix, "transform")?)))
}

impl GlimtCollider {
    fn call(self, call: impl FnOnce(&mut State, ColliderId) -> Outcome) -> GlimtStatus {
        let collider = key_of(self.id);
        self.world.call(|state| {
            if state.colliders.contains(&collider) { call(state, collider) } else { Err(stale("collider")) }
        })
    }
}

/// Adds a collider of a GlimtShape. `transform` is a 4x4 matrix, column after column.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_collider_add(
    world: GlimtWorld,
    shape: u32,
    transform: Option<&[f64; 16]>,
    restitution: f32,
    friction: f32,
    result: Option<&mut MaybeUninit<GlimtCollider>>,
) -> GlimtStatus {
    let shapes = [
        (GlimtShape::Sphere, SolidShape::Sphere),
        (GlimtShape::Box, SolidShape::Box),
        (GlimtShape::Cylinder, SolidShape::Cylinder),
        (GlimtShape::Plane, SolidShape::Plane),
    ];
    let shape = shapes.into_iter().find_map(|(number, own)| (number as u32 == shape).then_some(own));
    world.call(|state| {
        give(result, || {
            let shape = shape.ok_or_else(|| bad("`shape` is no GlimtShape"))?;
            let collider =
                state.world.add_collider(&Collider { shape, transform: affine(transform)?, restitution, friction })?;
            state.colliders.insert(collider);
            Ok(GlimtCollider { world, id: id_of(collider) })
        })
    })
}

/// Moves it during the next advance, sweeping particles along.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_collider_move(collider: GlimtCollider, transform: Option<&[f64; 16]>) -> GlimtStatus {
    collider.call(|state, id| Ok(state.world.move_collider(id, affine(transform)?)?))
}

/// Removes it.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_collider_remove(collider: GlimtCollider) -> GlimtStatus {
    collider.call(|state, id| {
        state.world.remove_collider(id);
        state.colliders.remove(&id);
        Ok(())
    })
}
