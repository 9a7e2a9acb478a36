// RUN: hlo-opt --hlo-to-llvm %s | FileCheck %s
// RUN: hlo-opt --hlo-to-llvm %s | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix IR

// Equal kernels are emitted once, and constants stay out of the module.
// CHECK: llvm.func @hlo_main
// CHECK-COUNT-2: llvm.call @hlo_kernel0(
// CHECK: llvm.func @hlo_kernel0
// CHECK: llvm.intr.fmuladd{{.*}}vector<
// CHECK-NOT: {{llvm.func|llvm.mlir.global}}
// IR: define i32 @hlo_main(ptr
func.func @main(%x: tensor<2x16xf32>, %w: tensor<16x16xf32>) -> tensor<2x16xf32> {
  %once = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<2x16xf32>, tensor<16x16xf32>) -> tensor<2x16xf32>
  %twice = stablehlo.dot_general %once, %w, contracting_dims = [1] x [0] : (tensor<2x16xf32>, tensor<16x16xf32>) -> tensor<2x16xf32>
  return %twice : tensor<2x16xf32>
}
