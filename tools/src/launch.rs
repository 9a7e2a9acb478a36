//! Calling a function on a device, as one process or as a grid of them.

use std::io::Write;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hlo_passes::custom_call::OBSERVERS;
use hlo_passes::distribute::Grid;
use hlo_runtime::collective::{Feed, Process, Transport};
use hlo_runtime::{
    Argument, CustomCall, ElementType, Host, Result, Tensor, TensorMut, TensorRef, Threads, bail, ensure,
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::convention::Convention;
use crate::options::Handlers;
use crate::{CallOptions, CompileOptions, Device};

const MOST_THREADS: usize = 4096;

/// Runs the function once, on an engine's arguments.
pub trait Engine: Fn(&mut [Argument<'_>], &Services<'_>) -> Result<Vec<Tensor>> {}

impl<T: Fn(&mut [Argument<'_>], &Services<'_>) -> Result<Vec<Tensor>>> Engine for T {}

/// The processes that a function was made ready for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Company {
    pub grid: Grid,
    pub communicates: bool,
}

impl Company {
    /// Whether it is a lone process that never communicates, which can be called directly.
    pub fn is_alone(self) -> bool {
        self.grid.count() == 1 && !self.communicates
    }
}

/// The processes that this program hosts.
#[derive(Clone)]
pub struct Launcher {
    pub company: Company,
    pub device: Device,
    pub handlers: Handlers,
    /// The threads of each process, which divide those of a call among them.
    pub threads: usize,
    hosted: Range<usize>,
    transport: Transport,
    timeout: Duration,
}

/// The numbers of the teams that have a process in `hosted`.
pub fn teams(grid: Grid, hosted: &Range<usize>) -> Range<usize> {
    hosted.start / grid.team..hosted.end.div_ceil(grid.team)
}

/// Tensors as arguments that are only read.
pub fn lend<'a>(inputs: &[TensorRef<'a>]) -> Vec<Argument<'a>> {
    inputs.iter().copied().map(Argument::Lent).collect()
}

impl Launcher {
    pub fn new(device: &Device, options: &CompileOptions, company: Company) -> Result<Self> {
        let threads = if options.threads == 0 { device.threads() } else { options.threads };
        if threads > MOST_THREADS {
            let message = format!("{threads} threads are more than the limit of {MOST_THREADS}");
            return Err(hlo_runtime::Error::out_of_resources(message));
        }
        let hosted = options.transport.hosted(company.grid.count())?;
        Ok(Self {
            company,
            device: device.clone(),
            handlers: options.handlers.clone(),
            threads: (threads / hosted.len()).max(1),
            hosted,
            transport: options.transport.clone(),
            timeout: options.peer_timeout,
        })
    }

    pub fn services(&self, options: &CallOptions) -> Services<'_> {
        let threads = self.device.0.threads(self.threads, options.cancel.clone());
        Services { handlers: &self.handlers, threads, process: None }
    }

    /// Calls a process that [is alone](Company::is_alone), on this thread.
    pub fn call_alone<'a>(
        &self,
        convention: &'a Convention,
        inputs: Vec<Argument<'a>>,
        options: &CallOptions,
        engine: impl Engine,
    ) -> Result<Vec<Tensor>> {
        convention.results(engine(&mut convention.arguments(inputs)?, &self.services(options))?)
    }

    pub fn call_each<'a>(
        &self,
        convention: &'a Convention,
        inputs: Vec<Vec<Argument<'a>>>,
        mut feeds: Vec<Feed>,
        options: &CallOptions,
        engine: impl Engine + Sync,
    ) -> Result<Vec<Vec<Tensor>>> {
        let (grid, first) = (self.company.grid, self.hosted.start);
        let (teams, count) = (teams(grid, &self.hosted), self.hosted.len());
        let (given, needed) = (inputs.len(), teams.len());
        ensure!(given == 1 || given == needed, "{grid} take {needed} lists of inputs or one, not {given}");
        ensure!(feeds.len() <= count, "there are {} feeds for {count} processes", feeds.len());
        feeds.resize_with(count, Feed::default);
        let mut lists: Vec<_> = inputs.into_iter().map(|inputs| convention.arguments(inputs)).try_collect()?;
        // A list that several processes read is donated to none.
        let owned = if given == count { std::mem::take(&mut lists) } else { vec![] };
        let (owned, services) = (owned.into_iter().map(Mutex::new).collect_vec(), self.services(options));
        let results = self.transport.run(&services.threads, feeds, self.timeout, &|process| {
            let services = Services { process: Some(process), ..services.clone() };
            let results = match owned.get(process.id() - first) {
                Some(list) => engine(&mut list.lock().unwrap_or_else(PoisonError::into_inner), &services)?,
                None => {
                    let list = &lists[(process.id() / grid.team - teams.start) % given];
                    engine(&mut list.iter().map(|argument| argument.view().into()).collect_vec(), &services)?
                }
            };
            Ok(if process.id().is_multiple_of(grid.team) { results } else { Vec::new() })
        })?;
        let firsts = self.hosted.clone().zip(results).filter(|(process, _)| process.is_multiple_of(grid.team));
        firsts.map(|(_, results)| convention.results(results)).collect()
    }
}

/// What a running program can use: threads, the other processes, the user's custom calls, and LAPACK.
#[derive(Clone)]
pub struct Services<'a> {
    pub threads: Threads,
    process: Option<&'a Process<'a>>,
    handlers: &'a Handlers,
}

impl Host for Services<'_> {
    fn custom_call(&self, call: &CustomCall, inputs: &[TensorRef<'_>], outputs: &mut [TensorMut<'_>]) -> Result<()> {
        if let Some(outcome) = self.process.and_then(|process| process.call(call, inputs, outputs)) {
            return outcome;
        }
        let Some(handler) = self.handlers.0.get(&call.target) else {
            let is_token = |tensor: &TensorRef<'_>| tensor.element() == ElementType::Bool && tensor.shape() == [0];
            // A callback that gives nothing is taken for `jax.debug.print`, whose format stays in Python.
            let target = if call.is_python_callback() { OBSERVERS[0] } else { &call.target };
            let gives_nothing = outputs.iter().all(|output| is_token(&output.view()));
            return match OBSERVERS.iter().position(|&observer| observer == target).filter(|_| gives_nothing) {
                // Standard output is left to the results.
                Some(0) => inputs
                    .iter()
                    .filter(|input| !is_token(input))
                    .try_for_each(|input| writeln!(std::io::stderr(), "{input}"))
                    .or(Ok(())),
                Some(_) => Ok(()),
                None => hlo_lapack::call(call, inputs, outputs, &self.threads).unwrap_or_else(|| Err(call.unknown())),
            };
        };
        // Compiled code hands over buffers that hold earlier values, which safe code must not see.
        outputs.iter_mut().for_each(|output| output.bytes_mut().fill(0));
        // A panic must not unwind through compiled code.
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| handler(call, inputs, outputs)))
            .unwrap_or_else(|_| bail!("the handler of custom call `{}` panicked", call.target))
    }

    fn check(&self) -> Result<()> {
        self.threads.check()
    }
}
