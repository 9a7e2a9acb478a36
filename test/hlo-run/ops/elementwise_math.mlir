// Math functions on f32. The expected values come from NumPy and SciPy in double precision.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @cbrt() {
  %a = stablehlo.constant dense<[-8.0, 1.0e-40, 0x7F800000]> : tensor<3xf32>
  %r = "stablehlo.cbrt"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[-2.0, 4.6415806e-14, 0x7F800000]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @cosine() {
  %a = stablehlo.constant dense<[0.0, 1.0e+10, 0x7F800000]> : tensor<3xf32>
  %r = "stablehlo.cosine"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[1.0, 0.87311965, 0x7FC00000]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @sine() {
  %a = stablehlo.constant dense<[1.0e-30, 100.0, 0x7FC00000]> : tensor<3xf32>
  %r = "stablehlo.sine"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[1.0e-30, -0.50636566, 0x7FC00000]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @tan() {
  %a = stablehlo.constant dense<[1.5, -1.0e+06]> : tensor<2xf32>
  %r = "stablehlo.tan"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[14.10142, 0.37362444]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @exponential() {
  %a = stablehlo.constant dense<[0xFF800000, -100.0, 1.0, 89.0]> : tensor<4xf32>
  %r = "stablehlo.exponential"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %want0 = stablehlo.constant dense<[0.0, 3.8e-44, 2.7182817, 0x7F800000]> : tensor<4xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<4xf32>, tensor<4xf32>
  return
}

func.func private @exponential_minus_one() {
  %a = stablehlo.constant dense<[0xFF800000, 1.0e-10, 2.0]> : tensor<3xf32>
  %r = "stablehlo.exponential_minus_one"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[-1.0, 1.0e-10, 6.389056]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @log() {
  %a = stablehlo.constant dense<[0.0, -1.0, 1.0e-44, 0x7F800000]> : tensor<4xf32>
  %r = "stablehlo.log"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %want0 = stablehlo.constant dense<[0xFF800000, 0x7FC00000, -101.33302, 0x7F800000]> : tensor<4xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<4xf32>, tensor<4xf32>
  return
}

func.func private @log_plus_one() {
  %a = stablehlo.constant dense<[-1.0, 1.0e-10, -2.0]> : tensor<3xf32>
  %r = "stablehlo.log_plus_one"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[0xFF800000, 1.0e-10, 0x7FC00000]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @logistic() {
  %a = stablehlo.constant dense<[0xFF800000, -80.0, 0.0, 0x7F800000]> : tensor<4xf32>
  %r = "stablehlo.logistic"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %want0 = stablehlo.constant dense<[0.0, 1.8048513e-35, 0.5, 1.0]> : tensor<4xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<4xf32>, tensor<4xf32>
  return
}

func.func private @sqrt() {
  %a = stablehlo.constant dense<[2.0, -1.0, 0x7F800000]> : tensor<3xf32>
  %r = "stablehlo.sqrt"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[1.4142135, 0x7FC00000, 0x7F800000]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @rsqrt() {
  %a = stablehlo.constant dense<[0.0, 4.0, 0x7F800000]> : tensor<3xf32>
  %r = "stablehlo.rsqrt"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[0x7F800000, 0.5, 0.0]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @tanh() {
  %a = stablehlo.constant dense<[1.0e-20, 0.5, 0xFF800000]> : tensor<3xf32>
  %r = "stablehlo.tanh"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[1.0e-20, 0.46211717, -1.0]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @acos() {
  %a = stablehlo.constant dense<[-1.0, 0.999, 2.0]> : tensor<3xf32>
  %r = "chlo.acos"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[3.1415927, 0.0447248, 0x7FC00000]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @acosh() {
  %a = stablehlo.constant dense<[0.5, 1.0, 3.0e+38]> : tensor<3xf32>
  %r = "chlo.acosh"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[0x7FC00000, 0.0, 89.28999]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @asin() {
  %a = stablehlo.constant dense<[-1.0, 1.0e-20]> : tensor<2xf32>
  %r = "chlo.asin"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[-1.5707964, 1.0e-20]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @asinh() {
  %a = stablehlo.constant dense<[-3.0e+38, 1.0e-20]> : tensor<2xf32>
  %r = "chlo.asinh"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[-89.28999, 1.0e-20]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @atan() {
  %a = stablehlo.constant dense<[0xFF800000, 0.5]> : tensor<2xf32>
  %r = "chlo.atan"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[-1.5707964, 0.4636476]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @atanh() {
  %a = stablehlo.constant dense<[1.0, 1.0e-20, 0.5]> : tensor<3xf32>
  %r = "chlo.atanh"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[0x7F800000, 1.0e-20, 0.54930615]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @cosh() {
  %a = stablehlo.constant dense<[0.0, -89.0]> : tensor<2xf32>
  %r = "chlo.cosh"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[1.0, 2.2448064e+38]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @sinh() {
  %a = stablehlo.constant dense<[1.0e-20, -89.0]> : tensor<2xf32>
  %r = "chlo.sinh"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[1.0e-20, -2.2448064e+38]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @square() {
  %a = stablehlo.constant dense<[-3.0, 1.0e+30]> : tensor<2xf32>
  %r = "chlo.square"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %want0 = stablehlo.constant dense<[9.0, 0x7F800000]> : tensor<2xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<2xf32>, tensor<2xf32>
  return
}

func.func private @erf() {
  %a = stablehlo.constant dense<[1.0e-20, 0.5, 0xFF800000]> : tensor<3xf32>
  %r = "chlo.erf"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[1.1283791e-20, 0.5204999, -1.0]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @erfc() {
  %a = stablehlo.constant dense<[-1.0, 8.0, 0x7F800000]> : tensor<3xf32>
  %r = "chlo.erfc"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[1.8427008, 1.1224297e-29, 0.0]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @erf_inv() {
  %a = stablehlo.constant dense<[-1.0, 1.0e-20, 0.3, 0.99999, 2.0]> : tensor<5xf32>
  %r = "chlo.erf_inv"(%a) : (tensor<5xf32>) -> tensor<5xf32>
  %want0 = stablehlo.constant dense<[0xFF800000, 8.862269e-21, 0.27246273, 3.1232057, 0x7FC00000]> : tensor<5xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<5xf32>, tensor<5xf32>
  return
}

func.func private @lgamma() {
  %a = stablehlo.constant dense<[0.0, 0.5, -1.5, 1.0e+10]> : tensor<4xf32>
  %r = "chlo.lgamma"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %want0 = stablehlo.constant dense<[0x7F800000, 0.5723649, 0.86004704, 2.2025852e+11]> : tensor<4xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<4xf32>, tensor<4xf32>
  return
}

func.func private @digamma() {
  %a = stablehlo.constant dense<[-2.0, -0.25, 1.0, 1.0e+10]> : tensor<4xf32>
  %r = "chlo.digamma"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %want0 = stablehlo.constant dense<[0x7FC00000, 2.914139, -0.5772157, 23.02585]> : tensor<4xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<4xf32>, tensor<4xf32>
  return
}

func.func private @bessel_i1e() {
  %a = stablehlo.constant dense<[0.0, -1.0, 19.0, 21.0, 1.0e+10]> : tensor<5xf32>
  %r = "chlo.bessel_i1e"(%a) : (tensor<5xf32>) -> tensor<5xf32>
  %want0 = stablehlo.constant dense<[0.0, -0.20791042, 0.08968606, 0.0854776, 3.989423e-06]> : tensor<5xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<5xf32>, tensor<5xf32>
  return
}

func.func private @atan2() {
  %a = stablehlo.constant dense<[0.0, -1.0, 0x7F800000]> : tensor<3xf32>
  %b = stablehlo.constant dense<[-1.0, 0.0, 0xFF800000]> : tensor<3xf32>
  %r = "stablehlo.atan2"(%a, %b) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[3.1415927, -1.5707964, 2.3561945]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func private @zeta() {
  %a = stablehlo.constant dense<[2.0, 1.0, 3.0, 0.5, 2.5]> : tensor<5xf32>
  %b = stablehlo.constant dense<[1.0, 1.0, -1.5, 1.0, 100.0]> : tensor<5xf32>
  %r = "chlo.zeta"(%a, %b) : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  %want0 = stablehlo.constant dense<[1.644934, 0x7F800000, 0.11810203, 0x7FC00000, 6.716875e-04]> : tensor<5xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<5xf32>, tensor<5xf32>
  return
}

func.func private @polygamma() {
  %a = stablehlo.constant dense<[0.0, 1.0, 4.0]> : tensor<3xf32>
  %b = stablehlo.constant dense<[3.0, 0.5, 2.0]> : tensor<3xf32>
  %r = "chlo.polygamma"(%a, %b) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %want0 = stablehlo.constant dense<[0.9227843, 4.934802, -0.8862661]> : tensor<3xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<3xf32>, tensor<3xf32>
  return
}

func.func @main() {
  call @cbrt() : () -> ()
  call @cosine() : () -> ()
  call @sine() : () -> ()
  call @tan() : () -> ()
  call @exponential() : () -> ()
  call @exponential_minus_one() : () -> ()
  call @log() : () -> ()
  call @log_plus_one() : () -> ()
  call @logistic() : () -> ()
  call @sqrt() : () -> ()
  call @rsqrt() : () -> ()
  call @tanh() : () -> ()
  call @acos() : () -> ()
  call @acosh() : () -> ()
  call @asin() : () -> ()
  call @asinh() : () -> ()
  call @atan() : () -> ()
  call @atanh() : () -> ()
  call @cosh() : () -> ()
  call @sinh() : () -> ()
  call @square() : () -> ()
  call @erf() : () -> ()
  call @erfc() : () -> ()
  call @erf_inv() : () -> ()
  call @lgamma() : () -> ()
  call @digamma() : () -> ()
  call @bessel_i1e() : () -> ()
  call @atan2() : () -> ()
  call @zeta() : () -> ()
  call @polygamma() : () -> ()
  return
}
