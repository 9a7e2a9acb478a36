// Loops of unknown length lie between the packing of an operand and the tiles that read it.
// DEFINE: %{run} = hlo-run %s --input 'dense<0.5> : tensor<2x5x13x40xf32>' --no-specialize \
// DEFINE:     --expect 'dense<360.0> : tensor<2x3x11x96xf32>' --print type
// RUN: %{run} --input 'dense<2.0> : tensor<3x3x40x96xf32>'
// RUN: %{run} --bind 'w=dense<2.0> : tensor<3x3x40x96xf32>'

func.func @main(%x: tensor<?x?x?x40xf32>, %w: tensor<3x3x40x96xf32>) -> tensor<?x?x?x96xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
    : (tensor<?x?x?x40xf32>, tensor<3x3x40x96xf32>) -> tensor<?x?x?x96xf32>
  return %y : tensor<?x?x?x96xf32>
}
