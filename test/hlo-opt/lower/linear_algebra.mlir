// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: hlo-opt --stablehlo-legalize-to-linalg=kernels %s | mlir-opt | FileCheck %s --check-prefixes=CHECK,KERNEL

// CHECK-LABEL: @cholesky(
// CHECK: arith.extf
// PLAIN: math.sqrt
// KERNEL: call @hlo.cholesky
// CHECK: arith.truncf
func.func @cholesky(%a: tensor<3x3xf16>) -> tensor<3x3xf16> {
  %r = stablehlo.cholesky %a, lower = true : tensor<3x3xf16>
  return %r : tensor<3x3xf16>
}

// CHECK-LABEL: @triangular_solve(
// PLAIN-COUNT-3: scf.for
// PLAIN: arith.divf
// KERNEL: call @hlo.triangular_solve
func.func @triangular_solve(%a: tensor<3x3xf32>, %b: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %r = "stablehlo.triangular_solve"(%a, %b) <{left_side = true, lower = true, unit_diagonal = false,
      transpose_a = #stablehlo<transpose TRANSPOSE>}> : (tensor<3x3xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// CHECK-LABEL: @fft(
// PLAIN: math.cos
// PLAIN: arith.remui
// KERNEL: call @hlo.fft
// KERNEL: config = {rank = 1 : i64, type = "RFFT"}
func.func @fft(%x: tensor<6xf32>) -> tensor<4xcomplex<f32>> {
  %r = stablehlo.fft %x, type = RFFT, length = [6] : (tensor<6xf32>) -> tensor<4xcomplex<f32>>
  return %r : tensor<4xcomplex<f32>>
}
