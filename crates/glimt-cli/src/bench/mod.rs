//! `glimt bench`.

mod floor;
mod workloads;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::{Args, ValueEnum};
use glimt::glam::{DVec3, Vec3};
use glimt::{DrawData, Pose, World};
use serde_json::{Value, json};

use crate::dump;
use crate::output::Pending;
use crate::stage::{self, Engine};
use workloads::Workload;

const WARM_UP_STEPS: u32 = 240;
const TIMED_STEPS: u32 = 200;
const TIMED_DRAWS: u32 = 20;

/// Each workload and its floor are run this often in turn, and the medians reported.
const ROUNDS: u64 = 5;

#[derive(Args)]
pub struct Options {
    /// The workload [default: all]
    name: Option<Workload>,
    /// About how many particles in all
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

fn measure(workload: Workload, count: usize, engine: &Engine, dump: Option<&Path>) -> Result<Value> {
    let ((effect, copies), settings) = (workload.build(count)?, engine.settings()?);
    let (isa, threads, groups) = (settings.isa, settings.threads.count(), effect.groups.len());
    let mut world = World::new(settings);
    let id = world.add_effect(&effect)?;
    let (mut instances, mut data) = (Vec::new(), DrawData::default());
    let (mut steps, mut draws, mut floors) = (Vec::new(), Vec::new(), Vec::new());
    for _ in stage::progress(ROUNDS, "timing").wrap_iter(0..ROUNDS) {
        instances.drain(..).for_each(|instance| world.remove(instance));
        instances =
            (0..copies as u64).map(|seed| world.spawn_seeded(id, Pose::IDENTITY, seed)).collect::<Result<_, _>>()?;
        (0..WARM_UP_STEPS).for_each(|_| world.step());
        steps.push(mean_ms(TIMED_STEPS, || world.step()));
        draws.push(mean_ms(TIMED_DRAWS, || world.draw_data(DVec3::ZERO, Vec3::NEG_Z, &mut data)));
        floors.push(floor::measure(count, isa));
    }
    if let Some(path) = dump {
        let write = |file: &mut dyn Write| {
            file.write_all(dump::HEADER)?;
            Ok(dump::write_rows(file, (WARM_UP_STEPS + TIMED_STEPS).into(), &world, &instances, groups)?)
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
    let (ms, floor_ms) = (median(steps), median(floors));
    Ok(json!({
        "name": workload.name(), "count": count, "particles": particles, "instances": copies,
        "threads": threads, "simd": isa.name(),
        "ms": ms, "floor_ms": floor_ms, "times_floor": ms / floor_ms, "draw_ms": median(draws),
        "bytes_per_particle": per_particle(stats.iter().map(|group| group.alive * group.bytes_per_particle).sum()),
        "page_bytes_per_particle": per_particle(stats.iter().map(|group| group.bytes).sum()),
    }))
}

fn table_row(result: &Value) -> String {
    let number = |key| result[key].as_f64().unwrap_or_default();
    let [particles, ms, floor, ratio, draw, bytes] =
        ["particles", "ms", "floor_ms", "times_floor", "draw_ms", "bytes_per_particle"].map(number);
    format!(
        "{:<15}{particles:>10}{ms:>10.4}{floor:>10.4}{ratio:>9.2}{draw:>10.4}{bytes:>7.0}",
        result["name"].as_str().unwrap_or_default()
    )
}

pub fn run(options: &Options) -> Result<()> {
    let (out, settings) = (&mut std::io::stdout(), options.engine.settings()?);
    if !options.json {
        writeln!(
            out,
            "Threads: {}, on {}. The floor is for one thread.",
            settings.threads.count(),
            settings.isa.name()
        )?;
        writeln!(out, "workload        particles   step ms  floor ms  x floor   draw ms  bytes")?;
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
