//! The loops of a nest: whole steps, then ragged edges.

use hlo_bridge::Value;

use super::ops::Llvm;
use super::packing::packing;
use super::polls::{Polled, Stop, polled};
use super::values::Emitter;
use crate::nest::Nest;
use crate::scalar::{Compare, Id, depends};

/// Emits a nest, with a start and an end for each of `Nest::all_loops`. A long one polls `stop`.
pub fn emit<'c>(e: &mut Emitter<'_, 'c>, nest: &Nest, ranges: Vec<(Value<'c>, Value<'c>)>, stop: Option<Stop<'c>>) {
    let polled = stop.zip(polled(e.graph, nest));
    let packing = packing(e.graph, nest);
    Loops { e, nest, ranges, packing, polled }.parallel(0, Span { columns: 1, rows: 1 });
}

/// The iterations that the code being emitted covers, of the vector loop and of the unrolled one.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub columns: i64,
    pub rows: i64,
}

pub(super) struct Loops<'a, 'g, 'c> {
    pub e: &'a mut Emitter<'g, 'c>,
    pub nest: &'a Nest,
    /// For each of `Nest::all_loops`.
    pub ranges: Vec<(Value<'c>, Value<'c>)>,
    pub packing: Vec<i64>,
    polled: Option<(Stop<'c>, Polled)>,
}

pub(super) type State<'c> = Vec<Value<'c>>;
pub(super) type Body<'b, 'c, Loops> = &'b mut dyn FnMut(&mut Loops, i64, State<'c>) -> State<'c>;

impl<'c> Loops<'_, '_, 'c> {
    /// `for (; index + step <= end; index += step)`. Gives the last index, then the state.
    pub fn counted(
        &mut self,
        index: Id,
        (start, end): (Value<'c>, Value<'c>),
        step: i64,
        state: State<'c>,
        body: Body<'_, 'c, Self>,
    ) -> State<'c> {
        let b = self.e.b;
        let last = b.alike(Llvm::Sub, &[end, b.number(step)]);
        let entering: State = [start].into_iter().chain(state).collect();
        let (inside, after) = (b.block(entering.clone()), b.block(entering.clone()));
        b.branch(b.compare_words(Compare::Le, start, last), [inside, after], &entering, false);
        let (mut state, mark) = (b.enter(inside), self.e.mark());
        let current = state.remove(0);
        self.e.bind(index, current);
        let mut next = body(self, step, state);
        next.insert(0, b.alike(Llvm::Add, &[current, b.number(step)]));
        b.branch(b.compare_words(Compare::Le, next[0], last), [inside, after], &next, false);
        self.e.forget(mark);
        b.enter(after)
    }

    /// The same as `counted`, with a poll before each `chunk` steps.
    fn chunked(
        &mut self,
        index: Id,
        (start, end): (Value<'c>, Value<'c>),
        (step, chunk, stop): (i64, i64, Stop<'c>),
        state: State<'c>,
        body: Body<'_, 'c, Self>,
    ) -> State<'c> {
        let (b, entering) = (self.e.b, [start].into_iter().chain(state).collect::<State>());
        let (inside, after) = (b.block(entering.clone()), b.block(entering.clone()));
        b.jump(inside, &entering);
        let mut state = b.enter(inside);
        let from = state.remove(0);
        stop.poll(b);
        let to = b.alike(Llvm::SMin, &[b.alike(Llvm::Add, &[from, b.number(step * chunk)]), end]);
        let next = self.counted(index, (from, to), step, state, body);
        b.branch(b.compare_words(Compare::Lt, to, end), [inside, after], &next, false);
        b.enter(after)
    }

    fn once(&mut self, index: Id, at: Value<'c>, size: i64, state: State<'c>, body: Body<'_, 'c, Self>) -> State<'c> {
        let mark = self.e.mark();
        self.e.bind(index, at);
        let state = body(self, size, state);
        self.e.forget(mark);
        state
    }

    /// Emits a loop in steps, then what is left over. `body` is told how many iterations it covers.
    pub fn stepped(&mut self, depth: usize, step: i64, mut state: State<'c>, body: Body<'_, 'c, Self>) -> State<'c> {
        let (b, index, range) = (self.e.b, self.nest.all_loops().nth(depth).expect("a loop"), self.ranges[depth]);
        let extent = self.e.graph.as_int(self.e.graph.extent(index));
        let is_divided = depth < self.nest.divided().len();
        let polled = self.polled.filter(|(_, polled)| polled.depth == depth);
        let body: Body<'_, 'c, Self> = &mut |this, size, state| {
            if let Some((stop, Polled { chunk: None, .. })) = polled {
                stop.poll(b);
            }
            body(this, size, state)
        };
        match extent {
            Some(extent @ 1..) if extent <= step => return self.once(index, b.number(0), extent, state, body),
            Some(extent) if extent < 2 * step && extent > step && !is_divided => {
                state = self.once(index, b.number(0), step, state, body);
                return self.once(index, b.number(step), extent - step, state, body);
            }
            _ if let Some((stop, Polled { chunk: Some(chunk), .. })) = polled => {
                state = self.chunked(index, range, (step, chunk, stop), state, body);
            }
            _ => state = self.counted(index, range, step, state, body),
        }
        let reached = state.remove(0);
        match extent.map(|extent| (extent / step * step, extent % step)) {
            None if step > 1 => self.counted(index, (reached, range.1), 1, state, body).split_off(1),
            None | Some((_, 0)) => state,
            Some((start, left)) if !is_divided => self.once(index, b.number(start), left, state, body),
            Some((start, left)) => {
                let (edge, after) = (b.block([]), b.block([]));
                b.branch(b.compare_words(Compare::Lt, reached, range.1), [edge, after], &[], false);
                b.enter(edge);
                self.once(index, b.number(start), left, vec![], body);
                b.jump(after, &[]);
                b.enter(after)
            }
        }
    }

    /// The loops outside `depth`, and memory, as what a hoisted value may depend on.
    pub fn bound(&self, depth: usize) -> u64 {
        let graph = &*self.e.graph;
        let may_be_empty = self.nest.reduced().iter().any(|&index| !graph.is_static(index) || graph.trips(index) == 0);
        let outer = self.nest.all_loops().take(depth).fold(0, |all, index| all | graph.depends(index));
        if may_be_empty { outer } else { outer | depends::MEMORY }
    }

    pub fn vector_loop(&self) -> Option<(Id, i64)> {
        self.nest.tile.vector.map(|(index, lanes, _)| (index, lanes))
    }

    fn parallel(&mut self, depth: usize, span: Span) {
        let tile = &self.nest.tile;
        let Some(&index) = self.nest.loops.get(depth) else { return self.innermost(span) };
        // Tiled indices are about to be replaced, and what a serial loop has written may be read again.
        let tiled = tile.vector.map(|vector| vector.0).into_iter().chain(tile.unrolled.map(|unrolled| unrolled.0));
        let unstable = tiled.fold(if self.nest.serial.is_some() { depends::MEMORY } else { 0 }, |all, index| {
            all | self.e.graph.depends(index)
        });
        self.e.hoist(self.nest.expressions(), self.bound(depth) & !unstable);
        let is_vector = self.vector_loop().is_some_and(|vector| vector.0 == index);
        self.stepped(depth, tile.step(index), vec![], &mut |this, size, state| {
            if is_vector && !tile.packed.is_empty() && !tile.is_packed_ahead() {
                this.pack(this.nest.loops.len(), size);
            }
            let is_unrolled = tile.unrolled.is_some_and(|unrolled| unrolled.0 == index);
            this.parallel(
                depth + 1,
                Span {
                    columns: if is_vector { size } else { span.columns },
                    rows: if is_unrolled { size } else { span.rows },
                },
            );
            state
        });
    }
}
