// RUN: hlo-run %s --engine interpreter
// RUN: hlo-opt %s --chlo-legalize-to-stablehlo | hlo-run --engine interpreter
// RUN: hlo-run %s --no-fold

func.func @main() {
  %x = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %start = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %sums, %totals = chlo.scan(%x) inits (%start) dimension = 1 attributes {is_reverse = true} {
  ^bb0(%item: tensor<2xi32>, %carry: tensor<2xi32>):
    %sum = stablehlo.add %item, %carry : tensor<2xi32>
    stablehlo.return %sum, %sum : tensor<2xi32>, tensor<2xi32>
  } : (tensor<2x3xi32>, tensor<2xi32>) -> (tensor<2x3xi32>, tensor<2xi32>)
  check.expect_eq_const %sums, dense<[[16, 15, 13], [35, 31, 26]]> : tensor<2x3xi32>
  check.expect_eq_const %totals, dense<[16, 35]> : tensor<2xi32>

  // Ragged rows. The last one is in no group.
  %rows = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6], [7, 8]]> : tensor<4x2xi32>
  %weights = stablehlo.constant dense<[[[1], [0]], [[9], [9]], [[0], [1]]]> : tensor<3x2x1xi32>
  %sizes = stablehlo.constant dense<[1, 0, 2]> : tensor<3xi32>
  %picked = "chlo.ragged_dot"(%rows, %weights, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
    lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1],
    lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>
  } : (tensor<4x2xi32>, tensor<3x2x1xi32>, tensor<3xi32>) -> tensor<4x1xi32>
  check.expect_eq_const %picked, dense<[[1], [4], [6], [0]]> : tensor<4x1xi32>

  // A ragged contraction gives one product for each group.
  %column = stablehlo.constant dense<[[1], [10], [100], [1000]]> : tensor<4x1xi32>
  %parts = "chlo.ragged_dot"(%rows, %column, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
    lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>
  } : (tensor<4x2xi32>, tensor<4x1xi32>, tensor<3xi32>) -> tensor<3x2x1xi32>
  check.expect_eq_const %parts, dense<[[[1], [2]], [[0], [0]], [[530], [640]]]> : tensor<3x2x1xi32>
  return
}
