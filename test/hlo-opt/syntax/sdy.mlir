// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Shardy's ops and attributes must print as they do in jaxlib 0.10.2.

sdy.mesh @mesh = <["x"=2, "y"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>

// CHECK-LABEL: @sharding_constraint(
// CHECK-NEXT: %0 = sdy.sharding_constraint %arg0 <@mesh, [{"x", ?}p1, {"y":(1)2}], replicated={"y":(2)2}> : tensor<4x6xf32>
func.func @sharding_constraint(%m: tensor<4x6xf32>) {
  %0 = sdy.sharding_constraint %m <@mesh,[{"x",?}p1,{"y":(1)2}],replicated={"y":(2)2}> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @reshard(
// CHECK-NEXT: %0 = sdy.reshard %arg0 <mesh<["a"=8]>, [{?}, {}]> : tensor<4x6xf32>
func.func @reshard(%m: tensor<4x6xf32>) {
  %0 = sdy.reshard %m <mesh<["a"=8]>, [{?}, {}]> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @data_flow_edge(
// CHECK-NEXT: %0 = sdy.data_flow_edge %arg0 sharding=<@mesh, [{"x"}, {}]> : tensor<4x6xf32>
func.func @data_flow_edge(%m: tensor<4x6xf32>) {
  %0 = sdy.data_flow_edge %m sharding=<@mesh, [{"x"}, {}]> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @func_data_flow_edge(
// CHECK-NEXT: %0 = sdy.func_data_flow_edge %arg0 : tensor<4x6xf32>
func.func @func_data_flow_edge(%m: tensor<4x6xf32>) {
  %0 = sdy.func_data_flow_edge %m : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @propagation_barrier(
// CHECK-NEXT: %0 = sdy.propagation_barrier %arg0 allowed_direction=BACKWARD : tensor<4x6xf32>
func.func @propagation_barrier(%m: tensor<4x6xf32>) {
  %0 = sdy.propagation_barrier %m allowed_direction=BACKWARD : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @sharding_group(
// CHECK-NEXT: sdy.sharding_group %arg0 group_id=3 : tensor<4x6xf32>
func.func @sharding_group(%m: tensor<4x6xf32>) {
  sdy.sharding_group %m group_id=3 : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @constant(
// CHECK-NEXT: %0 = sdy.constant dense<1> : tensor<i32>
func.func @constant() {
  %0 = sdy.constant dense<1> : tensor<i32>
  return
}

// CHECK-LABEL: @all_gather(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x6xf32>
// CHECK-NEXT: %1 = sdy.all_gather [{"x"}, {}] %0 out_sharding=<@mesh, [{}, {}]> : tensor<4x6xf32>
func.func @all_gather(%m: tensor<4x6xf32>) {
  %0 = stablehlo.abs %m {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x6xf32>
  %1 = sdy.all_gather [{"x"}, {}] %0 out_sharding=<@mesh, [{}, {}]> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @all_slice(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}]>]>} : tensor<4x6xf32>
// CHECK-NEXT: %1 = sdy.all_slice [{"x"}, {}] %0 out_sharding=<@mesh, [{"x"}, {}]> : tensor<4x6xf32>
func.func @all_slice(%m: tensor<4x6xf32>) {
  %0 = stablehlo.abs %m {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}]>]>} : tensor<4x6xf32>
  %1 = sdy.all_slice [{"x"}, {}] %0 out_sharding=<@mesh, [{"x"}, {}]> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @all_reduce(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : tensor<4x6xf32>
// CHECK-NEXT: %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, [{}, {}]> : tensor<4x6xf32>
func.func @all_reduce(%m: tensor<4x6xf32>) {
  %0 = stablehlo.abs %m {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : tensor<4x6xf32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, [{}, {}]> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @all_to_all(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x6xf32>
// CHECK-NEXT: %1 = sdy.all_to_all [{"x"}: 0->1] %0 out_sharding=<@mesh, [{}, {"x"}]> : tensor<4x6xf32>
func.func @all_to_all(%m: tensor<4x6xf32>) {
  %0 = stablehlo.abs %m {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x6xf32>
  %1 = sdy.all_to_all [{"x"}: 0->1] %0 out_sharding=<@mesh, [{}, {"x"}]> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @collective_permute(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x6xf32>
// CHECK-NEXT: %1 = sdy.collective_permute %0 out_sharding=<@mesh, [{"y":(1)2}, {}]> : tensor<4x6xf32>
func.func @collective_permute(%m: tensor<4x6xf32>) {
  %0 = stablehlo.abs %m {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x6xf32>
  %1 = sdy.collective_permute %0 out_sharding=<@mesh, [{"y":(1)2}, {}]> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @reduce_scatter(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : tensor<4x6xf32>
// CHECK-NEXT: %1 = sdy.reduce_scatter [{"x"}, {}] %0 out_sharding=<@mesh, [{"x"}, {}]> : tensor<4x6xf32>
func.func @reduce_scatter(%m: tensor<4x6xf32>) {
  %0 = stablehlo.abs %m {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : tensor<4x6xf32>
  %1 = sdy.reduce_scatter [{"x"}, {}] %0 out_sharding=<@mesh, [{"x"}, {}]> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @replicated_to_unreduced(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}]>]>} : tensor<4x6xf32>
// CHECK-NEXT: %1 = sdy.replicated_to_unreduced {"x"} %0 out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : tensor<4x6xf32>
func.func @replicated_to_unreduced(%m: tensor<4x6xf32>) {
  %0 = stablehlo.abs %m {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}]>]>} : tensor<4x6xf32>
  %1 = sdy.replicated_to_unreduced {"x"} %0 out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @sharded_to_unreduced(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x6xf32>
// CHECK-NEXT: %1 = sdy.sharded_to_unreduced [{"x"}, {}] %0 out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : tensor<4x6xf32>
func.func @sharded_to_unreduced(%m: tensor<4x6xf32>) {
  %0 = stablehlo.abs %m {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x6xf32>
  %1 = sdy.sharded_to_unreduced [{"x"}, {}] %0 out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : tensor<4x6xf32>
  return
}

// CHECK-LABEL: @manual_computation(
// CHECK-NEXT: %0 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%arg1: tensor<2xf32>) {
// CHECK-NEXT: sdy.return %arg1 : tensor<2xf32>
// CHECK-NEXT: } : (tensor<4xf32>) -> tensor<4xf32>
func.func @manual_computation(%f: tensor<4xf32>) {
  %0 = sdy.manual_computation(%f) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%x: tensor<2xf32>) {
    sdy.return %x : tensor<2xf32>
  } : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @named_computation(
// CHECK-NEXT: %0 = sdy.named_computation<"inner">(%arg0) in_shardings=[<@mesh, [{}]>] (%arg1: tensor<4xf32>) {
// CHECK-NEXT: sdy.return %arg1 : tensor<4xf32>
// CHECK-NEXT: } : (tensor<4xf32>) -> tensor<4xf32>
func.func @named_computation(%f: tensor<4xf32>) {
  %0 = sdy.named_computation<"inner">(%f) in_shardings=[<@mesh, [{}]>] (%x: tensor<4xf32>) {
    sdy.return %x : tensor<4xf32>
  } : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sharding_rule(
// CHECK-NEXT: %0 = stablehlo.custom_call @rule(%arg0, %arg1) {sdy.sharding_rule = #sdy.op_sharding_rule<([ij, k], [])->([ij]) {i=2, j=2, k=6} reduction={k} need_replication={j}, custom>} : (tensor<4x6xf32>, tensor<f32>) -> tensor<4xf32>
func.func @sharding_rule(%m: tensor<4x6xf32>, %s: tensor<f32>) {
  %0 = stablehlo.custom_call @rule(%m, %s) {sdy.sharding_rule = #sdy.op_sharding_rule<([ij,k],[])->([ij]){i=2,j=2,k=6}reduction={k}need_replication={j},custom>} : (tensor<4x6xf32>, tensor<f32>) -> tensor<4xf32>
  return
}
