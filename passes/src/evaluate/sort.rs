//! Ops that order elements along a dimension. All are stable.

use hlo_runtime::{ElementType, Result, Tensor};
use itertools::Itertools;

use super::elementwise::total_order;
use super::layout::{Layout, axis, common_shape, sizes};
use super::region::ScalarFunction;
use super::scalar::{Reader, Writer, zeros};
use super::{Frame, shape};

/// Whether the element at the first position belongs before the one at the second.
type Precedes<'a> = &'a mut dyn FnMut(usize, usize) -> Result<bool>;

/// A merge sort. Unlike the standard library's, it accepts a comparator that fails or is no order.
fn merge_sort(items: &mut [usize], spare: &mut Vec<usize>, precedes: Precedes) -> Result<()> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    merge_sort(&mut items[..middle], spare, precedes)?;
    merge_sort(&mut items[middle..], spare, precedes)?;
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let takes_right = right < items.len() && precedes(items[right], spare[left])?;
        items[left + right - middle] = if takes_right { items[right] } else { spare[left] };
        *(if takes_right { &mut right } else { &mut left }) += 1;
    }
    Ok(())
}

fn sort_by(inputs: &[Tensor], axis: usize, precedes: Precedes) -> Result<Vec<Tensor>> {
    let all = Layout::of(common_shape(inputs)?);
    let mut results: Vec<Tensor> = inputs.iter().map(|input| zeros(input.element(), input.shape())).try_collect()?;
    let (rows, row, mut spare) = (all.without(&[axis]), all.select(&[axis]), Vec::new());
    let mut writers = Writer::all(&mut results)?;
    for origin in rows.positions().take(all.count()) {
        let mut order = row.positions_from(origin).collect_vec();
        merge_sort(&mut order, &mut spare, precedes)?;
        for (input, result) in inputs.iter().map(Reader::new).zip(&mut writers) {
            row.positions_from(origin).zip(&order).for_each(|(to, &from)| result.set(to, input.get(from)));
        }
    }
    Ok(results)
}

pub fn sort(
    comparator: &mut ScalarFunction,
    frame: &mut Frame,
    inputs: &[Tensor],
    dimension: i64,
) -> Result<Vec<Tensor>> {
    let shape = common_shape(inputs)?;
    let axis = axis(dimension, shape.len())?;
    comparator.charge(inputs[0].element_count().saturating_mul(shape[axis].max(1).ilog2() as usize))?;
    let readers = inputs.iter().map(Reader::new).collect_vec();
    sort_by(inputs, axis, &mut |first, second| {
        for (pair, input) in comparator.registers.as_chunks_mut().0.iter_mut().zip(&readers) {
            *pair = [input.get(first), input.get(second)];
        }
        comparator.apply(frame)?;
        Ok(comparator.results[0] != 0)
    })
}

/// Floats are in their total order, and of equal elements the first comes first.
pub fn top_k(operand: &Tensor, k: i64, largest: bool) -> Result<Vec<Tensor>> {
    let (last, k) = (axis(-1, operand.rank())?, sizes(&[k])?[0]);
    let (element, values) = (operand.element(), Reader::new(operand));
    let inputs = [operand.clone(), shape::iota(ElementType::I32, operand.shape(), last as i64)?];
    let sorted = sort_by(&inputs, last, &mut |first, second| {
        let order = total_order(element, values.get(first), values.get(second));
        Ok(if largest { order.is_gt() } else { order.is_lt() })
    })?;
    sorted.iter().map(|sorted| shape::prefix(sorted, last, k)).collect()
}
