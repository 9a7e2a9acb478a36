// The Shardy ops that exports carry. On one device, most of them give their operand back.

defvar sharding = Sharding<"sharding">;
defvar shardings = Sharding<"sharding_per_value">;

class SdyIdentity<string doc, dag attributes, string template>
    : Op<doc, !con((ins any_value:$input), attributes), (outs any_value:$result)>,
      Traits<[same_type]>, Syntax<template # "@attributes : @same_type">;

class SdyCollective<string doc, dag attributes, string template>
    : SdyIdentity<doc, !con(attributes, (ins sharding:$out_sharding)),
                  template # " @operands out_sharding=$out_sharding">;

defvar axis_list = Sharding<"axis_ref_list">;
defvar axis_lists = Sharding<"list_of_axis_ref_lists">;

let dialects = [sdy] in {
  def SdyMesh : Op<"Names a grid of devices.", (ins text:$sym_name, Sharding<"mesh">:$mesh), (outs)>,
      Traits<[effects]>, Syntax<" @symbol_name = $mesh@attributes">;

  def SdyShardingConstraint : SdyIdentity<"The operand, which should be sharded in a given way.",
      (ins sharding:$sharding), " @operands $sharding">;

  def SdyReshard : SdyIdentity<"The operand, moved to another sharding.",
      (ins sharding:$sharding), " @operands $sharding">;

  def SdyDataFlowEdge : SdyIdentity<"The operand, as the owner of a sharding that several values share.",
      (ins Optional<sharding>:$sharding), " @operands<? sharding=$sharding?>">;

  def SdyFuncDataFlowEdge : SdyIdentity<"The operand, as the owner of the sharding of a function's argument or result.",
      (ins), " @operands">;

  def SdyPropagationBarrier : SdyIdentity<"The operand, with shardings let through in one direction at most.",
      (ins i32:$allowed_direction), " @operands allowed_direction=@direction">;

  def SdyAllGather : SdyCollective<"The operand, no longer sharded along some axes.",
      (ins axis_lists:$gathering_axes), " $gathering_axes">;
  def SdyAllSlice : SdyCollective<"The operand, also sharded along some axes.",
      (ins axis_lists:$slicing_axes), " $slicing_axes">;
  def SdyAllReduce : SdyCollective<"The operand, with its partial sums along some axes added up.",
      (ins axis_list:$reduction_axes), " $reduction_axes">;
  def SdyAllToAll : SdyCollective<"The operand, with some axes moved to other dimensions.",
      (ins Sharding<"all_to_all_param_list">:$params), " $params">;
  def SdyCollectivePermute : SdyCollective<"The operand, with its shards moved to other devices.", (ins), "">;
  def SdyReduceScatter : SdyCollective<"The operand, added up and then sharded along some axes.",
      (ins axis_lists:$reduce_scatter_axes), " $reduce_scatter_axes">;
  def SdyReplicatedToUnreduced : SdyCollective<"The operand, as partial sums along axes that replicated it.",
      (ins axis_list:$axes), " $axes">;
  def SdyShardedToUnreduced : SdyCollective<"The operand, as partial sums along axes that sharded it.",
      (ins axis_lists:$axes), " $axes">;

  def SdyShardingGroup : Op<"Puts the operand in a group of values that are sharded alike.",
      (ins any_value:$input, i64:$group_id), (outs)>,
      Traits<[effects]>, Syntax<" @operands group_id=$group_id@attributes : @operand_types">;

  def SdyConstant : Op<"A constant that is not merged with equal ones.",
      (ins elements:$value), (outs Static<any_tensor>:$result)>, Declared, Syntax<"@constant">;

  def SdyManualComputation : Op<"A region that each device runs on its own shard.",
      (ins Variadic<any_value>:$inputs, shardings:$in_shardings, shardings:$out_shardings,
           Sharding<"manual_axes">:$manual_axes, like_operands:$body),
      (outs Variadic<any_value>:$results)>,
      Declared, Traits<[isolated]>,
      Syntax<"(@operands) in_shardings=$in_shardings out_shardings=$out_shardings manual_axes=$manual_axes @body"
             # "@attributes : @signature">;

  def SdyNamedComputation : Op<"A region with a name, which runs as if it were inlined.",
      (ins Variadic<any_value>:$inputs, text:$name, Optional<shardings>:$in_shardings,
           Optional<shardings>:$out_shardings, like_operands:$body),
      (outs Variadic<any_value>:$results)>,
      Declared, Traits<[isolated]>,
      Syntax<"<$name>(@operands)<? in_shardings=$in_shardings?><? out_shardings=$out_shardings?> @body"
             # "@attributes : @signature">;

  def SdyReturn : Op<"Ends a region of this dialect and gives its results.",
      (ins Variadic<Of<[anything]>>:$values), (outs)>,
      Traits<[terminator]>, Syntax<"@attributes<? @operands : @operand_types?>">;
}
