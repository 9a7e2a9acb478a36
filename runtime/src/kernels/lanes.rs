//! A tensor seen as independent one-dimensional lanes along an axis.

use std::marker::PhantomData;
use std::ops::Range;

use crate::{Error, Result, Threads};

/// A row-major shape folded to `[outer, len, inner]`, so that a lane has `len` elements, `inner` apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes {
    pub outer: usize,
    pub len: usize,
    pub inner: usize,
}

impl Lanes {
    /// A negative `axis` counts from the end.
    pub fn along(shape: &[usize], axis: i64) -> Result<Self> {
        let position = usize::try_from(if axis < 0 { axis + shape.len() as i64 } else { axis }).ok();
        let Some(axis) = position.filter(|&position| position < shape.len()) else {
            return Err(Error::invalid(format!("the shape {shape:?} has no axis {axis}")));
        };
        Ok(Self { outer: shape[..axis].iter().product(), len: shape[axis], inner: shape[axis + 1..].iter().product() })
    }

    pub fn count(self) -> usize {
        self.outer * self.inner
    }

    pub fn is_empty(self) -> bool {
        self.count() == 0 || self.len == 0
    }

    /// The position of a lane's first element.
    pub fn start(self, lane: usize) -> usize {
        if self.inner == 1 { lane * self.len } else { lane / self.inner * self.len * self.inner + lane % self.inner }
    }

    /// Splits the lanes into tasks, given the cycles that an element costs.
    pub fn distribute(self, threads: &Threads, cost: usize, body: &(dyn Fn(Range<usize>) + Sync)) {
        // Neighbouring strided lanes share cache lines, which two threads should not both write.
        let granule = if self.inner == 1 { 1 } else { self.inner.min(16) };
        let share = threads.share(self.count(), self.len * cost).next_multiple_of(granule);
        threads.run(self.count().div_ceil(share), &|task, _| body(task * share..self.count().min((task + 1) * share)));
    }

    /// Cuts `lanes` into runs of at most `most` neighbours in memory, as (first position, number of lanes).
    pub fn runs(self, mut lanes: Range<usize>, most: usize) -> impl Iterator<Item = (usize, usize)> {
        std::iter::from_fn(move || {
            let (first, width) = (lanes.start, lanes.len().min(most).min(self.inner - lanes.start % self.inner));
            lanes.start += width;
            (width > 0).then(|| (self.start(first), width))
        })
    }
}

/// A slice that several tasks write, in parts that interleave but do not overlap.
pub(super) struct Interleaved<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: the only access is `part`, whose callers keep to disjoint elements.
unsafe impl<T: Send> Sync for Interleaved<'_, T> {}

impl<'a, T> Interleaved<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        Self { start: slice.as_mut_ptr(), len: slice.len(), borrow: PhantomData }
    }

    /// # Safety
    /// No other part that overlaps this one may be in use while it is.
    #[inline(always)]
    #[allow(clippy::mut_from_ref)]
    pub unsafe fn part(&self, start: usize, len: usize) -> &mut [T] {
        assert!(len <= self.len && start <= self.len - len);
        // SAFETY: the range is in bounds, and the caller has it alone.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(start), len) }
    }
}
