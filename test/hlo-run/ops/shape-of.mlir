// DEFINE: %{run} = hlo-run %s --input 'dense<1.0> : tensor<2x3xf32>' --input 'dense<1> : tensor<i32>' \
// DEFINE:   --expect 'dense<[[0, 1, 2], [0, 1, 2]]> : tensor<2x3xi32>' --expect 'dense<> : tensor<0xi64>'
// RUN: %{run} && %{run} --no-specialize && %{run} --no-fold && %{run} --engine interpreter

func.func @main(%x: tensor<?x?xf32>, %scalar: tensor<i32>) -> (tensor<?x?xi32>, tensor<0xindex>) {
  %sizes = shape.shape_of %x : tensor<?x?xf32> -> tensor<2xindex>
  %columns = stablehlo.dynamic_iota %sizes, dim = 1 : (tensor<2xindex>) -> tensor<?x?xi32>
  %none = shape.shape_of %scalar : tensor<i32> -> tensor<0xindex>
  return %columns, %none : tensor<?x?xi32>, tensor<0xindex>
}
