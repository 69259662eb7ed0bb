//! The command line: its flags, its reports, its progress, and what `--out` may replace.

mod bench;
mod convert;
mod data;
mod embed;
mod eval;
mod explain;
mod explore;
mod fetch;
mod generate;
mod guard;
mod import;
mod inspect;
mod interrupt;
mod novelties;
mod output;
mod patterns;
mod predict;
mod progress;
mod quantize;
mod repeats;
mod sampling;
mod self_test;
mod stamp;
mod study;
mod train;
mod verify;
mod wl;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::Result;
use crate::error::Kind;

/// Train a graph neural network, and run it with its explanation on microcontrollers and in the
/// browser, bit for bit as on this machine.
#[derive(Parser)]
#[command(name = "graphcam", version, after_help = AFTER_HELP)]
enum Command {
    Train(train::Args),
    Import(import::Args),
    Predict(predict::Args),
    Explain(explain::Args),
    Patterns(patterns::Args),
    Eval(eval::Args),
    Inspect(inspect::Args),
    Explore(explore::Args),
    Quantize(quantize::Args),
    SelfTest(self_test::Args),
    Stamp(stamp::Args),
    Embed(embed::Args),
    Verify(verify::Args),
    Bench(bench::Args),
    Fetch(fetch::Args),
    Convert(convert::Args),
    Generate(generate::Args),
    Wl(wl::Args),
    Study(study::Args),
    /// Print a script that completes graphcam's commands in your shell
    #[command(after_help = "Example:\n  source <(graphcam completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

const AFTER_HELP: &str = "\
Example:
  graphcam train ba2grid --arch gin --layers 3 --out model.gcam
  graphcam explain model.gcam ba2grid --graph 1 --svg why.svg
  graphcam verify model.gcam ba2grid --emulate cortex-m4 --limit 20

Exit status: 0 on success, 1 when a check finds a difference, 2 for bad input or usage.";

fn run(command: Command) -> Result<()> {
    match command {
        Command::Train(args) => train::run(args),
        Command::Import(args) => import::run(args),
        Command::Predict(args) => predict::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Patterns(args) => patterns::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Explore(args) => explore::run(args),
        Command::Quantize(args) => quantize::run(args),
        Command::SelfTest(args) => self_test::run(args),
        Command::Stamp(args) => stamp::run(args),
        Command::Embed(args) => embed::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Fetch(args) => fetch::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Wl(args) => wl::run(args),
        Command::Study(args) => study::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "graphcam", &mut script);
            output::print(String::from_utf8_lossy(&script))
        }
    }
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    status_of(std::env::args_os()).into()
}

/// Runs a command, whose first word is the program's name, and gives its exit status. The process
/// ends here after `--help`, a wrong flag or Ctrl-C.
pub fn status_of(words: impl IntoIterator<Item = OsString>) -> u8 {
    let Err(error) = run(Command::parse_from(words)) else { return 0 };
    let status = match error.kind() {
        Kind::ClosedPipe => return 0,
        Kind::Difference => 1,
        Kind::Input | Kind::Io(_) => 2,
    };
    output::to_stderr(format_args!("error: {error}"));
    status
}
