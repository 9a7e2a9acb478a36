//! The three tools, and what they share: exit codes, limits and output files. This is not part of the library's API.

mod cache;
mod carry;
mod crash;
mod dimensions;
mod expect;
mod feedback;
mod inputs;
mod limits;
pub mod opt;
mod output;
mod probes;
mod processes;
mod profile;
mod program;
mod reduce;
pub mod run;
mod snippet;
pub mod translate;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap_complete::Shell;
use hlo_runtime::Error;

/// MLIR's parser, printer and verifier recurse on nested regions. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 512 << 20;

const INVALID: u8 = 1;
const USAGE: u8 = 2;

/// The file that holds the tools and their command line, where those are not the process's.
static GUEST: OnceLock<(PathBuf, Vec<OsString>)> = OnceLock::new();

/// Runs the tool that the first word names, from a library at `file`. A process can do that once.
pub fn main_in(file: PathBuf, words: Vec<OsString>) -> ExitCode {
    GUEST.get_or_init(|| (file, words));
    opt::main()
}

fn command_line() -> Vec<OsString> {
    GUEST.get().map_or_else(|| std::env::args_os().collect(), |guest| guest.1.clone())
}

fn own_file() -> std::io::Result<PathBuf> {
    GUEST.get().map_or_else(std::env::current_exe, |guest| Ok(guest.0.clone()))
}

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
    drop(limits::pause());
    // Without a standard error there is nobody to tell.
    let _ = writeln!(std::io::stderr(), "{message}");
}

fn warn(file: &str, warnings: &[String]) {
    warnings.iter().for_each(|warning| report(format_args!("{file}: warning: {warning}")));
}

/// Reads a program whose weights may be copied, and tells its warnings.
fn read(context: &crate::Context, input: hlo_formats::Input) -> crate::Result<crate::Module<'_>> {
    let module = match input.content().cloned() {
        Some(content) => content.while_copied(|| context.read(input)),
        None => context.read(input),
    }?;
    warn(&module.0.file, module.warnings());
    Ok(module)
}

/// Says that the command line is wrong.
fn misuse(message: &str) -> Failure {
    report(format_args!("error: {message}"));
    Failure::Status(USAGE)
}

/// Loading machine code runs it. So unlike the other formats, such a file must say what it is in its name.
fn has_extension(path: &std::path::Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// What follows a tool's name in `--version`.
fn version() -> &'static str {
    let (llvm, stablehlo) = (hlo_bridge::llvm::version(), crate::Version::CURRENT);
    format!("{} (LLVM {llvm}, StableHLO {stablehlo})", env!("CARGO_PKG_VERSION")).leak()
}

const COMPLETIONS_HELP: &str = "Print the script that completes this tool's flags in a shell";

fn write_completions(shell: Shell, mut command: clap::Command) -> crate::Result<()> {
    let (name, mut script) = (command.get_name().to_owned(), vec![]);
    clap_complete::generate(shell, &mut command, name, &mut script);
    output::write("-".as_ref(), |sink| sink.write_all(&script))
}

fn launch(tool: fn() -> Result<(), Failure>) -> ExitCode {
    crash::install();
    let outcome = match std::thread::Builder::new().name("main".into()).stack_size(STACK_BYTES).spawn(tool) {
        Ok(thread) => thread.join().unwrap_or(Err(Failure::Status(INVALID))),
        Err(_) => tool(),
    };
    drop(limits::pause());
    match outcome {
        Ok(()) if crash::has_failed() => INVALID.into(),
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Status(status)) => status.into(),
        Err(Failure::Error(error)) => {
            report(snippet::render(&error));
            error.kind.exit_code().into()
        }
    }
}

/// Parses the command line, where a flag may have one dash as in LLVM's tools. A wrong one ends the process.
fn parse_arguments<T: clap::Parser>() -> Result<(T, clap::ArgMatches), Failure> {
    let completions = clap::Arg::new("completions").long("completions").value_name("SHELL").help(COMPLETIONS_HELP);
    let completions = completions.value_parser(clap::value_parser!(Shell)).exclusive(true).help_heading(None);
    let command = T::command().version(version()).arg(completions.clone());
    let is_flag = |name: &str| {
        let is_named = |flag: &clap::Arg| {
            flag.get_long().into_iter().chain(flag.get_all_aliases().into_iter().flatten()).any(|it| it == name)
        };
        ["help", "version"].contains(&name) || command.get_arguments().any(is_named)
    };
    let respell = |word: OsString| match word.to_str().and_then(|word| word.strip_prefix('-')?.split('=').next()) {
        Some(name) if is_flag(name) => format!("-{}", word.display()).into(),
        _ => word,
    };
    let words: Vec<_> = command_line().into_iter().map(respell).collect();
    // By itself, this flag needs none of those that are otherwise required.
    let alone = clap::Command::new("").arg(completions).try_get_matches_from(&words);
    if let Some(&shell) = alone.ok().as_ref().and_then(|matches| matches.get_one("completions")) {
        write_completions(shell, command)?;
        return Err(Failure::Status(0));
    }
    let matches = command.get_matches_from(words);
    Ok((T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()), matches))
}
