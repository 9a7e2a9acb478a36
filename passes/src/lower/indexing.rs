//! The ops that read or write at positions computed at run time. No position ever leaves its tensor.

use hlo_bridge::{Affine, Block, Value};
use hlo_dialect::attributes::GatherDimensionNumbers;
use hlo_dialect::ops;

use super::emit::{Emitter, Tensor, picking};
use super::function::{Lowering, is_straight};
use super::shape::{axes, other_axes, pick, sliced};
use super::signature::element_of;

/// The last position of each dimension at which a box of these sizes fits.
fn last_starts<'c>(b: &Emitter<'c>, shape: &[Value<'c>], sizes: &[Value<'c>]) -> Vec<Value<'c>> {
    let fits = b.all(sizes.iter().zip(shape).map(|(&size, &whole)| b.at_most(size, whole)));
    b.require(fits, "a slice must not be larger than its operand");
    shape.iter().zip(sizes).map(|(&whole, &size)| b.sub(whole, size)).collect()
}

fn clamped_starts<'c>(
    b: &Lowering<'c>,
    starts: Vec<Value<'c>>,
    shape: &[Value<'c>],
    sizes: &[Value<'c>],
) -> Vec<Value<'c>> {
    let lasts = last_starts(b, shape, sizes);
    starts.into_iter().zip(lasts).map(|(start, last)| b.clamp(b.to_index(b.scalar(start)), last)).collect()
}

pub fn dynamic_slice<'c>(b: &Lowering<'c>, op: ops::DynamicSlice<'c>) -> Tensor<'c> {
    let (operand, sizes) = (b.tensor(op.operand()), b.indices(&op.slice_sizes()));
    b.slice(&operand, &clamped_starts(b, op.start_indices(), &operand.shape, &sizes), &sizes)
}

pub fn dynamic_update_slice<'c>(b: &Lowering<'c>, op: ops::DynamicUpdateSlice<'c>) -> Tensor<'c> {
    let (operand, update) = (b.tensor(op.operand()), b.tensor(op.update()));
    b.paste(&operand, &clamped_starts(b, op.start_indices(), &operand.shape, &update.shape), &update)
}

/// As in `dynamic_slice`, the box is moved to where it fits: exporters write that op this way when its sizes are dynamic.
pub fn real_dynamic_slice<'c>(b: &Lowering<'c>, op: ops::RealDynamicSlice<'c>) -> Tensor<'c> {
    let operand = b.tensor(op.operand());
    let lists = [op.start_indices(), op.limit_indices(), op.strides()];
    let [starts, limits, strides] = lists.map(|list| b.index_list(&b.tensor(list), operand.rank()));
    let spans: Vec<_> = starts.iter().zip(limits).map(|(&start, limit)| b.sub(limit, start)).collect();
    let lasts = last_starts(b, &operand.shape, &spans);
    let starts: Vec<_> = starts.into_iter().zip(lasts).map(|(start, last)| b.clamp(start, last)).collect();
    let limits: Vec<_> = starts.iter().zip(spans).map(|(&start, span)| b.add(start, span)).collect();
    sliced(b, &operand, &starts, &limits, &strides)
}

/// A tensor of index vectors, which lie along one of its dimensions or are its single elements.
struct IndexVectors<'c> {
    tensor: Tensor<'c>,
    vector_axis: usize,
    /// The other dimensions.
    batch: Vec<usize>,
}

impl<'c> IndexVectors<'c> {
    fn new(b: &Emitter<'c>, tensor: Tensor<'c>, vector_axis: i64, length: usize) -> Self {
        let vector_axis = vector_axis as usize;
        if let Some(&size) = tensor.shape.get(vector_axis) {
            b.agree(size, b.index(length as i64), "the length of the index vectors and the dimensions that they index");
        }
        Self { batch: other_axes(tensor.rank(), &[&[vector_axis]]), tensor, vector_axis }
    }

    /// The position of a vector's component, from the position of the vector.
    fn position<T>(&self, mut vector: Vec<T>, component: T) -> Vec<T> {
        if self.vector_axis < self.tensor.rank() {
            vector.insert(self.vector_axis, component);
        }
        vector
    }

    /// The place of a dimension among the batch dimensions.
    fn batch_place(&self, axis: i64) -> usize {
        axis as usize - usize::from(axis as usize > self.vector_axis)
    }

    /// Checks the dimensions that are paired with the operand's, and gives the pairs as (operand axis, batch place).
    fn pair(&self, b: &Emitter<'c>, operand: &[Value<'c>], theirs: &[i64], ours: &[i64]) -> Vec<(usize, usize)> {
        b.agree_all(&pick(operand, &axes(theirs)), &pick(&self.tensor.shape, &axes(ours)), "the batching sizes");
        axes(theirs).into_iter().zip(ours.iter().map(|&axis| self.batch_place(axis))).collect()
    }
}

pub fn gather<'c>(b: &Lowering<'c>, op: ops::Gather<'c>) -> Tensor<'c> {
    let sizes = b.indices(&op.slice_sizes());
    gathered(b, &b.tensor(op.operand()), b.tensor(op.start_indices()), &op.dimension_numbers(), sizes)
}

pub fn dynamic_gather<'c>(b: &Lowering<'c>, op: ops::DynamicGather<'c>) -> Tensor<'c> {
    let operand = b.tensor(op.operand());
    let sizes = b.size_list(&b.tensor(op.slice_sizes()), operand.rank());
    gathered(b, &operand, b.tensor(op.start_indices()), &op.dimension_numbers(), sizes)
}

fn gathered<'c>(
    b: &Emitter<'c>,
    operand: &Tensor<'c>,
    indices: Tensor<'c>,
    numbers: &GatherDimensionNumbers,
    mut sizes: Vec<Value<'c>>,
) -> Tensor<'c> {
    let (indexed, collapsed) = (axes(&numbers.start_index_map), axes(&numbers.collapsed_slice_dims));
    let vectors = IndexVectors::new(b, indices, numbers.index_vector_dim, indexed.len());
    let paired = vectors.pair(b, &operand.shape, &numbers.operand_batching_dims, &numbers.start_indices_batching_dims);
    let window = other_axes(operand.rank(), &[&collapsed, &axes(&numbers.operand_batching_dims)]);
    let offset_loops = axes(&numbers.offset_dims);
    let batch_loops = other_axes(offset_loops.len() + vectors.batch.len(), &[&offset_loops]);

    let mut shape = b.repeated(0, offset_loops.len() + batch_loops.len());
    offset_loops.iter().zip(&window).for_each(|(&at, &axis)| shape[at] = sizes[axis]);
    batch_loops.iter().zip(&vectors.batch).for_each(|(&at, &axis)| shape[at] = vectors.tensor.shape[axis]);

    // One element is read along a collapsed dimension. If there is none to read, the result is zero.
    let has_elements = b.all(collapsed.iter().map(|&axis| b.less(b.index(0), operand.shape[axis])));
    for axis in other_axes(operand.rank(), &[&window]) {
        b.require(
            b.at_most(sizes[axis], b.index(1)),
            "the slice size of a collapsed or batching dimension must be 0 or 1",
        );
        sizes[axis] = b.index(0);
    }
    let mut lasts = last_starts(b, &operand.shape, &sizes);
    collapsed.iter().for_each(|&axis| lasts[axis] = b.offset(lasts[axis], -1));

    let read = || {
        let component = |at| vectors.position(picking(batch_loops.iter().copied()), Affine::Constant(at as i64));
        let nest = (0..indexed.len()).fold(b.over(&shape), |nest, at| nest.input(&vectors.tensor, component(at)));
        vec![nest.produce(operand.element, |point| {
            let mut position = b.repeated(0, operand.rank());
            for (&axis, &start) in indexed.iter().zip(&point.inputs) {
                position[axis] = b.clamp(b.to_index(start), lasts[axis]);
            }
            for &(axis, place) in &paired {
                position[axis] = point.index(batch_loops[place]);
            }
            for (&axis, &at) in window.iter().zip(&offset_loops) {
                position[axis] = b.add(position[axis], point.index(at));
            }
            b.read(operand, &position)
        })]
    };
    b.when(has_elements, &[b.zeros(&shape, operand.element)], read).remove(0)
}

/// A loop over the index vectors, each of which updates the part of its window that is in bounds.
pub fn scatter<'c>(b: &Lowering<'c>, op: ops::Scatter<'c>) -> Vec<Tensor<'c>> {
    let (numbers, body) = (op.scatter_dimension_numbers(), op.update_computation().block());
    let [inputs, updates] = [op.inputs(), op.updates()].map(|sources| b.tensors(sources));
    let (shape, update_shape) = (b.common_shape(&inputs), b.common_shape(&updates));
    let promoted =
        |(input, result): (&Tensor<'c>, Value<'c>)| b.converted(&b.described(input, &shape), element_of(result.ty()));
    let inputs: Vec<_> = inputs.iter().zip(op.results()).map(promoted).collect();
    if b.is_empty(&shape) || b.is_empty(&update_shape) {
        return inputs;
    }

    let indexed = axes(&numbers.scatter_dims_to_operand_dims);
    let vectors = IndexVectors::new(b, b.tensor(op.scatter_indices()), numbers.index_vector_dim, indexed.len());
    let paired = vectors.pair(b, &shape, &numbers.input_batching_dims, &numbers.scatter_indices_batching_dims);
    let window = other_axes(shape.len(), &[&axes(&numbers.inserted_window_dims), &axes(&numbers.input_batching_dims)]);
    let update_window = axes(&numbers.update_window_dims);
    let update_batch = other_axes(update_shape.len(), &[&update_window]);
    let counts = pick(&vectors.tensor.shape, &vectors.batch);
    let counts = b.agree_all(&counts, &pick(&update_shape, &update_batch), "the numbers of indices and of updates");
    last_starts(b, &pick(&shape, &window), &pick(&update_shape, &update_window));

    let mut sizes = b.repeated(1, shape.len());
    let mut access = vec![Affine::Constant(0); update_shape.len()];
    for (&axis, &at) in window.iter().zip(&update_window) {
        (sizes[axis], access[at]) = (update_shape[at], Affine::Dim(axis));
    }

    b.for_each(&counts, &inputs, &|vector, results| {
        let (mut offsets, mut sizes, mut skipped) =
            (b.repeated(0, shape.len()), sizes.clone(), b.repeated(0, shape.len()));
        let mut in_bounds = b.flag(true);
        for &(axis, place) in &paired {
            offsets[axis] = vector[place];
        }
        for axis in other_axes(shape.len(), &[&window, &indexed]) {
            in_bounds = b.both(in_bounds, b.less(b.index(0), shape[axis]));
        }
        for (at, &axis) in indexed.iter().enumerate() {
            let start = b.to_index(b.read(&vectors.tensor, &vectors.position(vector.to_vec(), b.index(at as i64))));
            let overlap = Overlap::new(b, start, sizes[axis], shape[axis]);
            (offsets[axis], sizes[axis], skipped[axis]) = (overlap.offset, overlap.size, overlap.skipped);
            in_bounds = b.both(in_bounds, overlap.exists);
        }
        b.when(in_bounds, results, || {
            let (mut from, mut extent) = (b.repeated(0, update_shape.len()), b.repeated(1, update_shape.len()));
            update_batch.iter().zip(vector).for_each(|(&at, &position)| from[at] = position);
            window
                .iter()
                .zip(&update_window)
                .for_each(|(&axis, &at)| (from[at], extent[at]) = (skipped[axis], sizes[axis]));
            let updates: Vec<_> = updates.iter().map(|update| b.slice(update, &from, &extent)).collect();
            let boxes: Vec<_> = results.iter().map(|result| b.slice(result, &offsets, &sizes)).collect();
            let combined = combine(b, body, &boxes, &updates, &access);
            results.iter().zip(&combined).map(|(result, new)| b.paste(result, &offsets, new)).collect()
        })
    })
}

fn combine<'c>(
    b: &Lowering<'c>,
    body: Block<'c>,
    old: &[Tensor<'c>],
    updates: &[Tensor<'c>],
    access: &[Affine],
) -> Vec<Tensor<'c>> {
    let nest = b.over(&old[0].shape).inputs(updates, access).straight(is_straight(body));
    nest.fold(old, &other_axes(old[0].rank(), &[]), |point, old| b.accumulate(body, old, &point.inputs))
}

/// The part of a window that lies inside a dimension.
struct Overlap<'c> {
    exists: Value<'c>,
    offset: Value<'c>,
    size: Value<'c>,
    /// How many of the window's elements come before the dimension's first.
    skipped: Value<'c>,
}

impl<'c> Overlap<'c> {
    fn new(b: &Emitter<'c>, start: Value<'c>, size: Value<'c>, whole: Value<'c>) -> Self {
        let zero = b.index(0);
        if b.known(size) == Some(1) {
            return Self { exists: b.within(start, whole), offset: start, size, skipped: zero };
        }
        // Limiting the start first keeps its end from overflowing.
        let start = b.min(b.max(start, b.sub(zero, size)), whole);
        let offset = b.max(start, zero);
        let size = b.sub(b.min(b.add(start, size), whole), offset);
        Self { exists: b.less(zero, size), offset, size, skipped: b.sub(offset, start) }
    }
}
