// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @dot_general(
// CHECK: linalg.fill
// CHECK: -> (d0, d1, d3)>, {{.*}} -> (d0, d2, d3)>, {{.*}} -> (d0, d1, d2)>
// CHECK: arith.extsi
// CHECK: arith.muli
// CHECK: arith.addi
func.func @dot_general(%x: tensor<2x3x4xi8>, %y: tensor<2x5x4xi8>) -> tensor<2x3x5xi32> {
  %r = stablehlo.dot_general %x, %y, batching_dims = [0] x [0], contracting_dims = [2] x [2]
      : (tensor<2x3x4xi8>, tensor<2x5x4xi8>) -> tensor<2x3x5xi32>
  return %r : tensor<2x3x5xi32>
}

// CHECK-LABEL: @convolution(
// CHECK: insert_slice %arg0 into {{.*}}[0, 1, 0]
// CHECK: -> (d0, d1 * 2 + d3 * 2, d4)>, {{.*}} -> (d3, d4, d2)>
func.func @convolution(%x: tensor<1x7x2xf32>, %k: tensor<3x2x4xf32>) -> tensor<1x3x4xf32> {
  %r = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2],
      pad = [[1, 1]], rhs_dilate = [2]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x7x2xf32>, tensor<3x2x4xf32>) -> tensor<1x3x4xf32>
  return %r : tensor<1x3x4xf32>
}

// CHECK-LABEL: @grouped(
// CHECK: -> (d0, d1 + d4, d2, d5)>, {{.*}} -> (d4, d5, d2, d3)>
// CHECK-SAME: tensor<1x7x2x2xf32>, tensor<3x2x2x3xf32>
func.func @grouped(%x: tensor<1x7x4xf32>, %k: tensor<3x2x6xf32>) -> tensor<1x5x6xf32> {
  %r = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {}
      {batch_group_count = 1 : i64, feature_group_count = 2 : i64}
      : (tensor<1x7x4xf32>, tensor<3x2x6xf32>) -> tensor<1x5x6xf32>
  return %r : tensor<1x5x6xf32>
}

// CHECK-LABEL: @dynamic_conv(
// CHECK: tensor.insert_slice {{.*}} into tensor<1x?x2xf32>
// CHECK: arith.mulf
func.func @dynamic_conv(%x: tensor<1x7x2xf32>, %k: tensor<3x2x4xf32>, %p: tensor<1x2xi32>) -> tensor<1x?x4xf32> {
  %r = "stablehlo.dynamic_conv"(%x, %k, %p) <{batch_group_count = 1 : i64, feature_group_count = 1 : i64,
      dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>}>
      : (tensor<1x7x2xf32>, tensor<3x2x4xf32>, tensor<1x2xi32>) -> tensor<1x?x4xf32>
  return %r : tensor<1x?x4xf32>
}
