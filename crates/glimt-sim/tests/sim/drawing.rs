//! Draw data.

use glam::{DVec3, Vec3};
use glimt_sim::{DrawData, Pose};
use serde_json::json;

use crate::support::{Run, assert_at, assert_near, effect, shot};

#[test]
fn sprites_move_smoothly_between_slow_steps() {
    let modifiers = json!([{ "type": "rotator" }, { "type": "vortex", "angular": true, "speed": 90 }]);
    let group = json!({
        "lifetime": 4, "radius": 1, "scale": { "from": 0, "to": 4 }, "spin": 90, "color": "#808080", "color_space": "srgb",
        "emitters": [shot([1.0, 0.0, 0.0], [0.0, 2.0, 0.0])], "modifiers": modifiers,
    });
    let mut run = Run::new(&json!({ "steps_per_second": 10, "groups": [group] }));
    let mut data = DrawData::default();
    run.world.advance(0.1);
    for frame in 0..200 {
        run.world.draw_data(DVec3::Z, Vec3::Z, &mut data);
        let (sprite, time) = (data.groups()[0].get(0), f64::from(frame) / 144.0);
        let turn = time * std::f64::consts::FRAC_PI_2;
        assert_at(sprite.position.as_dvec3() + DVec3::Z, [turn.cos(), 2.0 * time, -turn.sin()], 1e-4);
        assert_near(sprite.angle, turn, 1e-4);
        assert_near(sprite.radius, time, 1e-4);
        assert_near(sprite.color[0], ((128.0 / 255.0 + 0.055) / 1.055f64).powf(2.4), 1e-4);
        run.world.advance(1.0 / 144.0);
    }
}

#[test]
fn a_particle_is_not_drawn_before_its_birth() {
    let mut run = Run::of_group(json!({ "emitters": [{ "type": "static", "flow": 600 }] }));
    let mut data = DrawData::default();
    run.world.advance(1.55 / 60.0);
    run.world.draw_data(DVec3::ZERO, Vec3::Z, &mut data);
    assert_eq!((0..10).filter(|&index| data.groups()[0].get(index).radius > 0.0).count(), 6);
}

#[test]
fn alpha_sprites_are_sorted_from_the_back_with_stable_ties_across_instances_and_effects() {
    for count in [1, 255, 256, 257, 1823, 3655, 20_000] {
        let emitters = [("box", count), ("point", 9)].map(
            |(shape, count)| json!({ "type": "static", "bursts": [{ "count": count }], "zone": { "type": shape } }),
        );
        let document =
            json!({ "groups": [{ "capacity": 50_000, "emitters": emitters, "renderer": { "blend": "alpha" } }] });
        let (mut run, mut data) = (Run::new(&document), DrawData::default());
        let other = run.world.add_effect(&effect(&document)).unwrap();
        run.world.spawn(other, Pose::IDENTITY).unwrap();
        // With 1,823 these make 7,328 in all, and so do two of 3,655.
        for effect in [run.effect, other].into_iter().filter(|_| count != 3655) {
            run.world.spawn(effect, Pose::at([0.0, 0.0, 0.25])).unwrap();
        }
        run.steps(2).world.draw_data(DVec3::ZERO, Vec3::NEG_Z, &mut data);
        let mut expected: Vec<_> =
            (0..2).flat_map(|group| (0..data.groups()[0].len() as u32).map(move |sprite| [group, sprite])).collect();
        let depth = |&[group, sprite]: &[u32; 2]| data.groups()[group as usize].get(sprite as usize).position.z;
        expected.sort_by(|a, b| depth(a).partial_cmp(&depth(b)).unwrap());
        assert_eq!(data.layers().map(|layer| layer.order).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn at_one_depth_the_younger_stays_on_top_as_others_die() {
    let emitter = json!({ "type": "straight", "direction": [1, 0, 0], "speed": 1, "flow": 700 });
    let (mut run, mut data) = (
        Run::of_group(json!({ "lifetime": [0.1, 1], "emitters": [emitter], "renderer": { "blend": "alpha" } })),
        DrawData::default(),
    );
    run.steps(90).world.draw_data(DVec3::ZERO, Vec3::NEG_Z, &mut data);
    let places: Vec<_> = data
        .layers()
        .next()
        .unwrap()
        .order
        .iter()
        .map(|drawn| data.groups()[0].get(drawn[1] as usize).position.x)
        .collect();
    assert!(places.len() > 300 && places.is_sorted_by(|older, younger| *older >= younger - 1e-6));
}

/// Each trail's points in the world, from its particle, with their shares of the way to its end.
fn trails(run: &mut Run) -> Vec<Vec<(Vec3, f32)>> {
    let mut data = DrawData::default();
    run.world.draw_data(DVec3::ZERO, Vec3::Z, &mut data);
    let sprites = &data.groups()[0];
    let trail = |index: usize| {
        let (number, head) =
            (|column: usize| f32::from_bits(sprites.column(column)[index]), sprites.get(index).position);
        let points = (8..sprites.columns())
            .step_by(4)
            .map(|at| (head + Vec3::new(number(at), number(at + 1), number(at + 2)), number(at + 3)));
        [(head, 0.0)].into_iter().chain(points).collect()
    };
    (0..sprites.len()).map(trail).collect()
}

#[test]
fn a_trail_starts_where_its_particle_was_born_and_lies_on_its_path() {
    let renderer = json!({ "form": "trail", "trail": { "duration": 0.5, "samples": 9 } });
    let mut run = Run::of_group(
        json!({ "lifetime": 9, "emitters": [shot([10.0, 0.0, 0.0], [1.0, 4.0, 0.0])], "modifiers": [{ "type": "gravity" }], "renderer": renderer }),
    );
    run.world.advance(1.0 / 60.0);
    for frame in 0..150 {
        let (now, trail) = (frame as f32 / 144.0, trails(&mut run).remove(0));
        for &(point, share) in &trail {
            let time = point.x - 10.0;
            assert!(
                (time - (now - 0.5 * share)).abs() < 1e-3 && (point.y - time * (4.0 - 4.905 * time)).abs() < 0.007,
                "{frame}: {point}"
            );
        }
        assert_near(trail[trail.len() - 1].0.x, 10.0 + f64::from(now - 0.5).max(0.0), 1e-3);
        run.world.advance(1.0 / 144.0);
    }
    let before = trails(&mut run);
    (0..1000).for_each(|_| run.world.advance(0.0));
    assert_eq!(trails(&mut run), before);
}

#[test]
fn no_trail_joins_another_as_their_particles_die_and_are_replaced() {
    let group = json!({ "capacity": 300, "lifetime": [0.05, 0.6], "emitters": [{ "type": "random", "flow": 2000, "speed": 3 }], "renderer": { "form": "trail" } });
    let mut run = Run::of_group(group);
    for trail in (0..12).flat_map(|_| trails(run.steps(11))) {
        // Each flies straight out from the origin.
        assert!(
            trail
                .iter()
                .all(|(point, _)| point.cross(trail[0].0).length() < 1e-4
                    && point.length() <= trail[0].0.length() + 1e-4)
        );
    }
    assert!(trails(&mut run).len() > 250);
}

#[test]
fn a_ribbon_goes_through_one_instance_in_order_of_age() {
    let emitter = json!({ "type": "straight", "direction": [1, 0, 0], "speed": 1, "flow": 50 });
    let (mut run, mut data) = (
        Run::of_group(json!({ "lifetime": [0.3, 1], "emitters": [emitter], "renderer": { "form": "ribbon" } })),
        DrawData::default(),
    );
    run.world.spawn(run.effect, Pose::at([0.0, 5.0, 0.0])).unwrap();
    run.steps(100).world.draw_data(DVec3::ZERO, Vec3::Z, &mut data);
    let sprites = &data.groups()[0];
    let links: Vec<_> = (0..)
        .zip(sprites.column(9))
        .filter(|link| *link.1 != u32::MAX)
        .map(|(own, &older)| (own, older as usize))
        .collect();
    assert_eq!(links.len(), sprites.len() - 2);
    for (own, older) in links {
        let step = sprites.get(older).position - sprites.get(own).position;
        assert!(step.y == 0.0 && step.x >= 0.0 && sprites.column(8)[older] == own as u32);
    }
}
