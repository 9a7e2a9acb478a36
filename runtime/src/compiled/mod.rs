//! The runtime's half of a compiled program: what machine code is given, and what it can ask for.
//!
//! The code has one entry point, which takes a `Frame` and returns 0, or 1 once a request has failed. It names no
//! symbol of the runtime: it finds everything through the frame. Code that is compiled ahead of time gets the same
//! frame from `tools/src/aot/frame.c`.

mod copy;
mod frame;
mod parallel;

use std::sync::Mutex;
use std::time::Duration;

pub use frame::{Entry, FrameWord};

use crate::kernels::{self, Kernel};
use crate::threads::lock;
use crate::{CustomCall, ElementType, Host, Result, Tensor, TensorRef, TensorType, Threads, ensure};

/// The type of an input or an output. A size of `None` is dynamic.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The element type. The sign of an integer type does not matter.
    pub element: ElementType,
    /// The sizes.
    pub shape: Vec<Option<usize>>,
}

/// A box of a tensor that need not be written.
#[derive(Clone, Debug, PartialEq)]
pub struct Hole {
    /// Where it starts.
    pub offsets: Vec<usize>,
    /// Its shape.
    pub sizes: Vec<usize>,
}

/// What compiled code can ask the runtime to do.
#[derive(Clone, Debug)]
pub enum Action {
    /// Run one of the runtime's kernels, or else hand the call to the host.
    Kernel(Box<CustomCall>),
    /// Copy the input to the output, or repeat it there if it is one element.
    Copy(Option<Hole>),
    /// Make the output's address that of enough memory. It holds null, or an earlier answer that is no longer needed.
    Reserve,
    /// Keep a copy of the input as the program's output with this number.
    Output(usize),
    /// Stop with this message.
    Fail(String),
    /// Add the time since the last tick to this row of the profile.
    Tick(usize),
}

/// A place in the code that makes a request. For each tensor it passes an address and then the sizes, a word each.
#[derive(Clone, Debug)]
pub struct Site {
    /// What it asks for.
    pub action: Action,
    /// `FILE:LINE:COLUMN` of the op that it stands for.
    pub location: Option<String>,
    /// The element type and rank of each input.
    pub inputs: Vec<(ElementType, usize)>,
    /// The same for each output.
    pub outputs: Vec<(ElementType, usize)>,
}

impl Site {
    /// A site without tensors.
    pub fn new(action: Action, location: Option<String>) -> Self {
        Self { action, location, inputs: vec![], outputs: vec![] }
    }
}

/// The time spent in one kernel, over all calls so far.
#[derive(Clone, Debug, Default)]
pub struct ProfileRow {
    /// What the kernel computes.
    pub name: String,
    /// `FILE:LINE:COLUMN` of the op that it stands for.
    pub location: Option<String>,
    /// How often it ran.
    pub calls: u64,
    /// How long that took.
    pub time: Duration,
}

/// Everything about a compiled program but its code.
#[derive(Debug, Default)]
pub struct Plan {
    /// The frame's table of buffers lists the inputs, the outputs, and then the constants.
    pub inputs: Vec<Signature>,
    /// An output with a dynamic size has no buffer, and is delivered by [`Action::Output`].
    pub outputs: Vec<Signature>,
    /// Tensors that the code only reads.
    pub constants: Vec<Tensor>,
    /// The code names these by position.
    pub sites: Vec<Site>,
    /// The memory for intermediate tensors.
    pub arena_bytes: usize,
    /// The memory that each thread needs for itself; a multiple of the alignment.
    pub scratch_bytes: usize,
    /// The rows that [`Action::Tick`] names.
    pub profile: Vec<ProfileRow>,
}

/// A plan and its code, callable from many threads at once.
pub struct Program {
    plan: Plan,
    entry: Entry,
    /// For each site, the runtime's kernel if it has one.
    kernels: Vec<Option<Kernel>>,
    /// Arenas of finished calls, kept so that the next call need not fault their pages in again.
    spare: Mutex<Vec<Tensor>>,
    profile: Mutex<Vec<ProfileRow>>,
}

impl Program {
    /// Pairs code with its plan.
    ///
    /// # Safety
    /// `entry` must be the code that was compiled for `plan`, and stay mapped as long as the program lives.
    pub unsafe fn new(mut plan: Plan, entry: Entry) -> Result<Self> {
        let prepare = |site: &Site| match &site.action {
            Action::Kernel(call) => kernels::prepare(call).map_err(|error| frame::locate(error, site)),
            _ => Ok(None),
        };
        let kernels = plan.sites.iter().map(prepare).collect::<Result<_>>()?;
        Ok(Self { profile: std::mem::take(&mut plan.profile).into(), plan, entry, kernels, spare: Mutex::default() })
    }

    /// Runs the program.
    pub fn call(&self, inputs: &[TensorRef<'_>], threads: &Threads, host: &dyn Host) -> Result<Vec<Tensor>> {
        self.check(inputs)?;
        let bytes = self.plan.arena_bytes.saturating_add(self.plan.scratch_bytes.saturating_mul(threads.count()));
        let spare = lock(&self.spare).pop().filter(|memory| memory.bytes().len() >= bytes);
        // Zeroed pages cost nothing until they are touched.
        let mut memory = spare.map_or_else(|| Tensor::zeros(TensorType::new(ElementType::U8, [bytes])), Ok)?;
        let outputs = frame::run(self, inputs, memory.bytes_mut()?, threads, host);
        lock(&self.spare).push(memory);
        outputs
    }

    fn check(&self, inputs: &[TensorRef<'_>]) -> Result<()> {
        let wanted = &self.plan.inputs;
        ensure!(inputs.len() == wanted.len(), "the program takes {} inputs, not {}", wanted.len(), inputs.len());
        for (at, (input, wanted)) in inputs.iter().zip(wanted).enumerate() {
            let (given, element) = (input.element(), wanted.element);
            let same_bits = given.is_integer() && element.is_integer() && given.bits() == element.bits();
            let mut sizes = input.shape().iter().zip(&wanted.shape);
            let fits = input.shape().len() == wanted.shape.len()
                && sizes.all(|(&size, wanted)| wanted.is_none_or(|n| n == size));
            let sizes = wanted.shape.iter().map(|size| size.map_or("?x".into(), |size| format!("{size}x")));
            ensure!(
                fits && (given == element || same_bits),
                "input {at} is {}, but the program was compiled for tensor<{}{element}>",
                input.ty(),
                sizes.collect::<String>()
            );
        }
        Ok(())
    }

    /// The time spent in each kernel; nothing unless the program was compiled to record it.
    pub fn profile(&self) -> Vec<ProfileRow> {
        lock(&self.profile).clone()
    }
}
