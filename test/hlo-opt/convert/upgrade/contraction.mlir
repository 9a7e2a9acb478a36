// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @dot(
// CHECK: [#mhlo<precision HIGH>, #mhlo<precision DEFAULT>]
func.func @dot() {
  %0 = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %1 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.dot"(%0, %1) {precision_config = ["HIGH", "DEFAULT"]} : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<[14, 32]> : tensor<2xi32>
  return
}

// CHECK-LABEL: func.func @dot_general(
// CHECK: #mhlo.dot<lhs_batching_dimensions = [0]
func.func @dot_general() {
  %0 = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %1 = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %result = "mhlo.dot_general"(%0, %1) {
    dot_dimension_numbers = {
      lhs_batching_dimensions = dense<[0]> : tensor<1xi64>, rhs_batching_dimensions = dense<[0]> : tensor<1xi64>,
      lhs_contracting_dimensions = dense<[1]> : tensor<1xi64>, rhs_contracting_dimensions = dense<[1]> : tensor<1xi64>
    }
  } : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<[14, 77]> : tensor<2xi32>
  return
}

// CHECK-LABEL: func.func @convolution(
// CHECK: dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f]
func.func @convolution() {
  %0 = mhlo.constant dense<[[[1], [2], [3]]]> : tensor<1x3x1xi32>
  %1 = mhlo.constant dense<[[[1]], [[10]]]> : tensor<2x1x1xi32>
  %result = "mhlo.convolution"(%0, %1) {
    dimension_numbers = {
      input_batch_dimension = 0, input_feature_dimension = 2, input_spatial_dimensions = dense<[1]> : tensor<1xi64>,
      kernel_input_feature_dimension = 1, kernel_output_feature_dimension = 2,
      kernel_spatial_dimensions = dense<[0]> : tensor<1xi64>,
      output_batch_dimension = 0, output_feature_dimension = 2, output_spatial_dimensions = dense<[1]> : tensor<1xi64>
    },
    feature_group_count = 1, batch_group_count = 1
  } : (tensor<1x3x1xi32>, tensor<2x1x1xi32>) -> tensor<1x2x1xi32>
  check.expect_eq_const %result, dense<[[[21], [32]]]> : tensor<1x2x1xi32>
  return
}

// CHECK-LABEL: func.func @einsum(
// CHECK: mhlo.einsum
func.func @einsum() {
  %0 = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %1 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.einsum"(%0, %1) {einsum_config = "ab,b->a"} : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<[14, 32]> : tensor<2xi32>
  return
}

// CHECK-LABEL: func.func @unary_einsum(
// CHECK: mhlo.select
// CHECK: mhlo.reduce
func.func @unary_einsum() {
  %0 = mhlo.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %result = "mhlo.unary_einsum"(%0) {einsum_config = "aa->a"} : (tensor<2x2xi32>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<[1, 4]> : tensor<2xi32>
  return
}

func.func @main() {
  call @dot() : () -> ()
  call @dot_general() : () -> ()
  call @convolution() : () -> ()
  call @einsum() : () -> ()
  call @unary_einsum() : () -> ()
  return
}
