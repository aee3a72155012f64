//! `glimt simulate`.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use glimt::doc::Id;
use glimt::effect::Group;
use glimt::scene::ReadScene;
use glimt::{GroupStats, InstanceId, Scene};
use serde_json::{Value, json};

use crate::engine::Engine;
use crate::stage;
use crate::{dump, table, usage_error};
use glimt::Pending;

const DEFAULT_STEPS: u64 = 300;

#[derive(Args)]
pub struct Options {
    /// The effect or scene
    file: PathBuf,
    /// How many steps to take [default: 300, or the last of --at]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Seconds in a step, in place of the file's. A fraction such as 1/60 will do
    #[arg(long, value_name = "S", value_parser = parse_step)]
    dt: Option<f64>,
    /// Write the particles to this CSV file
    #[arg(long, value_name = "OUT.csv")]
    dump: Option<PathBuf>,
    /// The steps after which to write them [default: the last]
    #[arg(long, value_name = "STEPS", value_delimiter = ',', requires = "dump")]
    at: Vec<u64>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: Engine,
}

fn parse_step(text: &str) -> Result<f64, &'static str> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let seconds = above.parse::<f64>().ok().zip(below.parse::<f64>().ok()).map(|(above, below)| above / below);
    seconds.filter(|seconds| (1e-5..=10.0).contains(seconds)).ok_or("a step is from 0.00001 to 10 seconds")
}

/// A run, and what is counted along it.
struct Simulation {
    scene: Scene,
    /// Those of each instance in turn.
    groups: Vec<(InstanceId, usize)>,
    peaks: Vec<usize>,
    /// The shortest step of any effect.
    dt: f64,
    stepping: Duration,
}

fn group_of(scene: &Scene, (instance, index): (InstanceId, usize)) -> Option<&Group> {
    scene.world().effect(scene.world().effect_of(instance)?)?.groups.get(index)
}

impl Simulation {
    fn new(scene: Scene) -> Self {
        let mut instances: Vec<_> =
            scene.instances().map(|(node, _, instance)| (scene.graph().id(node), instance)).collect();
        let order: HashMap<_, _> = scene.document().subtree(Id::ROOT).into_iter().map(Some).zip(0..).collect();
        instances.sort_by_key(|(node, _)| order.get(node));
        let of_instance = |(_, instance)| {
            (0..).map(move |index| (instance, index)).take_while(|&group| group_of(&scene, group).is_some())
        };
        let groups: Vec<_> = instances.into_iter().flat_map(of_instance).collect();
        let dt = glimt::render::steps(&scene).reduce(f64::min).unwrap_or(1.0 / 60.0);
        Self { scene, peaks: vec![0; groups.len()], groups, dt, stepping: Duration::ZERO }
    }

    fn stats(&self, row: usize) -> GroupStats {
        self.scene.world().stats(self.groups[row].0, self.groups[row].1).unwrap_or_default()
    }

    /// Takes `steps` steps, and calls `after` with the number taken after each.
    fn run(&mut self, steps: u64, mut after: impl FnMut(u64, &Self) -> std::io::Result<()>) -> Result<()> {
        let (bar, are_alike) =
            (stage::progress(steps, "simulating"), glimt::render::steps(&self.scene).all(|dt| dt == self.dt));
        for step in 1..=steps {
            let start = Instant::now();
            if are_alike {
                self.scene.step()
            } else {
                self.scene.advance(self.dt)
            }
            self.stepping += start.elapsed();
            (0..self.peaks.len()).for_each(|row| self.peaks[row] = self.peaks[row].max(self.stats(row).alive));
            after(step, self)?;
            bar.inc(1);
        }
        Ok(())
    }

    fn report(&self, steps: u64) -> Value {
        let group = |row: usize| {
            let (group, stats) = (group_of(&self.scene, self.groups[row])?, self.stats(row));
            Some(json!({
                "group": row, "name": group.name, "alive": stats.alive, "peak": self.peaks[row],
                "capacity": group.capacity, "born": stats.born, "dropped": stats.dropped,
                "bytes_per_particle": stats.bytes_per_particle,
            }))
        };
        json!({
            "steps": steps,
            "dt": self.dt,
            "ms": self.stepping.as_secs_f64() * 1e3 / steps.max(1) as f64,
            "state_hash": format!("{:016x}", self.scene.world().state_hash()),
            "groups": (0..self.groups.len()).filter_map(group).collect::<Value>(),
        })
    }
}

fn print_table(out: &mut impl Write, report: &Value) -> std::io::Result<()> {
    let columns = ["group", "alive", "peak", "capacity", "born", "dropped", "<name"];
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let rows = report["groups"].as_array().into_iter().flatten();
    table::print(out, columns, rows.map(|group| columns.map(|column| cell(&group[column.trim_start_matches('<')]))))?;
    let [dt, ms] = ["dt", "ms"].map(|key| report[key].as_f64().unwrap_or_default());
    writeln!(out, "{} steps of {dt:.5} s took {ms:.4} ms each", report["steps"])
}

/// Gives every effect steps of one length.
fn set_step(scene: &mut Scene, dt: f64) -> Result<()> {
    let effects: BTreeSet<_> =
        scene.instances().filter_map(|(_, file, _)| scene.document().effect_named(file)).collect();
    Ok(scene.edit("Set the step", |edit| {
        effects.into_iter().try_for_each(|effect| edit.set(effect, "steps_per_second", (1.0 / dt).min(1e5)))
    })?)
}

pub fn run(options: &Options) -> Result<()> {
    let mut at: BTreeSet<_> = options.at.iter().copied().collect();
    let steps = options.steps.or(at.last().copied()).unwrap_or(DEFAULT_STEPS);
    if at.last().is_some_and(|&last| last > steps) {
        usage_error("--at names a step beyond --steps");
    }
    at.extend(at.is_empty().then_some(steps));

    let mut scene = stage::open(&options.file, &options.engine, options.dump.as_deref())?;
    options.dt.map_or(Ok(()), |dt| set_step(&mut scene, dt))?;
    let mut simulation = Simulation::new(scene);
    if let Some(path) = &options.dump {
        let write = |file: &mut dyn Write| {
            dump::write_header(file, false)?;
            simulation.run(steps, |step, run| match at.contains(&step) {
                true => dump::write_rows(file, step, run.scene.world(), run.groups.iter().copied().enumerate(), None),
                false => Ok(()),
            })?;
            Ok(options.engine.check()?)
        };
        Pending::with(path, write)?.finish()?;
    } else {
        simulation.run(steps, |_, _| Ok(()))?;
        options.engine.check()?;
    }

    let (report, out) = (simulation.report(steps), &mut std::io::stdout());
    Ok(if options.json { writeln!(out, "{report:#}") } else { print_table(out, &report) }?)
}
