// RUN: hlo-opt %s --fast-math --canonicalize | FileCheck %s

// CHECK-LABEL: @zeros(
// CHECK-NEXT: stablehlo.constant dense<0.0
// CHECK-NEXT: return %arg0, %cst, %cst
func.func @zeros(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.add %x, %zero : tensor<f32>
  %1 = stablehlo.multiply %x, %zero : tensor<f32>
  %2 = stablehlo.subtract %x, %x : tensor<f32>
  return %0, %1, %2 : tensor<f32>, tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @reassociate(
// CHECK-NEXT: stablehlo.constant dense<2.0
// CHECK-NEXT: stablehlo.multiply %arg0, %cst
// CHECK-NEXT: return
func.func @reassociate(%x: tensor<f32>) -> tensor<f32> {
  %ten = stablehlo.constant dense<10.0> : tensor<f32>
  %five = stablehlo.constant dense<5.0> : tensor<f32>
  %0 = stablehlo.multiply %x, %ten : tensor<f32>
  %1 = stablehlo.divide %0, %five : tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: @roots(
// CHECK-NEXT: stablehlo.rsqrt %arg1
// CHECK-NEXT: stablehlo.multiply %arg0, %0
func.func @roots(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %half = stablehlo.constant dense<0.5> : tensor<f32>
  %0 = stablehlo.power %y, %half : tensor<f32>
  %1 = stablehlo.divide %x, %0 : tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: @round_trips(
// CHECK-NEXT: return %arg0
func.func @round_trips(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.exponential %x : tensor<f32>
  %1 = stablehlo.log %0 : tensor<f32>
  %2 = stablehlo.convert %1 : (tensor<f32>) -> tensor<f16>
  %3 = stablehlo.convert %2 : (tensor<f16>) -> tensor<f32>
  return %3 : tensor<f32>
}

// CHECK-LABEL: @no_nan(
// CHECK-NEXT: stablehlo.constant dense<true>
// CHECK-NEXT: stablehlo.minimum %arg0, %arg1
func.func @no_nan(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<i1>, tensor<f32>) {
  %0 = stablehlo.compare EQ, %x, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %1 = stablehlo.compare LT, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %2 = stablehlo.select %1, %x, %y : tensor<i1>, tensor<f32>
  return %0, %2 : tensor<i1>, tensor<f32>
}
