//! The steps that a generated program is made of, by family.

mod broadcasting;
mod contraction;
mod control_flow;
mod elementwise;
mod indexing;
mod inexact;
mod large;
mod linear_algebra;
mod patterns;
mod quantized;
mod reduction;
mod shape;
mod special;

use hlo::ir::Result;

use super::generator::Generator;

/// Adds ops, and keeps some of their results.
type Step = for<'c> fn(&mut Generator<'c>) -> Result<()>;

/// Each family, and how often it is chosen. The first is not portable, and the last nests.
const FAMILIES: [(&[Step], usize); 12] = [
    (quantized::STEPS, 1),
    (elementwise::STEPS, 8),
    (shape::STEPS, 6),
    (indexing::STEPS, 3),
    (reduction::STEPS, 4),
    (contraction::STEPS, 2),
    (patterns::STEPS, 6),
    (linear_algebra::STEPS, 1),
    (special::STEPS, 1),
    (broadcasting::STEPS, 1),
    (inexact::STEPS, 1),
    (control_flow::STEPS, 2),
];

impl Generator<'_> {
    /// A step often follows one of its own family, which is what most rules match.
    pub fn steps(&mut self, count: i64) -> Result<()> {
        let allowed = &FAMILIES[usize::from(self.portable)..FAMILIES.len() - usize::from(self.depth >= 2)];
        let families: Vec<_> = allowed.iter().flat_map(|&(steps, weight)| vec![steps; weight]).collect();
        if self.depth == 0 && self.one_in(50) {
            self.among(large::STEPS)(self)?;
        }
        let mut family = self.among(&families);
        let mut step = self.among(family);
        for _ in 0..count {
            step(self).or_else(|error| if self.has_empties { Ok(()) } else { Err(error) })?;
            match self.below(6) {
                0 => continue,
                1 => {}
                _ => family = self.among(&families),
            }
            step = self.among(family);
        }
        if self.depth == 0 && self.one_in(8) {
            reduction::clustered_extreme(self)?;
        }
        Ok(())
    }
}

fn with(shape: &[i64], axis: usize, size: i64) -> Vec<i64> {
    let mut shape = shape.to_vec();
    shape[axis] = size;
    shape
}

fn sizes_at(shape: &[i64], axes: &[i64]) -> Vec<i64> {
    axes.iter().map(|&axis| shape[axis as usize]).collect()
}

/// The numbers in `0..end` that are not `taken`.
fn others(end: usize, taken: &[i64]) -> Vec<i64> {
    (0..end as i64).filter(|axis| !taken.contains(axis)).collect()
}
