//! Programs that are ready to be called.

use std::fmt;

use hlo_bridge::{Op, OwnedOp};
use hlo_passes::{codegen, evaluate};
use hlo_runtime::{Result, Tensor, TensorRef};

use crate::{ProfileRow, Signature};
use crate::options::Services;
use crate::signature::Convention;

/// A function compiled to native code. It outlives its module and context, and many threads may call it at once.
pub struct Executable {
    pub(crate) code: codegen::Executable,
    pub(crate) convention: Convention,
    pub(crate) host: Services,
}

impl Executable {
    /// What [`Self::call`] takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.convention.signature
    }

    /// Runs the function. The inputs are read where they are, without a copy.
    pub fn call(&self, inputs: &[TensorRef<'_>]) -> Result<Vec<Tensor>> {
        let arguments = self.convention.arguments(inputs)?;
        self.convention.results(self.code.call(&arguments, &self.host.threads, &self.host)?)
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
    pub(crate) convention: Convention,
    pub(crate) host: Services,
}

impl Interpreter<'_> {
    /// What [`Self::call`] takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.convention.signature
    }

    /// Runs the function on copies of the inputs.
    pub fn call(&self, inputs: &[TensorRef<'_>]) -> Result<Vec<Tensor>> {
        let arguments = self.convention.arguments(inputs)?.into_iter().map(TensorRef::to_tensor);
        self.convention.results(evaluate::call(self.function, arguments.collect::<Result<_>>()?, &self.host)?)
    }
}

impl fmt::Debug for Interpreter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Interpreter").field(self.signature()).finish()
    }
}
