// RUN: hlo-opt --stablehlo-legalize-to-linalg --mlir-print-debuginfo --mlir-print-local-scope %s | FileCheck %s

// CHECK: math.exp {{.*}} loc("first")
// CHECK: arith.negf {{.*}} loc("second")
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.exponential %x : tensor<2xf32> loc("first")
  %1 = stablehlo.negate %0 : tensor<2xf32> loc("second")
  return %1 : tensor<2xf32>
}
