// A short window with a reducer of several ops is folded in the evaluator's order, and one of a single op is a scan.
// RUN: hlo-opt %s --stablehlo-legalize-to-linalg=kernels | FileCheck %s
// RUN: hlo-run %s --input 'dense<[[1.0, 1.0], [2.0, 2.0], [4.0, 4.0]]> : tensor<3x2xf32>' \
// RUN:     --expect 'dense<[[7.0, 7.0], [6.0, 6.0], [4.0, 4.0]]> : tensor<3x2xf32>' \
// RUN:     --expect 'dense<[[7.0, 7.0], [6.0, 6.0], [4.0, 4.0]]> : tensor<3x2xf32>'

// CHECK-LABEL: @main
// CHECK-NOT: scf.for
// CHECK: call @hlo.scan
// CHECK-NOT: scf.for
func.func @main(%x: tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<3x2xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %several = "stablehlo.reduce_window"(%x, %zero) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %size = stablehlo.abs %b : tensor<f32>
    %sum = stablehlo.add %a, %size : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {window_dimensions = array<i64: 3, 1>, padding = dense<[[0, 2], [0, 0]]> : tensor<2x2xi64>}
    : (tensor<3x2xf32>, tensor<f32>) -> tensor<3x2xf32>
  %single = "stablehlo.reduce_window"(%x, %zero) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {window_dimensions = array<i64: 3, 1>, padding = dense<[[0, 2], [0, 0]]> : tensor<2x2xi64>}
    : (tensor<3x2xf32>, tensor<f32>) -> tensor<3x2xf32>
  return %several, %single : tensor<3x2xf32>, tensor<3x2xf32>
}
