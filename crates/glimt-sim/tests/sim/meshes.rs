//! Mesh zones: even emission, and walls that nothing gets through.

use glam::{DVec3, Quat, Vec3};
use glimt_doc::Fault;
use glimt_sim::effect::{Mesh, Particles};
use glimt_sim::{Pose, Settings, World};
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near, effect};

/// From -1 to 1.
pub fn cube() -> Mesh {
    let corners: Vec<_> =
        (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })).collect();
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Mesh::new(&corners, faces.map(|[a, b, c, d]| [a, b, c, a, c, d]).as_flattened()).unwrap()
}

/// A ball of about radius 1 with slivers and triangles without area at its poles. Spikes give it sharp ridges.
fn globe(rings: u32, spikes: f32) -> Mesh {
    let vertex = |index: u32| {
        let (ring, side) = (index / rings, index % rings);
        let radius = if ring % rings != 0 && (ring + side) % 2 == 0 { 1.0 + spikes } else { 1.0 };
        let turn = Quat::from_rotation_y(side as f32 / rings as f32 * std::f32::consts::TAU)
            * Quat::from_rotation_z(ring as f32 / rings as f32 * std::f32::consts::PI);
        (if ring == rings {
            Vec3::NEG_Y
        } else if ring == 0 {
            Vec3::Y
        } else {
            turn * Vec3::Y * radius
        })
        .to_array()
    };
    let quad = |first: u32| {
        let next = first - first % rings + (first + 1) % rings;
        [first, first + rings, next, next, first + rings, next + rings]
    };
    Mesh::new(
        &(0..rings * (rings + 1)).map(vertex).collect::<Vec<_>>(),
        &(0..rings * rings).flat_map(quad).collect::<Vec<_>>(),
    )
    .unwrap()
}

fn run_with(mesh: Mesh, group: Value) -> Run {
    let mut effect = effect(&json!({ "groups": [group] }));
    effect.assets.insert_mesh("model", mesh);
    Run::with(&effect, Settings::default(), Pose::IDENTITY)
}

/// By the solid angles of its triangles, which add up to a whole sphere from inside and to nothing from outside.
fn is_inside(mesh: &Mesh, point: DVec3) -> bool {
    let angle = |corners: [Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| (corner.as_dvec3() - point).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    mesh.corners().map(angle).sum::<f64>().abs() > std::f64::consts::PI
}

#[test]
fn a_stretched_surface_emits_by_area_along_its_normals() {
    let zone = json!({ "type": "mesh", "file": "model", "scale": [1, 2, 4], "position": [5, 0, 0] });
    let emitter = json!({ "type": "normal", "surface": true, "zone": zone, "bursts": [{ "count": 28_000 }] });
    let particles =
        run_with(cube(), json!({ "capacity": 28_000, "still": true, "emitters": [emitter] })).steps(1).particles(0);
    for (axis, expected) in [(DVec3::X, 8000.0), (DVec3::NEG_Y, 4000.0), (DVec3::Z, 2000.0)] {
        let face = particles.iter().filter(|particle| particle.velocity.as_dvec3().distance(axis) < 1e-5);
        let shares: Vec<_> =
            face.map(|particle| (particle.position - DVec3::X * 5.0) / DVec3::new(1.0, 2.0, 4.0)).collect();
        assert_near(shares.len() as f64, expected, 4.0 * expected.sqrt());
        assert_at(shares.iter().sum::<DVec3>() / shares.len() as f64, axis.to_array(), 0.05);
        assert_at(
            shares.iter().map(|at| at * at).sum::<DVec3>() / shares.len() as f64,
            axis.abs().max(DVec3::splat(1.0 / 3.0)).to_array(),
            0.03,
        );
    }
}

#[test]
fn a_volume_emits_evenly_and_tests_what_it_contains() {
    let zone = json!({ "type": "mesh", "file": "model" });
    let emitter = |zone: &Value| json!([{ "type": "static", "zone": zone, "bursts": [{ "count": 10_000 }] }]);
    let filled = run_with(globe(40, 0.0), json!({ "emitters": emitter(&zone) })).steps(1).particles(0);
    for radius in [0.4, 0.8, 0.97, 1.0] {
        assert_near(
            filled.iter().filter(|particle| particle.position.length() < radius).count() as f64 / 1e4,
            f64::powi(radius, 3),
            0.02,
        );
    }
    let (star, cloud) = (globe(8, 0.7), emitter(&json!({ "type": "sphere", "radius": 1.7 })));
    let mut expected = run_with(cube(), json!({ "emitters": cloud })).steps(1).particles(0);
    expected.retain(|particle| !is_inside(&star, particle.position));
    assert!(
        run_with(star, json!({ "emitters": cloud, "modifiers": [{ "type": "destroyer", "zone": zone }] }))
            .steps(1)
            .particles(0)
            == expected
    );
}

#[test]
fn an_open_mesh_has_no_inside_and_a_missing_one_is_named() {
    let zone = json!({ "type": "mesh", "file": "model" });
    let mut effect = effect(&json!({ "groups": [{ "emitters": [{ "type": "static", "zone": zone }] }] }));
    let error = World::default().add_effect(&effect).unwrap_err();
    assert_eq!((error.fault, &*error.path), (Fault::Missing, "groups/0/emitters/0/zone/file"));
    effect.assets.insert_mesh("model", Mesh::new(cube().positions(), &cube().triangles().as_flattened()[6..]).unwrap());
    assert!(World::default().add_effect(&effect).unwrap_err().message.contains("open, so it has no inside: 4 edges"));
    effect.groups[0].emitters[0].launch.surface = true;
    World::default().add_effect(&effect).unwrap();
}

#[test]
fn nothing_leaks_into_or_out_of_a_spiky_shell() {
    let (mesh, scale) = (globe(10, 0.6), DVec3::new(2.0, 0.5, 1.0));
    // Straight at every vertex and the middle of every edge, as well as at random.
    let aims: Vec<_> =
        mesh.corners().flat_map(|[a, b, c]| [a, (a + b) / 2.0, (b + c) / 2.0]).map(|at| at * scale.as_vec3()).collect();
    for (radius, restitution, inside) in
        [(0.0, 1.0, true), (0.0, 0.0, true), (0.03, 0.5, true), (0.0, 0.2, false), (0.03, 0.2, false)]
    {
        let obstacle = json!({ "type": "obstacle", "zone": { "type": "mesh", "file": "model", "scale": scale.to_array() }, "restitution": restitution, "friction": 0 });
        let pull = if inside {
            json!({ "type": "gravity" })
        } else {
            json!({ "type": "point_mass", "strength": 30, "falloff": 0 })
        };
        let emitter = json!({ "type": "random", "speed": [0, 200], "bursts": [{ "count": 2000 }], "surface": true, "zone": { "type": "sphere", "radius": if inside { 0.2 } else { 4.0 } } });
        let mut run = run_with(
            mesh.clone(),
            json!({ "immortal": true, "collision_radius": radius, "emitters": [emitter], "modifiers": [pull, obstacle] }),
        );
        let positions: Vec<_> = aims.iter().map(|&aim| (aim * if inside { 0.0 } else { 2.5 }).to_array()).collect();
        let velocities: Vec<_> =
            aims.iter().map(|&aim| (aim * if inside { 3e4 } else { -3e4 } / 60.0).to_array()).collect();
        run.give(0, &Particles { positions: &positions, velocities: &velocities, ..Particles::default() });
        let particles = run.steps(300).particles(0);
        let leaked = particles.iter().filter(|particle| is_inside(&mesh, particle.position / scale) != inside).count();
        assert_eq!(
            (leaked, particles.len()),
            (0, 2000 + aims.len()),
            "radius {radius}, restitution {restitution}, inside {inside}"
        );
    }
}

#[test]
fn a_ball_bounces_off_a_mesh_as_off_the_box_that_it_is() {
    let landing = |zone: Value| {
        let emitter = json!({ "type": "spheric", "direction": [0, -1, 0], "speed": [2, 30], "bursts": [{ "count": 500 }], "zone": { "type": "point", "position": [0.5, 3, 0] } });
        let group = json!({ "collision_radius": 0.2, "emitters": [emitter], "modifiers": [{ "type": "obstacle", "zone": zone }] });
        run_with(cube(), group).steps(40).particles(0)
    };
    let (mesh, solid) =
        (landing(json!({ "type": "mesh", "file": "model" })), landing(json!({ "type": "box", "size": [2, 2, 2] })));
    assert!(solid.iter().filter(|particle| particle.velocity.y > 0.0).count() > 200);
    mesh.iter().zip(solid).for_each(|(mesh, solid)| {
        assert_at(mesh.position, solid.position.to_array(), 0.02 * f64::from(solid.velocity.length()))
    });
}

#[test]
fn a_mesh_that_moves_and_turns_carries_what_is_in_it() {
    for by_pose in [true, false] {
        let obstacle = json!({ "type": "obstacle", "zone": { "type": "mesh", "file": "model", "scale": [1, 0.5, 0.25], "rotation": [0, 0, 0] } });
        let emitter =
            json!({ "type": "random", "bursts": [{ "count": 2000 }], "zone": { "type": "sphere", "radius": 0.2 } });
        let mut run = run_with(
            cube(),
            json!({ "immortal": true, "emitters": [emitter], "modifiers": [{ "type": "gravity", "space": "world" }, obstacle] }),
        );
        run.steps(1);
        for step in 1..200 {
            let (position, angle) = (Vec3::X * (0.15 * step as f32).sin() * 8.0, 0.06 * step as f32);
            if by_pose {
                run.world.set_pose(run.instance, Pose { rotation: Quat::from_rotation_z(angle), ..Pose::at(position) });
            } else {
                run.set("groups/0/modifiers/1/zone/position", &position.to_array());
                run.set("groups/0/modifiers/1/zone/rotation", &[0.0, 0.0, angle.to_degrees()]);
            }
            let local =
                |at: DVec3| Quat::from_rotation_z(-angle) * (at.as_vec3() - position) / Vec3::new(1.0, 0.5, 0.25);
            let outside = run
                .steps(1)
                .particles(0)
                .iter()
                .filter(|particle| local(particle.position).abs().max_element() > 1.0001)
                .count();
            assert_eq!(outside, 0, "step {step}, by pose {by_pose}");
        }
    }
}
