//! `hlo-opt`: the flags and passes of `mlir-opt`, with this project's dialects and passes.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::process::ExitCode;

use hlo_bridge::Source;
use hlo_bridge::opt::{self, Flag};
use melior::dialect::DialectRegistry;
use melior::pass::PassManager;

use super::{Failure, INVALID, USAGE, output};
use crate::load::{self, Input, printed};
use crate::{Context, ContextOptions};

const OVERVIEW: &str = "Checks and transforms StableHLO, MHLO and CHLO programs\n";
const VERSION: &str = concat!("hlo-opt ", env!("CARGO_PKG_VERSION"));
const INPUT: Flag = Flag { name: "", help: "<input file>", value_name: "" };
const OUTPUT: Flag = Flag { name: "o", help: "Output file, replaced only on success", value_name: "filename" };

/// Runs the tool on the process's arguments.
pub fn main() -> ExitCode {
    super::launch(run)
}

fn run() -> Result<(), Failure> {
    let registry = DialectRegistry::new();
    melior::utility::register_all_dialects(&registry);
    melior::utility::register_all_passes();
    hlo_passes::register_dialects(&registry);
    hlo_passes::register_passes();

    let mut flags = opt::parse_flags(&registry, std::env::args_os().collect(), OVERVIEW, VERSION, &[INPUT, OUTPUT])
        .map_err(|_| Failure::Status(USAGE))?;
    if opt::list(&registry) {
        return Ok(());
    }
    let [input, output] = [INPUT, OUTPUT]
        .map(|flag| flags.remove(flag.name).map_or_else(|| PathBuf::from("-"), |path| OsString::from_vec(path).into()));

    let source = for_mlir(Input::from_argument(&input)?)?;
    let mut result = vec![];
    let outcome = opt::run(&registry, &source, &mut result);
    if !load::is_bytecode(&result) {
        result =
            String::from_utf8(result).map_or_else(|other| other.into_bytes(), |text| printed::respell(text).into());
    }
    // With --split-input-file, the parts that succeeded are still shown.
    if outcome.is_ok() || output.as_os_str() == "-" {
        output::write(&output, |sink| sink.write_all(&result))?;
    }
    outcome.map_err(|_| Failure::Status(if has_malformed_pipeline() { USAGE } else { INVALID }))
}

/// MLIR's driver parses `--pass-pipeline` and the options of passes only once it has read the input, and fails in the
/// same way for both.
fn has_malformed_pipeline() -> bool {
    let context = melior::Context::new();
    let parses = |pipeline: &str| {
        melior::utility::parse_pass_pipeline(PassManager::new(&context).as_operation_pass_manager(), pipeline).is_ok()
    };
    let words: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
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
    if let Input::Mlir(source) = input {
        return Ok(source);
    }
    let context = Context::with_options(&ContextOptions::EVERYTHING);
    let module = input.load(&context)?;
    Ok(Source::new(&module.file, module.to_bytecode()?))
}
