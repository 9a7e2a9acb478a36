// Elementwise ops on complex numbers. The expected values come from NumPy in double precision.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @abs() {
  %a = stablehlo.constant dense<[(3.0, 4.0), (2.0e+38, 2.0e+38)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.abs"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[5.0, 2.828427e+38]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @real() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.real"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[0.5, -3.0]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @imag() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.imag"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[-1.5, 0.25]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @negate() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.negate"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(-0.5, 1.5), (3.0, -0.25)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @conj() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "chlo.conj"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(0.5, 1.5), (-3.0, -0.25)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @sign() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.sign"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(0.31622776, -0.9486833), (-0.99654573, 0.08304548)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @sqrt() {
  %a = stablehlo.constant dense<[(-4.0, 0.0), (3.0e+38, 3.0e+38)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.sqrt"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(0.0, 2.0), (1.9029767e+19, 7.882388e+18)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @rsqrt() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.rsqrt"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(0.64515716, 0.46500298), (0.023952417, -0.5758543)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @cbrt() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.cbrt"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.0654697, -0.4711508), (0.75633043, 1.2299805)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @exponential() {
  %a = stablehlo.constant dense<[(89.0, 0.8), (1.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.exponential"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(3.1279433e+38, 3.2206511e+38), (-1.1312044, -2.4717267)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @exponential_minus_one() {
  %a = stablehlo.constant dense<[(1.0e-10, 1.0e-10), (2.0, 1.0)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.exponential_minus_one"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.0e-10, 1.0e-10), (2.992324, 6.217676)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @log() {
  %a = stablehlo.constant dense<[(1.0, 1.0e-10), (-3.0e+38, 3.0e+38)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.log"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(5.0000002e-21, 1.0e-10), (88.94342, 2.3561945)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @log_plus_one() {
  %a = stablehlo.constant dense<[(1.0e-10, -1.0e-10), (-3.0, 1.0)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.log_plus_one"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.0e-10, -1.0e-10), (0.804719, 2.6779451)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @logistic() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.logistic"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(0.7174196, -0.4161906), (0.04615107, 0.0112083675)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @sine() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.sine"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.1278052, -1.8686185), (-0.14555302, -0.2500843)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @cosine() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.cosine"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(2.0644336, 1.020831), (-1.0210912, 0.03564865)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @tan() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.tan"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(0.079324454, -0.944373), (0.13383274, 0.24959107)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @tanh() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (30.0, 1.0)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.tanh"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(2.124799, -0.25514922), (1.0, 1.5924546e-26)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @sinh() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "chlo.sinh"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(0.036860824, -1.1248013), (-9.706444, 2.4907794)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @cosh() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "chlo.cosh"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(0.079765104, -0.51978993), (9.754683, -2.478462)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @asin() {
  %a = stablehlo.constant dense<[(2.0, 1.0e-20), (1.0e+30, -1.0e+30)]> : tensor<2xcomplex<f32>>
  %r = "chlo.asin"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.5707964, 1.316958), (0.7853982, -70.11727)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @acos() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "chlo.acos"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.297309, 1.2264569), (3.0534759, -1.7668693)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @atan() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "chlo.atan"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.276795, -0.6412373), (-1.2509115, 0.024865199)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @asinh() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "chlo.asinh"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.069311, -1.1711572), (-1.8214042, 0.07891728)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @acosh() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "chlo.acosh"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(1.2264569, -1.297309), (1.7668693, 3.0534759)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @atanh() {
  %a = stablehlo.constant dense<[(1.0, 1.0e-30), (1.0e+20, 1.0e+20)]> : tensor<2xcomplex<f32>>
  %r = "chlo.atanh"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(34.88535, 0.7853982), (5.0e-21, 1.5707964)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @square() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %r = "chlo.square"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(-2.0, -1.5), (8.9375, -1.5)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @multiply() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %b = stablehlo.constant dense<[(-3.0, 0.25), (0.5, -1.5)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.multiply"(%a, %b) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(-1.125, 4.625), (-1.125, 4.625)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @divide() {
  %a = stablehlo.constant dense<[(1.0, 2.0), (1.0e+38, 2.0e+38)]> : tensor<2xcomplex<f32>>
  %b = stablehlo.constant dense<[(3.0, -4.0), (3.0e+38, 1.0e+38)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.divide"(%a, %b) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(-0.2, 0.4), (0.49999997, 0.5)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @power() {
  %a = stablehlo.constant dense<[(0.5, -1.5), (-3.0, 0.25)]> : tensor<2xcomplex<f32>>
  %b = stablehlo.constant dense<[(2.0, 0.0), (1.0, 1.0)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.power"(%a, %b) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %want0 = stablehlo.constant dense<[(-2.0, -1.5), (-0.07411663, -0.12038286)]> : tensor<2xcomplex<f32>>
  check.expect_close %r, %want0, max_ulp_difference = 16 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  return
}

func.func private @complex() {
  %a = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<[3.0, 4.0]> : tensor<2xf32>
  %r = "stablehlo.complex"(%a, %b) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xcomplex<f32>>
  check.expect_eq_const %r, dense<[(1.0, 3.0), (2.0, 4.0)]> : tensor<2xcomplex<f32>>
  return
}

func.func private @maximum_is_lexicographic() {
  %a = stablehlo.constant dense<[(1.0, 9.0), (1.0, 2.0)]> : tensor<2xcomplex<f32>>
  %b = stablehlo.constant dense<[(2.0, 0.0), (1.0, 3.0)]> : tensor<2xcomplex<f32>>
  %r = "stablehlo.maximum"(%a, %b) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  check.expect_eq_const %r, dense<[(2.0, 0.0), (1.0, 3.0)]> : tensor<2xcomplex<f32>>
  return
}

func.func private @convert_drops_imaginary_part() {
  %a = stablehlo.constant dense<(2.5, 7.0)> : tensor<complex<f64>>
  %r = "stablehlo.convert"(%a) : (tensor<complex<f64>>) -> tensor<i32>
  check.expect_eq_const %r, dense<2> : tensor<i32>
  return
}

func.func @main() {
  call @abs() : () -> ()
  call @real() : () -> ()
  call @imag() : () -> ()
  call @negate() : () -> ()
  call @conj() : () -> ()
  call @sign() : () -> ()
  call @sqrt() : () -> ()
  call @rsqrt() : () -> ()
  call @cbrt() : () -> ()
  call @exponential() : () -> ()
  call @exponential_minus_one() : () -> ()
  call @log() : () -> ()
  call @log_plus_one() : () -> ()
  call @logistic() : () -> ()
  call @sine() : () -> ()
  call @cosine() : () -> ()
  call @tan() : () -> ()
  call @tanh() : () -> ()
  call @sinh() : () -> ()
  call @cosh() : () -> ()
  call @asin() : () -> ()
  call @acos() : () -> ()
  call @atan() : () -> ()
  call @asinh() : () -> ()
  call @acosh() : () -> ()
  call @atanh() : () -> ()
  call @square() : () -> ()
  call @multiply() : () -> ()
  call @divide() : () -> ()
  call @power() : () -> ()
  call @complex() : () -> ()
  call @maximum_is_lexicographic() : () -> ()
  call @convert_drops_imaginary_part() : () -> ()
  return
}
