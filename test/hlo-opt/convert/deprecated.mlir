// RUN: hlo-opt %s --stablehlo-legalize-deprecated-ops | FileCheck %s

// CHECK-LABEL: @broadcast(
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg0, dims = [1]
// CHECK: stablehlo.get_dimension_size %arg1, dim = 0
// CHECK: stablehlo.dynamic_broadcast_in_dim %arg1, %{{.*}}, dims = [1]
func.func @broadcast(%x: tensor<3xf32>, %y: tensor<?xf32>) -> (tensor<2x3xf32>, tensor<2x?xf32>) {
  %0 = stablehlo.broadcast %x, sizes = [2] : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.broadcast %y, sizes = [2] : (tensor<?xf32>) -> tensor<2x?xf32>
  return %0, %1 : tensor<2x3xf32>, tensor<2x?xf32>
}

// CHECK-LABEL: @create_token(
// CHECK-NEXT: stablehlo.after_all
func.func @create_token() -> !stablehlo.token {
  %0 = stablehlo.create_token : !stablehlo.token
  return %0 : !stablehlo.token
}

// CHECK-LABEL: @cross_replica_sum(
// CHECK-NEXT: stablehlo.all_reduce
// CHECK: stablehlo.add
func.func @cross_replica_sum(%x: tensor<f32>) -> tensor<f32> {
  %0 = "stablehlo.cross-replica-sum"(%x) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @dot(
// CHECK-NEXT: stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [HIGH, HIGH] {{.*}} -> tensor<2xf32>
func.func @dot(%x: tensor<2x3xf16>, %y: tensor<3xf16>) -> tensor<2xf32> {
  %0 = stablehlo.dot %x, %y, precision = [HIGH, HIGH] : (tensor<2x3xf16>, tensor<3xf16>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @einsum(
// CHECK: stablehlo.reduce{{.*}} across dimensions = [3]
// CHECK-NEXT: stablehlo.dot_general %0, %arg1, batching_dims = [0] x [0], contracting_dims = [2] x [1]
// CHECK-NEXT: stablehlo.transpose %1, dims = [0, 2, 1]
func.func @einsum(%x: tensor<5x2x3x7xf32>, %y: tensor<5x3x4xf32>) -> tensor<5x4x2xf32> {
  %0 = stablehlo.einsum %x, %y, config = "...abz, ...bc -> ...ca" : (tensor<5x2x3x7xf32>, tensor<5x3x4xf32>) -> tensor<5x4x2xf32>
  return %0 : tensor<5x4x2xf32>
}

// CHECK-LABEL: @implicit_einsum_result(
// CHECK-NEXT: stablehlo.transpose %arg0, dims = [1, 0]
func.func @implicit_einsum_result(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.unary_einsum %x, config = "ba" : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: @torch_index_select(
// CHECK: stablehlo.dynamic_gather{{.*}}offset_dims = [0, 3], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 2
func.func @torch_index_select(%x: tensor<?x5x3xf32>, %i: tensor<2x4xi32>) -> tensor<?x2x4x3xf32> {
  %0 = "stablehlo.torch_index_select"(%x, %i) {dim = -2, batch_dims = 0} : (tensor<?x5x3xf32>, tensor<2x4xi32>) -> tensor<?x2x4x3xf32>
  return %0 : tensor<?x2x4x3xf32>
}
