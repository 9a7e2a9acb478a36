// RUN: hlo-run --no-fold %s
// RUN: hlo-run --no-fold --engine interpreter %s
// RUN: hlo-opt --stablehlo-legalize-to-linalg %s -o %t && hlo-run %t

// An idiom gives what the op that it replaces gives.

func.func private @suffix_sum() {
  %x = stablehlo.iota dim = 0 : tensor<16xi32>
  %z = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.reduce_window"(%x, %z) <{window_dimensions = array<i64: 16>,
      padding = dense<[[0, 15]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %s = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %s : tensor<i32>
  }) : (tensor<16xi32>, tensor<i32>) -> tensor<16xi32>
  %ends = stablehlo.slice %r [0:16:15] : (tensor<16xi32>) -> tensor<2xi32>
  check.expect_eq_const %ends, dense<[120, 15]> : tensor<2xi32>
  return
}

func.func private @padding_that_counts() {
  %x = stablehlo.iota dim = 0 : tensor<16xi32>
  %z = stablehlo.constant dense<1> : tensor<i32>
  %r = "stablehlo.reduce_window"(%x, %z) <{window_dimensions = array<i64: 16>,
      padding = dense<[[15, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %s = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %s : tensor<i32>
  }) : (tensor<16xi32>, tensor<i32>) -> tensor<16xi32>
  %ends = stablehlo.slice %r [0:16:15] : (tensor<16xi32>) -> tensor<2xi32>
  check.expect_eq_const %ends, dense<[16, 121]> : tensor<2xi32>
  return
}

func.func private @zeros_tie() {
  %x = stablehlo.constant dense<[0.0, 2.0, -0.0, -1.0]> : tensor<4xf32>
  %i = stablehlo.iota dim = 0 : tensor<4xi32>
  %r:2 = "stablehlo.sort"(%x, %i) <{is_stable = true}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<i32>, %d: tensor<i32>):
    %s = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %s : tensor<i1>
  }) : (tensor<4xf32>, tensor<4xi32>) -> (tensor<4xf32>, tensor<4xi32>)
  check.expect_eq_const %r#1, dense<[3, 0, 2, 1]> : tensor<4xi32>
  return
}

func.func private @zeros_in_total_order() {
  %x = stablehlo.constant dense<[0.0, 2.0, -0.0, -1.0]> : tensor<4xf32>
  %i = stablehlo.iota dim = 0 : tensor<4xi32>
  %r:2 = "stablehlo.sort"(%x, %i) <{is_stable = true}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<i32>, %d: tensor<i32>):
    %s = stablehlo.compare LT, %b, %a, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %s : tensor<i1>
  }) : (tensor<4xf32>, tensor<4xi32>) -> (tensor<4xf32>, tensor<4xi32>)
  check.expect_eq_const %r#1, dense<[1, 0, 2, 3]> : tensor<4xi32>
  return
}

func.func private @narrow_dot() {
  %x = stablehlo.constant dense<1.0> : tensor<300xbf16>
  %r = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (tensor<300xbf16>, tensor<300xbf16>) -> tensor<bf16>
  check.expect_eq_const %r, dense<300.0> : tensor<bf16>
  return
}

func.func @main() {
  call @suffix_sum() : () -> ()
  call @padding_that_counts() : () -> ()
  call @zeros_tie() : () -> ()
  call @zeros_in_total_order() : () -> ()
  call @narrow_dot() : () -> ()
  return
}
