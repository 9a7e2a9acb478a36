//! Random numbers.

use hlo_bridge::Value;

use super::list::Result;
use super::operand::shaped_by;
use super::tensor::{Tensor, tensor};
use crate::{RngDistribution, ensure, ops};

/// Samples of a distribution with the parameters `a` and `b`.
pub(super) fn samples<'c>([a, b, shape]: [Value<'c>; 3], declared: Option<Tensor<'c>>) -> Result<Tensor<'c>> {
    let a = tensor(a);
    a.same_element("rng_c1", &tensor(b))?;
    Ok(shaped_by("rng_c3", shape, &declared.unwrap_or_else(|| a.unranked()))?.with_element(a.element))
}

pub(super) fn rng<'c>(op: ops::Rng<'c>, declared: Option<Tensor<'c>>) -> Result<Tensor<'c>> {
    let element = op.a().ty().element();
    let suits = op.rng_distribution() == RngDistribution::Uniform || element.is_float();
    ensure!(suits, "rng_c2", "a normal distribution needs floats, not {element}");
    samples([op.a(), op.b(), op.shape()], declared)
}

pub(super) fn rng_bit_generator(op: ops::RngBitGenerator) -> Vec<Tensor> {
    vec![tensor(op.initial_state()), tensor(op.output())]
}
