//! `glimt report`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use glimt::report::{Contents, Cost};
use serde_json::json;

use crate::engine::Engine;
use crate::stage;
use crate::{render, table};

#[derive(Args)]
pub struct Options {
    /// The effect or scene
    file: PathBuf,
    /// How long to run [default: until its effects have been at their fullest]
    #[arg(long, value_name = "S", value_parser = render::within(0.01, 3600.0))]
    duration: Option<f64>,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: Engine,
}

fn print_tables(out: &mut impl Write, cost: &Cost, contents: &Contents) -> std::io::Result<()> {
    let megabytes = |bytes: usize| format!("{:.3}", bytes as f64 / 1e6);
    let rows = cost.groups.iter().map(|group| {
        let name = if group.name.is_empty() { group.group.to_string() } else { group.name.clone() };
        let [instances, peak, capacity, born, dropped] =
            [group.instances as u64, group.peak as u64, group.capacity, group.born, group.dropped]
                .map(|count| count.to_string());
        [
            group.effect.clone(),
            name,
            instances,
            peak,
            capacity,
            born,
            dropped,
            format!("{:.4}", group.ms),
            megabytes(group.peak_bytes),
        ]
    });
    let none = String::new;
    let all = [
        "all".into(),
        none(),
        none(),
        cost.peak.to_string(),
        none(),
        none(),
        cost.dropped.to_string(),
        format!("{:.4}", cost.ms),
        megabytes(cost.peak_bytes),
    ];
    table::print(
        out,
        ["<effect", "<group", "instances", "peak", "capacity", "born", "dropped", "ms", "MB"],
        rows.chain([all]),
    )?;
    writeln!(
        out,
        "Times are for each 1/60 s of a run of {:.1} s. In its busiest second that was {:.4} ms.\n",
        cost.seconds, cost.busiest_ms
    )?;

    let counts = json!(contents);
    let counts = counts
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(what, count)| Some((what.replace('_', " "), count.as_u64()? as usize)));
    let components = contents.components.iter().map(|(name, &count)| (format!("component {name}"), count));
    table::print(
        out,
        ["<contents", "count"],
        counts.chain(components).filter(|row| row.1 > 0).map(|(what, count)| [what, count.to_string()]),
    )
}

pub fn run(options: &Options) -> Result<()> {
    let (mut scene, bar) = (stage::open(&options.file, &options.engine, None)?, stage::progress(1, "measuring"));
    let cost = scene.measure(options.duration, |frames| {
        bar.set_length(frames as u64);
        bar.inc(1);
    });
    bar.finish_and_clear();
    options.engine.check()?;
    let (contents, out) = (scene.contents(), &mut std::io::stdout());
    let mut report = json!(cost);
    report["contents"] = json!(contents);
    Ok(if options.json { writeln!(out, "{report:#}") } else { print_tables(out, &cost, &contents) }?)
}
