//! `hlo-opt`: the flags and passes of `mlir-opt`, with this project's dialects and passes.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::process::ExitCode;

use hlo_bridge::Source;
use hlo_bridge::opt::{self, Flag};
use melior::dialect::DialectRegistry;

use super::{Failure, INVALID, USAGE, output};
use crate::load;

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

    let (name, bytes) = load::read(&input)?;
    let mut result = vec![];
    let outcome = opt::run(&registry, &Source::new(name, bytes), &mut result);
    // With --split-input-file, the parts that succeeded are still shown.
    if outcome.is_ok() || output.as_os_str() == "-" {
        output::write(&output, |sink| sink.write_all(&result))?;
    }
    outcome.map_err(|_| Failure::Status(INVALID))
}
