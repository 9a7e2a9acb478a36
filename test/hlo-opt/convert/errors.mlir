// RUN: hlo-opt %s --split-input-file --verify-diagnostics --stablehlo-legalize-deprecated-ops \
// RUN:   --stablehlo-legalize-to-hlo --hlo-legalize-to-stablehlo

func.func @einsum_of_another_rank(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{"abc" must name 2 dimensions}}
  %0 = stablehlo.unary_einsum %x, config = "abc->a" : (tensor<2x3xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @einsum_invents_a_letter(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{each letter in the result of "a->b" must appear there once, and in an operand}}
  %0 = stablehlo.unary_einsum %x, config = "a->b" : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @unknown_extension(%x: tensor<f32>) -> tensor<f32> {
  // expected-error @+1 {{mhlo.nothing is not an op}}
  %0 = stablehlo.custom_call @mhlo.nothing(%x) {mhlo.attributes = {}} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @only_in_mhlo() -> tensor<2xui64> {
  // expected-error @+1 {{has no counterpart in the stablehlo dialect}}
  %0 = mhlo.xla.rng_get_and_update_state {delta = 1}
  return %0 : tensor<2xui64>
}

// -----

func.func @branching_blocks(%x: tensor<i1>, %p: i1) -> tensor<i1> {
  // expected-error @+1 {{its 3 blocks must run one after another}}
  %0 = "mhlo.while"(%x) ({
  ^bb0(%a: tensor<i1>):
    mhlo.return %a : tensor<i1>
  }, {
  ^bb0(%a: tensor<i1>):
    cf.cond_br %p, ^bb1, ^bb2
  ^bb1:
    mhlo.return %a : tensor<i1>
  ^bb2:
    mhlo.return %x : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return %0 : tensor<i1>
}
