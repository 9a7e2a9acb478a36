//! Brings a contraction's operands to its tiles: packs one into scratch memory, and prefetches what comes next.

use itertools::{Itertools, iproduct};

use super::loops::{Loops, Span};
use super::whole_lines;
use crate::machine::LINE_BYTES;
use crate::nest::{Nest, Store};
use crate::scalar::{Buffer, Graph, Id, Ids, Kind, Ty};
use crate::schedule::{is_transposed, iterations};

/// How far ahead a reduction along vectors asks for its rows, and the least bytes of an operand for which it does.
const STREAMED_AHEAD_BYTES: i64 = 12288;
const MIN_STREAMED_BYTES: f64 = 49152.0;
/// The same for a nest that only widens, which as a member of a group runs too briefly for the hardware to follow.
const WIDENED_AHEAD_BYTES: i64 = 4096;
/// A reduction of fewer steps packs too little to be worth prefetching.
const MIN_PREFETCHED_STEPS: f64 = 64.0;
/// The most rows of the next packing that one tile asks for.
const MAX_PREFETCHED_ROWS: i64 = 256;

/// The scratch memory for each packed operand, and then the end of it all.
pub fn packing(graph: &Graph, nest: &Nest) -> Vec<i64> {
    let width = nest.tile.vector.map_or(1, |(index, ..)| nest.tile.step(index));
    let values = iterations(graph, nest.reduced().iter().copied()) as i64 * width;
    let ends = nest.tile.packed.iter().filter(|_| !nest.tile.is_packed_ahead()).scan(0, |end, &id| {
        *end += whole_lines(values * graph.ty(id).bytes());
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

impl Loops<'_, '_, '_> {
    /// The offset of a vector of a packed operand, in the current step of the reduction.
    fn packed_offset(&mut self, (first, lanes): (i64, i64)) -> Id {
        let (graph, reduced) = (&mut *self.e.graph, self.nest.reduced());
        let extents: Ids = reduced.iter().map(|&index| graph.extent(index)).collect();
        let step = graph.flatten(reduced, &extents);
        let start = graph.linear([(step, self.nest.tile.vector.map_or(1, |(_, lanes, count)| lanes * count))], 0);
        self.spread(start, first, lanes)
    }

    pub fn pack(&mut self, depth: usize, columns: i64) {
        let (nest, graph) = (self.nest, &*self.e.graph);
        let ((vector, lanes), step) =
            (self.vector_loop().expect("only vectors are packed"), nest.reduced()[depth - nest.loops.len()]);
        let loads = graph.loads(nest.tile.packed.iter().copied().filter(|_| nest.tile.panel.is_none()));
        let is_innermost = depth + 1 == self.ranges.len();
        let crosses = loads.iter().any(|&load| is_transposed(graph, graph[load].operands[0], vector, step));
        let steps = if is_innermost && crosses && graph.trips(step) >= lanes { lanes } else { 1 };
        self.stepped(depth, steps, vec![], &mut |this, rows, state| {
            if !is_innermost {
                this.pack(depth + 1, columns);
                return state;
            }
            for (first, count) in this.vectors(columns) {
                let pairs = |row| {
                    let (column, row) =
                        ((vector, this.spread(vector, first, count)), (step, this.spread(step, row, 1)));
                    [column, row].into_iter().chain(this.panel_pair((first, count), Some(row))).collect_vec()
                };
                let square: Vec<_> = (0..rows).map(pairs).collect();
                this.load_transposed(&loads, (first, count), step, &square);
                let (offset, mut stores) = (this.packed_offset((first, count)), vec![]);
                for (pairs, (&value, &at)) in iproduct!(&square, nest.tile.packed.iter().zip(&this.packing)) {
                    let both = this.e.graph.substitute(&[offset, value], pairs.iter().copied());
                    stores.push(Store { buffer: Buffer::Scratch(at), offset: both[0], value: both[1], inner: true });
                }
                this.e.store_all(&stores);
            }
            state
        });
    }

    /// The loops over the tiles that use one packing, as the number of the current tile and the number of all.
    fn users(&mut self) -> Option<(Id, i64)> {
        let (nest, graph) = (self.nest, &mut *self.e.graph);
        let (vector, (along, rows)) = (nest.tile.vector?.0, nest.tile.unrolled?);
        let outer = nest.loops.get(nest.loops.iter().position(|&index| index == vector)? + 1..nest.loops.len() - 1)?;
        // A kernel has the length of a dynamic loop only as a bound, not as a value of the graph.
        graph.are_static(outer.iter().copied()).then_some(())?;
        let extents: Ids = outer.iter().map(|&index| graph.extent(index)).collect();
        let (tiles, terms) =
            ((graph.trips(along) + rows - 1) / rows, [graph.flatten(outer, &extents), graph.quotient(along, rows)]);
        Some((
            graph.linear([(terms[0], tiles), (terms[1], 1)], 0),
            tiles * iterations(graph, outer.iter().copied()) as i64,
        ))
    }

    /// The part of a weight's next panel that each step of this tile asks for: the panels' load, an offset and a count.
    pub fn next_panel(&mut self) -> Option<(Id, Id, i64)> {
        let nest = self.nest;
        let (load, vector) = (nest.tile.panel?, nest.tile.vector?.0);
        let ((tile, tiles), width, graph) = (self.users()?, nest.tile.step(vector), &mut *self.e.graph);
        let (steps, zero) = (iterations(graph, nest.reduced().iter().copied()) as i64, graph.index(0));
        let extents: Ids = nest.reduced().iter().map(|&index| graph.extent(index)).collect();
        let (step, count) = (graph.flatten(nest.reduced(), &extents), (width + tiles - 1) / tiles);
        let start = graph.substitute(&[graph[load].operands[0]], nest.reduced().iter().map(|&index| (index, zero)))[0];
        let offset = graph.linear([(start, 1), (tile, steps * count), (step, count)], steps * width);
        (tiles <= width).then_some((load, offset, count))
    }

    /// Prefetches so many elements of what `load` reads.
    pub fn ask_for(&mut self, load: Id, offset: Id, count: i64) {
        let (b, ty) = (self.e.b, self.e.graph.ty(load));
        let first = self.e.address(self.e.graph.buffer(load).expect("it is a load"), ty, offset);
        (0..count * ty.bytes())
            .step_by(LINE_BYTES as usize)
            .for_each(|byte| b.prefetch(b.advance_by(first, Ty::Int(8), byte)));
    }

    /// Asks for a share of what the next step of the vector loop will pack, so that memory works while this tile does.
    pub fn prefetch(&mut self, span: Span) -> Option<()> {
        let (tile, tiles) = self.users()?;
        let (nest, b, graph) = (self.nest, self.e.b, &mut *self.e.graph);
        let vector = nest.tile.vector?.0;
        let (step, width) = (*nest.reduced().last()?, nest.tile.step(vector));
        let moves = |&load: &Id| graph.depends(load) & graph.depends(step) != 0;
        let load = graph.loads(nest.tile.packed.iter().copied()).into_iter().find(moves)?;
        let offset = Some(graph[load].operands[0]).filter(|_| span.columns == width && nest.tile.panel.is_none())?;
        let steps = iterations(graph, nest.reduced().iter().copied());
        // So many runs of this length, at this stride.
        let (runs, length, stride) = match (graph.stride(offset, vector)?, graph.stride(offset, step)?) {
            (1, stride) => (steps, width, stride),
            (row, 1) if row as f64 == steps => {
                let line = LINE_BYTES / graph.ty(load).bytes();
                (steps * width as f64 / line as f64, line, line)
            }
            _ => return None,
        };
        let zero = graph.index(0);
        let ahead = graph.linear([(vector, 1)], width);
        let start =
            graph.substitute(&[offset], nest.reduced().iter().map(|&index| (index, zero)).chain([(vector, ahead)]))[0];
        let share = (runs / tiles as f64).ceil() as i64;
        let [line] = nest.fresh_loops(graph, [share]);
        let offset = graph.linear([(start, 1), (tile, share * stride), (line, stride)], 0);
        if steps < MIN_PREFETCHED_STEPS || share > MAX_PREFETCHED_ROWS {
            return None;
        }
        self.counted(line, (b.number(0), b.number(share)), 1, vec![], &mut |this, _, state| {
            this.ask_for(load, offset, length);
            state
        });
        Some(())
    }

    /// The operands that a reduction along vectors reads once, each with the distance to the rows of a later tile.
    pub fn streams(&self) -> Vec<(Id, i64)> {
        let (graph, nest) = (&*self.e.graph, self.nest);
        let stream = |load: Id| {
            let (offset, bytes) = (graph[load].operands[0], graph.ty(load).bytes());
            let follows = |&index: &Id| graph.depends(offset) & graph.depends(index) != 0;
            let is_long = iterations(graph, nest.all_loops().filter(follows)) * bytes as f64 >= MIN_STREAMED_BYTES;
            let row = nest.loops.iter().copied().rfind(follows)?;
            let tile = graph.stride(offset, row).filter(|&stride| stride > 0)? * nest.tile.step(row);
            let is_once = nest.loops.iter().copied().take_while(|&index| index != row).all(|index| follows(&index));
            (is_long && is_once && nest.tile.unrolled.is_some() && graph.stride(offset, nest.tile.vector?.0) == Some(1))
                .then(|| (load, tile * (STREAMED_AHEAD_BYTES / bytes / tile).max(1)))
        };
        graph.loads(nest.level(true)).into_iter().filter_map(stream).collect()
    }

    /// Asks for what follows, if the nest widens one tensor into another.
    pub fn widen_ahead(&mut self, loads: &[Id], columns: i64) -> Option<()> {
        let (graph, &[load], [store]) = (&mut *self.e.graph, loads, &self.nest.stores[..]) else { return None };
        let (offset, bytes) = (graph[load].operands[0], graph.ty(load).bytes());
        let is_long = iterations(graph, self.nest.all_loops()) * bytes as f64 > WIDENED_AHEAD_BYTES as f64;
        (is_long && offset == store.offset && bytes < graph.ty(store.value).bytes()).then_some(())?;
        let ahead = graph.linear([(offset, 1)], WIDENED_AHEAD_BYTES / bytes);
        self.ask_for(load, ahead, columns);
        Some(())
    }

    /// If a tile's rows of an operand follow each other: the part of a later tile that this step asks for, so that memory
    /// is read from start to end.
    pub fn in_order(&mut self, load: Id, rows: i64, distance: i64) -> Option<Id> {
        let (graph, reduced) = (&mut *self.e.graph, self.nest.reduced());
        let (offset, zero) = (graph[load].operands[0], graph.index(0));
        let (along, steps) = (self.nest.tile.unrolled?.0, iterations(graph, reduced.iter().copied()));
        (graph.are_static(reduced.iter().copied()) && graph.stride(offset, along)? as f64 == steps).then_some(())?;
        let start = graph.substitute(&[offset], reduced.iter().map(|&index| (index, zero)))[0];
        Some(graph.linear([(offset, rows), (start, 1 - rows)], distance))
    }

    /// What takes the place of the load of a weight's panels, for one vector of a tile.
    fn panel_pair(&mut self, (first, lanes): (i64, i64), row: Option<(Id, Id)>) -> Option<(Id, Id)> {
        let load = self.nest.tile.panel?;
        let start = self.e.graph.substitute(&[self.e.graph[load].operands[0]], row)[0];
        let offset = self.spread(start, first, lanes);
        Some((load, self.e.graph.node(self.e.graph[load].kind.clone(), self.e.graph.ty(load), &[offset])))
    }

    /// What takes the place of each packed operand, for one vector of a tile.
    pub fn packed_pairs(&mut self, vector: (i64, i64)) -> Vec<(Id, Id)> {
        if self.nest.tile.is_packed_ahead() {
            return self.panel_pair(vector, None).into_iter().collect();
        }
        let nest = self.nest;
        let pair = |(at, &packed): (usize, &Id)| {
            let offset = self.packed_offset(vector);
            (
                packed,
                self.e.graph.node(Kind::Load(Buffer::Scratch(self.packing[at])), self.e.graph.ty(packed), &[offset]),
            )
        };
        nest.tile.packed.iter().enumerate().map(pair).collect()
    }
}
