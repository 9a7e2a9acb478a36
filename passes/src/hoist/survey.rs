//! Which ops give the same results in every call, and which of those are worth running ahead.

use hlo_bridge::{Attr, Block, Op, Region, Value};
use hlo_dialect::{Kind, Traits, View};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Setup;
use super::cost::{bytes, elements, per_element, work};

/// A constant of so many bytes is a weight. Smaller ones stay where rules and lowering can read them.
const WEIGHT_BYTES: u64 = 1 << 10;

/// A value that is larger than what it is made from is made again in each call, while that takes at most so many simple
/// operations for each element. Dequantising in registers is quicker than reading the wider values.
const REPEATED_OPERATIONS: u64 = 24;

/// The same holds at any cost for a value of more bytes than this, which would otherwise never have been in memory.
const LARGEST_EXPANSION_BYTES: u64 = 64 << 20;

/// Work on constants alone is hoisted from this many operations on, which repay a second compilation within a hundred calls.
const LEAST_CONSTANT_WORK: u64 = 1 << 18;

/// It is hoisted up to this many operations, a few seconds' worth, since compiling cannot be cancelled.
const MOST_CONSTANT_WORK: u64 = 1 << 37;

/// What becomes of an op that is the same in every call.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It is a constant, and becomes a weight.
    Stored,
    /// It runs once, and its results become weights.
    Hoisted,
    /// It runs in each call, as part of whatever uses it.
    Repeated,
}

/// What a call pays for a value that is always the same.
#[derive(Clone, Copy, Default)]
struct Price<'c> {
    bytes_read: u64,
    /// The largest value that is read, which counts once however often it is.
    source: Option<Value<'c>>,
    operations_per_element: u64,
    /// Whether it depends on a fixed argument.
    is_bound: bool,
}

pub struct Survey<'a, 'c> {
    setup: Option<&'a dyn Setup>,
    prices: FxHashMap<Value<'c>, Price<'c>>,
    ops: Vec<(Op<'c>, Role)>,
    constant_work: u64,
}

/// An op's operands, and the values from outside that its regions use.
pub fn inputs_of(op: Op<'_>) -> Vec<Value<'_>> {
    let (mut used, mut blocks) = (vec![], FxHashSet::default());
    op.walk(&mut |inner| {
        used.extend(inner.operands());
        blocks.extend(inner.regions().flat_map(Region::blocks));
    });
    used.into_iter().filter(|value| value.block().is_none_or(|block| !blocks.contains(&block))).unique().collect()
}

impl<'a, 'c> Survey<'a, 'c> {
    /// The ops that depend on constants and the `fixed` arguments alone, each after those that it uses.
    pub fn of(
        body: Block<'c>,
        fixed: impl Iterator<Item = Value<'c>>,
        setup: Option<&'a dyn Setup>,
    ) -> Vec<(Op<'c>, Role)> {
        let price = |value: Value<'c>| {
            (value, Price { bytes_read: bytes(value), source: Some(value), is_bound: true, ..Price::default() })
        };
        let mut survey = Self { setup, prices: fixed.map(price).collect(), ops: vec![], constant_work: 0 };
        let is_worthwhile = !survey.prices.is_empty();
        survey.block(body, true);
        if !is_worthwhile && survey.constant_work < LEAST_CONSTANT_WORK {
            survey.ops.retain(|(_, role)| *role == Role::Stored);
        }
        survey.ops
    }

    /// `is_certain` says that the block runs in every call.
    fn block(&mut self, block: Block<'c>, is_certain: bool) {
        for op in block.ops() {
            if let Some((role, price)) = self.judge(op, is_certain) {
                let own = |result| Price {
                    bytes_read: bytes(result),
                    source: Some(result),
                    operations_per_element: 0,
                    ..price
                };
                self.prices.extend(op.results().map(|it| (it, if role == Role::Repeated { price } else { own(it) })));
                self.ops.push((op, role));
            } else if matches!(Kind::of(op), Some(Kind::While | Kind::If | Kind::Case)) {
                op.regions().flat_map(Region::blocks).for_each(|inner| self.block(inner, false));
            }
        }
    }

    fn judge(&mut self, op: Op<'c>, is_certain: bool) -> Option<(Role, Price<'c>)> {
        let is_static = |value: Value| value.ty().static_shape().is_some();
        (op.result_count() > 0 && op.results().all(is_static)).then_some(())?;
        op.operands().all(|operand| self.prices.contains_key(&operand)).then_some(())?;
        let size = op.results().map(bytes).fold(0, u64::saturating_add);
        match View::of(op)? {
            View::Constant(constant) if constant.value().is_splat() => return Some((Role::Repeated, Price::default())),
            View::Constant(_) if size >= WEIGHT_BYTES => return Some((Role::Stored, Price::default())),
            View::Constant(_) => return Some((Role::Repeated, Price { bytes_read: size, ..Price::default() })),
            View::Iota(_) => return Some((Role::Repeated, Price::default())),
            _ => {}
        }
        let (setup, mut can_run) = (self.setup?, op.operand_count() > 0);
        op.walk(&mut |inner| can_run = can_run && can_run_ahead(inner, setup));
        let add = |sum: Price<'c>, value| {
            let price = self.prices.get(&value)?;
            let is_again = sum.source.is_some() && sum.source == price.source;
            let combine = if is_again { u64::max } else { u64::saturating_add };
            Some(Price {
                bytes_read: combine(sum.bytes_read, price.bytes_read),
                source: if sum.bytes_read < price.bytes_read { price.source } else { sum.source },
                operations_per_element: sum.operations_per_element.saturating_add(price.operations_per_element),
                is_bound: sum.is_bound || price.is_bound,
            })
        };
        let is_laid_out = op.attr(crate::tune::TILED).is_some();
        let own = Price {
            operations_per_element: per_element(op)
                + if is_laid_out { LEAST_CONSTANT_WORK.div_ceil(elements(op.result(0)).max(1)) } else { 0 },
            ..Price::default()
        };
        let price = can_run.then(|| inputs_of(op).into_iter().try_fold(own, add))??;
        let is_view = matches!(Kind::of(op)?, Kind::Reshape | Kind::Slice | Kind::BitcastConvert);
        let is_cheap = price.operations_per_element <= REPEATED_OPERATIONS || size > LARGEST_EXPANSION_BYTES;
        let work = work(op).or((price.is_bound && is_certain).then_some(u64::MAX))?;
        // A field of packed weights is as large as they are, and keeping each would double them.
        let is_field = size == price.bytes_read
            && op.result(0).ty().element().as_integer().is_some()
            && Kind::of(op)?.has(Traits::ELEMENTWISE);
        if is_view || ((size > price.bytes_read || is_field) && is_cheap && !is_laid_out) {
            return Some((Role::Repeated, Price { bytes_read: price.bytes_read.min(size), ..price }));
        }
        if !price.is_bound {
            let repeated = price.operations_per_element.saturating_mul(elements(op.result(0)));
            let total = self.constant_work.saturating_add(work.max(repeated));
            self.constant_work = (total <= MOST_CONSTANT_WORK).then_some(total)?;
        }
        Some((Role::Hoisted, price))
    }
}

/// Whether an op, leaving aside those inside it, has no effect and cannot fail.
fn can_run_ahead(op: Op<'_>, setup: &dyn Setup) -> bool {
    use Kind::*;
    match (View::of(op), Kind::of(op)) {
        (Some(View::CustomCall(call)), _) => {
            setup.serves(call.call_target_name()) && op.attr("has_side_effect").and_then(Attr::as_bool) != Some(true)
        }
        // Their sizes may turn out to disagree, they forbid it, or their values depend on their place.
        (_, Some(DynamicBroadcastInDim | DynamicConv | DynamicGather | DynamicIota | DynamicPad | DynamicReshape))
        | (_, Some(RealDynamicSlice | SetDimensionSize | OptimizationBarrier | Rng | Composite) | None) => false,
        (_, Some(kind)) => !kind.has(Traits::EFFECTS),
    }
}
