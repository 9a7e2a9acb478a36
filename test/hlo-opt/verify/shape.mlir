// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @iota_c1() {
  // expected-error@+1 {{(iota_c1)}}
  %0 = "stablehlo.iota"() {iota_dimension = 9223372036854775807} : () -> tensor<2xf32>
  return
}

// -----

func.func @dynamic_iota_c2(%a0: tensor<2xi32>) {
  // expected-error@+1 {{(dynamic_iota_c2)}}
  %0 = "stablehlo.dynamic_iota"(%a0) {iota_dimension = 0} : (tensor<2xi32>) -> tensor<?xf32>
  return
}

// -----

func.func @broadcast_in_dim_c2(%a0: tensor<2x3xf32>) {
  // expected-error@+1 {{(broadcast_in_dim_c2)}}
  %0 = "stablehlo.broadcast_in_dim"(%a0) {broadcast_dimensions = array<i64: 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @broadcast_in_dim_c3(%a0: tensor<2x3xf32>) {
  // expected-error@+1 {{(broadcast_in_dim_c3)}}
  %0 = "stablehlo.broadcast_in_dim"(%a0) {broadcast_dimensions = array<i64: 0, -1>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @broadcast_in_dim_c4(%a0: tensor<2x3xf32>) {
  // expected-error@+1 {{(broadcast_in_dim_c4)}}
  %0 = "stablehlo.broadcast_in_dim"(%a0) {broadcast_dimensions = array<i64: 0, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @broadcast_in_dim_c5(%a0: tensor<2x3xf32>) {
  // expected-error@+1 {{(broadcast_in_dim_c5)}}
  %0 = "stablehlo.broadcast_in_dim"(%a0) {broadcast_dimensions = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @dynamic_broadcast_in_dim_c9(%a0: tensor<?xf32>, %a1: tensor<1xi32>) {
  // expected-error@+1 {{(dynamic_broadcast_in_dim_c9)}}
  %0 = "stablehlo.dynamic_broadcast_in_dim"(%a0, %a1) {broadcast_dimensions = array<i64: 0>, known_expanding_dimensions = array<i64: 1>} : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  return
}

// -----

func.func @reshape_c2(%a0: tensor<4294967296x4294967296xf32>) {
  // expected-error@+1 {{(reshape_c2)}}
  %0 = "stablehlo.reshape"(%a0) : (tensor<4294967296x4294967296xf32>) -> tensor<0xf32>
  return
}

// -----

func.func @dynamic_reshape_c4(%a0: tensor<?xf32>, %a1: tensor<3xi32>) {
  // expected-error@+1 {{(dynamic_reshape_c4)}}
  %0 = "stablehlo.dynamic_reshape"(%a0, %a1) : (tensor<?xf32>, tensor<3xi32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @transpose_c2(%a0: tensor<2x3xf32>) {
  // expected-error@+1 {{(transpose_c2)}}
  %0 = "stablehlo.transpose"(%a0) {permutation = array<i64: 1, 1>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return
}

// -----

func.func @transpose_c3(%a0: tensor<2x3xf32>) {
  // expected-error@+1 {{(transpose_c3)}}
  %0 = "stablehlo.transpose"(%a0) {permutation = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @reverse_c2(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(reverse_c2)}}
  %0 = "stablehlo.reverse"(%a0) {dimensions = array<i64: 0, 0>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @reverse_c3(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(reverse_c3)}}
  %0 = "stablehlo.reverse"(%a0) {dimensions = array<i64: 1>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @concatenate_c1(%a0: tensor<2xf32>, %a1: tensor<2xi32>) {
  // expected-error@+1 {{(concatenate_c1)}}
  %0 = "stablehlo.concatenate"(%a0, %a1) {dimension = 0} : (tensor<2xf32>, tensor<2xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @concatenate_c2(%a0: tensor<2x2xf32>, %a1: tensor<2x3xf32>) {
  // expected-error@+1 {{(concatenate_c2)}}
  %0 = "stablehlo.concatenate"(%a0, %a1) {dimension = 0} : (tensor<2x2xf32>, tensor<2x3xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @concatenate_c4(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(concatenate_c4)}}
  %0 = "stablehlo.concatenate"(%a0) {dimension = 1} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @concatenate_c6(%a0: tensor<9223372036854775807xf32>, %a1: tensor<1xf32>) {
  // expected-error@+1 {{(concatenate_c6)}}
  %0 = "stablehlo.concatenate"(%a0, %a1) {dimension = 0} : (tensor<9223372036854775807xf32>, tensor<1xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @slice_c2(%a0: tensor<4xf32>) {
  // expected-error@+1 {{(slice_c2)}}
  %0 = "stablehlo.slice"(%a0) {start_indices = array<i64: 0>, limit_indices = array<i64: 2>, strides = array<i64: 1, 1>} : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @slice_c3(%a0: tensor<4xf32>) {
  // expected-error@+1 {{(slice_c3)}}
  %0 = "stablehlo.slice"(%a0) {start_indices = array<i64: 1>, limit_indices = array<i64: 5>, strides = array<i64: 1>} : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @slice_c4(%a0: tensor<4xf32>) {
  // expected-error@+1 {{(slice_c4)}}
  %0 = "stablehlo.slice"(%a0) {start_indices = array<i64: 0>, limit_indices = array<i64: 2>, strides = array<i64: 0>} : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @slice_c5(%a0: tensor<4xf32>) {
  // expected-error@+1 {{(slice_c5)}}
  %0 = "stablehlo.slice"(%a0) {start_indices = array<i64: 0>, limit_indices = array<i64: 4>, strides = array<i64: 3>} : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @pad_c2(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(pad_c2)}}
  %0 = "stablehlo.pad"(%a0, %a1) {edge_padding_low = array<i64>, edge_padding_high = array<i64: 0>, interior_padding = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @pad_c3(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(pad_c3)}}
  %0 = "stablehlo.pad"(%a0, %a1) {edge_padding_low = array<i64: 0>, edge_padding_high = array<i64: 0>, interior_padding = array<i64: -1>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @pad_c4(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(pad_c4)}}
  %0 = "stablehlo.pad"(%a0, %a1) {edge_padding_low = array<i64: -3>, edge_padding_high = array<i64: -2>, interior_padding = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @pad_c4(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(pad_c4)}}
  %0 = "stablehlo.pad"(%a0, %a1) {edge_padding_low = array<i64: 9223372036854775807>, edge_padding_high = array<i64: 9223372036854775807>, interior_padding = array<i64: 9223372036854775807>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @dynamic_pad_c2(%a0: tensor<4xf32>, %a1: tensor<f32>, %a2: tensor<2xi32>, %a3: tensor<2xi32>, %a4: tensor<2xi32>) {
  // expected-error@+1 {{(dynamic_pad_c2)}}
  %0 = "stablehlo.dynamic_pad"(%a0, %a1, %a2, %a3, %a4) : (tensor<4xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?xf32>
  return
}

// -----

func.func @get_dimension_size_c1(%a0: tensor<4xf32>) {
  // expected-error@+1 {{(get_dimension_size_c1)}}
  %0 = "stablehlo.get_dimension_size"(%a0) {dimension = 1} : (tensor<4xf32>) -> tensor<i32>
  return
}
