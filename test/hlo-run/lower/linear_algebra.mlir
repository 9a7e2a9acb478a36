// RUN: hlo-run --no-fold %s
// RUN: hlo-run --no-fold --engine interpreter %s
// RUN: hlo-opt --stablehlo-legalize-to-linalg %s -o %t && hlo-run %t

// The kernels and the plain loops give the same answers.

func.func private @cholesky() {
  %a = stablehlo.constant dense<[[4.0, 2.0], [99.0, 10.0]]> : tensor<2x2xf32>
  %r = stablehlo.cholesky %a, lower = false : tensor<2x2xf32>
  check.expect_almost_eq_const %r, dense<[[2.0, 1.0], [0.0, 3.0]]> : tensor<2x2xf32>
  return
}

func.func private @solve_on_the_right() {
  %a = stablehlo.constant dense<[[2.0, 99.0], [1.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[4.0, 8.0]]> : tensor<1x2xf32>
  %r = "stablehlo.triangular_solve"(%a, %b) <{left_side = false, lower = true, unit_diagonal = false,
      transpose_a = #stablehlo<transpose NO_TRANSPOSE>}> : (tensor<2x2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  check.expect_almost_eq_const %r, dense<[[1.0, 2.0]]> : tensor<1x2xf32>
  return
}

func.func private @fft_of_odd_length() {
  %x = stablehlo.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf32>
  %f = stablehlo.fft %x, type = RFFT, length = [3] : (tensor<3xf32>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %f, dense<[(7.0, 0.0), (-2.0, 1.73205)]> : tensor<2xcomplex<f32>>
  %r = stablehlo.fft %f, type = IRFFT, length = [3] : (tensor<2xcomplex<f32>>) -> tensor<3xf32>
  check.expect_almost_eq_const %r, dense<[1.0, 2.0, 4.0]> : tensor<3xf32>
  return
}

func.func @main() {
  call @cholesky() : () -> ()
  call @solve_on_the_right() : () -> ()
  call @fft_of_odd_length() : () -> ()
  return
}
