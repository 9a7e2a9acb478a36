//! Removes the lanes of an op that nothing depends on. A lane is one result, with the operands, block arguments and
//! yielded values that belong to it.

use hlo_bridge::{Block, Op, Value};
use itertools::Itertools;

use super::site::{Changed, Site, require};

/// The driver revisits an op after each change inside it, so a search of the whole body would be quadratic.
const MOST_VISITED: usize = 128;
/// After so many searches have gone that far, the others look only this far.
const LONG_SEARCHES: usize = 3;
const FEW_VISITED: usize = 6;

/// Attributes that have an entry for each result.
const PER_RESULT: [&str; 2] = ["mhlo.sharding", "sdy.sharding"];

/// How an op's operands and regions divide into lanes.
#[derive(Clone, Copy)]
pub enum Lanes {
    /// Operand `i` and argument `i`. The last region yields each lane, and the first a condition.
    Loop,
    /// Operands and arguments `i` and `n + i`.
    Reducer,
    /// Operand `i`, and arguments `2i` and `2i + 1`. The region yields no lane.
    Comparator,
    /// No operands or arguments.
    Branches,
}

impl Lanes {
    fn of_argument(self, at: usize, count: usize) -> Option<usize> {
        match self {
            Self::Loop | Self::Reducer => Some(at % count),
            Self::Comparator => Some(at / 2),
            Self::Branches => None,
        }
    }

    fn arguments(self, block: Block<'_>, lane: usize, count: usize) -> Vec<Value<'_>> {
        match self {
            Self::Loop => vec![block.argument(lane)],
            Self::Reducer => vec![block.argument(lane), block.argument(count + lane)],
            Self::Comparator => vec![block.argument(2 * lane), block.argument(2 * lane + 1)],
            Self::Branches => vec![],
        }
    }

    fn are_yielded(self, region: usize) -> bool {
        match self {
            Self::Loop => region == 1,
            Self::Reducer | Self::Branches => true,
            Self::Comparator => false,
        }
    }

    /// Removes the lanes whose results are unused and that feed only such lanes.
    pub fn remove_unused<'c>(self, site: &Site<'c>) -> Option<Changed> {
        let op = site.op;
        require(op.results().any(|result| !result.is_used()))?;
        let blocks = single_blocks(op)?;
        let (mut removed, mut exhausted) = (vec![false; op.result_count()], 0);
        for lane in op.results().positions(|result| !result.is_used()) {
            let mut budget = if exhausted < LONG_SEARCHES { MOST_VISITED } else { FEW_VISITED };
            self.influence(op, &blocks, lane, &mut budget).into_iter().flatten().for_each(|lane| removed[lane] = true);
            exhausted += usize::from(budget == 0);
        }
        // A reduction or a sort needs an input.
        require(removed.contains(&true) && (matches!(self, Self::Loop | Self::Branches) || removed.contains(&false)))?;
        self.remove(&removed, site)
    }

    /// `lane` and the lanes that depend on it, unless a used result, a condition or an effect does too.
    fn influence<'c>(self, op: Op<'c>, blocks: &[Block<'c>], lane: usize, budget: &mut usize) -> Option<Vec<usize>> {
        let arguments = |lane| blocks.iter().flat_map(move |&block| self.arguments(block, lane, op.result_count()));
        let (mut lanes, mut visited) = (vec![lane], vec![]);
        let mut pending: Vec<_> = arguments(lane).collect();
        while let Some(value) = pending.pop() {
            let block = value.block()?;
            for (user, at) in value.uses() {
                let user = std::iter::successors(Some(user), |op| op.parent()).find(|op| op.block() == Some(block))?;
                if block.last_op() == Some(user) {
                    let region = blocks.iter().position(|&each| each == block)?;
                    require(self.are_yielded(region) && !op.result(at).is_used())?;
                    if !lanes.contains(&at) {
                        lanes.push(at);
                        pending.extend(arguments(at));
                    }
                } else if !visited.contains(&user) {
                    *budget = budget.checked_sub(1).filter(|_| user.is_pure())?;
                    visited.push(user);
                    pending.extend(user.results());
                }
            }
        }
        Some(lanes)
    }

    /// Removes lanes whose results are unused, and whose arguments feed only those lanes.
    pub fn remove<'c>(self, removed: &[bool], site: &Site<'c>) -> Option<Changed> {
        let (op, count) = (site.op, removed.len());
        let kept = |values: Vec<Value<'c>>| -> Vec<_> {
            values.into_iter().enumerate().filter(|(at, _)| !removed[at % count]).map(|(_, value)| value).collect()
        };
        for (region, block) in single_blocks(op)?.into_iter().enumerate() {
            if self.are_yielded(region) {
                site.set_operands(block.last_op()?, &kept(block.yielded()));
            }
            for inner in block.ops().collect_vec().into_iter().rev().filter(|inner| inner.is_dead()) {
                site.erase(inner);
            }
            let is_removed = |&at: &usize| self.of_argument(at, count).is_some_and(|lane| removed[lane]);
            (0..block.argument_count()).rev().filter(is_removed).for_each(|at| site.erase_argument(block, at));
        }
        let operands = op.operands().collect();
        let operands = if matches!(self, Self::Branches) { operands } else { kept(operands) };
        let results = kept(op.results().collect());
        let types: Vec<_> = results.iter().map(|result| result.ty()).collect();
        let mut attributes = op.attrs();
        attributes.retain(|(name, _)| !PER_RESULT.contains(name));
        let narrower = site.insert(site.draft(op.name(), &operands, &types, &attributes, op.region_count()));
        op.regions().zip(narrower.regions()).for_each(|(from, to)| site.move_region(from, to));
        results.into_iter().zip(narrower.results()).for_each(|(from, to)| site.replace_uses(from, to));
        site.erase(op);
        Some(Changed)
    }
}

/// The block of each region, unless one has several, as MHLO of 2020 allows.
pub fn single_blocks(op: Op<'_>) -> Option<Vec<Block<'_>>> {
    op.regions().map(|region| region.blocks().exactly_one().ok()).collect()
}

/// Whether `value` is defined outside `op`.
pub fn is_outside<'c>(value: Value<'c>, op: Op<'c>) -> bool {
    value.block().and_then(Block::parent).is_some_and(|parent| !op.contains(parent))
}
