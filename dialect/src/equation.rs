//! The equations of `einsum` and `unary_einsum`.

use itertools::Itertools;

use crate::{Error, Result, ensure};

/// An equation such as `...ab,bc->...ac`, as a label for each dimension. A letter is its code point. The dimensions
/// that `...` stands for are negative, and counted from its right end.
#[derive(Clone, Debug)]
pub struct Equation {
    /// The labels of each operand.
    pub inputs: Vec<Vec<i64>>,
    /// The labels of the result. Without `->`, those of `...` and then the letters that appear once, in order.
    pub output: Vec<i64>,
}

impl Equation {
    /// Reads an equation for operands of these ranks.
    pub fn parse(text: &str, ranks: &[usize]) -> Result<Self> {
        let compact: String = text.split_whitespace().collect();
        let (terms, result) =
            compact.split_once("->").map_or((&*compact, None), |(terms, result)| (terms, Some(result)));
        let count = ranks.len();
        ensure!(terms.split(',').count() == count, "einsum", "{text:?} must have a term for each of {count} operands");
        let inputs: Vec<_> = terms.split(',').zip(ranks).map(|(term, &rank)| labels(term, rank)).try_collect()?;
        let all = inputs.concat();
        let output = match result {
            Some(term) => {
                let elided = all.iter().filter(|&&label| label < 0 && term.contains("...")).unique().count();
                labels(term, term.replacen("...", "", 1).chars().count() + elided)?
            }
            None => {
                let counted = all.iter().copied().sorted().dedup_with_count();
                counted.filter(|&(count, label)| count == 1 || label < 0).map(|(_, label)| label).collect()
            }
        };
        let is_valid = output.iter().all_unique() && output.iter().all(|label| all.contains(label));
        ensure!(is_valid, "einsum", "each letter in the result of {text:?} must appear there once, and in an operand");
        Ok(Self { inputs, output })
    }
}

fn labels(term: &str, rank: usize) -> Result<Vec<i64>> {
    let (before, after) = term.split_once("...").unwrap_or((term, ""));
    let letters = || before.chars().chain(after.chars());
    ensure!(letters().all(char::is_alphabetic), "einsum", "{term:?} must consist of letters and at most one \"...\"");
    let elided = rank.checked_sub(letters().count()).filter(|&rest| rest == 0 || term.contains("..."));
    let elided = elided.ok_or_else(|| Error::new("einsum", format_args!("{term:?} must name {rank} dimensions")))?;
    let code = |letter| i64::from(u32::from(letter));
    Ok(before.chars().map(code).chain(-(elided as i64)..0).chain(after.chars().map(code)).collect())
}
