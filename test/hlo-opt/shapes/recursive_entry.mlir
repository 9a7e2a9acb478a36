// The entry calls itself with another shape, so that call must not see the refined signature.
// RUN: hlo-opt %s --stablehlo-refine-arguments='types=tensor<2xf32>' --stablehlo-refine-shapes | FileCheck %s

// CHECK: func.func @main(%arg0: tensor<2xf32>)
// CHECK: call @main_1_1({{.*}}) : (tensor<4xf32>)
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = call @main(%0) : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
