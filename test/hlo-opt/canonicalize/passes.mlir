// RUN: hlo-opt %s --stablehlo-aggressive-simplification | FileCheck %s --check-prefixes=CHECK,RULES
// RUN: hlo-opt %s --stablehlo-target-independent-optimization | FileCheck %s --check-prefixes=CHECK,FOLDED

// CHECK-LABEL: @main
// CHECK-NOT: stablehlo.reshape
// RULES: stablehlo.add
// FOLDED: stablehlo.constant dense<4>
// FOLDED-NOT: stablehlo.add
// CHECK: stablehlo.multiply %arg0
func.func @main(%x: tensor<i32>) -> tensor<i32> {
  %two = stablehlo.constant dense<2> : tensor<i32>
  %0 = stablehlo.add %two, %two : tensor<i32>
  %1 = stablehlo.reshape %x : (tensor<i32>) -> tensor<i32>
  %2 = stablehlo.multiply %1, %0 : tensor<i32>
  return %2 : tensor<i32>
}
