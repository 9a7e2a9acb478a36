//! Dot products and convolutions: each is one generic that adds products to zero.

use hlo_bridge::{Affine, Value};
use hlo_dialect::attributes::ConvDimensionNumbers;
use hlo_dialect::ops;
use hlo_runtime::ElementType;

use super::emit::{Emitter, Tensor, picking, widened};
use super::function::Lowering;
use super::shape::{Padding, axes, other_axes, padded, pick, reversed};
use super::signature::element_of;
use super::window::{Window, entries, pairs};

/// Sums products over all loops but the first `rank`. Narrow floats are summed in `f32`, and bytes in `i32`.
fn contract<'c>(
    b: &Emitter<'c>,
    extents: &[Value<'c>],
    rank: usize,
    factors: [(&Tensor<'c>, Vec<Affine>); 2],
    element: ElementType,
) -> Tensor<'c> {
    let is_byte = |element| matches!(element, ElementType::I8 | ElementType::U8);
    let are_bytes = is_byte(element) && factors.iter().all(|factor| is_byte(factor.0.element));
    let wide = if are_bytes { ElementType::I32 } else { widened(element) };
    let nest =
        factors.into_iter().fold(b.over(extents), |nest, (factor, access)| nest.input(&b.stored(factor), access));
    let sum = nest.fold(&[b.zeros(&extents[..rank], wide)], &other_axes(rank, &[]), |point, sum| {
        vec![b.multiply_add(sum[0], b.convert(point.inputs[0], wide), b.convert(point.inputs[1], wide))]
    });
    b.converted(&sum[0], element)
}

/// The loops are the batch, the free dimensions of the left and of the right operand, and the contracted ones.
pub fn dot_general<'c>(b: &Lowering<'c>, op: ops::DotGeneral<'c>) -> Tensor<'c> {
    if let Some(operands) = crate::tune::tiled_operands(op).filter(|_| b.kernels) {
        let ([lhs, rhs], ty) = (operands.map(|operand| b.tensor(operand)), op.result().ty());
        let config = [("unsigned", hlo_bridge::Attr::bool(b.context(), lhs.element.is_unsigned()))];
        let like = b.zeros(&b.indices(ty.static_shape().unwrap_or_default()), element_of(ty));
        return b.call_like("hlo.tiles", &config, &[lhs, rhs], &like);
    }
    let (numbers, lhs, rhs) = (op.dot_dimension_numbers(), b.tensor(op.lhs()), b.tensor(op.rhs()));
    let batch = [&numbers.lhs_batching_dimensions, &numbers.rhs_batching_dimensions].map(|list| axes(list));
    let summed = [&numbers.lhs_contracting_dimensions, &numbers.rhs_contracting_dimensions].map(|list| axes(list));
    let free = [other_axes(lhs.rank(), &[&batch[0], &summed[0]]), other_axes(rhs.rank(), &[&batch[1], &summed[1]])];
    let shared =
        |lists: &[Vec<usize>; 2], what| b.agree_all(&pick(&lhs.shape, &lists[0]), &pick(&rhs.shape, &lists[1]), what);
    let shape =
        [shared(&batch, "the batch sizes of a dot product"), pick(&lhs.shape, &free[0]), pick(&rhs.shape, &free[1])]
            .concat();
    // A batch of products is stored as its only reader, a transposition, wants it.
    let reader = op.result().uses().next().and_then(|(user, _)| ops::Transpose::of(user));
    let order = reader.filter(|_| op.result().has_one_use() && !batch[0].is_empty()).map(|it| axes(&it.permutation()));
    let order = order.filter(|order| order.last() != Some(&(order.len() - 1)) && order.last() >= Some(&batch[0].len()));
    let place = |axis: usize| order.iter().flatten().position(|&own| own == axis).unwrap_or(axis);
    let stored = order.as_ref().map_or(shape.clone(), |order| pick(&shape, order));
    let extents = [stored, shared(&summed, "the contracted sizes of a dot product")].concat();

    let access = |side: usize, first_free: usize| {
        let mut loops = vec![0; batch[side].len() + free[side].len() + summed[side].len()];
        for (list, first) in [(&batch[side], 0), (&free[side], first_free), (&summed[side], shape.len())] {
            list.iter().enumerate().for_each(|(at, &axis)| loops[axis] = place(first + at));
        }
        picking(loops)
    };
    let factors = [(&lhs, access(0, batch[0].len())), (&rhs, access(1, batch[0].len() + free[0].len()))];
    let product = contract(b, &extents, shape.len(), factors, element_of(op.result().ty()));
    match order {
        Some(order) => b.over(&shape).input(&product, picking(order)).produce(product.element, |point| point.inputs[0]),
        None => product,
    }
}

/// What `convolution` and `dynamic_conv` have in common.
struct Convolution<'c> {
    lhs: Tensor<'c>,
    rhs: Tensor<'c>,
    window: Window<'c>,
    reversal: Vec<bool>,
    numbers: ConvDimensionNumbers,
    feature_groups: i64,
    batch_groups: i64,
    element: ElementType,
}

macro_rules! convolution_of {
    ($b:ident, $op:ident, $padding:expr) => {
        Convolution {
            lhs: $b.tensor($op.lhs()),
            rhs: $b.tensor($op.rhs()),
            window: Window {
                sizes: Vec::new(),
                strides: entries($b, $op.window_strides()),
                base_dilations: entries($b, $op.lhs_dilation()),
                dilations: entries($b, $op.rhs_dilation()),
                padding: $padding,
            },
            reversal: $op.window_reversal().unwrap_or_default(),
            numbers: $op.dimension_numbers(),
            feature_groups: $op.feature_group_count(),
            batch_groups: $op.batch_group_count(),
            element: element_of($op.result().ty()),
        }
    };
}

pub fn convolution<'c>(b: &Lowering<'c>, op: ops::Convolution<'c>) -> Tensor<'c> {
    convolution_of!(b, op, pairs(b, op.padding())).lower(b)
}

pub fn dynamic_conv<'c>(b: &Lowering<'c>, op: ops::DynamicConv<'c>) -> Tensor<'c> {
    let count = 2 * op.dimension_numbers().input_spatial_dimensions.len();
    convolution_of!(b, op, b.index_list(&b.tensor(op.dynamic_padding()), count)).lower(b)
}

impl<'c> Convolution<'c> {
    /// The loops are the result's dimensions, then the kernel's others in the order of the input's. With groups, the result's
    /// features are two loops: the group, and the feature within it.
    fn lower(mut self, b: &Emitter<'c>) -> Tensor<'c> {
        let numbers = &self.numbers;
        let [lhs_batch, lhs_feature] =
            [numbers.input_batch_dimension, numbers.input_feature_dimension].map(|it| it as usize);
        let [rhs_input, rhs_output] =
            [numbers.kernel_input_feature_dimension, numbers.kernel_output_feature_dimension].map(|it| it as usize);
        let [batch, feature] = [numbers.output_batch_dimension, numbers.output_feature_dimension].map(|it| it as usize);
        let [lhs_spatial, rhs_spatial, spatial] =
            [&numbers.input_spatial_dimensions, &numbers.kernel_spatial_dimensions, &numbers.output_spatial_dimensions]
                .map(|list| axes(list));
        let (rank, groups) = (self.lhs.rank(), self.feature_groups * self.batch_groups);
        let result_loop = |axis: usize| axis + usize::from(groups > 1 && axis >= feature);
        let mut summed: Vec<_> = lhs_spatial.iter().zip(&rhs_spatial).chain([(&lhs_feature, &rhs_input)]).collect();
        summed.sort();
        let summed: Vec<_> = summed.into_iter().map(|(_, &axis)| axis).collect();
        let kernel_loop = |axis: usize| result_loop(rank) + summed.iter().take_while(|&&other| other != axis).count();

        self.window.sizes = pick(&self.rhs.shape, &rhs_spatial);
        let (mut padding, mut padded_shape) = (vec![Padding::none(b); rank], self.lhs.shape.clone());
        let mut shape = b.repeated(0, rank);
        let mut lhs_access = picking(vec![kernel_loop(rhs_input); rank]);
        for (at, slide) in self.window.slides(b, spatial.len()).into_iter().enumerate() {
            let axis = lhs_spatial[at];
            padding[axis] = slide.padding;
            (padded_shape[axis], shape[spatial[at]]) = slide.extents(b, self.lhs.shape[axis]);
            let access = slide.access(b, result_loop(spatial[at]), Some(kernel_loop(rhs_spatial[at])));
            lhs_access[axis] = access.expect("strides and dilations are attributes");
        }
        lhs_access[lhs_batch] = Affine::Dim(result_loop(batch));
        let mut rhs_access = picking((0..rank).map(kernel_loop));
        rhs_access[rhs_output] = Affine::Dim(result_loop(feature));

        let features = b.mul(self.rhs.shape[rhs_input], b.index(self.feature_groups));
        b.agree(self.lhs.shape[lhs_feature], features, "the features of a convolution's input and of its kernel");
        shape[batch] = b.div(self.lhs.shape[lhs_batch], b.index(self.batch_groups));
        shape[feature] = self.rhs.shape[rhs_output];

        // Windows overlap, so this saves widening each element many times.
        if widened(self.lhs.element) != self.lhs.element && self.element.is_float() {
            self.lhs = b.converted(&self.lhs, widened(self.lhs.element));
        }
        let mut lhs = padded(b, &self.lhs, b.number(self.lhs.element, 0.0), &padding, &padded_shape);
        let mirrored: Vec<_> = rhs_spatial.iter().zip(&self.reversal).filter(|it| *it.1).map(|it| *it.0).collect();
        let mut rhs = reversed(b, &self.rhs, &mirrored);
        let mut extents = shape.clone();
        if groups > 1 {
            let lhs_grouped = if self.batch_groups > 1 { lhs_batch } else { lhs_feature };
            lhs = b.reshape(&lhs, &split(b, &lhs.shape, lhs_grouped, groups));
            lhs_access.insert(lhs_grouped, Affine::Dim(feature));
            rhs = b.reshape(&rhs, &split(b, &rhs.shape, rhs_output, groups));
            rhs_access.insert(rhs_output, Affine::Dim(feature));
            extents = split(b, &shape, feature, groups);
        }
        extents.extend(pick(&self.rhs.shape, &summed));
        let sum = contract(b, &extents, result_loop(rank), [(&lhs, lhs_access), (&rhs, rhs_access)], self.element);
        b.reshape(&sum, &shape)
    }
}

/// The shape with one dimension cut into groups.
fn split<'c>(b: &Emitter<'c>, shape: &[Value<'c>], axis: usize, groups: i64) -> Vec<Value<'c>> {
    let count = b.index(groups);
    let divides = b.equal(b.rem(shape[axis], count), b.index(0));
    b.require(divides, format_args!("a convolution's {groups} groups must divide dimension {axis}"));
    [&shape[..axis], &[count, b.div(shape[axis], count)], &shape[axis + 1..]].concat()
}
