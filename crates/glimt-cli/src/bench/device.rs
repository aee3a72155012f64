//! `glimt bench --backend gpu`: checks the workloads on a device, and times each of their passes.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glimt::gpu::{Compute, PassTime};
use glimt::render::{Gpu, wgpu};
use glimt::{Pose, Settings, World};
use serde_json::{Value, json};

use super::workloads::{Timing, Workload};
use super::{Options, drawing, mean_ms, quality};
use crate::engine::Engine;
use crate::{table, usage_error};

/// With their counts.
const WORKLOADS: [(Workload, usize); 5] = [
    (Workload::Fountain, 16_000_000),
    (Workload::Circles, 1_000_000),
    (Workload::Pile, 1_000_000),
    (Workload::Galaxy, 1_000_000),
    (Workload::Sprites, 10_000_000),
];
/// A software driver only checks, with so many.
const SOFTWARE_COUNT: usize = 4000;

fn measure(workload: Workload, count: usize, engine: &Engine, compute: &Compute) -> Result<Value> {
    let ((effect, copies), Timing { warm_up_steps, timed_steps, .. }) = (workload.build(count)?, workload.timing());
    let mut world = World::new(Settings { backend: Some(Arc::new(compute.clone())), ..engine.settings()? });
    let (id, mut instances) = (world.add_effect(&effect)?, Vec::new());
    let (mut passes, mut wall_ms, mut before) = (Vec::new(), 0.0, [0.0; 2]);
    // Timing each pass keeps them from overlapping, so the same steps are taken again without.
    for is_timed in [true, false] {
        instances.drain(..).for_each(|instance| world.remove(instance));
        instances =
            (0..copies as u64).map(|seed| world.spawn_seeded(id, Pose::IDENTITY, seed)).collect::<Result<_, _>>()?;
        if workload == Workload::Gas {
            before[0] = quality::gas_energy(count, world.particles(instances[0], 0));
        }
        (0..warm_up_steps).for_each(|_| world.step());
        world.wait();
        if workload == Workload::Pile {
            before[1] = quality::rms_speed(world.particles(instances[0], 0));
        }
        let mut steps = || {
            (0..timed_steps).for_each(|_| world.step());
            world.wait();
        };
        if is_timed {
            passes = compute.time_passes(&mut steps)?;
        } else {
            wall_ms = mean_ms(1, steps) / f64::from(timed_steps);
        }
    }
    let groups = || instances.iter().flat_map(|&instance| (0..effect.groups.len()).map(move |group| (instance, group)));
    let stats = || groups().filter_map(|(instance, group)| world.stats(instance, group));
    let (particles, bytes): (usize, usize) =
        (stats().map(|group| group.alive).sum(), stats().map(|group| group.alive * group.bytes_per_particle).sum());
    let each = |total: f64| total / f64::from(timed_steps);
    let pass = |pass: &PassTime| json!({ "name": pass.name, "ms": each(pass.milliseconds), "dispatches": each(pass.dispatches as f64) });
    let seconds = f64::from(warm_up_steps + timed_steps) / effect.steps_per_second;
    let mut quality = quality::of(workload, (&world, instances[0], count), [before[0], before[1], seconds]);
    quality["count_error"] = (particles as f64 / count as f64 - 1.0).into();
    Ok(json!({
        "name": workload.name(), "count": count, "particles": particles, "ms": wall_ms,
        "passes_ms": each(passes.iter().map(|pass| pass.milliseconds).sum()), "copy_ms": compute.time_copy(bytes)?,
        "passes": passes.iter().map(pass).collect::<Value>(), "quality": quality,
    }))
}

fn print_table(out: &mut impl Write, results: &[Value]) -> std::io::Result<()> {
    let spell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => value.as_f64().filter(|_| value.is_f64()).map_or(value.to_string(), |number| format!("{number:.4}")),
    };
    let row = |result: &Value| {
        let passes = result["passes"].as_array().into_iter().flatten();
        let passes: Vec<_> =
            passes.map(|pass| format!("{} {:.3}", spell(&pass["name"]), pass["ms"].as_f64().unwrap_or(0.0))).collect();
        let [name, count, ms, passes_ms, copy_ms] =
            ["name", "count", "ms", "passes_ms", "copy_ms"].map(|key| spell(&result[key]));
        [name, count, ms, passes_ms, copy_ms, passes.join(", ")]
    };
    table::print(
        out,
        ["<workload", "count", "step ms", "passes ms", "copy ms", "<each pass"],
        results.iter().map(row),
    )?;
    for result in results {
        let measures = result["quality"].as_object().into_iter().flatten().filter(|(name, _)| *name != "count_error");
        let measures: Vec<_> =
            measures.map(|(name, value)| format!("{} {}", name.replace('_', " "), spell(value))).collect();
        if !measures.is_empty() {
            writeln!(out, "{}: {}", spell(&result["name"]), measures.join(", "))?;
        }
    }
    Ok(())
}

pub fn run(Options { name, count, dump, json, engine }: &Options, (gpu, compute): &(Gpu, Compute)) -> Result<()> {
    if dump.is_some() {
        usage_error("the workloads are only dumped from the processor");
    }
    let (adapter, out) = (gpu.adapter.get_info(), &mut std::io::stdout());
    let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
    let title = format!("{}, {} {} {}", adapter.name, adapter.backend, adapter.driver, adapter.driver_info);
    if !json {
        let note = if is_software { ". It is a software driver, whose times say nothing of a GPU." } else { "" };
        writeln!(out, "{}{note}", table::printable(&title))?;
    }
    let usual = |name| WORKLOADS.into_iter().find(|known| known.0 == name).unwrap_or((name, 1_000_000));
    let mut results = Vec::new();
    for (workload, usual) in name.map_or(WORKLOADS.into(), |name| vec![usual(name)]) {
        let count = count.map_or(if is_software { SOFTWARE_COUNT } else { usual }, |count| count as usize);
        let mut result = match workload {
            Workload::Sprites => drawing::sprites(count, engine)?,
            _ => measure(workload, count, engine, compute)?,
        };
        (result["name"], result["count"], result["adapter"]) =
            (workload.name().into(), count.into(), title.clone().into());
        engine.check()?;
        results.push(result);
    }
    if *json {
        writeln!(out, "{:#}", if name.is_some() { results[0].clone() } else { results.clone().into() })?;
    } else {
        print_table(out, &results)?;
    }
    let failures: Vec<_> = results.iter().flat_map(|result| quality::failures(&result["quality"])).collect();
    ensure!(failures.is_empty(), "the results are not right: {}", failures.join("; "));
    Ok(())
}
