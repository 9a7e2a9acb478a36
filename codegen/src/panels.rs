//! Packing weights once, in place of a kernel's packing in every call.
//!
//! A weight is rearranged only if every step that reads it packs all of it in the same way. The packed form then takes the
//! weight's place, so it costs no more memory than its padding.

use hlo_runtime::{Result, Tensor, TensorType, Threads};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::nest::Nest;
use crate::program::{Definition, Program, Step, TensorId, visit};
use crate::scalar::{Buffer, Graph, Id, Ids, Kind};

/// The steps that are copied together, so that each cache line of a weight is read once.
const BLOCK_STEPS: usize = 16;
/// A packed weight may have one element of padding for so many of its own.
const ELEMENTS_PER_PAD: usize = 2;

/// The extent of a loop, and its stride in the weight.
type Run = (usize, usize);

/// A weight as panels: for each iteration of `outer` and each `width` columns, those columns for one step after another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Panels {
    /// Of each value that is moved, which may be several elements.
    bytes: usize,
    outer: Vec<Run>,
    columns: Run,
    width: usize,
    steps: Vec<Run>,
}

/// An input that the code reads as panels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Packed {
    /// Its position among the code's inputs.
    pub input: usize,
    shape: Vec<usize>,
    panels: Panels,
}

fn count(runs: &[Run]) -> usize {
    runs.iter().map(|run| run.0).product()
}

fn offsets(runs: &[Run]) -> Vec<usize> {
    let widen = |offsets: Vec<usize>, &(extent, stride): &Run| {
        offsets.into_iter().flat_map(|offset| (0..extent).map(move |at| offset + at * stride)).collect()
    };
    runs.iter().fold(vec![0], widen)
}

impl Panels {
    fn len(&self) -> usize {
        count(&self.outer) * self.columns.0.next_multiple_of(self.width) * count(&self.steps)
    }

    /// Whether it holds each of so many values once.
    fn covers(&self, elements: usize) -> bool {
        let runs = self.outer.iter().chain([&self.columns]).chain(&self.steps).filter(|run| run.0 > 1);
        let mut runs = runs.sorted_by_key(|run| run.1);
        runs.try_fold(1, |size, &(extent, stride)| (stride == size).then(|| size * extent)) == Some(elements)
    }

    /// For each panel, the offset of its first column in the weight, and how many it has.
    fn starts(&self) -> Vec<(usize, usize)> {
        let (columns, stride) = self.columns;
        let firsts = offsets(&self.outer).into_iter().cartesian_product((0..columns).step_by(self.width));
        firsts.map(|(outer, first)| (outer + first * stride, self.width.min(columns - first))).collect()
    }

    fn pack<const BYTES: usize>(&self, weight: &[u8], packed: &mut [u8], threads: &Threads) {
        let (weight, steps, stride) = (weight.as_chunks::<BYTES>().0, offsets(&self.steps), self.columns.1);
        let panels = packed.as_chunks_mut::<BYTES>().0.chunks_mut(self.width * steps.len());
        threads.for_each(panels.zip(self.starts()), |(panel, (start, columns))| {
            for (rows, steps) in panel.chunks_mut(self.width * BLOCK_STEPS).zip(steps.chunks(BLOCK_STEPS)) {
                for (row, step) in rows.chunks_exact_mut(self.width).zip(steps) {
                    row[columns..].fill([0; BYTES]);
                    if stride == 1 {
                        row[..columns].copy_from_slice(&weight[start + step..][..columns]);
                    }
                }
                for column in (0..columns).filter(|_| stride != 1) {
                    let source = &weight[start + column * stride..];
                    rows.chunks_exact_mut(self.width).zip(steps).for_each(|(row, &step)| row[column] = source[step]);
                }
            }
        });
    }
}

impl Packed {
    /// The weight as the code reads it.
    pub fn pack(&self, weight: &Tensor, threads: &Threads) -> Result<Tensor> {
        let count = self.panels.len() * self.panels.bytes / weight.element().bytes();
        // SAFETY: the panels are written whole, with their padding.
        let mut packed = unsafe { Tensor::uninitialized(TensorType::new(weight.element(), [count])) }?;
        // What could not be used for this one would only add to the peak.
        hlo_runtime::release_idle();
        let pack = match self.panels.bytes {
            1 => Panels::pack::<1>,
            2 => Panels::pack::<2>,
            4 => Panels::pack::<4>,
            _ => Panels::pack::<8>,
        };
        pack(&self.panels, weight.bytes(), packed.bytes_mut()?, threads);
        Ok(packed)
    }

    /// The weight as the program has it.
    pub fn unpack(&self, packed: &Tensor) -> Result<Tensor> {
        let Panels { columns: (_, stride), width, ref steps, bytes: size, .. } = self.panels;
        let mut weight = Tensor::zeros(TensorType::new(packed.element(), &*self.shape))?;
        let (bytes, steps) = (weight.bytes_mut()?, offsets(steps));
        let rows = self.panels.starts().into_iter().cartesian_product(&steps);
        for (((start, columns), step), row) in rows.zip(packed.bytes().chunks(width * size)) {
            for (column, element) in row.chunks(size).take(columns).enumerate() {
                bytes[(start + step + column * stride) * size..][..size].copy_from_slice(element);
            }
        }
        Ok(weight)
    }
}

/// The weight that `id` loads, if it steps through that evenly.
pub fn weight_of(graph: &Graph, id: Id) -> Option<TensorId> {
    let Kind::Load(Buffer::Tensor(tensor)) = graph[id].kind else { return None };
    let (terms, start) = graph.terms(graph[id].operands[0]);
    let is_even = terms.iter().all(|&(index, stride)| graph.is_loop(index) && graph.is_static(index) && stride > 0);
    (is_even && start == 0 && graph.weights.contains(&tensor)).then_some(tensor)
}

/// The parallel loops that a packed load follows, beside the vector loop.
fn outer_loops(graph: &Graph, nest: &Nest, load: Id) -> Ids {
    let vector = nest.tile.vector.map(|vector| vector.0);
    let follows = |&index: &Id| Some(index) != vector && graph.depends(load) & graph.depends(index) != 0;
    nest.loops.iter().copied().filter(follows).collect()
}

/// The one load behind all that a nest packs.
fn packed_load(graph: &Graph, nest: &Nest) -> Option<Id> {
    graph.loads(nest.tile.packed.iter().copied()).into_iter().exactly_one().ok()
}

fn panels(graph: &Graph, nest: &Nest) -> Option<(TensorId, Panels)> {
    let (load, vector) = (packed_load(graph, nest)?, nest.tile.vector?.0);
    let tensor = weight_of(graph, load)?;
    let is_other = |&other: &Id| other != load && graph.buffer(other) == graph.buffer(load);
    // Outside the reduction, the load would not be a tile's.
    let is_outside = graph.loads(nest.level(false)).contains(&load) || nest.stores_at(true).next().is_some();
    let is_unpacked = graph.reachable(nest.level(true), |id| !nest.tile.packed.contains(&id)).contains(&load);
    (!is_outside && !is_unpacked && !graph.loads(nest.expressions()).iter().any(is_other)).then_some(())?;
    let run = |&index: &Id| Some((graph.trips(index) as usize, graph.stride(graph[load].operands[0], index)? as usize));
    let runs = |loops: &[Id]| loops.iter().map(run).collect::<Option<_>>();
    let (outer, width) = (runs(&outer_loops(graph, nest, load))?, nest.tile.step(vector) as usize);
    let bytes = graph.ty(load).bytes() as usize;
    Some((tensor, Panels { bytes, outer, columns: run(&vector)?, width, steps: runs(nest.reduced())? }))
}

/// Gives the packed load the offset of the first lane of its tile, whose start is a multiple of the width.
fn redirect(graph: &mut Graph, nest: &mut Nest, panels: &Panels) {
    let (load, vector) = packed_load(graph, nest).zip(nest.tile.vector.map(|it| it.0)).expect("it has panels");
    let [outer, step] = [outer_loops(graph, nest, load), nest.reduced().into()].map(|loops| {
        let extents: Ids = loops.iter().map(|&index| graph.extent(index)).collect();
        graph.flatten(&loops, &extents)
    });
    let terms = [(outer, panels.len() / count(&panels.outer)), (vector, count(&panels.steps)), (step, panels.width)];
    let offset = graph.linear(terms.map(|(term, factor)| (term, factor as i64)), 0);
    let new = graph.node(graph[load].kind.clone(), graph.ty(load), &[offset]);
    nest.substitute(graph, [(load, new)]);
    nest.tile.panel = Some(new);
}

fn redirect_all(graph: &mut Graph, steps: &mut [Step], chosen: &FxHashMap<TensorId, Panels>) {
    for step in steps {
        step.nested().into_iter().for_each(|inner| redirect_all(graph, inner, chosen));
        if let Step::Launch(launch) = step
            && let Some((_, panels)) = panels(graph, &launch.nests[0]).filter(|found| chosen.contains_key(&found.0))
        {
            redirect(graph, &mut launch.nests[0], &panels);
        }
    }
}

/// Makes a scheduled program, whose launches have one nest each, read weights as panels.
pub fn choose(program: &mut Program<'_>) -> Vec<Packed> {
    // For each weight, the panels that all its readers take, if they agree.
    let mut wishes = FxHashMap::<TensorId, Option<Panels>>::default();
    visit(&program.body.steps, &mut |step| {
        let own = if let Step::Launch(launch) = step { panels(&program.graph, &launch.nests[0]) } else { None };
        for tensor in program.touched(step).0.into_iter().filter(|tensor| program.graph.weights.contains(tensor)) {
            let is_base =
                matches!(step, Step::Launch(it) if it.base.as_ref().is_some_and(|it| it.view.tensor == tensor));
            let wish = own.as_ref().filter(|own| own.0 == tensor && !is_base).map(|own| &own.1);
            wishes.entry(tensor).or_insert_with(|| wish.cloned()).take_if(|known| Some(&*known) != wish);
        }
    });
    let body = &program.body;
    let returned = body.yielded.tensors.iter().map(|view| view.tensor);
    returned.chain(program.loaded(body.yielded.scalars.iter().copied())).for_each(|tensor| _ = wishes.remove(&tensor));
    let fits = |(tensor, panels): (TensorId, Option<Panels>)| {
        let panels = panels?;
        let (bytes, len) = (program.static_bytes(tensor)? as usize, panels.len());
        let values = Some(bytes / panels.bytes).filter(|values| values * panels.bytes == bytes)?;
        (panels.covers(values) && (len - values) * ELEMENTS_PER_PAD <= values).then_some((tensor, panels))
    };
    let chosen: FxHashMap<_, _> = wishes.into_iter().filter_map(fits).collect();
    redirect_all(&mut program.graph, &mut program.body.steps, &chosen);

    let describe = |(tensor, panels): (TensorId, Panels)| {
        let Definition::Given(input) = program[tensor].definition else { unreachable!("a weight is an input") };
        let count = panels.len() * panels.bytes / program[tensor].element.bytes();
        program.tensors[tensor as usize].shape = [program.graph.index(count as i64)].into_iter().collect();
        let shape = std::mem::replace(&mut program.inputs[input].shape, vec![Some(count)]);
        Packed { input, shape: shape.into_iter().flatten().collect(), panels }
    };
    chosen.into_iter().sorted_by_key(|entry| entry.0).map(describe).collect()
}
