//! Comparisons, and selections by their results.

use hlo_bridge::Value;
use hlo_dialect::attributes::ComparisonDirection::{self, Eq, Ge, Gt, Le, Lt, Ne};
use hlo_dialect::attributes::ComparisonType;
use hlo_dialect::builder::CompareOptions;
use hlo_dialect::{Kind, ops};

use super::arithmetic::belongs_right;
use super::site::{Changed, Site, is_integral, require};
use super::splat::{Splat, integer_range};
use crate::constant::element_type;

/// x ≤ x is true and x < x is false. With NaN, only the second holds.
pub fn compare_with_itself<'c>(op: ops::Compare<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(op.lhs() == op.rhs())?;
    let direction = op.comparison_direction();
    require(is_total(op, site) || matches!(direction, Lt | Gt) && op.lhs().ty().element().is_float())?;
    site.fill(matches!(direction, Eq | Ge | Le).into())
}

/// c < x = x > c
pub fn mirror_comparison<'c>(op: ops::Compare<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(belongs_right(op.lhs(), op.rhs()))?;
    let direction = match op.comparison_direction() {
        Ge => Le,
        Gt => Lt,
        Le => Ge,
        Lt => Gt,
        symmetric => symmetric,
    };
    compare_like(op, [op.rhs(), op.lhs()], direction, site)
}

/// x < c is decided where c lies outside the range of x: `iota < 0`, or an unsigned `x ≥ 0`
pub fn compare_ranges<'c>(op: ops::Compare<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let limit = Splat::of(op.rhs())?.integer()?;
    require(has_natural_order(op))?;
    let (least, greatest) = range(op.lhs())?;
    let direction = op.comparison_direction();
    let holds = |x: i128| match direction {
        Eq => x == limit,
        Ne => x != limit,
        Ge => x >= limit,
        Gt => x > limit,
        Le => x <= limit,
        Lt => x < limit,
    };
    require(holds(least) == holds(greatest) && holds(least) == holds(limit.clamp(least, greatest)))?;
    site.fill(holds(least).into())
}

/// Bounds on the elements of an integer tensor.
fn range(value: Value<'_>) -> Option<(i128, i128)> {
    let whole = integer_range(element_type(value.ty().element())?);
    let last_index = ops::Iota::defined_by(value)
        .and_then(|iota| Some(i128::from(value.ty().static_shape()?[iota.iota_dimension() as usize]) - 1));
    Some(last_index.filter(|last| (0..=whole.1).contains(last)).map_or(whole, |last| (0, last)))
}

/// (p = true) = (p ≠ false) = p, (p = false) = (p ≠ true) = ¬p
pub fn compare_boolean<'c>(op: ops::Compare<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(op.lhs().ty().element().is_bool())?;
    match (op.comparison_direction(), Splat::of(op.rhs())?.is(1)) {
        (Eq, true) | (Ne, false) => site.reuse(op.lhs()),
        (Eq, false) | (Ne, true) => site.not_with(op.lhs(), site.typed()).ok(),
        _ => None,
    }
}

/// ¬(x = y) = x ≠ y, and ¬(x < y) = x ≥ y in a total order
pub fn invert_comparison<'c>(op: ops::Not<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = ops::Compare::defined_by(op.operand()).filter(|_| op.operand().has_one_use())?;
    let direction = match inner.comparison_direction() {
        Eq => Ne,
        Ne => Eq,
        _ if !is_total(inner, site) => return None,
        Ge => Lt,
        Gt => Le,
        Le => Gt,
        Lt => Ge,
    };
    compare_like(inner, [inner.lhs(), inner.rhs()], direction, site)
}

/// select(true, x, y) = select(false, y, x) = select(p, x, x) = x
pub fn decided_select<'c>(op: ops::Select<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let takes_first = op.on_true() == op.on_false() || Splat::of(op.pred())?.is(1);
    site.reuse(if takes_first { op.on_true() } else { op.on_false() })
}

/// select(p, true, false) = p, select(p, false, true) = ¬p
pub fn select_booleans<'c>(op: ops::Select<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(op.pred().ty() == site.ty())?;
    match (Splat::of(op.on_true())?.is(1), Splat::of(op.on_false())?.is(1)) {
        (true, false) => Some(op.pred()),
        (false, true) => site.not(op.pred()).ok(),
        _ => Some(op.on_true()).filter(|both| both.ty() == site.ty()),
    }
}

/// select(¬p, x, y) = select(p, y, x), also through a broadcast of ¬p
pub fn select_on_negation<'c>(op: ops::Select<'c>, site: &Site<'c>) -> Option<Changed> {
    let broadcast = ops::BroadcastInDim::defined_by(op.pred()).filter(|_| op.pred().has_one_use());
    let negation = ops::Not::defined_by(broadcast.map_or(op.pred(), |broadcast| broadcast.operand()))?;
    require(negation.operand().ty() == negation.result().ty() && op.on_true().ty() == op.on_false().ty())?;
    let pred = match broadcast {
        Some(broadcast) => site.clone_op(broadcast.op(), &[negation.result()], &[negation.operand()]).result(0),
        None => negation.operand(),
    };
    site.rewire(&[pred, op.on_false(), op.on_true()])
}

/// select(x > y, x, y) = max(x, y), and likewise in each direction
pub fn select_extremum<'c>(op: ops::Select<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let test = ops::Compare::defined_by(op.pred()).filter(|_| op.pred().has_one_use())?;
    let (x, y) = (op.on_true(), op.on_false());
    let in_order = (test.lhs(), test.rhs()) == (x, y);
    require((in_order || (test.lhs(), test.rhs()) == (y, x)) && site.is_exact(site.ty()) && has_natural_order(test))?;
    let kind = match (test.comparison_direction(), in_order) {
        (Eq, _) => return site.reuse(y),
        (Ne, _) => return site.reuse(x),
        (Ge | Gt, true) | (Le | Lt, false) => Kind::Maximum,
        (Ge | Gt, false) | (Le | Lt, true) => Kind::Minimum,
    };
    Some(site.start(kind).operands(&[x]).operands(&[y]).result_types(&[site.ty()]).build().ok()?.result(0))
}

fn compare_like<'c>(
    model: ops::Compare<'c>,
    [lhs, rhs]: [Value<'c>; 2],
    direction: ComparisonDirection,
    site: &Site<'c>,
) -> Option<Value<'c>> {
    let options = CompareOptions { compare_type: model.compare_type(), result_type: Some(site.ty()) };
    site.compare_with(lhs, rhs, direction, options).ok()
}

/// Whether any two operands are either equal or ordered.
fn is_total<'c>(op: ops::Compare<'c>, site: &Site<'c>) -> bool {
    let ty = op.lhs().ty();
    site.is_exact(ty) || ty.element().is_float() && op.compare_type() == Some(ComparisonType::Totalorder)
}

/// Whether the comparison reads integers with the signedness of their type, which `compare_type` may override.
fn has_natural_order(op: ops::Compare<'_>) -> bool {
    let ty = op.lhs().ty();
    let is_signed = element_type(ty.element()).is_some_and(|element| element.is_signed());
    match op.compare_type() {
        Some(ComparisonType::Signed) => is_signed,
        Some(ComparisonType::Unsigned) => !is_signed,
        Some(ComparisonType::Float | ComparisonType::Totalorder) => !is_integral(ty),
        Some(ComparisonType::Notype) | None => true,
    }
}
