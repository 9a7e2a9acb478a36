//! Chains of ops that keep every element: transpose, broadcast, reshape and reverse.
//!
//! A broadcast that only adds dimensions of size one stays a broadcast, because an index map fuses into its users
//! more readily than a reshape does.

use hlo_bridge::{Op, Value};
use hlo_dialect::{View, ops};
use itertools::Itertools;

use super::site::{Site, is_identity, pick, require};

/// An op that puts dimension `i` of its operand at `targets[i]`, and repeats it along the other dimensions.
pub struct Placement<'c> {
    operand: Value<'c>,
    targets: Vec<i64>,
    is_transpose: bool,
}

impl<'c> Placement<'c> {
    pub fn of(op: Op<'c>) -> Option<Self> {
        let view = View::of(op)?;
        let rank = |value: Value<'c>| Some(value.ty().shape()?.len() as i64);
        let targets = match view {
            View::BroadcastInDim(op) => op.broadcast_dimensions(),
            View::Transpose(op) => inverse(&op.permutation()),
            View::Broadcast(op) => (op.broadcast_sizes().len() as i64..rank(op.result())?).collect(),
            View::Reshape(op) => added_units(op.operand().ty().static_shape()?, op.result().ty().static_shape()?)?,
            _ => return None,
        };
        let operand = op.operand(0);
        require(rank(operand)? == targets.len() as i64 && operand.ty().element() == op.result(0).ty().element())?;
        Some(Self { operand, targets, is_transpose: matches!(view, View::Transpose(_)) })
    }

    /// Whether the elements of a static operand appear once each and in their order in a result of this shape.
    fn is_reshape(&self, result: &[i64]) -> Option<bool> {
        let shape = self.operand.ty().static_shape()?;
        let moved = self.targets.iter().zip(shape).filter(|&(_, &size)| size != 1).map(|(&target, _)| target);
        Some(moved.eq(result.iter().positions(|&size| size != 1).map(|at| at as i64)))
    }
}

/// Where the dimensions of `shape` are in `wider`, if that only adds dimensions of size one.
fn added_units(shape: &[i64], wider: &[i64]) -> Option<Vec<i64>> {
    let mut rest = shape.iter().peekable();
    let targets: Vec<_> = wider.iter().positions(|size| rest.next_if_eq(&size).is_some()).map(|at| at as i64).collect();
    let is_placed = |at: usize| wider[at] == 1 || targets.contains(&(at as i64));
    (targets.len() == shape.len() && (0..wider.len()).all(is_placed)).then_some(targets)
}

fn inverse(permutation: &[i64]) -> Vec<i64> {
    let mut inverse = vec![0; permutation.len()];
    (0..).zip(permutation).for_each(|(at, &target)| inverse[target as usize] = at);
    inverse
}

/// transpose(x, identity) = broadcast(x, to its own shape) = x
pub fn identity_placement<'c>(placement: &Placement<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let &Placement { operand, ref targets, is_transpose } = placement;
    require(is_identity(targets) && (is_transpose || operand.ty() == site.ty()))?;
    // A `?` that the result bounds may be an expanded 1.
    require(ops::BroadcastInDim::of(site.op).is_none() || site.ty().static_shape().is_some())?;
    site.reuse(operand)
}

/// transpose(transpose(x, p), q) = transpose(x, p ∘ q), and likewise for any two transposes and broadcasts
pub fn merge_placements<'c>(outer: &Placement<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let producer = outer.operand.op()?;
    let inner = Placement::of(producer)?;
    let targets = pick(&outer.targets, &inner.targets);
    if inner.is_transpose && outer.is_transpose {
        let cancelled = is_identity(&targets).then(|| site.reuse(inner.operand)).flatten();
        return cancelled.or_else(|| site.transpose_with(inner.operand, &inverse(&targets), site.typed()).ok());
    }
    // A transpose that stays one can still be absorbed by a dot product.
    require(!(outer.is_transpose && ops::Reshape::of(producer).is_some()))?;
    site.broadcast_in_dim(inner.operand, &targets, site.ty()).ok()
}

/// transpose(iota(d)) = broadcast(iota(d)) = iota(d′)
pub fn place_iota<'c>(placement: &Placement<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let iota = ops::Iota::defined_by(placement.operand)?;
    let dimension = iota.iota_dimension() as usize;
    let target = placement.targets[dimension];
    require(iota.result().ty().static_shape()?[dimension] == site.ty().static_shape()?[target as usize])?;
    site.iota(target, site.ty()).ok()
}

/// transpose(x) = reshape(x), where only dimensions of size one move
pub fn transpose_units<'c>(transpose: &Placement<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(transpose.is_reshape(site.ty().static_shape()?)?)?;
    site.reshape(transpose.operand, site.ty()).ok()
}

/// broadcast_in_dim(x, p) = transpose(x, p⁻¹), where nothing is repeated
pub fn broadcast_permutes<'c>(op: ops::BroadcastInDim<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let (shape, result) = (op.operand().ty().static_shape()?, site.ty().static_shape()?);
    require(shape.len() == result.len())?;
    let targets = op.broadcast_dimensions();
    require(pick(result, &targets) == shape)?;
    site.transpose_with(op.operand(), &inverse(&targets), site.typed()).ok()
}

/// reshape(x) = x, to its own shape
pub fn identity_reshape<'c>(op: ops::Reshape<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(op.operand().ty() == site.ty())?;
    site.reuse(op.operand())
}

/// reshape(reshape(x)) = reshape(x), also where the inner one is spelled as a broadcast or a transpose
pub fn merge_reshapes<'c>(op: ops::Reshape<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = op.operand().op()?;
    let middle = op.operand().ty().static_shape()?;
    require(ops::Reshape::of(inner).is_some() || Placement::of(inner)?.is_reshape(middle)?)?;
    let source = inner.operand(0);
    if source.ty() == site.ty() && site.ty().static_shape().is_some() {
        Some(source)
    } else {
        site.with_operands(&[source])
    }
}

/// reshape(broadcast(x)) = broadcast(x), where x is a scalar or the reshape only adds dimensions of size one
pub fn reshape_broadcast<'c>(op: ops::Reshape<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = Placement::of(ops::BroadcastInDim::defined_by(op.operand())?.op())?;
    site.ty().static_shape()?;
    let targets =
        if inner.targets.is_empty() { vec![] } else { pick(&Placement::of(op.op())?.targets, &inner.targets) };
    site.broadcast_in_dim(inner.operand, &targets, site.ty()).ok()
}

/// reverse(x, ∅) = x, and dimensions of size one need no reversing
pub fn reverse_units<'c>(op: ops::Reverse<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let (shape, dimensions) = (op.operand().ty().shape()?, op.dimensions());
    let moved: Vec<_> = dimensions.iter().copied().filter(|&at| shape[at as usize] != 1).collect();
    if moved.is_empty() {
        return site.reuse(op.operand());
    }
    require(moved.len() < dimensions.len())?;
    site.reverse_with(op.operand(), &moved, site.typed()).ok()
}

/// reverse(reverse(x, A), B) = reverse(x, A △ B)
pub fn merge_reverses<'c>(op: ops::Reverse<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = ops::Reverse::defined_by(op.operand())?;
    let both = [inner.dimensions(), op.dimensions()].concat().into_iter().sorted().dedup_with_count();
    let once: Vec<_> = both.filter(|&(count, _)| count == 1).map(|(_, dimension)| dimension).collect();
    site.reverse_with(inner.operand(), &once, site.typed()).ok()
}
