//! Sums of products.

use std::collections::HashMap;

use hlo_bridge::Type;

use super::list::{List, Result, listed};
use super::operand::constant_integers;
use super::tensor::{Dim, Dims, Tensor, compatible_elements, tensor};
use super::window::Window;
use crate::{ConvDimensionNumbers, DotAlgorithm, DotDimensionNumbers, Equation, Precision, ensure, ops};

pub(super) fn precisions(constraint: &str, given: Option<Vec<Precision>>) -> Result {
    let count = given.map_or(0, |given| given.len());
    ensure!(count <= 2, constraint, "precision_config has {count} entries for two operands");
    Ok(())
}

pub(super) fn dot(op: ops::Dot) -> Result<Tensor> {
    let (lhs, rhs) = (tensor(op.lhs()), tensor(op.rhs()));
    precisions("dot", op.precision_config())?;
    if !(lhs.ranked && rhs.ranked) {
        return Ok(lhs.unranked());
    }
    let small = |operand: &Tensor| (1..=2).contains(&operand.rank());
    ensure!(small(&lhs) && small(&rhs), "dot", "{lhs} and {rhs} must be vectors or matrices");
    let numbers = DotDimensionNumbers {
        lhs_contracting_dimensions: vec![lhs.rank() as i64 - 1],
        rhs_contracting_dimensions: vec![0],
        ..Default::default()
    };
    contract(&lhs, &rhs, &numbers, &[])
}

/// The result of `dot_general`, without the dimensions `dropped` of `rhs`.
fn contract<'c>(
    lhs: &Tensor<'c>,
    rhs: &Tensor<'c>,
    numbers: &DotDimensionNumbers,
    dropped: &[i64],
) -> Result<Tensor<'c>> {
    let lhs_batch = List("lhs_batching_dimensions", &numbers.lhs_batching_dimensions);
    let rhs_batch = List("rhs_batching_dimensions", &numbers.rhs_batching_dimensions);
    let lhs_summed = List("lhs_contracting_dimensions", &numbers.lhs_contracting_dimensions);
    let rhs_summed = List("rhs_contracting_dimensions", &numbers.rhs_contracting_dimensions);
    lhs_batch.is_as_long_as("dot_general_c1", rhs_batch)?;
    lhs_summed.is_as_long_as("dot_general_c2", rhs_summed)?;
    lhs_batch.is_unique_with("dot_general_c3", lhs_summed)?;
    rhs_batch.is_unique_with("dot_general_c4", rhs_summed)?;
    for (list, operand, constraint) in [
        (lhs_batch, lhs, "dot_general_c5"),
        (lhs_summed, lhs, "dot_general_c6"),
        (rhs_batch, rhs, "dot_general_c7"),
        (rhs_summed, rhs, "dot_general_c8"),
    ] {
        if operand.ranked { list.is_below(constraint, operand.rank()) } else { list.is_at_least(constraint, 0) }?;
    }
    let shared = |constraint: &str, left: List, right: List| {
        let differ = || violation!(constraint, "{left} of {lhs} and {right} of {rhs} must have the same sizes");
        lhs.with_dims(lhs.dims_at(left.1)).meet(&rhs.with_dims(rhs.dims_at(right.1))).ok_or_else(differ)
    };
    let mut result = shared("dot_general_c9", lhs_batch, rhs_batch)?;
    shared("dot_general_c10", lhs_summed, rhs_summed)?;
    result.dims.extend(lhs.dims_except(&[lhs_batch.1, lhs_summed.1].concat()));
    result.dims.extend(rhs.dims_except(&[rhs_batch.1, rhs_summed.1, dropped].concat()));
    Ok(if lhs.ranked && rhs.ranked { result } else { lhs.unranked() })
}

pub(super) fn dot_general(op: ops::DotGeneral) -> Result<Tensor> {
    precisions("dot_general_c11", op.precision_config())?;
    if let Some(given) = op.algorithm() {
        let config = op.precision_config().unwrap_or_default();
        let plain = config.iter().all(|&precision| precision == Precision::Default);
        ensure!(plain, "dot_general_c21", "with an algorithm, precision_config {config:?} must be DEFAULT");
        algorithm(&given)?;
    }
    contract(&tensor(op.lhs()), &tensor(op.rhs()), &op.dot_dimension_numbers(), &[])
}

pub(crate) fn algorithm(given: &DotAlgorithm) -> Result {
    let (lhs_parts, rhs_parts, products) =
        (given.lhs_component_count, given.rhs_component_count, given.num_primitive_operations);
    ensure!(lhs_parts > 0, "dot_general_c22", "lhs_component_count {lhs_parts} must be positive");
    ensure!(rhs_parts > 0, "dot_general_c23", "rhs_component_count {rhs_parts} must be positive");
    ensure!(products > 0, "dot_general_c24", "num_primitive_operations {products} must be positive");
    let types = [given.lhs_precision_type, given.rhs_precision_type, given.accumulation_type];
    let [lhs, rhs, sum] = types.map(|ty| ty.float_name().unwrap_or_default());
    let imprecise = given.allow_imprecise_accumulation;
    let known = match (lhs, sum, products) {
        (_, "f32", 1) if lhs.starts_with("f8") => rhs.starts_with("f8"),
        ("f16", "f16" | "f32", 1) | ("bf16", "bf16", 1) | ("bf16", "f32", 1 | 3 | 6 | 9) => lhs == rhs && !imprecise,
        ("tf32", "f32", 1 | 3) | ("f32", "f32", 1) | ("f64", "f64", 1) => lhs == rhs && !imprecise,
        _ => false,
    };
    ensure!(
        known && (products > 1 || (lhs_parts, rhs_parts) == (1, 1)),
        "dot_algorithm",
        "no known algorithm has the types {}, {lhs_parts} by {rhs_parts} components, {products} primitive operations \
         and {} accumulation",
        listed(types),
        if imprecise { "imprecise" } else { "precise" },
    );
    Ok(())
}

/// The ragged dimension of `lhs` may be a batching, a contracting or a free one. Only with a free one does `rhs` have
/// a dimension for the groups, and only with a contracting one does the result.
pub(super) fn ragged_dot<'c>(
    [lhs, rhs, groups]: [Tensor<'c>; 3],
    numbers: &DotDimensionNumbers,
    ragged: &[i64],
    grouped: &[i64],
) -> Result<Tensor<'c>> {
    let (batch, summed) = (&numbers.lhs_batching_dimensions, &numbers.lhs_contracting_dimensions);
    List("lhs_ragged_dimensions", ragged).has_length("ragged_dot", 1)?;
    let (axis, grouped) = (ragged[0], List("rhs_group_dimensions", grouped));
    lhs.has_axis("ragged_dot", "the ragged dimension", axis)?;
    grouped.is_unique_with("ragged_dot", List("rhs_batching_dimensions", &numbers.rhs_batching_dimensions))?;
    grouped.is_unique_with("ragged_dot", List("rhs_contracting_dimensions", &numbers.rhs_contracting_dimensions))?;
    grouped.has_length("ragged_dot", usize::from(!batch.contains(&axis) && !summed.contains(&axis)))?;
    let mut result = contract(&lhs, &rhs, numbers, grouped.1)?;
    ensure!(!groups.is_scalar(), "ragged_dot", "group_sizes {groups} must have a dimension");
    let count = groups.dims.last().copied().unwrap_or(Dim::Unknown);
    for &axis in grouped.1 {
        rhs.has_axis("ragged_dot", "the group dimension", axis)?;
        ensure!(rhs.dim(axis).fits(count), "ragged_dot", "dimension {axis} of {rhs} must have size {count}");
    }
    if groups.rank() > 1 && lhs.ranked {
        let free: Vec<_> = (0..lhs.rank() as i64).filter(|at| !batch.contains(at) && !summed.contains(at)).collect();
        let order = [&batch[..], if summed.contains(&axis) { summed } else { &free }].concat();
        let outer = order.into_iter().take_while(|&at| at != axis).map(|at| lhs.dim(at));
        let expected = groups.with_dims(outer.chain([count]));
        ensure!(groups.fits(&expected), "ragged_dot", "group_sizes must be a vector or {expected}, not {groups}");
    }
    if summed.contains(&axis) && result.ranked {
        result.dims.insert(0, count);
    }
    Ok(result)
}

/// What `convolution` and `dynamic_conv` have in common.
struct Convolution<'c> {
    lhs: Tensor<'c>,
    rhs: Tensor<'c>,
    numbers: ConvDimensionNumbers,
    feature_groups: i64,
    batch_groups: i64,
    window: Window,
}

/// Reads and checks a [`Convolution`] from either view.
macro_rules! read_convolution {
    ($op:ident) => {{
        let numbers = $op.dimension_numbers();
        let spatial = numbers.input_spatial_dimensions.len();
        let [lhs, rhs] = [$op.lhs(), $op.rhs()].map(|operand| tensor(operand).or_rank(spatial + 2));
        roles(&lhs, &rhs, &numbers, super::is_mhlo($op.op()))?;
        precisions("convolution_c24", $op.precision_config())?;
        let reversal = $op.window_reversal().unwrap_or_default();
        let covers = reversal.is_empty() || reversal.len() == spatial;
        ensure!(covers, "convolution_c9", "window_reversal {reversal:?} must have length {spatial}");
        let window = Window::new("convolution_c25", rhs.dims_at(&numbers.kernel_spatial_dimensions))?
            .strides(["convolution_c2", "convolution_c3"], $op.window_strides())?
            .base_dilations(["convolution_c5", "convolution_c6"], "lhs_dilation", $op.lhs_dilation())?
            .dilations(["convolution_c7", "convolution_c8"], "rhs_dilation", $op.rhs_dilation())?;
        let (feature_groups, batch_groups) = ($op.feature_group_count(), $op.batch_group_count());
        Convolution { lhs, rhs, numbers, feature_groups, batch_groups, window }
    }};
}

/// Checks that every dimension has one role. MHLO may leave some without.
fn roles(lhs: &Tensor, rhs: &Tensor, n: &ConvDimensionNumbers, may_omit: bool) -> Result {
    let rank = lhs.rank();
    ensure!(rank == rhs.rank() && rank >= 2, "convolution_c1", "{lhs} and {rhs} must have one rank, of at least 2");
    let input = List("input_spatial_dimensions", &n.input_spatial_dimensions);
    let kernel = List("kernel_spatial_dimensions", &n.kernel_spatial_dimensions);
    let output = List("output_spatial_dimensions", &n.output_spatial_dimensions);
    for (spatial, others, length, complete) in [
        (input, [n.input_batch_dimension, n.input_feature_dimension], "convolution_c12", "convolution_c13"),
        (
            kernel,
            [n.kernel_input_feature_dimension, n.kernel_output_feature_dimension],
            "convolution_c17",
            "convolution_c18",
        ),
        (output, [n.output_batch_dimension, n.output_feature_dimension], "convolution_c19", "convolution_c20"),
    ] {
        spatial.has_length(length, if may_omit { input.len() } else { rank - 2 })?;
        let all = [&others, spatial.1].concat();
        List("the dimension numbers", &all).is_below(complete, rank)?;
        List("the dimension numbers", &all).is_unique(complete)?;
    }
    Ok(())
}

impl<'c> Convolution<'c> {
    fn check_groups(&self) -> Result {
        let Self { lhs, rhs, numbers, feature_groups, batch_groups, .. } = self;
        ensure!(*feature_groups > 0, "convolution_c21", "feature_group_count {feature_groups} must be positive");
        ensure!(*batch_groups > 0, "convolution_c22", "batch_group_count {batch_groups} must be positive");
        ensure!(
            *feature_groups == 1 || *batch_groups == 1,
            "convolution_c23",
            "one of feature_group_count {feature_groups} and batch_group_count {batch_groups} must be 1",
        );
        let (features, outputs) =
            (lhs.dim(numbers.input_feature_dimension), rhs.dim(numbers.kernel_output_feature_dimension));
        for (constraint, what, dim, name, count) in [
            ("convolution_c10", "batch size", lhs.dim(numbers.input_batch_dimension), "batch", batch_groups),
            ("convolution_c11", "input feature count", features, "feature", feature_groups),
            ("convolution_c15", "output feature count", outputs, "batch", batch_groups),
            ("convolution_c16", "output feature count", outputs, "feature", feature_groups),
        ] {
            let divides = dim.size().is_none_or(|size| size % count == 0);
            ensure!(divides, constraint, "the {what} {dim} must be a multiple of {name}_group_count {count}");
        }
        let per_group = features.map("convolution_c14", |size| size / i128::from(*feature_groups))?;
        let taken = rhs.dim(numbers.kernel_input_feature_dimension);
        ensure!(
            taken.fits(per_group),
            "convolution_c14",
            "the kernel takes {taken} features, but a group has {per_group}"
        );
        Ok(())
    }

    /// `padding` is absent where it is only known at run time.
    fn result(self, padding: Option<Vec<[i64; 2]>>) -> Result<Tensor<'c>> {
        self.check_groups()?;
        let Self { lhs, rhs, numbers, batch_groups, window, .. } = self;
        let is_f8 = |element: Type| element.is_float() && element.bits() == Some(8);
        ensure!(
            compatible_elements(lhs.element, rhs.element)
                || [lhs.element, rhs.element].into_iter().any(Type::is_quantized)
                || [lhs.element, rhs.element].into_iter().all(is_f8),
            "convolution_c27",
            "{lhs} and {rhs} must have the same element type",
        );
        let mut dims = Dims::from_elem(Dim::Unknown, lhs.rank());
        if padding.is_some() {
            let base = lhs.dims_at(&numbers.input_spatial_dimensions);
            let positions = window.padding("convolution_c4", padding)?.positions("convolution_c25", &base)?;
            numbers.output_spatial_dimensions.iter().zip(positions).for_each(|(&axis, dim)| dims[axis as usize] = dim);
        }
        dims[numbers.output_batch_dimension as usize] =
            lhs.dim(numbers.input_batch_dimension).map("convolution_c25", |size| size / i128::from(batch_groups))?;
        dims[numbers.output_feature_dimension as usize] = rhs.dim(numbers.kernel_output_feature_dimension);
        Ok(lhs.with_dims(dims))
    }
}

pub(super) fn convolution(op: ops::Convolution) -> Result<Tensor> {
    read_convolution!(op).result(Some(op.padding().unwrap_or_default()))
}

pub(super) fn dynamic_conv(op: ops::DynamicConv) -> Result<Tensor> {
    let (convolution, padding) = (read_convolution!(op), tensor(op.dynamic_padding()));
    let spatial = convolution.numbers.input_spatial_dimensions.len() as i64;
    // MHLO also takes the pairs as one flat list.
    let paired = padding.fits(&padding.with_sizes(&[spatial, 2])) || padding.fits(&padding.with_sizes(&[2 * spatial]));
    ensure!(paired, "dynamic_conv_c4", "the padding {padding} must have the shape [{spatial}, 2]");
    convolution.result(constant_integers(op.dynamic_padding()).map(|flat| flat.as_chunks().0.to_vec()))
}

/// The shape of an equation such as `ab,bc->ac`. One with an ellipsis may broadcast, and says nothing here.
pub(super) fn einsum<'c>(operands: &[Tensor<'c>], text: &str) -> Result<Tensor<'c>> {
    if operands.iter().any(|operand| !operand.ranked) {
        return Ok(operands[0].unranked());
    }
    let equation = Equation::parse(text, &operands.iter().map(Tensor::rank).collect::<Vec<_>>())?;
    if text.contains("...") {
        return Ok(operands[0].unranked());
    }
    let mut sizes = HashMap::new();
    for (&label, &dim) in equation.inputs.iter().flatten().zip(operands.iter().flat_map(|operand| &operand.dims)) {
        let (known, letter) = (sizes.entry(label).or_insert(dim), char::from_u32(label as u32).unwrap_or_default());
        *known = known.meet(dim).ok_or_else(|| violation!("einsum", "{letter:?} has the sizes {known} and {dim}"))?;
    }
    Ok(operands[0].with_dims(equation.output.iter().map(|label| sizes[label]).collect::<Dims>()))
}
