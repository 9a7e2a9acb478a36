// Enumerations and structures that ops take as attributes.

let dialects = [stablehlo, mhlo, chlo] in {
  def ComparisonDirection : Enum<"comparison_direction", "The relation that a comparison tests.",
      ["EQ", "NE", "GE", "GT", "LE", "LT"]>;
  def ComparisonType : Enum<"comparison_type", "The order that a comparison uses.",
      ["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"]>;
  def Precision : Enum<"precision", "How much accuracy a contraction may trade for speed.",
      ["DEFAULT", "HIGH", "HIGHEST"]>;
}
def FftType : Enum<"fft_type", "The direction and domain of a Fourier transform.", ["FFT", "IFFT", "RFFT", "IRFFT"]>;
def TransposeMode : Enum<"transpose", "How a triangular solve reads its coefficient matrix.",
    ["TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]>;
let bracketed = [mhlo] in {
  def RngDistribution : Enum<"rng_distribution", "The distribution of random numbers.", ["UNIFORM", "NORMAL"]>;
  def RngAlgorithm : Enum<"rng_algorithm", "The generator of random bits.", ["DEFAULT", "THREE_FRY", "PHILOX"]>;
}
let bracketed = [stablehlo, mhlo] in
def ResultAccuracyMode : Enum<"result_accuracy_mode", "How the accuracy of a math function is chosen.",
    ["DEFAULT", "HIGHEST", "TOLERANCE"]>;
let dialects = [mhlo] in {
  def FusionKind : Enum<"fusion_kind", "The loop structure of a fusion.", ["kLoop", "kInput", "kOutput", "kCustom"]>;
  def DomainKind : Enum<"kind", "What the metadata of a domain describes.", ["sharding"]>;
  def DequantizeMode : Enum<"dequantize_mode", "How packed integers map to a range.", ["MIN_COMBINED"]>;
  def CustomCallSchedule : Enum<"custom_call_schedule", "When a custom call should run.",
      ["NONE", "LATEST", "EARLIEST"]>;
}

def dims : Default<integers>;

def DotDimensionNumbers : Struct<"dot", "The batching and contracting dimensions of a dot product.", (ins
    dims:$lhs_batching_dimensions, dims:$rhs_batching_dimensions,
    dims:$lhs_contracting_dimensions, dims:$rhs_contracting_dimensions)>;

def DotAlgorithm : Struct<"dot_algorithm", "The number formats in which a dot product is computed.", (ins
    type:$lhs_precision_type, type:$rhs_precision_type, type:$accumulation_type,
    i64:$lhs_component_count, i64:$rhs_component_count, i64:$num_primitive_operations,
    bool:$allow_imprecise_accumulation), "<'c>">;

def RaggedDotDimensionNumbers : Struct<"ragged_dot", "The dimensions of MHLO's ragged dot product.", (ins
    DotDimensionNumbers:$dot_dimension_numbers, dims:$lhs_ragged_dimensions, dims:$rhs_group_dimensions)>,
    Only<mhlo>;

def ChloRaggedDotDimensionNumbers : Struct<"ragged_dot", "The dimensions of CHLO's ragged dot product.", (ins
    dims:$lhs_batching_dimensions, dims:$rhs_batching_dimensions,
    dims:$lhs_contracting_dimensions, dims:$rhs_contracting_dimensions,
    dims:$lhs_ragged_dimensions, dims:$rhs_group_dimensions)>, Only<chlo>;

def ConvDimensionNumbers : Struct<"conv", "The role of each dimension of a convolution.", (ins
    Default<i64>:$input_batch_dimension, Default<i64>:$input_feature_dimension, dims:$input_spatial_dimensions,
    Default<i64>:$kernel_input_feature_dimension, Default<i64>:$kernel_output_feature_dimension,
    dims:$kernel_spatial_dimensions,
    Default<i64>:$output_batch_dimension, Default<i64>:$output_feature_dimension, dims:$output_spatial_dimensions)>;

def GatherDimensionNumbers : Struct<"gather", "How a gather maps result indices to operand indices.", (ins
    dims:$offset_dims, dims:$collapsed_slice_dims, dims:$operand_batching_dims, dims:$start_indices_batching_dims,
    dims:$start_index_map, Default<i64>:$index_vector_dim)>;

def ScatterDimensionNumbers : Struct<"scatter", "How a scatter maps update indices to input indices.", (ins
    dims:$update_window_dims, dims:$inserted_window_dims, dims:$input_batching_dims,
    dims:$scatter_indices_batching_dims, dims:$scatter_dims_to_operand_dims, Default<i64>:$index_vector_dim)>;

def ChannelHandle : Struct<"channel_handle", "The identity and direction of a channel between processes.",
    (ins i64:$handle, i64:$type)>;

def OutputOperandAlias : Struct<"output_operand_alias", "A result that shares its buffer with an operand.",
    (ins integers:$output_tuple_indices, i64:$operand_index, integers:$operand_tuple_indices)>;

def ResultAccuracy : Struct<"result_accuracy", "The error that a math function may have.",
    (ins Default<f64>:$atol, Default<f64>:$rtol, Default<i64>:$ulps, ResultAccuracyMode:$mode)>;

def SubAxisInfo : Struct<"sub_axis_info", "A factor of a mesh axis.", (ins i64:$pre_size, i64:$size)>;

def AxisRef : Struct<"axis_ref", "An axis of a mesh, or a factor of one.",
    (ins text:$name, Optional<SubAxisInfo>:$sub_axis_info), "<'c>">;

def MeshAxis : Struct<"mesh_axis", "A named axis of a mesh of devices.", (ins text:$name, i64:$size), "<'c>">;

def Mesh : Struct<"mesh", "A grid of devices.",
    (ins StructList<MeshAxis>:$axes, Optional<elements>:$device_ids), "<'c>">;

def ReplicaGroupMeshAxes : Struct<"replica_group_mesh_axes", "Process groups that run along axes of a mesh.",
    (ins any_attribute:$mesh, ListOf<any_attribute>:$axes), "<'c>">;

let dialects = [mhlo] in {
  def ResultAlias : Struct<"result_alias", "The result with which an argument shares its buffer.",
      (ins dims:$tuple_indices, integers:$result_index, flag:$must_alias)>;

  def CrossProgramPrefetch : Struct<"cross_program_prefetch", "An argument to fetch ahead of the next program.",
      (ins i64:$parameter, integers:$indices, Optional<i64>:$offset)>;
}
