//! How a module is compiled, and how it is called.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hlo_runtime::collective::Transport;
use hlo_runtime::{Cancel, CustomCall, Result, Tensor, TensorMut, TensorRef, TensorType};

use crate::Device;

type Handler = dyn Fn(&CustomCall, &[TensorRef<'_>], &mut [TensorMut<'_>]) -> Result<()> + Send + Sync;

/// How a module is compiled or interpreted. Start from [`Default::default`] and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The function to run. By default it is `main`, or else the only public function.
    pub entry: Option<String>,
    /// The types that the inputs will have, which fix the sizes of `?` dimensions. Without them, one executable
    /// serves all sizes.
    pub input_types: Option<Vec<TensorType>>,
    /// Whether to evaluate constants and simplify at compile time. On by default.
    pub fold: bool,
    /// Whether to keep to the arithmetic that the program spells out. By default three forms that round differently
    /// take its place: Winograd's convolution, a softmax that divides last, and quantized products in integers.
    pub plain_arithmetic: bool,
    /// The number of threads that one call may use. The default, 0, stands for all that the device has.
    pub threads: usize,
    /// Whether to time each kernel, for [`crate::Executable::profile`].
    pub profile: bool,
    /// A folder that receives the IR after each stage.
    pub dump_ir: Option<PathBuf>,
    /// The number of replicas. By default it is the module's `mhlo.num_replicas`.
    pub replicas: Option<usize>,
    /// The number of partitions of each replica. By default it is the module's `mhlo.num_partitions`.
    pub partitions: Option<usize>,
    /// Where the processes run.
    pub transport: Transport,
    /// How long a process waits for another, or for its infeed, before the call fails. A minute by default.
    pub peer_timeout: Duration,
    /// Where the code runs. By default it is the device that the whole process shares.
    pub device: Device,
    /// The target of an [`crate::Artifact`], such as `aarch64-linux-gnu`. By default it is this machine's.
    pub triple: Option<String>,
    /// LLVM's name of its CPU, such as `x86-64-v3`. By default it is this one, or the oldest of a given `triple`.
    pub cpu: Option<String>,
    pub(crate) handlers: Handlers,
    pub(crate) bound: BTreeMap<usize, Tensor>,
    pub(crate) donated: BTreeMap<usize, Option<usize>>,
}

/// How one call runs. Start from [`Default::default`] and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CallOptions {
    /// A handle through which another thread can stop the call.
    pub cancel: Option<Cancel>,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            entry: None,
            input_types: None,
            fold: true,
            plain_arithmetic: false,
            threads: 0,
            profile: false,
            dump_ir: None,
            replicas: None,
            partitions: None,
            transport: Transport::Threads,
            peer_timeout: Duration::from_secs(60),
            device: Device::default(),
            triple: None,
            cpu: None,
            handlers: Handlers::default(),
            bound: BTreeMap::new(),
            donated: BTreeMap::new(),
        }
    }
}

impl CompileOptions {
    /// Serves `custom_call @target` with `handler`, which gets the call's configuration and its operands, and fills
    /// its zeroed results. It may run on several threads at once. It takes the place of a built-in LAPACK target.
    pub fn custom_call(
        &mut self,
        target: impl Into<String>,
        handler: impl Fn(&CustomCall, &[TensorRef<'_>], &mut [TensorMut<'_>]) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.handlers.0.insert(target.into(), Arc::new(handler));
        self
    }

    /// Fixes the input at `port`, as [`crate::Executable::bind`] would afterwards. Like `input_types`, ports here count
    /// all of the function's inputs.
    pub fn bind(&mut self, port: usize, value: Tensor) -> &mut Self {
        self.bound.insert(port, value);
        self
    }

    /// Lets the input at `port` be [donated](crate::Argument::Donated), as the attribute `jax.buffer_donor` does. With an
    /// `output`, this stands for `tf.aliasing_output`.
    pub fn donate(&mut self, port: usize, output: Option<usize>) -> &mut Self {
        self.donated.insert(port, output);
        self
    }
}

/// The user's custom calls, by target.
#[derive(Clone, Default)]
pub(crate) struct Handlers(pub BTreeMap<String, Arc<Handler>>);

impl fmt::Debug for Handlers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
