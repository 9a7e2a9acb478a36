//! Ops that combine or order elements along dimensions.

use hlo_bridge::{Region, Type, Value};

use super::list::{List, Result, listed};
use super::region::{Signature, reducer};
use super::tensor::{Dim, Tensor, common_shape, compatible_elements, tensor, tensors};
use super::window::Window;
use crate::{ensure, ops};

fn paired(constraint: &str, inputs: &[Tensor], initial: &[Tensor]) -> Result {
    let (inputs, initial) = (inputs.len(), initial.len());
    ensure!(inputs == initial, constraint, "{inputs} inputs must have as many initial values, not {initial}");
    Ok(())
}

fn with_elements<'c>(shape: &Tensor<'c>, elements: Vec<Type<'c>>) -> Vec<Tensor<'c>> {
    elements.into_iter().map(|element| shape.with_element(element)).collect()
}

pub(super) fn reduce(op: ops::Reduce) -> Result<Vec<Tensor>> {
    let (inputs, initial, axes) = (tensors(op.inputs()), tensors(op.init_values()), op.dimensions());
    let input = common_shape("reduce_c3", "reduce_c1", &inputs)?;
    paired("reduce_c3", &inputs, &initial)?;
    axes.iter().try_for_each(|&axis| input.has_axis("reduce_c4", "dimension", axis))?;
    List("dimensions", &axes).is_unique("reduce_c5")?;
    let result = if input.ranked { input.with_dims(input.dims_except(&axes)) } else { input };
    let elements = reducer("reduce_c6", op.body(), &inputs, &initial, result.ranked.then_some(&result.dims))?;
    Ok(with_elements(&result, elements))
}

pub(super) fn reduce_window(op: ops::ReduceWindow) -> Result<Vec<Tensor>> {
    let (inputs, initial, sizes) = (tensors(op.inputs()), tensors(op.init_values()), op.window_dimensions());
    let input = common_shape("reduce_window_c1", "reduce_window_c2", &inputs)?.or_rank(sizes.len());
    paired("reduce_window_c1", &inputs, &initial)?;
    List("window_dimensions", &sizes).has_length("reduce_window_c4", input.rank())?;
    let sizes = input.with_sizes(&sizes).dims;
    let window = Window::new("reduce_window_c5", sizes.clone())?
        .strides(["reduce_window_c6", "reduce_window_c7"], op.window_strides())?
        .base_dilations(["reduce_window_c8", "reduce_window_c9"], "base_dilations", op.base_dilations())?
        .dilations(["reduce_window_c10", "reduce_window_c11"], "window_dilations", op.window_dilations())?
        .padding("reduce_window_c12", op.padding())?;
    let elements = reducer("reduce_window_c13", op.body(), &inputs, &initial, Some(&sizes))?;
    Ok(with_elements(&input.with_dims(window.positions("reduce_window_c15", &input.dims)?), elements))
}

pub(super) fn select_and_scatter(op: ops::SelectAndScatter) -> Result<Tensor> {
    let [operand, source, initial] = [op.operand(), op.source(), op.init_value()].map(tensor);
    let sizes = op.window_dimensions().unwrap_or_default();
    let operand = operand.or_rank(sizes.len());
    operand.same_element("select_and_scatter_c1", &source)?;
    List("window_dimensions", &sizes).has_length("select_and_scatter_c4", operand.rank())?;
    let window = Window::new("select_and_scatter_c5", operand.with_sizes(&sizes).dims)?
        .strides(["select_and_scatter_c6", "select_and_scatter_c7"], op.window_strides())?
        .padding("select_and_scatter_c8", op.padding())?;
    let expected = operand.with_dims(window.positions("select_and_scatter_c2", &operand.dims)?);
    ensure!(source.fits(&expected), "select_and_scatter_c2", "the source must be {expected}, not {source}");
    let select = Signature::of("select_and_scatter_c9", op.select())?;
    select.takes("select_and_scatter_c9", "select", &[Type::tensor(&[], operand.element); 2])?;
    select.is_predicate("select_and_scatter_c9", "select")?;
    let elements = reducer("select_and_scatter_c10", op.scatter(), &[source], &[initial], Some(&[]))?;
    Ok(operand.with_element(elements[0]))
}

pub(super) fn sort(op: ops::Sort) -> Result<Vec<Tensor>> {
    let (inputs, axis) = (tensors(op.inputs()), op.dimension());
    let shape = common_shape("sort_c1", "sort_c3", &inputs)?;
    let rank = shape.rank() as i64;
    ensure!(
        !shape.ranked || (-rank..rank).contains(&axis),
        "sort_c4",
        "dimension {axis} must lie in [-{rank}, {rank})"
    );
    let scalars: Vec<_> = inputs.iter().flat_map(|input| [Type::tensor(&[], input.element); 2]).collect();
    let comparator = Signature::of("sort_c5", op.comparator())?;
    comparator.takes("sort_c5", "the comparator", &scalars)?;
    comparator.is_predicate("sort_c5", "the comparator")?;
    Ok(inputs.iter().map(|input| shape.with_element(input.element)).collect())
}

pub(super) fn top_k<'c>(operand: &Tensor<'c>, k: i64) -> Result<Vec<Tensor<'c>>> {
    ensure!(!operand.is_scalar(), "top_k", "the operand {operand} must have a dimension");
    let last = operand.rank() as i64 - 1;
    ensure!(operand.dim(last).holds(k), "top_k", "k = {k} must lie between 0 and the last size of {operand}");
    let values = operand.with_dim(last, Dim::Fixed(k));
    Ok(with_elements(&values, vec![operand.element, Type::int(operand.element.context(), 32)]))
}

/// Checks a batch normalisation, and gives the type of a statistic. `sizes` pairs each operand that has an entry for
/// every feature with the number of its constraint.
fn per_feature<'c>(name: &str, operand: &Tensor<'c>, axis: i64, sizes: &[(Value<'c>, u8)]) -> Result<Tensor<'c>> {
    operand.has_axis(&format!("{name}_c1"), "feature_index", axis)?;
    let mut statistic = operand.with_dims([operand.dim(axis)]);
    for &(value, number) in sizes {
        let given = tensor(value);
        let same = compatible_elements(given.element, operand.element);
        ensure!(same, format!("{name}_c2"), "{given} must have the element type of {operand}");
        statistic = statistic.meet(&given).ok_or_else(|| {
            violation!(
                format!("{name}_c{number}"),
                "{given} must have an entry for each of {} features",
                statistic.dims[0]
            )
        })?;
    }
    Ok(statistic)
}

pub(super) fn batch_norm_inference(op: ops::BatchNormInference) -> Result<Tensor> {
    let (operand, sizes) =
        (tensor(op.operand()), [(op.scale(), 3), (op.offset(), 4), (op.mean(), 5), (op.variance(), 6)]);
    per_feature("batch_norm_inference", &operand, op.feature_index(), &sizes).map(|_| operand)
}

pub(super) fn batch_norm_training(op: ops::BatchNormTraining) -> Result<Vec<Tensor>> {
    let operand = tensor(op.operand());
    let statistic =
        per_feature("batch_norm_training", &operand, op.feature_index(), &[(op.scale(), 3), (op.offset(), 4)])?;
    Ok(vec![operand, statistic.clone(), statistic])
}

pub(super) fn batch_norm_grad(op: ops::BatchNormGrad) -> Result<Vec<Tensor>> {
    let (operand, gradient) = (tensor(op.operand()), tensor(op.grad_output()));
    operand.same_element("batch_norm_grad_c2", &gradient)?;
    let operand = operand.same_shape("batch_norm_grad_c3", &gradient)?;
    let sizes = [(op.scale(), 5), (op.mean(), 4), (op.variance(), 4)];
    let statistic = per_feature("batch_norm_grad", &operand, op.feature_index(), &sizes)?;
    Ok(vec![operand, statistic.clone(), statistic])
}

/// The body maps a slice of each input, and the carried values, to a slice of each output and the next carried values.
pub(super) fn scan<'c>(
    inputs: Vec<Value<'c>>,
    initial: Vec<Value<'c>>,
    axis: i64,
    length: Option<i64>,
    body: Region<'c>,
) -> Result<Vec<Tensor<'c>>> {
    ensure!(length.is_none_or(|length| length >= 0), "scan", "scan_dim_size {} is negative", length.unwrap_or(0));
    let (mut steps, mut arguments) = (length.map_or(Dim::Unknown, Dim::Fixed), vec![]);
    for input in tensors(inputs) {
        input.has_axis("scan", "dimension", axis)?;
        let differs = || violation!("scan", "dimension {axis} of {input} must have the scan's length, {steps}");
        steps = steps.meet(input.dim(axis)).ok_or_else(differs)?;
        arguments.push(if input.ranked { input.with_dims(input.dims_except(&[axis])) } else { input }.ty());
    }
    let carried: Vec<_> = initial.iter().map(|value| value.ty()).collect();
    arguments.extend(&carried);
    let body = Signature::of("scan", body)?;
    body.takes("scan", "the body", &arguments)?;
    let outputs = &body.results[..body.results.len().saturating_sub(carried.len())];
    body.returns("scan", "the body", &[outputs, &carried].concat())?;
    ensure!(outputs.iter().all(|ty| ty.is_tensor()), "scan", "the outputs {} must be tensors", listed(outputs));
    let stack = |&slice: &Type<'c>| {
        let mut output = Tensor::from(slice);
        if output.ranked {
            ensure!(axis <= output.rank() as i64, "scan", "{slice} cannot be stacked along dimension {axis}");
            output.dims.insert(axis as usize, steps);
        }
        Ok(output)
    };
    outputs.iter().map(stack).chain(carried.iter().map(|&ty| Ok(ty.into()))).collect()
}
