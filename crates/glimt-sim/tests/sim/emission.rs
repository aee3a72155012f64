//! When and where particles are born.

use glam::{DVec3, Quat};
use glimt_sim::Pose;
use serde_json::json;

use crate::support::{Run, assert_at, assert_near, length, shot};

#[test]
fn a_fast_emitter_leaves_an_even_trail_at_a_low_frame_rate_and_none_when_it_teleports() {
    let mut run = Run::of_group(json!({ "lifetime": 9, "emitters": [{ "type": "static", "flow": 1000 }] }));
    for frame in 1..=10 {
        run.world.set_pose(run.instance, Pose::at([10.0 * f64::from(frame), 0.0, 0.0]));
        run.world.advance(0.1);
    }
    let particles = run.particles(0);
    assert_eq!(particles.len(), 1000);
    for (particle, index) in particles.iter().zip(0..) {
        assert_at(particle.position, [0.1 * f64::from(index), 0.0, 0.0], 1e-4);
        assert_near(particle.age, 1.0 - 0.001 * f64::from(index), 1e-5);
    }

    run.world.teleport(run.instance, Pose::at([500.0, 0.0, 0.0]));
    run.world.advance(0.1);
    assert_eq!(run.particles(0).len(), 1100);
    run.particles(0)[1000..].iter().for_each(|particle| assert_at(particle.position, [500.0, 0.0, 0.0], 1e-4));
}

#[test]
fn a_turning_emitter_aims_each_birth_as_it_then_stood() {
    let emitter = json!({ "type": "straight", "flow": 600, "direction": [1, 0, 0] });
    let mut run = Run::of_group(json!({ "emitters": [emitter] }));
    run.world.set_pose(run.instance, Pose { rotation: Quat::from_rotation_z(0.2), ..Pose::IDENTITY });
    for (particle, index) in run.steps(1).particles(0).iter().zip(0..) {
        assert_near(particle.velocity.y.atan2(particle.velocity.x), 0.02 * f64::from(index), 1e-4);
    }
}

#[test]
fn a_burst_on_the_first_frame_appears_whole() {
    let mut run = Run::of_group(json!({ "emitters": [{ "type": "random", "bursts": [{ "count": 7000 }] }] }));
    run.world.advance(1.0 / 60.0);
    assert_eq!(run.particles(0).len(), 7000);
    let mut data = glimt_sim::DrawData::default();
    run.world.draw_data(DVec3::ZERO, glam::Vec3::Z, &mut data);
    assert_eq!((0..7000).filter(|&index| data.groups()[0].get(index).radius > 0.0).count(), 7000);
}

#[test]
fn two_bursts_in_one_frame_keep_their_own_counts_and_places() {
    let mut run = Run::of_group(json!({ "emitters": [{ "type": "static" }] }));
    let emitter = run.world.emitter(run.effect, "groups/0/emitters/0").unwrap();
    let (a, b) = (DVec3::new(1.0, 2.0, 3.0), DVec3::new(-4.0, 0.0, 0.0));
    run.world.burst(run.instance, emitter, 10, a).unwrap();
    run.world.burst(run.instance, emitter, 20, b).unwrap();
    let places: Vec<_> = run.steps(2).particles(0).iter().map(|particle| particle.position).collect();
    assert_eq!(places, [vec![a; 10], vec![b; 20]].concat());
}

#[test]
fn repeating_bursts_do_not_depend_on_how_time_is_handed_over() {
    let emitter = json!({ "type": "random", "bursts": [{ "count": 10, "interval": 0.1 }] });
    let document = json!({ "steps_per_second": 64, "groups": [{ "lifetime": 5, "emitters": [emitter] }] });
    let (mut whole, mut pieces) = (Run::new(&document), Run::new(&document));
    whole.world.advance(0.96);
    (0..96).for_each(|_| pieces.world.advance(0.01));
    assert_eq!(whole.particles(0), pieces.particles(0));
    assert_eq!(whole.particles(0).len(), 100);
    for (particle, index) in whole.particles(0).iter().zip(0..) {
        assert_near(particle.age, 61.0 / 64.0 - 0.1 * f64::from(index / 10), 1e-6);
    }
}

#[test]
fn emission_survives_a_zero_direction_and_a_zero_lifetime() {
    let mut run = Run::of_group(json!({ "emitters": [{ "type": "spheric", "flow": 600 }] }));
    run.set("groups/0/emitters/0/direction", &[0.0; 3]);
    let particles = run.steps(10).particles(0);
    assert_eq!(particles.len(), 100);
    particles.iter().for_each(|particle| assert_near(particle.velocity.length(), 1.0, 1e-5));

    run.set("groups/0/lifetime", &[0.0]);
    assert_eq!(run.steps(70).particles(0), []);
    run.set("groups/0/lifetime", &[1.0]);
    assert_eq!(run.steps(10).particles(0).len(), 100);
}

#[test]
fn a_full_group_drops_new_births_and_counts_them() {
    let mut run = Run::of_group(
        json!({ "capacity": 100, "lifetime": [0.2, 0.6], "emitters": [{ "type": "random", "flow": 1000 }] }),
    );
    for _ in 0..120 {
        assert!(run.steps(1).particles(0).len() <= 100);
    }
    let stats = run.world.stats(run.instance, 0).unwrap();
    assert_eq!((stats.alive, stats.born + stats.dropped), (100, 2000));
    assert!(stats.dropped > 1000);
}

#[test]
fn tanks_and_counted_bursts_run_out_and_the_instance_finishes() {
    let emitters = json!([
        { "type": "static", "flow": 100, "tank": 25 },
        { "type": "static", "bursts": [{ "count": 4, "time": 0.5, "interval": 0.25, "times": 3 }] },
    ]);
    let mut run = Run::of_group(json!({ "lifetime": 0.1, "emitters": emitters }));
    run.steps(58);
    assert!(!run.world.is_finished(run.instance));
    assert_eq!(run.particles(0), []);
    run.steps(10);
    assert!(run.world.is_finished(run.instance));
    assert_eq!(run.world.stats(run.instance, 0).unwrap().born, 37);
}

#[test]
fn a_slow_flow_does_not_drift() {
    let mut run = Run::of_group(json!({ "lifetime": 0.01, "emitters": [{ "type": "static", "flow": 0.375 }] }));
    let seconds = length(3600, 80);
    run.steps(60 * seconds);
    assert_eq!(run.world.stats(run.instance, 0).unwrap().born, seconds as u64 * 3 / 8);
}

#[test]
fn a_stall_is_caught_up_by_at_most_a_second() {
    let mut run = Run::of_group(json!({ "immortal": true, "emitters": [shot([0.0; 3], [0.0; 3])] }));
    [1e9, f64::NAN, -3.0, 0.0].into_iter().for_each(|seconds| run.world.advance(seconds));
    assert_near(run.only(0).age, 1.0, 1e-5);
}

#[test]
fn children_start_where_and_when_their_parent_died() {
    let parent = json!({ "lifetime": 0.21, "emitters": [shot([0.0; 3], [10.0, 0.0, 0.0])], "on_death": [{ "type": "spawn", "group": "child" }] });
    let mut run = Run::new(&json!({ "groups": [parent, { "name": "child" }] }));
    let child = run.steps(30).only(1);
    assert_at(child.position, [2.1, 0.0, 0.0], 1e-5);
    assert_near(child.age, 0.29, 1e-5);
}

#[test]
fn an_attached_emitter_spreads_its_flow_and_bursts_along_its_carrier() {
    let emitter = json!({ "type": "static", "flow": 200, "tank": 60, "bursts": [{ "count": 5, "time": 0.105, "interval": 0.1, "times": 2 }] });
    let attacher = json!({ "type": "emitter_attacher", "group": "trail", "emitter": emitter });
    let carrier = json!({ "emitters": [shot([0.0; 3], [20.0, 0.0, 0.0])], "modifiers": [attacher] });
    let mut run = Run::new(&json!({ "groups": [carrier, { "name": "trail" }] }));
    let mut places: Vec<_> = run.steps(30).particles(1).iter().map(|particle| particle.position.x).collect();
    let mut expected: Vec<_> = (0..50).map(|index| 0.1 * f64::from(index)).chain([2.1; 5]).chain([4.1; 5]).collect();
    places.sort_by(f64::total_cmp);
    expected.sort_by(f64::total_cmp);
    assert_eq!(places.len(), 60);
    places.iter().zip(expected).for_each(|(&place, expected)| assert_near(place, expected, 1e-4));
}

#[test]
fn groups_that_spawn_each_other_without_end_stay_within_capacity() {
    let spawn = |group| json!([{ "type": "spawn", "group": group, "count": 1_000_000_000 }]);
    let first = json!({ "name": "a", "capacity": 3000, "lifetime": 0.05, "emitters": [shot([0.0; 3], [0.0; 3])], "on_birth": spawn("b"), "on_death": spawn("a") });
    let mut run = Run::new(
        &json!({ "groups": [first, { "name": "b", "capacity": 3000, "lifetime": 0.05, "on_birth": spawn("a") }] }),
    );
    run.steps(100);
    for stats in [0, 1].map(|group| run.world.stats(run.instance, group).unwrap()) {
        assert!(stats.alive <= 3000 && stats.born > 30_000 && stats.dropped > 1 << 40, "{stats:?}");
    }
}

#[test]
fn children_have_distinct_ids() {
    let spawn = json!([{ "type": "spawn", "group": "child", "count": [1, 3] }]);
    let parent = json!({ "capacity": 200_000, "emitters": [{ "type": "static", "bursts": [{ "count": 200_000 }] }], "on_birth": spawn });
    let mut run = Run::new(&json!({ "groups": [parent, { "name": "child", "capacity": 600_000 }] }));
    let children = run.steps(1).particles(1);
    assert_near(children.len() as f64, 400_000.0, 2000.0);
    assert!(children.windows(2).all(|pair| pair[0].id < pair[1].id && pair[1].id < 1 << 53));
}
