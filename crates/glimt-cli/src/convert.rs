//! `glimt convert`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use glimt::{Encoding, Pending, folder_of};

use crate::output::protect_input;
use crate::usage_error;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Reader {
    /// Glimt, as .jsonc or .spk
    Glimt,
    /// SPARK 2 and its forks, as .xml or .spk
    Spark,
}

#[derive(Args)]
pub struct Options {
    /// A Glimt effect or scene, or a SPARK file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write
    out: PathBuf,
    /// What is to load it
    #[arg(long, default_value = "glimt")]
    to: Reader,
}

pub fn run(Options { input, out, to }: &Options) -> Result<()> {
    let encoding = match (to, &*out.extension().unwrap_or_default().to_string_lossy().to_lowercase()) {
        (Reader::Glimt, "jsonc" | "json") => Encoding::Jsonc,
        (Reader::Glimt, "spk") => Encoding::Spk,
        (Reader::Spark, "xml" | "spark") => Encoding::SparkXml,
        (Reader::Spark, "spk") => Encoding::SparkSpk,
        (Reader::Glimt, _) => usage_error("OUT must end in .jsonc or .spk; for SPARK's .xml add --to spark"),
        (Reader::Spark, _) => usage_error("with --to spark, OUT must end in .xml or .spk"),
    };
    protect_input(input, out);
    let encoded = match glimt::convert(input, encoding) {
        Ok(encoded) => encoded,
        Err(errors) => {
            errors.iter().for_each(|error| eprintln!("error: {error}"));
            bail!("{} was not written", out.display());
        }
    };
    encoded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Pending::of(out, &encoded.bytes)?.finish()?;
    if folder_of(input).canonicalize()? != folder_of(out).canonicalize()? && *to == Reader::Glimt {
        // The files that it names keep their names, and may not be there.
        for problem in glimt::open(out)?.problems() {
            eprintln!("warning: {problem}");
        }
    }
    Ok(writeln!(std::io::stdout(), "Wrote {}", out.display())?)
}
