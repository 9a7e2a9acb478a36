// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s
// RUN: hlo-opt %S/Inputs/attributes.mlirbc | FileCheck %s

// Inputs/attributes.mlirbc is this file as `Operation.write_bytecode` of jaxlib 0.10.2 writes it.

sdy.mesh @grid = <["x"=2, "y"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>
// CHECK: sdy.mesh @grid = <["x"=2, "y"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>

// CHECK: @enumerations
// CHECK-SAME: a = [#stablehlo<comparison_direction LE>, #stablehlo<comparison_type UNSIGNED>, #stablehlo<precision HIGH>]
// CHECK-SAME: b = [#stablehlo<fft_type IRFFT>, #stablehlo<transpose ADJOINT>, #stablehlo<rng_distribution UNIFORM>]
// CHECK-SAME: c = [#mhlo.rng_algorithm<PHILOX>, #mhlo<fusion_kind kOutput>, #chlo<comparison_direction GT>]
func.func private @enumerations() attributes {
  a = [#stablehlo<comparison_direction LE>, #stablehlo<comparison_type UNSIGNED>, #stablehlo<precision HIGH>],
  b = [#stablehlo<fft_type IRFFT>, #stablehlo<transpose ADJOINT>, #stablehlo<rng_distribution UNIFORM>],
  c = [#mhlo.rng_algorithm<PHILOX>, #mhlo<fusion_kind kOutput>, #chlo<comparison_direction GT>]
}

// Fields print in their declared order, without those that have their default.
// CHECK: @structures
// CHECK-SAME: a = #stablehlo.gather<offset_dims = [1], start_index_map = [0, 2]>
// CHECK-SAME: b = #mhlo.scatter<input_batching_dims = [3], index_vector_dim = 2>
// CHECK-SAME: c = #stablehlo.conv<[f, 0, b]x[o, i, 0]->[0, b, f]>
// CHECK-SAME: d = #stablehlo.result_accuracy<atol = 2.500000e-01, ulps = 3, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>
// CHECK-SAME: e = #stablehlo.mesh<axes=[<name = "x", size = 2>], device_ids=dense<[1, 0]> : tensor<2xi64>>
// CHECK-SAME: f = #mhlo.replica_group_mesh_axes<mesh = @grid, axes = [#mhlo.axis_ref<name = "y", sub_axis_info = (2)2>]>
// CHECK-SAME: g = #stablehlo.replica_group_mesh_axes<mesh = @grid, axes = [#stablehlo.axis_ref<name = "x">]>
func.func private @structures() attributes {
  a = #stablehlo.gather<start_index_map = [0, 2], collapsed_slice_dims = [], index_vector_dim = 0, offset_dims = [1]>,
  b = #mhlo.scatter<index_vector_dim = 2, input_batching_dims = [3]>,
  c = #stablehlo.conv<raw input_batch_dimension = 2, input_feature_dimension = 0, input_spatial_dimensions = [1],
    kernel_input_feature_dimension = 1, kernel_output_feature_dimension = 0, kernel_spatial_dimensions = [2],
    output_batch_dimension = 1, output_feature_dimension = 2, output_spatial_dimensions = [0]>,
  d = #stablehlo.result_accuracy<atol = 0.25, rtol = 0.0, ulps = 3, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>,
  e = #stablehlo.mesh<axes = [<name = "x", size = 2>], device_ids = dense<[1, 0]> : tensor<2xi64>>,
  f = #mhlo.replica_group_mesh_axes<mesh = @grid, axes = [#mhlo.axis_ref<name = "y", sub_axis_info = (2)2>]>,
  g = #stablehlo.replica_group_mesh_axes<mesh = @grid, axes = [#stablehlo.axis_ref<name = "x">]>
}

// CHECK: @shardings
// CHECK-SAME: a = #sdy.sharding<@grid, [{"x", ?}p1, {?}, {"y":(1)2}], replicated={"y":(2)2}>
// CHECK-SAME: b = #sdy.sharding_per_value<[<mesh<["z"=8]>, [{}], unreduced={"z"}>, <@grid, []>]>
// CHECK-SAME: c = #sdy.op_sharding_rule<([ij, k], [])->([ij]) {i=2, j=2, k=6} reduction={k}, custom>
// CHECK-SAME: d = [#sdy<manual_axes{"x", "y"}>, #sdy<list_of_axis_ref_lists[{"x"}, {}]>, #sdy<all_to_all_param_list[{"x"}: 0->1]>]
func.func private @shardings() attributes {
  a = #sdy.sharding<@grid,[{"x",?}p1,{?},{"y":(1)2}],replicated={"y":(2)2}>,
  b = #sdy.sharding_per_value<[<mesh<["z" = 8]>, [{}], unreduced={"z"}>, <@grid, []>]>,
  c = #sdy.op_sharding_rule<([ij, k], []) -> ([ij]) {i=2, j=2, k=6} reduction={k}, custom>,
  d = [#sdy<manual_axes{"x", "y"}>, #sdy<list_of_axis_ref_lists[{"x"}, {}]>, #sdy<all_to_all_param_list[{"x"}: 0->1]>]
}

// CHECK: @types(!stablehlo.token, !stablehlo.future<tensor<f32>>, !mhlo.async_bundle<tensor<i2>, !mhlo.token>)
// CHECK-SAME: -> (tensor<?x2xf32, #stablehlo.bounds<8, ?>>, tensor<?xf32, #mhlo.type_extensions<bounds = [3]>>)
func.func private @types(!stablehlo.token, !stablehlo.future<tensor<f32>>, !mhlo.async_bundle<tensor<i2>, !mhlo.token>)
  -> (tensor<?x2xf32, #stablehlo.type_extensions<bounds = [8, ?]>>, tensor<?xf32, #mhlo.type_extensions<bounds = [3]>>)

// CHECK: @properties(%arg0: tensor<2x2xf32> {mhlo.result_alias = #mhlo.result_alias<result_index = [0], must_alias>})
// CHECK-NEXT: stablehlo.dot_general %arg0, %arg0, contracting_dims = [1] x [0], precision = [HIGHEST, DEFAULT]
// CHECK-NEXT: stablehlo.custom_call @kernel(%0) {api_version = 2 : i32, backend_config = "x"}
func.func @properties(%x: tensor<2x2xf32> {mhlo.result_alias = #mhlo.result_alias<result_index = [0], must_alias>})
    -> tensor<2x2xf32> {
  %0 = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0], precision = [HIGHEST, DEFAULT]
    : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = stablehlo.custom_call @kernel(%0) {api_version = 2 : i32, backend_config = "x", has_side_effect = false}
    : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}
