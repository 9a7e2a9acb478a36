//! Faster forms of products and convolutions. They run last, since simplification would undo some of them.

mod integers;
mod nibbles;
mod softmax;
mod winograd;

use std::ops::Deref;

use hlo_bridge::pass::Pass;
use hlo_bridge::{Op, Reported, Type, Value};
use hlo_dialect::attributes::DotDimensionNumbers;
use hlo_dialect::entry::entry;
use hlo_dialect::upstream::Function;
use hlo_dialect::{Builder, Kind, Result, Traits, View, ops};
use hlo_runtime::ElementType;
use itertools::Itertools;

use crate::constant::{element_type, mlir_type, splat_value};
use crate::expand;
use crate::walk::{any_op, ops_where};

/// The most ops that a pattern looks through.
const MAX_CHAIN: usize = 8;

/// The passes of this folder.
pub static PASSES: &[Pass] = &[Pass {
    name: "hlo-tune",
    summary: "Give the entry function's products and convolutions their fastest forms",
    dialects: &["stablehlo"],
    options: &["plain-arithmetic", "multiplies-bytes", "fixed"],
    run: |module, options| {
        let is_set = |name| options.get(name).is_some_and(|value| !matches!(value, "false" | "0"));
        let fixed = options.get("fixed").into_iter().flat_map(|list| list.split(',')).map(str::parse).try_collect();
        let tuning = Tuning {
            plain_arithmetic: is_set("plain-arithmetic"),
            multiplies_bytes: is_set("multiplies-bytes"),
            fixed: fixed.map_err(|_| module.location().error("`fixed` must be a list of arguments' numbers"))?,
        };
        tune(entry(module, None)?, &tuning).map(drop)
    },
}];

/// What decides on the forms.
#[derive(Clone, Debug, Default)]
pub struct Tuning {
    /// Whether to do without those that round differently.
    pub plain_arithmetic: bool,
    /// Whether the processor multiplies unsigned bytes by signed ones faster than others.
    pub multiplies_bytes: bool,
    /// The function's arguments that are the same in every call.
    pub fixed: Vec<usize>,
}

/// A builder placed before the op that is being rewritten.
struct Site<'a, 'c> {
    builder: Builder<'c>,
    op: Op<'c>,
    function: Op<'c>,
    tuning: &'a Tuning,
}

impl<'c> Deref for Site<'_, 'c> {
    type Target = Builder<'c>;

    fn deref(&self) -> &Builder<'c> {
        &self.builder
    }
}

/// Rewrites an inlined function, and tells whether anything changed. What is no longer used is left behind.
pub fn tune(function: Op<'_>, tuning: &Tuning) -> Result<bool, Reported> {
    let is_product = |op| matches!(Kind::of(op), Some(Kind::DotGeneral | Kind::Convolution));
    if !any_op(function, &is_product) {
        return Ok(false);
    }
    if !tuning.plain_arithmetic {
        expand::quantized(function)?;
    }
    let mut changed = false;
    let is_static = |op: Op| op.operands().chain(op.results()).all(|it| it.ty().static_shape().is_some());
    for op in ops_where(function, |op| (is_product(op) || Kind::of(op) == Some(Kind::Concatenate)) && is_static(op)) {
        let site = Site { builder: Builder::before(op), op, function, tuning };
        if let Some(value) = site.rewritten().map_err(|error| op.report(error.kind, error.message))? {
            site.replace(op, &[value]);
            changed = true;
        }
    }
    let body = Function::of(function).and_then(Function::body);
    let arguments = body.iter().flat_map(|body| tuning.fixed.iter().filter_map(|&at| body.arguments().nth(at)));
    let constants = ops_where(function, |op| Kind::of(op) == Some(Kind::Constant)).into_iter().map(|op| op.result(0));
    for weight in arguments.chain(constants).collect_vec() {
        changed |= nibbles::pair_up(weight).map_err(|error| function.report(error.kind, error.message))?;
    }
    Ok(changed)
}

impl<'c> Site<'_, 'c> {
    fn rewritten(&self) -> Result<Option<Value<'c>>> {
        if self.op.operands().any(|operand| shape(operand).contains(&0)) {
            return Ok(None);
        }
        match (integers::product(self)?, View::of(self.op)) {
            (Some(value), _) => Ok(Some(value)),
            (_, Some(View::Concatenate(op))) => nibbles::select_part(op, self),
            _ if self.tuning.plain_arithmetic => Ok(None),
            (_, Some(View::DotGeneral(op))) => softmax::divide_last(op, self),
            (_, Some(View::Convolution(op))) => winograd::convolve(op, self),
            _ => Ok(None),
        }
    }

    /// Whether a value is the same in every call, as far as a short search shows.
    fn is_fixed(&self, value: Value<'c>) -> bool {
        let (mut open, mut seen) = (vec![value], 0);
        while let Some(value) = open.pop() {
            seen += 1;
            match value.op().map(|op| (op, Kind::of(op))) {
                _ if seen > 4 * MAX_CHAIN => return false,
                None if value.block().and_then(|block| block.parent()) == Some(self.function)
                    && self.tuning.fixed.contains(&value.index()) => {}
                Some((op, Some(kind))) if op.regions().next().is_none() && !kind.has(Traits::EFFECTS) => {
                    open.extend(op.operands())
                }
                _ => return false,
            }
        }
        true
    }

    fn shaped(&self, value: Value<'c>, shape: &[i64]) -> Result<Value<'c>> {
        self.reshape(value, value.ty().with_shape(shape))
    }

    /// `value`, whose dimensions are these of `shape`, repeated along the others.
    fn spread(&self, value: Value<'c>, axes: &[i64], shape: &[i64]) -> Result<Value<'c>> {
        self.broadcast_in_dim(value, axes, value.ty().with_shape(shape))
    }

    fn converted(&self, value: Value<'c>, to: ElementType) -> Result<Value<'c>> {
        self.convert(value, mlir_type(self.context(), to))
    }
}

fn with_element(ty: Type<'_>, element: ElementType) -> Type<'_> {
    ty.with_element(mlir_type(ty.context(), element))
}

fn shape<'c>(value: Value<'c>) -> &'c [i64] {
    value.ty().static_shape().unwrap_or_default()
}

fn element(value: Value<'_>) -> Option<ElementType> {
    element_type(value.ty()).filter(|_| !value.ty().element().is_quantized())
}

/// The number that every element of a value is.
fn uniform(mut value: Value<'_>) -> Option<f64> {
    while let Some(broadcast) = ops::BroadcastInDim::defined_by(value) {
        value = broadcast.operand();
    }
    let (element, bits) = (element(value)?, splat_value(value.constant()?)?.view().bit_patterns().next()?);
    let unused = 64u32.checked_sub(element.bits())?;
    match element.float_format() {
        _ if element.is_complex() => None,
        Some(format) => Some(format.decode(bits)),
        None if element.is_signed() => Some(((bits << unused) as i64 >> unused) as f64),
        None => Some(bits as f64),
    }
}

/// For each dimension of a dot product's operand on this side, its place in the result, or nothing if it is summed.
fn places(numbers: &DotDimensionNumbers, side: usize, ranks: [usize; 2]) -> Vec<Option<i64>> {
    let batch = [&numbers.lhs_batching_dimensions, &numbers.rhs_batching_dimensions][side];
    let summed = [&numbers.lhs_contracting_dimensions, &numbers.rhs_contracting_dimensions][side];
    let mut free = [batch.len(), ranks[0] - summed.len()][side]..;
    let place =
        |axis| batch.iter().position(|&own| own == axis).or_else(|| (!summed.contains(&axis)).then(|| free.next())?);
    (0..ranks[side] as i64).map(place).map(|place| place.map(|at| at as i64)).collect()
}
