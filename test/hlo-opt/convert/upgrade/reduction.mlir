// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @reduce(
// CHECK: mhlo.reduce
func.func @reduce() {
  %0 = mhlo.constant dense<[1.0, 3.0, 2.0]> : tensor<3xf32>
  %1 = mhlo.constant dense<0.0> : tensor<f32>
  %result = "mhlo.reduce"(%0, %1) ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %r = "mhlo.add"(%p, %q) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "mhlo.return"(%r) : (tensor<f32>) -> ()
  }) {dimensions = dense<[0]> : tensor<1xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<6.0> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @reduce_window(
// CHECK: mhlo.reduce_window
func.func @reduce_window() {
  %0 = mhlo.constant dense<[1.0, 3.0, 2.0]> : tensor<3xf32>
  %1 = mhlo.constant dense<0.0> : tensor<f32>
  %result = "mhlo.reduce_window"(%0, %1) ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %r = "mhlo.add"(%p, %q) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "mhlo.return"(%r) : (tensor<f32>) -> ()
  }) {window_dimensions = dense<[2]> : tensor<1xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<2xf32>
  check.expect_almost_eq_const %result, dense<[4.0, 5.0]> : tensor<2xf32>
  return
}

// CHECK-LABEL: func.func @select_and_scatter(
// CHECK: mhlo.select_and_scatter
func.func @select_and_scatter() {
  %0 = mhlo.constant dense<[1.0, 3.0, 2.0]> : tensor<3xf32>
  %1 = mhlo.constant dense<[5.0, 7.0]> : tensor<2xf32>
  %2 = mhlo.constant dense<0.0> : tensor<f32>
  %result = "mhlo.select_and_scatter"(%0, %1, %2) ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %r = "mhlo.compare"(%p, %q) {comparison_direction = "GE"} : (tensor<f32>, tensor<f32>) -> tensor<i1>
    "mhlo.return"(%r) : (tensor<i1>) -> ()
  }, {
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %r = "mhlo.add"(%p, %q) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "mhlo.return"(%r) : (tensor<f32>) -> ()
  }) {window_dimensions = dense<[2]> : tensor<1xi64>} : (tensor<3xf32>, tensor<2xf32>, tensor<f32>) -> tensor<3xf32>
  check.expect_almost_eq_const %result, dense<[0.0, 12.0, 0.0]> : tensor<3xf32>
  return
}

// CHECK-LABEL: func.func @sort(
// CHECK: :2 = "mhlo.sort"
// CHECK: mhlo.tuple
func.func @sort() {
  %0 = mhlo.constant dense<[1.0, 3.0, 2.0]> : tensor<3xf32>
  %1 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.sort"(%0, %1) ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>):
    %r = "mhlo.compare"(%p, %q) {comparison_direction = "LT"} : (tensor<f32>, tensor<f32>) -> tensor<i1>
    "mhlo.return"(%r) : (tensor<i1>) -> ()
  }) {dimension = 0} : (tensor<3xf32>, tensor<3xi32>) -> tuple<tensor<3xf32>, tensor<3xi32>>
  %part0 = "mhlo.get_tuple_element"(%result) {index = 0 : i32} : (tuple<tensor<3xf32>, tensor<3xi32>>) -> tensor<3xf32>
  check.expect_almost_eq_const %part0, dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %part1 = "mhlo.get_tuple_element"(%result) {index = 1 : i32} : (tuple<tensor<3xf32>, tensor<3xi32>>) -> tensor<3xi32>
  check.expect_eq_const %part1, dense<[1, 3, 2]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @batch_norm_inference(
// CHECK: mhlo.batch_norm_inference
func.func @batch_norm_inference() {
  %0 = mhlo.constant dense<[[1.0], [3.0]]> : tensor<2x1xf32>
  %1 = mhlo.constant dense<[2.0]> : tensor<1xf32>
  %2 = mhlo.constant dense<[1.0]> : tensor<1xf32>
  %3 = mhlo.constant dense<[2.0]> : tensor<1xf32>
  %4 = mhlo.constant dense<[1.0]> : tensor<1xf32>
  %result = "mhlo.batch_norm_inference"(%0, %1, %2, %3, %4) {epsilon = 0.0 : f32, feature_index = 1} : (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x1xf32>
  check.expect_almost_eq_const %result, dense<[[-1.0], [3.0]]> : tensor<2x1xf32>
  return
}

// CHECK-LABEL: func.func @batch_norm_training(
// CHECK: %output, %batch_mean, %batch_var = "mhlo.batch_norm_training"
func.func @batch_norm_training() {
  %0 = mhlo.constant dense<[[1.0], [3.0]]> : tensor<2x1xf32>
  %1 = mhlo.constant dense<[2.0]> : tensor<1xf32>
  %2 = mhlo.constant dense<[1.0]> : tensor<1xf32>
  %result = "mhlo.batch_norm_training"(%0, %1, %2) {epsilon = 0.0 : f32, feature_index = 1} : (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tuple<tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>>
  %part0 = "mhlo.get_tuple_element"(%result) {index = 0 : i32} : (tuple<tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>>) -> tensor<2x1xf32>
  check.expect_almost_eq_const %part0, dense<[[-1.0], [3.0]]> : tensor<2x1xf32>
  %part1 = "mhlo.get_tuple_element"(%result) {index = 1 : i32} : (tuple<tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>>) -> tensor<1xf32>
  check.expect_almost_eq_const %part1, dense<[2.0]> : tensor<1xf32>
  %part2 = "mhlo.get_tuple_element"(%result) {index = 2 : i32} : (tuple<tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>>) -> tensor<1xf32>
  check.expect_almost_eq_const %part2, dense<[1.0]> : tensor<1xf32>
  return
}

// CHECK-LABEL: func.func @batch_norm_grad(
// CHECK: %grad_operand, %grad_scale, %grad_offset = "mhlo.batch_norm_grad"
func.func @batch_norm_grad() {
  %0 = mhlo.constant dense<[[1.0], [3.0]]> : tensor<2x1xf32>
  %1 = mhlo.constant dense<[2.0]> : tensor<1xf32>
  %2 = mhlo.constant dense<[2.0]> : tensor<1xf32>
  %3 = mhlo.constant dense<[1.0]> : tensor<1xf32>
  %4 = mhlo.constant dense<[[1.0], [3.0]]> : tensor<2x1xf32>
  %result = "mhlo.batch_norm_grad"(%0, %1, %2, %3, %4) {epsilon = 0.0 : f32, feature_index = 1} : (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<2x1xf32>) -> tuple<tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>>
  %part0 = "mhlo.get_tuple_element"(%result) {index = 0 : i32} : (tuple<tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>>) -> tensor<2x1xf32>
  check.expect_almost_eq_const %part0, dense<[[0.0], [0.0]]> : tensor<2x1xf32>
  %part1 = "mhlo.get_tuple_element"(%result) {index = 1 : i32} : (tuple<tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>>) -> tensor<1xf32>
  check.expect_almost_eq_const %part1, dense<[2.0]> : tensor<1xf32>
  %part2 = "mhlo.get_tuple_element"(%result) {index = 2 : i32} : (tuple<tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>>) -> tensor<1xf32>
  check.expect_almost_eq_const %part2, dense<[4.0]> : tensor<1xf32>
  return
}

func.func @main() {
  call @reduce() : () -> ()
  call @reduce_window() : () -> ()
  call @select_and_scatter() : () -> ()
  call @sort() : () -> ()
  call @batch_norm_inference() : () -> ()
  call @batch_norm_training() : () -> ()
  call @batch_norm_grad() : () -> ()
  return
}
