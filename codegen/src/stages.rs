//! The stages from linalg to the LLVM dialect, in their order.

use hlo_bridge::llvm::Target;
use hlo_bridge::{InsertionPoint, Op, OwnedOp, Reported, Rewriter};
use hlo_passes::pipeline::Pipeline;
use hlo_runtime::compiled::Plan;

use crate::buffers::Layout;
use crate::machine::Machine;
use crate::nest::{Launch, Nest};
use crate::panels::{self, Packed};
use crate::program::{Program, Step, TensorId};
use crate::{buffers, cpu, donation, emit, fuse, narrow, print, read, rows, schedule, split, tables};

/// The stages after which the loop IR can be printed, in order.
pub const STAGES: [&str; 5] = ["read", "fuse", "schedule", "rows", "buffers"];

/// How to compile.
#[derive(Clone, Debug)]
pub struct Options<'a> {
    /// What lowered the function. It names the entry, and keeps the IR of each stage.
    pub pipeline: &'a Pipeline,
    /// The threads that the code is tuned for and that compile it; 0 for one per core. Any number may run it.
    pub threads: usize,
    /// Whether the code records the time of each kernel.
    pub profile: bool,
    /// The machine that the code is for.
    pub target: Target,
    /// The inputs that a caller may donate, each with the output that it is meant for, if any.
    pub donors: Vec<(usize, Option<usize>)>,
    /// The inputs that never change, and that the caller is willing to [pack](Packed::pack).
    pub weights: Vec<usize>,
}

impl<'a> Options<'a> {
    /// The options for a function and a machine, with nothing else asked for.
    pub fn new(pipeline: &'a Pipeline, target: Target) -> Self {
        Self { pipeline, threads: 0, profile: false, target, donors: vec![], weights: vec![] }
    }

    fn machine(&self) -> Machine {
        match cpu::target(None, None).is_ok_and(|host| host == self.target) {
            true => Machine::host(&self.target, self.threads),
            false => Machine::typical(&self.target),
        }
    }
}

fn fill_tables(program: &mut Program<'_>, machine: &Machine, nest: &mut Nest, like: TensorId) -> Vec<Nest> {
    let mut fillers = tables::tabulate(program, nest, like);
    fillers.iter_mut().for_each(|filler| schedule::schedule(&program.graph, machine, filler));
    fillers
}

fn schedule_steps(program: &mut Program<'_>, machine: &Machine, steps: &mut Vec<Step>) {
    for mut step in std::mem::take(steps) {
        step.nested().into_iter().for_each(|inner| schedule_steps(program, machine, inner));
        if let Step::Launch(launch) = &mut step {
            let named = launch.named;
            launch.nests[0].normalize(&mut program.graph);
            narrow::unpack(program, &mut launch.nests[0]);
            let mut before = vec![];
            for mut partial in split::schedule_and_split(program, machine, &mut launch.nests[0], named) {
                before.extend(fill_tables(program, machine, &mut partial, named));
                before.push(partial);
            }
            before.extend(fill_tables(program, machine, &mut launch.nests[0], named));
            narrow::tabulate_fields(&mut program.graph, &mut launch.nests[0]);
            steps.extend(
                before
                    .into_iter()
                    .map(|nest| Step::Launch(Launch { nests: vec![nest], base: None, rows: None, named }.into())),
            );
        }
        steps.push(step);
    }
}

/// Runs the stages. After each, `show` gets its place in [`STAGES`] and a way to print the program.
fn plan<'c>(
    module: Op<'c>,
    options: &Options,
    machine: &Machine,
    mut show: impl FnMut(usize, &dyn Fn() -> String) -> Result<(), Reported>,
) -> Result<(Program<'c>, Layout), Reported> {
    let mut program = read::read(module, &options.pipeline.entry)?;
    if let Some((input, _)) = options.donors.iter().find(|donor| donor.0 >= program.inputs.len()) {
        return Err(module.location().error(format_args!("there is no input {input} to donate")));
    }
    program.graph.vectors = machine.vectors;
    let bytes = program.arguments.iter().filter_map(|&input| program.static_bytes(input)).fold(0, i64::saturating_add);
    program.has_cold_inputs = bytes > machine.l2 * machine.threads;
    let given = options.weights.iter().filter_map(|&input| program.arguments.get(input).copied());
    program.graph.weights =
        given.filter(|&it| program[it].element.bits() >= 8 && !program[it].element.is_complex()).collect();
    show(0, &|| print::print(&program, None))?;
    fuse::fuse(&mut program, &options.donors);
    show(1, &|| print::print(&program, None))?;
    let mut steps = std::mem::take(&mut program.body.steps);
    schedule_steps(&mut program, machine, &mut steps);
    program.body.steps = steps;
    program.packed = panels::choose(&mut program);
    show(2, &|| print::print(&program, None))?;
    rows::group(&mut program, machine);
    show(3, &|| print::print(&program, None))?;
    let mut layout = buffers::plan(&mut program);
    layout.reuses = donation::reuses(&program, &layout, &options.donors);
    show(4, &|| print::print(&program, Some(&layout)))?;
    Ok((program, layout))
}

/// The loop IR of a lowered module after the stage at this place in [`STAGES`]. It assumes typical caches, so the text
/// is the same on every machine.
pub fn loops(module: Op<'_>, options: &Options, stage: usize) -> Result<String, Reported> {
    let (mut machine, mut text) = (Machine::typical(&options.target), String::new());
    if options.threads > 0 {
        machine.threads = options.threads as i64;
    }
    plan(module, options, &machine, |done, print| {
        text.extend((done == stage).then(print));
        Ok(())
    })?;
    Ok(text)
}

/// Each with whether LLVM is to optimise it.
type Modules<'c> = Vec<(OwnedOp<'c>, bool)>;

/// The program as [modules](emit::emit) of the LLVM dialect, and what the runtime needs to know of them.
pub fn generate<'c>(
    module: Op<'c>,
    options: &Options,
    modules: usize,
) -> Result<(Modules<'c>, Plan, Vec<Packed>), Reported> {
    let machine = options.machine();
    let (mut program, layout) = plan(module, options, &machine, |stage, print| {
        options.pipeline.dump(module, &format!("{}.loops", STAGES[stage]), print)
    })?;
    let emitted = emit::emit(module.context(), &mut program, &layout, &machine, modules, options.profile);
    let Program { inputs, outputs, constants, sites, packed, .. } = program;
    let (arena_bytes, scratch_bytes) = (layout.arena_bytes as usize, emitted.scratch_bytes as usize);
    let (profile, efforts) = emitted.profile.into_iter().unzip();
    Ok((
        emitted.modules,
        Plan { inputs, outputs, constants, reuses: layout.reuses, sites, arena_bytes, scratch_bytes, profile, efforts },
        packed,
    ))
}

/// Replaces the contents of a lowered module by the LLVM dialect for its entry function.
pub fn to_llvm(module: Op<'_>, options: &Options) -> Result<(), Reported> {
    let (generated, ..) = generate(module, options, 0)?;
    let (rewriter, old) = (Rewriter::new(module.context()), module.children().collect::<Vec<_>>());
    old.into_iter().for_each(|op| rewriter.erase(op));
    rewriter.set_insertion_point(InsertionPoint::End(module.region(0).block()));
    generated[0].0.children().for_each(|op| _ = rewriter.clone_op(op, &[], &[]));
    Ok(())
}
