// A bounded argument can still grow to its bound once it has taken the size of the input.
// DEFINE: %{run} = hlo-run %s --input 'dense<[1, 2]> : tensor<2xi32>' --input 'dense<3> : tensor<i32>' \
// DEFINE:   --expect 'dense<[1, 2, 0, 0]> : tensor<4xi32>' --expect 'dense<[1, 2, 0]> : tensor<3xi32>'
// RUN: %{run} && %{run} --no-specialize && %{run} --engine interpreter

!bounded = tensor<?xi32, #stablehlo.bounds<4>>
func.func @main(%x: !bounded, %size: tensor<i32>) -> (tensor<4xi32>, !bounded) {
  %four = stablehlo.constant dense<4> : tensor<i32>
  %full = stablehlo.set_dimension_size %x, %four, dim = 0 : (!bounded, tensor<i32>) -> tensor<4xi32>
  %more = stablehlo.set_dimension_size %x, %size, dim = 0 : (!bounded, tensor<i32>) -> !bounded
  return %full, %more : tensor<4xi32>, !bounded
}
