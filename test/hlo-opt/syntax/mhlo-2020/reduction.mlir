// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is spelled as in MHLO of 2020, and keeps that spelling wherever its syntax shows one.

// CHECK-LABEL: @reduce(
// CHECK-NEXT: %0 = mhlo.reduce(%arg0 init: %arg1) applies mhlo.add across dimensions = [1] : (tensor<4x6xf32>, tensor<f32>) -> tensor<4xf32>
func.func @reduce(%m: tensor<4x6xf32>, %s: tensor<f32>) {
  %0 = "mhlo.reduce"(%m, %s) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = mhlo.add %x, %y : tensor<f32>
    mhlo.return %sum : tensor<f32>
  }) {dimensions = dense<[1]> : tensor<1xi64>} : (tensor<4x6xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @reduce_window(
// CHECK-NEXT: %0 = "mhlo.reduce_window"(%arg0, %arg1) <{window_dimensions = dense<2> : tensor<1xi64>, window_strides = dense<2> : tensor<1xi64>}> ({
// CHECK-NEXT: ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
// CHECK-NEXT: %1 = mhlo.add %arg2, %arg3 : tensor<f32>
// CHECK-NEXT: mhlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4xf32>, tensor<f32>) -> tensor<2xf32>
func.func @reduce_window(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "mhlo.reduce_window"(%f, %s) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = mhlo.add %x, %y : tensor<f32>
    mhlo.return %sum : tensor<f32>
  }) {window_dimensions = dense<[2]> : tensor<1xi64>, window_strides = dense<[2]> : tensor<1xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// CHECK-LABEL: @select_and_scatter(
// CHECK-NEXT: %0 = "mhlo.select_and_scatter"(%arg0, %arg1, %arg2) <{window_dimensions = dense<2> : tensor<1xi64>, window_strides = dense<2> : tensor<1xi64>}> ({
// CHECK-NEXT: ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
// CHECK-NEXT: %1 = mhlo.compare GE, %arg3, %arg4 : (tensor<f32>, tensor<f32>) -> tensor<i1>
// CHECK-NEXT: mhlo.return %1 : tensor<i1>
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
// CHECK-NEXT: %1 = mhlo.add %arg3, %arg4 : tensor<f32>
// CHECK-NEXT: mhlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4xf32>, tensor<2xf32>, tensor<f32>) -> tensor<4xf32>
func.func @select_and_scatter(%f: tensor<4xf32>, %h: tensor<2xf32>, %s: tensor<f32>) {
  %0 = "mhlo.select_and_scatter"(%f, %h, %s) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %is = "mhlo.compare"(%x, %y) {comparison_direction = "GE"} : (tensor<f32>, tensor<f32>) -> tensor<i1>
    mhlo.return %is : tensor<i1>
  }, {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = mhlo.add %x, %y : tensor<f32>
    mhlo.return %sum : tensor<f32>
  }) {window_dimensions = dense<[2]> : tensor<1xi64>, window_strides = dense<[2]> : tensor<1xi64>} : (tensor<4xf32>, tensor<2xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sort(
// CHECK-NEXT: %0 = "mhlo.sort"(%arg0) <{dimension = 0 : i64, is_stable = true}> ({
// CHECK-NEXT: ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
// CHECK-NEXT: %1 = mhlo.compare LT, %arg1, %arg2 : (tensor<f32>, tensor<f32>) -> tensor<i1>
// CHECK-NEXT: mhlo.return %1 : tensor<i1>
// CHECK-NEXT: }) : (tensor<4xf32>) -> tensor<4xf32>
func.func @sort(%f: tensor<4xf32>) {
  %0 = "mhlo.sort"(%f) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %is = "mhlo.compare"(%x, %y) {comparison_direction = "LT"} : (tensor<f32>, tensor<f32>) -> tensor<i1>
    mhlo.return %is : tensor<i1>
  }) {dimension = 0, is_stable = true} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @batch_norm_inference(
// CHECK-NEXT: %0 = "mhlo.batch_norm_inference"(%arg0, %arg1, %arg1, %arg1, %arg1) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
func.func @batch_norm_inference(%m: tensor<4x6xf32>, %v: tensor<6xf32>) {
  %0 = "mhlo.batch_norm_inference"(%m, %v, %v, %v, %v) {epsilon = 0.5 : f32, feature_index = 1} : (tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @batch_norm_training(
// CHECK-NEXT: %0 = "mhlo.batch_norm_training"(%arg0, %arg1, %arg1) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>) -> tuple<tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>>
func.func @batch_norm_training(%m: tensor<4x6xf32>, %v: tensor<6xf32>) {
  %0 = "mhlo.batch_norm_training"(%m, %v, %v) {epsilon = 0.5 : f32, feature_index = 1} : (tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>) -> tuple<tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>>
  return
}

// CHECK-LABEL: @batch_norm_grad(
// CHECK-NEXT: %0 = "mhlo.batch_norm_grad"(%arg0, %arg1, %arg1, %arg1, %arg0) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<4x6xf32>) -> tuple<tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>>
func.func @batch_norm_grad(%m: tensor<4x6xf32>, %v: tensor<6xf32>) {
  %0 = "mhlo.batch_norm_grad"(%m, %v, %v, %v, %m) {epsilon = 0.5 : f32, feature_index = 1} : (tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<4x6xf32>) -> tuple<tensor<4x6xf32>, tensor<6xf32>, tensor<6xf32>>
  return
}

// CHECK-LABEL: @sort_into_tuple(
// CHECK-NEXT: %0 = "mhlo.sort"(%arg0, %arg1) <{dimension = 0 : i64}> ({
// CHECK-NEXT: ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>, %arg4: tensor<i32>, %arg5: tensor<i32>):
// CHECK-NEXT: %1 = mhlo.compare LT, %arg2, %arg3 : (tensor<f32>, tensor<f32>) -> tensor<i1>
// CHECK-NEXT: mhlo.return %1 : tensor<i1>
// CHECK-NEXT: }) : (tensor<4xf32>, tensor<4xi32>) -> tuple<tensor<4xf32>, tensor<4xi32>>
func.func @sort_into_tuple(%f: tensor<4xf32>, %i: tensor<4xi32>) {
  %0 = "mhlo.sort"(%f, %i) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>, %k: tensor<i32>, %l: tensor<i32>):
    %is = "mhlo.compare"(%x, %y) {comparison_direction = "LT"} : (tensor<f32>, tensor<f32>) -> tensor<i1>
    mhlo.return %is : tensor<i1>
  }) {dimension = 0} : (tensor<4xf32>, tensor<4xi32>) -> tuple<tensor<4xf32>, tensor<4xi32>>
  return
}
