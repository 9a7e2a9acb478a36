//! Batch normalisation. Narrow floats are computed in `f32` and rounded once.

use std::slice::from_ref;

use hlo_bridge::Value;
use hlo_dialect::{Kind, ops};
use hlo_runtime::ElementType;

use super::emit::{Nest, Point, Scalar, Tensor, picking, widened};
use super::function::Lowering;
use super::shape::replaced;

/// A scalar function of the elements of some full tensors, followed by those of some vectors of features.
type Formula<'a, 'c> = &'a dyn Fn(&[Scalar<'c>]) -> Scalar<'c>;

/// An operand, seen as a batch of features.
struct Batch<'a, 'c> {
    b: &'a Lowering<'c>,
    operand: Tensor<'c>,
    axis: usize,
    epsilon: f64,
    result: ElementType,
}

impl<'a, 'c> Batch<'a, 'c> {
    fn new(b: &'a Lowering<'c>, operand: Value<'c>, axis: i64, epsilon: f64) -> Self {
        let operand = b.tensor(operand);
        let result = operand.element;
        Self { b, operand: b.converted(&operand, widened(result)), axis: axis as usize, epsilon, result }
    }

    fn wide(&self, source: Value<'c>) -> Tensor<'c> {
        self.b.converted(&self.b.tensor(source), self.operand.element)
    }

    fn features(&self, source: Value<'c>) -> Tensor<'c> {
        let (vector, count) = (self.wide(source), self.operand.shape[self.axis]);
        self.b.agree(count, vector.shape[0], "the numbers of features");
        self.b.described(&vector, &[count])
    }

    fn rounded(&self, tensors: &[Tensor<'c>]) -> Vec<Tensor<'c>> {
        tensors.iter().map(|tensor| self.b.converted(tensor, self.result)).collect()
    }

    fn nest(&self, full: &[Tensor<'c>], features: &[Tensor<'c>]) -> Nest<'a, 'c> {
        self.b.over(&self.operand.shape).aligned(full).inputs(features, &picking([self.axis]))
    }

    fn map(&self, full: &[Tensor<'c>], features: &[Tensor<'c>], formula: Formula<'_, 'c>) -> Tensor<'c> {
        self.nest(full, features).produce(self.operand.element, |point| formula(&point.inputs))
    }

    fn sum(&self, full: &[Tensor<'c>], term: Formula<'_, 'c>) -> Tensor<'c> {
        let start = self.b.zeros(&[self.operand.shape[self.axis]], self.operand.element);
        let add =
            |point: &Point<'_, 'c>, sum: &[Scalar<'c>]| vec![self.b.binary(Kind::Add, sum[0], term(&point.inputs))];
        self.nest(full, &[]).fold(&[start], &[self.axis], add).remove(0)
    }

    /// A sum, divided by the number of its terms.
    fn averaged(&self, sum: &Tensor<'c>) -> Tensor<'c> {
        let b = self.b;
        let count = b.index_as(b.product(&replaced(&self.operand.shape, self.axis, b.index(1))), sum.element);
        b.map(from_ref(sum), sum.element, |x| b.binary(Kind::Divide, x[0], count))
    }

    /// x - mean
    fn centered(&self, mean: &Tensor<'c>) -> Tensor<'c> {
        self.map(from_ref(&self.operand), from_ref(mean), &|x| self.b.binary(Kind::Subtract, x[0], x[1]))
    }

    /// sqrt(variance + epsilon)
    fn deviation(&self, variance: &Tensor<'c>) -> Tensor<'c> {
        let (b, epsilon) = (self.b, self.b.number(variance.element, self.epsilon));
        b.map(from_ref(variance), variance.element, |x| b.unary(Kind::Sqrt, b.binary(Kind::Add, x[0], epsilon)))
    }

    /// centered / deviation · scale + offset
    fn normalized(
        &self,
        centered: Tensor<'c>,
        variance: &Tensor<'c>,
        scale: Value<'c>,
        offset: Value<'c>,
    ) -> Tensor<'c> {
        let (b, features) = (self.b, [self.deviation(variance), self.features(scale), self.features(offset)]);
        self.map(&[centered], &features, &|x| b.multiply_add(x[3], b.binary(Kind::Divide, x[0], x[1]), x[2]))
    }
}

pub fn inference<'c>(b: &Lowering<'c>, op: ops::BatchNormInference<'c>) -> Tensor<'c> {
    let batch = Batch::new(b, op.operand(), op.feature_index(), op.epsilon());
    let (centered, variance) = (batch.centered(&batch.features(op.mean())), batch.features(op.variance()));
    b.converted(&batch.normalized(centered, &variance, op.scale(), op.offset()), batch.result)
}

pub fn training<'c>(b: &Lowering<'c>, op: ops::BatchNormTraining<'c>) -> Vec<Tensor<'c>> {
    let batch = Batch::new(b, op.operand(), op.feature_index(), op.epsilon());
    let mean = batch.averaged(&batch.sum(from_ref(&batch.operand), &|x| x[0]));
    let centered = batch.centered(&mean);
    let variance = batch.averaged(&batch.sum(from_ref(&centered), &|x| b.binary(Kind::Multiply, x[0], x[0])));
    batch.rounded(&[batch.normalized(centered, &variance, op.scale(), op.offset()), mean, variance])
}

/// With n the normalised operand and g the incoming gradient, the offset gets Σ g, the scale gets Σ g·n, and the
/// operand gets (g - mean(g) - n · mean(g·n)) · scale / deviation.
pub fn gradient<'c>(b: &Lowering<'c>, op: ops::BatchNormGrad<'c>) -> Vec<Tensor<'c>> {
    let batch = Batch::new(b, op.operand(), op.feature_index(), op.epsilon());
    let deviation = batch.deviation(&batch.features(op.variance()));
    let centered = batch.centered(&batch.features(op.mean()));
    let normalized = batch.map(&[centered], from_ref(&deviation), &|x| b.binary(Kind::Divide, x[0], x[1]));
    let full = [batch.wide(op.grad_output()), normalized];
    b.common_shape(&full);
    let offset = batch.sum(&full[..1], &|x| x[0]);
    let scale = batch.sum(&full, &|x| b.binary(Kind::Multiply, x[0], x[1]));
    let features = [batch.averaged(&offset), batch.averaged(&scale), batch.features(op.scale()), deviation];
    let operand = batch.map(&full, &features, &|x| {
        let rest = b.binary(Kind::Subtract, x[0], b.multiply_add(x[2], x[1], x[3]));
        b.binary(Kind::Multiply, rest, b.binary(Kind::Divide, x[4], x[5]))
    });
    batch.rounded(&[operand, scale, offset])
}
