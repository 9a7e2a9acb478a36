// RUN: hlo-opt %s --stablehlo-aggressive-folder | FileCheck %s
// RUN: hlo-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT: stablehlo.constant dense<[-2, -6]> : tensor<2xi32>
// CHECK-NEXT: return
func.func @chain() -> tensor<2xi32> {
  %0 = stablehlo.constant dense<[1, 3]> : tensor<2xi32>
  %1 = stablehlo.add %0, %0 : tensor<2xi32>
  %2 = stablehlo.negate %1 : tensor<2xi32>
  return %2 : tensor<2xi32>
}

// CHECK-LABEL: @mhlo_stays_mhlo
// CHECK-NEXT: mhlo.constant dense<[true, false, true, true, false, false, false, false, true]>
// CHECK-NEXT: return
func.func @mhlo_stays_mhlo() -> tensor<9xi1> {
  %0 = mhlo.constant dense<[false, true, false, false, true, true, true, true, false]> : tensor<9xi1>
  %1 = mhlo.not %0 : tensor<9xi1>
  return %1 : tensor<9xi1>
}

// CHECK-LABEL: @sparse_and_resource
// CHECK-NEXT: stablehlo.constant dense<[1, 9, 3]> : tensor<3xi8>
// CHECK-NEXT: return
func.func @sparse_and_resource() -> tensor<3xi8> {
  %0 = stablehlo.constant sparse<[[1]], [7]> : tensor<3xi8>
  %1 = stablehlo.constant dense_resource<ramp> : tensor<3xi8>
  %2 = stablehlo.add %0, %1 : tensor<3xi8>
  return %2 : tensor<3xi8>
}

// CHECK-LABEL: @elided
// CHECK: stablehlo.negate
func.func @elided() -> tensor<3xi8> {
  %0 = stablehlo.constant dense_resource<__elided__> : tensor<3xi8>
  %1 = stablehlo.negate %0 : tensor<3xi8>
  return %1 : tensor<3xi8>
}

// CHECK-LABEL: @huge_splat
// CHECK-NEXT: stablehlo.constant dense<9.000000e+00> : tensor<1000000x1000000xf32>
// CHECK-NEXT: return
func.func @huge_splat() -> tensor<1000000x1000000xf32> {
  %0 = stablehlo.constant dense<3.0> : tensor<f32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<1000000x1000000xf32>
  %2 = stablehlo.multiply %1, %1 : tensor<1000000x1000000xf32>
  return %2 : tensor<1000000x1000000xf32>
}

// CHECK-LABEL: @large_results_are_not_expanded
// CHECK: stablehlo.iota
// CHECK: stablehlo.broadcast_in_dim
func.func @large_results_are_not_expanded() -> (tensor<100000xi32>, tensor<100000x2xi32>) {
  %0 = stablehlo.iota dim = 0 : tensor<100000xi32>
  %1 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [1] : (tensor<2xi32>) -> tensor<100000x2xi32>
  return %0, %2 : tensor<100000xi32>, tensor<100000x2xi32>
}

// CHECK-LABEL: @loop_that_captures_constants
// CHECK-NEXT: stablehlo.constant dense<128> : tensor<i32>
// CHECK-NEXT: return
func.func @loop_that_captures_constants() -> tensor<i32> {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %limit = stablehlo.constant dense<100> : tensor<i32>
  %0 = stablehlo.while(%x = %one) : tensor<i32>
  cond {
    %more = stablehlo.compare LT, %x, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %twice = stablehlo.shift_left %x, %one : tensor<i32>
    stablehlo.return %twice : tensor<i32>
  }
  return %0 : tensor<i32>
}

// CHECK-LABEL: @endless_loop
// CHECK: stablehlo.while
func.func @endless_loop() -> tensor<i32> attributes {hlo.fold_budget = {steps = 100000}} {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %true = stablehlo.constant dense<true> : tensor<i1>
  %0 = stablehlo.while(%x = %one) : tensor<i32>
  cond {
    stablehlo.return %true : tensor<i1>
  } do {
    %next = stablehlo.add %x, %one : tensor<i32>
    stablehlo.return %next : tensor<i32>
  }
  return %0 : tensor<i32>
}

// CHECK-LABEL: @not_constants
// CHECK: stablehlo.replica_id
// CHECK: stablehlo.optimization_barrier
// CHECK: stablehlo.rng
func.func @not_constants() -> (tensor<ui32>, tensor<f32>, tensor<2xf32>) {
  %a = stablehlo.constant dense<1.0> : tensor<f32>
  %shape = stablehlo.constant dense<2> : tensor<1xi64>
  %0 = stablehlo.replica_id : tensor<ui32>
  %1 = stablehlo.optimization_barrier %a : tensor<f32>
  %2 = stablehlo.rng %a, %a, %shape, distribution = NORMAL
      : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<2xf32>
  return %0, %1, %2 : tensor<ui32>, tensor<f32>, tensor<2xf32>
}

{-# dialect_resources: {builtin: {ramp: "0x01000000010203"}} #-}
