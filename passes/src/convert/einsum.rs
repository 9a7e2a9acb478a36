//! Einsum equations as diagonals, sums, one dot product and a transpose.

use hlo_bridge::{Op, Type, Value};
use hlo_dialect::attributes::{ComparisonDirection, DotDimensionNumbers};
use hlo_dialect::{Builder, Error, Result, ensure};
use itertools::Itertools;

use super::{shape_of, static_shape_of};

/// The name of a dimension. Those that `...` stands for are counted from its right end, and sort first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Label {
    Elided(std::cmp::Reverse<usize>),
    Letter(char),
}

/// A tensor with a label for each dimension.
struct Term<'c> {
    value: Value<'c>,
    labels: Vec<Label>,
}

/// The result of `einsum` or `unary_einsum`.
pub fn expand<'c>(op: Op<'c>, equation: &str, b: &Builder<'c>) -> Result<Value<'c>> {
    let (inputs, output) = parse(op, equation)?;
    let element = op.result(0).ty().element();
    let mut terms = vec![];
    for (at, (value, labels)) in op.operands().zip(&inputs).enumerate() {
        let value = if value.ty().element() == element { value } else { b.convert(value, element)? };
        let is_needed = |label: &Label| {
            output.contains(label) || inputs.iter().enumerate().any(|(other, all)| other != at && all.contains(label))
        };
        terms.push(Term { value, labels: labels.clone() }.diagonal(b)?.sum_out(|_, label| !is_needed(label), b)?);
    }
    let mut result = terms.remove(0);
    if let Some(rhs) = terms.pop() {
        result = result.contract(rhs, &output, b)?;
    }
    if result.labels == output { Ok(result.value) } else { b.transpose(result.value, &result.positions(&output)) }
}

/// The labels of each operand and of the result.
fn parse(op: Op<'_>, equation: &str) -> Result<(Vec<Vec<Label>>, Vec<Label>)> {
    let compact = equation.replace(' ', "");
    let (inputs, output) =
        compact.split_once("->").map_or((&*compact, None), |(inputs, output)| (inputs, Some(output)));
    let count = op.operand_count();
    ensure!(
        inputs.split(',').count() == count,
        "einsum",
        "\"{equation}\" must have a term for each of {count} operands"
    );
    let labels_of = |(term, value)| labels(term, shape_of(value)?.len());
    let inputs: Vec<_> = inputs.split(',').zip(op.operands()).map(labels_of).try_collect()?;
    let all = inputs.concat();
    let is_elided = |label: &Label| matches!(label, Label::Elided(_));
    let output = match output {
        Some(term) => {
            let elided = if term.contains("...") { all.iter().copied().filter(is_elided).unique().count() } else { 0 };
            labels(term, term.replacen("...", "", 1).chars().count() + elided)?
        }
        None => {
            let counted = all.iter().copied().sorted().dedup_with_count();
            counted.filter(|(count, label)| *count == 1 || is_elided(label)).map(|(_, label)| label).collect()
        }
    };
    let is_valid = output.iter().all_unique() && output.iter().all(|label| all.contains(label));
    ensure!(
        is_valid,
        "einsum",
        "each letter in the result of \"{equation}\" must appear there once, and in an operand"
    );
    Ok((inputs, output))
}

fn labels(term: &str, rank: usize) -> Result<Vec<Label>> {
    let (before, after) = term.split_once("...").unwrap_or((term, ""));
    let letters = || before.chars().chain(after.chars());
    ensure!(letters().all(char::is_alphabetic), "einsum", "\"{term}\" must consist of letters and at most one \"...\"");
    let elided = rank.checked_sub(letters().count()).filter(|&rest| rest == 0 || term.contains("..."));
    let elided = elided.ok_or_else(|| Error::new("einsum", format_args!("\"{term}\" must name {rank} dimensions")))?;
    let middle = (0..elided).rev().map(|at| Label::Elided(std::cmp::Reverse(at)));
    Ok(before.chars().map(Label::Letter).chain(middle).chain(after.chars().map(Label::Letter)).collect())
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
