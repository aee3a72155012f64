//! Times other libraries beside `glimt bench`, one thread against one, on the same input. Drawing takes all
//! the threads that the driver or the peer wants.
//!
//! Usage: `glimt-peers GLIMT PYTHON [WORKLOAD...]`. `./dev peers` builds all three and runs it.

mod bevy;
#[path = "../../crates/glimt-cli/src/bench/crowds.rs"]
#[expect(dead_code, reason = "not every workload has a peer")]
mod crowds;
#[path = "../../crates/glimt-cli/src/bench/drawings.rs"]
mod drawings;
mod libraries;
mod painters;
mod plain_wgpu;
#[path = "../../crates/glimt-cli/src/bench/tree.rs"]
#[expect(dead_code, reason = "not every workload has a peer")]
mod tree;

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use glimt::effect::Effect;
use glimt::{ParticleState, Pose, World};
use serde_json::{Value, json};

use crowds::{Boxed, Terrain};
use libraries::Timed;

const CASES: [(&str, usize); 11] = [
    ("gas", 15_000),
    ("gas", 100_000),
    ("pile", 15_000),
    ("pile", 100_000),
    ("galaxy", 100_000),
    ("neighbours", 100_000),
    ("rain", 100_000),
    ("transforms", 1_000_000),
    ("lines", 1_000_000),
    ("map", 5_000_000),
    ("sprites", 100_000),
];

/// The particles of an effect after some steps.
fn particles(effect: &Effect, steps: u32) -> Result<Vec<ParticleState>> {
    let mut world = World::default();
    let effect = world.add_effect(effect)?;
    let instance = world.spawn(effect, Pose::IDENTITY)?;
    (0..steps).for_each(|_| world.step());
    Ok(world.particles(instance, 0).collect())
}

/// Runs a program that reads and writes JSON.
fn ask(command: &mut Command, input: &Value) -> Result<Value> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    // One that fails early closes the pipe, and its status says more.
    child.stdin.take().context("there is a pipe")?.write_all(input.to_string().as_bytes()).ok();
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "it failed, or is not installed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn in_python(python: &str, mut job: Value, particles: &[ParticleState]) -> Result<Timed> {
    job["positions"] = particles.iter().map(|particle| json!(particle.position.to_array())).collect();
    job["velocities"] = particles.iter().map(|particle| json!(particle.velocity.to_array())).collect();
    let mut command = Command::new(python);
    command
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/python_peers.py"))
        .envs([("OMP_NUM_THREADS", "1"), ("NUMBA_NUM_THREADS", "1")]);
    let result = ask(&mut command, &job)?;
    Ok(Timed {
        ms: result["ms"].as_f64().context("no time")?,
        note: result["note"].as_str().unwrap_or_default().into(),
    })
}

/// Its name, the key of the time that it is compared with, and what times it.
type Peer<'a> = (&'static str, &'static str, Box<dyn Fn() -> Result<Timed> + 'a>);

fn peers<'a>(name: &str, count: usize, python: &'a str) -> Result<Vec<Peer<'a>>> {
    Ok(match name {
        "gas" | "pile" => {
            let (boxed, warm_up) = if name == "gas" { (Boxed::gas(count), 120) } else { (Boxed::pile(count), 300) };
            let effect = boxed.effect(count)?;
            let (start, warm) = (particles(&effect, 0)?, particles(&effect, warm_up)?);
            let Boxed { size, gravity, restitution, drag, .. } = boxed;
            let job = json!({ "peer": "lammps", "size": size.to_array(), "gravity": gravity, "restitution": restitution, "drag": drag, "warm_up": warm_up });
            vec![
                ("LAMMPS", "ms", Box::new(move || in_python(python, job.clone(), &start))),
                ("rapier3d", "ms", Box::new(move || Ok(libraries::rapier(&boxed, &warm)))),
            ]
        }
        "galaxy" => {
            let (stars, job) = (
                particles(&crowds::galaxy(count)?, 0)?,
                json!({ "peer": "pytreegrav", "softening": crowds::GALAXY_SOFTENING }),
            );
            let same = stars.clone();
            vec![
                ("pytreegrav", "ms", Box::new(move || in_python(python, job.clone(), &stars))),
                ("particular", "ms", Box::new(move || libraries::particular(&same))),
            ]
        }
        "neighbours" => {
            let points = particles(&crowds::neighbours(count)?, 0)?;
            vec![("kiddo", "ms", Box::new(move || libraries::kiddo(&points, crowds::neighbour_radius(count) as f32)))]
        }
        "transforms" => {
            let peer = |(key, share)| -> Peer { ("bevy", key, Box::new(move || Ok(bevy::transforms(count, share)))) };
            tree::MOVED_SHARES.map(peer).into()
        }
        "lines" => vec![
            ("lyon", "cpu_ms", Box::new(move || painters::lyon_lines(count))),
            ("vello_cpu", "ms", Box::new(move || Ok(painters::vello_lines(count)))),
        ],
        "map" => vec![("lyon, wgpu", "ms", Box::new(move || painters::lyon_map(count)))],
        "sprites" => vec![("plain wgpu", "ms", Box::new(move || plain_wgpu::sprites(count)))],
        _ => {
            let effect = Terrain::new(crowds::TERRAIN_TRIANGLES).rain(count)?;
            let (drops, mesh) =
                (particles(&effect, 195)?, effect.assets.mesh(crowds::ASSET).context("no mesh")?.clone());
            vec![("parry3d", "ms", Box::new(move || libraries::parry(&mesh, &drops)))]
        }
    })
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [glimt, python, wanted @ ..] = &arguments[..] else {
        anyhow::bail!("usage: glimt-peers GLIMT PYTHON [WORKLOAD...]")
    };
    ensure!(
        wanted.iter().all(|name| CASES.iter().any(|case| case.0 == name)),
        "the workloads are gas, pile, galaxy, neighbours, rain, transforms, lines, map and sprites"
    );
    println!("workload      count  peer          peer ms   glimt ms   ratio");
    for (name, count) in CASES.into_iter().filter(|case| wanted.is_empty() || wanted.iter().any(|name| name == case.0))
    {
        for (peer, key, time) in peers(name, count, python)? {
            let bench = ["bench", name, "--count", &count.to_string(), "--threads", "1", "--json"];
            let ours = ask(Command::new(glimt).args(bench), &Value::Null)?[key].as_f64().context("no time")?;
            match time() {
                Ok(Timed { ms, note }) => {
                    println!("{name:<11}{count:>8}  {peer:<11}{ms:>10.2}{ours:>11.4}{:>8.1}  {note}", ms / ours)
                }
                Err(error) => println!("{name:<11}{count:>8}  {peer:<11}{:>10}{ours:>11.2}{:>8}  {error}", "-", "-"),
            }
        }
    }
    Ok(())
}
