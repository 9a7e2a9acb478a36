// RUN: hlo-opt %s --chlo-legalize-to-stablehlo --split-input-file --verify-diagnostics

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{cannot be expanded: the rank of tensor<*xf32> is unknown; refine the shapes first}}
  %0 = chlo.sinh %x : tensor<*xf32> -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @undefined(%x: tensor<complex<f32>>) -> tensor<complex<f32>> {
  // expected-error @+1 {{cannot be expanded: bessel_i1e is not defined on complex<f32>}}
  %0 = chlo.bessel_i1e %x : tensor<complex<f32>> -> tensor<complex<f32>>
  return %0 : tensor<complex<f32>>
}
