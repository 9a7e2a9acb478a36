//! Faster forms of products, convolutions and updates. They run last, since simplification would undo some of them.

mod flags;
mod integers;
mod nibbles;
mod phases;
mod prefix;
mod softmax;
mod tiles;
mod updates;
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

pub(crate) use self::tiles::{TILED, tiled_operands};
use crate::constant::{element_type, mlir_type, splat_value};
use crate::expand;
use crate::walk::{any_op, ops_where};

/// The most ops that a pattern looks through.
const MAX_CHAIN: usize = 8;

/// The passes of this folder.
pub static PASSES: &[Pass] = &[Pass {
    name: "hlo-tune",
    summary: "Give the entry function's products, convolutions and updates their fastest forms",
    dialects: &["stablehlo"],
    options: &["plain-arithmetic", "multiplies-bytes", "has-tiles", "fixed"],
    run: |module, options| {
        let is_set = |name| options.get(name).is_some_and(|value| !matches!(value, "false" | "0"));
        let fixed = options.get("fixed").into_iter().flat_map(|list| list.split(',')).map(str::parse).try_collect();
        let tuning = Tuning {
            plain_arithmetic: is_set("plain-arithmetic"),
            multiplies_bytes: is_set("multiplies-bytes"),
            has_tiles: is_set("has-tiles"),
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
    /// Whether it has a matrix unit that the runtime may use.
    pub has_tiles: bool,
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

type Rule = for<'c> fn(&Site<'_, 'c>) -> Result<Option<Value<'c>>>;

/// Each visits all ops of its kinds, the results of the earlier ones included. Only the last serves no product.
static SWEEPS: [(&[Kind], Rule); 6] = [
    (&[Kind::Convolution], |site| phases::convolve(ops::Convolution::of(site.op).expect("it has the kind"), site)),
    (&[Kind::DotGeneral, Kind::Convolution], |site| integers::product(site)),
    (&[Kind::DotGeneral, Kind::Convolution, Kind::Concatenate], |site| match View::of(site.op) {
        Some(View::Concatenate(op)) => nibbles::select_part(op, site),
        _ if site.tuning.plain_arithmetic => Ok(None),
        Some(View::DotGeneral(op)) => softmax::divide_last(op, site),
        Some(View::Convolution(op)) => winograd::convolve(op, site),
        _ => Ok(None),
    }),
    (&[Kind::DotGeneral, Kind::Select], |site| match View::of(site.op) {
        Some(View::DotGeneral(op)) => prefix::weighted_values(op, site),
        Some(View::Select(op)) => prefix::masked_scores(op, site),
        _ => Ok(None),
    }),
    (&[Kind::DotGeneral, Kind::Convolution], |site| tiles::product(site)),
    (&[Kind::Select, Kind::Add], |site| match View::of(site.op) {
        Some(View::Select(op)) => updates::select(op, site),
        Some(View::Add(op)) => updates::accumulate(op, site),
        _ => Ok(None),
    }),
];

/// Rewrites an inlined function, and tells whether anything changed. What is no longer used is left behind.
pub fn tune(function: Op<'_>, tuning: &Tuning) -> Result<bool, Reported> {
    let has_products = any_op(function, &|op| matches!(Kind::of(op), Some(Kind::DotGeneral | Kind::Convolution)));
    if has_products && !tuning.plain_arithmetic {
        expand::quantized(function)?;
    }
    let mut changed = false;
    let is_full = |value: Value| value.ty().static_shape().is_some_and(|sizes| !sizes.contains(&0));
    for (kinds, rule) in SWEEPS.iter().skip(if has_products { 0 } else { SWEEPS.len() - 1 }) {
        let is_due = |op: Op| {
            Kind::of(op).is_some_and(|kind| kinds.contains(&kind)) && op.operands().chain(op.results()).all(is_full)
        };
        for op in ops_where(function, is_due).into_iter().filter(|op| op.result(0).is_used()) {
            let site = Site { builder: Builder::before(op), op, function, tuning };
            if let Some(value) = rule(&site).map_err(|error| op.report(error.kind, error.message))? {
                site.replace(op, &[value]);
                changed = true;
            }
        }
    }
    if !has_products {
        return Ok(changed);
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

/// The number of elements, or 0 if that is not known.
fn count(value: Value<'_>) -> i64 {
    value.ty().static_shape().map_or(0, |sizes| sizes.iter().fold(1, |all, &size| size.saturating_mul(all)))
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
pub(crate) fn places(numbers: &DotDimensionNumbers, side: usize, ranks: [usize; 2]) -> Vec<Option<i64>> {
    let batch = [&numbers.lhs_batching_dimensions, &numbers.rhs_batching_dimensions][side];
    let summed = [&numbers.lhs_contracting_dimensions, &numbers.rhs_contracting_dimensions][side];
    let mut free = [batch.len(), ranks[0] - summed.len()][side]..;
    let place =
        |axis| batch.iter().position(|&own| own == axis).or_else(|| (!summed.contains(&axis)).then(|| free.next())?);
    (0..ranks[side] as i64).map(place).map(|place| place.map(|at| at as i64)).collect()
}
