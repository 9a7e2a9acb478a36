//! The checks on lists of dimensions that many ops share.

use std::fmt;

use itertools::Itertools;

use crate::ensure;

pub(super) type Result<T = ()> = crate::Result<T>;

macro_rules! violation {
    ($constraint:expr, $($message:tt)+) => {
        $crate::Error::new($constraint, format!($($message)+))
    };
}

/// A list of integers under the name by which messages know it.
#[derive(Clone, Copy)]
pub(super) struct List<'a>(pub &'a str, pub &'a [i64]);

impl fmt::Display for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:?}", self.0, self.1)
    }
}

impl List<'_> {
    pub fn len(self) -> usize {
        self.1.len()
    }

    pub fn has_length(self, constraint: &str, length: usize) -> Result {
        ensure!(self.len() == length, constraint, "{self} must have length {length}");
        Ok(())
    }

    pub fn is_as_long_as(self, constraint: &str, other: List) -> Result {
        ensure!(self.len() == other.len(), constraint, "{self} and {other} must have the same length");
        Ok(())
    }

    pub fn is_below(self, constraint: &str, rank: usize) -> Result {
        ensure!(self.1.iter().all(|&axis| is_axis(axis, rank)), constraint, "{self} must lie in [0, {rank})");
        Ok(())
    }

    pub fn is_at_least(self, constraint: &str, least: i64) -> Result {
        ensure!(self.1.iter().all(|&each| each >= least), constraint, "every entry of {self} must be at least {least}");
        Ok(())
    }

    pub fn is_sorted(self, constraint: &str) -> Result {
        ensure!(self.1.is_sorted(), constraint, "{self} must be in ascending order");
        Ok(())
    }

    pub fn is_unique(self, constraint: &str) -> Result {
        ensure!(self.len() < 2 || self.1.iter().all_unique(), constraint, "{self} must not repeat an entry");
        Ok(())
    }

    pub fn is_unique_with(self, constraint: &str, other: List) -> Result {
        let count = self.len() + other.len();
        let unique = count < 2 || self.1.iter().chain(other.1).all_unique();
        ensure!(unique, constraint, "{self} and {other} must not repeat an entry between them");
        Ok(())
    }

    pub fn is_permutation(self, constraint: &str, rank: usize) -> Result {
        let complete = self.1.iter().copied().sorted_unstable().eq(0..rank as i64);
        ensure!(complete, constraint, "{self} must name each of {rank} dimensions once");
        Ok(())
    }
}

pub(super) fn is_axis(axis: i64, rank: usize) -> bool {
    usize::try_from(axis).is_ok_and(|axis| axis < rank)
}

/// Types or dimensions as a parenthesised list.
pub(super) fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("({})", items.into_iter().format(", "))
}
