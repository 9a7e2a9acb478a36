// Ops that combine or order elements along dimensions.

defvar reduced = Of<element # [tuple_2020]>;

def Reduce : Op<"The inputs folded along some dimensions.",
    (ins Variadic<reduced>:$inputs, Variadic<reduced>:$init_values, integers:$dimensions,
         Reducer<"init_values">:$body),
    (outs Variadic<reduced>:$results)>, Syntax<"@reduce">;

def ReduceWindow : Op<"The inputs folded over each position of a sliding window.",
    (ins Variadic<tensor>:$inputs, Variadic<tensor>:$init_values, integers:$window_dimensions,
         Optional<integers>:$window_strides, Optional<integers>:$base_dilations, Optional<integers>:$window_dilations,
         Optional<pairs>:$padding, Reducer<"init_values">:$body),
    (outs Variadic<tensor>:$results)>;

def SelectAndScatter : Op<"Each source element combined into the position that its window selects.",
    (ins tensor:$operand, tensor:$source, tensor:$init_value, Optional<integers>:$window_dimensions,
         Optional<integers>:$window_strides, Optional<pairs>:$padding,
         Combiner<"operand">:$select, Combiner<"init_value">:$scatter)>;

def Sort : Op<"The inputs reordered together along one dimension.",
    (ins Variadic<tensor>:$inputs, Default<i64, "-1">:$dimension, Default<bool>:$is_stable,
         Comparator<"inputs">:$comparator),
    (outs Variadic<tensor>:$results)>, Traits<[tupled_results_2020]>;

defvar per_feature = Rank<1, real_tensor>;

def BatchNormInference : Op<"The operand normalised with a given mean and variance for each feature.",
    (ins real_tensor:$operand, per_feature:$scale, per_feature:$offset, per_feature:$mean, per_feature:$variance,
         f32:$epsilon, axis:$feature_index),
    (outs real_tensor:$result)>;

def BatchNormTraining : Op<"The operand normalised with its own mean and variance for each feature.",
    (ins real_tensor:$operand, per_feature:$scale, per_feature:$offset, f32:$epsilon, axis:$feature_index),
    (outs real_tensor:$output, per_feature:$batch_mean, per_feature:$batch_var)>,
    Traits<[named_results, tupled_results_2020]>;

def BatchNormGrad : Op<"The gradients of batch normalisation.",
    (ins real_tensor:$operand, per_feature:$scale, per_feature:$mean, per_feature:$variance,
         real_tensor:$grad_output, f32:$epsilon, axis:$feature_index),
    (outs real_tensor:$grad_operand, per_feature:$grad_scale, per_feature:$grad_offset)>,
    Traits<[named_results, tupled_results_2020]>;

class ScanOp : Op<"A loop along one dimension that carries state and stacks its outputs.",
    (ins Variadic<tensor>:$inputs, Variadic<tensor>:$inits, axis:$dimension, Optional<i64>:$scan_dim_size,
         Default<bool>:$is_reverse, Optional<bool>:$is_associative, scan_step:$body),
    (outs Variadic<tensor>:$results)>, Traits<[isolated]>, Syntax<"@scan"> {
  let segmented = 1;
}

let dialects = [mhlo] in {
  def Scan : ScanOp;

  def Topk : Op<"The k largest or smallest elements along the last dimension, and their indices.",
      (ins tensor:$operand, i64:$k, Default<bool, "true">:$largest), (outs tensor:$values, tensor:$indices)>,
      Traits<[named_results]>, Syntax<"(@operands, k = $k<?, largest = $largest?>)@attributes : @arrow">;
}
