//! Ops that read or write at positions that are computed at run time.

use hlo_bridge::Value;
use itertools::Itertools;

use super::list::{List, Result, is_axis, listed};
use super::operand::{constant_integers, has_length};
use super::region::scalar_reducer;
use super::tensor::{Dim, Dims, Tensor, common_shape, tensor, tensors};
use crate::{GatherDimensionNumbers, ensure, ops};

fn start_indices([count, same]: [&str; 2], indices: &[Value], operand: &Tensor) -> Result {
    let given = indices.len();
    ensure!(operand.may_have_rank(given), count, "{operand} needs a start index for each dimension, not {given}");
    let types = || indices.iter().map(|index| index.ty().element());
    ensure!(types().all_equal(), same, "the start indices must have one type, not {}", listed(types()));
    Ok(())
}

fn sizes_fit(constraint: &str, sizes: &[i64], operand: &Tensor) -> Result {
    let fit = (0..).zip(sizes).all(|(axis, &size)| operand.dim(axis).holds(size));
    ensure!(fit, constraint, "slice_sizes {sizes:?} must lie between 0 and the sizes of {operand}");
    Ok(())
}

pub(super) fn dynamic_slice(op: ops::DynamicSlice) -> Result<Tensor> {
    let (operand, starts, sizes) = (tensor(op.operand()), op.start_indices(), op.slice_sizes());
    start_indices(["dynamic_slice_c2", "dynamic_slice_c3"], &starts, &operand)?;
    List("slice_sizes", &sizes).has_length("dynamic_slice_c2", starts.len())?;
    sizes_fit("dynamic_slice_c4", &sizes, &operand)?;
    Ok(operand.with_sizes(&sizes))
}

pub(super) fn dynamic_update_slice(op: ops::DynamicUpdateSlice) -> Result<Tensor> {
    let (operand, update, starts) = (tensor(op.operand()), tensor(op.update()), op.start_indices());
    operand.same_element("dynamic_update_slice_c2", &update)?;
    start_indices(["dynamic_update_slice_c4", "dynamic_update_slice_c5"], &starts, &operand)?;
    ensure!(update.may_have_rank(starts.len()), "dynamic_update_slice_c3", "{update} must have the rank of {operand}");
    let fits = (0..).zip(&update.dims).all(|(axis, dim)| dim.size().is_none_or(|size| operand.dim(axis).holds(size)));
    ensure!(fits, "dynamic_update_slice_c6", "the update {update} must fit into {operand}");
    Ok(operand)
}

/// A list of dimensions with the constraints on its order (or uniqueness) and on its range.
struct Axes<'a>(List<'a>, &'static str, &'static str);

/// The dimension numbers that gather and scatter have in common, each with the names of its constraints.
struct Numbers<'a> {
    /// The dimensions of the result or the updates that run along a slice.
    window: Axes<'a>,
    /// The operand's dimensions that a slice lacks.
    collapsed: Axes<'a>,
    operand_batching: Axes<'a>,
    index_batching: Axes<'a>,
    index_map: Axes<'a>,
    index_vector_dim: i64,
    rank: &'static str,
    vector_range: &'static str,
    vector_length: &'static str,
    vector_not_batch: &'static str,
    disjoint: &'static str,
    batch_count: &'static str,
    batch_sizes: &'static str,
}

impl Numbers<'_> {
    fn operand_rank(&self) -> usize {
        self.window.0.len() + self.collapsed.0.len() + self.operand_batching.0.len()
    }

    /// The dimensions of the indices other than the index vector's, if their rank is known.
    fn check(&self, operand: &Tensor, indices: &Tensor) -> Result<Option<Dims>> {
        let Self { window, collapsed, operand_batching, index_batching, index_map, .. } = self;
        let (rank, vector) = (self.operand_rank(), self.index_vector_dim);
        ensure!(
            operand.may_have_rank(rank),
            self.rank,
            "{}, {} and {} must together have an entry for each dimension of {operand}",
            window.0,
            collapsed.0,
            operand_batching.0,
        );
        let is_placed = if indices.ranked { is_axis(vector, indices.rank() + 1) } else { vector >= 0 };
        ensure!(is_placed, self.vector_range, "index_vector_dim {vector} must lie between 0 and the rank of {indices}");
        let length =
            if indices.ranked && vector == indices.rank() as i64 { Dim::Fixed(1) } else { indices.dim(vector) };
        let covers = length.fits(Dim::Fixed(index_map.0.len() as i64));
        ensure!(covers, self.vector_length, "{} must have the length of an index vector, {length}", index_map.0);
        window.0.is_unique(window.1)?;
        window.0.is_sorted(window.1)?;
        collapsed.0.is_unique_with(self.disjoint, operand_batching.0)?;
        for Axes(list, sorted, range) in [collapsed, operand_batching] {
            list.is_sorted(sorted)?;
            list.is_below(range, rank)?;
        }
        index_batching.0.is_unique(index_batching.1)?;
        let batching = index_batching.0;
        ensure!(
            !batching.1.contains(&vector),
            self.vector_not_batch,
            "{batching} must not hold index_vector_dim {vector}"
        );
        operand_batching.0.is_as_long_as(self.batch_count, batching)?;
        for (&own, &other) in operand_batching.0.1.iter().zip(batching.1) {
            indices.has_axis(index_batching.2, "batching dimension", other)?;
            ensure!(
                operand.dim(own).fits(indices.dim(other)),
                self.batch_sizes,
                "batching dimensions {own} of {operand} and {other} of {indices} must have the same size",
            );
        }
        index_map.0.is_unique_with(index_map.1, operand_batching.0)?;
        index_map.0.is_below(index_map.2, rank)?;
        let batch = indices.ranked.then(|| indices.dims_except(&[vector]));
        match &batch {
            Some(batch) => window.0.is_below(window.2, batch.len() + window.0.len())?,
            None => window.0.is_at_least(window.2, 0)?,
        }
        Ok(batch)
    }

    /// The dimensions of a box in the operand that a slice keeps.
    fn kept(&self, whole: &Tensor) -> Dims {
        whole.dims_except(&[self.collapsed.0.1, self.operand_batching.0.1].concat())
    }
}

/// `sizes` is absent where a dynamic gather's are unknown.
pub(super) fn gather<'c>(
    operand: &Tensor<'c>,
    indices: &Tensor<'c>,
    given: &GatherDimensionNumbers,
    sizes: Option<&[i64]>,
) -> Result<Tensor<'c>> {
    let numbers = Numbers {
        window: Axes(List("offset_dims", &given.offset_dims), "gather_c4", "gather_c5"),
        collapsed: Axes(List("collapsed_slice_dims", &given.collapsed_slice_dims), "gather_c7", "gather_c8"),
        operand_batching: Axes(List("operand_batching_dims", &given.operand_batching_dims), "gather_c10", "gather_c11"),
        index_batching: Axes(
            List("start_indices_batching_dims", &given.start_indices_batching_dims),
            "gather_c13",
            "gather_c14",
        ),
        index_map: Axes(List("start_index_map", &given.start_index_map), "gather_c18", "gather_c19"),
        index_vector_dim: given.index_vector_dim,
        rank: "gather_c1",
        vector_range: "gather_c2",
        vector_length: "gather_c3",
        vector_not_batch: "gather_c15",
        disjoint: "gather_c6",
        batch_count: "gather_c16",
        batch_sizes: "gather_c17",
    };
    let batch = numbers.check(operand, indices)?;
    let mut slice = operand.unranked().or_rank(numbers.operand_rank());
    if let Some(sizes) = sizes {
        List("slice_sizes", sizes).has_length("gather_c20", slice.rank())?;
        for (dropped, constraint) in [(numbers.collapsed.0, "gather_c9"), (numbers.operand_batching.0, "gather_c12")] {
            let thin = dropped.1.iter().all(|&axis| sizes[axis as usize] <= 1);
            ensure!(thin, constraint, "slice_sizes {sizes:?} must be at most 1 at {dropped}");
        }
        sizes_fit("gather_c21", sizes, operand)?;
        slice = slice.with_sizes(sizes);
    }
    let Some(mut dims) = batch else { return Ok(operand.unranked()) };
    for (&axis, dim) in given.offset_dims.iter().zip(numbers.kept(&slice)) {
        dims.insert(axis as usize, dim);
    }
    Ok(indices.with_dims(dims).with_element(operand.element))
}

pub(super) fn dynamic_gather(op: ops::DynamicGather) -> Result<Tensor> {
    let operand = tensor(op.operand());
    if operand.ranked {
        has_length("gather_c20", op.slice_sizes(), operand.rank())?;
    }
    let sizes = constant_integers(op.slice_sizes());
    gather(&operand, &tensor(op.start_indices()), &op.dimension_numbers(), sizes.as_deref())
}

pub(super) fn scatter(op: ops::Scatter) -> Result<Vec<Tensor>> {
    let (inputs, indices, updates) = (tensors(op.inputs()), tensor(op.scatter_indices()), tensors(op.updates()));
    let input = common_shape("scatter_c5", "scatter_c1", &inputs)?;
    let update = common_shape("scatter_c5", "scatter_c3", &updates)?;
    ensure!(inputs.len() == updates.len(), "scatter_c5", "{} inputs have {} updates", inputs.len(), updates.len());
    let given = op.scatter_dimension_numbers();
    let numbers = Numbers {
        window: Axes(List("update_window_dims", &given.update_window_dims), "scatter_c7", "scatter_c8"),
        collapsed: Axes(List("inserted_window_dims", &given.inserted_window_dims), "scatter_c10", "scatter_c11"),
        operand_batching: Axes(List("input_batching_dims", &given.input_batching_dims), "scatter_c12", "scatter_c13"),
        index_batching: Axes(
            List("scatter_indices_batching_dims", &given.scatter_indices_batching_dims),
            "scatter_c14",
            "scatter_c15",
        ),
        index_map: Axes(
            List("scatter_dims_to_operand_dims", &given.scatter_dims_to_operand_dims),
            "scatter_c20",
            "scatter_c21",
        ),
        index_vector_dim: given.index_vector_dim,
        rank: "scatter_c2",
        vector_range: "scatter_c22",
        vector_length: "scatter_c19",
        vector_not_batch: "scatter_c16",
        disjoint: "scatter_c9",
        batch_count: "scatter_c17",
        batch_sizes: "scatter_c18",
    };
    let window = numbers.window.0;
    if let Some(batch) = numbers.check(&input, &indices)?.filter(|_| update.ranked) {
        ensure!(
            update.with_dims(update.dims_except(window.1)).fits(&update.with_dims(batch.clone()))
                && update.rank() == batch.len() + window.len(),
            "scatter_c4",
            "outside {window}, the updates {update} must have the dimensions {} of the indices",
            listed(batch),
        );
    }
    let room = numbers.kept(&input);
    let fits =
        update.dims_at(window.1).iter().zip(&room).all(|(dim, room)| dim.size().is_none_or(|size| room.holds(size)));
    ensure!(fits, "scatter_c4", "at {window}, the updates {update} must not exceed the sizes {}", listed(room));
    inputs.iter().zip(&updates).try_for_each(|(input, update)| input.same_element("scatter_c6", update))?;
    let elements = scalar_reducer("scatter_c23", op.update_computation(), &inputs)?;
    Ok(elements.into_iter().map(|element| input.with_element(element)).collect())
}

/// The operand's shape, with dimension `dim` replaced by those of the index that are no batch dimensions.
pub(super) fn torch_index_select(op: ops::TorchIndexSelect) -> Result<Tensor> {
    let (operand, index) = (tensor(op.operand()), tensor(op.index()));
    if !(operand.ranked && index.ranked) {
        return Ok(operand.unranked());
    }
    let from_end = |axis: i64, rank: usize| if axis < 0 { axis + rank as i64 } else { axis };
    let (axis, batch) = (from_end(op.dim(), operand.rank()), from_end(op.batch_dims(), index.rank()));
    operand.has_axis("torch_index_select", "dim", axis)?;
    ensure!(
        is_axis(batch, index.rank() + 1) && batch <= axis,
        "torch_index_select",
        "batch_dims {batch} must be at most dim {axis} and the rank of {index}",
    );
    let (before, after) = operand.dims.split_at(axis as usize);
    Ok(operand.with_dims([before, &index.dims[batch as usize..], &after[1..]].concat()))
}
