//! `glimt edit`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use glimt::Project;
use glimt_editor::{Editor, Setup, Start};

use crate::engine::Engine;
use crate::joining::Joining;

#[derive(Args)]
#[command(after_help = "Drafts and the logs for recovery are in your data folder, or in GLIMT_HOME if that is set.")]
pub struct Options {
    /// The effect, scene, model or drawing, or the address that `glimt serve` has printed [default: a gallery of the examples]
    file: Option<PathBuf>,
    #[command(flatten)]
    joining: Joining,
    #[command(flatten)]
    engine: Engine,
}

pub fn run(Options { file, joining, mut engine }: Options) -> Result<()> {
    if !engine.set.is_empty() {
        crate::usage_error("--set would change the file; set parameters in the inspector");
    }
    engine.is_live = true;
    let gpu = engine.settings().and_then(|_| engine.gpu())?;
    let mut setup = Setup { author: joining.name(), ..Setup::default() };
    setup.settings = Arc::new(move || engine.settings().expect("the same settings have been made before"));
    std::env::var_os("GLIMT_HOME").into_iter().for_each(|home| setup.home = home.into());
    let mut editor = Editor::new(setup);
    editor.open(match file {
        Some(address) if Project::is_address(&address.to_string_lossy()) => {
            Start::Server(address.to_string_lossy().into(), joining.folder)
        }
        file => file.map_or(Start::Gallery, Start::File),
    })?;
    glimt_editor::run(editor, &gpu)
}
