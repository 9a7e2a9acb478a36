// RUN: hlo-run %s --engine interpreter
// RUN: hlo-opt %s --stablehlo-legalize-quant-to-math | hlo-run --engine interpreter
// RUN: hlo-run %s --no-fold

!bytes = !quant.uniform<u8<1:250>:f32, 0.5:128>
!wide = !quant.uniform<u32:f32, 0.25:1000>

func.func @main() {
  // Ties go to even, and the storage range clamps.
  %x = stablehlo.constant dense<[0.25, 0.75, -1000.0, 1000.0]> : tensor<4xf32>
  %q = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> tensor<4x!bytes>
  %stored = stablehlo.bitcast_convert %q : (tensor<4x!bytes>) -> tensor<4xui8>
  check.expect_eq_const %stored, dense<[128, 130, 1, 250]> : tensor<4xui8>

  %zero = "stablehlo.constant"() {value = dense<128> : tensor<ui8>} : () -> tensor<!bytes>
  %zeros = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<!bytes>) -> tensor<4x!bytes>
  %positive = stablehlo.compare GT, %q, %zeros : (tensor<4x!bytes>, tensor<4x!bytes>) -> tensor<4xi1>
  check.expect_eq_const %positive, dense<[false, true, false, true]> : tensor<4xi1>

  // The sum accumulates in a wider type.
  %sum = "stablehlo.reduce"(%q, %zero) ({
  ^bb0(%a: tensor<!wide>, %b: tensor<!wide>):
    %c = stablehlo.add %a, %b : tensor<!wide>
    stablehlo.return %c : tensor<!wide>
  }) {dimensions = array<i64: 0>} : (tensor<4x!bytes>, tensor<!bytes>) -> tensor<!wide>
  %total = stablehlo.uniform_dequantize %sum : (tensor<!wide>) -> tensor<f32>
  check.expect_eq_const %total, dense<-1.5> : tensor<f32>
  return
}
