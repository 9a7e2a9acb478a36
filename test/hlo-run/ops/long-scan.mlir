// Scans that are too long to fold each window by itself. Rows 0, 1499 and 2998 of each are checked.
// RUN: hlo-run %s --no-fold && hlo-run %s --engine interpreter

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<3000x2xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>

  %prefix = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 3000, 1>,
      padding = dense<[[2999, 0], [0, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) : (tensor<3000x2xi32>, tensor<i32>) -> tensor<3000x2xi32>
  %prefix_some = stablehlo.slice %prefix [0:3000:1499, 1:2] : (tensor<3000x2xi32>) -> tensor<3x1xi32>
  check.expect_eq_const %prefix_some, dense<[[0], [1124250], [4495501]]> : tensor<3x1xi32>

  %suffix = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 3000, 1>,
      padding = dense<[[0, 2999], [0, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) : (tensor<3000x2xi32>, tensor<i32>) -> tensor<3000x2xi32>
  %suffix_some = stablehlo.slice %suffix [0:3000:1499, 1:2] : (tensor<3000x2xi32>) -> tensor<3x1xi32>
  check.expect_eq_const %suffix_some, dense<[[4498500], [3375749], [5997]]> : tensor<3x1xi32>

  // The first element that is not 0: the order of the operands matters.
  %first = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 3000, 1>,
      padding = dense<[[0, 2999], [0, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %none = stablehlo.compare EQ, %a, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c = stablehlo.select %none, %b, %a : tensor<i1>, tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) : (tensor<3000x2xi32>, tensor<i32>) -> tensor<3000x2xi32>
  %first_some = stablehlo.slice %first [0:3000:1499, 1:2] : (tensor<3000x2xi32>) -> tensor<3x1xi32>
  check.expect_eq_const %first_some, dense<[[1], [1499], [2998]]> : tensor<3x1xi32>

  // The padding counts, since the initial value is no identity.
  %padded = "stablehlo.reduce_window"(%x, %one) <{window_dimensions = array<i64: 3000, 1>,
      padding = dense<[[2999, 0], [0, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) : (tensor<3000x2xi32>, tensor<i32>) -> tensor<3000x2xi32>
  %padded_some = stablehlo.slice %padded [0:3000:1499, 1:2] : (tensor<3000x2xi32>) -> tensor<3x1xi32>
  check.expect_eq_const %padded_some, dense<[[3000], [1125751], [4495503]]> : tensor<3x1xi32>

  return
}
