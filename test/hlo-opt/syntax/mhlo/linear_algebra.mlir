// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @cholesky(
// CHECK-NEXT: %0 = "mhlo.cholesky"(%arg0) <{lower = true}> : (tensor<4x4xf32>) -> tensor<4x4xf32>
func.func @cholesky(%sq: tensor<4x4xf32>) {
  %0 = "mhlo.cholesky"(%sq) {lower = true} : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// CHECK-LABEL: @triangular_solve(
// CHECK-NEXT: %0 = "mhlo.triangular_solve"(%arg0, %arg1) <{left_side = true, lower = false, transpose_a = #mhlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<4x4xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
func.func @triangular_solve(%sq: tensor<4x4xf32>, %m: tensor<4x6xf32>) {
  %0 = "mhlo.triangular_solve"(%sq, %m) {left_side = true, lower = false, unit_diagonal = false, transpose_a = #mhlo<transpose ADJOINT>} : (tensor<4x4xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @fft(
// CHECK-NEXT: %0 = "mhlo.fft"(%arg0) <{fft_length = dense<4> : tensor<1xi64>, fft_type = #mhlo<fft_type RFFT>}> : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
func.func @fft(%f: tensor<4xf32>) {
  %0 = "mhlo.fft"(%f) {fft_type = #mhlo<fft_type RFFT>, fft_length = dense<[4]> : tensor<1xi64>} : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
  return
}
