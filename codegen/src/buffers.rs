//! Buffer planning: which tensors share memory, where copies are needed, and each buffer's place in the arena.
//!
//! An insert, a loop or a branch takes over the memory of a tensor that nothing reads afterwards, and copies any other.

use hlo_runtime::ALIGNMENT;
use hlo_runtime::compiled::{Action, Hole, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nest::Launch;
use super::program::{Block, Branch, Definition, Loop, Program, Step, Tensor, TensorId, View, visit};
use super::scalar::Buffer;

/// From this size on a buffer gets one more line, which keeps equal powers of two off the same cache sets.
const PADDED_BYTES: i64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// An entry of the call's table of buffers.
    Given(usize),
    /// At this offset in the arena.
    Arena(i64),
    /// At the address in a cell of the host function. It starts at this offset in the arena, or else is allocated when
    /// the size is known.
    Cell(usize, Option<i64>),
}

pub struct Layout {
    pub places: FxHashMap<TensorId, Place>,
    pub arena_bytes: i64,
    pub cells: Vec<Option<i64>>,
    /// The inputs and outputs that may be the same memory.
    pub reuses: Vec<(usize, usize)>,
}

/// Disjoint sets of tensors.
#[derive(Default)]
struct Sets(FxHashMap<TensorId, TensorId>);

impl Sets {
    fn find(&mut self, tensor: TensorId) -> TensorId {
        let root = std::iter::successors(Some(tensor), |at| self.0.get(at).copied()).last().unwrap_or(tensor);
        let mut at = tensor;
        while at != root {
            at = self.0.insert(at, root).unwrap_or(root);
        }
        root
    }

    fn union(&mut self, a: TensorId, b: TensorId) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            self.0.insert(a, b);
        }
    }
}

type Live = FxHashSet<TensorId>;

struct Planner<'p, 'c> {
    program: &'p mut Program<'c>,
    /// Tensors that share one buffer.
    shared: Sets,
    /// The tensors whose buffers change places.
    swaps: Vec<(TensorId, TensorId)>,
}

pub fn plan(program: &mut Program<'_>) -> Layout {
    let mut body = std::mem::take(&mut program.body);
    let mut planner = Planner { program, shared: Sets::default(), swaps: vec![] };
    planner.share(&mut body.steps, &mut ids(&body.yielded.tensors).collect());
    let layout = planner.lay_out(&mut body);
    program.body = body;
    layout
}

fn ids(views: &[View]) -> impl Iterator<Item = TensorId> {
    views.iter().map(|view| view.tensor)
}

/// Sharing. Steps are visited last to first, with the tensors that are read later.
impl Planner<'_, '_> {
    fn share(&mut self, steps: &mut Vec<Step>, live: &mut Live) {
        let mut reversed = vec![];
        for mut step in std::mem::take(steps).into_iter().rev() {
            let copies = match &mut step {
                Step::Launch(launch) => self.update(launch, live).into_iter().collect(),
                Step::Loop(looped) => self.looped(looped, live),
                Step::Branch(branch) => self.branch(branch, live),
                _ => vec![],
            };
            for step in [step].into_iter().chain(copies) {
                let (read, written) = self.program.touched(&step);
                written.iter().for_each(|tensor| _ = live.remove(tensor));
                match &step {
                    Step::Loop(looped) => live.extend(ids(&looped.init.tensors)),
                    Step::Branch(_) => {}
                    _ => live.extend(read),
                }
                reversed.push(step);
            }
        }
        steps.extend(reversed.into_iter().rev());
    }

    fn is_free(&self, tensor: TensorId, live: &Live) -> bool {
        self.obstacle(tensor, live).is_none()
    }

    /// Points `view` at a copy of itself for the sake of `user`, and gives the step that makes it.
    fn duplicate(&mut self, view: &mut View, user: TensorId, hole: Option<Hole>, reason: &'static str) -> Step {
        let copy = self.program.temporary(view.tensor, self.program[view.tensor].element, view.shape.clone());
        self.program.tensors[copy.tensor as usize].location = self.program[user].location;
        self.program.copy(std::mem::replace(view, copy.clone()), copy, hole, reason)
    }

    /// Why a tensor's memory cannot be taken over, if it cannot.
    fn obstacle(&self, tensor: TensorId, live: &Live) -> Option<&'static str> {
        match self.program[tensor].definition {
            Definition::Given(_) => Some("copy (an input or a constant is updated)"),
            _ => live.contains(&tensor).then_some("copy (the old value is read after its update)"),
        }
    }

    fn update(&mut self, launch: &mut Launch, live: &Live) -> Option<Step> {
        let (base, nest, graph) = (launch.base.as_mut()?, &launch.nests[0], &self.program.graph);
        let is_safe = nest.may_overwrite(graph, |buffer| buffer == Buffer::Tensor(base.view.tensor), base.target);
        let overlap = (!is_safe).then_some("copy (the update reads what it may overwrite)");
        let reason = self.obstacle(base.view.tensor, live).or(overlap);
        let copy = reason.map(|reason| self.duplicate(&mut base.view, base.target, base.hole.clone(), reason));
        self.shared.union(base.view.tensor, base.target);
        copy
    }

    fn looped(&mut self, looped: &mut Loop, live: &mut Live) -> Vec<Step> {
        // What the loop reads from outside is needed again in the next iteration.
        let (mut outer, mut inner): (Live, Live) =
            (ids(&looped.body.yielded.tensors).collect(), ids(&looped.state.tensors).collect());
        for steps in [&looped.head, &looped.body.steps] {
            visit(steps, &mut |step| {
                let (read, written) = self.program.touched(step);
                outer.extend(read);
                inner.extend(written);
            });
        }
        outer.retain(|tensor| !inner.contains(tensor));
        live.extend(&outer);

        let mut inside = live.clone();
        ids(&looped.state.tensors).for_each(|state| _ = inside.remove(&state));
        inside.extend(ids(&looped.body.yielded.tensors));
        self.share(&mut looped.body.steps, &mut inside);
        inside.extend(ids(&looped.state.tensors));
        self.share(&mut looped.head, &mut inside);
        self.deliver(&mut looped.body, &looped.state.tensors, Some(&outer));

        let (mut copies, mut taken) = (vec![], Live::default());
        for (init, state) in looped.init.tensors.iter_mut().zip(&looped.state.tensors) {
            let twice = || (!taken.insert(init.tensor)).then_some("copy (a loop carries it twice)");
            let reason = self.obstacle(init.tensor, live).or_else(twice);
            copies.extend(reason.map(|reason| self.duplicate(init, state.tensor, None, reason)));
            self.shared.union(init.tensor, state.tensor);
        }
        copies
    }

    fn branch(&mut self, branch: &mut Branch, live: &mut Live) -> Vec<Step> {
        let after = live.clone();
        for block in &mut branch.blocks {
            let mut inside = after.clone();
            inside.extend(ids(&block.yielded.tensors));
            self.share(&mut block.steps, &mut inside);
            live.extend(inside);
        }
        // A result takes over a buffer from before the branch, which the other blocks may still read. If there is none,
        // each block writes straight into the result.
        let outer: Live = live.iter().map(|&tensor| self.shared.find(tensor)).collect();
        let (mut taken, mut pairs) = (Live::default(), vec![]);
        for (at, result) in ids(&branch.results.tensors).enumerate() {
            let mut free: Vec<_> = branch.blocks.iter().map(|block| block.yielded.tensors[at].tensor).collect();
            free.retain(|&tensor| self.is_free(tensor, &after));
            let mut buffers: Vec<_> = free.into_iter().map(|tensor| self.shared.find(tensor)).collect();
            buffers.retain(|buffer| !taken.contains(buffer));
            if let Some(&old) = buffers.iter().find(|buffer| outer.contains(buffer)) {
                buffers = vec![old];
            }
            taken.extend(&buffers);
            pairs.extend(buffers.into_iter().map(|buffer| (buffer, result)));
        }
        pairs.into_iter().for_each(|(buffer, result)| self.shared.union(buffer, result));
        branch.blocks.iter_mut().for_each(|block| self.deliver(block, &branch.results.tensors, None));
        vec![]
    }

    /// Ends a block with the steps that bring what it yields into the buffers of `targets`, as if all at once. A loop
    /// swaps buffers rather than copy a tensor that is not one of the `outer` ones.
    fn deliver(&mut self, block: &mut Block, targets: &[View], outer: Option<&Live>) {
        let homes: Vec<_> = ids(targets).map(|target| self.shared.find(target)).collect();
        let sources: Vec<_> = ids(&block.yielded.tensors).map(|source| self.shared.find(source)).collect();
        let (mut moves, mut swaps) = (vec![], vec![]);
        for (at, mut source) in std::mem::take(&mut block.yielded.tensors).into_iter().enumerate() {
            let target = targets[at].tensor;
            if sources[at] == homes[at] {
                continue;
            }
            let is_shared = sources.iter().filter(|&&other| other == sources[at]).count() > 1;
            let mut is_private = !is_shared && outer.is_some_and(|outer| self.is_free(source.tensor, outer));
            if homes.contains(&sources[at]) {
                block.steps.push(self.duplicate(&mut source, target, None, "copy (carried arrays change places)"));
                is_private = outer.is_some();
            }
            let bytes = self.program.static_bytes(target);
            if is_private && bytes.is_some() && bytes == self.program.static_bytes(source.tensor) {
                swaps.push(Step::Swap(source.tensor, target));
                self.swaps.push((source.tensor, target));
            } else {
                let to = View { tensor: target, shape: source.shape.clone() };
                moves.push(self.program.copy(source, to, None, "copy (a block yields an array that is still needed)"));
            }
        }
        block.steps.extend(moves.into_iter().chain(swaps));
    }
}

/// The first and last step at which a buffer is in use.
type Spans = FxHashMap<TensorId, (usize, usize)>;

/// Placing.
impl Planner<'_, '_> {
    /// Numbers the steps from `clock`, and gives the buffers that they touch.
    fn spans(&mut self, steps: &mut [Step], clock: &mut usize, spans: &mut Spans) -> Vec<TensorId> {
        let mut touched = vec![];
        for step in steps {
            *clock += 1;
            let (start, (read, written)) = (*clock, self.program.touched(step));
            let mut own: Vec<_> = read.into_iter().chain(written).map(|tensor| self.shared.find(tensor)).collect();
            own.iter().for_each(|&buffer| _ = spans.entry(buffer).or_insert((start, start)));
            for inner in step.nested() {
                let inside = self.spans(inner, clock, spans);
                own.extend(inside.iter().filter(|buffer| spans[buffer].0 <= start));
            }
            own.iter().for_each(|buffer| _ = spans.entry(*buffer).and_modify(|span| span.1 = *clock));
            touched.append(&mut own);
        }
        touched
    }

    /// Writes results straight into the caller's buffers where it can, and copies the others there at the end.
    fn place_outputs(&mut self, body: &mut Block, fixed: &mut FxHashMap<TensorId, Place>, movable: &Live) {
        for (at, view) in std::mem::take(&mut body.yielded.tensors).into_iter().enumerate() {
            let (entry, buffer) = (self.program.inputs.len() + at, self.shared.find(view.tensor));
            if self.program.outputs[at].shape.contains(&None) {
                let inputs = vec![(self.program[view.tensor].element, view.shape.len())];
                let site = self.program.site(Site { inputs, ..Site::new(Action::Output(at), None) });
                body.steps.push(Step::Call { site, inputs: vec![view], outputs: vec![] });
            } else if fixed.contains_key(&buffer) || movable.contains(&buffer) {
                let output = self.program.temporary(view.tensor, self.program[view.tensor].element, view.shape.clone());
                fixed.insert(output.tensor, Place::Given(entry));
                body.steps.push(self.program.copy(view, output, None, "copy (to the caller's result)"));
            } else {
                fixed.insert(buffer, Place::Given(entry));
            }
        }
    }

    fn lay_out(&mut self, body: &mut Block) -> Layout {
        let (mut places, mut dynamic, mut partners) = (FxHashMap::default(), Live::default(), Sets::default());
        for tensor in 0..self.program.tensors.len() as TensorId {
            if let Tensor { definition: Definition::Given(entry), .. } = self.program[tensor] {
                places.insert(tensor, Place::Given(entry));
            } else if self.program.static_bytes(tensor).is_none() {
                dynamic.insert(self.shared.find(tensor));
            }
        }
        let mut movable = dynamic.clone();
        for (a, b) in std::mem::take(&mut self.swaps) {
            let (a, b) = (self.shared.find(a), self.shared.find(b));
            movable.extend([a, b]);
            partners.union(a, b);
        }
        // Buffers that change places must come from the same kind of memory.
        let allocated: Live = dynamic.iter().map(|&buffer| partners.find(buffer)).collect();
        self.place_outputs(body, &mut places, &movable);

        let (mut spans, mut joint, mut local) = (Spans::default(), Spans::default(), Live::default());
        self.spans(&mut body.steps, &mut 0, &mut spans);
        visit(&body.steps, &mut |step| {
            if let Step::Launch(launch) = step {
                local.extend(launch.rows.iter().flat_map(|rows| &rows.local));
            }
        });
        for (&buffer, &span) in &spans {
            let known = joint.entry(partners.find(buffer)).or_insert(span);
            *known = (known.0.min(span.0), known.1.max(span.1));
        }
        let mut buffers: Vec<_> = spans.keys().map(|&buffer| (joint[&partners.find(buffer)], buffer)).collect();
        buffers.retain(|(_, buffer)| !places.contains_key(buffer) && !local.contains(buffer));
        buffers.sort_unstable();

        let (mut arena, mut cells) = (Arena::default(), Vec::<(Option<i64>, usize)>::new());
        for (span, buffer) in buffers {
            let bytes = self.program.static_bytes(buffer).filter(|_| !allocated.contains(&partners.find(buffer)));
            let place = match bytes.map(|bytes| arena.allocate(span, bytes)) {
                Some(offset) if !movable.contains(&buffer) => Place::Arena(offset),
                offset => {
                    // A cell of allocated memory serves one buffer after another.
                    let idle =
                        cells.iter().position(|&(start, last)| offset.is_none() && start == offset && last < span.0);
                    let cell = idle.unwrap_or(cells.len());
                    cells.splice(cell..cells.len().min(cell + 1), [(offset, span.1)]);
                    Place::Cell(cell, offset)
                }
            };
            places.insert(buffer, place);
        }
        let all = 0..self.program.tensors.len() as TensorId;
        let places = all.filter_map(|tensor| Some((tensor, *places.get(&self.shared.find(tensor))?))).collect();
        Layout {
            places,
            arena_bytes: arena.bytes,
            cells: cells.into_iter().map(|cell| cell.0).collect(),
            reuses: vec![],
        }
    }
}

/// First fit, for buffers that come in order of their first use.
#[derive(Default)]
struct Arena {
    /// The start, end and last use of each buffer in use, by address.
    used: Vec<(i64, i64, usize)>,
    bytes: i64,
}

impl Arena {
    fn allocate(&mut self, (first, last): (usize, usize), bytes: i64) -> i64 {
        let size = (bytes as usize).next_multiple_of(ALIGNMENT) as i64
            + if bytes >= PADDED_BYTES { ALIGNMENT as i64 } else { 0 };
        self.used.retain(|used| used.2 >= first);
        let (mut start, mut at) = (0, 0);
        while let Some(next) = self.used.get(at).filter(|next| next.0 - start < size) {
            (start, at) = (next.1, at + 1);
        }
        self.used.insert(at, (start, start.saturating_add(size), last));
        self.bytes = self.bytes.max(start.saturating_add(size));
        start
    }
}
