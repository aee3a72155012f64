//! Holds an imported effect to its reference. See `corpus/README.md`.

use std::fs;
use std::path::{Path, PathBuf};

use glimt_sim::effect::{Effect, Group, Shape};
use glimt_sim::modules::{Collide, Obstacle};
use glimt_sim::{ParticleState, Pose, Settings, World};
use serde_json::Value;

const RUNS: usize = 8;

/// The columns of a reference's trajectory.
type Row = [f64; 16];

fn row(particle: ParticleState) -> Row {
    let ParticleState { position: p, velocity: v, color, scale, mass, angle, frame, spin, age, .. } = particle;
    let [r, g, b, a] = color.map(|channel| channel * 255.0);
    [p.x as f32, p.y as f32, p.z as f32, v.x, v.y, v.z, r, g, b, a, scale, mass, angle, frame, spin, age].map(f64::from)
}

/// The rows of each group in each run, after each step.
fn simulate(effect: &Effect, wanted: impl Fn(usize) -> bool) -> Vec<Vec<Vec<Vec<Row>>>> {
    let mut world = World::new(Settings { backend: crate::backend(), ..Settings::default() });
    let id = world.add_effect(effect).unwrap();
    let runs: Vec<_> = (0..RUNS).map(|_| world.spawn(id, Pose::IDENTITY).unwrap()).collect();
    let mut frames = vec![Vec::new()];
    for frame in 1..=300 {
        world.step();
        let of_group = |group| runs.iter().map(|&run| world.particles(run, group).map(row).collect()).collect();
        frames.push((0..effect.groups.len()).filter(|_| wanted(frame)).map(of_group).collect());
    }
    frames
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(|| vec![value.as_f64().unwrap()], |items| items.iter().flat_map(numbers).collect())
}

/// What a column may differ by besides. SPARK rewinds a colliding pair, which a right engine does not.
fn collision_allowance(group: &Group, column: usize) -> f64 {
    let collides = group.modifiers.iter().any(|modifier| modifier.module::<Collide>().is_some());
    if collides { [0.06, 0.02].get(column / 3).copied().unwrap_or(0.0) } else { 0.0 }
}

/// The radius of the sphere that holds a colliding crowd. SPARK never parts overlapping spheres, so only the count of
/// those can be compared.
fn container(group: &Group) -> Option<f64> {
    let obstacle = group.modifiers.iter().find_map(|modifier| modifier.module::<Obstacle>())?;
    let Shape::Sphere { radius } = obstacle.zone.shape else { return None };
    (collision_allowance(group, 0) > 0.0).then_some(radius.into())
}

fn check_statistics(
    runs: &[Vec<Row>],
    (group, expected): (&Group, &Value),
    deterministic: bool,
    mut fail: impl FnMut(String),
) {
    let mut compare = |name: &str, floor: f64, found: &dyn Fn(&[Row], usize) -> f64| {
        let (means, deviations) = (numbers(&expected[name]["mean"]), numbers(&expected[name]["sd"]));
        for (part, (&wanted, deviation)) in means.iter().zip(deviations).enumerate() {
            let found =
                mean(runs.iter().filter(|rows| name == "count" || !rows.is_empty()).map(|rows| found(rows, part)));
            let allowed = 5.0 * deviation * (1.0 / RUNS as f64 + 1.0 / 32.0).sqrt() + 0.001 * wanted.abs() + floor;
            if found.is_nan() || (found - wanted).abs() > allowed {
                fail(format!("{name}[{part}] is {found}, not {wanted} +- {allowed}"));
            }
        }
    };
    compare("count", if deterministic { 0.0 } else { 1.0 }, &|rows, _| rows.len() as f64);
    if let Some(radius) = container(group) {
        let farthest = runs.iter().flatten().map(|row| row[0].hypot(row[1]).hypot(row[2])).fold(0.0, f64::max);
        return if farthest > radius {
            fail(format!("a particle is {farthest} from the centre"))
        } else {
            Default::default()
        };
    }
    if expected["runs_nonempty"] != 32 {
        return;
    }
    let average = |rows: &[Row], column: usize| mean(rows.iter().map(|row| row[column]));
    for (name, first) in [("position", 0), ("velocity", 3)] {
        let floor = collision_allowance(group, first).max(0.002);
        compare(&format!("{name}_mean"), floor, &|rows, axis| average(rows, first + axis));
        compare(&format!("{name}_std"), floor, &|rows, axis| {
            let centre = average(rows, first + axis);
            mean(rows.iter().map(|row| (row[first + axis] - centre).powi(2))).sqrt()
        });
    }
    compare("color_mean", 2.0, &|rows, channel| average(rows, 6 + channel));
    for (name, column) in ["scale", "mass", "angle", "texture_index", "rotation_speed", "age"].into_iter().zip(10..) {
        compare(&format!("{name}_mean"), 0.002, &|rows, _| average(rows, column));
    }
}

fn check_trajectory(
    mut rows: Vec<Row>,
    (group, expected): (&Group, &Value),
    skipped: Option<usize>,
    mut fail: impl FnMut(String),
) {
    for wanted in expected.as_array().unwrap().iter().map(numbers) {
        let close = |row: &Row| {
            let allowed =
                |column: usize| if (6..10).contains(&column) { 2.0 } else { 0.002 + 0.001 * wanted[column].abs() };
            (0..16).all(|column| {
                skipped == Some(column)
                    || (row[column] - wanted[column]).abs() <= allowed(column).max(collision_allowance(group, column))
            })
        };
        match rows.iter().position(close) {
            Some(index) => drop(rows.swap_remove(index)),
            None => return fail(format!("no particle is at {wanted:?}; there are {rows:?}")),
        }
    }
    if !rows.is_empty() {
        fail(format!("{} particles too many", rows.len()));
    }
}

fn check(file: &Path, reference: &Path) -> Vec<String> {
    let import =
        glimt_spark::import(&fs::read(file).unwrap()).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    let reference: Value = serde_json::from_slice(&fs::read(reference).unwrap()).unwrap();
    let frames = simulate(&import.effect, |frame| frame <= 3 || frame % 10 == 0);
    let mut failures = Vec::new();
    failures.extend(import.warnings.iter().map(|warning| format!("{}: {warning}", file.display())));

    let frame_of = |entry: &Value| entry["frame"].as_u64().unwrap() as usize;
    let groups = || import.effect.groups.iter().enumerate();
    for entry in reference.get("corrected_frames").unwrap_or(&reference["frames"]).as_array().unwrap() {
        for (group, settings) in groups() {
            let fail =
                |what| failures.push(format!("{} frame {} group {group}: {what}", file.display(), entry["frame"]));
            check_statistics(
                &frames[frame_of(entry)][group],
                (settings, &entry["groups"][group]),
                reference["deterministic"] == true,
                fail,
            );
        }
    }
    for entry in reference["trajectory"].as_array().into_iter().flatten() {
        // At birth SPARK's graph of speed reads the slot's previous occupant.
        let skipped = (reference["effect"] == "exact_graphs" && frame_of(entry) == 1).then_some(13);
        for (group, settings) in groups() {
            let fail =
                |what| failures.push(format!("{} frame {} group {group}: {what}", file.display(), entry["frame"]));
            check_trajectory(
                frames[frame_of(entry)][group][0].clone(),
                (settings, &entry["particles"][group]),
                skipped,
                fail,
            );
        }
    }
    failures
}

/// Checks each effect in `folder` that has one of some `endings` against the reference of its name, there or in the folder above.
pub fn check_all(folder: &Path, endings: &[&str], expected_files: usize) {
    let is_effect = |path: &PathBuf| endings.iter().any(|ending| path.to_string_lossy().ends_with(ending));
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(is_effect).collect();
    assert_eq!(files.len(), expected_files);
    let reference = |file: &Path| {
        let beside = file.with_extension("json");
        if beside.exists() { beside } else { folder.with_file_name(beside.file_name().unwrap()) }
    };
    let failures: Vec<_> = files.iter().flat_map(|file| check(file, &reference(file))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

pub fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../glimt-spark/tests/corpus")
}

/// Other people's effects cannot be shipped, so `./dev test` runs this where `GLIMT_SPARK_WILD` names them.
#[test]
#[ignore = "needs GLIMT_SPARK_WILD, a folder of published SPARK effects"]
fn published_effects() {
    let wild = PathBuf::from(std::env::var_os("GLIMT_SPARK_WILD").expect("GLIMT_SPARK_WILD is set"));
    for (folder, files) in [("uspark", 4), ("fonline", 2), ("spark-demo", 2)] {
        check_all(&wild.join(folder), &[".xml", ".spk", ".spark"], files);
    }
}
