//! Turns a planned program into modules of the LLVM dialect.

mod builder;
mod host;
mod kernel;
mod loops;
mod memory;
mod narrow;
mod ops;
mod packing;
mod polls;
mod tile;
mod values;

use hlo_bridge::{Context, OwnedOp};
use hlo_runtime::compiled::{Effort, ProfileRow};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::builder::Builder;
use self::kernel::{Kernel, Word, signature};
use self::ops::Llvm;
use self::polls::{MAX_UNPOLLED_CYCLES, Stop};
use super::buffers::Layout;
use super::machine::{LINE_BYTES, Machine};
use super::nest::Launch;
use super::program::Program;
use super::scalar::{Compare, Graph, Ty};
use super::schedule::iterations;

/// A module of fewer ops is compiled sooner than another thread can set LLVM up.
const MODULE_OPS: usize = 60;
/// How many ops of the entry point compile in the time of one op of a kernel.
const HOST_OPS_PER_OP: usize = 2;
/// The bytes of the first cache that each column of a transposing task takes.
const TRANSPOSED_COLUMN_BYTES: i64 = 256;
/// How many second caches the rows that share a packed operand may fill, at this many bytes an element.
const PACKED_ROWS_L2S: i64 = 8;
const PACKED_ROWS_ELEMENT_BYTES: f64 = 4.0;
/// The share of one that they may fill if the operand was packed ahead, so that more blocks cost nothing.
const PANEL_ROWS_L2_SHARE: f64 = 0.4;
/// The fewest rows that repay packing an operand again.
const MIN_PACKED_ROWS: f64 = 256.0;

/// A nest's part in a group.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Member {
    kernel: usize,
    /// The iterations of its first loop in each row, and the extent of its second.
    per_row: i64,
    second: i64,
    /// For each of its words, if that is a local tensor: the place in scratch memory, and the bytes of a row.
    locals: Vec<Option<(i64, i64)>>,
}

/// Calls each member on each block of rows. Its words are those of its members.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Group {
    block: i64,
    members: Vec<Member>,
    /// Whether it polls after each member, which may have returned early.
    is_long: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Function {
    Kernel(Box<Kernel>),
    Group(Group),
}

/// The distinct functions that the entry point needs.
#[derive(Default)]
struct Functions {
    numbers: FxHashMap<Function, usize>,
    scratch_bytes: i64,
}

fn whole_lines(bytes: i64) -> i64 {
    (bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES
}

/// The most cycles that a launch can take, as `polls` counts them.
fn longest(graph: &Graph, launch: &Launch) -> f64 {
    launch.nests.iter().map(|nest| polls::longest(graph, nest, 0)).sum()
}

fn symbol(number: usize) -> String {
    format!("hlo_kernel{number}")
}

impl Functions {
    fn intern(&mut self, function: Function) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(function).or_insert(next)
    }

    /// The function that runs a launch, and its arguments.
    fn add(&mut self, graph: &mut Graph, program: &Program<'_>, launch: &Launch) -> (String, Vec<Word>) {
        let (mut kernels, mut scratch) = (vec![], 0);
        for nest in &launch.nests {
            let (kernel, words) = Kernel::new(graph, nest.clone());
            scratch = packing::packing(graph, nest).into_iter().fold(scratch, i64::max);
            kernels.push((self.intern(Function::Kernel(kernel.into())), words));
        }
        let mut number = kernels[0].0;
        if let Some(rows) = &launch.rows {
            let mut locals = vec![];
            for &tensor in &rows.local {
                let count: i64 = program[tensor].shape.iter().filter_map(|&size| graph.as_int(size)).product();
                let row = count * program[tensor].element.bytes() as i64 / rows.count;
                locals.push((Word::Tensor(tensor), (scratch, row)));
                scratch += whole_lines(row * rows.block) + LINE_BYTES;
            }
            let local = |word: &Word| locals.iter().find(|local| local.0 == *word).map(|local| local.1);
            let members = kernels.iter().zip(&launch.nests).map(|((kernel, words), nest)| Member {
                kernel: *kernel,
                per_row: graph.trips(nest.loops[0]) / rows.count,
                second: nest.loops.get(1).map_or(1, |&index| graph.trips(index)),
                locals: words.iter().map(local).collect(),
            });
            let is_long = longest(graph, launch) > MAX_UNPOLLED_CYCLES;
            number = self.intern(Function::Group(Group { block: rows.block, members: members.collect(), is_long }));
        }
        self.scratch_bytes = self.scratch_bytes.max(scratch);
        (symbol(number), kernels.into_iter().flat_map(|kernel| kernel.1).collect())
    }

    /// How much of its second loop a task should take, so that what it reads again is still in the cache.
    fn block(&self, graph: &Graph, machine: &Machine, launch: &Launch) -> i64 {
        let nest = &launch.nests[0];
        match nest.divided() {
            _ if launch.rows.is_some() => i64::MAX,
            [_, _] if nest.fold.is_none() && nest.tile.unrolled.is_some() => machine.l1 / TRANSPOSED_COLUMN_BYTES,
            &[first, _] if !nest.tile.packed.is_empty() && nest.tile.vector.is_some_and(|vector| vector.0 == first) => {
                let row = PACKED_ROWS_ELEMENT_BYTES * iterations(graph, nest.all_loops().skip(2));
                let least = MIN_PACKED_ROWS / iterations(graph, nest.loops[2..].iter().copied());
                if !nest.tile.is_packed_ahead() {
                    return ((PACKED_ROWS_L2S * machine.l2) as f64 / row).max(least).ceil() as i64;
                }

                (PANEL_ROWS_L2_SHARE * machine.l2 as f64 / row).max(least / 2.0).ceil() as i64
            }
            _ => i64::MAX,
        }
    }
}

fn emit_group(b: &mut Builder<'_>, name: &str, &Group { block, ref members, is_long }: &Group) {
    let parameters = b.define(name, &signature(b), None, false);
    let (start, end, scratch) = (parameters[1], parameters[2], parameters[5]);
    let (mut given, mut arguments) = (0.., vec![]);
    for member in members {
        let words: Vec<_> =
            (&mut given).take(member.locals.len()).map(|at| b.load_word(parameters[0], at, b.word)).collect();
        arguments.push(b.stack(words.len()));
        b.store_words(arguments[arguments.len() - 1], &words);
    }
    let (inside, after) = (b.block([start]), b.block([]));
    b.jump(inside, &[start]);
    let top = b.enter(inside)[0];
    let bottom = b.alike(Llvm::SMin, &[b.alike(Llvm::Add, &[top, b.number(block)]), end]);
    let times = |value, factor| b.alike(Llvm::Mul, &[value, b.number(factor)]);
    for (member, words) in members.iter().zip(arguments) {
        // A local tensor is given the address that puts the block's first row at its place.
        for (at, (place, row)) in member.locals.iter().enumerate().filter_map(|(at, local)| Some((at, (*local)?))) {
            let address = b.advance(b.advance_by(scratch, Ty::Int(8), place), Ty::Int(8), times(top, -row));
            b.store(b.advance_by(words, Ty::I64, at as i64), address);
        }
        let operands = [
            words,
            times(top, member.per_row),
            times(bottom, member.per_row),
            b.number(0),
            b.number(member.second),
            scratch,
            parameters[6],
        ];
        b.declare(&symbol(member.kernel), &signature(b), None);
        b.call(Some(&symbol(member.kernel)), &operands, None);
        if is_long {
            Stop { byte: parameters[6], exit: after }.poll(b);
        }
    }
    b.branch(b.compare_words(Compare::Lt, bottom, end), [inside, after], &[bottom], false);
    b.enter(after);
    b.finish(&[]);
}

pub struct Emitted<'c> {
    /// Each with whether LLVM is to optimise it.
    pub modules: Vec<(OwnedOp<'c>, bool)>,
    pub scratch_bytes: i64,
    pub profile: Vec<(ProfileRow, Effort)>,
}

/// LLVM's register allocator and scheduler take more than linear time, which shows in an entry point of more ops than
/// this. It gets a module of its own that is not optimised, at a cost of some nanoseconds for each step.
const MOST_OPTIMIZED_HOST_OPS: usize = 16_000;

/// Emits the program into `modules` modules of about equal size at most, which can be compiled side by side, and one
/// more for a huge entry point. With 0, all goes into one.
pub fn emit<'c>(
    context: Context<'c>,
    program: &mut Program<'c>,
    layout: &Layout,
    machine: &Machine,
    modules: usize,
    profile: bool,
) -> Emitted<'c> {
    let (mut functions, mut rows, mut first) = (Functions::default(), vec![], Builder::new(context));
    host::emit(&mut first, program, (layout, machine), &mut functions, profile.then_some(&mut rows));

    let (huge, first) = match first.function_size() {
        ops if ops > MOST_OPTIMIZED_HOST_OPS && modules > 0 => {
            (Some((first.module, false)), (0, Builder::new(context)))
        }
        ops => (None, (ops / HOST_OPS_PER_OP, first)),
    };
    let mut builders = vec![first];
    for (function, &number) in functions.numbers.iter().sorted_by_key(|entry| entry.1) {
        if builders.len() < modules && builders.iter().all(|builder| builder.0 > MODULE_OPS) {
            builders.push((0, Builder::new(context)));
        }
        let (ops, b) = builders.iter_mut().min_by_key(|builder| builder.0).expect("there is a first");
        match function {
            Function::Kernel(kernel) => kernel.emit(&mut program.graph, b, &symbol(number)),
            Function::Group(group) => emit_group(b, &symbol(number), group),
        }
        *ops += b.function_size();
    }
    Emitted {
        modules: builders.into_iter().map(|builder| (builder.1.module, true)).chain(huge).collect(),
        scratch_bytes: functions.scratch_bytes,
        profile: rows,
    }
}
