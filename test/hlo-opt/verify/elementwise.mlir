// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @add_c1(%a0: tensor<2xf32>, %a1: tensor<3xf32>) {
  // expected-error@+1 {{(add_c1)}}
  %0 = "stablehlo.add"(%a0, %a1) : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @negate_c1(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(negate_c1)}}
  %0 = "stablehlo.negate"(%a0) : (tensor<2xf32>) -> tensor<2xf64>
  return
}

// -----

func.func @abs_c2(%a0: tensor<2xcomplex<f32>>) {
  // expected-error@+1 {{(abs_c2)}}
  %0 = "stablehlo.abs"(%a0) : (tensor<2xcomplex<f32>>) -> tensor<2xf64>
  return
}

// -----

func.func @convert_c1(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(convert_c1)}}
  %0 = "stablehlo.convert"(%a0) : (tensor<2xf32>) -> tensor<3xi8>
  return
}

// -----

func.func @complex_c1(%a0: tensor<2xf32>, %a1: tensor<2xf64>) {
  // expected-error@+1 {{(complex_c1)}}
  %0 = "stablehlo.complex"(%a0, %a1) : (tensor<2xf32>, tensor<2xf64>) -> tensor<2xcomplex<f32>>
  return
}

// -----

func.func @complex_i1(%a0: tensor<2xf16>, %a1: tensor<2xf16>) {
  // expected-error@+1 {{(complex_i1)}}
  %0 = "stablehlo.complex"(%a0, %a1) : (tensor<2xf16>, tensor<2xf16>) -> tensor<2xcomplex<f32>>
  return
}

// -----

func.func @compare_c1(%a0: tensor<2xf32>, %a1: tensor<2xi32>) {
  // expected-error@+1 {{(compare_c1)}}
  %0 = "stablehlo.compare"(%a0, %a1) {comparison_direction = #stablehlo<comparison_direction LT>} : (tensor<2xf32>, tensor<2xi32>) -> tensor<2xi1>
  return
}

// -----

func.func @compare_c2(%a0: tensor<2xf32>, %a1: tensor<3xf32>) {
  // expected-error@+1 {{(compare_c2)}}
  %0 = "stablehlo.compare"(%a0, %a1) {comparison_direction = #stablehlo<comparison_direction LT>} : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xi1>
  return
}

// -----

func.func @select_c1(%a0: tensor<3xi1>, %a1: tensor<2xf32>, %a2: tensor<2xf32>) {
  // expected-error@+1 {{(select_c1)}}
  %0 = "stablehlo.select"(%a0, %a1, %a2) : (tensor<3xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @select_c2(%a0: tensor<i1>, %a1: tensor<2xf32>, %a2: tensor<2xi32>) {
  // expected-error@+1 {{(select_c2)}}
  %0 = "stablehlo.select"(%a0, %a1, %a2) : (tensor<i1>, tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32>
  return
}

// -----

func.func @clamp_c1(%a0: tensor<3xf32>, %a1: tensor<2xf32>, %a2: tensor<f32>) {
  // expected-error@+1 {{(clamp_c1)}}
  %0 = "stablehlo.clamp"(%a0, %a1, %a2) : (tensor<3xf32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @clamp_c2(%a0: tensor<f32>, %a1: tensor<2xf32>, %a2: tensor<1xf32>) {
  // expected-error@+1 {{(clamp_c2)}}
  %0 = "stablehlo.clamp"(%a0, %a1, %a2) : (tensor<f32>, tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @clamp_c3(%a0: tensor<f64>, %a1: tensor<2xf32>, %a2: tensor<f32>) {
  // expected-error@+1 {{(clamp_c3)}}
  %0 = "stablehlo.clamp"(%a0, %a1, %a2) : (tensor<f64>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @bitcast_convert_c1(%a0: tensor<3xi8>) {
  // expected-error@+1 {{(bitcast_convert_c1)}}
  %0 = "stablehlo.bitcast_convert"(%a0) : (tensor<3xi8>) -> tensor<f32>
  return
}

// -----

func.func @bitcast_convert_c2(%a0: tensor<complex<f32>>) {
  // expected-error@+1 {{(bitcast_convert_c2)}}
  %0 = "stablehlo.bitcast_convert"(%a0) : (tensor<complex<f32>>) -> tensor<i64>
  return
}

// -----

func.func @map_c3(%a0: tensor<2x3xf32>) {
  // expected-error@+1 {{(map_c3)}}
  %0 = "stablehlo.map"(%a0) ({
  ^bb0(%b0: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {dimensions = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @map_c4(%a0: tensor<2xf32>) {
  // expected-error@+1 {{(map_c4)}}
  %0 = "stablehlo.map"(%a0) ({
  ^bb0(%b0: tensor<i32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @constant_c1() {
  // expected-error@+1 {{(constant_c1)}}
  %0 = "stablehlo.constant"() {value = dense<1.0> : tensor<3xf32>} : () -> tensor<2xf32>
  return
}

// -----

func.func @result_accuracy(%a0: tensor<f32>) {
  // expected-error@+1 {{(result_accuracy)}}
  %0 = "stablehlo.exponential"(%a0) {result_accuracy = #stablehlo.result_accuracy<ulps = 2, mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @broadcast(%a0: tensor<2x3xf32>, %a1: tensor<2xf32>) {
  // expected-error@+1 {{(broadcast)}}
  %0 = "chlo.broadcast_add"(%a0, %a1) : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @check(%a0: tensor<2xf32>, %a1: tensor<3xf32>) {
  // expected-error@+1 {{(check)}}
  "check.expect_eq"(%a0, %a1) : (tensor<2xf32>, tensor<3xf32>) -> ()
  return
}
