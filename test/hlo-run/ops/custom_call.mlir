// Custom calls that exports use for what StableHLO cannot say.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @erf() {
  %a = stablehlo.constant dense<[0.0, 0x7F800000]> : tensor<2xf32>
  %r = "stablehlo.custom_call"(%a) {call_target_name = "mhlo.erf"} : (tensor<2xf32>) -> tensor<2xf32>
  check.expect_eq_const %r, dense<[0.0, 1.0]> : tensor<2xf32>
  return
}

func.func private @topk() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %r:2 = "stablehlo.custom_call"(%a) {call_target_name = "mhlo.topk",
    mhlo.attributes = {k = 1, largest = true}}
      : (tensor<4xi32>) -> (tensor<1xi32>, tensor<1xi32>)
  check.expect_eq_const %r#0, dense<[13]> : tensor<1xi32>
  check.expect_eq_const %r#1, dense<[3]> : tensor<1xi32>
  return
}

func.func private @sharding() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %r = "stablehlo.custom_call"(%a) {call_target_name = "Sharding"} : (tensor<4xi32>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[10, 11, 12, 13]> : tensor<4xi32>
  return
}

func.func private @dynamic_top_k() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<2> : tensor<i32>
  %r:2 = "stablehlo.custom_call"(%a, %b) {call_target_name = "stablehlo.dynamic_top_k"}
      : (tensor<4xi32>, tensor<i32>) -> (tensor<2xi32>, tensor<2xi32>)
  check.expect_eq_const %r#0, dense<[13, 12]> : tensor<2xi32>
  check.expect_eq_const %r#1, dense<[3, 2]> : tensor<2xi32>
  return
}

func.func private @dynamic_reduce_window() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<0> : tensor<i32>
  %c = stablehlo.constant dense<[2]> : tensor<1xi32>
  %d = stablehlo.constant dense<[2]> : tensor<1xi32>
  %e = stablehlo.constant dense<[1]> : tensor<1xi32>
  %f = stablehlo.constant dense<[1]> : tensor<1xi32>
  %g = stablehlo.constant dense<[[1, 1]]> : tensor<1x2xi32>
  %r = "stablehlo.custom_call"(%a, %b, %c, %d, %e, %f, %g) {call_target_name = "stablehlo.dynamic_reduce_window",
    called_computations = [@sum]}
      : (tensor<4xi32>, tensor<i32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[10, 23, 13]> : tensor<3xi32>
  return
}

func.func private @dynamic_rng_bit_generator() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xui64>
  %b = stablehlo.constant dense<[2]> : tensor<1xi32>
  %r:2 = "stablehlo.custom_call"(%a, %b) {call_target_name = "stablehlo.dynamic_rng_bit_generator",
    rng_algorithm = #stablehlo<rng_algorithm THREE_FRY>}
      : (tensor<2xui64>, tensor<1xi32>) -> (tensor<2xui64>, tensor<2xui32>)
  check.expect_eq_const %r#0, dense<[1, 3]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[43444564, 2150618427]> : tensor<2xui32>
  return
}

func.func private @sum(%x: tensor<i32>, %y: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.add %x, %y : tensor<i32>
  return %0 : tensor<i32>
}

func.func @main() {
  call @erf() : () -> ()
  call @topk() : () -> ()
  call @sharding() : () -> ()
  call @dynamic_top_k() : () -> ()
  call @dynamic_reduce_window() : () -> ()
  call @dynamic_rng_bit_generator() : () -> ()
  return
}
