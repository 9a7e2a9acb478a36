//! Einsum equations as diagonals, sums, one dot product and a transpose.

use hlo_bridge::{Op, Type, Value};
use hlo_dialect::attributes::{ComparisonDirection, DotDimensionNumbers};
use hlo_dialect::{Builder, Equation, Result, ensure};
use itertools::Itertools;

use super::{shape_of, static_shape_of};

/// The name of a dimension, as in [`Equation`].
type Label = i64;

/// A tensor with a label for each dimension.
struct Term<'c> {
    value: Value<'c>,
    labels: Vec<Label>,
}

/// The result of `einsum` or `unary_einsum`.
pub fn expand<'c>(op: Op<'c>, equation: &str, b: &Builder<'c>) -> Result<Value<'c>> {
    let shapes: Vec<_> = op.operands().map(shape_of).try_collect()?;
    let Equation { inputs, output } = Equation::parse(equation, &shapes.iter().map(|shape| shape.len()).collect_vec())?;
    let size =
        |operand: usize, label| inputs.get(operand)?.iter().position(|&own| own == label).map(|at| shapes[operand][at]);
    let element = op.result(0).ty().element();
    let mut terms = vec![];
    for (at, value) in op.operands().enumerate() {
        let value = if value.ty().element() == element { value } else { b.convert(value, element)? };
        // A dimension of size one broadcasts against the other operand's, so dropping it changes nothing.
        let is_summed = |_, &label: &Label| match size(1 - at, label) {
            Some(other) => other != 1 && size(at, label) == Some(1),
            None => !output.contains(&label),
        };
        terms.push(Term { value, labels: inputs[at].clone() }.diagonal(b)?.sum_out(is_summed, b)?);
    }
    let mut result = terms.remove(0);
    if let Some(rhs) = terms.pop() {
        result = result.contract(rhs, &output, b)?;
    }
    if result.labels == output { Ok(result.value) } else { b.transpose(result.value, &result.positions(&output)) }
}

impl<'c> Term<'c> {
    fn positions(&self, labels: &[Label]) -> Vec<i64> {
        labels.iter().filter_map(|label| self.labels.iter().position(|own| own == label)).map(|at| at as i64).collect()
    }

    /// Keeps the elements whose indices agree wherever a label repeats, and one dimension for each label.
    fn diagonal(mut self, b: &Builder<'c>) -> Result<Self> {
        let firsts = self.positions(&self.labels);
        for (at, &first) in (0..).zip(&firsts).filter(|(at, first)| at != *first) {
            let shape = static_shape_of(self.value)?;
            let (size, other) = (shape[first as usize], shape[at as usize]);
            ensure!(size == other, "einsum", "a repeated letter must name equal sizes, not {size} and {other}");
            let indices = Type::tensor(shape, Type::int(b.context(), 64));
            let agree = b.compare(b.iota(first, indices)?, b.iota(at, indices)?, ComparisonDirection::Eq)?;
            self.value = b.select(agree, self.value, b.zeros_like(self.value)?)?;
        }
        self.sum_out(|at, _| firsts[at] != at as i64, b)
    }

    fn sum_out(self, is_summed: impl Fn(usize, &Label) -> bool, b: &Builder<'c>) -> Result<Self> {
        let (summed, kept): (Vec<_>, Vec<_>) =
            self.labels.iter().enumerate().partition(|&(at, label)| is_summed(at, label));
        if summed.is_empty() {
            return Ok(self);
        }
        let zero = b.splat(self.value.ty().with_shape(&[]), 0.0)?;
        let dimensions = summed.iter().map(|&(at, _)| at as i64).collect_vec();
        let sums = b.reduce(&[self.value], &[zero], &dimensions, |b, pair| Ok(vec![b.add(pair[0], pair[1])?]))?;
        Ok(Self { value: sums[0], labels: kept.into_iter().map(|(_, &label)| label).collect() })
    }

    /// The product, summed over the labels that both terms have and `output` lacks.
    fn contract(self, rhs: Self, output: &[Label], b: &Builder<'c>) -> Result<Self> {
        let (shared, own): (Vec<Label>, Vec<_>) = self.labels.iter().partition(|label| rhs.labels.contains(label));
        let (batch, contracted): (Vec<Label>, Vec<_>) = shared.iter().partition(|label| output.contains(label));
        let numbers = DotDimensionNumbers {
            lhs_batching_dimensions: self.positions(&batch),
            rhs_batching_dimensions: rhs.positions(&batch),
            lhs_contracting_dimensions: self.positions(&contracted),
            rhs_contracting_dimensions: rhs.positions(&contracted),
        };
        let others = rhs.labels.iter().copied().filter(|label| !shared.contains(label));
        let labels = batch.into_iter().chain(own).chain(others).collect();
        Ok(Self { value: b.dot_general(self.value, rhs.value, &numbers)?, labels })
    }
}
