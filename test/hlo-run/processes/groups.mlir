// The four ways of forming groups, on 2 replicas of 2 partitions. Each process brings its own number.
// RUN: %grid 4 %s --print values | FileCheck %s --match-full-lines
// RUN: %grid 4 %s --print values --engine interpreter | FileCheck %s --match-full-lines

// CHECK:      0,2,0,1,0,2,1,3,3,0,0,2
// CHECK-NEXT: 1,3,1,1,0,2,1,3,1,2,1,3
// CHECK-NEXT: 0,2,0,3,0,2,1,3,1,2,0,2
// CHECK-NEXT: 1,3,3,3,0,2,1,3,3,0,1,3
module attributes {mhlo.num_replicas = 2 : i32, mhlo.num_partitions = 2 : i32} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func @main() -> tensor<12xui32> {
    %replica = stablehlo.replica_id : tensor<ui32>
    %partition = stablehlo.partition_id : tensor<ui32>
    %twice = stablehlo.add %replica, %replica : tensor<ui32>
    %number = stablehlo.add %twice, %partition : tensor<ui32>
    %x = stablehlo.reshape %number : (tensor<ui32>) -> tensor<1xui32>
    %replicas = "stablehlo.all_gather"(%x) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}
        : (tensor<1xui32>) -> tensor<2xui32>
    %kept = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[1, 1]]> : tensor<1x2xi64>,
        channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>} : (tensor<1xui32>) -> tensor<1xui32>
    %partitions = "stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>,
        channel_handle = #stablehlo.channel_handle<handle = 2, type = 0>} : (tensor<1xui32>) -> tensor<1xui32>
    %both = "stablehlo.all_gather"(%x) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>,
        channel_handle = #stablehlo.channel_handle<handle = 3, type = 0>} : (tensor<1xui32>) -> tensor<4xui32>
    %flat = "stablehlo.all_gather"(%x) {all_gather_dim = 0, replica_groups = dense<[[3, 0], [1, 2]]> : tensor<2x2xi64>,
        channel_handle = #stablehlo.channel_handle<handle = 4, type = 0>, use_global_device_ids}
        : (tensor<1xui32>) -> tensor<2xui32>
    %along = "stablehlo.all_gather"(%x) {all_gather_dim = 0, use_global_device_ids,
        replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x">]>,
        channel_handle = #stablehlo.channel_handle<handle = 5, type = 0>} : (tensor<1xui32>) -> tensor<2xui32>
    %all = stablehlo.concatenate %replicas, %kept, %partitions, %both, %flat, %along, dim = 0
        : (tensor<2xui32>, tensor<1xui32>, tensor<1xui32>, tensor<4xui32>, tensor<2xui32>, tensor<2xui32>)
        -> tensor<12xui32>
    return %all : tensor<12xui32>
  }
}
