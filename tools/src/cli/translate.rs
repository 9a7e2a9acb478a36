//! `hlo-translate`: reads a program in any format, and writes it in the one that a flag names.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};
use hlo_bridge::PrintOptions;
use hlo_formats::{Input, json};
use hlo_runtime::{Error, Result};

use super::limits::{self, Limits};
use super::{Failure, crash, output};
use crate::aot::{self, Form, Kernels};
use crate::{Artifact, CompileOptions, Context, ContextOptions, Module, Signature, Version};

const EXAMPLES: &str = "Examples:
  hlo-translate --mlir-to-json model.mlir -o model.json
  hlo-translate --serialize --target=1.0.0 model.mlir -o model.mlirbc
  hlo-translate --compile model.mlir -o model.hlox
  hlo-translate --mlir-to-shared-library model.mlir -o libmodel.so
  hlo-translate --mlir-to-c-header model.mlir -o model.h";

/// Converts a StableHLO, MHLO or CHLO program to another format, or compiles it ahead of time.
#[derive(Parser)]
#[command(name = "hlo-translate", after_help = EXAMPLES)]
struct Arguments {
    /// MLIR text or bytecode, JSON, a portable artifact, XLA's HLO, a jax.export file, a SavedModel or a PyTorch/XLA
    /// folder. A .hlox file can become a library, a header or tensor specs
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
    aot: AheadOfTime,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Args)]
#[command(next_help_heading = "Ahead of time")]
struct AheadOfTime {
    /// The prefix of the C functions [default: the name of the program's file]
    #[arg(long, value_name = "IDENTIFIER", value_parser = aot::check_name)]
    name: Option<String>,
    /// The target, such as aarch64-linux-gnu [default: this machine's]
    #[arg(long, alias = "mtriple")]
    triple: Option<String>,
    /// LLVM's name of the CPU, such as x86-64-v3 or neoverse-n1 [default: this one; with --triple, the oldest]
    #[arg(long, alias = "mcpu")]
    cpu: Option<String>,
    /// Do without the faster forms that round differently, such as Winograd's convolution
    #[arg(long)]
    plain_arithmetic: bool,
    /// The C compiler that builds the runtime and links [default: $CC or cc; for another target, TRIPLE-gcc]
    #[arg(long, value_name = "COMMAND")]
    cc: Option<String>,
    /// The target's libhlo_kernels.a, or `none` for plain loops [default: the one that came with this tool]
    #[arg(long, value_name = "FILE")]
    kernels: Option<PathBuf>,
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
    /// Write the text of XLA's HLO
    #[arg(long, alias = "mlir-to-hlo-text")]
    mlir_to_hlo: bool,
    /// Write the ops, weights, arithmetic and peak memory of each scope
    #[arg(long)]
    summary: bool,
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
    /// Compile to a .hlox file, which hlo-run and the library run without compiling
    #[arg(long)]
    compile: bool,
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
    let (arguments, _) = super::parse_arguments::<Arguments>()?;
    arguments.limits.enforce(true);
    if super::has_extension(&arguments.program, "hlox") {
        let AheadOfTime { triple, cpu, .. } = &arguments.aot;
        if arguments.entry.is_some() || triple.is_some() || cpu.is_some() {
            return Err(super::misuse("a .hlox file is compiled already, so --entry, --triple and --cpu do not apply"));
        }
        let (artifact, file) = (Artifact::open(&arguments.program)?, arguments.program.display().to_string());
        let refusal = "a compiled program can only become a library, a header or tensor specs";
        let written =
            arguments.deploy(&artifact.recipe.file, || Ok(artifact.signature().clone()), || Ok(artifact.clone()));
        return Ok(written.unwrap_or_else(|| Err(Error::invalid(refusal))).map_err(|error| error.at(file))?);
    }
    let Translation { compile, mlir_to_object, mlir_to_static_library, mlir_to_shared_library, .. } =
        arguments.translation;
    let map_weights = compile || mlir_to_object || mlir_to_static_library || mlir_to_shared_library;
    let allow_unregistered_dialects = arguments.allow_unregistered_dialect;
    let context =
        Context::with_options(&ContextOptions { all_dialects: true, allow_unregistered_dialects, map_weights });
    let input = crash::read_program(&arguments.program)?;
    limits::begin("reading");
    if let Input::Text(source) = &input
        && source.bytes().trim_ascii().is_empty()
    {
        return Err(Error::invalid("the input is empty").at(source.name()).into());
    }
    let module = super::read(&context, input)?;
    limits::begin("translating");
    let mut options = CompileOptions::default();
    (options.entry, options.triple, options.cpu) =
        (arguments.entry.clone(), arguments.aot.triple.clone(), arguments.aot.cpu.clone());
    options.plain_arithmetic = arguments.aot.plain_arithmetic;
    let signature = || module.signature(options.entry.as_deref());
    let written = arguments.deploy(&module.0.file, signature, || module.compile_artifact(&options));
    let written = written.unwrap_or_else(|| arguments.translate(&module));
    Ok(written.map_err(|error| error.at(&module.0.file))?)
}

impl Arguments {
    fn write(&self, bytes: &[u8]) -> Result<()> {
        output::write(&self.output, |sink| sink.write_all(bytes))
    }

    /// Writes a translation that needs only a function's signature or its machine code. Nothing for any other.
    fn deploy(
        &self,
        file: &str,
        signature: impl FnOnce() -> Result<Signature>,
        compile: impl FnOnce() -> Result<Artifact>,
    ) -> Option<Result<()>> {
        let kernels = match &self.aot.kernels {
            Some(path) if path.as_os_str() == "none" => Kernels::Loops,
            path => path.clone().map_or(Kernels::Own, Kernels::Archive),
        };
        let options = aot::Options { name: self.aot.name.clone(), cc: self.aot.cc.clone(), kernels };
        let form = match self.translation {
            Translation { compile: true, .. } => {
                return Some(compile().and_then(|artifact| output::write(&self.output, |sink| artifact.write(sink))));
            }
            Translation { mlir_to_c_header: true, .. } => {
                return Some(signature().and_then(|it| self.write(options.header(file, &it)?.as_bytes())));
            }
            Translation { mlir_to_tensor_spec: true, .. } => {
                return Some(signature().and_then(|it| self.write(json::pretty(&it).as_bytes())));
            }
            Translation { mlir_to_object: true, .. } => Form::Object,
            Translation { mlir_to_static_library: true, .. } => Form::Static,
            Translation { mlir_to_shared_library: true, .. } => Form::Shared,
            _ => return None,
        };
        // What C cannot declare is refused before any time is spent on compiling.
        let artifact = signature().and_then(|it| options.header(file, &it)).and_then(|_| compile());
        Some(artifact.and_then(|artifact| artifact.to_library(form, &options)).and_then(|library| {
            library.warnings.iter().for_each(|warning| super::report(format_args!("warning: {warning}")));
            self.write(&library.bytes)
        }))
    }

    fn translate(&self, module: &Module<'_>) -> Result<()> {
        let entry = self.entry.as_deref();
        let text = match self.translation {
            Translation { serialize: true, .. } => {
                let (program, target) = (&module.0, self.target.unwrap_or(Version::CURRENT));
                return output::write_program(&self.output, |to| {
                    program.capture(|| hlo_passes::vhlo::serialize(program.root(), target, to))
                });
            }
            Translation { mlir_to_json: true, .. } => module.to_json(),
            Translation { mlir_to_hlo: true, .. } => module.to_hlo(entry)?,
            Translation { summary: true, .. } => {
                format!("{}\n", module.summary(&CompileOptions { entry: self.entry.clone(), ..<_>::default() })?)
            }
            Translation { mlir_to_dot: true, .. } => module.to_dot(),
            Translation { mlir_to_model_explorer: true, .. } => module.to_model_explorer(),
            Translation { mlir_to_llvmir: true, .. } => {
                return self.write(&module.0.capture(|| hlo_codegen::to_llvm_ir(module.0.root(), entry))?);
            }
            _ => module
                .0
                .text(PrintOptions { generic: self.mlir_print_op_generic, locations: self.mlir_print_debuginfo }),
        };
        self.write(text.as_bytes())
    }
}
