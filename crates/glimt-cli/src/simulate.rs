//! `glimt simulate`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use glimt::effect::Effect;
use serde_json::{Value, json};

use crate::output::Pending;
use crate::stage::{self, Engine, Stage};
use crate::{dump, usage_error};

const DEFAULT_STEPS: u64 = 300;

#[derive(Args)]
pub struct Options {
    /// The effect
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
    stage: Stage,
    peaks: Vec<usize>,
    stepping: Duration,
}

impl Simulation {
    /// Takes `steps` steps, and calls `after` with the number taken after each.
    fn run(&mut self, steps: u64, mut after: impl FnMut(u64, &Stage) -> std::io::Result<()>) -> Result<()> {
        let bar = stage::progress(steps, "simulating");
        for step in 1..=steps {
            let start = Instant::now();
            self.stage.world.step();
            self.stepping += start.elapsed();
            for (group, peak) in self.peaks.iter_mut().enumerate() {
                *peak = self.stage.world.stats(self.stage.instance, group).unwrap_or_default().alive.max(*peak);
            }
            after(step, &self.stage)?;
            bar.inc(1);
        }
        Ok(())
    }

    fn report(&self, effect: &Effect, steps: u64) -> Value {
        let group = |index: usize| {
            let (group, stats) =
                (&effect.groups[index], self.stage.world.stats(self.stage.instance, index).unwrap_or_default());
            json!({
                "group": index, "name": group.name, "alive": stats.alive, "peak": self.peaks[index],
                "capacity": group.capacity, "born": stats.born, "dropped": stats.dropped,
                "bytes_per_particle": stats.bytes_per_particle,
            })
        };
        json!({
            "steps": steps,
            "dt": 1.0 / effect.steps_per_second,
            "ms": self.stepping.as_secs_f64() * 1e3 / steps.max(1) as f64,
            "groups": (0..effect.groups.len()).map(group).collect::<Value>(),
        })
    }
}

fn print_table(out: &mut impl Write, report: &Value) -> std::io::Result<()> {
    let columns = ["alive", "peak", "capacity", "born", "dropped"];
    writeln!(out, "group{}  name", columns.map(|column| format!("{column:>11}")).concat())?;
    for group in report["groups"].as_array().into_iter().flatten() {
        let counts = columns.map(|column| format!("{:>11}", group[column].to_string())).concat();
        let name = group["name"].as_str().unwrap_or_default().replace(char::is_control, "\u{fffd}");
        writeln!(out, "{:>5}{counts}  {name}", group["group"].to_string())?;
    }
    let [dt, ms] = ["dt", "ms"].map(|key| report[key].as_f64().unwrap_or_default());
    writeln!(out, "{} steps of {dt:.5} s took {ms:.4} ms each", report["steps"])
}

pub fn run(options: &Options) -> Result<()> {
    let mut at: BTreeSet<_> = options.at.iter().copied().collect();
    let steps = options.steps.or(at.last().copied()).unwrap_or(DEFAULT_STEPS);
    if at.last().is_some_and(|&last| last > steps) {
        usage_error("--at names a step beyond --steps");
    }
    at.extend(at.is_empty().then_some(steps));

    let mut effect = stage::open(&options.file, options.dump.as_deref())?;
    effect.steps_per_second = options.dt.map_or(effect.steps_per_second, |dt| (1.0 / dt).min(1e5));
    let groups = effect.groups.len();
    let mut simulation =
        Simulation { stage: Stage::new(&effect, &options.engine)?, peaks: vec![0; groups], stepping: Duration::ZERO };
    if let Some(path) = &options.dump {
        let write = |file: &mut dyn Write| {
            dump::write_header(file, false)?;
            simulation.run(steps, |step, stage| match at.contains(&step) {
                true => dump::write_rows(file, step, &stage.world, (&[stage.instance], groups), None),
                false => Ok(()),
            })
        };
        Pending::with(path, write)?.finish()?;
    } else {
        simulation.run(steps, |_, _| Ok(()))?;
    }

    let (report, out) = (simulation.report(&effect, steps), &mut std::io::stdout());
    Ok(if options.json { writeln!(out, "{report:#}") } else { print_table(out, &report) }?)
}
