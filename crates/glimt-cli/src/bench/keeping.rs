//! Workloads that keep things: snapshots, checkpoints and files.

use std::hint::black_box;

use anyhow::{Result, anyhow};
use glimt::{Encoding, Pose, Registry, Snapshot, World};
use serde_json::{Value, json};

use super::workloads::Workload;
use super::{mean_ms, median};
use crate::engine::Engine;

const ROUNDS: usize = 15;
/// Seeks land anywhere in this many seconds.
const SOUGHT: f64 = 10.0;

fn timed(repeats: u32, mut work: impl FnMut()) -> f64 {
    median((0..ROUNDS).map(|_| mean_ms(repeats, &mut work)).collect())
}

pub fn snapshot(count: usize, engine: &Engine) -> Result<Value> {
    let settings = engine.settings()?;
    let (mut world, mut snapshot) = (World::new(settings), Snapshot::default());
    let effect = world.add_effect(&Workload::Storm.build(count)?.0)?;
    let instance = world.spawn(effect, Pose::IDENTITY)?;
    (0..Workload::Storm.timing().warm_up_steps).for_each(|_| world.step());
    let ms = timed(4, || world.snapshot(&mut snapshot));
    world.restore(&snapshot)?;
    let restore_ms = timed(4, || _ = world.restore(&snapshot));
    let (from, mut to) = (vec![1u8; snapshot.bytes()], vec![2u8; snapshot.bytes()]);
    let copy_ms = timed(4, || black_box(&mut to).copy_from_slice(black_box(&from)));
    world.seek(instance, SOUGHT)?;
    let mut times = (1..).map(|round| (f64::from(round) * 0.618).fract() * SOUGHT);
    let seek_ms = mean_ms(ROUNDS as u32, || _ = world.seek(instance, times.next().unwrap_or_default()));
    Ok(json!({
        "ms": ms, "restore_ms": restore_ms, "copy_ms": copy_ms, "times_copy": ms.max(restore_ms) / copy_ms,
        "bytes": snapshot.bytes(), "seek_ms": seek_ms, "checkpoint_bytes": world.checkpoint_bytes(),
    }))
}

/// Loads up to `count` of the examples that are effects, from memory.
pub fn load(count: usize, _: &Engine) -> Result<Value> {
    let (registry, mut pairs) = (Registry::default(), Vec::new());
    for (_, text) in glimt::examples::ALL.iter().take(count) {
        let Ok(loaded) = glimt::parse(text.as_bytes(), &registry) else { continue };
        let binary =
            glimt::encode(&loaded.effect, &registry, Encoding::Spk).map_err(|errors| anyhow!("{errors:?}"))?.bytes;
        pairs.push(
            [&binary[..], text.as_bytes()].map(|bytes| timed(1, || _ = black_box(glimt::parse(bytes, &registry)))),
        );
    }
    let [ms, jsonc_ms] = [0, 1].map(|form| pairs.iter().map(|pair| pair[form]).sum::<f64>() / pairs.len() as f64);
    let least = pairs.iter().map(|pair| pair[1] / pair[0]).fold(f64::MAX, f64::min);
    Ok(json!({ "ms": ms, "jsonc_ms": jsonc_ms, "times_faster": jsonc_ms / ms, "least_times_faster": least }))
}
