//! `hlo-run`: compiles or interprets a program, and calls it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::{Parser, ValueEnum, value_parser};
use hlo_runtime::{Error, Result, Tensor, TensorRef, random};
use itertools::Itertools;
use serde::Serialize;

use super::inputs::{Binding, read_specs};
use super::processes::{Outcome, ProcessFlags, Processes};
use super::{Failure, expect, output};
use crate::load::Input;
use crate::{CompileOptions, Context, ContextOptions, ProfileRow, TensorFile, TensorSpec};

/// Runs a StableHLO, MHLO or CHLO program, and prints each result.
#[derive(Parser)]
#[command(name = "hlo-run", version, args_override_self = true)]
struct Arguments {
    /// MLIR text or bytecode, JSON, a portable artifact, a jax.export file or a PyTorch/XLA folder
    #[arg(default_value = "-")]
    program: PathBuf,
    /// The function to run [default: main, or the only public one]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// The next argument: a literal such as 'dense<[1, 2]> : tensor<2xi32>', a .npy, .npz or safetensors file, or
    /// FILE#KEY. NAME=VALUE sets an argument by name, and so does an archive whose keys are the names
    #[arg(long, value_name = "VALUE", help_heading = "Inputs")]
    input: Vec<String>,
    /// Read the --input files as raw buffers, which the tensor specs in this JSON file describe
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    input_spec: Option<PathBuf>,
    /// Fill the arguments that are not given
    #[arg(long, value_name = "SEED", help_heading = "Inputs")]
    random_inputs: Option<u64>,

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

    /// What runs the program
    #[arg(long, value_enum, default_value_t, help_heading = "Execution")]
    engine: Engine,
    /// Evaluate nothing at compile time but shapes
    #[arg(long, help_heading = "Execution")]
    no_fold: bool,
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
    /// Print the time of each compiled kernel to standard error
    #[arg(long, help_heading = "Timing")]
    profile: bool,
    /// Write the IR after each stage to this folder
    #[arg(long, value_name = "DIR", help_heading = "Timing")]
    dump_ir: Option<PathBuf>,

    #[command(flatten)]
    processes: ProcessFlags,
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
    let arguments: Arguments = super::parse_arguments();
    if arguments.profile && arguments.engine != Engine::Jit {
        super::report("error: --profile times compiled kernels, so it needs --engine jit");
        return Err(Failure::Status(super::USAGE));
    }
    let mut stats = Stats::default();
    let accepted =
        ContextOptions { allow_unregistered_dialects: arguments.allow_unregistered_dialect, all_dialects: false };
    let context = timed(&mut stats.compile_ms, || Context::with_options(&accepted));
    let module = timed(&mut stats.compile_ms, || Input::from_argument(&arguments.program)?.load(&context))?;
    let located = |error: Error| error.at(&module.file);

    let signature = module.signature(arguments.entry.as_deref())?;
    let mut options = arguments.options().map_err(located)?;
    let grid = module.grid(&options)?;
    let processes = Processes::new(&context, &arguments.processes, grid, &options.transport).map_err(located)?;
    let inputs = processes.hosted_teams().map(|team| arguments.inputs(&context, &signature.inputs, &processes, team));
    let inputs: Vec<_> = inputs.try_collect().map_err(located)?;
    let expected = (0..processes.team_count()).map(|team| {
        let values = processes.values_of(team, &arguments.expect, signature.outputs.len());
        Binding::bind(&context, "--expect", &signature.outputs, &values, None)
    });
    let expected: Vec<_> = expected.try_collect().map_err(located)?;
    options.input_types =
        (!arguments.no_specialize).then(|| inputs[0].iter().map(|input| input.ty().clone()).collect());
    let inputs = inputs.iter().map(|inputs| inputs.iter().map(Tensor::view).collect_vec()).collect_vec();
    let inputs = inputs.iter().map(Vec::as_slice).collect_vec();
    let outcome = match arguments.engine {
        Engine::Jit => {
            let executable = timed(&mut stats.compile_ms, || module.compile_with(&options))?;
            let outcome = arguments.repeat(&mut stats, || processes.call(|feeds| executable.call_each(&inputs, feeds)));
            if arguments.profile {
                report_profile(executable.profile());
            }
            outcome
        }
        Engine::Interpreter => {
            let interpreter = timed(&mut stats.compile_ms, || module.interpreter(&options))?;
            arguments.repeat(&mut stats, || processes.call(|feeds| interpreter.call_each(&inputs, feeds)))
        }
    };
    let Some(outcome) = outcome.and_then(|outcome| processes.finish(outcome)).map_err(located)? else { return Ok(()) };

    let specs = result_specs(&signature.outputs, outcome.results.len());
    let results = outcome.results.concat();
    for ((spec, actual), expected) in specs.iter().zip(&results).zip(expected.iter().flatten()) {
        let Some(expected) = expected else { continue };
        expect::compare(spec, actual.view(), expected.view(), arguments.tolerance).map_err(located)?;
    }
    if let Some(folder) = &arguments.processes.outfeed {
        let mut outfeeds = outcome.outfeeds.iter().enumerate();
        outfeeds.try_for_each(|(process, values)| write_folder(&folder.join(process.to_string()), values))?;
    }
    arguments.write(&specs, &results)?;
    if let Some(path) = &arguments.stats {
        output::write(path, |sink| serde_json::to_writer(&mut *sink, &stats).map(|()| writeln!(sink))?)?;
    }
    Ok(())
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
    fn inputs(
        &self,
        context: &Context,
        specs: &[TensorSpec],
        processes: &Processes,
        team: usize,
    ) -> Result<Vec<Tensor>> {
        let raw = self.input_spec.as_deref().map(read_specs).transpose()?;
        let values = processes.values_of(team, &self.input, specs.len());
        let given = Binding::bind(context, "--input", specs, &values, raw.as_deref())?;
        let fill = |spec: &TensorSpec| {
            let advice = match (self.random_inputs, spec.static_type()) {
                (Some(seed), Some(ty)) => return random::input(seed, team * specs.len() + spec.port, ty),
                (_, None) => "pass --input, from which its sizes follow",
                (None, _) => "pass --input or --random-inputs",
            };
            Err(Error::invalid(format!("input {} (`{}`), a {spec}, has no value; {advice}", spec.port, spec.name)))
        };
        given.into_iter().zip(specs).map(|(value, spec)| value.map_or_else(|| fill(spec), Ok)).collect()
    }

    fn options(&self) -> Result<CompileOptions> {
        let mut options = CompileOptions::default();
        options.entry = self.entry.clone();
        options.fold = !self.no_fold;
        options.threads = self.threads.map_or(0, usize::from);
        options.profile = self.profile;
        options.dump_ir = self.dump_ir.clone();
        self.processes.apply(&mut options)?;
        Ok(options)
    }

    fn repeat(&self, stats: &mut Stats, call: impl Fn() -> Result<Outcome>) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for _ in 0..self.repeat {
            // Freed first, so that many calls need no more memory than one.
            outcome.results.clear();
            outcome = timed(stats.run_ms.push_mut(0.0), &call)?;
        }
        Ok(outcome)
    }

    fn write(&self, specs: &[TensorSpec], results: &[Tensor]) -> Result<()> {
        if let Some(folder) = &self.output_dir {
            return write_folder(folder, results);
        }
        let are_unique = specs.iter().map(|spec| &spec.name).all_unique();
        let keys =
            specs.iter().map(|spec| if are_unique { spec.name.clone() } else { spec.port.to_string() }).collect_vec();
        let named: Vec<(&str, TensorRef)> =
            keys.iter().map(String::as_str).zip(results.iter().map(Tensor::view)).collect();
        output::write(&self.output, |sink| match (self.output.extension().and_then(|end| end.to_str()), results) {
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

/// Prints a table, with the slowest kernel first.
fn report_profile(mut rows: Vec<ProfileRow>) {
    rows.sort_by_key(|row| std::cmp::Reverse(row.time));
    let total = rows.iter().map(|row| row.time.as_secs_f64()).sum::<f64>().max(f64::MIN_POSITIVE);
    super::report(format_args!("{:>6} {:>10} {:>8}  kernel", "share", "total ms", "calls"));
    for ProfileRow { name, location, calls, time, .. } in rows {
        let (share, milliseconds) = (100.0 * time.as_secs_f64() / total, time.as_secs_f64() * 1e3);
        let place = location.map_or(String::new(), |location| format!(" at {location}"));
        super::report(format_args!("{share:5.1}% {milliseconds:10.3} {calls:8}  {name}{place}"));
    }
}

fn write_folder(folder: &Path, results: &[Tensor]) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| {
        Error::invalid(format!("cannot create the folder: {error}")).at(folder.display().to_string())
    })?;
    results.iter().enumerate().try_for_each(|(port, result)| {
        output::write(&folder.join(format!("{port}.npy")), |sink| TensorFile::write_npy(sink, result.view()))
    })
}
