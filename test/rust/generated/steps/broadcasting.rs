//! CHLO's ops that broadcast their operands.

use hlo::ElementType;
use hlo::ir::Kind::*;
use hlo::ir::builder::ChloBroadcastAddOptions;
use hlo::ir::{Kind, Result};

use super::elementwise::{DIRECTIONS, attempt};
use super::{Step, sizes_at};
use crate::generated::generator::{Generator, Known};

pub const STEPS: &[Step] = &[binary, binary, binary, choice, along_axes];

/// A value whose shape is a suffix of `shape`, with some sizes set to 1.
fn narrower<'c>(g: &mut Generator<'c>, shape: &[i64], element: ElementType) -> Result<Known<'c>> {
    let dropped = g.below(shape.len() as i64 + 1).min(g.below(3)) as usize;
    let shape: Vec<_> = shape[dropped..].iter().map(|&size| if g.one_in(3) { 1 } else { size }).collect();
    g.shaped(&shape, element)
}

fn binary(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(0, |element| element.is_integer() || element.is_float())?;
    let x = if g.one_in(3) { narrower(g, x.shape(), x.element())? } else { x };
    let y = narrower(g, x.shape(), x.element())?;
    let shared = [ChloBroadcastAdd, ChloBroadcastSubtract, ChloBroadcastMaximum, ChloBroadcastMinimum];
    let own: &[Kind] = match (g.portable, x.is_inexact()) {
        (true, _) => &[],
        (_, true) => &[ChloBroadcastMultiply, ChloBroadcastDivide, ChloBroadcastRemainder, ChloBroadcastNextAfter],
        (_, false) => &[
            ChloBroadcastAnd,
            ChloBroadcastOr,
            ChloBroadcastXor,
            ChloBroadcastDivide,
            ChloBroadcastRemainder,
            ChloBroadcastPower,
            ChloBroadcastShiftLeft,
            ChloBroadcastShiftRightArithmetic,
            ChloBroadcastShiftRightLogical,
        ],
    };
    let operands = if g.one_in(2) { [y.value, x.value] } else { [x.value, y.value] };
    attempt(g, &[&shared, own].concat(), &operands).map_or(Ok(()), |(_, value)| g.keep(Known::any(value)))
}

fn choice(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(0, |element| !element.is_complex())?;
    let (y, z) = (narrower(g, x.shape(), x.element())?, narrower(g, x.shape(), x.element())?);
    let direction = g.among(&DIRECTIONS);
    let truth = g.b.chlo_broadcast_compare(y.value, z.value, direction)?;
    g.keep(x.mixed(y, g.b.chlo_broadcast_select(truth, y.value, x.value)?))
}

fn along_axes(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(2, |element| element.is_integer() || element.is_float())?;
    let count = 1 + g.below(x.rank() as i64 - 1) as usize;
    let axes = g.subset(count, x.rank());
    let y = g.shaped(&sizes_at(x.shape(), &axes), x.element())?;
    let options = ChloBroadcastAddOptions { broadcast_dimensions: Some(&axes), ..Default::default() };
    if g.portable { Ok(()) } else { g.keep(Known::any(g.b.chlo_broadcast_add_with(x.value, y.value, options)?)) }
}
