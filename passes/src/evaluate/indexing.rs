//! Ops that read or write at positions that are computed at run time.

use hlo_dialect::attributes::{GatherDimensionNumbers, ScatterDimensionNumbers};
use hlo_runtime::{Result, Tensor, ensure};
use itertools::Itertools;

use super::Site;
use super::layout::{self, Layout, axes, axis, common_shape, expect_rank, other_axes, read, sizes, write};
use super::scalar::{Reader, Writer, integers, only_integer, zeros};

/// The start nearest to `start` at which `length` elements fit in `size`.
fn clamp(start: i64, length: usize, size: usize) -> usize {
    (start.max(0) as usize).min(size - length)
}

fn expect_fit(lengths: &[usize], operand: &Tensor) -> Result<()> {
    let fits = lengths.len() == operand.rank() && lengths.iter().zip(operand.shape()).all(|(part, all)| part <= all);
    ensure!(fits, "a slice of shape {lengths:?} does not fit in {}", operand.ty());
    Ok(())
}

fn clamped_box(operand: &Tensor, starts: &[Tensor], lengths: &[usize]) -> Result<Layout> {
    expect_rank("start_indices", starts.len(), operand.rank())?;
    expect_fit(lengths, operand)?;
    let mut layout = Layout::of(operand.shape());
    for (axis, (start, &length)) in starts.iter().zip(lengths).enumerate() {
        layout.narrow(axis, clamp(only_integer(start)?, length, operand.shape()[axis]), length, 1);
    }
    Ok(layout)
}

pub fn dynamic_slice(operand: &Tensor, starts: &[Tensor], lengths: &[i64]) -> Result<Tensor> {
    read(operand, &clamped_box(operand, starts, &sizes(lengths)?)?)
}

pub fn dynamic_update_slice(mut operand: Tensor, update: &Tensor, starts: &[Tensor]) -> Result<Tensor> {
    let layout = clamped_box(&operand, starts, update.shape())?;
    write(update, &mut operand, &layout)?;
    Ok(operand)
}

/// The index vectors of a gather or a scatter.
struct Starts {
    values: Vec<i64>,
    /// Where each vector begins among the values, by batch index.
    batch: Layout,
    /// For each component of a vector, its distance from the first and the operand dimension that it indexes.
    components: Vec<(usize, usize)>,
    /// The offset in the operand that the batching dimensions give, by batch index.
    batching: Layout,
}

impl Starts {
    fn new(indices: &Tensor, vector_dim: i64, map: &[i64], operand: &Layout, paired: [&[i64]; 2]) -> Result<Self> {
        let mut all = Layout::of(indices.shape());
        if vector_dim == indices.rank() as i64 {
            all.push(1, 0);
        }
        let (vector_axis, rank) = (axis(vector_dim, all.shape.len())?, operand.shape.len());
        expect_rank("each index vector", all.shape[vector_axis], map.len())?;
        let mut batching = Layout::repeated(&all.shape);
        for (in_operand, in_indices) in axes(paired[0], rank)?.into_iter().zip(axes(paired[1], indices.rank())?) {
            ensure!(
                operand.shape[in_operand] == all.shape[in_indices],
                "the batching dimensions of the shapes {:?} and {:?} differ",
                operand.shape,
                indices.shape()
            );
            batching.strides[in_indices] = operand.strides[in_operand];
        }
        let components = (0..).map(|at| at * all.strides[vector_axis]).zip(axes(map, rank)?).collect();
        let (batch, batching) = (all.without(&[vector_axis]), batching.without(&[vector_axis]));
        Ok(Self { values: integers(indices)?, batch, components, batching })
    }

    /// For each batch index, the offset due to batching, and the start in each indexed dimension of the operand.
    fn iter(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = (usize, i64)>)> {
        let vector =
            move |at: usize| self.components.iter().map(move |&(distance, axis)| (axis, self.values[at + distance]));
        self.batching.positions().zip(self.batch.positions().map(vector))
    }
}

pub fn gather(operand: &Tensor, indices: &Tensor, numbers: &GatherDimensionNumbers, lengths: &[i64]) -> Result<Tensor> {
    let (source, mut lengths) = (Layout::of(operand.shape()), sizes(lengths)?);
    let paired = [&numbers.operand_batching_dims[..], &numbers.start_indices_batching_dims];
    let starts = Starts::new(indices, numbers.index_vector_dim, &numbers.start_index_map, &source, paired)?;
    let dropped = axes(&[&numbers.collapsed_slice_dims, paired[0]].concat(), operand.rank())?;
    expect_rank("slice_sizes", lengths.len(), operand.rank())?;
    ensure!(dropped.iter().all(|&axis| lengths[axis] <= 1), "the sizes {lengths:?} must be 0 or 1 at {dropped:?}");
    dropped.iter().for_each(|&axis| lengths[axis] = operand.shape()[axis].min(1));
    expect_fit(&lengths, operand)?;
    let mut window = Layout { shape: lengths[..].into(), ..source.clone() }.without(&dropped);
    expect_rank("offset_dims", numbers.offset_dims.len(), window.shape.len())?;

    let mut shape = vec![0; window.shape.len() + starts.batch.shape.len()];
    let offset_axes = axes(&numbers.offset_dims, shape.len())?;
    let placed = [offset_axes.clone(), other_axes(shape.len(), &offset_axes)].concat();
    placed.into_iter().zip(window.shape.iter().chain(&starts.batch.shape)).for_each(|(axis, &size)| shape[axis] = size);
    let mut result = zeros(operand.element(), &shape)?;
    if result.element_count() == 0 || operand.element_count() == 0 {
        return Ok(result);
    }

    let (mut target, batch) = (Layout::of(&shape).select(&offset_axes), Layout::of(&shape).without(&offset_axes));
    let (reader, mut writer) = (Reader::new(operand), Writer::new(&mut result)?);
    for ((batching, start), position) in starts.iter().zip(batch.positions()) {
        let offsets = start.map(|(axis, start)| clamp(start, lengths[axis], source.shape[axis]) * source.strides[axis]);
        (window.offset, target.offset) = (batching + offsets.sum::<usize>(), position);
        layout::copy(reader, &window, &mut writer, &target);
    }
    Ok(result)
}

/// `result[b…, o…, i…, r…] = operand[b…, o…, index[b…, i…], r…]`
pub fn index_select(operand: &Tensor, index: &Tensor, dim: i64, batch_dims: i64) -> Result<Tensor> {
    let (rank, index_rank, dim) = (operand.rank() as i64, index.rank() as i64, axis(dim, operand.rank())? as i64);
    let batch = if batch_dims < 0 { batch_dims + index_rank } else { batch_dims };
    ensure!((0..=dim.min(index_rank)).contains(&batch), "batch_dims {batch_dims} must not reach beyond dim {dim}");
    let numbers = GatherDimensionNumbers {
        offset_dims: (batch..dim).chain((dim..rank - 1).map(|axis| axis + index_rank - batch)).collect(),
        collapsed_slice_dims: vec![dim],
        operand_batching_dims: (0..batch).collect(),
        start_indices_batching_dims: (0..batch).collect(),
        start_index_map: vec![dim],
        index_vector_dim: index_rank,
    };
    let length = |(axis, &size): (i64, &usize)| if axis < batch || axis == dim { 1 } else { size as i64 };
    gather(operand, index, &numbers, &(0..).zip(operand.shape()).map(length).collect_vec())
}

/// Applies the updates index vector by index vector, and leaves out the elements that fall outside the inputs.
pub fn scatter(site: &mut Site, mut operands: Vec<Tensor>, numbers: &ScatterDimensionNumbers) -> Result<Vec<Tensor>> {
    let (count, types) = (operands.len() / 2, &site.step.operands);
    let mut combine = site.scalar_function(0, [2 * count, count])?;
    let (updates, indices) =
        (combine.promote(operands.split_off(count + 1), &types[count + 1..])?, operands.remove(count));
    let mut results = combine.promote(operands, types)?;
    let (whole, source) = (Layout::of(common_shape(&results)?), Layout::of(common_shape(&updates)?));
    combine.charge(source.count())?;

    let paired = [&numbers.input_batching_dims[..], &numbers.scatter_indices_batching_dims];
    let starts =
        Starts::new(&indices, numbers.index_vector_dim, &numbers.scatter_dims_to_operand_dims, &whole, paired)?;
    let rank = whole.shape.len();
    let kept = other_axes(rank, &axes(&[&numbers.inserted_window_dims, paired[0]].concat(), rank)?);
    let window_axes = axes(&numbers.update_window_dims, source.shape.len())?;
    expect_rank("update_window_dims", window_axes.len(), kept.len())?;
    let mut lengths = vec![1; rank];
    kept.iter().zip(&window_axes).for_each(|(&axis, &from)| lengths[axis] = source.shape[from]);
    let (window, batch) = (source.select(&window_axes).broadcast(&lengths, &kept), source.without(&window_axes));
    ensure!(
        batch.shape == starts.batch.shape && kept.iter().all(|&axis| lengths[axis] <= whole.shape[axis]),
        "the updates {} do not match the indices {} and the inputs {}",
        updates[0].ty(),
        indices.ty(),
        results[0].ty()
    );
    if source.count() == 0 || whole.count() == 0 {
        return Ok(results);
    }

    let (readers, mut writers) = (updates.iter().map(Reader::new).collect_vec(), Writer::all(&mut results)?);
    for ((batching, start), position) in starts.iter().zip(batch.positions()) {
        let mut from = Layout { offset: position, ..window.clone() };
        let mut to = Layout { offset: batching, shape: window.shape.clone(), strides: whole.strides.clone() };
        for (axis, start) in start {
            let first_at = |at: usize| (at as i64).saturating_sub(start).clamp(0, lengths[axis] as i64) as usize;
            let (first, end) = (first_at(0), first_at(whole.shape[axis]));
            from.narrow(axis, first, end - first, 1);
            to.narrow(axis, first.wrapping_add(start as usize), end - first, 1);
        }
        for (from, to) in from.positions().zip(to.positions()) {
            for (at, (result, update)) in writers.iter().zip(&readers).enumerate() {
                (combine.registers[at], combine.registers[count + at]) = (result.get(to), update.get(from));
            }
            combine.apply(site.frame)?;
            writers.iter_mut().zip(&combine.results).for_each(|(result, &bits)| result.set(to, bits));
        }
    }
    Ok(results)
}
