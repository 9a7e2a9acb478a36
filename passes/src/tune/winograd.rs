//! A 3×3 convolution with fixed weights as Winograd's Aᵀ ((G g Gᵀ) ⊙ (Bᵀ d B)) A, on square tiles of the image.
//!
//! The transforms turn infinity into NaN and spread both over a tile. So a result that is not all finite is computed
//! again in the direct form.

use hlo_bridge::{Attr, Type, Value};
use hlo_dialect::attributes::{ConvDimensionNumbers, DotDimensionNumbers, Precision};
use hlo_dialect::builder::ConvolutionOptions;
use hlo_dialect::{Builder, Result, ops};
use hlo_runtime::ElementType;
use itertools::Itertools;

use super::{Site, element, shape, with_element};

/// Marks the direct form that stands by.
const DIRECT: &str = "hlo.direct";
/// Where the polynomials are evaluated, beside infinity, for tiles of 2 and of 4. The latter lose less than ±1 and ±2.
const POINTS: [&[f64]; 2] = [&[0.0, 1.0, -1.0], &[0.0, 0.625, -0.625, 1.5, -1.5]];

// Costs in multiply-adds: of reading a weight from memory, of all passes over a transformed element, and of the launches.
const WEIGHT_COST: f64 = 30.0;
const TRANSFORM_COST: f64 = 45.0;
const FIXED_COST: f64 = 4e6;
/// The most that it may cost, as a share of the direct form.
const WORTHWHILE: f64 = 0.8;

/// The coefficients of the polynomial with these roots, lowest first, in a row of this length.
fn with_roots(roots: impl Iterator<Item = f64>, length: usize) -> Vec<f64> {
    let one = (0..length).map(|power| f64::from(power == 0)).collect_vec();
    roots.fold(one, |old, root| {
        (0..length).map(|at| at.checked_sub(1).map_or(0.0, |it| old[it]) - root * old[at]).collect()
    })
}

/// A, G and Bᵀ, each with a row for each point.
fn matrices(points: &[f64]) -> [Vec<Vec<f64>>; 3] {
    let size = points.len() + 1;
    let others = |point: f64| points.iter().copied().filter(move |&other| other != point);
    let powers = |count: usize, divisor: &dyn Fn(f64) -> f64| {
        let row = |&point: &f64| (0..count).map(|power| point.powi(power as i32) / divisor(point)).collect();
        points.iter().map(row).chain([(1..=count).map(|at| f64::from(at == count)).collect()]).collect()
    };
    let input = points.iter().chain(&[f64::INFINITY]).map(|&point| with_roots(others(point), size)).collect();
    [powers(size - 2, &|_| 1.0), powers(3, &|point| others(point).map(|other| point - other).product()), input]
}

/// The points that cost the least, unless the direct form does.
fn choose(&[batch, height, width, outputs]: &[i64; 4], inputs: i64) -> Option<&'static [f64]> {
    let cost = |side: i64, products: i64| {
        let tiles = (batch * ((height + side - 1) / side) * ((width + side - 1) / side)) as f64;
        let moved = if side == 1 { 0.0 } else { TRANSFORM_COST * (inputs + outputs) as f64 * tiles };
        products as f64 * ((inputs * outputs) as f64 * tiles.max(WEIGHT_COST) + moved)
    };
    let costs = POINTS.map(|points| (points, cost(points.len() as i64 - 1, (points.len() as i64 + 1).pow(2))));
    let (points, least) = costs.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    (least + FIXED_COST < WORTHWHILE * cost(1, 9)).then_some(points)
}

fn constant<'c>(b: &Builder<'c>, rows: &[Vec<f64>]) -> Result<Value<'c>> {
    let bytes = rows.iter().flatten().flat_map(|&entry| (entry as f32).to_le_bytes()).collect_vec();
    let ty = Type::tensor(&[rows.len() as i64, rows[0].len() as i64], Type::f32(b.context()));
    b.constant(Attr::dense(ty, &bytes).expect("a number for each element"))
}

fn contracting(batch: &[i64], lhs: i64, rhs: i64) -> DotDimensionNumbers {
    DotDimensionNumbers {
        lhs_batching_dimensions: batch.to_vec(),
        rhs_batching_dimensions: batch.to_vec(),
        lhs_contracting_dimensions: vec![lhs],
        rhs_contracting_dimensions: vec![rhs],
    }
}

/// Applies a matrix to overlapping runs of the middle dimension of `[outer, length, inner]`, which gives
/// `[point, outer, tile, inner]`.
fn transform_runs<'c>(site: &Site<'_, 'c>, matrix: Value<'c>, image: Value<'c>, sizes: [i64; 3]) -> Result<Value<'c>> {
    let (size, [outer, length, inner]) = (shape(matrix)[0], sizes);
    let numbers = ConvDimensionNumbers {
        input_batch_dimension: 0,
        input_spatial_dimensions: vec![1, 2],
        input_feature_dimension: 3,
        kernel_output_feature_dimension: 0,
        kernel_spatial_dimensions: vec![1, 2],
        kernel_input_feature_dimension: 3,
        output_feature_dimension: 0,
        output_batch_dimension: 1,
        output_spatial_dimensions: vec![2, 3],
    };
    let (image, kernel) = (site.shaped(image, &[outer, length, inner, 1])?, site.shaped(matrix, &[size, size, 1, 1])?);
    let options = ConvolutionOptions { window_strides: Some(&[size - 2, 1]), ..Default::default() };
    site.convolution_with(image, kernel, &numbers, 1, 1, options)
}

/// The sizes of the result, if this is a dense 3×3 convolution of `f32` images whose features are last.
fn result_sizes(op: ops::Convolution<'_>) -> Option<[i64; 4]> {
    let (numbers, is_one) = (op.dimension_numbers(), |list: Option<Vec<i64>>| list.iter().flatten().all(|&it| it == 1));
    let input = (numbers.input_batch_dimension, numbers.input_spatial_dimensions);
    let is_last =
        input == (0, vec![1, 2]) && input == (numbers.output_batch_dimension, numbers.output_spatial_dimensions);
    let is_dense = is_one(op.window_strides()) && is_one(op.lhs_dilation()) && is_one(op.rhs_dilation());
    let is_plain = op.feature_group_count() * op.batch_group_count() == 1
        && !op.window_reversal().unwrap_or_default().contains(&true)
        && op.precision_config().iter().flatten().all(|&precision| precision == Precision::Default)
        && op.operands().chain(op.results()).all(|value| element(value) == Some(ElementType::F32));
    let is_small = numbers.kernel_spatial_dimensions.iter().all(|&axis| shape(op.rhs())[axis as usize] == 3);
    (is_last && is_dense && is_plain && is_small && op.attr(DIRECT).is_none())
        .then(|| shape(op.result()).try_into().ok())?
}

pub fn convolve<'c>(op: ops::Convolution<'c>, site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let Some(sizes @ [batch, height, width, outputs]) = result_sizes(op) else { return Ok(None) };
    let (old, numbers) = (shape(op.lhs()), op.dimension_numbers());
    let Some(points) = choose(&sizes, old[3]).filter(|_| site.is_fixed(op.rhs())) else { return Ok(None) };
    let (size, side, inputs) = (points.len() as i64 + 1, points.len() as i64 - 1, old[3]);
    let [rows, columns] = [height, width].map(|length| (length + side - 1) / side);
    let [a, g, b] = matrices(points).map(|rows| constant(site, &rows));
    let (a, g, b) = (a?, g?, b?);

    let features = [numbers.kernel_input_feature_dimension, numbers.kernel_output_feature_dimension];
    let weights = site.transpose(op.rhs(), &[&numbers.kernel_spatial_dimensions[..], &features].concat())?;
    let weights =
        site.dot_general(g, site.dot_general(g, weights, &contracting(&[], 1, 0))?, &contracting(&[], 1, 1))?;

    let padding = op.padding().filter(|pairs| !pairs.is_empty()).unwrap_or(vec![[0; 2]; 2]);
    let (low, [tall, wide]) = ([0, padding[0][0], padding[1][0], 0], [rows, columns].map(|tiles| tiles * side + 2));
    let high = [0, tall - old[1] - low[1], wide - old[2] - low[2], 0];
    let image = site.pad(op.lhs(), site.splat(op.lhs().ty().with_shape(&[]), 0.0)?, &low, &high, &[0; 4])?;
    let image = transform_runs(site, b, image, [batch, tall, wide * inputs])?;
    let image = transform_runs(site, b, image, [size * batch * rows, wide, inputs])?;
    let image = site.shaped(image, &[size, size, batch * rows * columns, inputs])?;

    let tiles = site.dot_general(image, weights, &contracting(&[0, 1], 3, 2))?;
    let tiles = site.dot_general(a, site.dot_general(a, tiles, &contracting(&[], 0, 1))?, &contracting(&[], 0, 1))?;
    let tiles =
        site.transpose(site.shaped(tiles, &[side, side, batch, rows, columns, outputs])?, &[2, 3, 1, 4, 0, 5])?;
    let result = site.shaped(tiles, &[batch, rows * side, columns * side, outputs])?;
    let result = site.slice(result, &[0; 4], &sizes, &[1; 4])?;

    // x - x is 0 if x is finite, and else NaN.
    let zero = site.splat(with_element(result.ty(), ElementType::F32).with_shape(&[]), 0.0)?;
    let sum =
        site.reduce(&[site.subtract(result, result)?], &[zero], &[0, 1, 2, 3], |b, x| Ok(vec![b.add(x[0], x[1])?]))?;
    let direct = |b: &Builder<'c>| {
        let copy = b.rebuild(*op, &[op.lhs(), op.rhs()], Some(&op.result_types()))?;
        b.set_attr(copy, DIRECT, Attr::unit(b.context()));
        Ok(vec![copy.result(0)])
    };
    Ok(site.if_(site.is_finite(sum[0])?, |_| Ok(vec![result]), direct)?.pop())
}
