// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @compare_with_itself(
// CHECK-DAG: %[[TRUE:.*]] = stablehlo.constant dense<true>
// CHECK-DAG: %[[FALSE:.*]] = stablehlo.constant dense<false>
// CHECK-NEXT: stablehlo.compare LE, %arg1, %arg1
// CHECK-NEXT: return %[[TRUE]], %[[FALSE]], %0
func.func @compare_with_itself(%i: tensor<i32>, %x: tensor<f32>) -> (tensor<i1>, tensor<i1>, tensor<i1>) {
  %0 = stablehlo.compare LE, %i, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %1 = stablehlo.compare LT, %x, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %2 = stablehlo.compare LE, %x, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %0, %1, %2 : tensor<i1>, tensor<i1>, tensor<i1>
}

// CHECK-LABEL: @mirror_comparison(
// CHECK: stablehlo.compare GT, %arg0, %cst, TOTALORDER
func.func @mirror_comparison(%x: tensor<f32>) -> tensor<i1> {
  %c = stablehlo.constant dense<1.0> : tensor<f32>
  %0 = stablehlo.compare LT, %c, %x, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}

// CHECK-LABEL: @iota_is_never_negative(
// CHECK-NEXT: stablehlo.constant dense<false>
// CHECK-NEXT: return
func.func @iota_is_never_negative() -> tensor<10000000xi1> {
  %zero = stablehlo.constant dense<0> : tensor<10000000xi32>
  %0 = stablehlo.iota dim = 0 : tensor<10000000xi32>
  %1 = stablehlo.compare LT, %0, %zero : (tensor<10000000xi32>, tensor<10000000xi32>) -> tensor<10000000xi1>
  return %1 : tensor<10000000xi1>
}

// CHECK-LABEL: @signedness_can_be_overridden(
// CHECK-NOT: SIGNED
// CHECK: stablehlo.compare GT, %arg0, {{.*}} UNSIGNED
func.func @signedness_can_be_overridden(%x: tensor<i8>) -> (tensor<i1>, tensor<i1>) {
  %c = stablehlo.constant dense<127> : tensor<i8>
  %0 = stablehlo.compare GT, %x, %c, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
  %1 = stablehlo.compare GT, %x, %c, UNSIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
  return %0, %1 : tensor<i1>, tensor<i1>
}

// CHECK-LABEL: @booleans(
// CHECK-NEXT: return %arg0
func.func @booleans(%p: tensor<i1>) -> tensor<i1> {
  %true = stablehlo.constant dense<true> : tensor<i1>
  %false = stablehlo.constant dense<false> : tensor<i1>
  %0 = stablehlo.compare EQ, %p, %false : (tensor<i1>, tensor<i1>) -> tensor<i1>
  %1 = stablehlo.select %0, %false, %true : tensor<i1>, tensor<i1>
  %2 = stablehlo.compare EQ, %1, %true : (tensor<i1>, tensor<i1>) -> tensor<i1>
  return %2 : tensor<i1>
}

// CHECK-LABEL: @invert_comparison(
// CHECK-NEXT: stablehlo.compare GE, %arg0, %arg1
// CHECK-NEXT: stablehlo.compare LT, %arg2, %arg3
// CHECK-NEXT: stablehlo.not
func.func @invert_comparison(%i: tensor<i32>, %j: tensor<i32>, %x: tensor<f32>, %y: tensor<f32>) -> (tensor<i1>, tensor<i1>) {
  %0 = stablehlo.compare LT, %i, %j : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %1 = stablehlo.not %0 : tensor<i1>
  %2 = stablehlo.compare LT, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %3 = stablehlo.not %2 : tensor<i1>
  return %1, %3 : tensor<i1>, tensor<i1>
}

// CHECK-LABEL: @decided_select(
// CHECK-NEXT: return %arg2
func.func @decided_select(%p: tensor<i1>, %x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %false = stablehlo.constant dense<false> : tensor<i1>
  %0 = stablehlo.select %false, %x, %y : tensor<i1>, tensor<2xf32>
  %1 = stablehlo.select %p, %0, %y : tensor<i1>, tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @select_on_negation(
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg0
// CHECK-NEXT: stablehlo.select %0, %arg2, %arg1
func.func @select_on_negation(%p: tensor<i1>, %x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.not %p : tensor<i1>
  %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<i1>) -> tensor<2xi1>
  %2 = stablehlo.select %1, %x, %y : tensor<2xi1>, tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: @select_extremum(
// CHECK-NEXT: stablehlo.maximum %arg1, %arg0
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: stablehlo.select
func.func @select_extremum(%i: tensor<i32>, %j: tensor<i32>, %x: tensor<f32>, %y: tensor<f32>) -> (tensor<i32>, tensor<f32>) {
  %0 = stablehlo.compare LT, %i, %j : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %1 = stablehlo.select %0, %j, %i : tensor<i1>, tensor<i32>
  %2 = stablehlo.compare LT, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %3 = stablehlo.select %2, %y, %x : tensor<i1>, tensor<f32>
  return %1, %3 : tensor<i32>, tensor<f32>
}
