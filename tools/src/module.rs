//! A verified program.

use std::fmt;

use hlo_bridge::stack::{Deep, roomy};
use hlo_bridge::{Op, OwnedOp, PrintOptions, pass};
use hlo_formats::{Program, json};
use hlo_passes::pipeline;
use hlo_runtime::{Error, Result};

use crate::compile::{self, Prepared};
use crate::convention::Convention;
use crate::{Artifact, CompileOptions, Executable, Grid, Interpreter, Shardings, Signature};

pub const PRODUCER: &str = concat!("hlo ", env!("CARGO_PKG_VERSION"));

/// A verified program. It displays as MLIR text; with `{:#}`, in the generic form.
#[derive(Debug)]
pub struct Module<'c>(pub(crate) Program<'c>);

impl<'c> Module<'c> {
    /// Takes over and verifies a module that was built in [`crate::Context::as_melior`].
    pub fn from_melior(module: melior::ir::Module<'c>) -> Result<Self> {
        Program::new(OwnedOp::from_melior(module), "<melior>").verified().map(Self)
    }

    /// Hands the module over to melior.
    pub fn into_melior(self) -> melior::ir::Module<'c> {
        self.0.op.into_inner().into_melior().expect("the op is a module")
    }

    /// The `builtin.module` op, for reading. From now on the module's memory is freed only with the context.
    pub fn op(&self) -> Op<'_> {
        self.0.op.share()
    }

    /// Runs passes, written as in `inline,canonicalize,stablehlo-refine-shapes`. On an error the module is unchanged.
    pub fn run_passes(&mut self, passes: &str) -> Result<()> {
        hlo_codegen::register_passes();
        let copy = Deep::new(self.0.capture(|| OwnedOp::private_copy(self.0.root()))?);
        self.0.capture(|| pass::run_pipeline(copy.op(), passes).and_then(|()| copy.verify()))?;
        self.0.op = copy;
        Ok(())
    }

    /// What its user should know, though it runs: for example that it was exported for another platform.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// What a function takes and gives. By default it is `main`, or else the only public function.
    pub fn signature(&self, function: Option<&str>) -> Result<Signature> {
        Ok(self.convention(function)?.signature)
    }

    pub(crate) fn convention(&self, function: Option<&str>) -> Result<Convention> {
        Ok(roomy(|| self.entry(function))?.1)
    }

    /// The program in JSON, which [`crate::Context::parse`] reads back.
    pub fn to_json(&self) -> String {
        roomy(|| json::write(self.0.root()))
    }

    /// The program as a graph for Graphviz.
    pub fn to_dot(&self) -> String {
        roomy(|| hlo_formats::dot(self.0.root(), &self.0.names))
    }

    /// The program as a graph for Model Explorer.
    pub fn to_model_explorer(&self) -> String {
        roomy(|| hlo_formats::model_explorer(self.0.root(), &self.0.names))
    }

    /// The program in MLIR's bytecode. Later releases read it; other projects need a portable artifact.
    pub fn to_bytecode(&self) -> Result<Vec<u8>> {
        self.0.capture(|| self.0.op.bytecode(PRODUCER, None))
    }

    /// The program as a portable artifact, which any StableHLO of the version `target` or later reads.
    pub fn to_artifact(&self, target: crate::Version) -> Result<Vec<u8>> {
        let mut bytes = vec![];
        self.0.capture(|| hlo_passes::vhlo::serialize(self.0.root(), target, &mut bytes)).map(|()| bytes)
    }

    /// A function and what it calls in the text of XLA's HLO. By default it is `main`, or else the only public one.
    pub fn to_hlo(&self, function: Option<&str>) -> Result<String> {
        roomy(|| {
            let function = self.0.capture(|| pipeline::entry(self.0.root(), function))?;
            let (stages, copy) = (
                pipeline::Pipeline::new(function, false, None),
                self.0.capture(|| OwnedOp::private_copy(self.0.root()))?,
            );
            self.0.capture(|| {
                stages.prepare(copy.op(), &[])?;
                pass::run_pipeline(
                    copy.op(),
                    "func.func(chlo-legalize-to-stablehlo,stablehlo-legalize-quant-to-math)",
                )?;
                hlo_formats::xla_text(pipeline::entry(copy.op(), Some(&stages.entry))?)
            })
        })
    }

    /// Compiles with the default options.
    pub fn compile(&self) -> Result<Executable> {
        self.compile_with(&CompileOptions::default())
    }

    /// Compiles a function to native code, and loads it on the options' device.
    pub fn compile_with(&self, options: &CompileOptions) -> Result<Executable> {
        options.device.load_with(&self.compile_artifact(options)?, options).map_err(|error| error.at(&self.0.file))
    }

    /// Compiles a function to native code that can be saved, and loaded later.
    pub fn compile_artifact(&self, options: &CompileOptions) -> Result<Artifact> {
        roomy(|| self.prepare(options)?.compile(options))
    }

    /// The processes that run a function under these options.
    pub fn grid(&self, options: &CompileOptions) -> Result<Grid> {
        let entry = || pipeline::entry(self.0.root(), options.entry.as_deref());
        self.0.capture(|| Grid::of(entry()?, options.replicas, options.partitions))
    }

    /// How the program's annotations spread the arguments and results of its entry over so many partitions.
    pub fn shardings(&self, partitions: usize) -> Result<Shardings> {
        self.0.capture(|| Shardings::of(compile::function(pipeline::entry(self.0.root(), None)?), partitions))
    }

    /// Readies a function for the reference evaluator, which shares no arithmetic with compiled code.
    pub fn interpreter(&self, options: &CompileOptions) -> Result<Interpreter<'c>> {
        roomy(|| Interpreter::new(self.prepare(options)?, options))
    }

    fn entry(&self, name: Option<&str>) -> Result<(Op<'c>, Convention)> {
        let function = self.0.capture(|| pipeline::entry(self.0.root(), name))?;
        let has_weights =
            !self.0.weights.is_empty() && self.0.capture(|| pipeline::entry(self.0.root(), None)) == Ok(function);
        let convention = Convention::of(function, &self.0.names, if has_weights { &self.0.weights } else { &[] });
        Ok((function, convention.map_err(|error| self.at(function, error))?))
    }

    fn at(&self, op: Op<'c>, error: Error) -> Error {
        error.at(op.location().position().map_or_else(|| self.0.file.clone(), |position| position.to_string()))
    }

    /// A copy of the program in StableHLO, specialised as the options say.
    pub(crate) fn prepare(&self, options: &CompileOptions) -> Result<Prepared<'c>> {
        let (function, mut convention) = self.entry(options.entry.as_deref())?;
        let mut narrow = || {
            options.input_types.iter().try_for_each(|types| convention.specialize(types))?;
            options.donated.iter().try_for_each(|(&port, &output)| convention.donate(port, output))?;
            convention.bind(&options.bound)
        };
        narrow().map_err(|error| self.at(function, error))?;
        Prepared::new(function, &self.0.file, convention, self.grid(options)?, options)
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text(PrintOptions { generic: f.alternate(), locations: false }))
    }
}
