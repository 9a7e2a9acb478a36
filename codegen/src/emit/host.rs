//! The entry point: control flow, scalars, and the calls of kernels and of the runtime.

use hlo_bridge::{Block, Value};
use hlo_runtime::compiled::frame::{ENTRY, FRAME};
use hlo_runtime::compiled::{Action, Effort, FrameWord, ProfileRow, Site};
use itertools::Itertools;

use super::builder::Builder;
use super::kernel::{Word, signature};
use super::polls::{MAX_UNPOLLED_CYCLES, Stop};
use super::values::Emitter;
use super::{Functions, longest, loops};
use crate::buffers::{Layout, Place};
use crate::effort::{self, work};
use crate::machine::Machine;
use crate::nest::Launch;
use crate::program::{self, Branch, Loop, Program, Step, TensorId, View, visit};
use crate::scalar::{Buffer, Compare, Id, Ty};
use crate::schedule::iterations;

/// A launch of fewer cycles is called directly, since another thread would take longer to join in.
const PARALLEL_CYCLES: f64 = 20_000.0;
/// Inside a loop, a nest of at most this many iterations becomes part of the entry point.
const INLINE_ITERATIONS: f64 = 256.0;
/// A loop of more steps is emitted as straight code is, for the time that it takes to compile.
const SHORT_BODY_STEPS: usize = 200;
/// The words of stack for arguments, until a call needs more.
const FIRST_WORDS: usize = 32;

struct Host<'a, 'c> {
    e: Emitter<'a, 'c>,
    program: &'a mut Program<'c>,
    layout: &'a Layout,
    machine: &'a Machine,
    functions: &'a mut Functions,
    profile: Option<&'a mut Vec<(ProfileRow, Effort)>>,
    /// A stack slot that holds the frame's address.
    frame: Value<'c>,
    /// The pointers at the start of the frame.
    pointers: Vec<Value<'c>>,
    cells: Value<'c>,
    /// The stack memory for arguments, and how many words it holds.
    words: (Value<'c>, usize),
    failed: Block<'c>,
    /// The number of short loops around the current step.
    loops: usize,
    /// The most cycles that launches can have taken since the last poll.
    unpolled: f64,
}

/// Emits the entry point into `b`, and collects the kernels that it calls.
pub fn emit<'c>(
    b: &mut Builder<'c>,
    program: &mut Program<'c>,
    (layout, machine): (&Layout, &Machine),
    functions: &mut Functions,
    profile: Option<&mut Vec<(ProfileRow, Effort)>>,
) {
    let steps = std::mem::take(&mut program.body.steps);
    let mut has_loop = false;
    visit(&steps, &mut |step| has_loop |= matches!(step, Step::Loop(_)));
    let frame = b.define(ENTRY, &[b.pointer], Some(b.ty(Ty::I32, 1)), !has_loop)[0];
    let pointers: Vec<_> = (0..FRAME.len()).map(|at| b.load_word(frame, at, b.pointer)).collect();
    let cells = b.stack(layout.cells.len());
    let start = |cell: &Option<i64>| {
        cell.map_or(b.number(0), |offset| b.advance_by(pointers[FrameWord::Arena as usize], Ty::Int(8), offset))
    };
    b.store_words(cells, &layout.cells.iter().map(start).collect::<Vec<_>>());

    // The emitter extends the graph while the rest of the program is in use.
    let mut graph = std::mem::take(&mut program.graph);
    let mut e = Emitter::new(&mut graph, b);
    for (at, &size) in program.sizes.iter().enumerate() {
        e.bind(size, b.load_word(pointers[FrameWord::Sizes as usize], at, b.word));
    }
    let (words, failed, slot) = ((b.stack(FIRST_WORDS), FIRST_WORDS), b.block([]), b.stack(1));
    b.store(slot, frame);
    Host {
        e,
        program,
        layout,
        machine,
        functions,
        profile,
        frame: slot,
        pointers,
        cells,
        words,
        failed,
        loops: 0,
        unpolled: 0.0,
    }
    .steps(&steps);
    b.finish(&[b.constant(Ty::I32, 1, 0)]);
    b.enter(failed);
    b.finish(&[b.constant(Ty::I32, 1, 1)]);
    program.graph = graph;
}

impl<'c> Host<'_, 'c> {
    fn steps(&mut self, steps: &[Step]) {
        let b = self.e.b;
        for step in steps {
            match step {
                Step::Define(_) => {}
                Step::Read { variable, value } => self.read(*variable, *value),
                Step::Call { site, inputs, outputs } => {
                    outputs.iter().for_each(|output| self.reserve(output));
                    let words: Vec<_> = inputs.iter().chain(outputs).flat_map(|view| self.describe(view)).collect();
                    self.request(*site, &words);
                    if self.profile.is_some() {
                        let Site { action, location, .. } = &self.program.sites[*site];
                        let name = match action {
                            Action::Kernel(call) => call.target.clone(),
                            _ => self.program.reasons.get(site).map_or("copy", |reason| reason).into(),
                        };
                        let mut views = outputs.iter().chain(inputs);
                        let mut effort = effort::of_call(self.e.graph, self.program, views.clone());
                        if name == "hlo.tiles" {
                            effort.operations = effort::of_tiles(self.e.graph, &inputs[0], &outputs[0]).unwrap_or(0);
                        }
                        self.tick(
                            name,
                            location.clone().or_else(|| views.find_map(|it| self.location(it.tensor))),
                            outputs.first().map(|it| it.tensor),
                            effort,
                        );
                    }
                }
                Step::Assert { condition, site } => {
                    let (fails, holds) = (b.block([]), b.block([]));
                    let violated = self.e.graph.not(*condition);
                    b.branch(self.e.scalar(violated), [fails, holds], &[], true);
                    b.enter(fails);
                    self.request(*site, &[]);
                    b.jump(self.failed, &[]);
                    b.enter(holds);
                }
                Step::Launch(launch) => self.launch(launch),
                Step::Loop(looped) => self.looped(looped),
                Step::Branch(branch) => self.branch(branch),
                Step::Allocate(tensor) => self.reserve(&self.program.view(*tensor)),
                Step::Swap(first, second) => {
                    let [(first, x), (second, y)] =
                        [first, second].map(|&tensor| (self.cell(tensor), self.address(tensor)));
                    first.into_iter().zip(second).for_each(|(first, second)| {
                        [(first, y), (second, x)].into_iter().for_each(|(cell, address)| b.store(cell, address))
                    });
                }
            }
        }
    }

    /// Outside loops, the frame and its pointers are loaded for each use. LLVM's register allocator takes quadratic
    /// time over a value that thousands of calls share.
    fn frame(&self) -> Value<'c> {
        self.e.b.load(self.frame, self.e.b.pointer)
    }

    fn pointer(&self, word: FrameWord) -> Value<'c> {
        let b = self.e.b;
        if self.loops > 0 { self.pointers[word as usize] } else { b.load_word(self.frame(), word as usize, b.pointer) }
    }

    fn poll(&mut self) {
        Stop { byte: self.pointer(FrameWord::Stop), exit: self.failed }.poll(self.e.b);
        self.unpolled = 0.0;
    }

    fn cell(&self, tensor: TensorId) -> Option<Value<'c>> {
        let Place::Cell(cell, _) = *self.layout.places.get(&tensor)? else { return None };
        Some(self.e.b.advance_by(self.cells, Ty::I64, cell as i64))
    }

    fn address(&self, tensor: TensorId) -> Value<'c> {
        let b = self.e.b;
        match self.layout.places.get(&tensor) {
            Some(&Place::Given(entry)) => b.load_word(self.pointer(FrameWord::Buffers), entry, b.pointer),
            Some(&Place::Cell(cell, _)) => b.load_word(self.cells, cell, b.pointer),
            Some(&Place::Arena(offset)) => b.advance_by(self.pointer(FrameWord::Arena), Ty::Int(8), offset),
            // It only exists in the scratch memory of a group of nests, which supplies its address.
            None => self.pointer(FrameWord::Scratch),
        }
    }

    /// A tensor as the runtime takes it.
    fn describe(&mut self, view: &View) -> Vec<Value<'c>> {
        [vec![self.address(view.tensor)], self.e.scalars(&view.shape)].concat()
    }

    fn pass(&mut self, words: &[Value<'c>]) -> Value<'c> {
        if words.len() > self.words.1 {
            self.words = (self.e.b.stack(2 * words.len()), 2 * words.len());
        }
        self.e.b.store_words(self.words.0, words);
        self.words.0
    }

    fn request(&mut self, site: usize, words: &[Value<'c>]) {
        let (b, words) = (self.e.b, self.pass(words));
        let status = b.call(
            None,
            &[self.pointer(FrameWord::Request), self.frame(), b.number(site as i64), words],
            Some(b.ty(Ty::I32, 1)),
        );
        let rest = b.block([]);
        b.branch(
            b.compare(Compare::Ne, Ty::I32, 1, &[status.result(0), b.constant(Ty::I32, 1, 0)]),
            [self.failed, rest],
            &[],
            true,
        );
        b.enter(rest);
    }

    fn location(&self, tensor: TensorId) -> Option<String> {
        self.program[tensor].location.position().map(|position| position.to_string())
    }

    /// Gets memory for a tensor that is about to be written, if the arena does not hold it.
    fn reserve(&mut self, view: &View) {
        let (Some(Place::Cell(_, None)), Some(cell)) = (self.layout.places.get(&view.tensor), self.cell(view.tensor))
        else {
            return;
        };
        let outputs = vec![(self.program[view.tensor].element, view.shape.len())];
        let site = self.program.site(Site { outputs, ..Site::new(Action::Reserve, self.location(view.tensor)) });
        let words = self.describe(view);
        self.request(site, &words);
        self.e.b.store(cell, self.e.b.load(self.words.0, self.e.b.pointer));
    }

    fn tick(&mut self, name: String, location: Option<String>, main: Option<TensorId>, mut effort: Effort) {
        effort.scope = main.map(|it| self.program[it].location.scopes().join("/")).unwrap_or_default();
        let Some(rows) = &mut self.profile else { return };
        rows.push((ProfileRow { name, location, ..ProfileRow::default() }, effort));
        let site = self.program.site(Site::new(Action::Tick(rows.len() - 1), None));
        self.request(site, &[]);
    }

    /// Emits code that evaluates `roots` and touches `written`. Neither an address nor what it holds is good for later,
    /// so all that is kept is what does not depend on memory.
    fn in_place<T>(
        &mut self,
        roots: Vec<Id>,
        written: impl Iterator<Item = TensorId>,
        emit: impl FnOnce(&mut Emitter<'_, 'c>) -> T,
    ) -> T {
        let loaded: Vec<_> = self
            .e
            .graph
            .loads(roots.iter().copied())
            .into_iter()
            .filter_map(|load| self.e.graph.buffer(load))
            .collect();
        for buffer in loaded.into_iter().chain(written.map(Buffer::Tensor)).unique() {
            if let Buffer::Tensor(tensor) = buffer {
                self.e.buffers.insert(buffer, self.address(tensor));
            }
        }
        self.e.hoist(roots, 0);
        let mark = self.e.mark();
        let result = emit(&mut self.e);
        self.e.forget(mark);
        result
    }

    fn read(&mut self, variable: Id, value: Id) {
        let value = self.in_place(vec![value], [].into_iter(), |e| e.scalar(value));
        self.e.bind(variable, value);
    }

    /// Whether a launch is so small that its call would take longer than it does.
    fn is_trivial(&self, launch: &Launch) -> bool {
        let (graph, nest) = (&*self.e.graph, &launch.nests[0]);

        let limit = if self.loops > 0 { INLINE_ITERATIONS } else { 1.0 };
        launch.rows.is_none()
            && graph.are_static(nest.all_loops())
            && nest.tile.packed.is_empty()
            && iterations(graph, nest.all_loops()) <= limit
    }

    fn bind_all(&mut self, variables: &[Id], values: Vec<Value<'c>>) {
        variables.iter().zip(values).for_each(|(&variable, value)| self.e.bind(variable, value));
    }

    fn looped(&mut self, looped: &Loop) {
        let (b, init) = (self.e.b, self.e.scalars(&looped.init.scalars));
        let (head, body, after) = (b.block(init.clone()), b.block([]), b.block([]));
        b.jump(head, &init);
        self.bind_all(&looped.state.scalars, b.enter(head));
        let is_short = usize::from(looped.body.steps.len() <= SHORT_BODY_STEPS);
        self.loops += is_short;
        self.steps(&looped.head);
        b.branch(self.e.scalar(looped.condition), [body, after], &[], false);
        self.block(body, &looped.body, head, true);
        self.loops -= is_short;
        b.enter(after);
    }

    /// Gives the cycles that are unpolled at its end, and leaves the count as it was at its start.
    fn block(&mut self, start: Block<'c>, block: &program::Block, next: Block<'c>, goes_back: bool) -> f64 {
        let (mark, before) = (self.e.mark(), self.unpolled);
        self.e.b.enter(start);
        self.steps(&block.steps);
        if goes_back {
            self.poll();
        }
        self.e.b.jump(next, &self.e.scalars(&block.yielded.scalars));
        self.e.forget(mark);
        std::mem::replace(&mut self.unpolled, before)
    }

    fn branch(&mut self, branch: &Branch) {
        let (b, ty, selector) = (self.e.b, self.e.graph.ty(branch.selector), self.e.scalar(branch.selector));
        let after =
            b.block_of(&branch.results.scalars.iter().map(|&id| b.ty(self.e.graph.ty(id), 1)).collect::<Vec<_>>());
        let (mut other, mut unpolled) = (b.block([]), 0.0);
        b.jump(other, &[]);
        for (&case, block) in branch.cases.iter().zip(&branch.blocks) {
            b.enter(other);
            let taken = b.block([]);
            other = b.block([]);
            b.branch(
                b.compare(Compare::Eq, ty, 1, &[selector, b.constant(ty, 1, case as u64)]),
                [taken, other],
                &[],
                false,
            );
            unpolled = self.block(taken, block, after, false).max(unpolled);
        }
        self.unpolled = self.block(other, &branch.blocks[branch.cases.len()], after, false).max(unpolled);
        self.bind_all(&branch.results.scalars, b.enter(after));
    }

    fn launch(&mut self, launch: &Launch) {
        let (b, first) = (self.e.b, &launch.nests[0]);
        for tensor in launch.nests.iter().flat_map(|nest| nest.written()).unique() {
            if launch.base.as_ref().is_none_or(|base| base.target != tensor) {
                self.reserve(&self.program.view(tensor));
            }
        }
        if self.is_trivial(launch) {
            return self.in_place(first.expressions().collect(), first.written(), |e| {
                let ranges = first.all_loops().map(|index| (b.number(0), b.number(e.graph.trips(index)))).collect();
                loops::emit(e, first, ranges, None);
            });
        }
        let (name, words) = self.functions.add(self.e.graph, self.program, launch);
        let word = |word: &Word| match *word {
            Word::Tensor(tensor) => self.address(tensor),
            Word::Scalar(id) => self.e.scalar(id),
        };
        let words: Vec<_> = words.iter().map(word).collect();
        let words = self.pass(&words);
        b.declare(&name, &signature(b), None);

        let graph = &mut *self.e.graph;
        let mut ranges = [(graph.index(1), 1); 2];
        match &launch.rows {
            Some(rows) => ranges[0] = (graph.index(rows.count), rows.block),
            None => ranges
                .iter_mut()
                .zip(first.divided())
                .for_each(|(range, &index)| *range = (graph.extent(index), first.tile.step(index))),
        }
        let (work, block) = (work(graph, self.program, launch), self.functions.block(graph, self.machine, launch));
        let is_small =
            graph.as_int(work).is_some_and(|cycles| (cycles as f64) < PARALLEL_CYCLES) || first.divided().is_empty();
        let [height, width] = ranges.map(|range| self.e.scalar(range.0));
        if is_small {
            let [scratch, stop] = [FrameWord::Scratch, FrameWord::Stop].map(|word| self.pointer(word));
            b.call(Some(&name), &[words, b.number(0), height, b.number(0), width, scratch, stop], None);
        } else {
            let [tall, wide, block] = [ranges[0].1, ranges[1].1, block].map(|number| b.number(number));
            let start = [self.pointer(FrameWord::Parallel), self.frame(), b.address_of(&name), words];
            b.call(None, &[&start[..], &[height, tall, width, wide, block, self.e.scalar(work)]].concat(), None);
        }
        // A long kernel may have returned early, and the runtime may have left tasks out.
        self.unpolled += longest(self.e.graph, launch);
        if !is_small || self.unpolled > MAX_UNPOLLED_CYCLES {
            self.poll();
        } else {
            // Some of LLVM's passes take quadratic time in the length of a block.
            let rest = b.block([]);
            b.jump(rest, &[]);
            b.enter(rest);
        }
        if self.profile.is_some() {
            let nests = launch.nests.iter().map(|nest| nest.describe(self.e.graph)).join(" + ");
            let pieces = ranges.map(|(extent, step)| (self.e.graph.estimate(extent) as f64 / step as f64).ceil());
            let pieces = if is_small { 1.0 } else { pieces[0] * pieces[1] };
            let effort = effort::of_launch(self.e.graph, self.program, launch, pieces);
            self.tick(format!("{name} {nests}"), self.location(launch.named), Some(launch.named), effort);
        }
    }
}
