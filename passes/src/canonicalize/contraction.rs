//! Dot products, which read their operands in any layout at no cost.

use hlo_bridge::Value;
use hlo_dialect::attributes::DotDimensionNumbers;
use hlo_dialect::builder::DotGeneralOptions;
use hlo_dialect::ops;

use super::site::{Site, is_plain, pick, require};

/// One operand of a dot product, with the roles of its dimensions.
#[derive(Clone)]
struct Side<'c> {
    value: Value<'c>,
    batching: Vec<i64>,
    contracting: Vec<i64>,
}

impl<'c> Side<'c> {
    fn both(op: ops::DotGeneral<'c>) -> [Self; 2] {
        let all = op.dot_dimension_numbers();
        [
            Self {
                value: op.lhs(),
                batching: all.lhs_batching_dimensions,
                contracting: all.lhs_contracting_dimensions,
            },
            Self {
                value: op.rhs(),
                batching: all.rhs_batching_dimensions,
                contracting: all.rhs_contracting_dimensions,
            },
        ]
    }

    fn free(&self) -> Option<Vec<i64>> {
        let all = 0..self.value.ty().shape()?.len() as i64;
        Some(all.filter(|at| !self.batching.contains(at) && !self.contracting.contains(at)).collect())
    }

    /// This side without the transpose that makes it, if the free dimensions keep their order.
    fn untransposed(&self) -> Option<Self> {
        let transpose = ops::Transpose::defined_by(self.value)?;
        let (value, permutation) = (transpose.operand(), transpose.permutation());
        require(value.ty().element() == self.value.ty().element() && pick(&permutation, &self.free()?).is_sorted())?;
        Some(Self {
            value,
            batching: pick(&permutation, &self.batching),
            contracting: pick(&permutation, &self.contracting),
        })
    }
}

/// A product like `model` of other sides, with the type of the op being simplified.
fn product<'c>(model: ops::DotGeneral<'c>, [lhs, rhs]: [Side<'c>; 2], site: &Site<'c>) -> Option<Value<'c>> {
    let numbers = DotDimensionNumbers {
        lhs_batching_dimensions: lhs.batching,
        rhs_batching_dimensions: rhs.batching,
        lhs_contracting_dimensions: lhs.contracting,
        rhs_contracting_dimensions: rhs.contracting,
    };
    let (precision, algorithm) = (model.precision_config(), model.algorithm());
    let options = DotGeneralOptions {
        precision_config: precision.as_deref(),
        algorithm: algorithm.as_ref(),
        result_type: Some(site.ty()),
        ..Default::default()
    };
    site.dot_general_with(lhs.value, rhs.value, &numbers, options).ok()
}

/// dot_general(x, y) = 0, over an empty contracting dimension
pub fn empty_contraction<'c>(op: ops::DotGeneral<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let shape = op.lhs().ty().shape().filter(|shape| shape.contains(&0))?;
    require(pick(shape, &op.dot_dimension_numbers().lhs_contracting_dimensions).contains(&0))?;
    site.fill(0.0)
}

/// dot_general(transpose(x), y) = dot_general(x, y), with other dimension numbers
pub fn absorb_transposes<'c>(op: ops::DotGeneral<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    op.operands().find_map(ops::Transpose::defined_by)?;
    let [lhs, rhs] = Side::both(op);
    match (lhs.untransposed(), rhs.untransposed()) {
        (None, None) => None,
        (left, right) => product(op, [left.unwrap_or(lhs), right.unwrap_or(rhs)], site),
    }
}

/// (x · y)ᵀ = yᵀ · xᵀ: transpose(dot_general(x, y)) = dot_general(y, x), where it swaps the free dimensions
pub fn swap_dot_operands<'c>(op: ops::Transpose<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let dot = ops::DotGeneral::defined_by(op.operand()).filter(|_| op.operand().has_one_use())?;
    let [lhs, rhs] = Side::both(dot);
    let element = lhs.value.ty().element();
    require(element == rhs.value.ty().element() && !element.is_quantized() && dot.algorithm().is_none())?;
    require(dot.precision_config().is_none_or(|precision| precision.first() == precision.last()))?;
    let permutation = op.permutation();
    let (batch, rank) = (lhs.batching.len() as i64, permutation.len() as i64);
    let middle = batch + lhs.free()?.len() as i64;
    require((0..batch).chain(middle..rank).chain(batch..middle).eq(permutation))?;
    product(dot, [rhs, lhs], site)
}

/// unary_einsum(x, "e") = einsum(1, x, ",e")
pub fn binary_einsum<'c>(op: ops::UnaryEinsum<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    // A complex product with 1 turns an infinite part into NaN.
    let scalar = op.operand().ty().with_shape(&[]);
    require(is_plain(scalar) && scalar.element().as_complex().is_none())?;
    site.einsum(site.splat(scalar, 1.0).ok()?, op.operand(), &format!(",{}", op.einsum_config()), site.ty()).ok()
}
