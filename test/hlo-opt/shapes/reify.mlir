// Sizes are computed without the ops whose results they describe, and are right for given argument types.
// RUN: hlo-opt %s --hlo-reify-result-shapes --canonicalize | FileCheck %s --check-prefix=IR --implicit-check-not=f32
// RUN: hlo-opt %s --hlo-reify-result-shapes --stablehlo-refine-arguments='types=tensor<5x3xf16>' --stablehlo-refine-shapes | FileCheck %s

// IR: stablehlo.get_dimension_size %arg0
// CHECK-DAG: %[[JOINED:.*]] = stablehlo.constant dense<10> : tensor<i32>
// CHECK-DAG: %[[PADDED:.*]] = stablehlo.constant dense<8> : tensor<i32>
// CHECK-DAG: %[[POOLED:.*]] = stablehlo.constant dense<4> : tensor<i32>
// CHECK-DAG: %[[PRODUCT:.*]] = stablehlo.constant dense<3> : tensor<i32>
// CHECK: return %[[JOINED]], %[[PADDED]], %[[POOLED]], %[[PRODUCT]]
func.func @main(%half: tensor<?x?xf16>) -> (tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) {
  %x = stablehlo.convert %half : (tensor<?x?xf16>) -> tensor<?x?xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %joined = stablehlo.concatenate %x, %x, dim = 0 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %turned = stablehlo.transpose %joined, dims = [1, 0] : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %padded = stablehlo.pad %turned, %zero, low = [1, 0], high = [2, 0], interior = [1, 0] : (tensor<?x?xf32>, tensor<f32>) -> tensor<?x?xf32>
  %pooled = "stablehlo.reduce_window"(%joined, %zero) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) {window_dimensions = array<i64: 3, 1>, window_strides = array<i64: 2, 1>} : (tensor<?x?xf32>, tensor<f32>) -> tensor<?x?xf32>
  %product = stablehlo.dot_general %padded, %joined, contracting_dims = [1] x [0] : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %0 = stablehlo.get_dimension_size %turned, dim = 1 : (tensor<?x?xf32>) -> tensor<i32>
  %1 = stablehlo.get_dimension_size %product, dim = 0 : (tensor<?x?xf32>) -> tensor<i32>
  %2 = stablehlo.get_dimension_size %pooled, dim = 0 : (tensor<?x?xf32>) -> tensor<i32>
  %3 = stablehlo.get_dimension_size %product, dim = 1 : (tensor<?x?xf32>) -> tensor<i32>
  return %0, %1, %2, %3 : tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>
}
