// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is spelled as in MHLO of 2020, and keeps that spelling wherever its syntax shows one.

// CHECK-LABEL: @dot(
// CHECK-NEXT: %0 = "mhlo.dot"(%arg0, %arg1) <{precision_config = ["HIGH", "DEFAULT"]}> : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
func.func @dot(%m: tensor<4x6xf32>, %w: tensor<6x2xf32>) {
  %0 = "mhlo.dot"(%m, %w) {precision_config = ["HIGH", "DEFAULT"]} : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
  return
}

// CHECK-LABEL: @dot_general(
// CHECK-NEXT: %0 = "mhlo.dot_general"(%arg0, %arg0) <{dot_dimension_numbers = {lhs_batching_dimensions = dense<0> : tensor<1xi64>, lhs_contracting_dimensions = dense<1> : tensor<1xi64>, rhs_batching_dimensions = dense<0> : tensor<1xi64>, rhs_contracting_dimensions = dense<1> : tensor<1xi64>}}> : (tensor<2x6x3xf32>, tensor<2x6x3xf32>) -> tensor<2x3x3xf32>
func.func @dot_general(%stack: tensor<2x6x3xf32>) {
  %0 = "mhlo.dot_general"(%stack, %stack) {dot_dimension_numbers = {lhs_batching_dimensions = dense<[0]> : tensor<1xi64>, rhs_batching_dimensions = dense<[0]> : tensor<1xi64>, lhs_contracting_dimensions = dense<[1]> : tensor<1xi64>, rhs_contracting_dimensions = dense<[1]> : tensor<1xi64>}} : (tensor<2x6x3xf32>, tensor<2x6x3xf32>) -> tensor<2x3x3xf32>
  return
}

// CHECK-LABEL: @convolution(
// CHECK-NEXT{LITERAL}: %0 = mhlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 1], pad = [[1, 0], [0, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x8x3xf32>, tensor<3x3x3x5xf32>) -> tensor<1x4x6x5xf32>
func.func @convolution(%img: tensor<1x8x8x3xf32>, %ker: tensor<3x3x3x5xf32>) {
  %0 = "mhlo.convolution"(%img, %ker) {dimension_numbers = {input_batch_dimension = 0, input_feature_dimension = 3, input_spatial_dimensions = dense<[1, 2]> : tensor<2xi64>, kernel_input_feature_dimension = 2, kernel_output_feature_dimension = 3, kernel_spatial_dimensions = dense<[0, 1]> : tensor<2xi64>, output_batch_dimension = 0, output_feature_dimension = 3, output_spatial_dimensions = dense<[1, 2]> : tensor<2xi64>}, feature_group_count = 1, batch_group_count = 1, window_strides = dense<[2, 1]> : tensor<2xi64>, padding = dense<[[1, 0], [0, 0]]> : tensor<2x2xi64>} : (tensor<1x8x8x3xf32>, tensor<3x3x3x5xf32>) -> tensor<1x4x6x5xf32>
  return
}

// CHECK-LABEL: @einsum(
// CHECK-NEXT: %0 = "mhlo.einsum"(%arg0, %arg1) <{einsum_config = "ij,jk->ik"}> : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
func.func @einsum(%m: tensor<4x6xf32>, %w: tensor<6x2xf32>) {
  %0 = "mhlo.einsum"(%m, %w) {einsum_config = "ij,jk->ik"} : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
  return
}

// CHECK-LABEL: @unary_einsum(
// CHECK-NEXT: %0 = "mhlo.unary_einsum"(%arg0) <{einsum_config = "ij->i"}> : (tensor<4x6xf32>) -> tensor<4xf32>
func.func @unary_einsum(%m: tensor<4x6xf32>) {
  %0 = "mhlo.unary_einsum"(%m) {einsum_config = "ij->i"} : (tensor<4x6xf32>) -> tensor<4xf32>
  return
}
