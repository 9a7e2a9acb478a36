//! Communication between processes, and with the host.

use hlo_bridge::{Attr, Op, Region, Type, Value};
use itertools::Itertools;

use super::list::{List, Result, listed};
use super::region::{Signature, scalar_reducer};
use super::tensor::{Dim, Tensor, all_compatible, compatible, tensor, tensors};
use crate::{ChannelHandle, Kind, ReplicaGroups, ensure, ops, types};

/// Checks that the groups hold each of the ids `0..n` once. Gives their size, if they all have the same.
/// Where `ragged` allows it, -1 pads the shorter groups.
fn groups([unique, complete]: [&str; 2], groups: ReplicaGroups, ragged: bool) -> Result<Option<i64>> {
    let ReplicaGroups::Lists(rows) = groups else { return Ok(None) };
    let ids: Vec<_> = rows.iter().flatten().copied().filter(|&id| !(ragged && id == -1)).collect();
    List("replica_groups", &ids).is_unique(unique)?;
    List("replica_groups", &ids).is_below(complete, ids.len())?;
    Ok(rows.first().map(Vec::len).filter(|&size| size > 0 && size * rows.len() == ids.len()).map(|size| size as i64))
}

/// How the ids in `replica_groups` are to be read.
struct Mode {
    channel: i64,
    global: bool,
}

impl Mode {
    fn new(channel: Option<ChannelHandle>, global: bool) -> Self {
        Self { channel: channel.map_or(0, |channel| channel.handle), global }
    }

    fn check(&self, [listed, channel]: [&str; 2], groups: &ReplicaGroups, least_channel: i64) -> Result {
        let empty = matches!(groups, ReplicaGroups::Lists(rows) if rows.iter().all(Vec::is_empty));
        ensure!(!(self.global && empty), listed, "use_global_device_ids needs replica_groups that are not empty");
        let id = self.channel;
        let valid = !self.global || id >= least_channel;
        ensure!(valid, channel, "use_global_device_ids needs a channel id of at least {least_channel}, not {id}");
        Ok(())
    }

    /// With a channel and replica ids, a group spans the module's partitions too.
    fn processes(&self, op: Op, group_size: Option<i64>) -> Option<i64> {
        if self.global || self.channel <= 0 {
            return group_size;
        }
        let declared = std::iter::successors(Some(op), |op| op.parent()).find_map(|op| op.attr("mhlo.num_partitions"));
        group_size?.checked_mul(declared.map_or(Some(1), Attr::as_integer).filter(|&count| count > 0)?)
    }
}

/// Checks that `larger` is `smaller` repeated along `axis`.
fn repeats(constraint: &str, smaller: &Tensor, larger: &Tensor, axis: i64) -> Result {
    let (part, whole) = (smaller.dim(axis), larger.dim(axis));
    ensure!(part != Dim::Fixed(0) && whole != Dim::Fixed(0), constraint, "dimension {axis} must not be empty");
    let divides = part.size().zip(whole.size()).is_none_or(|(part, whole)| whole % part == 0);
    ensure!(divides, constraint, "in dimension {axis}, {larger} must be a multiple of {smaller}");
    Ok(())
}

/// What is known of the result of an `all_gather` or `reduce_scatter`, and what the size of the groups adds to that.
/// Upstream accepts a result that contradicts its groups, so the latter is only used where it fits.
fn resized<'c>(operand: &Tensor<'c>, result: &Tensor<'c>, axis: i64, by_groups: Option<Dim>) -> Tensor<'c> {
    operand.with_dim(axis, by_groups.filter(|dim| dim.fits(result.dim(axis))).unwrap_or(Dim::Unknown))
}

pub(super) fn all_gather(op: ops::AllGather) -> Result<Vec<Tensor>> {
    let (inputs, results, axis) = (tensors(op.inputs()), tensors(op.results()), op.all_gather_dim());
    let counts = (inputs.len(), results.len());
    ensure!(counts.0 == counts.1 && counts.0 > 0, "all_gather_c6", "{} operands have {} results", counts.0, counts.1);
    let mode = Mode::new(op.channel_handle(), op.use_global_device_ids());
    mode.check(["all_gather_c3", "all_gather_c5"], &op.replica_groups(), 0)?;
    let processes = mode.processes(op.op(), groups(["all_gather_c2", "all_gather_c4"], op.replica_groups(), false)?);
    let gathered = |(input, result)| {
        Tensor::has_axis(input, "all_gather_c1", "all_gather_dim", axis)?;
        repeats("all_gather_c6", input, result, axis)?;
        let dim =
            processes.and_then(|count| input.dim(axis).map("all_gather_c6", |size| size * i128::from(count)).ok());
        Ok(resized(input, result, axis, dim))
    };
    inputs.iter().zip(&results).map(gathered).collect()
}

pub(super) fn reduce_scatter(op: ops::ReduceScatter) -> Result<Tensor> {
    let (operand, result, axis) = (tensor(op.operand()), tensor(op.result()), op.scatter_dimension());
    let mode = Mode::new(op.channel_handle(), op.use_global_device_ids());
    mode.check(["reduce_scatter_c4", "reduce_scatter_c6"], &op.replica_groups(), 1)?;
    let processes =
        mode.processes(op.op(), groups(["reduce_scatter_c3", "reduce_scatter_c5"], op.replica_groups(), false)?);
    operand.has_axis("reduce_scatter_c2", "scatter_dimension", axis)?;
    repeats("reduce_scatter_c8", &result, &operand, axis)?;
    let share = operand.dim(axis).size().zip(processes).filter(|(size, count)| size % count == 0);
    let shape = resized(&operand, &result, axis, share.map(|(size, count)| Dim::Fixed(size / count)));
    Ok(shape.with_element(scalar_reducer("reduce_scatter_c7", op.computation(), &[operand])?[0]))
}

fn combined<'c>(constraint: &str, inputs: Vec<Tensor<'c>>, computation: Region<'c>) -> Result<Vec<Tensor<'c>>> {
    ensure!(!inputs.is_empty(), constraint, "there must be at least one operand");
    let combine = |input| {
        Ok(Tensor::with_element(input, scalar_reducer(constraint, computation, std::slice::from_ref(input))?[0]))
    };
    inputs.iter().map(combine).collect()
}

pub(super) fn all_reduce(op: ops::AllReduce) -> Result<Vec<Tensor>> {
    let mode = Mode::new(op.channel_handle(), op.use_global_device_ids());
    mode.check(["all_reduce_c2", "all_reduce_c4"], &op.replica_groups(), 1)?;
    groups(["all_reduce_c1", "all_reduce_c3"], op.replica_groups(), true)?;
    combined("all_reduce_c5", tensors(op.inputs()), op.computation())
}

pub(super) fn cross_replica_sum(op: ops::CrossReplicaSum) -> Result<Tensor> {
    groups(["all_reduce_c1", "all_reduce_c3"], op.replica_groups(), true).map(|_| tensor(op.operand()))
}

pub(super) fn all_to_all(op: ops::AllToAll, must_split: bool) -> Result<Vec<Tensor>> {
    let inputs = tensors(op.inputs());
    let size = groups(["all_to_all_c5", "all_to_all_c7"], op.replica_groups(), false)?;
    let (split, concat, count) = match (op.split_dimension(), op.concat_dimension(), op.split_count()) {
        (Some(split), Some(concat), Some(count)) => (split, concat, count),
        (None, None, None) if !must_split => return Ok(inputs),
        _ => return Err(violation!("all_to_all", "split_dimension, concat_dimension and split_count are all needed")),
    };
    ensure!(count > 0, "all_to_all_c4", "split_count {count} must be positive");
    let is_listed = matches!(op.replica_groups(), ReplicaGroups::Lists(_));
    let size = size.unwrap_or(if is_listed && must_split { 0 } else { count });
    ensure!(size == count, "all_to_all_c8", "the groups have size {size}, but split_count is {count}");
    let exchanged = |input| {
        Tensor::has_axis(input, "all_to_all_c1", "split_dimension", split)?;
        input.has_axis("all_to_all_c3", "concat_dimension", concat)?;
        let divides = input.dim(split).size().is_none_or(|size| size % count == 0);
        ensure!(divides, "all_to_all_c2", "dimension {split} of {input} must be a multiple of split_count {count}");
        let part = input.with_dim(split, input.dim(split).map("all_to_all_c9", |size| size / i128::from(count))?);
        Ok(part.with_dim(concat, part.dim(concat).map("all_to_all_c9", |size| size * i128::from(count))?))
    };
    inputs.iter().map(exchanged).collect()
}

/// The operands but for the last, if that holds the root of each.
fn data<'c>([nonempty, root]: [&str; 2], inputs: Vec<Value<'c>>, has_root: bool) -> Result<Vec<Tensor<'c>>> {
    let mut inputs = tensors(inputs);
    let roots = if has_root { inputs.pop() } else { None };
    ensure!(!inputs.is_empty(), nonempty, "there must be at least one operand with data");
    if let Some(roots) = roots {
        let expected = Type::tensor(&[inputs.len() as i64], Type::int(roots.element.context(), 32));
        ensure!(compatible(roots.ty(), expected), root, "the roots must be a {expected}, not {roots}");
    }
    Ok(inputs)
}

/// Processes that no group lists get zeros, so the ids need not be complete.
fn partial_groups([unique, range]: [&str; 2], groups: ReplicaGroups) -> Result {
    let ReplicaGroups::Lists(rows) = groups else { return Ok(()) };
    let ids = rows.concat();
    List("replica_groups", &ids).is_at_least(range, 0)?;
    List("replica_groups", &ids).is_unique(unique)
}

pub(super) fn collective_broadcast(op: ops::CollectiveBroadcast) -> Result<Vec<Tensor>> {
    partial_groups(["collective_broadcast_c1", "collective_broadcast_c2"], op.replica_groups())?;
    data(["collective_broadcast_c3", "collective_broadcast_c4"], op.inputs(), op.has_dynamic_root())
}

pub(super) fn collective_reduce(op: ops::CollectiveReduce) -> Result<Vec<Tensor>> {
    let name = "collective_reduce";
    Mode::new(op.channel_handle(), op.use_global_device_ids()).check([name; 2], &op.replica_groups(), 1)?;
    partial_groups([name; 2], op.replica_groups())?;
    combined(name, data([name; 2], op.inputs(), op.has_dynamic_root())?, op.computation())
}

pub(super) fn collective_permute(op: ops::CollectivePermute) -> Result<Tensor> {
    let (sources, targets): (Vec<_>, Vec<_>) = op.source_target_pairs().into_iter().map(<(i64, i64)>::from).unzip();
    for (ids, unique) in [
        (List("the sources", &sources), "collective_permute_c2"),
        (List("the targets", &targets), "collective_permute_c3"),
    ] {
        ids.is_at_least("collective_permute_c4", 0)?;
        ids.is_unique(unique)?;
    }
    Ok(tensor(op.operand()))
}

/// Checks the results of `infeed` or `recv`, and gives how many come before the token.
fn received([nonempty, data, last]: [&str; 3], results: &[Type], tuples: bool) -> Result<usize> {
    let (token, values) = results.split_last().ok_or_else(|| violation!(nonempty, "there must be at least a token"))?;
    ensure!(types::is_token(*token), last, "the last result must be a token, not {token}");
    let is_data = |ty: &Type| ty.is_tensor() || (tuples && ty.as_tuple().is_some());
    ensure!(values.iter().all(is_data), data, "the results {} before the token must be tensors", listed(values));
    Ok(values.len())
}

/// MHLO of 2020 gives one tuple of the data and the token.
fn untupled<'c>(constraint: &str, op: Op<'c>) -> Result<(Vec<Type<'c>>, bool)> {
    let Some(members) = super::tupled_results(op) else { return Ok((op.result_types(), false)) };
    ensure!(members.len() == 2, constraint, "the result must pair the data with a token, not {}", listed(members));
    Ok((members, true))
}

pub(super) fn infeed(op: ops::Infeed) -> Result {
    let (results, tupled) = untupled("infeed_c1", op.op())?;
    let count = received(["infeed_c1", "infeed_c2", "infeed_c3"], &results, tupled)?;
    if let Some(layouts) = op.layout().filter(|_| !tupled) {
        let is_layout =
            |layout: &Attr| layout.as_array().is_some_and(|axes| axes.iter().all(|axis| axis.as_integer().is_some()));
        let valid = layouts.len() == count && layouts.iter().all(is_layout);
        ensure!(valid, "infeed", "layout {} must hold a list of integers for each of {count} tensors", listed(layouts));
    }
    Ok(())
}

const DEVICE_TO_DEVICE: (i64, &str) = (1, "DEVICE_TO_DEVICE");
const DEVICE_TO_HOST: (i64, &str) = (2, "DEVICE_TO_HOST");
const HOST_TO_DEVICE: (i64, &str) = (3, "HOST_TO_DEVICE");

/// MHLO leaves the channel's type unchecked.
fn direction(constraint: &str, op: Op, channel: ChannelHandle, (code, name): (i64, &str)) -> Result {
    let holds = channel.type_ == code || super::is_mhlo(op);
    ensure!(holds, constraint, "the channel's type must be {name} ({code}), not {}", channel.type_);
    Ok(())
}

pub(super) fn send(op: ops::Send) -> Result {
    direction(
        "send_c1",
        op.op(),
        op.channel_handle(),
        if op.is_host_transfer() { DEVICE_TO_HOST } else { DEVICE_TO_DEVICE },
    )
}

pub(super) fn recv(op: ops::Recv) -> Result {
    direction(
        "recv_c1",
        op.op(),
        op.channel_handle(),
        if op.is_host_transfer() { HOST_TO_DEVICE } else { DEVICE_TO_DEVICE },
    )?;
    let (results, tupled) = untupled("recv_c2", op.op())?;
    received(["recv_c2", "recv_c3", "recv_c4"], &results, tupled).map(drop)
}

pub(super) fn async_start(op: ops::AsyncStart) -> Result<Type> {
    use Kind::*;
    let body = Signature::of("async_start", op.body())?;
    body.takes("async_start", "the region", &op.operand_types())?;
    let ops = op.body().block().ops().collect_vec();
    ensure!(ops.len() == 2, "async_start", "the region must hold one op and a return, not {} ops", ops.len());
    let collective =
        [AllGather, AllReduce, AllToAll, CollectiveBroadcast, CollectivePermute, CollectiveReduce, ReduceScatter];
    let allowed = |kind| collective.contains(&kind) || matches!(kind, Slice | DynamicSlice | DynamicUpdateSlice);
    ensure!(
        Kind::of(ops[0]).is_some_and(allowed),
        "async_start",
        "{} is neither a collective nor a slice",
        ops[0].name()
    );
    Ok(types::future(op.context(), &body.results))
}

/// Several values travel as one tuple.
fn packs<'c>(packed: Type<'c>, values: &[Type<'c>]) -> bool {
    all_compatible(&[packed], values) || packed.as_tuple().is_some_and(|members| all_compatible(&members, values))
}

fn bundle_parts(bundle: Type) -> Result<[Type; 2]> {
    let parts = types::as_bundle(bundle).and_then(|parts| parts.first_chunk().copied());
    parts.ok_or_else(|| violation!("async_bundle", "{bundle} must have at least the inputs and the results"))
}

pub(super) fn mhlo_async_done<'c>(op: ops::MhloAsyncDone<'c>) -> Result<Vec<Type<'c>>> {
    let [_, results] = bundle_parts(op.bundle().ty())?;
    let is_whole = op.result_count() == 1 && compatible(op.op().result(0).ty(), results);
    Ok(results.as_tuple().filter(|_| !is_whole).unwrap_or_else(|| vec![results]))
}

pub(super) fn mhlo_async_start<'c>(op: ops::MhloAsyncStart<'c>, callee: Op<'c>, signature: &Signature<'c>) -> Result {
    let (name, thread) = (op.called_computation(), op.execution_thread());
    let declared = callee.attr("execution_thread").and_then(Attr::as_str);
    ensure!(declared == Some(thread), "async_start", "@{name} must have the attribute execution_thread = {thread:?}");
    signature.takes("async_start", "the function", &op.operand_types())?;
    let [inputs, results] = bundle_parts(op.result().ty())?;
    for (packed, values) in [(inputs, &signature.arguments), (results, &signature.results)] {
        ensure!(
            packs(packed, values),
            "async_bundle",
            "the bundle holds {packed} where @{name} has {}",
            listed(values)
        );
    }
    Ok(())
}
