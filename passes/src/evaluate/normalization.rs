//! Batch normalisation, computed in `f64` and rounded once.

use hlo_runtime::{Result, Tensor, ensure};

use super::convert::{from_values, values};
use super::layout::{axis, common_shape, element_count};

/// An operand, and which feature each of its positions belongs to.
struct Batch<'a> {
    operand: &'a Tensor,
    values: Vec<f64>,
    features: usize,
    stride: usize,
}

impl<'a> Batch<'a> {
    fn new(operand: &'a Tensor, feature_index: i64) -> Result<Self> {
        let (shape, axis) = (operand.shape(), axis(feature_index, operand.rank())?);
        Ok(Self { operand, values: values(operand)?, features: shape[axis], stride: element_count(&shape[axis + 1..]) })
    }

    fn per_feature(&self, tensor: &Tensor) -> Result<Vec<f64>> {
        ensure!(
            tensor.shape() == [self.features],
            "{} must have an element for each of {} features",
            tensor.ty(),
            self.features
        );
        values(tensor)
    }

    /// `term(position, feature)` at every position.
    fn map(&self, term: &dyn Fn(usize, usize) -> f64) -> Vec<f64> {
        (0..self.values.len()).map(|at| term(at, at / self.stride % self.features)).collect()
    }

    fn sum(&self, terms: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.features];
        terms.iter().enumerate().for_each(|(at, term)| sums[at / self.stride % self.features] += term);
        sums
    }

    fn mean(&self, terms: &[f64]) -> Vec<f64> {
        let count = self.values.len() as f64 / self.features as f64;
        self.sum(terms).iter().map(|sum| sum / count).collect()
    }

    /// `(x - mean) / √(variance + epsilon)`
    fn normalized(&self, mean: &[f64], variance: &[f64], epsilon: f64) -> Vec<f64> {
        self.map(&|at, feature| (self.values[at] - mean[feature]) / (variance[feature] + epsilon).sqrt())
    }

    fn scaled(&self, normalized: &[f64], scale: &Tensor, offset: &Tensor) -> Result<Vec<f64>> {
        let (scale, offset) = (self.per_feature(scale)?, self.per_feature(offset)?);
        Ok(self.map(&|at, feature| scale[feature] * normalized[at] + offset[feature]))
    }

    /// One tensor like the operand, then any number with an element for each feature.
    fn results(&self, whole: &[f64], per_feature: &[&[f64]]) -> Result<Vec<Tensor>> {
        let element = self.operand.element();
        let rest = per_feature.iter().map(|values| from_values(element, &[self.features], values));
        [from_values(element, self.operand.shape(), whole)].into_iter().chain(rest).collect()
    }
}

/// `operands` are the operand, scale, offset, mean and variance.
pub fn inference(operands: &[Tensor], epsilon: f64, feature_index: i64) -> Result<Vec<Tensor>> {
    let batch = Batch::new(&operands[0], feature_index)?;
    let normalized = batch.normalized(&batch.per_feature(&operands[3])?, &batch.per_feature(&operands[4])?, epsilon);
    batch.results(&batch.scaled(&normalized, &operands[1], &operands[2])?, &[])
}

/// `operands` are the operand, scale and offset.
pub fn training(operands: &[Tensor], epsilon: f64, feature_index: i64) -> Result<Vec<Tensor>> {
    let batch = Batch::new(&operands[0], feature_index)?;
    let mean = batch.mean(&batch.values);
    let variance = batch.mean(&batch.map(&|at, feature| (batch.values[at] - mean[feature]).powi(2)));
    let output = batch.scaled(&batch.normalized(&mean, &variance, epsilon), &operands[1], &operands[2])?;
    batch.results(&output, &[&mean, &variance])
}

/// `operands` are the operand, scale, mean, variance and the gradient `g` of the output. With `n` the normalised
/// operand, its gradient is `scale / √(variance + epsilon) × (g - mean(g) - n × mean(g n))`.
pub fn gradient(operands: &[Tensor], epsilon: f64, feature_index: i64) -> Result<Vec<Tensor>> {
    let batch = Batch::new(&operands[0], feature_index)?;
    common_shape(&[operands[0].clone(), operands[4].clone()])?;
    let (scale, variance, g) =
        (batch.per_feature(&operands[1])?, batch.per_feature(&operands[3])?, values(&operands[4])?);
    let n = batch.normalized(&batch.per_feature(&operands[2])?, &variance, epsilon);
    let gn = batch.map(&|at, _| g[at] * n[at]);
    let (mean_g, mean_gn) = (batch.mean(&g), batch.mean(&gn));
    let operand = batch.map(&|at, feature| {
        scale[feature] / (variance[feature] + epsilon).sqrt() * (g[at] - mean_g[feature] - n[at] * mean_gn[feature])
    });
    batch.results(&operand, &[&batch.sum(&gn), &batch.sum(&g)])
}
