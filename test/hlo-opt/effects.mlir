// RUN: hlo-opt %s --cse | FileCheck %s
// RUN: hlo-opt %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST

// CHECK-LABEL: @unused
// CHECK-NEXT: custom_call @unknown
// CHECK-NEXT: custom_call @effectful
// CHECK-NEXT: stablehlo.rng
// CHECK-NEXT: stablehlo.case
// CHECK-NEXT: stablehlo.outfeed
// CHECK: })
// CHECK-NEXT: return
func.func @unused(%x: tensor<f32>, %n: tensor<i32>, %shape: tensor<1xi64>, %token: !stablehlo.token) {
  %0 = stablehlo.custom_call @pure(%x) {has_side_effect = false} : (tensor<f32>) -> tensor<f32>
  %1 = stablehlo.custom_call @unknown(%x) : (tensor<f32>) -> tensor<f32>
  %2 = stablehlo.custom_call @effectful(%x) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>
  %3 = stablehlo.rng %x, %x, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  %4 = "stablehlo.case"(%n) ({
    %sent = "stablehlo.outfeed"(%x, %token) : (tensor<f32>, !stablehlo.token) -> !stablehlo.token
    stablehlo.return %x : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  %5 = "stablehlo.case"(%n) ({
    stablehlo.return %x : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  return
}

// An op leaves a loop that might not run only if it is defined for all operands of its types.
// HOIST-LABEL: @speculation
// HOIST-NEXT: stablehlo.multiply
// HOIST-NEXT: stablehlo.negate
// HOIST-NEXT: scf.for
// HOIST-NEXT: stablehlo.add
// HOIST-NEXT: stablehlo.dynamic_reshape
func.func @speculation(%x: tensor<4xf32>, %y: tensor<?xf32>, %z: tensor<?xf32>, %shape: tensor<2xi64>, %n: index) {
  scf.for %i = %n to %n step %n {
    %0 = stablehlo.add %y, %z : tensor<?xf32>
    %1 = stablehlo.multiply %x, %x : tensor<4xf32>
    %2 = stablehlo.dynamic_reshape %x, %shape : (tensor<4xf32>, tensor<2xi64>) -> tensor<?x?xf32>
    %3 = stablehlo.negate %y : tensor<?xf32>
  }
  return
}
