//! What one step of a nest's parallel loops does: a tile of vectors, with its reduction and stores.

use hlo_bridge::Value;
use itertools::{Itertools, iproduct};

use super::loops::{Body, Loops, Span, State};
use super::values::Lanes;
use crate::nest::Store;
use crate::program::Fold;
use crate::regroup::Merge;
use crate::scalar::{Id, Ids, Kind, Ty};
use crate::schedule::{UNROLLED_STEPS, is_transposed, iterations};

/// One vector's worth of a span.
#[derive(Clone)]
struct Piece {
    /// What takes the place of loop indices, accumulators and packed operands.
    pairs: Vec<(Id, Id)>,
    lanes: usize,
    accumulators: Ids,
}

impl<'c> Loops<'_, '_, 'c> {
    /// `start + lane`, for a vector of this many lanes.
    pub fn spread(&mut self, start: Id, offset: i64, lanes: i64) -> Id {
        let lane = (lanes > 1).then(|| (self.e.graph.node(Kind::Lane(lanes as u32), Ty::I64, &[]), 1));
        self.e.graph.linear([(start, 1)].into_iter().chain(lane), offset)
    }

    /// The vectors that cover `columns` iterations: the first column of each, and its lanes.
    pub fn vectors(&self, columns: i64) -> Vec<(i64, i64)> {
        let lanes = self.vector_loop().map_or(1, |vector| vector.1);
        (0..columns).step_by(lanes as usize).map(|first| (first, lanes.min(columns - first))).collect()
    }

    /// A copy of the accumulators, with numbers of its own.
    fn accumulators(&mut self, copy: usize) -> Ids {
        let next = self.nest.fold.as_ref().map_or(&[][..], |fold| &fold.next);
        let graph = &mut *self.e.graph;
        next.iter()
            .enumerate()
            .map(|(at, &id)| graph.node(Kind::Accumulator((copy * next.len() + at) as u32), graph.ty(id), &[]))
            .collect()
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

    pub fn innermost(&mut self, span: Span) {
        let nest = self.nest;
        if let (Some(fold), Some((index, _))) = (&nest.fold, self.vector_loop())
            && fold.loops.contains(&index)
        {
            return self.reduce_along_vectors(fold, index, span.rows);
        }
        let grid: Vec<_> = iproduct!(0..span.rows, self.vectors(span.columns)).collect();
        let pieces: Vec<_> =
            grid.iter().enumerate().map(|(copy, &(row, vector))| self.piece(copy, row, vector)).collect();
        match &nest.fold {
            None => {
                let (loads, rows) = (
                    self.e.graph.loads(nest.expressions()),
                    pieces.iter().map(|piece| piece.pairs.clone()).collect_vec(),
                );
                self.widen_ahead(&loads, span.columns);
                nest.tile
                    .unrolled
                    .into_iter()
                    .for_each(|(along, _)| self.load_transposed(&loads, (0, span.columns), along, &rows));
            }
            Some(fold) => {
                let totals = match self.written_out(fold) {
                    Some(totals) => self.evaluate(&totals, &pieces),
                    None => self.reduce_tile(fold, span, &grid, &pieces),
                };
                self.bind_state(&pieces, &totals);
            }
        }
        let stores = self.stores(false, &pieces);
        self.e.store_all(&stores);
    }

    /// The results of a short fold, as expressions without its loops.
    fn written_out(&mut self, fold: &Fold) -> Option<Ids> {
        let (graph, loops) = (&mut *self.e.graph, fold.loops.iter().copied());
        let is_short = graph.are_static(loops.clone()) && iterations(graph, loops) <= UNROLLED_STEPS;
        (is_short && self.nest.tile.unrolled.is_some() && self.nest.stores_at(true).next().is_none())
            .then(|| fold.written_out(graph))
    }

    /// A reduction with accumulators for each piece. `grid` has the row and the vector of each.
    fn reduce_tile(&mut self, fold: &Fold, span: Span, grid: &[(i64, (i64, i64))], pieces: &[Piece]) -> State<'c> {
        let mut inner = pieces.to_vec();
        for (piece, &(_, vector)) in inner.iter_mut().zip(grid) {
            piece.pairs.extend(self.packed_pairs(vector));
        }
        let ahead = self.next_panel();
        if ahead.is_none() {
            self.prefetch(span);
        }
        let init = self.evaluate(&fold.init, pieces);
        let roots: Vec<_> =
            inner.iter().flat_map(|piece| self.e.graph.substitute(&fold.next, piece.pairs.iter().copied())).collect();
        self.reduce(self.nest.loops.len(), &roots, init, &mut |this, _, state| {
            ahead.into_iter().for_each(|(load, offset, count)| this.ask_for(load, offset, count));
            this.advance(fold, &inner, &state)
        })
    }

    /// The loops of the reduction from `depth` on, around `body`. What `roots` share is computed outside them.
    fn reduce(&mut self, depth: usize, roots: &[Id], state: State<'c>, body: Body<'_, 'c, Self>) -> State<'c> {
        self.e.hoist(roots.iter().copied(), self.bound(depth));
        let index = self.nest.all_loops().nth(depth).expect("a reduction has loops");
        if depth + 1 == self.ranges.len() {
            return self.stepped(depth, self.nest.tile.step(index), state, body);
        }
        self.stepped(depth, 1, state, &mut |this, _, state| this.reduce(depth + 1, roots, state, body))
    }

    /// A reduction whose innermost loop runs in vectors. Each vector of a step has accumulators of its own, and so has
    /// a narrower one at the edge.
    fn reduce_along_vectors(&mut self, fold: &Fold, index: Id, rows: i64) {
        let merge = self.nest.merge.as_ref().expect("only these are vectorised");
        let (step, extent) = (self.nest.tile.step(index), self.e.graph.as_int(self.e.graph.extent(index)));
        let full = self.vectors(extent.map_or(step, |extent| extent.min(step)));
        let slots: Vec<_> =
            full.into_iter().chain(self.vectors(extent.map_or(1, |extent| extent % step))).unique().collect();
        let grid = iproduct!(slots.iter().copied().chain([(0, 1)]), 0..rows);
        let mut pieces = grid.enumerate().map(|(copy, (vector, row))| self.piece(copy, row, vector)).collect_vec();
        let (rows, each, streams) = (rows as usize, fold.next.len(), self.streams());
        let results = pieces.split_off(slots.len() * rows);
        let init = self.evaluate(&merge.neutral, &pieces);
        let roots = pieces[..rows].iter().flat_map(|it| self.e.graph.substitute(&fold.next, it.pairs.iter().copied()));
        let roots = roots.collect_vec();
        let state = self.reduce(self.nest.loops.len(), &roots, init, &mut |this, size, mut state| {
            for &(load, distance) in &streams {
                if let Some(offset) = this.in_order(load, rows as i64, distance) {
                    this.ask_for(load, offset, size * rows as i64);
                    continue;
                }
                let ahead = this.e.graph.linear([(this.e.graph[load].operands[0], 1)], distance);
                let offsets = results.iter().map(|row| this.e.graph.substitute(&[ahead], row.pairs.iter().copied())[0]);
                offsets.unique().collect_vec().into_iter().for_each(|offset| this.ask_for(load, offset, size));
            }
            for slot in
                this.vectors(size).into_iter().filter_map(|vector| slots.iter().position(|&slot| slot == vector))
            {
                let next = this.advance(fold, &pieces[slot * rows..][..rows], &state[slot * rows * each..]);
                state[slot * rows * each..][..rows * each].copy_from_slice(&next);
            }
            state
        });
        let mut totals = self.evaluate(&fold.init, &results);
        for (row, totals) in totals.chunks_mut(each).enumerate() {
            let own = pieces.iter().zip(state.chunks(each)).skip(row).step_by(rows);
            // A narrower vector is filled up with what changes nothing.
            let count = slots.iter().map(|slot| slot.1 as usize).max().unwrap_or(1).next_power_of_two();
            let neutral: State = merge.neutral.iter().map(|&id| self.e.vector(id, count)).collect();
            let parts = own
                .map(|(piece, part)| {
                    part.iter()
                        .zip(&neutral)
                        .map(|(&value, &rest)| {
                            self.filled(Lanes { value, count: piece.lanes }, Lanes { value: rest, count })
                        })
                        .collect_vec()
                })
                .collect_vec();
            let Some(vectors) = parts.into_iter().reduce(|x, y| self.merged(merge, count, [&x, &y])) else { continue };
            for lane in self.halved(merge, vectors, count) {
                let merged = self.merged(merge, 1, [totals, &lane]);
                totals.copy_from_slice(&merged);
            }
        }
        self.bind_state(&results, &totals);
        let stores = self.stores(false, &results);
        self.e.store_all(&stores);
    }

    /// `rest`, with the lanes of `first` at its start.
    fn filled(&self, first: Lanes<'c>, rest: Lanes<'c>) -> Value<'c> {
        let (b, lanes) = (self.e.b, 0..rest.count);
        let long = match first.count {
            count if count == rest.count => return first.value,
            1 => b.splat(first.value, rest.count),
            count => b.shuffle(first.value, first.value, lanes.clone().map(|lane| lane % count)),
        };
        b.shuffle(long, rest.value, lanes.map(|lane| if lane < first.count { lane } else { rest.count + lane }))
    }

    fn merged(&mut self, merge: &Merge, count: usize, sides: [&[Value<'c>]; 2]) -> State<'c> {
        let mark = self.e.mark();
        merge
            .sides
            .iter()
            .flatten()
            .zip(sides.into_iter().flatten())
            .for_each(|(&id, &value)| self.e.bind(id, Lanes { value, count }));
        let merged = merge.merged.iter().map(|&id| self.e.vector(id, count)).collect();
        self.e.forget(mark);
        merged
    }

    /// Merges the halves of vectors for as long as they have any, and gives the lanes that are left.
    fn halved(&mut self, merge: &Merge, mut vectors: State<'c>, mut count: usize) -> Vec<State<'c>> {
        while count > 2 {
            count /= 2;
            let [low, high]: [State; 2] = [0, count]
                .map(|first| vectors.iter().map(|&all| self.e.b.shuffle(all, all, first..first + count)).collect());
            vectors = self.merged(merge, count, [&low, &high]);
        }
        (0..count)
            .map(|lane| vectors.iter().map(|&value| self.e.lane(Lanes { value, count }, lane)).collect())
            .collect()
    }

    /// Where a vector and the `rows` of it along another loop make a full square, reads what lies across the vector loop
    /// as whole vectors, and transposes those.
    pub fn load_transposed(&mut self, loads: &[Id], (first, count): (i64, i64), along: Id, rows: &[Vec<(Id, Id)>]) {
        let Some((vector, lanes)) =
            self.vector_loop().filter(|&(_, lanes)| count == lanes && rows.len() as i64 == lanes)
        else {
            return;
        };
        for &load in loads {
            if !is_transposed(self.e.graph, self.e.graph[load].operands[0], vector, along) {
                continue;
            }
            let mut columns = vec![];
            for column in first..first + lanes {
                let pairs = [(vector, self.spread(vector, column, 1)), (along, self.spread(along, 0, lanes))];
                let id = self.e.graph.substitute(&[load], pairs)[0];
                columns.push(self.e.emit(id).value);
            }
            for (pairs, value) in rows.iter().zip(self.e.transpose(columns, self.e.graph.ty(load))) {
                let id = self.e.graph.substitute(&[load], pairs.iter().copied())[0];
                self.e.bind(id, Lanes { value, count: lanes as usize });
            }
        }
    }
}
