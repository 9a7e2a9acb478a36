// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @reduce_c4(%a0: tensor<2x3xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_c4)}}
  %0 = "stablehlo.reduce"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {dimensions = array<i64: 2>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @reduce_c5(%a0: tensor<2x3xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_c5)}}
  %0 = "stablehlo.reduce"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {dimensions = array<i64: 1, 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @reduce_c6(%a0: tensor<2x3xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_c6)}}
  %0 = "stablehlo.reduce"(%a0, %a1) ({
  ^bb0(%b0: tensor<f16>, %b1: tensor<f16>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f16>
    stablehlo.return %r0 : tensor<f16>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf16>
  return
}

// -----

func.func @reduce_c7(%a0: tensor<2x3xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_c7)}}
  %0 = "stablehlo.reduce"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----

func.func @reduce_c8(%a0: tensor<2x3xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_c8)}}
  %0 = "stablehlo.reduce"(%a0, %a1) ({
  ^bb0(%b0: tensor<f64>, %b1: tensor<f64>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f64>
    stablehlo.return %r0 : tensor<f64>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @reduce_window_c4(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_window_c4)}}
  %0 = "stablehlo.reduce_window"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {window_dimensions = array<i64: 2, 2>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @reduce_window_c5(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_window_c5)}}
  %0 = "stablehlo.reduce_window"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {window_dimensions = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @reduce_window_c7(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_window_c7)}}
  %0 = "stablehlo.reduce_window"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @reduce_window_c9(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_window_c9)}}
  %0 = "stablehlo.reduce_window"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {window_dimensions = array<i64: 2>, base_dilations = array<i64: -1>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @reduce_window_c10(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_window_c10)}}
  %0 = "stablehlo.reduce_window"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_dilations = array<i64: 1, 1>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @reduce_window_c15(%a0: tensor<4xf32>, %a1: tensor<f32>) {
  // expected-error@+1 {{(reduce_window_c15)}}
  %0 = "stablehlo.reduce_window"(%a0, %a1) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {window_dimensions = array<i64: 2>, base_dilations = array<i64: 9223372036854775807>} : (tensor<4xf32>, tensor<f32>) -> tensor<?xf32>
  return
}

// -----

func.func @select_and_scatter_c2(%a0: tensor<4xf32>, %a1: tensor<2xf32>, %a2: tensor<f32>) {
  // expected-error@+1 {{(select_and_scatter_c2)}}
  %0 = "stablehlo.select_and_scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<i1>
    stablehlo.return %r0 : tensor<i1>
  }, {
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {window_dimensions = array<i64: 2>} : (tensor<4xf32>, tensor<2xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @select_and_scatter_c9(%a0: tensor<4xf32>, %a1: tensor<3xf32>, %a2: tensor<f32>) {
  // expected-error@+1 {{(select_and_scatter_c9)}}
  %0 = "stablehlo.select_and_scatter"(%a0, %a1, %a2) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }, {
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {window_dimensions = array<i64: 2>} : (tensor<4xf32>, tensor<3xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @sort_c4(%a0: tensor<4xf32>) {
  // expected-error@+1 {{(sort_c4)}}
  %0 = "stablehlo.sort"(%a0) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<i1>
    stablehlo.return %r0 : tensor<i1>
  }) {dimension = -2} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @sort_c5(%a0: tensor<4xf32>) {
  // expected-error@+1 {{(sort_c5)}}
  %0 = "stablehlo.sort"(%a0) ({
  ^bb0(%b0: tensor<f32>, %b1: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @top_k(%a0: tensor<4xf32>) {
  // expected-error@+1 {{(top_k)}}
  %0:2 = "chlo.top_k"(%a0) {k = 5} : (tensor<4xf32>) -> (tensor<5xf32>, tensor<5xi32>)
  return
}

// -----

func.func @batch_norm_inference_c5(%a0: tensor<2x3xf32>, %a1: tensor<3xf32>, %a2: tensor<3xf32>, %a3: tensor<2xf32>, %a4: tensor<3xf32>) {
  // expected-error@+1 {{(batch_norm_inference_c5)}}
  %0 = "stablehlo.batch_norm_inference"(%a0, %a1, %a2, %a3, %a4) {epsilon = 0.0 : f32, feature_index = 1} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @batch_norm_training_c1(%a0: tensor<2x3xf32>, %a1: tensor<3xf32>, %a2: tensor<3xf32>) {
  // expected-error@+1 {{(batch_norm_training_c1)}}
  %0:3 = "stablehlo.batch_norm_training"(%a0, %a1, %a2) {epsilon = 0.0 : f32, feature_index = 2} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}
