// Ops that move elements, and ops on shapes.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @iota() {
  %r = "stablehlo.iota"() {iota_dimension = 0} : () -> tensor<3x2xf16>
  check.expect_eq_const %r, dense<[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]]> : tensor<3x2xf16>
  return
}

func.func private @iota_wraps() {
  %r = "stablehlo.iota"() {iota_dimension = 0} : () -> tensor<5xi2>
  check.expect_eq_const %r, dense<[0, 1, -2, -1, 0]> : tensor<5xi2>
  return
}

func.func private @dynamic_iota() {
  %a = stablehlo.constant dense<[1, 3]> : tensor<2xi64>
  %r = "stablehlo.dynamic_iota"(%a) {iota_dimension = 1} : (tensor<2xi64>) -> tensor<1x3xi32>
  check.expect_eq_const %r, dense<[[0, 1, 2]]> : tensor<1x3xi32>
  return
}

func.func private @broadcast() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = stablehlo.broadcast %a, sizes = [2] : (tensor<2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[1, 2], [1, 2]]> : tensor<2x2xi32>
  return
}

func.func private @broadcast_in_dim_transposes() {
  %a = stablehlo.constant dense<[[1, 2]]> : tensor<1x2xi32>
  %r = stablehlo.broadcast_in_dim %a, dims = [2, 0] : (tensor<1x2xi32>) -> tensor<2x1x2xi32>
  check.expect_eq_const %r, dense<[[[1, 1]], [[2, 2]]]> : tensor<2x1x2xi32>
  return
}

func.func private @broadcast_to_nothing() {
  %a = stablehlo.constant dense<[1]> : tensor<1xi32>
  %r = stablehlo.broadcast_in_dim %a, dims = [0] : (tensor<1xi32>) -> tensor<0xi32>
  check.expect_eq_const %r, dense<> : tensor<0xi32>
  return
}

func.func private @dynamic_broadcast_in_dim() {
  %a = stablehlo.constant dense<[true, false]> : tensor<2xi1>
  %b = stablehlo.constant dense<[2, 2]> : tensor<2xui8>
  %r = stablehlo.dynamic_broadcast_in_dim %a, %b, dims = [0] : (tensor<2xi1>, tensor<2xui8>) -> tensor<2x2xi1>
  check.expect_eq_const %r, dense<[[true, true], [false, false]]> : tensor<2x2xi1>
  return
}

func.func private @reshape() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = "stablehlo.reshape"(%a) : (tensor<2x3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %r, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  return
}

func.func private @reshape_to_scalar() {
  %a = stablehlo.constant dense<[[7]]> : tensor<1x1xi32>
  %r = "stablehlo.reshape"(%a) : (tensor<1x1xi32>) -> tensor<i32>
  check.expect_eq_const %r, dense<7> : tensor<i32>
  return
}

func.func private @dynamic_reshape() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[6]> : tensor<1xi32>
  %r = "stablehlo.dynamic_reshape"(%a, %b) : (tensor<2x3xi32>, tensor<1xi32>) -> tensor<6xi32>
  check.expect_eq_const %r, dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  return
}

func.func private @transpose() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = stablehlo.transpose %a, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %r, dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
  return
}

func.func private @reverse() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = "stablehlo.reverse"(%a) {dimensions = array<i64: 0, 1>} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %r, dense<[[6, 5, 4], [3, 2, 1]]> : tensor<2x3xi32>
  return
}

func.func private @reverse_empty() {
  %a = stablehlo.constant dense<> : tensor<0xi32>
  %r = "stablehlo.reverse"(%a) {dimensions = array<i64: 0>} : (tensor<0xi32>) -> tensor<0xi32>
  check.expect_eq_const %r, dense<> : tensor<0xi32>
  return
}

func.func private @concatenate() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<> : tensor<2x0xi32>
  %c = stablehlo.constant dense<[[7], [8]]> : tensor<2x1xi32>
  %r = stablehlo.concatenate %a, %b, %c, dim = 1 : (tensor<2x3xi32>, tensor<2x0xi32>, tensor<2x1xi32>) -> tensor<2x4xi32>
  check.expect_eq_const %r, dense<[[1, 2, 3, 7], [4, 5, 6, 8]]> : tensor<2x4xi32>
  return
}

func.func private @slice() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = stablehlo.slice %a [1:2, 0:3:2] : (tensor<2x3xi32>) -> tensor<1x2xi32>
  check.expect_eq_const %r, dense<[[4, 6]]> : tensor<1x2xi32>
  return
}

func.func private @slice_empty_at_end() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = stablehlo.slice %a [2:2, 0:3] : (tensor<2x3xi32>) -> tensor<0x3xi32>
  check.expect_eq_const %r, dense<> : tensor<0x3xi32>
  return
}

func.func private @real_dynamic_slice() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[0, 1]> : tensor<2xi32>
  %c = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %d = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = "stablehlo.real_dynamic_slice"(%a, %b, %c, %d) : (tensor<2x3xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x1xi32>
  check.expect_eq_const %r, dense<[[2], [5]]> : tensor<2x1xi32>
  return
}

func.func private @pad_interior() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %b = stablehlo.constant dense<9> : tensor<i32>
  %r = stablehlo.pad %a, %b, low = [1], high = [0], interior = [2] : (tensor<2xi32>, tensor<i32>) -> tensor<5xi32>
  check.expect_eq_const %r, dense<[9, 1, 9, 9, 2]> : tensor<5xi32>
  return
}

func.func private @pad_negative() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<9> : tensor<i32>
  %r = stablehlo.pad %a, %b, low = [-1, -1], high = [1, -2], interior = [0, 1] : (tensor<2x3xi32>, tensor<i32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[9, 5], [9, 9]]> : tensor<2x2xi32>
  return
}

func.func private @pad_crops_everything() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %b = stablehlo.constant dense<9> : tensor<i32>
  %r = stablehlo.pad %a, %b, low = [-3], high = [3], interior = [0] : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[9, 9]> : tensor<2xi32>
  return
}

func.func private @pad_empty() {
  %a = stablehlo.constant dense<> : tensor<0xi32>
  %b = stablehlo.constant dense<9> : tensor<i32>
  %r = stablehlo.pad %a, %b, low = [1], high = [1], interior = [5] : (tensor<0xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[9, 9]> : tensor<2xi32>
  return
}

func.func private @dynamic_pad() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %b = stablehlo.constant dense<9> : tensor<i32>
  %c = stablehlo.constant dense<[-1]> : tensor<1xi32>
  %d = stablehlo.constant dense<[1]> : tensor<1xi32>
  %e = stablehlo.constant dense<[1]> : tensor<1xi32>
  %r = "stablehlo.dynamic_pad"(%a, %b, %c, %d, %e) : (tensor<2xi32>, tensor<i32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[9, 2, 9]> : tensor<3xi32>
  return
}

func.func private @get_dimension_size() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = stablehlo.get_dimension_size %a, dim = 1 : (tensor<2x3xi32>) -> tensor<i32>
  check.expect_eq_const %r, dense<3> : tensor<i32>
  return
}

func.func private @set_dimension_size() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<2> : tensor<i32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %bounded = stablehlo.set_dimension_size %a, %b, dim = 1
      : (tensor<2x3xi32>, tensor<i32>) -> tensor<2x?xi32, #stablehlo.bounds<?, 3>>
  %r = stablehlo.reduce(%bounded init: %c) applies stablehlo.add across dimensions = [1]
      : (tensor<2x?xi32, #stablehlo.bounds<?, 3>>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[3, 9]> : tensor<2xi32>
  return
}

func.func private @constant_like() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = "chlo.constant_like"(%a) {value = 2.5 : f32} : (tensor<2xi32>) -> tensor<2xf32>
  check.expect_eq_const %r, dense<[2.5, 2.5]> : tensor<2xf32>
  return
}

func.func @main() {
  call @iota() : () -> ()
  call @iota_wraps() : () -> ()
  call @dynamic_iota() : () -> ()
  call @broadcast() : () -> ()
  call @broadcast_in_dim_transposes() : () -> ()
  call @broadcast_to_nothing() : () -> ()
  call @dynamic_broadcast_in_dim() : () -> ()
  call @reshape() : () -> ()
  call @reshape_to_scalar() : () -> ()
  call @dynamic_reshape() : () -> ()
  call @transpose() : () -> ()
  call @reverse() : () -> ()
  call @reverse_empty() : () -> ()
  call @concatenate() : () -> ()
  call @slice() : () -> ()
  call @slice_empty_at_end() : () -> ()
  call @real_dynamic_slice() : () -> ()
  call @pad_interior() : () -> ()
  call @pad_negative() : () -> ()
  call @pad_crops_everything() : () -> ()
  call @pad_empty() : () -> ()
  call @dynamic_pad() : () -> ()
  call @get_dimension_size() : () -> ()
  call @set_dimension_size() : () -> ()
  call @constant_like() : () -> ()
  return
}
