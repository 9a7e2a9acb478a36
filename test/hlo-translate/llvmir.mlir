// RUN: hlo-translate --mlir-to-llvmir %s | FileCheck %s
// RUN: hlo-opt --hlo-to-llvm %s | hlo-translate --mlir-to-llvmir | FileCheck %s
// RUN: hlo-opt --hlo-to-llvm %s | mlir-translate --mlir-to-llvmir | FileCheck %s
// CHECK: define
// CHECK: fmul

func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %0 = stablehlo.multiply %x, %x : tensor<64xf32>
  return %0 : tensor<64xf32>
}
