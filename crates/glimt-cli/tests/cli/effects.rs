use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use image::AnimationDecoder;
use serde_json::Value;

use crate::support::*;

#[test]
fn new_writes_an_effect_beside_its_schema_and_never_overwrites() {
    let folder = Folder::new();
    assert!(folder.text("fx.jsonc").contains("\"$schema\": \"./glimt.schema.json\""));
    assert_eq!(folder.text("glimt.schema.json"), folder.succeed("schema"));
    let stored = include_str!("../../../../examples/glimt.schema.json").replace('\r', "");
    assert!(stored == folder.text("glimt.schema.json"), "run `glimt schema > examples/glimt.schema.json`");
    assert_fails(&mut folder.command("new fx.jsonc --from fire"), 1, "already exists");
    assert_fails(&mut folder.command("new other.jsonc --from fyre"), 2, "fire");
}

#[test]
fn the_reference_is_that_of_the_schema() {
    let stored = include_str!("../../../../docs/reference.md").replace('\r', "");
    assert!(stored == Folder::new().succeed("schema --markdown"), "run `glimt schema --markdown > docs/reference.md`");
}

#[test]
fn convert_keeps_the_particles_and_writes_nothing_that_spark_cannot_load() {
    let folder = Folder::new();
    folder.succeed("new a.jsonc --from portal");
    folder.succeed("convert a.jsonc b.spk");
    folder.succeed("convert b.spk c.jsonc");
    let dumps = ["a.jsonc", "b.spk", "c.jsonc"].map(|file| {
        folder.succeed(&format!("simulate {file} --steps 5 --dump out.csv"));
        folder.text("out.csv")
    });
    assert!(dumps[0].len() > 10_000 && dumps[0] == dumps[1] && dumps[0] == dumps[2]);

    assert_fails(&mut folder.command("convert a.jsonc d.xml --to spark"), 1, "curl_noise");
    assert_fails(&mut folder.command("convert a.jsonc d.xml"), 2, "--to spark");
    assert!(!folder.path("d.xml").exists());
    folder.succeed("new e.jsonc --from fire");
    folder.succeed("convert e.jsonc f.spk --to spark");
    assert!(folder.succeed("simulate f.spk").contains("embers"));
}

#[test]
fn the_commands_run_on_a_gpu() {
    let folder = Folder::new();
    folder.succeed("new forge.jsonc --from forge");
    let counts = |backend| {
        let report: Value = serde_json::from_str(
            &folder.succeed(&format!("simulate forge.jsonc --steps 60 --json --backend {backend}")),
        )
        .unwrap();
        report["groups"].clone()
    };
    assert_eq!(counts("cpu"), counts("gpu"));
    let [here, there] = ["cpu", "gpu"].map(|backend| {
        folder.succeed(&format!("render forge.jsonc -o out.png --time 1 --size 160x90 --backend {backend}"));
        image::open(folder.path("out.png")).unwrap().into_rgb8()
    });
    assert!(here.iter().zip(there.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count() < 100);

    // It fails if the pile or the galaxy is beyond its limits.
    let results: Vec<Value> = serde_json::from_str(&folder.succeed("bench --backend gpu --count 2500 --json")).unwrap();
    assert!(
        results[..4].iter().all(|result| result["passes_ms"].as_f64() > Some(0.0) && result["copy_ms"].is_number())
    );
    assert!(results[2]["quality"]["mean_overlap"].is_number() && results[3]["quality"]["p99_error"].is_number());
}

#[test]
fn set_gives_a_parameter_its_value() {
    let folder = Folder::new();
    folder.succeed("new snow.jsonc --from snow");
    let born = |options: &str| {
        let report: Value =
            serde_json::from_str(&folder.succeed(&format!("simulate snow.jsonc --steps 60 {options}"))).unwrap();
        report["groups"][0]["born"].as_f64().unwrap()
    };
    assert_eq!((born("--json"), born("--json --set heaviness=0.5 --set wind=1,0,0")), (14_300.0, 7150.0));
    assert_fails(&mut folder.command("simulate snow.jsonc --set heavyness=2"), 1, "did you mean \"heaviness\"");
    assert_fails(&mut folder.command("simulate snow.jsonc --set wind=2"), 1, "expected a vector");
}

#[test]
fn the_dump_is_ordered_exact_and_the_same_on_any_threads() {
    let folder = Folder::new();
    folder.succeed("new rain.jsonc --from rain");
    let report: Value =
        serde_json::from_str(&folder.succeed("simulate rain.jsonc --dump a.csv --at 60,30 --dt 0.02 --seed 3 --json"))
            .unwrap();
    let mut other =
        folder.command("simulate rain.jsonc --dump b.csv --at 30,60 --dt 1/50 --seed 3 --threads 1 --backend cpu");
    assert!(other.env("GLIMT_SIMD", "baseline").output().unwrap().status.success());
    let dump = folder.text("a.csv");
    assert!(dump == folder.text("b.csv"));

    assert_eq!(dump.lines().next(), Some("step,group,id,x,y,z,vx,vy,vz,r,g,b,a,scale,mass,angle,frame,spin,age"));
    let rows: Vec<Vec<f64>> =
        dump.lines().skip(1).map(|line| line.split(',').map(|number| number.parse().unwrap()).collect()).collect();
    assert!(rows.windows(2).all(|pair| pair[0][..3] < pair[1][..3]) && rows[0][0] == 30.0);

    let mut effect = glimt::load(folder.path("rain.jsonc")).unwrap().effect;
    effect.steps_per_second = 50.0;
    let mut world = glimt::World::new(glimt::Settings { seed: 3, ..Default::default() });
    let id = world.add_effect(&effect).unwrap();
    let instance = world.spawn(id, glimt::Pose::IDENTITY).unwrap();
    (0..60).for_each(|_| world.step());
    assert_eq!(report["groups"][1]["alive"], world.particles(instance, 1).count());
    for particle in world.particles(instance, 1) {
        let row = rows.iter().find(|row| row[..3] == [60.0, 1.0, particle.id as f64]).unwrap();
        assert_eq!(
            [row[4] as f32, row[6] as f32, row[18] as f32],
            [particle.position.y as f32, particle.velocity.x, particle.age]
        );
    }
}

#[test]
fn files_are_told_apart_by_content_however_they_were_saved() {
    let folder = Folder::new();
    let spark = include_str!("../../src/bench/effects/firework.xml");
    for text in [spark, &folder.text("fx.jsonc")] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let dumps = [text.as_bytes(), windows.as_bytes(), &utf16].map(|bytes| {
            fs::write(folder.path("é.DAT"), bytes).unwrap();
            folder.succeed("simulate é.DAT --steps 60 --dump out.csv");
            folder.text("out.csv")
        });
        assert!(dumps[0].lines().count() > 100 && dumps.iter().all(|dump| *dump == dumps[0]));
    }
}

#[test]
fn bad_input_and_bad_usage_have_their_statuses_and_leave_outputs_alone() {
    let folder = Folder::new();
    fs::write(folder.path("bad.jsonc"), "{\n  \"grups\": []\n}").unwrap();
    fs::write(folder.path("out.csv"), "earlier").unwrap();
    let message = "bad.jsonc:2:3: grups: unknown field \"grups\"; did you mean \"groups\"?";
    assert_fails(&mut folder.command("simulate bad.jsonc --dump out.csv"), 1, message);
    assert_fails(&mut folder.command("render absent.jsonc -o out.png"), 1, "absent.jsonc");
    assert_fails(&mut folder.command("simulate fx.jsonc --dump nowhere/out.csv"), 1, "cannot write nowhere/out.csv");
    assert_fails(folder.command("simulate fx.jsonc").env("GLIMT_SIMD", "mmx"), 1, "GLIMT_SIMD");
    assert_fails(folder.command("render fx.jsonc -o out.mp4 --size 16x16").env("PATH", ""), 1, "needs ffmpeg");
    for usage in [
        "simulate fx.jsonc --dt 0",
        "simulate fx.jsonc --steps 5 --dump out.csv --at 6",
        "simulate fx.jsonc --dump fx.jsonc",
        "render fx.jsonc -o out.bmp",
        "render fx.jsonc -o out.png --duration 1",
        "render fx.jsonc -o out.png --size 0x9",
    ] {
        assert_fails(&mut folder.command(usage), 2, "error");
    }
    assert_eq!(folder.names(), ["bad.jsonc", "fx.jsonc", "glimt.schema.json", "out.csv"]);
    assert_eq!(folder.text("out.csv"), "earlier");
}

#[test]
#[cfg(unix)]
fn an_output_is_written_through_a_link() {
    let folder = Folder::new();
    fs::write(folder.path("real.csv"), "").unwrap();
    std::os::unix::fs::symlink("real.csv", folder.path("link.csv")).unwrap();
    folder.succeed("simulate fx.jsonc --steps 1 --dump link.csv");
    assert!(folder.path("link.csv").is_symlink() && folder.text("real.csv").starts_with("step,"));
}

fn video_frames(path: &Path) -> usize {
    let output = Command::new("ffmpeg")
        .arg("-i")
        .arg(path)
        .args("-v error -f rawvideo -pix_fmt gray -".split(' '))
        .output()
        .unwrap();
    assert!(output.stdout.iter().any(|&level| level > 100));
    output.stdout.len() / (66 * 48)
}

#[test]
fn render_writes_every_format() {
    let folder = Folder::new();
    folder.succeed("render fx.jsonc -o still.PNG --time 0.3 --size 65x48");
    for out in ["f%02d.png", "a.gif", "a.mp4", "a.webm"] {
        folder.succeed(&format!("render fx.jsonc -o {out} --duration 0.5 --fps 10 --size 65x48"));
    }
    let [still, third, fourth] =
        ["still.PNG", "f03.png", "f04.png"].map(|name| image::open(folder.path(name)).unwrap().into_rgb8());
    assert!(still.dimensions() == (65, 48) && still == third && third != fourth && !folder.path("f05.png").exists());

    let gif =
        image::codecs::gif::GifDecoder::new(BufReader::new(fs::File::open(folder.path("a.gif")).unwrap())).unwrap();
    let delays: Vec<_> = gif.into_frames().map(|frame| frame.unwrap().delay().numer_denom_ms()).collect();
    assert_eq!(delays, [(100, 1); 5]);
    assert_eq!(["a.mp4", "a.webm"].map(|name| video_frames(&folder.path(name))), [5, 5]);
}

#[test]
fn a_dump_can_start_a_group_and_is_not_overwritten_by_it() {
    let folder = Folder::new();
    fs::write(
        folder.path("a.jsonc"),
        r#"{ "groups": [{ "mass": [1, 2], "emitters": [{ "type": "random", "flow": 600 }] }] }"#,
    )
    .unwrap();
    fs::write(folder.path("b.jsonc"), r#"{ "groups": [{ "particles": "half.csv" }] }"#).unwrap();
    folder.succeed("simulate a.jsonc --steps 20 --dump half.csv");
    folder.succeed("simulate a.jsonc --steps 30 --dump whole.csv");
    folder.succeed("simulate b.jsonc --steps 10 --dump resumed.csv");
    let rows = |name| {
        folder.text(name).lines().take(201).map(|row| row.split_once(',').unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(rows("resumed.csv"), rows("whole.csv"));
    assert_fails(&mut folder.command("simulate b.jsonc --dump half.csv"), 2, "would overwrite");
}

#[test]
fn models_and_cells_are_drawn() {
    let folder = Folder::new();
    let pixels = |arguments: &str, test: fn([u8; 3]) -> bool| {
        folder.succeed(&format!("render {arguments} -o out.png --size 160x90 --time 0.1"));
        image::open(folder.path("out.png")).unwrap().into_rgb8().pixels().filter(|pixel| test(pixel.0)).count()
    };
    folder.succeed("new model.jsonc --from foundry");
    assert!(pixels("knot.obj", |[red, ..]| red > 60) > 1000);
    fs::write(folder.path("birds.jsonc"), r##"{ "groups": [{ "color": "#f00", "emitters": [{ "type": "random", "flow": 99 }], "modifiers": [{ "type": "flock" }] }] }"##).unwrap();
    let is_green: fn([u8; 3]) -> bool = |[red, green, _]| green > 100 && green > red;
    assert!(pixels("birds.jsonc", is_green) == 0 && pixels("birds.jsonc --view cells", is_green) > 300);
}

#[test]
fn every_workload_runs_at_about_its_count() {
    let folder = Folder::new();
    let results: Vec<Value> = serde_json::from_str(&folder.succeed("bench --count 4000 --json")).unwrap();
    assert_eq!(results.len(), 23);
    assert!(results[13..].iter().all(|result| result["ms"].as_f64() > Some(0.0)));
    for result in &results[..13] {
        let [particles, ms, bytes] = ["particles", "ms", "bytes_per_particle"].map(|key| result[key].as_f64().unwrap());
        assert!((3600.0..4400.0).contains(&particles) && ms > 0.0 && bytes <= 64.0, "{result}");
    }
    let of =
        |name: &str, key: &str| results.iter().find(|result| result["name"] == name).unwrap()[key].as_f64().unwrap();
    assert!(of("lines", "bytes_per_segment") < 20.01 && of("map", "bytes_uploaded_later") == 0.0);
    assert!(of("fountain", "floor_ms") > 0.0 && (of("neighbours", "mean_neighbours") - 30.0).abs() < 1.0);
    assert!(of("gas", "escaped") + of("pile", "escaped") + of("rain", "passed_through") == 0.0);
    assert!(of("gas", "energy_change").abs() <= 0.02 && of("pile", "rms_speed") <= 0.4);
    assert!(of("pile", "mean_overlap") <= 0.01 && of("pile", "worst_overlap") <= 0.1);
    assert!(of("galaxy", "median_error") <= 0.0015 && of("galaxy", "p99_error") <= 0.01);
    folder.succeed("bench galaxy --count 50 --dump out.csv");
    assert!(folder.text("out.csv").lines().all(|line| line.split(',').count() == 22));
    let result: Value =
        serde_json::from_str(&folder.succeed("bench fountain --count 500 --dump out.csv --json")).unwrap();
    assert_eq!(result["particles"], folder.text("out.csv").lines().count() - 1);
}

#[test]
#[cfg(target_os = "linux")]
fn play_reloads_on_save_and_outlives_a_broken_file() {
    let folder = Folder::new();
    assert_fails(folder.command("play fx.jsonc").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), 1, "no display");

    // The shell says which process is the player, so that it can be ended and the display cleaned up.
    let mut command = Command::new("xvfb-run");
    command
        .args(["-a", "sh", "-c", "echo $$; exec timeout 120 \"$0\" play fx.jsonc 2>&1", GLIMT])
        .env_remove("WAYLAND_DISPLAY");
    let mut display = command.current_dir(folder.0.path()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(display.stdout.take().unwrap()).lines().map(Result::unwrap);
    let (player, good) = (lines.next().unwrap(), folder.text("fx.jsonc"));
    let mut says = |words: &str| lines.any(|line| line.contains(words));
    let mut heard = vec![says("Playing")];
    for (text, words) in [("{ broken", "error: fx.jsonc:1:"), (&good, "Reloaded")] {
        fs::write(folder.path("fx.jsonc"), text).unwrap();
        heard.push(says(words));
    }
    Command::new("sh").args(["-c", "kill $0", &player]).status().unwrap();
    display.wait().unwrap();
    assert_eq!(heard, [true; 3]);
}
