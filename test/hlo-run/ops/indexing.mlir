// Ops that read or write at computed positions.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @dynamic_slice_clamps() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<-5> : tensor<i32>
  %c = stablehlo.constant dense<9> : tensor<i32>
  %r = stablehlo.dynamic_slice %a, %b, %c, sizes = [1, 2] : (tensor<2x3xi32>, tensor<i32>, tensor<i32>) -> tensor<1x2xi32>
  check.expect_eq_const %r, dense<[[2, 3]]> : tensor<1x2xi32>
  return
}

func.func private @dynamic_slice_unsigned() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<18446744073709551615> : tensor<ui64>
  %r = stablehlo.dynamic_slice %a, %b, sizes = [2] : (tensor<4xi32>, tensor<ui64>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[12, 13]> : tensor<2xi32>
  return
}

func.func private @dynamic_update_slice_clamps() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %c = stablehlo.constant dense<200> : tensor<ui8>
  %r = "stablehlo.dynamic_update_slice"(%a, %b, %c) : (tensor<4xi32>, tensor<2xi32>, tensor<ui8>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[10, 11, 1, 2]> : tensor<4xi32>
  return
}

func.func private @dynamic_update_slice_empty() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<> : tensor<0xi32>
  %c = stablehlo.constant dense<9> : tensor<i8>
  %r = "stablehlo.dynamic_update_slice"(%a, %b, %c) : (tensor<4xi32>, tensor<0xi32>, tensor<i8>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[10, 11, 12, 13]> : tensor<4xi32>
  return
}

func.func private @gather_clamps() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<[-1, 1, 9]> : tensor<3xi64>
  %r = "stablehlo.gather"(%a, %b) {
    dimension_numbers = #stablehlo.gather<offset_dims = [1], start_index_map = [0], index_vector_dim = 1>,
    slice_sizes = array<i64: 2>}
      : (tensor<4xi32>, tensor<3xi64>) -> tensor<3x2xi32>
  check.expect_eq_const %r, dense<[[10, 11], [11, 12], [12, 13]]> : tensor<3x2xi32>
  return
}

func.func private @gather_unsigned() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<[255, 0]> : tensor<2xui8>
  %r = "stablehlo.gather"(%a, %b) {
    dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
    slice_sizes = array<i64: 1>}
      : (tensor<4xi32>, tensor<2xui8>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[13, 10]> : tensor<2xi32>
  return
}

func.func private @gather_offset_first() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[[2, 0, 2]]> : tensor<1x3xi32>
  %r = "stablehlo.gather"(%a, %b) {
    dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 0>,
    slice_sizes = array<i64: 2, 1>}
      : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %r, dense<[[3, 1, 3], [6, 4, 6]]> : tensor<2x3xi32>
  return
}

func.func private @gather_batched() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[[2, 0], [1, 1]]> : tensor<2x2xi32>
  %r = "stablehlo.gather"(%a, %b) {
    dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0],
      start_indices_batching_dims = [1], start_index_map = [1], index_vector_dim = 2>,
    slice_sizes = array<i64: 1, 1>}
      : (tensor<2x3xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[3, 4], [2, 5]]> : tensor<2x2xi32>
  return
}

func.func private @dynamic_gather() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<[2]> : tensor<1xi32>
  %c = stablehlo.constant dense<[3]> : tensor<1xi32>
  %r = "stablehlo.dynamic_gather"(%a, %b, %c) {
    dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0]>}
      : (tensor<4xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[11, 12, 13]> : tensor<3xi32>
  return
}

func.func private @torch_index_select() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[[2, 2], [0, 1]]> : tensor<2x2xi32>
  %r = "stablehlo.torch_index_select"(%a, %b) {dim = 1, batch_dims = 1} : (tensor<2x3xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[3, 3], [4, 5]]> : tensor<2x2xi32>
  return
}

func.func private @scatter_drops_element_by_element() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<[-1, 3, 9223372036854775807, -9223372036854775808]> : tensor<4xi64>
  %c = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6], [7, 8]]> : tensor<4x2xi32>
  %r = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<
      update_window_dims = [1], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
      : (tensor<4xi32>, tensor<4xi64>, tensor<4x2xi32>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[12, 11, 12, 16]> : tensor<4xi32>
  return
}

func.func private @scatter_repeats() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<[1, 1, 255]> : tensor<3xui8>
  %c = stablehlo.constant dense<[1, 2, 4]> : tensor<3xi32>
  %r = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
      : (tensor<4xi32>, tensor<3xui8>, tensor<3xi32>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[10, 14, 12, 13]> : tensor<4xi32>
  return
}

func.func private @scatter_widens() {
  %a = stablehlo.constant dense<[100]> : tensor<1xi8>
  %b = stablehlo.constant dense<[0]> : tensor<1xi32>
  %c = stablehlo.constant dense<[100]> : tensor<1xi8>
  %r = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
      : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32>
  check.expect_eq_const %r, dense<[200]> : tensor<1xi32>
  return
}

func.func private @scatter_batched() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[2, 0]> : tensor<2xi32>
  %c = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %r = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0],
      scatter_dims_to_operand_dims = [1], index_vector_dim = 1>}
      : (tensor<2x3xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %r, dense<[[1, 2, 13], [24, 5, 6]]> : tensor<2x3xi32>
  return
}

func.func @main() {
  call @dynamic_slice_clamps() : () -> ()
  call @dynamic_slice_unsigned() : () -> ()
  call @dynamic_update_slice_clamps() : () -> ()
  call @dynamic_update_slice_empty() : () -> ()
  call @gather_clamps() : () -> ()
  call @gather_unsigned() : () -> ()
  call @gather_offset_first() : () -> ()
  call @gather_batched() : () -> ()
  call @dynamic_gather() : () -> ()
  call @torch_index_select() : () -> ()
  call @scatter_drops_element_by_element() : () -> ()
  call @scatter_repeats() : () -> ()
  call @scatter_widens() : () -> ()
  call @scatter_batched() : () -> ()
  return
}
