// RUN: hlo-opt %s --split-input-file --stablehlo-refine-shapes --verify-diagnostics

func.func @contradiction(%x: tensor<2xf32>, %y: tensor<5xf32>) -> tensor<?xf32> {
  %a = stablehlo.convert %x : (tensor<2xf32>) -> tensor<?xf32>
  %b = stablehlo.convert %y : (tensor<5xf32>) -> tensor<?xf32>
  // expected-error@+1 {{tensor<2xf32> and tensor<5xf32> must be the same type (add_c1)}}
  %0 = stablehlo.add %a, %b : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func @negative_size() -> tensor<?xf32> {
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %shape = stablehlo.negate %one : tensor<1xi32>
  // expected-error@+1 {{the shape [-1] must be at least 0}}
  %0 = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func @missing_shape_operand(%x: tensor<2xf32>) -> tensor<?xf32> {
  // expected-error@+1 {{must name an operand for each of 1 results}}
  %0 = stablehlo.custom_call @kernel(%x) {indices_of_shape_operands = dense<4> : tensor<1xi64>} : (tensor<2xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
