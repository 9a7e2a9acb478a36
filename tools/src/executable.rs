//! Programs that are ready to be called.

use std::fmt;

use hlo_bridge::{Op, OwnedOp};
use hlo_passes::{codegen, evaluate, pipeline};
use hlo_runtime::{Error, Host, Result, Tensor, TensorRef};

use crate::launch::Launcher;
use crate::signature::Convention;
use crate::{Context, ContextOptions, Feed, ProfileRow, Signature};

/// A function compiled to native code. It outlives its module and context, and many threads may call it at once.
pub struct Executable {
    pub(crate) code: codegen::Executable,
    pub(crate) convention: Convention,
    pub(crate) launcher: Launcher,
}

impl Executable {
    /// What [`Self::call`] takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.convention.signature
    }

    /// Runs the function. The inputs are read where they are, without a copy.
    ///
    /// If it runs as several processes they all take these inputs, and their results follow each other.
    pub fn call(&self, inputs: &[TensorRef<'_>]) -> Result<Vec<Tensor>> {
        let Some(host) = self.launcher.alone() else { return Ok(self.call_each(&[inputs], Vec::new())?.concat()) };
        let arguments = self.convention.arguments(inputs)?;
        self.convention.results(self.code.call(&arguments, &host.threads, host)?)
    }

    /// Runs the function with a list of inputs for each process that the transport hosts here, and gives the results
    /// of each. Processes that form a [team](crate::Grid::team) count as one, and a single list serves all.
    ///
    /// `feeds` connects the hosted processes in turn; those beyond its end have none.
    pub fn call_each(&self, inputs: &[&[TensorRef<'_>]], feeds: Vec<Feed>) -> Result<Vec<Vec<Tensor>>> {
        if let (Some(_), [inputs]) = (self.launcher.alone(), inputs) {
            return Ok(vec![self.call(inputs)?]);
        }
        let code = &self.code;
        self.launcher
            .call_each(&self.convention, inputs, feeds, &|inputs, threads, host| code.call(inputs, threads, host))
    }

    /// The time that each kernel has taken over all calls so far. Empty without [`crate::CompileOptions::profile`].
    pub fn profile(&self) -> Vec<ProfileRow> {
        self.code.profile()
    }
}

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Executable").field(self.signature()).finish()
    }
}

/// A function that the reference evaluator runs op by op. It starts at once, and runs slowly.
pub struct Interpreter<'c> {
    pub(crate) function: Op<'c>,
    /// Owns `function`.
    pub(crate) _module: OwnedOp<'c>,
    /// The same module, from which each process makes its own: a context belongs to one thread.
    pub(crate) bytecode: Vec<u8>,
    pub(crate) convention: Convention,
    pub(crate) launcher: Launcher,
}

impl Interpreter<'_> {
    /// What [`Self::call`] takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.convention.signature
    }

    /// As [`Executable::call`], on copies of the inputs.
    pub fn call(&self, inputs: &[TensorRef<'_>]) -> Result<Vec<Tensor>> {
        let Some(host) = self.launcher.alone() else { return Ok(self.call_each(&[inputs], Vec::new())?.concat()) };
        self.convention.results(interpret(self.function, &self.convention.arguments(inputs)?, host)?)
    }

    /// As [`Executable::call_each`].
    pub fn call_each(&self, inputs: &[&[TensorRef<'_>]], feeds: Vec<Feed>) -> Result<Vec<Vec<Tensor>>> {
        if let (Some(_), [inputs]) = (self.launcher.alone(), inputs) {
            return Ok(vec![self.call(inputs)?]);
        }
        let (bytecode, entry) = (&self.bytecode, self.function.symbol_name());
        self.launcher.call_each(&self.convention, inputs, feeds, &|arguments, _, host| {
            let context = Context::with_options(&ContextOptions::EVERYTHING);
            let module = context.parse("<program>", bytecode.clone())?;
            interpret(module.capture(|| pipeline::entry(module.op(), entry))?, arguments, host)
        })
    }
}

fn interpret(function: Op<'_>, arguments: &[TensorRef<'_>], host: &dyn Host) -> Result<Vec<Tensor>> {
    let arguments = arguments.iter().map(|argument| argument.to_tensor()).collect::<Result<_>>()?;
    Error::catch(|| evaluate::call(function, arguments, host))
}

impl fmt::Debug for Interpreter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Interpreter").field(self.signature()).finish()
    }
}
