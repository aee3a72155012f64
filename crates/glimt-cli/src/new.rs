//! `glimt new`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;
use glimt::examples;
use glimt::scene::Format;

use crate::output::{Pending, folder_of};

/// The name that the examples' `$schema` gives.
const SCHEMA_FILE: &str = "glimt.schema.json";

#[derive(Args)]
pub struct Options {
    /// The file to write. It must not exist yet
    out: PathBuf,
    /// The example to start from
    #[arg(long, value_name = "EXAMPLE", default_value = examples::ALL[0].0)]
    #[arg(value_parser = PossibleValuesParser::new(examples::ALL.iter().map(|example| example.0)))]
    from: String,
}

pub fn schema() -> String {
    format!("{:#}\n", Format::default().json_schema())
}

pub fn run(Options { out, from }: &Options) -> Result<()> {
    ensure!(!out.exists(), "{} already exists; choose another name, or delete it first", out.display());
    let (_, text) = examples::ALL.iter().find(|example| example.0 == from).expect("the parser allows only examples");
    let effect = Pending::with(out, |file| Ok(file.write_all(text.as_bytes())?))?;
    for (name, content) in examples::FILES.iter().filter(|(name, _)| text.contains(&format!("{name:?}"))) {
        let path = folder_of(out).join(name);
        let is_same = || std::fs::read(&path).is_ok_and(|found| found == *content);
        ensure!(
            !path.exists() || is_same(),
            "the example needs {}, and another file of that name is in the way",
            path.display()
        );
        Pending::with(&path, |file| Ok(file.write_all(content)?))?.finish()?;
    }
    Pending::with(&folder_of(out).join(SCHEMA_FILE), |file| Ok(file.write_all(schema().as_bytes())?))?.finish()?;
    effect.finish()?;
    Ok(writeln!(std::io::stdout(), "Wrote {0} and {SCHEMA_FILE}. See it with: glimt play {0}", out.display())?)
}
