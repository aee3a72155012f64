//! `glimt new`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;
use glimt::examples::{self, SCHEMA_FILE};

#[derive(Args)]
pub struct Options {
    /// The file to write. It must not exist yet
    out: PathBuf,
    /// The example to start from
    #[arg(long, value_name = "EXAMPLE", default_value = examples::ALL[0].0)]
    #[arg(value_parser = PossibleValuesParser::new(examples::ALL.iter().map(|example| example.0)))]
    from: String,
}

pub fn run(Options { out, from }: &Options) -> Result<()> {
    let (_, text) = examples::ALL.iter().find(|example| example.0 == from).expect("the parser allows only examples");
    examples::write(text, out)?;
    Ok(writeln!(std::io::stdout(), "Wrote {0} and {SCHEMA_FILE}. See it with: glimt play {0}", out.display())?)
}
