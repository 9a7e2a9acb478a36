// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @cholesky(
// CHECK: mhlo.cholesky
func.func @cholesky() {
  %0 = mhlo.constant dense<[[4.0, 2.0], [2.0, 10.0]]> : tensor<2x2xf32>
  %result = "mhlo.cholesky"(%0) {lower = true} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_almost_eq_const %result, dense<[[2.0, 0.0], [1.0, 3.0]]> : tensor<2x2xf32>
  return
}

// CHECK-LABEL: func.func @triangular_solve(
// CHECK: #mhlo<transpose NO_TRANSPOSE>
func.func @triangular_solve() {
  %0 = mhlo.constant dense<[[2.0, 0.0], [1.0, 3.0]]> : tensor<2x2xf32>
  %1 = mhlo.constant dense<[[2.0], [7.0]]> : tensor<2x1xf32>
  %result = "mhlo.triangular_solve"(%0, %1) {left_side = true, lower = true, unit_diagonal = false, transpose_a = "NO_TRANSPOSE"} : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  check.expect_almost_eq_const %result, dense<[[1.0], [2.0]]> : tensor<2x1xf32>
  return
}

// CHECK-LABEL: func.func @fft(
// CHECK: #mhlo<fft_type RFFT>
func.func @fft() {
  %0 = mhlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %result = "mhlo.fft"(%0) {fft_type = "RFFT", fft_length = dense<[2]> : tensor<1xi64>} : (tensor<2xf32>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %result, dense<[(3.0, 0.0), (-1.0, 0.0)]> : tensor<2xcomplex<f32>>
  return
}

func.func @main() {
  call @cholesky() : () -> ()
  call @triangular_solve() : () -> ()
  call @fft() : () -> ()
  return
}
