//! bevy_transform on the tree of `transforms`.

use bevy_ecs::prelude::{ChildOf, Entity, IntoScheduleConfigs, Schedule, World};
use bevy_transform::components::Transform;
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms,
};

use crate::libraries::{Timed, mean_ms, median};
use crate::tree::{FRAMES, Picks, offset, parent_of, turn};

fn median_ms(count: usize, share: f64, optimizations: StaticTransformOptimizations) -> f64 {
    let (mut world, mut schedule, mut entities) = (World::new(), Schedule::default(), Vec::<Entity>::new());
    world.insert_resource(optimizations);
    schedule.add_systems((mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms).chain());
    for index in 0..count {
        let transform = Transform::from_translation(offset(index).into());
        entities.push(match parent_of(index) {
            Some(parent) => world.spawn((transform, ChildOf(entities[parent]))).id(),
            None => world.spawn(transform).id(),
        });
    }
    schedule.run(&mut world);
    let (mut picks, mut query) = (Picks::default(), world.query::<&mut Transform>());
    let frames = (0..FRAMES).map(|frame| {
        let (moved, mut rotation) = (picks.some(count, share), Transform::IDENTITY.rotation);
        [rotation.x, rotation.y, rotation.z, rotation.w] = turn(frame);
        mean_ms(1, || {
            // Going through all in the order of its own tables is its quickest way.
            match moved.len() == count {
                true => query.iter_mut(&mut world).for_each(|mut transform| transform.rotation = rotation),
                false => moved.iter().for_each(|&index| {
                    query.get_mut(&mut world, entities[index]).expect("it was spawned").rotation = rotation
                }),
            }
            schedule.run(&mut world);
            world.clear_trackers();
        })
    });
    median(frames)
}

/// With whichever setting for static trees is quicker.
pub fn transforms(count: usize, share: f64) -> Timed {
    let [on, off] = [StaticTransformOptimizations::Enabled, StaticTransformOptimizations::Disabled]
        .map(|setting| median_ms(count, share, setting));
    Timed {
        ms: on.min(off),
        note: format!("{}% moved, static optimisations {}", share * 100.0, if on < off { "on" } else { "off" }),
    }
}
