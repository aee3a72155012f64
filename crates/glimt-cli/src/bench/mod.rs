//! `glimt bench`.

mod crowds;
mod device;
mod drawing;
mod drawings;
mod floor;
mod keeping;
mod panels;
mod quality;
mod scenes;
mod sharing;
mod tree;
mod workloads;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::{Args, ValueEnum};
use glimt::glam::{DVec3, Vec3};
use glimt::{DrawData, ParticleState, Pose, World};
use serde_json::{Value, json};

use crate::dump;
use crate::engine::Engine;
use crate::stage;
use glimt::Pending;
use workloads::{Timing, Workload};

const TIMED_DRAWS: u32 = 20;

#[derive(Args)]
pub struct Options {
    /// The workload [default: all]
    name: Option<Workload>,
    /// About how many particles, nodes or segments in all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=40_000_000))]
    count: Option<u32>,
    /// Write the final particles to this CSV file
    #[arg(long, value_name = "OUT.csv", requires = "name")]
    dump: Option<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: Engine,
}

fn mean_ms(repeats: u32, mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..repeats).for_each(|_| work());
    start.elapsed().as_secs_f64() * 1e3 / f64::from(repeats)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The most memory that the program has had in use, in bytes, where the system tells.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim_end_matches("kB").trim();
    Some(kibibytes.parse::<u64>().ok()? << 10)
}

fn measure(workload: Workload, count: usize, engine: &Engine, dump: Option<&Path>) -> Result<Value> {
    let own_way = match workload {
        Workload::Transforms => scenes::transforms,
        Workload::Commits => scenes::commits,
        Workload::Snapshot => keeping::snapshot,
        Workload::Load => keeping::load,
        Workload::Lines => drawing::lines,
        Workload::Map => drawing::map,
        Workload::Sprites => drawing::sprites,
        Workload::Passes => drawing::passes,
        Workload::Serve => sharing::serve,
        Workload::Panels => panels::panels,
        _ => return measure_particles(workload, count, engine, dump),
    };
    if dump.is_some() {
        crate::usage_error("this workload has no particles to dump");
    }
    let (settings, mut result) = (engine.settings()?, json!({ "name": workload.name(), "count": count }));
    (result["threads"], result["simd"]) = (settings.threads.count().into(), settings.isa.name().into());
    let own = own_way(count, engine)?;
    (result["ms"], result["peak_bytes"]) = (own["ms"].clone(), json!(peak_memory()));
    own.as_object().into_iter().flatten().for_each(|(key, value)| result[key] = value.clone());
    Ok(result)
}

fn measure_particles(workload: Workload, count: usize, engine: &Engine, dump: Option<&Path>) -> Result<Value> {
    let ((effect, copies), settings) = (workload.build(count)?, engine.settings()?);
    let (isa, threads, groups) = (settings.isa, settings.threads.count(), effect.groups.len());
    let Timing { warm_up_steps, timed_steps, rounds } = workload.timing();
    let mut world = World::new(settings);
    let id = world.add_effect(&effect)?;
    let (mut instances, mut data) = (Vec::new(), DrawData::default());
    let (mut firsts, mut steps, mut draws, mut floors) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut energy_at_start, mut speed_when_warm) = (0.0, 0.0);
    for _ in stage::progress(rounds, "timing").wrap_iter(0..rounds) {
        instances.drain(..).for_each(|instance| world.remove(instance));
        instances =
            (0..copies as u64).map(|seed| world.spawn_seeded(id, Pose::IDENTITY, seed)).collect::<Result<_, _>>()?;
        energy_at_start = quality::gas_energy(count, world.particles(instances[0], 0));
        firsts.extend((warm_up_steps > 0).then(|| mean_ms(1, || world.step())));
        (1..warm_up_steps).for_each(|_| world.step());
        speed_when_warm = quality::rms_speed(world.particles(instances[0], 0));
        steps.push(mean_ms(timed_steps, || world.step()));
        draws.push(mean_ms(TIMED_DRAWS, || world.draw_data(DVec3::ZERO, Vec3::NEG_Z, &mut data)));
        floors.extend(workload.has_floor().then(|| floor::measure(count, isa)));
    }
    let (peak_bytes, taken) = (peak_memory(), warm_up_steps + timed_steps);
    let seconds = f64::from(taken) / effect.steps_per_second;
    if let Some(path) = dump {
        let acceleration = |particle: &ParticleState| quality::acceleration(particle, seconds).as_vec3().to_array();
        let extra: Option<dump::Acceleration> = if workload == Workload::Galaxy { Some(&acceleration) } else { None };
        let write = |file: &mut dyn Write| {
            dump::write_header(file, extra.is_some())?;
            let rows = (0..groups).flat_map(|group| instances.iter().map(move |&instance| (group, (instance, group))));
            Ok(dump::write_rows(file, taken.into(), &world, rows, extra)?)
        };
        Pending::with(path, write)?.finish()?;
    }

    let world = &world;
    let stats: Vec<_> = instances
        .iter()
        .flat_map(|&instance| (0..groups).filter_map(move |group| world.stats(instance, group)))
        .collect();
    let particles: usize = stats.iter().map(|group| group.alive).sum();
    let per_particle = |bytes: usize| bytes as f64 / particles.max(1) as f64;
    let ms = median(steps);
    let mut result = json!({
        "name": workload.name(), "count": count, "particles": particles, "instances": copies,
        "threads": threads, "simd": isa.name(), "ms": ms, "draw_ms": median(draws),
        "bytes_per_particle": per_particle(stats.iter().map(|group| group.alive * group.bytes_per_particle).sum()),
        "page_bytes_per_particle": per_particle(stats.iter().map(|group| group.bytes).sum()),
        "peak_bytes": peak_bytes,
    });
    let mut own = match workload.has_floor() {
        true => json!({ "floor_ms": median(floors.clone()), "times_floor": ms / median(floors) }),
        false => quality::of(workload, (world, instances[0], count), [energy_at_start, speed_when_warm, seconds]),
    };
    if matches!(workload, Workload::Galaxy | Workload::Neighbours | Workload::Flock) {
        // Later steps find the particles stored in the order of the index.
        own["shuffled_ms"] = median(firsts).into();
    }
    own.as_object().into_iter().flatten().for_each(|(key, value)| result[key] = value.clone());
    Ok(result)
}

/// What is particular to a workload comes after `peak_bytes`.
fn table_row(result: &Value) -> String {
    let number = |key| result[key].as_f64().unwrap_or_default();
    let [particles, ms, draw, bytes] = ["particles", "ms", "draw_ms", "bytes_per_particle"].map(number);
    let own = result.as_object().into_iter().flatten().skip_while(|(key, _)| *key != "peak_bytes").skip(1);
    let spell = |value: &Value| {
        value.as_f64().filter(|_| value.is_f64()).map_or(value.to_string(), |value| format!("{value:.4}"))
    };
    let own: Vec<_> = own.map(|(key, value)| format!("{} {}", key.replace('_', " "), spell(value))).collect();
    let name = result["name"].as_str().unwrap_or_default();
    if result["particles"].is_null() {
        return format!("{name:<15}{:>10}{ms:>10.4}{:>17}  {}", number("count"), "", own.join(", ")).trim_end().into();
    }
    format!("{name:<15}{particles:>10}{ms:>10.4}{draw:>10.4}{bytes:>7.0}  {}", own.join(", "))
}

pub fn run(options: &Options) -> Result<()> {
    if !options.engine.set.is_empty() {
        crate::usage_error("the workloads have no parameters to set");
    }
    if let Some(device) = options.engine.device()? {
        return device::run(options, device);
    }
    let (out, settings) = (&mut std::io::stdout(), options.engine.settings()?);
    if !options.json {
        writeln!(
            out,
            "Threads: {}, on {}. The floor is for one thread.",
            settings.threads.count(),
            settings.isa.name()
        )?;
        writeln!(out, "workload            count   step ms   draw ms  bytes")?;
    }
    let mut results = Vec::new();
    for &workload in
        Workload::value_variants().iter().filter(|&&workload| options.name.is_none_or(|name| name == workload))
    {
        let counts = match (options.count, options.name) {
            (Some(count), _) => &[count as usize][..],
            (None, Some(_)) => &workload.counts()[..1],
            (None, None) => workload.counts(),
        };
        for &count in counts {
            results.push(measure(workload, count, &options.engine, options.dump.as_deref())?);
            if let Some(result) = results.last().filter(|_| !options.json) {
                writeln!(out, "{}", table_row(result))?;
            }
        }
    }
    if options.json {
        writeln!(out, "{:#}", if options.name.is_some() { results.remove(0) } else { results.into() })?;
    }
    Ok(())
}
