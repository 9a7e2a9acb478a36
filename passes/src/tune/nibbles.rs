//! Weights of which several share an integer, in the form that is unpacked in registers.

use hlo_bridge::{Rewriter, Value};
use hlo_dialect::attributes::ComparisonDirection;
use hlo_dialect::{Builder, Flavor, Kind, Result, Traits, ops};
use hlo_runtime::ElementType::{I32, U8};
use itertools::Itertools;

use super::{MAX_CHAIN, Site, element, shape, uniform, with_element};

/// The most fields of one integer.
const MAX_PARTS: usize = 8;
/// Four-bit weights are paired with those this far on, so that a vector of bytes gives two whole vectors.
const RUN: i64 = 16;
/// Fewer weights than this are not worth pairing.
const MIN_WEIGHTS: i64 = 1 << 12;

/// The integers that a value is made from by masks, shifts and other ops with a constant.
fn source(mut value: Value<'_>) -> Option<Value<'_>> {
    let mut found = None;
    for _ in 0..MAX_CHAIN {
        let Some((op, kind)) = value.op().and_then(|op| Some((op, Kind::of(op)?))) else { break };
        let is_view = matches!(kind, Kind::Reshape | Kind::BroadcastInDim | Kind::BitcastConvert);
        match op.operands().filter(|&operand| uniform(operand).is_none()).exactly_one() {
            Ok(operand) if is_view || kind.has(Traits::ELEMENTWISE) => value = operand,
            _ => break,
        }
        if matches!(kind, Kind::And | Kind::ShiftRightLogical | Kind::ShiftRightArithmetic) || found.is_some() {
            found = Some(value);
        }
    }
    found
}

/// Equal parts one after another along `axis`, as a choice among them that needs no memory.
fn chosen<'c>(b: &Builder<'c>, parts: &[Value<'c>], axis: usize) -> Result<Value<'c>> {
    let (sizes, rank) = (shape(parts[0]), shape(parts[0]).len() as i64);
    let ty = parts[0].ty().with_shape(&[&sizes[..axis], &[parts.len() as i64], &sizes[axis..]].concat());
    let (axes, numbers) = ((0..=rank).filter(|&at| at != axis as i64).collect_vec(), with_element(ty, I32));
    let (index, mut result) = (b.iota(axis as i64, numbers)?, b.broadcast_in_dim(parts[0], &axes, ty)?);
    for (at, &part) in parts.iter().enumerate().skip(1) {
        let is_due = b.compare(index, b.splat(numbers, at as f64)?, ComparisonDirection::Eq)?;
        result = b.select(is_due, b.broadcast_in_dim(part, &axes, ty)?, result)?;
    }
    Ok(result)
}

/// concatenate(f(x), g(x)) = select(part == 0, f(x), g(x)), for fields of the same integers
pub fn select_part<'c>(op: ops::Concatenate<'c>, site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let parts = op.operands().take(MAX_PARTS + 1).collect_vec();
    let are_alike = (2..=MAX_PARTS).contains(&parts.len()) && parts.iter().map(|part| part.ty()).all_equal();
    if !are_alike || !matches!(parts.iter().map(|&part| source(part)).all_equal_value(), Ok(Some(_))) {
        return Ok(None);
    }
    site.reshape(chosen(site, &parts, op.dimension() as usize)?, op.result().ty()).map(Some)
}

/// w = unpack(pack(w)), for a weight of four bits. The packing runs once, so calls read half a byte for each.
pub fn pair_up(weight: Value<'_>) -> Result<bool> {
    let (sizes, count) = (shape(weight), shape(weight).iter().product::<i64>());
    let is_nibble = element(weight).is_some_and(|element| element.is_integer() && element.bits() == 4);
    if !is_nibble || count < MIN_WEIGHTS || sizes[sizes.len() - 1] % (2 * RUN) != 0 {
        return Ok(false);
    }
    let (uses, block) = (weight.uses().collect_vec(), weight.block().expect("a value has a block"));
    let Some(first) = weight.op().map_or(block.ops().next(), |op| op.next()) else { return Ok(false) };
    let b = Builder::new(&Rewriter::before(first), Flavor::Stablehlo);
    let runs = [count / RUN / 2, 1, RUN];
    let pairs = b.reshape(weight, weight.ty().with_shape(&[runs[0], 2, RUN]))?;
    let bytes = with_element(weight.ty(), U8).element();
    let half = |at| b.convert(b.slice(pairs, &[0, at, 0], &[runs[0], at + 1, RUN], &[1; 3])?, bytes);
    let (low, high) = (half(0)?, half(1)?);
    let (four, mask) = (b.splat(low.ty(), 4.0)?, b.splat(low.ty(), 15.0)?);
    let packed = b.or(b.and(low, mask)?, b.shift_left(high, four)?)?;
    let fields = chosen(&b, &[b.and(packed, mask)?, b.shift_right_logical(packed, four)?], 2)?;
    let unpacked = b.reshape(b.convert(fields, weight.ty().element())?, weight.ty())?;
    uses.into_iter().for_each(|(user, at)| b.set_operand(user, at, unpacked));
    Ok(true)
}
