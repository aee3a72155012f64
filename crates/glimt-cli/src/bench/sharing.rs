//! A server with its log on disk, and clients on real sockets of this computer.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use glimt::Scene;
use glimt::live::protocol::Notice;
use glimt::live::{Client, Connection, Event, ServerSettings};
use serde_json::{Value, json};

use super::{mean_ms, median};
use crate::engine::Engine;
use crate::serve::Host;

const CLIENTS: usize = 20;
const PATIENCE: Duration = Duration::from_secs(60);

/// The field of a node, and one of an effect, which must be compiled to be checked.
const PATHS: [(&str, &str); 2] = [("", "nodes/0/scale"), ("effect_", "files/0/groups/0/radius")];

/// All send their share at once, and it ends when each has heard every commit.
fn commits_per_second(address: &str, path: &str, count: usize) -> Result<f64> {
    let mut clients: Vec<_> =
        (0..CLIENTS).map(|_| Ok(Connection::open(address, "bench", None)?.0)).collect::<Result<_>>()?;
    let start = Instant::now();
    (0..count).for_each(|number| _ = clients[number % CLIENTS].set(path, json!(0.5 + number as f64 * 1e-7)));
    let hear_all = |client: &mut Connection| {
        for _ in 0..count {
            while !matches!(client.next(PATIENCE).context("the server is silent")?, Event::Notice(Notice::Commit(_))) {}
        }
        anyhow::Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = clients.iter_mut().map(|client| scope.spawn(|| hear_all(client))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("it does not panic"))
    })?;
    Ok(count as f64 / start.elapsed().as_secs_f64())
}

/// From before one scene's transaction until another scene runs with it, in rising order.
fn delays(address: &str, path: &str, count: usize) -> Result<Vec<f64>> {
    let [mut own, mut other] = [(); 2].map(|()| Scene::default());
    let [author, peer] = [&mut own, &mut other].map(|scene| Client::join(address, "bench", &mut scene.document_mut()));
    let (mut author, mut peer, mut delays) = (author?, peer?, Vec::new());
    for number in 0..count {
        let (start, revision) = (Instant::now(), peer.revision());
        own.edit("Tune", |edit| edit.set(glimt::doc::Id::ROOT, path, 0.1 + number as f64 * 1e-4))?;
        author.sync(&mut own.document_mut(), Duration::ZERO)?;
        while peer.revision() == revision {
            peer.sync(&mut other.document_mut(), PATIENCE)?;
            ensure!(start.elapsed() < PATIENCE, "the edit has not arrived");
        }
        delays.push(start.elapsed().as_secs_f64() * 1e3);
    }
    delays.sort_by(f64::total_cmp);
    Ok(delays)
}

fn measure(address: &str, count: usize) -> Result<Value> {
    let mut result = json!({});
    for ((prefix, path), count) in PATHS.into_iter().zip([count, count.div_ceil(10)]) {
        let delays = delays(address, path, count.clamp(1, 500))?;
        result[format!("{prefix}ms")] = delays[delays.len() / 2].into();
        result[format!("{prefix}p99_ms")] = delays[delays.len() * 99 / 100].into();
        result[format!("{prefix}commits_per_second")] = (commits_per_second(address, path, count)? as u64).into();
    }
    Ok(result)
}

pub fn serve(count: usize, _: &Engine) -> Result<Value> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("scene.jsonc");
    std::fs::write(folder.path().join("effect.jsonc"), glimt::examples::ALL[0].1)?;
    std::fs::write(&file, json!({ "nodes": [{}, { "effect": { "file": "effect.jsonc" } }] }).to_string())?;
    let mut host = Host::start(&file, ServerSettings::default())?;
    let address = host.server.address().to_owned();
    let mut result = std::thread::scope(|scope| {
        let clients = scope.spawn(|| measure(&address, count));
        while !clients.is_finished() {
            host.turn()?;
        }
        clients.join().unwrap_or_else(|_| bail!("a client has failed"))
    })?;
    // No edit can be acknowledged sooner than the disk does this.
    let mut plain = std::fs::File::create(folder.path().join("plain"))?;
    let flushes = (0..200).map(|_| mean_ms(1, || _ = plain.write_all(&[0; 300]).and_then(|()| plain.sync_data())));
    result["flush_ms"] = median(flushes.collect()).into();
    Ok(result)
}
