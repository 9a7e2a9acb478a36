// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @replica_id(
// CHECK-NEXT: %0 = mhlo.replica_id : tensor<ui32>
func.func @replica_id() {
  %0 = "mhlo.replica_id"() : () -> tensor<ui32>
  return
}

// CHECK-LABEL: @partition_id(
// CHECK-NEXT: %0 = mhlo.partition_id : tensor<ui32>
func.func @partition_id() {
  %0 = "mhlo.partition_id"() : () -> tensor<ui32>
  return
}

// CHECK-LABEL: @all_gather(
// CHECK-NEXT{LITERAL}: %0 = "mhlo.all_gather"(%arg0) <{all_gather_dim = 0 : i64, channel_handle = #mhlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids}> : (tensor<4xf32>) -> tensor<8xf32>
func.func @all_gather(%f: tensor<4xf32>) {
  %0 = "mhlo.all_gather"(%f) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #mhlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// CHECK-LABEL: @all_reduce(
// CHECK-NEXT{LITERAL}: %0 = "mhlo.all_reduce"(%arg0) <{channel_handle = #mhlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
// CHECK-NEXT: ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
// CHECK-NEXT: %1 = mhlo.add %arg1, %arg2 : tensor<f32>
// CHECK-NEXT: mhlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4xf32>) -> tensor<4xf32>
func.func @all_reduce(%f: tensor<4xf32>) {
  %0 = "mhlo.all_reduce"(%f) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = mhlo.add %x, %y : tensor<f32>
    mhlo.return %sum : tensor<f32>
  }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #mhlo.channel_handle<handle = 1, type = 1>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @all_to_all(
// CHECK-NEXT{LITERAL}: %0 = "mhlo.all_to_all"(%arg0) <{concat_dimension = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<4x6xf32>) -> tensor<2x12xf32>
func.func @all_to_all(%m: tensor<4x6xf32>) {
  %0 = "mhlo.all_to_all"(%m) {split_dimension = 0, concat_dimension = 1, split_count = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x6xf32>) -> tensor<2x12xf32>
  return
}

// CHECK-LABEL: @reduce_scatter(
// CHECK-NEXT{LITERAL}: %0 = "mhlo.reduce_scatter"(%arg0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 0 : i64}> ({
// CHECK-NEXT: ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
// CHECK-NEXT: %1 = mhlo.add %arg1, %arg2 : tensor<f32>
// CHECK-NEXT: mhlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4xf32>) -> tensor<2xf32>
func.func @reduce_scatter(%f: tensor<4xf32>) {
  %0 = "mhlo.reduce_scatter"(%f) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = mhlo.add %x, %y : tensor<f32>
    mhlo.return %sum : tensor<f32>
  }) {scatter_dimension = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// CHECK-LABEL: @collective_broadcast(
// CHECK-NEXT{LITERAL}: %0 = "mhlo.collective_broadcast"(%arg0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
func.func @collective_broadcast(%f: tensor<4xf32>) {
  %0 = "mhlo.collective_broadcast"(%f) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @collective_permute(
// CHECK-NEXT{LITERAL}: %0 = "mhlo.collective_permute"(%arg0) <{source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
func.func @collective_permute(%f: tensor<4xf32>) {
  %0 = "mhlo.collective_permute"(%f) {source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @cross_replica_sum(
// CHECK-NEXT{LITERAL}: %0 = "mhlo.cross-replica-sum"(%arg0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
func.func @cross_replica_sum(%f: tensor<4xf32>) {
  %0 = "mhlo.cross-replica-sum"(%f) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @infeed(
// CHECK-NEXT: %0:2 = "mhlo.infeed"(%arg0) <{infeed_config = ""}> : (!mhlo.token) -> (tensor<4xf32>, !mhlo.token)
func.func @infeed(%t: !mhlo.token) {
  %0:2 = "mhlo.infeed"(%t) : (!mhlo.token) -> (tensor<4xf32>, !mhlo.token)
  return
}

// CHECK-LABEL: @outfeed(
// CHECK-NEXT: %0 = "mhlo.outfeed"(%arg0, %arg1) <{outfeed_config = ""}> : (tensor<4xf32>, !mhlo.token) -> !mhlo.token
func.func @outfeed(%f: tensor<4xf32>, %t: !mhlo.token) {
  %0 = "mhlo.outfeed"(%f, %t) : (tensor<4xf32>, !mhlo.token) -> !mhlo.token
  return
}

// CHECK-LABEL: @send(
// CHECK-NEXT: %0 = "mhlo.send"(%arg0, %arg1) <{channel_handle = #mhlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true}> : (tensor<4xf32>, !mhlo.token) -> !mhlo.token
func.func @send(%f: tensor<4xf32>, %t: !mhlo.token) {
  %0 = "mhlo.send"(%f, %t) {channel_handle = #mhlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true} : (tensor<4xf32>, !mhlo.token) -> !mhlo.token
  return
}

// CHECK-LABEL: @recv(
// CHECK-NEXT: %0:2 = "mhlo.recv"(%arg0) <{channel_handle = #mhlo.channel_handle<handle = 1, type = 3>, is_host_transfer = true}> : (!mhlo.token) -> (tensor<4xf32>, !mhlo.token)
func.func @recv(%t: !mhlo.token) {
  %0:2 = "mhlo.recv"(%t) {channel_handle = #mhlo.channel_handle<handle = 1, type = 3>, is_host_transfer = true} : (!mhlo.token) -> (tensor<4xf32>, !mhlo.token)
  return
}
