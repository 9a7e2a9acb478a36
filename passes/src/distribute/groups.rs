//! The specification's four ways of forming groups of processes.

use hlo_bridge::Op;
use hlo_dialect::Result;
use hlo_dialect::attributes::ReplicaGroups;
use itertools::{Itertools, iproduct};

use super::{Grid, expect_fit, mesh};

/// Lists of process numbers.
pub type Groups = Vec<Vec<usize>>;

/// What the ids in an op's groups stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Replicas, with a group for each partition.
    CrossReplica,
    /// Partitions, with a group for each replica.
    CrossPartition,
    /// Replicas, each with all its partitions.
    CrossReplicaAndPartition,
    /// Processes.
    FlattenedIds,
}

impl Mode {
    /// For ops that have `use_global_device_ids`.
    pub fn reducing(channel: i64, global: bool) -> Self {
        match (channel > 0, global) {
            (_, true) => Self::FlattenedIds,
            (true, false) => Self::CrossReplicaAndPartition,
            (false, false) => Self::CrossReplica,
        }
    }

    /// For those that do not.
    pub fn moving(channel: i64) -> Self {
        if channel > 0 { Self::CrossPartition } else { Self::CrossReplica }
    }

    fn ids(self, grid: Grid) -> (&'static str, usize) {
        match self {
            Self::CrossReplica | Self::CrossReplicaAndPartition => ("replica", grid.replicas),
            Self::CrossPartition => ("partition", grid.partitions),
            Self::FlattenedIds => ("process", grid.count()),
        }
    }

    /// The processes that `rows` of ids stand for. -1 pads a row.
    pub fn expand(self, grid: Grid, rows: &[Vec<i64>]) -> Result<Groups> {
        let (noun, limit) = self.ids(grid);
        let last = rows.iter().flatten().copied().max().unwrap_or(0);
        expect_fit(last < limit as i64, format_args!("names {noun} {last}"), grid)?;
        let rows = rows.iter().map(|row| row.iter().filter_map(|&id| usize::try_from(id).ok()).collect_vec());
        let rows = rows.filter(|row| !row.is_empty());
        let at = |replica: usize, partition: usize| replica * grid.partitions + partition;
        Ok(match self {
            Self::CrossReplica => iproduct!(rows, 0..grid.partitions)
                .map(|(row, partition)| row.iter().map(|&replica| at(replica, partition)).collect())
                .collect(),
            Self::CrossPartition => iproduct!(rows, 0..grid.replicas)
                .map(|(row, replica)| row.iter().map(|&partition| at(replica, partition)).collect())
                .collect(),
            Self::CrossReplicaAndPartition => rows
                .map(|row| {
                    iproduct!(0..grid.partitions, row).map(|(partition, replica)| at(replica, partition)).collect()
                })
                .collect(),
            Self::FlattenedIds => rows.collect(),
        })
    }

    /// An op's groups, which must hold every process if `complete`. No groups stand for one of all the ids.
    pub fn groups<'c>(self, grid: Grid, op: Op<'c>, groups: ReplicaGroups<'c>, complete: bool) -> Result<Groups> {
        let (noun, limit) = self.ids(grid);
        let rows = match groups {
            ReplicaGroups::Lists(rows) if rows.iter().all(Vec::is_empty) => vec![(0..limit as i64).collect()],
            ReplicaGroups::Lists(rows) => rows,
            ReplicaGroups::MeshAxes(axes) => mesh::groups_along(op, axes)?,
        };
        let groups = self.expand(grid, &rows)?;
        let absent = (0..limit as i64).find(|id| complete && !rows.iter().any(|row| row.contains(id)));
        expect_fit(absent.is_none(), format_args!("has no group for {noun} {}", absent.unwrap_or(0)), grid)?;
        Ok(groups)
    }
}
