//! Scheduling a nest: which loop runs in vectors, what is kept in registers, what is packed, and the order of loops.

use super::machine::Machine;
use super::nest::{Nest, Tile};
use super::panels::weight_of;
use super::scalar::{Binary, Graph, Id, Kind, depends};
use super::tables::table_loops;
use super::tiling::MAX_TILE_SIDE;

/// Below this many iterations, a nest takes longer to compile than a register tile could ever save.
const MIN_TILED_ITERATIONS: f64 = 1024.0;
/// The most instructions in a body that is still repeated across a tile.
const LIGHT_INSTRUCTIONS: u32 = 12;
/// A reduction of at most this many steps is written out inside its tile, so that neighbours share their loads.
pub const UNROLLED_STEPS: f64 = 9.0;
/// Up to this stride in elements, a load is a few whole vectors and a shuffle.
pub const SHUFFLED_STRIDE: i64 = 4;
/// The most bytes of a lane that a loaded integer asks for. Wider ones are mostly indices.
const INTEGER_LANE_BYTES: i64 = 4;
/// The vectors of accumulators that hide the latency of each step of a reduction along vectors.
const REDUCTION_VECTORS: i64 = 4;
/// Values narrower than 32 bits are transposed in vectors of this many bytes, within which shuffles are cheap.
pub const SHUFFLED_BYTES: i64 = 16;

// The instructions that an access takes.
const BROADCAST_INSTRUCTIONS: f64 = 0.5;
const TABLE_LOAD_INSTRUCTIONS: f64 = 1.1;
const SHUFFLE_INSTRUCTIONS_PER_STRIDE: f64 = 1.5;
const GATHER_INSTRUCTIONS_PER_LANE: f64 = 1.5;
const SCATTER_INSTRUCTIONS_PER_LANE: f64 = 2.0;
/// Stores that are far apart also pass over the result once for each step of the loops outside.
const FAR_SCATTER_INSTRUCTIONS_PER_LANE: f64 = 3.0;
const STORE_INSTRUCTIONS: f64 = 2.0;
/// Folding the lanes of a vector into one.
pub const LANE_MERGE_INSTRUCTIONS: f64 = 8.0;
/// How many times fewer instructions a step takes in a register tile: as assumed before it is chosen, and after.
const EXPECTED_TILE_GAIN: f64 = 2.0;
const TILE_GAIN: f64 = 3.0;

pub const INSTRUCTIONS_PER_CYCLE: f64 = 2.0;

/// How many times a scattered operand must be read before it is expected to be packed.
const MIN_PACKED_READS: f64 = 8.0;
/// The most instructions in a body whose reduction along vectors is still repeated across a tile.
const MODERATE_INSTRUCTIONS: u32 = 40;
/// From this many instructions on, a body is one long chain, and runs on two vectors side by side.
const CHAIN_INSTRUCTIONS: std::ops::Range<u32> = 20..160;
const MIN_CHAINED_ITERATIONS: f64 = 32768.0;

pub struct Access {
    pub offset: Id,
    bytes: i64,
    inner: bool,
    is_store: bool,
    is_weight: bool,
}

pub struct Scheduler<'a> {
    pub graph: &'a Graph,
    pub machine: &'a Machine,
    pub nest: &'a Nest,
    accesses: Vec<Access>,
    /// What each step of the reduction computes.
    pub computed: Vec<Id>,
    /// The instructions outside the reduction, and those in each of its steps that no other iteration shares.
    pub costs: [u32; 2],
    pub lanes: i64,
}

pub fn iterations(graph: &Graph, loops: impl IntoIterator<Item = Id>) -> f64 {
    loops.into_iter().map(|index| graph.trips(index) as f64).product()
}

/// Chooses the nest's tile, and orders its loops to suit.
pub fn schedule(graph: &Graph, machine: &Machine, nest: &mut Nest) {
    let scheduler = Scheduler::new(graph, machine, nest);
    let tile = scheduler.tile();
    let Some((vector, ..)) = tile.vector else { return };
    let rank = |index: Id| {
        let is_reused = |&packed: &Id| graph.depends(packed) & graph.depends(index) == 0;
        match tile.packed.first() {
            _ if index == vector => {
                if tile.packed.is_empty() {
                    REDUCTION_VECTORS
                } else {
                    1
                }
            }
            _ if tile.unrolled.is_some_and(|unrolled| unrolled.0 == index) => 3,
            Some(packed) if is_reused(packed) => 2,
            _ => 0,
        }
    };
    nest.loops.sort_by_key(|&index| rank(index));
    nest.fold.iter_mut().for_each(|fold| fold.loops.sort_by_key(|&index| index == vector));
    nest.tile = tile;
}

/// About how many cycles one iteration of all a nest's loops takes.
pub fn cycles(graph: &Graph, nest: &Nest) -> f64 {
    let level = |inner| f64::from(graph.total_cost(nest.level(inner))) + graph.loads(nest.level(inner)).len() as f64;
    let inner = if nest.tile.unrolled.is_some() { level(true) / TILE_GAIN } else { level(true) };
    let outer = (level(false) + STORE_INSTRUCTIONS * nest.stores.len() as f64)
        / iterations(graph, nest.reduced().iter().copied());
    (inner + outer) / INSTRUCTIONS_PER_CYCLE / nest.tile.vector.map_or(1.0, |(_, lanes, _)| lanes as f64)
}

/// Whether a load walks across memory with the vector loop, but along it with `along`.
pub fn is_transposed(graph: &Graph, offset: Id, vector: Id, along: Id) -> bool {
    graph.stride(offset, vector).is_some_and(|stride| stride.abs() > SHUFFLED_STRIDE)
        && graph.stride(offset, along) == Some(1)
}

impl<'a> Scheduler<'a> {
    fn new(graph: &'a Graph, machine: &'a Machine, nest: &'a Nest) -> Self {
        let (mut accesses, is_sole) = (vec![], graph.loads(nest.level(true)).len() <= 2);
        for inner in [false, true] {
            let access = |offset, value, is_store| Access {
                offset,
                bytes: graph.ty(value).bytes(),
                inner,
                is_store,
                is_weight: !is_store && (is_sole || graph.ty(value).is_float()) && weight_of(graph, value).is_some(),
            };
            accesses.extend(
                graph.loads(nest.level(inner)).into_iter().map(|load| access(graph[load].operands[0], load, false)),
            );
            accesses.extend(nest.stores_at(inner).map(|store| access(store.offset, store.value, true)));
        }
        // Indices and masks aside, the widest value sets the number of lanes.
        let data = graph.reachable(nest.expressions(), |id| graph.depends(id) != 0).into_iter().map(|id| graph.ty(id));
        let stored = nest.stores.iter().map(|store| graph.ty(store.value));
        let sums =
            nest.fold.iter().flat_map(|fold| &fold.next).map(|&next| graph.ty(next).bytes().min(INTEGER_LANE_BYTES));
        let bytes = data.filter(|ty| ty.is_float()).chain(stored).map(|ty| ty.bytes()).max();
        let loaded = accesses.iter().map(|access| access.bytes.min(INTEGER_LANE_BYTES)).chain(sums).max();
        let bytes = bytes.max(loaded).unwrap_or(INTEGER_LANE_BYTES);
        let mut computed = graph.reachable(nest.level(true), |id| graph.depends(id) != 0);
        computed.retain(|&id| graph.cost(id) > 0);
        let (costs, lanes) = ([graph.total_cost(nest.level(false)), 0], (machine.vectors.bytes / bytes).max(2));
        let mut this = Self { graph, machine, nest, accesses, computed, costs, lanes };
        this.costs[1] =
            this.computed.iter().filter(|&&id| this.reuse(id).next().is_none()).map(|&id| graph.cost(id)).sum();
        this
    }

    fn is_light(&self, inner: bool) -> bool {
        self.costs[usize::from(inner)] <= LIGHT_INSTRUCTIONS
    }

    pub fn varies(&self, id: Id, index: Id) -> bool {
        self.graph.depends(id) & (self.graph.depends(index) | depends::ACCUMULATOR) != 0
    }

    /// The parallel loops that leave a value unchanged.
    pub fn reuse(&self, id: Id) -> impl Iterator<Item = Id> {
        self.nest.loops.iter().copied().filter(move |&index| !self.varies(id, index) && Some(index) != self.nest.serial)
    }

    /// The share of the reduction's steps in which a value is new, as far as its innermost loops go.
    fn novelty(&self, id: Id) -> f64 {
        let idle = self.nest.reduced().iter().rev().copied().take_while(|&index| !self.varies(id, index));
        1.0 / iterations(self.graph, idle).max(1.0)
    }

    /// The loads that each step of the reduction has to make anew.
    pub fn inner_loads(&self) -> impl Iterator<Item = &Access> {
        let moves = |access: &Access| self.nest.reduced().iter().any(|&index| self.varies(access.offset, index));
        self.accesses.iter().filter(move |access| access.inner && !access.is_store && moves(access))
    }

    /// The instructions that an access takes for one vector along `vector`.
    fn access_cost(&self, access: &Access, vector: Id) -> f64 {
        let cost = match self.graph.stride(access.offset, vector) {
            Some(0) => return BROADCAST_INSTRUCTIONS,
            Some(1) => return 1.0,
            Some(stride) if stride.abs() <= SHUFFLED_STRIDE && !access.is_store => {
                SHUFFLE_INSTRUCTIONS_PER_STRIDE * stride.abs() as f64
            }
            Some(stride) if stride.abs() > SHUFFLED_STRIDE && access.is_store => {
                self.lanes as f64 * FAR_SCATTER_INSTRUCTIONS_PER_LANE
            }
            _ if access.is_store => self.lanes as f64 * SCATTER_INSTRUCTIONS_PER_LANE,
            _ => self.lanes as f64 * GATHER_INSTRUCTIONS_PER_LANE,
        };
        let reuse = iterations(self.graph, self.reuse(access.offset));
        let is_long = iterations(self.graph, self.nest.reduced().iter().copied()) > UNROLLED_STEPS;
        if access.is_weight
            && access.inner
            && is_long
            && reuse > 1.0
            && self.is_light(true)
            && self.nest.loops.contains(&vector)
        {
            1.0
        } else if !access.is_store && table_loops(self.graph, self.nest, access.offset).is_some() {
            TABLE_LOAD_INSTRUCTIONS
        } else if !access.is_store && access.inner && self.nest.loops.contains(&vector) && reuse >= MIN_PACKED_READS {
            cost.min(1.0 + cost / reuse)
        } else {
            cost
        }
    }

    /// The instructions for one iteration of the parallel loops.
    fn cost(&self, vector: Option<Id>) -> f64 {
        let steps = iterations(self.graph, self.nest.reduced().iter().copied());
        let level = |inner: bool, vector: Option<Id>| {
            let accesses = self.accesses.iter().filter(|access| access.inner == inner);
            let novelty = |id: Id| if inner && vector.is_some() { self.novelty(id) } else { 1.0 };
            let cost = |access: &Access| vector.map_or(1.0, |it| self.access_cost(access, it)) * novelty(access.offset);
            let most_shared = match vector {
                Some(vector) if self.nest.loops.contains(&vector) => f64::MAX,
                Some(_) => MAX_TILE_SIDE as f64,
                None => 1.0,
            };
            let shared = |&id: &Id| {
                f64::from(self.graph.cost(id)) / iterations(self.graph, self.reuse(id)).clamp(1.0, most_shared)
            };
            let arithmetic = if inner { self.computed.iter().map(shared).sum() } else { f64::from(self.costs[0]) };
            let trips = vector.map_or(1, |vector| self.graph.trips(vector));
            (accesses.map(cost).sum::<f64>() + arithmetic) * (trips as f64 / self.lanes as f64).ceil() / trips as f64
        };
        match vector {
            Some(index) if self.nest.loops.contains(&index) => {
                let shares = self
                    .inner_loads()
                    .any(|load| self.varies(load.offset, index) && self.reuse(load.offset).next().is_some());
                let gain = if shares && self.is_light(true) { EXPECTED_TILE_GAIN } else { 1.0 };
                level(false, vector) + steps * level(true, vector) / gain
            }
            Some(_) => {
                let gain = if self.shares_rows() && self.is_light(true) { EXPECTED_TILE_GAIN } else { 1.0 };
                let merge =
                    self.nest.merge.as_ref().map_or(0, |merge| self.graph.total_cost(merge.merged.iter().copied()));
                level(false, None)
                    + steps * level(true, vector) / gain
                    + LANE_MERGE_INSTRUCTIONS * f64::from(merge / 2).max(1.0)
            }
            None => level(false, None) + steps * level(true, None),
        }
    }

    /// Whether neighbouring results of a reduction along vectors have an operand in common.
    fn shares_rows(&self) -> bool {
        let is_shared = |load: &Access| self.reuse(load.offset).next().is_some() && self.novelty(load.offset) == 1.0;
        // Sharing a mask or a bias gains less than keeping the rows in the order of the nests around.
        let sums = self.computed.iter().any(|&id| {
            matches!(self.graph[id].kind, Kind::Fma | Kind::Dot(_) | Kind::Binary(Binary::Add))
                && self.graph.depends(id) & depends::ACCUMULATOR != 0
        });
        let pays = sums || self.nest.loops.len() == 1 || self.inner_loads().all(is_shared);
        self.nest.stores_at(true).next().is_none() && pays && self.inner_loads().any(is_shared)
    }

    /// A tile of two vectors, if the body is a long chain that leaves the processor waiting.
    fn side_by_side(&self, vector: Id) -> Tile {
        let is_chain = CHAIN_INSTRUCTIONS.contains(&self.costs[usize::from(self.nest.fold.is_some())])
            && iterations(self.graph, self.nest.all_loops()) >= MIN_CHAINED_ITERATIONS
            && self.graph.trips(vector) >= 4 * self.lanes
            && self.accesses.iter().all(|access| matches!(self.graph.stride(access.offset, vector), Some(0 | 1)));

        Tile { vector: Some((vector, if is_chain { 2 * self.lanes } else { self.lanes }, 1)), ..Tile::default() }
    }

    fn tile(&self) -> Tile {
        let (graph, nest) = (self.graph, self.nest);
        let regroups = nest.merge.is_some();
        let parallel = nest.loops.iter().filter(|&&index| Some(index) != nest.serial);
        let candidates =
            parallel.chain(nest.reduced().iter().filter(|_| regroups)).rev().copied().map(Some).chain([None]);
        let best = candidates.map(|index| (index, self.cost(index))).min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((Some(vector), _)) = best else { return Tile::default() };
        let plain = Tile { vector: Some((vector, self.lanes, 1)), ..Tile::default() };
        if iterations(graph, nest.all_loops()) < MIN_TILED_ITERATIONS {
            plain
        } else if !nest.loops.contains(&vector) {
            let count = (graph.trips(vector) / self.lanes).clamp(1, REDUCTION_VECTORS);
            match self.costs[1] {
                ..=MODERATE_INSTRUCTIONS if self.shares_rows() => self.row_tile(vector),
                ..=LIGHT_INSTRUCTIONS => Tile { vector: Some((vector, self.lanes, count)), ..plain },
                _ => self.side_by_side(vector),
            }
        } else if nest.fold.is_none() {
            let crosses = |&along: &Id| {
                self.accesses
                    .iter()
                    .any(|access| !access.is_store && is_transposed(graph, access.offset, vector, along))
            };
            let bytes = self.machine.vectors.bytes / self.lanes;
            let side = if bytes < INTEGER_LANE_BYTES { SHUFFLED_BYTES / bytes } else { self.lanes };
            let along = nest.loops.iter().copied().filter(|&along| graph.trips(along) >= side).find(crosses);
            match along.filter(|_| self.is_light(false)) {
                Some(along) => Tile { vector: Some((vector, side, 1)), unrolled: Some((along, side)), ..plain },
                None => self.side_by_side(vector),
            }
        } else if self.is_light(true) {
            self.register_tile(vector)
        } else {
            self.side_by_side(vector)
        }
    }
}
