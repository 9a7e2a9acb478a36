//! Collectives, as a process that is alone sees them.

use hlo_bridge::Op;
use hlo_dialect::View;
use hlo_dialect::attributes::ReplicaGroups;

use super::emit::Tensor;
use super::function::{Lowered, Lowering};
use super::signature::element_of;

/// Nothing if the op is no collective.
pub fn lower<'c>(b: &Lowering<'c>, op: Op<'c>, view: View<'c>) -> Option<Lowered<Vec<Tensor<'c>>>> {
    let zeros = |like: Tensor<'c>| b.zeros(&like.shape, like.element);
    let groups = match view {
        View::AllGather(op) => op.replica_groups(),
        View::AllReduce(op) => op.replica_groups(),
        View::AllToAll(op) => op.replica_groups(),
        View::CollectiveBroadcast(op) => op.replica_groups(),
        View::CollectiveReduce(op) => op.replica_groups(),
        View::ReduceScatter(op) => op.replica_groups(),
        View::CollectivePermute(op) => {
            return Some(match op.source_target_pairs()[..] {
                [] => Ok(vec![zeros(b.tensor(op.operand()))]),
                [[0, 0]] => Ok(vec![b.tensor(op.operand())]),
                _ => Err(needs_others()),
            });
        }
        View::PartitionId(_) | View::ReplicaId(_) => {
            return Some(Ok(vec![b.zeros(&[], element_of(op.result(0).ty()))]));
        }
        View::Infeed(_) | View::Outfeed(_) | View::Recv(_) | View::Send(_) | View::InterpreterRunParallel(_) => {
            return Some(Err(needs_others()));
        }
        _ => return None,
    };
    if matches!(groups, ReplicaGroups::Lists(lists) if lists.iter().flatten().any(|&process| process > 0)) {
        return Some(Err(needs_others()));
    }
    let promoted = op.results().zip(op.operands()).map(|(to, from)| b.converted(&b.tensor(from), element_of(to.ty())));
    Some(Ok(promoted.collect()))
}

fn needs_others() -> String {
    "exchanges values with other processes, but the program is compiled for one".into()
}
