//! Native code that is ready to be called.

use std::fmt;
use std::sync::Arc;

use hlo_bridge::stack::roomy;
use hlo_runtime::compiled::Program;
use hlo_runtime::{Argument, Result, Tensor, TensorRef};

use crate::launch::{Engine, Launcher, Services, lend};
use crate::{Artifact, CallOptions, CompileOptions, Device, Effort, Feed, ProfileRow, Signature, compile};

/// A function compiled to native code. It outlives its module and context, and many threads may call it at once.
pub struct Executable {
    program: Program,
    artifact: Artifact,
    launcher: Launcher,
}

impl Device {
    /// Makes an artifact callable. That runs no pass, and fails if the code is for another processor.
    pub fn load(&self, artifact: &Artifact) -> Result<Executable> {
        self.load_with(artifact, &CompileOptions::default())
    }

    /// As [`Self::load`], with the options that concern running: `threads`, `transport`, `peer_timeout` and custom calls.
    pub fn load_with(&self, artifact: &Artifact, options: &CompileOptions) -> Result<Executable> {
        Executable::new(artifact.clone(), Launcher::new(self, options, artifact.recipe.company)?)
    }
}

impl Executable {
    fn new(artifact: Artifact, launcher: Launcher) -> Result<Self> {
        let program = roomy(|| Program::load(&launcher.device.0, Arc::clone(&artifact.binary)))?;
        Ok(Self { program, artifact, launcher })
    }

    /// What [`Self::call`] takes and gives.
    pub fn signature(&self) -> &Signature {
        self.artifact.signature()
    }

    /// The code and weights, for saving or for another device.
    pub fn artifact(&self) -> &Artifact {
        &self.artifact
    }

    /// An executable in which the inputs at these ports are fixed, and which takes only the others, in their order.
    ///
    /// Work that depends on fixed inputs and constants alone is done now, and the rest is compiled again.
    /// [`CompileOptions::bind`] saves the first compilation.
    pub fn bind(&self, values: impl IntoIterator<Item = (usize, Tensor)>) -> Result<Self> {
        let values = values.into_iter().collect();
        let artifact = compile::again(&self.artifact, Some(&self.launcher), |recipe| recipe.convention.bind(&values))?;
        Self::new(artifact, self.launcher.clone())
    }

    /// Runs the function. The inputs are read where they are, without a copy.
    ///
    /// If it runs as several processes they all take these inputs, and their results follow each other.
    pub fn call(&self, inputs: &[TensorRef<'_>]) -> Result<Vec<Tensor>> {
        self.call_with(lend(inputs), &CallOptions::default())
    }

    /// As [`Self::call`], on inputs that may be donated, and with a way to cancel.
    pub fn call_with(&self, inputs: Vec<Argument<'_>>, options: &CallOptions) -> Result<Vec<Tensor>> {
        match self.launcher.company.is_alone() {
            true => self.launcher.call_alone(&self.artifact.recipe.convention, inputs, options, self.engine()),
            false => Ok(self.call_each_with(vec![inputs], Vec::new(), options)?.concat()),
        }
    }

    /// Runs the function with a list of inputs for each process that the transport hosts here, and gives the results
    /// of each. Processes that form a [team](crate::Grid::team) count as one, and a single list serves all.
    ///
    /// `feeds` connects the hosted processes in turn; those beyond its end have none.
    pub fn call_each(&self, inputs: &[&[TensorRef<'_>]], feeds: Vec<Feed>) -> Result<Vec<Vec<Tensor>>> {
        self.call_each_with(inputs.iter().map(|list| lend(list)).collect(), feeds, &CallOptions::default())
    }

    /// As [`Self::call_each`], on inputs that may be donated, and with a way to cancel.
    pub fn call_each_with(
        &self,
        mut inputs: Vec<Vec<Argument<'_>>>,
        feeds: Vec<Feed>,
        options: &CallOptions,
    ) -> Result<Vec<Vec<Tensor>>> {
        if self.launcher.company.is_alone() && inputs.len() == 1 {
            return Ok(vec![self.call_with(inputs.remove(0), options)?]);
        }
        self.launcher.call_each(&self.artifact.recipe.convention, inputs, feeds, options, self.engine())
    }

    fn engine(&self) -> impl Engine + Sync {
        |inputs: &mut [Argument<'_>], services: &Services<'_>| self.program.call(inputs, &services.threads, services)
    }

    /// The time that each kernel has taken over all calls so far. Empty without [`crate::CompileOptions::profile`].
    pub fn profile(&self) -> Vec<ProfileRow> {
        self.program.profile()
    }

    /// What each kernel of [`Self::profile`] does in one of its calls, in the same order.
    pub fn efforts(&self) -> &[Effort] {
        &self.artifact.binary.plan.efforts
    }
}

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Executable").field(self.signature()).finish()
    }
}
