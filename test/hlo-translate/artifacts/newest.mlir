// RUN: hlo-opt %s -o %t
// RUN: hlo-translate --serialize --target=current %s | hlo-opt | diff - %t

sdy.mesh @mesh = <["x"=2]>

func.func private @types(
  tensor<2x!quant.uniform<i8:f32:0, {0.5:1, 2.0:-1}>>, !stablehlo.future<tensor<f4E2M1FN>>, memref<2xi2>
)

func.func @main(%x: tensor<2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %root: tensor<1xi32>) -> tensor<f32> {
  %0 = sdy.sharding_constraint %x <@mesh, [{}]> : tensor<2xf32>
  %1 = stablehlo.tan %0 {
    result_accuracy = #stablehlo.result_accuracy<atol = 1.0e-5, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>
  } : tensor<2xf32>
  %2 = "stablehlo.collective_broadcast"(%1, %root) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, has_dynamic_root}
      : (tensor<2xf32>, tensor<1xi32>) -> tensor<2xf32>
  %3 = "stablehlo.all_gather"(%2) {
    all_gather_dim = 0,
    replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x">]>
  } : (tensor<2xf32>) -> tensor<4xf32>
  %4 = stablehlo.dot_general %3, %3, contracting_dims = [0] x [0], algorithm = <
    lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1,
    rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false
  > : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  %5 = stablehlo.custom_call @target(%4) {api_version = 4 : i32, backend_config = {count = 1}} : (tensor<f32>) -> tensor<f32>
  return %5 : tensor<f32>
}
