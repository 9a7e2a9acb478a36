//! Groups consecutive nests that work on the same rows, so that each block of rows passes through all of them while it
//! is in the cache. What only the group reads never leaves scratch memory.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::index::gcd;
use super::machine::Machine;
use super::nest::{Launch, Nest, Rows};
use super::program::{Definition, Program, Step, TensorId, parts, visit};
use super::scalar::{Buffer, Graph, Id, Ids};
use super::schedule::iterations;

const MAX_NESTS: usize = 12;
/// How many blocks of the widest tensor fit in the first cache.
const BLOCKS_PER_L1: i64 = 4;
/// With this many blocks for each thread, they need not divide evenly.
const BLOCKS_PER_THREAD: i64 = 4;

/// Whether each iteration of `row` keeps to its own equal share of a tensor.
pub fn keeps_to_row(program: &Program<'_>, row: Id, tensor: TensorId, offset: Id) -> Option<()> {
    let graph = &program.graph;
    let size = program.static_count(&program[tensor].shape)? * parts(program[tensor].element).1 as i64;
    let (stride, (low, high)) = (graph.stride(offset, row)?, graph.range(offset));
    // The row's term spans all but one stride of the tensor, which leaves the other terms just that.
    (stride.checked_mul(graph.trips(row)) == Some(size) && low >= 0 && high < size).then_some(())
}

/// The fewest rows of a batched product that repay packing its operand again.
const MIN_CUT_ROWS: i64 = 48;

/// Cuts each batch of a product into blocks of rows, which become batches, if the rows are too many for the cache and
/// the packed operand is small. Batches of batches become one loop. The scores of attention then pass through a group
/// block by block.
fn cut_batches(program: &mut Program<'_>, machine: &Machine, nest: &mut Nest) -> Option<()> {
    let (graph, (along, step), vector) = (&program.graph, nest.tile.unrolled?, nest.tile.vector?.0);
    let batches = nest.loops.strip_suffix(&[vector, along]).filter(|batches| !batches.is_empty())?;
    let (batches, rows) = (Ids::from_slice(batches), graph.trips(along));
    let is_plain = graph.are_static(nest.all_loops()) && nest.serial.is_none() && nest.tile.panel.is_none();
    let follows_batches = |&id: &Id| batches.iter().all(|&index| graph.depends(id) & graph.depends(index) != 0);
    let packed = iterations(graph, nest.reduced().iter().copied().chain([vector])) as i64
        * graph.ty(*nest.tile.packed.first()?).bytes();
    (is_plain && nest.tile.packed.iter().all(follows_batches) && 2 * packed <= machine.l2.max(1 << 20)).then_some(())?;
    let count = iterations(graph, batches.iter().copied()) as i64 * rows;
    let touched = nest.written().chain(program.loaded(nest.expressions()));
    let inner = touched.filter(|&it| !matches!(program[it].definition, Definition::Given(_)));
    let row = inner.filter_map(|tensor| program.static_bytes(tensor)).max()? / count.max(1);
    let is_long = rows * row > machine.l2 / 2 && rows * row > 2 * packed;
    let blocks = (MIN_CUT_ROWS.max(step)..=(machine.l2 / 4 / row).max(2 * MIN_CUT_ROWS)).rev();
    let is_deep = batches.len() > 1 && count / graph.trips(batches[0]) * row > machine.l2 / 2;
    let mut blocks = blocks.filter(|&block| is_long && block < rows).chain(is_deep.then_some(rows));
    let block = blocks.find(|block| rows % block == 0)?;

    let graph = &mut program.graph;
    let [outer, within] = nest.fresh_loops(graph, [count / block, block]);
    let extents: Ids = batches.iter().map(|&index| graph.extent(index)).collect();
    let extents: Ids = extents.into_iter().chain([graph.index(rows / block)]).collect();
    let mut indices = graph.unflatten(outer, &extents);
    indices[batches.len()] = graph.linear([(indices[batches.len()], block), (within, 1)], 0);
    nest.substitute(graph, batches.into_iter().chain([along]).zip(indices));
    (nest.loops, nest.tile.unrolled) = (Ids::from_slice(&[outer, vector, within]), Some((within, step)));
    Some(())
}

/// Makes one loop of all a nest's leading loops that take single steps, so that a group can cut it anywhere.
fn join_leading(graph: &mut Graph, nest: &mut Nest) -> Option<()> {
    let is_single = |&index: &Id| nest.tile.step(index) == 1 && graph.is_static(index) && nest.serial.is_none();
    let leading: Ids = nest.loops.iter().copied().take_while(is_single).collect();
    if leading.len() > 1 && nest.tile.packed.is_empty() {
        let ([all], extents) = (
            nest.fresh_loops(graph, [iterations(graph, leading.clone()) as i64]),
            leading.iter().map(|&it| graph.extent(it)).collect_vec(),
        );
        let indices = graph.unflatten(all, &extents);
        nest.substitute(graph, leading.iter().copied().zip(indices));
        nest.replace_loops(&leading, &[all]);
    }
    (!leading.is_empty() && nest.tile.packed.is_empty()).then_some(())
}

fn cut_all(program: &mut Program<'_>, machine: &Machine, steps: &mut [Step]) {
    let mut follows_cut = false;
    for step in steps {
        step.nested().into_iter().for_each(|inner| cut_all(program, machine, inner));
        let Step::Launch(launch) = step else { continue };
        let nest = &mut launch.nests[0];
        follows_cut = cut_batches(program, machine, nest).is_some()
            || follows_cut && join_leading(&mut program.graph, nest).is_some();
    }
}

pub fn group(program: &mut Program<'_>, machine: &Machine) {
    let mut readers = vec![0; program.tensors.len()];
    visit(&program.body.steps, &mut |step| {
        program.touched(step).0.into_iter().for_each(|tensor| readers[tensor as usize] += 1)
    });
    program.body.yielded.tensors.iter().for_each(|view| readers[view.tensor as usize] += 1);
    let mut steps = std::mem::take(&mut program.body.steps);
    cut_all(program, machine, &mut steps);
    Grouper { program, machine, readers }.block(&mut steps);
    program.body.steps = steps;
}

struct Grouper<'a, 'c> {
    program: &'a Program<'c>,
    machine: &'a Machine,
    /// How many steps read each tensor.
    readers: Vec<usize>,
}

/// For each tensor that some nests touch, whether each row of theirs keeps to its own equal share of it.
type Footprint = FxHashMap<TensorId, bool>;

impl Grouper<'_, '_> {
    fn block(&self, steps: &mut Vec<Step>) {
        for mut step in std::mem::take(steps) {
            step.nested().into_iter().for_each(|inner| self.block(inner));
            if let (Some(Step::Launch(group)), Step::Launch(next)) = (steps.last_mut(), &mut step)
                && let Some(rows) = self.join(group, next)
            {
                group.nests.append(&mut next.nests);
                (group.rows, group.named) = (Some(rows), next.named);
            } else {
                steps.push(step);
            }
        }
    }

    fn footprint(&self, nests: &[Nest]) -> Footprint {
        let (graph, mut footprint) = (&self.program.graph, Footprint::default());
        for nest in nests {
            let load = |load: Id| Some((graph.buffer(load)?, graph[load].operands[0]));
            let loads = graph.loads(nest.expressions()).into_iter().filter_map(load);
            for (buffer, offset) in loads.chain(nest.stores.iter().map(|store| (store.buffer, store.offset))) {
                let Buffer::Tensor(tensor) = buffer else { continue };
                *footprint.entry(tensor).or_insert(true) &=
                    keeps_to_row(self.program, nest.loops[0], tensor, offset).is_some();
            }
        }
        footprint
    }

    fn join(&self, group: &Launch, next: &Launch) -> Option<Rows> {
        let (program, graph) = (self.program, &self.program.graph);
        let nests = || group.nests.iter().chain(&next.nests);
        let is_static = |nest: &Nest| graph.are_static(nest.loops.iter().copied());
        let extent = |nest: &Nest| nest.divided().first().filter(|_| is_static(nest)).map(|&first| graph.trips(first));
        let count = nests().try_fold(0, |count, nest| Some(gcd(count, extent(nest)?)))?;
        let is_update =
            |nest: &Nest| nest.written().any(|tensor| matches!(program[tensor].definition, Definition::Insert(_)));
        if group.nests.len() >= MAX_NESTS || nests().any(is_update) {
            return None;
        }
        let (before, after) = (self.footprint(&group.nests), self.footprint(&next.nests));
        let written: Vec<_> = group.nests.iter().flat_map(Nest::written).collect();
        let mut shared = 0;
        for (&tensor, &is_by_rows) in &after {
            match before.get(&tensor) {
                Some(&was_by_rows) if was_by_rows && is_by_rows => shared += program.static_bytes(tensor)?,
                Some(_) if written.contains(&tensor) => return None,
                _ => {}
            }
        }
        let by_rows = before.iter().chain(&after).filter(|entry| *entry.1);
        let widest = by_rows.filter_map(|entry| program.static_bytes(*entry.0)).max()? / count;
        // A block must be whole steps of each nest's first loop.
        let granule = nests().try_fold(1, |granule, nest| {
            let step = nest.tile.step(nest.loops[0]);
            let rows = step / gcd(step, extent(nest)? / count);
            Some(granule / gcd(granule, rows) * rows)
        })?;
        let block = (self.machine.l1 / BLOCKS_PER_L1 / widest.max(1) / granule).max(1) * granule;
        let blocks = (count + block - 1) / block;
        let is_balanced =
            blocks >= BLOCKS_PER_THREAD * self.machine.threads || count % (block * self.machine.threads) == 0;
        if shared < self.machine.l1 || !is_balanced || block * widest > self.machine.l2 {
            return None;
        }
        let reads = |nest: &Nest, tensor| {
            program.loaded(nest.expressions()).contains(&tensor) && !nest.written().any(|own| own == tensor)
        };
        let is_local = |&tensor: &TensorId| {
            before[&tensor] && nests().filter(|nest| reads(nest, tensor)).count() == self.readers[tensor as usize]
        };
        Some(Rows { count, block, local: written.into_iter().unique().filter(is_local).collect() })
    }
}
