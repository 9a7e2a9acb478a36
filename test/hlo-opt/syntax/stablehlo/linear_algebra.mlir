// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @cholesky(
// CHECK-NEXT: %0 = stablehlo.cholesky %arg0, lower = true : tensor<4x4xf32>
func.func @cholesky(%sq: tensor<4x4xf32>) {
  %0 = "stablehlo.cholesky"(%sq) {lower = true} : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// CHECK-LABEL: @triangular_solve(
// CHECK-NEXT: %0 = "stablehlo.triangular_solve"(%arg0, %arg1) <{left_side = true, lower = false, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<4x4xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
func.func @triangular_solve(%sq: tensor<4x4xf32>, %m: tensor<4x6xf32>) {
  %0 = "stablehlo.triangular_solve"(%sq, %m) {left_side = true, lower = false, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<4x4xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @fft(
// CHECK-NEXT: %0 = stablehlo.fft %arg0, type = RFFT, length = [4] : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
func.func @fft(%f: tensor<4xf32>) {
  %0 = "stablehlo.fft"(%f) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 4>} : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
  return
}
