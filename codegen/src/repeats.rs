//! What it costs to compute a tensor's elements where they are needed, instead of storing them.

use itertools::Itertools;

use super::program::{Definition, Program, TensorId};
use super::scalar::{Kind, Ty};

/// An element of at most this many instructions is cheap to compute again.
pub const CHEAP_INSTRUCTIONS: u32 = 4;
/// The most instructions that unpack a weight, and the most bytes that it is stored in for each that it becomes.
const MAX_UNPACKING_INSTRUCTIONS: u32 = 40;
const MAX_STORED_SHARE: f64 = 0.7;
/// With fewer bytes than this, it is a broadcast and no weight.
const MIN_STORED_SHARE: f64 = 1.0 / 32.0;
/// A smaller tensor stays in the cache when it is unpacked.
const MIN_UNPACKED_BYTES: f64 = 32768.0;

/// For each tensor, those that its formula reads.
pub fn inputs(program: &Program<'_>) -> Vec<Vec<TensorId>> {
    let read = |definition: &Definition| {
        let roots = match definition {
            Definition::Map(body) => body,
            Definition::Reduced { reduction, .. } => &program.reductions[*reduction].fold.next,
            _ => return vec![],
        };
        program.graph.loads(roots.iter().copied()).into_iter().map(|load| program.tensor_of(load)).collect()
    };
    program.tensors.iter().map(|tensor| read(&tensor.definition)).collect()
}

/// For each tensor, the cost of an element together with what would be computed again for it.
pub fn estimates(program: &Program<'_>, inputs: &[Vec<TensorId>]) -> Vec<u32> {
    let mut users = vec![0u32; inputs.len()];
    inputs.iter().flat_map(|inputs| inputs.iter().unique()).for_each(|&input| users[input as usize] += 1);
    let mut estimates: Vec<u32> = vec![];
    for (tensor, inputs) in program.tensors.iter().zip(inputs) {
        let Definition::Map(body) = &tensor.definition else {
            estimates.push(0);
            continue;
        };
        // An input that is broadcast, or costly and shared, will be in memory anyway.
        let repeated = inputs.iter().map(|&input| match estimates[input as usize] {
            _ if program.count(&program[input].shape) < program.count(&tensor.shape) => 0,
            estimate if estimate > CHEAP_INSTRUCTIONS && users[input as usize] > 1 => 0,
            estimate => estimate,
        });
        estimates.push(repeated.fold(program.graph.total_cost(body.iter().copied()), u32::saturating_add));
    }
    estimates
}

/// The tensors that a contraction should make from narrower ones as it goes, since it shares that work among its tiles.
pub struct Unpacking {
    is_unpacked: Vec<bool>,
    /// Whether it is cheap, and follows from indices alone, as the mask that picks a field does.
    is_pattern: Vec<bool>,
    inputs: Vec<Vec<TensorId>>,
}

impl Unpacking {
    pub fn new(program: &Program<'_>, inputs: &[Vec<TensorId>]) -> Self {
        // The instructions for an element and the bytes that are read for all, from tensors that are no maps.
        let (mut chains, mut is_unpacked) = (Vec::<(u32, f64)>::new(), vec![]);
        for (tensor, inputs) in program.tensors.iter().zip(inputs) {
            let count = program.count(&tensor.shape);
            let bytes = count * tensor.element.bytes() as f64;
            let (mut cost, mut read) = (0, bytes);
            if let Definition::Map(body) = &tensor.definition {
                (cost, read) = (program.graph.total_cost(body.iter().copied()), 0.0);
                for &input in inputs {
                    let (own, share) = (chains[input as usize], count / program.count(&program[input].shape));
                    (cost, read) = (cost.saturating_add(own.0), read + own.1 * share.min(1.0));
                }
            }
            chains.push((cost, read));
            let is_large = program.static_count(&tensor.shape).is_some() && bytes >= MIN_UNPACKED_BYTES;
            let is_read = read >= MIN_STORED_SHARE * bytes;
            is_unpacked
                .push(is_large && is_read && cost <= MAX_UNPACKING_INSTRUCTIONS && read <= MAX_STORED_SHARE * bytes);
        }
        let is_pattern = chains.iter().map(|&(cost, read)| cost <= CHEAP_INSTRUCTIONS && read == 0.0).collect();
        Self { is_unpacked, is_pattern, inputs: inputs.to_vec() }
    }

    pub fn is_pattern(&self, tensor: TensorId) -> bool {
        self.is_pattern[tensor as usize]
    }

    pub fn covers(&self, tensor: TensorId) -> bool {
        self.is_unpacked[tensor as usize]
    }

    /// Notes that a tensor is made inside its contractions, so that the steps towards it are too.
    pub fn follow(&mut self, tensor: TensorId) {
        self.inputs[tensor as usize].iter().for_each(|&input| self.is_unpacked[input as usize] = true);
    }
}

/// Whether a map only extends an integer to 32 bits. A contraction that sees the narrow one multiplies faster.
pub fn extends_integer(program: &Program<'_>, tensor: TensorId) -> bool {
    let (Definition::Map(body), graph) = (&program[tensor].definition, &program.graph) else { return false };
    let is_narrow = |id| matches!((&graph[id].kind, graph.ty(id)), (Kind::Element(..), Ty::Int(..32)));
    matches!(body[..], [id] if matches!(graph[id].kind, Kind::Cast(_)) && graph.ty(id) == Ty::I32 && is_narrow(graph[id].operands[0]))
}
