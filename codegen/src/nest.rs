//! Loop nests, and the changes of their loops that are always worth making.

use hlo_runtime::compiled::Hole;
use itertools::Itertools;

use super::program::{Fold, TensorId, View};
use super::regroup::{Merge, regroup};
use super::scalar::{Buffer, Graph, Id, Ids, Kind, depends};

/// The most loops of one nest that are split to remove divisions.
const MAX_SPLITS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    pub buffer: Buffer,
    pub offset: Id,
    pub value: Id,
    /// Whether it happens in each step of the reduction, rather than after it.
    pub inner: bool,
}

/// How the iterations of a nest are laid over registers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tile {
    /// The loop whose iterations share a vector, the lanes of one, and how many vectors a step takes.
    pub vector: Option<(Id, i64, i64)>,
    /// Another loop of which a step takes several iterations.
    pub unrolled: Option<(Id, i64)>,
    /// Parts of the reduction's body that are computed once for each step of the vector loop, into scratch memory.
    pub packed: Ids,
    /// The load among them, or inside them, of a weight that lies as [panels](crate::panels).
    pub panel: Option<Id>,
}

/// Parallel loops, outermost first, around an optional reduction and the stores.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Nest {
    pub loops: Ids,
    pub fold: Option<Fold>,
    /// Present if the steps of the fold may be regrouped.
    pub merge: Option<Merge>,
    pub stores: Vec<Store>,
    /// One of `loops` whose iterations must run in order.
    pub serial: Option<Id>,
    pub tile: Tile,
}

/// The tensor that an insert starts from.
pub struct Base {
    pub view: View,
    pub target: TensorId,
    /// The box that is overwritten, if it is known.
    pub hole: Option<Hole>,
}

/// Nests that take turns on blocks of rows.
pub struct Rows {
    pub count: i64,
    pub block: i64,
    /// The tensors of which only one block exists at a time, in scratch memory.
    pub local: Vec<TensorId>,
}

pub struct Launch {
    /// One nest, or several if there are `rows`.
    pub nests: Vec<Nest>,
    pub base: Option<Base>,
    pub rows: Option<Rows>,
    /// The tensor whose location stands for the launch.
    pub named: TensorId,
}

impl Tile {
    /// Whether what is packed is the panels themselves.
    pub fn is_packed_ahead(&self) -> bool {
        self.panel.is_some() && self.panel.as_slice() == &self.packed[..]
    }

    /// How many iterations of a loop one step takes.
    pub fn step(&self, index: Id) -> i64 {
        match (self.vector, self.unrolled) {
            (Some((vector, lanes, count)), _) if vector == index => lanes * count,
            (_, Some((unrolled, count))) if unrolled == index => count,
            _ => 1,
        }
    }
}

impl Nest {
    pub fn expressions(&self) -> impl Iterator<Item = Id> + Clone {
        self.level(true).chain(self.level(false)).chain(self.tile.packed.iter().copied())
    }

    /// What is evaluated in each step of the reduction, or else outside it.
    pub fn level(&self, inner: bool) -> impl Iterator<Item = Id> + Clone {
        let folded = self.fold.iter().flat_map(move |fold| if inner { &fold.next } else { &fold.init }).copied();
        folded.chain(self.stores_at(inner).flat_map(|store| [store.offset, store.value]))
    }

    pub fn stores_at(&self, inner: bool) -> impl Iterator<Item = &Store> + Clone {
        self.stores.iter().filter(move |store| store.inner == inner)
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        let folded = self.fold.iter_mut().flat_map(|fold| fold.init.iter_mut().chain(&mut fold.next));
        folded
            .chain(self.stores.iter_mut().flat_map(|store| [&mut store.offset, &mut store.value]))
            .chain(&mut self.tile.packed)
            .chain(&mut self.tile.panel)
    }

    pub fn written(&self) -> impl Iterator<Item = TensorId> {
        self.stores
            .iter()
            .filter_map(|store| if let Buffer::Tensor(tensor) = store.buffer { Some(tensor) } else { None })
    }

    /// Whether `target` may be the memory of the source: each iteration reads only the elements of it that it writes.
    pub fn may_overwrite(&self, graph: &Graph, is_source: impl Fn(Buffer) -> bool, target: TensorId) -> bool {
        let stores = self.stores.iter().filter(|store| store.buffer == Buffer::Tensor(target));
        let is_own = |load: Id, inner: bool| {
            let is_alike = |store: &Store| graph.ty(store.value).bytes() == graph.ty(load).bytes();
            stores
                .clone()
                .any(|store| store.offset == graph[load].operands[0] && is_alike(store) && (inner || !store.inner))
        };
        let stores_last = self.loops.is_empty() && stores.clone().all(|store| !store.inner);
        stores_last
            || [false, true].into_iter().all(|inner| {
                let loads = graph.loads(self.level(inner));
                loads.into_iter().all(|load| !graph.buffer(load).is_some_and(&is_source) || is_own(load, inner))
            })
    }

    pub fn reduced(&self) -> &[Id] {
        self.fold.as_ref().map_or(&[], |fold| &fold.loops)
    }

    /// The parallel loops, then those of the reduction.
    pub fn all_loops(&self) -> impl Iterator<Item = Id> + Clone {
        self.loops.iter().chain(self.reduced()).copied()
    }

    /// The loops whose ranges are divided among threads: the first two, as far as they may run in any order.
    pub fn divided(&self) -> &[Id] {
        &self.loops[..self.loops.iter().take(2).take_while(|&&index| Some(index) != self.serial).count()]
    }

    /// The loops' extents for a profile, as in `[128/6x512/16 over 784]`, where a step follows the slash.
    pub fn describe(&self, graph: &Graph) -> String {
        let each = |&index: &Id| {
            let extent = graph.as_int(graph.extent(index)).map_or("?".into(), |extent| extent.to_string());
            if self.tile.step(index) > 1 { format!("{extent}/{}", self.tile.step(index)) } else { extent }
        };
        let fold = self
            .fold
            .as_ref()
            .map_or(String::new(), |fold| format!(" over {}", fold.loops.iter().map(each).format("x")));
        format!(
            "[{}{fold}{}]",
            self.loops.iter().map(each).format("x"),
            match self.tile.packed.is_empty() {
                true => "",
                false if self.tile.is_packed_ahead() => " packed ahead",
                false if self.tile.panel.is_some() => " unpacked",
                false => " packed",
            }
        )
    }

    pub fn substitute(&mut self, graph: &mut Graph, pairs: impl IntoIterator<Item = (Id, Id)>) {
        let old: Vec<Id> = self.expressions_mut().map(|id| *id).collect();
        self.expressions_mut().zip(graph.substitute(&old, pairs)).for_each(|(id, new)| *id = new);
    }

    /// Indices of these extents, with numbers that the nest does not use yet.
    pub fn fresh_loops<const N: usize>(&self, graph: &mut Graph, extents: [i64; N]) -> [Id; N] {
        let used = self.all_loops().fold(0, |all, index| all | graph.depends(index));
        let mut numbers = (0..depends::MAX_LOOPS).filter(|number| used >> number & 1 == 0);
        extents.map(|extent| {
            let extent = graph.index(extent);
            graph.loop_index(numbers.next().expect("reading leaves some numbers free"), extent)
        })
    }

    /// Puts `new` in the place of the adjacent loops `old`.
    pub fn replace_loops(&mut self, old: &[Id], new: &[Id]) {
        for loops in [&mut self.loops].into_iter().chain(self.fold.as_mut().map(|fold| &mut fold.loops)) {
            if let Some(at) = loops.iter().position(|&index| index == old[0]) {
                loops.drain(at..at + old.len());
                loops.insert_from_slice(at, new);
            }
        }
    }

    /// Removes divisions from the indices, merges loops that step through memory as one, and fuses multiply-adds.
    pub fn normalize(&mut self, graph: &mut Graph) {
        for _ in 0..MAX_SPLITS {
            if !self.split_a_loop(graph) {
                break;
            }
        }
        while self.merge_two_loops(graph) {}
        self.merge = self.fold.as_mut().and_then(|fold| regroup(graph, fold));
    }

    /// `i` becomes `outer * n + inner` where an index divides it by `n`.
    fn split_a_loop(&mut self, graph: &mut Graph) -> bool {
        let nodes = graph.reachable(self.expressions(), |id| graph.depends(id) & depends::LOOPS != 0);
        let split = nodes.into_iter().find_map(|id| {
            let Kind::Quotient(divisor) = graph[id].kind else { return None };
            graph.terms(graph[id].operands[0]).0.into_iter().find_map(|(index, factor)| {
                let extent = graph.as_int(graph.is_loop(index).then(|| graph.extent(index))?)?;
                let size = (factor > 0 && divisor % factor == 0).then(|| divisor / factor)?;
                (size > 1 && extent > size && extent % size == 0).then_some((index, extent, size))
            })
        });
        let Some((index, extent, size)) = split else { return false };
        let [outer, inner] = self.fresh_loops(graph, [extent / size, size]);
        let both = graph.linear([(outer, size), (inner, 1)], 0);
        self.substitute(graph, [(index, both)]);
        self.replace_loops(&[index], &[outer, inner]);
        true
    }

    /// Two adjacent loops that only appear as `outer * extent + inner` become one.
    pub fn merge_two_loops(&mut self, graph: &mut Graph) -> bool {
        let nodes = graph.reachable(self.expressions(), |id| graph.depends(id) & depends::LOOPS != 0);
        let mergeable = |&(outer, inner): &(Id, Id)| {
            let size = graph.as_int(graph.extent(outer)).and(graph.as_int(graph.extent(inner)));
            let is_either = |id: &Id| *id == outer || *id == inner;
            let agrees = |&id: &Id| match graph[id].kind {
                Kind::Linear(..) => {
                    let terms = graph.terms(id).0;
                    let factor = |index| terms.iter().find(|term| term.0 == index).map_or(0, |term| term.1);
                    Some(factor(outer)) == size.and_then(|size| factor(inner).checked_mul(size))
                }
                _ => !graph[id].operands.iter().any(is_either),
            };
            size.is_some() && !self.expressions().any(|id| is_either(&id)) && nodes.iter().all(agrees)
        };
        let pairs =
            [&self.loops[..], self.reduced()].into_iter().flat_map(|loops| loops.iter().copied().tuple_windows());
        let Some((outer, inner)) = pairs.into_iter().find(mergeable) else { return false };
        let [merged] = self.fresh_loops(graph, [graph.trips(outer) * graph.trips(inner)]);
        let zero = graph.index(0);
        self.substitute(graph, [(outer, zero), (inner, merged)]);
        self.replace_loops(&[outer, inner], &[merged]);
        true
    }
}
