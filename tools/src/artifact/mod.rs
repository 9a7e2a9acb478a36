//! A compiled program as a value.

mod file;

use std::fmt;
use std::sync::Arc;

use hlo_runtime::Tensor;
use hlo_runtime::compiled::Binary;
use serde::{Deserialize, Serialize};

use crate::convention::Convention;
use crate::launch::Company;
use crate::{Context, Grid, Module, Result, Signature};

/// A function's machine code, with its weights and the processor that it is for. Clones share them.
///
/// A [`crate::Device`] loads it. It can be saved as a `.hlox` file, or made into a [C library](crate::aot).
#[derive(Clone)]
pub struct Artifact {
    pub(crate) binary: Arc<Binary>,
    pub(crate) recipe: Arc<Recipe>,
    /// The bytecode of the simplified function, without its weights. Only what compiles again reads it.
    pub(crate) source: Tensor,
}

/// How an artifact was compiled, and how it is called.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Recipe {
    /// The input's name in messages.
    pub file: String,
    pub entry: String,
    pub fold: bool,
    #[serde(default)]
    pub plain_arithmetic: bool,
    /// The threads that the code is tuned for. Any number may run it.
    pub threads: usize,
    pub profile: bool,
    /// Whether it calls the runtime's kernels, rather than loops in their place.
    pub kernels: bool,
    /// Whether it keeps the ops that print and probe.
    pub observed: bool,
    pub company: Company,
    pub convention: Convention,
    /// The weights that are kept in the code's order, and not in the program's.
    #[serde(default)]
    pub packed: Vec<hlo_codegen::Packed>,
}

impl Artifact {
    /// What the function takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.recipe.convention.signature
    }

    /// The function as it was compiled: inlined and simplified, with its weights as further arguments, and with calls of the
    /// runtime in place of collectives.
    pub fn program<'c>(&self, context: &'c Context) -> Result<Module<'c>> {
        context.parse(&self.recipe.file, self.source.bytes())
    }

    /// The processes that run it.
    pub fn grid(&self) -> Grid {
        self.recipe.company.grid
    }
}

impl fmt::Debug for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Artifact").field("cpu", &self.binary.cpu).field("signature", self.signature()).finish()
    }
}
