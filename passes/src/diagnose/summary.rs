//! What the scopes of a function hold and cost, from its types alone.

use hlo_bridge::{Block, Op, Value};
use hlo_dialect::upstream::Function;
use hlo_dialect::{Kind, View};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::shadow::shape;
use crate::hoist::cost::{bytes, elements, per_element, trips};

/// A named scope of a program, with those inside it.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Scope {
    /// Such as `layer7/mlp`. That of the whole function is empty.
    pub name: String,
    /// The number of ops, once calls are inlined.
    pub ops: u64,
    /// The bytes of the arguments and constants that it is the first to read.
    pub weight_bytes: u64,
    /// Its arithmetic. A loop's body counts once unless the number of steps is a constant.
    pub flops: u64,
    /// The most bytes of computed values that are alive at one of its ops, if none were fused.
    pub peak_bytes: u64,
}

#[derive(Default)]
struct Survey<'c> {
    /// Each with the order in which it and those around it appear, by which they sort into a tree.
    scopes: FxHashMap<Vec<&'c str>, (Vec<usize>, Scope)>,
    counted: FxHashSet<Value<'c>>,
}

/// The whole function, and then each scope before those inside it.
pub fn summarize(function: Function<'_>) -> Vec<Scope> {
    let mut survey = Survey::default();
    function.region(0).blocks().for_each(|block| survey.block(block, 1, 0));
    survey.scopes.into_values().sorted_by(|a, b| a.0.cmp(&b.0)).map(|entry| entry.1).collect()
}

fn flops(op: Op<'_>) -> u64 {
    let largest = op.operands().chain(op.results()).map(elements).max().unwrap_or(0);
    let products = |terms: u64| elements(op.result(0)).saturating_mul(terms).saturating_mul(2);
    let size = |value, axis: i64| shape(value).get(axis as usize).map_or(1, |&size| size.max(1) as u64);
    match View::of(op) {
        Some(View::DotGeneral(dot)) => {
            let summed = dot.dot_dimension_numbers().lhs_contracting_dimensions;
            products(summed.iter().fold(1, |terms, &axis| size(dot.lhs(), axis).saturating_mul(terms)))
        }
        Some(View::Convolution(it)) => {
            products(elements(it.rhs()) / size(it.rhs(), it.dimension_numbers().kernel_output_feature_dimension))
        }
        Some(View::While(_) | View::If(_) | View::Case(_) | View::Tuple(_) | View::GetTupleElement(_)) => 0,
        _ if per_element(op) == 0 || super::shadow::only_moves(op) || op.result_count() == 0 => 0,
        _ => largest,
    }
}

/// The value whose memory this one shares.
fn stored(mut value: Value<'_>) -> Value<'_> {
    while let Some(op) = value.op().filter(|&op| per_element(op) == 0 && op.operand_count() == 1) {
        value = op.operand(0);
    }
    value
}

impl<'c> Survey<'c> {
    fn block(&mut self, block: Block<'c>, steps: u64, outside: u64) {
        let takes_memory =
            |value: &Value| value.op().is_some_and(|op| per_element(op) > 0 && op.block() == Some(block));
        let (ops, mut last_reader) = (block.ops().collect_vec(), FxHashMap::default());
        for (at, op) in ops.iter().enumerate() {
            last_reader.extend(op.results().map(|result| (result, at)));
            op.walk(&mut |inner| last_reader.extend(inner.operands().map(|value| (stored(value), at))));
        }
        let mut freed = vec![0u64; ops.len()];
        for (&value, &at) in last_reader.iter().filter(|entry| takes_memory(entry.0)) {
            freed[at] = freed[at].saturating_add(bytes(value));
        }
        let mut alive = outside;
        for (&op, freed) in ops.iter().zip(freed).take(ops.len().saturating_sub(1)) {
            alive = op.results().filter(takes_memory).map(bytes).fold(alive, u64::saturating_add);
            self.count(op, steps, alive);
            if matches!(Kind::of(op), Some(Kind::While | Kind::If | Kind::Case)) {
                let steps = hlo_dialect::ops::While::of(op).and_then(trips).unwrap_or(1).saturating_mul(steps);
                op.regions().for_each(|region| self.block(region.block(), steps, alive));
            }
            alive = alive.saturating_sub(freed);
        }
    }

    fn count(&mut self, op: Op<'c>, steps: u64, alive: u64) {
        let is_argument = |value: Value| value.block().and_then(Block::parent).and_then(Function::of).is_some();
        let is_given = |value: Value| {
            value.constant().is_some_and(|it| !it.is_splat()) || value.op().is_none() && is_argument(value)
        };
        let weights = op.operands().filter(|&value| is_given(value) && self.counted.insert(value)).map(bytes);
        let (weights, names, mut order) = (weights.fold(0, u64::saturating_add), op.location().scopes(), vec![]);
        for depth in 0..=names.len() {
            order.push(self.scopes.len());
            let new = || (order.clone(), Scope { name: names[..depth].join("/"), ..Scope::default() });
            let (place, scope) = self.scopes.entry(names[..depth].to_vec()).or_insert_with(new);
            order.clone_from(place);
            scope.ops += 1;
            scope.weight_bytes = scope.weight_bytes.saturating_add(weights);
            scope.flops = scope.flops.saturating_add(flops(op).saturating_mul(steps));
            scope.peak_bytes = scope.peak_bytes.max(alive);
        }
    }
}
