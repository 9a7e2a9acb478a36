//! Operands that hold shapes or indices, and what they say when they are constants.

use hlo_bridge::{Signedness, Value};

use super::list::{List, Result};
use super::tensor::{Dim, Tensor, tensor};
use crate::ensure;

/// No shape is longer, and so a huge splat is never expanded.
const LONGEST: i128 = 1 << 16;

/// The elements of a small constant tensor of integers or indices. Unsigned values past `i64::MAX` saturate.
pub fn constant_integers(value: Value) -> Option<Vec<i64>> {
    let element = value.ty().element();
    let (bits, sign) = if element.is_index() { (64, Signedness::Signless) } else { element.as_integer()? };
    let count = tensor(value).count().filter(|&count| count <= LONGEST && (2..=64).contains(&bits))? as usize;
    let read = |bytes: &[u8]| {
        let raw = bytes.iter().rev().fold(0, |raw, &byte| raw << 8 | u64::from(byte)) << (64 - bits);
        match sign {
            Signedness::Unsigned => i64::try_from(raw >> (64 - bits)).unwrap_or(i64::MAX),
            _ => raw as i64 >> (64 - bits),
        }
    };
    let stored = value.constant()?.raw_bytes()?.chunks_exact(bits.div_ceil(8) as usize);
    (stored.len() == count || stored.len() == 1).then(|| stored.map(read).cycle().take(count).collect())
}

pub(super) fn has_length(constraint: &str, list: Value, length: usize) -> Result {
    let holds = tensor(list).dim(0).fits(Dim::Fixed(length as i64));
    ensure!(holds, constraint, "{} must have an entry for each of {length} dimensions", list.ty());
    Ok(())
}

/// `declared`, with what the operand `shape` says about its rank and sizes.
pub(super) fn shaped_by<'c>(constraint: &str, shape: Value<'c>, declared: &Tensor<'c>) -> Result<Tensor<'c>> {
    if let Some(sizes) = constant_integers(shape) {
        List("the shape", &sizes).is_at_least(constraint, 0)?;
        let differs = || violation!(constraint, "the result {declared} must have the shape {sizes:?}");
        return declared.meet(&declared.with_sizes(&sizes)).ok_or_else(differs);
    }
    if declared.ranked {
        has_length(constraint, shape, declared.rank())?;
    }
    let rank = tensor(shape).count().filter(|&rank| rank <= LONGEST);
    Ok(rank.map_or_else(|| declared.clone(), |rank| declared.or_rank(rank as usize)))
}
