// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @reduce_nothing(
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg1
func.func @reduce_nothing(%x: tensor<2x0xf32>, %init: tensor<f32>) -> tensor<2xf32> {
  %0 = stablehlo.reduce(%x init: %init) applies stablehlo.add across dimensions = [1] : (tensor<2x0xf32>, tensor<f32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @reduce_to_outer_values(
// CHECK-NEXT: return %arg2
func.func @reduce_to_outer_values(%x: tensor<4xf32>, %init: tensor<f32>, %outer: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.reduce(%x init: %init) across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    reducer(%a: tensor<f32>, %b: tensor<f32>) {
      stablehlo.return %outer : tensor<f32>
    }
  return %0 : tensor<f32>
}

// CHECK-LABEL: @reduce_one_element(
// CHECK: stablehlo.reshape %arg0
// CHECK-NEXT: stablehlo.reduce{{.*}} applies stablehlo.add
func.func @reduce_one_element(%x: tensor<2x1xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0 = stablehlo.reduce(%x init: %one) applies stablehlo.multiply across dimensions = [1] : (tensor<2x1xi32>, tensor<i32>) -> tensor<2xi32>
  %1 = stablehlo.reduce(%x init: %one) applies stablehlo.add across dimensions = [1] : (tensor<2x1xi32>, tensor<i32>) -> tensor<2xi32>
  return %0, %1 : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: @unit_window(
// CHECK-NEXT: return %arg0
func.func @unit_window(%x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = "stablehlo.reduce_window"(%x, %zero) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %sum = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) {window_dimensions = array<i64: 1>} : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// The second result is unused too, but feeds the first.
// CHECK-LABEL: @unused_reduce_results(
// CHECK-NEXT: %0:2 = stablehlo.reduce(%arg0 init: %arg3), (%arg1 init: %arg3) across
// CHECK-NOT: stablehlo.minimum
func.func @unused_reduce_results(%x: tensor<4xi32>, %y: tensor<4xi32>, %z: tensor<4xi32>, %init: tensor<i32>) -> tensor<i32> {
  %0:3 = stablehlo.reduce(%x init: %init), (%y init: %init), (%z init: %init) across dimensions = [0]
      : (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<i32>)
    reducer(%a: tensor<i32>, %b: tensor<i32>) (%c: tensor<i32>, %d: tensor<i32>) (%e: tensor<i32>, %f: tensor<i32>) {
      %1 = stablehlo.add %a, %c : tensor<i32>
      %2 = stablehlo.maximum %c, %d : tensor<i32>
      %3 = stablehlo.minimum %e, %f : tensor<i32>
      stablehlo.return %1, %2, %3 : tensor<i32>, tensor<i32>, tensor<i32>
    }
  return %0#0 : tensor<i32>
}

// CHECK-LABEL: @unused_window_results(
// CHECK-NEXT: "stablehlo.reduce_window"(%arg1, %arg2)
// CHECK-NOT: stablehlo.add
func.func @unused_window_results(%x: tensor<4xi32>, %y: tensor<4xi32>, %init: tensor<i32>) -> tensor<3xi32> {
  %0:2 = "stablehlo.reduce_window"(%x, %y, %init, %init) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>, %c: tensor<i32>, %d: tensor<i32>):
    %1 = stablehlo.add %a, %c : tensor<i32>
    %2 = stablehlo.maximum %b, %d : tensor<i32>
    stablehlo.return %1, %2 : tensor<i32>, tensor<i32>
  }) {window_dimensions = array<i64: 2>} : (tensor<4xi32>, tensor<4xi32>, tensor<i32>, tensor<i32>) -> (tensor<3xi32>, tensor<3xi32>)
  return %0#1 : tensor<3xi32>
}

// CHECK-LABEL: @sort_one_element(
// CHECK-NEXT: return %arg0
func.func @sort_one_element(%x: tensor<4x1xi32>) -> tensor<4x1xi32> {
  %0 = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %1 = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  }) : (tensor<4x1xi32>) -> tensor<4x1xi32>
  return %0 : tensor<4x1xi32>
}

// CHECK-LABEL: @unused_sort_results(
// CHECK-NEXT: "stablehlo.sort"(%arg0, %arg2) <{dimension = 0 : i64
// CHECK: return %0#1
func.func @unused_sort_results(%key: tensor<4xi32>, %unused: tensor<4xf16>, %payload: tensor<4xf32>) -> tensor<4xf32> {
  %0:3 = "stablehlo.sort"(%key, %unused, %payload) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>, %c: tensor<f16>, %d: tensor<f16>, %e: tensor<f32>, %f: tensor<f32>):
    %1 = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  }) {dimension = -1} : (tensor<4xi32>, tensor<4xf16>, tensor<4xf32>) -> (tensor<4xi32>, tensor<4xf16>, tensor<4xf32>)
  return %0#2 : tensor<4xf32>
}
