// RUN: hlo-run --no-fold %s
// RUN: hlo-run --no-fold --engine interpreter %s
// RUN: hlo-opt --stablehlo-legalize-to-linalg %s -o %t && hlo-run %t

// Positions outside a tensor are clamped when read, and dropped when written.

func.func private @unsigned_start() {
  %x = stablehlo.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %i = stablehlo.constant dense<18446744073709551615> : tensor<ui64>
  %r = stablehlo.dynamic_slice %x, %i, sizes = [2] : (tensor<4xi32>, tensor<ui64>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[3, 4]> : tensor<2xi32>
  return
}

func.func private @gather() {
  %x = stablehlo.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %i = stablehlo.constant dense<[-5, 1, 99]> : tensor<3xi32>
  %r = "stablehlo.gather"(%x, %i) <{slice_sizes = array<i64: 2>, dimension_numbers = #stablehlo.gather<
      offset_dims = [1], start_index_map = [0], index_vector_dim = 1>}> : (tensor<4xi32>, tensor<3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %r, dense<[[1, 2], [2, 3], [3, 4]]> : tensor<3x2xi32>
  return
}

func.func private @scatter_clips_windows() {
  %x = stablehlo.constant dense<0> : tensor<4xi32>
  %i = stablehlo.constant dense<[-1, 3, 9223372036854775807]> : tensor<3xi64>
  %u = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %r = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
      scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %s = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %s : tensor<i32>
  }) : (tensor<4xi32>, tensor<3xi64>, tensor<3x2xi32>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[2, 0, 0, 3]> : tensor<4xi32>
  return
}

func.func private @negative_padding() {
  %x = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %v = stablehlo.constant dense<9> : tensor<i32>
  %r = stablehlo.pad %x, %v, low = [-1], high = [1], interior = [1] : (tensor<3xi32>, tensor<i32>) -> tensor<5xi32>
  check.expect_eq_const %r, dense<[9, 2, 9, 3, 9]> : tensor<5xi32>
  return
}

func.func @main() {
  call @unsigned_start() : () -> ()
  call @gather() : () -> ()
  call @scatter_clips_windows() : () -> ()
  call @negative_padding() : () -> ()
  return
}
