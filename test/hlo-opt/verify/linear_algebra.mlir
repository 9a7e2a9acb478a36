// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @cholesky_c2(%a0: tensor<3xf32>) {
  // expected-error@+1 {{(cholesky_c2)}}
  %0 = "stablehlo.cholesky"(%a0) : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @cholesky_c3(%a0: tensor<3x2xf32>) {
  // expected-error@+1 {{(cholesky_c3)}}
  %0 = "stablehlo.cholesky"(%a0) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return
}

// -----

func.func @triangular_solve_c3(%a0: tensor<3x3xf32>, %a1: tensor<2x3xf32>) {
  // expected-error@+1 {{(triangular_solve_c3)}}
  %0 = "stablehlo.triangular_solve"(%a0, %a1) {left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (tensor<3x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @fft_c1(%a0: tensor<8xf32>) {
  // expected-error@+1 {{(fft_c1)}}
  %0 = "stablehlo.fft"(%a0) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 8, 8>} : (tensor<8xf32>) -> tensor<5xcomplex<f32>>
  return
}

// -----

func.func @fft_c2(%a0: tensor<8xcomplex<f32>>) {
  // expected-error@+1 {{(fft_c2)}}
  %0 = "stablehlo.fft"(%a0) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 8>} : (tensor<8xcomplex<f32>>) -> tensor<5xcomplex<f32>>
  return
}

// -----

func.func @fft_c3(%a0: tensor<8xf32>) {
  // expected-error@+1 {{(fft_c3)}}
  %0 = "stablehlo.fft"(%a0) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64>} : (tensor<8xf32>) -> tensor<5xcomplex<f32>>
  return
}

// -----

func.func @fft_c4(%a0: tensor<8xf32>) {
  // expected-error@+1 {{(fft_c4)}}
  %0 = "stablehlo.fft"(%a0) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 6>} : (tensor<8xf32>) -> tensor<5xcomplex<f32>>
  return
}

// -----

func.func @fft_c5(%a0: tensor<6xf32>) {
  // expected-error@+1 {{(fft_c5)}}
  %0 = "stablehlo.fft"(%a0) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 6>} : (tensor<6xf32>) -> tensor<5xcomplex<f32>>
  return
}
