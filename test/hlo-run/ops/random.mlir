// Random numbers. The expected bits come from XLA:CPU.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @three_fry_odd() {
  %a = stablehlo.constant dense<[7, 18446744073709551615]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x3xui32>)
  check.expect_eq_const %r#0, dense<[7, 5]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[[3493762567, 3901892970, 2964889903], [1599218323, 3158004665, 1334547408], [407867057, 730828980, 639261804]]> : tensor<3x3xui32>
  return
}

func.func private @three_fry_even_axis() {
  %a = stablehlo.constant dense<[7, 18446744073709551615]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x2xui8>)
  check.expect_eq_const %r#0, dense<[7, 2]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[[7, 147], [106, 185], [47, 208]]> : tensor<3x2xui8>
  return
}

func.func private @three_fry_wide() {
  %a = stablehlo.constant dense<[7, 18446744073709551615]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui64>)
  check.expect_eq_const %r#0, dense<[7, 1]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[6868590399942727175, 13563526760692328810]> : tensor<2xui64>
  return
}

func.func private @three_fry_scalar() {
  %a = stablehlo.constant dense<[7, 18446744073709551615]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<ui32>)
  check.expect_eq_const %r#0, dense<[7, 0]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<3493762567> : tensor<ui32>
  return
}

func.func private @philox() {
  %a = stablehlo.constant dense<[7, 18446744073709551615]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<5xui32>)
  check.expect_eq_const %r#0, dense<[7, 1]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[3825527345, 2929620239, 4033760259, 866587273, 2720144846]> : tensor<5xui32>
  return
}

func.func private @philox_wide() {
  %a = stablehlo.constant dense<[7, 18446744073709551615]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
  check.expect_eq_const %r#0, dense<[7, 1]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[12582623120030231089, 3721964000698584067, 2113786144769580494]> : tensor<3xui64>
  return
}

func.func private @default_is_philox() {
  %a = stablehlo.constant dense<[7, 18446744073709551615]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = DEFAULT : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui16>)
  check.expect_eq_const %r#0, dense<[7, 0]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[59953, 29967]> : tensor<2xui16>
  return
}

func.func private @uniform_integers_stay_below_limit() {
  %a = stablehlo.constant dense<-3> : tensor<i32>
  %b = stablehlo.constant dense<5> : tensor<i32>
  %c = stablehlo.constant dense<[4096]> : tensor<1xi64>
  %samples = stablehlo.rng %a, %b, %c, distribution = UNIFORM
      : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<4096xi32>
  %r = stablehlo.reduce(%samples init: %a) applies stablehlo.maximum across dimensions = [0]
      : (tensor<4096xi32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<4> : tensor<i32>
  return
}

func.func private @uniform_floats_stay_below_limit() {
  %a = stablehlo.constant dense<1.0> : tensor<bf16>
  %b = stablehlo.constant dense<2.0> : tensor<bf16>
  %c = stablehlo.constant dense<[4096]> : tensor<1xi64>
  %samples = stablehlo.rng %a, %b, %c, distribution = UNIFORM
      : (tensor<bf16>, tensor<bf16>, tensor<1xi64>) -> tensor<4096xbf16>
  %r = stablehlo.reduce(%samples init: %a) applies stablehlo.maximum across dimensions = [0]
      : (tensor<4096xbf16>, tensor<bf16>) -> tensor<bf16>
  check.expect_eq_const %r, dense<1.9921875> : tensor<bf16>
  return
}

func.func private @normal_has_its_variance() {
  %a = stablehlo.constant dense<0.0> : tensor<f32>
  %b = stablehlo.constant dense<0.03125> : tensor<f32>
  %c = stablehlo.constant dense<[4096]> : tensor<1xi64>
  %samples = stablehlo.rng %a, %b, %c, distribution = NORMAL
      : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4096xf32>
  %r = stablehlo.dot %samples, %samples : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<f32>
  check.expect_almost_eq_const %r, dense<4.0> : tensor<f32>, tolerance = 4.0e-01
  return
}

func.func @main() {
  call @three_fry_odd() : () -> ()
  call @three_fry_even_axis() : () -> ()
  call @three_fry_wide() : () -> ()
  call @three_fry_scalar() : () -> ()
  call @philox() : () -> ()
  call @philox_wide() : () -> ()
  call @default_is_philox() : () -> ()
  call @uniform_integers_stay_below_limit() : () -> ()
  call @uniform_floats_stay_below_limit() : () -> ()
  call @normal_has_its_variance() : () -> ()
  return
}
