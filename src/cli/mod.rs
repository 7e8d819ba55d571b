//! The command line. Results go to standard output and everything else to standard error.
//! Exit status 0 is success, 1 failure and 2 misuse.

mod bench;
mod compare;
mod doctor;
mod hide;
mod open;
mod options;
mod puzzle;
mod render;
mod shows;
mod sigil;
mod soak;
mod values;

use std::{
    fmt,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    logging,
    show::{manual, presets, schema},
};

/// Living typography: a cloth of text, an ASCII flow field, a breathing sigil and a hidden message.
///
/// With no command, it opens a window. Press F1 there for the keys.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = format!("Presets:\n{}", presets::listing()))]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Log more, libraries' warnings included
    #[arg(short, long, global = true)]
    verbose: bool,
    #[command(flatten)]
    window: open::Open,
}

#[derive(Subcommand)]
enum Command {
    /// Write a still, a video or a loop, with no window
    Render(render::Render),
    /// Check the CPU engine against the GPU engine
    Compare(compare::Compare),
    /// Time whole frames
    Bench(bench::Bench),
    /// Make a sigil from a sentence
    Sigil(sigil::Sigil),
    /// Hide a message in a text, and write a show that holds it
    Hide(hide::Hide),
    /// Print a show's hidden message
    Reveal {
        /// A preset's name or a show file
        show: PathBuf,
    },
    /// Exit with 0 if a guess is a show's hidden message, and 1 if not
    Answer {
        /// A preset's name or a show file
        show: PathBuf,
        /// The guess, or - to read it from standard input
        guess: String,
    },
    /// Write a show file with every setting explained
    Init(shows::Init),
    /// Validate a show, its text and its fonts
    Check(shows::Check),
    /// Report on adapters, monitors, fonts, ffmpeg and keeping the display awake
    Doctor,
    /// Run a show under random input, then check that it is unharmed
    Soak(soak::Soak),
    /// Print the reference for every setting
    Settings {
        /// Print a JSON Schema, for editors
        #[arg(long)]
        schema: bool,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// An error in how the command was called.
#[derive(Debug)]
struct Misuse(String);

impl fmt::Display for Misuse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Misuse {}

fn misuse(message: impl fmt::Display) -> anyhow::Error {
    Misuse(format!("{message:#}")).into()
}

/// Unlike `println!`, this does not panic when the reader has gone.
fn say(line: impl fmt::Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    logging::start(arguments.verbose);
    let Err(error) = run(arguments) else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    writeln!(io::stderr(), "error: {error:#}").ok();
    ExitCode::from(if error.is::<Misuse>() { 2 } else { 1 })
}

fn run(arguments: Arguments) -> Result<()> {
    let Some(command) = arguments.command else { return arguments.window.run() };
    match command {
        Command::Render(render) => render.run(),
        Command::Compare(compare) => compare.run(),
        Command::Bench(bench) => bench.run(),
        Command::Sigil(sigil) => sigil.run(),
        Command::Hide(hide) => hide.run(),
        Command::Reveal { show } => puzzle::reveal(&show),
        Command::Answer { show, guess } => puzzle::answer(&show, &guess),
        Command::Init(init) => init.run(),
        Command::Check(check) => check.run(),
        Command::Doctor => doctor::run(),
        Command::Soak(soak) => soak.run(),
        Command::Settings { schema: true } => say(format_args!("{:#}", *schema::SCHEMA)),
        Command::Settings { schema: false } => say(manual::reference()?.trim_end()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "glyphloom", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
