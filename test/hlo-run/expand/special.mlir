// The evaluator knows these ops by itself, so the first run checks the expected values and the others the expansion.
// RUN: hlo-run %s --engine interpreter
// RUN: hlo-opt %s --chlo-legalize-to-stablehlo | hlo-run --engine interpreter
// RUN: hlo-run %s --no-fold

func.func @main() {
  %0 = stablehlo.constant dense<[0.5, -2.0, 0x7F800000, 0x7FC00000]> : tensor<4xf32>
  %1 = "chlo.erf"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  check.expect_almost_eq_const %1, dense<[0.5204999, -0.9953223, 1.0, 0x7FC00000]> : tensor<4xf32>

  %2 = stablehlo.constant dense<[0.5, -1.0, 1.0, 1.5]> : tensor<4xf32>
  %3 = "chlo.erf_inv"(%2) : (tensor<4xf32>) -> tensor<4xf32>
  check.expect_almost_eq_const %3, dense<[0.4769363, 0xFF800000, 0x7F800000, 0x7FC00000]> : tensor<4xf32>

  // Poles at the integers up to zero.
  %4 = stablehlo.constant dense<[0.0, -3.0, -0.5, 2.0, 0x7F800000, 0xFF800000]> : tensor<6xf32>
  %5 = "chlo.lgamma"(%4) : (tensor<6xf32>) -> tensor<6xf32>
  check.expect_almost_eq_const %5, dense<[0x7F800000, 0x7F800000, 1.2655121, 0.0, 0x7F800000, 0x7F800000]> : tensor<6xf32>

  %6 = stablehlo.constant dense<[0.0, -3.0, -0.5, 1.0, 0x7F800000]> : tensor<5xf32>
  %7 = "chlo.digamma"(%6) : (tensor<5xf32>) -> tensor<5xf32>
  check.expect_almost_eq_const %7, dense<[0x7FC00000, 0x7FC00000, 0.03648997, -0.5772157, 0x7F800000]> : tensor<5xf32>

  %8 = stablehlo.constant dense<[2.0, 1.0, 0.5, 2.0, 3.0, 2.0, 3.0]> : tensor<7xf32>
  %9 = stablehlo.constant dense<[1.0, 1.0, 1.0, -1.0, -1.0, -20.5, -0.25]> : tensor<7xf32>
  %10 = "chlo.zeta"(%8, %9) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  check.expect_almost_eq_const %10, dense<[1.644934, 0x7F800000, 0x7FC00000, 0x7F800000, 0x7FC00000, 9.821994, -61.348683]> : tensor<7xf32>

  %11 = stablehlo.constant dense<[0.0, 1.0, 2.0, 0.5]> : tensor<4xf32>
  %12 = stablehlo.constant dense<[1.0, 1.0, 1.0, 1.0]> : tensor<4xf32>
  %13 = "chlo.polygamma"(%11, %12) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  check.expect_almost_eq_const %13, dense<[-0.5772157, 1.644934, -2.404114, 0x7FC00000]> : tensor<4xf32>

  %14 = stablehlo.constant dense<[0.0, -1.0, 20.0, 0x7F800000]> : tensor<4xf32>
  %15 = "chlo.bessel_i1e"(%14) : (tensor<4xf32>) -> tensor<4xf32>
  check.expect_almost_eq_const %15, dense<[0.0, -0.2079104, 0.08750622, 0.0]> : tensor<4xf32>

  %16 = stablehlo.constant dense<[0x7C00, 0xFC00, 0x7E00, 1.0]> : tensor<4xf16>
  %17 = "chlo.is_inf"(%16) : (tensor<4xf16>) -> tensor<4xi1>
  check.expect_eq_const %17, dense<[true, true, false, false]> : tensor<4xi1>

  %18 = stablehlo.constant dense<[0x7F800000, 0xFF800000]> : tensor<2xf32>
  %19 = "chlo.is_neg_inf"(%18) : (tensor<2xf32>) -> tensor<2xi1>
  check.expect_eq_const %19, dense<[false, true]> : tensor<2xi1>

  %20 = stablehlo.constant dense<[0.0, 1.0, -1.0, 0x7F800000, 2.0]> : tensor<5xf32>
  %21 = stablehlo.constant dense<[-1.0, 2.0, 0.0, 0.0, 2.0]> : tensor<5xf32>
  %22 = "chlo.next_after"(%20, %21) : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  check.expect_eq_const %22, dense<[0x80000001, 0x3F800001, 0xBF7FFFFF, 0x7F7FFFFF, 2.0]> : tensor<5xf32>

  // This format has NaN where negative zero would be.
  %23 = stablehlo.constant dense<[0x81]> : tensor<1xf8E4M3FNUZ>
  %24 = stablehlo.constant dense<[1.0]> : tensor<1xf8E4M3FNUZ>
  %25 = "chlo.next_after"(%23, %24) : (tensor<1xf8E4M3FNUZ>, tensor<1xf8E4M3FNUZ>) -> tensor<1xf8E4M3FNUZ>
  check.expect_eq_const %25, dense<[0.0]> : tensor<1xf8E4M3FNUZ>

  %26 = stablehlo.constant dense<[-128, 100]> : tensor<2xi8>
  %27 = stablehlo.constant dense<[-128, -3]> : tensor<2xi8>
  %28 = "chlo.mulhi"(%26, %27) : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  check.expect_eq_const %28, dense<[64, -2]> : tensor<2xi8>

  %29 = stablehlo.constant dense<[-1, -9223372036854775808]> : tensor<2xi64>
  %30 = stablehlo.constant dense<[5, -9223372036854775808]> : tensor<2xi64>
  %31 = "chlo.mulhi"(%29, %30) : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
  check.expect_eq_const %31, dense<[-1, 4611686018427387904]> : tensor<2xi64>

  %32 = stablehlo.constant dense<[18446744073709551615]> : tensor<1xui64>
  %33 = stablehlo.constant dense<[18446744073709551615]> : tensor<1xui64>
  %34 = "chlo.mulhi"(%32, %33) : (tensor<1xui64>, tensor<1xui64>) -> tensor<1xui64>
  check.expect_eq_const %34, dense<[18446744073709551614]> : tensor<1xui64>

  %35 = stablehlo.constant dense<[(3.0, 2.0)]> : tensor<1xcomplex<f32>>
  %36 = "chlo.square"(%35) : (tensor<1xcomplex<f32>>) -> tensor<1xcomplex<f32>>
  check.expect_eq_const %36, dense<[(5.0, 12.0)]> : tensor<1xcomplex<f32>>

  %37 = stablehlo.constant dense<[(3.0, 2.0)]> : tensor<1xcomplex<f32>>
  %38 = "chlo.conj"(%37) : (tensor<1xcomplex<f32>>) -> tensor<1xcomplex<f32>>
  check.expect_eq_const %38, dense<[(3.0, -2.0)]> : tensor<1xcomplex<f32>>

  %39 = stablehlo.constant dense<[[true], [false]]> : tensor<2x1xi1>
  %40 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %41 = stablehlo.constant dense<9> : tensor<i32>
  %42 = "chlo.broadcast_select"(%39, %40, %41) : (tensor<2x1xi1>, tensor<2xi32>, tensor<i32>) -> tensor<2x2xi32>
  check.expect_eq_const %42, dense<[[1, 2], [9, 9]]> : tensor<2x2xi32>

  %43 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %44 = "chlo.constant_like"(%43) {value = 2.5 : f32} : (tensor<2xi32>) -> tensor<2xf32>
  check.expect_eq_const %44, dense<[2.5, 2.5]> : tensor<2xf32>
  return
}
