//! `glimt serve`.

use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use glimt::live::{Server, ServerSettings};
use glimt::{Project, Settings, SingleThread};

use crate::table::printable;

/// The files are saved once nobody has edited for the first of these, or the first edit is as old as the second.
const SAVE_AFTER: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(30)];

#[derive(Args)]
#[command(after_help = "The variable GLIMT_TOKEN replaces the random token, so that the address outlasts a restart.")]
pub struct Options {
    /// The effect or scene, as .jsonc or .spk
    file: PathBuf,
    /// Where to listen, such as 0.0.0.0:7700 for other computers. Port 0 is any that is free
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:0")]
    listen: SocketAddr,
    /// Let web pages of an origin connect, such as https://example.com
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Decides every random draw, for all who join
    #[arg(long, default_value_t = 0)]
    seed: u32,
}

/// A project with its server.
pub struct Host {
    pub server: Server,
    project: Project,
    revision: u64,
    /// When the last and the first edit were made that are not in the files.
    unsaved: Option<[Instant; 2]>,
    /// What is wrong, and has been printed.
    problems: Vec<String>,
    save_failure: Option<String>,
}

impl Host {
    pub fn start(file: &std::path::Path, settings: ServerSettings) -> Result<Self> {
        let world = Settings { threads: Box::new(SingleThread), ..Settings::default() };
        let mut project = Project::open_to_share(file, world, Default::default())?;
        ensure!(
            !project.needs_name(),
            "{}: only a Glimt file can be shared; make one with `glimt convert` or `glimt edit`",
            file.display()
        );
        let (journal, name) = (project.keep_history(Project::history_of(file))?, project.scene.file_name().into());
        let server = Server::start(&mut project.scene.document_mut(), journal, ServerSettings { name, ..settings })?;
        let (revision, unsaved) = (project.scene.document().revision(), Some([Instant::now(); 2]));
        Ok(Self { server, project, revision, unsaved, problems: Vec::new(), save_failure: None })
    }

    /// Serves for a moment, and saves if it is time.
    pub fn turn(&mut self) -> Result<()> {
        self.server.serve(&mut self.project.scene.document_mut(), Duration::from_millis(20))?;
        let mut has_news = !self.project.sync()?.files.is_empty();
        if std::mem::replace(&mut self.revision, self.project.scene.document().revision()) != self.revision || has_news
        {
            self.unsaved = Some([Instant::now(), self.unsaved.map_or_else(Instant::now, |[_, first]| first)]);
        }
        if self
            .unsaved
            .take_if(|since| since.iter().zip(SAVE_AFTER).any(|(since, most)| since.elapsed() > most))
            .is_some()
        {
            // The log has the edits, so a file that cannot be written only has to wait.
            (self.save_failure, has_news) = (self.project.save().err().map(|error| error.to_string()), true);
        }
        if has_news {
            let problems = self
                .project
                .scene
                .problems()
                .iter()
                .map(ToString::to_string)
                .chain(self.save_failure.clone())
                .collect();
            let earlier = std::mem::replace(&mut self.problems, problems);
            self.problems
                .iter()
                .filter(|problem| !earlier.contains(problem))
                .for_each(|problem| eprintln!("warning: {problem}"));
        }
        Ok(())
    }
}

pub fn run(Options { file, listen, allow_origin, seed }: Options) -> Result<()> {
    static IS_STOPPED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| IS_STOPPED.store(true, Ordering::Relaxed))?;
    let token = std::env::var("GLIMT_TOKEN").ok();
    let mut host =
        Host::start(&file, ServerSettings { listen, token, origins: allow_origin, seed, ..ServerSettings::default() })?;
    writeln!(std::io::stdout(), "{}", host.server.address())?;
    eprintln!(
        "Sharing {}. Join with: glimt edit ADDRESS --folder {}\nWhoever has the address can edit it. Ctrl-C stops.",
        file.display(),
        host.project.folder().display()
    );
    if !listen.ip().is_loopback() {
        eprintln!(
            "warning: other computers can connect, by this one's own name in the address, and nothing is encrypted"
        );
    }
    let mut present = Vec::new();
    while !IS_STOPPED.load(Ordering::Relaxed) {
        host.turn()?;
        let now: Vec<_> = host.server.peers().map(|peer| (peer.client, peer.name.clone())).collect();
        for (some, others, what) in [(&present, &now, "left"), (&now, &present, "joined")] {
            some.iter()
                .filter(|peer| !others.contains(peer))
                .for_each(|(_, name)| eprintln!("{} {what}", printable(name)));
        }
        present = now;
    }
    Ok(host.project.save().map(drop)?)
}
