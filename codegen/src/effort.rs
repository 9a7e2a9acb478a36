//! How much a launch does: for the runtime to divide it, and for the profile.

use hlo_runtime::compiled::{Effort, TASK_CYCLES};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::nest::{Launch, Nest};
use crate::program::{Definition, Program, View};
use crate::scalar::{Binary, Buffer, Graph, Id, Ids, Kind, depends};
use crate::schedule::{cycles, iterations};

/// The most cycles that one nest is said to take, so that sums do not overflow.
const MAX_CYCLES: i64 = 1 << 50;

/// What one core gets from memory.
const COLD_BYTES_PER_CYCLE: f64 = 3.0;

/// The bytes of the inputs that a nest reads, if the program's inputs are too large to stay in the cache.
fn cold_bytes(graph: &Graph, program: &Program<'_>, nest: &Nest) -> f64 {
    let read = |load: Id| {
        let Buffer::Tensor(tensor) = graph.buffer(load)? else { return None };
        let loops =
            nest.all_loops().filter(|&index| graph.is_static(index) && graph.depends(load) & graph.depends(index) != 0);
        let reached = iterations(graph, loops) * graph.ty(load).bytes() as f64;
        let whole = bytes(graph, program, &program.view(tensor))? as f64;
        matches!(program[tensor].definition, Definition::Given(_)).then_some((tensor, reached.min(whole)))
    };
    let loads = graph.loads(nest.expressions().filter(|_| program.has_cold_inputs)).into_iter().filter_map(read);
    loads.unique_by(|load| load.0).map(|load| load.1).sum()
}

/// About how many cycles a launch takes.
pub fn work(graph: &mut Graph, program: &Program<'_>, launch: &Launch) -> Id {
    let mut total = graph.index(0);
    for nest in &launch.nests {
        let (fixed, dynamic): (Ids, Ids) = nest.all_loops().partition(|&index| graph.is_static(index));
        let cycles = (cycles(graph, nest) * iterations(graph, fixed))
            .max(cold_bytes(graph, program, nest) / COLD_BYTES_PER_CYCLE);
        let each = graph.index((cycles as i64).clamp(1, MAX_CYCLES));
        let extents: Ids = dynamic.into_iter().map(|index| graph.extent(index)).chain([each]).collect();
        let product = graph.volume(&extents);
        total = graph.binary(Binary::Add, total, product);
    }
    total
}

/// The multiplications and additions in a step of a nest's sum of products.
fn operations(graph: &Graph, nest: &Nest) -> f64 {
    let each = |id: Id| match graph[id].kind {
        Kind::Fma => 2.0,
        Kind::Dot(fields) => 2.0 * f64::from(fields),
        Kind::Binary(Binary::Add)
            if graph[id].operands.iter().any(|&it| graph[it].kind == Kind::Binary(Binary::Mul)) =>
        {
            2.0
        }
        _ => 0.0,
    };
    graph.reachable(nest.level(true), |id| graph.depends(id) & depends::ACCUMULATOR != 0).into_iter().map(each).sum()
}

/// The effort of a launch that can be cut into so many pieces.
pub fn of_launch(graph: &mut Graph, program: &Program<'_>, launch: &Launch, pieces: f64) -> Effort {
    let (mut effort, mut touched, work) = (Effort::default(), FxHashMap::default(), work(graph, program, launch));
    let Some(work) = graph.as_int(work) else { return effort };
    for nest in &launch.nests {
        effort.operations += (operations(graph, nest) * iterations(graph, nest.all_loops())) as u64;
        let loads = graph.loads(nest.expressions()).into_iter().map(|it| (graph.buffer(it), graph[it].operands[0], it));
        for (buffer, offset, value) in loads.chain(nest.stores.iter().map(|it| (Some(it.buffer), it.offset, it.value)))
        {
            let Some(Buffer::Tensor(tensor)) = buffer else { continue };
            let loops = nest.all_loops().filter(|&index| graph.depends(offset) & graph.depends(index) != 0);
            *touched.entry(tensor).or_insert(0.0) += iterations(graph, loops) * graph.ty(value).bytes() as f64;
        }
    }
    touched.retain(|tensor, _| launch.rows.as_ref().is_none_or(|rows| !rows.local.contains(tensor)));
    let distinct = |(tensor, reached): (_, f64)| {
        bytes(graph, program, &program.view(tensor)).unwrap_or(u64::MAX).min(reached as u64)
    };
    effort.bytes = touched.into_iter().map(distinct).sum();
    effort.parts = (pieces as u64).min(work as u64 / TASK_CYCLES as u64).max(1);
    effort
}

/// The effort of a call of the runtime that touches these tensors.
pub fn of_call<'a>(graph: &Graph, program: &Program<'_>, views: impl Iterator<Item = &'a View>) -> Effort {
    let mut effort = Effort::default();
    effort.bytes = views.map(|view| bytes(graph, program, view)).sum::<Option<_>>().unwrap_or(0);
    effort
}

/// The multiplications and additions of `hlo.tiles`, given its left operand and its result.
pub fn of_tiles(graph: &Graph, left: &View, result: &View) -> Option<u64> {
    let mut sizes = left.shape.get(2..)?.iter().chain(&result.shape);
    sizes.try_fold(2u64, |all, &size| all.checked_mul(graph.as_int(size)? as u64))
}

fn bytes(graph: &Graph, program: &Program<'_>, view: &View) -> Option<u64> {
    let element = program[view.tensor].element.bytes() as u64;
    view.shape.iter().try_fold(element, |bytes, &size| bytes.checked_mul(graph.as_int(size)? as u64))
}
