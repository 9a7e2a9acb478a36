// Communication between processes, and with the host.

defvar channel = Formerly<"channel_id", ChannelHandle>;

def ReplicaId : Op<"The replica that runs this process.", (ins), (outs integer_tensor:$result)>,
    Syntax<"@attributes : @result_types">;

def PartitionId : Op<"The partition that runs this process.", (ins), (outs Of<[unsigned]>:$result)>,
    Syntax<"@attributes : @result_types">;

// A process that skipped one of these would leave the others waiting.
let traits = [effects] in {
  def AllGather : Op<"The operands of every process in a group, concatenated.",
      (ins Variadic<tensor>:$inputs, axis:$all_gather_dim, groups:$replica_groups, Optional<channel>:$channel_handle,
           flag:$use_global_device_ids),
      (outs Variadic<tensor>:$results)>, Declared;

  def AllReduce : Op<"The operands of every process in a group, combined.",
      (ins Variadic<tensor>:$inputs, groups:$replica_groups, Optional<channel>:$channel_handle,
           flag:$use_global_device_ids, Combiner<"inputs">:$computation),
      (outs Variadic<tensor>:$results)>;

  // StableHLO requires the three integers. MHLO without them exchanges whole operands.
  def AllToAll : Op<"Splits the operands among the processes of a group, and concatenates what arrives.",
      (ins Variadic<tensor>:$inputs, RequiredIn<stablehlo, axis>:$split_dimension,
           RequiredIn<stablehlo, axis>:$concat_dimension, RequiredIn<stablehlo, AtLeast<1, i64>>:$split_count,
           groups:$replica_groups, Optional<channel>:$channel_handle),
      (outs Variadic<tensor>:$results)>;

  def ReduceScatter : Op<"This process's part of the combined operands of its group.",
      (ins tensor:$operand, axis:$scatter_dimension, groups:$replica_groups, Optional<channel>:$channel_handle,
           flag:$use_global_device_ids, Combiner<"operand">:$computation)>, Declared;

  def CollectiveBroadcast : Op<"The operands of one process in a group. A last operand may choose it.",
      (ins Variadic<tensor>:$inputs, groups:$replica_groups, Optional<channel>:$channel_handle, flag:$has_dynamic_root),
      (outs Variadic<tensor>:$results)>;

  def CollectiveReduce : Op<"The operands of a group, combined at one process. A last operand may choose it.",
      (ins Variadic<tensor>:$inputs, groups:$replica_groups, Optional<channel>:$channel_handle,
           flag:$use_global_device_ids, flag:$has_dynamic_root, Combiner<"inputs">:$computation),
      (outs Variadic<tensor>:$results)>, Only<stablehlo>;

  def CollectivePermute : Op<"The operand of the process that sends to this one, or zeros.",
      (ins tensor:$operand, pairs:$source_target_pairs, Optional<channel>:$channel_handle)>;

  let mnemonic = "cross-replica-sum" in
  def CrossReplicaSum : Op<"The sum of the operand over the replicas of a group.",
      (ins tensor:$operand, groups:$replica_groups)>;

  def Outfeed : Op<"Writes values to the host's queue.",
      (ins Variadic<Of<element # [per_axis, tuple_2020]>>:$inputs, token_value:$token, Filled<text>:$outfeed_config),
      (outs token_value:$result)>;

  def Send : Op<"Writes values to a channel.",
      (ins Variadic<Of<element # [per_axis, tuple_2020]>>:$inputs, token_value:$token, channel:$channel_handle,
           Default<bool>:$is_host_transfer, Optional<pairs>:$source_target_pairs),
      (outs token_value:$result)>;

  def AsyncStart : Op<"Starts the one op of its region, and gives a future of the result.",
      (ins Variadic<any_value>:$inputs, like_operands:$body), (outs Of<[future]>:$result)>, Only<stablehlo>;

  def AsyncDone : Op<"Waits for a future.", (ins Of<[future]>:$operand), (outs Variadic<any_value>:$results)>,
      Only<stablehlo>;

  let dialects = [mhlo] in {
    def MhloAsyncStart : Op<"Starts a function on another thread of execution.",
        (ins Variadic<any_value>:$inputs, symbol:$called_computation, text:$execution_thread),
        (outs Of<[bundle]>:$result)>, Declared;

    def MhloAsyncUpdate : Op<"Lets a started function make progress.",
        (ins Of<[bundle]>:$bundle), (outs Of<[bundle]>:$result)>;

    def MhloAsyncDone : Op<"Waits for a started function.",
        (ins Of<[bundle]>:$bundle), (outs Variadic<any_value>:$results)>;
  }
}

let traits = [effects, tupled_results_2020] in {
  def Infeed : Op<"Reads values from the host's queue. The last result is a token.",
      (ins token_value:$token, Filled<text>:$infeed_config, Optional<ListOf<any_attribute>>:$layout),
      (outs Variadic<tensor_or_token>:$results)>, Declared;

  def Recv : Op<"Reads values from a channel. The last result is a token.",
      (ins token_value:$token, channel:$channel_handle, Default<bool>:$is_host_transfer,
           Optional<pairs>:$source_target_pairs),
      (outs Variadic<tensor_or_token>:$results)>, Declared;
}
