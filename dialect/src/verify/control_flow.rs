//! Branches, loops, tuples and composites.

use hlo_bridge::{Op, Region, Type, Value};

use super::list::{Result, listed};
use super::region::Signature;
use super::tensor::{least_specific, tensor};
use crate::{ensure, ops};

/// What all branches return. In MHLO of 2020 each takes one of `operands`.
fn branches<'c>([takes, returns]: [&str; 2], regions: &[Region<'c>], operands: &[Value<'c>]) -> Result<Vec<Type<'c>>> {
    let (given, count) = (operands.len(), regions.len());
    ensure!(given == 0 || given == count, takes, "{count} branches must have an operand each or none, not {given}");
    let mut all = Vec::with_capacity(count);
    for (at, &region) in regions.iter().enumerate() {
        let branch = Signature::of(returns, region)?;
        branch.takes(takes, &format!("branch {at}"), operands.get(at).map(|operand| operand.ty()).as_slice())?;
        all.push(branch);
    }
    let mut results = all[0].results.clone();
    for (at, branch) in all.iter().enumerate().skip(1) {
        branch.returns(returns, &format!("like branch 0, branch {at}"), &all[0].results)?;
        for (result, &other) in results.iter_mut().zip(&branch.results) {
            *result = least_specific(*result, other).unwrap_or(other);
        }
    }
    Ok(results)
}

pub(super) fn if_(op: ops::If) -> Result<Vec<Type>> {
    let pred = tensor(op.pred());
    ensure!(pred.may_have_rank(0), "if_i1", "pred must be a scalar, not {pred}");
    branches(["if_c1", "if_c2"], &[op.true_branch(), op.false_branch()], &op.branch_operands())
}

pub(super) fn case(op: ops::Case) -> Result<Vec<Type>> {
    let (index, regions) = (tensor(op.index()), op.branches());
    let is_index = index.may_have_rank(0) && index.element.bits() == Some(32);
    ensure!(is_index, "case_i1", "the index must be a tensor<i32>, not {index}");
    ensure!(!regions.is_empty(), "case_c1", "there must be at least one branch");
    branches(["case_c2", "case_c3"], &regions, &op.branch_operands())
}

pub(super) fn while_(op: ops::While) -> Result<Vec<Type>> {
    let carried = op.operand_types();
    let (cond, body) = (Signature::of("while_c1", op.cond())?, Signature::of("while_c2", op.body())?);
    cond.takes("while_c1", "the condition", &carried)?;
    cond.is_predicate("while_c1", "the condition")?;
    body.takes("while_c2", "the body", &carried)?;
    body.returns("while_c2", "the body", &carried)?;
    Ok(carried)
}

pub(super) fn get_tuple_element(op: ops::GetTupleElement) -> Result<Type> {
    let (tuple, index) = (op.operand().ty(), op.index());
    member(tuple, index).ok_or_else(|| violation!("get_tuple_element_c1", "{tuple} has no element {index}"))
}

pub(super) fn member(tuple: Type, index: i64) -> Option<Type> {
    tuple.as_tuple()?.get(usize::try_from(index).ok()?).copied()
}

pub(super) fn fusion(op: ops::Fusion) -> Result<Vec<Type>> {
    let body = Signature::of("fusion", op.fused_computation())?;
    // In 2020 the region had no arguments, and used the operands directly.
    if !body.arguments.is_empty() {
        body.takes("fusion", "the region", &op.operand_types())?;
    }
    super::custom_call::aliases(&op.output_operand_aliases(), &op.operand_types(), &body.results)?;
    Ok(body.results)
}

pub(super) fn composite(op: ops::Composite) -> Result {
    let name = op.name();
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
    let namespaced = name.contains('.')
        && name.split('.').all(is_word)
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    ensure!(namespaced, "composite_c1", "the name {name:?} must have the form namespace.op");
    Ok(())
}

pub(super) fn decomposition<'c>(op: Op<'c>, signature: &Signature<'c>) -> Result {
    for (constraint, verb, own, function) in [
        ("composite_c3", "take", op.operand_types(), &signature.arguments),
        ("composite_c4", "return", op.result_types(), &signature.results),
    ] {
        ensure!(
            own == *function,
            constraint,
            "the decomposition must {verb} {}, not {}",
            listed(own),
            listed(function)
        );
    }
    Ok(())
}
