//! The `glimt` command, for its own program and for the Python package.

mod bench;
mod check;
mod convert;
mod diff;
mod dump;
mod edit;
mod engine;
mod joining;
mod log;
mod new;
mod output;
mod play;
mod reference;
mod render;
mod report;
mod serve;
mod setting;
mod simulate;
mod stage;
mod table;

use std::io::{ErrorKind, Write};

use clap::{CommandFactory, Parser, Subcommand};

/// A real-time particle and scene engine. FILE is a Glimt effect or scene, a SPARK file, a model or a drawing.
#[derive(Parser)]
#[command(name = "glimt", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a commented effect to start from, and its schema beside it
    New(new::Options),
    /// Step an effect without drawing, and print its counts
    Simulate(simulate::Options),
    /// Draw a file to a picture or an animation
    Render(render::Options),
    /// Play a file in a window, and reload it whenever it is saved
    Play(play::Options),
    /// Open the editor
    Edit(edit::Options),
    /// Share a file with editors, players and programs, and log every change
    Serve(serve::Options),
    /// Show who has changed what in a file that has been shared, or go back to a revision
    Log(log::Options),
    /// Write an effect or a scene as .jsonc or .spk, or an effect for SPARK
    Convert(convert::Options),
    /// Find what is wrong with effects and scenes, or why they show nothing
    Check(check::Options),
    /// Run an effect or a scene, and print what it has and what it costs
    Report(report::Options),
    /// Compare two effects or two scenes by what they mean
    Diff(diff::Options),
    /// Time the engine
    Bench(bench::Options),
    /// Print the JSON Schema of effect and scene files
    Schema {
        /// Print it as a reference for people
        #[arg(long)]
        markdown: bool,
    },
}

/// Ends the program as for any other mistake in its arguments.
fn usage_error(message: &str) -> ! {
    Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit()
}

/// Runs a command line, whose first word is the program's name, and returns its exit status. Bad usage ends the process.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    let mut status = 0;
    let result = match Arguments::parse_from(arguments).command {
        Command::Check(options) => check::run(&options).map(|found| status = found),
        Command::Report(options) => report::run(&options),
        Command::Diff(options) => diff::run(&options),
        Command::New(options) => new::run(&options),
        Command::Simulate(options) => simulate::run(&options),
        Command::Render(options) => render::run(options),
        Command::Play(options) => play::run(options),
        Command::Edit(options) => edit::run(options),
        Command::Serve(options) => serve::run(options),
        Command::Log(options) => log::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Convert(options) => convert::run(&options),
        Command::Schema { markdown } => {
            write!(std::io::stdout(), "{}", if markdown { reference::markdown() } else { glimt::examples::schema() })
                .map_err(Into::into)
        }
    };
    match result {
        Ok(()) => status,
        // Whatever reads the output, such as `head`, has seen enough.
        Err(error) if error.chain().count() == 1 && is_closed_pipe(&error) => 0,
        Err(error) => {
            eprintln!("error: {error:#}");
            1
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
