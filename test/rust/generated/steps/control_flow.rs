use std::cell::RefCell;

use hlo::ElementType;
use hlo::ir::attributes::ComparisonDirection;
use hlo::ir::{Attr, Result, Value};
use hlo_bridge::InsertionPoint;

use super::Step;
use crate::generated::chance::Data;
use crate::generated::generator::{Generator, Known};

pub const STEPS: &[Step] = &[looping, looping, looping, branch, branch, tuple, call];

/// The body of a region: a few steps, then values like `model`, which may be old, new, updated or the same.
fn region<'c>(g: &mut Generator<'c>, model: &[Known<'c>], state: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    let outer = g.pool.len();
    g.depth += 1;
    g.pool.extend(state.iter().copied().map(Known::any));
    let mut fill = || {
        let count = g.below(3);
        g.steps(count)?;
        let next = |(at, like): (usize, &Known<'c>)| {
            let mut next = match state.get(at).filter(|_| g.one_in(2)) {
                Some(&value) => Known::any(value),
                None => g.shaped(like.shape(), like.element())?,
            };
            if next.rank() > 0 && g.one_in(3) {
                next = super::indexing::updated(g, next)?;
            } else if g.one_in(2) && !(g.portable && like.element().is_bool()) {
                let other = g.shaped(like.shape(), like.element())?;
                next = Known::any(g.b.add(next.value, other.value)?);
            }
            g.pool.push(next);
            Ok(next.value)
        };
        model.iter().enumerate().map(next).collect()
    };
    let yielded = fill();
    g.depth -= 1;
    g.pool.truncate(outer);
    yielded
}

/// The values that a loop carries or that a branch gives.
fn model<'c>(g: &mut Generator<'c>) -> Result<Vec<Known<'c>>> {
    let mut model = vec![g.pick(0)?];
    for _ in 0..g.below(3) {
        model.push(if g.one_in(2) { g.shaped(model[0].shape(), model[0].element())? } else { g.pick(0)? });
    }
    Ok(model)
}

fn keep_some<'c>(g: &mut Generator<'c>, results: &[Value<'c>]) -> Result<()> {
    let certain = g.among(results);
    let kept: Vec<_> = results.iter().filter(|&&value| value == certain || !g.one_in(3)).collect();
    kept.into_iter().try_for_each(|&value| g.keep(Known::any(value)))
}

fn looping(g: &mut Generator<'_>) -> Result<()> {
    let (model, b) = (model(g)?, g.b.clone());
    let (trips, count) = (g.fresh(&[], ElementType::I32, Data::Whole(-1, 7))?.value, model.len());
    let initial: Vec<_> = model.iter().map(|known| known.value).chain([b.zeros_like(trips)?]).collect();
    let results = b.while_(
        &initial,
        |b, state| Ok(vec![b.compare(state[count], trips, ComparisonDirection::Lt)?]),
        |b, state| {
            let step = b.add(state[count], b.splat(trips.ty(), 1.0)?)?;
            Ok([region(g, &model, state)?, vec![step]].concat())
        },
    )?;
    keep_some(g, &results[..count])
}

fn branch(g: &mut Generator<'_>) -> Result<()> {
    let (model, b, count) = (model(g)?, g.b.clone(), g.below(4) as usize);
    let choice = match count {
        0 => g.shaped(&[], ElementType::Bool)?.value,
        _ => g.indices(&[], ElementType::I32, count as i64)?,
    };
    let shared = RefCell::new(g);
    let body = || region(&mut shared.borrow_mut(), &model, &[]);
    let results = if count == 0 { b.if_(choice, |_| body(), |_| body()) } else { b.case(choice, count, |_, _| body()) };
    keep_some(shared.into_inner(), &results?)
}

fn call(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(0, |element| !element.is_complex())?;
    let (y, ty, name) = (g.shaped(x.shape(), x.element())?, x.value.ty(), format!("f{}", g.below(i64::MAX)));
    let (b, symbol) = (g.b.clone(), Attr::symbol(g.b.context(), &name));
    let callee = b.at(InsertionPoint::start(g.module), || {
        b.function(&name, &[ty, ty], |b, v| Ok(vec![b.maximum(v[0], v[1])?, v[0]]))
    })?;
    b.set_attr(callee, "sym_visibility", Attr::string(b.context(), "private"));
    let results = match g.one_in(2) {
        true => b.composite(&[x.value, y.value], "generated.op", &name, &[ty, ty])?,
        false => b.op("func.call", &[x.value, y.value], &[ty, ty], &[("callee", symbol)]).results().collect(),
    };
    keep_some(g, &results)
}

fn tuple(g: &mut Generator<'_>) -> Result<()> {
    let mut values: Vec<_> = model(g)?.iter().map(|known| known.value).collect();
    for _ in 0..=g.below(2) {
        if g.one_in(3) {
            values = g.b.optimization_barrier(&values)?;
        }
        let packed = g.b.tuple(&values)?;
        values = (0..values.len() as i64).map(|at| g.b.get_tuple_element(packed, at)).collect::<Result<_>>()?;
    }
    keep_some(g, &values)
}
