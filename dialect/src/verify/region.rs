//! The signatures of regions, and what a region must look like to combine elements.

use hlo_bridge::{Region, Type};

use super::list::{Result, listed};
use super::tensor::{Dim, Tensor, all_compatible, compatible, compatible_elements};
use crate::ensure;

pub(super) struct Signature<'c> {
    pub arguments: Vec<Type<'c>>,
    pub results: Vec<Type<'c>>,
}

impl<'c> Signature<'c> {
    /// MHLO of 2020 allows several blocks, all of whose exits must agree.
    pub fn of(constraint: &str, region: Region<'c>) -> Result<Self> {
        let exits =
            region.blocks().filter_map(|block| block.last_op()).filter(|last| last.successors().next().is_none());
        let mut exits = exits.map(|last| last.operand_types());
        let Some((entry, results)) = region.entry().zip(exits.next()) else {
            return Err(violation!(constraint, "a region must end with a return"));
        };
        if let Some(other) = exits.find(|other| !all_compatible(other, &results)) {
            return Err(violation!(constraint, "a region returns both {} and {}", listed(results), listed(other)));
        }
        Ok(Self { arguments: entry.arguments().map(|argument| argument.ty()).collect(), results })
    }

    pub fn takes(&self, constraint: &str, name: &str, expected: &[Type<'c>]) -> Result {
        let matches = all_compatible(&self.arguments, expected);
        ensure!(matches, constraint, "{name} must take {}, not {}", listed(expected), listed(&self.arguments));
        Ok(())
    }

    pub fn returns(&self, constraint: &str, name: &str, expected: &[Type<'c>]) -> Result {
        let matches = all_compatible(&self.results, expected);
        ensure!(matches, constraint, "{name} must return {}, not {}", listed(expected), listed(&self.results));
        Ok(())
    }

    pub fn is_predicate(&self, constraint: &str, name: &str) -> Result {
        let is_truth = |ty: Type| ty.is_tensor() && ty.element().is_bool() && Tensor::from(ty).may_have_rank(0);
        let holds = matches!(self.results[..], [ty] if is_truth(ty));
        ensure!(holds, constraint, "{name} must return one tensor<i1>, not {}", listed(&self.results));
        Ok(())
    }
}

/// Checks a region `(a0..an, b0..bn) -> (a0..an)` that folds the elements of `inputs` into `initial`, and gives the
/// element types that it accumulates in. It may work on whole slices whose shape is part of `kept`.
pub(super) fn reducer<'c>(
    constraint: &str,
    region: Region<'c>,
    inputs: &[Tensor<'c>],
    initial: &[Tensor<'c>],
    kept: Option<&[Dim]>,
) -> Result<Vec<Type<'c>>> {
    let Signature { arguments, results } = Signature::of(constraint, region)?;
    let count = inputs.len();
    ensure!(
        arguments.len() == 2 * count && results.len() == count && results.iter().all(|ty| ty.is_tensor()),
        constraint,
        "the region must take {} tensors and return {count}, but has type {} -> {}",
        2 * count,
        listed(&arguments),
        listed(&results),
    );
    for (at, (input, initial)) in inputs.iter().zip(initial).enumerate() {
        let (result, left, right) = (results[at], arguments[at], arguments[count + at]);
        ensure!(
            compatible(result, left) && compatible(result, right),
            constraint,
            "the region's result {at} is {result}, so its arguments {at} and {} must be too, not {left} and {right}",
            count + at,
        );
        let accumulator = Tensor::from(result);
        for source in [initial, input] {
            let widens = is_promotable(source.element, accumulator.element);
            ensure!(widens, constraint, "the elements of {source} cannot be promoted to the region's {result}");
        }
        initial.same_shape(constraint, &accumulator)?;
        if let Some(kept) = kept {
            let mut remaining = kept.iter();
            let is_slice = accumulator.dims.iter().all(|dim| remaining.any(|&other| dim.fits(other)));
            ensure!(is_slice, constraint, "the region's {result} may only have dimensions out of {}", listed(kept));
        }
    }
    Ok(results.iter().map(|ty| ty.element()).collect())
}

/// [`reducer`] for a region that combines single elements.
pub(super) fn scalar_reducer<'c>(constraint: &str, region: Region<'c>, inputs: &[Tensor<'c>]) -> Result<Vec<Type<'c>>> {
    let scalars: Vec<_> = inputs.iter().map(|input| Tensor::scalar(input.element)).collect();
    reducer(constraint, region, inputs, &scalars, Some(&[]))
}

/// The specification's `is_promotable`: the same class of numbers, and at least as many bits.
fn is_promotable<'c>(from: Type<'c>, to: Type<'c>) -> bool {
    if let Some((from, to)) = from.as_complex().zip(to.as_complex()) {
        return is_promotable(from, to);
    }
    if let Some((from, to)) = from.as_quantized().zip(to.as_quantized()) {
        return from.expressed == to.expressed && from.storage.bits() <= to.storage.bits();
    }
    let widens = from.bits().zip(to.bits()).is_some_and(|(narrow, wide)| narrow <= wide);
    compatible_elements(from, to) || (widens && from.is_float() == to.is_float())
}
