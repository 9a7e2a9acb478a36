// Every pair of values of each 6-bit format, against the evaluator, which steps through their bits.
// DEFINE: %{agree} = hlo-run %t.mlir --entry pairs --engine interpreter > %t.expected && \
// DEFINE:   hlo-run %t.mlir --entry pairs --no-fold | diff - %t.expected && hlo-run %t.mlir --entry known --no-fold
// RUN: cp %s %t.mlir && %{agree}
// RUN: sed 's/E3M2/E2M3/; s/0.875, 1.25, -0.0625/0.875, 1.125, -0.125/' %s > %t.mlir && %{agree}

!f = f6E3M2FN

func.func @known() {
  %x = stablehlo.constant dense<[1.0, 1.0, 0.0]> : tensor<3x!f>
  %y = stablehlo.constant dense<[0.0, 2.0, -1.0]> : tensor<3x!f>
  %0 = chlo.next_after %x, %y : tensor<3x!f>, tensor<3x!f> -> tensor<3x!f>
  check.expect_eq_const %0, dense<[0.875, 1.25, -0.0625]> : tensor<3x!f>
  return
}

func.func @pairs() -> tensor<64x64x!f> {
  %all = stablehlo.constant dense<"0x000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F"> : tensor<32x!f>
  %negated = stablehlo.negate %all : tensor<32x!f>
  %both = stablehlo.concatenate %all, %negated, dim = 0 : (tensor<32x!f>, tensor<32x!f>) -> tensor<64x!f>
  %x = stablehlo.broadcast_in_dim %both, dims = [0] : (tensor<64x!f>) -> tensor<64x64x!f>
  %y = stablehlo.broadcast_in_dim %both, dims = [1] : (tensor<64x!f>) -> tensor<64x64x!f>
  %0 = chlo.next_after %x, %y : tensor<64x64x!f>, tensor<64x64x!f> -> tensor<64x64x!f>
  return %0 : tensor<64x64x!f>
}
