//! A whole program as the back end sees it: tensors defined element by element, and the steps that run in order.

use hlo_bridge::Location;
use hlo_runtime::compiled::{Action, Hole, Signature, Site};
use hlo_runtime::{ElementType, Tensor as Data};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::nest::{Launch, Nest};
use super::scalar::{Buffer, Graph, Id, Ids, Kind, Ty};

pub type TensorId = u32;

/// The elements of a tensor in row-major order, under any shape of the same size. That makes a reshape free.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub tensor: TensorId,
    pub shape: Ids,
}

pub struct Tensor<'c> {
    pub element: ElementType,
    pub shape: Ids,
    pub definition: Definition,
    /// The block in which it is defined.
    pub scope: usize,
    pub location: Location<'c>,
}

#[derive(Clone)]
pub enum Definition {
    /// The parts of an element, in terms of `Graph::loops(0, shape)`.
    Map(Ids),
    /// The accumulators from this one on, of one of the program's reductions.
    Reduced {
        reduction: usize,
        accumulator: u32,
    },
    Insert(Box<Insert>),
    /// Any values.
    Empty,
    /// The entry of the call's table of buffers, which must not be written.
    Given(usize),
    /// The result of a call, a loop or a branch.
    Produced,
}

/// A tensor that equals `into`, but for a box that holds `source`.
#[derive(Clone)]
pub struct Insert {
    pub source: View,
    pub into: View,
    pub offsets: Ids,
    pub strides: Ids,
}

/// Accumulators that start at `init` and become `next` in each iteration of `loops`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    pub loops: Ids,
    pub init: Ids,
    pub next: Ids,
}

impl Fold {
    /// The results as expressions without the loops, whose extents must be static.
    pub fn written_out(&self, graph: &mut Graph) -> Ids {
        let accumulator = |(at, &init)| graph.node(Kind::Accumulator(at as u32), graph.ty(init), &[]);
        let accumulators: Ids = self.init.iter().enumerate().map(accumulator).collect();
        let steps = self.loops.iter().map(|&index| 0..graph.trips(index)).multi_cartesian_product();
        steps.fold(self.init.clone(), |state, step| {
            let indices: Ids = step.into_iter().map(|index| graph.index(index)).collect();
            let pairs = self.loops.iter().copied().zip(indices).chain(accumulators.iter().copied().zip(state));
            graph.substitute(&self.next, pairs)
        })
    }
}

/// A fold for each element of its outputs. Its loops are numbered after theirs.
pub struct Reduction {
    pub fold: Fold,
    pub outputs: Vec<TensorId>,
}

/// Values that flow along an edge of control flow.
#[derive(Clone, Default)]
pub struct Flow {
    pub scalars: Vec<Id>,
    pub tensors: Vec<View>,
}

#[derive(Default)]
pub struct Block {
    pub steps: Vec<Step>,
    pub yielded: Flow,
}

/// `state = init; while { head; condition } { state = body }`. The state's last value is the result.
pub struct Loop {
    pub state: Flow,
    pub init: Flow,
    pub head: Vec<Step>,
    pub condition: Id,
    pub body: Block,
}

/// Runs the block whose case equals the selector, or else the last one.
pub struct Branch {
    pub selector: Id,
    pub cases: Vec<i64>,
    pub blocks: Vec<Block>,
    pub results: Flow,
}

pub enum Step {
    /// The place of a tensor's definition. Fusion turns it into a launch, or drops it.
    Define(TensorId),
    /// Computes a value here, while the memory that it reads is intact.
    Read {
        variable: Id,
        value: Id,
    },
    /// Hands tensors to the runtime, which does what the site says.
    Call {
        site: usize,
        inputs: Vec<View>,
        outputs: Vec<View>,
    },
    /// Calls the site, which is a failure, unless the condition holds.
    Assert {
        condition: Id,
        site: usize,
    },
    Launch(Box<Launch>),
    Loop(Box<Loop>),
    Branch(Box<Branch>),
    /// Gives a tensor memory, and no values.
    Allocate(TensorId),
    /// Exchanges the memory of two tensors.
    Swap(TensorId, TensorId),
}

impl Step {
    /// The lists of steps directly inside this one.
    pub fn nested(&mut self) -> Vec<&mut Vec<Step>> {
        match self {
            Self::Loop(looped) => vec![&mut looped.head, &mut looped.body.steps],
            Self::Branch(branch) => branch.blocks.iter_mut().map(|block| &mut block.steps).collect(),
            _ => vec![],
        }
    }
}

/// Visits each step, and after it those inside it.
pub fn visit(steps: &[Step], each: &mut impl FnMut(&Step)) {
    for step in steps {
        each(step);
        match step {
            Step::Loop(looped) => [&looped.head, &looped.body.steps].into_iter().for_each(|steps| visit(steps, each)),
            Step::Branch(branch) => branch.blocks.iter().for_each(|block| visit(&block.steps, each)),
            _ => {}
        }
    }
}

#[derive(Default)]
pub struct Program<'c> {
    pub graph: Graph,
    pub tensors: Vec<Tensor<'c>>,
    pub reductions: Vec<Reduction>,
    /// For each block, about how many times it runs.
    pub scopes: Vec<f64>,
    pub body: Block,
    pub inputs: Vec<Signature>,
    pub outputs: Vec<Signature>,
    /// The tensor of each input.
    pub arguments: Vec<TensorId>,
    /// The sizes of the inputs' dynamic dimensions, in order.
    pub sizes: Vec<Id>,
    /// In the table of buffers, these follow the inputs and the outputs.
    pub constants: Vec<Data>,
    pub sites: Vec<Site>,
    /// What the profile calls each site that copies.
    pub reasons: FxHashMap<usize, &'static str>,
    pub packed: Vec<crate::Packed>,
    /// Whether the inputs are too large to stay in the cache between calls.
    pub has_cold_inputs: bool,
    variables: u32,
}

/// The type of an element's parts, and how many it has.
pub fn parts(element: ElementType) -> (Ty, usize) {
    let ty = match element.real() {
        ElementType::F32 => Ty::F32,
        ElementType::F64 => Ty::F64,
        other => Ty::Int(other.bits()),
    };
    (ty, if element.is_complex() { 2 } else { 1 })
}

/// The element type that is stored as exactly this type.
pub fn element_of(ty: Ty) -> Option<ElementType> {
    match ty {
        Ty::F32 => Some(ElementType::F32),
        Ty::F64 => Some(ElementType::F64),
        Ty::Int(bits) => ElementType::integer(bits, true).filter(|_| bits >= 8),
    }
}

impl<'c> std::ops::Index<TensorId> for Program<'c> {
    type Output = Tensor<'c>;
    fn index(&self, tensor: TensorId) -> &Tensor<'c> {
        &self.tensors[tensor as usize]
    }
}

impl<'c> Program<'c> {
    pub fn add(&mut self, tensor: Tensor<'c>) -> View {
        self.tensors.push(tensor);
        self.view(self.tensors.len() as TensorId - 1)
    }

    /// Another tensor with the place of `like`, which something is about to write.
    pub fn temporary(&mut self, like: TensorId, element: ElementType, shape: Ids) -> View {
        let Tensor { scope, location, .. } = self[like];
        self.add(Tensor { element, shape, definition: Definition::Produced, scope, location })
    }

    pub fn constant(&mut self, data: Data) -> Definition {
        self.constants.push(data);
        Definition::Given(self.inputs.len() + self.outputs.len() + self.constants.len() - 1)
    }

    pub fn site(&mut self, site: Site) -> usize {
        self.sites.push(site);
        self.sites.len() - 1
    }

    /// The step that copies `from` to `to`, or fills `to` if `from` has one element. It may skip the hole.
    pub fn copy(&mut self, from: View, to: View, hole: Option<Hole>, reason: &'static str) -> Step {
        self.reasons.insert(self.sites.len(), reason);
        let typed = |view: &View| vec![(self[to.tensor].element, view.shape.len())];
        let site = Site { inputs: typed(&from), outputs: typed(&to), ..Site::new(Action::Copy(hole), None) };
        Step::Call { site: self.site(site), inputs: vec![from], outputs: vec![to] }
    }

    /// The expressions that define a map or a reduction.
    pub fn formula(&self, tensor: TensorId) -> Vec<Id> {
        match &self[tensor].definition {
            Definition::Map(body) => body.to_vec(),
            Definition::Reduced { reduction, .. } => {
                let fold = &self.reductions[*reduction].fold;
                [&fold.init[..], &fold.next].concat()
            }
            _ => vec![],
        }
    }

    /// The tensor of an element that has not become a load yet.
    pub fn tensor_of(&self, element: Id) -> TensorId {
        let Kind::Element(tensor, _) = self.graph[element].kind else {
            unreachable!("nothing is loaded before fusion")
        };
        tensor
    }

    /// The tensors that these expressions read.
    pub fn loaded(&self, roots: impl IntoIterator<Item = Id>) -> Vec<TensorId> {
        let tensor = |load: Id| match self.graph[load].kind {
            Kind::Load(Buffer::Tensor(tensor)) | Kind::Element(tensor, _) => Some(tensor),
            _ => None,
        };
        self.graph.loads(roots).into_iter().filter_map(tensor).unique().collect()
    }

    /// The tensors that a step reads and writes itself, leaving aside the steps inside it.
    pub fn touched(&self, step: &Step) -> (Vec<TensorId>, Vec<TensorId>) {
        let ids = |views: &[View]| views.iter().map(|view| view.tensor).collect::<Vec<_>>();
        match step {
            Step::Read { value, .. } => (self.loaded([*value]), vec![]),
            Step::Call { inputs, outputs, .. } => (ids(inputs), ids(outputs)),
            Step::Launch(launch) => {
                let written: Vec<_> = launch.nests.iter().flat_map(Nest::written).unique().collect();
                let mut read = self.loaded(launch.nests.iter().flat_map(Nest::expressions));
                read.retain(|tensor| !written.contains(tensor));
                read.extend(launch.base.as_ref().map(|base| base.view.tensor));
                (read, written)
            }
            Step::Loop(looped) => {
                ([ids(&looped.init.tensors), ids(&looped.body.yielded.tensors)].concat(), ids(&looped.state.tensors))
            }
            Step::Branch(branch) => (
                branch.blocks.iter().flat_map(|block| ids(&block.yielded.tensors)).collect(),
                ids(&branch.results.tensors),
            ),
            Step::Allocate(tensor) => (vec![], vec![*tensor]),
            Step::Swap(a, b) => (vec![*a, *b], vec![]),
            Step::Define(_) | Step::Assert { .. } => (vec![], vec![]),
        }
    }

    pub fn variable(&mut self, ty: Ty) -> Id {
        self.variables += 1;
        self.graph.node(Kind::Variable(self.variables), ty, &[])
    }

    pub fn view(&self, tensor: TensorId) -> View {
        View { tensor, shape: self[tensor].shape.clone() }
    }

    pub fn static_shape(&self, shape: &[Id]) -> Option<Vec<i64>> {
        shape.iter().map(|&size| self.graph.as_int(size)).collect()
    }

    pub fn static_count(&self, shape: &[Id]) -> Option<i64> {
        shape.iter().try_fold(1i64, |count, &size| Some(count.saturating_mul(self.graph.as_int(size)?)))
    }

    /// The number of elements, or a guess at it.
    pub fn count(&self, shape: &[Id]) -> f64 {
        shape.iter().map(|&size| self.graph.estimate(size) as f64).product()
    }

    pub fn static_bytes(&self, tensor: TensorId) -> Option<i64> {
        Some(self.static_count(&self[tensor].shape)?.saturating_mul(self[tensor].element.bytes() as i64))
    }

    /// The parts of an element, by reference to its tensor.
    pub fn element(&mut self, view: &View, indices: &[Id]) -> Ids {
        let own = self[view.tensor].shape.clone();
        let (zero, one) = (self.graph.index(0), self.graph.index(1));
        let significant = |shape: &Ids| shape.iter().copied().filter(|&size| size != one).collect::<Ids>();
        let indices = if significant(&own) == significant(&view.shape) {
            let mut given = indices.iter().zip(&view.shape).filter(|(_, size)| **size != one).map(|(&index, _)| index);
            own.iter().map(|&size| if size == one { zero } else { given.next().unwrap_or(zero) }).collect()
        } else {
            let position = self.graph.flatten(indices, &view.shape);
            self.graph.unflatten(position, &own)
        };
        let (ty, count) = parts(self[view.tensor].element);
        let is_void = matches!(self[view.tensor].definition, Definition::Empty);
        let mut part = |part| match is_void {
            true => self.graph.bits(ty, 0),
            false => self.graph.node(Kind::Element(view.tensor, part as u32), ty, &indices),
        };
        (0..count).map(&mut part).collect()
    }

    /// The body of a map at these indices.
    pub fn instantiate(&mut self, tensor: TensorId, body: &[Id], indices: &[Id]) -> Ids {
        let loops = self.graph.loops(0, &self.tensors[tensor as usize].shape);
        let pairs: Vec<_> =
            loops.into_iter().zip(indices.iter().copied()).filter(|pair| self.graph.is_loop(pair.0)).collect();
        self.graph.substitute(body, pairs)
    }
}
