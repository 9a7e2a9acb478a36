//! The flags with which `hlo-run` runs a program as several processes.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use hlo_runtime::{Result, Tensor};

use super::inputs::read_all;
use crate::{CompileOptions, Context, Feed, Grid, Transport, launch};

#[derive(Args)]
#[command(next_help_heading = "Processes")]
pub struct ProcessFlags {
    /// The number of replicas [default: the module's mhlo.num_replicas]. --input and --expect then give one list for
    /// all processes, or a list for each in turn. In their values, {} stands for the number of the process
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    replicas: Option<u16>,
    /// The number of partitions of each replica [default: the module's mhlo.num_partitions]
    #[arg(long, value_name = "M", value_parser = value_parser!(u16).range(1..))]
    partitions: Option<u16>,
    /// Where the processes run
    #[arg(long, value_enum, default_value_t)]
    transport: TransportName,
    /// How long a process waits for another before the run fails
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = super::limits::seconds)]
    peer_timeout: Duration,
    /// The next values in each process's infeed, written as for --input
    #[arg(long, value_name = "VALUE")]
    infeed: Vec<String>,
    /// Write each process's outfeed to DIR/PROCESS/0.npy, 1.npy, …
    #[arg(long, value_name = "DIR")]
    pub outfeed: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum TransportName {
    /// On threads of this process
    #[default]
    Threads,
    /// One on each rank of the MPI job that started this process
    Mpi,
}

impl ProcessFlags {
    /// Sets the options that these flags stand for, and joins the MPI job if there is one.
    pub fn apply(&self, options: &mut CompileOptions) -> Result<()> {
        (options.replicas, options.partitions) = (self.replicas.map(usize::from), self.partitions.map(usize::from));
        options.peer_timeout = self.peer_timeout;
        options.transport = match self.transport {
            TransportName::Threads => Transport::Threads,
            #[cfg(feature = "mpi")]
            TransportName::Mpi => Transport::Mpi(crate::Mpi::initialize()?.into()),
            #[cfg(not(feature = "mpi"))]
            TransportName::Mpi => hlo_runtime::bail!("this hlo-run has no MPI; build it with `--features mpi`"),
        };
        Ok(())
    }
}

/// The processes of this run.
pub struct Processes {
    grid: Grid,
    hosted: Range<usize>,
    transport: Transport,
    /// The values for each hosted process.
    infeeds: Vec<Vec<Tensor>>,
    keeps_outfeed: bool,
}

/// Lists of tensors in the order of the processes.
#[derive(Default)]
pub struct Outcome {
    /// One list for each team.
    pub results: Vec<Vec<Tensor>>,
    pub outfeeds: Vec<Vec<Tensor>>,
}

fn numbered(value: &str, number: usize) -> String {
    value.replace("{}", &number.to_string())
}

impl Processes {
    pub fn new(context: &Context, flags: &ProcessFlags, grid: Grid, transport: &Transport) -> Result<Self> {
        let hosted = transport.hosted(grid.count())?;
        let infeed = |process| {
            let lists = flags.infeed.iter().map(|value| read_all(context, "--infeed", &numbered(value, process)));
            Ok(lists.collect::<Result<Vec<_>>>()?.concat())
        };
        let infeeds = hosted.clone().map(infeed).collect::<Result<_>>()?;
        Ok(Self { grid, hosted, transport: transport.clone(), infeeds, keeps_outfeed: flags.outfeed.is_some() })
    }

    /// The number of lists of inputs and of results.
    pub fn team_count(&self) -> usize {
        self.grid.count() / self.grid.team
    }

    pub fn hosted_teams(&self) -> Range<usize> {
        launch::teams(self.grid, &self.hosted)
    }

    /// One team's share of a flag's `values`, for a function that has `ports` of them.
    pub fn values_of(&self, team: usize, values: &[String], ports: usize) -> Vec<String> {
        let own = if values.len() == ports * self.team_count() { &values[team * ports..][..ports] } else { values };
        own.iter().map(|value| numbered(value, team)).collect()
    }

    /// Makes one call, with full infeeds.
    pub fn call(&self, call: impl FnOnce(Vec<Feed>) -> Result<Vec<Vec<Tensor>>>) -> Result<Outcome> {
        if !self.keeps_outfeed && self.infeeds.iter().all(Vec::is_empty) {
            return Ok(Outcome { results: call(Vec::new())?, outfeeds: Vec::new() });
        }
        let connect = |values: &Vec<Tensor>| {
            let ((filler, infeed), (outfeed, drain)) = (mpsc::channel(), mpsc::channel());
            values.iter().for_each(|value| filler.send(value.clone()).expect("the receiver is at hand"));
            (Feed { infeed: Some(infeed), outfeed: self.keeps_outfeed.then_some(outfeed) }, drain)
        };
        let (feeds, drains): (_, Vec<mpsc::Receiver<Tensor>>) = self.infeeds.iter().map(connect).unzip();
        Ok(Outcome { results: call(feeds)?, outfeeds: drains.iter().map(|drain| drain.try_iter().collect()).collect() })
    }

    /// Brings everything to the host of process 0, which alone writes. The others get nothing.
    pub fn finish(self, outcome: Outcome) -> Result<Option<Outcome>> {
        let outfeeds = self.transport.collect(outcome.outfeeds)?;
        let results = self.transport.collect(outcome.results)?;
        self.transport.close();
        Ok(results.zip(outfeeds).map(|(mut results, outfeeds)| {
            // A host that leads no team has sent an empty list.
            results.retain(|list| !list.is_empty());
            Outcome { results, outfeeds }
        }))
    }
}
