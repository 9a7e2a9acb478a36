//! The whole compiler as passes.

use std::io::Write;

use hlo_bridge::llvm::{Output, Target, Unit};
use hlo_bridge::pass::{self, Pass};
use hlo_bridge::{Op, Reported};
use hlo_dialect::entry::{entry, functions};
use hlo_passes::pipeline::Pipeline;
use hlo_passes::tune::Tuning;

use crate::cpu;
use crate::stages::{self, Options, STAGES};

const DIALECTS: &[&str] = &["stablehlo", "chlo", "arith", "cf", "func", "linalg", "llvm", "math", "scf", "tensor"];

pub static PASSES: &[Pass] = &[
    Pass {
        name: "hlo-to-llvm",
        summary: "Compile the entry function as hlo-run does, down to the LLVM dialect",
        dialects: DIALECTS,
        options: &["entry"],
        run: |module, options| to_llvm(module, options.get("entry")),
    },
    Pass {
        name: "hlo-print-loops",
        summary: "Print the entry function's loop IR after a stage of the back end",
        dialects: DIALECTS,
        options: &["entry", "after", "triple", "cpu", "threads", "donate"],
        run: print_loops,
    },
];

fn lower(module: Op<'_>, name: Option<&str>) -> Result<Pipeline, Reported> {
    let pipeline = Pipeline::new(entry(module, name)?, true, None);
    pipeline.prepare(module, &[])?;
    pipeline.simplify(module)?;
    pipeline.tune(module, &Tuning::default())?;
    pipeline.lower(module, true).map(|()| pipeline)
}

fn to_llvm(module: Op<'_>, name: Option<&str>) -> Result<(), Reported> {
    let pipeline = lower(module, name)?;
    let target = cpu::target(None, None).map_err(|error| module.location().error(error.message))?;
    stages::to_llvm(module, &Options::new(&pipeline, target))
}

/// Writes to standard output, and leaves the module as it is.
fn print_loops(module: Op<'_>, options: &pass::Options) -> Result<(), Reported> {
    let fail = |problem: String| module.location().error(problem);
    let after = options.get("after").unwrap_or("buffers");
    let stage = STAGES.iter().position(|&stage| stage == after);
    let stage = stage.ok_or_else(|| fail(format!("`{after}` is none of the stages {}", STAGES.join(", "))))?;
    let threads = options.get("threads").map_or(Ok(0), str::parse::<u16>);
    let threads = threads.map_err(|error| fail(format!("`threads` must be a count: {error}")))?.into();
    let donor = |text: &str| match text.split_once(':') {
        Some((input, output)) => Some((input.parse().ok()?, Some(output.parse().ok()?))),
        None => Some((text.parse().ok()?, None)),
    };
    let donors = options.get("donate").into_iter().flat_map(|list| list.split(',')).map(donor).collect::<Option<_>>();
    let donors = donors.ok_or_else(|| fail("`donate` must be a list of INPUT or INPUT:OUTPUT".into()))?;
    let target = cpu::target(options.get("triple"), options.get("cpu")).map_err(|it| fail(it.message))?;
    let copy = module.to_owned_op();
    let pipeline = lower(copy.op(), options.get("entry"))?;
    let options = Options { threads, donors, ..Options::new(&pipeline, target) };
    let text = stages::loops(copy.op(), &options, stage)?;
    std::io::stdout().write_all(text.as_bytes()).map_err(|error| fail(format!("cannot print: {error}")))
}

/// The text of LLVM IR for a module, which is compiled first unless it is in the LLVM dialect.
pub fn to_llvm_ir(module: Op<'_>, entry: Option<&str>) -> Result<Vec<u8>, Reported> {
    let module = hlo_bridge::OwnedOp::private_copy(module)?;
    if functions(module.op()).next().is_some() {
        to_llvm(module.op(), entry)?;
    }
    let text = Unit::translate(module.op())?.emit(&Target::host(), "verify", false, Output::Ir);
    text.map_err(|message| module.location().error(message))
}
