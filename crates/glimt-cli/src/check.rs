//! `glimt check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use glimt::agents::{self, Finding, Severity};
use glimt::{Error, Fault, Scene};
use serde_json::{Value, json};

use crate::stage;
use crate::table::printable;

#[derive(Args)]
pub struct Options {
    /// The effects and scenes
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Print JSON instead of lines
    #[arg(long)]
    json: bool,
}

/// A finding, with its place in a file.
#[derive(PartialEq)]
pub struct Row {
    pub severity: Severity,
    rule: &'static str,
    error: Error,
    fix: Option<String>,
}

impl Row {
    fn of_error(error: Error) -> Self {
        Self { severity: Severity::Error, rule: Finding::rule_of(&error), error, fix: None }
    }

    fn to_json(&self) -> Value {
        let Error { file, place, path, message, .. } = &self.error;
        let (line, column) = place.map(|place| (place.line, place.column)).unzip();
        json!({
            "rule": self.rule, "severity": self.severity, "file": file, "line": line, "column": column,
            "path": path, "message": message, "fix": self.fix,
        })
    }
}

impl std::fmt::Display for Row {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}[{}]: {}", self.severity, self.rule, self.error)?;
        self.fix.iter().try_for_each(|fix| write!(f, "\n  fix: {}", printable(fix)))
    }
}

pub fn rows(scene: &Scene, findings: &[Finding]) -> Vec<Row> {
    let mut rows = Vec::new();
    for findings in findings.chunk_by(|a, b| a.file == b.file) {
        let mut errors: Vec<_> =
            findings.iter().map(|finding| Error::new(Fault::OutOfRange, &finding.path, &finding.message)).collect();
        scene.library().locate(&findings[0].file, &mut errors);
        rows.extend(findings.iter().zip(errors).map(|(Finding { severity, rule, fix, .. }, error)| Row {
            severity: *severity,
            rule,
            error,
            fix: fix.as_ref().map(|fix| fix.label.clone()),
        }));
    }
    rows
}

fn check(file: &Path) -> Vec<Row> {
    let mut scene = match glimt::open(file) {
        Ok(scene) => scene,
        Err(error) => return vec![Row::of_error(error)],
    };
    let findings = scene.agents(agents::built_in()).run();
    let mut rows = rows(&scene, &findings.all);
    if rows.iter().all(|row| row.severity != Severity::Error) {
        rows.extend(scene.problems().into_iter().map(Row::of_error));
    }
    rows.extend(scene.library().warnings().into_iter().map(|error| Row {
        severity: Severity::Warning,
        rule: "skipped",
        error,
        fix: None,
    }));
    rows
}

pub fn run(options: &Options) -> Result<u8> {
    let mut rows = Vec::new();
    for file in stage::progress(options.files.len() as u64, "checking").wrap_iter(options.files.iter()) {
        rows.extend(check(file));
    }
    // An effect can be named itself, and by any number of scenes.
    let mut seen = std::collections::HashSet::new();
    rows.retain(|row| seen.insert(row.to_string()));
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| rows.iter().filter(|row| row.severity == severity).count());
    let out = &mut std::io::stdout().lock();
    let printed = match options.json {
        true => writeln!(out, "{:#}", json!({ "findings": rows.iter().map(Row::to_json).collect::<Value>() })),
        false => rows.iter().try_for_each(|row| writeln!(out, "{row}")).and_then(|()| {
            writeln!(out, "Files: {}. Errors: {errors}, warnings: {warnings}, notes: {notes}.", options.files.len())
        }),
    };
    // A reader that has gone must not turn a failure into a success.
    if errors > 0 || (options.strict && warnings > 0) { Ok(1) } else { Ok(printed.map(|()| 0)?) }
}
