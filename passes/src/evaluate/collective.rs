//! Communication, in a grid that has one process: replica 0 of partition 0.

use hlo_dialect::View;
use hlo_dialect::attributes::ReplicaGroups;
use hlo_runtime::{Result, Tensor, bail, ensure};

use super::scalar::zeros;
use super::{Site, quantized};

/// Checks that no process but this one is named. -1 pads a short group.
fn expect_alone(ids: &[i64]) -> Result<()> {
    let last = ids.iter().copied().max().unwrap_or(0);
    ensure!(last <= 0, "communicates with process {last}, but the program runs as a single process");
    Ok(())
}

pub fn evaluate(site: &Site, view: View, operands: Vec<Tensor>) -> Result<Vec<Tensor>> {
    let groups = match view {
        // Another process would have another id, so these must not be folded.
        View::ReplicaId(_) | View::PartitionId(_) => {
            ensure!(site.interpreter.budget.is_none(), "is not a constant");
            return Ok(vec![zeros(site.results[0].element, &[])?]);
        }
        View::CollectivePermute(op) => {
            let pairs = op.source_target_pairs();
            expect_alone(pairs.as_flattened())?;
            return if pairs.is_empty() {
                Ok(vec![zeros(operands[0].element(), operands[0].shape())?])
            } else {
                Ok(operands)
            };
        }
        View::AllGather(op) => op.replica_groups(),
        View::AllReduce(op) => op.replica_groups(),
        View::AllToAll(op) => op.replica_groups(),
        View::ReduceScatter(op) => op.replica_groups(),
        View::CollectiveBroadcast(op) => op.replica_groups(),
        View::CollectiveReduce(op) => op.replica_groups(),
        View::CrossReplicaSum(op) => op.replica_groups(),
        _ => bail!("needs a host queue or another process, but the program runs as a single process"),
    };
    let ReplicaGroups::Lists(groups) = groups else {
        bail!("communicates along a mesh, but the program runs as a single process")
    };
    expect_alone(&groups.concat())?;
    // A group of one gathers, exchanges and reduces its own operands, perhaps into a wider type.
    let types = site.step.operands.iter().zip(site.results);
    operands.into_iter().zip(types).map(|(operand, (from, to))| quantized::convert(operand, from, to)).collect()
}
