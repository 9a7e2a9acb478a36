//! `hlo-opt`: the flags and passes of `mlir-opt`, with this project's dialects and passes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::process::ExitCode;

use hlo_bridge::opt::{self, Flag};
use hlo_bridge::{PrintOptions, Source};
use hlo_formats::Input;
use hlo_runtime::file::Content;
use itertools::Itertools;
use melior::dialect::DialectRegistry;
use melior::pass::PassManager;

use super::limits::{self, Limits};
use super::{Failure, INVALID, USAGE, crash, output};
use crate::aot::no_room;
use crate::{Context, ContextOptions};

const OVERVIEW: &str = "Checks and transforms StableHLO, MHLO and CHLO programs\n";
const EXAMPLES: &str = "
Examples:
  hlo-opt model.mlir                                          verify and print
  hlo-opt --inline --canonicalize model.mlir -o simple.mlir   simplify
  hlo-opt --stablehlo-refine-arguments='types=tensor<4x8xf32>' --stablehlo-refine-shapes model.mlir
  hlo-opt --stablehlo-legalize-to-linalg model.mlir           lower for another back end
  hlo-opt --reduce 'other-compiler {}' model.mlir             shrink while a command fails
";
const INPUT: Flag = Flag { name: "", help: "<input file>", value_name: "" };
const OUTPUT: Flag = Flag { name: "o", help: "Output file, replaced only on success", value_name: "filename" };
const TIMEOUT: Flag = Flag { name: "timeout", help: limits::TIMEOUT_HELP, value_name: "seconds" };
const MAX_MEMORY: Flag = Flag { name: "max-memory", help: limits::MEMORY_HELP, value_name: "size" };
const COMPLETIONS: Flag = Flag { name: "completions", help: super::COMPLETIONS_HELP, value_name: "shell" };
const LSP: Flag = Flag { name: "lsp", help: "As the first flag: be a language server for an editor", value_name: "" };

const REDUCE: Flag = Flag {
    name: "reduce",
    help: "Shrink the program while this shell command fails on it, whose path follows it or stands for {}",
    value_name: "command",
};
const SERVER: &str = "hlo-lsp-server";

/// The name under which the tool was started.
fn own_name() -> Option<String> {
    Some(PathBuf::from(super::command_line().first()?).file_name()?.to_str()?.into())
}

/// Runs the tool on the process's arguments. Under the name of another tool it is that one, so that an archive needs
/// only one copy of LLVM.
pub fn main() -> ExitCode {
    match own_name().as_deref() {
        Some("hlo-run") => super::run::main(),
        Some("hlo-translate") => super::translate::main(),
        _ => super::launch(run),
    }
}

/// The value of one of this tool's own flags.
fn value<T, E: Display>(flags: &Values, flag: Flag, parse: fn(&str) -> Result<T, E>) -> Result<Option<T>, Failure> {
    flags.get(flag.name).map(|text| parse(&String::from_utf8_lossy(text))).transpose().map_err(|error| {
        super::report(format_args!("error: invalid value for --{}: {error}", flag.name));
        Failure::Status(USAGE)
    })
}

type Values = HashMap<&'static str, Vec<u8>>;

/// LLVM's flags as clap would have them, for completion.
fn as_command() -> clap::Command {
    let flag = |name: String| {
        let name: &str = name.leak();
        clap::Arg::new(name).long(name).action(clap::ArgAction::SetTrue)
    };
    let names = opt::flag_names().into_iter().filter(|name| name.len() > 1 && name != "help").sorted();
    let files = [clap::Arg::new("input"), clap::Arg::new("output").short('o')];
    clap::Command::new("hlo-opt")
        .args(files.map(|file| file.value_hint(clap::ValueHint::FilePath)))
        .args(names.map(flag))
}

fn run() -> Result<(), Failure> {
    let registry = DialectRegistry::new();
    melior::utility::register_all_dialects(&registry);
    hlo_passes::register_dialects(&registry);
    hlo_codegen::register_passes();
    melior::utility::register_all_passes();

    let mut words = super::command_line();
    let has_flag = words.get(1).is_some_and(|word| word == "--lsp" || word == "-lsp");
    if has_flag || own_name().as_deref() == Some(SERVER) {
        words.drain(1..1 + usize::from(has_flag));
        return opt::serve_language(&registry, words).map_err(|_| Failure::Status(INVALID));
    }
    opt::add_help(EXAMPLES);
    let (version, own) =
        (format!("hlo-opt {}", super::version()), [INPUT, OUTPUT, TIMEOUT, MAX_MEMORY, COMPLETIONS, LSP, REDUCE]);
    let mut flags = opt::parse_flags(&registry, words, OVERVIEW, &version, &own).map_err(|_| Failure::Status(USAGE))?;
    value(&flags, LSP, |_| Err::<(), _>("it must come first"))?;
    if let Some(shell) = value(&flags, COMPLETIONS, str::parse)? {
        return Ok(super::write_completions(shell, as_command())?);
    }
    let (timeout, max_memory) = (value(&flags, TIMEOUT, limits::seconds)?, value(&flags, MAX_MEMORY, limits::bytes)?);
    // MLIR writes its diagnostics whenever they arise, so there is no line of progress.
    Limits { timeout, max_memory }.enforce(false);
    if opt::list(&registry) {
        return Ok(());
    }
    let [input, output] = [INPUT, OUTPUT]
        .map(|flag| flags.remove(flag.name).map_or_else(|| PathBuf::from("-"), |path| OsString::from_vec(path).into()));

    if let Some(command) = value(&flags, REDUCE, str::parse::<String>)? {
        let is_given = |flag: &str| {
            super::command_line().iter().any(|word| word.to_string_lossy().trim_start_matches('-') == flag)
        };
        let options =
            PrintOptions { generic: is_given("mlir-print-op-generic"), locations: is_given("mlir-print-debuginfo") };
        return Ok(super::reduce::run(&command, &input, &output, options)?);
    }
    let source = for_mlir(crash::read_program(&input)?)?;
    // With --split-input-file, the parts that succeeded are still shown.
    output::write_program(&output, |relay| {
        let outcome = source.content().while_copied(|| opt::run(&registry, &source, relay));
        outcome.map_err(|_| Failure::Status(if has_malformed_pipeline() { USAGE } else { INVALID }))
    })
}

/// MLIR's driver parses `--pass-pipeline` and the options of passes only once it has read the input, and fails in the
/// same way for both.
fn has_malformed_pipeline() -> bool {
    let context = melior::Context::new();
    let parses = |pipeline: &str| {
        melior::utility::parse_pass_pipeline(PassManager::new(&context).as_operation_pass_manager(), pipeline).is_ok()
    };
    let words: Vec<_> = super::command_line().iter().map(|word| word.to_string_lossy().into_owned()).collect();
    words.iter().enumerate().filter(|(_, word)| word.starts_with('-')).any(|(at, word)| {
        let flag = word.trim_start_matches('-');
        match flag.split_once('=') {
            Some(("pass-pipeline" | "p", pipeline)) => !parses(pipeline),
            Some((pass, options)) => parses(&format!("any({pass})")) && !parses(&format!("any({pass}{{{options}}})")),
            None => {
                matches!(flag, "pass-pipeline" | "p") && words.get(at + 1).is_some_and(|pipeline| !parses(pipeline))
            }
        }
    })
}

/// The program in a form that MLIR's driver reads. The driver decides for itself about unregistered dialects.
fn for_mlir(input: Input) -> crate::Result<Source> {
    if let Some(source) = input.for_mlir() {
        return Ok(source.clone());
    }
    let context = Context::with_options(&ContextOptions::EVERYTHING);
    let is_large = input.content().is_some_and(Content::is_large);
    let module = super::read(&context, input)?;
    if !is_large {
        return Ok(Source::new(&module.0.file, module.to_bytecode()?));
    }
    // Through a file, the weights are in memory once at a time.
    let mut file = tempfile::tempfile().map_err(no_room)?;
    let mut relay = output::Relay::new(&mut file);
    module.0.capture(|| module.0.op.write_bytecode(crate::module::PRODUCER, None, &mut relay))?;
    relay.finish().map_err(no_room)?;
    let content = Content::of(&file).map_err(no_room)?;
    Ok(Source::within(&module.0.file, content.clone(), 0..content.len(), false))
}
