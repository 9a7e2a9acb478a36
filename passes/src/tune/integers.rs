//! Products and convolutions of bytes, dequantized or not, in the form that processors have instructions for:
//!
//! ((x - z) s) · (w t) = (x · w - z Σw) s t, where x is made unsigned by adding 128 to it and to z.

use hlo_bridge::{Op, Value};
use hlo_dialect::{Kind, Result, ValueExt, View, ops};
use hlo_runtime::ElementType::{F32, I8, I16, I32, U8};
use itertools::Itertools;

use super::{MAX_CHAIN, Site, element, places, shape, uniform, with_element};

/// A longer sum of products of bytes could overflow.
const MAX_STEPS: i64 = 1 << 16;
/// The rows that repay summing a `w` that is not fixed.
const MIN_ROWS: i64 = 16;
/// From so many rows on, a matrix unit takes the product, and signed bytes as they are.
const TILED_ROWS: i64 = 64;

/// An operand as `moves((bytes - zero) * scale)`.
struct Factor<'c> {
    bytes: Value<'c>,
    zero: f64,
    scale: Option<Value<'c>>,
    /// Reshapes and transposes, in order.
    moves: Vec<Op<'c>>,
    /// For each dimension of the operand, whether the scale may change along it.
    varies: Vec<bool>,
}

/// The bytes and the zero point of a value that is their difference, in a type that holds it.
fn centred(mut value: Value<'_>) -> Option<(Value<'_>, f64)> {
    let mut zero = None;
    for _ in 0..MAX_CHAIN {
        match element(value)? {
            I8 | U8 => return Some((value, zero.unwrap_or(0.0))),
            I32 | F32 => {}
            _ => return None,
        }
        value = match View::of(value.op()?)? {
            View::Convert(op) => op.operand(),
            View::Subtract(op) if zero.is_none() => zero.insert(uniform(op.rhs())?).is_finite().then(|| op.lhs())?,
            _ => return None,
        };
    }
    None
}

fn varying(scale: Value<'_>) -> Option<Vec<bool>> {
    let mut varies = vec![false; shape(scale).len()];
    if uniform(scale).is_none() {
        let broadcast = scale.defined_by::<ops::BroadcastInDim>()?;
        for (axis, &size) in broadcast.broadcast_dimensions().into_iter().zip(shape(broadcast.operand())) {
            varies[axis as usize] = size > 1;
        }
    }
    Some(varies)
}

impl<'c> Factor<'c> {
    fn of(mut value: Value<'c>) -> Option<Self> {
        let mut moves = vec![];
        while let Some(op) = value.op().filter(|&op| matches!(Kind::of(op), Some(Kind::Reshape | Kind::Transpose))) {
            value = op.operand(0).ty().static_shape().map(|_| op.operand(0)).filter(|_| moves.len() < MAX_CHAIN)?;
            moves.insert(0, op);
        }
        let ((bytes, zero), scale, mut varies) = match value.defined_by::<ops::Multiply>() {
            Some(op) if element(value) == Some(F32) => [(op.lhs(), op.rhs()), (op.rhs(), op.lhs())]
                .into_iter()
                .find_map(|(steps, scale)| Some((centred(steps)?, Some(scale), varying(scale)?)))?,
            _ => (centred(value)?, None, vec![false; shape(value).len()]),
        };
        for &op in &moves {
            let (from, to) = (shape(op.operand(0)), shape(op.result(0)));
            varies = match ops::Transpose::of(op) {
                Some(transpose) => transpose.permutation().iter().map(|&axis| varies[axis as usize]).collect(),
                None => {
                    let keeps_rows = from.last() == to.last() && varies.last() == Some(&false);
                    (1..=to.len()).map(|at| varies.contains(&true) && !(keeps_rows && at == to.len())).collect()
                }
            };
        }
        let low = if element(bytes) == Some(I8) { -128.0 } else { 0.0 };
        let is_byte = zero.fract() == 0.0 && (low..low + 256.0).contains(&zero);
        (is_byte && shape(bytes) == shape(value)).then_some(Self { bytes, zero, scale, moves, varies })
    }

    fn moved(&self, site: &Site<'_, 'c>, value: Value<'c>) -> Result<Value<'c>> {
        self.moves.iter().try_fold(value, |value, &op| {
            let ty = op.result(0).ty().with_element(value.ty().element());
            Ok(site.rebuild(op, &[value], Some(&[ty]))?.result(0))
        })
    }

    /// Changes between signed and unsigned bytes, and keeps the difference.
    fn flip(&mut self, site: &Site<'_, 'c>) -> Result<()> {
        let (to, top) = if element(self.bytes) == Some(I8) { (U8, -128.0) } else { (I8, 128.0) };
        let flipped = site.xor(self.bytes, site.splat(self.bytes.ty(), top)?)?;
        (self.bytes, self.zero) = (site.bitcast_convert(flipped, with_element(flipped.ty(), to))?, self.zero - top);
        Ok(())
    }
}

/// For each dimension of each operand, the dimension of the result that it becomes unchanged, if any.
fn kept(op: Op<'_>) -> Option<[Vec<Option<i64>>; 2]> {
    let ranks = [0, 1].map(|side| shape(op.operand(side)).len());
    match View::of(op)? {
        View::DotGeneral(dot) if dot.algorithm().is_none() => {
            Some([0, 1].map(|side| places(&dot.dot_dimension_numbers(), side, ranks)))
        }
        View::Convolution(op)
            if op.batch_group_count() == 1 && op.lhs_dilation().iter().flatten().all(|&it| it == 1) =>
        {
            let it = op.dimension_numbers();
            let batch = (it.input_batch_dimension, it.output_batch_dimension);
            let feature = (it.kernel_output_feature_dimension, it.output_feature_dimension);
            Some([batch, feature].map(|(from, to)| (0..ranks[0] as i64).map(|at| (at == from).then_some(to)).collect()))
        }
        _ => None,
    }
}

/// `x · w` in `i32`. A convolution is padded with the zero point.
fn multiplied<'c>(site: &Site<'_, 'c>, [mut x, mut w]: [Value<'c>; 2], zero: f64) -> Result<Value<'c>> {
    let mut draft = site.like(site.op);
    if let Some(op) = ops::Convolution::of(site.op) {
        let mut edges = [0; 3].map(|_| vec![0; shape(x).len()]);
        for (axis, pair) in
            op.dimension_numbers().input_spatial_dimensions.into_iter().zip(op.padding().unwrap_or_default())
        {
            [edges[0][axis as usize], edges[1][axis as usize]] = pair;
        }
        // Windows overlap, so this saves widening each byte many times.
        x = if site.tuning.multiplies_bytes { x } else { site.converted(x, I16)? };
        x = site.pad(x, site.splat(x.ty().with_shape(&[]), zero)?, &edges[0], &edges[1], &edges[2])?;
        draft = draft.without("padding");
    }
    // The bytes that one instruction takes should be neighbours.
    let is_fixed = site.is_fixed(w);
    match View::of(site.op).filter(|_| is_fixed) {
        Some(View::Convolution(op)) if shape(w)[op.dimension_numbers().kernel_input_feature_dimension as usize] > 1 => {
            let (mut it, last) = (op.dimension_numbers(), shape(w).len() as i64 - 1);
            let features = [it.kernel_output_feature_dimension, it.kernel_input_feature_dimension];
            w = site.transpose(w, &[&features[..1], &it.kernel_spatial_dimensions, &features[1..]].concat())?;
            (it.kernel_output_feature_dimension, it.kernel_input_feature_dimension) = (0, last);
            it.kernel_spatial_dimensions = (1..last).collect();
            draft = draft.attribute("dimension_numbers", &it);
        }
        Some(View::DotGeneral(op))
            if shape(w).len() == 2 && op.dot_dimension_numbers().rhs_batching_dimensions.is_empty() =>
        {
            let mut it = op.dot_dimension_numbers();
            if it.rhs_contracting_dimensions == [0] {
                (w, it.rhs_contracting_dimensions) = (site.transpose(w, &[1, 0])?, vec![1]);
                draft = draft.attribute("dot_dimension_numbers", &it);
            }
        }
        _ => {}
    }
    let operands = [site.converted(x, I32)?, site.converted(w, I32)?];
    Ok(draft.operands(&operands).result_types(&[with_element(site.op.result(0).ty(), I32)]).build()?.result(0))
}

/// Whether a convolution crops its input, which a `pad` may not do beyond its size.
fn crops(op: Op<'_>) -> bool {
    ops::Convolution::of(op).and_then(|op| op.padding()).iter().flatten().flatten().any(|&edge| edge < 0)
}

pub fn product<'c>(site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let (op, result) = (site.op, site.op.result(0));
    let found = || Some((kept(op).filter(|_| !crops(op))?, Factor::of(op.operand(0))?, Factor::of(op.operand(1))?));
    let Some((kept, mut x, mut w)) = found() else { return Ok(None) };
    let summed = kept[1].iter().positions(Option::is_none).map(|axis| axis as i64).collect_vec();
    let steps: i64 = summed.iter().map(|&axis| shape(op.operand(1))[axis as usize]).product();
    let rows = shape(result).iter().product::<i64>() / (shape(op.operand(1)).iter().product::<i64>() / steps);
    let may_sum = rows >= MIN_ROWS || site.is_fixed(w.bytes);
    let flips = site.tuning.multiplies_bytes
        && !(site.tuning.has_tiles && rows >= TILED_ROWS)
        && element(x.bytes) == Some(I8)
        && may_sum;
    let is_separable =
        |factor: &Factor, kept: &[Option<i64>]| factor.varies.iter().zip(kept).all(|it| !it.0 || it.1.is_some());
    let is_worthwhile = match element(result) {
        // An instruction takes its steps in pairs at least.
        Some(F32) => !site.tuning.plain_arithmetic && steps <= MAX_STEPS && steps % 2 == 0,
        Some(I32) => flips && op.operands().all(|operand| element(operand) != Some(F32)),
        _ => false,
    };
    let is_centred = w.zero == if element(w.bytes) == Some(U8) { 128.0 } else { 0.0 };
    if !(is_worthwhile && is_centred && is_separable(&x, &kept[0]) && is_separable(&w, &kept[1])) {
        return Ok(None);
    }
    if flips {
        x.flip(site)?;
    }
    if element(w.bytes) == Some(U8) {
        w.flip(site)?;
    }

    let axes = kept.each_ref().map(|kept| kept.iter().flatten().copied().collect_vec());
    let operands = [x.moved(site, x.bytes)?, w.moved(site, w.bytes)?];
    let mut total = multiplied(site, operands, x.zero)?;
    if x.zero != 0.0 {
        let (wide, zero) = (site.converted(operands[1], I32)?, site.splat(total.ty().with_shape(&[]), 0.0)?);
        let sums = site.reduce(&[wide], &[zero], &summed, |b, x| Ok(vec![b.add(x[0], x[1])?]))?[0];
        let excess = site.multiply(sums, site.splat(sums.ty(), x.zero)?)?;
        total = site.subtract(total, site.spread(excess, &axes[1], shape(total))?)?;
    }
    total = site.convert(total, result.ty().element())?;
    for (side, factor) in [x, w].iter().enumerate() {
        let Some(scale) = factor.scale else { continue };
        let (scale, zeros) = (factor.moved(site, scale)?, vec![0; kept[side].len()]);
        let sizes = shape(scale).iter().zip(&kept[side]).map(|(&size, place)| place.map(|_| size)).collect_vec();
        let limits = sizes.iter().map(|size| size.unwrap_or(1)).collect_vec();
        let scale = site.slice(scale, &zeros, &limits, &vec![1; zeros.len()])?;
        let scale = site.shaped(scale, &sizes.into_iter().flatten().collect_vec())?;
        total = site.multiply(total, site.spread(scale, &axes[side], shape(total))?)?;
    }
    Ok(Some(total))
}
