// RUN: hlo-opt --stablehlo-legalize-to-linalg --split-input-file --verify-diagnostics %s

// expected-error @+1 {{uses tensor<*xf32>, whose rank is unknown}}
func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  return %x : tensor<*xf32>
}

// -----

func.func @unsized(%x: tensor<2xf32>) -> tensor<?xf32> {
  // expected-error @+1 {{gives tensor<?xf32>, whose sizes nothing determines}}
  %r = stablehlo.custom_call @mine(%x) : (tensor<2xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

func.func @misused(%x: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @+1 {{do not fit `mhlo.erf`}}
  %r = stablehlo.custom_call @mhlo.erf(%x) : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func @sizes_disagree(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = stablehlo.negate %x : (tensor<2xf32>) -> tensor<?xf32>
  // expected-error @+1 {{the operands' sizes must agree, but 2 is not 3}}
  %r = stablehlo.add %0, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
