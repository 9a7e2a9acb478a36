//! Random bits, quantized types, and collectives within one process.

use hlo::ElementType::{self, *};
use hlo::ir::attributes::{ReplicaGroups, RngAlgorithm, RngDistribution};
use hlo::ir::{Kind, Result, Type};

use super::Step;
use crate::generated::chance::Data;
use crate::generated::generator::{Generator, Known};

pub const STEPS: &[Step] = &[random_bits, random_integers, quantized, quantized, collective];

fn random_bits(g: &mut Generator<'_>) -> Result<()> {
    let (algorithm, words) =
        g.among(&[(RngAlgorithm::ThreeFry, 2), (RngAlgorithm::Philox, 2), (RngAlgorithm::Philox, 3)]);
    let (state, rank) = (g.fresh(&[words], U64, Data::Edges)?.value, g.below(4) as usize);
    let (shape, element) = (g.new_shape(rank), g.among(&[U8, U16, U32, U32, U64]));
    let results = g.b.rng_bit_generator(state, algorithm, &[state.ty(), g.ty(&shape, element)])?;
    results.into_iter().try_for_each(|value| g.keep(Known::any(value)))
}

fn random_integers(g: &mut Generator<'_>) -> Result<()> {
    let (rank, element) = (g.below(3) as usize, g.among(&[I32, I64, U8]));
    let (shape, low, high) = (g.new_shape(rank), g.splat(&[], element, 2.0)?, g.splat(&[], element, 99.0)?);
    if g.portable {
        return Ok(());
    }
    g.keep(Known::any(g.b.rng(low.value, high.value, g.b.integers(&shape)?, RngDistribution::Uniform)?))
}

fn quantized(g: &mut Generator<'_>) -> Result<()> {
    if g.portable {
        return Ok(());
    }
    let x = g.pick_as(0, |element| element == F32)?;
    let storage = g.among(&["i8", "u8", "i4", "i16", "i32"]);
    let parameters = format!("{:?}:{}", g.among(&[1.0, 0.5, 0.3, 2.0]), g.below(4));
    g.b.context().load_dialect("quant");
    let element = Type::parse(g.b.context(), &format!("!quant.uniform<{storage}:f32, {parameters}>")).unwrap();
    let y = g.shaped(x.shape(), F32)?;
    let (x, y) = (g.b.uniform_quantize(x.value, element)?, g.b.uniform_quantize(y.value, element)?);
    let kind = g.among(&[Kind::Add, Kind::Multiply, Kind::Maximum, Kind::Subtract]);
    let mut value = g.b.start(kind).operands(&[x]).operands(&[y]).build()?.result(0);
    if g.one_in(2) {
        let order = g.permutation(value.ty().shape().unwrap().len());
        value = g.b.transpose(value, &order)?;
    }
    g.keep(Known::any(g.b.uniform_dequantize(value)?))
}

fn collective(g: &mut Generator<'_>) -> Result<()> {
    if g.portable {
        return Ok(());
    }
    let x = g.pick_as(1, |element: ElementType| !element.is_complex())?;
    let (groups, axis, ty) = (ReplicaGroups::Lists(vec![vec![0]]), g.axis(x) as i64, x.value.ty());
    let value = match g.below(5) {
        0 => g.b.all_reduce(&[x.value], groups, |b, v| Ok(vec![b.maximum(v[0], v[1])?]))?[0],
        1 => g.b.all_gather(&[x.value], axis, groups, &[ty])?[0],
        2 => g.b.reduce_scatter(x.value, axis, groups, ty, |b, v| Ok(vec![b.add(v[0], v[1])?]))?,
        3 => g.b.collective_permute(x.value, &[[0, 0]])?,
        _ => g.b.replica_id()?,
    };
    g.keep(x.like(value))
}
