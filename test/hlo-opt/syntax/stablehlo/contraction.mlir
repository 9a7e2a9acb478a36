// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @dot(
// CHECK-NEXT: %0 = stablehlo.dot %arg0, %arg1, precision = [HIGH, DEFAULT] : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
func.func @dot(%m: tensor<4x6xf32>, %w: tensor<6x2xf32>) {
  %0 = "stablehlo.dot"(%m, %w) {precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision DEFAULT>]} : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
  return
}

// CHECK-LABEL: @dot_general(
// CHECK-NEXT: %0 = stablehlo.dot_general %arg0, %arg0, batching_dims = [0] x [0], contracting_dims = [1] x [1] : (tensor<2x6x3xf32>, tensor<2x6x3xf32>) -> tensor<2x3x3xf32>
func.func @dot_general(%stack: tensor<2x6x3xf32>) {
  %0 = "stablehlo.dot_general"(%stack, %stack) {dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>} : (tensor<2x6x3xf32>, tensor<2x6x3xf32>) -> tensor<2x3x3xf32>
  return
}

// CHECK-LABEL: @dot_general_with_algorithm(
// CHECK-NEXT: %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false> : (tensor<4x6xf32>, tensor<6xf32>) -> tensor<4xf32>
func.func @dot_general_with_algorithm(%m: tensor<4x6xf32>, %v: tensor<6xf32>) {
  %0 = "stablehlo.dot_general"(%m, %v) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>, algorithm = #stablehlo.dot_algorithm<lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false>} : (tensor<4x6xf32>, tensor<6xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @convolution(
// CHECK-NEXT{LITERAL}: %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 1], pad = [[1, 0], [0, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x8x3xf32>, tensor<3x3x3x5xf32>) -> tensor<1x4x6x5xf32>
func.func @convolution(%img: tensor<1x8x8x3xf32>, %ker: tensor<3x3x3x5xf32>) {
  %0 = "stablehlo.convolution"(%img, %ker) {dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, feature_group_count = 1, batch_group_count = 1, window_strides = array<i64: 2, 1>, padding = dense<[[1, 0], [0, 0]]> : tensor<2x2xi64>} : (tensor<1x8x8x3xf32>, tensor<3x3x3x5xf32>) -> tensor<1x4x6x5xf32>
  return
}

// CHECK-LABEL: @convolution_with_reversal(
// CHECK-NEXT: %0 = stablehlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {rhs_dilate = [2, 1], reverse = [true, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x8x3xf32>, tensor<3x3x3x5xf32>) -> tensor<1x4x6x5xf32>
func.func @convolution_with_reversal(%img: tensor<1x8x8x3xf32>, %ker: tensor<3x3x3x5xf32>) {
  %0 = "stablehlo.convolution"(%img, %ker) {dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, feature_group_count = 1, batch_group_count = 1, rhs_dilation = array<i64: 2, 1>, window_reversal = array<i1: true, false>} : (tensor<1x8x8x3xf32>, tensor<3x3x3x5xf32>) -> tensor<1x4x6x5xf32>
  return
}

// CHECK-LABEL: @dynamic_conv(
// CHECK-NEXT: %0 = "stablehlo.dynamic_conv"(%arg0, %arg1, %arg2) <{batch_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, feature_group_count = 1 : i64}> : (tensor<1x8x8x3xf32>, tensor<3x3x3x5xf32>, tensor<2x2xi32>) -> tensor<1x?x?x5xf32>
func.func @dynamic_conv(%img: tensor<1x8x8x3xf32>, %ker: tensor<3x3x3x5xf32>, %pads: tensor<2x2xi32>) {
  %0 = "stablehlo.dynamic_conv"(%img, %ker, %pads) {dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, feature_group_count = 1, batch_group_count = 1} : (tensor<1x8x8x3xf32>, tensor<3x3x3x5xf32>, tensor<2x2xi32>) -> tensor<1x?x?x5xf32>
  return
}

// CHECK-LABEL: @einsum(
// CHECK-NEXT: %0 = stablehlo.einsum %arg0, %arg1, config = "ij,jk->ik" : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
func.func @einsum(%m: tensor<4x6xf32>, %w: tensor<6x2xf32>) {
  %0 = "stablehlo.einsum"(%m, %w) {einsum_config = "ij,jk->ik"} : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
  return
}

// CHECK-LABEL: @unary_einsum(
// CHECK-NEXT: %0 = stablehlo.unary_einsum %arg0, config = "ij->i" : (tensor<4x6xf32>) -> tensor<4xf32>
func.func @unary_einsum(%m: tensor<4x6xf32>) {
  %0 = "stablehlo.unary_einsum"(%m) {einsum_config = "ij->i"} : (tensor<4x6xf32>) -> tensor<4xf32>
  return
}
