// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @identities(
// CHECK-NEXT: return %arg0
func.func @identities(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.transpose %x, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = stablehlo.broadcast %1, sizes = [] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = stablehlo.reshape %2 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %4 = stablehlo.reverse %3, dims = [] : tensor<2x3xf32>
  return %4 : tensor<2x3xf32>
}

// CHECK-LABEL: @merge_transposes(
// CHECK-NEXT: stablehlo.transpose %arg0, dims = [1, 0, 2]
// CHECK-NEXT: return
func.func @merge_transposes(%x: tensor<2x3x?xf32>) -> tensor<3x2x?xf32> {
  %0 = stablehlo.transpose %x, dims = [2, 0, 1] : (tensor<2x3x?xf32>) -> tensor<?x2x3xf32>
  %1 = stablehlo.transpose %0, dims = [2, 1, 0] : (tensor<?x2x3xf32>) -> tensor<3x2x?xf32>
  return %1 : tensor<3x2x?xf32>
}

// CHECK-LABEL: @merge_broadcasts(
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg0, dims = [1]
// CHECK-NEXT: return
func.func @merge_broadcasts(%x: tensor<3xf32>) -> tensor<4x3x2xf32> {
  %0 = stablehlo.reshape %x : (tensor<3xf32>) -> tensor<3x1xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0, 2] : (tensor<3x1xf32>) -> tensor<3x2x4xf32>
  %2 = stablehlo.transpose %1, dims = [2, 0, 1] : (tensor<3x2x4xf32>) -> tensor<4x3x2xf32>
  return %2 : tensor<4x3x2xf32>
}

// CHECK-LABEL: @place_iota(
// CHECK-NEXT: stablehlo.iota dim = 1
// CHECK-NEXT: return
func.func @place_iota() -> tensor<2x1000000xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<1000000xi32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<1000000xi32>) -> tensor<2x1000000xi32>
  return %1 : tensor<2x1000000xi32>
}

// CHECK-LABEL: @transpose_units(
// CHECK-NEXT: stablehlo.reshape %arg0
func.func @transpose_units(%x: tensor<2x1x3xf32>) -> tensor<1x2x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0, 2] : (tensor<2x1x3xf32>) -> tensor<1x2x3xf32>
  return %0 : tensor<1x2x3xf32>
}

// CHECK-LABEL: @broadcast_permutes(
// CHECK-NEXT: stablehlo.transpose %arg0, dims = [2, 0, 1]
func.func @broadcast_permutes(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1, 2, 0] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  return %0 : tensor<4x2x3xf32>
}

// CHECK-LABEL: @merge_reshapes(
// CHECK-NEXT: stablehlo.reshape %arg0
// CHECK-NEXT: return
func.func @merge_reshapes(%x: tensor<6xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<6xf32>) -> tensor<1x6xf32>
  %1 = stablehlo.reshape %0 : (tensor<1x6xf32>) -> tensor<2x3xf32>
  %2 = stablehlo.reshape %1 : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// CHECK-LABEL: @reshape_broadcast(
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg0, dims = [] : (tensor<f32>) -> tensor<3x2xf32>
func.func @reshape_broadcast(%x: tensor<f32>) -> tensor<3x2xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<f32>) -> tensor<6xf32>
  %1 = stablehlo.reshape %0 : (tensor<6xf32>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @reverses(
// CHECK-NEXT: stablehlo.reverse %arg0, dims = [2]
// CHECK-NEXT: return
func.func @reverses(%x: tensor<2x1x3xf32>) -> tensor<2x1x3xf32> {
  %0 = stablehlo.reverse %x, dims = [0, 1] : tensor<2x1x3xf32>
  %1 = stablehlo.reverse %0, dims = [2, 0] : tensor<2x1x3xf32>
  return %1 : tensor<2x1x3xf32>
}
