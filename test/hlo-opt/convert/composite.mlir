// RUN: hlo-opt %s --stablehlo-legalize-composite-to-call | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: hlo-opt %s --stablehlo-legalize-composite-to-call=except=my.other,my.kept | FileCheck %s --check-prefixes=CHECK,KEPT

// CHECK: %0 = call @double(%arg0)
// ALL-NEXT: call @double(%0)
// KEPT-NEXT: stablehlo.composite "my.kept" %0
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.composite "my.double" %x {decomposition = @double} : (tensor<f32>) -> tensor<f32>
  %1 = stablehlo.composite "my.kept" %0 {decomposition = @double} : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}

func.func private @double(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.add %x, %x : tensor<f32>
  return %0 : tensor<f32>
}
