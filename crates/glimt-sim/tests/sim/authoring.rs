//! Timing, inheritance, spaces, flows and curves.

use glam::{DVec3, Quat, Vec3};
use glimt_sim::effect::VectorField;
use glimt_sim::{Pose, Settings};
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near, effect, shot};

/// The time of each birth in so many seconds.
fn birth_times(emitter: Value, seconds: usize) -> Vec<f64> {
    let particles = Run::of_group(json!({ "lifetime": 99, "emitters": [emitter] })).steps(60 * seconds).particles(0);
    let mut times: Vec<_> = particles.iter().map(|particle| seconds as f64 - f64::from(particle.age)).collect();
    times.sort_by(f64::total_cmp);
    times
}

#[test]
fn an_emitter_waits_runs_and_loops() {
    let timed = |looping| json!({ "type": "static", "flow": 100, "delay": 0.505, "duration": 0.3, "pause": 0.7, "looping": looping });
    for (looping, loops) in [(false, 1), (true, 3)] {
        let times = birth_times(timed(looping), 3);
        assert_near(times.len() as f64, f64::from(30 * loops), 1.0);
        assert!(times.iter().all(|time| (0.504..0.806).contains(&time.fract())), "{times:?}");
    }
    let bursts = json!({ "type": "static", "delay": 0.25, "duration": 1, "looping": true, "bursts": [{ "time": 0.1 }, { "time": 1.5 }] });
    let times = birth_times(bursts, 3);
    assert_eq!(times.len(), 3);
    times.iter().zip([0.35, 1.35, 2.35]).for_each(|(&time, wanted)| assert_near(time, wanted, 1e-4));
}

#[test]
fn births_by_distance_are_evenly_spaced_at_any_speed() {
    let mut run = Run::of_group(json!({ "lifetime": 99, "emitters": [{ "type": "static", "per_metre": 10 }] }));
    assert_eq!(run.steps(30).particles(0).len(), 0);
    for x in [0.03, 0.5, 0.51, 7.0, 7.0, 10.05] {
        run.world.set_pose(run.instance, Pose::at([x, 0.0, 0.0]));
        run.world.advance(0.05);
    }
    run.world.teleport(run.instance, Pose::at([90.0, 0.0, 0.0]));
    let mut places: Vec<_> = run.steps(2).particles(0).iter().map(|particle| particle.position.x).collect();
    places.sort_by(f64::total_cmp);
    assert_near(places.len() as f64, 100.5, 0.5);
    places.windows(2).for_each(|pair| assert_near(pair[1] - pair[0], 0.1, 1e-4));
}

#[test]
fn particles_that_inherit_all_velocity_stay_on_their_emitter_at_any_frame_rate() {
    for fps in [60, 144] {
        let mut run = Run::of_group(
            json!({ "lifetime": 9, "emitters": [{ "type": "static", "flow": 500, "inherit_velocity": 1 }] }),
        );
        for frame in 1..=2 * fps {
            run.world.set_pose(run.instance, Pose::at([50.0 * f64::from(frame) / f64::from(fps), 0.0, 0.0]));
            run.world.advance(1.0 / f64::from(fps));
        }
        let particles = run.particles(0);
        assert_eq!(particles.len(), 1000);
        particles.iter().for_each(|particle| assert_at(particle.position, [100.0, 0.0, 0.0], 2e-3));
    }
}

#[test]
fn a_trigger_spawns_children_that_inherit_colour() {
    for (repeat, births) in [("once", 1), ("each_time", 3), ("each_step", 90)] {
        let actions =
            json!([{ "type": "spawn", "group": "children", "emitter": { "type": "static", "inherit_color": true } }]);
        let trigger = json!({ "type": "trigger", "when": "fract(position.x + 0.001) >= 0.5", "repeat": repeat, "actions": actions });
        let parent = json!({ "lifetime": 9, "color": "#ff8000", "emitters": [shot([0.0; 3], [1.0, 0.0, 0.0])], "modifiers": [trigger] });
        let children =
            Run::new(&json!({ "groups": [parent, { "name": "children", "lifetime": 9 }] })).steps(180).particles(1);
        assert_eq!(children.len(), births, "{repeat}");
        assert_near(children.iter().map(|child| child.position.x).fold(9.0, f64::min), 0.5, 1e-4);
        assert!(glam::Vec4::from(children[0].color).abs_diff_eq([1.0, 128.0 / 255.0, 0.0, 1.0].into(), 1e-3));
    }
}

#[test]
fn local_particles_move_and_turn_with_their_instance() {
    let group = |local| json!({ "local": local, "lifetime": 9, "emitters": [shot([1.0, 0.0, 0.0], [1.0, 0.0, 0.0])] });
    let mut run = Run::new(&json!({ "groups": [group(true), group(false)] }));
    run.steps(30);
    for frame in 1..=90 {
        let rotation = Quat::from_rotation_z((frame as f32).to_radians());
        run.world.set_pose(run.instance, Pose { rotation, ..Pose::at([0.0, 0.0, f64::from(frame)]) });
        run.steps(1);
    }
    assert_at(run.only(0).position, [0.0, 3.0, 90.0], 1e-3);
    assert_at(run.only(0).velocity.as_dvec3(), [0.0, 1.0, 0.0], 1e-4);
    assert_at(run.only(1).position, [3.0, 0.0, 0.0], 1e-3);
}

#[test]
fn curl_noise_neither_gathers_nor_thins() {
    let emitter =
        json!({ "type": "static", "bursts": [{ "count": 100_000 }], "zone": { "type": "box", "size": [8, 8, 8] } });
    let modifiers = json!([{ "type": "curl_noise", "mode": "carry", "strength": 0.3, "size": 2 }]);
    let mut run =
        Run::of_group(json!({ "capacity": 100_000, "lifetime": 9, "emitters": [emitter], "modifiers": modifiers }));
    let (before, after) = (run.steps(1).particles(0), run.steps(120).particles(0));
    let moved = before.iter().zip(&after).map(|(a, b)| a.position.distance(b.position)).sum::<f64>() / 1e5;
    assert!(moved > 0.25, "{moved}");
    let mut counts = [0.0_f64; 64];
    for cell in after
        .iter()
        .filter(|particle| particle.position.abs().max_element() < 2.0)
        .map(|particle| (particle.position + 2.0).floor())
    {
        counts[cell.dot(DVec3::new(1.0, 4.0, 16.0)) as usize] += 1.0;
    }
    let expected = 1e5 / 512.0;
    let chi_square: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
    assert!(chi_square < 120.0, "{chi_square}");
}

#[test]
fn a_vector_field_is_mixed_between_its_points_and_is_nothing_outside() {
    let linear = |point: Vec3| Vec3::new(point.y + 1.0, 2.0 * point.z, -point.x);
    let corner = |index: u32| {
        Vec3::new((index % 3) as f32 - 1.0, (index / 3 % 2) as f32 * 4.0 - 2.0, (index / 6) as f32 * 6.0 - 3.0)
    };
    let vectors: Vec<_> = (0..12).map(|index| linear(corner(index)).into()).collect();
    let emitter =
        json!({ "type": "static", "bursts": [{ "count": 500 }], "zone": { "type": "box", "size": [3, 4, 6] } });
    let field = json!({ "type": "vector_field", "file": "swirl", "size": [2, 4, 6], "strength": 3 });
    let mut effect = effect(&json!({ "groups": [{ "still": true, "emitters": [emitter], "modifiers": [field] }] }));
    effect.assets.insert_field("swirl", VectorField::new([3, 2, 2], &vectors).unwrap());
    for particle in Run::with(&effect, Settings::default(), Pose::IDENTITY).steps(20).particles(0) {
        let wanted = if particle.position.x.abs() < 1.0 { linear(particle.position.as_vec3()) } else { Vec3::ZERO };
        assert_at(particle.velocity.as_dvec3(), wanted.as_dvec3().into(), 1e-4);
    }
}

#[test]
fn speeds_are_limited_at_once_or_gradually() {
    let after = |limit: Value, velocity| {
        Run::of_group(json!({ "lifetime": 9, "emitters": [shot([0.0; 3], velocity)], "modifiers": [limit] }))
            .steps(60)
            .only(0)
            .velocity
            .as_dvec3()
    };
    assert_at(after(json!({ "type": "speed_limit", "max": 5 }), [6.0, 8.0, 0.0]), [3.0, 4.0, 0.0], 1e-5);
    assert_at(after(json!({ "type": "speed_limit", "min": 5, "max": 9 }), [0.6, 0.8, 0.0]), [3.0, 4.0, 0.0], 1e-5);
    assert_at(
        after(json!({ "type": "speed_limit", "max": 5, "damping": 2 }), [10.0, 0.0, 0.0]),
        [5.0 + 5.0 * (-2f64).exp(), 0.0, 0.0],
        1e-4,
    );
}

#[test]
fn a_smooth_graph_meets_its_keys_without_corners_or_overshoot() {
    let keys = [(0.0, 0.0), (0.2, 1.0), (0.5, 4.0), (0.6, 4.0), (1.0, 1.0)];
    let scale =
        json!({ "smooth": true, "input": "age", "keys": keys.map(|(at, value)| json!({ "at": at, "value": value })) });
    let group = json!({ "lifetime": 9, "scale": scale, "emitters": [shot([0.0; 3], [0.0; 3])] });
    let mut run = Run::new(&json!({ "steps_per_second": 1000, "groups": [group] }));
    let values: Vec<_> = (0..1000).map(|_| run.steps(1).only(0).scale).collect();
    keys[1..].iter().for_each(|&(at, value)| assert_near(values[(at * 1000.0_f64).round() as usize - 1], value, 1e-3));
    assert!(values.iter().all(|value| (0.0..=4.000_01).contains(value)));
    assert!(values.windows(3).all(|three| (three[0] - 2.0 * three[1] + three[2]).abs() < 5e-4));
}

#[test]
fn far_instances_emit_less() {
    let group =
        json!({ "lifetime": 9, "emitters": [{ "type": "static", "flow": 1000, "bursts": [{ "count": 1000 }] }] });
    for (distance, births) in [(None, 2000.0), (Some(5.0), 2000.0), (Some(20.0), 1200.0), (Some(500.0), 400.0)] {
        let mut run = Run::new(&json!({ "lod": { "near": 10, "far": 30, "share": 0.2 }, "groups": [group] }));
        run.world.set_viewer(distance.map(|distance| DVec3::X * distance));
        assert_near(run.steps(60).particles(0).len() as f64, births, 2.0);
    }
}
