//! How a module is compiled.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hlo_runtime::collective::Transport;
use hlo_runtime::{CustomCall, Host, Result, TensorMut, TensorRef, TensorType, Threads};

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
    /// The number of threads that one call may use. The default, 0, stands for all cores.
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
    handlers: Handlers,
}

impl Default for CompileOptions {
    fn default() -> Self {
        let handlers = Handlers::default();
        Self {
            entry: None,
            input_types: None,
            fold: true,
            threads: 0,
            profile: false,
            dump_ir: None,
            replicas: None,
            partitions: None,
            transport: Transport::Threads,
            peer_timeout: Duration::from_secs(60),
            handlers,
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

    pub(crate) fn host(&self, threads: usize) -> Services {
        Services { handlers: self.handlers.clone(), threads: Threads::new(threads) }
    }
}

#[derive(Clone, Default)]
struct Handlers(BTreeMap<String, Arc<Handler>>);

impl fmt::Debug for Handlers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// What a running program can use: threads, the user's custom calls, and LAPACK.
pub(crate) struct Services {
    handlers: Handlers,
    pub threads: Threads,
}

impl Host for Services {
    fn custom_call(&self, call: &CustomCall, inputs: &[TensorRef<'_>], outputs: &mut [TensorMut<'_>]) -> Result<()> {
        let Some(handler) = self.handlers.0.get(&call.target) else {
            return hlo_lapack::call(call, inputs, outputs, &self.threads).unwrap_or_else(|| Err(call.unknown()));
        };
        // Compiled code hands over buffers that hold earlier values, which safe code must not see.
        outputs.iter_mut().for_each(|output| output.bytes_mut().fill(0));
        // A panic must not unwind through compiled code.
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| handler(call, inputs, outputs)))
            .unwrap_or_else(|_| hlo_runtime::bail!("the handler of custom call `{}` panicked", call.target))
    }
}
