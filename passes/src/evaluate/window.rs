//! Sliding windows, which `reduce_window`, `select_and_scatter` and `convolution` share.

use hlo_runtime::{Result, Tensor, ensure};
use itertools::Itertools;

use super::layout::{Layout, element_count, expect_rank};
use super::shape::{Padding, pad, padded_shape};

/// A window's attributes, with an entry for each dimension that it slides along.
#[derive(Clone, Default)]
pub struct Window {
    pub sizes: Vec<i64>,
    pub strides: Option<Vec<i64>>,
    pub base_dilations: Option<Vec<i64>>,
    pub dilations: Option<Vec<i64>>,
    pub padding: Option<Vec<[i64; 2]>>,
}

/// A window laid over the padded form of an operand.
pub struct Windows {
    padding: Vec<Padding>,
    /// The padded operand.
    pub padded: Layout,
    /// Where each window begins, by its index along the window's dimensions.
    pub origins: Layout,
    /// The elements of the first window.
    pub taps: Layout,
}

/// An entry of a list that may be absent or empty.
fn entry<T: Copy>(what: &str, list: &Option<Vec<T>>, at: usize, rank: usize) -> Result<Option<T>> {
    let Some(list) = list.as_ref().filter(|list| !list.is_empty()) else { return Ok(None) };
    expect_rank(what, list.len(), rank)?;
    Ok(Some(list[at]))
}

impl Window {
    /// Slides along these dimensions of an operand of this shape.
    pub fn over(&self, shape: &[usize], axes: &[usize]) -> Result<Windows> {
        expect_rank("the window", self.sizes.len(), axes.len())?;
        let positive = |what, list, at| {
            let value = entry(what, list, at, axes.len())?.unwrap_or(1);
            ensure!(value > 0, "{what} must be positive, but one is {value}");
            Ok::<i64, hlo_runtime::Error>(value)
        };
        let mut padding = vec![Padding::default(); shape.len()];
        for (at, &axis) in axes.iter().enumerate() {
            let [low, high] = entry("the padding", &self.padding, at, axes.len())?.unwrap_or_default();
            padding[axis] =
                Padding { low, high, interior: positive("the base dilations", &self.base_dilations, at)? - 1 };
            // Cropping more than everything leaves no window.
            padding[axis].high = high.saturating_sub(padding[axis].size(shape[axis]).clamp(i64::MIN.into(), 0) as i64);
        }
        let padded = Layout::of(&padded_shape(shape, &padding)?);
        let (mut origins, mut taps) = (padded.select(axes), padded.select(axes));
        for (at, &size) in self.sizes.iter().enumerate() {
            ensure!(size >= 0, "the window's sizes {:?} must not be negative", self.sizes);
            let (stride, dilation) =
                (positive("the strides", &self.strides, at)?, positive("the dilations", &self.dilations, at)?);
            let (length, span) = (origins.shape[at] as i128, (i128::from(size - 1) * i128::from(dilation) + 1).max(0));
            let count = if length == 0 || span > length { 0 } else { (length - span) / i128::from(stride) + 1 };
            origins.narrow(at, 0, count as usize, stride);
            taps.narrow(at, 0, size as usize, dilation);
        }
        Ok(Windows { padding, padded, origins, taps })
    }

    /// Slides along every dimension.
    pub fn over_all(&self, shape: &[usize]) -> Result<Windows> {
        self.over(shape, &(0..shape.len()).collect::<Vec<_>>())
    }

    /// The dimension of which each window holds a prefix, or with `true` a suffix. That is how exporters spell a scan.
    pub fn cumulative(&self, shape: &[usize]) -> Option<(usize, bool)> {
        let steps = [&self.strides, &self.base_dilations, &self.dilations];
        steps.into_iter().flatten().flatten().all(|&step| step == 1).then_some(())?;
        let moving = self.sizes.iter().zip(self.padding.as_ref()?).enumerate();
        let (axis, (&size, &padding)) = moving.filter(|&(_, it)| it != (&1, &[0, 0])).exactly_one().ok()?;
        let is_suffix = padding == [0, size - 1];
        (size == shape[axis] as i64 && (is_suffix || padding == [size - 1, 0])).then_some((axis, is_suffix))
    }
}

impl Windows {
    /// The operand with `value` in its padding and between its dilated elements.
    pub fn pad(&self, operand: &Tensor, value: &Tensor) -> Result<Tensor> {
        pad(operand, value, &self.padding)
    }

    /// The elements that padding makes, and that all the windows then read.
    pub fn work(&self) -> usize {
        element_count(&[self.origins.count(), self.taps.count()]).saturating_add(self.padded.count())
    }
}
