// The evaluator knows these ops by itself, so the first run checks the expected values and the others the expansion.
// RUN: hlo-run %s --engine interpreter
// RUN: hlo-opt %s --stablehlo-complex-math-expander | hlo-run --engine interpreter
// RUN: hlo-run %s --no-fold

func.func @main() {
  // The sign of zero picks the side of a branch cut.
  %0 = stablehlo.constant dense<[(-4.0, 0.0), (-4.0, -0.0), (0.0, 0.0)]> : tensor<3xcomplex<f32>>
  %1 = "stablehlo.sqrt"(%0) : (tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  check.expect_almost_eq_const %1, dense<[(0.0, 2.0), (0.0, -2.0), (0.0, 0.0)]> : tensor<3xcomplex<f32>>

  %2 = stablehlo.constant dense<[(-1.0, 0.0), (-1.0, -0.0), (0.0, 0.0)]> : tensor<3xcomplex<f32>>
  %3 = "stablehlo.log"(%2) : (tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  check.expect_almost_eq_const %3, dense<[(0.0, 3.1415927), (0.0, -3.1415927), (0xFF800000, 0.0)]> : tensor<3xcomplex<f32>>

  %4 = stablehlo.constant dense<[(3.0, -4.0), (0x7FC00000, 0xFF800000)]> : tensor<2xcomplex<f32>>
  %5 = "stablehlo.abs"(%4) : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  check.expect_almost_eq_const %5, dense<[5.0, 0x7F800000]> : tensor<2xf32>

  %6 = stablehlo.constant dense<[(3.0, -4.0), (0.0, 0.0)]> : tensor<2xcomplex<f32>>
  %7 = "stablehlo.sign"(%6) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %7, dense<[(0.6, -0.8), (0.0, 0.0)]> : tensor<2xcomplex<f32>>

  %8 = stablehlo.constant dense<[(1.0, 2.0), (1.0, -1.0), (1.0, 1.0)]> : tensor<3xcomplex<f32>>
  %9 = stablehlo.constant dense<[(3.0, 4.0), (0.0, 0.0), (0x7F800000, 0x7F800000)]> : tensor<3xcomplex<f32>>
  %10 = "stablehlo.divide"(%8, %9) : (tensor<3xcomplex<f32>>, tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  check.expect_almost_eq_const %10, dense<[(0.44, 0.08), (0x7F800000, 0xFF800000), (0.0, 0.0)]> : tensor<3xcomplex<f32>>

  %11 = stablehlo.constant dense<[(0.0, 1.0), (0.0, 0.0), (0.0, 0.0)]> : tensor<3xcomplex<f32>>
  %12 = stablehlo.constant dense<[(2.0, 0.0), (0.0, 0.0), (2.0, 0.0)]> : tensor<3xcomplex<f32>>
  %13 = "stablehlo.power"(%11, %12) : (tensor<3xcomplex<f32>>, tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  check.expect_almost_eq_const %13, dense<[(-1.0, 0.0), (1.0, 0.0), (0.0, 0.0)]> : tensor<3xcomplex<f32>>

  %14 = stablehlo.constant dense<[(0x7F800000, 0.0), (0xFF800000, 1.0)]> : tensor<2xcomplex<f32>>
  %15 = "stablehlo.exponential"(%14) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %15, dense<[(0x7F800000, 0.0), (0.0, 0.0)]> : tensor<2xcomplex<f32>>

  %16 = stablehlo.constant dense<[(1000.0, 1.0), (0xFF800000, 1.0)]> : tensor<2xcomplex<f32>>
  %17 = "stablehlo.tanh"(%16) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %17, dense<[(1.0, 0.0), (-1.0, 0.0)]> : tensor<2xcomplex<f32>>

  %18 = stablehlo.constant dense<[(0.0, 1.0), (-1000.0, 1.0)]> : tensor<2xcomplex<f32>>
  %19 = "stablehlo.logistic"(%18) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %19, dense<[(0.5, 0.2731512), (0.0, 0.0)]> : tensor<2xcomplex<f32>>

  %20 = stablehlo.constant dense<[(1.0, 0.0)]> : tensor<1xcomplex<f32>>
  %21 = stablehlo.constant dense<[(-1.0, 0.0)]> : tensor<1xcomplex<f32>>
  %22 = "stablehlo.atan2"(%20, %21) : (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>) -> tensor<1xcomplex<f32>>
  check.expect_almost_eq_const %22, dense<[(2.3561945, 0.0)]> : tensor<1xcomplex<f32>>

  // The order is lexicographic.
  %23 = stablehlo.constant dense<(1.0, 1.0)> : tensor<complex<f32>>
  %24 = stablehlo.constant dense<[(1.0, 0.0), (1.5, 9.0), (3.0, 0.0)]> : tensor<3xcomplex<f32>>
  %25 = stablehlo.constant dense<(2.0, 0.0)> : tensor<complex<f32>>
  %26 = "stablehlo.clamp"(%23, %24, %25) : (tensor<complex<f32>>, tensor<3xcomplex<f32>>, tensor<complex<f32>>) -> tensor<3xcomplex<f32>>
  check.expect_almost_eq_const %26, dense<[(1.0, 1.0), (1.5, 9.0), (2.0, 0.0)]> : tensor<3xcomplex<f32>>
  return
}
