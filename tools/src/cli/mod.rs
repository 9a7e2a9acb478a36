//! The three tools, and what they share: exit codes and output files. This is not part of the library's API.

mod expect;
mod inputs;
pub mod opt;
mod output;
mod processes;
pub mod run;
pub mod translate;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use hlo_runtime::Error;

/// MLIR's parser, printer and verifier recurse on nested regions. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 512 << 20;

const INVALID: u8 = 1;
const USAGE: u8 = 2;

/// Why a tool stops.
enum Failure {
    /// An error that is still to be printed.
    Error(Error),
    /// An exit status whose message has been printed.
    Status(u8),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

fn report(message: impl std::fmt::Display) {
    // Without a standard error there is nobody to tell.
    let _ = writeln!(std::io::stderr(), "{message}");
}

fn launch(tool: fn() -> Result<(), Failure>) -> ExitCode {
    let outcome = match std::thread::Builder::new().name("main".into()).stack_size(STACK_BYTES).spawn(tool) {
        Ok(thread) => thread.join().unwrap_or(Err(Failure::Status(INVALID))),
        Err(_) => tool(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Status(status)) => status.into(),
        Err(Failure::Error(error)) => {
            report(&error);
            error.kind.exit_code().into()
        }
    }
}

/// Parses the command line, where a flag may have one dash as in LLVM's tools. A wrong one ends the process.
fn parse_arguments<T: clap::Parser>() -> T {
    let command = T::command();
    let is_flag = |name: &str| {
        ["help", "version"].contains(&name) || command.get_arguments().any(|flag| flag.get_long() == Some(name))
    };
    let respell = |word: OsString| match word.to_str().and_then(|word| word.strip_prefix('-')?.split('=').next()) {
        Some(name) if is_flag(name) => format!("-{}", word.display()).into(),
        _ => word,
    };
    T::parse_from(std::env::args_os().map(respell))
}
