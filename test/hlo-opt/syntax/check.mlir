// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// The ops of test programs.

func.func private @identity(%f: tensor<4xf32>) -> tensor<4xf32> attributes {execution_thread = "side"} {
  return %f : tensor<4xf32>
}

// CHECK-LABEL: @expect_eq(
// CHECK-NEXT: check.expect_eq %arg0, %arg1 : tensor<4xf32>
func.func @expect_eq(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  "check.expect_eq"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> ()
  return
}

// CHECK-LABEL: @expect_eq_const(
// CHECK-NEXT: check.expect_eq_const %arg0, dense<3> : tensor<i32>
func.func @expect_eq_const(%n: tensor<i32>) {
  "check.expect_eq_const"(%n) {value = dense<3> : tensor<i32>} : (tensor<i32>) -> ()
  return
}

// CHECK-LABEL: @expect_almost_eq(
// CHECK-NEXT: check.expect_almost_eq %arg0, %arg1, tolerance = 5.000000e-01 : tensor<4xf32>
func.func @expect_almost_eq(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  "check.expect_almost_eq"(%f, %g) {tolerance = 0.5} : (tensor<4xf32>, tensor<4xf32>) -> ()
  return
}

// CHECK-LABEL: @expect_almost_eq_const(
// CHECK-NEXT: check.expect_almost_eq_const %arg0, dense<1.000000e+00> : tensor<f32>, tolerance = 2.500000e-01
func.func @expect_almost_eq_const(%s: tensor<f32>) {
  "check.expect_almost_eq_const"(%s) {value = dense<1.0> : tensor<f32>, tolerance = 0.25} : (tensor<f32>) -> ()
  return
}

// CHECK-LABEL: @expect_close(
// CHECK-NEXT: check.expect_close %arg0, %arg1, max_ulp_difference = 3, min_ulp_difference = 1 : tensor<4xf32>, tensor<4xf32>
func.func @expect_close(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  "check.expect_close"(%f, %g) {max_ulp_difference = 3 : ui64, min_ulp_difference = 1 : ui64} : (tensor<4xf32>, tensor<4xf32>) -> ()
  return
}

// CHECK-LABEL: @expect_serialized_eq(
// CHECK-NEXT: check.expect_serialized_eq %arg0, probe_id = "first", iter = 2 : tensor<4xf32>
func.func @expect_serialized_eq(%f: tensor<4xf32>) {
  "check.expect_serialized_eq"(%f) {probe_id = "first", iteration = 2 : ui32} : (tensor<4xf32>) -> ()
  return
}

// CHECK-LABEL: @print(
// CHECK-NEXT: interpreter.print %arg0 : tensor<4xf32>
func.func @print(%f: tensor<4xf32>) {
  "interpreter.print"(%f) : (tensor<4xf32>) -> ()
  return
}

// CHECK-LABEL: @probe(
// CHECK-NEXT: %0 = interpreter.probe %arg0, probe_id = "first" : tensor<4xf32>
func.func @probe(%f: tensor<4xf32>) {
  %0 = "interpreter.probe"(%f) {probe_id = "first"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @run_parallel(
// CHECK-NEXT{LITERAL}: %0:2 = "interpreter.run_parallel"(%arg0, %arg1) <{programs = [[@identity], [@identity]]}> : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
func.func @run_parallel(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0:2 = "interpreter.run_parallel"(%f, %g) {programs = [[@identity], [@identity]]} : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  return
}
