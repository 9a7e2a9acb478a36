// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @empty_contraction(
// CHECK-NEXT: stablehlo.constant dense<0.0
func.func @empty_contraction(%x: tensor<2x0xf32>, %y: tensor<0x3xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x0xf32>, tensor<0x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @absorb_transposes(
// CHECK-NEXT: stablehlo.dot_general %arg0, %arg1, batching_dims = [1] x [2], contracting_dims = [0] x [1], precision = [HIGH, HIGH]
func.func @absorb_transposes(%x: tensor<4x5x2xf32>, %y: tensor<3x4x5xf32>) -> tensor<5x2x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 2, 0] : (tensor<4x5x2xf32>) -> tensor<5x2x4xf32>
  %1 = stablehlo.transpose %y, dims = [2, 1, 0] : (tensor<3x4x5xf32>) -> tensor<5x4x3xf32>
  %2 = stablehlo.dot_general %0, %1, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [HIGH, HIGH]
      : (tensor<5x2x4xf32>, tensor<5x4x3xf32>) -> tensor<5x2x3xf32>
  return %2 : tensor<5x2x3xf32>
}

// CHECK-LABEL: @free_dimensions_keep_their_order(
// CHECK-NEXT: stablehlo.transpose
func.func @free_dimensions_keep_their_order(%x: tensor<2x2x4xf32>, %y: tensor<4xf32>) -> tensor<2x2xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0, 2] : (tensor<2x2x4xf32>) -> tensor<2x2x4xf32>
  %1 = stablehlo.dot_general %0, %y, contracting_dims = [2] x [0] : (tensor<2x2x4xf32>, tensor<4xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @swap_dot_operands(
// CHECK-NEXT: stablehlo.dot_general %arg1, %arg0, contracting_dims = [0] x [1]
// CHECK-NEXT: return
func.func @swap_dot_operands(%x: tensor<2x4xf32>, %y: tensor<4x3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x4xf32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @binary_einsum(
// CHECK-NEXT: stablehlo.constant dense<1.0
// CHECK-NEXT: stablehlo.einsum %cst, %arg0, config = ",ab->a"
func.func @binary_einsum(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %0 = stablehlo.unary_einsum %x, config = "ab->a" : (tensor<2x3xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
