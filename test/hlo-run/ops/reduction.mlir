// Ops that combine or order elements.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @reduce_rows() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64: 1>}
      : (tensor<2x3xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[6, 15]> : tensor<2xi32>
  return
}

func.func private @reduce_no_dimension() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %b = stablehlo.constant dense<10> : tensor<i32>
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64>}
      : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[11, 12]> : tensor<2xi32>
  return
}

func.func private @reduce_empty() {
  %a = stablehlo.constant dense<> : tensor<0x2xi32>
  %b = stablehlo.constant dense<1> : tensor<i32>
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.multiply %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64: 0>}
      : (tensor<0x2xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[1, 1]> : tensor<2xi32>
  return
}

func.func private @reduce_widens() {
  %a = stablehlo.constant dense<[100, 100]> : tensor<2xi8>
  %b = stablehlo.constant dense<0> : tensor<i8>
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64: 0>}
      : (tensor<2xi8>, tensor<i8>) -> tensor<i32>
  check.expect_eq_const %r, dense<200> : tensor<i32>
  return
}

func.func private @reduce_nan() {
  %a = stablehlo.constant dense<[1.0, 0x7FC00000, 2.0]> : tensor<3xf32>
  %b = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.maximum %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 0>}
      : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %r, dense<0x7FC00000> : tensor<f32>, tolerance = 0.0e+00
  return
}

func.func private @reduce_negative_zeros() {
  %a = stablehlo.constant dense<[-0.0, -0.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<-0.0> : tensor<f32>
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 0>}
      : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  %want = stablehlo.constant dense<-0.0> : tensor<f32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<f32>) -> tensor<i32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<f32>) -> tensor<i32>
  check.expect_eq %got_bits, %want_bits : tensor<i32>
  return
}

func.func private @arg_max() {
  %a = stablehlo.constant dense<[3, 9, 4]> : tensor<3xi32>
  %b = stablehlo.constant dense<[0, 1, 2]> : tensor<3xui8>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %d = stablehlo.constant dense<0> : tensor<ui8>
  %r:2 = "stablehlo.reduce"(%a, %b, %c, %d) ({
  ^bb0(%best: tensor<i32>, %at: tensor<ui8>, %next: tensor<i32>, %next_at: tensor<ui8>):
    %keeps = stablehlo.compare GE, %best, %next : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %value = stablehlo.maximum %best, %next : tensor<i32>
    %index = stablehlo.select %keeps, %at, %next_at : tensor<i1>, tensor<ui8>
    stablehlo.return %value, %index : tensor<i32>, tensor<ui8>
  }) {dimensions = array<i64: 0>}
      : (tensor<3xi32>, tensor<3xui8>, tensor<i32>, tensor<ui8>) -> (tensor<i32>, tensor<ui8>)
  check.expect_eq_const %r#0, dense<9> : tensor<i32>
  check.expect_eq_const %r#1, dense<1> : tensor<ui8>
  return
}

func.func private @reduce_through_tensors() {
  %a = stablehlo.constant dense<[3, 4]> : tensor<2xi32>
  %b = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %line = stablehlo.reshape %y : (tensor<i32>) -> tensor<1xi32>
    %square = stablehlo.dot %line, %line : (tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %z = stablehlo.add %x, %square : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64: 0>}
      : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<25> : tensor<i32>
  return
}

func.func private @reduce_window_defaults() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {window_dimensions = array<i64: 2>}
      : (tensor<4xi32>, tensor<i32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[21, 23, 25]> : tensor<3xi32>
  return
}

func.func private @reduce_window_prefix_sums() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {window_dimensions = array<i64: 4>, padding = dense<[[3, 0]]> : tensor<1x2xi64>}
      : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[10, 21, 33, 46]> : tensor<4xi32>
  return
}

func.func private @reduce_window_dilated() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {window_dimensions = array<i64: 2>, window_dilations = array<i64: 4>, base_dilations = array<i64: 2>, window_strides = array<i64: 2>}
      : (tensor<4xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[22, 24]> : tensor<2xi32>
  return
}

func.func private @reduce_window_crops() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.maximum %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {window_dimensions = array<i64: 2>, padding = dense<[[-1, 1]]> : tensor<1x2xi64>}
      : (tensor<4xi32>, tensor<i32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[12, 13, 13]> : tensor<3xi32>
  return
}

func.func private @reduce_window_pads_with_initial_value() {
  %a = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %b = stablehlo.constant dense<1> : tensor<i32>
  %r = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {window_dimensions = array<i64: 2>, padding = dense<[[1, 0]]> : tensor<1x2xi64>}
      : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[12, 31]> : tensor<2xi32>
  return
}

func.func private @reduce_window_too_large() {
  %a = stablehlo.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %b = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {window_dimensions = array<i64: 5>}
      : (tensor<4xi32>, tensor<i32>) -> tensor<0xi32>
  check.expect_eq_const %r, dense<> : tensor<0xi32>
  return
}

// Padding is never selected, and a tie goes to the first element.
func.func private @select_and_scatter() {
  %a = stablehlo.constant dense<[-5, -1, -1]> : tensor<3xi32>
  %b = stablehlo.constant dense<[1, 2, 4, 8]> : tensor<4xi32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %r = "stablehlo.select_and_scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }, {
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {window_dimensions = array<i64: 2>, padding = dense<[[2, 0]]> : tensor<1x2xi64>}
      : (tensor<3xi32>, tensor<4xi32>, tensor<i32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[2, 12, 0]> : tensor<3xi32>
  return
}

func.func private @sort_columns() {
  %a = stablehlo.constant dense<[[1, 200], [255, 3]]> : tensor<2x2xui8>
  %r = "stablehlo.sort"(%a) ({
  ^bb0(%x: tensor<ui8>, %y: tensor<ui8>):
    %z = stablehlo.compare GT, %x, %y : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {dimension = 0}
      : (tensor<2x2xui8>) -> tensor<2x2xui8>
  check.expect_eq_const %r, dense<[[255, 200], [1, 3]]> : tensor<2x2xui8>
  return
}

func.func private @sort_is_stable() {
  %a = stablehlo.constant dense<[0x7FC00000, 1.0, 0.0, 1.0, -0.0]> : tensor<5xf32>
  %b = stablehlo.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi32>
  %r:2 = "stablehlo.sort"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>):
    %z = stablehlo.compare LT, %x, %y, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {is_stable = true}
      : (tensor<5xf32>, tensor<5xi32>) -> (tensor<5xf32>, tensor<5xi32>)
  check.expect_almost_eq_const %r#0, dense<[-0.0, 0.0, 1.0, 1.0, 0x7FC00000]> : tensor<5xf32>, tolerance = 0.0e+00
  check.expect_eq_const %r#1, dense<[4, 2, 1, 3, 0]> : tensor<5xi32>
  return
}

func.func private @top_k() {
  %a = stablehlo.constant dense<[1.0, 5.0, 0x7FC00000, 5.0]> : tensor<4xf32>
  %r:2 = "chlo.top_k"(%a) {k = 3} : (tensor<4xf32>) -> (tensor<3xf32>, tensor<3xi32>)
  check.expect_almost_eq_const %r#0, dense<[0x7FC00000, 5.0, 5.0]> : tensor<3xf32>, tolerance = 0.0e+00
  check.expect_eq_const %r#1, dense<[2, 1, 3]> : tensor<3xi32>
  return
}

func.func private @smallest_k() {
  %a = stablehlo.constant dense<[200, 5, 1]> : tensor<3xui8>
  %r:2 = "mhlo.topk"(%a) {k = 2, largest = false} : (tensor<3xui8>) -> (tensor<2xui8>, tensor<2xi32>)
  check.expect_eq_const %r#0, dense<[1, 5]> : tensor<2xui8>
  check.expect_eq_const %r#1, dense<[2, 1]> : tensor<2xi32>
  return
}

func.func private @batch_norm_training() {
  %a = stablehlo.constant dense<[[1.0, 0.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[2.0, 1.0]> : tensor<2xf32>
  %c = stablehlo.constant dense<[0.0, 10.0]> : tensor<2xf32>
  %r:3 = "stablehlo.batch_norm_training"(%a, %b, %c) {epsilon = 0.0 : f32, feature_index = 1}
      : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %r#0, dense<[[-2.0, 9.0], [2.0, 11.0]]> : tensor<2x2xf32>, tolerance = 1.0e-05
  check.expect_almost_eq_const %r#1, dense<[2.0, 2.0]> : tensor<2xf32>, tolerance = 1.0e-05
  check.expect_almost_eq_const %r#2, dense<[1.0, 4.0]> : tensor<2xf32>, tolerance = 1.0e-05
  return
}

func.func private @batch_norm_inference() {
  %a = stablehlo.constant dense<[[1.0, 0.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[2.0, 1.0]> : tensor<2xf32>
  %c = stablehlo.constant dense<[0.0, 10.0]> : tensor<2xf32>
  %d = stablehlo.constant dense<[1.0, 0.0]> : tensor<2xf32>
  %e = stablehlo.constant dense<[4.0, 16.0]> : tensor<2xf32>
  %r = "stablehlo.batch_norm_inference"(%a, %b, %c, %d, %e) {epsilon = 0.0 : f32, feature_index = 1}
      : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  check.expect_almost_eq_const %r, dense<[[0.0, 10.0], [2.0, 11.0]]> : tensor<2x2xf32>, tolerance = 1.0e-05
  return
}

func.func private @batch_norm_grad() {
  %a = stablehlo.constant dense<[[0.0], [2.0], [2.0], [0.0]]> : tensor<4x1xf32>
  %b = stablehlo.constant dense<[3.0]> : tensor<1xf32>
  %c = stablehlo.constant dense<[1.0]> : tensor<1xf32>
  %d = stablehlo.constant dense<[1.0]> : tensor<1xf32>
  %e = stablehlo.constant dense<[[4.0], [0.0], [0.0], [0.0]]> : tensor<4x1xf32>
  %r:3 = "stablehlo.batch_norm_grad"(%a, %b, %c, %d, %e) {epsilon = 0.0 : f32, feature_index = 1}
      : (tensor<4x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<4x1xf32>) -> (tensor<4x1xf32>, tensor<1xf32>, tensor<1xf32>)
  check.expect_almost_eq_const %r#0, dense<[[6.0], [0.0], [0.0], [-6.0]]> : tensor<4x1xf32>, tolerance = 1.0e-05
  check.expect_almost_eq_const %r#1, dense<[-4.0]> : tensor<1xf32>, tolerance = 1.0e-05
  check.expect_almost_eq_const %r#2, dense<[4.0]> : tensor<1xf32>, tolerance = 1.0e-05
  return
}

func.func private @scan_reversed() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<0> : tensor<2xi32>
  %r:2 = chlo.scan(%a) inits(%b) dimension=1 attributes {is_reverse = true} {
  ^bb0(%x: tensor<2xi32>, %sum: tensor<2xi32>):
    %z = stablehlo.add %x, %sum : tensor<2xi32>
    stablehlo.return %z, %x : tensor<2xi32>, tensor<2xi32>
  } : (tensor<2x3xi32>, tensor<2xi32>) -> (tensor<2x3xi32>, tensor<2xi32>)
  check.expect_eq_const %r#0, dense<[[3, 5, 3], [9, 11, 6]]> : tensor<2x3xi32>
  check.expect_eq_const %r#1, dense<[1, 4]> : tensor<2xi32>
  return
}

func.func @main() {
  call @reduce_rows() : () -> ()
  call @reduce_no_dimension() : () -> ()
  call @reduce_empty() : () -> ()
  call @reduce_widens() : () -> ()
  call @reduce_nan() : () -> ()
  call @reduce_negative_zeros() : () -> ()
  call @arg_max() : () -> ()
  call @reduce_through_tensors() : () -> ()
  call @reduce_window_defaults() : () -> ()
  call @reduce_window_prefix_sums() : () -> ()
  call @reduce_window_dilated() : () -> ()
  call @reduce_window_crops() : () -> ()
  call @reduce_window_pads_with_initial_value() : () -> ()
  call @reduce_window_too_large() : () -> ()
  call @select_and_scatter() : () -> ()
  call @sort_columns() : () -> ()
  call @sort_is_stable() : () -> ()
  call @top_k() : () -> ()
  call @smallest_k() : () -> ()
  call @batch_norm_training() : () -> ()
  call @batch_norm_inference() : () -> ()
  call @batch_norm_grad() : () -> ()
  call @scan_reversed() : () -> ()
  return
}
