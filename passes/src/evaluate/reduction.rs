//! Ops that combine elements along dimensions. Each starts from the initial value and goes in row-major order.

use hlo_dialect::ops;
use hlo_runtime::{ElementType, Result, Tensor, ensure};
use itertools::Itertools;

use super::layout::{Layout, axes, common_shape};
use super::plan::Declared;
use super::region::ScalarFunction;
use super::scalar::{Bits, Reader, Writer, only, zeros};
use super::window::Window;
use super::{Frame, Site, shape};
use crate::constant::filled;

/// For each position of `outer`, folds the elements at the positions of `inner` from there.
fn fold(
    body: &mut ScalarFunction,
    frame: &mut Frame,
    [inputs, inits]: [&[Tensor]; 2],
    outer: &Layout,
    inner: &Layout,
) -> Result<Vec<Tensor>> {
    let inits: Vec<Bits> = inits.iter().map(only).try_collect()?;
    let mut results: Vec<Tensor> =
        body.result_types().iter().map(|ty| zeros(ty.element, &outer.shape)).try_collect()?;
    let (readers, mut writers) = (inputs.iter().map(Reader::new).collect_vec(), Writer::all(&mut results)?);
    for (at, origin) in outer.positions().enumerate() {
        body.results.copy_from_slice(&inits);
        for position in inner.positions_from(origin) {
            for (which, input) in readers.iter().enumerate() {
                (body.registers[which], body.registers[readers.len() + which]) =
                    (body.results[which], input.get(position));
            }
            body.apply(frame)?;
        }
        writers.iter_mut().zip(&body.results).for_each(|(result, &bits)| result.set(at, bits));
    }
    Ok(results)
}

/// `operands` are the inputs, then the initial values.
pub fn reduce(site: &mut Site, operands: Vec<Tensor>, dimensions: &[i64]) -> Result<Vec<Tensor>> {
    let count = operands.len() / 2;
    let mut body = site.scalar_function(0, [operands.len(), count])?;
    let operands = body.promote(operands, &site.step.operands)?;
    let (inputs, inits) = operands.split_at(count);
    let all = Layout::of(common_shape(inputs)?);
    let reduced = axes(dimensions, all.shape.len())?.into_iter().sorted().collect_vec();
    body.charge(all.count())?;
    fold(&mut body, site.frame, [inputs, inits], &all.without(&reduced), &all.select(&reduced))
}

/// Up to this length each window of a scan is folded by itself, as the spec reads. That takes quadratic time.
const LONGEST_REFOLDED: usize = 2048;

/// The folds of all prefixes of one dimension, or in `reverse` of all suffixes, each from the one before it.
fn accumulate(
    body: &mut ScalarFunction,
    frame: &mut Frame,
    inputs: &[Tensor],
    inits: &[Bits],
    axis: usize,
    reverse: bool,
) -> Result<Vec<Tensor>> {
    let mut all = Layout::of(inputs[0].shape());
    body.charge(all.count())?;
    let mut results: Vec<Tensor> = body.result_types().iter().map(|ty| zeros(ty.element, &all.shape)).try_collect()?;
    let (readers, mut writers) = (inputs.iter().map(Reader::new).collect_vec(), Writer::all(&mut results)?);
    if reverse {
        all.mirror(axis);
    }
    let (line, mut total, mut next) = (all.select(&[axis]), inits.to_vec(), inits.to_vec());
    for origin in all.without(&[axis]).positions() {
        total.copy_from_slice(inits);
        for position in line.positions_from(origin) {
            next.iter_mut().zip(&readers).for_each(|(bits, input)| *bits = input.get(position));
            let [first, second] = if reverse { [&next, &total] } else { [&total, &next] };
            body.apply_to_rows(frame, first, second)?;
            total.copy_from_slice(&body.results);
            writers.iter_mut().zip(&total).for_each(|(result, &bits)| result.set(position, bits));
        }
    }
    Ok(results)
}

/// `operands` are the inputs, then the initial values, which also fill the padding.
pub fn reduce_window<'c>(
    body: &mut ScalarFunction<'_, 'c>,
    frame: &mut Frame,
    operands: &[Tensor],
    types: &[Declared<'c>],
    window: &Window,
) -> Result<Vec<Tensor>> {
    let operands = body.promote(operands.to_vec(), types)?;
    let (inputs, inits) = operands.split_at(operands.len() / 2);
    let shape = common_shape(inputs)?;
    let windows = window.over_all(shape)?;
    if let Some((axis, reverse)) = window.cumulative(shape).filter(|&(axis, _)| shape[axis] > LONGEST_REFOLDED) {
        // The padding drops out if f(init, init) = init.
        let start: Vec<Bits> = inits.iter().map(only).try_collect()?;
        body.apply_to_rows(frame, &start, &start)?;
        if body.results == start {
            return accumulate(body, frame, inputs, &start, axis, reverse);
        }
    }
    body.charge(windows.work())?;
    let padded: Vec<Tensor> = inputs.iter().zip(inits).map(|(input, init)| windows.pad(input, init)).try_collect()?;
    fold(body, frame, [&padded, inits], &windows.origins, &windows.taps)
}

/// Padding is never selected, and the source element of a window that holds nothing else is dropped.
pub fn select_and_scatter(site: &mut Site, op: ops::SelectAndScatter, operands: &[Tensor]) -> Result<Tensor> {
    let (mut select, mut scatter) = (site.scalar_function(0, [2, 1])?, site.scalar_function(1, [2, 1])?);
    let (operand, promoted) = (&operands[0], scatter.promote(operands[1..].to_vec(), &site.step.operands[1..])?);
    let sizes = op.window_dimensions().unwrap_or_else(|| vec![1; operand.rank()]);
    let window = Window { sizes, strides: op.window_strides(), padding: op.padding(), ..Window::default() };
    let (windows, source) = (window.over_all(operand.shape())?, &promoted[0]);
    let counts = &windows.origins.shape[..];
    ensure!(source.shape() == counts, "the source {} must have an element for each of {counts:?} windows", source.ty());
    select.charge(windows.work())?;

    let numbered = shape::iota(ElementType::I64, &[operand.element_count()], 0)?.reshape(operand.shape())?;
    let places = windows.pad(&numbered, &Tensor::scalar(-1i64)?)?;
    let (places, values) = (places.as_slice::<i64>()?, Reader::new(operand));
    let mut result = filled(operand.shape(), promoted[1].view())?;
    let mut writer = Writer::new(&mut result)?;
    for (at, origin) in windows.origins.positions().enumerate() {
        let mut candidates = windows.taps.positions_from(origin).filter_map(|tap| usize::try_from(places[tap]).ok());
        let Some(mut selected) = candidates.next() else { continue };
        for candidate in candidates {
            if select.apply_to_pair(site.frame, values.get(selected), values.get(candidate))? == 0 {
                selected = candidate;
            }
        }
        let combined = scatter.apply_to_pair(site.frame, writer.get(selected), Reader::new(source).get(at))?;
        writer.set(selected, combined);
    }
    Ok(result)
}
