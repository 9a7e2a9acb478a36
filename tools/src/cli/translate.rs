//! `hlo-translate`: reads a program in any format, and writes it in the one that a flag names.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};
use hlo_bridge::PrintOptions;
use hlo_passes::pipeline;
use hlo_runtime::{Error, Result};

use super::limits::{self, Limits};
use super::{Failure, crash, output};
use crate::aot::{self, Form};
use crate::load::Input;
use crate::{Context, ContextOptions, Module, Version, graph, json};

const EXAMPLES: &str = "Examples:
  hlo-translate --mlir-to-json model.mlir -o model.json
  hlo-translate --serialize --target=1.0.0 model.mlir -o model.mlirbc
  hlo-translate --mlir-to-shared-library model.mlir -o libmodel.so
  hlo-translate --mlir-to-c-header model.mlir -o model.h";

/// Converts a StableHLO, MHLO or CHLO program to another format, or compiles it ahead of time.
#[derive(Parser)]
#[command(name = "hlo-translate", after_help = EXAMPLES)]
struct Arguments {
    /// MLIR text or bytecode, JSON, a portable artifact, a jax.export file or a PyTorch/XLA folder
    #[arg(default_value = "-")]
    program: PathBuf,
    /// The output file, replaced only on success
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The function to describe or compile [default: main, or the only public one]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The oldest version of StableHLO that must read the artifact: 0.9.0 to 1.20.0, `minimum` or `current`
    #[arg(long, value_name = "VERSION", required_if_eq("serialize", "true"))]
    target: Option<Version>,
    /// Accept ops, types and attributes of unknown dialects
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Print MLIR in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print MLIR with locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
    #[command(flatten, next_help_heading = "Translations")]
    translation: Translation,
    #[command(flatten)]
    aot: aot::Options,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Translation {
    /// Write MLIR text
    #[arg(long)]
    json_to_mlir: bool,
    /// Write MLIR text, usually from a portable artifact or an export
    #[arg(long)]
    deserialize: bool,
    /// Write a portable artifact for the version --target
    #[arg(long)]
    serialize: bool,
    /// Write JSON
    #[arg(long)]
    mlir_to_json: bool,
    /// Write the inputs and outputs as LLVM's tensor specs
    #[arg(long)]
    mlir_to_tensor_spec: bool,
    /// Write a graph for Graphviz
    #[arg(long)]
    mlir_to_dot: bool,
    /// Write a graph for Model Explorer
    #[arg(long)]
    mlir_to_model_explorer: bool,
    /// Write LLVM IR, compiling the program first unless it is in the LLVM dialect
    #[arg(long)]
    mlir_to_llvmir: bool,
    /// Compile to an object file that holds the runtime too
    #[arg(long)]
    mlir_to_object: bool,
    /// Compile to a static library
    #[arg(long)]
    mlir_to_static_library: bool,
    /// Compile to a shared library, which hlo-run can run too
    #[arg(long)]
    mlir_to_shared_library: bool,
    /// Write the C header for any of those three
    #[arg(long)]
    mlir_to_c_header: bool,
}

/// Runs the tool on the process's arguments.
pub fn main() -> ExitCode {
    super::launch(run)
}

fn run() -> Result<(), Failure> {
    let arguments: Arguments = super::parse_arguments()?;
    arguments.limits.enforce(true);
    let allow_unregistered_dialects = arguments.allow_unregistered_dialect;
    let context = Context::with_options(&ContextOptions { all_dialects: true, allow_unregistered_dialects });
    let input = crash::read_program(&arguments.program)?;
    limits::begin("reading");
    if let Input::Mlir(source) = &input
        && source.bytes().trim_ascii().is_empty()
    {
        return Err(Error::invalid("the input is empty").at(source.name()).into());
    }
    let module = input.load(&context)?;
    limits::begin("translating");
    let translated = arguments.translate(&module).map_err(|error| error.at(&module.file))?;
    Ok(output::write(&arguments.output, |sink| sink.write_all(&translated))?)
}

impl Arguments {
    fn translate(&self, module: &Module<'_>) -> Result<Vec<u8>> {
        let entry = self.entry.as_deref();
        let compile =
            |form| self.aot.compile(module, entry, form, |warning| super::report(format_args!("warning: {warning}")));
        let text = match self.translation {
            Translation { mlir_to_object: true, .. } => return compile(Form::Object),
            Translation { mlir_to_static_library: true, .. } => return compile(Form::Static),
            Translation { mlir_to_shared_library: true, .. } => return compile(Form::Shared),
            Translation { mlir_to_c_header: true, .. } => self.aot.header(module, entry)?,
            Translation { serialize: true, .. } => return module.to_artifact(self.target.unwrap_or(Version::CURRENT)),
            Translation { mlir_to_json: true, .. } => module.to_json(),
            Translation { mlir_to_tensor_spec: true, .. } => json::pretty(&module.signature(entry)?),
            Translation { mlir_to_dot: true, .. } => graph::dot(module.op(), &module.names),
            Translation { mlir_to_model_explorer: true, .. } => graph::model_explorer(module.op(), &module.names),
            Translation { mlir_to_llvmir: true, .. } => {
                return module.capture(|| pipeline::to_llvm_ir(module.op(), entry));
            }
            _ => {
                module.text(PrintOptions { generic: self.mlir_print_op_generic, locations: self.mlir_print_debuginfo })
            }
        };
        Ok(text.into())
    }
}
