// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @dynamic_slice_c2(%a0: tensor<4x4xf32>, %a1: tensor<i32>) {
  // expected-error@+1 {{(dynamic_slice_c2)}}
  %0 = "stablehlo.dynamic_slice"(%a0, %a1) {slice_sizes = array<i64: 1>} : (tensor<4x4xf32>, tensor<i32>) -> tensor<1xf32>
  return
}

// -----

func.func @dynamic_slice_c3(%a0: tensor<4x4xf32>, %a1: tensor<i32>, %a2: tensor<i64>) {
  // expected-error@+1 {{(dynamic_slice_c3)}}
  %0 = "stablehlo.dynamic_slice"(%a0, %a1, %a2) {slice_sizes = array<i64: 1, 1>} : (tensor<4x4xf32>, tensor<i32>, tensor<i64>) -> tensor<1x1xf32>
  return
}

// -----

func.func @dynamic_slice_c4(%a0: tensor<4xf32>, %a1: tensor<i32>) {
  // expected-error@+1 {{(dynamic_slice_c4)}}
  %0 = "stablehlo.dynamic_slice"(%a0, %a1) {slice_sizes = array<i64: 5>} : (tensor<4xf32>, tensor<i32>) -> tensor<5xf32>
  return
}

// -----

func.func @dynamic_update_slice_c3(%a0: tensor<4xf32>, %a1: tensor<f32>, %a2: tensor<i32>) {
  // expected-error@+1 {{(dynamic_update_slice_c3)}}
  %0 = "stablehlo.dynamic_update_slice"(%a0, %a1, %a2) : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4xf32>
  return
}

// -----

func.func @dynamic_update_slice_c6(%a0: tensor<4xf32>, %a1: tensor<5xf32>, %a2: tensor<i32>) {
  // expected-error@+1 {{(dynamic_update_slice_c6)}}
  %0 = "stablehlo.dynamic_update_slice"(%a0, %a1, %a2) : (tensor<4xf32>, tensor<5xf32>, tensor<i32>) -> tensor<4xf32>
  return
}

// -----

func.func @gather_c1(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c1)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c2(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c2)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 3>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c3(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c3)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0, 1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c4(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c4)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1, 0], collapsed_slice_dims = [], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c5(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c5)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c8(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c8)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [-1], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c9(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c9)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 2, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c16(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c16)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [], start_index_map = [0], index_vector_dim = 1, operand_batching_dims = [0]>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c17(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c17)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [], start_index_map = [0], index_vector_dim = 1, operand_batching_dims = [0], start_indices_batching_dims = [0]>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c19(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c19)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [2], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c20(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c20)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c21(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c21)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 5>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xf32>
  return
}

// -----

func.func @gather_c22(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c22)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @gather_c23(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>) {
  // expected-error@+1 {{(gather_c23)}}
  %0 = "stablehlo.gather"(%a0, %a1) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>} : (tensor<5x4xf32>, tensor<3x1xi32>) -> tensor<3x4xi32>
  return
}

// -----

func.func @scatter_c2(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>, %a2: tensor<3x4xf32>) {
  // expected-error@+1 {{(scatter_c2)}}
  %0 = "stablehlo.scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<5x4xf32>, tensor<3x1xi32>, tensor<3x4xf32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @scatter_c4(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>, %a2: tensor<2x4xf32>) {
  // expected-error@+1 {{(scatter_c4)}}
  %0 = "stablehlo.scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<5x4xf32>, tensor<3x1xi32>, tensor<2x4xf32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @scatter_c4(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>, %a2: tensor<3x5xf32>) {
  // expected-error@+1 {{(scatter_c4)}}
  %0 = "stablehlo.scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<5x4xf32>, tensor<3x1xi32>, tensor<3x5xf32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @scatter_c6(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>, %a2: tensor<3x4xf16>) {
  // expected-error@+1 {{(scatter_c6)}}
  %0 = "stablehlo.scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<5x4xf32>, tensor<3x1xi32>, tensor<3x4xf16>) -> tensor<5x4xf32>
  return
}

// -----

func.func @scatter_c8(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>, %a2: tensor<3x4xf32>) {
  // expected-error@+1 {{(scatter_c8)}}
  %0 = "stablehlo.scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [7], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<5x4xf32>, tensor<3x1xi32>, tensor<3x4xf32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @scatter_c21(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>, %a2: tensor<3x4xf32>) {
  // expected-error@+1 {{(scatter_c21)}}
  %0 = "stablehlo.scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [9], index_vector_dim = 1>} : (tensor<5x4xf32>, tensor<3x1xi32>, tensor<3x4xf32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @scatter_c22(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>, %a2: tensor<3x4xf32>) {
  // expected-error@+1 {{(scatter_c22)}}
  %0 = "stablehlo.scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = -1>} : (tensor<5x4xf32>, tensor<3x1xi32>, tensor<3x4xf32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @scatter_c23(%a0: tensor<5x4xf32>, %a1: tensor<3x1xi32>, %a2: tensor<3x4xf32>) {
  // expected-error@+1 {{(scatter_c23)}}
  %0 = "stablehlo.scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<5x4xf32>, tensor<3x1xi32>, tensor<3x4xf32>) -> tensor<5x4xf32>
  return
}
