// RUN: hlo-run --no-fold %s
// RUN: hlo-run --no-fold --engine interpreter %s
// RUN: hlo-opt --stablehlo-legalize-to-linalg %s -o %t && hlo-run %t

// The known answers of both ciphers for a zero key and a zero counter.

func.func private @three_fry() {
  %s = stablehlo.constant dense<0> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %s, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  check.expect_eq_const %r#0, dense<[0, 1]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[0x6B200159, 0x99BA4EFE]> : tensor<2xui32>
  return
}

func.func private @philox() {
  %s = stablehlo.constant dense<0> : tensor<3xui64>
  %r:2 = stablehlo.rng_bit_generator %s, algorithm = PHILOX : (tensor<3xui64>) -> (tensor<3xui64>, tensor<4xui32>)
  check.expect_eq_const %r#0, dense<[0, 1, 0]> : tensor<3xui64>
  check.expect_eq_const %r#1, dense<[0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]> : tensor<4xui32>
  return
}

func.func @main() {
  call @three_fry() : () -> ()
  call @philox() : () -> ()
  return
}
