//! Reads and writes at run-time positions that turn out to be known, or not to matter.

use hlo_bridge::{Attr, Op, Value};
use hlo_dialect::ops;
use itertools::izip;

use super::site::{Site, is_empty, is_plain, require};
use super::splat::{Splat, integers};

/// dynamic_slice(splat, i) = gather(splat, i) = splat
pub fn index_splat<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let splat = op.operand(0).constant().filter(|constant| constant.is_splat())?;
    require(is_plain(site.ty()) && !is_empty(op.operand(0)))?;
    site.constant(Attr::dense(site.ty(), splat.raw_bytes()?)?).ok()
}

/// The box of `sizes` at `starts`, which are clamped so that it fits.
fn clamped_slice<'c>(x: Value<'c>, starts: &[i64], sizes: &[i64], site: &Site<'c>) -> Option<Value<'c>> {
    let shape = x.ty().static_shape().filter(|shape| shape.len() == starts.len())?;
    let starts: Vec<_> =
        izip!(starts, sizes, shape).map(|(&start, size, whole)| start.min(whole - size).max(0)).collect();
    let limits: Vec<_> = izip!(&starts, sizes).map(|(start, size)| start + size).collect();
    site.slice_with(x, &starts, &limits, &vec![1; sizes.len()], site.typed()).ok()
}

/// dynamic_slice(x, constants) = slice(x). The start of a dimension that is taken whole need not be constant.
pub fn known_start<'c>(op: ops::DynamicSlice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let sizes = op.slice_sizes();
    let start = |(index, size, whole): (Value<'c>, &i64, &i64)| match size == whole {
        true => Some(0),
        false => Some(i64::try_from(Splat::of(index)?.integer()?).unwrap_or(i64::MAX)),
    };
    let starts = izip!(op.start_indices(), &sizes, op.operand().ty().static_shape()?).map(start);
    clamped_slice(op.operand(), &starts.collect::<Option<Vec<_>>>()?, &sizes, site)
}

/// dynamic_slice(dynamic_update_slice(x, u, i), i) = u, where the sizes are those of u
pub fn read_update<'c>(op: ops::DynamicSlice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let write = ops::DynamicUpdateSlice::defined_by(op.operand())?;
    require(write.start_indices() == op.start_indices() && write.update().ty().static_shape()? == op.slice_sizes())?;
    site.reuse(write.update())
}

/// dynamic_update_slice(x, empty, i) = x
pub fn empty_update<'c>(op: ops::DynamicUpdateSlice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(is_empty(op.update()))?;
    site.reuse(op.operand())
}

/// dynamic_update_slice(x, u, i) = u, where u is as large as x
pub fn full_update<'c>(op: ops::DynamicUpdateSlice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(op.update().ty().static_shape()? == op.operand().ty().static_shape()?)?;
    site.reuse(op.update())
}

/// dynamic_update_slice(x, dynamic_slice(x, i), i) = x
pub fn write_back<'c>(op: ops::DynamicUpdateSlice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let read = ops::DynamicSlice::defined_by(op.update())?;
    require(read.operand() == op.operand() && read.start_indices() == op.start_indices())?;
    site.reuse(op.operand())
}

/// gather(x, one constant index) = slice(x), where no dimension is collapsed
pub fn gather_one_slice<'c>(op: ops::Gather<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let index = integers(op.start_indices())?;
    let (numbers, sizes) = (op.dimension_numbers(), op.slice_sizes());
    require(numbers.offset_dims.len() == sizes.len() && site.ty().shape()? == sizes)?;
    let mut starts = vec![0; sizes.len()];
    for (&dimension, start) in numbers.start_index_map.iter().zip(index) {
        starts[dimension as usize] = start;
    }
    clamped_slice(op.operand(), &starts, &sizes, site)
}

/// scatter(x, i, empty) = x
pub fn scatter_nothing<'c>(op: ops::Scatter<'c>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    require(op.updates().into_iter().all(is_empty))?;
    site.reuse_all(op.inputs())
}

/// scatter(x, 0, u, (a, b) ↦ b) = u, where the windows of u cover x once
pub fn scatter_everything<'c>(op: ops::Scatter<'c>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    let (updates, body) = (op.updates(), op.update_computation().block());
    let shape = updates.first()?.ty().static_shape()?;
    require(op.operand(0).ty().shape()? == shape && body.arguments().skip(updates.len()).eq(body.yielded()))?;
    require(is_empty(op.scatter_indices()) || Splat::of(op.scatter_indices())?.is(0))?;
    // Each dimension must be a window dimension or a batch dimension, at the same position on both sides.
    let numbers = op.scatter_dimension_numbers();
    let outside = (0..shape.len() as i64).filter(|dimension| !numbers.update_window_dims.contains(dimension));
    require(outside.eq(numbers.input_batching_dims.iter().copied()) && numbers.inserted_window_dims.is_empty())?;
    require(numbers.scatter_indices_batching_dims.is_sorted() && op.is_pure())?;
    site.reuse_all(updates)
}
