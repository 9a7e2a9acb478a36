//! Ops on quantized types, between a quantization and a dequantization.

use hlo::ElementType::F32;
use hlo::ir::attributes::DotDimensionNumbers;
use hlo::ir::builder::DotGeneralOptions;
use hlo::ir::{Kind, Result, Type, Value};

use super::Step;
use super::elementwise::{DIRECTIONS, attempt};
use crate::generated::generator::{Generator, Known};

pub const STEPS: &[Step] = &[elementwise, elementwise, moved, per_axis, product];

const STORAGES: [&str; 6] = ["i8", "u8", "i4", "i16", "u16", "i32"];

fn parse<'c>(g: &Generator<'c>, storage: &str, parameters: &str) -> Type<'c> {
    g.b.context().load_dialect("quant");
    Type::parse(g.b.context(), &format!("!quant.uniform<{storage}:f32{parameters}>")).unwrap()
}

fn scale_and_zero(g: &mut Generator<'_>) -> String {
    format!("{:?}:{}", g.among(&[1.0, 0.5, 0.3, 2.0]), g.below(4))
}

fn per_tensor<'c>(g: &mut Generator<'c>, storage: &str) -> Type<'c> {
    let parameters = scale_and_zero(g);
    parse(g, storage, &format!(", {parameters}"))
}

/// Two tensors of one quantized type.
fn pair<'c>(g: &mut Generator<'c>, rank: usize) -> Result<[Value<'c>; 2]> {
    let (x, storage) = (g.pick_as(rank, |element| element == F32)?, g.among(&STORAGES));
    let (y, element) = (g.shaped(x.shape(), F32)?, per_tensor(g, storage));
    Ok([g.b.uniform_quantize(x.value, element)?, g.b.uniform_quantize(y.value, element)?])
}

/// Keeps the floats that a value stands for, now and then after a change of its type.
fn keep<'c>(g: &mut Generator<'c>, mut value: Value<'c>) -> Result<()> {
    if g.one_in(4) {
        let storage = g.among(&STORAGES);
        let element = per_tensor(g, storage);
        value = g.b.uniform_quantize(value, element)?;
    }
    g.keep(Known::any(g.b.uniform_dequantize(value)?))
}

fn elementwise(g: &mut Generator<'_>) -> Result<()> {
    use Kind::*;
    let [x, y] = pair(g, 0)?;
    let direction = g.among(&DIRECTIONS);
    let value = match g.below(5) {
        0 => attempt(g, &[Abs, Negate, Floor, Ceil, Sign, RoundNearestEven], &[x]).map_or(x, |(_, value)| value),
        1 => g.b.select(g.b.compare(x, y, direction)?, x, y)?,
        2 => g.b.clamp(y, x, y)?,
        _ => {
            let y = g.among(&[y, y, y, x]);
            attempt(g, &[Add, Subtract, Multiply, Divide, Maximum, Minimum], &[x, y]).map_or(x, |(_, value)| value)
        }
    };
    keep(g, value)
}

fn moved(g: &mut Generator<'_>) -> Result<()> {
    let [x, y] = pair(g, 1)?;
    let order = g.permutation(x.ty().shape().unwrap().len());
    let value = match g.below(3) {
        0 => g.b.transpose(x, &order)?,
        1 => g.b.reverse(x, &order[..1])?,
        _ => g.b.concatenate(&[x, y], order[0])?,
    };
    keep(g, value)
}

fn per_axis(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(1, |element| element == F32)?;
    let (axis, order, storage) = (g.axis(x), g.permutation(x.rank()), g.among(&STORAGES));
    if !(1..=100).contains(&x.shape()[axis]) {
        return Ok(());
    }
    let parameters: Vec<_> = (0..x.shape()[axis]).map(|_| scale_and_zero(g)).collect();
    let value = g.b.uniform_quantize(x.value, parse(g, storage, &format!(":{axis}, {{{}}}", parameters.join(","))))?;
    let value = if g.one_in(2) { g.b.add(value, value)? } else { value };
    keep(g, g.b.transpose(value, &order)?)
}

/// A dot whose weights are quantized, alone or with everything else. Scales are powers of two, so sums are exact.
fn product(g: &mut Generator<'_>) -> Result<()> {
    let [rows, depth, columns] = [(); 3].map(|()| g.size(33));
    let (mut x, y) = (g.shaped_tamed(&[rows, depth], F32)?.value, g.shaped_tamed(&[depth, columns], F32)?.value);
    let scales: Vec<_> = (0..columns).map(|_| g.among(&["0.5", "1.0", "2.0"])).collect();
    let parameters = if g.one_in(2) { format!(":1, {{{}}}", scales.join(",")) } else { format!(", {}", scales[0]) };
    let (weights, mut element) = (g.b.uniform_quantize(y, parse(g, "i8", &parameters))?, g.mlir(F32));
    if g.one_in(2) {
        let storage = g.among(&["i8", "i32"]);
        (x, element) = (g.b.uniform_quantize(x, parse(g, "i8", ", 0.5:3"))?, per_tensor(g, storage));
    }
    let numbers = DotDimensionNumbers {
        lhs_contracting_dimensions: vec![1],
        rhs_contracting_dimensions: vec![0],
        ..Default::default()
    };
    let options = DotGeneralOptions { element_type: Some(element), ..Default::default() };
    let value = g.b.dot_general_with(x, weights, &numbers, options)?;
    if element.is_quantized() { keep(g, value) } else { g.keep(Known::any(value)) }
}
