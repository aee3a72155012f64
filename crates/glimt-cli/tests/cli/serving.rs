//! `glimt serve` and `glimt log`, and the windows that join them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use glimt::doc::Id;
use glimt::live::protocol::Notice;
use glimt::live::{Connection, Event};
use serde_json::{Value, json};

use crate::support::*;

/// It is killed when this is dropped.
struct Served(Child, String);

impl Drop for Served {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

fn serve(folder: &Folder, file: &str) -> Served {
    let mut server =
        folder.command(&format!("serve {file}")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next();
    Served(server, address.expect("the server has started").unwrap())
}

#[track_caller]
fn until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn set(client: &mut Connection, path: &str, value: Value) {
    let own = client.set(path, value);
    until(
        || matches!(client.next(Duration::ZERO), Some(Event::Notice(Notice::Ack { seq, error: None, .. })) if seq == own),
    );
}

#[test]
fn every_acknowledged_edit_survives_kills_and_torn_records() {
    let (folder, mut random, mut acknowledged) = (Folder::new(), fastrand::Rng::with_seed(5), BTreeSet::new());
    folder.write("scene.jsonc", "// Mine.\n{ \"nodes\": [{}] }");
    for round in 0..=12 {
        let server = serve(&folder, "scene.jsonc");
        let mut project =
            glimt::Project::join((&server.1, "checker"), folder.path(""), Default::default(), Default::default())
                .unwrap();
        let node = project.scene.document().find("nodes/0").unwrap();
        let kept = project.scene.document().get(node, "components").unwrap();
        assert!(acknowledged.iter().all(|key: &String| kept.get(key).is_some()), "round {round}");
        project.scene.edit("Add", |edit| edit.insert(Id::ROOT, "nodes", None, json!({}))).unwrap();
        project.sync().unwrap();

        // Some of the kills come about when the server saves, which is half a second after the last edit.
        let (mut client, start) = (Connection::open(&server.1, "ann", None).unwrap().0, Instant::now());
        let (key, life) = (
            |seq: u64| format!("r{round}s{seq}"),
            Duration::from_millis(if round % 3 == 2 { random.u64(500..600) } else { random.u64(1..90) }),
        );
        let mut server = Some(server);
        (1..=40).for_each(|seq| _ = client.set(&format!("nodes/0/components/{}", key(seq)), json!({})));
        let mut sent = 40;
        loop {
            server.take_if(|_| start.elapsed() > life);
            match client.next(Duration::from_millis(1)) {
                Some(Event::Notice(Notice::Ack { seq, error: None, .. })) => {
                    acknowledged.insert(key(seq));
                    if round % 3 != 2 {
                        sent = client.set(&format!("nodes/0/components/{}", key(sent + 1)), json!({}));
                    }
                }
                Some(Event::Lost(_)) => break,
                _ => {}
            }
        }
        let path = folder.path("scene.jsonc.history/changes.log");
        let last = fs::read_to_string(&path).unwrap().lines().last().unwrap().to_owned();
        fs::File::options()
            .append(true)
            .open(path)
            .unwrap()
            .write_all(&last.as_bytes()[..random.usize(..last.len())])
            .unwrap();
    }
    let _server = serve(&folder, "scene.jsonc");
    until(|| acknowledged.iter().all(|key| folder.text("scene.jsonc").contains(&format!("{key:?}"))));
    assert!(acknowledged.len() > 100 && folder.text("scene.jsonc").starts_with("// Mine."));
}

#[test]
fn the_log_tells_who_changed_what_and_restores_with_or_without_a_server() {
    let folder = Folder::new();
    let original = folder.text("fx.jsonc");
    assert_fails(&mut folder.command("log fx.jsonc"), 1, "no history");
    let server = serve(&folder, "fx.jsonc");
    assert_fails(&mut folder.command("serve fx.jsonc"), 1, "another program");
    let [mut ann, mut bob] = ["ann", "b\u{1b}[2Job"].map(|name| Connection::open(&server.1, name, None).unwrap().0);
    set(&mut ann, "files/0/groups/sparks/radius", json!(0.5));
    set(&mut bob, "files/0/groups/sparks/emitters/0/flow", json!(9));
    until(|| folder.text("fx.jsonc") == original.replace("0.007", "0.5").replace("1200", "9"));

    let log = folder.succeed("log fx.jsonc");
    assert!(
        log.contains("  ann  ") && log.contains("groups/sparks/radius: 0.007 -> 0.5") && !log.contains('\u{1b}'),
        "{log}"
    );
    let entry: Value = serde_json::from_str(&folder.succeed("log fx.jsonc --json --since 1")).unwrap();
    assert_eq!([&entry["revision"], &entry["changes"][0]["before"], &entry["changes"][0]["after"]], [2, 1200, 9]);

    folder.succeed("log fx.jsonc --restore 1");
    assert_eq!(folder.text("fx.jsonc"), original.replace("0.007", "0.5"));
    until(
        || matches!(ann.next(Duration::ZERO), Some(Event::Notice(Notice::Commit(commit))) if commit.set.revision == 3),
    );
    set(&mut ann, "files/0/groups/sparks/capacity", json!(5));
    drop(server);
    folder.succeed("log fx.jsonc --restore 0");
    assert_eq!(folder.text("fx.jsonc"), original);
    folder.succeed("log fx.jsonc --restore 4");
    assert!(folder.text("fx.jsonc").contains("\"capacity\": 5"));
    assert_fails(&mut folder.command("log fx.jsonc --restore 99"), 1, "the last is 6");
}

#[test]
#[cfg(target_os = "linux")]
fn the_editor_and_the_player_join_in_real_windows() {
    let folder = Folder::new();
    assert_fails(
        folder
            .command("edit")
            .env("GLIMT_HOME", folder.path("home"))
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY"),
        1,
        "no display",
    );
    let server = serve(&folder, "fx.jsonc");
    let mut watcher = Connection::open(&server.1, "watcher", None).unwrap().0;
    let script = "timeout 120 \"$0\" edit $1 --name editor & a=$!; timeout 120 \"$0\" play $1 --name player & b=$!; read _; kill $a && kill $b";
    let mut command = std::process::Command::new("xvfb-run");
    command
        .args(["-a", "sh", "-c", script, GLIMT, &server.1])
        .env_remove("WAYLAND_DISPLAY")
        .env("GLIMT_HOME", folder.path("home"));
    let mut display = command.current_dir(folder.path("")).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();

    // The editor tells of its selection in a frame, and of another once a frame has found that the first is gone.
    let mut seen = Vec::new();
    let mut hears = |watcher: &mut Connection, wanted: [(&str, usize); 2]| {
        until(|| {
            if let Some(Event::Notice(Notice::Peer(peer))) = watcher.next(Duration::ZERO) {
                seen.push(peer.name);
            }
            wanted.iter().all(|&(name, count)| seen.iter().filter(|own| *own == name).count() >= count)
        });
    };
    hears(&mut watcher, [("editor", 2), ("player", 1)]);
    watcher.set("files/0/groups", json!([]));
    hears(&mut watcher, [("editor", 3), ("player", 1)]);
    drop(display.stdin.take());
    assert!(display.wait().unwrap().success());
}
