//! Strided views of row-major tensors. Most ops that move data are one copy between two views.

use hlo_runtime::{Result, Tensor, bail, ensure};
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::scalar::{Reader, Writer, zeros};

type PerAxis<T> = SmallVec<[T; 6]>;

/// Maps an index within `shape` to the position `offset + Σ index[d] × strides[d]`.
///
/// The arithmetic wraps: a negative stride is its two's complement, and a stride that is never taken may overflow.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub shape: PerAxis<usize>,
    pub strides: PerAxis<usize>,
    pub offset: usize,
}

impl Layout {
    /// Row-major order.
    pub fn of(shape: &[usize]) -> Self {
        let mut strides: PerAxis<usize> = smallvec![1; shape.len()];
        (1..shape.len()).rev().for_each(|axis| strides[axis - 1] = strides[axis].wrapping_mul(shape[axis]));
        Self { shape: shape.into(), strides, offset: 0 }
    }

    /// Every index of `shape` at position 0.
    pub fn repeated(shape: &[usize]) -> Self {
        Self { shape: shape.into(), strides: smallvec![0; shape.len()], offset: 0 }
    }

    /// Only these dimensions, in this order, with the others at index 0.
    pub fn select(&self, axes: &[usize]) -> Self {
        let pick = |values: &[usize]| axes.iter().map(|&axis| values[axis]).collect();
        Self { shape: pick(&self.shape), strides: pick(&self.strides), offset: self.offset }
    }

    /// All dimensions but these.
    pub fn without(&self, axes: &[usize]) -> Self {
        self.select(&other_axes(self.shape.len(), axes))
    }

    /// Appends a dimension.
    pub fn push(&mut self, size: usize, stride: usize) {
        self.shape.push(size);
        self.strides.push(stride);
    }

    /// The dimensions of this layout, then those of another.
    pub fn then(mut self, other: &Self) -> Self {
        other.shape.iter().zip(&other.strides).for_each(|(&size, &stride)| self.push(size, stride));
        self
    }

    /// Keeps the `count` indices `start, start + step, …` of one dimension.
    pub fn narrow(&mut self, axis: usize, start: usize, count: usize, step: i64) {
        self.offset = self.offset.wrapping_add(start.wrapping_mul(self.strides[axis]));
        self.strides[axis] = self.strides[axis].wrapping_mul(step as usize);
        self.shape[axis] = count;
    }

    /// Reverses the order of one dimension.
    pub fn mirror(&mut self, axis: usize) {
        self.narrow(axis, self.shape[axis].saturating_sub(1), self.shape[axis], -1);
    }

    /// Dimension `d` becomes dimension `axes[d]` of `shape`, and is repeated if it has size 1, as are all new ones.
    pub fn broadcast(&self, shape: &[usize], axes: &[usize]) -> Self {
        let mut result = Self { offset: self.offset, ..Self::repeated(shape) };
        for (from, &to) in axes.iter().enumerate().filter(|&(from, _)| self.shape[from] != 1) {
            result.strides[to] = self.strides[from];
        }
        result
    }

    /// The number of indices, saturating.
    pub fn count(&self) -> usize {
        element_count(&self.shape)
    }

    /// The position of each index, in row-major order of the indices.
    pub fn positions(&self) -> Positions<'_> {
        self.positions_from(self.offset)
    }

    /// As [`Self::positions`], with another offset.
    pub fn positions_from(&self, offset: usize) -> Positions<'_> {
        Positions::new(&self.shape, &self.strides, offset)
    }
}

/// An odometer over a shape.
pub struct Positions<'a> {
    shape: &'a [usize],
    strides: &'a [usize],
    index: PerAxis<usize>,
    next: usize,
    remaining: usize,
}

impl<'a> Positions<'a> {
    fn new(shape: &'a [usize], strides: &'a [usize], next: usize) -> Self {
        Self { shape, strides, index: smallvec![0; shape.len()], next, remaining: element_count(shape) }
    }
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.remaining = self.remaining.checked_sub(1)?;
        let position = self.next;
        for (axis, index) in self.index.iter_mut().enumerate().rev() {
            *index += 1;
            self.next = self.next.wrapping_add(self.strides[axis]);
            if *index < self.shape[axis] {
                break;
            }
            self.next = self.next.wrapping_sub(self.strides[axis].wrapping_mul(*index));
            *index = 0;
        }
        Some(position)
    }
}

/// The product of the sizes, saturating.
pub fn element_count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// `target[to(index)] = source[from(index)]` for every index of the two layouts' common shape.
pub fn copy(source: Reader, from: &Layout, target: &mut Writer, to: &Layout) {
    let Some((&length, rows)) = from.shape.split_last() else { return target.set(to.offset, source.get(from.offset)) };
    if length == 0 {
        return;
    }
    let (last, size) = (rows.len(), source.size);
    let (from_step, to_step) = (from.strides[last], to.strides[last]);
    let starts = Positions::new(rows, &from.strides, from.offset).zip(Positions::new(rows, &to.strides, to.offset));
    for (mut from, mut to) in starts {
        if (from_step, to_step) == (1, 1) {
            target.bytes[to * size..][..length * size].copy_from_slice(&source.bytes[from * size..][..length * size]);
            continue;
        }
        for _ in 0..length {
            target.set(to, source.get(from));
            (from, to) = (from.wrapping_add(from_step), to.wrapping_add(to_step));
        }
    }
}

/// The elements that a layout picks from `source`, as a tensor of the layout's shape.
pub fn read(source: &Tensor, layout: &Layout) -> Result<Tensor> {
    let mut result = zeros(source.element(), &layout.shape)?;
    write_from(source, layout, &mut result, &Layout::of(&layout.shape))?;
    Ok(result)
}

/// Stores all of `source` at the places of `target` that a layout of its shape picks.
pub fn write(source: &Tensor, target: &mut Tensor, layout: &Layout) -> Result<()> {
    write_from(source, &Layout::of(source.shape()), target, layout)
}

/// [`copy`] between tensors.
pub fn write_from(source: &Tensor, from: &Layout, target: &mut Tensor, to: &Layout) -> Result<()> {
    ensure!(
        source.element() == target.element() && from.shape == to.shape,
        "cannot store {:?} elements of {} as {:?} elements of {}",
        from.shape,
        source.ty(),
        to.shape,
        target.ty()
    );
    copy(Reader::new(source), from, &mut Writer::new(target)?, to);
    Ok(())
}

/// The dimensions below `rank` that are not among `axes`.
pub fn other_axes(rank: usize, axes: &[usize]) -> Vec<usize> {
    (0..rank).filter(|axis| !axes.contains(axis)).collect()
}

// The verifier cannot see through `?` and `*`, so attributes are checked again against the shapes that arrive.

/// Distinct dimensions of a tensor of this rank.
pub fn axes(list: &[i64], rank: usize) -> Result<Vec<usize>> {
    let valid = list.iter().enumerate().all(|(at, axis)| (0..rank as i64).contains(axis) && !list[..at].contains(axis));
    ensure!(valid, "{list:?} must be distinct dimensions of a tensor of rank {rank}");
    Ok(list.iter().map(|&axis| axis as usize).collect())
}

/// A dimension of a tensor of this rank. Negative ones count from the end.
pub fn axis(axis: i64, rank: usize) -> Result<usize> {
    Ok(axes(&[if axis < 0 { axis + rank as i64 } else { axis }], rank)?[0])
}

/// A list of sizes, none of them negative.
pub fn sizes(list: &[i64]) -> Result<Vec<usize>> {
    ensure!(list.iter().all(|&size| size >= 0), "the sizes {list:?} must not be negative");
    Ok(list.iter().map(|&size| size as usize).collect())
}

/// Checks that `what` has one entry for each of `rank` dimensions.
pub fn expect_rank(what: &str, entries: usize, rank: usize) -> Result<()> {
    ensure!(entries == rank, "{what} must have {rank} entries, one for each dimension, but has {entries}");
    Ok(())
}

/// The one shape that all the tensors have.
pub fn common_shape(tensors: &[Tensor]) -> Result<&[usize]> {
    let Some(first) = tensors.first() else { bail!("expected at least one operand") };
    ensure!(
        tensors.iter().all(|tensor| tensor.shape() == first.shape()),
        "the operands must have one shape, but are {}",
        tensors.iter().map(Tensor::ty).format(", ")
    );
    Ok(first.shape())
}
