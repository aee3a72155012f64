//! `glimt diff`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use crate::table;

/// A longer value is cut short in the table.
const WIDEST_VALUE: usize = 60;

#[derive(Args)]
pub struct Options {
    /// The earlier effect or scene
    a: PathBuf,
    /// The later one
    b: PathBuf,
    /// Print JSON, with values in full, instead of a table
    #[arg(long)]
    json: bool,
}

pub fn cell(value: Option<Value>) -> String {
    match value.map(|value| value.to_string()).unwrap_or_default() {
        text if text.chars().count() > WIDEST_VALUE => format!("{text:.*}...", WIDEST_VALUE - 3),
        text => text,
    }
}

pub fn run(options: &Options) -> Result<()> {
    let (changes, out) = (glimt::open(&options.a)?.differences(&glimt::open(&options.b)?)?, &mut std::io::stdout());
    Ok(match () {
        () if options.json => writeln!(out, "{:#}", json!({ "changes": changes })),
        () if changes.is_empty() => writeln!(out, "They mean the same."),
        () => {
            let rows = changes
                .into_iter()
                .map(|change| [change.kind.into(), change.path, cell(change.before), cell(change.after)]);
            table::print(out, ["<change", "<path", "<before", "<after"], rows)
        }
    }?)
}
