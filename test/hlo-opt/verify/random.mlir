// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @rng_c1(%a0: tensor<f32>, %a1: tensor<f64>, %a2: tensor<1xi64>) {
  // expected-error@+1 {{(rng_c1)}}
  %0 = "stablehlo.rng"(%a0, %a1, %a2) {rng_distribution = #stablehlo<rng_distribution NORMAL>} : (tensor<f32>, tensor<f64>, tensor<1xi64>) -> tensor<2xf32>
  return
}

// -----

func.func @rng_c2(%a0: tensor<i32>, %a1: tensor<i32>, %a2: tensor<1xi64>) {
  // expected-error@+1 {{(rng_c2)}}
  %0 = "stablehlo.rng"(%a0, %a1, %a2) {rng_distribution = #stablehlo<rng_distribution NORMAL>} : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<2xi32>
  return
}

// -----

func.func @rng_c3(%a0: tensor<f32>, %a1: tensor<f32>, %a2: tensor<2xi64>) {
  // expected-error@+1 {{(rng_c3)}}
  %0 = "stablehlo.rng"(%a0, %a1, %a2) {rng_distribution = #stablehlo<rng_distribution NORMAL>} : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<2xf32>
  return
}

// -----

func.func @rng_bit_generator_c1(%a0: tensor<2xui64>) {
  // expected-error@+1 {{(rng_bit_generator_c1)}}
  %0:2 = "stablehlo.rng_bit_generator"(%a0) {rng_algorithm = #stablehlo<rng_algorithm PHILOX>} : (tensor<2xui64>) -> (tensor<3xui64>, tensor<4xui32>)
  return
}
