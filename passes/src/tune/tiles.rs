//! Products and convolutions of `bf16` or bytes, with their operands laid out for the processor's matrix unit.
//!
//! The result is still a `dot_general`, which [`TILED`] allows lowering to hand to the runtime's `hlo.tiles`.

use hlo_bridge::{Op, Value};
use hlo_dialect::attributes::DotDimensionNumbers;
use hlo_dialect::builder::DotGeneralOptions;
use hlo_dialect::{Result, ValueExt, View, ops};
use hlo_runtime::ElementType::{self, BF16, F32, I8, I32, U8};
use itertools::Itertools;

use super::{Site, count, element, shape, with_element};
use crate::constant::mlir_type;

/// Marks that product, and the transposition of its weights, which must not be left to each call.
pub const TILED: &str = "hlo.tiled";
/// The rows and columns of a block of results. A tile has half as many, each of four bytes.
const SIDE: i64 = 32;
/// Fewer rows, columns, steps or products than these are quicker in vectors.
const MIN_SIZES: [i64; 3] = [12, 16, 32];
const MIN_PRODUCTS: f64 = 1e6;
/// The most taps of a convolution, each of which is a copy of the input, and its fewest features.
const MAX_TAPS: i64 = 16;
const MIN_FEATURES: i64 = 16;

fn tiled_numbers() -> DotDimensionNumbers {
    DotDimensionNumbers {
        lhs_batching_dimensions: vec![0],
        rhs_batching_dimensions: vec![0],
        lhs_contracting_dimensions: vec![2, 3, 4],
        rhs_contracting_dimensions: vec![2, 4, 6],
    }
}

/// The type in which the unit sums products of these.
fn sum_of(factors: [Value<'_>; 2]) -> Option<ElementType> {
    match factors.map(element) {
        [Some(BF16), Some(BF16)] => Some(F32),
        [Some(I8 | U8), Some(I8)] => Some(I32),
        _ => None,
    }
}

fn narrow(value: Value<'_>) -> Value<'_> {
    let widened = value
        .defined_by::<ops::Convert>()
        .map(|op| op.operand())
        .filter(|&from| from.ty().shape() == value.ty().shape());
    widened
        .filter(|&from| matches!((element(from), element(value)), (Some(BF16), Some(F32)) | (Some(I8 | U8), Some(I32))))
        .unwrap_or(value)
}

/// The narrow operands of a product that has the form of `hlo.tiles`.
pub fn tiled_operands(op: ops::DotGeneral<'_>) -> Option<[Value<'_>; 2]> {
    let factors = op.attr(TILED).map(|_| [op.lhs(), op.rhs()].map(narrow))?;
    let (&[_, rows, _, 16, fields], &[_, _, _, 2, 16, 16, _]) = (shape(factors[0]), shape(factors[1])) else {
        return None;
    };
    let is_whole = rows % SIDE == 0 && fields * element(factors[0])?.bytes() as i64 == 4;
    (is_whole && sum_of(factors) == Some(element(op.result())?) && op.dot_dimension_numbers() == tiled_numbers())
        .then_some(())?;
    // The kernel sees only bytes.
    Some([
        factors[0],
        factors[1]
            .defined_by::<ops::BitcastConvert>()
            .map(|op| op.operand())
            .filter(|&it| element(it) == Some(I32))
            .unwrap_or(factors[1]),
    ])
}

impl<'c> Site<'_, 'c> {
    /// `value` as `[batch, free, summed]`, given the dimensions that make up each.
    fn grouped(&self, value: Value<'c>, groups: [&[i64]; 3]) -> Result<Value<'c>> {
        let sizes = groups.map(|group| group.iter().map(|&axis| shape(value)[axis as usize]).product());
        self.shaped(self.transpose(value, &groups.concat())?, &sizes)
    }

    fn marked(&self, value: Value<'c>) -> Value<'c> {
        value.op().into_iter().for_each(|op| self.set_attr(op, TILED, hlo_bridge::Attr::unit(self.context())));
        value
    }

    fn padded_to(&self, value: Value<'c>, sizes: [i64; 3]) -> Result<Value<'c>> {
        let high = sizes.iter().zip(shape(value)).map(|(all, own)| all - own).collect_vec();
        if high == [0; 3] {
            Ok(value)
        } else {
            self.pad(value, self.splat(value.ty().with_shape(&[]), 0.0)?, &[0; 3], &high, &[0; 3])
        }
    }

    /// `[batch, rows, steps]` by `[batch, columns, steps]`.
    fn on_tiles(&self, [x, w]: [Value<'c>; 2], sum: ElementType, is_fixed: bool) -> Result<Value<'c>> {
        let (&[batch, rows, steps], columns) = (shape(x), shape(w)[1]) else { unreachable!("it is grouped") };
        let fields = 4 / element(x).map_or(1, |it| it.bytes() as i64);
        let [blocks, panels, chunks] =
            [(rows, SIDE), (columns, SIDE), (steps, 16 * fields)].map(|(all, each)| (all + each - 1) / each);
        let [height, width, depth] = [blocks * SIDE, panels * SIDE, chunks * 16 * fields];
        let x = self.shaped(self.padded_to(x, [batch, height, depth])?, &[batch, height, chunks, 16, fields])?;
        let w = self.shaped(self.padded_to(w, [batch, width, depth])?, &[batch, panels, 2, 16, chunks, 16, fields])?;
        let w = if is_fixed {
            self.marked(self.transpose(w, &[0, 1, 4, 2, 5, 3, 6])?)
        } else {
            // The fields of a word move together.
            let words = self.bitcast_convert(w, with_element(w.ty(), I32).with_shape(&shape(w)[..6]))?;
            let words = self.transpose(words, &[0, 1, 4, 2, 5, 3])?;
            self.bitcast_convert(words, w.ty().with_shape(&[shape(words), &[fields]].concat()))?
        };
        let [x, w] = if sum == I32 { [self.converted(x, I32)?, self.converted(w, I32)?] } else { [x, w] };
        let options = DotGeneralOptions { element_type: Some(mlir_type(self.context(), sum)), ..Default::default() };
        let product = self.marked(self.dot_general_with(x, w, &tiled_numbers(), options)?);
        self.slice(self.shaped(product, &[batch, height, width])?, &[0; 3], &[batch, rows, columns], &[1; 3])
    }

    /// For each result of a convolution with its features last, all that its window covers.
    fn patches(&self, op: ops::Convolution<'c>, image: Value<'c>, window: &[i64]) -> Result<Value<'c>> {
        let around = |inner: Vec<i64>, end: i64| [vec![end], inner, vec![end]].concat();
        let [strides, gaps] =
            [op.window_strides(), op.rhs_dilation()].map(|it| around(it.unwrap_or(vec![1; window.len()]), 1));
        let (low, high) =
            op.padding().unwrap_or(vec![[0; 2]; window.len()]).into_iter().map(|[low, high]| (low, high)).unzip();
        let (low, high, zero) = (around(low, 0), around(high, 0), self.splat(image.ty().with_shape(&[]), 0.0)?);
        let is_padded = low.iter().chain(&high).any(|&edge| edge != 0);
        let image = if is_padded { self.pad(image, zero, &low, &high, &vec![0; low.len()])? } else { image };
        let sizes = [&shape(op.result())[..=window.len()], &shape(image)[window.len() + 1..]].concat();
        let under = |tap: Vec<i64>| {
            let starts = around(tap, 0).iter().zip(&gaps).map(|(at, gap)| at * gap).collect_vec();
            let limits = itertools::izip!(&starts, &sizes, &strides).map(|(at, size, by)| at + (size - 1) * by + 1);
            self.slice(image, &starts, &limits.collect_vec(), &strides)
        };
        let parts: Vec<_> = window.iter().map(|&taps| 0..taps).multi_cartesian_product().map(under).try_collect()?;
        if let [only] = parts[..] { Ok(only) } else { self.concatenate(&parts, window.len() as i64 + 1) }
    }
}

fn is_plain(op: ops::Convolution<'_>) -> bool {
    let (it, last) = (op.dimension_numbers(), shape(op.lhs()).len() as i64 - 1);
    let (taps, features) =
        (count(op.rhs()) / shape(op.result())[it.output_feature_dimension as usize], shape(op.lhs())[last as usize]);
    [(it.input_batch_dimension, it.input_spatial_dimensions), (it.output_batch_dimension, it.output_spatial_dimensions)]
        .iter()
        .all(|layout| *layout == (0, (1..last).collect()))
        && last > 1
        && op.feature_group_count() * op.batch_group_count() == 1
        && op.lhs_dilation().iter().flatten().all(|&holes| holes == 1)
        && op.padding().iter().flatten().flatten().all(|&edge| edge >= 0)
        && !op.window_reversal().unwrap_or_default().contains(&true)
        && features >= MIN_FEATURES
        && taps <= MAX_TAPS * features
}

/// The batch, free and summed dimensions of each operand. A convolution's are those of its patches.
fn groups(op: Op<'_>) -> Option<[[Vec<i64>; 3]; 2]> {
    let with_free = |side: usize, batch: Vec<i64>, summed: Vec<i64>| {
        let free =
            (0..shape(op.operand(side)).len() as i64).filter(|axis| !batch.contains(axis) && !summed.contains(axis));
        [batch.clone(), free.collect(), summed.clone()]
    };
    match View::of(op)? {
        View::DotGeneral(dot) if dot.algorithm().is_none() && op.attr(TILED).is_none() => {
            let it = dot.dot_dimension_numbers();
            Some([
                with_free(0, it.lhs_batching_dimensions, it.lhs_contracting_dimensions),
                with_free(1, it.rhs_batching_dimensions, it.rhs_contracting_dimensions),
            ])
        }
        View::Convolution(op) if is_plain(op) => {
            let it = op.dimension_numbers();
            let summed = [it.kernel_spatial_dimensions, vec![it.kernel_input_feature_dimension]].concat();
            Some([with_free(0, vec![], vec![it.input_feature_dimension]), with_free(1, vec![], summed)])
        }
        _ => None,
    }
}

pub fn product<'c>(site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let (op, result) = (site.op, site.op.result(0));
    let [mut x, w] = [0, 1].map(|side| narrow(op.operand(side)));
    // The unit takes subnormals for zeros.
    let sum = sum_of([x, w]).filter(|&sum| match element(result) {
        Some(BF16 | F32) => sum == F32 && !site.tuning.plain_arithmetic,
        own => own == Some(sum),
    });
    let Some((sum, groups)) = sum.filter(|_| site.tuning.has_tiles).and_then(|sum| Some((sum, groups(op)?))) else {
        return Ok(None);
    };
    let [batch, columns, steps] =
        groups[1].each_ref().map(|group| group.iter().map(|&axis| shape(w)[axis as usize]).product::<i64>());
    let rows = count(result) / batch / columns;
    let is_large = [rows, columns, steps].iter().zip(MIN_SIZES).all(|(&size, least)| size >= least);
    let is_fixed = site.is_fixed(w);
    let repays = is_fixed || rows >= 2 * SIDE;
    if !is_large || !repays || (count(result) as f64 * steps as f64) < MIN_PRODUCTS {
        return Ok(None);
    }
    if let Some(op) = ops::Convolution::of(op) {
        let window =
            op.dimension_numbers().kernel_spatial_dimensions.iter().map(|&axis| shape(w)[axis as usize]).collect_vec();
        x = site.patches(op, x, &window)?;
    }
    let [x, w] = [(x, &groups[0]), (w, &groups[1])].map(|(value, [a, b, c])| site.grouped(value, [a, b, c]));
    let product = site.shaped(site.on_tiles([x?, w?], sum, is_fixed)?, shape(result))?;
    site.convert(product, result.ty().element()).map(Some)
}
