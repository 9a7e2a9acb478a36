// Edges on which the engines and the rules must agree bit for bit.
// RUN: hlo-run %s --engine interpreter | FileCheck %s
// RUN: hlo-run %s --no-fold | FileCheck %s
// RUN: hlo-opt %s --stablehlo-aggressive-simplification | hlo-run --no-fold | FileCheck %s

func.func @main() -> (tensor<3xcomplex<f32>>, tensor<2xf32>, tensor<2xi8>, tensor<2xi8>, tensor<2xi1>) {
  // Of equal complex numbers, the one with -0 is the less, whichever side it is on. A NaN stays.
  // CHECK: dense<[(-0.0,{{ ?}}1.0), (1.0,{{ ?}}-0.0), (0x7FC00000,{{ ?}}0.0)]>
  %a = stablehlo.constant dense<[(-0.0, 1.0), (1.0, 0.0), (0x7FC00000, 0.0)]> : tensor<3xcomplex<f32>>
  %b = stablehlo.constant dense<[(0.0, 1.0), (1.0, -0.0), (1.0, 1.0)]> : tensor<3xcomplex<f32>>
  %least = stablehlo.minimum %a, %b : tensor<3xcomplex<f32>>

  // A running sum starts from its initial +0.
  // CHECK-NEXT: dense<[0.0, 0.0]>
  %zeros = stablehlo.constant dense<-0.0> : tensor<24xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = "stablehlo.reduce_window"(%zeros, %zero)
      <{window_dimensions = array<i64: 24>, padding = dense<[[23, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<24xf32>, tensor<f32>) -> tensor<24xf32>
  %ends = stablehlo.slice %sums [0:24:23] : (tensor<24xf32>) -> tensor<2xf32>

  // In the format without a zero, a tiny product is the least number, and zero itself is NaN.
  // CHECK-NEXT: dense<[0, 127]>
  // CHECK-NEXT: dense<[-1, -1]>
  %scales = stablehlo.constant dense<[0x01, 0x7F]> : tensor<2xf8E8M0FNU>
  %square = stablehlo.multiply %scales, %scales : tensor<2xf8E8M0FNU>
  %square_bits = stablehlo.bitcast_convert %square : (tensor<2xf8E8M0FNU>) -> tensor<2xi8>
  %none = stablehlo.imag %scales : tensor<2xf8E8M0FNU>
  %none_bits = stablehlo.bitcast_convert %none : (tensor<2xf8E8M0FNU>) -> tensor<2xi8>

  // CHECK-NEXT: dense<[true, false]>
  %p = stablehlo.constant dense<[false, true]> : tensor<2xi1>
  %q = stablehlo.constant dense<true> : tensor<i1>
  %difference = chlo.broadcast_subtract %p, %q : (tensor<2xi1>, tensor<i1>) -> tensor<2xi1>
  return %least, %ends, %square_bits, %none_bits, %difference
      : tensor<3xcomplex<f32>>, tensor<2xf32>, tensor<2xi8>, tensor<2xi8>, tensor<2xi1>
}
