// Factorisations, solves and transforms.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @cholesky_lower() {
  %a = stablehlo.constant dense<[[4.0, 99.0], [2.0, 10.0]]> : tensor<2x2xf32>
  %r = "stablehlo.cholesky"(%a) {lower = true} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_almost_eq_const %r, dense<[[2.0, 0.0], [1.0, 3.0]]> : tensor<2x2xf32>, tolerance = 1.0e-06
  return
}

func.func private @cholesky_upper_complex() {
  %a = stablehlo.constant dense<[[(4.0, 0.0), (0.0, 2.0)], [(99.0, 0.0), (10.0, 0.0)]]> : tensor<2x2xcomplex<f64>>
  %r = "stablehlo.cholesky"(%a) : (tensor<2x2xcomplex<f64>>) -> tensor<2x2xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[[(2.0, 0.0), (0.0, 1.0)], [(0.0, 0.0), (3.0, 0.0)]]> : tensor<2x2xcomplex<f64>>, tolerance = 1.0e-12
  return
}

func.func private @cholesky_not_definite() {
  %a = stablehlo.constant dense<[[[-1.0]], [[9.0]]]> : tensor<2x1x1xf32>
  %r = "stablehlo.cholesky"(%a) : (tensor<2x1x1xf32>) -> tensor<2x1x1xf32>
  check.expect_almost_eq_const %r, dense<[[[0x7FC00000]], [[3.0]]]> : tensor<2x1x1xf32>, tolerance = 1.0e-06
  return
}

func.func private @solve_left() {
  %a = stablehlo.constant dense<[[2.0, 99.0], [1.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[2.0], [9.0]]> : tensor<2x1xf32>
  %r = "stablehlo.triangular_solve"(%a, %b) {
    left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>}
      : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  check.expect_almost_eq_const %r, dense<[[1.0], [2.0]]> : tensor<2x1xf32>, tolerance = 1.0e-06
  return
}

func.func private @solve_right() {
  %a = stablehlo.constant dense<[[2.0, 99.0], [1.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[4.0, 8.0]]> : tensor<1x2xf32>
  %r = "stablehlo.triangular_solve"(%a, %b) {
    left_side = false, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>}
      : (tensor<2x2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  check.expect_almost_eq_const %r, dense<[[1.0, 2.0]]> : tensor<1x2xf32>, tolerance = 1.0e-06
  return
}

func.func private @solve_transposed_unit() {
  %a = stablehlo.constant dense<[[2.0, 99.0], [1.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[3.0], [2.0]]> : tensor<2x1xf32>
  %r = "stablehlo.triangular_solve"(%a, %b) {
    left_side = true, lower = true, unit_diagonal = true, transpose_a = #stablehlo<transpose TRANSPOSE>}
      : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  check.expect_almost_eq_const %r, dense<[[1.0], [2.0]]> : tensor<2x1xf32>, tolerance = 1.0e-06
  return
}

func.func private @solve_adjoint() {
  %a = stablehlo.constant dense<[[(0.0, 1.0), (0.0, 2.0)], [(9.0, 9.0), (1.0, 0.0)]]> : tensor<2x2xcomplex<f32>>
  %b = stablehlo.constant dense<[[(0.0, -1.0)], [(3.0, -2.0)]]> : tensor<2x1xcomplex<f32>>
  %r = "stablehlo.triangular_solve"(%a, %b) {
    left_side = true, lower = false, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>}
      : (tensor<2x2xcomplex<f32>>, tensor<2x1xcomplex<f32>>) -> tensor<2x1xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[[(1.0, 0.0)], [(3.0, 0.0)]]> : tensor<2x1xcomplex<f32>>, tolerance = 1.0e-06
  return
}

func.func private @fft() {
  %a = stablehlo.constant dense<[(0.0, 0.0), (1.0, 0.0), (0.0, 0.0), (0.0, 0.0)]> : tensor<4xcomplex<f32>>
  %r = stablehlo.fft %a, type = FFT, length = [4] : (tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0)]> : tensor<4xcomplex<f32>>, tolerance = 1.0e-06
  return
}

func.func private @ifft_two_dimensions() {
  %a = stablehlo.constant dense<[[(10.0, 0.0), (-2.0, 0.0)], [(-4.0, 0.0), (0.0, 0.0)]]> : tensor<2x2xcomplex<f64>>
  %r = stablehlo.fft %a, type = IFFT, length = [2, 2] : (tensor<2x2xcomplex<f64>>) -> tensor<2x2xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[[(1.0, 0.0), (2.0, 0.0)], [(3.0, 0.0), (4.0, 0.0)]]> : tensor<2x2xcomplex<f64>>, tolerance = 1.0e-12
  return
}

func.func private @rfft_odd() {
  %a = stablehlo.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %r = stablehlo.fft %a, type = RFFT, length = [3] : (tensor<3xf32>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(6.0, 0.0), (-1.5, 0.8660254)]> : tensor<2xcomplex<f32>>, tolerance = 1.0e-06
  return
}

func.func private @irfft_ignores_impossible_parts() {
  %a = stablehlo.constant dense<[(10.0, 7.0), (-2.0, 2.0), (-2.0, 7.0)]> : tensor<3xcomplex<f32>>
  %r = stablehlo.fft %a, type = IRFFT, length = [4] : (tensor<3xcomplex<f32>>) -> tensor<4xf32>
  check.expect_almost_eq_const %r, dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>, tolerance = 1.0e-06
  return
}

func.func private @rfft_large_prime() {
  %ramp = stablehlo.iota dim = 0 : tensor<67xf64>
  %all = stablehlo.fft %ramp, type = RFFT, length = [67] : (tensor<67xf64>) -> tensor<34xcomplex<f64>>
  %r = stablehlo.slice %all [0:3] : (tensor<34xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(2211.0000000000, 0.0000000000), (-33.5000000000, 713.9228640015), (-33.5000000000, 356.1754577334)]> : tensor<3xcomplex<f64>>, tolerance = 1.0e-09
  return
}

func.func @main() {
  call @cholesky_lower() : () -> ()
  call @cholesky_upper_complex() : () -> ()
  call @cholesky_not_definite() : () -> ()
  call @solve_left() : () -> ()
  call @solve_right() : () -> ()
  call @solve_transposed_unit() : () -> ()
  call @solve_adjoint() : () -> ()
  call @fft() : () -> ()
  call @ifft_two_dimensions() : () -> ()
  call @rfft_odd() : () -> ()
  call @irfft_ignores_impossible_parts() : () -> ()
  call @rfft_large_prime() : () -> ()
  return
}
