//! How right the result of a workload is, worked out without the engine's own indices.

use std::collections::HashMap;

use glimt::glam::{DVec3, IVec3};
use glimt::{InstanceId, ParticleState, World};
use serde_json::{Value, json};

use super::crowds::{Boxed, GALAXY_SOFTENING, TERRAIN_TRIANGLES, Terrain};
use super::workloads::Workload;

/// Particles whose acceleration is compared with a direct sum.
const CHECKED: usize = 1000;

/// Of an instance that started with `count` particles and an energy, had a speed after its warm-up, and has run for some seconds.
pub fn of(
    workload: Workload,
    (world, instance, count): (&World, InstanceId, usize),
    [energy, speed, seconds]: [f64; 3],
) -> Value {
    let last = || world.particles(instance, 0).collect::<Vec<_>>();
    match workload {
        Workload::Gas => gas(count, energy, &last()),
        Workload::Pile => pile(count, speed, &last()),
        Workload::Galaxy => galaxy(&last(), seconds),
        Workload::Neighbours => neighbours(world, instance, count),
        Workload::Rain => rain(&Terrain::new(TERRAIN_TRIANGLES), &last()),
        _ => json!({}),
    }
}

/// The measures in such a result that are beyond their limits.
pub fn failures(result: &Value) -> Vec<String> {
    let limits = [
        ("escaped", 0.0),
        ("passed_through", 0.0),
        ("energy_change", 0.02),
        ("mean_overlap", 0.01),
        ("worst_overlap", 0.1),
        ("rms_speed", 0.4),
        ("median_error", 0.0015),
        ("p99_error", 0.01),
        ("count_error", 0.05),
    ];
    let failure = |(name, most): (&str, f64)| {
        let value = result.get(name).filter(|value| value.as_f64().is_none_or(|value| value.abs() > most))?;
        Some(format!("{name} is {value}, and the most is {most}"))
    };
    limits.into_iter().filter_map(failure).collect()
}

pub fn rms_speed(particles: impl Iterator<Item = ParticleState>) -> f64 {
    let squares = particles.map(|particle| particle.velocity.as_dvec3().length_squared());
    let (sum, count) = squares.fold((0.0, 0.0), |(sum, count), square| (sum + square, count + 1.0));
    (sum / count).sqrt()
}

pub fn gas_energy(count: usize, particles: impl Iterator<Item = ParticleState>) -> f64 {
    let gravity = Boxed::gas(count).gravity;
    particles.map(|particle| 0.5 * particle.velocity.as_dvec3().length_squared() + gravity * particle.position.y).sum()
}

fn escaped(boxed: &Boxed, count: usize, particles: &[ParticleState]) -> usize {
    let is_inside = |at: DVec3| at.cmpge(DVec3::splat(0.49)).all() && at.cmple(boxed.size - 0.49).all();
    count - particles.iter().filter(|particle| is_inside(particle.position)).count()
}

fn gas(count: usize, energy_at_start: f64, last: &[ParticleState]) -> Value {
    let change = gas_energy(count, last.iter().copied()) / energy_at_start - 1.0;
    json!({ "escaped": escaped(&Boxed::gas(count), count, last), "energy_change": change })
}

fn pile(count: usize, speed_when_warm: f64, last: &[ParticleState]) -> Value {
    let mut cells = HashMap::<IVec3, Vec<DVec3>>::new();
    let mut overlaps = Vec::new();
    for position in last.iter().map(|particle| particle.position) {
        let cell = position.floor().as_ivec3();
        let earlier =
            (0..27).filter_map(|near| cells.get(&(cell + IVec3::new(near % 3, near / 3 % 3, near / 9) - 1))).flatten();
        overlaps.extend(earlier.map(|other| 1.0 - other.distance(position)).filter(|&overlap| overlap > 0.0));
        cells.entry(cell).or_default().push(position);
    }
    json!({
        "escaped": escaped(&Boxed::pile(count), count, last),
        "mean_overlap": overlaps.iter().sum::<f64>() / overlaps.len().max(1) as f64,
        "worst_overlap": overlaps.iter().copied().fold(0.0, f64::max),
        "rms_speed_before": speed_when_warm,
        "rms_speed": rms_speed(last.iter().copied()),
    })
}

/// Of a particle that has been held still from rest.
pub fn acceleration(particle: &ParticleState, seconds: f64) -> DVec3 {
    particle.velocity.as_dvec3() / seconds
}

fn galaxy(particles: &[ParticleState], seconds: f64) -> Value {
    let error = |particle: &ParticleState| {
        let pull = |other: &ParticleState| {
            let offset = other.position - particle.position;
            let square = offset.length_squared() + GALAXY_SOFTENING * GALAXY_SOFTENING;
            offset * (f64::from(other.mass) / (square * square.sqrt()))
        };
        let exact: DVec3 = particles.iter().map(pull).sum();
        acceleration(particle, seconds).distance(exact) / exact.length().max(1e-30)
    };
    let mut errors: Vec<_> = particles.iter().step_by(particles.len().div_ceil(CHECKED)).map(error).collect();
    errors.sort_by(f64::total_cmp);
    json!({ "median_error": errors[errors.len() / 2], "p99_error": errors[errors.len() * 99 / 100] })
}

fn neighbours(world: &World, instance: InstanceId, count: usize) -> Value {
    let mean = |name| {
        let values = world.chunks(instance, 0).flat_map(|chunk| chunk.named(name).unwrap_or_default());
        values.map(|&value| f64::from(value)).sum::<f64>() / count as f64
    };
    json!({ "mean_neighbours": mean("neighbours"), "mean_sum_of_squares": mean("squares") })
}

fn rain(terrain: &Terrain, particles: &[ParticleState]) -> Value {
    let is_below = |particle: &&ParticleState| {
        terrain.height(particle.position).is_some_and(|height| particle.position.y < height - 1e-4)
    };
    json!({ "passed_through": particles.iter().filter(is_below).count() })
}
