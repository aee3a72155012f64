//! Spheres against the laws of collision, and piles against their containers.

use glam::{DVec3, Vec3};
use glimt_sim::effect::Particles;
use glimt_sim::{ParticleState, Pose, Settings};
use serde_json::{Value, json};

use crate::meshes::cube;
use crate::support::{Run, assert_at, assert_near, effect, momentum, rms_speed};

fn spheres(radius: f32, modifiers: Value) -> Value {
    json!({ "immortal": true, "radius": radius, "capacity": 50_000, "modifiers": modifiers })
}

fn energy(particles: &[ParticleState]) -> f64 {
    particles.iter().map(|particle| 0.5 * f64::from(particle.mass * particle.velocity.length_squared())).sum()
}

/// The mean and the greatest overlap of the pairs that touch, as shares of the smaller diameter.
fn overlaps(particles: &[ParticleState], radius: f64) -> (f64, f64) {
    let pairs =
        (0..particles.len()).flat_map(|first| particles[..first].iter().map(move |other| (other, &particles[first])));
    let overlap = |(a, b): (&ParticleState, &ParticleState)| {
        (f64::from(a.scale + b.scale) - a.position.distance(b.position) / radius)
            / f64::from(2.0 * a.scale.min(b.scale))
    };
    let overlaps: Vec<_> = pairs.map(overlap).filter(|&overlap| overlap > 0.0).collect();
    (overlaps.iter().sum::<f64>() / overlaps.len().max(1) as f64, overlaps.into_iter().fold(0.0, f64::max))
}

#[test]
fn a_head_on_pair_follows_the_formula_at_any_speed() {
    for (speed, restitution) in [(0.5, 1.0), (3.0, 0.4), (3.0, 0.0), (900.0, 0.8)] {
        let mut run = Run::of_group(spheres(0.1, json!([{ "type": "collide", "restitution": restitution }])));
        let (positions, velocities) = (&[[-0.6, 0.0, 0.0], [0.0; 3]], &[[speed, 0.0, 0.0], [0.0; 3]]);
        run.give(
            0,
            &Particles { positions, velocities, masses: &[1.0, 3.0], scales: &[1.0, 2.0], ..Particles::default() },
        );
        let [light, heavy] = run.steps(60).particles(0)[..] else { panic!() };
        let (speed, after) = (f64::from(speed), 1.0 - 0.3 / f64::from(speed));
        let [slowed, struck] = [(1.0 - 3.0 * restitution) / 4.0 * speed, (1.0 + restitution) / 4.0 * speed];
        assert_at(light.position, [-0.3 + slowed * after, 0.0, 0.0], 2e-4 * speed);
        assert_at(heavy.position, [struck * after, 0.0, 0.0], 2e-4 * speed);
    }
}

#[test]
fn friction_in_a_glancing_blow_is_coulombs() {
    for (friction, sideways) in [(0.0, 1.0), (0.1, 0.85), (5.0, 0.0)] {
        let mut run =
            Run::of_group(spheres(0.5, json!([{ "type": "collide", "restitution": 0.5, "friction": friction }])));
        let (positions, velocities) = (&[[-0.6, -0.1, 0.0], [0.6, 0.1, 0.0]], &[[1.0, 1.0, 0.0], [-1.0, -1.0, 0.0]]);
        run.give(0, &Particles { positions, velocities, ..Particles::default() });
        assert_at(run.steps(7).particles(0)[0].velocity.into(), [-0.5, sideways, 0.0], 1e-3);
    }
}

#[test]
fn groups_meet_only_those_that_they_name() {
    let mut bullets =
        spheres(0.1, json!([{ "type": "collide", "restitution": 1, "within": false, "with": ["targets", "pegs"] }]));
    bullets["mass"] = json!(2);
    let others = [("targets", false), ("pegs", true), ("ghosts", false)]
        .map(|(name, still)| json!({ "name": name, "immortal": true, "radius": 0.1, "mass": 2, "still": still }));
    let mut run = Run::new(&json!({ "groups": [bullets, others[0], others[1], others[2]] }));
    let mut positions = vec![[-1.0, 9.0, 0.0]; 400];
    (0..3).for_each(|lane| positions[lane][1] = lane as f32);
    run.give(0, &Particles { positions: &positions, velocities: &[[2.0, 0.0, 0.0]; 400], ..Particles::default() });
    (0..3).for_each(|lane| {
        run.give(lane + 1, &Particles { positions: &[[0.0, lane as f32, 0.0]], ..Particles::default() })
    });
    let speeds: Vec<_> = run.steps(60).particles(0).iter().map(|bullet| bullet.velocity.x).collect();
    assert!(speeds[0].abs() < 1e-4 && (speeds[1] + 2.0).abs() < 1e-4 && speeds[2..].iter().all(|&speed| speed == 2.0));
    assert_near(run.only(1).velocity.x, 2.0, 1e-4);
    assert_eq!((run.only(2).position, run.only(3).position), (DVec3::Y, DVec3::Y * 2.0));
}

#[test]
fn clashing_clouds_of_mixed_sizes_conserve_momentum_and_gain_no_energy() {
    let cloud = |side: f32| json!({ "type": "straight", "direction": [-side, 0.1, 0], "speed": [1, 3], "bursts": [{ "count": 2500 }], "zone": { "type": "sphere", "radius": 3, "position": [4.0 * side, 0, 0] } });
    for scale in [json!([0.9, 1.1]), json!([0.02, 2])] {
        let mut group = spheres(0.1, json!([{ "type": "collide", "friction": 0.5 }]));
        (group["emitters"], group["scale"], group["mass"]) =
            (json!([cloud(1.0), cloud(-1.0)]), scale, json!([0.1, 10]));
        let mut run = Run::of_group(group);
        let (before, after) = (run.steps(1).particles(0), run.steps(240).particles(0));
        assert_at(momentum(&after), momentum(&before).to_array(), 0.05);
        assert!(energy(&after) < 0.6 * energy(&before));
    }
}

#[test]
fn an_elastic_gas_keeps_its_energy() {
    let walls = json!({ "type": "obstacle", "zone": { "type": "sphere", "radius": 12 }, "test": "leave", "restitution": 1, "friction": 0 });
    let mut group = spheres(0.5, json!([{ "type": "collide", "restitution": 1, "friction": 0 }, walls]));
    (group["emitters"], group["mass"]) = (
        json!([{ "type": "random", "speed": 6, "bursts": [{ "count": 1000 }], "zone": { "type": "sphere", "radius": 11 } }]),
        json!([1, 4]),
    );
    let mut run = Run::of_group(group);
    let (before, after) = (run.steps(30).particles(0), run.steps(600).particles(0));
    assert_near(energy(&after) / energy(&before), 1.0, 0.01);
    // Collisions share the energy out evenly, whatever the mass.
    let (light, heavy): (Vec<_>, Vec<_>) = after.iter().partition(|particle| particle.mass < 2.5);
    assert_near(energy(&light) / light.len() as f64 / (energy(&heavy) / heavy.len() as f64), 1.0, 0.15);
}

#[test]
fn piles_of_any_size_settle_in_any_container_with_the_defaults() {
    let planes = [[1, 1, 0], [-1, 1, 0], [0, 1, 1], [0, 1, -1]]
        .map(|normal| json!({ "type": "plane", "normal": normal, "position": [0, -1, 0] }));
    type Inside = fn(DVec3) -> f64;
    let containers: [(f32, Vec<Value>, Inside); 5] = [
        (0.1, vec![json!({ "type": "box", "size": [2, 2, 2] })], |at| 1.0 - at.abs().max_element()),
        (1.0, vec![json!({ "type": "sphere" })], |at| 1.0 - at.length()),
        (10.0, vec![json!({ "type": "cylinder", "height": 2 })], |at| 1.0 - at.x.hypot(at.z).max(at.y.abs())),
        (1.0, planes.into(), |at| (at.y + 1.0 - at.x.abs().max(at.z.abs())) * std::f64::consts::FRAC_1_SQRT_2),
        (1.0, vec![json!({ "type": "mesh", "file": "cube" })], |at| 1.0 - at.abs().max_element()),
    ];
    for (size, zones, room) in containers {
        let obstacles = zones.iter().map(|zone| json!({ "type": "obstacle", "zone": zone }));
        let gravity = json!({ "type": "gravity", "space": "world" });
        let mut group = spheres(0.055, [gravity, json!({ "type": "collide" })].into_iter().chain(obstacles).collect());
        group["emitters"] = json!([{ "type": "static", "flow": 600, "tank": 1200, "zone": { "type": "sphere", "radius": 0.5, "position": [0, 0.3, 0] } }]);
        let mut effect = effect(&json!({ "groups": [group] }));
        effect.assets.insert_mesh("cube", cube());
        let mut run = Run::with(&effect, Settings::default(), Pose { scale: size, ..Pose::IDENTITY });
        let (particles, size) = (run.steps(720).particles(0), f64::from(size));
        let ((mean, worst), speed) = (overlaps(&particles, 0.055 * size), rms_speed(&particles) / size.sqrt());
        let least_room = particles.iter().map(|particle| room(particle.position / size)).fold(f64::MAX, f64::min);
        let report = format!("{}: overlaps {mean} and {worst}, speed {speed}, room {least_room}", zones[0]);
        assert!(
            particles.len() == 1200 && least_room > 0.054 && mean < 0.01 && worst < 0.1 && speed < 0.01,
            "{report}"
        );
    }
}

#[test]
fn a_crystal_keeps_all_twelve_contacts_of_each_sphere() {
    let (side, pitch) = (12, std::f32::consts::FRAC_1_SQRT_2);
    let width = 1.0 + pitch * (side - 1) as f32;
    let zone = json!({ "type": "box", "size": [width, 99, width], "position": [width / 2.0, 49.5, width / 2.0] });
    let walls = json!({ "type": "obstacle", "zone": zone, "test": "leave" });
    let mut run =
        Run::of_group(spheres(0.5, json!([{ "type": "gravity" }, { "type": "collide", "friction": 0 }, walls])));
    let sites = (0..side * side * 24).map(|index| [index % side, index / side / side, index / side % side]);
    let positions: Vec<_> =
        sites.filter(|[x, y, z]| (x + y + z) % 2 == 0).map(|site| site.map(|at| 0.5 + pitch * at as f32)).collect();
    run.give(0, &Particles { positions: &positions, ..Particles::default() });
    let particles = run.steps(600).particles(0);
    let (mean, worst) = overlaps(&particles, 0.5);
    assert!(mean < 0.01 && worst < 0.04 && rms_speed(&particles) < 0.01, "{mean}, {worst}, {}", rms_speed(&particles));
}

#[test]
fn friction_holds_up_a_heap() {
    let height = |friction: f32| {
        let floor =
            json!({ "type": "obstacle", "zone": { "type": "plane" }, "restitution": 0, "friction": friction / 2.0 });
        let mut group = spheres(
            0.05,
            json!([{ "type": "gravity" }, { "type": "collide", "restitution": 0, "friction": friction }, floor]),
        );
        group["emitters"] = json!([{ "type": "static", "flow": 200, "tank": 1200, "zone": { "type": "sphere", "radius": 0.3, "position": [0, 1.2, 0] } }]);
        let mut run = Run::of_group(group);
        [600, 600]
            .map(|steps| run.steps(steps).particles(0).iter().map(|particle| particle.position.y).fold(0.0, f64::max))
    };
    let ([soon, later], [_, slippery]) = (height(0.8), height(0.0));
    assert!(soon > 0.5 && later > soon - 0.005 && slippery < 0.06, "{soon}, {later} and {slippery}");
}

#[test]
fn a_boulder_rests_on_grains_a_hundredth_of_its_size() {
    let walls = json!({ "type": "obstacle", "zone": { "type": "box", "size": [0.6, 9, 0.6], "position": [0, 4.5, 0] }, "test": "leave" });
    let mut grains = spheres(
        0.01,
        json!([{ "type": "gravity" }, { "type": "collide", "with": ["boulder"], "friction": 0.8 }, walls]),
    );
    grains["emitters"] = json!([{ "type": "static", "bursts": [{ "count": 4000 }], "zone": { "type": "box", "size": [0.55, 0.3, 0.55], "position": [0, 0.2, 0] } }]);
    let boulder =
        json!({ "name": "boulder", "immortal": true, "radius": 1, "mass": 3000, "modifiers": [{ "type": "gravity" }] });
    let mut run = Run::new(&json!({ "groups": [grains, boulder] }));
    run.steps(60).give(1, &Particles { positions: &[[0.0, 1.15, 0.0]], ..Particles::default() });
    let boulder = run.steps(120).only(1);
    let deepest =
        run.particles(0).iter().map(|grain| 1.01 - grain.position.distance(boulder.position)).fold(0.0, f64::max);
    assert!(boulder.position.y > 1.03 && boulder.velocity.length() < 0.01 && deepest < 0.002, "{boulder:?}, {deepest}");
}

#[test]
fn spheres_born_at_one_point_part_gently() {
    let mut group = spheres(0.05, json!([{ "type": "collide" }]));
    group["emitters"] = json!([{ "type": "static", "bursts": [{ "count": 3000 }] }]);
    let mut run = Run::of_group(group);
    let particles = run.steps(480).particles(0);
    let fastest = particles.iter().map(|particle| particle.velocity.length()).fold(0.0, f32::max);
    assert!(
        particles.len() == 3000 && overlaps(&particles, 0.05).1 < 0.05 && fastest < 5.0,
        "{:?}, {fastest}",
        overlaps(&particles, 0.05)
    );
    assert_at(momentum(&particles), [0.0; 3], 0.01);
}

#[test]
fn a_pile_rides_in_a_moving_box_and_outlasts_a_reload() {
    let walls = json!({ "type": "obstacle", "zone": { "type": "box", "size": [1, 3, 1] }, "test": "leave" });
    let mut group = spheres(0.05, json!([{ "type": "gravity" }, { "type": "collide" }, walls]));
    group["emitters"] = json!([{ "type": "static", "bursts": [{ "count": 1200 }], "zone": { "type": "box", "size": [0.9, 2.9, 0.9] } }]);
    let document = json!({ "groups": [group] });
    let mut run = Run::new(&document);
    for step in 1..=400 {
        run.set("groups/0/modifiers/2/zone/position", &[step as f32 / 60.0, 0.0, 0.0]);
        run.steps(1);
    }
    let centre = DVec3::X * (400.0 / 60.0);
    assert!(
        run.particles(0)
            .iter()
            .all(|ball| ball.velocity.distance(Vec3::X) < 0.1 && (ball.position - centre).x.abs() < 0.451)
    );
    run.steps(300);
    run.world.reload(run.effect, &effect(&document)).unwrap();
    assert!(rms_speed(&run.steps(3).particles(0)) < 0.005);
}
