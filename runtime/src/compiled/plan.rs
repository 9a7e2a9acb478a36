//! A compiled program as a value. Artifacts store it through serde, so its names are part of their format.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{CustomCall, ElementType, Error, Tensor};

/// The type of an input or an output. A size of `None` is dynamic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// The element type. The sign of an integer type does not matter.
    pub element: ElementType,
    /// The sizes.
    pub shape: Vec<Option<usize>>,
}

/// A box of a tensor that need not be written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hole {
    /// Where it starts.
    pub offsets: Vec<usize>,
    /// Its shape.
    pub sizes: Vec<usize>,
}

/// What compiled code can ask the runtime to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    /// Run one of the runtime's kernels, or else hand the call to the host.
    Kernel(Box<CustomCall>),
    /// Copy the input to the output, or repeat it there if it is one element. They may be the same memory.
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
#[derive(Clone, Debug, Serialize, Deserialize)]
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

    pub(super) fn locate(&self, error: Error) -> Error {
        self.location.iter().fold(error, Error::at)
    }
}

/// The time spent in one kernel, over all calls so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

/// What one call of a kernel does. A figure is 0 where it depends on sizes that are not known until then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effort {
    /// The multiplications and additions of its products and convolutions.
    pub operations: u64,
    /// The bytes that it reads and writes, each counted once.
    pub bytes: u64,
    /// The most threads that could share it.
    pub parts: u64,
    /// The named scopes around its main op, such as `layer7/mlp`.
    #[serde(default)]
    pub scope: String,
}

/// Everything about a compiled program but its code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// The frame's table of buffers lists the inputs, the outputs, and then the constants.
    pub inputs: Vec<Signature>,
    /// An output with a dynamic size has no buffer, and is delivered by [`Action::Output`].
    pub outputs: Vec<Signature>,
    /// Tensors that the code only reads.
    #[serde(skip)]
    pub constants: Vec<Tensor>,
    /// Pairs of an input and an output of the same size, which may be given the same memory.
    pub reuses: Vec<(usize, usize)>,
    /// The code names these by position.
    pub sites: Vec<Site>,
    /// The memory for intermediate tensors.
    pub arena_bytes: usize,
    /// The memory that each thread needs for itself; a multiple of the alignment.
    pub scratch_bytes: usize,
    /// The rows that [`Action::Tick`] names.
    pub profile: Vec<ProfileRow>,
    /// For each of those rows.
    #[serde(default)]
    pub efforts: Vec<Effort>,
}

/// Machine code and its plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binary {
    /// LLVM's name of the target.
    pub triple: String,
    /// LLVM's name of the CPU.
    pub cpu: String,
    /// The features that the code was compiled with, as in `+avx2,-avx512f`.
    pub features: String,
    /// The bytes of each object file. One of them defines [`super::frame::ENTRY`].
    #[serde(skip)]
    pub objects: Vec<Tensor>,
    /// What the code needs of a runtime.
    pub plan: Plan,
}
