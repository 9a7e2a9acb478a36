//! A scheduled nest as a function: `fn(words, start, end, start, end, scratch)`.
//!
//! The two ranges are those of `Nest::divided`. Each starts at a multiple of its loop's step.

use hlo_bridge::{Type, Value};
use itertools::{Itertools, iproduct};

use super::builder::Builder;
use super::values::{Emitter, Lanes};
use crate::codegen::nest::{Nest, Store};
use crate::codegen::program::{Fold, TensorId};
use crate::codegen::regroup::Merge;
use crate::codegen::scalar::{Buffer, Compare, Graph, Id, Ids, Kind, Memo, Ty, depends};
use crate::codegen::schedule::{is_transposed, iterations};

/// What a word of a kernel's arguments holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Tensor(TensorId),
    Scalar(Id),
}

/// A nest that refers to the program through its arguments alone, so that equal ones are compiled once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub nest: Nest,
    /// For each of `Nest::all_loops`.
    extents: Ids,
    /// The type of each argument; nothing for an address.
    words: Vec<Option<Ty>>,
}

pub fn signature<'c>(b: &Builder<'c>) -> [Type<'c>; 6] {
    [b.pointer, b.word, b.word, b.word, b.word, b.pointer]
}

impl Kernel {
    pub fn new(graph: &mut Graph, mut nest: Nest) -> (Self, Vec<Word>) {
        let mut words = vec![];
        let mut extents: Ids = nest.all_loops().map(|index| graph.extent(index)).collect();
        let mut memo = Memo::default();
        for id in nest.expressions_mut().chain(&mut extents) {
            *id = abstracted(graph, *id, &mut words, &mut memo);
        }
        nest.stores.iter_mut().for_each(|store| store.buffer = argument(store.buffer, &mut words));
        let ty = |word: &Word| if let Word::Scalar(id) = word { Some(graph.ty(*id)) } else { None };
        (Self { nest, extents, words: words.iter().map(ty).collect() }, words)
    }

    /// The scratch memory for each packed operand, and then the end of it all.
    pub fn packing(&self, graph: &Graph) -> Vec<i64> {
        let width = self.nest.tile.vector.map_or(1, |(index, ..)| self.nest.tile.step(index));
        let values = iterations(graph, self.nest.reduced().iter().copied()) as i64 * width;
        let ends = self.nest.tile.packed.iter().scan(0, |end, &id| {
            *end += (values * graph.ty(id).bytes() + 63) / 64 * 64;
            Some(*end)
        });
        [0].into_iter().chain(ends).collect()
    }

    pub fn emit(&self, graph: &mut Graph, b: &mut Builder<'_>, name: &str) {
        let parameters = b.define(name, &signature(b), None, false);
        let mut e = Emitter::new(graph, b);
        e.buffers.insert(Buffer::Scratch(0), parameters[5]);
        for (at, ty) in self.words.iter().enumerate() {
            let value = b.load_word(parameters[0], at, ty.map_or(b.pointer, |ty| b.ty(ty, 1)));
            match ty {
                None => _ = e.buffers.insert(Buffer::Argument(at as u32), value),
                Some(ty) => {
                    let id = e.graph.node(Kind::Argument(at as u32), *ty, &[]);
                    e.bind(id, value);
                }
            }
        }
        let mut ranges: Vec<_> = e.scalars(&self.extents).into_iter().map(|extent| (b.number(0), extent)).collect();
        // Loads move out of loops, which is only safe if those loops run.
        let (empty, parallel) = (b.block([]), self.nest.loops.len());
        for (&extent, range) in self.extents.iter().zip(&ranges).take(parallel) {
            if e.graph.as_int(extent).is_none() {
                let rest = b.block([]);
                b.branch(b.compare_words(Compare::Le, range.1, range.0), [empty, rest], &[], true);
                b.enter(rest);
            }
        }
        (0..self.nest.divided().len()).for_each(|at| ranges[at] = (parameters[1 + 2 * at], parameters[2 + 2 * at]));
        let packing = self.packing(e.graph);
        let mut loops = Loops { e, nest: &self.nest, ranges, packing };
        loops.parallel(0, Span { columns: 1, rows: 1 });
        b.jump(empty, &[]);
        b.enter(empty);
        b.finish(&[]);
    }
}

fn position(word: Word, words: &mut Vec<Word>) -> u32 {
    words.iter().position(|&known| known == word).unwrap_or_else(|| {
        words.push(word);
        words.len() - 1
    }) as u32
}

fn argument(buffer: Buffer, words: &mut Vec<Word>) -> Buffer {
    if let Buffer::Tensor(tensor) = buffer { Buffer::Argument(position(Word::Tensor(tensor), words)) } else { buffer }
}

/// Replaces tensors, and whatever the host function can compute, by arguments.
fn abstracted(graph: &mut Graph, id: Id, words: &mut Vec<Word>, memo: &mut Memo) -> Id {
    if let Some(&done) = memo.get(&id) {
        return done;
    }
    let mut node = graph[id].clone();
    if graph.depends(id) == 0 && !matches!(node.kind, Kind::Constant(_)) && node.ty.bits() <= 64 {
        node.kind = Kind::Argument(position(Word::Scalar(id), words));
        node.operands.clear();
    }
    node.operands.iter_mut().for_each(|operand| *operand = abstracted(graph, *operand, words, memo));
    if let Kind::Load(buffer) = &mut node.kind {
        *buffer = argument(*buffer, words);
    }
    let new = graph.simplify(node);
    memo.insert(id, new);
    new
}

/// The iterations that the code being emitted covers, of the vector loop and of the unrolled one.
#[derive(Clone, Copy)]
struct Span {
    columns: i64,
    rows: i64,
}

/// One vector's worth of a span.
struct Piece {
    /// What takes the place of loop indices, accumulators and packed operands.
    pairs: Vec<(Id, Id)>,
    lanes: usize,
    accumulators: Ids,
}

struct Loops<'a, 'c> {
    e: Emitter<'a, 'c>,
    nest: &'a Nest,
    /// For each of `Nest::all_loops`.
    ranges: Vec<(Value<'c>, Value<'c>)>,
    packing: Vec<i64>,
}

type State<'c> = Vec<Value<'c>>;
type Body<'b, 'a, 'c> = &'b mut dyn FnMut(&mut Loops<'a, 'c>, i64, State<'c>) -> State<'c>;

impl<'a, 'c> Loops<'a, 'c> {
    /// `for (; index + step <= end; index += step)`. Gives the last index, then the state.
    fn counted(&mut self, index: Id, (start, end): (Value<'c>, Value<'c>), step: i64, state: State<'c>, body: Body<'_, 'a, 'c>) -> State<'c> {
        let b = self.e.b;
        let last = b.alike("llvm.sub", &[end, b.number(step)]);
        let entering: State = [start].into_iter().chain(state).collect();
        let (inside, after) = (b.block(entering.clone()), b.block(entering.clone()));
        b.branch(b.compare_words(Compare::Le, start, last), [inside, after], &entering, false);
        let (mut state, mark) = (b.enter(inside), self.e.mark());
        let current = state.remove(0);
        self.e.bind(index, current);
        let mut next = body(self, step, state);
        next.insert(0, b.alike("llvm.add", &[current, b.number(step)]));
        b.branch(b.compare_words(Compare::Le, next[0], last), [inside, after], &next, false);
        self.e.forget(mark);
        b.enter(after)
    }

    fn once(&mut self, index: Id, at: Value<'c>, size: i64, state: State<'c>, body: Body<'_, 'a, 'c>) -> State<'c> {
        let mark = self.e.mark();
        self.e.bind(index, at);
        let state = body(self, size, state);
        self.e.forget(mark);
        state
    }

    /// Emits a loop in steps, then what is left over. `body` is told how many iterations it covers.
    fn stepped(&mut self, depth: usize, step: i64, mut state: State<'c>, body: Body<'_, 'a, 'c>) -> State<'c> {
        let (b, index, range) = (self.e.b, self.nest.all_loops().nth(depth).expect("a loop"), self.ranges[depth]);
        let extent = self.e.graph.as_int(self.e.graph.extent(index));
        let is_divided = depth < self.nest.divided().len();
        match extent {
            Some(extent @ 1..) if extent <= step => return self.once(index, b.number(0), extent, state, body),
            Some(extent) if extent < 2 * step && extent > step && !is_divided => {
                state = self.once(index, b.number(0), step, state, body);
                return self.once(index, b.number(step), extent - step, state, body);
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
    fn bound(&self, depth: usize) -> u64 {
        let graph = &*self.e.graph;
        let may_be_empty = self.nest.reduced().iter().any(|&index| graph.as_int(graph.extent(index)).is_none_or(|extent| extent == 0));
        let outer = self.nest.all_loops().take(depth).fold(0, |all, index| all | graph.depends(index));
        if may_be_empty { outer } else { outer | depends::MEMORY }
    }

    fn vector_loop(&self) -> Option<(Id, i64)> {
        self.nest.tile.vector.map(|(index, lanes, _)| (index, lanes))
    }

    fn parallel(&mut self, depth: usize, span: Span) {
        let tile = &self.nest.tile;
        let Some(&index) = self.nest.loops.get(depth) else { return self.innermost(span) };
        // Tiled indices are about to be replaced, and what a serial loop has written may be read again.
        let tiled = tile.vector.map(|vector| vector.0).into_iter().chain(tile.unrolled.map(|unrolled| unrolled.0));
        let unstable = tiled.fold(if self.nest.serial.is_some() { depends::MEMORY } else { 0 }, |all, index| all | self.e.graph.depends(index));
        self.e.hoist(self.nest.expressions(), self.bound(depth) & !unstable);
        let is_vector = self.vector_loop().is_some_and(|vector| vector.0 == index);
        self.stepped(depth, tile.step(index), vec![], &mut |this, size, state| {
            if is_vector && !tile.packed.is_empty() {
                this.pack(this.nest.loops.len(), size);
            }
            let is_unrolled = tile.unrolled.is_some_and(|unrolled| unrolled.0 == index);
            this.parallel(depth + 1, Span { columns: if is_vector { size } else { span.columns }, rows: if is_unrolled { size } else { span.rows } });
            state
        });
    }

    /// `start + lane`, for a vector of this many lanes.
    fn spread(&mut self, start: Id, offset: i64, lanes: i64) -> Id {
        let lane = (lanes > 1).then(|| (self.e.graph.node(Kind::Lane(lanes as u32), Ty::I64, &[]), 1));
        self.e.graph.linear([(start, 1)].into_iter().chain(lane), offset)
    }

    /// The vectors that cover `columns` iterations: the first column of each, and its lanes.
    fn vectors(&self, columns: i64) -> Vec<(i64, i64)> {
        let lanes = self.vector_loop().map_or(1, |vector| vector.1);
        (0..columns).step_by(lanes as usize).map(|first| (first, lanes.min(columns - first))).collect()
    }

    /// The offset of a vector of a packed operand, in the current step of the reduction.
    fn packed_offset(&mut self, (first, lanes): (i64, i64)) -> Id {
        let (graph, reduced) = (&mut *self.e.graph, self.nest.reduced());
        let extents: Ids = reduced.iter().map(|&index| graph.extent(index)).collect();
        let step = graph.flatten(reduced, &extents);
        let start = graph.linear([(step, self.nest.tile.vector.map_or(1, |(_, lanes, count)| lanes * count))], 0);
        self.spread(start, first, lanes)
    }

    fn pack(&mut self, depth: usize, columns: i64) {
        if depth < self.ranges.len() {
            self.stepped(depth, 1, vec![], &mut |this, _, state| {
                this.pack(depth + 1, columns);
                state
            });
            return;
        }
        let (index, _) = self.vector_loop().expect("only vectors are packed");
        let mut stores = vec![];
        for vector in self.vectors(columns) {
            let (offset, lanes) = (self.packed_offset(vector), self.spread(index, vector.0, vector.1));
            let values = self.e.graph.substitute(&self.nest.tile.packed, [(index, lanes)]);
            stores.extend(values.into_iter().zip(&self.packing).map(|(value, &at)| Store { buffer: Buffer::Scratch(at), offset, value, inner: true }));
        }
        self.e.store_all(&stores);
    }

    /// A copy of the accumulators, with numbers of its own.
    fn accumulators(&mut self, copy: usize) -> Ids {
        let next = self.nest.fold.as_ref().map_or(&[][..], |fold| &fold.next);
        let graph = &mut *self.e.graph;
        next.iter().enumerate().map(|(at, &id)| graph.node(Kind::Accumulator((copy * next.len() + at) as u32), graph.ty(id), &[])).collect()
    }

    fn piece(&mut self, copy: usize, row: i64, vector: (i64, i64)) -> Piece {
        let accumulators = self.accumulators(copy + 1);
        let mut pairs: Vec<_> = self.accumulators(0).into_iter().zip(accumulators.clone()).collect();
        pairs.extend(self.vector_loop().map(|(index, _)| (index, self.spread(index, vector.0, vector.1))));
        pairs.extend(self.nest.tile.unrolled.map(|(index, _)| (index, self.spread(index, row, 1))));
        Piece { pairs, lanes: vector.1 as usize, accumulators }
    }

    fn stores(&mut self, inner: bool, pieces: &[Piece]) -> Vec<Store> {
        let mut stores = vec![];
        for (piece, store) in iproduct!(pieces, self.nest.stores_at(inner)) {
            let both = self.e.graph.substitute(&[store.offset, store.value], piece.pairs.iter().copied());
            stores.push(Store { offset: both[0], value: both[1], ..*store });
        }
        stores
    }

    fn bind_state(&mut self, pieces: &[Piece], state: &[Value<'c>]) {
        let slots = pieces.iter().flat_map(|piece| piece.accumulators.iter().map(|&id| (id, piece.lanes)));
        slots.zip(state).for_each(|((id, count), &value)| self.e.bind(id, Lanes { value, count }));
    }

    /// The value of each of `roots` in each piece.
    fn evaluate(&mut self, roots: &[Id], pieces: &[Piece]) -> State<'c> {
        let mut values = vec![];
        for piece in pieces {
            let ids = self.e.graph.substitute(roots, piece.pairs.iter().copied());
            values.extend(ids.into_iter().map(|id| self.e.vector(id, piece.lanes)));
        }
        values
    }

    /// One step of the reduction in each piece.
    fn advance(&mut self, fold: &Fold, pieces: &[Piece], state: &[Value<'c>]) -> State<'c> {
        self.bind_state(pieces, state);
        let (next, stores) = (self.evaluate(&fold.next, pieces), self.stores(true, pieces));
        self.e.store_all(&stores);
        next
    }

    fn innermost(&mut self, span: Span) {
        let nest = self.nest;
        if let (Some(fold), Some((index, _))) = (&nest.fold, self.vector_loop())
            && fold.loops.contains(&index)
        {
            return self.reduce_along_vectors(fold, index);
        }
        let grid: Vec<_> = iproduct!(0..span.rows, self.vectors(span.columns)).collect();
        let pieces: Vec<_> = grid.iter().enumerate().map(|(copy, &(row, vector))| self.piece(copy, row, vector)).collect();
        if let Some(fold) = &nest.fold {
            let mut inner: Vec<_> = grid.iter().enumerate().map(|(copy, &(row, vector))| self.piece(copy, row, vector)).collect();
            for ((piece, &(_, vector)), (at, &packed)) in iproduct!(0..grid.len(), nest.tile.packed.iter().enumerate()).map(|(piece, rest)| ((piece, &grid[piece]), rest)) {
                let (offset, ty) = (self.packed_offset(vector), self.e.graph.ty(packed));
                inner[piece].pairs.push((packed, self.e.graph.node(Kind::Load(Buffer::Scratch(self.packing[at])), ty, &[offset])));
            }
            self.prefetch(span);
            let init = self.evaluate(&fold.init, &pieces);
            let roots: Vec<_> = inner.iter().flat_map(|piece| self.e.graph.substitute(&fold.next, piece.pairs.iter().copied())).collect();
            let totals = self.reduce(nest.loops.len(), &roots, init, &mut |this, _, state| this.advance(fold, &inner, &state));
            self.bind_state(&pieces, &totals);
        } else {
            self.load_transposed(span, &pieces);
        }
        let stores = self.stores(false, &pieces);
        self.e.store_all(&stores);
    }

    /// The loops of the reduction from `depth` on, around `body`. What `roots` share is computed outside them.
    fn reduce(&mut self, depth: usize, roots: &[Id], state: State<'c>, body: Body<'_, 'a, 'c>) -> State<'c> {
        self.e.hoist(roots.iter().copied(), self.bound(depth));
        let index = self.nest.all_loops().nth(depth).expect("a reduction has loops");
        if depth + 1 == self.ranges.len() {
            return self.stepped(depth, self.nest.tile.step(index), state, body);
        }
        self.stepped(depth, 1, state, &mut |this, _, state| this.reduce(depth + 1, roots, state, body))
    }

    /// A reduction whose innermost loop runs in vectors. Each vector of a step has accumulators of its own, and so has
    /// a narrower one at the edge.
    fn reduce_along_vectors(&mut self, fold: &Fold, index: Id) {
        let merge = self.nest.merge.as_ref().expect("only these are vectorised");
        let (step, extent) = (self.nest.tile.step(index), self.e.graph.as_int(self.e.graph.extent(index)));
        let full = self.vectors(extent.map_or(step, |extent| extent.min(step)));
        let slots: Vec<_> = full.into_iter().chain(self.vectors(extent.map_or(1, |extent| extent % step))).unique().collect();
        let pieces: Vec<_> = slots.iter().enumerate().map(|(copy, &vector)| self.piece(copy, 0, vector)).collect();
        let init = self.evaluate(&merge.neutral, &pieces);
        let (roots, each) = (self.e.graph.substitute(&fold.next, pieces[0].pairs.iter().copied()), fold.next.len());
        let state = self.reduce(self.nest.loops.len(), &roots, init, &mut |this, size, mut state| {
            for slot in this.vectors(size).into_iter().filter_map(|vector| slots.iter().position(|&slot| slot == vector)) {
                let next = this.advance(fold, &pieces[slot..=slot], &state[slot * each..]);
                state[slot * each..][..each].copy_from_slice(&next);
            }
            state
        });
        let mut totals = self.e.scalars(&fold.init);
        for (count, alike) in &pieces.iter().zip(state.chunks(each)).chunk_by(|(piece, _)| piece.lanes) {
            let parts = alike.map(|(_, part)| part.to_vec());
            let vectors = parts.reduce(|x, y| self.merged(merge, count, [&x, &y])).expect("a group has members");
            for lane in self.halved(merge, vectors, count) {
                totals = self.merged(merge, 1, [&totals, &lane]);
            }
        }
        merge.sides[0].iter().zip(totals).for_each(|(&total, value)| self.e.bind(total, value));
        self.e.store_all(&self.nest.stores_at(false).cloned().collect::<Vec<_>>());
    }

    fn merged(&mut self, merge: &Merge, count: usize, sides: [&[Value<'c>]; 2]) -> State<'c> {
        let mark = self.e.mark();
        merge.sides.iter().flatten().zip(sides.into_iter().flatten()).for_each(|(&id, &value)| self.e.bind(id, Lanes { value, count }));
        let merged = merge.merged.iter().map(|&id| self.e.vector(id, count)).collect();
        self.e.forget(mark);
        merged
    }

    /// Merges the halves of vectors for as long as they have any, and gives the lanes that are left.
    fn halved(&mut self, merge: &Merge, mut vectors: State<'c>, mut count: usize) -> Vec<State<'c>> {
        while count > 2 && count.is_multiple_of(2) {
            count /= 2;
            let [low, high]: [State; 2] = [0, count].map(|first| vectors.iter().map(|&all| self.e.b.shuffle(all, all, first..first + count)).collect());
            vectors = self.merged(merge, count, [&low, &high]);
        }
        (0..count).map(|lane| vectors.iter().map(|&value| self.e.lane(Lanes { value, count }, lane)).collect()).collect()
    }

    /// Asks for a share of what the next step of the vector loop will pack, so that memory works while this tile does.
    fn prefetch(&mut self, span: Span) -> Option<()> {
        let (nest, b, graph) = (self.nest, self.e.b, &mut *self.e.graph);
        let (vector, (along, rows)) = (nest.tile.vector?.0, nest.tile.unrolled?);
        let load = graph.loads(nest.tile.packed.iter().copied()).into_iter().exactly_one().ok()?;
        let (buffer, ty, offset, width) = (graph.buffer(load)?, graph.ty(load), graph[load].operands[0], nest.tile.step(vector));
        let stride = graph.stride(offset, *nest.reduced().last()?).filter(|_| graph.stride(offset, vector) == Some(1) && span.columns == width)?;
        let zero = graph.index(0);
        let ahead = graph.linear([(vector, 1)], width);
        let start = graph.substitute(&[offset], nest.reduced().iter().map(|&index| (index, zero)).chain([(vector, ahead)]))[0];
        // The tiles that use one packing are numbered as they run.
        let users = &nest.loops[nest.loops.iter().position(|&index| index == vector)? + 1..nest.loops.len() - 1];
        let (tiles, steps) = ((graph.trips(along) + rows - 1) / rows, iterations(graph, nest.reduced().iter().copied()));
        let extents: Ids = users.iter().map(|&index| graph.extent(index)).collect();
        let (outer, inner) = (graph.flatten(users, &extents), graph.quotient(along, rows));
        let share = (steps / (tiles as f64 * iterations(graph, users.iter().copied()))).ceil() as i64;
        let [line] = nest.fresh_loops(graph, [share]);
        let offset = graph.linear([(start, 1), (outer, tiles * share * stride), (inner, share * stride), (line, stride)], 0);
        if steps < 64.0 || share > 256 {
            return None;
        }
        self.counted(line, (b.number(0), b.number(share)), 1, vec![], &mut |this, _, state| {
            let first = this.e.address(buffer, ty, offset);
            (0..width * ty.bytes()).step_by(64).for_each(|byte| b.prefetch(b.advance_by(first, Ty::Int(8), byte)));
            state
        });
        Some(())
    }

    /// In a square span, reads what lies across the vector loop as whole vectors, and transposes those.
    fn load_transposed(&mut self, span: Span, pieces: &[Piece]) {
        let (Some((vector, lanes)), Some((along, _))) = (self.vector_loop(), self.nest.tile.unrolled) else { return };
        for load in self.e.graph.loads(self.nest.expressions()).into_iter().filter(|_| span.rows == lanes && span.columns == lanes) {
            if !is_transposed(self.e.graph, self.e.graph[load].operands[0], vector, along) {
                continue;
            }
            let mut columns = vec![];
            for column in 0..lanes {
                let pairs = [(vector, self.spread(vector, column, 1)), (along, self.spread(along, 0, lanes))];
                let id = self.e.graph.substitute(&[load], pairs)[0];
                columns.push(self.e.emit(id).value);
            }
            for (piece, value) in pieces.iter().zip(self.e.transpose(columns)) {
                let id = self.e.graph.substitute(&[load], piece.pairs.iter().copied())[0];
                self.e.bind(id, Lanes { value, count: lanes as usize });
            }
        }
    }
}
