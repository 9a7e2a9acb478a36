//! Calling a function as a grid of processes.

use std::ops::Range;
use std::time::Duration;

use hlo_passes::distribute::Grid;
use hlo_runtime::collective::{Feed, Process, Transport};
use hlo_runtime::{CustomCall, Host, Result, Tensor, TensorMut, TensorRef, Threads, ensure};

use crate::CompileOptions;
use crate::options::Services;
use crate::signature::Convention;

/// Runs the function once, on an engine's arguments.
pub type Engine<'a> = dyn Fn(&[TensorRef<'_>], &Threads, &dyn Host) -> Result<Vec<Tensor>> + Sync + 'a;

/// The processes that this program hosts.
pub struct Launcher {
    pub grid: Grid,
    hosted: Range<usize>,
    /// One for each hosted process. They divide the threads among them.
    services: Vec<Services>,
    transport: Transport,
    timeout: Duration,
    communicates: bool,
}

/// The numbers of the teams that have a process in `hosted`.
pub fn teams(grid: Grid, hosted: &Range<usize>) -> Range<usize> {
    hosted.start / grid.team..hosted.end.div_ceil(grid.team)
}

impl Launcher {
    pub fn new(options: &CompileOptions, grid: Grid, communicates: bool) -> Result<Self> {
        let hosted = options.transport.hosted(grid.count())?;
        let threads = (Threads::new(options.threads).count() / hosted.len()).max(1);
        let services = hosted.clone().map(|_| options.host(threads)).collect();
        Ok(Self {
            grid,
            hosted,
            services,
            transport: options.transport.clone(),
            timeout: options.peer_timeout,
            communicates,
        })
    }

    /// The number of threads of each process.
    pub fn threads(&self) -> usize {
        self.services[0].threads.count()
    }

    /// The host of a lone process that never communicates, which can be called directly.
    pub fn alone(&self) -> Option<&Services> {
        self.services.first().filter(|_| self.grid.count() == 1 && !self.communicates)
    }

    pub fn call_each(
        &self,
        convention: &Convention,
        inputs: &[&[TensorRef<'_>]],
        mut feeds: Vec<Feed>,
        engine: &Engine<'_>,
    ) -> Result<Vec<Vec<Tensor>>> {
        let (teams, count) = (teams(self.grid, &self.hosted), self.hosted.len());
        let (given, needed) = (inputs.len(), teams.len());
        ensure!(given == 1 || given == needed, "{} take {needed} lists of inputs or one, not {given}", self.grid);
        ensure!(feeds.len() <= count, "there are {} feeds for {count} processes", feeds.len());
        feeds.resize_with(count, Feed::default);
        let arguments = inputs.iter().map(|inputs| convention.arguments(inputs)).collect::<Result<Vec<_>>>()?;
        let results = self.transport.run(feeds, self.timeout, &|process| {
            let services = &self.services[process.id() - self.hosted.start];
            let arguments = &arguments[(process.id() / self.grid.team - teams.start) % given];
            let results = engine(arguments, &services.threads, &Member { process, services })?;
            Ok(if process.id().is_multiple_of(self.grid.team) { results } else { Vec::new() })
        })?;
        let firsts = self.hosted.clone().zip(results).filter(|(process, _)| process.is_multiple_of(self.grid.team));
        firsts.map(|(_, results)| convention.results(results)).collect()
    }
}

struct Member<'a, 'p> {
    process: &'a Process<'p>,
    services: &'a Services,
}

impl Host for Member<'_, '_> {
    fn custom_call(&self, call: &CustomCall, inputs: &[TensorRef<'_>], outputs: &mut [TensorMut<'_>]) -> Result<()> {
        self.process.call(call, inputs, outputs).unwrap_or_else(|| self.services.custom_call(call, inputs, outputs))
    }
}
