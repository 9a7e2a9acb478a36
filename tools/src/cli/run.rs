//! `hlo-run`: compiles or interprets a program, and calls it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::{ArgMatches, Parser, ValueEnum, value_parser};
use hlo_runtime::{Argument, Error, Result, Tensor, TensorRef, bail, random};
use itertools::Itertools;
use serde::Serialize;

use super::cache::CacheFlags;
use super::carry::Carry;
use super::dimensions::{self, Dimensions};
use super::inputs::{Binding, read_specs};
use super::limits::{self, Limits};
use super::output::Outputs;
use super::processes::{Outcome, ProcessFlags, Processes};
use super::program::{Callable, Outline, Program};
use super::{Failure, expect, has_extension, misuse};
use crate::{CompileOptions, Context, ContextOptions, Module, TensorFile, TensorSpec};

const EXAMPLES: &str = "Examples:
  hlo-run model.mlir --input 'dense<[1.0, 2.0]> : tensor<2xf32>'
  hlo-run model.mlir --input weights.safetensors --input image=cat.npy --output-dir results
  hlo-run model.mlir --random-inputs 1 --repeat 100 --stats - --print type
  hlo-run step.mlir --bind weights.safetensors --input state.npy --carry 0=state --repeat 100
  hlo-run model.hlox --input x.npy
  hlo-run libmodel.so --input x.npy --expect y.npy";

/// Runs a StableHLO, MHLO or CHLO program, and prints each result.
#[derive(Parser)]
#[command(name = "hlo-run", after_help = EXAMPLES, args_override_self = true)]
struct Arguments {
    /// MLIR text or bytecode, JSON, a portable artifact, XLA's HLO, a jax.export file, a SavedModel, a PyTorch/XLA
    /// folder, or a .hlox file or .so library from hlo-translate
    #[arg(default_value = "-")]
    program: PathBuf,
    /// The function to run [default: main, or the only public one]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// The next argument: a literal such as 'dense<[1, 2]> : tensor<2xi32>', a .npy, .npz or safetensors file, or
    /// FILE#KEY. NAME=VALUE sets an argument by name, and so does an archive whose keys are the names. The
    /// folder or .npz of an earlier run sets the arguments that its results stand for
    #[arg(long, value_name = "VALUE", help_heading = "Inputs")]
    input: Vec<String>,
    /// As --input, for values that never change, such as weights. Work that depends on them alone runs once
    #[arg(long, value_name = "VALUE", help_heading = "Inputs")]
    bind: Vec<String>,
    /// With --repeat, donate this result of each call to the next as this argument. Each is a number or a name
    #[arg(long, value_name = "RESULT=ARGUMENT", help_heading = "Inputs")]
    carry: Vec<String>,
    /// Read the --input files as raw buffers, which the tensor specs in this JSON file describe
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    input_spec: Option<PathBuf>,
    /// Fill the arguments that are not given
    #[arg(long, value_name = "SEED", help_heading = "Inputs")]
    random_inputs: Option<u64>,

    /// The value of a symbolic size, as in b=8, for --random-inputs and --summary
    #[arg(long, value_name = "NAME=SIZE", value_parser = dimensions::parse, value_delimiter = ',', help_heading = "Inputs")]
    dim: Vec<(String, usize)>,
    /// Write the results to this file; as tensors if it ends in .npz or .safetensors
    #[arg(short, value_name = "FILE", default_value = "-", help_heading = "Results")]
    output: PathBuf,
    /// Write 0.npy, 1.npy, … to this folder instead
    #[arg(long, value_name = "DIR", conflicts_with = "output", help_heading = "Results")]
    output_dir: Option<PathBuf>,
    /// How to print each result
    #[arg(long, value_enum, default_value_t, help_heading = "Results")]
    print: Print,
    /// The next result must match this value, which is written as for --input
    #[arg(long, value_name = "VALUE", help_heading = "Results")]
    expect: Vec<String>,
    /// Floats match within T × max(1, |expected|)
    #[arg(long, value_name = "T", default_value_t = 1e-4, value_parser = tolerance, help_heading = "Results")]
    tolerance: f64,
    /// Write the value of each interpreter.probe to this folder, with an index.csv
    #[arg(long, value_name = "DIR", help_heading = "Results")]
    probe_output_dir: Option<PathBuf>,

    /// What runs the program
    #[arg(long, value_enum, default_value_t, help_heading = "Execution")]
    engine: Engine,
    /// Evaluate nothing at compile time but shapes
    #[arg(long, help_heading = "Execution")]
    no_fold: bool,
    /// Do without the faster forms that round differently, such as Winograd's convolution
    #[arg(long, help_heading = "Execution")]
    plain_arithmetic: bool,
    /// Compile `?` dimensions as such, instead of giving them the inputs' sizes
    #[arg(long, help_heading = "Execution")]
    no_specialize: bool,
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..), help_heading = "Execution")]
    threads: Option<u16>,
    /// Accept attributes and unused ops of unknown dialects
    #[arg(long, help_heading = "Execution")]
    allow_unregistered_dialect: bool,

    /// Call the function N times
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..), help_heading = "Timing")]
    repeat: u32,
    /// Write the time to compile and the time of each call as JSON
    #[arg(long, value_name = "FILE", help_heading = "Timing")]
    stats: Option<PathBuf>,
    /// Print the time of each scope and each compiled kernel to standard error
    #[arg(long, help_heading = "Timing")]
    profile: bool,
    /// Write the kernels' times as a trace that Perfetto opens
    #[arg(long, value_name = "FILE", help_heading = "Timing")]
    profile_trace: Option<PathBuf>,
    /// Print the ops, weights, arithmetic and peak memory of each scope, and run nothing
    #[arg(long, help_heading = "Finding a fault")]
    summary: bool,
    /// Name the first op that makes a NaN or an infinity which reaches a result
    #[arg(long, help_heading = "Finding a fault")]
    find_nan: bool,
    /// Run again in f64, and list the ops where the error grows most
    #[arg(long, help_heading = "Finding a fault")]
    check_precision: bool,
    /// Write the IR after each stage to this folder
    #[arg(long, value_name = "DIR", help_heading = "Timing")]
    dump_ir: Option<PathBuf>,

    #[command(flatten)]
    cache: CacheFlags,
    #[command(flatten)]
    processes: ProcessFlags,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Engine {
    /// Native code
    #[default]
    Jit,
    /// The reference evaluator
    Interpreter,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Print {
    /// An MLIR literal that reads back exactly
    #[default]
    Literal,
    /// The elements joined by commas
    Values,
    /// Only the type
    Type,
}

#[derive(Default, Serialize)]
struct Stats {
    compile_ms: f64,
    run_ms: Vec<f64>,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value| value >= 0.0).ok_or("a tolerance is a number that is not negative")
}

/// Runs the tool on the process's arguments.
pub fn main() -> ExitCode {
    super::launch(run)
}

fn timed<T>(milliseconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    *milliseconds += start.elapsed().as_secs_f64() * 1e3;
    outcome
}

fn run() -> Result<(), Failure> {
    let (arguments, matches) = super::parse_arguments::<Arguments>()?;
    arguments.limits.enforce(true);
    arguments.check()?;
    let mut stats = Stats::default();
    let accepted = ContextOptions {
        allow_unregistered_dialects: arguments.allow_unregistered_dialect,
        all_dialects: false,
        map_weights: true,
    };
    let context = timed(&mut stats.compile_ms, || Context::with_options(&accepted));
    let mut options = arguments.options()?;
    let (is_compiled, path) = (arguments.engine == Engine::Jit, &arguments.program);
    let cache = arguments.cache.open().filter(|_| is_compiled && arguments.dump_ir.is_none());
    let program = timed(&mut stats.compile_ms, || Program::open(&context, path, (&accepted, &options), cache))?;
    let (file, outline) = (program.file.clone(), program.outline.clone());
    let (signature, grid) = (&outline.signature, outline.grid);
    super::warn(&file, &outline.warnings);
    let located = |error: Error| error.at(&file);
    if arguments.summary {
        let sizes = Dimensions::new(&arguments.dim, &outline).map_err(located)?;
        options.input_types = Some(signature.inputs.iter().map(|spec| sizes.ty(spec)).try_collect().map_err(located)?);
        let summary = program.module().and_then(|module| module.summary(&options)).map_err(located)?;
        return Ok(super::output::write(&arguments.output, |sink| writeln!(sink, "{summary}"))?);
    }

    let processes = Processes::new(&context, &arguments.processes, grid, &options.transport).map_err(located)?;
    let inputs = processes.hosted_teams().map(|team| {
        let values = arguments.values(&matches, &processes, team, signature.inputs.len());
        arguments.inputs(&context, &outline, &values, team)
    });
    let inputs: Vec<_> = inputs.try_collect().map_err(located)?;
    let expected = (0..processes.team_count()).map(|team| {
        let values = processes.values_of(team, &arguments.expect, signature.outputs.len());
        Binding::bind(&context, "--expect", (&signature.outputs, &[]), &values, None, None)
    });
    let expected: Vec<_> = expected.try_collect().map_err(located)?;
    options.input_types =
        (!arguments.no_specialize).then(|| inputs[0].iter().map(|input| input.0.ty().clone()).collect());
    for (port, (value, _)) in inputs[0].iter().enumerate().filter(|(_, input)| input.1) {
        options.bind(port, value.clone());
    }
    let carry = Carry::new(&arguments.carry, signature, &mut options).map_err(located)?;
    let unbound = |list: Vec<(Tensor, bool)>| list.into_iter().filter(|it| !it.1).map(|it| it.0).collect();
    let inputs: Vec<Vec<Tensor>> = inputs.into_iter().map(unbound).collect();
    limits::begin("compiling");
    if arguments.find_nan || arguments.check_precision {
        program.module().and_then(|module| arguments.examine(module, &options, &inputs[0])).map_err(located)?;
    }
    let callable = timed(&mut stats.compile_ms, || program.ready(&options, is_compiled)).map_err(located)?;
    let outcome = arguments.repeat(&mut stats, (&callable, &processes), inputs, &carry);
    if let Callable::Executable(executable) = &callable {
        let calls = stats.run_ms.len();
        if arguments.profile {
            super::profile::report(executable, calls);
        }
        if let Some(path) = &arguments.profile_trace {
            super::output::write(path, |sink| writeln!(sink, "{}", super::profile::trace(executable, calls)))?;
        }
    }
    let Some(outcome) = outcome.and_then(|outcome| processes.finish(outcome)).map_err(located)? else { return Ok(()) };

    let specs = result_specs(&signature.outputs, outcome.results.len());
    let results = outcome.results.concat();
    let checks = itertools::izip!(&specs, &results, expected.iter().flatten());
    let checks = checks.filter_map(|(spec, actual, expected)| Some((spec, actual, &expected.as_ref()?.1)));
    expect::compare(checks, arguments.tolerance).map_err(located)?;
    let mut files = Outputs::default();
    if let Some(folder) = &arguments.processes.outfeed {
        let mut outfeeds = outcome.outfeeds.iter().enumerate();
        outfeeds
            .try_for_each(|(process, values)| write_folder(&mut files, &folder.join(process.to_string()), values))?;
    }
    arguments.write(&mut files, &specs, &results)?;
    if let Some(path) = &arguments.stats {
        files.add(path, |sink| serde_json::to_writer(&mut *sink, &stats).map(|()| writeln!(sink))?)?;
    }
    Ok(files.commit()?)
}

/// The results of several processes follow each other, and their names start with the process's number.
fn result_specs(outputs: &[TensorSpec], teams: usize) -> Vec<TensorSpec> {
    let spec = |(port, (team, spec)): (usize, (usize, &TensorSpec))| {
        let name = if teams > 1 { format!("{team}/{}", spec.name) } else { spec.name.clone() };
        TensorSpec { name, port, ..spec.clone() }
    };
    (0..teams).cartesian_product(outputs).enumerate().map(spec).collect()
}

impl Arguments {
    /// Refuses flags that do not go together.
    fn check(&self) -> Result<(), Failure> {
        let (times, examines) = (self.profile || self.profile_trace.is_some(), self.find_nan || self.check_precision);
        if examines && self.engine != Engine::Jit {
            return Err(misuse("--find-nan and --check-precision compile the program, so they need --engine jit"));
        }
        if times && self.engine != Engine::Jit {
            return Err(misuse("--profile times compiled kernels, so it needs --engine jit"));
        }
        let compiles = times || self.no_fold || self.plain_arithmetic || self.engine != Engine::Jit;
        let kinds = [("so", "a library"), ("hlox", "a .hlox file")];
        match kinds.into_iter().find(|(extension, _)| has_extension(&self.program, extension)) {
            Some((_, kind)) if compiles || self.entry.is_some() || self.dump_ir.is_some() => Err(misuse(&format!(
                "{kind} is compiled already, so --engine, --entry, --no-fold, --plain-arithmetic, --profile and \
                 --dump-ir do not apply"
            ))),
            _ => Ok(()),
        }
    }

    /// Does --check-precision and --find-nan.
    fn examine(&self, module: &Module<'_>, options: &CompileOptions, inputs: &[Tensor]) -> Result<()> {
        let inputs = inputs.iter().map(Tensor::view).collect_vec();
        if self.check_precision {
            super::report(module.check_precision(options, &inputs)?);
        }
        match self.find_nan.then(|| module.find_nan(options, &inputs)).transpose()? {
            Some(Some(origin)) => return Err(Error::check_failed(origin.to_string())),
            Some(None) => super::report("no result holds a NaN or an infinity"),
            None => {}
        }
        Ok(())
    }

    /// One team's values of --input and --bind in the order of the command line, and whether each is bound.
    fn values(&self, matches: &ArgMatches, processes: &Processes, team: usize, ports: usize) -> Vec<(String, bool)> {
        let own = processes.values_of(team, &self.input, ports.saturating_sub(self.bind.len()));
        let placed = |flag, values: Vec<String>, is_bound| {
            matches.indices_of(flag).into_iter().flatten().zip(values).map(move |(at, value)| (at, (value, is_bound)))
        };
        placed("input", own, false).merge(placed("bind", self.bind.clone(), true)).map(|it| it.1).collect()
    }

    /// The value of each input, and whether it is bound.
    fn inputs(
        &self,
        context: &Context,
        outline: &Outline,
        values: &[(String, bool)],
        team: usize,
    ) -> Result<Vec<(Tensor, bool)>> {
        let (specs, unused) = (&outline.signature.inputs[..], &outline.unused[..]);
        let raw = self.input_spec.as_deref().map(read_specs).transpose()?;
        let flag = if self.bind.is_empty() { "--input" } else { "--input or --bind" };
        let given = Binding::bind(
            context,
            flag,
            (specs, unused),
            &values.iter().map(|it| it.0.clone()).collect_vec(),
            raw.as_deref(),
            Some(&outline.signature.outputs),
        )?;
        let mut sizes = Dimensions::new(&self.dim, outline)?;
        given
            .iter()
            .zip(specs)
            .try_for_each(|(given, spec)| given.iter().try_for_each(|it| sizes.learn(spec, it.1.shape())))?;
        let fill = |spec: &TensorSpec| match self.random_inputs {
            Some(seed) => random::input(seed, team * specs.len() + spec.port, sizes.ty(spec)?),
            None => {
                bail!("input {} (`{}`), a {spec}, has no value; pass --input or --random-inputs", spec.port, spec.name)
            }
        };
        let input = |(given, spec): (Option<(usize, Tensor)>, _)| match given {
            Some((at, value)) => Ok((value, values[at].1)),
            None => Ok((fill(spec)?, false)),
        };
        given.into_iter().zip(specs).map(input).collect()
    }

    fn options(&self) -> Result<CompileOptions> {
        let mut options = CompileOptions { entry: self.entry.clone(), fold: !self.no_fold, ..<_>::default() };
        options.threads = self.threads.map_or(0, usize::from);
        (options.profile, options.plain_arithmetic) =
            (self.profile || self.profile_trace.is_some(), self.plain_arithmetic);
        options.dump_ir = self.dump_ir.clone();
        super::probes::serve(&mut options, self.probe_output_dir.clone());
        self.processes.apply(&mut options)?;
        Ok(options)
    }

    fn repeat(
        &self,
        stats: &mut Stats,
        (callable, processes): (&Callable<'_>, &Processes),
        mut inputs: Vec<Vec<Tensor>>,
        carry: &Carry,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        limits::begin("running");
        for done in 0..self.repeat {
            if done > 0 {
                limits::count(done, self.repeat);
                // Freed first, so that many calls need no more memory than one.
                carry.advance(std::mem::take(&mut outcome.results), &mut inputs)?;
            }
            let arguments: Vec<Vec<Argument>> = inputs.iter_mut().map(|list| carry.arguments(list)).collect();
            outcome = timed(stats.run_ms.push_mut(0.0), || processes.call(|feeds| callable.call(arguments, feeds)))?;
        }
        Ok(outcome)
    }

    fn write(&self, files: &mut Outputs, specs: &[TensorSpec], results: &[Tensor]) -> Result<()> {
        if let Some(folder) = &self.output_dir {
            return write_folder(files, folder, results);
        }
        let are_unique = specs.iter().map(|spec| &spec.name).all_unique();
        let keys =
            specs.iter().map(|spec| if are_unique { spec.name.clone() } else { spec.port.to_string() }).collect_vec();
        let named: Vec<(&str, TensorRef)> =
            keys.iter().map(String::as_str).zip(results.iter().map(Tensor::view)).collect();
        files.add(&self.output, |sink| match (self.output.extension().and_then(|end| end.to_str()), results) {
            (Some("npz"), _) => TensorFile::write_npz(sink, &named),
            (Some("safetensors"), _) => TensorFile::write_safetensors(sink, &named),
            (Some("npy"), [result]) => TensorFile::write_npy(sink, result.view()),
            (Some("npy"), _) => {
                Err(std::io::Error::other(format!("{} results need .npz or --output-dir", results.len())))
            }
            _ => results.iter().try_for_each(|result| match self.print {
                Print::Literal => writeln!(sink, "{result}"),
                Print::Values => writeln!(sink, "{}", TensorSpec::join_values(result.view())),
                Print::Type => writeln!(sink, "{}", result.ty()),
            }),
        })
    }
}

fn write_folder(files: &mut Outputs, folder: &Path, results: &[Tensor]) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| {
        Error::invalid(format!("cannot create the folder: {error}")).at(folder.display().to_string())
    })?;
    results.iter().enumerate().try_for_each(|(port, result)| {
        files.add(&folder.join(format!("{port}.npy")), |sink| TensorFile::write_npy(sink, result.view()))
    })
}
