//! The sliding window of convolutions, `reduce_window` and `select_and_scatter`.

use super::list::{List, Result};
use super::tensor::{Dim, Dims};
use crate::ensure;

pub(super) struct Window {
    sizes: Dims,
    strides: Vec<i64>,
    base_dilations: Vec<i64>,
    dilations: Vec<i64>,
    padding: Vec<[i64; 2]>,
}

/// The constraints on a list's length, and on its entries.
type Constraints = [&'static str; 2];

impl Window {
    pub fn new(constraint: &str, sizes: Dims) -> Result<Self> {
        if let Some(size) = sizes.iter().find(|dim| dim.size().is_some_and(|size| size <= 0)) {
            return Err(violation!(constraint, "a window's sizes must be positive, but one is {size}"));
        }
        let ones = vec![1; sizes.len()];
        let padding = vec![[0, 0]; sizes.len()];
        Ok(Self { sizes, strides: ones.clone(), base_dilations: ones.clone(), dilations: ones, padding })
    }

    pub fn strides(mut self, constraints: Constraints, given: Option<Vec<i64>>) -> Result<Self> {
        set_factors(&mut self.strides, constraints, "window_strides", given).map(|()| self)
    }

    pub fn base_dilations(mut self, constraints: Constraints, name: &str, given: Option<Vec<i64>>) -> Result<Self> {
        set_factors(&mut self.base_dilations, constraints, name, given).map(|()| self)
    }

    pub fn dilations(mut self, constraints: Constraints, name: &str, given: Option<Vec<i64>>) -> Result<Self> {
        set_factors(&mut self.dilations, constraints, name, given).map(|()| self)
    }

    pub fn padding(mut self, constraint: &str, given: Option<Vec<[i64; 2]>>) -> Result<Self> {
        if let Some(given) = given.filter(|given| !given.is_empty()) {
            let rank = self.sizes.len();
            ensure!(given.len() == rank, constraint, "padding {given:?} must have {rank} pairs");
            self.padding = given;
        }
        Ok(self)
    }

    /// The number of positions that the window takes along each dimension of `base`.
    pub fn positions(&self, constraint: &str, base: &[Dim]) -> Result<Dims> {
        let along = |(axis, (base, window)): (usize, (&Dim, &Dim))| {
            let Some(window) = window.size() else { return Ok(Dim::Unknown) };
            let span = dilated(window.into(), self.dilations[axis]);
            let [low, high] = self.padding[axis].map(i128::from);
            base.map(constraint, |size| match dilated(size, self.base_dilations[axis]) + low + high - span {
                ..0 => 0,
                slack => slack / i128::from(self.strides[axis]) + 1,
            })
        };
        base.iter().zip(&self.sizes).enumerate().map(along).collect()
    }
}

fn dilated(size: i128, dilation: i64) -> i128 {
    if size == 0 { 0 } else { (size - 1) * i128::from(dilation) + 1 }
}

/// An empty list stands for the default, as an absent one does.
fn set_factors(factors: &mut Vec<i64>, [length, positive]: Constraints, name: &str, given: Option<Vec<i64>>) -> Result {
    if let Some(given) = given.filter(|given| !given.is_empty()) {
        List(name, &given).has_length(length, factors.len())?;
        List(name, &given).is_at_least(positive, 1)?;
        *factors = given;
    }
    Ok(())
}
