// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @iota(
// CHECK: linalg.index 1
// CHECK: arith.sitofp
func.func @iota() -> tensor<2x3xf32> {
  %r = stablehlo.iota dim = 1 : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @dynamic_iota(
// CHECK: must not be negative
// CHECK: linalg.index 0
func.func @dynamic_iota(%n: tensor<1xi32>) -> tensor<?xi32> {
  %r = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// CHECK-LABEL: @broadcast(
// CHECK: (d0, d1, d2) -> (0, d0)
func.func @broadcast(%x: tensor<1x3xf32>) -> tensor<3x4x2xf32> {
  %r = stablehlo.broadcast_in_dim %x, dims = [2, 0] : (tensor<1x3xf32>) -> tensor<3x4x2xf32>
  return %r : tensor<3x4x2xf32>
}

// CHECK-LABEL: @splat(
// CHECK: linalg.fill
func.func @splat(%x: tensor<f32>) -> tensor<3xf32> {
  %r = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<f32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: @may_expand(
// CHECK: must be 1 or as large
// CHECK: arith.select
// CHECK: tensor.extract %arg0
func.func @may_expand(%x: tensor<?xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
  %r = stablehlo.dynamic_broadcast_in_dim %x, %n, dims = [0] : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @reshape(
// CHECK: dense<[2, 3]> : tensor<2xindex>
// CHECK: tensor.reshape
func.func @reshape(%x: tensor<6xf32>) -> tensor<2x3xf32> {
  %r = stablehlo.reshape %x : (tensor<6xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @dynamic_reshape(
// CHECK: the numbers of elements before and after
// CHECK: tensor.reshape
func.func @dynamic_reshape(%x: tensor<?xf32>, %n: tensor<2xi32>) -> tensor<?x?xf32> {
  %r = stablehlo.dynamic_reshape %x, %n : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: @transpose(
// CHECK: (d0, d1, d2) -> (d2, d0, d1)
func.func @transpose(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %r = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  return %r : tensor<3x4x2xf32>
}

// CHECK-LABEL: @reverse(
// CHECK: (d0) -> (-d0 + 4)
func.func @reverse(%x: tensor<5xf32>) -> tensor<5xf32> {
  %r = stablehlo.reverse %x, dims = [0] : tensor<5xf32>
  return %r : tensor<5xf32>
}

// CHECK-LABEL: @concatenate(
// CHECK: insert_slice %arg0 into %{{.*}}[0] [2] [1]
// CHECK: insert_slice %arg1 into %{{.*}}[2] [3] [1]
func.func @concatenate(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<5xf32> {
  %r = stablehlo.concatenate %x, %y, dim = 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// CHECK-LABEL: @slice(
// CHECK: extract_slice %arg0[1] [3] [3]
func.func @slice(%x: tensor<9xf32>) -> tensor<3xf32> {
  %r = stablehlo.slice %x [1:8:3] : (tensor<9xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: @pad_crops(
// CHECK: extract_slice %arg0[2] [3] [1]
// CHECK: linalg.fill
// CHECK: insert_slice {{.*}}[1] [3] [2]
func.func @pad_crops(%x: tensor<5xf32>, %v: tensor<f32>) -> tensor<8xf32> {
  %r = stablehlo.pad %x, %v, low = [-3], high = [2], interior = [1] : (tensor<5xf32>, tensor<f32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @dynamic_pad(
// CHECK: interior padding must not be negative
// CHECK: tensor.insert_slice
func.func @dynamic_pad(%x: tensor<5xf32>, %v: tensor<f32>, %n: tensor<1xi32>) -> tensor<?xf32> {
  %r = stablehlo.dynamic_pad %x, %v, %n, %n, %n : (tensor<5xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @bounded(
// CHECK: the size of dimension 0 must be in 0..=8
// CHECK: arith.index_cast {{.*}} index to i32
func.func @bounded(%x: tensor<8xf32>, %n: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<8xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<8>>
  %r = stablehlo.get_dimension_size %0, dim = 0 : (tensor<?xf32, #stablehlo.bounds<8>>) -> tensor<i32>
  return %r : tensor<i32>
}
