// Ops that read or write at positions that are computed at run time.

let formerly = "dynamic-slice" in
def DynamicSlice : Op<"A box of fixed size at a run-time position, which is clamped to fit.",
    (ins tensor:$operand, Variadic<scalar_index>:$start_indices, integers:$slice_sizes)>,
    StablehloSyntax<" @operands, sizes = $slice_sizes@attributes : @signature">;

let formerly = "dynamic-update-slice" in
def DynamicUpdateSlice : Op<"The operand with a box replaced at a run-time position, which is clamped to fit.",
    (ins tensor:$operand, tensor:$update, Variadic<scalar_index>:$start_indices)>, Syntax<signature_syntax>;

def RealDynamicSlice : Op<"A slice whose limits and strides are given at run time.",
    (ins tensor:$operand, shape_tensor:$start_indices, shape_tensor:$limit_indices, shape_tensor:$strides)>,
    Declared, Syntax<signature_syntax>;

def Gather : Op<"Slices of the operand at the positions that a tensor lists.",
    (ins tensor:$operand, integer_tensor:$start_indices, GatherDimensionNumbers:$dimension_numbers,
         integers:$slice_sizes, Default<bool>:$indices_are_sorted)>;

def DynamicGather : Op<"A gather whose slice sizes are given at run time.",
    (ins tensor:$operand, integer_tensor:$start_indices, Static<Rank<1, integer_tensor>>:$slice_sizes,
         GatherDimensionNumbers:$dimension_numbers, Default<bool>:$indices_are_sorted)>;

def Scatter : Op<"The inputs with updates combined into them at the positions that a tensor lists.",
    (ins Variadic<tensor>:$inputs, Of<integer # [index]>:$scatter_indices, Variadic<tensor>:$updates,
         ScatterDimensionNumbers:$scatter_dimension_numbers, Default<bool>:$indices_are_sorted,
         Default<bool>:$unique_indices, Reducer<"inputs">:$update_computation),
    (outs Variadic<tensor>:$results)>;

def TorchIndexSelect : Op<"Entries along one dimension, chosen by an index tensor.",
    (ins tensor:$operand, tensor:$index, i64:$dim, i64:$batch_dims)>, Declared;
