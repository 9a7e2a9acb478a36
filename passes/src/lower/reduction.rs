//! `reduce`, and what all ops with a reducer share.

use hlo_bridge::{Block, Value};
use hlo_dialect::{Kind, Traits, ops};
use hlo_runtime::ElementType;

use super::emit::{Nest, Point, Scalar, Tensor, widened};
use super::function::{Lowering, is_straight};
use super::shape::{axes, other_axes, pick};
use super::signature::element_of;

impl<'c> Lowering<'c> {
    /// Applies a reducer, after promoting the new elements to the types of the accumulators.
    pub fn accumulate(&self, body: Block<'c>, old: &[Scalar<'c>], new: &[Scalar<'c>]) -> Vec<Scalar<'c>> {
        let promoted = old.iter().zip(new).map(|(old, &new)| self.convert(new, old.element));
        self.compute(body, &old.iter().copied().chain(promoted).collect::<Vec<_>>())
    }
}

/// A computation that folds elements, and its initial values.
pub struct Reducer<'c> {
    pub body: Block<'c>,
    /// These have the types of the results.
    pub initial: Vec<Scalar<'c>>,
}

impl<'c> Reducer<'c> {
    pub fn new(b: &Lowering<'c>, body: Block<'c>, initial: Vec<Value<'c>>) -> Self {
        let promoted = |(initial, argument): (_, Value<'c>)| b.convert(initial, element_of(argument.ty()));
        Self { body, initial: b.scalars(initial).into_iter().zip(body.arguments()).map(promoted).collect() }
    }

    /// The op, if the reducer is one commutative op on its two arguments.
    pub fn single_op(&self) -> Option<Kind> {
        let [result] = self.body.yielded()[..] else { return None };
        let (op, arguments) = (result.op()?, self.body.arguments().collect::<Vec<_>>());
        let takes_both = op.operands().eq(arguments.iter().copied()) || op.operands().rev().eq(arguments);
        let is_alone = self.body.ops().count() == 2;
        Kind::of(op).filter(|kind| takes_both && is_alone && kind.has(Traits::COMMUTATIVE))
    }

    /// The op and the type in which it is carried out, for a sum, a maximum or a minimum of narrow floats.
    fn wide(&self) -> Option<(Kind, ElementType)> {
        let element = self.initial[0].element;
        let kind = self.single_op().filter(|kind| matches!(kind, Kind::Add | Kind::Maximum | Kind::Minimum))?;
        (widened(element) != element).then(|| (kind, widened(element)))
    }

    /// Folds the elements that `read` gives into results of this shape, whose dimensions follow the loops `kept`.
    pub fn run(
        &self,
        b: &Lowering<'c>,
        nest: Nest<'_, 'c>,
        shape: &[Value<'c>],
        kept: &[usize],
        read: impl Fn(&Point<'_, 'c>) -> Vec<Scalar<'c>>,
    ) -> Vec<Tensor<'c>> {
        if let Some((kind, wide)) = self.wide() {
            let start = Tensor::splat(b.convert(self.initial[0], wide), shape);
            let sum = nest.fold(&[start], kept, |point, sum| vec![b.binary(kind, sum[0], b.widen(read(point)[0]))]);
            return vec![b.converted(&sum[0], self.initial[0].element)];
        }
        let start: Vec<_> = self.initial.iter().map(|&initial| Tensor::splat(initial, shape)).collect();
        nest.straight(is_straight(self.body))
            .fold(&start, kept, |point, old| b.accumulate(self.body, old, &read(point)))
    }
}

pub fn reduce<'c>(b: &Lowering<'c>, op: ops::Reduce<'c>) -> Vec<Tensor<'c>> {
    let inputs = b.tensors(op.inputs());
    let shape = b.common_shape(&inputs);
    let kept = other_axes(shape.len(), &[&axes(&op.dimensions())]);
    let reducer = Reducer::new(b, op.body().block(), op.init_values());
    reducer.run(b, b.over(&shape).aligned(&inputs), &pick(&shape, &kept), &kept, |point| point.inputs.clone())
}
