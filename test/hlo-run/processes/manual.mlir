// RUN: %grid 4 %s --print values | FileCheck %s --match-full-lines
// RUN: %grid 4 %s --print values --engine interpreter | FileCheck %s --match-full-lines
// RUN: %exits 1 hlo-run %s --partitions 2 2>&1 | FileCheck %s --check-prefix SMALL
// SMALL: error: {{.*}}but the program runs as 1 replica of 2 partitions

// Rows are sharded along "y" and then "x", so the shards belong to partitions 0, 2, 1 and 3.
// CHECK:      0,1,22,23,14,15,36,37
// CHECK-NEXT: 4,6,8,10
// CHECK-NEXT: 0,1,2,3,4,5,6,7

// Annotations alone: one process, whatever the module says.
// RUN: hlo-run %s --entry annotated --input 'dense<3> : tensor<4xi32>' | count 1
module attributes {mhlo.num_partitions = 4 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func @main() -> (tensor<4x2xi32>, tensor<2x2xi32>, tensor<4x2xi32>) {
    %ramp = stablehlo.iota dim = 0 : tensor<8xi32>
    %x = stablehlo.reshape %ramp : (tensor<8xi32>) -> tensor<4x2xi32>
    %0:3 = sdy.manual_computation(%x, %x) in_shardings=[<@mesh, [{"y", "x"}, {}]>, <@mesh, [{"x"}, {"y"}]>]
        out_shardings=[<@mesh, [{"y", "x"}, {}]>, <@mesh, [{}, {"y"}]>, <@mesh, [{"x"}, {"y"}]>] manual_axes={"x", "y"}
        (%row: tensor<1x2xi32>, %block: tensor<2x1xi32>) {
      %partition = stablehlo.partition_id : tensor<ui32>
      %signed = stablehlo.convert %partition : (tensor<ui32>) -> tensor<i32>
      %ten = stablehlo.constant dense<10> : tensor<i32>
      %mark = stablehlo.multiply %signed, %ten : tensor<i32>
      %marks = stablehlo.broadcast_in_dim %mark, dims = [] : (tensor<i32>) -> tensor<1x2xi32>
      %marked = stablehlo.add %row, %marks : tensor<1x2xi32>
      %sum = "stablehlo.all_reduce"(%block) ({
      ^bb0(%a: tensor<i32>, %b: tensor<i32>):
        %1 = stablehlo.add %a, %b : tensor<i32>
        stablehlo.return %1 : tensor<i32>
      }) {replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, use_global_device_ids,
          channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>} : (tensor<2x1xi32>) -> tensor<2x1xi32>
      sdy.return %marked, %sum, %block : tensor<1x2xi32>, tensor<2x1xi32>, tensor<2x1xi32>
    } : (tensor<4x2xi32>, tensor<4x2xi32>) -> (tensor<4x2xi32>, tensor<2x2xi32>, tensor<4x2xi32>)
    return %0#0, %0#1, %0#2 : tensor<4x2xi32>, tensor<2x2xi32>, tensor<4x2xi32>
  }

  func.func @annotated(%x: tensor<4xi32>) -> tensor<4xi32> {
    %0 = sdy.sharding_constraint %x <@mesh, [{"x"}]> : tensor<4xi32>
    return %0 : tensor<4xi32>
  }
}
