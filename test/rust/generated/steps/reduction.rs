use hlo::ElementType;
use hlo::ir::attributes::ComparisonDirection::*;
use hlo::ir::attributes::ComparisonType;
use hlo::ir::builder::{ChloScanOptions, CompareOptions, ReduceWindowOptions, SelectAndScatterOptions, SortOptions};
use hlo::ir::{Builder, Kind, Result, Value};

use super::{Step, others};
use crate::generated::chance::Data;
use crate::generated::compare::Tolerance;
use crate::generated::generator::{Generator, Known, TAME, exact_range};

pub const STEPS: &[Step] = &[
    reduce,
    reduce,
    reduce,
    normalize,
    arg_extreme,
    window,
    window,
    prefix,
    pool_gradient,
    sort,
    sort,
    sort_by_rule,
    scan,
    top_k,
    batch_norm,
];

fn is_real(element: ElementType) -> bool {
    !element.is_complex() && exact_range(element) > 0.0
}

/// An operation that gives the same in every order.
#[derive(Clone, Copy)]
pub struct Reducer(Kind);

impl Reducer {
    /// One that is exact over `count` elements.
    pub fn choose(g: &mut Generator<'_>, element: ElementType, count: i64) -> Self {
        use Kind::*;
        Self(match element {
            _ if element.is_complex() => Add,
            _ if !element.is_float() => g.among(&[Add, Add, Maximum, Minimum, Multiply, And, Or, Xor]),
            _ if count as f64 * TAME <= exact_range(element) => g.among(&[Add, Add, Maximum, Minimum]),
            _ => g.among(&[Maximum, Minimum]),
        })
        .portable(g, element)
    }

    /// XLA adds booleans in ways that depend on the op.
    fn portable(self, g: &Generator<'_>, element: ElementType) -> Self {
        if g.portable && element.is_bool() && self.0 == Kind::Add { Self(Kind::Or) } else { self }
    }

    pub fn admit<'c>(self, g: &mut Generator<'c>, x: Known<'c>) -> Result<Known<'c>> {
        if self.0 == Kind::Add { g.tamed(x) } else { Ok(x) }
    }

    /// A value that an engine may put in any number of times.
    fn initial<'c>(self, g: &mut Generator<'c>, element: ElementType) -> Result<Value<'c>> {
        let sign = u64::from(element.is_signed()) << (element.bits().min(64) - 1);
        let number = match self.0 {
            Kind::Add | Kind::Xor => 0.0,
            Kind::Multiply => 1.0,
            // XLA may also leave it out.
            _ if !g.portable && g.one_in(2) => return Ok(g.shaped(&[], element)?.value),
            Kind::Maximum if element.is_float() => f64::NEG_INFINITY,
            Kind::Minimum if element.is_float() => f64::INFINITY,
            Kind::Maximum => return g.integer(element, sign),
            Kind::Minimum => return g.integer(element, !sign),
            Kind::And => return g.integer(element, !0),
            _ => 0.0,
        };
        Ok(g.splat(&[], element, number)?.value)
    }

    pub fn apply<'c>(self, b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Result<Value<'c>> {
        Ok(b.start(self.0).operands(&[x]).operands(&[y]).build()?.result(0))
    }

    fn result<'c>(self, value: Value<'c>, count: i64) -> Known<'c> {
        if self.0 == Kind::Add { Known::within(value, count as f64 * TAME) } else { Known::any(value) }
    }
}

/// One or two reductions side by side over windows of `count` elements, of which some results are kept.
fn side_by_side<'c>(
    g: &mut Generator<'c>,
    x: Known<'c>,
    count: i64,
    may_widen: bool,
    build: impl FnOnce(&Builder<'c>, &[Value<'c>], &[Value<'c>], Body<'_, 'c>) -> Result<Vec<Value<'c>>>,
) -> Result<Known<'c>> {
    let (mut reducers, mut inputs, mut initials) = (vec![], vec![], vec![]);
    for at in 0..g.among(&[1, 1, 1, 2]) {
        let element = if at == 0 { x.element() } else { g.element(is_real) };
        let input = if at == 0 { x } else { g.shaped(x.shape(), element)? };
        let reducer = Reducer::choose(g, element, count);
        inputs.push(reducer.admit(g, input)?.value);
        initials.push(reducer.initial(g, element)?);
        reducers.push(reducer);
    }
    let body = |b: &Builder<'c>, v: &[Value<'c>]| {
        reducers.iter().enumerate().map(|(at, reducer)| reducer.apply(b, v[at], v[at + reducers.len()])).collect()
    };
    // The body may be wider than the operands. The builder gives it their types, so they are put back afterwards.
    let narrow = [inputs[0], initials[0]];
    let wide = if may_widen && !g.portable { super::contraction::widened(g, x.element()) } else { x.element() };
    if wide != x.element() {
        (inputs[0], initials[0]) = (g.b.convert(narrow[0], g.mlir(wide))?, g.b.convert(narrow[1], g.mlir(wide))?);
    }
    let results = build(&g.b, &inputs, &initials, &body)?;
    if wide.is_signed() == x.element().is_signed() {
        let op = results[0].op().unwrap();
        [0, inputs.len()].into_iter().zip(narrow).for_each(|(at, value)| g.b.set_operand(op, at, value));
    }
    if results.len() > 1 && g.one_in(2) {
        g.keep(reducers[1].result(results[1], count))?;
    }
    Ok(reducers[0].result(results[0], count))
}

type Body<'a, 'c> = &'a dyn Fn(&Builder<'c>, &[Value<'c>]) -> Result<Vec<Value<'c>>>;

/// A reduction of `x`, and the axes that it keeps.
pub fn reduced<'c>(g: &mut Generator<'c>, x: Known<'c>, may_widen: bool) -> Result<(Known<'c>, Vec<i64>)> {
    let mut gone = g.permutation(x.rank());
    gone.truncate(g.among(&[0, 1, 1, 1, 1, 1, 2, 2, 5]));
    let count = super::sizes_at(x.shape(), &gone).iter().product();
    let total =
        side_by_side(g, x, count, may_widen, |b, inputs, initials, body| b.reduce(inputs, initials, &gone, body))?;
    Ok((total, others(x.rank(), &gone)))
}

fn reduce(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (total, _) = reduced(g, x, true)?;
    g.keep(total)
}

/// An extreme of values that all lie close together, which a part that starts from the wrong value would replace.
pub fn clustered_extreme(g: &mut Generator<'_>) -> Result<()> {
    use ElementType::*;
    let (element, shape) = (g.among(&[U8, U16, U32, U64, I8, I32, I64, F32]), [g.size(3), 64 + g.below(70)]);
    let (x, reducer) = (g.fresh(&shape, element, Data::Cluster)?, Reducer(g.among(&[Kind::Minimum, Kind::Maximum])));
    let initial = reducer.initial(g, element)?;
    g.keep(Known::any(g.b.reduce(&[x.value], &[initial], &[1], |b, v| Ok(vec![reducer.apply(b, v[0], v[1])?]))?[0]))
}

/// The shape of a softmax or a layer norm.
fn normalize(g: &mut Generator<'_>) -> Result<()> {
    let mut x = g.pick_as(1, |element| !element.is_bool())?;
    for _ in 0..=g.below(2) {
        let (total, kept) = reduced(g, x, false)?;
        let spread = g.b.broadcast_in_dim(total.value, &kept, x.value.ty())?;
        x = Known::within(g.b.subtract(x.value, spread)?, x.bound + total.bound);
    }
    g.keep(x)
}

fn arg_extreme(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(1, is_real)?;
    arg_extreme_of(g, x)
}

pub fn arg_extreme_of<'c>(g: &mut Generator<'c>, x: Known<'c>) -> Result<()> {
    let (axis, better) = (g.axis(x) as i64, g.among(&[Gt, Lt]));
    let start = Reducer(if better == Gt { Kind::Maximum } else { Kind::Minimum }).initial(g, x.element())?;
    // Among several NaNs, this comparator keeps whichever it meets first.
    let (x, start) = (g.without_nan(x)?, g.without_nan(Known::any(start))?);
    let inputs = [x.value, g.b.iota(axis, g.ty(x.shape(), ElementType::I32))?];
    let best = g.b.reduce(&inputs, &[start.value, g.splat(&[], ElementType::I32, 0.0)?.value], &[axis], |b, v| {
        let keeps = b.or(b.compare(v[0], v[2], better)?, b.compare(v[0], v[0], Ne)?)?;
        let is_earlier = b.and(b.compare(v[0], v[2], Eq)?, b.compare(v[1], v[3], Lt)?)?;
        Ok(vec![b.select(keeps, v[0], v[2])?, b.select(b.or(keeps, is_earlier)?, v[1], v[3])?])
    })?;
    g.keep(Known::any(best[1]))
}

fn window(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (mut sizes, mut strides, mut base, mut spread, mut padding) = (vec![], vec![], vec![], vec![], vec![]);
    for &size in x.shape() {
        let is_plain = g.one_in(2) || sizes.iter().product::<i64>() > 8;
        let mut draw = |choices: &[i64]| if is_plain { choices[0] } else { g.among(choices) };
        let (window, dilation) = (draw(&[1, 2, 2, 3, 3, 5]).min(size.max(1)), draw(&[1, 1, 1, 2]));
        let (low, high) = (draw(&[0, 0, 1, 2, -1]).max(1 - size.max(1)), draw(&[0, 0, 1]));
        sizes.push(window);
        spread.push(dilation);
        strides.push(draw(&[1, 1, 2, 3]));
        base.push(draw(&[1, 1, 1, 1, 2]));
        padding.push([low, high.max((window - 1) * dilation + 1 - size - low)]);
    }
    let is_given = |list: &[i64]| list.iter().any(|&amount| amount != 1);
    let options = ReduceWindowOptions {
        window_strides: is_given(&strides).then_some(&strides),
        base_dilations: is_given(&base).then_some(&base),
        window_dilations: is_given(&spread).then_some(&spread),
        padding: padding.iter().any(|pair| *pair != [0, 0]).then_some(&padding),
        ..Default::default()
    };
    let made = side_by_side(g, x, sizes.iter().product(), true, |b, inputs, initials, body| {
        b.reduce_window_with(inputs, initials, &sizes, body, options)
    })?;
    g.keep(made)
}

/// A cumulative reduction, as JAX spells it.
fn prefix(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let axis = g.axis(x);
    if x.count() * x.shape()[axis] > 2_000_000 { Ok(()) } else { prefix_of(g, x, axis) }
}

pub fn prefix_of<'c>(g: &mut Generator<'c>, x: Known<'c>, axis: usize) -> Result<()> {
    let (size, mut padding) = (x.shape()[axis], vec![[0, 0]; x.rank()]);
    padding[axis][g.below(2) as usize] = size - 1;
    let options = ReduceWindowOptions { padding: Some(&padding), ..Default::default() };
    let sizes = super::with(&vec![1; x.rank()], axis, size);
    let made = side_by_side(g, x, size, true, |b, inputs, initials, body| {
        b.reduce_window_with(inputs, initials, &sizes, body, options)
    })?;
    g.keep(made)
}

fn pool_gradient(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(1, |element| is_real(element) && exact_range(element) > 1000.0 && !element.is_bool())?;
    let (mut sizes, mut strides, mut padding, mut shape) = (vec![], vec![], vec![], vec![]);
    for &size in x.shape() {
        let window = if sizes.iter().product::<i64>() > 8 { 1 } else { 1 + g.below(size.min(3)) };
        let (stride, low) = (1 + g.below(2), g.below(window));
        sizes.push(window);
        strides.push(stride);
        padding.push([low, 0]);
        shape.push(if size + low < window { 0 } else { (size + low - window) / stride + 1 });
    }
    let (source, zero, direction) =
        (g.shaped_tamed(&shape, x.element())?, g.splat(&[], x.element(), 0.0)?, g.among(&[Ge, Le]));
    let options = SelectAndScatterOptions {
        window_dimensions: Some(&sizes),
        window_strides: Some(&strides),
        padding: Some(&padding),
        ..Default::default()
    };
    let value = g.b.select_and_scatter_with(
        x.value,
        source.value,
        zero.value,
        |b, v| Ok(vec![b.compare(v[0], v[1], direction)?]),
        |b, v| Ok(vec![b.add(v[0], v[1])?]),
        options,
    )?;
    g.keep(Known::any(value))
}

fn sort(g: &mut Generator<'_>) -> Result<()> {
    let keys = g.pick_as(1, is_real)?;
    let (is_total, axis) = (keys.element().is_float() && g.one_in(2), g.axis(keys) as i64);
    // With a NaN, `<` is no order.
    let mut inputs = vec![if is_total { g.settled(keys)? } else { g.without_nan(keys)? }.value];
    let key_count = g.among(&[1, 1, 1, 2]);
    if key_count == 2 {
        inputs.push(g.fresh(keys.shape(), ElementType::I32, Data::Whole(-2, 3))?.value);
    }
    for _ in 0..g.below(3) {
        let element = g.element(|_| true);
        let positions = g.ty(keys.shape(), ElementType::I32);
        inputs.push(match g.below(6) {
            0 => g.b.iota(axis, positions)?,
            1 => {
                let line = g.b.iota(0, g.ty(&[keys.shape()[axis as usize]], ElementType::I32))?;
                g.b.broadcast_in_dim(line, &[axis], positions)?
            }
            _ => g.shaped(keys.shape(), element)?.value,
        });
    }
    // Along a negative dimension, XLA's results change from run to run.
    let (direction, from_end) = (g.among(&[Lt, Lt, Gt]), i64::from(!g.portable && g.one_in(2)) * keys.rank() as i64);
    let [first, second] = if g.one_in(5) { [1, 0] } else { [0, 1] };
    let order =
        || CompareOptions { compare_type: is_total.then_some(ComparisonType::Totalorder), ..Default::default() };
    let options = SortOptions { dimension: Some(axis - from_end), is_stable: Some(true), ..Default::default() };
    let chain = g.below(3);
    let sorted = g.b.sort_with(
        &inputs,
        |b, v| {
            let before = b.compare_with(v[first], v[second], direction, order())?;
            if key_count == 1 {
                return Ok(vec![before]);
            }
            let is_tie = b.compare_with(v[0], v[1], if chain == 2 { Ne } else { Eq }, order())?;
            let rest = b.compare(v[2], v[3], Lt)?;
            Ok(vec![match chain {
                0 => b.or(before, b.and(is_tie, rest)?)?,
                1 => b.select(is_tie, rest, before)?,
                _ => b.select(is_tie, before, rest)?,
            }])
        },
        options,
    )?;
    // Reading only the first few makes it a top-k.
    let (is_cut, size) = (g.one_in(3), keys.shape()[axis as usize]);
    (0..=g.below(2)).try_for_each(|_| {
        let mut value = g.among(&sorted);
        if is_cut {
            let limits = super::with(keys.shape(), axis as usize, g.size(size / 3).min(size));
            value = g.b.slice(value, &vec![0; keys.rank()], &limits, &vec![1; keys.rank()])?;
        }
        g.keep(Known::any(value))
    })
}

/// A comparator whose key is computed, or in which none can be recognised.
fn sort_by_rule(g: &mut Generator<'_>) -> Result<()> {
    let payload = g.pick(1)?;
    let (keys, axis) = (g.fresh(payload.shape(), ElementType::I32, Data::Whole(-9, 9))?, g.axis(payload) as i64);
    let (options, choice) =
        (SortOptions { dimension: Some(axis), is_stable: Some(true), ..Default::default() }, g.below(4));
    let sorted = g.b.sort_with(
        &[keys.value, payload.value],
        |b, v| {
            Ok(vec![match choice {
                0 => b.compare(b.abs(v[0])?, b.abs(v[1])?, Gt)?,
                1 => b.compare(b.multiply(v[1], v[1])?, b.multiply(v[0], v[0])?, Lt)?,
                _ => b.compare(b.subtract(v[0], v[1])?, b.zeros_like(v[0])?, Lt)?,
            }])
        },
        options,
    )?;
    g.keep(payload.like(sorted[1]))
}

fn scan(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(1, is_real)?;
    if g.portable || x.count() > 2000 {
        return Ok(());
    }
    let axis = g.axis(x) as i64;
    let start = g.shaped(&super::sizes_at(x.shape(), &others(x.rank(), &[axis])), x.element())?;
    let options = ChloScanOptions { is_reverse: Some(g.one_in(2)), ..Default::default() };
    let results =
        g.b.chlo_scan_with(&[x.value], &[start.value], axis, |b, v| Ok(vec![v[1], b.add(v[0], v[1])?]), options)?;
    results.into_iter().try_for_each(|value| g.keep(Known::any(value)))
}

fn top_k(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(1, |element| is_real(element) && !element.is_bool())?;
    let (x, length) = (g.settled(x)?, x.shape()[x.rank() - 1]);
    let k = g.size(length).min(length);
    let [values, positions] = g.b.chlo_top_k(x.value, k)?;
    g.keep(Known::any(positions))?;
    g.keep(x.like(values))
}

fn batch_norm(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_tamed(1, |element| matches!(element, ElementType::F32 | ElementType::F64))?;
    let axis = g.axis(x);
    let features = [x.shape()[axis]];
    let [scale, offset] =
        [g.shaped_tamed(&features, x.element())?.value, g.shaped_tamed(&features, x.element())?.value];
    let (variance, axis) = (g.fresh(&features, x.element(), Data::Whole(0, 5))?.value, axis as i64);
    if x.count() > 2000 {
        return Ok(());
    }
    let results = match g.below(3) {
        0 => vec![g.b.batch_norm_inference(x.value, scale, offset, offset, variance, 1.0, axis)?],
        1 => g.b.batch_norm_training(x.value, scale, offset, 1.0, axis)?.into(),
        _ => {
            let gradient = g.shaped_tamed(x.shape(), x.element())?.value;
            g.b.batch_norm_grad(x.value, scale, offset, variance, gradient, 1.0, axis)?.into()
        }
    };
    results.into_iter().for_each(|value| g.approximate(value, Tolerance::Scaled));
    Ok(())
}
