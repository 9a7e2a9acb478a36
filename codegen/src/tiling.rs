//! The shape of a contraction's block of accumulators, and the operand that is packed for it.

use itertools::{Itertools, iproduct};

use super::index::gcd;
use super::nest::Tile;
use super::panels::weight_of;
use super::scalar::{Id, Ids, Kind, depends};
use super::schedule::{INSTRUCTIONS_PER_CYCLE, LANE_MERGE_INSTRUCTIONS, Scheduler, UNROLLED_STEPS, iterations};

/// The most rows of a register tile, and the most vectors in each.
pub const MAX_TILE_SIDE: i64 = 8;
/// The most vectors in each row of a reduction along vectors, and the registers that it leaves for its operands.
const MAX_ROW_VECTORS: i64 = 4;
const ROW_OPERAND_REGISTERS: i64 = 8;
/// Up to this many tiles each widen a narrow weight for themselves. More share one wide copy.
const MAX_WIDENING_TILES: f64 = 4.0;

const LOADS_PER_CYCLE: f64 = 2.0;
/// Before the result of a multiply-add can be added to again.
const LATENCY_CYCLES: f64 = 4.0;
// What a step of a register tile takes on top: for each load, each vector from the second cache, and its loop.
const LOAD_CYCLES: f64 = 0.1;
const STREAMED_CYCLES: f64 = 0.4;
const LOOP_CYCLES: f64 = 0.25;
/// The share of the first cache that a tile's vectors may fill before they come from the second.
const RESIDENT_L1_SHARE: f64 = 0.5;
/// The share of a tile's time that one more copy of its code, for a ragged edge, counts as.
const EDGE_SHARE: f64 = 0.01;

/// An operand that lies in order already is packed only for more tiles than this.
const PLAIN_PACKED_TILES: f64 = 2.5;
/// Addresses this far apart share a set of the first cache.
const WAY_BYTES: i64 = 4096;
/// How many second caches a packing may fill.
const MAX_PACKED_L2S: f64 = 8.0;

/// The sizes of the pieces that cover `total`, each with how many there are.
fn pieces(total: i64, size: i64) -> impl Iterator<Item = (i64, i64)> + Clone {
    [(size, total / size), (total % size, 1)].into_iter().filter(|piece| piece.0 > 0)
}

/// The cycles for each row of a space that is covered by tiles, which take `cycles` each.
fn score((height, rows): (i64, i64), (vectors, columns): (i64, i64), cycles: impl Fn(i64, i64) -> f64) -> f64 {
    let shapes = iproduct!(pieces(height, rows), pieces(vectors, columns));
    let total: f64 = shapes.clone().map(|(r, c)| cycles(r.0, c.0) * (r.1 * c.1) as f64).sum();
    // Each shape of edge is another copy of the code.
    total / height as f64 * (1.0 + EDGE_SHARE * shapes.count() as f64)
}

impl Scheduler<'_> {
    /// How many times a tile of this size needs a value.
    fn copies(&self, id: Id, (along, rows): (Option<Id>, i64), (vector, columns): (Id, i64)) -> f64 {
        let rows = if along.is_some_and(|along| self.varies(id, along)) { rows } else { 1 };
        (rows * if self.varies(id, vector) { columns } else { 1 }) as f64
    }

    /// The parallel loops along which tiles can share a vector, the innermost first.
    fn alongs(&self, vector: Id) -> Vec<Option<Id>> {
        let shared = |&index: &Id| {
            self.inner_loads().any(|load| self.varies(load.offset, vector) && self.reuse(load.offset).contains(&index))
        };
        self.nest.loops.iter().rev().copied().filter(shared).map(Some).chain([None]).collect()
    }

    fn best(&self, vector: Id, widest: i64, cycles: impl Fn(Option<Id>, i64, i64) -> Option<f64>) -> Tile {
        let vectors = (self.graph.trips(vector) + self.lanes - 1) / self.lanes;
        let shapes = iproduct!(self.alongs(vector), 1..=MAX_TILE_SIDE, 1..=vectors.min(widest));
        let scores = shapes.filter_map(|(along, rows, columns)| {
            let height = along.map_or(1, |along| self.graph.trips(along));
            (rows <= height).then(|| cycles(along, rows, columns))??;
            let each = |rows, columns| cycles(along, rows, columns).unwrap_or_default();
            Some((score((height, rows), (vectors, columns), each), along, rows, columns))
        });
        let (_, along, rows, columns) = scores.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, None, 1, 1));
        Tile {
            vector: Some((vector, self.lanes, columns)),
            unrolled: along.filter(|_| rows > 1).map(|along| (along, rows)),
            ..Tile::default()
        }
    }

    fn accumulators(&self) -> i64 {
        self.nest.fold.as_ref().map_or(1, |fold| fold.next.len()) as i64
    }

    /// For a reduction along vectors: the rows that share an operand, and the vectors of each.
    pub fn row_tile(&self, vector: Id) -> Tile {
        let graph = self.graph;
        let steps = iterations(graph, self.nest.reduced().iter().copied()) / self.lanes as f64;
        let chain = self.computed.iter().filter(|&&id| graph.depends(id) & depends::ACCUMULATOR != 0).count();
        self.best(vector, MAX_ROW_VECTORS, |along, rows, columns| {
            let copies = |id| self.copies(id, (along, rows), (vector, columns));
            let ops: f64 = self.computed.iter().map(|&id| f64::from(graph.cost(id)) * copies(id)).sum();
            let loads: f64 = self.inner_loads().map(|load| copies(load.offset)).sum();
            let latency = LATENCY_CYCLES * chain as f64 / self.accumulators() as f64;
            let busy = (ops / INSTRUCTIONS_PER_CYCLE).max(loads / LOADS_PER_CYCLE).max(latency);
            let merging = (rows * columns) as f64 * (LANE_MERGE_INSTRUCTIONS + columns as f64) / steps;
            (rows * columns * self.accumulators() + ROW_OPERAND_REGISTERS <= self.machine.vectors.registers)
                .then_some(busy + LOAD_CYCLES * loads + LOOP_CYCLES + merging / INSTRUCTIONS_PER_CYCLE)
        })
    }

    /// The block of accumulators that takes the fewest cycles, ragged edges included.
    pub fn register_tile(&self, vector: Id) -> Tile {
        let (graph, machine) = (self.graph, self.machine);
        let steps = iterations(graph, self.nest.reduced().iter().copied());
        let products = i64::from(self.computed.iter().any(|&id| graph[id].kind == Kind::Dot(2)));
        let tile = self.best(vector, MAX_TILE_SIDE, |along, rows, columns| {
            let copies = |id| self.copies(id, (along, rows), (vector, columns));
            let loads: f64 = self.inner_loads().map(|load| copies(load.offset)).sum();
            let ops = f64::from(self.costs[1]) * (rows * columns) as f64;
            let bytes = steps * (columns * machine.vectors.bytes) as f64;
            let streamed = if bytes > machine.l1 as f64 * RESIDENT_L1_SHARE { columns } else { 0 };
            let busy = (ops / INSTRUCTIONS_PER_CYCLE).max(loads / LOADS_PER_CYCLE).max(LATENCY_CYCLES);
            let operands = if rows > 1 { columns + 1 + products } else { 2 };
            (rows * columns * self.accumulators() + operands <= machine.vectors.registers)
                .then_some(busy + LOAD_CYCLES * loads + STREAMED_CYCLES * streamed as f64 + LOOP_CYCLES)
        });
        Tile { packed: self.packed(&tile, vector), ..tile }
    }

    /// The operand that is worth copying next to itself: one that is reused, and scattered, converted or too large to
    /// stay in the cache as it lies.
    fn packed(&self, tile: &Tile, vector: Id) -> Ids {
        let (graph, nest) = (self.graph, self.nest);
        let Some(along) = tile.unrolled.map(|unrolled| unrolled.0) else { return Ids::new() };
        let is_shared = |id: Id| !self.varies(id, along);
        let users = graph.reachable(nest.level(true), |id| !is_shared(id));
        let mut packed: Ids =
            users.into_iter().flat_map(|id| graph[id].operands.clone()).filter(|&id| is_shared(id)).unique().collect();
        packed.retain(|id| {
            self.varies(*id, vector)
                && graph.depends(*id) & depends::MEMORY != 0
                && graph.ty(*id) == graph.ty(*id).stored()
        });
        let is_static = graph.are_static(nest.reduced().iter().copied());
        let is_short = iterations(graph, nest.reduced().iter().copied()) <= UNROLLED_STEPS;
        if nest.serial.is_some() || is_short || !is_static || !packed.iter().map(|&id| graph.depends(id)).all_equal() {
            return Ids::new();
        }
        let Some(&first) = packed.first() else { return packed };
        let column = iterations(graph, nest.reduced().iter().copied())
            * packed.iter().map(|&id| graph.ty(id).bytes() as f64).sum::<f64>();
        let uses = iterations(graph, self.reuse(first)) / tile.step(along) as f64;
        let is_plain = |&id: &Id| {
            matches!(graph[id].kind, Kind::Load(_)) && graph.stride(graph[id].operands[0], vector) == Some(1)
        };
        // Rows whose distance is a multiple of a power of two fall into the same few sets of the cache.
        let spacing = is_plain(&first).then(|| graph.stride(graph[first].operands[0], *nest.reduced().last()?));
        let spacing = spacing.flatten().map_or(0, |stride| gcd(stride.abs(), WAY_BYTES / graph.ty(first).bytes()));
        let fits = column * graph.trips(vector).max(spacing) as f64 <= self.machine.l1 as f64;
        let weight = graph.loads(packed.iter().copied()).into_iter().exactly_one().ok();
        let weight = weight.filter(|&load| weight_of(graph, load).is_some());
        if let Some(load) = weight.filter(|&load| load != first && uses <= MAX_WIDENING_TILES) {
            return Ids::from_slice(&[load]);
        }
        let is_free = weight.is_some();
        let pays = if packed.iter().all(is_plain) {
            !fits && (is_free || uses > PLAIN_PACKED_TILES)
        } else {
            is_free || uses > 1.0
        };
        if pays && column * tile.step(vector) as f64 <= MAX_PACKED_L2S * self.machine.l2 as f64 {
            packed
        } else {
            Ids::new()
        }
    }
}
