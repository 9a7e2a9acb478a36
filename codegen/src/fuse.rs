//! Fusion: decides which tensors exist in memory, and builds the loop nest that writes each of those.
//!
//! Steps are visited last to first, so by the time a tensor is reached, every nest that wants its elements has said
//! which ones. The tensor is then computed inside those nests, or stored by the first of them on the side, or given a
//! nest of its own.

use hlo_runtime::compiled::Hole;
use hlo_runtime::{Tensor as Data, TensorType};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::nest::{Base, Launch, Nest, Store};
use super::program::{Definition, Fold, Insert, Program, Step, TensorId, View, parts};
use super::repeats::{CHEAP_INSTRUCTIONS, Unpacking, estimates, extends_integer, inputs};
use super::scalar::{Buffer, Cast, Id, Ids, Kind, Memo, depends};
use super::schedule::iterations;
use super::updates::Updates;

/// How many times a cheap element may be computed, rather than stored.
const MAX_REPEATS: f64 = 4.5;
/// How many times any other element may be computed: once, with room for rounding.
const MAX_COSTLY_REPEATS: f64 = 1.01;
/// The most copies of one tensor's formula in the program.
const MAX_COPIES: usize = 9;
/// The longest chain of nodes in a nest, since rewrites recurse.
const MAX_DEPTH: u32 = 800;
/// Each reshape that does not cancel puts a division around the indices, and doubles their size for LLVM.
const MAX_NESTED_DIVISIONS: u32 = 4;
/// What follows a contraction is repeated for each register of its tile, so it must be short.
const MAX_EPILOGUE_INSTRUCTIONS: u32 = 10;

/// A nest wants the element at these indices.
#[derive(Clone)]
struct Demand {
    root: usize,
    indices: Ids,
    /// Whether it wants it in each step of its reduction.
    inner: bool,
    depth: u32,
}

/// A nest under construction, whose expressions still refer to elements of tensors.
#[derive(Default)]
struct Root {
    scope: usize,
    loops: Ids,
    fold: Option<Fold>,
    /// The tensor, the position in it, the parts of the element, and whether it is stored inside the reduction.
    stores: Vec<(TensorId, Id, Ids, bool)>,
    /// The formulas of the elements that are computed here.
    inlined: Memo,
    cost: u32,
}

struct Fuser<'p, 'c> {
    program: &'p mut Program<'c>,
    /// A later nest comes first.
    roots: Vec<Root>,
    demands: Vec<Vec<Demand>>,
    /// For a tensor that has to be in memory, the first root that runs before that need.
    needed: Vec<Option<usize>>,
    /// The cost of an element together with what would be computed again for it.
    estimates: Vec<u32>,
    unpacking: Unpacking,
    root_of_tensor: FxHashMap<TensorId, usize>,
    root_of_variable: FxHashMap<Id, usize>,
    updates: Updates,
    /// For a base, the first root that runs before it is overwritten.
    intact: FxHashMap<TensorId, usize>,
}

pub fn fuse(program: &mut Program<'_>, donors: &[(usize, Option<usize>)]) {
    let updates = Updates::new(program, donors);
    let mut body = std::mem::take(&mut program.body);
    updates.hoist(program, &mut body.steps);
    let (count, inputs) = (program.tensors.len(), inputs(program));
    let mut fuser = Fuser {
        estimates: estimates(program, &inputs),
        unpacking: Unpacking::new(program, &inputs),
        program,
        roots: vec![],
        demands: vec![vec![]; count],
        needed: vec![None; count],
        root_of_tensor: FxHashMap::default(),
        root_of_variable: FxHashMap::default(),
        updates,
        intact: FxHashMap::default(),
    };
    fuser.need(&body.yielded.tensors);
    fuser.decide(&body.steps);
    fuser.build(&mut body.steps);
    program.body = body;
}

/// Deciding.
impl Fuser<'_, '_> {
    fn need(&mut self, views: &[View]) {
        views.iter().for_each(|view| self.needed[view.tensor as usize] = Some(self.roots.len()));
    }

    fn decide(&mut self, steps: &[Step]) {
        for step in steps.iter().rev() {
            match step {
                Step::Define(tensor) => self.define(*tensor),
                Step::Read { variable, value } => {
                    let root = self.root(usize::MAX, Ids::new());
                    self.root_of_variable.insert(*variable, root);
                    self.demand(root, &[*value], false, 0);
                }
                Step::Call { inputs, .. } => self.need(inputs),
                Step::Loop(looped) => {
                    self.need(&looped.body.yielded.tensors);
                    self.decide(&looped.body.steps);
                    self.decide(&looped.head);
                    self.need(&looped.init.tensors);
                }
                Step::Branch(branch) => {
                    for block in branch.blocks.iter().rev() {
                        self.need(&block.yielded.tensors);
                        self.decide(&block.steps);
                    }
                }
                _ => {}
            }
            let overwritten = self.updates.overwritten(self.program, step);
            self.intact.extend(overwritten.into_iter().map(|base| (base, self.roots.len())));
        }
    }

    fn root(&mut self, scope: usize, mut loops: Ids) -> usize {
        loops.retain(|index| self.program.graph.is_loop(*index));
        self.roots.push(Root { scope, loops, ..Root::default() });
        self.roots.len() - 1
    }

    /// Records that a root evaluates these expressions.
    fn demand(&mut self, root: usize, values: &[Id], inner: bool, depth: u32) {
        let graph = &self.program.graph;
        for element in graph.loads(values.iter().copied()) {
            let above = values.iter().map(|&value| graph.depth(value)).max().unwrap_or(0) - graph.depth(element);
            let (indices, depth) = (&graph[element].operands, depth + above + 1);
            let demands = &mut self.demands[self.program.tensor_of(element) as usize];
            // Only the latest few are searched, which keeps a tensor with thousands of users linear.
            match demands
                .iter_mut()
                .rev()
                .take(2 * MAX_COPIES)
                .find(|known| known.root == root && known.indices == *indices)
            {
                Some(known) => (known.inner, known.depth) = (known.inner | inner, known.depth.max(depth)),
                None => demands.push(Demand { root, indices: indices.clone(), inner, depth }),
            }
        }
    }

    fn is_wanted(&self, tensor: TensorId) -> bool {
        self.needed[tensor as usize].is_some() || !self.demands[tensor as usize].is_empty()
    }

    fn define(&mut self, tensor: TensorId) {
        match self.program[tensor].definition.clone() {
            Definition::Map(body) if self.is_wanted(tensor) => self.map(tensor, &body),
            Definition::Reduced { reduction, .. } if self.program.reductions[reduction].outputs[0] == tensor => {
                self.reduction(reduction)
            }
            Definition::Insert(insert) if self.is_wanted(tensor) => self.insert(tensor, &insert),
            _ => {}
        }
    }

    /// The loops around a demand.
    fn loops(&self, demand: &Demand) -> Ids {
        let root = &self.roots[demand.root];
        let reduced = root.fold.iter().filter(|_| demand.inner).flat_map(|fold| &fold.loops);
        root.loops.iter().chain(reduced).copied().collect()
    }

    /// Whether computing an excerpt for this demand would read its base after that is overwritten.
    fn is_late(&mut self, tensor: TensorId, demand: &Demand) -> bool {
        let bases = self.updates.excerpted(tensor).filter_map(|base| Some((base, *self.intact.get(&base)?)));
        let late = bases.filter(|&(_, intact)| demand.root < intact).collect_vec();
        late.into_iter().any(|(base, intact)| demand.root + 1 < intact || !self.reads_own(tensor, demand, base))
    }

    /// Whether a demand is that of an insert into `base`, and reads only what the same iteration writes.
    fn reads_own(&mut self, tensor: TensorId, demand: &Demand, base: TensorId) -> bool {
        let Some(&(target, position, ..)) = self.roots[demand.root].stores.first() else { return false };
        if !matches!(&self.program[target].definition, Definition::Insert(insert) if insert.into.tensor == base) {
            return false;
        }
        if self.roots[demand.root].loops.is_empty() {
            return true;
        }
        let Definition::Map(body) = self.program[tensor].definition.clone() else { return false };
        let values = self.program.instantiate(tensor, &body, &demand.indices);
        self.program.graph.loads(values).into_iter().all(|element| {
            let (read, indices) = (self.program.tensor_of(element), self.program.graph[element].operands.clone());
            let Program { graph, tensors, .. } = &mut *self.program;
            !self.updates.reaches(read, base)
                || read == base && graph.flatten(&indices, &tensors[base as usize].shape) == position
        })
    }

    fn is_deep(&self, demand: &Demand) -> bool {
        let graph = &self.program.graph;
        demand.depth > MAX_DEPTH
            || demand.indices.iter().any(|&index| graph.divides_deeper(index, MAX_NESTED_DIVISIONS))
    }

    fn is_worth_repeating(&self, tensor: TensorId, body: &[Id]) -> bool {
        let (program, demands) = (&*self.program, &self.demands[tensor as usize]);
        if demands.iter().any(|demand| self.is_deep(demand)) {
            return false;
        }
        if self.unpacking.is_pattern(tensor) || program.graph.total_cost(body.iter().copied()) == 0 {
            return true;
        }
        let evaluations = demands.iter().map(|demand| {
            let runs =
                program.scopes.get(self.roots[demand.root].scope).unwrap_or(&program.scopes[program[tensor].scope]);
            self.loops(demand).iter().fold(*runs, |all, &index| all * program.graph.trips(index) as f64)
        });
        let repeats =
            evaluations.sum::<f64>() / program.scopes[program[tensor].scope] / program.count(&program[tensor].shape);
        let limit =
            if self.estimates[tensor as usize] <= CHEAP_INSTRUCTIONS { MAX_REPEATS } else { MAX_COSTLY_REPEATS };
        demands.len() <= MAX_COPIES && repeats <= limit
    }

    /// Whether a demand is for an operand of a reduction, in which no two points of its own loops share an element.
    fn is_operand(&self, tensor: TensorId, demand: &Demand) -> bool {
        let graph = &self.program.graph;
        let followed = demand.indices.iter().fold(0, |all, &index| all | graph.depends(index));
        let loops = self.loops(demand).into_iter().filter(|&index| graph.depends(index) & followed != 0);
        let is_once = iterations(graph, loops) <= self.program.count(&self.program[tensor].shape);
        demand.inner && !self.is_deep(demand) && (is_once || extends_integer(self.program, tensor))
    }

    fn map(&mut self, tensor: TensorId, body: &[Id]) {
        let is_needed = self.needed[tensor as usize].is_some();
        let is_free = self.program.graph.loads(body.iter().copied()).is_empty() && self.estimates[tensor as usize] == 0;
        let demands = &self.demands[tensor as usize];
        let are_operands =
            !is_needed && demands.len() <= MAX_COPIES && demands.iter().all(|it| self.is_operand(tensor, it));
        let is_unpacked = are_operands && self.unpacking.covers(tensor);
        if is_unpacked {
            self.unpacking.follow(tensor);
        }
        if (!is_needed || is_free)
            && (is_unpacked
                || are_operands && extends_integer(self.program, tensor)
                || self.is_worth_repeating(tensor, body))
            && !self.demands[tensor as usize].clone().iter().any(|demand| self.is_late(tensor, demand))
        {
            for demand in std::mem::take(&mut self.demands[tensor as usize]) {
                self.inline(tensor, body, &demand);
            }
            if !is_needed {
                return;
            }
        }
        let demand = self.carrier(&[tensor]).unwrap_or_else(|| self.own_root(tensor));
        let values = self.inline(tensor, body, &demand);
        self.store(tensor, &demand, values);
    }

    fn own_root(&mut self, tensor: TensorId) -> Demand {
        let indices = self.program.graph.loops(0, &self.program.tensors[tensor as usize].shape);
        let root = self.root(self.program[tensor].scope, indices.clone());
        self.root_of_tensor.insert(tensor, root);
        Demand { root, indices, inner: false, depth: 0 }
    }

    fn inline(&mut self, tensor: TensorId, body: &[Id], demand: &Demand) -> Ids {
        let values = self.program.instantiate(tensor, body, &demand.indices);
        self.roots[demand.root].cost += self.program.graph.total_cost(body.iter().copied());
        self.provide(tensor, demand, &values);
        self.demand(demand.root, &values, demand.inner, demand.depth);
        values
    }

    fn provide(&mut self, tensor: TensorId, demand: &Demand, values: &[Id]) {
        for (part, &value) in values.iter().enumerate() {
            let graph = &mut self.program.graph;
            let element = graph.node(Kind::Element(tensor, part as u32), graph.ty(value), &demand.indices);
            self.roots[demand.root].inlined.insert(element, value);
        }
    }

    fn store(&mut self, tensor: TensorId, demand: &Demand, values: Ids) {
        let position = self.program.graph.flatten(&demand.indices, &self.program.tensors[tensor as usize].shape);
        self.roots[demand.root].stores.push((tensor, position, values, demand.inner));
    }

    /// The demand of the first nest that wants these tensors, if that nest visits each element exactly once.
    fn carrier(&mut self, tensors: &[TensorId]) -> Option<Demand> {
        let demands = tensors.iter().flat_map(|&tensor| &self.demands[tensor as usize]);
        let first = demands.clone().max_by_key(|demand| (demand.root, demand.inner))?.clone();
        let is_alone = demands.filter(|demand| demand.root == first.root).all(|demand| demand.indices == first.indices);
        let is_in_time =
            tensors.iter().all(|&tensor| self.needed[tensor as usize].is_none_or(|root| root <= first.root));
        let is_beside = self.roots[first.root].scope == self.program[tensors[0]].scope && !self.is_deep(&first);
        let is_late = tensors.iter().any(|&tensor| self.is_late(tensor, &first));
        (is_alone && is_in_time && is_beside && !is_late && self.covers(&first, tensors[0])).then_some(first)
    }

    /// Whether the loops around a demand and the elements of the tensor correspond one to one.
    fn covers(&mut self, demand: &Demand, tensor: TensorId) -> bool {
        let (loops, shape) = (self.loops(demand), self.program[tensor].shape.clone());
        let graph = &mut self.program.graph;
        let spans = demand.indices.iter().zip(&shape).filter(|(_, size)| graph.as_int(**size) != Some(1));
        if spans.clone().map(|(index, _)| index).sorted().eq(loops.iter().sorted()) {
            return spans.into_iter().all(|(&index, &size)| graph.extent(index) == size);
        }
        let position = graph.flatten(&demand.indices, &shape);
        let (terms, 0) = graph.terms(position) else { return false };
        let digits = terms.iter().sorted_by_key(|term| term.1).try_fold(1, |step, &(term, factor)| {
            (factor == step && loops.contains(&term)).then(|| Some(step * graph.as_int(graph.extent(term))?))?
        });
        terms.len() == loops.len() && digits.is_some() && digits == self.program.static_count(&shape)
    }

    fn reduction(&mut self, reduction: usize) {
        let (fold, outputs) =
            (self.program.reductions[reduction].fold.clone(), self.program.reductions[reduction].outputs.clone());
        if !outputs.iter().any(|&output| self.is_wanted(output)) {
            return;
        }
        let own = self.program.graph.loops(0, &self.program.tensors[outputs[0] as usize].shape);
        let graph = &self.program.graph;
        let all_loops = own.iter().fold(0, |all, &index| all | graph.depends(index));
        let reuses = |&load: &Id| graph.depends(load) & all_loops != all_loops;
        let is_contraction = graph.loads(fold.next.iter().copied()).iter().any(reuses);
        let carrier = self.carrier(&outputs).filter(|demand| {
            let root = &self.roots[demand.root];
            let has_room = root.loops.len() + fold.loops.len() < depends::MAX_READ_LOOPS;
            root.fold.is_none() && has_room && (!is_contraction || root.cost <= MAX_EPILOGUE_INSTRUCTIONS)
        });
        let demand = carrier.unwrap_or_else(|| self.own_root(outputs[0]));

        let graph = &mut self.program.graph;
        let extents: Ids = fold.loops.iter().map(|&index| graph.extent(index)).collect();
        let loops = graph.loops(self.roots[demand.root].loops.len(), &extents);
        let pairs = own.into_iter().zip(demand.indices.clone()).chain(fold.loops.into_iter().zip(loops.clone()));
        let pairs: Vec<_> = pairs.filter(|pair| graph.is_loop(pair.0)).collect();
        let (init, next) = (graph.substitute(&fold.init, pairs.clone()), graph.substitute(&fold.next, pairs));
        self.demand(demand.root, &init, false, demand.depth);
        self.demand(demand.root, &next, true, demand.depth);
        self.roots[demand.root].fold = Some(Fold { loops, init, next });
        for output in outputs {
            let Definition::Reduced { accumulator, .. } = self.program[output].definition else { continue };
            let (ty, count) = parts(self.program[output].element);
            let total = |part| self.program.graph.node(Kind::Accumulator(accumulator + part), ty, &[]);
            let values: Ids = (0..count as u32).map(total).collect();
            self.provide(output, &demand, &values);
            let elsewhere = self.demands[output as usize].iter().any(|other| other.root != demand.root);
            if elsewhere || self.needed[output as usize].is_some() {
                self.store(output, &demand, values);
            }
        }
    }

    fn insert(&mut self, tensor: TensorId, insert: &Insert) {
        let loops = self.program.graph.loops(0, &insert.source.shape);
        let root = self.root(self.program[tensor].scope, loops.clone());
        self.root_of_tensor.insert(tensor, root);
        let values = self.program.element(&insert.source, &loops);
        self.demand(root, &values, false, 0);
        let indices = self.program.graph.place(&loops, &insert.offsets, &insert.strides);
        self.store(tensor, &Demand { root, indices, inner: false, depth: 0 }, values);
        let into = insert.into.tensor;
        if self.splat(into).is_none() && !matches!(self.program[into].definition, Definition::Empty) {
            self.need(std::slice::from_ref(&insert.into));
        }
    }

    /// The bytes of each element, for a tensor whose elements are one constant.
    fn splat(&self, tensor: TensorId) -> Option<Vec<u8>> {
        let Definition::Map(body) = &self.program[tensor].definition else { return None };
        let bytes = |&part: &Id| match self.program.graph[part].kind {
            Kind::Constant(bits) => Some(bits.to_le_bytes()[..self.program.graph.ty(part).bytes() as usize].to_vec()),
            _ => None,
        };
        body.iter().map(bytes).collect::<Option<Vec<_>>>().map(|parts| parts.concat())
    }
}

/// Building.
impl Fuser<'_, '_> {
    fn build(&mut self, steps: &mut Vec<Step>) {
        for mut step in std::mem::take(steps) {
            step.nested().into_iter().for_each(|inner| self.build(inner));
            match step {
                Step::Define(tensor) => match self.root_of_tensor.get(&tensor) {
                    Some(&root) => self.launch(tensor, root, steps),
                    None if matches!(self.program[tensor].definition, Definition::Empty) && self.is_wanted(tensor) => {
                        steps.push(Step::Allocate(tensor));
                    }
                    None => {}
                },
                Step::Read { variable, value } => {
                    let inlined = std::mem::take(&mut self.roots[self.root_of_variable[&variable]].inlined);
                    steps.push(Step::Read { variable, value: self.resolve(value, &inlined, &mut Memo::default()) });
                }
                step => steps.push(step),
            }
        }
    }

    /// Replaces each element by its formula or by a load.
    fn resolve(&mut self, id: Id, inlined: &Memo, memo: &mut Memo) -> Id {
        if self.program.graph.depends(id) & depends::MEMORY == 0 {
            return id;
        }
        if let Some(&done) = memo.get(&id) {
            return done;
        }
        let resolved = if let Some(&formula) = inlined.get(&id) {
            self.resolve(formula, inlined, memo)
        } else {
            let mut node = self.program.graph[id].clone();
            node.operands.iter_mut().for_each(|operand| *operand = self.resolve(*operand, inlined, memo));
            let Program { graph, tensors, .. } = &mut *self.program;
            match node.kind {
                Kind::Element(tensor, part) => {
                    let position = graph.flatten(&node.operands, &tensors[tensor as usize].shape);
                    let offset =
                        graph.linear([(position, parts(tensors[tensor as usize].element).1 as i64)], part.into());
                    let stored = graph.node(Kind::Load(Buffer::Tensor(tensor)), node.ty.stored(), &[offset]);
                    graph.cast(Cast::Unsigned, stored, node.ty)
                }
                _ => graph.simplify(node),
            }
        };
        memo.insert(id, resolved);
        resolved
    }

    /// The step that fills `to` with the splat `from`. The runtime does that, which saves compiling a loop.
    fn fill(&mut self, from: TensorId, to: View, hole: Option<Hole>) -> Option<Step> {
        let element = self.program[from].element;
        let data = Data::from_bytes(TensorType::new(element, []), &self.splat(from)?).ok()?;
        let value = self.program.temporary(from, element, Ids::new());
        self.program.tensors[value.tensor as usize].definition = self.program.constant(data);
        Some(self.program.copy(value, to, hole, "fill"))
    }

    fn base(&mut self, tensor: TensorId, insert: &Insert, steps: &mut Vec<Step>) -> Option<Base> {
        let numbers =
            |ids| self.program.static_shape(ids).map(|all| all.into_iter().map(|n| n as usize).collect::<Vec<_>>());
        let is_dense = numbers(&insert.strides).is_some_and(|strides| strides.iter().all(|&stride| stride == 1));
        let hole = numbers(&insert.offsets).zip(numbers(&insert.source.shape)).filter(|_| is_dense);
        let hole = hole.map(|(offsets, sizes)| Hole { offsets, sizes });
        let mut view = insert.into.clone();
        if self.splat(view.tensor).is_some() {
            view = self.program.temporary(tensor, self.program[tensor].element, view.shape);
            steps.extend(self.fill(insert.into.tensor, view.clone(), hole.clone()));
        }
        (!matches!(self.program[view.tensor].definition, Definition::Empty)).then_some(Base {
            view,
            target: tensor,
            hole,
        })
    }

    fn launch(&mut self, tensor: TensorId, root: usize, steps: &mut Vec<Step>) {
        let Root { loops, fold, stores, inlined, .. } = std::mem::take(&mut self.roots[root]);
        if let Some(fill) = self.fill(tensor, self.program.view(tensor), None) {
            return steps.push(fill);
        }
        let memo = &mut Memo::default();
        let mut nest = Nest { loops, fold, ..Nest::default() };
        for value in nest.fold.iter_mut().flat_map(|fold| fold.init.iter_mut().chain(&mut fold.next)) {
            *value = self.resolve(*value, &inlined, memo);
        }
        for (tensor, position, values, inner) in stores {
            for (part, &value) in values.iter().enumerate() {
                let value = self.resolve(value, &inlined, memo);
                let graph = &mut self.program.graph;
                let offset = graph.linear([(position, values.len() as i64)], part as i64);
                let value = graph.cast(Cast::Unsigned, value, graph.ty(value).stored());
                nest.stores.push(Store { buffer: Buffer::Tensor(tensor), offset, value, inner });
            }
        }
        let base = match self.program[tensor].definition.clone() {
            Definition::Insert(insert) => self.base(tensor, &insert, steps),
            _ => None,
        };
        steps.push(Step::Launch(Launch { nests: vec![nest], base, rows: None, named: tensor }.into()));
    }
}
