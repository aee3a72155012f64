//! The peers that are Rust crates.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use glimt::ParticleState;
use glimt::effect::Mesh;
use glimt::glam::DVec3;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use particular::prelude::{ComputeMethod, ParticleSystem, ParticleTree, PointMass, sequential};
use rapier3d::parry::query::RayCast;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Ray, RigidBodyBuilder, TriMesh, Vector};

use crate::crowds::{Boxed, GALAXY_SOFTENING};

pub struct Timed {
    pub ms: f64,
    pub note: String,
}

pub fn mean_ms(repeats: u32, mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..repeats).for_each(|_| work());
    start.elapsed().as_secs_f64() * 1e3 / f64::from(repeats)
}

fn vector(v: DVec3) -> Vector {
    v.as_vec3().to_array().into()
}

/// Goes on from spheres that are warmed up already, which would take it minutes.
pub fn rapier(boxed: &Boxed, spheres: &[ParticleState]) -> Timed {
    let mut world = PhysicsWorld::new();
    world.gravity = vector(DVec3::NEG_Y * boxed.gravity);
    let material = |collider: ColliderBuilder| collider.friction(0.0).restitution(boxed.restitution as f32);
    for side in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (half, centre) = (vector(boxed.size / 2.0), vector(boxed.size * (side + 0.5)));
        world.insert(
            RigidBodyBuilder::fixed().translation(centre),
            material(ColliderBuilder::cuboid(half.x, half.y, half.z)),
        );
    }
    for sphere in spheres {
        let body =
            RigidBodyBuilder::dynamic().translation(vector(sphere.position)).linvel(vector(sphere.velocity.into()));
        world.insert(
            body.linear_damping(boxed.drag as f32).can_sleep(false),
            material(ColliderBuilder::ball(0.5).mass(1.0)),
        );
    }
    (0..5).for_each(|_| world.step());
    Timed { ms: mean_ms(10, || world.step()), note: String::new() }
}

/// At the widest opening angle that is accurate enough.
pub fn particular(stars: &[ParticleState]) -> Result<Timed> {
    type Vec3 = particular::math::Vec3;
    let bodies: Vec<_> =
        stars.iter().map(|star| PointMass::new(Vec3::from(star.position.as_vec3().to_array()), star.mass)).collect();
    let accelerations = |theta, affected: &[PointMass<Vec3, f32>]| {
        let tree = ParticleTree::<8, 3, _, _>::from(&bodies[..]);
        sequential::BarnesHutSoftened { theta, softening: GALAXY_SOFTENING as f32 }
            .compute(ParticleSystem::with(affected, &tree))
    };
    let checked = &bodies[..1000];
    let exact = accelerations(0.0, checked);
    let is_accurate = |theta: &f32| {
        let mut errors: Vec<_> = accelerations(*theta, checked)
            .iter()
            .zip(&exact)
            .map(|(&found, &exact)| (found - exact).mag() / exact.mag())
            .collect();
        errors.sort_by(f32::total_cmp);
        errors[500] <= 0.0015 && errors[990] <= 0.01
    };
    let theta =
        (2..=20).rev().map(|step| step as f32 / 20.0).find(is_accurate).context("it is never accurate enough")?;
    Ok(Timed {
        ms: mean_ms(1, || drop(black_box(accelerations(theta, &bodies)))),
        note: format!("opening angle {theta}"),
    })
}

pub fn kiddo(points: &[ParticleState], radius: f32) -> Result<Timed> {
    let points: Vec<_> = points.iter().map(|point| point.position.as_vec3().to_array()).collect();
    let search = || {
        let tree: ImmutableKdTree<f32, 3> =
            ImmutableKdTree::new_from_slice(&points).map_err(|error| anyhow!("{error:?}"))?;
        let (mut count, mut squares) = (0, 0.0);
        for point in &points {
            tree.query(point).within::<SquaredEuclidean<f32>>(radius * radius).unsorted().visit(|found| {
                (count, squares) = (count + 1, squares + found.distance);
            });
        }
        anyhow::Ok((count - points.len(), squares))
    };
    let note = format!("{:.2} neighbours", search()?.0 as f64 / points.len() as f64);
    Ok(Timed { ms: mean_ms(5, || drop(black_box(search()))), note })
}

/// Only casts the segment that each drop is about to travel. It neither moves nor bounces them.
pub fn parry(mesh: &Mesh, drops: &[ParticleState]) -> Result<Timed> {
    let mesh = TriMesh::new(mesh.positions().iter().map(|&vertex| vertex.into()).collect(), mesh.triangles().to_vec())?;
    let travel = |drop: &ParticleState| (drop.velocity.as_dvec3() - DVec3::Y * (9.81 / 120.0)) / 60.0;
    let rays: Vec<_> = drops.iter().map(|drop| Ray::new(vector(drop.position), vector(travel(drop)))).collect();
    let cast =
        || rays.iter().filter_map(|ray| mesh.cast_local_ray_and_get_normal(ray, 1.0, false)).map(black_box).count();
    Ok(Timed { note: format!("{} hits", cast()), ms: mean_ms(10, || _ = cast()) })
}

pub fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
