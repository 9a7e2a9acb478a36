//! Random numbers, the shape dialect, and collectives within one process.

use hlo::ElementType::{self, *};
use hlo::Tensor;
use hlo::ir::attributes::{ReplicaGroups, RngAlgorithm, RngDistribution};
use hlo::ir::builder::AllToAllOptions;
use hlo::ir::{DYNAMIC, Result, Type};

use super::Step;
use crate::generated::chance::Data;
use crate::generated::compare::Tolerance;
use crate::generated::generator::{Generator, Known};

pub const STEPS: &[Step] = &[random_bits, random_integers, random_floats, shape_of, collective, collective];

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

fn random_floats(g: &mut Generator<'_>) -> Result<()> {
    let (rank, element) = (g.below(3) as usize, g.among(&[F32, F32, F64, F16, BF16]));
    let (shape, first, second) = (g.new_shape(rank), g.splat(&[], element, -1.5)?, g.splat(&[], element, 3.0)?);
    let distribution = g.among(&[RngDistribution::Uniform, RngDistribution::Normal]);
    // Inside a region nothing would use it.
    if !g.portable && g.depth == 0 {
        g.approximate(g.b.rng(first.value, second.value, g.b.integers(&shape)?, distribution)?, Tolerance::Scaled);
    }
    Ok(())
}

/// The shape of a tensor that is reshaped to sizes which come at run time.
fn shape_of(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    if g.portable {
        return Ok(());
    }
    let context = g.b.context();
    context.load_dialect("shape");
    let (sizes, list) = ([x.shape()[0], x.shape()[1..].iter().product()], Type::tensor(&[2], Type::index(context)));
    let sizes = g.argument(Tensor::from_slice([2], &sizes).unwrap(), list);
    let matrix = g.b.dynamic_reshape(x.value, sizes, g.ty(&[DYNAMIC; 2], x.element()))?;
    g.approximate(g.b.op("shape.shape_of", &[matrix], &[list], &[]).result(0), Tolerance::Exact);
    Ok(())
}

fn collective(g: &mut Generator<'_>) -> Result<()> {
    if g.portable {
        return Ok(());
    }
    let x = g.pick_as(1, |element: ElementType| !element.is_complex())?;
    let (groups, axis, ty) = (ReplicaGroups::Lists(vec![vec![0]]), g.axis(x) as i64, x.value.ty());
    let value = match g.below(7) {
        0 => g.b.all_reduce(&[x.value], groups, |b, v| Ok(vec![b.maximum(v[0], v[1])?]))?[0],
        1 => g.b.all_gather(&[x.value], axis, groups, &[ty])?[0],
        2 => g.b.reduce_scatter(x.value, axis, groups, ty, |b, v| Ok(vec![b.add(v[0], v[1])?]))?,
        3 => g.b.collective_permute(x.value, &[[0, 0]])?,
        4 => g.b.collective_broadcast(&[x.value], groups)?[0],
        5 => {
            let (split_dimension, concat_dimension) = (Some(axis), Some(0));
            let options =
                AllToAllOptions { split_dimension, concat_dimension, split_count: Some(1), ..Default::default() };
            g.b.all_to_all_with(&[x.value], groups, options)?[0]
        }
        _ => g.b.replica_id()?,
    };
    g.keep(x.like(value))
}
