//! Copies an operand that a nest reads often, against the grain or through a conversion, into a table whose order
//! suits the vector loop.

use itertools::Itertools;

use super::nest::{Nest, Store};
use super::program::{Program, TensorId, element_of};
use super::scalar::{Buffer, Graph, Id, Ids, Kind, depends};
use super::schedule::iterations;

/// How often each element must be read, and how many reads there must be, for a table to repay its making.
const MIN_REUSE: f64 = 32.0;
const MIN_READS: f64 = 131_072.0;
const MAX_ENTRIES: f64 = 16e6;
/// A stride of this many bytes defeats both the cache and its prefetcher.
const FAR_BYTES: i64 = 1024;
/// The fewest steps of a reduction at such a stride that are worth a table.
const MIN_FAR_STEPS: i64 = 64;
/// The fewest iterations of the vector loop that repay a table of a broadcast operand.
const MIN_BROADCAST_COLUMNS: f64 = 128.0;

/// The loops that an offset or a value depends on, if a table over them pays.
pub fn table_loops(graph: &Graph, nest: &Nest, offset: Id) -> Option<Ids> {
    let loops: Ids = nest.all_loops().filter(|&index| graph.depends(offset) & graph.depends(index) != 0).collect();
    let (reads, entries) = (iterations(graph, nest.all_loops()), iterations(graph, loops.iter().copied()));
    let is_plain = graph.depends(offset) & depends::ACCUMULATOR == 0 && nest.serial.is_none();
    let always_runs = graph.are_static(nest.all_loops());
    (is_plain && always_runs && reads >= MIN_READS && entries * MIN_REUSE <= reads && entries <= MAX_ENTRIES)
        .then_some(loops)
}

/// What a contraction would compute on scalars for each row of each tile, such as the widening of a narrow operand.
fn computed_broadcasts(graph: &Graph, nest: &Nest, vector: Id) -> Vec<Id> {
    if nest.fold.is_none() || nest.tile.unrolled.is_none() || !nest.loops.contains(&vector) {
        return vec![];
    }
    let varies = |id: Id| graph.depends(id) & (graph.depends(vector) | depends::ACCUMULATOR) != 0;
    let users = graph.reachable(nest.level(true), |id| varies(id) && graph.buffer(id).is_none());
    let is_computed = |&id: &Id| !varies(id) && graph.depends(id) & depends::MEMORY != 0 && graph.buffer(id).is_none();
    users.into_iter().flat_map(|id| graph[id].operands.clone()).filter(is_computed).unique().collect()
}

/// Rewrites the strided loads of a scheduled nest, and gives the nests that fill their tables.
pub fn tabulate(program: &mut Program<'_>, nest: &mut Nest, like: TensorId) -> Vec<Nest> {
    let Some((vector, ..)) = nest.tile.vector else { return vec![] };
    let graph = &program.graph;
    let packed = graph.loads(nest.tile.packed.iter().copied());
    let strided =
        graph.loads(nest.expressions()).into_iter().filter(|load| !packed.contains(load)).filter_map(|load| {
            let offset = Some(graph[load].operands[0]).filter(|&it| graph.depends(it) & depends::LANE == 0)?;
            let is_strided = match graph.stride(offset, vector) {
                // A contraction's broadcast operand takes a cache line for each step, if it lies across the reduction.
                Some(0) => nest.reduced().last().is_some_and(|&step| {
                    let is_far =
                        graph.stride(offset, step).is_some_and(|stride| stride * graph.ty(load).bytes() >= FAR_BYTES);
                    is_far
                        && nest.tile.unrolled.is_some()
                        && nest.loops.contains(&vector)
                        && graph.trips(vector) as f64 >= MIN_BROADCAST_COLUMNS
                        && graph.trips(step) >= MIN_FAR_STEPS
                }),
                stride => stride != Some(1),
            };
            Some((table_loops(graph, nest, offset).filter(|_| is_strided)?, (load, element_of(graph.ty(load))?)))
        });
    let computed = computed_broadcasts(graph, nest, vector);
    let inside = graph.loads(computed.iter().copied());
    let tabled = |id: Id| Some((table_loops(graph, nest, id)?, (id, element_of(graph.ty(id))?)));
    let strided =
        strided.filter(|(_, (load, _))| !inside.contains(load)).chain(computed.into_iter().filter_map(tabled));
    let mut fillers = vec![];
    for (mut loops, loads) in strided.into_group_map().into_iter().sorted() {
        loops.sort_by_key(|&index| index == vector);
        let shape: Ids = loops.iter().map(|&index| program.graph.extent(index)).collect();
        let offset = program.graph.flatten(&loops, &shape);
        let (mut filler, mut pairs) = (Nest { loops, ..Nest::default() }, vec![]);
        for (load, element) in loads {
            let buffer = Buffer::Tensor(program.temporary(like, element, shape.clone()).tensor);
            filler.stores.push(Store { buffer, offset, value: load, inner: false });
            pairs.push((load, program.graph.node(Kind::Load(buffer), program.graph.ty(load), &[offset])));
        }
        nest.substitute(&mut program.graph, pairs);
        fillers.push(filler);
    }
    fillers
}
