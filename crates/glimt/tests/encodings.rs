//! Effects on their way between JSONC, SPK and SPARK's formats, whole and damaged.

use std::fs;
use std::path::{Path, PathBuf};

use glimt::effect::Effect;
use glimt::{Encoding, Fault, ParticleState, Pose, Registry, World, encode, parse};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../glimt-spark/tests/corpus")
}

fn files_in(folder: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|end| endings.iter().any(|ending| end == *ending))).collect()
}

/// Those of every group after one second, and after two.
fn particles(effect: &Effect) -> Vec<Vec<ParticleState>> {
    let mut world = World::default();
    let id = world.add_effect(effect).unwrap();
    let instance = world.spawn(id, Pose::IDENTITY).unwrap();
    let mut all = Vec::new();
    for _ in 0..2 {
        (0..60).for_each(|_| world.step());
        for group in 0..effect.groups.len() {
            all.push(Vec::new());
            world.particles_by_id(instance, group, all.last_mut().unwrap());
        }
    }
    all
}

fn assert_close(found: &[Vec<ParticleState>], wanted: &[Vec<ParticleState>], name: &str) {
    assert_eq!(
        found.iter().map(Vec::len).collect::<Vec<_>>(),
        wanted.iter().map(Vec::len).collect::<Vec<_>>(),
        "{name}"
    );
    for (found, wanted) in found.iter().flatten().zip(wanted.iter().flatten()) {
        let is_close =
            found.position.distance(wanted.position) < 1e-3 && found.velocity.distance(wanted.velocity) < 1e-3;
        let rest = ParticleState { position: wanted.position, velocity: wanted.velocity, ..*found };
        assert!(is_close && rest == *wanted, "{name}: {found:?} is not {wanted:?}");
    }
}

fn check_round_trips(file: &Path) {
    let registry = Registry::default();
    let effect = glimt::load(file).unwrap().effect;
    let wanted = particles(&effect);
    for encoding in [Encoding::Jsonc, Encoding::Spk, Encoding::SparkXml, Encoding::SparkSpk] {
        let name = format!("{} as {encoding:?}", file.display());
        let is_own = matches!(encoding, Encoding::Jsonc | Encoding::Spk);
        let encoded = glimt::convert(file, encoding);
        if !is_own && !effect.controllers.is_empty() {
            assert!(encoded.unwrap_err().iter().any(|error| error.message.contains("controllers")), "{name}");
            continue;
        }
        let encoded = encoded.unwrap_or_else(|errors| panic!("{name}: {errors:?}"));
        let again = parse(&encoded.bytes, &registry).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(again.warnings, [], "{name}");
        let found = particles(&again.effect);
        if is_own {
            assert_eq!(again.effect.to_value(), effect.to_value(), "{name}");
            assert!(found == wanted, "{name}");
        } else {
            // Transforms are multiplied out for SPARK, which rounds.
            assert_close(&found, &wanted, &name);
        }
    }
}

#[test]
fn the_corpus_gives_the_same_particles_through_every_format() {
    let folders = ["", "v0-early", "v0-fork", "v1"].map(|folder| corpus().join(folder));
    let files: Vec<_> = folders.iter().flat_map(|folder| files_in(folder, &["xml", "spk"])).collect();
    assert_eq!(files.len(), 142);
    files.iter().for_each(|file| check_round_trips(file));
}

#[test]
#[ignore = "needs GLIMT_SPARK_WILD, a folder of published SPARK effects"]
fn published_effects_give_the_same_particles_through_every_format() {
    let wild = PathBuf::from(std::env::var_os("GLIMT_SPARK_WILD").expect("GLIMT_SPARK_WILD is set"));
    let in_folder = |folder| files_in(&wild.join(folder), &["xml", "spk", "spark"]);
    let files = ["uspark", "fonline", "spark-demo"].map(in_folder).concat();
    assert_eq!(files.len(), 8);
    files.iter().for_each(|file| check_round_trips(file));
}

fn examples() -> Vec<PathBuf> {
    files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"), &["jsonc"])
}

#[test]
fn effects_and_scenes_lose_no_value_in_spk() {
    for file in examples() {
        let text = glimt::convert(&file, Encoding::Jsonc).unwrap().bytes;
        let binary = glimt::convert(&file, Encoding::Spk).unwrap_or_else(|errors| panic!("{errors:?}")).bytes;
        let value = |text: &[u8]| glimt_doc::Jsonc::parse(str::from_utf8(text).unwrap()).unwrap().value().unwrap();
        let stored = glimt_doc::spk::read_document(&binary).unwrap().value;
        assert_eq!(stored, value(&text), "{}", file.display());
    }
}

fn effect(document: &Value) -> Effect {
    Effect::from_jsonc(&document.to_string(), &Registry::default()).unwrap()
}

fn everything() -> Effect {
    effect(&json!({
        "name": "nul \u{0} and ü", "parameters": { "lift": 0.1 },
        "controllers": [{ "type": "oscillator", "name": "sway", "period": 1.234_567_890_123 }],
        "groups": [{
            "name": "sparks", "lifetime": [1, 2.5], "color": "#10203040", "scale": { "keys": [{ "at": 0, "value": 1 }, { "at": 1, "value": 0.2 }] },
            "emitters": [{ "type": "random", "flow": "50 + 10 * sway", "zone": { "type": "cone" } }],
            "modifiers": [{ "type": "gravity", "acceleration": [0, "lift", 0] }, { "type": "curl_noise" }],
        }],
    }))
}

#[test]
fn what_spark_lacks_is_listed_and_what_differs_is_a_warning() {
    let registry = Registry::default();
    let refusals = encode(&everything(), &registry, Encoding::SparkSpk).unwrap_err();
    for name in ["controllers", "expressions", "cone", "curl_noise"] {
        assert!(refusals.iter().any(|error| error.message.contains(name)), "{name} in {refusals:?}");
    }
    let plain = effect(&json!({ "prewarm": 1, "groups": [{ "emitters": [{ "type": "random", "flow": 5 }] }] }));
    let warnings = encode(&plain, &registry, Encoding::SparkXml).unwrap().warnings;
    for path in ["integrator", "births", "prewarm"] {
        assert!(warnings.iter().any(|warning| warning.path == path), "{path} in {warnings:?}");
    }
}

fn own_spk() -> Vec<u8> {
    encode(&everything(), &Registry::default(), Encoding::Spk).unwrap().bytes
}

fn samples() -> Vec<Vec<u8>> {
    let names = ["firework.spk", "v0-early/exact_graphs.spk", "v1/controllers_orbit.spk"];
    names.iter().map(|name| fs::read(corpus().join(name)).unwrap()).chain([own_spk()]).collect()
}

/// Whatever opens must also compile.
fn opens(bytes: &[u8], registry: &Registry) -> bool {
    parse(bytes, registry).is_ok_and(|loaded| loaded.effect.check(registry).map(|_| true).unwrap())
}

#[test]
fn every_truncation_of_a_binary_is_an_error() {
    let registry = Registry::default();
    for sample in samples() {
        assert!(opens(&sample, &registry));
        assert_eq!((0..sample.len()).find(|&len| opens(&sample[..len], &registry)), None);
    }
}

#[test]
fn every_corrupted_byte_gives_an_error_or_a_sound_effect() {
    let registry = Registry::default();
    for sample in samples() {
        let opened = (0..sample.len()).flat_map(|at| [(at, 0x01), (at, 0xff)]).filter(|&(at, flipped)| {
            let mut bytes = sample.clone();
            bytes[at] ^= flipped;
            opens(&bytes, &registry)
        });
        // Only Glimt's files have a checksum.
        assert_eq!(opened.count() == 0, glimt_doc::spk::is_document(&sample));
    }
}

#[test]
fn mutated_binaries_give_an_error_or_a_sound_effect() {
    let (registry, mut random) = (Registry::default(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let rounds = std::env::var("GLIMT_MUTATIONS").map_or(3000, |rounds| rounds.parse().unwrap());
    for sample in samples() {
        let mut refused = 0;
        for _ in 0..rounds {
            let mut bytes = sample.clone();
            for _ in 0..=below(3) {
                let (at, from) = (below(bytes.len() - 16), below(bytes.len() - 16));
                let words = [0, 1, below(32) as u32, u32::MAX, i32::MAX as u32, f32::NAN.to_bits(), 1e30_f32.to_bits()];
                match below(3) {
                    0 => bytes[at] = below(256) as u8,
                    1 => bytes[at..at + 4].copy_from_slice(&words[below(words.len())].to_le_bytes()),
                    _ => bytes.copy_within(from..from + below(16), at),
                }
            }
            if glimt_doc::spk::is_document(&bytes) {
                // Get past the checksum, and take away the stamp that vouches for the content.
                bytes[27] = b'?';
                let (checked, sum) = bytes.split_last_chunk_mut().unwrap();
                *sum = crc32fast::hash(checked).to_le_bytes();
            }
            refused += usize::from(!opens(&bytes, &registry));
        }
        assert!((1..rounds).contains(&refused), "{refused}");
    }
}

#[test]
fn a_signature_without_a_table_names_its_class() {
    let mut bytes = own_spk();
    let name = bytes.windows(9).rposition(|window| window == b".gravity\0").unwrap();
    bytes[name + 13] ^= 1;
    let error = parse(&bytes, &Registry::default()).unwrap_err();
    assert!(error.fault == Fault::Unsupported && error.message.contains("gravity"), "{error}");
}
